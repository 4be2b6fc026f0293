"""The rules for sums, products, integrals, derivatives and limits."""

import math
from collections.abc import Callable, Iterable
from contextlib import suppress
from fractions import Fraction
from functools import cache, partial
from itertools import pairwise
from typing import Any

from symmnar.crosscheck.ball import (
    Ball,
    Imprecise,
    NotReal,
    Real,
    ball,
    divide,
    floor,
    is_zero,
    lean,
    middle,
    noise,
    real,
    sign,
    size,
    trim,
    two_to,
    widen,
)
from symmnar.crosscheck.elementary import Overflow, exp, log
from symmnar.crosscheck.interpreter import Bound, Interpreter, Rule, order
from symmnar.crosscheck.landmarks import Landmarks
from symmnar.crosscheck.names import is_indexed, term_at
from symmnar.crosscheck.polynomial import Polynomial, coefficients, integrate_out, power_integrals
from symmnar.crosscheck.quadrature import integrate
from symmnar.crosscheck.series import LongSum, oscillating
from symmnar.crosscheck.work import OutOfTime, Work
from symmnar.errors import Divergent, Undecided, Undefined
from symmnar.notation import tree
from symmnar.notation.tree import Node, walk

SHORT, LONGEST = 3_000, 300_000  # numbers of terms: always added one by one, and so added if nothing else works
JAGGED = frozenset({"floor", "ceil", "sin", "cos", "tan"})


def _as_polynomial(self: Interpreter, node: tree.Binder) -> Any:
    """The body as a polynomial in the bound variable. NotReal if it is none."""
    if any(isinstance(part, tree.Query) for part in walk(node.body)):
        raise NotReal("not a polynomial")
    value = self.at(node.variable.id, Polynomial.variable(node.variable.id)).operand(node.body)
    return value if isinstance(value, Polynomial) else real(value)


def _limits(self: Interpreter, node: tree.Series) -> tuple[Bound, Bound]:
    if node.lower is not None and node.upper is not None:
        ends = [self.bound(node.lower), self.bound(node.upper)]
        if not all(isinstance(end, float) or not sign(real(end) - floor(end)) for end in ends):
            raise Undecided("the limits of a sum are not whole numbers")
        lower, upper = (end if isinstance(end, float) else floor(end) for end in ends)
        return lower, upper
    for part in walk(node.body) if node.upper is None else ():
        for side, other in ((part.left, part.right), (part.right, part.left)) if isinstance(part, tree.Compare) else ():
            variable = self.description.variables.get(side.id) if isinstance(side, tree.Name) else None
            if variable is not None and variable.support.integer and other == node.variable:
                from_zero = variable.support.lower is not None and lean(self.number(variable.support.lower)) >= 0
                return floor(self.number(node.lower)) if node.lower else 0 if from_zero else -math.inf, math.inf
    raise Undecided(f"the values of {node.variable.id} in a sum are not stated")


def written_out(self: Interpreter, node: tree.Series) -> Node:
    """A sum or product of names such as `x_i`, term by term."""
    values: Iterable[Node]
    if isinstance(node.over, tree.Set):
        values = node.over.items
    else:
        lower, upper = _limits(self, node)
        if not isinstance(lower, int) or not isinstance(upper, int) or upper - lower > LONGEST:
            raise Undecided("a sum of indexed names has too many terms")
        values = map(tree.number, range(lower, upper + 1))
    terms = tuple(term_at(node, value) for value in values)
    if node.operator == "sum":
        return tree.Add(terms or (tree.number(0),))
    return tree.Mul(terms or (tree.number(1),))


def _combine(self: Interpreter, node: tree.Series, values: Iterable[Any]) -> Any:
    total: Any = int(node.operator == "product")
    for value in values:
        self.work.check_time()
        term = self.at(node.variable.id, value).operand(node.body)
        total = trim(total + term if node.operator == "sum" else total * term, self.bits)
        if type(total) is int and total.bit_length() > 400_000:
            total = ball(total, self.bits)
    return total


