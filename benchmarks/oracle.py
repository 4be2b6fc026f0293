"""`assert_matches` and `export`, beside a hand-written mpmath reference at as many points."""

import random
import subprocess
import sys
import time

import mpmath
import numpy as np
from scipy import special, stats

from symmnar import Model
from symmnar.model import resolve
from symmnar.oracle.export.exporting import export
from symmnar.testing import assert_matches

SURVEY = "Y ~ Bernoulli(p)\nP(R=1 | Y=1) = q1\nP(R=1 | Y=0) = q0"
SELECTION = "Y ~ Normal(mu, sigma^2)\nR ~ Bernoulli(expit(a + b Y))"
Z = np.linspace(-12, 12, 40_001)
FIRST_CALL = f"""
import time
started = time.process_time()
from symmnar.testing import assert_matches
assert_matches(lambda p, q1, q0: p * q1 / (p * q1 + (1 - p) * q0), {SURVEY!r}, "P(Y=1 | R=1)")
print(time.process_time() - started)
"""


def posterior(p, q1, q0):
    return p * q1 / (p * q1 + (1 - p) * q0)


def response_rate(mu, sigma, a, b):
    return np.trapezoid(special.expit(a + b * (mu + sigma * Z)) * np.exp(-Z * Z / 2), Z) / np.sqrt(2 * np.pi)


def response_rate_by_mpmath(mu, sigma, a, b):
    return mpmath.quad(
        lambda y: mpmath.npdf(y, mu, sigma) / (1 + mpmath.exp(-a - b * y)), [-mpmath.inf, mu, mpmath.inf]
    )


# The code under test, its model and expression, the reference, and the number of points.
JOBS = {
    "a posterior": (posterior, SURVEY, "P(Y=1 | R=1)", posterior, 160),
    "a normal log-density": (
        lambda y, mu, sigma: stats.norm.logpdf(y, mu, sigma),
        "Y ~ Normal(mu, sigma^2)",
        "log(f(y))",
        lambda y, mu, sigma: mpmath.log(mpmath.npdf(y, mu, sigma)),
        160,
    ),
    "a gamma tail": (
        lambda y, a, b: stats.gamma.sf(y, a, scale=1 / b),
        "Y ~ Gamma(a, b)",
        "P(Y > y)",
        lambda y, a, b: mpmath.gammainc(a, b * y, regularized=True),
        160,
    ),
    "a selection integral": (response_rate, SELECTION, "P(R=1)", response_rate_by_mpmath, 40),
}


def seconds(work, *arguments):
    started = time.process_time()
    work(*arguments)
    return time.process_time() - started


def by_mpmath(reference, points):
    draw = random.Random(0).random
    with mpmath.workdps(20):
        for _ in range(points):
            reference(*(mpmath.mpf(draw()) for _ in range(reference.__code__.co_argcount)))


def main():
    assert_matches(lambda w: w, "V ~ Bernoulli(w)", "E[V]")  # the imports are timed apart, below
    print("| CPU seconds | `assert_matches` | again | then `export` | mpmath values alone |\n|---|---|---|---|---|")
    for job, (function, text, expression, reference, points) in JOBS.items():
        model = Model(text)
        first, again = (seconds(assert_matches, function, model, expression) for _ in range(2))
        tree = resolve(model.description, model.parse(expression))
        written = seconds(export, model.description, tree, {}, "numpy")
        print(f"| {job} | {first:.3f} | {again:.3f} | {written:.3f} | {seconds(by_mpmath, reference, points):.3f} |")
    cold = float(subprocess.run([sys.executable, "-c", FIRST_CALL], capture_output=True, check=True).stdout)
    print(f"| a posterior in a new process, imports included | {cold:.3f} | | | |")


if __name__ == "__main__":
    main()
