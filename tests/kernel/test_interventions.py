"""`do()` by both routes, against the truncated factorisation in plain fractions and against hand calculations."""

import random
from fractions import Fraction
from itertools import product
from math import prod

import pytest

from symmnar.errors import InputError, Undefined
from symmnar.kernel import answer
from symmnar.model import open_names, read_model, read_question, resolve
from symmnar.routes import exact, numeric
from symmnar.routes.exact import algebra
from symmnar.syntax.notation import parse_expression

DOSE = "S ~ Bernoulli(1/4)\nT ~ Bernoulli(1/5 + 2 S/5)\nW ~ Normal(3 T - 4 S, 1)"
LINEAR = "U ~ Normal(m, 1)\nT ~ Normal(U, 1)\nW ~ Normal(b T + 3 U, 1)"
PAIR = "(U, T) ~ Normal([0, 1], [[1, 1/2], [1/2, 1]])\nW = U + T\nV ~ Normal(T, 1)"
MIXTURE = """S ~ Bernoulli(1/2)
D in {1, 2, 3}
D | S=0 ~ Categorical({1: 1/2, 2: 1/4, 3: 1/4})
D | S=1 ~ Categorical({1: 1/5, 2: 1/5, 3: 3/5})
W | S, D=1 ~ shift(like(D>=2), 1)
W | D=2 ~ Normal(0, 1)
W | D=3 ~ Normal(8, 1)"""


def asked(text, question):
    model = read_model(text)
    return model, resolve(model, read_question(model, question))


def random_network(rng):
    """The text of a model of binary variables, and a function from settings to its joint law under them."""
    names, tables, lines = ["A", "B", "C", "D", "G"], {}, []
    for place, name in enumerate(names):
        parents = rng.sample(names[:place], min(place, rng.randint(1, 3)))
        tables[name] = parents, {key: Fraction(rng.randint(1, 9), 10) for key in product((0, 1), repeat=len(parents))}
        for key, p in tables[name][1].items():
            given = ", ".join(f"{parent}={value}" for parent, value in zip(parents, key, strict=True))
            lines.append(f"P({name}=1{' | ' * bool(given)}{given}) = {p}")

    def chance(name, point, settings):
        parents, rows = tables[name]
        p = settings.get(name, rows[tuple(point[parent] for parent in parents)])
        return p if point[name] else 1 - p

    points = [dict(zip(names, row, strict=True)) for row in product((0, 1), repeat=len(names))]
    return "\n".join(lines), lambda settings: [(x, prod(chance(n, x, settings) for n in names)) for x in points]


@pytest.mark.parametrize("seed", range(12))
def test_both_routes_give_the_truncated_factorisation(seed):
    rng = random.Random(seed)
    text, law = random_network(rng)
    outcome, seen, *others = rng.sample("ABCDG", 5)
    settings = {name: rng.randint(0, 1) for name in others[: rng.randint(1, 2)]}
    kept = [(point, p) for point, p in law(settings) if point[seen]]
    expected = sum(p * (point[outcome] + point[others[0]]) for point, p in kept) / sum(p for _, p in kept)
    expected -= sum(p for point, p in law({others[2]: 1}) if point[outcome])
    do = ", ".join(f"{name}={value}" for name, value in settings.items())
    question = f"E[{outcome} + {others[0]} | do({do}), {seen}=1] - P({outcome}=1 | do({others[2]}=1))"
    model, node = asked(text, question)
    assert exact.evaluate(model, node) == expected == numeric.evaluate(model, node).exact


@pytest.mark.parametrize(
    ("text", "question", "expected"),
    [
        (DOSE, "E[W | do(T=1)]", "2"),
        (DOSE, "E[W | T=1]", "1"),
        (DOSE, "E[W | do(t)]", "3 t - 1"),
        (DOSE, "E[E[W | do(T)]]", "3 (3/10) - 1"),
        (DOSE, "sum_{T} E[W | do(T)]", "1"),
        (DOSE, "E[S | do(W=5)]", "1/4"),
        (DOSE, "E[P(T=1 | S) | do(T=0)]", "3/10"),
        (DOSE + "\neffect = E[W | do(T=1)] - E[W | do(T=0)]", "effect", "3"),
        (LINEAR, "d/dt (E[W | do(T=t)])", "b"),
        (LINEAR, "Var(W | do(T=0))", "10"),
        (LINEAR, "E[U | do(T=0), W=1]", "m + 3 (1 - 3 m)/10"),
        (PAIR, "E[V | do(T=4)]", "4"),
        (PAIR, "E[W | do(T=4, U=1)]", "5"),
        (MIXTURE, "E[W | do(D=1)]", "1 + (4 + 6)/2"),
        (MIXTURE, "E[W | do(D=1, S=1)]", "1 + 6"),
        ("random U, T\nW ~ Poisson(exp(T))", "E[W | do(T=0)]", "1"),
        ("covariate T, S\nW ~ Normal(T + b S, 1)", "E[W | do(T=2)]", "2 + b S"),
        ("G ~ Categorical({low: 0.3, high: 0.7})\nW ~ Poisson(1 + 1[G=high])", "E[W | do(G=high)]", "2"),
        ("T ~ Bernoulli(1/2)\nW ~ Bernoulli(q T)\nknown P(W=1 | do(T=1)) = 0.4", "E[W]", "1/5"),
    ],
)
def test_answers_by_hand(text, question, expected):
    model, node = asked(text, question)
    assert algebra.is_zero(answer(model, node).exact - exact.evaluate(model, parse_expression(expected)))


@pytest.mark.parametrize(
    ("text", "question", "error", "cause"),
    [
        (PAIR, "E[W | do(T=4)]", InputError, "whether T causes U"),
        ("random U, T\nW = U + T", "E[W | do(T=4)]", InputError, "whether T causes U"),
        (DOSE, "E[W | do(T=2)]", Undefined, "it takes {0, 1}"),
        ("K ~ Poisson(2)\nW ~ Binomial(K, 1/2)", "E[W | do(K=1/2)]", Undefined, "whole values"),
        ("U ~ Beta(2, 2)\nW ~ Bernoulli(U)", "E[W | do(U=2)]", Undefined, "from 0 to 1"),
        (DOSE, "E[W | do(T=1), T=0]", Undefined, "probability zero"),
    ],
)
@pytest.mark.parametrize("route", [exact, numeric])
def test_both_routes_refuse(route, text, question, error, cause):
    with pytest.raises(error, match=cause):
        route.evaluate(*asked(text, question))


@pytest.mark.parametrize(
    ("text", "question", "cause"),
    [
        (DOSE, "E[W | do(T=S)]", "not random"),
        (DOSE, "E[W | do(T=1, T=0)]", "twice"),
        (DOSE, "E[W | do(T > 0)]", "one value"),
        (DOSE, "P(do(T=1))", "after the bar"),
        (DOSE, "E[W | do(K=1)]", "no variable K"),
        ("T ~ any\nW | do(T=1) ~ Normal(0, 1)", "E[W]", "plain bar"),
    ],
)
def test_what_is_no_setting_is_an_error(text, question, cause):
    with pytest.raises(InputError, match=cause):
        asked(text, question)


def test_what_only_the_set_variable_rests_on_is_not_left_open():
    text = "covariate Z\nT ~ Bernoulli(expit(c Z))\nW ~ Normal(b T, 1)"
    assert open_names(*asked(text, "E[W | do(T=1)]")) == {"b"}
    assert open_names(*asked(text, "E[W - E[T] | do(T=1)]")) == {"b", "c", "Z"}
