"""Identified targets. Each formula is read back and evaluated on a model with numbers in it."""

import pytest

from symmnar.model import resolve
from symmnar.routes import exact
from symmnar.routes.exact.algebra import is_zero
from symmnar.syntax.notation import to_plain
from tests.missing.identification.asking import OBSERVE, OBSERVE_TWO, SELF_CENSORING, SHARES, ask, model

PAIR = "Y1 ~ Bernoulli(0.3); Y2 ~ Bernoulli(0.2 + 0.5 Y1);"
NORMAL = "R ~ Bernoulli(rho); Y | R=1 ~ Normal(mu, v); Y | R=0 ~ shift(like(R=1), delta);" + OBSERVE

# A model, a target, and one law of that model.
IDENTIFIED = {
    "MAR": (
        "X in {0, 1, 2}; X ~ any; Y | X ~ any; R | X ~ any;" + OBSERVE,
        "P(Y=1)",
        "X ~ Binomial(2, 0.4); Y ~ Bernoulli(0.1 + 0.3 X); R ~ Bernoulli(0.9 - 0.2 X);" + OBSERVE,
    ),
    "an effect, by adjustment": (
        "X ~ any; A | X ~ any; Y | A, X ~ any; R | A ~ any;" + OBSERVE,
        "P(Y=1 | do(A=1))",
        "X ~ Bernoulli(0.4); A ~ Bernoulli(0.2 + X/2); Y ~ Bernoulli(0.1 + 0.3 X + A/5); R ~ Bernoulli(0.9 - A/5);"
        + OBSERVE,
    ),
    "MAR by an independence": (
        "(X, Y, R) ~ any; R indep Y | X;" + OBSERVE,
        "P(X=1 | Y=1)",
        "X ~ Bernoulli(0.4); Y ~ Bernoulli(0.1 + 0.3 X); R ~ Bernoulli(0.9 - 0.2 X);" + OBSERVE,
    ),
    "three-valued shadow": (
        "Y in {0, 1, 2}; Z in {0, 1, 2}; (Y, Z) ~ any; R | Y ~ any;" + OBSERVE,
        "E[Y]",
        "Y ~ Binomial(2, 0.4); Z ~ Binomial(2, 0.2 + 0.3 Y); R ~ Bernoulli(0.9 - 0.25 Y);" + OBSERVE,
    ),
    "block-parallel": (
        "(Y1, Y2) ~ any; R1 | Y2 ~ any; R2 | Y1 ~ any;" + OBSERVE_TWO,
        "Cov(Y1, Y2)",
        PAIR + "R1 ~ Bernoulli(0.8 - 0.3 Y2); R2 ~ Bernoulli(0.6 + 0.1 Y1);" + OBSERVE_TWO,
    ),
    "no self-censoring": (
        "(Y1, Y2, R1, R2) ~ any; R1 indep Y1 | Y2, R2; R2 indep Y2 | Y1, R1;" + OBSERVE_TWO,
        "P(Y2=1)",
        PAIR + "R1 ~ Bernoulli(0.8 - 0.3 Y2); R2 ~ Bernoulli(0.6 + 0.1 Y1);" + OBSERVE_TWO,
    ),
    "a dropout time": (
        "D in {1, 2}; Y1 ~ any; Y2 | Y1 ~ any; D | Y1 ~ any; observe Y2 if D >= 2",
        "P(Y2=1)",
        PAIR + "D ~ Categorical({1: 0.2 + 0.3 Y1, 2: 0.8 - 0.3 Y1}); observe Y2 if D >= 2",
    ),
    "a logistic slope": (
        "Z ~ Bernoulli(m); Y ~ Bernoulli(expit(a + b Z)); R ~ Bernoulli(expit(c + d Y));" + OBSERVE,
        "logit(P(R=1 | Y=1)) - logit(P(R=1 | Y=0))",
        "Z ~ Bernoulli(0.5); Y ~ Bernoulli(0.2 + 0.5 Z); R ~ Bernoulli(0.9 - 0.4 Y);" + OBSERVE,
    ),
    "a regression with MAR gaps": (
        "X ~ Normal(m, s); Y ~ Normal(a + b X, v); R ~ Bernoulli(expit(c + d X));" + OBSERVE,
        "Var(Y)",
        "X ~ Normal(2, 3); Y ~ Normal(1 - 2 X, 5); R ~ Bernoulli(expit(1 - X));" + OBSERVE,
    ),
    "a root": (
        "Y ~ Uniform(a, b); R ~ Bernoulli(r);" + OBSERVE,
        "E[Y] + SD(Y)",
        "Y ~ Uniform(1, 7); R ~ Bernoulli(0.5);" + OBSERVE,
    ),
}


def value(text, expression):
    stated = model(text)
    return exact.evaluate(stated.description, resolve(stated.description, stated.parse(expression)))


