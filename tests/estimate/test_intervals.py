"""Profile limits against roots of deviances written out by hand, and the sampling error of covariates."""

import json
import math

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, special, stats

import symmnar
from symmnar.errors import InputError, Undefined
from tests.estimate.helpers import fit

CUT = stats.chi2.ppf(0.95, 1)
TRIAL = "covariate A, X\nY ~ Normal(m + b A + c X, v)"


def limits(found):
    return pytest.approx((found.lower, found.upper), rel=1e-4, abs=1e-7)


def roots(loglik, lowest, best, highest):
    def excess(x):
        return 2 * (loglik(best) - loglik(x)) - CUT

    return optimize.brentq(excess, lowest, best), optimize.brentq(excess, best, highest)


def coin(ones, zeros, targets=(), law="p", **options):
    return fit(f"Y ~ Bernoulli({law})", {"Y": [1, 0], "n": [ones, zeros]}, targets, weights="n", **options)


def trial(size=60):
    random = np.random.default_rng(3)
    arm = random.integers(0, 2, size)
    x = random.normal(2 * arm)
    return pd.DataFrame({"A": arm, "X": x, "Y": random.normal(arm + x)})


@pytest.mark.parametrize(("ones", "zeros"), [(2, 23), (9, 1), (400, 600)])
def test_a_share_and_its_odds(ones, zeros):
    found = coin(ones, zeros, "p/(1-p)")
    ends = np.array(roots(lambda p: ones * math.log(p) + zeros * math.log1p(-p), 1e-9, ones / (ones + zeros), 1 - 1e-9))
    assert tuple(ends) == limits(found.parameters["p"])
    assert tuple(ends / (1 - ends)) == limits(found.targets["p/(1-p)"])


@pytest.mark.parametrize("law", ["p", "expit(a)"])
def test_no_success_still_has_an_interval(law):
    found = coin(0, 12, "P(Y=1)", law).targets["P(Y=1)"]
    assert (0, 1 - math.exp(-CUT / 24)) == limits(found)
    assert (found.se, found.note) == (None, "on the boundary")
    assert coin(0, 12, "P(Y=1)", law, interval="wald").targets["P(Y=1)"].upper is None


def test_a_limit_that_is_never_reached_is_infinite():
    found = coin(0, 12, law="expit(a)")
    assert (-math.inf, special.logit(1 - math.exp(-CUT / 24))) == limits(found.parameters["a"])
    assert json.loads(json.dumps(found.to_json(), allow_nan=False))["parameters"]["a"]["lower"] is None


def test_a_target_at_its_own_greatest_value_is_not_taken_as_set():
    low, _ = roots(lambda p: 8 * math.log(p * (1 - p)), 1e-9, 0.5, 1 - 1e-9)
    assert (low * (1 - low), 0.25) == limits(coin(8, 8, "Var(Y)").targets["Var(Y)"])
    assert coin(8, 8, "Var(Y)", at={"p": 0.5}).targets["Var(Y)"].note == "set"


def test_the_other_parameters_are_maximised_over():
    y = np.array([1.0, 2.5, 3.0, 4.5, 9.0])
    found = fit("Y ~ Normal(m, v)", {"Y": y}).parameters
    half = y.std() * math.sqrt(math.expm1(CUT / 5))
    assert (4 - half, 4 + half) == limits(found["m"])
    assert roots(lambda v: -2.5 * (math.log(v) + y.var() / v), 0.1, y.var(), 1e3) == limits(found["v"])


def test_an_interval_reaches_over_a_second_maximum():
    """The two peaks of this likelihood are nearly level, and the valley between them is deeper than the cut."""
    found = fit("Y ~ Normal(m^2, 1)\nZ ~ Normal(m, 25)", {"Y": [4], "Z": [1]}, starts=10)
    grid = np.linspace(-3, 3, 600_001)
    deviance = (4 - grid**2) ** 2 + (1 - grid) ** 2 / 25
    inside = grid[deviance < deviance.min() + CUT]
    assert (inside.min(), inside.max()) == limits(found.parameters["m"])


def test_a_mean_over_covariates_has_the_error_of_a_plain_mean():
    frame = trial()
    for interval in ("wald", "profile"):
        found = fit(TRIAL, frame, ["E[Y]", "E[X]"], interval=interval).targets
        assert found["E[Y]"].se == pytest.approx(frame.Y.std(ddof=0) / 60**0.5)
        assert stats.norm.interval(0.95, frame.X.mean(), frame.X.std(ddof=0) / 60**0.5) == limits(found["E[X]"])


def test_a_profile_limit_shares_the_deviance_with_the_covariates():
    frame = trial(15)
    found = fit("covariate X\nY ~ Normal(a + c X, v)", frame, "E[Y]")
    c, v = (found.parameters[name].estimate for name in "cv")
    spread = abs(c) * frame.X.std(ddof=0) / 15**0.5

    def reach(angle):
        own = CUT * math.cos(angle) ** 2
        return math.sqrt(v * math.expm1(own / 15)) + spread * math.sqrt(CUT - own)

    half = max(map(reach, np.linspace(0, math.pi / 2, 2000)))
    assert (frame.Y.mean() - half, frame.Y.mean() + half) == limits(found.targets["E[Y]"])


def test_a_bar_conditions_and_do_sets():
    frame = trial()
    targets = ["E[Y | A=1]", "E[X | A=1]", "E[Y | do(A=1)]", "E[X | do(A=1)]", "E[(Y - E[Y])^2]", "Var(Y | A, X)"]
    found = fit(TRIAL, frame, targets)
    a, b, c, v = (found.parameters[name].estimate for name in "mbcv")
    treated, x = frame[frame.A == 1], frame.X.mean()
    expected = [treated.Y.mean(), treated.X.mean(), a + b + c * x, x, frame.Y.var(ddof=0), v]
    assert [item.estimate for item in found.targets.values()] == pytest.approx(expected)
    assert found.targets["E[X | A=1]"].se == pytest.approx(treated.X.std(ddof=0) / len(treated) ** 0.5)
    assert len(found.notes) == 2
    assert f"gives {a + b + c * x:.6g}. For that, write E[Y | do(A=1)]." in found.notes[0]


def test_a_condition_that_too_few_records_meet():
    frame = trial().round(2)
    with pytest.raises(Undefined, match=r"no record has X ?= ?9.*write E\[Y \| do\(X=9\)\]"):
        fit(TRIAL, frame, "E[Y | X=9]")
    (found,) = fit(TRIAL, frame, f"E[A | X={frame.X.max()}]").targets.values()
    assert (found.estimate, found.lower, found.note) == (frame.A[frame.X.idxmax()], None, "of one record")
    with pytest.raises(InputError, match="needs the law of X given A"):
        fit(TRIAL, frame, "Var(Y | A)")


def test_an_unknown_interval():
    with pytest.raises(InputError, match="profile or wald"):
        symmnar.Model("Y ~ any").fit(pd.DataFrame({"Y": [0, 1]}), interval="score")
