"""The verdict on each target: which searches are tried, in what order, and what each result allows one to say."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from types import MappingProxyType

from symmnar.errors import Disagreement, Undecided, Undefined
from symmnar.missing.identification import verification, witnesses
from symmnar.missing.identification.bounds import sharp_bounds
from symmnar.missing.identification.families import Members, family, members
from symmnar.missing.identification.laws import Formula, Laws
from symmnar.missing.identification.problem import Problem, Target
from symmnar.missing.identification.question import Facts, Question
from symmnar.missing.identification.results import Family, Identification, Outcome
from symmnar.missing.identification.solving.effort import effort
from symmnar.missing.identification.solving.points import Finder, Spot
from symmnar.missing.identification.writing import amount
from symmnar.model import Description
from symmnar.model.description import Condition
from symmnar.notation.tree import Node

_EXTRA_SECONDS = 4.0  # for each thing that adds to a verdict already reached
_LONG_STUDY = 24  # parameters


def identify(
    description: Description,
    target: Node | None,
    settings: Mapping[str, Node] = MappingProxyType({}),
    recorded: Facts = (),
    seconds: float | None = None,
) -> Identification:
    """The verdict on a target, or with none on every parameter. `recorded` adds facts: queries with their values."""
    with effort(seconds or math.inf):
        question = Question(description, target, settings, recorded)
        try:
            parts = _shortcut(question) or Judge(Problem(question)).verdicts()
        except Undecided as doubt:
            parts = [Identification(node, Outcome.UNDECIDED, doubt.cause) for node in question.targets]
    whole = replace(parts[0], target=target) if len(parts) == 1 and target else _summary(target, parts)
    return replace(whole, parameters=description.parameters)


def _shortcut(question: Question) -> list[Identification] | None:
    """In a long study, try first whether each factor can be read off the records that show it."""
    if question.facts or len(question.unknowns) < _LONG_STUDY:
        return None
    with suppress(Undecided):
        problem = Problem(question, local_only=True)
        laws = Laws(problem, with_facts=False)
        formulas = [laws.formula(target) for target in problem.targets]
        if all(formulas):
            return [_identified(t, formula) for t, formula in zip(problem.targets, formulas, strict=True)]
    return None


def _summary(target: Node | None, parts: Sequence[Identification]) -> Identification:
    if parts and parts[0].verdict is Outcome.INFEASIBLE:
        return replace(parts[0], target=target)
    for verdict in (Outcome.NOT_IDENTIFIED, Outcome.UNDECIDED):
        if first := next((part for part in parts if part.verdict is verdict), None):
            return replace(first, target=target, bounds=None, parts=tuple(parts))
    provided = tuple(dict.fromkeys(condition for part in parts for condition in part.provided))
    return Identification(target, Outcome.IDENTIFIED, provided=provided, parts=tuple(parts))


def _identified(target: Target, formula: Formula | None) -> Identification:
    found = Identification(target.node, Outcome.IDENTIFIED)
    return replace(found, formula=formula.tree, provided=formula.provided) if formula else found


class Judge:
    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.general = Laws(problem, with_facts=False)
        self.laws = Laws(problem, with_facts=True) if problem.question.facts else self.general
        self._pairs: list[tuple[Spot, Spot]] = []

    def verdicts(self) -> list[Identification]:
        if self.laws.any_point() is None:
            conflict = tuple(statement.event for statement in self._conflict())
            return [Identification(None, Outcome.INFEASIBLE, "no law of the model meets them", conflict=conflict)]
        return [self._verdict(target) for target in self.problem.targets]

    def _conflict(self) -> list[Condition]:
        """Statements that cannot all hold. Each that can be spared, as far as can be proved in time, is left out."""
        kept = list(self.problem.statements)
        with effort(2 * _EXTRA_SECONDS):
            for statement in kept[::-1]:
                fewer = [each for each in kept if each != statement]
                with suppress(Undecided), effort(_EXTRA_SECONDS / 4):
                    starts = self.problem.starts(lambda r, fewer=fewer: r.is_proper or r.atom.origin in fewer)  # type: ignore[misc]
                    kept = kept if any(Finder().find(start) for start in starts) else fewer
        return kept

    def _verdict(self, target: Target) -> Identification:
        doubt = "found neither a formula nor two laws that look alike"
        for search in (self._fixed_by_facts, self._by_formula, self._by_witnesses):
            try:
                if found := search(target):
                    return found
            except Disagreement:
                raise
            except Undecided as error:
                doubt = error.cause
        return Identification(target.node, Outcome.UNDECIDED, doubt)

    def _fixed_by_facts(self, target: Target) -> Identification | None:
        """Identified if no law that meets the facts gives another value."""
        problem, question = self.problem, self.problem.question
        spot = self.laws.point_with(target)
        if spot is None:
            raise Undefined("the target has no value at any law of the model: what it conditions on cannot happen")
        if not question.facts and not all(part.constant() is not None for part in target.parts.values()):
            return None
        if self.laws.varies(target, spot):
            return None
        parameters = problem.parameters_at(spot)
        if not verification.is_valid(question, parameters):
            raise Undecided("found no law that can be shown to meet the facts")
        value = target.at(spot)
        verification.confirm_value(question, target.node, parameters, value)
        formula = None
        with suppress(Undecided), effort(_EXTRA_SECONDS):
            formula = self.general.formula(target)
        if not formula or not formula.applies(spot):
            found = replace(_identified(target, None), reason="every law that meets the facts gives this value")
        else:
            shown = witnesses.recorded_at(problem, spot, formula.symbols) if self.laws.fix_records else ()
            found = replace(_identified(target, formula), recorded=shown)
        return replace(found, value=amount(problem, value))

    def _by_formula(self, target: Target) -> Identification | None:
        if self.laws is not self.general and self.laws.fix_records:
            return None
        for laws in dict.fromkeys((self.general, self.laws)):
            formula = laws.formula(target)
            if formula and all(map(formula.applies, self.laws.guides)):
                reason = "" if laws is self.laws is self.general else "the facts do not fix its value"
                return replace(_identified(target, formula), reason=reason)
        return None

    def _by_witnesses(self, target: Target) -> Identification | None:
        doubt = None
        for pair in self._candidates(target):
            try:
                shown = witnesses.verified(self.problem, target, *pair)
            except Undefined:
                continue
            except Undecided as error:
                doubt = error
                continue
            self._pairs.append(pair)
            shown_family = self._family
            with effort(_EXTRA_SECONDS if len(self.problem.targets) == 1 else _EXTRA_SECONDS / 8):
                bounds = sharp_bounds(self.laws, target, self._members)
            recorded = witnesses.recorded_at(self.problem, pair[0])
            found = Identification(target.node, Outcome.NOT_IDENTIFIED, witnesses=shown, recorded=recorded)
            return replace(found, bounds=bounds, family=shown_family)
        if doubt:
            raise doubt
        return None

    def _candidates(self, target: Target) -> Iterator[tuple[Spot, Spot]]:
        for pair in list(dict.fromkeys(self._pairs)):
            with suppress(Undefined):
                yield from [pair] if witnesses.differs(target, *pair) else []
        yield from self.laws.pairs(target)

    @cached_property
    def _members(self) -> Members | None:
        with suppress(Undecided, Undefined), effort(_EXTRA_SECONDS):
            return members(self.laws)
        return None

    @cached_property
    def _family(self) -> Family | None:
        with suppress(Undecided, Undefined), effort(_EXTRA_SECONDS):
            return self._members and family(self.laws, self._members)
        return None
