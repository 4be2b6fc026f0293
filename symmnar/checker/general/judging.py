"""The verdict on a link between probabilities, densities or moments of a law that nobody has stated."""

from collections.abc import Iterator

from symmnar.checker.general.failures import judge_failure
from symmnar.checker.general.values import judge_value, may_be_other_function
from symmnar.checker.ruling import Ruling
from symmnar.checker.verdicts import annotated, doubted, given, ruling_on
from symmnar.errors import Disagreement, Undecided, Undefined
from symmnar.kernel import Counterexample, Proof, general, wording
from symmnar.reading.claim import Claim
from symmnar.reading.general.link import GeneralLink
from symmnar.reading.general.steps import separation
from symmnar.routes.general.step import GeneralStep
from symmnar.syntax.notation import tree as t
from symmnar.syntax.notation.shapes import queries
from symmnar.syntax.notation.tree import Node
from symmnar.verdict import Hypothesis

_MOST_NODES = 600
_MOST_VARIABLES_IN_LONG_SUMS = 6


def judge_general(claim: Claim) -> Ruling | None:
    """None for a link that is no general step: it has no probability in it, or only gives one a value or a name."""
    model, (left, right) = claim.model, claim.sides
    parts = list(t.walk(t.Tuple(claim.sides)))
    is_about_law = any(isinstance(part, t.Query | t.Apply if model.functions else t.Query) for part in parts)
    if not (claim.is_equality or claim.sign[0] in "<>") or not is_about_law or len(parts) > _MOST_NODES:
        return None
    try:
        link = GeneralLink.of(model, left, right, claim.context)
        is_setting = (
            claim.is_equality and not model.functions and (_is_setting(left, right) or _is_setting(right, left))
        )
        if not link.model.variables and not _shows_probability(parts):
            return None
        if is_setting:
            return judge_value(claim)
        return _equality(claim, link) if claim.is_equality else _inequality(claim, link)
    except Disagreement:
        raise
    except (Undecided, Undefined):
        return judge_value(claim) if claim.is_equality else None


def _is_setting(quantity: Node, value: Node) -> bool:
    """`P(A) = 0.3` or `E[X] = mu`. What holds for every law is 0 or 1, or repeats a name of the quantity."""
    if not isinstance(quantity, t.Query) or queries(value) or value in (t.number(0), t.number(1)):
        return False
    inside = (part for child in t.children(quantity) for part in t.walk(child))
    is_simple = not any(isinstance(part, t.Query | t.Or | t.Add) for part in inside)
    return is_simple and not (isinstance(quantity, t.Moment) and t.free_names(value) & t.free_names(quantity))


def _shows_probability(parts: list[Node]) -> bool:
    """`f(x, y) = f(y, x)` may be about any function. A bar, a subscript or a marginal shows that it is a density."""
    found = [part for part in parts if isinstance(part, t.Query)]
    plain = [part for part in found if isinstance(part, t.Density) and not part.given and "_" not in part.head]
    return len(plain) < len(found) or len({len(part.events) for part in plain}) > 1


def _hypotheses(claim: Claim, link: GeneralLink, step: GeneralStep) -> tuple[Hypothesis, ...]:
    return (*claim.assumes, *link.hypotheses(step))


def _equality(claim: Claim, link: GeneralLink) -> Ruling | None:
    """For every law, and failing that for those that meet the independences of the text."""
    step = next(link.steps())
    found = general.decide_equality(_steps(link), _hypotheses(claim, link, step), has_open_length=link.has_open_length)
    if isinstance(found, general.Failure):
        narrower = link.with_independences()
        if next(narrower.steps()).separations != step.separations:
            return _equality(claim, narrower)
        return None if claim.is_trial else judge_failure(claim, link, found, _hypotheses(claim, link, step))
    if not isinstance(found, Proof):
        return None
    if step.left == step.right and type(link.written[0]) is not type(link.written[1]) and not link.model.variables:
        return given("two ways to write one thing")
    ruling = ruling_on(found)
    return annotated(ruling, reason=", ".join([ruling.finding.reason, *wording.provisos(step, link.plain)]))


def _steps(link: GeneralLink) -> Iterator[GeneralStep]:
    """Longer sums are tried only while their laws stay small."""
    for place, step in enumerate(link.steps()):
        if not place or len(step.variables) <= _MOST_VARIABLES_IN_LONG_SUMS:
            yield step


def _inequality(claim: Claim, link: GeneralLink) -> Ruling | None:
    parts = list(t.walk(t.Tuple(link.plain)))
    if link.has_open_length or any(isinstance(part, t.Density) or may_be_other_function(part) for part in parts):
        return None
    step = next(link.steps())
    found = general.decide_inequality(step, claim.sign, _hypotheses(claim, link, step))
    if not isinstance(found, Counterexample):
        return ruling_on(found) if isinstance(found, Proof) else None
    reason = "the reverse holds for every law"
    if claim.sign[-1] != "=":
        return annotated(ruling_on(found), before=reason)
    if not all(map(queries, step.sides)):
        return None  # P(A) <= 0 is how one shows that it is 0
    ruling = annotated(ruling_on(found), before=f"{reason}, so this holds only where the sides are equal")
    return ruling if link.is_closed else doubted(ruling, "")


def judge_independence(claim: Claim, statement: t.Independent) -> Ruling:
    """Whether it follows from the `indep` lines."""
    claimed = separation(statement)
    if claimed is None or not claimed.names <= claim.model.variables.keys():
        return given("an assumption")
    left, right, conditions = statement.left, statement.right, statement.given
    sides = t.Density(left + right, conditions), t.Mul((t.Density(left, conditions), t.Density(right, conditions)))
    link = GeneralLink.of(claim.model, *sides, claim.context)
    found = general.decide_independence(next(link.steps()), claimed, claim.assumes)
    return ruling_on(found) if isinstance(found, Proof) or link.is_closed else given("an assumption")
