"""Time of the numeric route on typical questions, beside the exact route on the same ones."""

import time
from collections.abc import Callable
from fractions import Fraction
from functools import partial

from symmnar.model import read_model, resolve, scope
from symmnar.routes import exact, numeric
from symmnar.syntax.notation import parse_expression

BAYES = "Y ~ Bernoulli(a)\nP(R=1 | Y=1) = 0.8\nP(R=1 | Y=0) = 0.5"
NORMAL = "Y ~ Normal(3 + a, 4)\nR ~ Bernoulli(Phi(Y - 2))"
FINITE_CHAIN = """Y1 ~ Bernoulli(a)
for t in 2..200:
    Y[t] ~ Bernoulli(0.25 + 0.6 Y[t-1])
    R[t] ~ Bernoulli(0.9 - 0.3 Y[t])"""
NORMAL_CHAIN = "Y1 ~ Normal(a, 1)\nfor t in 2..20:\n    Y[t] ~ Normal(1 + 0.8 Y[t-1], 2)"
QUESTIONS = {
    "rational arithmetic": ("", "0.32/0.62 + a/3"),
    "Bayes inversion": (BAYES, "P(Y=1 | R=1)"),
    "normal tail": (NORMAL, "E[Y | Y > 4]"),
    "probit selection": (NORMAL, "E[Y | R=1]"),
    "200-visit binary chain": (FINITE_CHAIN, "P(Y200=1 | R200=1)"),
    "20-visit normal chain": (NORMAL_CHAIN, "E[Y10 | Y20=3]"),
}


def milliseconds(job: Callable[[dict[str, Fraction]], object]) -> float:
    """The mean of the runs that fit in half a second, after one to warm up. Each is at a new parameter value."""
    job({"a": Fraction(1, 3)})
    start, runs = time.process_time(), 0
    while time.process_time() - start < 0.5:
        job({"a": Fraction(1, runs + 4)})
        runs += 1
    return 1000 * (time.process_time() - start) / runs


def main() -> None:
    print("| question | numeric route, 20 digits (ms) | exact route (ms) |\n|---|---|---|")
    for name, (text, question) in QUESTIONS.items():
        model = read_model(text)
        node = resolve(model, parse_expression(question, scope(model)))
        times = (milliseconds(partial(route.evaluate, model, node)) for route in (numeric, exact))
        print(f"| {name} | " + " | ".join(f"{value:.2f}" for value in times) + " |")


if __name__ == "__main__":
    main()
