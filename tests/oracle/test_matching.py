"""Planted bugs are caught and correct code passes, whatever the seed."""

import math

import numpy as np
import pytest
from scipy import special, stats

from symmnar import Model
from symmnar.errors import Disagreement, InputError
from symmnar.routes import exact
from symmnar.testing import Mismatch, assert_gradient, assert_matches
from tests.oracle.planted import (
    BUGS,
    CORRECT,
    FAMILIES,
    HEIGHT,
    LOGIT,
    METHODS,
    MIXTURE,
    SURVEY,
    TRIALS,
    WAITING,
    hermite,
    posterior,
    responsibility,
)

SEEDS = range(100)


def failure(*arguments, check=assert_matches, **options):
    with pytest.raises(Mismatch) as caught:
        check(*arguments, **options)
    return caught.value


@pytest.mark.parametrize("name", CORRECT)
def test_correct_code_passes_under_100_seeds(name):
    code = CORRECT[name]
    for seed in SEEDS:
        assert_matches(code.function, code.model, code.expression, seed=seed)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("family", FAMILIES)
def test_scipy_passes_under_100_seeds(family, method):
    model = Model(f"Y ~ {family}")
    for seed in SEEDS:
        assert_matches(FAMILIES[family](method), model, METHODS[method], seed=seed, vectorised=True)


@pytest.mark.parametrize("name", BUGS)
def test_planted_bugs_are_caught(name):
    code = BUGS[name]
    for seed in range(2):
        assert code.says in str(failure(code.function, code.model, code.expression, seed=seed))


def test_enough_bugs_are_planted():
    assert len(BUGS) >= 20
    assert len({code.model for code in BUGS.values()}) >= 6


def test_a_failure_shows_the_simplest_point_both_values_and_the_digits_lost():
    found = failure(lambda p, q_1, q0: p * q_1, SURVEY, "P(Y=1 | R=1)")
    assert found.point == {"p": 0.5, "q_1": 0.5, "q0": 0.5}
    assert (found.result, found.truth, found.digits_lost, found.mistake) == (0.25, 0.5, 16, "joint-for-conditional")
    assert "p=0.5, q_1=0.5, q0=0.5" in str(found)
    assert failure(lambda p: p * (1 + 1e-6), SURVEY, "P(Y=1)").digits_lost == 10


def seen(model, expression, *names, **options):
    """The values that an always wrong function is called with."""
    calls = []

    def record(**values):
        calls.append(values)
        return np.full_like(values[names[0]], 1e9)

    failure(record, model, expression, vectorised=True, **options)
    return [calls[0][name] for name in names]


def test_points_reach_both_signs_several_scales_and_far_tails():
    y, mu, v = seen(HEIGHT, "f(y)", "y", "mu", "v")
    z = (y - mu) / np.sqrt(v)
    assert z.min() < -30 and z.max() > 30 and mu.min() < -10 and mu.max() > 10
    assert 0 < v.min() < 0.01 and v.max() > 10


def test_points_come_near_a_curved_edge_and_never_cross_it():
    a, b = seen("Y ~ Normal(a + b, 1)\na^2 + b^2 < 1", "E[Y]", "a", "b")
    assert 1 - 1e-4 < (a * a + b * b).max() < 1


def test_seeds_repeat_and_differ():
    first, again, other = (seen(SURVEY, "P(Y=1)", "p", seed=seed)[0] for seed in (3, 3, 4))
    assert (first == again).all() and (first != other).mean() > 0.5


def test_known_facts_hold_at_every_point():
    model = SURVEY.description.text + "\nknown P(R=1) = 0.6"
    assert_matches(lambda p, q1, q0: p * q1 / 0.6, model, "P(Y=1 | R=1)")
    assert_matches(posterior, model, "P(Y=1 | R=1)")
    assert failure(lambda p, q1, q0: p * q1 / 0.5, model, "P(Y=1 | R=1)").truth > 0


