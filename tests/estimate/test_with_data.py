"""`identify` and `sweep` on data."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats

import symmnar
from symmnar.cli import main
from symmnar.errors import LimitError
from symmnar.progress import listening
from tests.estimate.helpers import BINARY, NA, binary, selected

SHIFT = "R ~ Bernoulli(q)\nY | R=1 ~ Normal(m, s)\nY | R=0 ~ shift(like(R=1), delta)\nobserve Y if R = 1"


def test_bounds_from_counts_are_exact():
    found = symmnar.Model(BINARY + "R | Y ~ any").identify("p", data=binary(31, 50, 20))
    assert (found.verdict, found.bounds.lower.end.text, found.bounds.upper.end.text) == (
        "not identified",
        "31/101",
        "51/101",
    )


def test_lack_of_fit_is_reported_and_is_not_infeasibility():
    found = symmnar.Model(BINARY + "R ~ Bernoulli(0.5)").identify("p", data=binary(30, 50, 20))
    assert (found.verdict, found.value.value) == ("identified", pytest.approx(3 / 8))
    assert f"deviance of {2 * (80 * np.log(1.6) + 20 * np.log(0.4)):.3f}" in str(found)


def test_bounds_are_averaged_over_a_covariate():
    frame = pd.DataFrame({"X": [0, 0, 0, 1, 1, 1], "Y": [1, 0, NA] * 2, "n": [10, 20, 10, 30, 15, 15]})
    model = symmnar.Model("covariate X\nX in {0, 1}\nY | X ~ any\nR | Y, X ~ any\nobserve Y if R = 1")
    bounds = model.identify("P(Y=1)", data=frame, weights="n").bounds
    assert (bounds.lower.end.value, bounds.upper.end.value) == pytest.approx((0.4, 0.65))


def test_a_bar_averages_over_the_rows_that_meet_it_and_do_over_all():
    # Y is 1 in 1/4 to 1/2 of the 40 rows with A=1, X=0, and in 1/2 to 3/4 of the 20 with A=1, X=1.
    frame = pd.DataFrame({"A": [1] * 6 + [0] * 6, "X": [0, 0, 0, 1, 1, 1] * 2, "Y": [1, 0, NA] * 4})
    frame["n"] = [10, 20, 10, 10, 5, 5, 4, 4, 2, 10, 10, 10]
    laws = "\nY | A, X ~ any\nR | Y, A, X ~ any\nobserve Y if R = 1"
    model = symmnar.Model("covariate A, X\nA in {0, 1}\nX in {0, 1}" + laws)
    for target, lower in {"P(Y=1 | A=1)": 1 / 3, "P(Y=1 | do(A=1))": 3 / 8}.items():
        bounds = model.identify(target, data=frame, weights="n").bounds
        assert (bounds.lower.end.value, bounds.upper.end.value) == pytest.approx((lower, lower + 1 / 4))


def test_a_formula_names_the_covariate_that_its_value_averages_over():
    model = symmnar.Model("covariate A\nY ~ Normal(m + t A, s)\nR ~ Bernoulli(expit(c A))\nobserve Y if R = 1")
    frame = selected(100)
    found = model.identify("E[Y]", data=frame)
    assert "E[Y] = E[Y | R=1, A]" in str(found)
    assert found.value.value == pytest.approx(frame.groupby("A").Y.transform("mean").mean(), rel=1e-5)


def test_a_continuous_outcome():
    frame, model = selected(100), symmnar.Model(SHIFT + "\n0 <= delta <= 2")
    mean, gone = frame.Y.mean(), frame.Y.isna().mean()
    assert model.identify("E[Y | R=1]", data=frame).value.value == pytest.approx(mean)
    bounds = model.identify("E[Y]", data=frame).bounds
    assert (bounds.lower.end.value, bounds.upper.end.value) == pytest.approx((mean, mean + 2 * gone))


def test_where_the_estimate_and_its_significance_tip(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (frame := selected(100)).to_csv("d.csv")
    (tmp_path / "m.model").write_text(SHIFT)
    mean, gone = frame.Y.mean(), frame.Y.isna().mean()

    def lower_limit(delta):
        variance = frame.Y.var(ddof=0) / frame.Y.count() + delta**2 * gone * (1 - gone) / 100
        return mean + gone * delta - stats.norm.ppf(0.975) * variance**0.5

    options = ["--vary", "delta=-6:0", "--threshold", "1.5", "--data", "d.csv", "--plot", "p.svg", "--json"]
    assert main(["sweep", "m.model", "E[Y]", *options, "--interval", "wald"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert [tip["value"] for tip in found["tipping"]] == pytest.approx([(1.5 - mean) / gone])
    expected = optimize.brentq(lambda delta: lower_limit(delta) - 1.5, -6, 0)
    assert [tip["value"] for tip in found["tipping_lower"]] == pytest.approx([expected])
    assert (tmp_path / "p.svg").stat().st_size > 1000


def test_a_parameter_of_the_likelihood_is_refitted_at_each_value():
    model = symmnar.Model(BINARY + "P(R=1 | Y=1) = q\nP(R=1 | Y=0) = r\nq >= 0.4")
    found = model.sweep("p", "q=0.2:1", threshold=0.4, data=binary(30, 40, 30))
    assert found.heights[0] is None
    assert (found.heights[-1], found.tipping[0].quantity.value) == pytest.approx((0.3, 0.75), abs=1e-6)


def test_weights_need_data(tmp_path, capsys):
    (tmp_path / "m.model").write_text(SHIFT)
    assert main(["identify", str(tmp_path / "m.model"), "--weights", "n"]) == 2
    assert "--data" in capsys.readouterr().err


def test_a_map_has_lines_where_significance_tips(tmp_path):
    model = symmnar.Model("Y ~ Normal(m, 1)\nZ ~ Normal(u + w, 1)")
    frame, half = pd.DataFrame({"Y": [2, 3, 3, 4], "Z": 0}), stats.norm.ppf(0.975) / 2
    found = model.sweep("m + u + 2 w", {"u": (-1, 0), "w": (-0.9, 0)}, threshold=0, data=frame)
    lines = found.to_json()
    assert (lines["tipping_line"], lines["tipping_upper"]) == ((), ())
    assert [u + 2 * w for u, w in lines["tipping_lower"]] == pytest.approx([half - 3] * len(lines["tipping_lower"]))
    assert "It stays above 0 in this range.\nIts lower confidence limit equals 0 along a line" in str(found)
    found.plot(tmp_path / "map.svg")
    assert "lower limit = 0" in (tmp_path / "map.svg").read_text()
    upright = model.sweep("m + u", {"u": (-2.5, 0), "w": (0, 1)}, threshold=0, data=frame).bands["lower"].line
    assert [u for u, _ in upright] == pytest.approx([half - 3] * 13)


def test_jobs_on_data_stop_at_their_time_limit_and_report_their_stages(tmp_path, monkeypatch):
    model, frame, stages = symmnar.Model(SHIFT), selected(100), []
    with pytest.raises(LimitError, match="time limit"):
        model.sweep("E[Y]", "delta=0:1", data=frame, time_limit=1e-3)
    assert model.identify("E[Y]", data=frame, time_limit=1e-3).to_json()["verdict"] == "undecided"
    with listening(stages.append):
        model.fit(frame, at={"delta": 0}, time_limit=100)
    assert {"deriving the likelihood", "starts", "intervals"} <= {stage.label for stage in stages}
    monkeypatch.chdir(tmp_path)  # after the worker started
    frame.to_csv("d.csv")
    found = model.fit("d.csv", at={"delta": 0}, time_limit=100)
    assert found.parameters["m"].estimate == pytest.approx(frame.Y.mean())
