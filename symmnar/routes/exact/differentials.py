"""Slopes at 0 of formulas in matrices, by the rules for products, inverses and determinants.

A symbolic inverse would give the same, a hundred times as slowly.
"""

from collections.abc import Collection

from symmnar.syntax.notation import rational_value, substitute
from symmnar.syntax.notation import tree as t
from symmnar.syntax.notation.tree import Node

_HIGHEST_POWER = 6


def with_differentials(node: Node, steps: Collection[str]) -> Node:
    """The same value where each of `steps` is 0. Derivatives by them are left only round functions of numbers."""
    if not steps:
        return node
    node = t.map_children(node, lambda child: with_differentials(child, steps))
    if isinstance(node, t.Derivative) and node.variable.id in steps and node.order == 1:
        return _slope(node.body, node.variable)
    return node


def _slope(node: Node, step: t.Name) -> Node:
    def at_zero(part: Node) -> Node:
        return substitute(part, {step.id: t.number(0)})

    parts = t.children(node)
    moving = [place for place, part in enumerate(parts) if step in t.walk(part)]
    power = rational_value(node.exponent) if isinstance(node, t.Pow) else None
    match node:
        case _ if not moving:
            return t.number(node == step)
        case t.Add():
            return t.Add(tuple(_slope(parts[place], step) for place in moving))
        case t.Neg() | t.Matrix() | t.Derivative() | t.Call("transpose" | "trace"):
            return t.map_children(node, lambda part: _slope(part, step))
        case t.Mul():
            fixed = list(map(at_zero, parts))
            return t.Add(tuple(t.Mul((*fixed[:i], _slope(parts[i], step), *fixed[i + 1 :])) for i in moving))
        case t.Div(numerator, denominator):
            return _slope(t.Mul((t.Pow(denominator, t.number(-1)), numerator)), step)
        case t.Call("det", (matrix,)):
            change = t.Mul((t.Pow(at_zero(matrix), t.number(-1)), _slope(matrix, step)))
            return t.Mul((at_zero(node), t.Call("trace", (change,))))
        case t.Pow(base) if power == -1:
            return t.Neg(t.Mul((at_zero(node), _slope(base, step), at_zero(node))))
        case t.Pow(base) if power and power.denominator == 1 and abs(power) <= _HIGHEST_POWER:
            return _slope(t.Mul((base if power > 0 else t.Pow(base, t.number(-1)),) * int(abs(power))), step)
        case t.Pow() | t.Call():
            tangents = (
                t.Add((at_zero(part), t.Mul((step, _slope(part, step))))) if place in moving else part
                for place, part in enumerate(parts)
            )
            return t.Derivative(step, t.map_children(node, lambda _: next(tangents)))
    return t.Derivative(step, node)
