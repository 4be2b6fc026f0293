import math
from fractions import Fraction

import pytest

from symmnar.errors import Disagreement, Undecided
from symmnar.kernel import answer, region_for, verify
from symmnar.kernel.branches import Branches
from symmnar.model import read_model, read_question, read_settings, resolve
from symmnar.routes import exact, numeric
from symmnar.routes.exact import algebra

POISSONS = "X ~ Poisson(2); Y ~ Poisson(3)"
UNIFORMS = "X ~ Uniform(0, 1); Y ~ Uniform(0, 1)"
GROUPS = "G in {a, b, c, d, f}; P(G=a) = 0.1; P(G=b) = 0.1; P(G=c) = 0.2; P(G=d) = 0.2; Y ~ Normal(1[G=d], 1)"
POISSON_MASS = "1[k >= 0] 1[k = floor(k)] exp(-2) 2^k / factorial(k)"
TRIANGLE = "1[0 < s] 1[s < 1] s + 1[1 <= s] 1[s < 2] (2 - s)"


def read(text, question):
    model = read_model(text.replace("; ", "\n"))
    return model, resolve(model, read_question(model, question))


def verified(text, question, formula, settings=()):
    model, node = read(text, question)
    value = exact.evaluate(model, resolve(model, read_question(model, formula)))
    return verify(region_for(model, read_settings(model, settings)), node, value)


def value_at(formula, **point):
    values = {algebra.symbol(name): algebra.from_value(Fraction(value)) for name, value in point.items()}
    return float(Branches([formula]).formulas(values)[0].xreplace(values))


RIGHT_AND_SLIPS = [
    (POISSONS, "P(X=k)", POISSON_MASS, ["0", "1[k = 0]", "1[k = 40]", "1[k < 0]", "1[k > floor(k)]"]),
    (POISSONS, "E[X | X + Y = n]", "2 n / 5", ["n", "1[n = 0]"]),
    (UNIFORMS, "d/ds P(X + Y < s)", TRIANGLE, ["1[s = 1]", "1[s = 2]", "1[s > 50]", "1[s^2 = 2]"]),
    (
        UNIFORMS,
        "f(X + Y = s)",
        TRIANGLE,
        ["1[s = 1]", "1[1.01 < s] 1[s < 1.02]", "max(s - 7, 0)", "abs(s + 9) - s - 9"],
    ),
    (UNIFORMS, "P(X < s, Y < t)", "max(0, min(s, 1)) max(0, min(t, 1))", ["1[s > 4] 1[t < -3]", "1[s = 3 t]"]),
    ("X ~ Uniform(0, a); Y ~ Uniform(0, b)", "E[X + Y]", "(a + b)/2", ["1[a = b]", "1[a > 90 b]"]),
    ("X ~ Binomial(n, p)", "E[X]", "n p", ["1[n = 1]", "1[n > 30]", "1[p = 1]"]),
    ("X ~ Bernoulli(p); Y ~ Bernoulli(q); known E[X + Y] = 1", "E[X - Y]", "2 p - 1", ["1[p > 0.99]", "1[q > 0.99]"]),
    (GROUPS, "E[Y | G]", "1[G = d]", [f"1[G = {label}]" for label in "abcdf"]),
    (POISSONS, "sum_{j=0}^{n} j", "n (n + 1)/2", ["(n - 3) (n - 4) (n - 5)"]),
]


@pytest.mark.parametrize(("text", "question", "formula"), [case[:3] for case in RIGHT_AND_SLIPS])
def test_a_right_formula_is_confirmed_by_a_value_that_is_not_zero(text, question, formula):
    assert verified(text, question, formula).value != "0"


@pytest.mark.parametrize(
    ("text", "question", "formula"),
    [
        (text, question, f"{right} + {slip}" if slip != "0" else slip)
        for text, question, right, slips in RIGHT_AND_SLIPS
        for slip in slips
    ],
)
def test_a_formula_that_fails_on_one_branch_join_or_whole_value_is_refuted(text, question, formula):
    with pytest.raises(Disagreement):
        verified(text, question, formula)


@pytest.mark.parametrize(
    ("text", "question", "formula", "settings"),
    [
        ("X ~ Binomial(n, p)", "E[X]", "n p + 1[p > 1] + 1[n < 0] + 1[n > floor(n)]", []),
        ("X ~ Poisson(m); m < 3", "E[X]", "m + 1[m >= 3]", []),
        ("X ~ Binomial(n, p)", "E[X]", "n p + 1[n > 5]", ["n=5"]),
        (UNIFORMS, "E[X | X + Y = s]", "s/2 + 1[s > 2]", []),
        (POISSONS, "sum_{j=2}^{n} 1", "n - 1", []),
    ],
)
def test_nothing_is_asked_of_a_formula_where_the_question_has_no_value(text, question, formula, settings):
    assert float(verified(text, question, formula, settings).difference) < 1e-15


