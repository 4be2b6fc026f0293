"""Plain rational arithmetic on a tree, for indices and validation. Neither route uses it."""

import math
import operator
from collections.abc import Mapping
from fractions import Fraction

from symmnar import limits
from symmnar.errors import LimitError
from symmnar.syntax.notation.tree import Add, Call, Compare, Div, Mul, Name, Neg, Node, Number, Pow, children

HOLDS = {"=": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_BITS = limits.DIGITS * math.log2(10)


def rational_value(node: Node, at: Mapping[str, object] | None = None) -> Fraction | None:
    """The value of a tree made of rational operations, or None if it is anything else or has none."""
    if isinstance(node, Number):
        return node.value
    if isinstance(node, Name):
        value = at.get(node.id) if at else None
        return value if isinstance(value, Fraction) else None
    if not isinstance(node, Add | Neg | Mul | Div | Pow | Call):
        return None
    operands = [rational_value(child, at) for child in children(node)]
    values = [value for value in operands if value is not None]
    return _operate(node, values) if len(values) == len(operands) else None


def is_ruled_out(event: Node, at: Mapping[str, object] | None = None) -> bool:
    """Whether it is a comparison that rational arithmetic shows to fail."""
    if not isinstance(event, Compare):
        return False
    left, right = rational_value(event.left, at), rational_value(event.right, at)
    return left is not None and right is not None and not HOLDS[event.sign](left, right)


def _operate(node: Node, values: list[Fraction]) -> Fraction | None:
    first, last = values[0], values[-1]
    counts = all(value.denominator == 1 and value >= 0 for value in values)
    match node:
        case Add():
            return sum(values, Fraction(0))
        case Neg():
            return -first
        case Mul():
            _refuse_past(sum(map(_bits, values)))
            return math.prod(values, start=Fraction(1))
        case Div():
            return first / last if last else None
        case Pow() if last.denominator == 1 and (first or last >= 0):
            _refuse_past(_bits(first) * min(abs(last.numerator), 10**9))
            return first**last.numerator
        case Call(function="abs"):
            return abs(first)
        case Call(function="factorial") if counts:
            _refuse_past(math.lgamma(min(first.numerator, 10**9) + 1) / math.log(2))
            return Fraction(math.factorial(first.numerator))
    return None


def _bits(value: Fraction) -> float:
    return math.log2(max(abs(value.numerator), value.denominator))


def _refuse_past(bits: float) -> None:
    if bits > _BITS:
        raise LimitError(f"a number of more than {limits.DIGITS:,} digits")
