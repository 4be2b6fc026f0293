"""Models, correct code for them as people write it, and the same code with a bug planted."""

import math
from typing import NamedTuple

import numpy as np
from scipy import integrate, special, stats

from symmnar import Model

SURVEY = Model("Y ~ Bernoulli(p)\nP(R=1 | Y=1) = q1\nP(R=1 | Y=0) = q0\nobserve Y if R = 1")
HEIGHT = Model("Y ~ Normal(mu, v)")
MIXTURE = Model("Z ~ Bernoulli(w)\nY | Z=1 ~ Normal(m, 1)\nY | Z=0 ~ Normal(0, v)\nlatent Z")
LOGIT = Model("Y ~ Normal(mu, sigma^2)\nR ~ Bernoulli(expit(a + b Y))\nobserve Y if R = 1")
PROBIT = Model("Y ~ Normal(mu, sigma^2)\nR ~ Bernoulli(Phi(a + b Y))\nobserve Y if R = 1")
VISITS = Model("K ~ Poisson(lambda)")
WAITING = Model("T ~ Exponential(r)")
TRIALS = Model("K ~ Binomial(n, p)")


def posterior(p, q_1, q_0):
    return p * q_1 / (p * q_1 + (1 - p) * q_0)


def responsibility(y, w, m, v):
    first = w * stats.norm.pdf(y, m, 1)
    return first / (first + (1 - w) * stats.norm.pdf(y, 0, np.sqrt(v)))


def log_mixture(y, w, m, v):
    return np.logaddexp(np.log(w) + stats.norm.logpdf(y, m), np.log(1 - w) + stats.norm.logpdf(y, 0, np.sqrt(v)))


def response_rate(mu, sigma, a, b):
    def weighted(z):
        return special.expit(a + b * (mu + sigma * z)) * math.exp(-z * z / 2) / math.sqrt(2 * math.pi)

    return integrate.quad(weighted, -np.inf, np.inf)[0]


def over_the_line(mu, sigma, a, b):
    def weighted(y):
        return special.expit(a + b * y) * math.exp(-(((y - mu) / sigma) ** 2) / 2) / (sigma * math.sqrt(2 * math.pi))

    return integrate.quad(weighted, -np.inf, np.inf)[0]


def hermite(nodes):
    z, weights = np.polynomial.hermite_e.hermegauss(nodes)
    return lambda mu, sigma, a, b: special.expit(a + b * (mu + sigma * z)) @ weights / weights.sum()


def on_a_grid(mu, sigma, a, b):
    y = np.linspace(-10, 10, 2001)
    return np.trapezoid(special.expit(a + b * y) * stats.norm.pdf(y, mu, sigma), y)


def respondents_mean(mu, sigma, a, b, sign=1):
    spread = np.sqrt(1 + (b * sigma) ** 2)
    z = (a + b * mu) / spread
    return mu + sign * b * sigma**2 / spread * stats.norm.pdf(z) / stats.norm.cdf(z)


class Code(NamedTuple):
    model: Model
    expression: str
    function: object
    says: str = ""  # what the failure must say


CORRECT = {
    "posterior": Code(SURVEY, "P(Y=1 | R=1)", posterior),
    "one less the posterior": Code(SURVEY, "P(Y=0 | R=1)", lambda p, q1, q0: 1 - posterior(p, q1, q0)),
    "normal by math": Code(
        HEIGHT, "f(y)", lambda y, mu, v: math.exp(-((y - mu) ** 2) / (2 * v)) / math.sqrt(2 * math.pi * v)
    ),
    "responsibility": Code(MIXTURE, "P(Z=1 | Y=y)", responsibility),
    "log mixture": Code(MIXTURE, "log(f(y))", log_mixture),
    "logit by quad": Code(LOGIT, "P(R=1)", response_rate),
    "one less a logistic": Code(LOGIT, "P(R=0 | Y=y)", lambda y, a, b: 1 - 1 / (1 + np.exp(-a - b * y))),
    "log of a logistic": Code(LOGIT, "log(P(R=1 | Y=y))", lambda y, a, b: np.log(special.expit(a + b * y))),
    "Mills ratio": Code(PROBIT, "E[Y | R=1]", respondents_mean),
    "Poisson by factorial": Code(
        VISITS, "P(K=k)", lambda k, lambda_: lambda_**k * math.exp(-lambda_) / math.factorial(k)
    ),
    "one less an exponential": Code(WAITING, "P(T <= t)", lambda t, r: 1 - np.exp(-r * t)),
    "binomial by comb": Code(TRIALS, "P(K=k)", lambda k, n, p: math.comb(n, k) * p**k * (1 - p) ** (n - k)),
}

