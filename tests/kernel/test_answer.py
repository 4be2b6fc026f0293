import math
from dataclasses import replace

import pytest
import sympy

from symmnar.errors import Disagreement, InputError, Undefined
from symmnar.kernel import answer, quantity
from symmnar.model import read_model, read_settings, resolve, scope
from symmnar.routes import exact, numeric
from symmnar.routes.exact import algebra
from symmnar.syntax.notation import parse_expression

COINS = "Y ~ Bernoulli(p)\nP(R=1 | Y=1) = 0.9\nP(R=1 | Y=0) = q\n"
PROBIT = "Y ~ Normal(0, 1)\nR ~ Bernoulli(Phi(Y))"
QUESTIONS = [(COINS, "P(Y=1 | R=1)", ["p=1/3", "q=0.3"]), (COINS, "P(Y=1 | R=1)", []), (PROBIT, "E[Y | R=1]", [])]


def ask(text, question, settings=()):
    model = read_model(text)
    return answer(model, resolve(model, parse_expression(question, scope(model))), read_settings(model, settings))


def test_a_number():
    found = ask(COINS, "P(Y=1 | R=1)", ["p=1/3", "q=0.3"])
    assert (str(found.quantity), found.crosscheck.points, found.crosscheck.difference) == ("3/5 = 0.6", 1, "0")


def test_a_formula_is_checked_at_several_points():
    p, q = map(algebra.symbol, "pq")
    found = ask(COINS, "P(R=1)")
    assert sympy.expand(found.exact - (9 * p / 10 + (1 - p) * q)) == 0
    assert (found.quantity.value, found.crosscheck.points) == (None, 3)


def test_an_open_variable_may_be_set():
    text = "covariate X\nG in {a, b}\nP(G=a) = 0.5\nY | G=a ~ Normal(2 X, 1)\nY | G=b ~ Normal(7, 1)"
    assert ask(text, "E[Y | G]", ["X=4", "G=a"]).exact == 8
    assert ask(text, "E[Y | G]").crosscheck.points == 3


def test_a_vector():
    assert list(ask(COINS, "(E[Y], E[2 Y])", ["p=1/2"]).exact) == [sympy.S.Half, 1]


def test_a_null_condition_is_an_error_even_if_it_cancels():
    with pytest.raises(Undefined):
        ask(COINS, "P(R=1 | Y=1)", ["p=0"])


@pytest.mark.parametrize("setting", ["qq=0.5", "Y=1"])
def test_only_parameters_and_open_names_can_be_set(setting):
    with pytest.raises(InputError, match=setting.split("=")[0]):
        ask(COINS, "P(R=1)", [setting])


@pytest.mark.parametrize(("text", "question", "settings"), QUESTIONS)
def test_a_fault_in_the_exact_route_is_caught(monkeypatch, text, question, settings):
    sound, asked = exact.evaluate, parse_expression(question)

    def faulty(description, node, *rest, **options):
        return sound(description, node, *rest, **options) * (1 + sympy.Rational(node == asked, 10**12))

    monkeypatch.setattr(exact, "evaluate", faulty)
    with pytest.raises(Disagreement):
        ask(text, question, settings)


@pytest.mark.parametrize(("text", "question", "settings"), QUESTIONS)
def test_a_fault_in_the_numeric_route_is_caught(monkeypatch, text, question, settings):
    sound = numeric.evaluate

    def faulty(*arguments):
        estimate = sound(*arguments)
        return replace(estimate, value=estimate.value * (1 + 1e-12), exact=None)

    monkeypatch.setattr(numeric, "evaluate", faulty)
    with pytest.raises(Disagreement):
        ask(text, question, settings)


@pytest.mark.parametrize(
    ("number", "text", "value"),
    [
        (sympy.Rational(19, 50), "19/50 = 0.38", 0.38),
        (sympy.Rational(-2, 3), "-2/3 = -0.666666...", -2 / 3),
        (sympy.Integer(1200), "1200", 1200),
        (sympy.S.Zero, "0", 0),
        (sympy.Rational(10**8, 3), "100000000/3 = 33333333.3...", 1e8 / 3),
        (sympy.sqrt(2), "sqrt(2) = 1.41421...", math.sqrt(2)),
        (sympy.exp(-1000), "exp(-1000) = 5.07595...e-435", None),
        (sympy.oo, "oo", None),
    ],
)
def test_how_a_number_is_shown(number, text, value):
    assert (str(quantity(number)), quantity(number).value) == (text, value)


def test_a_number_too_long_for_python_to_print():
    shown = quantity(sympy.Integer(10) ** 5000 + 1)
    assert (len(shown.exact), shown.value, shown.digits) == (5001, None, "1.00000...e5000")


def test_the_constant_is_spelt_apart_from_a_parameter_pi():
    text = "R ~ Bernoulli(pi)\nY ~ Normal(0, 1)"
    shown = ask(text, "f(Y=0, R=1)").quantity.exact
    assert ask(text, shown, ["pi=1"]).quantity.value == pytest.approx(1 / math.sqrt(2 * math.pi))
