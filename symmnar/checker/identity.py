"""Whether two sides with free names are equal: a proof, and a trial at points by both routes."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from fractions import Fraction

import sympy

from symmnar import kernel
from symmnar.checker import numbers
from symmnar.checker.claim import Claim
from symmnar.checker.link import Ruling
from symmnar.checker.rounding import shortening
from symmnar.checker.routes import At, Routes, approximation, at_text, order_of
from symmnar.checker.shapes import literals
from symmnar.errors import Undecided, Undefined
from symmnar.routes.exact import algebra
from symmnar.verdict import Crosscheck, Finding, Verdict

CONFIRMING_POINTS = 3
TESTING_POINTS = 8


@dataclass
class Trial:
    held: list[At] = field(default_factory=list)
    failed: list[tuple[At, int]] = field(default_factory=list)  # with the sign of left - right


def proves(claim: Claim, routes: Routes) -> bool:
    try:
        left, right = routes.exact(claim.left), routes.exact(claim.right)
    except Undecided:
        return False
    return bool(left == right or algebra.is_zero(left - right, routes.domains))


def trial(claim: Claim, routes: Routes, points: Iterable[At], *, failures: int = 1) -> Trial:
    """Compare exact values at each point where both sides have one, until so many points have failed."""
    result = Trial()
    for point in points:
        try:
            order = order_of(routes.exact_at(claim.left, point), routes.exact_at(claim.right, point))
        except Undefined:
            continue
        if order:
            result.failed.append((point, order))
            if len(result.failed) >= failures:
                break
        else:
            result.held.append(point)
    return result


def confirmed(claim: Claim, routes: Routes, points: Iterable[At], verdict: Verdict, reason: str = "") -> Ruling:
    """A ruling that the sides are equal, once the numeric route has agreed on each of them and on their equality."""
    wanted = CONFIRMING_POINTS if verdict is Verdict.PROVED else TESTING_POINTS
    checks: list[Crosscheck] = []
    for point in points:
        try:
            check = routes.confirm(claim.left, point)
            routes.confirm(claim.right, point)
        except Undefined:
            continue
        routes.confirm_equal(*claim.sides, point)
        checks.append(check)
        if len(checks) == wanted or not point:
            break
    if not checks or (verdict is Verdict.TESTED and len(checks) < CONFIRMING_POINTS):
        raise Undecided("found too few values at which both sides can be worked out")
    return Ruling(Finding(verdict, reason, routes.shown(claim.left), None, replace(checks[0], points=len(checks))))


def refuted(claim: Claim, routes: Routes, point: At, order: int) -> Ruling:
    """The ruling on sides that differ at a point: wrong, unless rounding accounts for it."""
    generic, (point, order) = point, _plainest(claim, routes, point) or (point, order)
    check = routes.confirm(claim.left, point)
    routes.confirm(claim.right, point)
    finding = Finding(Verdict.ROUNDED, "", routes.shown(claim.left), None, check)
    if ruling := numbers.rounded(claim, routes):
        return replace(ruling, finding=replace(finding, reason=ruling.finding.reason))
    if _has_rounded_coefficients(claim, routes):
        return Ruling(replace(finding, reason="the coefficients are rounded"))
    routes.confirm_order(*claim.sides, point, order)
    left, right = (kernel.quantity(routes.exact_at(side, point), routes.model).brief() for side in claim.sides)
    shown = at_text({**routes.fixed, **point})
    reason = f"at {shown} the left side is {left}, the right side is {right}"
    if excuse := numbers.rounded_operands(claim, routes, generic):
        return Ruling(replace(finding, verdict=Verdict.DOUBTFUL, reason=f"{reason}; {excuse}"))
    return Ruling(replace(finding, verdict=Verdict.WRONG, reason=reason))


def _plainest(claim: Claim, routes: Routes, point: At) -> tuple[At, int] | None:
    """A nearby counterexample in small numbers, to be checked by hand. It is not sought where facts tie values."""
    values = {name: value for name, value in point.items() if isinstance(value, Fraction)}
    if routes.model.facts or routes.model.independences or claim.context.provisos or len(values) < len(point):
        return None
    for denominator in (1, 2, 4, 10):
        near = {name: Fraction(round(value * denominator), denominator) for name, value in values.items()}
        if all(near.values()) and routes.allows(near) and (failed := trial(claim, routes, [near]).failed):
            return failed[0]
    return None


def _has_rounded_coefficients(claim: Claim, routes: Routes) -> bool:
    """As in `(1 + x)/3 = 0.333 + 0.333 x`."""
    printed = {number.value: number for number in literals(claim.right)}
    if not any(number.value.denominator > 1 for number in printed.values()):
        return False
    try:
        full, short = (_coefficients(routes.exact(side)) for side in claim.sides)
    except Undecided:
        return False

    def fits(term: sympy.Expr) -> bool:
        if algebra.is_zero(full[term] - short[term]):
            return True
        value, shown = approximation(full[term], 40), approximation(short[term], 40)
        number = printed.get(abs(shown)) if short[term].is_Rational and value * shown > 0 else None
        return bool(number and shortening(number, abs(value), approx=claim.sign == "approx"))

    return full.keys() == short.keys() and all(map(fits, full))


def _coefficients(expression: sympy.Expr) -> dict[sympy.Expr, sympy.Expr]:
    found: dict[sympy.Expr, sympy.Expr] = {}
    for term in sympy.Add.make_args(sympy.expand(expression)):
        number, rest = term.as_independent(*expression.free_symbols, as_Add=False)
        found[rest] = found.get(rest, 0) + number
    return found
