"""A brute-force reading of a finite description: its whole joint law, listed. It shares nothing with the routes."""

import math
from collections import defaultdict
from fractions import Fraction

from symmnar.model import read_model
from symmnar.model.description import Deterministic, Named
from symmnar.model.terms import restrict
from symmnar.syntax.notation.tree import Add, Call, Div, Indicator, Mul, Name, Neg, Number, Pow, Probability, children

OPERATIONS = {
    Add: lambda *x: sum(x),
    Mul: lambda *x: math.prod(x),
    Neg: lambda x: -x,
    Div: lambda a, b: a / b,
    Pow: pow,
}


def number(node, point, rows=()):
    if isinstance(node, Number):
        return node.value
    if isinstance(node, Name):
        return point[node.id]
    if isinstance(node, Indicator):
        return Fraction(holds([node.event], point))
    if isinstance(node, Probability):
        events = [item for item in node.given if not isinstance(item, Name)]
        same = [item.id for item in node.given if isinstance(item, Name)]
        kept = [(row, p) for row, p in rows if all(row[name] == point[name] for name in same) and holds(events, row)]
        return sum(p for row, p in kept if holds(node.events, row)) / sum(p for _, p in kept)
    operation = getattr(math, node.function) if isinstance(node, Call) else OPERATIONS[type(node)]
    return operation(*(number(child, point, rows) for child in children(node)))


def holds(events, point):
    return all(restrict(event, point) is True for event in events)


def outcomes(law, point, rows):
    if isinstance(law, Deterministic):
        return [((number(law.expression, point),), 1)]
    if isinstance(law, Named):
        *size, p = (number(argument, point, rows) for argument in law.arguments)
        n = int(size[0]) if size else 1
        return [((Fraction(k),), math.comb(n, k) * p**k * (1 - p) ** (n - k)) for k in range(n + 1)]
    return [(values, number(entry, point, rows)) for values, entry in law.entries]


def joint(text, *names, **parameters):
    """The law of some variables, as a dictionary from their values."""
    rows = [(parameters, 1)]
    for factor in read_model(text).factors:
        grown = []
        for point, weight in rows:
            (case,) = [case for case in factor.cases if holds([case.when], point)]
            for values, p in outcomes(case.law, point, rows):
                grown.append(({**point, **dict(zip(factor.variables, values, strict=True))}, weight * p))
        rows = [row for row in grown if row[1]]
    law = defaultdict(int)
    for point, weight in rows:
        law[tuple(point[name] for name in names)] += weight
    return law
