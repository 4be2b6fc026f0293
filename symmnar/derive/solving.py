"""From a model and a question to a worked solution. This is what runs in the worker."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from symmnar.derive.cases import cases, open_variables
from symmnar.derive.deduction import SolutionState
from symmnar.derive.planning import BY_RECURSION, SolutionPlanner
from symmnar.derive.quoting import ending
from symmnar.derive.recursion import recursion_for
from symmnar.derive.solution import Link, Solution, WorkedPassage, listed
from symmnar.derive.values import Calculator
from symmnar.derive.verifying import Verifier
from symmnar.derive.writing import PassageWriter, Rejected
from symmnar.errors import Undecided
from symmnar.model import Description, resolve
from symmnar.model.interventions import set_by
from symmnar.syntax.notation.tree import Name, Node, Query, walk

_MOST_REJECTIONS = 6


def solve(
    description: Description, question: Node, settings: Mapping[str, Node], earlier: Sequence[Solution] = ()
) -> Solution:
    """`earlier` are solutions under the same model and settings, whose results are quoted and not found again.

    >>> from symmnar.model import read_model
    >>> from symmnar.syntax.notation import parse_expression, to_plain
    >>> (passage,) = solve(read_model("Y ~ Binomial(10, 0.3)"), parse_expression("Var(Y)"), {}).passages
    >>> passage.rule, to_plain(passage.chains[-1].links[-1][1])
    ('variance of a family', '2.1')
    """
    parameters = {name: value for name, value in settings.items() if name in description.parameters}
    others = {name: value for name, value in settings.items() if name not in parameters}
    known = {quantity: link for solution in earlier for quantity, link in solution.results}
    state = SolutionState(description, Calculator(description, parameters, question), known)
    builder = _SolutionBuilder(state, Verifier(description, parameters), known)
    builder.explain_settings(resolve(description, question))
    for case in cases(state, question, others):
        builder.work(case)
    names = open_variables(state, question, others)
    if names and not others and not any(map(state.values, names)):
        builder.restate(question, names)
    return Solution(_merged(builder.passages), tuple(builder.found.items()))


class _SolutionBuilder:
    def __init__(self, state: SolutionState, verifier: Verifier, earlier: Mapping[Node, Link]) -> None:
        self._situation, self._verifier, self._earlier = state, verifier, earlier
        self.passages: list[WorkedPassage] = []
        self.found: dict[Node, Link] = {}

    def explain_settings(self, question: Node) -> None:
        queries = (part for part in walk(question) if isinstance(part, Query))
        if names := self._situation.variables(Name(name) for query in queries for name in set_by(query)):
            own = "its own law" if len(names) == 1 else "their own laws"
            words = (
                "Setting ",
                *listed(names),
                f" removes {own}. Every other variable keeps its law given its parents.",
            )
            self.passages.append(WorkedPassage("intervention", words))

    def work(self, written: Node) -> None:
        """Plan and write, and plan again without any step that the checker does not pass."""
        s = self._situation
        question, known = s.spelt(resolve(s.model, written)), {**self._earlier, **self.found}
        s.numbers.exact(question)  # a question with no value raises here, with its cause
        planner, recursion = SolutionPlanner(s, known), recursion_for(s, question)
        for attempt in range(_MOST_REJECTIONS + 1):
            plan = planner.plan(question, recursion) if attempt < _MOST_REJECTIONS else planner.outline(question)
            writer = PassageWriter(s, self._verifier, known)
            try:
                passages = writer.passages(plan, question, written, recursion)
            except Rejected as refusal:
                recursion = None if refusal.deduction is BY_RECURSION else recursion
                planner.reject(refusal.quantity, refusal.deduction)
                continue
            self._recall([part for deduction in plan.values() for part in deduction.parts if part in self._earlier])
            self.passages += passages
            self.found |= {node: writer.results[node] for node in writer.shown if isinstance(node, Query)}
            return
        raise Undecided("the checker passes no way of writing this answer")

    def _recall(self, quantities: Sequence[Node]) -> None:
        chains = (self._verifier.chain(node, [], [], [self._earlier[node]]) for node in dict.fromkeys(quantities))
        if quoted := [chain for chain in chains if chain and chain.links]:
            self.passages.append(WorkedPassage("earlier result", ("We found above that ", *listed(quoted), ".")))

    def restate(self, question: Node, names: Sequence[str]) -> None:
        """The answer as a function of the variables that the question leaves open."""
        s = self._situation
        result = ending(s.numbers, resolve(s.model, question), None, is_answer=True)
        if chain := self._verifier.chain(question, [], [], result):
            self.passages.append(WorkedPassage("function", ("As a function of ", *listed(names), ","), (chain,)))


def _merged(passages: Sequence[WorkedPassage]) -> tuple[WorkedPassage, ...]:
    """Neighbours with the same words share them."""
    merged: list[WorkedPassage] = []
    for passage in passages:
        if merged and merged[-1].words == passage.words and not passage.table:
            merged[-1] = replace(merged[-1], chains=merged[-1].chains + passage.chains)
        else:
            merged.append(passage)
    return tuple(merged)
