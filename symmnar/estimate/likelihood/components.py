"""The likelihood of a pattern, as a product of components: groups of factors that hidden variables tie together.

Patterns share most of their components, so rows are pooled across patterns, and a long record costs a few short
formulas. Each component goes to the exact route as a small model of its own, to have its hidden variables summed out.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import sympy

from symmnar import exact
from symmnar.errors import Undecided
from symmnar.estimate.data.records import is_coded
from symmnar.estimate.likelihood.compiler import Compiler
from symmnar.estimate.likelihood.vectors import is_determinant, is_plain_vector, regressions
from symmnar.estimate.numerics.graph import Step
from symmnar.model import Description, Point
from symmnar.model.description import Case, Definition, Factor, Law, Named, Support, Table, Variable
from symmnar.model.families import FAMILIES, Need
from symmnar.model.rules import change_nodes
from symmnar.model.supports import span
from symmnar.model.terms import ONE, ZERO, add, plug, random_names, restrict, value_node
from symmnar.notation import substitute, to_plain
from symmnar.notation.tree import Add, Compare, Density, Indicator, Name, Node, Query, free_names, rewrite


@dataclass(frozen=True)
class Component:
    factors: tuple[Factor, ...]
    hidden: frozenset[str]
    events: tuple[Node, ...]  # what is known to have held, such as the reason that a value is missing


def components(compiler: Compiler, known: frozenset[str], events: Sequence[Node]) -> list[Component]:
    """Of the records in which some variables are known and some events held."""
    factors, known, events = _without_definitions(compiler.description, known, events)
    needed = {*known, *(name for event in events for name in free_names(event))}
    members: list[tuple[set[str], Factor | Node]] = [(free_names(event), event) for event in events]
    for factor in reversed([part for whole in factors for part in _split(compiler, whole, known)]):
        if not needed.isdisjoint(factor.variables):  # any other factor sums to one
            needed.update(factor.parents)
            members.insert(0, ({*factor.variables, *factor.parents}, factor))
    random = compiler.description.factor_of.keys()
    tied: list[tuple[set[str], list[int]]] = []
    for at, (names, _) in enumerate(members):
        hidden = (names & random) - known
        joined = [group for group in tied if group[0] & hidden]
        tied = [group for group in tied if not group[0] & hidden]
        tied.append((hidden.union(*(group[0] for group in joined)), [*(i for _, own in joined for i in own), at]))
    return [_component(hidden, [members[at][1] for at in sorted(own)]) for hidden, own in tied]


def _component(hidden: set[str], members: list[Factor | Node]) -> Component:
    factors = tuple(member for member in members if isinstance(member, Factor))
    return Component(factors, frozenset(hidden), tuple(member for member in members if isinstance(member, Node)))


def _split(compiler: Compiler, factor: Factor, known: frozenset[str]) -> list[Factor]:
    if not is_plain_vector(factor):
        return [factor]
    return regressions(factor, sorted(factor.variables, key=lambda name: name not in known), compiler.abbreviate)


def _without_definitions(
    description: Description, known: frozenset[str], events: Sequence[Node]
) -> tuple[list[Factor], frozenset[str], list[Node]]:
    """A variable that is defined from known ones tells nothing new, and is written out where it is used."""
    written: dict[str, Node] = {}
    sources: dict[str, tuple[str, ...]] = {}
    given, factors = set(known), []
    for factor in description.factors:
        if not written.keys().isdisjoint(factor.parents):
            parents = (source for name in factor.parents for source in sources.get(name, (name,)))
            cases = tuple(_substituted(case, written) for case in factor.cases)
            factor = Factor(factor.variables, tuple(dict.fromkeys(parents)), cases)
        name, laws = factor.variables[0], [case.law for case in factor.cases]
        is_checked = name in known and description.variables[name].values is not None
        if all(isinstance(law, Definition) for law in laws) and known.issuperset(factor.parents) and not is_checked:
            given.discard(name)
            if isinstance(laws[0], Definition) and len(laws) == 1:
                written[name], sources[name] = laws[0].expression, factor.parents
                continue
        factors.append(factor)
    return factors, frozenset(given), [substitute(event, written) for event in events]


def _substituted(case: Case, written: Mapping[str, Node]) -> Case:
    law = change_nodes(case.law, lambda node: substitute(node, written))
    return Case(case.when and substitute(case.when, written), law, case.place)


def listed_variables(description: Description, component: Component) -> list[Variable]:
    """The known finite variables whose values change the form of the formula, and not only the numbers in it."""
    tests = [*component.events, *(case.when for factor in component.factors for case in factor.cases if case.when)]
    deciding = {name for event in tests for name in free_names(event)}
    used = set(deciding)
    for factor in component.factors:
        used.update(factor.variables, factor.parents)
        if not all(isinstance(case.law, Named) and case.law.family == "Binomial" for case in factor.cases):
            deciding.update(factor.variables)
    finite = (item for name, item in description.variables.items() if item.values and name in used - component.hidden)
    return [item for item in finite if item.name in deciding or is_coded(item)]


def log_likelihood(compiler: Compiler, component: Component, point: Point) -> Step:
    """At given values of its listed variables."""
    graph, description = compiler.graph, compiler.description
    events = [restrict(event, point) for event in component.events]
    if False in events:
        return graph.number(-float("inf"))
    factors = [_factor_at(compiler, factor, component.hidden, point) for factor in component.factors]
    variables, outcomes = {}, []
    for stated, factor in zip(component.factors, factors, strict=True):
        for name, own in zip(stated.variables, factor.variables, strict=True):
            variable = description.variables[name]
            is_listed = name in point or name in component.hidden
            variables[own] = Variable(own, "stated", variable.values if is_listed else None, variable.place, Support())
            if name not in component.hidden:
                outcomes.append(Compare("=", Name(own), value_node(point[name]) if name in point else Name(name)))
    held = tuple(event for event in events if isinstance(event, Node))
    small = Description(
        f"{description.text}\n{factors}",
        description.place,
        variables,
        tuple(factors),
        constraints=description.constraints,
        proper=tuple(item for item in description.proper if not is_determinant(description, item.event)),
        integers=description.integers,
    )
    if factors:
        logs = [compiler.lowering.log(exact.evaluate(small, Density((*outcomes, *held))))]
    else:
        logs = [graph.apply(sympy.log, compiler.step(Indicator(event))) for event in held]
    guards = (event for factor in factors for event in _guards(description, factor, component.hidden))
    return graph.add(*logs, *(graph.apply(sympy.log, compiler.step(Indicator(event))) for event in guards))


def _factor_at(compiler: Compiler, factor: Factor, hidden: frozenset[str], point: Point) -> Factor:
    """Known parents become plain numbers and columns, so a known variable of the factor's own needs another name."""

    def whole(node: Node) -> Node | None:
        if not isinstance(node, Query):
            return None
        if not hidden.isdisjoint(random_names(node)):
            raise Undecided(f"the likelihood needs {to_plain(node)} where what it is given is missing")
        return compiler.abbreviate(node)

    cases = []
    for case in factor.cases:
        if (when := restrict(case.when, point)) is not False:
            law = change_nodes(case.law, lambda node: rewrite(plug(node, point), whole))
            cases.append(Case(None if when is True else when, _shortened(compiler, law, hidden), case.place))
    names = tuple(name if name in hidden else f"known {name}" for name in factor.variables)
    return Factor(names, tuple(name for name in factor.parents if name in hidden), tuple(cases))


