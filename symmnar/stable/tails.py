"""One minus a distribution function, written as the opposite tail, and the differences of two kept together."""

from itertools import combinations

import sympy
from sympy import Expr, S

from symmnar.routes.exact.algebra.functions import Sigmoid, betainc, gamma_tail


class gamma_head(sympy.Function):  # type: ignore[misc]
    """1 - gamma_tail: the regularised lower incomplete gamma function."""

    is_real, is_number = True, False  # SymPy cannot evaluate it

    def fdiff(self, argindex: int = 2) -> Expr:
        return -gamma_tail(*self.args).fdiff(2) if argindex == 2 else super().fdiff(argindex)


TAILS = (Sigmoid, gamma_tail, gamma_head, betainc)
_MOST_SIGMOIDS = 4
_HAVE_COMPLEMENTS = (Sigmoid, gamma_tail, betainc)


def with_complements(expression: Expr) -> Expr:
    """The expression with every sum in it `complemented`."""
    return expression.replace(lambda part: part.is_Add, complemented)


def with_differences(expression: Expr) -> Expr:
    """With each sum in which Phi(a) and Phi(b) matter only through Phi(b) - Phi(a) written in terms of that."""
    return expression.replace(lambda part: part.is_Add and len(part.args) > 2, _in_differences)


def _in_differences(total: Expr) -> Expr:
    sigmoids = sorted(total.atoms(Sigmoid), key=sympy.default_sort_key)
    if not 2 <= len(sigmoids) <= _MOST_SIGMOIDS or total.has(sympy.Integral, sympy.Sum):
        return total
    names = {part: sympy.Dummy() for part in total.atoms(sympy.Function)}  # so that their arguments are not expanded
    plain, gap = total.xreplace(names), sympy.Dummy()
    for lower, upper in combinations(sigmoids, 2):
        if type(lower) is type(upper) and plain.is_polynomial(names[lower], names[upper]):
            shifted = sympy.expand(plain.xreplace({names[upper]: names[lower] + gap}))
            if shifted.has(gap) and not shifted.has(names[lower]):
                parts = {name: part for part, name in names.items()} | {gap: upper - lower}
                collected = sympy.collect(shifted, [gap, *names.values()], func=sympy.factor)
                return collected.xreplace(parts)
    return total


def ends_of_difference(total: Expr) -> tuple[type, Expr, Expr] | None:
    """The function, a and b, if it is Phi(b) - Phi(a) or the same with expit."""
    if not total.is_Add or len(total.args) != 2:
        return None
    upper, lower = sorted(total.args, key=lambda term: term.is_Mul)
    is_difference = isinstance(upper, Sigmoid) and type(-lower) is type(upper)
    return (type(upper), (-lower).args[0], upper.args[0]) if is_difference else None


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
