"""The search for two laws that look alike and differ in a target."""

import math
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress

from symmnar.errors import Undecided, Undefined
from symmnar.missing.identification import witnesses
from symmnar.missing.identification.laws import Laws
from symmnar.missing.identification.problem import Target
from symmnar.reals.polynomial.effort import check_effort, effort
from symmnar.reals.polynomial.points import Finder, Spot
from symmnar.reals.polynomial.systems import System
from symmnar.reals.polynomial.tangents import movers

Pair = tuple[Spot, Spot]

_GRAINS = (1, 2, 2, 3, 4, 4, 4, 5, 5, 7, 7, 9)  # for each try, how fine the fractions are
_CHOICE_SECONDS = 0.15  # spent on looking for smaller fractions, once there is a pair
_RATIONAL_SECONDS = 1.0  # and on looking for fractions at all, once there is an irrational pair
_TWIN_SECONDS = 0.4
_ENOUGH = 6


def pairs(laws: Laws, target: Target) -> Iterator[Pair]:
    """Those in the smallest fractions first. At facts, laws with a zero probability are the last resort."""
    for starts in (laws.starts, laws.closed) if laws.with_facts and laws.is_interior else (laws.starts,):
        found: list[Pair] = []
        due = math.inf
        with suppress(Undecided):
            for pair in _tries(laws, target, [each for start in starts if (each := witnesses.defined(start, target))]):
                if pair:
                    found.append(pair)
                    is_rational = not any(spot.branch.ground.minimal for spot in pair)
                    patience = _CHOICE_SECONDS if is_rational else _RATIONAL_SECONDS
                    due = min(due, time.process_time() + patience / len(laws.problem.targets))
                if len(found) >= _ENOUGH or time.process_time() > due:
                    break
        yield from sorted(found, key=lambda pair: witnesses.height(laws.problem, *pair))[:2]
        check_effort()


def _tries(laws: Laws, target: Target, starts: Sequence[System]) -> Iterator[Pair | None]:
    """Unless the facts fix the recorded law, a pair counts only where the ranks are those of a general law."""
    is_fixed = laws.with_facts and laws.fix_records
    general = set() if is_fixed else {laws.ranks(target, guide) for guide in laws.guides}
    for seed, grain in enumerate(_GRAINS):
        check_effort()
        for first in _small_points(laws, starts, seed, grain):
            with suppress(Undefined, ZeroDivisionError):
                ranks = laws.ranks(target, first)
                if is_fixed or (ranks in general and ranks[0] == max(general)[0]):
                    second = _twin(laws, target, starts, first, seed, min(grain, 2))
                    is_typical = is_fixed or ranks[0] < ranks[1] or (second and _has_general_twin(laws, target, first))
                    yield (first, second) if second and is_typical else None


def _small_points(laws: Laws, starts: Sequence[System], seed: int, grain: int) -> Iterator[Spot]:
    """On the branches of the guides, which are solved already, or anywhere if those are not the laws in question."""
    for guide in laws.guides[:3]:
        finder = Finder(
            guide.approximation if laws.with_facts or seed % 4 == 3 else None, seed=seed, grain=grain, roam=True
        )
        spot = None
        with suppress(Undecided), effort(1):
            spot = (
                finder.on(guide.branch, laws.starts[0]) if laws.is_interior else finder.find(starts[seed % len(starts)])
            )
        yield from [spot] if spot else []


def _twin(laws: Laws, target: Target, starts: Sequence[System], spot: Spot, seed: int, grain: int) -> Spot | None:
    """Most tries move as few unknowns as will do: the equations are then smaller, and the pair is easier to compare."""
    held = {}
    if seed % 3 != 1 and not spot.branch.ground.constants:
        moving = movers(*laws.gradients(target, spot), sorted(laws.problem.unknowns), seed)
        held = {index: spot.approximation[index] for index in laws.problem.unknowns if index not in moving}
    with suppress(Undecided), effort(0.3 * (1 + seed // 2)):
        return witnesses.twin(
            laws.problem, starts, target, spot, Finder(spot.approximation, seed=seed, grain=grain, roam=True), held
        )
    return None


def _has_general_twin(laws: Laws, target: Target, spot: Spot) -> bool:
    """An isolated second solution might be an accident of small fractions."""
    beside = Finder(spot.approximation, grain=None).on(spot.branch, laws.starts[0])
    return beside is not None and has_twin(laws, target, beside)


def has_twin(laws: Laws, target: Target, spot: Spot) -> bool:
    with suppress(Undecided, Undefined), effort(_TWIN_SECONDS):
        return bool(witnesses.twin(laws.problem, laws.starts, target, spot, Finder(spot.approximation, grain=None), {}))
    return False
