"""The points at which code is tried: ordinary ones, other scales, the edges of the valid region, and far tails.

Every drawn value is a double with few binary digits, so the code under test and the oracle see the same number.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from random import Random
from typing import NamedTuple

from sympy import Expr, Symbol

from symmnar.errors import Undecided
from symmnar.model import Point, Value
from symmnar.oracle.balls import Enclosure, at_point
from symmnar.reals import Region
from symmnar.reals.atoms import ZERO, symbols_of
from symmnar.reals.search import Sampler
from symmnar.reals.solving import SolutionBranch
from symmnar.routes.exact import algebra, enclosures
from symmnar.routes.exact.algebra.balls import ball_sign
from symmnar.routes.exact.algebra.field import linear

KINDS = 4  # by its number modulo this, a point is ordinary, has one extreme value (twice), or has several
_MOST_BRANCHES = 4
_KEPT_BITS = 10


class Reach(NamedTuple):
    """How extreme a value can be, as ranges of powers of ten."""

    free: tuple[float, float]  # the size of a value with no bound
    above: tuple[float, float]  # the distance from the one bound
    edge: tuple[float, float]  # the share of the way from one bound to the other
    share: float = 0.6  # of the values, where several are extreme at once


# Each pair is for one extreme value at a time, and for several. No general-purpose rule integrates at every scale, so
# for integrals the several are only what hides a peak: distant locations with narrow spreads.
FAR = (Reach((-4, 2.5), (-4, 2.5), (-12, -1)),) * 2
MODERATE = (Reach((-2, 1.3), (-2, 1.3), (-4, -1)), Reach((0.9, 1.3), (-2, -0.8), (-2, -1), share=1))


@dataclass(frozen=True)
class InputRange:
    """What a name takes besides the constraints. An outcome's tails are measured by its mean and variance."""

    values: tuple[Value, ...] | None = None
    is_whole: bool = False
    lower: Enclosure | None = None
    upper: Enclosure | None = None
    mean: Enclosure | None = None
    variance: Enclosure | None = None
    moving_ends: tuple[Enclosure, ...] = ()  # those of `lower` and `upper` that the model's parameters set

    @property
    def fixed(self) -> "InputRange":
        lower, upper = (None if end in self.moving_ends else end for end in (self.lower, self.upper))
        return replace(self, lower=lower, upper=upper)


