import numpy as np
import pytest

import symmnar
from symmnar.errors import InputError
from symmnar.estimate.likelihood.compiler import Compiler
from symmnar.estimate.likelihood.sampler import draw, recorded

SIZE = 40_000


def sample(text):
    description = symmnar.Model(text).description
    return description, draw(Compiler(description), np.zeros(0), SIZE, np.random.default_rng(0))


@pytest.mark.parametrize(
    ("text", "mean", "variance"),
    [
        ("Y ~ Bernoulli(0.2)", 0.2, 0.16),
        ("Y ~ Binomial(10, 0.3)", 3, 2.1),
        ("Y ~ Poisson(4)", 4, 4),
        ("Y ~ Normal(3, 4)", 3, 4),
        ("Y ~ Uniform(2, 8)", 5, 3),
        ("Y ~ Exponential(4)", 1 / 4, 1 / 16),
        ("Y ~ Gamma(3, 2)", 1.5, 0.75),
        ("Y ~ Beta(1, 3)", 1 / 4, 3 / 80),
        ("Y ~ Categorical({0: 0.5, 2: 0.25, 6: 0.25})", 2, 6),
        ("(U, V) ~ Normal([1, 2], [[4, -3], [-3, 9]])\nY = U + V", 3, 7),
        ("(U, V) ~ Normal([0, 0], [[1, 1], [1, 1]])\nY = U + V", 0, 4),
        ("H in {low, high}\nP(H=low) = 0.25\nY | H=low ~ Normal(4, 1)\nY | H=high ~ Normal(0, 1)", 1, 4),
        ("R ~ Bernoulli(0.5)\nY | R=1 ~ Poisson(2)\nY | R=0 ~ shift(like(R=1), 2)", 3, 3),
    ],
)
def test_moments(text, mean, variance):
    y = sample(text)[1].values["Y"]
    assert y.mean() == pytest.approx(mean, abs=4 * (variance / SIZE) ** 0.5)
    assert y.var() == pytest.approx(variance, rel=0.05)


def test_only_what_is_recorded_is_kept():
    description, complete = sample("latent U\nU ~ Normal(0, 1)\nY ~ Normal(U, 1)\nobserve Y if Y > 1")
    values = recorded(description, complete).values
    assert list(values) == ["Y"]
    assert np.array_equal(np.isnan(values["Y"]), complete.values["Y"] <= 1)


def test_an_improper_law_is_refused():
    with pytest.raises(InputError, match="law of Y is not proper"):
        sample("X ~ Normal(0, 1)\nY ~ Bernoulli(X^2)")
