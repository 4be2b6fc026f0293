"""A link between intervals, tuples or matrices as one link for each entry."""

import sympy

from symmnar.errors import Undecided
from symmnar.kernel.both_routes import BothRoutes
from symmnar.reading.claim import Claim
from symmnar.syntax.notation import tree as t
from symmnar.syntax.notation.shapes import outside_queries
from symmnar.syntax.notation.tree import Node


def both_signs(claim: Claim) -> list[Claim] | None:
    """`a \\pm b = (l, u)` as two links, or None if the other side is not a pair."""

    def ends(side: Node) -> tuple[Node, ...]:
        if t.contains(side, t.PlusMinus):
            return _signed(side, minus=True), _signed(side, minus=False)
        return side.items if isinstance(side, t.Tuple) else ()

    left, right = map(ends, claim.sides)
    return [claim.between(*pair) for pair in zip(left, right, strict=True)] if len(left) == len(right) else None


def _signed(node: Node, *, minus: bool) -> Node:
    node = t.map_children(node, lambda child: _signed(child, minus=minus))
    if isinstance(node, t.PlusMinus):
        return t.Neg(node.operand) if minus else node.operand
    return node


def has_entries(side: Node) -> bool:
    return any(isinstance(part, t.Tuple | t.Matrix) for part in outside_queries(side))


def entrywise(claim: Claim) -> list[Claim]:
    routes = BothRoutes(claim.model, claim.context.settings)
    left, right = (_entries(side, routes) for side in claim.sides)
    if len(left) != len(right) or (_is_table(left) and _is_table(right) and left.keys() != right.keys()):
        raise Undecided("the sides have different shapes")
    return [claim.between(*pair) for pair in zip(left.values(), right.values(), strict=True)]


def _is_table(entries: dict[tuple[int, int], Node]) -> bool:
    return (1, 1) in entries


def _entries(side: Node, routes: BothRoutes) -> dict[tuple[int, int], Node]:
    """Entries that are written out stay as written, so that their digits count."""
    match side:
        case t.Call("transpose", (t.Tuple() as inner,)):
            return _entries(inner, routes)
        case t.Tuple(items):
            return {(row, 0): item for row, item in enumerate(items)}
        case t.Matrix(rows):
            return {(row, column): item for row, items in enumerate(rows) for column, item in enumerate(items)}
    value = routes.exact(side) if has_entries(side) else None
    if not isinstance(value, sympy.MatrixBase):
        return {(0, 0): side}
    height, width = value.shape
    return {
        (row, column): t.Mul((
            t.Matrix((tuple(t.number(index == row) for index in range(height)),)),
            side,
            t.Matrix(tuple((t.number(index == column),) for index in range(width))),
        ))
        for row in range(height)
        for column in range(width)
    }  # fmt: skip
