r"""The usual meanings of a sample's summaries, where the text gives none: `\bar X`, `s_x^2`, `s_{xy}`."""

import re
from collections.abc import Iterator

from symmnar.reading.claim import Claim
from symmnar.reading.facts import Definition, Independence, declarations
from symmnar.reading.patterns import stem
from symmnar.syntax.notation import to_plain
from symmnar.syntax.notation import tree as t
from symmnar.syntax.notation.names import indexed
from symmnar.syntax.notation.series import indexed_series
from symmnar.syntax.notation.shapes import difference, names_in, queries
from symmnar.syntax.notation.tree import Node
from symmnar.verdict import Strength

_INDEX = t.Name("i")
_SPREAD = re.compile(r"s_([a-z])([a-z])?")
_MEAN = re.compile(r"([A-Z])_bar(_n)?")


def usual_summaries(claim: Claim) -> Iterator[Definition]:
    """A spread is meant only beside a sum over its data, and the mean of variables only where they are a sample."""
    sums = [part for part in indexed_series(claim.sides) if part.lower == t.number(1) and part.upper]
    sizes = {stem(name): part.upper for part in sums for name in names_in(part.body) if name.index and part.upper}
    defined = {name for fact in claim.facts(Definition) for name in names_in(fact.subjects[0])}
    for name in (name for name in names_in(*claim.sides) if name not in defined):
        words = " ".join(fact.text for fact in declarations(claim.context.facts, name) if not fact.is_plain)
        if words and not re.search(r"sample (mean|average|(co)?variance|standard)", words):
            continue
        if (found := _SPREAD.fullmatch(name.id)) and found[1] in sizes and (found[2] or found[1]) in sizes:
            size, gaps = sizes[found[1]], (_deviation(found[1]), _deviation(found[2] or found[1]))
            spread = t.Div(_sum(t.Mul(gaps), size), difference(size, t.number(1)))
            yield _meaning(name if found[2] else t.Pow(name, t.number(2)), spread)
        elif (found := _MEAN.fullmatch(name.id)) and queries(t.Tuple(claim.sides)):
            length = sizes.get(found[1]) or _size_of_sample(claim, found[1])
            yield from [_meaning(name, t.Div(_sum(indexed(found[1], (_INDEX,)), length), length))] if length else ()


def _size_of_sample(claim: Claim, letter: str) -> Node | None:
    samples = (fact for fact in claim.facts(Independence) if t.Name(f"{letter}_*") in fact.subjects)
    return next((fact.length for fact in samples if fact.length), None)


def _deviation(letter: str) -> Node:
    return difference(indexed(letter, (_INDEX,)), t.Name(f"{letter}_bar"))


def _sum(term: Node, size: Node) -> Node:
    return t.Series("sum", _INDEX, term, t.number(1), size)


def _meaning(term: Node, value: Node) -> Definition:
    text = to_plain(t.Compare("=", term, value))
    return Definition(text, Strength.CUSTOM, subjects=(term,), value=value, is_announced=True)
