"""A formula compiled once, to be enclosed at many points."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from fractions import Fraction
from typing import Any

import sympy
from flint import arb, ctx, fmpq
from sympy import Expr

from symmnar.errors import Undecided, Undefined
from symmnar.model import Point
from symmnar.reals.atoms import put
from symmnar.routes.exact import algebra, enclosures
from symmnar.routes.exact.algebra.balls import Compiled, Values, compile_balls
from symmnar.routes.exact.enclosures.series import SeriesEnclosure

BITS = 128
_BITS_PER_DIGIT_OF_AN_INTEGRAL = 9

Widening = Callable[[Expr, arb], arb]  # from an integral without symbols and its value, to the value to go on with


class Enclosure:
    """The `listed` names take a few values each, which go in exactly: no ball can tell that 1/10 - 1/10 is zero."""

    def __init__(self, expression: Expr, listed: frozenset[str] = frozenset(), widen: Widening | None = None) -> None:
        self.expression, self._widen = expression, widen
        self._listed = [symbol for symbol in expression.free_symbols if symbol.name in listed]
        self._symbols = [symbol for symbol in expression.free_symbols if symbol.name not in listed]
        self._compiled: dict[tuple[object, ...], Compiled] = {}

    def __call__(self, point: Mapping[str, Any], bits: int = BITS) -> arb:
        """NaN where the formula has no value, or none that can be found."""
        key = (bits, *(point[symbol.name] for symbol in self._listed))
        with ctx.workprec(bits), suppress(Undefined, Undecided):
            if key not in self._compiled:
                chosen = {symbol.name: point[symbol.name] for symbol in self._listed}
                self._compiled[key] = compile_balls(at_point(self.expression, chosen), self._binder)
            return self._compiled[key]({symbol: to_ball(point[symbol.name]) for symbol in self._symbols})
        return arb.nan()

    def _binder(self, binder: Expr) -> Compiled:
        if isinstance(binder, sympy.Sum) and len(binder.limits) == 1:
            return SeriesEnclosure(binder.function, tuple(binder.limits[0]), self._binder)

        def enclosed(values: Values) -> arb:
            closed = put(binder, {symbol: _rational(values[symbol]) for symbol in binder.free_symbols})
            ball = enclosures.enclose(closed, ctx.prec // _BITS_PER_DIGIT_OF_AN_INTEGRAL)
            return self._widen(closed, ball) if self._widen else ball

        return enclosed


def at_point(expression: Expr, point: Point) -> Expr:
    """With exact values put in. Two different labels are not equal."""
    if not point:
        return expression
    filled = put(expression, {algebra.symbol(name): algebra.from_value(value) for name, value in point.items()})
    unequal = (part for part in filled.atoms(algebra.Equal) if part.has(algebra.Word) and not part.free_symbols)
    return filled.xreplace(dict.fromkeys(unequal, sympy.S.Zero))


def to_ball(value: Fraction | arb) -> arb:
    return arb(fmpq(value.numerator, value.denominator)) if isinstance(value, Fraction) else value


def _rational(ball: arb) -> Expr:
    mantissa, exponent = ball.mid().man_exp()
    return sympy.Integer(int(mantissa)) * sympy.Integer(2) ** int(exponent)
