"""The verdict on a question: the forms in which it is put to a judge, and for how long."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from types import MappingProxyType

from symmnar.errors import Disagreement, Undecided, Undefined
from symmnar.missing.identification.judging import Judge
from symmnar.missing.identification.laws import Laws
from symmnar.missing.identification.merging import Merged, leading_factors
from symmnar.missing.identification.problem import Extent, Problem
from symmnar.missing.identification.proofs import Prover
from symmnar.missing.identification.question import Facts, Question
from symmnar.missing.identification.results import Identification, Outcome
from symmnar.model import Description
from symmnar.reals.polynomial.effort import check_effort, effort
from symmnar.syntax.notation.tree import Node

_SEARCH_SHARE = 0.75  # the search winds up before the limit, so that a verdict already reached is not lost
_LONG_STUDY = 24  # parameters
_FORMULA_SECONDS = 1.5  # for a formula to go with a value that the facts are already known to fix
_SECOND_BOUNDS_SECONDS = 1.5


def identify(
    description: Description,
    target: Node | None,
    settings: Mapping[str, Node] = MappingProxyType({}),
    recorded: Facts = (),
    seconds: float | None = None,
) -> Identification:
    """The verdict on a target, or with none on every parameter. `recorded` adds facts: queries with their values."""
    with effort(elapsed=_SEARCH_SHARE * (seconds or math.inf)):
        try:
            question = Question(description, target, settings, recorded)
        except Undecided as doubt:
            return Identification(target, Outcome.UNDECIDED, doubt.cause, parameters=description.parameters)
        parts = _read_off(question) or _Panel(question).verdicts()
    whole = replace(parts[0], target=target) if len(parts) == 1 and target else _summary(target, parts)
    return replace(whole, parameters=description.parameters)


def _read_off(question: Question) -> list[Identification] | None:
    """In a long study, try first whether each factor can be read off the records that show it."""
    if question.stated or question.description.independences or len(question.unknowns) < _LONG_STUDY:
        return None
    with suppress(Undecided):
        prover = Prover(Laws(problem := Problem(question, Extent.FACTORS), with_facts=False))
        found = [(target.node, prover.formula(target)) for target in problem.targets]
        parts = [Identification(n, Outcome.IDENTIFIED, formula=f.tree, provided=f.provided) for n, f in found if f]
        return parts if len(parts) == len(found) else None
    return None


def _summary(target: Node | None, parts: Sequence[Identification]) -> Identification:
    if parts and parts[0].verdict is Outcome.INFEASIBLE:
        return replace(parts[0], target=target)
    for verdict in (Outcome.NOT_IDENTIFIED, Outcome.UNDECIDED):
        if first := next((part for part in parts if part.verdict is verdict), None):
            return replace(first, target=target, bounds=None, parts=tuple(parts))
    provided = tuple(dict.fromkeys(condition for part in parts for condition in part.provided))
    whole = Identification(target, Outcome.IDENTIFIED, provided=provided, parts=tuple(parts))
    return replace(whole, by_one_solver=any(part.by_one_solver for part in parts))


class _Panel:
    """Equations that resist in one form often yield in another, so each form gets a short turn before a long one."""

    def __init__(self, question: Question) -> None:
        self.question = question

    @cached_property
    def _plain(self) -> Judge:
        return Judge(Problem(self.question, Extent.RECORDS))

    @cached_property
    def _with_margins(self) -> Judge:
        return Judge(Problem(self.question, Extent.MARGINS))

    @cached_property
    def _merged(self) -> Judge:
        is_possible = leading_factors(self.question.description)
        return Judge(Problem(Merged(self.question), Extent.MARGINS)) if is_possible else self._with_margins

    def _turns(self) -> Iterator[tuple[Judge, float]]:
        size = max(1, len(self.question.unknowns) / _LONG_STUDY) ** 2
        yield self._plain, 0.8 * size
        if self._plain.problem.is_finite:
            yield self._merged, 2 * size
            yield self._with_margins, 2 * size
            yield self._merged, 10 * size
        yield self._plain, math.inf

    def verdicts(self) -> list[Identification]:
        found = []
        for node in self.question.targets or [None]:
            found.append(verdict := self._verdict(node))
            if verdict.verdict is Outcome.INFEASIBLE:
                return [verdict]
        return [part for part in found if part.target or part.verdict is Outcome.UNDECIDED]

    def _verdict(self, node: Node | None) -> Identification:
        causes = []
        try:
            check_effort()
            for judge, seconds in self._turns():
                try:
                    with effort(seconds):
                        found = judge.verdict(node)
                except Disagreement:
                    raise
                except Undecided as doubt:
                    causes.append(doubt.cause)
                    check_effort()
                    continue
                return self._with_bounds(self._with_formula(judge.completed(found), judge), judge)
        except Undecided as doubt:
            causes.append(doubt.cause)
        return Identification(node, Outcome.UNDECIDED, causes[-1])

    def _with_bounds(self, found: Identification, judge: Judge) -> Identification:
        """A family that is tangled in the factors' parameters is often a box in the cells of their joint table."""
        is_wanting = found.verdict is Outcome.NOT_IDENTIFIED and not found.bounds
        if is_wanting and found.target and leading_factors(self.question.description):
            with suppress(Undecided, Undefined), effort(_SECOND_BOUNDS_SECONDS / len(self.question.targets)):
                other = self._plain if judge is self._merged else self._merged
                return replace(found, bounds=other.bounds(found.target))
        return found

    def _with_formula(self, found: Identification, judge: Judge) -> Identification:
        if found.value is None or found.target is None:
            return found
        for form in ("_plain", "_merged") if self._plain.problem.is_finite else ("_plain",):
            with suppress(Undecided), effort(_FORMULA_SECONDS / len(self.question.targets) ** 0.5):
                return judge.with_formula(found, getattr(self, form).general_formula(found.target))
        return found
