"""Sums over a law of counts, taken from the middle of its mass outward."""

import math
from collections.abc import Callable
from itertools import count

from symmnar.errors import Undecided
from symmnar.routes.numeric.ball import Real, floor, is_zero, size, trim, widen
from symmnar.routes.numeric.interpreter import Bound
from symmnar.routes.numeric.work import Work

Term = Callable[[Real], tuple[Real, list[Real]]]  # the mass of a count, and what it multiplies

SHORT = 16  # a range with no more counts left than this is finished, which keeps a rational sum exact


class RunningSum:
    """One running sum, with what is needed to say when the rest is negligible."""

    def __init__(self) -> None:
        self.total: Real = 0
        self.peak = self.largest = self.factor = self.last = -math.inf  # sizes of masses, terms and their ratios
        self.falling = False

    def add(self, mass: Real, value: Real, bits: int) -> None:
        self.total = trim(self.total + mass * value, bits)
        height, factor = size(mass), size(value)
        self.falling = height + factor < self.last or is_zero(value)
        self.last = height + factor
        self.peak, self.largest = max(self.peak, height), max(self.largest, self.last)
        self.factor = max(self.factor, factor)

    def rest(self, mass: Real, distance: int, work: Work) -> float | None:
        """The size of what is left, if that is negligible even should the values stay as large as they have been."""
        if self.largest == -math.inf:  # terms that are all zero so far may not stay so
            return size(mass) + 8 if size(mass) < self.peak - 8 * work.bits else None
        left = size(mass) + self.factor + math.log2(distance + 2)
        return left + 2 if self.falling and left < self.largest - work.goal - 6 else None


def sum_outward(term: Term, mode: int, lower: Bound, upper: Bound, width: int, work: Work) -> list[Real]:
    first, last = (end if isinstance(end, float) else floor(end) for end in (lower, upper))
    start, sums = int(min(max(mode, first), last)), [RunningSum() for _ in range(width)]
    for step, end in ((1, last), (-1, first)) if first <= last else ():
        for distance in count(step < 0):
            index = start + step * distance
            work.check_time()
            if distance > 2_000 + 100 * math.isqrt(start) + 8 * start and not all(running.falling for running in sums):
                raise Undecided("a sum over counts converges too slowly, if at all")
            mass, values = term(index) if step * index <= step * end else (0, [])
            if is_zero(mass):
                break
            for running, value in zip(sums, values, strict=True):
                running.add(mass, value, work.bits)
            rests = [rest for running in sums if (rest := running.rest(mass, distance, work)) is not None]
            if len(rests) == width and abs(end - index) > SHORT:
                for running, rest in zip(sums, rests, strict=True):
                    running.total = widen(running.total, rest, work.bits)
                break
    return [running.total for running in sums]