@pytest.mark.parametrize("name", IDENTIFIED)
def test_the_formula_reads_back_and_gives_the_target(name):
    text, target, law = IDENTIFIED[name]
    found = ask(text, target).to_json()
    assert found["verdict"] == "identified"
    assert is_zero(value(law, found["formula"]) - value(law, target))
    assert all(value(law, condition) == 1 for condition in found["provided"])
    assert found["value"] is None


def test_a_shadow_variable_needs_a_rank_condition():
    found = ask("(Y, Z) ~ any; R | Y ~ any;" + OBSERVE, "P(Y=1)")
    unrelated = "Y ~ Bernoulli(0.3); Z ~ Bernoulli(0.6); R ~ Bernoulli(0.9 - 0.4 Y);" + OBSERVE
    assert [value(unrelated, to_plain(condition)) for condition in found.provided] == [0]


def test_every_parameter_gets_its_own_verdict():
    found = ask(NORMAL)
    verdicts = {to_plain(part.target): (part.verdict, part.formula and to_plain(part.formula)) for part in found.parts}
    assert found.verdict == "not identified"
    assert verdicts == {
        "rho": ("identified", "P(R=1)"),
        "mu": ("identified", "E[Y | R=1]"),
        "v": ("identified", "Var(Y | R=1)"),
        "delta": ("not identified", None),
    }


def test_an_open_covariate_is_asked_at_each_value():
    found = ask("covariate X; X in {0, 1}; Y | X ~ any; R | X ~ any;" + OBSERVE, "P(Y=1 | X)")
    assert [to_plain(part.formula) for part in found.parts] == ["P(Y=1 | X=0, R=1)", "P(Y=1 | X=1, R=1)"]


@pytest.mark.parametrize(
    ("text", "target", "at", "expected"),
    [
        (SELF_CENSORING + SHARES + "R indep Y", "p", [], "2/5"),  # 0.3/0.75
        (SELF_CENSORING + SHARES, "q0", ["p=0.5"], "9/10"),
        (SELF_CENSORING + "known P(Y=1, R=1) = 0.3; known P(Y=0, R=1) = 0.7", "p", [], "3/10"),  # nobody is missing
        (SELF_CENSORING + "known P(Y=1, R=1) = 0; known P(Y=0, R=1) = 0.7", "P(R=1 | Y=1)", [], "0"),
        (NORMAL + "known P(R=1) = 0.8; known E[Y | R=1] = 5", "E[Y]", ["delta=-3"], "22/5"),
        (NORMAL + "known SD(Y | R=1) = 3", "v", [], "9"),
        ("Y ~ Bernoulli(p^2); p >= 0; known P(Y=1) = 0.5", "p", [], "sqrt(2)/2"),
    ],
)
def test_the_value_at_facts(text, target, at, expected):
    found = ask(text, target, *at)
    assert (found.verdict, found.value.text) == ("identified", expected)


def test_a_tilt_gives_a_transcendental_value():
    text = "R ~ Bernoulli(rho); Y | R=1 ~ Bernoulli(m); Y | R=0 ~ tilt(like(R=1), delta);" + OBSERVE + SHARES
    odds = 0.4 / 0.6 * 2.718281828459045
    assert ask(text, "P(Y=1)", "delta=1").value.value == pytest.approx(0.3 + 0.25 * odds / (1 + odds), rel=1e-12)


def test_a_value_may_be_the_root_of_a_cubic():
    p = ask("Y ~ Bernoulli((p + p^3)/2); known P(Y=1) = 0.3", "p").value.value
    assert p + p**3 == pytest.approx(0.6, rel=1e-12)


def test_partial_facts_leave_the_value_open():
    found = ask("X ~ any; Y | X ~ any; R | X ~ any; known P(X=1) = 0.3;" + OBSERVE, "P(Y=1)")
    assert (found.verdict, found.value) == ("identified", None)


def test_a_long_monotone_study_is_read_off():
    lines = ["Y1 ~ any", "R2 | Y1 ~ any"]
    for t in range(2, 6):
        past = ", ".join(f"Y{s}" for s in range(1, t))
        lines += [f"Y{t} | {past} ~ any", f"observe Y{t} if R{t} = 1"]
        lines += [f"R{t} | {past}, R{t - 1}=1 ~ any", f"R{t} | R{t - 1}=0 ~ Bernoulli(0)"] if t > 2 else []
    law = "Y1 ~ Bernoulli(0.5); R1 ~ Bernoulli(1);" + "".join(
        f"Y{t} ~ Bernoulli(0.2 + 0.5 Y{t - 1}); R{t} ~ Bernoulli(R{t - 1} (0.9 - 0.3 Y{t - 1}));" for t in range(2, 6)
    )
    assert value(law, to_plain(ask(";".join(lines), "P(Y5=1)").formula)) == value(law, "P(Y5=1)")