def test_at_fixes_and_where_narrows():
    assert_matches(lambda p: 0.8 * p / (0.8 * p + 0.5 * (1 - p)), SURVEY, "P(Y=1 | R=1)", at={"q1": 0.8, "q0": 0.5})
    assert_matches(posterior, SURVEY, "P(Y=1 | R=1)", at=["q1=0.8"])
    assert_matches(lambda: 16 / 31, SURVEY, "P(Y=1 | R=1)", at={"p": 0.4, "q1": 0.8, "q0": 0.5})
    assert_matches(hermite(40), LOGIT, "P(R=1)", where=["abs(b) < 1", "sigma < 1.5"], points=12)
    assert failure(hermite(40), LOGIT, "P(R=1)").digits_lost > 10


def test_stable_asks_for_the_digits_that_the_textbook_formula_loses():
    assert math.isnan(failure(responsibility, MIXTURE, "P(Z=1 | Y=y)", stable=True).result)
    assert failure(lambda y, a, b: 1 - special.expit(a + b * y), LOGIT, "P(R=0 | Y=y)", stable=True).truth < 1e-8
    assert_matches(lambda y, a, b: special.expit(-a - b * y), LOGIT, "P(R=0 | Y=y)", stable=True)


def test_atol_excuses_a_tail_that_does_not_matter():
    for name in ("one less the cdf", "clipped score"):
        assert_matches(BUGS[name].function, HEIGHT, BUGS[name].expression, atol=1e-14)
    assert failure(BUGS["variance as scale"].function, HEIGHT, "f(y)", atol=1e-14).mistake == "sd-for-variance"


def test_conditioning_is_allowed_for():
    # Near a = b every digit of the difference is at the mercy of how a and b were rounded.
    assert_matches(lambda a, b: (b / 3 - a / 3) * 3, "Y ~ Uniform(a, b)", "b - a", rtol=1e-14, stable=True)


def test_log_takes_the_logarithm():
    assert_matches(lambda y, mu, v: stats.norm.logpdf(y, mu, v**0.5), HEIGHT, "f(y)", log=True)


def test_where_an_integral_diverges_nothing_is_asked():
    assert_matches(lambda r, t: r / (r - t) if t < r else math.inf, "Y ~ Exponential(r)", "E[exp(t Y)]", points=16)


@pytest.mark.parametrize(
    ("function", "model", "expression"),
    [
        (lambda lambda_: lambda_, "K ~ Poisson(lambda)", "Var(K)"),
        (lambda λ, /: λ, "K ~ Poisson(lambda)", "Var(K)"),
        (lambda *, q_1, scale=1: q_1 * scale, SURVEY, "P(R=1 | Y=1)"),
        (lambda v, mu: mu, HEIGHT, "E[Y]"),
        (lambda **given: given["mu"], HEIGHT, "E[Y]"),
        (lambda y, q0, q1: q1 if y else q0, SURVEY, "P(R=1 | Y)"),
        (lambda x, a, b: a + b * x, "covariate X\nY ~ Normal(a + b X, 1)", "E[Y]"),
        (lambda h, w: w if h == "low" else 1 - w, "H in {low, high}\nP(H=low) = w", "P(H=h)"),
        (lambda y, w: {0.1: w, 0.7: 1 - w}[y], "Y ~ Categorical({0.1: w, 0.7: 1 - w})", "f(y)"),
        (lambda p_y1_given_x0: p_y1_given_x0, "X ~ Bernoulli(0.5)\nY | X ~ any", "E[Y | X=0]"),
        (lambda p: np.array([x * (1 - x) for x in p]), SURVEY, "Var(Y)"),
    ],
)
def test_arguments_are_matched_however_they_are_spelt(function, model, expression):
    assert_matches(function, model, expression, points=16)


