"""`identify`, worked: the formula, or else the family, two witnesses side by side and the bounds."""

from collections.abc import Iterator, Mapping, Sequence

from symmnar.missing.identification import Amount, Bounds, Family, Identification, Outcome
from symmnar.model.terms import equalities
from symmnar.notation import to_plain
from symmnar.notation.tree import Name, Node, Number, Probability, Query, rewrite, walk
from symmnar.report import blocks as b
from symmnar.report.values import in_cell, value_of

_MOST_CELLS = 8  # of a witness's law; a longer one is left to its parameters
_LONGEST_FORMULA = 140  # characters


def identification_blocks(found: Identification) -> list[b.Block]:
    if not found.parts:
        return list(_blocks(found))
    rows: list[list[b.Inlines]] = [
        [[b.math(part.target)], [part.verdict], _finding(part)] for part in found.parts if part.target
    ]
    blocks: list[b.Block] = [_verdict(found), b.Table([["Quantity"], ["Verdict"], ["Value or range"]], rows)]
    # The evidence for one quantity that is not identified serves for the model.
    if example := next((part for part in found.parts if part.witnesses), None):
        blocks += [*_family(found.family or example.family), *_witnesses(example)]
    return blocks


def _blocks(found: Identification) -> Iterator[b.Block]:
    yield _verdict(found)
    if found.conflict:
        yield b.Paragraph(["These cannot all hold:", b.Display([b.math(statement) for statement in found.conflict])])
    if found.target and found.formula:
        yield from _formula(found, found.target, found.formula)
    if found.target and found.value:
        value = b.equality(found.target, value_of(found.value.quantity), claim=True)
        yield b.Paragraph(["With the known facts put in,", b.Display([value])])
    yield from _family(found.family)
    yield from _witnesses(found)
    if found.target and found.bounds:
        yield b.Paragraph(
            ["Over all such laws,", b.Display([_range(found.target, found.bounds)]), _sharpness(found.bounds)]
        )


def _formula(found: Identification, target: Node, formula: Node) -> Iterator[b.Block]:
    """A long formula is written in letters that stand for the recorded quantities."""
    names: dict[Node, Node] = {}
    if len(to_plain(formula)) > _LONGEST_FORMULA:
        letter = next((letter for letter in "abcuvw" if not any(name[0] == letter for name in found.parameters)), "z")
        queries = dict.fromkeys(node for node in walk(formula) if isinstance(node, Query))
        names = {query: Name(f"{letter}{number}") for number, query in enumerate(queries, 1)}
    words: b.Inlines = ["In terms of what is recorded,"]
    if names:
        words = [
            "In terms of the recorded quantities",
            b.Display([b.equality(name, query) for query, name in names.items()]),
            "it is",
        ]
    shown = b.Display([b.equality(target, rewrite(formula, names.get), claim=not names)])
    conditions = _joined([rewrite(condition, names.get) for condition in found.provided])
    yield b.Paragraph([*words, shown, *(["provided that ", *conditions, "."] if conditions else [])])


def _verdict(found: Identification) -> b.Paragraph:
    verdict, reason = b.Styled("strong", [found.verdict]), f": {found.reason.rstrip('.')}." if found.reason else "."
    if found.verdict is Outcome.INFEASIBLE:
        return b.Paragraph(["The model is ", verdict, reason])
    return b.Paragraph([b.math(found.target) if found.target else "The model", " is ", verdict, reason])


def _finding(part: Identification) -> list[b.Inline]:
    if part.value:
        return [_cell(part.value)]
    if part.formula:
        return [b.math(part.formula)]
    return [_range(part.target, part.bounds)] if part.target and part.bounds else []


def _family(family: Family | None) -> Iterator[b.Block]:
    if not family or not family.solution:
        return
    free = b.listed([[b.math(Name(name))] for name in family.free])
    solution = b.Display([b.equality(Name(name), value, claim=True) for name, value in family.solution.items()])
    words = ["Choose ", *free, " freely. The recorded law is then met by"] if free else ["The recorded law is met by"]
    valid = ["which is a valid law when ", *_joined(family.valid), "."] if family.valid else []
    member = [" Its MAR member has ", *_settings(family.mar_member), "."] if family.mar_member else []
    others = [] if family.whole else [" There may be further solutions."]
    yield b.Paragraph([*words, solution, *valid, *member, *others])


def _witnesses(found: Identification) -> Iterator[b.Block]:
    if len(found.witnesses) < 2 or not found.target:
        return
    first, second = found.witnesses[:2]
    rows: list[tuple[Node, Amount, Amount]] = [
        (Name(name), amount, second.parameters[name])
        for name, amount in first.parameters.items()
        if name in second.parameters
    ]
    if first.law and second.law and len(first.law) <= _MOST_CELLS:
        cells = zip(first.law, second.law, strict=True)
        rows += [(Probability(tuple(equalities(point))), one, other) for (point, one), (_, other) in cells]
    rows += [(query, amount, amount) for query, amount in found.recorded]
    shown = {b.math(node).tex.replace(" ", ""): (node, one, other) for node, one, other in rows}
    shown.pop(b.math(found.target).tex.replace(" ", ""), None)
    recorded = {query for query, _ in found.recorded}

    def row(node: Node, one: Amount, other: Amount, note: str) -> list[b.Inlines]:
        return [[b.math(node)], [_cell(one)], [_cell(other)], [b.Styled("quiet", [note])]]

    body = [row(*entry, "recorded" if entry[0] in recorded else "") for entry in shown.values()]
    yield b.Paragraph(["These two laws agree on all that is recorded, and differ in ", b.math(found.target), ":"])
    yield b.Table(
        [[], ["First law"], ["Second law"], []], [*body, row(found.target, first.target, second.target, "target")]
    )


def _cell(amount: Amount) -> b.Math:
    return b.math(amount.tree) if isinstance(amount.tree, Number) and amount.tree.text else in_cell(amount.quantity)


def _range(target: Node, bounds: Bounds) -> b.Math:
    lower, upper = bounds.lower, bounds.upper
    return b.math(
        lower.end.tree, "<=" if lower.attained else "<", target, "<=" if upper.attained else "<", upper.end.tree
    )


def _sharpness(bounds: Bounds) -> str:
    if bounds.lower.attained and bounds.upper.attained:
        return "and some law of the model reaches each end."
    return "and laws of the model come as near each end as we please."


def _joined(nodes: Sequence[Node]) -> list[b.Inline]:
    return b.listed([[b.math(node)] for node in nodes])


def _settings(values: Mapping[str, Node]) -> list[b.Inline]:
    return b.listed([[b.setting(name, value)] for name, value in values.items()])
