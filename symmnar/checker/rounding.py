"""When a printed decimal is right to its digits, and when rounded operands would excuse it."""

from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import cache
from itertools import permutations

from symmnar.errors import SymmnarError
from symmnar.reading.link import Carried
from symmnar.syntax.notation import tree as t
from symmnar.syntax.notation.numbers import is_decimal, significant_digits
from symmnar.syntax.notation.shapes import Printed, literal, literals, printed
from symmnar.syntax.notation.tree import Node, Number

Evaluate = Callable[[Node], Fraction | None]  # None for what is not a number
_LONGEST_REGROUPED = 8


def rounding_unit(number: Number, *, approx: bool) -> Fraction | None:
    """The last place that a printed number claims, or None if it can only be exact."""
    if number.unit is None or (number.value == 0 and not approx):
        return None
    digits = number.text.lstrip("-")
    if not digits.isdigit():
        return number.unit
    if approx:
        return Fraction(10) ** (len(digits) - len(digits.rstrip("0")) if number.value else 0)
    return number.unit if abs(number.value) >= 10 else None


def shortening(number: Number, value: Fraction, *, approx: bool) -> str | None:
    """How a printed number comes from a value: "rounded", "truncated" or not at all. A truncation keeps two digits."""
    unit = rounding_unit(number, approx=approx)
    if unit is None or number.unit is None:
        return None
    if 2 * abs(value - number.value) <= unit:
        return "rounded"
    excess = (value - number.value) * (1 if number.value > 0 else -1)
    return "truncated" if abs(number.value) >= 10 * number.unit and 0 <= excess < number.unit else None


def with_numbers(node: Node, values: Carried) -> Node:
    """Give printed numbers other values. A value of a variable, as in `P(Y = 2.5)`, and a whole power stay."""

    def change(part: Node) -> Node | None:
        if isinstance(part, t.Compare) and part.sign in ("=", "!="):
            return part
        if isinstance(part, t.Pow) and not any(map(is_decimal, literals(part.exponent))):
            return t.Pow(with_numbers(part.base, values), part.exponent)
        return Number(values[printed(part)]) if isinstance(part, Number) and printed(part) in values else None

    return t.rewrite(node, change)


def swapped_roundings(full: Node, short: Node, evaluate: Evaluate, *, approx: bool) -> dict[Printed, Fraction] | None:
    """If `short` is `full` with values swapped for their roundings, the full value of each."""

    @cache
    def match(full: Node, short: Node) -> dict[Printed, Fraction] | None:
        if full == short:
            return {}
        value = evaluate(full)
        if number := literal(short):
            if value is None or not (value == number.value or shortening(number, value, approx=approx)):
                return None
            return {} if value == number.value else {printed(number): abs(value)}
        if value is not None and value == evaluate(short):
            return {}
        if isinstance(full, t.Add | t.Mul) and type(full) is type(short):
            return regrouped(type(full), tuple(t.children(full)), tuple(t.children(short)))
        if not t.have_same_form(full, short):
            return None
        return every(list(zip(t.children(full), t.children(short), strict=True)))

    def every(pairs: list[tuple[Node, Node]]) -> dict[Printed, Fraction] | None:
        swaps: dict[Printed, Fraction] = {}
        for pair in pairs:
            if (found := match(*pair)) is None:
                return None
            swaps |= found
        return swaps

    def regrouped(
        kind: type[t.Add | t.Mul], full: tuple[Node, ...], short: tuple[Node, ...]
    ) -> dict[Printed, Fraction] | None:
        """Neighbouring terms may have been worked out together, or a few of them reordered."""
        if len(full) == len(short):
            orders = permutations(short) if len(short) <= 3 else [short]
            found = (every(list(zip(full, order, strict=True))) for order in orders)
            return next((swaps for swaps in found if swaps is not None), None)
        if not 0 < len(short) < len(full) <= _LONGEST_REGROUPED:
            return None
        for size in range(1, len(full) - len(short) + 2):
            first = match(full[0] if size == 1 else kind(full[:size]), short[0])
            if first is not None and (rest := regrouped(kind, full[size:], short[1:])) is not None:
                return first | rest
        return None

    return match(full, short)


def loose_operands(sides: list[Node], exact: frozenset[Fraction]) -> list[Number]:
    """The decimals that may themselves be roundings."""
    numbers = {printed(number): number for side in sides for number in literals(side) if is_decimal(number)}
    return [number for number in numbers.values() if significant_digits(number) > 1 and number.value not in exact]


def reach(gap: Node, operands: list[Number], evaluate: Evaluate) -> tuple[Fraction, Fraction] | None:
    """The least and greatest values of `gap` as each operand moves by up to half its last digit."""

    # Of two literals with one value, the longer says how sure it is.
    halves = {n.value: Fraction(n.unit or 0, 2) for n in sorted(operands, key=lambda n: -(n.unit or 0))}

    def at(moves: Mapping[Fraction, int]) -> Fraction | None:
        moved = {printed(n): n.value + moves[n.value] * halves[n.value] for n in operands if n.value in moves}
        try:
            return evaluate(with_numbers(gap, moved))
        except SymmnarError:
            return None

    if (centre := at({})) is None:
        return None
    probes = {value: at({value: 1}) for value in halves}
    upward = {value: 1 if probe > centre else -1 for value, probe in probes.items() if probe is not None}
    corners = [centre, at(upward), at({value: -step for value, step in upward.items()})]
    known = [corner for corner in corners if corner is not None]
    return min(known), max(known)
