"""Formulas rewritten for floating point, so that they neither overflow nor lose a tail.

The fitter and the exporter each subclass `StableRewriter`, to build a graph of array operations or source code.

>>> from sympy import Symbol
>>> from symmnar.routes.exact.algebra import Phi
>>> with_complements(1 - Phi(Symbol("u")))
Phi(-u)
"""

from symmnar.stable.rewriter import Scaled, StableRewriter, split_indicators
from symmnar.stable.tails import TAILS, gamma_head, with_complements

__all__ = ["TAILS", "Scaled", "StableRewriter", "gamma_head", "split_indicators", "with_complements"]
