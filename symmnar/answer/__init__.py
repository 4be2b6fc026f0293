"""Answers on which the exact and the numeric route agree."""

from symmnar.answer.agreement import confirm
from symmnar.answer.answering import Answer, answer, exact_values, open_variables, region_for, verify
from symmnar.answer.infinity import infinite_side
from symmnar.answer.showing import quantity, tree_of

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
