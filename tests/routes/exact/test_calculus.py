from fractions import Fraction

import pytest

from symmnar.errors import Divergent, LimitError, Undecided, Undefined
from symmnar.routes.exact import enclosures
from symmnar.routes.exact.algebra import Domain, is_zero, symbol, tidy, to_tree
from symmnar.syntax.notation import to_latex, to_plain
from tests.routes.exact.asking import ask

DOMAINS = {"c": Domain(Fraction(0), lower_open=True), "n": Domain(Fraction(1), integer=True)}

IDENTITIES = [
    (r"(-27)^{1/3} + \log_3 81 + \binom{1/2}{2}", "7/8"),
    (r"0.8^{0.123456789} \cdot 1.25^{0.123456789}", "1"),
    (r"[[2, 1], [1, 1]]^{-1} [3, 2]", "[1, 1]"),
    (r"det([[a, b], [b, a]]) + trace([[a, 0], [0, b]]^2)", "2 a^2"),
    (r"\sum_{k=1}^{n} k^3", "(n (n + 1)/2)^2"),
    (r"\sum_{i=1}^{n} \sum_{j=1}^{i} 1", "n (n + 1)/2"),
    (r"\sum_{i=1}^{3} x_i", "x_1 + x_2 + x_3"),
    (r"\sum_{k=0}^{n} r^k", "(1 - r^(n + 1))/(1 - r)"),
    (r"\sum_{k=1}^{\infty} k^2 (1-p)^{k-1} p", "(2 - p)/p^2"),
    (r"\sum_{k=0}^{n} \binom{n}{k} a^k b^{n-k}", "(a + b)^n"),
    (r"\sum_{k=1}^{n} k \binom{n}{k}", "n 2^(n - 1)"),
    (r"\sum_{k=0}^{n} \binom{n}{k}^2", r"\binom{2n}{n}"),
    (r"\sum_{k=n}^{\infty} \binom{k-1}{n-1} p^n (1-p)^{k-n}", "1"),
    (r"\sum_{k=1}^{\infty} k! \binom{3}{k}", "15"),
    (r"\sum_{k=2}^{\infty} x^k/k!", "exp(x) - 1 - x"),
    (r"\sum_{k=0}^{\infty} c^{2k+1}/(2k+1)!", "sinh(c)"),
    (r"\sum_{k=1}^{\infty} 2^{-k}/k", "log(2)"),
    (r"\sum_{k=1}^{n} 1/(k (k + 1))", "n/(n + 1)"),
    (r"\sum_{k=1}^{\infty} 1/(4 k^2 - 1)", "1/2"),
    (r"\sum_{k=0}^{\infty} (-1)^k/(2k + 1)", "pi/4"),
    (r"\sum_{k=2}^{\infty} k^{-4}", "pi^4/90 - 1"),
    (r"\sum_{k=1}^{n} k \cdot k!", "(n + 1)! - 1"),
    (r"\sum_{k=1}^{n} (\sqrt{k + 1} - \sqrt{k})", "sqrt(n + 1) - 1"),
    (r"\prod_{k=1}^{n} 2 k a^k", "2^n n! a^(n (n + 1)/2)"),
    (r"\int_0^4 \sqrt{(x - 3)^2} dx", "5"),
    (r"\int_0^b |x| dx", "b |b|/2"),
    (r"\int_3^1 x dx", "-4"),
    (r"\int_0^1 x^{-0.99} dx", "100"),
    (r"\int_1^y 1/t dt", "log(y)"),
    (r"\int_{-3}^{-1} 1/t dt", "-log(3)"),
    (r"\int_0^1 \int_0^x x y^2 dy dx", "1/15"),
    (r"\int_0^\infty x^{a-1} \exp(-b x) dx", "Gamma(a)/b^a"),
    (r"\int_0^1 x^{a-1} (1-x)^{b-1} dx", "Beta(a, b)"),
    (r"\int_0^\infty c x^{c-1} \exp(-x^c) dx", "1"),
    (r"\int_0^\infty x^{-4} \exp(-1/x) dx", "2"),
    (r"\int_m^\infty a m^a x^{-a-1} dx", "1"),
    (r"\int_0^1 x \log(x)^2 dx", "1/4"),
    (r"\int_{-\infty}^{\infty} \phi(y; 0, 4) \phi(1; 3 y, 1) dy", "phi(1; 0, 37)"),
    (r"\int_{-\infty}^{\infty} \frac{1}{4 + x^2} dx", "pi/2"),
    (r"\int_{-\infty}^{\infty} \frac{\exp(x)}{(1 + \exp(x))^2} dx", "1"),
    (r"\int_0^\pi x \sin(x) dx", "pi"),
    (r"\int_0^\pi \cos(x)^2 dx", "pi/2"),
    (r"\int_0^\infty \exp(-2x) \sin(x) dx", "1/5"),
    (r"\int_0^1 \arctan(x) dx", "pi/4 - log(2)/2"),
    (r"\int_0^1 1/\sqrt{4 - x^2} dx", "pi/6"),
    (r"\int x \cos(x) dx", "x sin(x) + cos(x)"),
    (r"\frac{d}{dx} \log(\Phi(x))", "phi(x)/Phi(x)"),
    (r"\frac{d}{dx} expit(2x)", "2 exp(2x)/(1 + exp(2x))^2"),
    (r"\lim_{m \to \infty} (1 - x/m)^m", "exp(-x)"),
    (r"\lim_{x \to 0} (1 - \cos(x))/x^2", "1/2"),
    (r"\lim_{x \to 0} x \log(x)", "0"),
]