class InputSpace:
    """`ranges` has the outcomes, in the order in which they can be drawn once the parameters have been."""

    def __init__(
        self, region: Region, names: Iterable[str], ranges: Mapping[str, InputRange], reaches: Sequence[Reach]
    ) -> None:
        whole = {name: InputRange(is_whole=True) for name in region.description.integers}
        self.ranges, self._reaches = {**whole, **ranges}, reaches
        walks = (_Walk.of(branch, set(names), self.ranges) for branch in region.general[:_MOST_BRANCHES])
        self._walks = [walk for walk in walks if walk]
        if not self._walks:
            raise Undecided("found no valid values of the parameters")

    def is_whole(self, name: str) -> bool:
        return self.ranges.get(name, InputRange()).is_whole

    def point(self, number: int) -> Point:
        """From a valid start, one name after another moves within what the others allow."""
        random, walk = Random(number), self._walks[number // KINDS % len(self._walks)]
        outcomes = [name for name in walk.names if self.ranges.get(name, InputRange()).mean]
        movable = [name for name in walk.names if not self.ranges.get(name, InputRange()).values]
        reach = self._reaches[number % KINDS == 3]
        if number % KINDS == 0 or not movable:
            extreme = set()
        elif number % KINDS == 3:
            extreme = {name for name in movable if random.random() < reach.share}
        else:
            extreme = {random.choice(outcomes if outcomes and number % KINDS == 1 else movable)}
        point = dict(walk.start)
        for name in walk.names:
            point[name] = self._moved(walk, point, name, _Draw(random, reach, name in extreme))
        return walk.completed(point)

    def changed(self, point: Point, name: str, value: Value) -> Point | None:
        """The point with one value replaced, if that is valid. An outcome may pass a moving end of its support."""
        moved = {**point, name: value}
        for walk in self._walks:
            if name in walk.names and all(self._is_valid(walk, moved, other) for other in walk.names):
                return walk.completed(moved)
        return None

    def _is_valid(self, walk: "_Walk", point: Point, name: str) -> bool:
        own, value = self.ranges.get(name, InputRange()), point[name]
        if own.values or not isinstance(value, Fraction):
            return value in (own.values or ())
        low, high = walk.bounds(point, name, own.fixed)
        inside = low <= value <= high and value.denominator == 1 if own.is_whole else low < value < high
        return inside and walk.allows(point, name, own.is_whole)

    def _moved(self, walk: "_Walk", point: Point, name: str, draw: "_Draw") -> Value:
        own, valid = self.ranges.get(name, InputRange()), point[name]
        if own.values or not isinstance(valid, Fraction):
            return draw.random.choice(own.values or (valid,))
        low, high = walk.bounds(point, name, own)
        spread = (float(own.mean(point)), float(own.variance(point))) if own.mean and own.variance else None
        if not low <= high:
            return valid
        wanted = Fraction(draw.whole(low, high, spread) if own.is_whole else draw.real(low, high, spread))
        if walk.allows({**point, name: wanted}, name, own.is_whole):
            return wanted
        # A curved edge lies between the two values, and halving closes in on it.
        for _ in range(draw.random.randrange(8, 30) if draw.is_extreme else 2):
            middle: Fraction = Fraction((valid + wanted) // 2 if own.is_whole else float(valid + wanted) / 2)
            if walk.allows({**point, name: middle}, name, own.is_whole):
                valid = middle
            else:
                wanted = middle
        return valid


class _Walk:
    """One branch of the region: a valid start, and the conditions on each name."""

    def __init__(
        self, branch: SolutionBranch, start: Point, names: Sequence[str], solved: Mapping[Symbol, Expr]
    ) -> None:
        self.start, self.names, self._solved = start, names, solved
        self._tests: dict[str, list[tuple[Enclosure, frozenset[int]]]] = {name: [] for name in names}
        self._edges: dict[str, list[tuple[Enclosure, Enclosure, int]]] = {name: [] for name in names}
        for atom in dict.fromkeys(branch.atoms):
            for symbol in (symbol for symbol in atom.symbols if symbol.name in start):
                self._tests[symbol.name].append((Enclosure(atom.expression), atom.signs))
                slope, side = atom.expression.diff(symbol), sum(atom.signs)
                if side and slope != 0 and linear(atom.expression, symbol):
                    root = -atom.expression.xreplace({symbol: 0}) / slope
                    self._edges[symbol.name].append((Enclosure(root), Enclosure(slope), side))

    @classmethod
    def of(cls, branch: SolutionBranch, names: set[str], ranges: Mapping[str, InputRange]) -> "_Walk | None":
        solved = {symbol: value for symbol, value in branch.solution.items() if symbol.name in names}
        free = {*map(algebra.symbol, names), *(part for value in solved.values() for part in value.free_symbols)}
        whole = frozenset(algebra.symbol(name) for name, own in ranges.items() if own.is_whole)
        drawn = Sampler(whole, 0, 0).point(branch.atoms, sorted(free - solved.keys(), key=str))
        if drawn is None:
            return None
        pinned = symbols_of(atom for atom in branch.atoms if atom.signs == ZERO)
        start = {
            symbol.name: _fraction(value) if symbol in pinned else Fraction(float(value))
            for symbol, value in drawn.items()
        }
        order = [*sorted(start.keys() - ranges.keys()), *(name for name in ranges if name in start)]
        return cls(branch, start, order, solved)

    def completed(self, point: Point) -> Point:
        return {**point, **{symbol.name: _fraction(at_point(value, point)) for symbol, value in self._solved.items()}}

    def bounds(self, point: Point, name: str, own: InputRange) -> tuple[float, float]:
        low, high = (
            float(own.lower(point)) if own.lower else -math.inf,
            float(own.upper(point)) if own.upper else math.inf,
        )
        for root, slope, side in self._edges[name]:
            direction = side * (ball_sign(slope(point)) or 0)
            low = max(low, float(root(point))) if direction > 0 else low
            high = min(high, float(root(point))) if direction < 0 else high
        return low, high

    def allows(self, point: Point, name: str, is_whole: bool) -> bool:
        """Only a whole number may lie on an edge: at p = 0 much correct code has no value."""
        return all(
            (sign := ball_sign(test(point))) in signs and (sign or is_whole) for test, signs in self._tests[name]
        )


def _fraction(number: Expr) -> Fraction:
    return algebra.to_fraction(number) if number.is_Rational else Fraction(float(enclosures.enclose(number, 20)))


Spread = tuple[float, float] | None  # a mean and a variance


class _Draw(NamedTuple):
    random: Random
    reach: Reach
    is_extreme: bool

    def real(self, low: float, high: float, spread: Spread) -> float:
        random, outcome = self.random, self._outcome(spread)
        if low < outcome < high:
            return outcome
        if math.isfinite(high - low):
            share = 10 ** random.uniform(*self.reach.edge) if self.is_extreme else random.uniform(0.1, 0.9)
            offset = _short((high - low) * share)
            return low + offset if random.random() < 0.5 else high - offset
        if self.is_extreme:
            is_beyond = outcome <= low or outcome >= high  # this tail ends at an edge
            is_free = math.isinf(low) and math.isinf(high)
            powers = self.reach.edge if is_beyond else self.reach.free if is_free else self.reach.above
            size = _short(10 ** random.uniform(*powers))
        else:
            size = _short(random.uniform(0.2, 2.5))
        return low + size if low > -math.inf else high - size if high < math.inf else random.choice((size, -size))

    def whole(self, low: float, high: float, spread: Spread) -> int:
        outcome = self._outcome(spread)
        if math.isnan(outcome):
            size = (
                10 ** self.random.uniform(0, self.reach.free[1]) - 1 if self.is_extreme else self.random.uniform(1, 9)
            )
            outcome = low + size if low > -math.inf else min(high, 9) - size
        outcome = max(round(outcome), math.ceil(low) if low > -math.inf else -math.inf)
        return int(min(outcome, math.floor(high) if high < math.inf else math.inf))

    def _outcome(self, spread: Spread) -> float:
        """So many standard deviations from the mean, or NaN if there is neither."""
        if spread is None or not (abs(spread[0]) < 1e100 and 0 < spread[1] < 1e200):
            return math.nan
        farthest = 2.9 if self.random.random() < 0.25 else 1.65  # the far tail of an exponential law, or of a normal
        distance = 10 ** self.random.uniform(0.4, farthest) if self.is_extreme else self.random.uniform(0, 2.5)
        deviation = math.sqrt(spread[1])
        unit = 2.0 ** (math.frexp(deviation)[1] - _KEPT_BITS)
        return round((spread[0] + self.random.choice((1, -1)) * distance * deviation) / unit) * unit


def _short(size: float) -> float:
    mantissa, exponent = math.frexp(size)
    return math.ldexp(round(mantissa * 2**_KEPT_BITS), exponent - _KEPT_BITS)
