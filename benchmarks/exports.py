"""Exported code against formulas written by hand in mpmath, at seeded points of which most are extreme.

`python -m benchmarks.exports [numpy|r] [POINTS] [TEXT]` counts the results that are right to 1e-7, NaN and wrong.
"""

import math
import random
import sys
from collections import Counter
from functools import cache

import mpmath
from mpmath import exp, log, mpf, ncdf, npdf, psi

from symmnar import Model
from symmnar.errors import SymmnarError
from symmnar.model import resolve
from symmnar.oracle.export.exporting import export
from symmnar.oracle.export.running import run_numpy, run_r

DIGITS = 400
NORMAL, EXPONENTIAL, GAMMA = "Y ~ Normal(m, s^2)", "Y ~ Exponential(r)", "Y ~ Gamma(a, r)"
BETA, POISSON, BINOMIAL = "Y ~ Beta(a, b)", "Y ~ Poisson(r)", "Y ~ Binomial(n, p)"
MIXTURE = "Z ~ Bernoulli(p)\nY | Z=1 ~ Normal(m, 1)\nY | Z=0 ~ Normal(0, 1)"
PROBIT = f"{NORMAL}\nR ~ Bernoulli(Phi(Y))"
LOGIT = f"{NORMAL}\nR ~ Bernoulli(expit(Y))"


class Draw(random.Random):
    def size(self, least=-8, most=6):
        return self.uniform(0.2, 3) if self.random() < 0.3 else 10 ** self.uniform(least, most)

    def signed(self, *powers):
        return self.choice((1, -1)) * self.size(*powers)

    def chance(self):
        small = self.size(-14, 0) / 3.1
        return self.choice((small, 1 - small))

    def count(self, most=4):
        return float(round(10 ** self.uniform(-0.5, most)))


def normal(d):
    m, s = d.signed(-3, 4), d.size(-4, 3)
    c = m + s * d.signed(-6, 3)
    return {"m": m, "s": s, "c": c, "d": c + max(s * d.size(-9, 2), 1e-13 * abs(c))}


def rates(d):
    r = d.size()
    return {
        "r": r,
        "a": d.size(-4, 4),
        "c": d.size(-12, 3.5) / r,
        "t": r * d.signed(-12, 1),
        "u": r * (1 + d.size(-12, 1)),
    }


def shapes(d):
    return {"a": d.size(-6, 3), "b": d.size(-6, 3), "c": d.chance()}


def counts(d):
    n, p = d.count(9), d.chance()
    k = min(n, max(0.0, float(round(n * p + d.signed(-1, 1.5) * math.sqrt(n * p * (1 - p) + 1)))))
    return {"n": n, "p": p, "k": k, "r": n * p + d.size(-12, 0)}


def few(d):
    return {"n": d.count(2.5), "k": d.count(2), "p": d.chance(), "r": d.size(-12, 3), "x": 1 + d.signed(-12, 0.5)}


def mixed(d):
    return {"p": d.chance(), "m": d.signed(-10, 3), "c": d.signed(-3, 6)}


def moderate(d):
    return {"m": d.signed(-2, 2), "s": d.size(-3, 1)}


def between(c, d, m, s):
    """The mass, and the mean and variance in standard units."""
    a, b = (c - m) / s, (d - m) / s
    mass = ncdf(-a) - ncdf(-b) if a > 0 else ncdf(b) - ncdf(a)
    mean = (npdf(a) - npdf(b)) / mass
    return mass, mean, 1 + (a * npdf(a) - b * npdf(b)) / mass - mean**2


def hazard(z):
    return npdf(z) / ncdf(-z)


def head(a, x):
    return x**a * exp(-x) * mpmath.hyp1f1(1, a + 1, x, maxterms=10**6) / mpmath.gamma(a + 1)


def tail(a, x):
    return 1 - head(a, x) if x < a + 200 else mpmath.gammainc(a, x, regularized=True)


