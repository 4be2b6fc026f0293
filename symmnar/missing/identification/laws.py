"""The laws of a model, with or without its facts: general points among them, formulas on them, and look-alike pairs."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import TypeVar

import sympy
from sympy import Expr

from symmnar import algebra
from symmnar.algebra import Ratio
from symmnar.errors import Undecided, Undefined
from symmnar.missing.identification import verification, witnesses, writing
from symmnar.missing.identification.formulas import Solution, rank
from symmnar.missing.identification.observables import complete_case
from symmnar.missing.identification.problem import Problem, Target
from symmnar.missing.identification.question import Requirement
from symmnar.missing.identification.solving.branches import Branch
from symmnar.missing.identification.solving.effort import check_effort, effort
from symmnar.missing.identification.solving.points import Finder, Spot
from symmnar.missing.identification.solving.polynomials import at, ratio_at, ratio_variables
from symmnar.notation.tree import Node
from symmnar.region.atoms import NONZERO, ZERO

Result = TypeVar("Result")

# Each order of elimination gets so many seconds: an order that suits a system solves it at once.
_ALLOWANCES = (0.5, 0.5, 0.5, 0.5, 2, 2, 6)
_GRAINS = (1, 2, 2, 3, 4, 4, 4, 5, 5, 7, 7, 9)
_CHOICE_SECONDS = 0.15  # spent on looking for smaller fractions, once there is a pair


def in_some_order(search: Callable[[int], Result], allowances: Sequence[float] = _ALLOWANCES) -> Result:
    for seed, seconds in enumerate(allowances[:-1]):
        with suppress(Undecided), effort(seconds):
            return search(seed)
        check_effort()
    with effort(allowances[-1]):
        return search(0)


@dataclass(frozen=True)
class Formula:
    tree: Node
    provided: tuple[Node, ...]
    symbols: set[sympy.Symbol]
    applies: Callable[[Spot], bool]


class Laws:
    def __init__(self, problem: Problem, *, with_facts: bool) -> None:
        self.problem, self.with_facts = problem, with_facts
        self.conditions = problem.conditions(self._keeps)
        self.closed = problem.starts(self._keeps)
        self.inside = [inner for start in self.closed if (inner := start.interior())]
        self._solutions: dict[int, Solution] = {}

    def _keeps(self, requirement: Requirement) -> bool:
        return self.with_facts or not requirement.is_known

    def any_point(self) -> Spot | None:
        """None is a proof that there is no law."""
        return self._first

    @cached_property
    def _first(self) -> Spot | None:
        with suppress(Undecided):
            if spot := self._find(self.inside):
                return spot
        return self._find(self.closed)

    def _find(self, starts: Sequence[Branch | None]) -> Spot | None:
        return in_some_order(lambda seed: next(filter(None, map(Finder(seed=seed, grain=None).find, starts)), None))

    def point_with(self, target: Target) -> Spot | None:
        """A law at which the target has a value."""
        spot = self._first
        if spot and all(spot.value(Ratio(divisor)) for divisor in target.divisors):
            return spot
        return self._find([witnesses.defined(start, target) for start in self.closed])

    @cached_property
    def _is_interior(self) -> bool:
        spot = self._first
        return spot is not None and any(
            all(signs == ZERO or spot.value(value) or value.constant() is not None for value, signs in each)
            for each in self.conditions
        )

    @cached_property
    def starts(self) -> list[Branch]:
        """The laws without a needless zero probability, or all of them if the model or the facts force one."""
        return self.inside if self._is_interior else self.closed

    @cached_property
    def guides(self) -> list[Spot]:
        """A point in general position on each branch, those of the most dimensions first."""

        def search(seed: int) -> list[Spot]:
            found = [spot for start in self.starts for spot in Finder(seed=seed, grain=None).each(start)]
            return sorted(found, key=lambda spot: -len(spot.branch.free))

        return in_some_order(search) if self._is_interior or not self._first else [self._first]

    @cached_property
    def fix_records(self) -> bool:
        """Whether the facts leave only one recorded law, as far as a general point shows."""
        point = self._first.approximation if self._first else {}
        recorded = [each.value for each in self.problem.observables]
        return rank(self.problem, self._equations, point) == rank(self.problem, [*self._equations, *recorded], point)

    @cached_property
    def _equations(self) -> list[Ratio]:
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

    def _ranks(self, target: Target, spot: Spot) -> tuple[int, int]:
        recorded = [*self._equations, *(each.value for each in self.problem.observables)]
        point = spot.approximation
        return rank(self.problem, recorded, point), rank(self.problem, [*recorded, *target.parts.values()], point)

    def solution(self, seed: int = 0) -> Solution:
        """The equations of the recorded law, solved in symbols."""
        if seed not in self._solutions:
            self._solutions[seed] = self.solving(seed, is_closed=False)
        try:
            self._solutions[seed].finished()
        except Undecided:
            del self._solutions[seed]
            raise
        return self._solutions[seed]

    def solving(self, seed: int, *, is_closed: bool) -> Solution:
        """A closed solution takes no probability to be positive unless the equations show it."""
        point = self.guides[0].approximation
        stated = [
            (value, signs if signs == ZERO else NONZERO)
            for value, signs in self.conditions[0]
            if signs == ZERO or (ratio_at(value, point) and not (is_closed and 0 in signs))
        ]
        observed = [each for each in self.problem.observables if at(each.value.denominator, point)]
        return Solution(self.problem, stated, observed, point, seed)

    def formula(self, target: Target) -> Formula | None:
        """A verified formula in recorded quantities, if one is found."""
        if not self.guides or len(set(self._ranks(target, self.guides[0]))) > 1:
            return None
        if direct := self._complete_case(target):
            return direct
        if self._has_twin(target):
            return None
        parts = in_some_order(
            lambda seed: {s: self._proved(part, self.solution(seed)) for s, part in target.parts.items()}
        )
        expression = target.outer.xreplace(parts)
        tree = writing.tree(self.problem, expression)
        self._confirm(target, tree)
        provided = writing.provisos(self.problem, expression)
        return Formula(tree, provided, expression.free_symbols, lambda spot: self._holds_at(provided, spot))

    def _has_twin(self, target: Target) -> bool:
        """A quick look for a second, isolated solution, as when labels can be switched."""
        with suppress(Undecided), effort(0.3):
            branch = self.solution().finished()
            if branch and not branch.equations and not self.solution().has_roots:
                return False
        return witnesses.twin(self.problem, self.starts, target, self.guides[0], grain=None) is not None

    def _proved(self, quantity: Ratio, solution: Solution) -> Expr:
        for candidate in solution.formulas(quantity):
            if all(self._holds_on(candidate, quantity, guide.branch) for guide in self.guides):
                return candidate
        raise Undecided("the recorded law fixes it locally, but no formula could be proved")

    def _holds_on(self, formula: Expr, quantity: Ratio, branch: Branch) -> bool:
        try:
            return verification.is_formula(self.problem, formula, quantity, branch)
        except Undefined:  # an exception to the provisos, which must be a rare one
            return len(branch.free) < len(self.guides[0].branch.free)

    def _complete_case(self, target: Target) -> Formula | None:
        question, tree = self.problem.question, complete_case(self.problem.description, target.node)
        if tree is None:
            return None
        with suppress(Undecided, Undefined):
            gap = question.evaluate(tree) - question.targets[target.node]
            if algebra.is_zero(gap) or (
                self._equations and not any(guide.branch.value(self.problem.converted(gap)) for guide in self.guides)
            ):
                self._confirm(target, tree)
                provided = tuple(dict.fromkeys(writing.conditioning(self.problem.description, tree)))
                return Formula(tree, provided, set(), lambda spot: self._holds_at(provided, spot))
        return None

    def _confirm(self, target: Target, formula: Node) -> None:
        """The numeric route must find the formula, as it is printed, equal to the target."""
        parameters = self.problem.parameters_at(self.guides[0])
        verification.confirm_value(
            self.problem.question, formula, parameters, self.problem.question.value_at(target.node, parameters)
        )

    def _holds_at(self, provided: Sequence[Node], spot: Spot) -> bool:
        parameters = self.problem.parameters_at(spot)
        try:
            return all(self.problem.question.value_at(condition, parameters) == 1 for condition in provided)
        except Undefined:
            return False

    def pairs(self, target: Target) -> Iterator[tuple[Spot, Spot]]:
        """Look-alike laws that differ in the target, those in the smallest fractions first."""
        for starts in (
            (self.starts, self.closed) if self.with_facts and self.starts is not self.closed else (self.starts,)
        ):
            usable = [each for start in starts if (each := witnesses.defined(start, target))]
            found, due = [], None
            for pair in self._pairs(target, usable):
                found.append(pair)
                due = due or time.process_time() + _CHOICE_SECONDS
                if len(found) >= 4 or time.process_time() > due:
                    break
            yield from sorted(found, key=lambda pair: witnesses.height(self.problem, *pair))[:2]

    def _pairs(self, target: Target, starts: Sequence[Branch]) -> Iterator[tuple[Spot, Spot]]:
        is_fixed = self.with_facts and self.fix_records
        general = {} if is_fixed else {self._ranks(target, guide) for guide in self.guides[:1] or ()}
        for seed, grain in enumerate(_GRAINS):
            check_effort()
            for first in self._small_points(starts, seed, grain):
                with suppress(Undefined, ZeroDivisionError):
                    if not is_fixed and (ranks := self._ranks(target, first)) not in general:
                        continue
                    second = witnesses.twin(self.problem, starts, target, first, grain=grain if grain < 4 else 2)
                    if second and (is_fixed or ranks[0] < ranks[1] or self._is_typical(target, starts, first)):
                        yield first, second

    def _small_points(self, starts: Sequence[Branch], seed: int, grain: int) -> list[Spot]:
        hint = self._first.approximation if self.with_facts and self._first else None
        found: list[Spot] = []
        for start in starts:
            with suppress(Undecided), effort(2):
                for spot in islice(Finder(hint, seed=seed, grain=grain, roam=True).each(start), 1 + seed % 3):
                    found.append(spot)
        return found

    def _is_typical(self, target: Target, starts: Sequence[Branch], spot: Spot) -> bool:
        """Whether a general law beside this one has a twin too."""
        beside = Finder(spot.approximation, grain=None).on(spot.branch, starts[0])
        return bool(beside and witnesses.twin(self.problem, starts, target, beside, grain=None))
