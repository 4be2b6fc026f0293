"""Text to a located syntax tree, and back. One grammar reads LaTeX, plain text and Unicode."""

from symmnar.syntax.notation.arithmetic import rational_value
from symmnar.syntax.notation.forks import Lexicon
from symmnar.syntax.notation.names import substitute
from symmnar.syntax.notation.parsing import canonical_name, parse_expression, parse_statement
from symmnar.syntax.notation.printing import to_latex, to_plain

__all__ = [
    "Lexicon",
    "canonical_name",
    "parse_expression",
    "parse_statement",
    "rational_value",
    "substitute",
    "to_latex",
    "to_plain",
]