def _shortened(compiler: Compiler, law: Law, hidden: frozenset[str]) -> Law:
    """The known part of a normal mean gets one name, which keeps the covariance algebra small."""
    if not (isinstance(law, Named) and law.family == "Normal" and isinstance(mean := law.arguments[0], Add)):
        return law
    known = [term for term in mean.terms if hidden.isdisjoint(free_names(term))]
    if len(known) < 2 or not hidden:
        return law
    rest = (term for term in mean.terms if term not in known)
    return replace(law, arguments=(add(compiler.abbreviate(add(*known)), *rest), law.arguments[1]))


def _guards(description: Description, factor: Factor, hidden: frozenset[str]) -> Iterator[Node]:
    """What keeps a law proper in one row, where that turns on a column, as with the probability a + b x."""
    for case in factor.cases:
        needs: list[tuple[Node, Need | None]] = []
        if isinstance(case.law, Table):
            needs = [(entry, Need.PROBABILITY) for _, entry in case.law.entries]
        elif isinstance(case.law, Named) and len(factor.variables) == 1:
            needs = list(zip(case.law.arguments, FAMILIES[case.law.family].arguments.values(), strict=True))
        for node, need in needs:
            columns = free_names(node) & description.variables.keys()
            if need and columns and hidden.isdisjoint(columns) and case.when is None:
                low, high = span(node, description.variables)
                yield from [Compare(">=", node, ZERO)] * (low < 0)
                yield from [Compare("<=", node, ONE)] * (need is Need.PROBABILITY and high > 1)
