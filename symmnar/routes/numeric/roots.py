"""Zeros of functions of one variable."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cmp_to_key
from itertools import pairwise

from symmnar.errors import Undecided
from symmnar.routes.numeric.ball import Real, ball, certain_sign, divide, hull, is_zero, middle, size, two_to, widen
from symmnar.routes.numeric.elementary import sqrt

Function = Callable[[Real], Real]


def find_root(function: Function, low: Real, high: Real, bits: int) -> Real:
    """False position with the Illinois rule. The result is widened until the signs at its ends are certain."""
    old, new = (low, function(low)), (high, function(high))
    for step in range(4 * bits):
        share = middle(divide(new[1], new[1] - old[1])) if step % 4 else Fraction(1, 2)
        guess = new[0] + share * (old[0] - new[0])
        guess = middle(ball(guess, bits)) if guess else 0
        value = function(guess)
        if is_zero(value):
            return guess
        if not certain_sign(value) or size(guess - new[0]) < size(guess) - bits + 4:
            return _enclose(function, guess, hull(old[0], new[0], bits), bits)
        old = new if certain_sign(value) != certain_sign(new[1]) else (old[0], old[1] * Fraction(1, 2))
        new = guess, value
    return hull(old[0], new[0], bits)


def _enclose(function: Function, guess: Real, bracket: Real, bits: int) -> Real:
    scale = size(guess if guess else bracket)
    for lost in range(6, bits, 8):
        margin = two_to(scale - bits + lost)
        if certain_sign(function(guess - margin)) * certain_sign(function(guess + margin)) < 0:
            return widen(guess, size(margin), bits)
    return bracket


def positive_root(increasing: Function, bits: int) -> Real:
    """The zero of a function that increases on the positive numbers."""
    side = -1 if certain_sign(increasing(1)) > 0 else 1
    near = 0
    for far in (side << doubling for doubling in range(18)):
        if certain_sign(increasing(two_to(far))) == side:
            break
        near = far
    else:
        raise Undecided("a quantile is out of range")
    while abs(far - near) > 1:
        between = (near + far) // 2
        near, far = (near, between) if certain_sign(increasing(two_to(between))) == side else (between, far)
    return find_root(increasing, two_to(near - side), two_to(far), bits)


def distinct(points: Sequence[Real]) -> list[Real]:
    """In ascending order, without those that cannot be told from the one before."""

    def compare(a: Real, b: Real) -> int:
        return certain_sign(middle(a - b))

    kept: list[Real] = []
    for point in sorted(points, key=cmp_to_key(compare)):
        if not kept or certain_sign(point - kept[-1]):
            kept.append(point)
    return kept


def derivative(row: Sequence[Real]) -> list[Real]:
    return [degree * coefficient for degree, coefficient in enumerate(row)][1:]


def horner(row: Sequence[Real], x: Real) -> Real:
    total: Real = 0
    for coefficient in reversed(row):
        total = total * x + coefficient
    return total


def real_roots(row: Sequence[Real], bits: int) -> list[Real]:
    """Between two turning points a polynomial has at most one root."""
    if len(row) < 2:
        return []
    if not certain_sign(row[-1]):
        raise Undecided("a polynomial's degree is uncertain")
    if len(row) == 2:
        return [divide(-row[0], row[1])]
    if is_zero(row[0]):
        return distinct([0, *real_roots(row[1:], bits)])
    if len(row) == 3:
        c, b, a = row
        gap = b * b - 4 * a * c
        half = [] if certain_sign(gap) < 0 else [sqrt(gap, bits) if certain_sign(gap) else 0]
        return distinct([divide(side * root - b, 2 * a) for root in half for side in (-1, 1)])
    reach = two_to(max(map(size, row)) - size(row[-1]) + 2)
    turns = real_roots(derivative(row), bits)
    found = [turn for turn in turns if not certain_sign(horner(row, turn))]
    for a, b in pairwise([-reach, *map(middle, turns), reach]):
        if certain_sign(horner(row, a)) * certain_sign(horner(row, b)) < 0:
            found.append(find_root(lambda x: horner(row, x), a, b, bits))
    return distinct(found)
