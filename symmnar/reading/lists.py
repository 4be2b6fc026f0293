r"""Lists with dots, such as `A_1 \cap \dots \cap A_n` or the factors of a chain rule, written out for one size."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from symmnar.errors import Undecided
from symmnar.model.terms import conjuncts
from symmnar.syntax.notation import rational_value, substitute, to_plain
from symmnar.syntax.notation import tree as t
from symmnar.syntax.notation.names import index_names, mentions
from symmnar.syntax.notation.series import LENGTHS
from symmnar.syntax.notation.tree import ELLIPSIS, Node

_FIRST_PLACES = range(4)  # of the first item shown, as a value of the size
_MOST_SIZES = 2


def written_out_lists(link: Node) -> Iterator[Node]:
    """Once for each of a few sizes. There are none unless one letter gives the size of every list."""
    lists = [items for part in t.walk(link) for items in _lists(part) if ELLIPSIS in items]
    ends = (item for items in lists for item in (items[0], items[-1]))
    for size in sorted(index_names(t.Tuple(tuple(ends))) - {*"ij"})[:_MOST_SIZES]:
        try:
            instances = [_written_out(link, size, length) for length in LENGTHS]
        except Undecided:
            continue
        yield from instances
        return


def _lists(node: Node) -> list[Sequence[Node]]:
    if isinstance(node, t.Probability | t.Density):
        return [node.events, node.given]
    if isinstance(node, t.Aggregate):
        return [node.variables]
    return [node.given] if isinstance(node, t.Moment) else [t.children(node)]


def _written_out(node: Node, size: str, length: int) -> Node:
    def items(listed: Sequence[Node]) -> tuple[Node, ...]:
        return tuple(item for item in _items(listed, size, length) if item != t.And(()))

    if not t.contains(node, t.Label):
        return substitute(node, {size: t.number(length)})
    match node:
        case t.Probability(events, given) | t.Density(events, given):
            return replace(node, events=items(events), given=items(given))
        case t.Moment(_, arguments, given) | t.Apply(_, arguments, given):
            return replace(node, arguments=items(arguments), given=items(given))
        case t.Aggregate(_, variables, over, body):
            over, body = over and _written_out(over, size, length), _written_out(body, size, length)
            return replace(node, variables=items(variables), over=over, body=body)
        case t.Series(operator, index, body, t.Number(first), t.Name(last)) if last == size:
            terms = (_written_out(body, index.id, place) for place in range(int(first), length + 1))
            return _written_out((t.Add if operator == "sum" else t.Mul)(tuple(terms)), size, length)
        case t.Add(parts) | t.Mul(parts) | t.And(parts) | t.Or(parts):
            found = items(parts)
            if not found and not isinstance(node, t.And):
                raise Undecided("a list with nothing in it")
            return found[0] if len(found) == 1 else type(node)(found)
        case t.Label() if node == ELLIPSIS:
            raise Undecided("dots outside a list")
    return t.map_children(node, lambda child: _written_out(child, size, length))


def _items(items: Sequence[Node], size: str, length: int) -> list[Node]:
    """The item on one side of the dots holds the size. With less for that, it must give those on the other side."""
    if ELLIPSIS not in items:
        return [_written_out(item, size, length) for item in items]
    gap = items.index(ELLIPSIS)
    if not 0 < gap < len(items) - 1 or mentions(items[gap - 1], size) == mentions(items[gap + 1], size):
        raise Undecided("could not tell which terms the dots stand for")
    if mentions(items[gap - 1], size):
        return _items(items[::-1], size, length)[::-1]
    shown = [_written_out(item, size, length) for item in items[:gap]]
    for start, first in ((start, first) for start in range(gap) for first in _FIRST_PLACES):
        run = shown[start:]
        if all(_is_item(item, items[gap + 1], size, first + place) for place, item in enumerate(run)):
            middle = (_written_out(items[gap + 1], size, place) for place in range(first, length + 1))
            return [*shown[:start], *middle, *_later(items[gap + 1 :], size, length, first)]
    raise Undecided("could not tell which terms the dots stand for")


def _later(items: Sequence[Node], size: str, length: int, first: int) -> list[Node]:
    """What follows the item after the dots. The list must not end before it starts."""
    if length < first - 1:
        raise Undecided("too short a list")
    return _items(items[1:], size, length)


def _is_item(item: Node, general: Node, size: str, place: int) -> bool:
    try:
        return _spelling(item) == _spelling(_written_out(general, size, place))
    except Undecided:
        return False


def _spelling(node: Node) -> Node:
    """The same for any order of the conditions."""
    if (value := rational_value(node)) is not None:
        return t.number(value)
    node = t.map_children(node, _spelling)
    if isinstance(node, t.Query):
        return replace(node, given=tuple(sorted((x for item in node.given for x in conjuncts(item)), key=to_plain)))
    return node
