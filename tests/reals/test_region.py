import itertools
import math
import random
from fractions import Fraction as F

import pytest
import sympy

from symmnar.errors import InputError
from symmnar.model import read_model, read_settings, resolve, scope
from symmnar.reals import Region
from symmnar.reals.atoms import SIGNS, sign_of
from symmnar.routes import exact
from symmnar.routes.exact import algebra
from symmnar.syntax.notation import parse_expression, rational_value

SELECTION = "Y ~ Bernoulli(p)\nP(R=1 | Y=1) = q1\nP(R=1 | Y=0) = q0\n"
FACTS = SELECTION + "known P(Y=1, R=1) = 0.3\nknown P(Y=0, R=1) = 0.45\n"
LOGISTIC = "X ~ Bernoulli(1/4)\nR ~ Bernoulli(expit(a + b X))\n"
NORMAL = "X ~ Normal(m, s^2)\nY ~ Normal(a + b X, v)\n"


def tree(model, text):
    return resolve(model, parse_expression(text, scope(model)))


def region_of(text, *settings, conditions=()):
    model = read_model(text)
    return Region(model, read_settings(model, settings), [tree(model, item) for item in conditions])


def value(region, text):
    return exact.evaluate(region.description, tree(region.description, text))


def at(region, expression, point):
    numbers = {
        name: item if isinstance(item, F) else exact.evaluate(region.description, item) for name, item in point.items()
    }
    return expression.subs({algebra.symbol(name): sympy.sympify(item) for name, item in numbers.items()})


@pytest.mark.parametrize(
    ("text", "claim", "kind"),
    [
        (SELECTION, "P(R=1) <= 1", "always"),
        (SELECTION, "P(R=1) < 1", "sometimes"),
        (SELECTION, "P(R=1) = 1", "sometimes"),
        (SELECTION, "P(R=1) = 1.001", "never"),
        (SELECTION, "P(Y=1 | R=1) > 1", "never"),
        (SELECTION, "Var(Y) <= 1/4", "always"),
        (SELECTION, "Var(Y) = 1/4", "sometimes"),
        (SELECTION, "Var(Y) = 1/5", "sometimes"),
        (SELECTION, "Var(Y) > 1/4 - 10^(-40)", "sometimes"),
        (SELECTION, "Var(R) > 1/4", "never"),
        (SELECTION, "q1 = q0", "sometimes"),
        (SELECTION, "p q1 + (1 - p) q0 = P(R=1)", "always"),
        (SELECTION + "q1 <= q0", "P(Y=1 | R=1) <= p", "always"),
        (SELECTION + "q1 < q0", "q1 = q0", "never"),
        (FACTS, "p >= 0.3", "always"),
        (FACTS, "p > 0.3", "sometimes"),
        (FACTS, "p > 0.55", "never"),
        (FACTS, "q1 = q0", "sometimes"),
        (SELECTION + "R indep Y", "P(Y=1 | R=0) = p", "always"),
        (SELECTION + "R indep Y", "q1 = q0", "sometimes"),
        (SELECTION + "R indep Y\n0 < p < 1", "q1 = q0", "always"),
        ("Y in {0, 1, 2, 3}\nY ~ any", "E[Y] <= 3", "always"),
        ("Y in {0, 1, 2, 3}\nY ~ any", "E[Y] = 2.9", "sometimes"),
        ("Y in {0, 1, 2, 3}\nY ~ any\nknown E[Y] = 2.5", "P(Y=3) < 1/2", "never"),
        (LOGISTIC, "P(R=1) < 1", "always"),
        (LOGISTIC, "P(R=1) = 0.9", "sometimes"),
        (LOGISTIC, "P(R=1) = 1", "never"),
        (LOGISTIC + "b > 0", "P(R=1 | X=1) > P(R=1 | X=0)", "always"),
        (LOGISTIC, "P(R=1 | X=1) > P(R=1 | X=0)", "sometimes"),
        (LOGISTIC + "a >= 0", "P(R=1 | X=0) < 1/2", "never"),
        (NORMAL, "Var(Y) > v", "sometimes"),
        (NORMAL, "Var(Y) >= v", "always"),
        (NORMAL, "P(X > 0) = 0.975", "sometimes"),
        (NORMAL, "a^2 - a b + b^2 < 0", "never"),
        (NORMAL, "a^2 + b^2 = 1", "sometimes"),
        (NORMAL + "Y indep X", "b = 0", "always"),
        (NORMAL, "m > 1000", "sometimes"),
        ("K ~ Binomial(n, 1/2)", "E[K] = 3.5", "sometimes"),
        ("K ~ Binomial(n, 1/2)", "E[K] = 3.25", "never"),
        ("(A, B) ~ Normal([0, 0], [[1, c], [c, 4]])", "c > 2", "never"),
    ],
)
def test_decide(text, claim, kind):
    region = region_of(text)
    event = tree(region.description, claim)
    left, right = (exact.evaluate(region.description, side) for side in (event.left, event.right))
    decision = region.decide(event.sign, left - right)
    assert decision.kind == kind
    if kind == "sometimes":
        assert sign_of(at(region, left - right, decision.holds_at)) in SIGNS[event.sign]
        assert sign_of(at(region, left - right, decision.fails_at)) not in SIGNS[event.sign]


