import numpy as np
import pandas as pd
from scipy import special

import symmnar
from symmnar.estimate.data.reading import read_records
from symmnar.estimate.likelihood.observed import Likelihood

NA = np.nan
BINARY = "Y ~ Bernoulli(p)\nobserve Y if R = 1\n"
SELECTION = """covariate A
Y ~ Normal(b0 + tau A, sigma^2)
R ~ Bernoulli(expit(c0 + c1 Y))
observe Y if R = 1"""


def fit(text, columns, targets=(), **options):
    return symmnar.Model(text).fit(pd.DataFrame(columns), targets, **options)


def binary(ones, zeros, missing):
    return symmnar.Data(pd.DataFrame({"Y": [1, 0, NA], "count": [ones, zeros, missing]}), weights="count")


def selected(size, seed=0):
    random = np.random.default_rng(seed)
    arm = random.integers(0, 2, size)
    y = random.normal(1 + 2 * arm, 1.5)
    return pd.DataFrame({"A": arm, "Y": np.where(random.random(size) < special.expit(y - 1), y, NA)})


def objective_at(text, columns, **values):
    """The log-likelihood of a table, and the coordinates at which the parameters have some values."""
    likelihood = Likelihood(symmnar.Model(text).description)
    records, _ = read_records(likelihood.compiler, symmnar.Data(pd.DataFrame(columns)))
    x = np.array([item.position(values[item.name]) for item in likelihood.compiler.space.coordinates], dtype=float)
    return likelihood.of(records), x