def test_a_density_may_take_either_side_at_a_jump_but_a_probability_may_not():
    for inside in ("1[0 < x] 1[x < 1]", "1[0 <= x] 1[x <= 1]"):
        assert verified(UNIFORMS, "f(X = x)", inside).value == "1"
    with pytest.raises(Disagreement):
        verified("X ~ Bernoulli(0.5); Y = X/2", "P(Y <= y)", "(1[y >= 0] + 1[y > 1/2])/2")


def test_a_branch_that_the_numeric_route_cannot_reach_leaves_the_answer_undecided(monkeypatch):
    sound = numeric.evaluate

    def limited(description, node, at):
        if at["s"] > 2:
            raise Undecided("out of reach")
        return sound(description, node, at)

    monkeypatch.setattr(numeric, "evaluate", limited)
    with pytest.raises(Undecided, match="out of reach"):
        answer(*read(UNIFORMS, "P(X + Y < s)"))


def test_a_mass_function_is_checked_at_a_whole_value_of_its_support():
    check = answer(*read(POISSONS, "P(X = k)")).crosscheck
    k = int(check.at["k"])
    assert float(check.value) == pytest.approx(math.exp(-2) * 2**k / math.factorial(k))


def binomial(k, n, p):
    return math.comb(n, k) * p**k * (1 - p) ** (n - k) if 0 <= k <= n else 0


def hypergeometric(k, n):
    return math.comb(3, k) * math.comb(2, n - k) / math.comb(5, n) if 0 <= k <= n else 0


@pytest.mark.parametrize(
    ("text", "question", "at", "truth"),
    [
        (POISSONS, "P(X=k | X+Y=n)", {}, lambda k, n: binomial(k, n, 0.4)),
        ("X ~ Poisson(a); Y ~ Poisson(b)", "P(X=k | X+Y=n)", {"a": 1, "b": 3}, lambda k, n: binomial(k, n, 0.25)),
        (POISSONS, "P(X<=k | X+Y=n)", {}, lambda k, n: sum(binomial(j, n, 0.4) for j in range(k + 1))),
        (POISSONS, "Var(X | X+Y=n)", {}, lambda k, n: n * 0.4 * 0.6),
        (POISSONS, "P(X > k)", {}, lambda k, n: 1 - sum(math.exp(-2) * 2**j / math.factorial(j) for j in range(k + 1))),
        ("X ~ Binomial(a, p); Y ~ Binomial(b, p)", "P(X=k | X+Y=n)", {"a": 3, "b": 2, "p": "1/3"}, hypergeometric),
        ("X ~ Binomial(3, 0.3); Y ~ Binomial(2, 0.3)", "P(X=k | X+Y=n)", {}, hypergeometric),
        ("N ~ Poisson(4); X ~ Binomial(N, 0.3)", "P(X=k | N=n)", {}, lambda k, n: binomial(k, n, 0.3)),
        ("L ~ Gamma(2, 3); X ~ Poisson(L)", "E[L | X=n]", {}, lambda k, n: (2 + n) / 4),
    ],
)
def test_a_law_given_a_count_has_a_closed_form(text, question, at, truth):
    found = answer(*read(text, question))
    assert found.quantity.exact
    for n in range(6):
        for k in range(-1, 7):
            assert value_at(found.exact, k=k, n=n, **at) == pytest.approx(truth(k, n), abs=1e-12)


def test_the_split_of_a_poisson_total_is_written_as_a_binomial_law():
    assert "binom(n, k)" in answer(*read(POISSONS, "P(X=k | X+Y=n)")).quantity.exact


def test_a_conditional_mean_is_written_case_by_case():
    found = answer(*read(UNIFORMS, "E[X | X > s]")).exact
    assert not found.as_numer_denom()[1].has(algebra.Indicator)
    assert [value_at(found, s=s) for s in (-1, 0, "1/2")] == [0.5, 0.5, 0.75]


def test_the_density_of_a_square_does_not_count_a_double_root_twice():
    found = answer(*read("X ~ Gamma(2, 1)", "f(X^2 = s)")).exact
    assert [value_at(found, s=s) for s in (-1, 0, 4)] == pytest.approx([0, 0, math.exp(-2) / 2])
