"""The integral over one cell, level by level, at the working precision."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from symmnar.crosscheck.ball import Real, floor, is_zero, lean, middle, real, size, trim, two_to, widen
from symmnar.crosscheck.cells import Cell, Level
from symmnar.crosscheck.families import UNIFORM, Family, uniform_part
from symmnar.crosscheck.forms import Mass, law_arguments
from symmnar.crosscheck.interpreter import Bound, Interpreter
from symmnar.crosscheck.landmarks import Landmarks
from symmnar.crosscheck.polynomial import Polynomial, integrate_out, powers
from symmnar.crosscheck.quadrature import integrate
from symmnar.crosscheck.survey import Hint
from symmnar.crosscheck.weight import products
from symmnar.crosscheck.work import Work
from symmnar.errors import Undecided
from symmnar.notation import tree

# The mass of a law between two limits, either of which may be None, and its density at a point.
Stretch = Callable[[Family, Sequence[Any], Any, Any, Any], tuple[Any, Callable[[Any], Any]]]

MOST_TERMS = 200_000


def polynomial_part(cell: Cell, levels: Sequence[Level], interpreter: Interpreter, stretch: Stretch) -> list[Any]:
    """The integral over the innermost levels: each power of a variable is replaced by its moment."""
    inner = interpreter.given({level.name: Polynomial.variable(level.name) for level in levels})
    weight = math.prod(map(inner.operand, cell.pieces))
    if is_zero(weight):
        return [0] * 2 ** len(cell.targets)
    values = {target: inner.operand(target) for target in cell.targets}
    parts = products(weight, [values[target] for target in cell.targets])
    for level in reversed(levels):
        interpreter.work.check_time()
        parts = integrate_out(parts, level.name, partial(_moments, level, inner, stretch))
    return parts


def _moments(level: Level, inner: Interpreter, stretch: Stretch, degree: int) -> list[Any]:
    family, arguments = level.draw.family, [inner.operand(argument) for argument in level.draw.arguments]
    if level.lower is None and level.upper is None:
        return family.whole_moments(degree, arguments)
    lower, upper = (None if limit is None else inner.operand(limit) for limit in (level.lower, level.upper))
    if family is UNIFORM:
        return uniform_part(
            degree, arguments[0] if lower is None else lower, arguments[1] if upper is None else upper, *arguments
        )
    if family.counts:  # whose limits are both included, and which are not summed here unless the degree is 0
        return [stretch(family, arguments, -1 if lower is None else lower - 1, upper, inner.bits)[0]]
    mass, density = stretch(family, arguments, lower, upper, inner.bits)
    edges = [(x, side * density(x)) for x, side in ((lower, -1), (upper, 1)) if x is not None and degree]
    return family.moments(degree, mass, lambda k: sum(powers(x, k)[k] * height for x, height in edges), *arguments)


def _stretch(
    family: Family, arguments: Sequence[Any], lower: Any, upper: Any, bits: int
) -> tuple[Any, Callable[[Any], Any]]:
    """The mass is taken from the nearer tail, so that it does not cancel."""
    values, tail = law_arguments(family, arguments), family.tail
    assert tail is not None
    if family.counts and upper is not None and upper <= lower:
        return 0, abs
    above = upper is None or (lower is not None and lean(lower - family.whole_moments(1, values)[1]) > 0)
    near, far = (lower, upper) if above else (upper, lower)
    mass = tail(near, above, *values, bits) - (0 if far is None else tail(far, above, *values, bits))
    return mass, lambda x: family.density(x, *values, bits)


def integrate_cell(cell: Cell, interpreter: Interpreter, depth: int = 0) -> list[Real]:
    if depth == len(cell.levels) or cell.levels[depth].polynomial:
        return [real(part) for part in polynomial_part(cell, cell.levels[depth:], interpreter, _stretch)]
    level = cell.levels[depth]
    family, work = level.draw.family, interpreter.work
    arguments = law_arguments(family, map(interpreter.value, level.draw.arguments))
    _, mean, square = family.whole_moments(2, arguments)
    bottom, top = level.draw.ends()
    lower: Bound = interpreter.number(start) if (start := level.lower or bottom) else -math.inf
    upper: Bound = interpreter.number(end) if (end := level.upper or top) else math.inf

    def density(x: Real) -> Real:
        return family.density(x, *arguments, work.bits)

    def inside(x: Real) -> list[Real]:
        return integrate_cell(cell, interpreter.given({level.name: x}), depth + 1)

    if family.counts:
        return _sum_outward(density, inside, floor(middle(mean)), lower, upper, 2 ** len(cell.targets), work)
    marks = Landmarks(_trees(cell, depth + 1), level.name, lower, upper, interpreter)
    hints = [*marks.hints, Hint(mean, two_to(size(square - mean * mean) / 2))]

    def integrand(x: Real) -> list[Real]:
        height = density(x)
        return [height * part for part in inside(x)]

    return integrate(integrand, lower, upper, marks.breaks, hints, work)


def _trees(cell: Cell, depth: int) -> list[tree.Node]:
    """What the integrand of a level is made of. An inner law's density at its limits shows where its mass is cut."""
    found = [*cell.pieces, *cell.targets]
    for level in cell.levels[depth:]:
        found += level.trees()
        found += (Mass(level.draw.family, limit, level.draw.arguments) for limit in (level.lower, level.upper) if limit)
    return found


def _sum_outward(
    mass: Callable[[Real], Real],
    inside: Callable[[Real], list[Real]],
    mode: int,
    lower: Bound,
    upper: Bound,
    width: int,
    work: Work,
) -> list[Real]:
    """From the middle of a law of counts, each way until the terms and the masses are both negligible."""
    first, last = (end if isinstance(end, float) else floor(end) for end in (lower, upper))
    totals: list[Real] = [0] * width
    if first > last:
        return totals
    start = int(min(max(mode, first), last))
    largest, factors = [-math.inf] * width, [-math.inf] * width  # the sizes of the terms, and of `inside`
    peak = size(mass(start))
    for step, end in ((1, last), (-1, first)):
        index, before = start + min(step, 0), [math.inf] * width
        while step * index <= step * end:
            work.check_time()
            if abs(index - start) > MOST_TERMS:
                raise Undecided("a sum over counts converges too slowly, if at all")
            height = mass(index)
            if is_zero(height):
                break
            values = inside(index)
            totals = [trim(total + height * value, work.bits) for total, value in zip(totals, values, strict=True)]
            sizes = [size(height) + size(value) for value in values]
            largest = list(map(max, largest, sizes))
            factors = list(map(max, factors, map(size, values)))
            # What is left, if `inside` stays as large as it has been. Terms that are all zero so far may not stay so.
            left = [
                size(height) + (factor if factor > -math.inf else 0) + math.log2(abs(index - start) + 2)
                for factor in factors
            ]
            levels = [most - work.goal - 6 if most > -math.inf else peak - 8 * work.bits for most in largest]
            falling = all(now < then or now == -math.inf for now, then in zip(sizes, before, strict=True))
            if abs(end - index) > 16 and falling and all(map(float.__lt__, left, levels)):
                totals = [
                    widen(total, min(bound, level) + 2, work.bits)
                    for total, bound, level in zip(totals, left, levels, strict=True)
                ]
                break
            index, before = index + step, sizes
    return totals
