import math
import random
from fractions import Fraction as F
from itertools import product

import pytest

from symmnar.errors import LimitError, Undecided, Undefined
from tests.routes.numeric.asking import ask, assert_encloses

SURVEY = "Y ~ Bernoulli(0.3); P(R=1 | Y=1) = 0.9; P(R=1 | Y=0) = 0.6"


def random_network(draw):
    """A model's text, and its joint law by listing."""
    names, lines, joint = "ABCDG", [], {(): F(1)}
    for index, name in enumerate(names):
        parents = sorted(draw.sample(range(index), draw.randint(0, min(index, 3))))
        chance = {row: F(draw.randint(0, 10), 10) for row in product((0, 1), repeat=len(parents))}
        for row, p in chance.items():
            given = ", ".join(f"{names[parent]}={value}" for parent, value in zip(parents, row, strict=True))
            lines.append(f"P({name}=1{' | ' * bool(given)}{given}) = {p}")
        ones = {past: chance[tuple(past[parent] for parent in parents)] for past in joint}
        joint = {(*past, v): w * (ones[past] if v else 1 - ones[past]) for past, w in joint.items() for v in (0, 1)}
    return "; ".join(lines), joint


@pytest.mark.parametrize("seed", range(25))
def test_random_networks_agree_with_the_listed_joint(seed):
    model, joint = random_network(random.Random(seed))
    kept = {row: weight for row, weight in joint.items() if row[4] == 1 or row[1] + row[2] == 2}
    given = "G=1 or B + C = 2"
    if not sum(kept.values()):
        with pytest.raises(Undefined):
            ask(f"P(A=1 | {given})", model)
        return

    def mean(g):
        return sum(weight * g(*row) for row, weight in kept.items()) / sum(kept.values())

    assert ask(f"P(A=1, D=0 | {given})", model).exact == mean(lambda a, b, c, d, g: a * (1 - d))
    covariance = mean(lambda a, b, c, d, g: (a + 2 * d) * (b * c - g))
    covariance -= mean(lambda a, b, c, d, g: a + 2 * d) * mean(lambda a, b, c, d, g: b * c - g)
    assert ask(f"Cov(A + 2 D, B C - G | {given})", model).exact == covariance


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("P(Y=1 | R=1)", F(27, 69)),
        ("E[R Y / P(R=1 | Y)]", F(3, 10)),
        ("E[Var(R | Y)] + Var(E[R | Y])", F(69 * 31, 10_000)),
        (r"\sum_y P(R=1 | Y=y) P(Y=y)", F(69, 100)),
        ("E[1/Y | Y + R > 1]", 1),
        ("P(Y=1, Y=0)", 0),
        ("P(Y=1 | Y=1)", 1),
    ],
)
def test_a_small_model(question, expected):
    assert ask(question, SURVEY).exact == expected


def test_open_variables_do_not_fix_the_bound_ones():
    assert ask("P(R=1 | Y) + E[Y] + Y", SURVEY, Y=F(1)).exact == F(22, 10)


def test_covariates_come_from_the_condition_or_from_outside():
    model = "covariate X; R ~ Bernoulli(X/4)"
    assert ask("P(R=1 | X=3) - P(R=1)", model, X=F(1)).exact == F(1, 2)
    with pytest.raises(Undecided):
        ask("P(R=1)", model)


def test_labels_and_tuples():
    model = (
        "H in {low, high}; P(H=low) = 0.25; R in {(1,1), (1,0)}; P(R=(1,1) | H=low) = 0.2; P(R=(1,1) | H=high) = 0.6"
    )
    assert ask("P(H=low | R=(1,0))", model).exact == F(2, 5)


def test_a_parameter_may_be_integrated_over():
    assert_encloses(ask(r"\int_0^1 P(K=2) dp", "K ~ Binomial(6, p)"), F(1, 7))


@pytest.mark.parametrize("question", ["P(R=1 | Y=2)", "E[1/Y]", "Corr(Y, R | Y=1)"])
def test_what_has_no_value_is_undefined(question):
    with pytest.raises(Undefined):
        ask(question, SURVEY)


def test_a_setting_may_make_the_condition_null():
    with pytest.raises(Undefined, match="Y=1"):
        ask("P(R=1 | Y=1)", "Y ~ Bernoulli(p); R ~ Bernoulli(0.2 + Y/2)", p=F(0))


def test_a_long_chain():
    model = "Y1 ~ Bernoulli(1); for t in 2..1100:;     Y[t] ~ Bernoulli(0.25 + Y[t-1]/2)"
    assert ask("P(Y1100=1)", model).exact == F(1, 2) + F(1, 2**1100)


def test_many_variables_at_once_without_their_joint():
    model = "for t in 1..60:;     Y[t] ~ Bernoulli(1/2);     R[t] ~ Bernoulli(Y[t]/2)"
    total = r"\sum_{t=1}^{60} R_t"
    assert ask(f"Var({total})", model).exact == F(60 * 3, 16)
    assert ask(f"E[({total})^2]", model).exact == F(60 * 3, 16) + 15**2
    assert ask(f"P({total} = 9)", model).exact == F(math.comb(60, 9) * 3**51, 4**60)
    assert ask("P(" + " or ".join(f"R{t}=1" for t in range(1, 61)) + ")", model).exact == 1 - F(3, 4) ** 60


def test_a_table_past_the_limit_is_refused():
    names = [f"X{t}" for t in range(1, 27)]
    model = "for t in 1..26:;     X[t] ~ Bernoulli(1/2)"
    pairs = " + ".join(f"{a} {b}" for a in names for b in names if a < b)
    with pytest.raises(LimitError, match="X1"):
        ask(f"E[{pairs}]", model)