def _series(self: Interpreter, node: tree.Series) -> Any:
    if is_indexed(node):
        return self.value(written_out(self, node))
    if node.over is not None:
        if not isinstance(node.over, tree.Set):
            raise Undecided("the set that a sum runs over is not listed")
        return _combine(self, node, dict.fromkeys(map(self.value, node.over.items)))
    lower, upper = _limits(self, node)
    if order(lower, upper) > 0:
        return int(node.operator == "product")
    if not isinstance(lower, int) or not isinstance(upper, int):
        return _long_series(self, node, lower, upper)
    if upper - lower > SHORT:
        with suppress(NotReal):
            return _polynomial_sum(self, node, lower, upper)
        try:
            return _long_series(self, node, lower, upper)
        except Undecided:
            if upper - lower > LONGEST:
                raise
    return _combine(self, node, range(lower, upper + 1))


def _polynomial_sum(self: Interpreter, node: tree.Series, lower: int, upper: int) -> Any:
    """By Newton's forward differences, which end after as many steps as the degree."""
    if node.operator != "sum":
        raise NotReal("not a sum")
    count = len(coefficients(_as_polynomial(self, node), node.variable.id))
    row = [self.at(node.variable.id, lower + step).operand(node.body) for step in range(count)]
    total = 0
    for step in range(count):
        total += row[0] * math.comb(upper - lower + 1, step + 1)
        row = [b - a for a, b in pairwise(row)]
    return total


def _long_series(self: Interpreter, node: tree.Series, lower: Bound, upper: Bound) -> Real:
    name, body = node.variable.id, node.body
    marks = Landmarks([body], name, lower, upper, self)
    smooth = not any(
        isinstance(part, tree.Query) or (isinstance(part, tree.Call) and part.function in JAGGED) for part in walk(body)
    )

    def term(side: int, index: Real, work: Work) -> Real:
        value = self.at(name, side * index, work).number(body)
        if node.operator == "sum":
            return value
        if lean(value) <= 0:
            raise Undecided("a long product has a factor that is not positive")
        return log(value, work.bits + 2 * max(0, min(int(-size(value - 1)), work.bits)) if value != 1 else work.bits)

    def one_way(side: int, first: int, last: Bound) -> Real:
        breaks = [side * point for point in marks.breaks]
        hints = [hint._replace(point=side * hint.point) for hint in marks.hints]
        return LongSum(partial(term, side), first, last, breaks, hints, self.work).value(smooth=smooth)

    try:
        if isinstance(lower, int):
            total = one_way(1, lower, upper)
        elif isinstance(upper, int):
            total = one_way(-1, -upper, math.inf)
        else:
            total = one_way(1, 0, upper) + one_way(-1, 1, math.inf)
    except Divergent:
        if node.operator == "sum":
            raise
        raise Undecided("an infinite product goes to zero or has no limit") from None
    return total if node.operator == "sum" else exp(total, self.bits)


def _integral(self: Interpreter, node: tree.Integral) -> Any:
    if tree.is_antiderivative(node):
        raise Undecided("an antiderivative has no one value")
    name = node.variable.id
    lower = -math.inf if node.lower is None else self.bound(node.lower)
    upper = math.inf if node.upper is None else self.bound(node.upper)
    if not isinstance(lower, float) and not isinstance(upper, float) and name not in self.values:
        with suppress(NotReal):
            return integrate_out([_as_polynomial(self, node)], name, partial(power_integrals, lower, upper))[0]
    side = order(upper, lower, lambda gap: lean(middle(gap)))
    if not side:
        return 0
    lower, upper = (lower, upper) if side > 0 else (upper, lower)
    marks = Landmarks([node.body], name, lower, upper, self)

    def between(start: Bound, end: Bound) -> Real:
        return integrate(
            lambda x: [self.at(name, x).number(node.body)], start, end, marks.breaks, marks.hints, self.work
        )[0]

    try:
        return side * between(lower, upper)
    except Undecided as failure:
        if isinstance(failure, OutOfTime) or marks.half_period is None:
            raise
        return side * oscillating(between, lower, upper, marks, self.work)