def beta_head(a, b, x):
    if x > 0.9 and (1 - x) * a < 300:
        return 1 - beta_head(b, a, 1 - x)
    return x**a * (1 - x) ** b * mpmath.hyp2f1(a + b, 1, a + 1, x, maxterms=10**6) / (a * mpmath.beta(a, b))


def binomial(k, n, p):
    return mpmath.binomial(n, k) * p**k * (1 - p) ** (n - k)


def posterior(c, m, p):
    return p * npdf(c, m) / (p * npdf(c, m) + (1 - p) * npdf(c))


@cache
def weighted(m, s, power):
    with mpmath.workdps(20):
        ends = [m + s * z for z in (-14, -6, -2, 2, 6, 10, 14, 24)]
        scale = 1 + exp(-m)
        return (
            mpmath.quad(
                lambda y: y**power * scale * npdf(y, m, s) / (1 + exp(-y)),
                sorted({*ends, 0} if abs(m) < 14 * s else ends),
            )
            / scale
        )


def slope(function, x):
    return mpmath.diff(function, x, h=mpf(10) ** -100)


# The model, the question, its points, and its value. None stands for a point at which it has none.
JOBS = [
    (NORMAL, "P(c < Y < d)", normal, lambda c, d, m, s: between(c, d, m, s)[0]),
    (NORMAL, "log(P(c < Y < d))", normal, lambda c, d, m, s: log(between(c, d, m, s)[0])),
    (NORMAL, "E[Y | c < Y < d]", normal, lambda c, d, m, s: m + s * between(c, d, m, s)[1]),
    (NORMAL, "Var(Y | c < Y < d)", normal, lambda c, d, m, s: s**2 * between(c, d, m, s)[2]),
    (NORMAL, "d/dm log(P(c < Y < d))", normal, lambda c, d, m, s: between(c, d, m, s)[1] / s),
    (NORMAL, "Var(Y | Y > c)", normal, lambda c, m, s: s**2 * (1 - slope(hazard, (c - m) / s))),
    (NORMAL, "E[max(Y - c, 0)]", normal, lambda c, m, s: s * npdf((c - m) / s) + (m - c) * ncdf(m, c, s)),
    (NORMAL, "d/ds log(P(Y > c))", normal, lambda c, m, s: hazard((c - m) / s) * (c - m) / s**2),
    (NORMAL, "Var(exp(Y))", normal, lambda m, s: (exp(s**2) - 1) * exp(2 * m + s**2)),
    (PROBIT, "E[Y | R=1]", normal, lambda m, s: m + s**2 * hazard(-m / (1 + s**2) ** 0.5) / (1 + s**2) ** 0.5),
    (EXPONENTIAL, "E[Y | Y < c]", rates, lambda c, r: 1 / r - c / (exp(r * c) - 1)),
    (EXPONENTIAL, "Var(Y | Y < c)", rates, lambda c, r: 1 / r**2 - (c / 2 / mpmath.sinh(r * c / 2)) ** 2),
    (EXPONENTIAL, "E[exp(t Y)]", rates, lambda r, t: r / (r - t) if t < r else None),
    (
        f"{EXPONENTIAL}\nX ~ Exponential(u)",
        "P(X + Y > c)",
        rates,
        lambda c, r, u: (u * exp(-r * c) - r * exp(-u * c)) / (u - r),
    ),
    ("Y ~ Uniform(0, c)", "E[exp(t Y)]", rates, lambda c, t: (exp(t * c) - 1) / (t * c)),
    ("Y ~ Gamma(8, r)", "P(Y < c)", rates, lambda c, r: head(8, r * c)),
    (GAMMA, "log(P(Y > c))", rates, lambda a, c, r: log(tail(a, r * c))),
    (GAMMA, "E[Y | Y < c]", rates, lambda a, c, r: a / r * head(a + 1, r * c) / head(a, r * c)),
    (GAMMA, "E[Y - c | Y > c]", rates, lambda a, c, r: a / r * tail(a + 1, r * c) / tail(a, r * c) - c),
    (GAMMA, "E[1/Y]", rates, lambda a, r: r / (a - 1) if a > 1 else None),
    (GAMMA, "d/da log(f(Y=c))", rates, lambda a, c, r: log(r * c) - psi(0, a)),
    (BETA, "P(Y > c)", shapes, lambda a, b, c: beta_head(b, a, 1 - c)),
    (BETA, "log(f(Y=c))", shapes, lambda a, b, c: log(c ** (a - 1) * (1 - c) ** (b - 1) / mpmath.beta(a, b))),
    (BETA, "E[log(Y)]", shapes, lambda a, b: psi(0, a) - psi(0, a + b)),
    ("Y ~ Beta(5, b)", "P(Y < c)", shapes, lambda b, c: beta_head(mpf(5), b, c)),
    (POISSON, "P(Y = k)", counts, lambda k, r: r**k * exp(-r) / mpmath.factorial(k)),
    (POISSON, "P(Y > k)", few, lambda k, r: head(k + 1, r)),
    (POISSON, "Var(Y | Y > 0)", few, lambda r: (r + r**2) / (1 - exp(-r)) - (r / (1 - exp(-r))) ** 2),
    (BINOMIAL, "P(Y = k)", counts, binomial),
    (BINOMIAL, "P(Y >= 2)", few, lambda n, p: sum(binomial(j, n, p) for j in range(2, int(n) + 1))),
    (BINOMIAL, "P(Y <= k)", few, lambda k, n, p: sum(binomial(j, n, p) for j in range(int(min(k, n)) + 1))),
    (MIXTURE, "P(Z=1 | Y=c)", mixed, posterior),
    (MIXTURE, "d/dp log(f(Y=c))", mixed, lambda c, m, p: (npdf(c, m) - npdf(c)) / (p * npdf(c, m) + (1 - p) * npdf(c))),
    (POISSON, r"\sum_{j=3}^n j", few, lambda n: sum(range(3, int(n) + 1))),
    (POISSON, r"\sum_{j=k}^n j x^j", few, lambda k, n, x: sum(j * x**j for j in range(int(k), int(n) + 1))),
    (LOGIT, "P(R=1)", moderate, lambda m, s: weighted(m, s, 0)),
    (
        LOGIT,
        "Var(Y | R=1)",
        moderate,
        lambda m, s: weighted(m, s, 2) / weighted(m, s, 0) - (weighted(m, s, 1) / weighted(m, s, 0)) ** 2,
    ),
]


