"""The zero of a function between two points where its signs differ."""

from collections.abc import Callable
from fractions import Fraction

from symmnar.crosscheck.ball import Real, ball, divide, hull, is_zero, lean, middle, size, two_to, widen
from symmnar.errors import Undecided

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
        if not lean(value) or size(guess - new[0]) < size(guess) - bits + 4:
            return _enclose(function, guess, hull(old[0], new[0], bits), bits)
        old = new if lean(value) != lean(new[1]) else (old[0], old[1] * Fraction(1, 2))
        new = guess, value
    return hull(old[0], new[0], bits)


def _enclose(function: Function, guess: Real, bracket: Real, bits: int) -> Real:
    scale = size(guess if guess else bracket)
    for lost in range(6, bits, 8):
        margin = two_to(scale - bits + lost)
        if lean(function(guess - margin)) * lean(function(guess + margin)) < 0:
            return widen(guess, size(margin), bits)
    return bracket


def positive_root(increasing: Function, bits: int) -> Real:
    """The zero of a function that increases on the positive numbers."""
    side = -1 if lean(increasing(1)) > 0 else 1
    near = 0
    for far in (side << doubling for doubling in range(18)):
        if lean(increasing(two_to(far))) == side:
            break
        near = far
    else:
        raise Undecided("a quantile is out of range")
    while abs(far - near) > 1:
        between = (near + far) // 2
        near, far = (near, between) if lean(increasing(two_to(between))) == side else (between, far)
    return find_root(increasing, two_to(near - side), two_to(far), bits)
