"""`sweep --data`: at each value of the sensitivity parameters, the others are fitted again."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise, product

import numpy as np
from scipy.optimize import brentq

from symmnar.errors import InputError, Undefined
from symmnar.estimate.analysis import checked
from symmnar.estimate.data.reading import read_records
from symmnar.estimate.data.source import Data
from symmnar.estimate.fitting.fitter import Fitted, Fitter
from symmnar.estimate.results import Estimate
from symmnar.kernel import answer
from symmnar.missing.sweep.result import Band, Sweep, SweepRange, TippingPoint
from symmnar.model import Description, resolve
from symmnar.syntax.notation import to_plain
from symmnar.syntax.notation.tree import Node
from symmnar.verdict import Quantity

CURVE_STEPS, MAP_STEPS = 40, 12  # each a multiple of 4, for the table
_SIDES = ("lower", "upper")

Values = tuple[float, ...]


def sweep(
    description: Description,
    data: Data,
    target: Node,
    ranges: Sequence[SweepRange],
    threshold: Node | None,
    settings: Mapping[str, Node],
) -> Sweep:
    steps = CURVE_STEPS if len(ranges) == 1 else MAP_STEPS
    grid = tuple(_axis(description, item, steps, settings) for item in ranges)
    level = None if threshold is None else _number(description, threshold)
    path = _Path(Fitter(description, {"": target}, settings, [item.name for item in ranges]), data)
    points = list(product(*grid))
    heights = {side: tuple(path.height(point, side) for point in points) for side in ("estimate", *_SIDES)}
    if not path.fits:
        raise path.failure or InputError(f"no value with {' and '.join(map(str, ranges))} is valid")
    found = Sweep(target, tuple(ranges), Quantity(None, None), None, None, threshold, level, grid=grid)
    found = replace(found, heights=heights["estimate"], notes=tuple(path.notes(len(points))))

    def tips(side: str) -> tuple[TippingPoint, ...]:
        roots = path.roots((), grid[0], side, level) if level is not None and len(grid) == 1 else ()
        return tuple(
            TippingPoint(ranges[0].name, Quantity(None, root, f"{root:.6g}", f"{root:.6g}"), None) for root in roots
        )

    if level is not None and len(grid) == 2:
        found = replace(
            found, line=tuple((x, y) for x in grid[0] for y in path.roots((x,), grid[1], "estimate", level))
        )
    return replace(found, tipping=tips("estimate"), bands={side: Band(heights[side], tips(side)) for side in _SIDES})


def _number(description: Description, node: Node) -> float:
    value = answer(description, resolve(description, node)).quantity.value
    if value is None:
        raise InputError(f"{to_plain(node)} is not a finite number")
    return value


def _axis(description: Description, item: SweepRange, steps: int, settings: Mapping[str, Node]) -> Values:
    lower, upper = _number(description, item.lower), _number(description, item.upper)
    if item.name in settings:
        raise InputError(f"{item.name} cannot be both set and varied")
    if lower >= upper:
        raise InputError(f"the range of {item.name} must run from a lower to a higher value")
    return tuple(map(float, np.linspace(lower, upper, steps + 1)))


class _Path:
    """The fits so far. Each starts from the nearest of them, as well as from the usual start."""

    def __init__(self, fitter: Fitter, data: Data) -> None:
        self.fitter = fitter
        self.records, self._notes = read_records(fitter.compiler, data)
        self.fits: dict[Values, Fitted] = {}
        self.failure: InputError | None = None
        self._estimates: dict[Values, Estimate] = {}

    def _fit(self, values: Values) -> Estimate:
        space = self.fitter.compiler.space
        if not space.allows(values):
            return Estimate(None)
        nearest = min(self.fits, key=lambda other: np.abs(np.subtract(other, values)).sum(), default=None)
        first = [] if nearest is None else [np.concatenate([self.fits[nearest].x[: space.free], values])]
        try:
            self.fits[values] = self.fitter.fit(self.records, 2 if first else None, values, first)
        except InputError as error:
            self.failure = error
            return Estimate(None)
        return self.fits[values].targets[""]

    def height(self, values: Values, side: str) -> float | None:
        if values not in self._estimates:
            self._estimates[values] = self._fit(values)
        found = self._estimates[values]
        return None if found.note in ("not identified", "not converged") else getattr(found, side)

    def roots(self, before: Values, axis: Values, side: str, level: float) -> Iterator[float]:
        def gap(x: float) -> float:
            if (height := self.height((*before, x), side)) is None:
                raise Undefined("no estimate")
            return height - level

        yield from sorted({root for ends in pairwise(axis) for root in _between(gap, *ends)})

    def notes(self, count: int) -> Iterator[str]:
        first = checked(next(iter(self.fits.values())), "", self._notes)
        yield f"The limits are those of 95% Wald intervals, from {first.n:,.0f} records."
        yield from first.notes
        warnings = [fitted.warnings for fitted in self.fits.values()]
        for flag, text in {flag: text for own in (*warnings, first.warnings) for flag, text in own.items()}.items():
            share = sum(flag in own for own in warnings) or len(warnings)
            yield f"{flag.capitalize()}, at {share} of {count} values: {text}"
        if len(self.fits) < count:
            yield f"{count - len(self.fits)} of the {count} values are not valid."


def _between(gap: Callable[[float], float], low: float, high: float) -> Iterator[float]:
    with suppress(Undefined):
        if gap(low) * gap(high) <= 0 and (gap(low) or gap(high)):
            root = float(brentq(gap, low, high, xtol=1e-8 * (high - low)))
            is_jump = abs(gap(root)) > 1e-3 * abs(gap(high) - gap(low))  # from one maximum to another
            yield from [root] * (not is_jump)