def outcome(result, truth):
    if math.isnan(result):
        return "right" if truth is None else "NaN"
    is_right = truth is not None and math.isclose(result, float(truth), rel_tol=1e-7, abs_tol=1e-300)
    return "right" if is_right else "wrong"


def measure(job, target, count):
    text, question, draw, reference = job
    model, source = Model(text), Draw(0)
    try:
        code = export(model.description, resolve(model.description, model.parse(question)), {}, target)
    except SymmnarError:
        return Counter(refused=count)
    points = [draw(source) for _ in range(count)]
    columns = [[point[name] for point in points] for name in code.details.arguments]
    results = (run_numpy if target == "numpy" else run_r)(code, columns)
    with mpmath.workdps(DIGITS):
        truths = [reference(*map(mpf, values)) for values in zip(*columns, strict=True)]
    return Counter(map(outcome, results, truths))


def main(target="numpy", count=50, text=""):
    kinds, total = ("right", "NaN", "wrong", "refused"), Counter()
    print(f"| {target} | {' | '.join(kinds)} |\n|---|---|---|---|---|")
    for job in (job for job in JOBS if text in job[0] + job[1]):
        total += (found := measure(job, target, int(count)))
        print(f"| {job[0].splitlines()[-1]}: {job[1]} | {' | '.join(str(found[kind]) for kind in kinds)} |", flush=True)
    print(f"| all | {' | '.join(str(total[kind]) for kind in kinds)} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
