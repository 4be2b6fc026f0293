"""Samplers, and the rate at which a correct one is accused."""

import numpy as np
import pytest
from scipy import special

from symmnar.errors import InputError
from symmnar.testing import Mismatch, assert_samples
from tests.oracle.planted import HEIGHT, PROBIT, SURVEY, VISITS


def normal(size, rng, mu, v):
    return rng.normal(mu, v**0.5, size)


def selection(size, rng, mu, sigma, a, b, is_tied=True):
    y, other = rng.normal(mu, sigma, (2, size))
    return {"y": y, "r": rng.random(size) < special.ndtr(a + b * (y if is_tied else other))}


def with_gaps(size, rng, mu, sigma, a, b):
    drawn = selection(size, rng, mu, sigma, a, b)
    return np.where(drawn["r"], drawn["y"], np.nan), drawn["r"]


def test_correct_samplers_pass():
    for seed in range(100):
        assert_samples(normal, HEIGHT, size=2000, seed=seed)
    assert_samples(selection, PROBIT)
    assert_samples(with_gaps, PROBIT)
    assert_samples(lambda n, seed, lam: np.random.default_rng(seed).poisson(lam, n), VISITS)
    assert_samples(lambda size, rng, n, p: rng.binomial(n, p, size), "K ~ Binomial(n, p)")
    assert_samples(
        lambda size, rng: rng.random(size) < 16 / 31, SURVEY, "Y", given="R=1", at=["p=.4", "q1=.8", "q0=.5"]
    )
    assert_samples(lambda size, rng, w: rng.choice(["a", "b"], size, p=[w, 1 - w]), "H in {a, b}\nP(H=a) = w")


@pytest.mark.parametrize(
    ("sampler", "model", "says"),
    [
        (lambda size, rng, mu, v: rng.normal(mu, v, size), HEIGHT, r"P\(Y <="),
        (lambda size, rng, mu, v: mu + v**0.5 * rng.standard_normal(size).clip(-2.9, 2.9), HEIGHT, r"P\(Y <="),
        (lambda size, rng, mu, v: normal(size, rng, mu + 0.05 * v**0.5, v), HEIGHT, r"P\(Y <="),
        (lambda size, rng, mu, v: normal(size - 1, rng, mu, v), HEIGHT, "shape"),
        (lambda size, rng, mu, v: np.append(normal(size - 1, rng, mu, v), np.nan), HEIGHT, "NaN"),
        (lambda size, rng, lam: rng.poisson(lam, size) + 0.001, VISITS, "not one of its values"),
        (
            lambda size, rng, mu, sigma, a, b: selection(size, rng, mu, sigma, a, b, is_tied=False),
            PROBIT,
            r"Y <= .*, R",
        ),
    ],
)
def test_wrong_samplers_fail(sampler, model, says):
    with pytest.raises(Mismatch, match=says):
        assert_samples(sampler, model)


def test_false_alarms_are_no_more_frequent_than_stated():
    alarms = 0
    for seed in range(300):
        try:
            assert_samples(normal, HEIGHT, at={"mu": 1, "v": 4}, size=500, false_alarm=0.3, seed=seed)
        except Mismatch:
            alarms += 1
    assert 10 < alarms < 0.3 * 300


def test_a_sampler_that_cannot_be_called_or_read_is_an_error_of_the_test():
    with pytest.raises(InputError, match="`size`"):
        assert_samples(lambda rng, mu, v: 0, HEIGHT)
    with pytest.raises(InputError, match="no argument for v"):
        assert_samples(lambda size, rng, mu: rng.normal(mu, 1, size), HEIGHT)
    with pytest.raises(InputError, match="a column for each of Y, R"):
        assert_samples(lambda size, rng, p: rng.random(size) < p, SURVEY)
