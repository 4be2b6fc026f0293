"""Aggregates written out over a few values of each variable, with unknown positive weights.

The first value of a variable is the variable itself, and the others are copies with a tag. A range that is named has
values of its own. Nothing ties two ranges together, so what holds here does not rest on what they are.
"""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from typing import NamedTuple

from symmnar.errors import Undecided
from symmnar.model.terms import add, divide, multiply, subtract
from symmnar.reading.customs import Custom
from symmnar.syntax.notation import tree as t
from symmnar.syntax.notation.names import indexed
from symmnar.syntax.notation.tree import Node

_MOST_NODES = 5000
_MOST_JOINT = 4  # variables of one law


class Value(NamedTuple):
    """What a bound variable has been set to."""

    spelling: t.Name
    tag: str  # empty for the variable itself
    is_outcome: bool = False  # of a mean over all that is random, so that each name has a value of its own


Values = Mapping[t.Name, Value]


@dataclass
class Atoms:
    """With `has_laws`, densities with one head are the margins and conditionals of one table that adds up to 1."""

    link: Node
    count: int
    has_laws: bool
    defined_by: Mapping[Node, Collection[str]]  # the names in what the text says that a name is
    functions: Collection[str]  # the heads of which the text says something other than that they are densities
    copies: dict[t.Name, t.Name] = field(default_factory=dict)  # each, and what it is a copy of
    laws: set[str] = field(default_factory=set)  # the heads that were taken for laws

    def __post_init__(self) -> None:
        parts = list(t.walk(self.link))
        aggregates = [part for part in parts if isinstance(part, t.Aggregate)]
        # The terms of a sum have weights too, or any two sets would be of one size.
        self._weighted = {name for part in aggregates if part.operator != "mean" for name in part.variables}
        self._averaged = {part.over.head for part in aggregates if isinstance(part.over, t.Density)}
        self._densities = [part for part in parts if isinstance(part, t.Density) and self._is_density(part)]
        self._ranges: dict[tuple[object, ...], tuple[int, t.Name]] = {}
        self._size = 0

    def written_out(self, node: Node, values: Values) -> Node:
        self._size += 1
        if self._size > _MOST_NODES:
            raise Undecided("too many terms to write out")
        if isinstance(node, t.Name):
            return self._name(node, values)
        if isinstance(node, t.Aggregate) and node.operator in ("sum", "product", "integral", "mean"):
            return self._aggregate(node, values)
        if isinstance(node, t.Density) and node in self._densities:
            return self._density(node, values)
        if isinstance(node, t.Binder) and node.variable in values:
            if isinstance(node, t.Derivative) or t.is_antiderivative(node):
                raise Undecided("a derivative by a variable that is summed over")
            values = {name: value for name, value in values.items() if name != node.variable}
        if isinstance(node, t.Label) and node not in (t.ELLIPSIS, t.CONST) and values:  # words may name a variable
            return t.Apply(t.Name(node.text), tuple(self._name(name, values) for name in values))
        written = t.map_children(node, lambda child: self.written_out(child, values))
        return replace(written, head=self._head(written.head, values)) if isinstance(written, t.Apply) else written

    def _head(self, head: t.Name, values: Values) -> t.Name:
        if head in values and not values[head].is_outcome:
            raise Undecided("a letter is both a function and a variable that is summed over")
        return self._name(head, values)

    def _subscripted(self, name: t.Name, values: Values) -> t.Name:
        index = tuple(self.written_out(part, values) for part in name.index)
        return name if index == name.index else indexed(name.base, index)

    def _name(self, name: t.Name, values: Values) -> t.Name:
        own = values.get(name)
        spelling = own.spelling if own and not own.is_outcome else self._subscripted(name, values)
        ties = {*self.defined_by.get(name, ()), *(() if name.index else re.split(r"[\W_]+", name.id)[1:])}
        others = (value for x, value in values.items() if (_is_part(name, x) or x.id in ties) and not value.is_outcome)
        tags = sorted(f"{value.spelling.id}{value.tag}" for value in others if value.tag)
        tags = ([own.tag, *tags] if own.is_outcome else [own.tag]) if own else tags
        copy = t.Name(f"{spelling.id}#{'#'.join(tags)}") if any(tags) else spelling
        if copy != name:
            self.copies[copy] = name
        return copy

    def _aggregate(self, node: t.Aggregate, values: Values) -> Node:
        if node.operator == "mean" and not isinstance(node.over, t.Density):
            return self._mean(node, values)
        variables = [item for item in node.variables if isinstance(item, t.Name)]
        if not variables or len(variables) < len(node.variables):
            return self._jointly(node, values)
        over = None if node.operator == "mean" else node.over
        body = multiply(node.over, node.body) if node.operator == "mean" and node.over else node.body
        if over is not None and len(variables) > 1:
            return self._jointly(node, values)
        terms = []
        for inner in self._assignments(variables, over, values):
            widths = [self._width(name, inner) for name in variables if name in self._weighted]
            terms.append(_weighted(node, widths, self.written_out(body, inner)))
        return multiply(*terms) if node.operator == "product" else add(*terms)

    def _assignments(self, variables: Sequence[t.Name], over: Node | None, values: Values) -> Iterator[Values]:
        if over is None:
            tags = ["", *map(str, range(2, self.count + 1))]
            for chosen in product(tags, repeat=len(variables)):
                yield {**values, **{name: Value(name, tag) for name, tag in zip(variables, chosen, strict=True)}}
            return
        number, spelling = self._range(
            self.written_out(over, {**values, variables[0]: Value(_DUMMY, "")}), variables[0]
        )
        yield from ({**values, variables[0]: Value(spelling, f"{number}.{at}")} for at in range(self.count))

    def _range(self, key: object, variable: t.Name) -> tuple[int, t.Name]:
        """Its number, and the letter first used for its values: the name of a bound variable means nothing."""
        return self._ranges.setdefault((key,), (len(self._ranges) + 1, variable))

    def _jointly(self, node: t.Aggregate, values: Values) -> Node:
        """Over a list with dots, or a set of tuples, all at once."""
        names = [item for item in node.variables if isinstance(item, t.Name)]
        if not names or node.operator == "mean":
            raise Undecided("could not tell what this runs over")
        number, _ = self._range(self.written_out(t.Tuple((*node.variables, node.over or _DUMMY)), values), names[0])
        roots = [t.Name(_root(name)) for name in names] if t.ELLIPSIS in node.variables else names
        terms = []
        for at in range(self.count):
            inner = {**values, **{name: Value(name, f"{number}.{at}") for name in roots}}
            weight = _positive("w", t.number(number), t.number(at))
            terms.append(_weighted(node, [weight], self.written_out(node.body, inner)))
        return multiply(*terms) if node.operator == "product" else add(*terms)

    def _mean(self, node: t.Aggregate, values: Values) -> Node:
        """Each law, and each value of its conditions, has outcomes and weights of its own."""
        key = self.written_out(node.over or _DUMMY, values)
        held = key if isinstance(node.over, t.Tuple) else t.Tuple((key, *node.variables))

        number, _ = self._range(held, _DUMMY)
        weights = [_positive("u", t.number(number), t.number(at), held) for at in range(1, self.count)]
        weights.append(subtract(t.number(1), *weights))
        is_all = isinstance(node.over, t.Tuple)
        terms = []
        for at, weight in enumerate(weights):
            own = {x: Value(x, f"{number}.{at}", is_all) for x in node.variables if isinstance(x, t.Name)}
            bound = {name: value for name, value in values.items() if not value.is_outcome} if is_all else {}
            terms.append(multiply(weight, self.written_out(node.body, {**values, **own, **bound})))
        return add(*terms)

    def _width(self, name: t.Name, values: Values) -> Node:
        return _positive("w", self._name(name, values))

    def _is_density(self, node: t.Density) -> bool:
        """`f(x)` may be any function, and a tilde or a star marks a density that is not normalised."""
        is_named = Custom.DENSITY.fits(node.head) or bool(node.given and not re.search("tilde|star|hat", node.head))
        is_named = is_named and node.head not in self.functions
        return (is_named or node.head in self._averaged) and all(isinstance(item, t.Name) for item in node.events)

    def _density(self, node: t.Density, values: Values) -> Node:
        if not self.has_laws and node.head not in self._averaged:
            written = (self.written_out(t.Tuple(items), values) for items in (node.events, node.given))
            return _positive(node.head, *written)
        self.laws.add(node.head)
        variables, parameters = self._law(node)
        if len(variables) > _MOST_JOINT or not self.has_laws:
            variables, parameters = [item for item in node.events if isinstance(item, t.Name)], list(node.given)
        if len(variables) > _MOST_JOINT:
            raise Undecided("too many terms to write out")

        def margin(kept: Sequence[Node]) -> Node:
            rest = [name for name in variables if name not in kept]
            terms = []
            for inner in self._assignments(rest, None, values):
                cell = (
                    self.written_out(t.Tuple(tuple(variables)), inner),
                    self.written_out(t.Tuple(tuple(parameters)), values),
                )
                widths = (self._width(name, inner) for name in rest if name in self._weighted)
                terms.append(multiply(*widths, _positive(node.head, *cell)))
            return add(*terms)

        return divide(margin(node.events + node.given), margin(node.given))

    def _law(self, node: t.Density) -> tuple[list[t.Name], list[Node]]:
        """The variables of all densities with its head and its parameters, and those parameters."""
        same = [other for other in self._densities if other.head == node.head]
        outcomes = {item for other in same for item in other.events}

        def parameters(density: t.Density) -> list[Node]:
            return [item for item in density.given if item not in outcomes]

        shown = (other.events + other.given for other in same if parameters(other) == parameters(node))
        variables = {item for items in shown for item in items if item in outcomes and isinstance(item, t.Name)}
        return sorted(variables, key=lambda name: name.id), parameters(node)


_DUMMY = t.Name("#")


def _weighted(node: t.Aggregate, weights: Sequence[Node], term: Node) -> Node:
    return t.Pow(term, multiply(*weights)) if node.operator == "product" else multiply(*weights, term)


def _positive(head: str, *arguments: Node) -> Node:
    return t.Pow(t.Constant("e"), t.Apply(t.Name(f"#{head}"), arguments))


def _root(name: t.Name) -> str:
    return re.split(r"[_\d#]", name.id, maxsplit=1)[0]


def _is_part(name: t.Name, variable: t.Name) -> bool:
    """Whether one may be an entry of the other, as `x_1` is of `x`. Two numbered entries are apart, and so is `x'`."""
    if name == variable or _root(name) != _root(variable) or name.id.count("prime") != variable.id.count("prime"):
        return False
    return not all(re.search(r"\d$", item.id) for item in (name, variable))
