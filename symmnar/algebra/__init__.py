"""Symbols, rational functions on flint, signs, and proofs that an expression is zero."""

from symmnar.algebra.field import Field, Ratio
from symmnar.algebra.functions import Above, AtLeast, Equal, Indicator, Phi, betainc, expit, qchisq, qnorm, qt, standard
from symmnar.algebra.signs import Known
from symmnar.algebra.symbols import Domain, Domains, Word, from_value, symbol, to_fraction
from symmnar.algebra.tidying import tidy
from symmnar.algebra.trees import to_tree
from symmnar.algebra.zero import is_zero

__all__ = [
    "Above", "AtLeast", "Domain", "Domains", "Equal", "Field", "Indicator", "Known", "Phi", "Ratio", "Word",
    "betainc", "expit", "from_value", "is_zero", "qchisq", "qnorm", "qt", "standard", "symbol", "tidy", "to_fraction",
    "to_tree",
]  # fmt: skip