def test_arguments_that_do_not_match_are_an_error_of_the_test():
    with pytest.raises(InputError, match=r"no argument for q0 and takes rate, .* should be \(p, q0, q_1\)"):
        assert_matches(lambda p, q_1, rate: p, SURVEY, "P(Y=1 | R=1)")
    with pytest.raises(InputError, match=r"symmnar\.Model"):
        assert_matches(posterior, None, "P(Y=1)")
    with pytest.raises(InputError, match="not one number"):
        assert_matches(posterior, SURVEY, "(E[Y], E[R])")


def test_an_exception_is_a_failure_with_its_cause():
    found = failure(lambda p: {}["p"], SURVEY, "P(Y=1)")
    assert isinstance(found.__cause__, KeyError)
    assert "not one number" in str(failure(lambda p: None, SURVEY, "P(Y=1)"))


def test_code_that_takes_arrays_must_be_right_on_them():
    for function in (lambda p: np.max(p), lambda p: p + np.ptp(p), lambda p: np.sort(np.ravel(p))):
        assert "wrong on arrays" in str(failure(function, SURVEY, "P(Y=1)"))
        assert_matches(function, SURVEY, "P(Y=1)", vectorised=False)


def test_an_array_of_outcomes_is_tried_beside_single_parameters():
    def density(t, r):
        return math.exp(math.log(r)) * np.exp(-r * np.max(t))

    assert "wrong on arrays" in str(failure(density, WAITING, "f(t)"))
    assert_matches(lambda t, r: math.exp(math.log(r)) * np.exp(-r * t), WAITING, "f(t)")


def test_code_that_raises_on_arrays_passes_unless_they_are_insisted_on():
    assert_matches(lambda p: float(p), SURVEY, "P(Y=1)")
    assert isinstance(failure(lambda p: float(p), SURVEY, "P(Y=1)", vectorised=True).result, TypeError)
    assert_matches(lambda p: np.mean(p * np.ones(16)), SURVEY, "P(Y=1)", points=16)  # as many nodes as points


@pytest.mark.parametrize(
    ("expression", "change", "possible", "impossible"),
    [
        ("P(Z=1 | Y=y)", lambda p: p, 1, [1.001, -0.001, math.inf]),
        ("E[3 Z + 1 | Y=y]", lambda p: 3 * p + 1, 4, [0]),
        ("P(Z=1 | Y=y) - P(Z=0 | Y=y)", lambda p: 2 * p - 1, -1, [2]),
    ],
)
def test_where_accuracy_is_excused_a_value_must_still_be_possible(expression, change, possible, impossible):
    def filled(value):
        return lambda y, w, m, v: np.nan_to_num(change(responsibility(y, w, m, v)), nan=value)

    assert_matches(filled(possible), MIXTURE, expression)
    for value in impossible:
        assert "cannot be outside" in str(failure(filled(value), MIXTURE, expression))


def test_a_variance_is_not_negative_and_a_mean_meets_its_condition():
    def hazard(c):
        return stats.norm.pdf(c) / stats.norm.sf(c)

    def variance(c):
        return 1 + c * hazard(c) - hazard(c) ** 2

    for function, expression in ((hazard, "E[Y | Y > c]"), (variance, "Var(Y | Y > c)")):
        assert_matches(function, "Y ~ Normal(0, 1)", expression)
        filled = lambda c, function=function: np.nan_to_num(function(c), nan=-1)  # noqa: E731
        assert "cannot be outside" in str(failure(filled, "Y ~ Normal(0, 1)", expression))


