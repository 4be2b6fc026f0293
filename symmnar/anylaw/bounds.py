"""Inequalities that hold for every law, and values that no law gives."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise, product
from math import prod

from symmnar.anylaw import polynomials as p
from symmnar.anylaw.link import Link
from symmnar.anylaw.proving import OnCells, constant_gap
from symmnar.anylaw.refuting import refuted
from symmnar.anylaw.step import Step, queries
from symmnar.anylaw.trials import CONFIRMING, outcomes, trials
from symmnar.errors import Disagreement, Undecided, Undefined
from symmnar.syntax.notation import rational_value
from symmnar.syntax.notation import tree as t
from symmnar.syntax.notation.arithmetic import HOLDS
from symmnar.syntax.notation.tree import Node
from symmnar.verdict import Finding, Verdict

_MOST_CELLS = 32
_NAMES = {"Var": "a variance", "SD": "a standard deviation", "Corr": "a correlation"}


def judge_value(left: Node, right: Node) -> Finding | None:
    """A finding if a lone quantity is set equal to a number that it cannot be."""
    quantity, value = (left, right) if queries(left) else (right, left)
    (least, greatest), number = _limits(quantity), rational_value(value)
    if number is None or least is None or _may_be_other_function(quantity):
        return None
    if least <= number and (greatest is None or number <= greatest):
        return None
    what = "a probability" if isinstance(quantity, t.Probability) else _NAMES.get(getattr(quantity, "kind", ""), "this")
    reason = f"{what} is never negative" if greatest is None else f"{what} lies between {least} and {greatest}"
    if isinstance(quantity, t.Probability) and 2 <= number <= 100:
        return Finding(Verdict.DOUBTFUL, f"{reason}; a percentage may be meant")
    return Finding(Verdict.WRONG, reason)


def _may_be_other_function(node: Node) -> bool:
    """P(x), P(2) and P(n, k) may be a polynomial, a price or a count."""
    if not isinstance(node, t.Probability) or node.given:
        return False
    is_capital = any(isinstance(item, t.Name) and item.id[0].isupper() for item in node.events)
    return not is_capital and not any(isinstance(i, t.Compare | t.And | t.Or | t.Not | t.Label) for i in node.events)


def judge_inequality(link: Link, sign: str) -> Finding | None:
    """It is never merely tested, for `P(A) <= 0.99` holds under most laws."""
    parts = [part for side in link.plain for part in t.walk(side)]
    if link.has_open_length or any(isinstance(part, t.Density) or _may_be_other_function(part) for part in parts):
        return None
    step = next(link.steps())
    flipped = replace(step, left=step.right, right=step.left)
    claimed, opposite = (step, flipped) if sign[0] == ">" else (flipped, step)
    tried = outcomes(step, trials(step, CONFIRMING))
    if sign[-1] == "=" and _is_at_least(claimed):
        verdicts = [outcome.is_equal or HOLDS[sign](outcome.left, outcome.right) for outcome in tried]
        if not all(verdicts):
            raise Disagreement("the two routes disagree: the inequality has a proof, and yet a law fails it")
        return Finding(Verdict.PROVED, "it holds for every law") if verdicts else None
    failure = next((outcome for outcome in tried if not outcome.is_equal), None) if _is_at_least(opposite) else None
    if failure is None or HOLDS[sign](failure.left, failure.right):
        return None
    reason = "the reverse holds for every law"
    if sign[-1] != "=":
        return refuted(Verdict.WRONG, step, failure, reason)
    if not all(map(queries, step.sides)):
        return None  # P(A) <= 0 is how one shows that it is 0
    verdict = Verdict.WRONG if link.is_closed else Verdict.DOUBTFUL
    return refuted(verdict, step, failure, f"{reason}, so this holds only where the sides are equal")


def _limits(node: Node) -> tuple[int | None, int | None]:
    """The least and the greatest value that a lone quantity can have."""
    match node:
        case t.Probability() | t.Call("abs", (t.Moment("Corr"),)) | t.Pow(t.Moment("Corr"), t.Number(2)):
            return 0, 1
        case t.Moment("Corr"):
            return -1, 1
        case t.Moment("Var" | "SD") | t.Moment("E", (t.Call("abs") | t.Pow(_, t.Number(2)),)):
            return 0, None
    return None, None


def _is_at_least(step: Step) -> bool:
    """Whether there is a proof that left >= right."""
    least, greatest = _limits(step.left)[0], _limits(step.right)[1]
    lower = rational_value(step.left) if least is None else Fraction(least)
    upper = rational_value(step.right) if greatest is None else Fraction(greatest)
    if lower is not None and upper is not None and lower >= upper:
        return True
    if step.has(t.Moment):
        return any(constant_gap(replace(step, right=t.Add((step.right, gap)))) == 0 for gap in _spreads(step))
    return _holds_cell_by_cell(step)


def _spreads(step: Step) -> Iterator[Node]:
    """Quantities that are never negative, and that the gap between two sides often is."""
    moments = [query for side in step.sides for query in queries(side) if isinstance(query, t.Moment)]
    conditions = dict.fromkeys(query.given for query in moments if query.given)
    for argument in dict.fromkeys(argument for query in moments for argument in query.arguments):
        yield t.Moment("Var", (argument,))
        yield t.Pow(t.Moment("E", (argument,)), t.number(2))
        for given in conditions:
            yield t.Moment("E", (t.Moment("Var", (argument,), given),))
            yield t.Moment("Var", (t.Moment("E", (argument,), given),))


def _holds_cell_by_cell(step: Step) -> bool:
    """The numbers compared with cut the outcomes into cells. In their weights the gap has no negative coefficient."""
    is_cut = all(
        isinstance(first, t.Name) and rational_value(second) is not None
        for part in step.comparisons
        for first, second in [sorted(t.children(part), key=lambda side: not isinstance(side, t.Name))]
    )
    if not is_cut or step.names or step.has(t.Series):
        return False
    values = {name: _representatives(step, name) for name in step.mentioned}
    if prod(map(len, values.values())) > _MOST_CELLS:
        return False
    translator = OnCells(step, tuple(values), {cell: p.name(str(cell)) for cell in product(*values.values())})
    try:
        above, below = p.quotient(translator.value(t.Add((step.left, t.Neg(step.right))), {}))
    except (Undecided, Undefined):
        return False
    is_plain = all(atom.kind == "name" for part in (above, below) for atom, _ in part.powers())
    return is_plain and len({scale > 0 for part in (above, below) for scale in part.terms.values()}) == 1


def _representatives(step: Step, variable: str) -> Sequence[Fraction]:
    marks = sorted(step.landmarks[variable])
    between = [(low + high) / 2 for low, high in pairwise(marks)]
    return step.variables[variable] or [marks[0] - 1, *marks, *between, marks[-1] + 1]
