"""The shapes of matrices, worked out from the way that they are added and multiplied."""

from collections.abc import Mapping
from dataclasses import replace
from functools import reduce

from symmnar.kernel import Shape
from symmnar.syntax.notation import tree as t
from symmnar.syntax.notation.tree import Node

_Size = tuple[str, str] | None  # None for a number


class Misfit(Exception):
    """The shapes do not fit together."""


class Inference:
    """Sizes that must be equal get one label. A label that starts with `#` is made up, and `1` is 1."""

    def __init__(self, shapes: Mapping[t.Name, Shape]) -> None:
        self._shapes = shapes
        self._same: dict[str, str] = {}

    def shapes(self) -> dict[t.Name, Shape]:
        return {
            name: replace(s, rows=self._label(s.rows), columns=self._label(s.columns))
            for name, s in self._shapes.items()
        }

    def equate(self, left: Node, right: Node) -> tuple[Node, Node]:
        """The sides, with each product that is 1 by 1 made a number, and `|A|` a determinant."""
        for shape in self._shapes.values():
            if shape.properties & {"symmetric", "diagonal", "identity", "square"}:
                self._join(shape.rows, shape.columns)
        (left, first), (right, second) = self._typed(left), self._typed(right)
        if t.number(0) not in (left, right):
            self._alike(first, second)
        return left, right

    def _label(self, label: str) -> str:
        while label in self._same:
            label = self._same[label]
        return label

    def _join(self, first: str, second: str) -> None:
        made_up, kept = sorted(
            (self._label(first), self._label(second)), key=lambda label: (label[0] != "#", label.isdigit())
        )
        if made_up != kept:
            if kept == "1" or made_up[0] != "#":
                raise Misfit
            self._same[made_up] = kept

    def _alike(self, first: _Size, second: _Size) -> _Size:
        if (first is None) != (second is None):
            raise Misfit
        for pair in zip(first or (), second or (), strict=True):
            self._join(*pair)
        return first

    def _typed(self, node: Node) -> tuple[Node, _Size]:
        if isinstance(node, t.Name):
            return node, (shape.rows, shape.columns) if (shape := self._shapes.get(node)) else None
        if isinstance(node, t.Binder) and node.variable in self._shapes:
            raise Misfit
        typed = [self._typed(child) for child in t.children(node)]
        if isinstance(node, t.Mul):
            return self._product(typed)
        parts, sizes = iter(child for child, _ in typed), [size for _, size in typed]
        node = t.map_children(node, lambda _: next(parts))
        match node, sizes:
            case t.Add() | t.Neg(), _:
                return node, reduce(self._alike, sizes)
            case (t.Div(), [size, None]) | (t.Series("sum"), [size, *_]):
                return node, size
            case t.Call("transpose"), [(rows, columns)]:
                return node, (columns, rows)
            case t.Call("transpose" | "trace" | "det", (number,)), [None]:
                return number, None
            case t.Call("trace" | "det" | "abs" as function), [(rows, columns)]:
                self._join(rows, columns)
                return replace(node, function="det") if function == "abs" else node, None
            case t.Pow(_, t.Number(power) | t.Neg(t.Number(power))), [(rows, columns), None] if power.denominator == 1:
                self._join(rows, columns)
                return node, (rows, columns)
        if any(sizes):
            raise Misfit
        return node, None

    def _product(self, typed: list[tuple[Node, _Size]]) -> tuple[Node, _Size]:
        numbers = [factor for factor, size in typed if size is None]
        run: list[tuple[Node, tuple[str, str]]] = []
        for factor, size in ((factor, size) for factor, size in typed if size):
            if run:
                self._join(run[-1][1][1], size[0])
            run.append((factor, size))
            rows = [place for place, (_, own) in enumerate(run) if own[0] == "1"]
            if size[1] == "1" and rows:
                numbers.append(t.Call("trace", (t.Mul(tuple(part for part, _ in run[rows[-1] :])),)))
                del run[rows[-1] :]
        factors = (*numbers, *(factor for factor, _ in run))
        return t.Mul(factors) if len(factors) > 1 else factors[0], (run[0][1][0], run[-1][1][1]) if run else None