@pytest.mark.parametrize(
    ("text", "sign", "difference", "words"),
    [
        ("Y ~ Bernoulli(q)", "=", "0.42 + 0.3 q - 0.57", "q = 1/2"),
        ("Y ~ Bernoulli(q)", ">", "q - 1/4", "1/4 < q <= 1"),
        ("Y ~ Normal(d, 1)", "=", "d^2 - 4", "d = -2 or d = 2"),
        (FACTS, "=", "q1 - q0", "p = 2/5"),
    ],
)
def test_a_condition_is_put_in_words(text, sign, difference, words):
    region = region_of(text)
    assert region.decide(sign, value(region, difference)).description == words


@pytest.mark.parametrize("seed", range(10))
def test_a_multilinear_function_on_a_box_is_extreme_at_a_corner(seed):
    draw, region = random.Random(seed), region_of(SELECTION)
    symbols = [algebra.symbol(name) for name in ("p", "q1", "q0")]
    corners = list(itertools.product((0, 1), repeat=3))
    function = sum(
        draw.randint(-5, 5) * math.prod(x**k for x, k in zip(symbols, powers, strict=True)) for powers in corners
    )
    values = [function.subs(dict(zip(symbols, corner, strict=True))) for corner in corners]
    assert region.decide("<=", function - max(values)).kind == "always"
    assert region.decide("<", function - max(values)).kind == "sometimes"
    assert region.decide("=", function - min(values) + sympy.Rational(1, 10**20)).kind == "never"


def test_facts_and_a_setting_fix_the_rest():
    assert region_of(FACTS).fixed("p") is None
    assert region_of(FACTS).fixed("q1") == sympy.Rational(3, 10) / algebra.symbol("p")
    assert region_of(FACTS, "p=0.5").fixed("q0") == sympy.Rational(9, 10)
    assert region_of(FACTS, "q1=0.6").fixed("p") == sympy.Rational(1, 2)
    assert region_of(FACTS, conditions=["q1 = q0"]).fixed("p") == sympy.Rational(2, 5)
    assert region_of(FACTS).reduce(value(region_of(FACTS), "P(Y=1 | R=1)")) == sympy.Rational(2, 5)


def test_two_roots_are_both_kept():
    region = region_of("Y ~ Bernoulli(p)\nknown Var(Y) = 0.21")
    assert region.fixed("p") is None
    assert {point["p"] for point in region.points(["p"], 4)} == {F(3, 10), F(7, 10)}