BUGS = {
    "no denominator": Code(SURVEY, "P(Y=1 | R=1)", lambda p, q1, q0: p * q1, "joint-for-conditional"),
    "inverted": Code(SURVEY, "P(Y=1 | R=1)", lambda p, q1, q0: q1, "inverted-conditional"),
    "no prior": Code(SURVEY, "P(Y=1 | R=1)", lambda p, q1, q0: q1 / (p * q1 + (1 - p) * q0), "dropped-factor"),
    "swapped rates": Code(SURVEY, "P(Y=1 | R=1)", lambda p, q1, q0: posterior(p, q0, q1)),
    "error of 1e-5": Code(SURVEY, "P(Y=1 | R=1)", lambda p, q1, q0: posterior(p, q1, q0) * (1 + 1e-5), "1.00001 times"),
    "epsilon in a denominator": Code(SURVEY, "P(Y=1 | R=1)", lambda p, q1, q0: p * q1 / (p * q1 + (1 - p) * q0 + 1e-9)),
    "variance as scale": Code(HEIGHT, "f(y)", lambda y, mu, v: stats.norm.pdf(y, mu, v), "sd-for-variance"),
    "no 2 pi": Code(HEIGHT, "log(f(y))", lambda y, mu, v: -((y - mu) ** 2) / (2 * v) - np.log(v) / 2, "by 0.9189385"),
    "floored density": Code(HEIGHT, "f(y)", lambda y, mu, v: np.maximum(stats.norm.pdf(y, mu, v**0.5), 1e-300)),
    "log of a density": Code(HEIGHT, "log(f(y))", lambda y, mu, v: np.log(stats.norm.pdf(y, mu, v**0.5)), "tail"),
    "one less the cdf": Code(HEIGHT, "P(Y > y)", lambda y, mu, v: 1 - stats.norm.cdf(y, mu, v**0.5), "tail"),
    "clipped score": Code(
        HEIGHT, "P(Y <= y)", lambda y, mu, v: special.ndtr(np.clip((y - mu) / v**0.5, -8, 8)), "clip"
    ),
    "NaN in a corner": Code(
        MIXTURE, "P(Z=1 | Y=y)", lambda y, w, m, v: np.where(w > 0.99, np.nan, responsibility(y, w, m, v)), "nan"
    ),
    "largest component": Code(
        MIXTURE,
        "log(f(y))",
        lambda y, w, m, v: np.maximum(
            np.log(w) + stats.norm.logpdf(y, m), np.log1p(-w) + stats.norm.logpdf(y, 0, v**0.5)
        ),
    ),
    "mean plugged in": Code(LOGIT, "P(R=1)", lambda mu, sigma, a, b: special.expit(a + b * mu), "plugged-in-mean"),
    "ten nodes": Code(LOGIT, "P(R=1)", hermite(10)),
    "grid misses the peak": Code(LOGIT, "P(R=1)", on_a_grid),
    "quad misses the peak": Code(LOGIT, "P(R=1)", over_the_line, "miss the peak"),
    "sign of a slope": Code(LOGIT, "P(R=1)", lambda mu, sigma, a, b: response_rate(mu, sigma, a, -b), "sign of b"),
    "integral off by 1e-5": Code(LOGIT, "P(R=1)", lambda mu, sigma, a, b: response_rate(mu, sigma, a, b) * (1 - 1e-5)),
    "clipped chance": Code(LOGIT, "P(R=1 | Y=y)", lambda y, a, b: np.maximum(special.expit(a + b * y), 1e-15), "clip"),
    "sign of the bias": Code(PROBIT, "E[Y | R=1]", lambda mu, sigma, a, b: respondents_mean(mu, sigma, a, b, -1)),
    "no attenuation": Code(PROBIT, "P(R=1)", lambda mu, sigma, a, b: special.ndtr(a + b * mu), "plugged-in-mean"),
    "gamma of k": Code(VISITS, "log(P(K=k))", lambda k, lam: k * np.log(lam) - lam - special.gammaln(k)),
    "strict for weak": Code(VISITS, "P(K >= k)", lambda k, lam: stats.poisson.sf(k, lam)),
    "rate as scale": Code(WAITING, "f(t)", lambda t, r: stats.expon.pdf(t, scale=r)),
    "no coefficient": Code(TRIALS, "P(K=k)", lambda k, n, p: p**k * (1 - p) ** (n - k)),
    "single precision": Code(TRIALS, "log(P(K=k))", lambda k, n, p: stats.binom.logpmf(k, n, np.float32(p))),
}

# Each family's model, and its SciPy distribution with the arguments that it takes.
FAMILIES = {
    "Normal(mu, sigma^2)": lambda f: lambda y, mu, sigma: getattr(stats.norm, f)(y, mu, sigma),
    "Uniform(a, b)": lambda f: lambda y, a, b: getattr(stats.uniform, f)(y, a, b - a),
    "Exponential(r)": lambda f: lambda y, r: getattr(stats.expon, f)(y, scale=1 / r),
    "Gamma(a, r)": lambda f: lambda y, a, r: getattr(stats.gamma, f)(y, a, scale=1 / r),
    "Beta(a, b)": lambda f: lambda y, a, b: getattr(stats.beta, f)(y, a, b),
    "Bernoulli(p)": lambda f: lambda y, p: getattr(stats.bernoulli, f.replace("pdf", "pmf"))(y, p),
    "Binomial(n, p)": lambda f: lambda y, n, p: getattr(stats.binom, f.replace("pdf", "pmf"))(y, n, p),
    "Poisson(m)": lambda f: lambda y, m: getattr(stats.poisson, f.replace("pdf", "pmf"))(y, m),
}
METHODS = {"pdf": "f(y)", "logpdf": "log(f(y))", "cdf": "P(Y <= y)", "sf": "P(Y > y)"}
