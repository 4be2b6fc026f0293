"""A link between two numbers."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from functools import partial
from math import ceil

import sympy

from symmnar import kernel
from symmnar.checker import rounding
from symmnar.checker.claim import Claim, ruled
from symmnar.checker.link import Carried, Ruling
from symmnar.checker.routes import At, Routes, approximation, binary_fraction, order_of
from symmnar.checker.shapes import difference, literal, literals, printed
from symmnar.errors import Divergent, SymmnarError, Undecided
from symmnar.routes.exact import enclosures
from symmnar.syntax.notation.arithmetic import HOLDS
from symmnar.syntax.notation.tree import Constant, Name, Neg, Node, Number
from symmnar.verdict import Finding, Verdict

_SPARE_DIGITS = 20
_INFINITIES: dict[Node, int] = {Constant("oo"): 1, Neg(Constant("oo")): -1}


def compare_numbers(claim: Claim, routes: Routes) -> Ruling:
    point = routes.parameter_points(claim.sides, 1)[0]
    crosscheck = routes.confirm(claim.left, point)
    if not literal(claim.right):
        routes.confirm(claim.right, point)
    ruling = _compare(claim, routes, point)
    return replace(ruling, finding=replace(ruling.finding, value=routes.quantity(claim.left), crosscheck=crosscheck))


def _compare(claim: Claim, routes: Routes, point: At) -> Ruling:
    order = order_of(routes.exact(claim.left), routes.exact(claim.right))
    if order is None:
        if not claim.is_equality:
            raise Undecided("the sides are too close to tell apart")
        routes.confirm_equal(*claim.sides, point)
        return ruled(Verdict.TESTED, "the sides agree to high precision, but no proof was found")
    if HOLDS["=" if claim.is_equality else claim.sign](order, 0):
        if order:
            routes.confirm_order(*claim.sides, point, order)
        else:
            routes.confirm_equal(*claim.sides, point)
        return Ruling(Finding(Verdict.PROVED), carried=_carried_on(claim, routes))
    if claim.is_equality and (ruling := rounded(claim, routes)):
        return ruling
    if claim.sign == "approx" and not any(map(literal, claim.sides)):
        return ruled(Verdict.GIVEN, "an approximation")
    if order:
        routes.confirm_order(*claim.sides, point, order)
    left, right = (number.text if (number := literal(side)) else routes.quantity(side).brief() for side in claim.sides)
    reason = f"the left side is {left}, the right side is {right}"
    if excuse := rounded_operands(claim, routes, point):
        return Ruling(Finding(Verdict.DOUBTFUL, f"{reason}; {excuse}"))
    if _is_sample_size_rounded_up(claim, routes):
        return ruled(Verdict.DOUBTFUL, f"{reason}; a sample size may be rounded up")
    return ruled(Verdict.WRONG, reason)


def _is_sample_size_rounded_up(claim: Claim, routes: Routes) -> bool:
    value, result = _evaluator(claim, routes)(claim.left), literal(claim.right)
    return claim.link.head == Name("n") and value is not None and result is not None and ceil(value) == result.value


def compare_with_infinity(claim: Claim) -> Ruling | None:
    """The ruling on `\\sum 1/n = \\infty`, or None for a link of another kind."""
    sign = _INFINITIES.get(claim.right)
    if not sign or claim.open_names:
        return None
    side = kernel.infinite_side(claim.model, claim.left)
    if HOLDS["=" if claim.is_equality else claim.sign](side, sign):
        return ruled(Verdict.PROVED)
    return ruled(Verdict.WRONG, f"the left side is {('minus infinity', 'finite', 'plus infinity')[side + 1]}")


def divergence(claim: Claim, error: Divergent) -> Ruling:
    """A sum or integral with no finite value is no number, once both routes have found that."""
    routes = Routes(claim.model, claim.context.settings)
    if not claim.is_equality or claim.open_names or any(side in _INFINITIES for side in claim.sides):
        raise error
    divergent = [side for side in claim.sides if _diverges(partial(routes.exact, side))]
    if len(divergent) != 1 or not _diverges(partial(routes.numeric, divergent[0], {})):
        raise error
    return ruled(Verdict.WRONG, f"the {'left' if divergent[0] is claim.left else 'right'} side has no finite value")


def _diverges(evaluate: Callable[[], object]) -> bool:
    try:
        evaluate()
    except Divergent:
        return True
    return False


def _evaluator(claim: Claim, routes: Routes) -> rounding.Evaluate:
    digits = max((len(number.text) for side in claim.sides for number in literals(side)), default=0) + _SPARE_DIGITS

    def evaluate(node: Node) -> Fraction | None:
        try:
            value = routes.exact(node)
            is_number = isinstance(value, sympy.Expr) and not value.is_Matrix and not value.free_symbols
            return approximation(value, digits) if is_number and not value.is_infinite else None
        except SymmnarError:
            return None

    return evaluate


def _in_full(claim: Claim, routes: Routes, side: Node) -> Fraction | None:
    """A side's value with the document's earlier rounded results at full precision, kept to a modest size."""
    value = _evaluator(claim, routes)(rounding.with_numbers(side, claim.context.carried))
    if value is None or value.denominator.bit_length() < 400:
        return value
    scale = Fraction(2) ** (200 + value.denominator.bit_length() - value.numerator.bit_length())
    return round(value * scale) / scale


def _carried_on(claim: Claim, routes: Routes) -> Carried:
    """An exact step from rounded results gives a result that is itself rounded."""
    result = literal(claim.right)
    if not (claim.is_equality and claim.context.carried and result) or literal(claim.left):
        return {}
    value = _in_full(claim, routes, claim.left)
    return {printed(result): abs(value)} if value is not None and value != result.value else {}


def rounded(claim: Claim, routes: Routes) -> Ruling | None:
    """The ruling, if one side is the other to the digits shown. The sides may hold symbols."""
    evaluate, approx = _evaluator(claim, routes), claim.sign == "approx"
    for full, short in (claim.sides, claim.sides[::-1]):
        if number := literal(short):
            ruling = _rounded_result(claim, routes, full, number)
        elif swaps := rounding.swapped_roundings(full, short, evaluate, approx=approx):
            is_padding = (
                short is claim.left
                and swaps.keys().isdisjoint(claim.context.carried)
                and all(any(number.value == value for number in literals(full)) for value in swaps.values())
            )  # digits that come from nowhere
            finding = Finding(Verdict.ROUNDED, "values are swapped for their roundings")
            ruling = None if is_padding else Ruling(finding, carried=swaps)
        else:
            ruling = None
        if ruling:
            return ruling
    return None


def _rounded_result(claim: Claim, routes: Routes, full: Node, number: Number) -> Ruling | None:
    evaluate, approx, carried = _evaluator(claim, routes), claim.sign == "approx", claim.context.carried
    exact = routes.exact(full)
    if exact.free_symbols or exact.is_infinite or number.unit is None:
        return None
    # Failing to find the value must not pass for finding that it is not a rounding.
    digits = len(number.text) + (_SPARE_DIGITS if enclosures.has_closed_form(exact) else 4)
    value = approximation(exact, digits, within=number.unit / 100)
    precise = (_in_full(claim, routes, full) if carried else None) or value
    if how := rounding.shortening(number, value, approx=approx):
        reason = "truncated" if how == "truncated" else ""
    else:
        singly = (evaluate(rounding.with_numbers(full, {key: carried[key]})) for key in list(carried)[:4])
        values = [precise, *singly] if carried else []
        if not any(v is not None and rounding.shortening(number, v, approx=approx) == "rounded" for v in values):
            return None
        reason = "with earlier results carried at full precision"
    return Ruling(Finding(Verdict.ROUNDED, reason), carried={printed(number): abs(precise)})


def rounded_operands(claim: Claim, routes: Routes, point: At) -> str | None:
    """The excuse, if the link would hold at this point had its operands been rounded."""
    results = [number for side in claim.sides if (number := literal(side))]
    operands = rounding.loose_operands([side for side in claim.sides if not literal(side)], claim.context.exact)
    if not operands:
        return None

    def evaluate(node: Node) -> Fraction:
        estimate = routes.numeric(node, point)
        negative, mantissa, exponent, _ = estimate.value._mpf_
        return (
            binary_fraction(-mantissa if negative else mantissa, exponent) if estimate.exact is None else estimate.exact
        )

    span = rounding.reach(difference(*claim.sides), operands, evaluate)
    if span is None:
        return None
    units = (rounding.rounding_unit(n, approx=claim.sign == "approx") for n in results if n not in operands)
    slack = sum((unit or 0 for unit in units), Fraction(0)) / 2 if claim.is_equality else 0
    if not span[0] - slack <= 0 <= span[1] + slack or span[0] == span[1]:
        return None
    texts = [number.text for number in operands]
    return f"it holds only if {', '.join(texts[:6])} {'was itself' if len(texts) == 1 else 'were themselves'} rounded"
