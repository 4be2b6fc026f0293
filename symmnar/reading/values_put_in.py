"""A step that only puts values in for things of which nothing is known. Later steps are held to those values."""

from collections.abc import Iterator

from symmnar.errors import Place
from symmnar.reading.facts import Definition, of_kind
from symmnar.reading.link import Link
from symmnar.syntax.notation import to_plain
from symmnar.syntax.notation import tree as t
from symmnar.syntax.notation.tree import ELLIPSIS, Node
from symmnar.verdict import Strength

_MOST_VALUES = 4


def values_put_in(link: Link, place: Place) -> list[Definition]:
    """What each must be. There are none unless the rest of the sides is the same, and each has one value throughout."""
    left, right = link.left.tree, link.right.tree
    if not (left and right and link.head) or link.relation.sign != "=" or _is_unknown(left):
        return []
    pairs = list(dict.fromkeys(_differences(left, right)))
    known = {fact.sides[0] for fact in of_kind(link.context.facts, Definition)}
    taken = {*known, *t.walk(right), *(part.variable for part in t.walk(left) if isinstance(part, t.Binder))}
    if len(dict(pairs)) < len(pairs) or len(pairs) > _MOST_VALUES or any(value == ELLIPSIS for _, value in pairs):
        return []
    if not all(_is_unknown(term) and term not in taken for term, _ in pairs):
        return []
    return [
        Definition(to_plain(t.Compare("=", term, value)), Strength.DEFINED, place, subjects=(term,), value=value)
        for term, value in pairs
    ]


def _is_unknown(node: Node) -> bool:
    return isinstance(node, t.Name | t.Apply | t.Query)


def _differences(left: Node, right: Node) -> Iterator[tuple[Node, Node]]:
    if left == right:
        return
    if _is_unknown(left) or not t.children(left) or not t.have_same_form(left, right):
        yield left, right
        return
    for pair in zip(t.children(left), t.children(right), strict=True):
        yield from _differences(*pair)
