"""From a model and a question to a worked solution. This is what runs in the worker."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product

from symmnar.derive import forms
from symmnar.derive.move import Situation
from symmnar.derive.planning import BY_RECURSION, Planner
from symmnar.derive.recursion import recursion_for
from symmnar.derive.solution import Chain, Link, Passage, Solution, Words, listed
from symmnar.derive.values import Values
from symmnar.derive.verifying import Verifier
from symmnar.derive.writing import Rejected, Writer
from symmnar.errors import SymmnarError, Undecided
from symmnar.model import Description, open_names, resolve
from symmnar.model.terms import value_node
from symmnar.notation import substitute
from symmnar.notation import tree as t
from symmnar.notation.tree import Node, Query

_MOST_CASES = 4
_MOST_REJECTIONS = 6


def solve(
    description: Description, question: Node, settings: Mapping[str, Node], earlier: Sequence[Solution] = ()
) -> Solution:
    """`earlier` are solutions under the same model and settings, whose results are quoted and not found again."""
    parameters = {name: value for name, value in settings.items() if name in description.parameters}
    situation = Situation(description, Values(description, parameters, question))
    verifier = Verifier(description, parameters)
    known = {quantity: link for solution in earlier for quantity, link in solution.results}
    passages: list[Passage] = []
    found: dict[Node, Link] = {}
    for written in _cases(situation, question, {name: settings[name] for name in settings.keys() - parameters}):
        new, results = _solve(situation, verifier, written, known, found)
        passages += new
        found |= results
    return Solution(_merged(passages), tuple(found.items()))


def _cases(s: Situation, question: Node, settings: Mapping[str, Node]) -> Iterator[Node]:
    """A question that leaves a finite variable open, as `P(Y=1 | X)` does, is one for each of its values."""
    resolved = resolve(s.model, question)
    names = sorted(open_names(s.model, resolved) & s.model.variables.keys() - settings.keys())
    ranges = {name: values for name in names if (values := s.values(name))}
    points = (
        [dict(zip(ranges, map(value_node, values), strict=True)) for values in product(*ranges.values())]
        if len(ranges) <= 2
        else []
    )
    cases = [_at(s, resolved, {**settings, **point}) for point in points] if len(points) <= _MOST_CASES else []
    if ranges and (possible := [case for case in cases if _is_defined(s, case)]):
        yield from possible
    else:
        yield _at(s, resolved, settings) if settings else question


def _at(s: Situation, node: Node, values: Mapping[str, Node]) -> Node:
    """With values for its open variables and other free names."""

    def put(part: Node) -> Node | None:
        if not isinstance(part, Query):
            return values.get(part.id) if isinstance(part, t.Name) else None
        events = {name: forms.equals(name, values[name]) for name in sorted(values.keys() & s.model.variables.keys())}
        bare = {
            item: event for name, event in events.items() for item in (t.Name(name), forms.equals(name, t.Name(name)))
        }
        covariates = [events[name] for name in events if name in open_names(s.model, part) - t.free_names(part)]
        part = replace(part, given=(*part.given, *covariates))
        others = {name: values[name] for name in values.keys() - events.keys()}
        return t.map_children(part, lambda item: bare.get(item) or substitute(item, others))

    return t.rewrite(node, put)


def _is_defined(s: Situation, node: Node) -> bool:
    try:
        s.numbers.exact(node)
    except SymmnarError:
        return False
    return True


def _solve(
    s: Situation, verifier: Verifier, written: Node, earlier: Mapping[Node, Link], found: Mapping[Node, Link]
) -> tuple[list[Passage], dict[Node, Link]]:
    question = resolve(s.model, written)
    known = {quantity: link for quantity, link in {**earlier, **found}.items() if quantity != question}
    planner, recursion = Planner(s, known), recursion_for(s, question)
    for attempt in range(_MOST_REJECTIONS + 1):
        plan = planner.plan(question, recursion) if attempt < _MOST_REJECTIONS else planner.outline(question)
        writer = Writer(s, verifier, known)
        try:
            passages = writer.passages(plan, question, written, recursion)
        except Rejected as refusal:
            recursion = None if refusal.move is BY_RECURSION else recursion
            planner.reject(refusal.quantity, refusal.move)
            continue
        quoted = [part for move in plan.values() for part in move.parts if part in earlier and part not in plan]
        recalled = [Passage("earlier result", _recalled({part: earlier[part] for part in quoted}))] if quoted else []
        shown = {chain.first for passage in passages for chain in passage.chains} | {question}
        return recalled + passages, {node: writer.results[node] for node in plan if node in shown}
    raise Undecided("the checker passes no way of writing this answer")


def _recalled(results: Mapping[Node, Link]) -> Words:
    chains = [Chain(quantity, (link,)) for quantity, link in results.items()]
    return ("We found above that ", *listed(chains), ".")


def _merged(passages: Sequence[Passage]) -> tuple[Passage, ...]:
    """Neighbours with the same words share them."""
    merged: list[Passage] = []
    for passage in passages:
        if merged and merged[-1].words == passage.words and not passage.table:
            merged[-1] = replace(merged[-1], chains=merged[-1].chains + passage.chains)
        else:
            merged.append(passage)
    return tuple(merged)
