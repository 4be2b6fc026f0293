"""A verdict as plain text, laid out so that its evidence can be checked by hand."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from symmnar.missing.identification.results import Amount, Bounds, Family, Identification, Outcome
from symmnar.model.terms import point_text
from symmnar.notation import to_plain
from symmnar.notation.tree import And, Compare, Node

_MOST_ROWS = 40
_LONGEST_FORMULA = 1500


def describe(result: Identification) -> str:
    if result.verdict is Outcome.INFEASIBLE:
        lines = ["infeasible: no law of the model meets all of these", *_listed(map(to_plain, result.conflict))]
    elif result.parts:
        lines = [*(line for part in result.parts for line in _finding(part)), *_evidence(result)]
    else:
        lines = [*_finding(result), *_evidence(result)]
    is_listed = result.target is None or result.witnesses or result.verdict is Outcome.INFEASIBLE
    return "\n".join(
        [*lines, *(() if is_listed or not result.parameters else [f"parameters: {_names(result.parameters)}"])]
    )


def _finding(result: Identification) -> Iterator[str]:
    name = to_plain(result.target) if result.target else "the model"
    yield f"{name} is {result.verdict}" + (f": {result.reason}" if result.reason else "")
    if result.formula:
        yield f"  {name} = {_short(to_plain(result.formula))}"
    if result.provided:
        yield from _listed(f"provided {_short(to_plain(condition))}" for condition in result.provided)
    if result.value:
        yield f"  at the facts, {name} = {result.value}"
    if result.bounds:
        yield f"  sharp bounds: {interval(result.bounds, name)}"
    elif result.verdict is Outcome.NOT_IDENTIFIED:
        yield "  no bounds could be proved sharp"


def interval(bounds: Bounds, name: str) -> str:
    """With `<` at an end that laws approach and do not reach."""
    below, above = ("<=" if bound.attained else "<" for bound in (bounds.lower, bounds.upper))
    ends = bounds.lower.end, bounds.upper.end
    text = f"{ends[0].text} {below} {name} {above} {ends[1].text}"
    digits = [end.quantity.digits or end.text for end in ends]
    is_plain = digits == [end.text for end in ends] or all(end.quantity.digits is None for end in ends)
    return text if is_plain else f"{text}, that is, from {digits[0]} to {digits[1]}"


def _evidence(result: Identification) -> Iterator[str]:
    if result.family:
        yield from ("", *_family(result.family))
    if result.witnesses:
        yield from ("", "two valid laws that look alike:", *_witnesses(result), "", "both give")
    elif result.recorded:
        yield "where"
    yield from _listed(f"{to_plain(query)} = {amount.text}" for query, amount in result.recorded)


def _family(family: Family) -> Iterator[str]:
    yield f"{'all the' if family.whole else 'a family of'} solutions, with {_names(family.free)} free:"
    yield from _listed(f"{name} = {_short(to_plain(value))}" for name, value in family.solution.items())
    yield from _listed(f"for {_short(relation(condition))}" for condition in family.valid)
    if family.mar_member:
        yield "  the MAR member has " + ", ".join(f"{n} = {to_plain(value)}" for n, value in family.mar_member.items())


def relation(condition: Node) -> str:
    match condition:
        case And((Compare() as first, Compare() as second)) if first.right == second.left:
            return f"{to_plain(first)} {second.sign} {to_plain(second.right)}"
    return to_plain(condition)


def _witnesses(result: Identification) -> Iterator[str]:
    first, second = result.witnesses
    asked = next((part for part in result.parts if part.witnesses), result).target
    rows: list[tuple[str, Amount, Amount]] = [(n, value, second.parameters[n]) for n, value in first.parameters.items()]
    cells = zip(first.law or (), second.law or (), strict=True)
    law = [(f"cell {point_text(point)}", one, other) for (point, one), (_, other) in cells if one.value or other.value]
    target = (f"target {to_plain(asked)}" if asked else "target", first.target, second.target)
    for block in _table([rows, law if len(law) <= _MOST_ROWS else [], [target]]):
        yield from _listed(block)


def _table(blocks: Sequence[Sequence[tuple[str, Amount, Amount]]]) -> list[list[str]]:
    texts = [[("", "first", "second")], *([(name, a.text, b.text) for name, a, b in block] for block in blocks)]
    widths = [max(len(row[column]) for block in texts for row in block) for column in (0, 1)]
    return [[f"{name:{widths[0]}}   {a:{widths[1]}}   {b}" for name, a, b in block] for block in texts]


def _listed(lines: Iterable[str]) -> Iterator[str]:
    rest = iter(lines)
    yield from (f"  {line}" for line in islice(rest, _MOST_ROWS))
    if more := sum(1 for _ in rest):
        yield f"  ... and {more} more, which --json lists"


def _names(names: Sequence[str]) -> str:
    return ", ".join(names[:_MOST_ROWS]) + (", ..." if len(names) > _MOST_ROWS else "")


def _short(text: str) -> str:
    return text if len(text) <= _LONGEST_FORMULA else f"{text[:_LONGEST_FORMULA]} ... (--json has all of it)"
