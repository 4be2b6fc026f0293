import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import symmnar
from symmnar.cli import main
from symmnar.errors import InputError
from tests.estimate.helpers import BINARY, binary, selected

APART, TOGETHER = "J ~ any\nK ~ any", "(J, K) ~ any"


def compare(data, *texts, **options):
    return symmnar.compare([symmnar.Model(text) for text in texts], data, **options)


def table(*counts):
    return symmnar.Data(pd.DataFrame({"J": [0, 0, 1, 1], "K": [0, 1, 0, 1], "n": counts}), "n")


def test_a_regular_test_whichever_model_comes_first():
    expected = stats.chi2_contingency([[40, 20], [25, 35]], correction=False, lambda_=0)
    (test,) = compare(table(40, 20, 25, 35), TOGETHER, APART).tests
    assert (test.small, test.large, test.df, test.valid) == ("model 2", "model 1", 1, True)
    assert (test.statistic, test.p) == pytest.approx((expected.statistic, expected.pvalue))


@pytest.mark.parametrize(
    ("small", "large", "is_nested"),
    [
        (APART, "J ~ Bernoulli(Phi(a))\nK ~ Bernoulli(expit(b + c J))", True),
        ("J ~ Bernoulli(p)\nK ~ Bernoulli(p)", APART, True),
        ("J ~ Bernoulli(0.5)\nK ~ Bernoulli(expit(c J))", APART, False),
        ("J ~ Bernoulli(p)\nK ~ Bernoulli(0.3)", "J ~ any\nK ~ Bernoulli(q)\nq > 0.4", False),
    ],
)
def test_nesting_is_worked_out(small, large, is_nested):
    assert len(compare(table(40, 20, 25, 35), small, large).tests) == is_nested


def test_sparse_counts_are_calibrated_by_the_bootstrap():
    (test,) = compare(table(6, 2, 2, 4), APART, TOGETHER, bootstrap=60).tests
    assert (test.valid, "expected counts" in test.reason) == (False, True)
    draws = np.random.default_rng(0).multinomial(14, np.outer([8, 6], [8, 6]).ravel() / 196, 20_000).reshape(-1, 2, 2)
    ratios = 14 * draws / np.maximum(draws.sum(1, keepdims=True) * draws.sum(2, keepdims=True), 1)
    exceeding = 2 * (draws * np.log(np.where(draws, ratios, 1))).sum((1, 2)) >= test.statistic - 1e-6
    assert (test.bootstrap.failed, test.bootstrap.p) == (0, pytest.approx(exceeding.mean(), abs=0.12))


def test_a_null_on_the_boundary():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(80, 1)) + random.normal(size=(80, 2)), columns=["Y1", "Y2"])
    shared = "latent U\nU ~ Normal(0, t)\nY1 ~ Normal(U, s)\nY2 ~ Normal(U, s)"
    (test,) = compare(frame, "Y1 ~ Normal(0, s)\nY2 ~ Normal(0, s)", shared).tests
    assert (test.valid, test.reason) == (False, "model 1 lies on the boundary of model 2")


def test_a_null_at_which_the_information_is_singular():
    outcome = "Y ~ Normal(m, s)\nobserve Y if R = 1\n"
    (test,) = compare(selected(300), outcome + "R ~ any", outcome + "R ~ Bernoulli(expit(a + b Y))").tests
    assert (test.valid, "not identified where model 1 holds" in test.reason) == (False, True)


def test_equal_fit_and_different_answers():
    found = compare(binary(30, 50, 20), BINARY + "R ~ any", BINARY + "R ~ Bernoulli(expit(a + 2 Y))", targets="p")
    assert (found.tests, "fit equally well but disagree about p" in found.notes[0]) == ((), True)


def test_an_unidentified_alternative():
    (test,) = compare(binary(30, 50, 20), BINARY + "R ~ any", BINARY + "R | Y ~ any").tests
    assert (test.statistic, test.df, test.p, test.valid) == (0, 0, None, False)


@pytest.mark.parametrize(
    ("first", "second", "message"),
    [
        ("Y ~ Normal(m, s)", "Y ~ Normal(m, s)\nR ~ any\nobserve Y if R = 1", "ignorable"),
        ("covariate A\nY ~ Normal(m A, s)", "A ~ any\nY ~ Normal(m A, s)", "model 2 includes A"),
        ("A ~ any", "A ~ Normal(m, s)", "a mass in one"),
    ],
)
def test_likelihoods_of_different_records(first, second, message):
    with pytest.raises(InputError, match=message):
        compare(selected(30), first, second)


def test_the_command(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.model").write_text(APART)
    (tmp_path / "b.model").write_text("J ~ any\nK ~ Bernoulli(expit(a + b J))")
    (tmp_path / "d.csv").write_text("J,K,n\n0,0,40\n0,1,20\n1,0,25\n1,1,35\n1,,10\n")
    command = ["compare", "a.model", "b.model", "--data", "d.csv", "--weights", "n"]
    assert main([*command, "--bootstrap", "4"]) == 0
    assert "a.model within b.model" in capsys.readouterr().out
    assert main([*command, "--at", "b=1", "--json"]) == 0
    assert [model["free_parameters"] for model in json.loads(capsys.readouterr().out)["models"]] == [2, 2]
    assert main([*command, "--at", "c=1"]) == 2