def _derivative(self: Interpreter, node: tree.Derivative) -> Real:
    """Central differences over a tiny step, with the precision raised to pay for the cancellation."""
    point, degree = self.number(node.variable), node.order
    depth = self.work.goal // 2 + 12
    step = two_to(min(size(point), 0) - depth if lean(point) else -depth)
    work = self.work.finer(depth * degree + 8)
    centre = ball(middle(point), work.bits) if isinstance(point, Ball) and lean(point) else middle(point)

    @cache
    def value(half_steps: int) -> Real:
        return self.at(node.variable.id, centre + half_steps * step / 2, work).number(node.body)

    def difference(first: int, stride: int) -> Real:
        terms = ((-1) ** (degree - k) * math.comb(degree, k) * value(first + k * stride) for k in range(degree + 1))
        return real(divide(sum(terms), (stride * step / 2) ** degree))

    narrow, wide = difference(-degree, 2), difference(-2 * degree, 4)
    drift = difference(0, 2) - difference(-2 * degree, 2)  # of the order of the step, unless there is a kink
    if any(lean(gap) and size(gap) > max(size(narrow), 0) - depth / 2 for gap in (drift, wide - narrow)):
        raise Imprecise("a derivative may not exist")
    return widen(narrow, max(size(wide - narrow) + 1, size(drift) - size(step) + noise(point) + 1), self.bits)


def _approach(value_at: Callable[[int], Real], goal: int) -> Real:
    """The limit of the values at distances 2^-depth, as the depth doubles."""
    values: list[Real] = []
    for depths in ([(goal // 4 + 4) << doubling for doubling in range(5)], [5, 10, 20, 40, 80]):
        values = []
        with suppress(Overflow, Imprecise):
            for depth in depths:
                values.append(value_at(depth))
                if len(values) > 2 and size(values[-1] - values[-2]) < size(values[-1]) - goal:
                    break
        if len(values) > 2:
            break
    else:
        raise Undecided("an expression cannot be evaluated close to its limit")
    earlier, latest = values[-2] - values[-3], values[-1] - values[-2]
    growing = lean(latest) == lean(earlier) != 0 and size(latest) > size(earlier) + 0.5
    if growing and size(values[-1]) > size(values[-2]) + 0.5:
        raise Divergent("a limit is infinite")
    shrinking = size(latest) < size(earlier) - 0.75 and size(latest) < size(values[1] - values[0]) - 2
    if shrinking or (not lean(latest) and size(latest) < max(size(values[-1]), 0) - 8):
        return widen(values[-1], size(latest) + 2, goal + 32)
    raise Undecided("a limit does not settle")


def _limit(self: Interpreter, node: tree.Limit) -> Real:
    point = self.bound(node.point)

    def value_at(offset: Callable[[int], Real], depth: int) -> Real:
        work = self.work.finer(4 * depth)
        base = 0 if isinstance(point, float) else self.at(node.variable.id, 0, work).number(node.point)
        place = base + offset(depth)
        return self.at(node.variable.id, place if type(place) is int else ball(place, work.bits), work).number(
            node.body
        )

    offsets: list[Callable[[int], Real]]
    if isinstance(point, float):
        side = int(math.copysign(1, point))
        offsets = [partial(lambda shift, depth: side * (2**depth + shift), shift) for shift in (0, 1, Fraction(3, 8))]
    else:
        offsets = [partial(lambda share, depth: share * two_to(-depth), Fraction(share, 8)) for share in (8, -7)]
    found, failures = [], []
    for offset in offsets:
        try:
            found.append(_approach(partial(value_at, offset), self.work.goal))
        except (Divergent, OutOfTime):
            raise
        except (Undefined, Undecided) as failure:
            # A side outside the domain does not count, nor do fractions where only whole numbers make sense.
            if isinstance(failure, Undecided) and not (offset is offsets[-1] and len(offsets) == 3):
                raise
            failures.append(failure)
    if not found:
        raise failures[0]
    if any(lean(other - found[0]) for other in found):
        raise Undecided("a limit depends on how its point is approached")
    return found[0] if all(is_zero(other - found[0]) for other in found) else max(found, key=noise)


RULES: dict[type, Rule] = {
    tree.Series: _series,
    tree.Integral: _integral,
    tree.Derivative: _derivative,
    tree.Limit: _limit,
}
