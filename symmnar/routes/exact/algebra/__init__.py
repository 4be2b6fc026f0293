"""Symbols, rational functions on flint, signs, and proofs that an expression is zero."""

from symmnar.routes.exact.algebra.field import Field, Ratio
from symmnar.routes.exact.algebra.functions import (
    Above,
    AtLeast,
    Equal,
    Indicator,
    Phi,
    betainc,
    expit,
    qchisq,
    qnorm,
    qt,
    standard,
)
from symmnar.routes.exact.algebra.signs import Known
from symmnar.routes.exact.algebra.symbols import Domain, Domains, Word, from_value, symbol, to_fraction
from symmnar.routes.exact.algebra.tidying import tidy
from symmnar.routes.exact.algebra.trees import to_tree
from symmnar.routes.exact.algebra.zero import is_zero

__all__ = [
    "Above", "AtLeast", "Domain", "Domains", "Equal", "Field", "Indicator", "Known", "Phi", "Ratio", "Word",
    "betainc", "expit", "from_value", "is_zero", "qchisq", "qnorm", "qt", "standard", "symbol", "tidy", "to_fraction",
    "to_tree",
]  # fmt: skip
