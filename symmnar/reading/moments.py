"""A variable of which the text gives only a mean or a variance. Where nothing else can matter, any law will do."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from math import inf

from symmnar.reading.claim import Claim
from symmnar.reading.facts import Law
from symmnar.reading.rules import Rule
from symmnar.syntax.notation import rational_value
from symmnar.syntax.notation import tree as t
from symmnar.syntax.notation.shapes import names_in, queries
from symmnar.syntax.notation.tree import Node
from symmnar.verdict import Strength


def law_with_moments(claim: Claim, name: t.Name, rules: Sequence[Rule]) -> Law | None:
    """A normal law with the moments that the link needs, if it needs only the first two and the text gives them."""
    parts = [part for part in queries(t.Tuple(claim.sides)) if name in names_in(part)]
    moments = [part for part in parts if isinstance(part, t.Moment) and not (part.given or part.subscript)]
    orders = [degree(item, {name}) * (1 if part.kind == "E" else 2) for part in moments for item in part.arguments]
    if len(moments) < len(parts) or not orders or max(orders) > 2:
        return None
    found = {kind: _given(rules, t.Moment(kind, (name,))) for kind in ("E", "Var", "SD")}
    spread = found["Var"] or (found["SD"] and (t.Pow(found["SD"][0], t.number(2)), found["SD"][1]))
    capitals = {other for other in names_in(*moments) if other.id[0].isupper() == name.id[0].isupper()}
    needs_mean = any(part.kind == "E" or degree(t.Tuple(part.arguments), capitals) > 1 for part in moments)
    mean, variance = found["E"] if needs_mean else None, spread if max(orders) > 1 else None
    facts = [item[1].fact for item in (mean, variance) if item]
    if (needs_mean and not mean) or (max(orders) > 1 and not variance) or not facts:
        return None
    law = t.Apply(t.Name("Normal"), (mean[0] if mean else t.number(0), variance[0] if variance else t.number(1)))
    text = " and ".join(fact.text for fact in facts)
    stated = Law(text, Strength.DEFINED, facts[0].place, subjects=(name,), law=law)
    return None if queries(law) else replace(stated, is_distant=any(fact.is_past for fact in facts))


def _given(rules: Sequence[Rule], moment: t.Moment) -> tuple[Node, Rule] | None:
    values = ((rule.applied(moment, {}, is_inside=False), rule) for rule in rules if not rule.is_converse)
    return next(((value, rule) for value, rule in values if value), None)


def degree(node: Node, names: Collection[t.Name]) -> float:
    """That of a polynomial in some variables, in which a moment is a constant. It is infinite for anything else."""
    if isinstance(node, t.Name | t.Query):
        return node in names
    degrees = [degree(child, names) for child in t.children(node)]
    match node:
        case t.Add() | t.Neg() | t.Tuple():
            return max(degrees, default=0)
        case t.Mul():
            return sum(degrees)
        case t.Div() if not degrees[1]:
            return degrees[0]
        case t.Pow(_, exponent) if (power := rational_value(exponent)) and power > 0 and power.denominator == 1:
            return degrees[0] * int(power)
    return inf if any(degrees) else 0
