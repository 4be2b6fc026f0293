"""Expressions in lowest terms, written as a person would: `p*q1 + q0*(1 - p)` rather than multiplied out."""

from collections.abc import Iterator
from typing import Any

import sympy
from flint import fmpq
from sympy import Expr, S

from symmnar.algebra.field import Field, Polynomial, Ratio, by_power, factor, from_fmpq
from symmnar.algebra.functions import Indicator, Sigmoid
from symmnar.algebra.signs import Known
from symmnar.algebra.symbols import Domains
from symmnar.errors import SymmnarError

_GROUPED_TERMS = 12
_TIDIED_SIZE = 600

Factored = tuple[fmpq, list[tuple[Polynomial, int]]]


def readable(field: Field, value: Ratio | fmpq) -> Expr:
    if not isinstance(value, Ratio):
        return from_fmpq(value)
    return _product(field, oriented(value.factors()), grouped=True)


def oriented(factored: Factored) -> Factored:
    """Prefer 1 - p to p - 1, and sums with few minus signs."""
    content, parts = factored[0], []
    for part, power in factored[1]:
        weights = part.coeffs()
        balance = sum(1 if weight > 0 else -1 for weight in weights)
        has_constant = not any(part.monomial(len(part) - 1))
        flip = weights[-1] < 0 if has_constant and abs(balance) <= 1 else balance < 0
        content *= (-1) ** abs(power) if flip else 1
        parts.append((-part if flip else part, power))
    for position, (part, power) in enumerate(parts):
        if content < 0 and power == 1 and min(part.coeffs()) < 0:
            content, parts[position] = -content, (-part, power)
    return content, parts


def _product(field: Field, factored: Factored, *, grouped: bool) -> Expr:
    content, parts = factored
    write = _sum if grouped else Field.expand
    return sympy.Mul(from_fmpq(content), *(write(field, part) ** power for part, power in parts))


def _sum(field: Field, polynomial: Polynomial) -> Expr:
    if not 2 < len(polynomial) <= _GROUPED_TERMS or polynomial.total_degree() == 1:
        return field.expand(polynomial)
    best = min(_groupings(polynomial), key=lambda groups: sum(map(_cost, groups)))
    return sympy.Add(*(_product(field, group, grouped=len(best) > 1) for group in best))


def _groupings(polynomial: Polynomial) -> Iterator[list[Factored]]:
    """The polynomial as it is, then collected in each generator x, by powers of x or in the form a x + b (1 - x)."""
    yield [(fmpq(1), [(polynomial, 1)])]
    for index, degree in enumerate(polynomial.degrees()):
        if degree > 0:
            x, parts = polynomial.context().gen(index), by_power(polynomial, index)
            yield [oriented(factor(part * x**power)) for power, part in parts.items()]
            if degree == 1 and len(at_one := parts[0] + parts[1]) < len(parts[1]):
                yield [oriented(factor(at_one * x)), oriented(factor(parts[0] * (1 - x)))]


def _cost(group: Factored) -> float:
    """Count the symbols. A minus sign costs more than one, except in a complement 1 - p."""
    cost = 1.5 * (group[0] < 0)
    for part, _ in group[1]:
        cost += sum(power > 0 for powers in part.monoms() for power in powers)
        if not (len(part) == 2 and not any(part.monomial(1))):
            cost += 1.5 * sum(weight < 0 for weight in part.coeffs()) + 0.1 * len(part)
    return float(cost)


def cancel(expression: Expr) -> Expr:
    """The expression as one factored fraction in lowest terms."""
    if expression.is_Atom:
        return expression
    field = Field()
    return readable(field, field.convert(expression))


def square_root(expression: Expr, known: Known) -> Expr:
    """The root of what is known not to be negative, with squares and factors of known sign taken out."""
    if expression.is_number:
        return sympy.sqrt(expression)
    field = Field()
    content, parts = oriented(field.convert(expression).factors())
    outside, inside = [sympy.sqrt(from_fmpq(abs(content)))], [S.One if content > 0 else S.NegativeOne]
    for polynomial, power in parts:
        part = _sum(field, polynomial)
        if known.nonnegative(part):
            outside.append(known.refine(part ** sympy.Rational(power, 2)))
        elif known.nonnegative(-part):
            outside.append((-part) ** sympy.Rational(power, 2))
            inside.append(S.NegativeOne**power)
        elif power % 2 == 0:
            outside.append(sympy.Abs(part) ** (power // 2))
        else:
            inside.append(part**power)
    radicand = sympy.Mul(*inside)
    top, bottom = radicand.as_numer_denom()
    return sympy.Mul(*outside) * (1 / sympy.sqrt(top * bottom) if top.is_number else sympy.sqrt(radicand))


def tidy(expression: Any, domains: Domains | None = None) -> Any:
    """An equal expression that is no longer, and usually easier to read."""
    if isinstance(expression, sympy.MatrixBase):
        return expression.applyfunc(lambda entry: tidy(entry, domains))
    return _tidy(Known(domains).refine(expression))


def size(expression: Expr) -> int:
    return sum(map(size, expression.args)) + (not expression.is_Mul)


def _tidy(expression: Expr) -> Expr:
    if expression.is_Atom or size(expression) > _TIDIED_SIZE:
        return expression
    expression = _tidy_arguments(expression)
    try:
        cancelled = cancel(expression)
        mirrored = cancel(_one_tail(expression)) if expression.has(Sigmoid) else cancelled
    except SymmnarError:
        return expression
    options = (expression, cancelled, mirrored)
    return min((_merged_exponentials(option) for option in options), key=size)


def _tidy_arguments(expression: Expr) -> Expr:
    if expression.is_Atom or isinstance(expression, sympy.Integral | sympy.Sum | sympy.Product | Indicator):
        return expression
    rational = expression.is_Add or expression.is_Mul or (expression.is_Pow and expression.exp.is_Integer)
    return expression.func(*map(_tidy_arguments if rational else _tidy, expression.args))


def _one_tail(expression: Expr) -> Expr:
    """Write Phi(-x) as 1 - Phi(x) where both occur."""
    present = expression.atoms(Sigmoid)
    mirrors = {part: part.func(-part.args[0]) for part in present if part.args[0].could_extract_minus_sign()}
    return expression.xreplace({part: 1 - mirror for part, mirror in mirrors.items() if mirror in present})


def _merged_exponentials(expression: Expr) -> Expr:
    exponentials = [part for part in sympy.Mul.make_args(expression) if isinstance(part, sympy.exp)]
    if len(exponentials) < 2:
        return expression
    others = (part for part in expression.args if part not in exponentials)
    return sympy.Mul(*others, sympy.exp(_tidy(sympy.Add(*(part.args[0] for part in exponentials)))))
