"""The exact route on chains and on small links, beside SymPy's own ways of doing the same."""

import time
from fractions import Fraction

import sympy
from sympy import stats

from symmnar.model import read_model, resolve, scope
from symmnar.routes import exact
from symmnar.routes.exact.algebra import is_zero
from symmnar.syntax.notation import parse_expression

SCREENING = "D ~ Bernoulli(p)\nP(T=1 | D=1) = s\nP(T=1 | D=0) = c"


def seconds(work, repeats=1):
    started = time.process_time()
    for index in range(repeats):
        work(index)
    return (time.process_time() - started) / repeats


def asking(text, query):
    description = read_model(text)
    node = resolve(description, parse_expression(query, scope(description)))
    return lambda **at: exact.evaluate(description, node, at)


def chain(length, a, b, c, d):
    """The chance that every visit is attended, by symmnar and by a forward recursion in SymPy."""
    text = f"Y1 ~ Bernoulli(1/2)\nfor t in 2..{length}:\n  Y[t] ~ Bernoulli({a} + {b} Y[t-1])\n"
    ask = asking(
        text + f"  R[t] ~ Bernoulli({c} - {d} Y[t])", "P(" + ", ".join(f"R{t}=1" for t in range(2, length + 1)) + ")"
    )

    def forward(_):
        off = on = sympy.Rational(1, 2)
        for _ in range(length - 1):
            rises = off * a + on * (a + b)
            off, on = sympy.expand((off + on - rises) * c), sympy.expand(rises * (c - d))

    return seconds(lambda _: ask()), seconds(forward)


def screening():
    ask = asking(SCREENING, "P(D=1 | T=1)")

    def by_stats(index):
        ill, sick, well = (stats.Bernoulli(name, sympy.Rational(1, index + 2 + k)) for k, name in enumerate("DSC"))
        stats.P(sympy.Eq(ill, 1), sympy.Eq(ill * sick + (1 - ill) * well, 1))

    def new_point(index):
        ask(p=Fraction(1, index + 2), s=Fraction(1, index + 3), c=Fraction(1, index + 4))

    return seconds(new_point, 300), seconds(by_stats, 10)


def truncated_mean():
    ask, y = asking("Y ~ Normal(3, 4)", "E[Y | Y > 4]"), stats.Normal("Y", 3, 2)
    return seconds(lambda _: ask()), seconds(lambda _: stats.E(y, y > 4))


def rational_identity():
    p, s, c = sympy.symbols("p s c", real=True)
    claims = [p * s / (p * s + k * c * (1 - p)) - 1 / (1 + k * c * (1 / p - 1) / s) for k in range(2, 102)]
    return seconds(lambda k: is_zero(claims[k]), 100), seconds(lambda k: sympy.simplify(claims[k]), 10)


def main():
    rows = [
        ("200 visits, numbers", "forward recursion", chain(200, *(sympy.Rational(k, 10) for k in (3, 5, 9, 3)))),
        ("12 visits, 4 symbols", "forward recursion", chain(12, *sympy.symbols("a b c d"))),
        ("Bayes' rule at a new point", "sympy.stats", screening()),
        ("A truncated normal mean", "sympy.stats", truncated_mean()),
        ("Proving a rational identity", "simplify", rational_identity()),
    ]
    print("| job | symmnar (ms) | SymPy (ms) | by |\n|---|---:|---:|---|")
    for job, peer, (ours, theirs) in rows:
        print(f"| {job} | {1000 * ours:.2f} | {1000 * theirs:.0f} | {peer} |")


if __name__ == "__main__":
    main()
