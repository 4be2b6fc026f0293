"""A target along one parameter: its heights, and the values at which it meets a level."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import sympy
from sympy import Expr, Symbol

from symmnar.errors import Undecided, Undefined
from symmnar.intervals import Interval
from symmnar.missing.sweep.roots import Interpolant, enclosed_roots
from symmnar.reals.atoms import put, rational_bounds, sign_of
from symmnar.reals.line import ascending, inner_ends, real_roots
from symmnar.routes.exact import algebra, enclosures


@dataclass(frozen=True)
class Root:
    value: Expr  # a fraction near the root, unless it is exact
    is_exact: bool


@dataclass(frozen=True)
class Curve:
    expression: Expr
    x: Symbol
    valid: Sequence[Interval[Expr]]  # the part of the range at which the parameters are valid

    def contains(self, value: Expr) -> bool:
        return any(
            sign_of(value - item.lower) >= item.lower_open and sign_of(item.upper - value) >= item.upper_open
            for item in self.valid
        )

    def height(self, value: Expr) -> float | None:
        if not self.contains(value):
            return None
        if not enclosures.has_closed_form(self.expression):
            pieces = (item for (low, high), item in self._interpolants.items() if low <= value <= high)
            if (interpolant := next(pieces, None)) is not None:
                return interpolant(float(value))
        return height_of(put(self.expression, {self.x: value}))

    @cached_property
    def _spans(self) -> list[tuple[Expr, Expr]]:
        return [inner_ends(item.lower, item.upper) for item in self.valid if item.lower != item.upper]

    @cached_property
    def _interpolants(self) -> dict[tuple[Expr, Expr], Interpolant]:
        def function(value: float) -> float:
            if (height := height_of(put(self.expression, {self.x: sympy.Rational(value)}))) is None:
                raise Undecided(f"the target has no value at {self.x} = {value:.6g}")
            return height

        return {(low, high): Interpolant(function, float(low), float(high)) for low, high in self._spans}

    def roots(self, level: Expr) -> list[Root]:
        """Every valid value at which the curve equals the level, ascending."""
        gap = self.expression - level
        if self.x not in gap.free_symbols or not self.valid:
            return []
        with suppress(Undecided):
            return [_solved(root) for root in real_roots(gap, self.x) if self.contains(root)]
        if enclosures.has_closed_form(gap):
            spans = (map(algebra.to_fraction, span) for span in self._spans)
            near = [root for span in spans for root in enclosed_roots(gap, self.x, *span)]
        else:
            height = height_of(level) or 0.0
            near = [Fraction(root) for item in self._interpolants.values() for root in item.roots(height)]
        found = {root.value: root for root in (self._recognised(gap, value) for value in near)}
        return [found[value] for value in ascending(found) if self.contains(value)]

    def _recognised(self, gap: Expr, near: Fraction) -> Root:
        """A root that is a simple fraction is exact, if that can be proved."""
        simple = near.limit_denominator(1000)
        if abs(simple - near) < 1e-7 and algebra.is_zero(put(gap, {self.x: algebra.from_value(simple)})):
            return Root(algebra.from_value(simple), True)
        return Root(algebra.from_value(near), False)


def _solved(root: Expr) -> Root:
    """The root of a polynomial may have no form that the notation can write."""
    return Root(rational_bounds(root, 25)[0], False) if root.has(sympy.CRootOf) else Root(algebra.tidy(root), True)


def height_of(number: Expr) -> float | None:
    try:
        height = float(number) if number.is_Rational else float(enclosures.enclose(number, 13))
    except (Undefined, OverflowError):
        return None
    return height if math.isfinite(height) else None
