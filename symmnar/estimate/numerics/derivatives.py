"""Symbolic differentiation on a graph, where a shared vertex is differentiated once."""

from collections.abc import Collection, Sequence
from functools import cache
from typing import Any

import sympy
from sympy import Expr, S

from symmnar.estimate.numerics.functions import ZERO_DERIVATIVE, stop_gradient
from symmnar.estimate.numerics.graph import NOT_DIFFERENTIATED, Graph, Vertex
from symmnar.estimate.numerics.lowering import GraphBuilder

_SLOTS = sympy.symbols("slot:3", real=True, cls=sympy.Dummy)


def partial(graph: Graph, vertex: Vertex, position: int) -> Vertex:
    """The derivative of a vertex in one of its arguments, as a vertex."""
    kind, arguments, _ = graph.operations[vertex]
    if kind in NOT_DIFFERENTIATED:
        return graph.zero
    if kind == "add":
        return graph.one
    if kind == "multiply":
        return arguments[1 - position]
    if kind == "gate":
        return graph.apply("gate", arguments[0], graph.one) if position else graph.zero
    if kind == "power":
        exponent = graph.operations[arguments[1]].label
        return graph.zero if position else graph.multiply(arguments[1], graph.power(arguments[0], exponent - 1))
    slots = dict(zip(_SLOTS, arguments, strict=False))
    return GraphBuilder(graph, slots.__getitem__).value(_rule(kind, len(arguments), position))


@cache
def _rule(function: Any, count: int, position: int) -> Expr:
    if function in ZERO_DERIVATIVE or (function is sympy.polygamma and not position):
        return S.Zero
    call, x = function(*_SLOTS[:count]), _SLOTS[position]
    rule = call.diff(x) if function in (sympy.Max, sympy.Min) else call.fdiff(position + 1)
    if not rule.has(sympy.Derivative):
        return rule
    step = stop_gradient(x) / 10_000  # the shape of an incomplete gamma or beta function has no rule
    return (call.xreplace({x: x + step}) - call.xreplace({x: x - step})) / (2 * step)


def derivatives(graph: Graph, ends: Sequence[Vertex], variable: Vertex, leaves: Collection[Vertex]) -> list[Vertex]:
    """The derivative of each end in one of the `leaves`, which vary independently whatever they are made of."""
    found: dict[Vertex, Vertex] = {}
    for vertex in graph.leading_to(ends, leaves.__contains__):
        kind, arguments, _ = graph.operations[vertex]
        if vertex in leaves:
            found[vertex] = graph.one if vertex == variable else graph.zero
        elif kind in NOT_DIFFERENTIATED:
            found[vertex] = graph.zero
        elif kind in ("total", "gate"):
            inner = found[arguments[1]]
            found[vertex] = inner if inner == graph.zero else graph.apply(kind, arguments[0], inner)
        else:
            moving = [(at, found[argument]) for at, argument in enumerate(arguments) if found[argument] != graph.zero]
            found[vertex] = graph.add(*(graph.multiply(partial(graph, vertex, at), inner) for at, inner in moving))
    return [found[end] for end in ends]
