"""Sums, products and integrals as a user writes them, with limits that may be symbols."""

from contextlib import suppress

import sympy
from sympy import Expr, S

from symmnar.errors import Undecided, Undefined
from symmnar.routes.exact.algebra import Above, AtLeast, Equal, Indicator, Known, is_zero
from symmnar.routes.exact.algebra.field import linear
from symmnar.routes.exact.algebra.symbols import INTEGER, NON_NEGATIVE, POSITIVE
from symmnar.routes.exact.antiderivatives import checked_antiderivative
from symmnar.routes.exact.arithmetic import exponential, gamma, power, substitute
from symmnar.routes.exact.limiting import may_be_real
from symmnar.routes.exact.regions import integrate_out
from symmnar.routes.exact.terms import NoClosedForm, between, compact, powers


def ordered(lower: Expr, upper: Expr, known: Known) -> bool:
    if lower.is_infinite or upper.is_infinite:
        return bool(lower == -S.Infinity or upper == S.Infinity)
    return known.nonnegative(upper - lower)


def integral(body: Expr, x: Expr, lower: Expr, upper: Expr, known: Known) -> Expr:
    if lower == upper:
        return S.Zero
    known = _away_from_singularities(body, x, (lower, upper), known)
    if ordered(lower, upper, known):
        return _rising(body, x, lower, upper, known)
    if ordered(upper, lower, known):
        return -_rising(body, x, upper, lower, known)
    forward = _rising(body, x, lower, upper, known.assuming((upper - lower, POSITIVE)))
    falling = known.assuming((lower - upper, POSITIVE))
    if may_be_real(body, x, falling.assuming(*between(x, upper, lower))):
        with suppress(Undefined):
            backward = -_rising(body, x, upper, lower, falling)
            if not is_zero(forward - backward, falling):
                return Above(upper - lower) * forward + Above(lower - upper) * backward
    return forward


def _away_from_singularities(body: Expr, x: Expr, ends: tuple[Expr, Expr], known: Known) -> Known:
    """The integral of 1/x or of x^a from m is stated for those m that keep the range on one side of zero."""
    fragile = [part.base for part in body.atoms(sympy.Pow) if not (part.exp.is_Integer and part.exp > 0)]
    fragile = [base for base in fragile + [part.args[0] for part in body.atoms(sympy.log)] if base.has(x)]
    if body.has(Indicator, sympy.Abs, sympy.Max, sympy.Min) or not all(linear(base, x) for base in fragile):
        return known
    for base in fragile:
        values = [base.xreplace({x: end}) for end in ends]
        side = -1 if any(known.sign(value) == -1 for value in values) else 1
        unsure = [v for v in values if {-1, 1} <= known.signs(v) and not v.has(sympy.Dummy, S.Infinity, -S.Infinity)]
        known.provided(*(AtLeast(side * value) for value in unsure))
        known = known.assuming(*((side * value, POSITIVE) for value in unsure))
    return known


def _rising(body: Expr, x: Expr, lower: Expr, upper: Expr, known: Known) -> Expr:
    if not may_be_real(body, x, known.assuming(*between(x, lower, upper))) and body.free_symbols == {x}:
        raise Undefined("an integrand has no real value")
    return integrate_out(body * Above(x - lower) * Above(upper - x), [x], known)


def _counting(lower: Expr, upper: Expr, known: Known) -> Known:
    """Limits are whole numbers. Where parameters set them, the range is not shorter than empty."""
    facts = [(end, INTEGER) for end in (lower, upper)]
    gap = upper - lower
    known.provided(*(Equal(end - sympy.floor(end)) for end in (lower, upper) if not end.is_number))
    return known.assuming(*facts, *([] if gap.has(sympy.Dummy, S.Infinity) else [(gap, NON_NEGATIVE)]))


def _or_empty(closed: Expr, empty: Expr, gap: Expr, known: Known) -> Expr:
    """A closed form with the range in which it holds. Only a result that lists no provisos leaves that unsaid."""
    if known.provisos is None or gap.has(sympy.Dummy, S.Infinity) or known.nonnegative(gap):
        return closed
    with suppress(Undefined, Undecided):
        # A name that counts the terms is not negative, and most formulas are right for no terms too.
        if gap.is_Symbol or ((gap + 1).is_Symbol and is_zero(substitute(closed, gap + 1, S.Zero) - empty, known)):
            known.provided(*map(AtLeast, gap.free_symbols))
            return closed
    return AtLeast(gap) * closed + Above(-gap) * empty


def summation(body: Expr, k: Expr, lower: Expr, upper: Expr, known: Known) -> Expr:
    closed = integrate_out(body * AtLeast(k - lower) * AtLeast(upper - k), [k], _counting(lower, upper, known))
    return _or_empty(closed, S.Zero, upper - lower, known)


def product(body: Expr, k: Expr, lower: Expr, upper: Expr, known: Known) -> Expr:
    return _or_empty(_product(body, k, lower, upper, _counting(lower, upper, known)), S.One, upper - lower, known)


def _product(body: Expr, k: Expr, lower: Expr, upper: Expr, known: Known) -> Expr:
    inside, count, result = known.assuming(*between(k, lower, upper)), upper - lower + 1, S.One
    for base, exponent in powers(body, inside):
        line = linear(base, k)
        if not base.has(k):
            total = summation(exponent, k, lower, upper, known) if base != 1 else S.Zero
            result *= exponential(total) if base is S.Exp1 else power(base, total)
        elif line and not exponent.has(k) and not count.is_infinite and (side := known.sign(line[0])):
            first, last = (base.xreplace({k: end}) / (side * line[0]) for end in (lower, upper)[::side])
            if first.is_number and not known.positive(first):
                raise Undecided("a product with no closed form")
            result *= power(power(side * line[0], count) * gamma(last + 1) / gamma(first), exponent)
        else:
            raise Undecided("a product with no closed form")
    return compact(result, known)


def antiderivative(body: Expr, x: Expr, known: Known) -> Expr:
    try:
        return checked_antiderivative(body, x, known)
    except NoClosedForm:
        raise Undecided("no antiderivative was found") from None
