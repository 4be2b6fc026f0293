"""Questions that both routes must get through, with answers from a textbook or from SciPy."""

import math

import pytest
from scipy import stats

from symmnar.errors import Disagreement, Divergent, InputError, LimitError, SymmnarError, Undecided
from symmnar.kernel import answer
from symmnar.kernel.infinity import infinite_side
from symmnar.model import read_model, resolve, scope
from symmnar.routes import exact, numeric
from symmnar.routes.exact import algebra
from symmnar.syntax.notation import parse_expression

WAITS = "for i in 1..30:;   T[i] ~ Exponential(2);   K[i] ~ Poisson(1/2); G ~ Gamma(5/2, 4); H ~ Exponential(1)"
NORMALS = "X ~ N(1, 4); Y ~ N(1, 4); Z ~ N(1, 4); M = (X + Y + Z)/3"
LARGE = "B ~ Binomial(2000000, 1/4); C ~ Binomial(60000, 0.37); D ~ Beta(4000, 2500); G ~ Gamma(500000, 100)"


def read(text, question):
    model = read_model(text.replace("; ", "\n"))
    return model, resolve(model, parse_expression(question, scope(model)))


@pytest.mark.parametrize(
    ("text", "question", "truth"),
    [
        (WAITS, "P(sum_{i=1}^{30} T_i > 16)", stats.gamma(30, scale=0.5).sf(16)),
        (WAITS, "P(T1 + T2 + T3 + T4 + 2 G < 3)", stats.gamma(6.5, scale=0.5).cdf(3)),
        (WAITS, "P(T1 + H > 1)", 2 * math.exp(-1) - math.exp(-2)),  # unlike rates do not pool
        (WAITS, "E[T1 | T1 + T2 + T3 + T4 + T5 = 4]", 0.8),
        (WAITS, "P(T1 - T2 > 1)", math.exp(-2) / 2),
        (WAITS, "P(sum_{i=1}^{8} K_i > 5)", stats.poisson(4).sf(5)),
        (WAITS, "P(K1 + 2 K2 = 2)", math.exp(-1) * (1 / 8 + 1 / 2)),
        (NORMALS, "P((X-1)^2 + (Y-1)^2 + (Z-1)^2 > 10)", stats.chi2(3).sf(2.5)),
        (NORMALS, "P((X-M)^2 + (Y-M)^2 + (Z-M)^2 < 6)", stats.chi2(2).cdf(1.5)),
        (NORMALS, "E[sqrt((X-1)^2 + (Y-1)^2)]", stats.rayleigh(scale=2).mean()),
        (NORMALS, "P((X-1)^2 - (Y-1)^2 > 0)", 0.5),
        (NORMALS, "E[exp(-X^2 - Y^2)]", math.exp(-2 / 9) / 9),  # off centre, so not a chi-squared
        ("Y ~ N(0, 1); R ~ Bernoulli(expit(300 + 9 Y))", "E[Y | R=0]", -9),  # there the weight is exp(-9 y)
        ("K ~ Binomial(1000, 1/2); R ~ Bernoulli(expit((K - 500)/7))", "P(R=1)", 0.5),
        ("K ~ Binomial(10^9, 2/10^9)", "P(K >= 3)", stats.binom(10**9, 2e-9).sf(2)),
        (LARGE, "P(B = 500100)", stats.binom(2_000_000, 0.25).pmf(500100)),
        (LARGE, "P(C = 22000)", stats.binom(60000, 0.37).pmf(22000)),
        (LARGE, "P(D > 0.62)", stats.beta(4000, 2500).sf(0.62)),
        (LARGE, "P(G > 5010)", stats.gamma(500000, scale=0.01).sf(5010)),
        ("", "0.9999^{1000000}", math.exp(1e6 * math.log1p(-1e-4))),
        ("", "(1 + 10^{-30})^{10^{30}}", math.e),
        ("", "int_{0}^{1} log(1 - x)/x dx", -(math.pi**2) / 6),
        ("", "int_{0}^{oo} x^3/(exp(x) - 1) dx", math.pi**4 / 15),
        ("", "int_{-2}^{2} sin(x)/x dx", 2 * 1.605412976802695),
        ("", "int_{0}^{1} (exp(x) - 1)/x dx", sum(1 / (k * math.factorial(k)) for k in range(1, 20))),
        ("", "int_{0}^{oo} log(x)^3 exp(-x) dx", -5.444874456485318),  # the third derivative of Gamma at 1
        ("", "int_{0}^{oo} log(x/4) exp(-x) dx", -0.5772156649015329 - math.log(4)),
        ("", "int_{0}^{pi} sqrt(1 - sin(x)^2) dx", 2),
        ("", "int_{-oo}^{oo} (Phi(x + 2) - Phi(x)) dx", 2),
        ("", "sum_{k=1}^{oo} (1/k - log(1 + 1/k))", 0.5772156649015329),
        ("", "sum_{k=0}^{oo} k (Phi(k + 1) - Phi(k))", sum(stats.norm.sf(range(1, 20)))),
    ],
)
def test_answers(text, question, truth):
    assert answer(*read(text, question)).quantity.value == pytest.approx(truth, rel=1e-9)


