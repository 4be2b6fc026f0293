"""Answers on which the exact and the numeric route agree."""

from symmnar.kernel.agreement import confirm
from symmnar.kernel.answering import Answer, answer, exact_values, open_variables, region_for, verify
from symmnar.kernel.infinity import infinite_side
from symmnar.kernel.showing import quantity, tree_of

__all__ = [
    "Answer",
    "answer",
    "confirm",
    "exact_values",
    "infinite_side",
    "open_variables",
    "quantity",
    "region_for",
    "tree_of",
    "verify",
]
