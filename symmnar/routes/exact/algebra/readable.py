"""Expressions in lowest terms, written as a person would: `p*q1 + q0*(1 - p)` rather than multiplied out."""

from collections.abc import Iterator

import sympy
from flint import fmpq
from sympy import Expr, S

from symmnar.routes.exact.algebra.field import Field, Polynomial, Ratio, by_power, factor, from_fmpq
from symmnar.routes.exact.algebra.functions import Indicator
from symmnar.routes.exact.algebra.signs import Known

_GROUPED_TERMS = 12

Factored = tuple[fmpq, list[tuple[Polynomial, int]]]


def readable(field: Field, value: Ratio | fmpq) -> Expr:
    if not isinstance(value, Ratio):
        return from_fmpq(value)
    guards = [index for index, generator in enumerate(field.generators) if isinstance(generator, Indicator)]
    if not guards:
        return _product(field, oriented(value.factors()), grouped=True)
    top, bottom = field.lift(value.numerator), field.lift(value.denominator)
    one = field.ring.constant(1)
    if any(bottom.degrees()[index] > 0 for index in guards):
        return _by_pieces(field, top, one, guards) / _by_pieces(field, bottom, one, guards)
    return _by_pieces(field, top, bottom, guards)


def _by_pieces(field: Field, top: Polynomial, bottom: Polynomial, guards: list[int]) -> Expr:
    """Keep each indicator as a factor of all that it guards, which may be undefined where it is zero."""
    pieces = [(S.One, top)]
    for index in guards:
        indicator = field.generators[index]
        pieces = [(guard * indicator**k, part) for guard, rest in pieces for k, part in by_power(rest, index).items()]
    merged: dict[Expr, Polynomial] = {}
    for guard, part in pieces:
        merged[guard] = merged.get(guard, 0) + part
    parts = ((guard, Ratio(part, bottom).factors()) for guard, part in merged.items())
    return sympy.Add(*(guard * _product(field, oriented(part), grouped=True) for guard, part in parts))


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
            if degree == 1 and len(at_one := parts[0] + parts[1]) <= len(parts[1]):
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


def size(expression: Expr) -> int:
    return sum(map(size, expression.args)) + (not expression.is_Mul)
