"""The verdict on a link between probabilities, densities or moments of a law that nobody has stated."""

from collections.abc import Iterator
from itertools import chain

from symmnar.anylaw import bounds, wording
from symmnar.anylaw.failures import judge_failure
from symmnar.anylaw.link import Link
from symmnar.anylaw.proving import constant_gap
from symmnar.anylaw.step import Step, queries
from symmnar.anylaw.trials import CONFIRMING, Outcome, outcomes, special_trials, trials
from symmnar.errors import Disagreement, Undecided, Undefined
from symmnar.model.description import Description
from symmnar.syntax.notation import rational_value
from symmnar.syntax.notation import tree as t
from symmnar.syntax.notation.tree import Node
from symmnar.verdict import Crosscheck, Finding, Verdict

_TESTING = 24  # laws
_MOST_NODES = 600
_MOST_VARIABLES_IN_LONG_SUMS = 6


def judge(description: Description, left: Node, sign: str, right: Node) -> Finding | None:
    """None for a link that is no general step: it has no probability in it, or only gives one a value or a name."""
    parts = [part for side in (left, right) for part in t.walk(side)]
    is_about_law = any(isinstance(part, t.Query | t.Apply if description.functions else t.Query) for part in parts)
    if sign not in ("=", "<", "<=", ">", ">=") or not is_about_law or len(parts) > _MOST_NODES:
        return None
    if sign == "=" and not description.functions and (_is_setting(left, right) or _is_setting(right, left)):
        return bounds.judge_value(left, right)
    try:
        link = Link.of(description, left, right)
        if not link.model.variables and not _shows_probability(parts):
            return None
        return _equality(link) if sign == "=" else bounds.judge_inequality(link, sign)
    except Disagreement:
        raise
    except (Undecided, Undefined):
        return None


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


def _equality(link: Link) -> Finding | None:
    """A few laws first, since most links that fail do so at once; then a proof; and with none, many laws."""
    findings = []
    for step in _steps(link):
        few = CONFIRMING * (3 if len(step.separations) > 1 else 1)  # a law that meets several often meets more
        tried = list(_until_failure(outcomes(step, trials(step, few))))
        is_proved = all(outcome.is_equal for outcome in tried) and constant_gap(step) == 0
        if all(outcome.is_equal for outcome in tried) and (not is_proved or len(tried) < 2):
            tried = list(_until_failure(outcomes(step, chain(trials(step, _TESTING), special_trials(step)))))
        if tried and not tried[-1].is_equal:
            if is_proved:
                raise Disagreement("the two routes disagree: the step has a proof, and yet a law fails it")
            return judge_failure(step, link, tried[-1])
        if len(tried) < 2 or not (is_proved or _is_well_tried(step, tried)):
            return None
        findings.append(_held(step, link, tried, is_proved=is_proved))
    return findings[0]


def _steps(link: Link) -> Iterator[Step]:
    """Longer sums are tried only while their laws stay small."""
    for place, step in enumerate(link.steps()):
        if not place or len(step.variables) <= _MOST_VARIABLES_IN_LONG_SUMS:
            yield step


def _until_failure(tried: Iterator[Outcome]) -> Iterator[Outcome]:
    for outcome in tried:
        yield outcome
        if not outcome.is_equal:
            return


def _is_well_tried(step: Step, tried: list[Outcome]) -> bool:
    """The values tried lie around the numbers in `X > 50`, but may all miss the edge of `|X - 50| < 3`."""
    compound = [side for part in step.comparisons for side in t.children(part) if rational_value(side) is None]
    is_hidden = any(t.children(side) for side in compound) and any(
        isinstance(part, t.Number) and part.value not in (0, 1, 2) for node in step.comparisons for part in t.walk(node)
    )
    return not step.comparisons or (not is_hidden and len({outcome.left for outcome in tried}) > 2)


def _held(step: Step, link: Link, tried: list[Outcome], *, is_proved: bool) -> Finding:
    if step.left == step.right and type(link.written[0]) is not type(link.written[1]) and not link.model.variables:
        return Finding(Verdict.GIVEN, "two ways to write one thing")
    if link.has_open_length:
        verdict, scope = Verdict.TESTED, "it holds for sums of a few terms"
    elif is_proved:
        verdict, scope = (
            Verdict.PROVED,
            "it holds for every law" + " that meets the indep lines" * bool(step.separations),
        )
    else:
        verdict, scope = Verdict.TESTED, f"no proof was found, but it held in {len(tried)} trials on finite laws"
    reason = ", ".join([scope, *wording.provisos(step, link.plain)])
    gap = max(abs(outcome.left - outcome.right) for outcome in tried)
    return Finding(
        verdict, reason, crosscheck=Crosscheck(f"{float(tried[0].left):.6g}", f"{float(gap):.1g}", len(tried))
    )
