"""The same quantity without the subtractions that lose a tail."""

from dataclasses import replace
from fractions import Fraction

import sympy
from sympy import Expr, S

from symmnar.model.description import Case, Description, Named, Table
from symmnar.reals.atoms import is_undefined
from symmnar.routes.exact.algebra import Above, AtLeast, Domains, Equal, Indicator, tidy
from symmnar.routes.exact.algebra.functions import Sigmoid, betainc, gamma_tail
from symmnar.routes.exact.algebra.readable import size
from symmnar.routes.exact.enclosures import has_closed_form
from symmnar.syntax.notation.tree import Call, Neg

gamma_head = sympy.Function("gamma_head", real=True)  # the complement of gamma_tail


def with_mirrored_links(description: Description) -> Description:
    """The model with the chance of failure of a logit or probit law written as expit(-u), and not 1 - expit(u).

    Once the 1 has been integrated apart from the rest, no rewriting of the result brings the two together again.
    """
    factors = tuple(replace(factor, cases=tuple(map(_mirrored, factor.cases))) for factor in description.factors)
    if factors == description.factors:
        return description
    return replace(description, text=f"{description.text}\n# mirrored", factors=factors)


def _mirrored(case: Case) -> Case:
    match case.law:
        case Named("Bernoulli", (Call("expit" | "Phi" as link, (u,)) as chance,)):
            return replace(case, law=Table((((Fraction(0),), Call(link, (Neg(u),))), ((Fraction(1),), chance))))
    return case


def by_cases(expression: Expr, domains: Domains) -> Expr:
    """A formula in which terms cancel on one side of a threshold, as one formula for each side, if that is shorter."""
    gates = expression.atoms(Indicator)
    if len(gates) != 1 or isinstance(gate := gates.pop(), Equal) or not has_closed_form(expression):
        return expression
    opposite = (AtLeast if isinstance(gate, Above) else Above)(-gate.args[0])
    above, below = (tidy(expression.xreplace({gate: side}), domains) for side in (S.One, S.Zero))
    split = gate * above + opposite * below
    return expression if is_undefined(split) else min(expression, split, key=size)


def with_complements(expression: Expr) -> Expr:
    """Each sum such as 1 - Phi(u), or 1 - w Phi(u) - (1 - w) Phi(v), in terms of the other tails."""
    return expression.replace(lambda part: part.is_Add and part.has(Sigmoid, gamma_tail, betainc), _complemented)


def _complement(tail: Expr) -> Expr:
    if isinstance(tail, betainc):
        a, b, x = tail.args
        return betainc(b, a, 1 - x)
    return gamma_head(*tail.args) if isinstance(tail, gamma_tail) else tail.func(-tail.args[0])


def _complemented(total: Expr) -> Expr:
    factors = (factor for term in total.args for factor in sympy.Mul.make_args(term))
    tails = {factor: sympy.Dummy() for factor in factors if isinstance(factor, Sigmoid | gamma_tail | betainc)}
    plain = total.xreplace(tails)
    weights = {tail: plain.diff(stand_in) for tail, stand_in in tails.items()}
    constant = plain.xreplace(dict.fromkeys(tails.values(), S.Zero))
    is_linear = not any(weight.has(*tails.values()) for weight in weights.values())
    if not tails or not is_linear or constant == 0 or sympy.expand(constant + sum(weights.values())) != 0:
        return total
    return sympy.Add(*(-weight * _complement(tail) for tail, weight in weights.items()))
