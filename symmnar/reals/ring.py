"""Expressions as quotients of polynomials. Whatever is not rational, such as exp(a), is one more variable."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import sympy
from sympy import Expr

from symmnar.routes.exact.algebra import Field
from symmnar.routes.exact.algebra.field import by_power, from_fmpq


def generators(expression: Expr) -> Iterator[Expr]:
    if expression.is_Add or expression.is_Mul:
        for argument in expression.args:
            yield from generators(argument)
    elif expression.is_Pow and expression.exp.is_Integer:
        yield from generators(expression.base)
    elif not expression.is_Rational:
        yield expression


class Factored(NamedTuple):
    """`scale` times the factors to their powers, which are negative in the denominator."""

    scale: Expr
    powers: tuple[tuple[Expr, int], ...]

    @property
    def zeros(self) -> list[Expr]:
        return [factor for factor, power in self.powers if power > 0 and factor.free_symbols]

    @property
    def poles(self) -> list[Expr]:
        return [factor for factor, power in self.powers if power < 0 and factor.free_symbols]

    @property
    def product(self) -> Expr:
        return sympy.Mul(self.scale, *(factor**power for factor, power in self.powers))


@lru_cache(maxsize=4096)
def factored(expression: Expr) -> Factored:
    field = Field()
    scale, parts = field.convert(expression).factors()
    return Factored(from_fmpq(scale), tuple((field.expand(part), power) for part, power in parts))


@lru_cache(maxsize=4096)
def cancelled_to_number(expression: Expr) -> Expr:
    """The number that an expression is, if its symbols cancel; otherwise the expression itself."""
    field = Field()
    ratio = field.convert(expression)
    used = (
        generator
        for part in (ratio.numerator, ratio.denominator)
        for generator, degree in zip(field.generators, part.degrees(), strict=False)
        if degree > 0
    )
    return expression if any(generator.free_symbols for generator in used) else field.express(ratio)


def coefficients(polynomial: Expr, generator: Expr) -> list[Expr]:
    """Of the powers of one generator, lowest first."""
    field = Field()
    index, ratio = field.index(generator), field.convert(polynomial)
    parts, below = by_power(ratio.numerator, index), field.expand(ratio.denominator)
    return [field.expand(parts[n]) / below if n in parts else sympy.S.Zero for n in range(max(parts, default=-1) + 1)]
