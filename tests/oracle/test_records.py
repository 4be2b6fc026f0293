"""Log-likelihoods of records with gaps."""

import numpy as np
import pytest
from scipy import special, stats

from symmnar.errors import InputError
from symmnar.testing import Mismatch, assert_loglik
from tests.oracle.planted import PROBIT, SURVEY

CENSORED = "covariate X\nY ~ Normal(a + b X, sigma^2)\nobserve Y if Y > 0"


def selection(y, r, mu, sigma, a, b, attenuated=True):
    spread = np.sqrt(1 + (b * sigma) ** 2) if attenuated else 1
    seen = stats.norm.logpdf(y, mu, sigma) + special.log_ndtr(a + b * y)
    return np.where(r == 1, seen, special.log_ndtr(-(a + b * mu) / spread))


def survey(data, p, q1, q0):
    ones, zeros, gaps = (data.Y == 1).sum(), (data.Y == 0).sum(), data.Y.isna().sum()
    return ones * np.log(p * q1) + zeros * np.log((1 - p) * q0) + gaps * np.log(p * (1 - q1) + (1 - p) * (1 - q0))


def tobit(x, y, a, b, sigma):
    return np.where(np.isnan(y), stats.norm.logcdf(0, a + b * x, sigma), stats.norm.logpdf(y, a + b * x, sigma)).sum()


@pytest.mark.parametrize(("function", "model"), [(selection, PROBIT), (survey, SURVEY), (tobit, CENSORED)])
def test_correct_likelihoods_pass(function, model):
    for seed in range(3):
        assert_loglik(function, model, seed=seed)


def test_the_mean_plugged_in_for_a_missing_value_is_named():
    with pytest.raises(Mismatch, match="one record with R=0") as caught:
        assert_loglik(lambda y, r, mu, sigma, a, b: selection(y, r, mu, sigma, a, b, attenuated=False), PROBIT)
    assert caught.value.mistake == "plugged-in-mean"


def test_dropping_the_records_with_gaps_is_caught():
    with pytest.raises(Mismatch, match="R=0"):
        assert_loglik(lambda data, p, q1, q0: survey(data.dropna(), p, q1, q0), SURVEY)


def test_a_mean_for_a_sum_is_caught():
    with pytest.raises(Mismatch, match="right on single records"):
        assert_loglik(lambda y, r, mu, sigma, a, b: selection(y, r, mu, sigma, a, b).mean(), PROBIT, points=8)


def test_a_likelihood_must_take_the_data():
    with pytest.raises(InputError, match="no argument for Y"):
        assert_loglik(lambda p, q1, q0: 0.0, SURVEY)


def test_a_record_outside_a_moving_support_has_no_likelihood():
    model = "Y ~ Uniform(0, top)"
    assert_loglik(lambda y, top: stats.uniform.logpdf(y, 0, top), model)
    with pytest.raises(Mismatch, match="outside the support"):
        assert_loglik(lambda y, top: -len(y) * np.log(top), model)