@pytest.mark.parametrize(("left", "right"), IDENTITIES, ids=[row[0] for row in IDENTITIES])
def test_identities(left, right):
    assert is_zero(ask("", left, domains=DOMAINS) - ask("", right), DOMAINS)


@pytest.mark.parametrize(
    "text",
    [
        *(row[0] for row in IDENTITIES[::3]),
        r"\int_0^a t^t dt - \sum_{k=1}^{n} \sqrt{k}",
        "1[a < 2 b] - 1[a = 1]/sqrt(2 pi c) + uppergamma(a, c)",
    ],
)
@pytest.mark.parametrize("printer", [to_plain, to_latex])
def test_results_read_back(text, printer):
    value = ask("", text, domains=DOMAINS)
    assert is_zero(ask("", printer(to_tree(tidy(value))), domains=DOMAINS) - value, DOMAINS)


def test_an_antiderivative_with_a_jump_is_not_used():
    assert enclosures.digits(ask("", r"\int_0^{2\pi} \frac{1}{5 + 3\cos(x)} dx"), 10) == "1.570796327"  # 2 pi/4


@pytest.mark.parametrize(
    ("text", "name", "value", "truth"),
    [
        (r"\sum_{k=0}^{\infty} 3^k \binom{m}{k}", "m", 2, "16.000"),
        (r"\int_0^1 \exp(-x^a) dx", "a", 1, "0.63212"),
    ],
)
def test_what_converges_for_some_parameters_is_not_called_divergent(text, name, value, truth):
    assert enclosures.digits(ask("", text).subs(symbol(name), value), 5) == truth


def test_a_derivative_is_taken_before_its_variable_is_set():
    assert ask("", r"\frac{d}{dx} x^3", at={"x": Fraction(2)}) == 12


def test_a_sum_too_long_to_add_is_enclosed():
    assert enclosures.digits(ask("", r"\sum_{k=1}^{10^{10}} 1/k"), 8) == "23.603067"  # 10 log(10) + 0.5772157


@pytest.mark.parametrize(
    ("text", "error"),
    [
        (r"\sum_{k=0}^{\infty} (3/2)^k", Divergent),
        (r"\sum_{k=1}^{\infty} (-1)^k k/(k + 1)", Divergent),
        (r"\sum_{k=2}^{\infty} 1/(k \log(k))", Divergent),
        (r"\sum_{k=1}^{\infty} 1/\sqrt{k}", Divergent),
        (r"\int_{-2}^{3} x^{-2} dx", Divergent),
        (r"\int_{-2}^{2} 1/x dx", Divergent),
        (r"\int_{-\infty}^{\infty} x/(4 + x^2) dx", Divergent),
        (r"\int_0^\infty \cos(x) dx", Divergent),
        (r"\lim_{x \to 0} |x|/x", Undefined),
        ("1/(2 - 2)", Undefined),
        ("sqrt(1 - sqrt(2))", Undefined),
        ("log(0)", Undefined),
        ("(-2)!", Undefined),
        ("qnorm(1.5)", Undefined),
        ("[[1, 2], [2, 4]]^{-1}", Undefined),
        ("[1, 2] + [1, 2, 3]", Undefined),
        (r"\sum_{i=1}^{n} x_i", Undecided),
        ("7^{7^{7^7}}", LimitError),
        ("(10^8)!", LimitError),
        (r"\binom{10^9}{10^8}", LimitError),
        (r"\exp(10^9 \log(3))", LimitError),
        (r"\sqrt{3}^{10^9}", LimitError),
    ],
)
def test_refusals(text, error):
    with pytest.raises(error):
        ask("", text)