@pytest.mark.parametrize(
    ("text", "setting"),
    [
        (SELECTION, "q1=1.5"),
        (FACTS, "p=0.6"),
        (FACTS, "p=0"),
        (NORMAL, "s=-1"),
        (NORMAL + "a < b\nb < 1", "a=1"),
        ("K ~ Binomial(n, 1/2)", "n=2.5"),
    ],
)
def test_an_invalid_setting_is_named(text, setting):
    with pytest.raises(InputError, match=setting.split("=")[0] + " = "):
        region_of(text, setting)


@pytest.mark.parametrize("text", [FACTS + "known P(R=0) = 0.5", "Y ~ Bernoulli(sqrt(2))", "Y ~ Bernoulli(p)\np > 1"])
def test_a_model_with_no_valid_values(text):
    with pytest.raises(InputError) as raised:
        region_of(text)
    assert raised.value.place


@pytest.mark.parametrize(
    "text",
    [
        FACTS,
        NORMAL + "a + b > 50\n0 < m < 10^(-9)",
        "(A, B, C, D) ~ any",
        "(A, B, C, D) ~ any\nA indep B | C, D",
        "(Y, Z) ~ any\nR | Y ~ any\nknown P(R=1) = 0.999",
        "K ~ Binomial(n, p)\nn <= 4",
    ],
)
def test_points_are_valid_and_distinct(text):
    region = region_of(text)
    model = region.description
    points = region.points(model.parameters, 4)
    assert len({tuple(point.items()) for point in points}) == 4
    for point, item in itertools.product(points, model.proper + model.constraints):
        gap = rational_value(item.event.left, point) - rational_value(item.event.right, point)
        assert (gap > 0) - (gap < 0) in SIGNS[item.event.sign]
    assert all(point[name].denominator == 1 for point in points for name in model.integers)


def test_points_take_both_signs_and_repeat_by_seed():
    first, second = region_of(NORMAL).points(["a", "b", "x"], 2)
    assert all(first[name] * second[name] < 0 for name in "abx")
    assert region_of(NORMAL).points(["a", "b", "x"], 2) == [first, second]


def test_domains():
    domains = region_of(NORMAL + "K ~ Binomial(n, p)\n-1 < b <= 2").domains()
    assert domains["b"] == algebra.Domain(F(-1), F(2), lower_open=True)
    assert (domains["s"].lower, domains["s"].lower_open, domains["s"].upper) == (0, True, None)
    assert domains["n"].integer


@pytest.mark.parametrize(
    ("bound", "gap", "kind"),
    [
        ("abs(q1 - q0) <= 0.1", F(1, 10), "never"),
        ("abs(q1 - q0) <= 0.1", F(9, 100), "sometimes"),
        ("0.1 > abs(q1 - q0)", F(-1, 10), "always"),
        ("abs(q1 - q0) >= 0.1", F(0), "sometimes"),
    ],
)
def test_a_bound_on_an_absolute_value(bound, gap, kind):
    difference = algebra.symbol("q1") - algebra.symbol("q0") - algebra.from_value(gap)
    assert Region(read_model(SELECTION + bound)).decide(">", difference).kind == kind


@pytest.mark.parametrize("last", ["d", "exp(d) - 1"])
def test_points_in_a_thin_region_are_valid_and_generic(last):
    bands = [("a + b + c + " + last, "1"), ("a - b + c", "0.2"), ("a + 2 b - c", "0.3")]
    lines = [f"{side} {sign} {level} {way} 0.0005" for side, level in bands for sign, way in (">-", "<+")]
    region = region_of("W ~ Bernoulli(a)\nX ~ Bernoulli(b)\nY ~ Bernoulli(c)\nZ ~ Bernoulli(d)\n" + "\n".join(lines))
    points = region.points("abcd", 2)
    assert len({number for point in points for number in point.values()}) == 8
    for a, b, c, d in ([point[name] for name in "abcd"] for point in points):
        sums = a + b + c + (d if last == "d" else math.expm1(d)), a - b + c, a + 2 * b - c
        assert sums == pytest.approx((1, 0.2, 0.3), abs=0.0005) and min(a, b, c, d) > 0
