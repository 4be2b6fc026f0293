"""Enclosures of SymPy expressions, sums and integrals among them."""

from symmnar.numeric.enclosure import Integral, Sum, digits, enclose, has_closed_form, sign

__all__ = ["Integral", "Sum", "digits", "enclose", "has_closed_form", "sign"]
