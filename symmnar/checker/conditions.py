"""Links that say which values the parameters take, rather than something true of all of them."""

from dataclasses import replace

import sympy

from symmnar.checker import identity
from symmnar.checker.claim import Claim, reworded, ruled
from symmnar.checker.link import Ruling
from symmnar.checker.numbers import compare_numbers
from symmnar.checker.rounding import rounding_unit
from symmnar.checker.routes import Routes, order_of
from symmnar.checker.shapes import is_closed, literal
from symmnar.errors import Disagreement, InputError, Undecided, Undefined
from symmnar.syntax.notation import tree as t
from symmnar.syntax.notation.arithmetic import HOLDS
from symmnar.verdict import RIGHT, Finding, Verdict


def judge_setting(claim: Claim) -> Ruling | None:
    """The ruling on `q = 0.2`, or None for a link of another kind."""
    name, value = claim.sides
    if claim.sign != "=" or not (isinstance(name, t.Name) and name.id in claim.model.parameters and is_closed(value)):
        return None
    others = {other: setting for other, setting in claim.context.settings.items() if other != name.id}
    routes = Routes(claim.model, others)
    if routes.region.fixed(name.id) is not None:
        return compare_numbers(claim, routes)
    try:
        Routes(claim.model, {name.id: value})
    except InputError as error:
        ruling = judge_condition(claim, Routes(claim.model))
        return reworded(ruling, after=error.cause) if ruling.finding.verdict is Verdict.WRONG else ruling
    if claim.model.facts and (earlier := _as_earlier(claim, name.id)):
        return earlier
    try:
        Routes(claim.model, {**others, name.id: value})
    except InputError:
        return Ruling(
            Finding(Verdict.GIVEN, f"sets {name.id}, in place of the settings before it"), (name.id, value), resets=True
        )
    return Ruling(Finding(Verdict.GIVEN, f"sets {name.id}"), (name.id, value))


def _as_earlier(claim: Claim, name: str) -> Ruling | None:
    """It may be the value that the facts give under the settings of an earlier paragraph."""
    settings = {
        other: value for other, value in {**claim.context.stale, **claim.context.settings}.items() if other != name
    }
    try:
        routes = Routes(claim.model, settings)
    except InputError:
        return None
    ruling = compare_numbers(claim, routes) if routes.region.fixed(name) is not None else None
    return reworded(ruling, before="with the earlier settings") if ruling and ruling.finding.verdict in RIGHT else None


def judge_condition(claim: Claim, routes: Routes) -> Ruling:
    """`proved` if every valid value meets it, `wrong` if none does, and otherwise `given`."""
    sign = "=" if claim.is_equality else claim.sign
    number = literal(claim.right)
    if sign == "=" and isinstance(claim.left, t.Probability) and number and not 0 <= number.value <= 1:
        finding = _confirmed(claim, routes, sign, is_true=False)
        return Ruling(replace(finding, verdict=Verdict.WRONG, reason="a probability lies between 0 and 1"))
    gap = routes.exact(claim.left) - routes.exact(claim.right)
    decision = routes.region.decide(sign, gap)
    if decision.kind == "unknown" and decision.holds_at is None:
        raise Undecided("could not tell whether any valid values meet this condition")
    if decision.kind in ("sometimes", "unknown"):
        reason = f"it holds for {decision.description}" if decision.description else "a condition on the parameters"
        return Ruling(Finding(Verdict.GIVEN, reason), condition=t.Compare(sign, *claim.sides))  # type: ignore[arg-type]
    if decision.kind == "never" and routes.settings:
        general = judge_condition(claim, Routes(claim.model, fixed=routes.fixed))
        if general.finding.verdict is not Verdict.WRONG:
            return general
    if decision.kind == "never" and _is_met_by_rounding(claim, routes, gap):
        return ruled(Verdict.GIVEN, "a condition that is met to the digits shown")
    is_true = decision.kind == "always"
    finding = Finding(Verdict.PROVED, "it holds for every valid value") if is_true else _never(claim, routes)
    return Ruling(replace(_confirmed(claim, routes, sign, is_true), verdict=finding.verdict, reason=finding.reason))


def _never(claim: Claim, routes: Routes) -> Finding:
    left = routes.quantity(claim.left)
    shown = "" if isinstance(claim.left, t.Name) and left.exact == claim.left.id else f"the left side is {left}, and "
    return Finding(Verdict.WRONG, f"{shown}no valid values of the parameters meet this")


def _is_met_by_rounding(claim: Claim, routes: Routes, gap: sympy.Expr) -> bool:
    number = literal(claim.right)
    unit = rounding_unit(number, approx=claim.sign == "approx") if number and claim.is_equality else None
    if not unit or (claim.sign == "=" and isinstance(claim.left, t.Name)):
        return False
    half = sympy.Rational(unit.numerator, 2 * unit.denominator)
    return (
        routes.region.decide(">", gap + half).kind != "never" and routes.region.decide("<", gap - half).kind != "never"
    )


def _confirmed(claim: Claim, routes: Routes, sign: str, is_true: bool) -> Finding:
    """Both routes must find the same at sample points as the proof says of all of them."""
    checks = []
    names = claim.open_names - routes.fixed.keys()
    for point in routes.region.points(sorted(names), identity.CONFIRMING_POINTS):
        try:
            checks.append(routes.confirm(claim.left, point))
            routes.confirm(claim.right, point)
        except Undefined:
            continue
        order = order_of(routes.exact_at(claim.left, point), routes.exact_at(claim.right, point)) or 0
        if order:
            routes.confirm_order(*claim.sides, point, order)
        if HOLDS[sign](order, 0) != is_true:
            raise Disagreement("the proof and the values at a sample point disagree")
    if not checks:
        raise Undecided("found no valid values at which both sides can be worked out")
    return Finding(Verdict.PROVED, "", routes.shown(claim.left), None, replace(checks[0], points=len(checks)))
