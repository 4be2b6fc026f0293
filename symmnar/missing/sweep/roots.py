"""Every root in an interval, for curves whose roots have no closed form."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cache
from itertools import pairwise

import numpy as np
import sympy
from flint import arb, ctx, fmpq
from numpy.polynomial import Chebyshev, chebyshev
from sympy import Expr, Symbol

from symmnar.errors import Undecided, Undefined
from symmnar.routes.exact.algebra import Indicator
from symmnar.routes.exact.algebra.balls import ball_sign, compile_balls

BITS = 256
MOST_BOXES = 20_000
FINEST = Fraction(1, 10**18)  # of the range; roots closer together than this are one
ACCURACY = 1e-10  # of an interpolant, relative to the largest value


def enclosed_roots(expression: Expr, x: Symbol, lower: Fraction, upper: Fraction) -> list[Fraction]:
    """By ball arithmetic, which discards a box only on proof that it holds no root."""
    with ctx.workprec(BITS):
        function, slope = (_on_boxes(part, x) for part in (expression, sympy.diff(expression, x)))
        is_smooth = not expression.has(sympy.floor, sympy.ceiling, sympy.sign, Indicator)
        found: list[Fraction] = []
        pending = [(lower, upper)]
        for _ in range(MOST_BOXES):
            if not pending:
                return found
            low, high = pending.pop()
            middle, values = (low + high) / 2, function(low, high)
            slopes = slope(low, high) if is_smooth else arb.nan()
            spread = function(middle, middle) + slopes * _ball(low - middle, high - middle)
            ends = {ball_sign(function(end, end)) for end in (low, high)}
            if ball_sign(values) or ball_sign(spread) or (ball_sign(slopes) and ends in ({1}, {-1})):
                continue
            if high - low > FINEST * (upper - lower):
                pending += [(middle, high), (low, middle)]
            elif abs(values) < 1e-9 * (1 + abs(slopes if slopes.is_finite() else 0)):  # not a pole or a jump
                is_new = not found or middle - found[-1] > 1000 * FINEST * (upper - lower)
                found += [middle] if is_new else []
    raise Undecided("the target stays at or very near the threshold over a stretch, so it has no single tipping point")


def _ball(low: Fraction, high: Fraction) -> arb:
    return arb(fmpq(*low.as_integer_ratio())).union(arb(fmpq(*high.as_integer_ratio())))


def _on_boxes(expression: Expr, x: Symbol) -> Callable[[Fraction, Fraction], arb]:
    def enclosure(low: Fraction, high: Fraction) -> arb:
        try:
            return compiled({x: _ball(low, high)})
        except Undefined:
            return arb.nan()

    try:
        compiled = compile_balls(expression)
    except Undecided:
        return lambda low, high: arb.nan()
    return enclosure


class Interpolant:
    """A smooth function that is dear to evaluate, as Chebyshev series on as many pieces as it needs."""

    def __init__(self, function: Callable[[float], float], lower: float, upper: float) -> None:
        self.pieces = list(self._fit(cache(function), lower, upper, 0))

    def _fit(self, function: Callable[[float], float], lower: float, upper: float, depth: int) -> Iterator[Chebyshev]:
        for degree in (8, 26, 80):  # each set of nodes holds the one before
            nodes = (lower + upper) / 2 + (upper - lower) / 2 * np.round(chebyshev.chebpts1(degree + 1), 14)
            series = Chebyshev.fit(nodes, [function(float(node)) for node in nodes], degree, (lower, upper))
            if np.abs(series.coef[-3:]).max() <= ACCURACY * np.abs(series.coef).max():
                yield series
                return
        if depth == 4:
            raise Undecided("the curve changes too sharply to follow; narrow the range")
        for low, high in pairwise((lower, (lower + upper) / 2, upper)):
            yield from self._fit(function, low, high, depth + 1)

    def __call__(self, x: float) -> float:
        piece = next((piece for piece in self.pieces if x <= piece.domain[1]), self.pieces[-1])
        height = float(piece(x))
        return height if abs(height) > ACCURACY * np.abs(piece.coef).max() else 0.0  # smaller digits are only noise

    def roots(self, level: float) -> list[float]:
        """Where it crosses the level, and where it turns within its own accuracy of it."""
        found: list[float] = []
        for piece in self.pieces:
            noise = 10 * ACCURACY * np.abs(piece.coef).max()
            turns = _real_roots(piece.deriv())
            found += [x for x in (*turns, *piece.domain) if abs(piece(x) - level) <= noise]
            found += _real_roots(piece - level)
        width = self.pieces[-1].domain[1] - self.pieces[0].domain[0]
        return sorted(x for at, x in enumerate(found) if all(abs(x - other) > 1e-4 * width for other in found[:at]))


def _real_roots(series: Chebyshev) -> list[float]:
    lower, upper = series.domain
    roots = series.trim(1e-14 * np.abs(series.coef).max()).roots()
    return [
        float(root.real) for root in roots if abs(root.imag) < 1e-9 * (upper - lower) and lower <= root.real <= upper
    ]
