"""The same formula, arranged so that fewer of its terms cancel. Digits lost in doubles cost time, or give NaN."""

import sympy
from sympy import Expr, S

from symmnar.routes.exact.algebra import Above, Equal, Known
from symmnar.routes.exact.algebra.binders import standardised
from symmnar.routes.exact.algebra.symbols import NON_NEGATIVE, POSITIVE
from symmnar.stable import TAILS, split_indicators, with_complements, with_differences

_MOST_INTEGRALS = 6


def arranged(expression: Expr, known: Known) -> Expr:
    joined = _centred(expression, known).replace(lambda part: part.is_Add, lambda total: _joined(total, known))
    return with_differences(with_complements(joined))


def _joined(total: Expr, known: Known) -> Expr:
    """A sum in which a tail is taken from 1, though the two stand beside different indicators."""
    for term in total.args:
        guards, rest = split_indicators(term)
        if guards and isinstance(-rest, TAILS) and not any(isinstance(guard, Equal) for guard in guards):
            facts = ((guard.args[0], POSITIVE if isinstance(guard, Above) else NON_NEGATIVE) for guard in guards)
            if known.assuming(*facts).refine(total - term) == 1:
                return sympy.Mul(*guards, 1 + rest) + (1 - sympy.Mul(*guards)) * (total - term)
    return total


def _centred(expression: Expr, known: Known) -> Expr:
    """Integrals taken about the centre of their density, if a name then drops out, as the mean does from a variance."""
    integrals = expression.atoms(sympy.Integral)
    is_simple = all([limit[1:] for limit in item.limits] == [(-S.Infinity, S.Infinity)] for item in integrals)
    if not (is_simple and 2 < len(integrals) <= _MOST_INTEGRALS) or any(
        item.function.has(*integrals) for item in integrals
    ):
        return expression
    moved = expression.xreplace({item: _by_powers(item, known) for item in integrals})
    names = {part: sympy.Dummy() for part in moved.atoms(sympy.Integral, sympy.Function)}
    before = moved.xreplace(names)
    after = sympy.factor(before)
    if not (before.free_symbols - after.free_symbols) & expression.free_symbols:
        return expression
    return after.xreplace({name: part for part, name in names.items()})


def _by_powers(integral: Expr, known: Known) -> Expr:
    body, z, ends = standardised(integral, known)
    constant, body = known.refine(body).as_independent(z, as_Add=False)
    polynomial = sympy.Mul(*(factor for factor in sympy.Mul.make_args(body) if factor.is_polynomial(z)))
    terms = sympy.Poly(polynomial, z).terms()
    return constant * sum(
        weight * integral.func(z**power * body / polynomial, (z, *ends)) for (power,), weight in terms
    )
