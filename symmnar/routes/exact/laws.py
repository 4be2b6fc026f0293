"""The density or mass of each named family, with its support as indicators. Normal laws are in `gaussian`."""

from collections.abc import Callable
from typing import NamedTuple

from sympy import Expr, S

from symmnar.errors import Undefined
from symmnar.routes.exact.algebra import AtLeast, Equal
from symmnar.routes.exact.arithmetic import beta, binomial, divide, exponential, factorial, gamma, power


class Family(NamedTuple):
    """Each function takes the value and then the law's arguments."""

    support: Callable[..., tuple[Expr, ...]]  # what is not negative on the support
    density: Callable[..., Expr]
    counts: bool = False


def _chance(p: Expr, times: Expr) -> Expr:
    return Equal(times) if p == 0 else power(p, times)


def _trials(k: Expr, n: Expr, p: Expr) -> Expr:
    return binomial(n, k) * _chance(p, k) * _chance(1 - p, n - k)


def _gamma(x: Expr, shape: Expr, rate: Expr) -> Expr:
    return power(rate, shape) * power(x, shape - 1) * exponential(-rate * x) / gamma(shape)


FAMILIES = {
    "Bernoulli": Family(lambda k, p: (k, 1 - k), lambda k, p: _trials(k, S.One, p), counts=True),
    "Binomial": Family(lambda k, n, p: (k, n - k), _trials, counts=True),
    "Poisson": Family(lambda k, m: (k,), lambda k, m: exponential(-m) * _chance(m, k) / factorial(k), counts=True),
    "Uniform": Family(lambda x, a, b: (x - a, b - x), lambda x, a, b: divide(S.One, b - a)),
    "Exponential": Family(lambda x, rate: (x,), lambda x, rate: rate * exponential(-rate * x)),
    "Gamma": Family(lambda x, shape, rate: (x,), _gamma),
    "Beta": Family(lambda x, a, b: (x, 1 - x), lambda x, a, b: power(x, a - 1) * power(1 - x, b - 1) / beta(a, b)),
}


def density(name: str, x: Expr, arguments: list[Expr]) -> Expr:
    if name == "Bernoulli" and x.is_Integer:
        return _proper(arguments[0] if x else 1 - arguments[0])
    family, inside = FAMILIES[name], S.One
    for part in family.support(x, *arguments):
        inside *= AtLeast(part)
    return inside if inside == 0 else inside * family.density(x, *arguments)


def _proper(probability: Expr) -> Expr:
    if probability.is_Rational and not 0 <= probability.p <= probability.q:
        raise Undefined(f"a probability of {probability}")
    return probability
