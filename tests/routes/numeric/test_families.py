"""The short cuts of each family against plain quadrature or summation of its density."""

from fractions import Fraction as F

import pytest

from tests.routes.numeric.asking import ask, real

LAWS = ["Normal(0.2, 3)", "Uniform(-1, 2)", "Exponential(1.5)", "Gamma(2.5, 2)", "Beta(1.5, 3)"]


def assert_same(short, long):
    assert abs(real(short.value) - real(long.value)) <= short.error + long.error < 1e-18


@pytest.mark.parametrize("law", LAWS)
def test_moments_between_limits(law):
    short = ask("E[(1 + Y)^3 1[0.1 < Y < 0.7]]", f"Y ~ {law}")
    assert_same(short, ask(r"\int_{0.1}^{0.7} (1 + y)^3 f(Y=y) dy", f"Y ~ {law}"))


@pytest.mark.parametrize("law", [*LAWS, "Poisson(2.5)", "Binomial(3000, 0.001)"])
def test_whole_moments(law):
    assert_same(ask("E[(1 + Y)^3]", f"Y ~ {law}"), ask("E[(1 + Y)^3 exp(Y/9) exp(-Y/9)]", f"Y ~ {law}"))


@pytest.mark.parametrize("law", ["Poisson(3 U)", "Binomial(5, U)"])
def test_tails_of_counts(law):
    model = f"U ~ Uniform(0, 1); K ~ {law}"
    assert_same(ask("P(1 < K <= 3)", model), ask("P(K=2) + P(K=3)", model))
    assert_same(ask("P(K < 2)", model), ask("P(K=0) + P(K=1)", model))


def test_a_binomial_is_the_same_listed_or_not():
    assert ask("P(K >= 2)", "K ~ Binomial(3, 1/2)").exact == F(1, 2)
    assert_same(ask("P(K > 1500)", "K ~ Binomial(3001, 1/2)"), ask("1/2"))
