"""Text to a located syntax tree, and back. One grammar reads LaTeX, plain text and Unicode."""

from symmnar.notation.arithmetic import rational_value
from symmnar.notation.names import substitute
from symmnar.notation.parsing import canonical_name, parse_expression, parse_statement
from symmnar.notation.printing import to_latex, to_plain
from symmnar.notation.reading import Scope

__all__ = [
    "Scope",
    "canonical_name",
    "parse_expression",
    "parse_statement",
    "rational_value",
    "substitute",
    "to_latex",
    "to_plain",
]