@pytest.mark.parametrize(
    ("text", "question", "error"),
    [
        ("", "int_{0}^{1} 1/sin(x) dx", Divergent),
        ("", "int_{0}^{2} 1/(x^2 - 3) dx", Divergent),
        ("", "int_{1}^{oo} log(x)/x dx", Divergent),
        ("", "3^{400000}", LimitError),
        ("", "0.1^{200000}", LimitError),
        ("", "x + 3^{400000}", LimitError),
        ("", "sum_{k=1}^{2^{10^9}} k", LimitError),
        ("", "int_{0}^{2^{10^9}} exp(-x) dx", LimitError),
        ("K ~ Poisson(1)", "P(K < 2^{10^9})", LimitError),
        ("", "sin(3^{400000})", LimitError),
        ("", r"\int_0^{\int_0^{y} \infty\,dx} z\,dx", SymmnarError),
        ("Y ~ Bernoulli(p)", r"P(\frac{d}{dx}(\pi) < 0)", InputError),
    ],
)
def test_refusals(text, question, error):
    with pytest.raises(error):
        answer(*read(text, question))


def test_an_integral_that_only_just_converges_is_not_called_divergent():
    with pytest.raises(Undecided):
        numeric.evaluate(*read("", "int_{1}^{oo} x^(-1 - 10^(-12)) dx"))
    with pytest.raises(Divergent):
        numeric.evaluate(*read("", "int_{1}^{oo} 1/(x + 1) dx"))


@pytest.mark.parametrize(
    ("text", "question", "side"),
    [
        ("", "sum_{k=1}^{oo} 1/sqrt(k)", 1),
        ("", "sum_{k=1}^{oo} (5 - k)", -1),
        ("", "-int_{0}^{1} 1/x dx", -1),
        ("", r"\lim_{x \to \infty} log(x)", 1),
        ("", "int_{2}^{oo} 1/x^2 dx", 0),
        ("U ~ Uniform(0, 1)", "E[1/U]", 1),
    ],
)
def test_infinite_sides(text, question, side):
    assert infinite_side(*read(text, question)) == side


@pytest.mark.parametrize("question", ["sum_{k=1}^{oo} (-2)^k", "int_{-1}^{1} 1/x dx", "int_{1}^{oo} x^a dx"])
def test_what_diverges_both_ways_or_only_sometimes_has_no_side(question):
    with pytest.raises(Undecided):
        infinite_side(*read("", question))


def test_one_route_alone_cannot_call_a_question_divergent(monkeypatch):
    def diverge(*_, **__):
        raise Divergent("an integral has no finite value")

    monkeypatch.setattr(exact, "evaluate", diverge)
    with pytest.raises(Disagreement):
        answer(*read("", "int_{0}^{1} x dx"))


def test_an_indicator_of_an_indicator_is_shown_as_one():
    assert answer(*read("Y ~ N(0, 1); R = 1[Y > 0]", "P(R=1 | Y)")).quantity.exact == "1[Y > 0]"


def test_powers_of_a_scaled_rate_cancel():
    text = "S ~ Bernoulli(p); Y | S=1 ~ Gamma(a, b); Y | S=0 ~ scale(like(S=1), k); 1 <= k <= 2"
    a, b, k, p = map(algebra.symbol, "abkp")
    assert (answer(*read(text, "E[Y]")).exact - a * (p + k * (1 - p)) / b).expand() == 0
    assert "^" not in answer(*read(text, "E[Y]")).quantity.exact
