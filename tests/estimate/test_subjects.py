import numpy as np
import pandas as pd
import pytest

import symmnar
from symmnar.errors import InputError

SHARED = symmnar.Model("covariate week\nU ~ Normal(m, 1)\nlatent U\nY ~ Normal(U + b week, 1)")


def visits(heading, subjects=12):
    y = np.random.default_rng(0).normal(size=3 * subjects)
    return pd.DataFrame({heading: np.arange(subjects).repeat(3) + 101, "week": [0, 1, 2] * subjects, "Y": y})


@pytest.mark.parametrize(("heading", "subjects"), [("Patient ID", 4), ("mouseId", 4), ("id", 4), ("Proband", 12)])
def test_rows_that_repeat_a_subject_under_a_latent_effect_are_refused(tmp_path, heading, subjects):
    visits(heading, subjects).to_csv(tmp_path / "long.csv", index=False)
    with pytest.raises(InputError, match=rf"long.csv:3:1: {heading} 101 has more than one row.*Y1, Y2"):
        SHARED.fit(tmp_path / "long.csv")
    with pytest.raises(InputError, match="more than one row"):
        SHARED.fit(visits(heading, subjects))


def test_other_repeats_are_not_subjects():
    frame = visits("id")
    for table in (frame.assign(id=range(36)), visits("acid", 4), frame.drop(columns="id")):
        assert SHARED.fit(table).n == len(table)
    assert symmnar.Model("Y ~ Normal(m, v)").fit(frame).n == 36
