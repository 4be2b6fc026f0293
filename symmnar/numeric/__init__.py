"""Enclosures of SymPy expressions, sums and integrals among them."""

from symmnar.numeric.enclosure import digits, enclose, has_closed_form, sign

__all__ = ["digits", "enclose", "has_closed_form", "sign"]