@pytest.mark.parametrize(
    ("model", "expression", "right", "wrong"),
    [
        ("Y ~ Uniform(a, b)", "f(y)", lambda y, a, b: (a < y < b) / (b - a), lambda y, a, b: (y < b) / (b - a)),
        ("Y ~ Uniform(-h, h)", "P(Y < y)", lambda y, h: np.clip(0.5 + y / h / 2, 0, 1), lambda y, h: 0.5 + y / h / 2),
        (
            TRIALS,
            "P(K=k)",
            lambda k, n, p: math.factorial(n) / (math.factorial(k) * math.factorial(n - k)) * p**k * (1 - p) ** (n - k),
            lambda k, n, p: stats.binom.pmf(np.minimum(k, n), n, p),
        ),
        ("X ~ Exponential(1)\nY | X ~ Uniform(0, X)", "f(y | x)", lambda x, y: (y < x) / x, lambda x, y: 1 / x),
        (
            "X ~ Uniform(0, t)\nY = X^2",
            "f(y)",
            lambda t, y: (y < t * t) / (2 * t * y**0.5),
            lambda t, y: (y < 1.01 * t * t) / (2 * t * y**0.5),
        ),
    ],
)
def test_both_sides_of_a_moving_edge_are_tried(model, expression, right, wrong):
    assert_matches(right, model, expression, points=40)
    assert "outside the support" in str(failure(wrong, model, expression, points=40))


def test_where_keeps_the_points_inside_a_moving_edge_and_at_does_not():
    assert_matches(lambda y, top: 1 / top, "Y ~ Uniform(0, top)", "f(y)", where="y < top")
    assert failure(lambda y: 0.5, "Y ~ Uniform(0, top)", "f(y)", at={"top": 2}).point["y"] > 2


def test_a_sum_is_tried_where_it_has_no_terms():
    assert_matches(lambda n: sum(range(4, n + 1)), SURVEY, r"\sum_{j=4}^n j")
    assert failure(lambda n: n * (n + 1) / 2 - 6, SURVEY, r"\sum_{j=4}^n j").point["n"] < 3


def test_a_formula_that_the_numeric_route_disputes_judges_nobody(monkeypatch):
    monkeypatch.setattr(exact, "evaluate_with_provisos", lambda *given, **named: (2 * exact.evaluate(*given), set()))
    with pytest.raises(Disagreement):
        assert_matches(lambda u: 2 * u, "V ~ Bernoulli(u)", "P(V=1)")


def score(y, mu, v):
    return (y - mu) / v, ((y - mu) ** 2 / v - 1) / (2 * v)


def test_gradients():
    for seed in range(10):
        assert_gradient(score, HEIGHT, "f(y)", log=True, seed=seed)
    assert_gradient(lambda y, mu, v: {"v": score(y, mu, v)[1], "mu": (y - mu) / v}, HEIGHT, "log(f(y))")
    assert_gradient(lambda y, mu, v: (mu - y) / v, HEIGHT, "log(f(y))", wrt="y")
    assert_gradient(lambda y, a, b: (np.log(b * y) - special.digamma(a), a / b - y), "Y ~ Gamma(a, b)", "log(f(y))")
    assert_gradient(lambda y, mu, v: [np.sum(part) for part in score(y, mu, v)], HEIGHT, "log(f(y))")
    logistic = lambda y, a, b: (1 - special.expit(a + b * y)) * np.array([1, y])  # noqa: E731
    assert_gradient(logistic, LOGIT, "log(P(R=1 | Y=y))")


def test_wrong_gradients():
    in_sd = lambda y, mu, v: (score(y, mu, v)[0], score(y, mu, v)[1] * 2 * v**0.5)  # noqa: E731
    assert "dv" in str(failure(in_sd, HEIGHT, "log(f(y))", check=assert_gradient))
    negated = failure(lambda y, mu, v: -np.array(score(y, mu, v)), HEIGHT, "log(f(y))", check=assert_gradient)
    assert "-1 times" in str(negated)
    pooled = lambda y, mu, v: score(y, mu, v * np.mean(v) / v)  # noqa: E731
    assert "wrong on arrays" in str(failure(pooled, HEIGHT, "log(f(y))", check=assert_gradient))
    assert "each of mu, v" in str(failure(lambda y, mu, v: y, HEIGHT, "log(f(y))", check=assert_gradient))
