"""One minus a distribution function, written as the opposite tail."""

import sympy
from sympy import Expr, S

from symmnar.routes.exact.algebra.functions import Sigmoid, betainc, gamma_tail


class gamma_head(sympy.Function):  # type: ignore[misc]
    """1 - gamma_tail: the regularised lower incomplete gamma function."""

    is_real, is_number = True, False  # SymPy cannot evaluate it

    def fdiff(self, argindex: int = 2) -> Expr:
        return -gamma_tail(*self.args).fdiff(2) if argindex == 2 else super().fdiff(argindex)


TAILS = (Sigmoid, gamma_tail, gamma_head, betainc)
_HAVE_COMPLEMENTS = (Sigmoid, gamma_tail, betainc)


def with_complements(expression: Expr) -> Expr:
    """The expression with every sum in it `complemented`."""
    return expression.replace(lambda part: part.is_Add, complemented)


def complemented(total: Expr) -> Expr:
    """A sum such as 1 - Phi(u), or 1 - w Phi(u) - (1 - w) Phi(v), in terms of the other tails. Any other is kept."""
    constants, weights = [], dict[Expr, Expr]()
    for term in total.args:
        factors = sympy.Mul.make_args(term)
        tails = [factor for factor in factors if isinstance(factor, _HAVE_COMPLEMENTS)]
        if len(tails) > 1:
            return total
        if tails:
            weight = sympy.Mul(*(factor for factor in factors if factor not in tails))
            weights[tails[0]] = weights.get(tails[0], S.Zero) + weight
        else:
            constants.append(term)
    if not weights or not constants or any(part.has(*weights) for part in (*constants, *weights.values())):
        return total
    if sympy.expand(sympy.Add(*constants, *weights.values())) != 0:
        return total
    return sympy.Add(*(-weight * _complement(tail) for tail, weight in weights.items()))


def _complement(tail: Expr) -> Expr:
    if isinstance(tail, betainc):
        a, b, x = tail.args
        return betainc(b, a, 1 - x)
    return gamma_head(*tail.args) if isinstance(tail, gamma_tail) else tail.func(-tail.args[0])
