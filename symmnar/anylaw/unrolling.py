"""Sums and products over an index, such as that of `X_i`, written out."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from math import floor

from symmnar.errors import Undecided
from symmnar.model.terms import conjuncts
from symmnar.syntax.notation import rational_value, substitute
from symmnar.syntax.notation import tree as t
from symmnar.syntax.notation.names import index_names, mentions
from symmnar.syntax.notation.tree import Node

LENGTHS = (3, 2, 4)  # with two terms first, n would pass for 2
_MOST_TERMS = 40


def over_values(node: Node) -> Node:
    """In the sum over i of `x_i P(X = x_i)` the `x_i` are the values of X, so it is a sum over those."""
    node = t.map_children(node, over_values)
    if not isinstance(node, t.Series) or node.operator != "sum" or node.over is not None:
        return node
    is_whole = node.lower in (None, t.number(0), t.number(1)) and isinstance(node.upper, t.Name | t.Constant | None)
    for value in _outcomes(node.body) if is_whole else ():
        if isinstance(value, t.Name) and value.base.islower() and value.index == (node.variable,):
            name = t.Name(f"{value.base}'" if mentions(node.body, value.base) else value.base)
            if not mentions(body := substitute(node.body, {value.id: name}), node.variable.id):
                return t.Series("sum", name, body)
    return node


def _outcomes(term: Node) -> Iterator[Node]:
    """The values whose probability is a factor of a term."""
    match term:
        case t.Probability(events) | t.Density(events):
            for item in (part for event in events for part in conjuncts(event)):
                is_fixed = isinstance(item, t.Compare) and item.sign == "=" and not index_names(item.left)
                yield t.children(item)[1] if is_fixed else item
        case t.Mul() | t.Series():
            yield from (value for child in t.children(term) for value in _outcomes(child))


def _is_indexed(node: Node) -> bool:
    return isinstance(node, t.Series) and node.over is None and node.variable.id in index_names(node.body)


def has_open_length(sides: Sequence[Node]) -> bool:
    """Whether some sum has a number of terms that the link leaves open."""
    series = (part for side in sides for part in t.walk(side) if isinstance(part, t.Series) and _is_indexed(part))
    return any(part.upper is None or rational_value(part.upper) is None for part in series)


def written_out(sides: Sequence[Node], length: int) -> list[Node]:
    """With `length` terms where their number is open. An index that no sum binds picks out one of the terms."""
    series = [part for side in sides for part in t.walk(side) if isinstance(part, t.Series) and _is_indexed(part)]
    indices = {part.variable.id for part in series}
    lengths = sorted({name for part in series if part.upper for name in t.free_names(part.upper)} - indices)
    moments = [part for side in sides for part in t.walk(side) if isinstance(part, t.Moment)]
    if any(t.Name(name) in t.children(moment) for moment in moments for name in lengths):
        raise Undecided("a sum of a random number of terms")
    values = {name: t.number(length + place) for place, name in enumerate(lengths)}
    sides = [_unrolled(substitute(side, values), length) for side in sides]
    loose = sorted({name for side in sides for name in index_names(side)} & {*"ijk"}) if series else []
    return [substitute(side, {name: t.number(place) for place, name in enumerate(loose, 1)}) for side in sides]


def _unrolled(node: Node, length: int) -> Node:
    terms = _terms(node, length) if isinstance(node, t.Series) else None
    if not isinstance(node, t.Series) or terms is None:
        return t.map_children(node, lambda child: _unrolled(child, length))
    parts = tuple(_unrolled(substitute(node.body, {node.variable.id: term}), length) for term in terms)
    return t.Add(parts or (t.number(0),)) if node.operator == "sum" else t.Mul(parts or (t.number(1),))


def _terms(series: t.Series, length: int) -> Sequence[Node] | None:
    if series.over is not None:
        return series.over.items if isinstance(series.over, t.Set) else None
    lower, upper = (rational_value(end) if end else None for end in (series.lower, series.upper))
    if _is_indexed(series):
        lower = lower if series.lower else Fraction(1)
        upper = Fraction(length) if series.upper in (None, t.Constant("oo")) else upper
    if lower is None or upper is None or lower.denominator != 1:
        return None
    if upper - lower >= _MOST_TERMS:
        raise Undecided("too many terms to write out")
    return [t.number(index) for index in range(int(lower), floor(upper) + 1)]
