"""`1 + 2 + \\dots + 10` and `x_1 + \\dots + x_n` as the sums that they stand for."""

from fractions import Fraction
from itertools import count

from symmnar.syntax.notation import rational_value, substitute
from symmnar.syntax.notation import tree as t
from symmnar.syntax.notation.names import indexed
from symmnar.syntax.notation.tree import ELLIPSIS, Node

_INDEX = t.Name("iota")
_STEPS = (1, -1, 2, -2, 3, 4, 5, 10)


def without_dots(node: Node) -> Node:
    """Dots stay wherever the terms before them do not step evenly towards the term after them."""
    node = t.map_children(node, without_dots)
    terms = t.children(node) if isinstance(node, t.Add | t.Mul) else []
    if terms.count(ELLIPSIS) != 1 or not 0 < (gap := terms.index(ELLIPSIS)) < len(terms) - 1:
        return node
    ends: set[tuple[Node, Node]] = set()
    last = gap + 1
    general = _general_term(terms[gap - 1], terms[last], ends)
    if general is None or len(ends) != 1:
        return node
    ((before, upper),) = ends
    latest = rational_value(before)
    steps = (
        step for step in _STEPS if latest is not None and gap > 1 and terms[gap - 2] == _term(general, latest - step)
    )
    step = next(steps, None if _INDEX.id in t.free_names(general) else 1)
    if latest is None or latest.denominator != 1 or step is None:
        return node
    shown = next(
        back for back in count(1) if back == gap or terms[gap - 1 - back] != _term(general, latest - back * step)
    )
    lower = t.number(latest - (shown - 1) * step)
    if step != 1:
        general = substitute(general, {_INDEX.id: t.Add((lower, t.Mul((t.number(step), _INDEX))))})
        lower, upper = t.number(0), t.Div(t.Add((upper, t.Neg(lower))), t.number(step))
        if (length := rational_value(upper)) is None or length.denominator != 1:
            return node
    series = t.Series("sum" if isinstance(node, t.Add) else "product", _INDEX, general, lower, upper)
    rest = (*terms[: gap - shown], series, *terms[last + 1 :])
    return series if len(rest) == 1 else t.Add(rest) if isinstance(node, t.Add) else t.Mul(rest)


def _term(general: Node, index: Fraction) -> Node:
    return substitute(general, {_INDEX.id: t.number(index)})


def _general_term(first: Node, last: Node, ends: set[tuple[Node, Node]]) -> Node | None:
    """The term that gives both, with an index wherever they differ. The pairs that differ go into `ends`."""
    if first == last:
        return first
    if isinstance(first, t.Number):
        ends.add((first, last))
        return _INDEX
    if isinstance(first, t.Name) and isinstance(last, t.Name):
        if first.base != last.base or len(first.index) != 1 or len(last.index) != 1:
            return None
        ends.add((first.index[0], last.index[0]))
        return indexed(first.base, (_INDEX,))
    if not t.have_same_form(first, last):
        return None
    parts = [_general_term(*pair, ends) for pair in zip(t.children(first), t.children(last), strict=True)]
    known = [part for part in parts if part is not None]
    pending = iter(known)
    return t.map_children(first, lambda _: next(pending)) if len(known) == len(parts) else None
