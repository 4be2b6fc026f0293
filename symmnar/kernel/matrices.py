"""An obligation about matrices as obligations about numbers."""

import random
from collections.abc import Iterator, Mapping
from dataclasses import replace
from fractions import Fraction
from itertools import islice, permutations

from symmnar.errors import Undefined
from symmnar.kernel.obligation import Obligation, Shape
from symmnar.kernel.points import Points
from symmnar.kernel.ranges import routes_for
from symmnar.model.terms import value_node
from symmnar.syntax.notation import substitute
from symmnar.syntax.notation import tree as t
from symmnar.syntax.notation.tree import Node

DRAWS = 3
_MOST_TRIES = 12


def in_order(obligation: Obligation) -> Obligation:
    """Each product of matrices as one name that keeps their order, so that what is left does commute."""
    names = {name.id for name in obligation.matrices}

    def formal(node: Node) -> Node:
        if not t.free_names(node) & names or isinstance(node, t.Name):
            return node
        if isinstance(node, t.Add | t.Neg) or (isinstance(node, t.Div) and not t.free_names(node.denominator) & names):
            return t.map_children(node, formal)
        factors = node.factors if isinstance(node, t.Mul) else (node,)
        matrices = [factor for factor in factors if t.free_names(factor) & names]
        word = formal(matrices[0]) if len(matrices) == 1 and factors != (node,) else t.Name(f"[{matrices}]")
        return t.Mul((*(factor for factor in factors if factor not in matrices), word))

    return replace(obligation.between(*map(formal, obligation.sides)), matrices={})


def instances(obligation: Obligation) -> Iterator[tuple[str, Obligation]]:
    """`u' left v = u' right v` for random matrices of unequal sizes where the shapes allow, and those in words."""
    shapes = {
        name.id: shape for name, shape in obligation.matrices.items() if shape and name.id in obligation.open_names
    }
    labels = sorted(
        {label for shape in shapes.values() for label in (shape.rows, shape.columns) if not label.isdigit()}
    )
    scalars = obligation.between(t.Tuple(tuple(map(t.Name, obligation.open_names - {*shapes, *labels}))), t.number(0))
    points = Points(scalars, routes_for(scalars)).generic
    orders = [*islice(permutations(range(2, max(len(labels), 2) + 2), len(labels)), _MOST_TRIES // 2)]
    for turn in range(_MOST_TRIES if points else 0):
        generator, sizes = random.Random(turn), dict(zip(labels, orders[turn % len(orders)], strict=True))
        values = {name: v if isinstance(v, Node) else value_node(v) for name, v in points[turn % len(points)].items()}
        values |= {label: t.number(size) for label, size in sizes.items()}
        values |= {name: _draw(shape, sizes, generator, is_flipped=turn % 3 == 2) for name, shape in shapes.items()}
        drawn = Obligation(substitute(obligation.left, values), "=", substitute(obligation.right, values))
        try:
            size = [getattr(routes_for(drawn).exact(side), "shape", None) for side in drawn.sides]
        except Undefined:
            continue  # a matrix of these sizes has no inverse
        if rectangle := size[0] or size[1]:
            row, column = (
                _draw(Shape(str(a), str(b)), {}, generator) for a, b in ((1, rectangle[0]), (rectangle[1], 1))
            )
            drawn = drawn.between(
                *(t.Mul((row, side, column)) if own else side for side, own in zip(drawn.sides, size, strict=True))
            )
        listed = (f"{_size(s.rows, sizes)} by {_size(s.columns, sizes)} {name}" for name, s in sorted(shapes.items()))
        yield "random " + ", ".join(listed), drawn


def _size(label: str, sizes: Mapping[str, int]) -> int:
    return int(label) if label.isdigit() else sizes[label]


def _draw(shape: Shape, sizes: Mapping[str, int], generator: random.Random, *, is_flipped: bool = False) -> Node:
    """A heavy diagonal keeps a square matrix invertible, and its determinant positive unless it is flipped."""
    rows, columns, kinds = _size(shape.rows, sizes), _size(shape.columns, sizes), shape.properties
    entries = {
        (i, j): Fraction(generator.randint(1, 19) * generator.choice((1, -1)), 7)
        for i in range(rows)
        for j in range(columns)
    }

    def entry(i: int, j: int) -> Fraction | int:
        if kinds & {"identity", "ones"}:
            return int(i == j or "ones" in kinds)
        if i == j and rows == columns:
            return (entries[i, j] + 3 * rows) * (-1 if is_flipped and not i and "positive" not in kinds else 1)
        return 0 if "diagonal" in kinds else entries[(j, i) if "symmetric" in kinds and j < i else (i, j)]

    return t.Matrix(tuple(tuple(t.number(entry(i, j)) for j in range(columns)) for i in range(rows)))
