"""Polynomials with numeric coefficients. An expression evaluated on them shows its coefficients, to be integrated."""

from collections.abc import Callable, Sequence
from typing import Any

from symmnar.routes.numeric.ball import NotReal, divide, is_zero

Monomial = tuple[str, ...]  # sorted, with a name repeated as often as its power
HIGHEST_POWER = 64
LARGEST_PRODUCT = 500_000


class NumericPolynomial:
    __slots__ = ("terms",)
    __array_ufunc__ = None  # coefficients may be NumPy arrays, which must leave the arithmetic to this class

    def __init__(self, terms: dict[Monomial, Any]) -> None:
        self.terms = terms

    @classmethod
    def variable(cls, name: str) -> "NumericPolynomial":
        return cls({(name,): 1})

    def __add__(self, other: Any) -> "NumericPolynomial":
        terms = dict(self.terms)
        for monomial, coefficient in other.terms.items() if isinstance(other, NumericPolynomial) else [((), other)]:
            terms[monomial] = terms[monomial] + coefficient if monomial in terms else coefficient
        return NumericPolynomial(terms)

    __radd__ = __add__

    def __neg__(self) -> "NumericPolynomial":
        return self * -1

    def __sub__(self, other: Any) -> Any:
        return self + -other

    def __rsub__(self, other: Any) -> Any:
        return -self + other

    def __mul__(self, other: Any) -> "NumericPolynomial":
        if not isinstance(other, NumericPolynomial):
            return NumericPolynomial({monomial: coefficient * other for monomial, coefficient in self.terms.items()})
        if len(self.terms) * len(other.terms) > LARGEST_PRODUCT:
            raise NotReal("a polynomial has too many terms")
        terms: dict[Monomial, Any] = {}
        for left, a in self.terms.items():
            for right, b in other.terms.items():
                monomial = tuple(sorted(left + right))
                terms[monomial] = terms[monomial] + a * b if monomial in terms else a * b
        return NumericPolynomial(terms)

    __rmul__ = __mul__

    def __truediv__(self, other: Any) -> Any:
        if isinstance(other, NumericPolynomial):
            raise NotReal("not a polynomial")
        return self * divide(1, other)

    def __rtruediv__(self, other: Any) -> "NumericPolynomial":
        raise NotReal("not a polynomial")

    def __pow__(self, count: Any) -> Any:
        if type(count) is not int or not 0 <= count <= HIGHEST_POWER:
            raise NotReal("not a polynomial")
        return powers(self, count)[-1]


def powers(x: Any, highest: int) -> list[Any]:
    result = [1]
    for _ in range(highest):
        result.append(result[-1] * x)
    return result


def coefficients(value: Any, name: str) -> list[Any]:
    """Those of the powers of one variable, from the constant up. They are polynomials in any others."""
    if not isinstance(value, NumericPolynomial):
        return [value]
    groups: dict[int, dict[Monomial, Any]] = {}
    for monomial, coefficient in value.terms.items():
        if not is_zero(coefficient):
            rest = tuple(other for other in monomial if other != name)
            groups.setdefault(len(monomial) - len(rest), {})[rest] = coefficient
    found = (groups.get(degree, {(): 0}) for degree in range(max(groups, default=0) + 1))
    return [terms[()] if terms.keys() == {()} else NumericPolynomial(terms) for terms in found]


def integrate_out(values: Sequence[Any], name: str, moments: Callable[[int], Sequence[Any]]) -> list[Any]:
    """Replace each power of a variable by its integral. `moments(d)` gives those up to degree d."""
    expanded = [coefficients(value, name) for value in values]
    table = moments(max(map(len, expanded)) - 1)
    return [sum(a * moment for a, moment in zip(row, table, strict=False)) for row in expanded]


def power_integrals(lower: Any, upper: Any, degree: int) -> list[Any]:
    """The integrals of 1, x, x^2, ... between two limits."""
    low, high = powers(lower, degree + 1), powers(upper, degree + 1)
    return [divide(high[k] - low[k], k) for k in range(1, degree + 2)]
