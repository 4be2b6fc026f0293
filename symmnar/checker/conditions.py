"""Links that say which values the parameters take, rather than something true of all of them."""

from collections.abc import Mapping
from dataclasses import replace

import sympy

from symmnar.checker.numbers import to_its_digits
from symmnar.checker.rounding import rounding_unit
from symmnar.checker.ruling import Ruling
from symmnar.checker.verdicts import annotated, given, ruling_on
from symmnar.errors import InputError
from symmnar.kernel import Counterexample, Obligation, Unknown, decide_condition
from symmnar.kernel.both_routes import BothRoutes
from symmnar.reading.claim import Claim
from symmnar.reading.stated import obligation_under, ranges_in_text
from symmnar.syntax.notation import tree as t
from symmnar.syntax.notation.shapes import is_closed, literal
from symmnar.verdict import Hypothesis, Verdict


def judge_setting(claim: Claim) -> Ruling | None:
    """The ruling on `q = 0.2`, or None for a link of another kind."""
    name, value = claim.sides
    if claim.sign != "=" or not (isinstance(name, t.Name) and name.id in claim.model.parameters and is_closed(value)):
        return None
    others = {other: setting for other, setting in claim.context.settings.items() if other != name.id}
    if _fixes(claim, others, name.id):
        return to_its_digits(claim, obligation_under(claim, others, {}))
    try:
        BothRoutes(claim.model, {name.id: value})
    except InputError as error:
        ruling = judge_condition(claim, obligation_under(claim, {}, {}))
        return annotated(ruling, after=error.cause) if ruling.verdict is Verdict.WRONG else ruling
    # It may be the value that the facts give under the settings of an earlier paragraph.
    earlier = {other: setting for other, setting in {**claim.context.stale, **others}.items() if other != name.id}
    if claim.model.facts and _fixes(claim, earlier, name.id):
        ruling = to_its_digits(claim, obligation_under(claim, earlier, {}))
        if ruling.is_right:
            return annotated(ruling, before="with the earlier settings")
    try:
        BothRoutes(claim.model, {**others, name.id: value})
    except InputError:
        return replace(
            given(f"sets {name.id}, in place of the settings before it"), setting=(name.id, value), resets=True
        )
    return replace(given(f"sets {name.id}"), setting=(name.id, value))


def _fixes(claim: Claim, settings: Mapping[str, t.Node], name: str) -> bool:
    try:
        return BothRoutes(claim.model, settings).region.fixed(name) is not None
    except InputError:
        return False


def judge_condition(claim: Claim, obligation: Obligation) -> Ruling:
    """`proved` if every valid value meets it, `wrong` if none does, and otherwise `given`."""
    evidence = decide_condition(obligation)
    if isinstance(evidence, Unknown) and evidence.is_met:
        in_range = decide_condition(obligation.assuming(*ranges)) if (ranges := _other_ranges(claim)) else None
        return ruling_on(in_range) if in_range and ruling_on(in_range).is_right else given(evidence.reason)
    if not isinstance(evidence, Counterexample):
        return ruling_on(evidence)
    if obligation.settings:
        general = judge_condition(claim, obligation_under(claim, {}, obligation.fixed))
        if general.verdict is not Verdict.WRONG:
            return general
    number = literal(claim.right)
    if claim.is_equality and isinstance(claim.left, t.Probability) and number and not 0 <= number.value <= 1:
        return annotated(ruling_on(evidence), reason="a probability lies between 0 and 1")
    return (
        given("a condition that is met to the digits shown")
        if _is_met_by_rounding(claim, obligation)
        else ruling_on(evidence)
    )


def _other_ranges(claim: Claim) -> list[Hypothesis]:
    is_claimed = not claim.link.is_supposed and not claim.is_equality
    return [item for item in ranges_in_text(claim) if is_claimed and not claim.is_stated_by(item)]


def _is_met_by_rounding(claim: Claim, obligation: Obligation) -> bool:
    number = literal(claim.right)
    unit = rounding_unit(number, approx=claim.sign == "approx") if number and claim.is_equality else None
    if not unit or (claim.sign == "=" and isinstance(claim.left, t.Name)):
        return False
    routes = BothRoutes(claim.model, obligation.settings, fixed=obligation.fixed)
    gap, half = (
        routes.exact(claim.left) - routes.exact(claim.right),
        sympy.Rational(unit.numerator, 2 * unit.denominator),
    )
    return (
        routes.region.decide(">", gap + half).kind != "never" and routes.region.decide("<", gap - half).kind != "never"
    )
