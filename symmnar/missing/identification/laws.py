"""The laws of a model, with or without its facts: and points in general position among them."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import TypeVar

from symmnar.errors import Undecided
from symmnar.missing.identification import witnesses
from symmnar.missing.identification.problem import Observable, Problem, Target
from symmnar.missing.identification.question import Kind, Requirement
from symmnar.reals.atoms import NONZERO, ZERO, Atom
from symmnar.reals.polynomial.effort import check_effort, effort
from symmnar.reals.polynomial.points import Finder, Spot
from symmnar.reals.polynomial.polynomials import ratio_variables
from symmnar.reals.polynomial.systems import System
from symmnar.reals.polynomial.tangents import Gradient, gradient, rank
from symmnar.routes.exact import algebra
from symmnar.routes.exact.algebra import Ratio

Result = TypeVar("Result")

# Each order of elimination gets so many seconds: an order that suits a system solves it at once.
ALLOWANCES = (0.5, 0.5, 0.5, 0.5, 2, 2, 6)


def in_some_order(search: Callable[[int], Result], allowances: Sequence[float] = ALLOWANCES) -> Result:
    for seed, seconds in enumerate(allowances[:-1]):
        with suppress(Undecided), effort(seconds):
            return search(seed)
        check_effort()
    with effort(allowances[-1]):
        return search(0)


class Laws:
    def __init__(self, problem: Problem, *, with_facts: bool) -> None:
        self.problem, self.with_facts = problem, with_facts
        self.conditions = problem.conditions(self._keeps)
        self.closed = problem.starts(self._keeps)
        self.inside = [inner for start in self.closed if (inner := start.interior())]
        self._gradients: dict[Spot, list[Gradient]] = {}

    def _keeps(self, requirement: Requirement) -> bool:
        return self.with_facts or requirement.kind is not Kind.FACT

    @cached_property
    def first(self) -> Spot | None:
        """None is a proof that there is no law."""
        with suppress(Undecided):
            if spot := self._find(self.inside):
                return spot
        return self._find(self.closed)

    def _find(self, starts: Sequence[System | None]) -> Spot | None:
        return in_some_order(lambda seed: next(filter(None, map(Finder(seed=seed, grain=None).find, starts)), None))

    def point_with(self, target: Target) -> Spot | None:
        """A law at which the target has a value."""
        spot = self.first
        if spot and all(spot.value(Ratio(divisor)) for divisor in target.divisors):
            return spot
        return self._find([witnesses.defined(start, target) for start in self.closed])

    @cached_property
    def is_interior(self) -> bool:
        spot = self.first
        return spot is not None and any(
            all(signs == ZERO or spot.value(value) or value.constant() is not None for value, signs in each)
            for each in self.conditions
        )

    @cached_property
    def starts(self) -> list[System]:
        """The laws without a needless zero probability, or all of them if the model or the facts force one."""
        return self.inside if self.is_interior else self.closed

    @cached_property
    def pieces(self) -> list[tuple[System, Spot]]:
        """Branches that between them hold every law, each with a point in general position, the largest first."""

        def search(seed: int) -> list[tuple[System, Spot]]:
            found = [piece for start in self.starts for piece in Finder(seed=seed, grain=None).each(start)]
            return sorted(found, key=lambda piece: -len(piece[1].branch.free))

        return in_some_order(search)

    @property
    def guides(self) -> list[Spot]:
        return (
            [self.first] if self.first and self.with_facts and self.fix_records else [spot for _, spot in self.pieces]
        )

    @cached_property
    def observables(self) -> list[Observable]:
        """Those that have a value, which all do unless some probability is forced to be zero."""
        if self.is_interior or not (spot := self.first):
            return self.problem.observables
        question, values = self.problem.question.original, self.problem.parameters_at(spot)
        point = {algebra.symbol(name): value for name, value in values.items()}
        return [
            each
            for each in self.problem.observables
            if spot.value(Ratio(each.value.denominator))
            and all(Atom(chance, NONZERO).at(point).holds() for chance in question.conditioning(each.query))
        ]

    @cached_property
    def fix_records(self) -> bool:
        """Whether the facts leave only one recorded law, as far as a general point shows."""
        point, unknowns = self.first.approximation if self.first else {}, sorted(self.problem.unknowns)
        stated = [gradient(value, point) for value in self.equations]
        return rank(stated, unknowns) == rank(
            [*stated, *(gradient(e.value, point) for e in self.observables)], unknowns
        )

    @cached_property
    def equations(self) -> list[Ratio]:
        return [value for value, signs in self.conditions[0] if signs == ZERO]

    def varies(self, target: Target, spot: Spot) -> bool:
        """False is a proof that the target is the same at every law."""
        if any(ratio_variables(spot.branch.value(part)) & spot.branch.free for part in target.parts.values()):
            return True

        def search(seed: int) -> bool:
            finder = Finder(spot.approximation, seed=seed, roam=True)
            starts = (witnesses.defined(start, target) for start in self.closed)
            return any(any(witnesses.differing(start, target, spot, finder)) for start in starts)

        return in_some_order(search)

    def gradients(self, target: Target, spot: Spot) -> tuple[list[Gradient], list[Gradient]]:
        """Of what must stay as it is, and of the target."""
        point = spot.approximation
        if spot not in self._gradients:
            fixed = (*self.equations, *(each.value for each in self.observables))
            self._gradients[spot] = [gradient(value, point) for value in fixed]
        return self._gradients[spot], [gradient(part, point) for part in target.parts.values()]

    def ranks(self, target: Target, spot: Spot) -> tuple[int, int]:
        """If the second is greater, the target moves while the recorded law stands still."""
        (fixed, moving), unknowns = self.gradients(target, spot), sorted(self.problem.unknowns)
        return rank(fixed, unknowns), rank([*fixed, *moving], unknowns)
