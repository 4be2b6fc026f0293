"""Whether a link that fails is a botched rewriting, or only says something about one particular law."""

import re
from collections.abc import Iterator
from itertools import islice

from symmnar.anylaw import assumptions
from symmnar.anylaw.link import Link
from symmnar.anylaw.step import Step, queries
from symmnar.anylaw.trials import NOTHING, Assumption, holds
from symmnar.diagnosis.edits import Edit, edits
from symmnar.errors import SymmnarError
from symmnar.notation import tree as t
from symmnar.notation.numbers import is_decimal
from symmnar.notation.tree import Node

_MOST_EDITS = 600
_COEFFICIENT = re.compile(r"[abcdkw](?![a-z]).*")


def may_be_rewriting(step: Step, link: Link) -> bool:
    """A definition brings in a name, an equation joins unrelated variables, and a calculation plugs in numbers."""
    left, right = (step.variables_in(side) for side in step.sides)
    if not (left and right and (left <= right or right <= left)) or step.has(t.Apply):
        return False
    before, after = (t.free_names(side).intersection(step.constants) for side in step.sides)
    if after - before or any(not _COEFFICIENT.fullmatch(name) for name in before - after):
        return False
    new = _numbers(link.written[1]) - _numbers(link.written[0])
    return not any(is_decimal(number) or (before - after and number.value > 2) for number in new)


def _numbers(side: Node) -> set[t.Number]:
    return {part for part in t.walk(side) if isinstance(part, t.Number)}


def is_equation(link: Link) -> bool:
    """One quantity set equal to another."""
    return all(isinstance(side, t.Query) for side in link.plain)


def reads_as_rule(step: Step, link: Link) -> bool:
    """Whether it has the look of a general rule: the same letters on both sides, and nothing particular."""
    left, right = (step.variables_in(side) for side in step.sides)
    is_particular = any(number.value > 2 for side in link.written for number in _numbers(side))
    is_lettered = all(step.variables_in(part) <= step.events for part in step.comparisons)
    kinds = {query.kind for side in step.sides for query in queries(side) if isinstance(query, t.Moment)}
    if left != right or is_particular or not is_lettered or is_equation(link):
        return False
    return _is_pushed_inside(*step.sides) or ((len(left) > 1 or bool(step.constants)) and len(kinds) < 2)


def _is_pushed_inside(left: Node, right: Node) -> bool:
    """As in `E[1/X] = 1/E[X]`."""
    if not isinstance(left, t.Moment) or len(left.arguments) > 1:
        return False
    stripped = t.rewrite(
        right, lambda part: part.arguments[0] if isinstance(part, t.Moment) and part.kind == left.kind else None
    )
    return stripped == left.arguments[0]


def has_hidden_meaning(step: Step) -> bool:
    """Words, the range of a variable and Greek letters may all say more to the writer than they show."""
    is_worded = any(name.startswith('"') for name in step.events)
    is_ranged = any(step.landmarks[name] for name in step.ordered)
    return is_worded or is_ranged or any(not _COEFFICIENT.fullmatch(name) for name in step.constants)


def _backgrounds(step: Step) -> Iterator[Assumption]:
    """What a writer most often leaves unsaid, so that a slip may hide behind it."""
    yield NOTHING
    if sum(len(queries(side)) for side in step.sides) > 2:
        yield from assumptions.independence_of_all(step)
        yield from map(assumptions.partition, assumptions.families(step))
        yield from assumptions.counts(step)


def slip(step: Step, link: Link) -> str | None:
    """The small change that would make the link a rule, if there is one."""
    changed = list(islice(_changed(step, link), _MOST_EDITS))
    for background in _backgrounds(step):
        tried = list(assumptions.tried_under(step, background))
        found = (
            edit
            for edit, other in changed
            if holds(other, tried) and holds(other, assumptions.tried_under(other, background))
        )
        if edit := next(found, None):
            return edit.words + (f", which still needs {background.words}" if background.words else "")
    return None


def _changed(step: Step, link: Link) -> Iterator[tuple[Edit, Step]]:
    """A change must keep every variable and constant, and must not merely copy the other side."""
    for edit in edits(t.Tuple(link.written)):
        left, right = t.children(edit.tree)
        try:
            other = next(Link.of(link.model, left, right).steps())
        except SymmnarError:
            continue
        is_about_same = other.variables == step.variables and other.constants == step.constants
        if (
            is_about_same
            and set(other.names) <= set(step.names)
            and set(queries(other.left)) != set(queries(other.right))
        ):
            yield edit, other
