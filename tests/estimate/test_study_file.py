"""What a study is, how it is measured and how it is saved. Nothing here fits a model."""

import csv
import json

import numpy as np
import pytest

import symmnar
from symmnar.errors import InputError, SymmnarError
from symmnar.estimate.study.design import read_design
from symmnar.estimate.study.measures import performance
from symmnar.estimate.study.results import ReplicateFit
from symmnar.estimate.study.store import Store
from tests.estimate.studies import write_study


def design(folder, **changes):
    return read_design(write_study(folder, **changes), lambda name: symmnar.load(name).description)


def test_scenarios_are_every_combination(tmp_path):
    found = design(tmp_path, n="[10, 2e1]", scenarios='{ gamma = [0, "1/3"] }')
    assert [tuple(scenario.values.values()) for scenario in found.scenarios] == [
        (0, 10),
        (0, 20),
        ("1/3", 10),
        ("1/3", 20),
    ]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"replicate": "5"}, "s.toml:8:1: .* did you mean replicates"),
        ({"seed": None}, "lacks `seed`"),
        ({"n": "0"}, "s.toml:3:1: `n` must be a whole number"),
        ({"n": "1.500"}, "whole number"),
        ({"n": "\xa05"}, "retype the no-break space"),
        ({"n": "true"}, "whole number"),
        ({"n": "[5, 5]"}, "none twice"),
        ({"n": "1,000"}, r"s.toml:3:\d+: this is not valid TOML"),
        ({"replicates": "1e12"}, "10,000,000 replicates"),
        ({"target": '"E[Y"'}, "s.toml:2:1"),
        ({"scenarios": "{ gama = [1] }"}, "did you mean gamma"),
        ({"scenarios": "{ gamma = [[1]] }"}, "must be a number"),
        ({"scenarios": "{ gamma = [nan] }"}, "not a value"),
        ({"candidates": "{}"}, "name a candidate"),
        ({"candidates": '{ a = "none.model" }'}, "cannot read"),
        ({"candidates": '{ a = { model = "mcar.model", set = 1 } }'}, "at = "),
    ],
)
def test_a_bad_study_file(tmp_path, changes, message):
    with pytest.raises(SymmnarError, match=message):
        design(tmp_path, **changes)


def test_measures(tmp_path):
    estimates, ses = np.array([1.0, 2, 4, 5]), [1, 1, 0.2, 30]
    first = [ReplicateFit(x, se, x - 2 * se, x + 2 * se, aic=x) for x, se in zip(estimates, ses, strict=True)]
    first.append(ReplicateFit(failure="not converged"))
    replicates = [[outcome, ReplicateFit(aic=4.0, failure="target not identified")] for outcome in first]
    found = performance(design(tmp_path).scenarios[0], "a", 0, [0, 1], 2, replicates)
    assert (found.replicates, found.failed, found.failures, found.large_se) == (5, 1, {"not converged": 1}, 1)
    sd = estimates.std(ddof=1)
    assert (found.bias, found.bias_mcse, found.sd, found.rmse) == pytest.approx((1, sd / 2, sd, 3.5**0.5))
    assert found.rmse_mcse == pytest.approx(np.std([1, 0, 4, 9], ddof=1) / 2 / (2 * 3.5**0.5))
    assert (found.coverage, found.width, found.aic_wins) == pytest.approx((0.75, 32.2, 2.5 / 5))


def test_a_batch_is_read_back_whole_or_not_at_all(tmp_path):
    store, batch = Store(tmp_path / "out", design(tmp_path)), [[ReplicateFit(0.1, 0.2, 0.0, 1.0, 3.0)] * 2] * 3
    store.save(0, range(3), batch)
    assert (store.load(0, range(3)), store.load(0, range(2))) == (batch, batch[:2])
    assert (store.load(0, range(4)), store.load(1, range(3))) == (None, None)
    path = tmp_path / "out" / "replicates" / "1-1.json"
    for damaged in (path.read_text()[:50], path.read_text().replace("0.2", '"x"'), "{}", "[[1, 2]]"):
        path.write_text(damaged)
        assert store.load(0, range(3)) is None


def test_a_folder_belongs_to_one_study(tmp_path):
    Store(tmp_path / "out", design(tmp_path))
    Store(tmp_path / "out", design(tmp_path, replicates="500"))
    with pytest.raises(InputError, match=r"different study \(it differs in: seed\)"):
        Store(tmp_path / "out", design(tmp_path, seed="2"))
    with pytest.raises(InputError, match="differs in: interval"):
        Store(tmp_path / "out", design(tmp_path, interval='"wald"'))
    manifest = tmp_path / "out" / "study.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"format": 3}))
    with pytest.raises(InputError, match="format 3"):
        Store(tmp_path / "out", design(tmp_path))
    (tmp_path / "results.csv").write_text("mine")
    with pytest.raises(InputError, match=r"already has a results\.csv"):
        Store(tmp_path, design(tmp_path))


def test_text_in_a_table_stays_text(tmp_path):
    Store(tmp_path / "out", design(tmp_path)).write_table("t.csv", ["@a", "b"], [["=1+1", -1.5]])
    assert list(csv.reader((tmp_path / "out" / "t.csv").read_text().splitlines())) == [["'@a", "b"], ["'=1+1", "-1.5"]]
