import math
import random
from fractions import Fraction as F

import pytest

from symmnar.model import read_model
from symmnar.syntax.notation import rational_value, to_plain
from tests.model.listing import joint


def conditional(text, outcome, event, **fixed):
    """The law of the outcome given an event on D and fixed values of other variables."""
    law = joint(text, outcome, "D", *fixed)
    kept = {key: p for key, p in law.items() if event(key[1]) and key[2:] == tuple(fixed.values())}
    return {y: sum(p for key, p in kept.items() if key[0] == y) / sum(kept.values()) for y in {key[0] for key in kept}}


def dropout(seed, form, reference):
    draw = random.Random(seed)
    p = [F(draw.randint(1, 9), 20) for _ in range(12)]
    if form == "pattern-mixture":
        first = f"P(D=1) = {p[0]}\nP(D=2) = {p[1]}\nY1 ~ Bernoulli({p[2]} + D/6)"
    else:
        first = f"Y1 ~ Bernoulli({p[0]})\nP(D=1 | Y1) = {p[1]} + Y1/9\nP(D=2 | Y1) = {p[2]} (1 - Y1/2)"
    return (
        f"D in {{1, 2, 3}}\n{first}\nY2 | D=3 ~ Bernoulli({p[3]} + {p[4]} Y1)\n"
        f"Y2 | D=2 ~ Binomial(2, {p[5]} + {p[6]} Y1)\nY2 | D=1 ~ {reference}"
    )


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("form", ["selection", "pattern-mixture"])
@pytest.mark.parametrize(("reference", "event"), [("D=3", lambda d: d == 3), ("D>=2", lambda d: d >= 2)])
def test_like_is_the_law_given_the_event_and_the_other_parents(seed, form, reference, event):
    text = dropout(seed, form, f"like({reference})")
    for y1 in (0, 1):
        assert conditional(text, "Y2", lambda d: d == 1, Y1=y1) == conditional(text, "Y2", event, Y1=y1)


@pytest.mark.parametrize(
    ("departure", "expected"),
    [
        ("shift(like(D>=2), 1/2)", lambda law: {y + F(1, 2): p for y, p in law.items()}),
        ("scale(shift(like(D>=2), 1), -3)", lambda law: {-3 * (y + 1): p for y, p in law.items()}),
        ("tilt(like(D>=2), 0.7)", lambda law: {y: p * math.exp(0.7 * y) for y, p in law.items()}),
        ("tilt(scale(like(D>=2), 2), 0.7)", lambda law: {2 * y: p * math.exp(1.4 * y) for y, p in law.items()}),
    ],
)
def test_departures_from_a_mixture(departure, expected):
    text = dropout(7, "selection", departure)
    weights = expected(conditional(text, "Y2", lambda d: d >= 2, Y1=1))
    law = {y: weight / sum(weights.values()) for y, weight in weights.items()}
    assert conditional(text, "Y2", lambda d: d == 1, Y1=1) == pytest.approx(law)


def test_a_reference_arm():
    text = (
        "A ~ Bernoulli(1/2)\nX ~ Bernoulli(1/3)\nD ~ Bernoulli(1/2 + A/4)\nY | D=1 ~ Bernoulli(1/10 + A/5 + X/2)\n"
        "Y | D=0, A=0 ~ like(D=1)\nY | D=0, A=1 ~ like(A=0)"
    )
    assert conditional(text, "Y", lambda d: d == 0, A=1, X=1) == {0: F(4, 10), 1: F(6, 10)}


def test_the_reference_may_have_cases_of_its_own():
    text = (
        "X ~ Bernoulli(1/3)\nD ~ Bernoulli(1/2)\nP(Y=1 | D=1, X=0) = 1/5\nP(Y=1 | D=1, X=1) = 1/7\nY | D=0 ~ like(D=1)"
    )
    assert [conditional(text, "Y", lambda d: d == 0, X=x)[1] for x in (0, 1)] == [F(1, 5), F(1, 7)]


def test_a_tilted_table():
    text = "D ~ Bernoulli(1/2)\nY | D=1 ~ Categorical({0: 1/2, 3: 1/2})\nY | D=0 ~ tilt(like(D=1), log(2))"
    assert conditional(text, "Y", lambda d: d == 0) == pytest.approx({0: 1 / 9, 3: 8 / 9})


@pytest.mark.parametrize(
    ("departure", "family", "arguments"),
    [
        ("shift(Normal(m, v), d)", "Normal", ["m + d", "v"]),
        ("scale(Normal(m, v), d)", "Normal", ["d*m", "d^2*v"]),
        ("tilt(Normal(m, v), d)", "Normal", ["m + d*v", "v"]),
        ("tilt(Poisson(m), d)", "Poisson", ["m*exp(d)"]),
        ("tilt(Gamma(a, b), d)", "Gamma", ["a", "b - d"]),
        ("scale(Exponential(b), d)", "Exponential", ["b/d"]),
        ("shift(Uniform(0, b), d)", "Uniform", ["d", "b + d"]),
    ],
)
def test_a_closed_family_needs_no_helper(departure, family, arguments):
    (factor,) = read_model(f"Y ~ {departure}").factors
    law = factor.cases[0].law
    assert (law.family, [to_plain(argument) for argument in law.arguments]) == (family, arguments)


def test_a_tilt_must_leave_the_rate_positive():
    assert "2 - d > 0" in [to_plain(item.event) for item in read_model("Y ~ tilt(Exponential(2), d)").proper]


def test_a_vector_law_in_one_case_and_separate_laws_in_another():
    text = "R ~ Bernoulli(1/2)\n(Y1, Y2) | R=1 ~ N([1, 2], [[4, 2], [2, 9]])\nY1 | R=0 ~ N(0, 1)\nY2 | R=0 ~ like(R=1)"
    for case in read_model(text).factor_of["Y2"].cases:
        assert [rational_value(node, {"Y1": F(5)}) for node in case.law.arguments] == [2 + (5 - 1) / 2, 9 - 2**2 / 4]


@pytest.mark.parametrize(
    ("seen", "unseen", "reference"), [("D>=2", "D=1", "R=1"), ("R=1", "R=0", "D=3"), ("R=1", "R=0", "D>=2")]
)
def test_a_dropout_time_and_its_indicator_stand_for_each_other(seen, unseen, reference):
    law = "1/10 + D/5" if seen == "D>=2" else "1/3"
    text = (
        f"Y | {seen} ~ Bernoulli({law})\nY | {unseen} ~ like({reference})\n"
        "R = 1[D >= 2]\nD ~ Categorical({1: 1/2, 2: 1/8, 3: 3/8})"
    )
    assert conditional(text, "Y", lambda d: d == 1) == conditional(text, "Y", lambda d: d >= 2)
