import pytest

from symmnar.syntax.notation import Lexicon, to_plain
from symmnar.syntax.notation.chains import parse_formula
from symmnar.syntax.notation.forks import Fork


def chains(text):
    return parse_formula(text, Lexicon(document=True))


def outline(text):
    return [
        " ".join(
            part
            for member, relation in zip(chain.members, [*chain.relations, None], strict=True)
            for part in (to_plain(member.tree) if member.tree else "_", relation and relation.sign)
            if part
        )
        for chain in chains(text)
        if chain.relations
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"a = b \approx c \le d.", ["a = b approx c <= d"]),
        (r"a = 1,\qquad b = 2", ["a = 1", "b = 2"]),
        ("a = 1, b = 1,200", ["a = 1", "b = 1200"]),
        (r"\begin{aligned} a &= b \\ &= c \\ x &= y \end{aligned}", ["a = b = c", "x = y"]),
        (r"a &= b & x &= y \\ &= c & &= z", ["a = b = c", "x = y = z"]),
        (r"a &=& b + \\ && c", ["a = b + c"]),
        (r"a &= b \\ &\quad - c = d", ["a = b - c = d"]),
        (r"a &= b \\ -c &= d", ["a = b", "-c = d"]),
        (r"a &= b && \text{by } x = 1 \\ &= c", ["a = b = c", "x = 1"]),
        (r"2x = 4 \implies x = 2", ["2*x = 4", "x = 2"]),
        (r"a \overset{(3)}{=} b \text{ where } b > 0", ["a = b", "b > 0"]),
        (r"P(Y = 1) = \sum_{y=0}^1 y", ["P(Y=1) = sum_{y=0}^{1} y"]),
        ("5!=120", ["factorial(5) = 120"]),
        (r"= 3\text{ points}", ["_ = 3"]),
        (r"1 = \frac{2}{3 = 4", ["_ = _"]),
        (r"\frac{2}{3", []),
    ],
)
def test_layout(text, expected):
    assert outline(text) == expected


@pytest.mark.parametrize(
    ("text", "first", "fork", "second"),
    [
        ("8/2(1+1)", "8/(2*(1 + 1))", Fork.SLASH, "8/2*(1 + 1)"),
        ("3^12", "3^12", Fork.EXPONENT, "3^1*2"),
        (r"2\tfrac14", "2*(1/4)", Fork.MIXED, "2 + 1/4"),
        (r"\log 10", "log(10)", Fork.BASE_TEN, "log(10, 10)"),
        ("P(A')", "P(A_prime)", Fork.COMPLEMENT, "P(not A)"),
        ("g(x + y)", "g(x + y)", Fork.PRODUCT, "g*(x + y)"),
        ("a(x + y)", "a*(x + y)", Fork.FUNCTION, "a(x + y)"),
    ],
)
def test_two_readings(text, first, fork, second):
    (member,) = chains(text)[0].members
    assert (to_plain(member.tree), to_plain(member.under(frozenset({fork})))) == (first, second)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"s = \sum_{i \ne j} a_{ij}", "s = sum_{i} sum_{j} a_ij*1[i != j]"),
        (r"s_j = \sum_{i \ne j} a_{ij}", "s_j = sum_{i} a_ij*1[i != j]"),
        (r"s = \sum_{i=1}^m \prod_{j < i} a_j", "s = sum_{i=1}^{m} prod_{j=1}^{m} a_j^(1[j < i])"),
        (r"s = \sum_{1 \le i < j \le n} a_{ij}", "s = sum_{i=1}^{n} sum_{j=1}^{n} a_ij*1[i < j]"),
        (r"s = \sum_{\substack{l=1 \\ l \ne k}}^n a_l", "s = sum_{l=1}^{n} a_l*1[l != k]"),
        (r"s = \sum_{0 \le k < n} k", "s = sum_{k=0}^{n - 1} k"),
        (r"s = \sum_{0 \le k < n/2} k", "s = sum_{k: 0 <= k < n/2} k"),
        (r"s = \sum_{x \in D} x + \sum_{x \in D} 1", "s = sum_{x in D} x + sum_{x in D} 1"),
        (r"s = \sum_{h_1} \cdots \sum_{h_m} g(h)", "s = sum_{h1, ..., h_m} g(h)"),
        (r"s = \operatorname*{arg\,max}_t g(t) + 1", "s = argmax_{t} (g(t) + 1)"),
        (r"s = \iint_A xy \, dx \, dy + \int_0^1 dx", "s = int_{A} x*y dx dy + int_{0}^{1} 1 dx"),
        (r"s = \int g(y) \, dy_1 \dots dy_t", "s = int g(y) dy1 ... dy_t"),
        (r"s = \langle f X \rangle_{p(x)}", "s = E_{x ~ p(x)}[f(x)*x]"),
        (r"s = \int_0^1 x \, d(ax)", "s = int_{(0, 1)} x d(a*x)"),
        (r"\langle x \rangle_q = \mathbb{E}_{q(x; t)} \log x - x", "E_{q}[x] = E_{x ~ q(x, t)}[log(x)] - x"),
    ],
)
def test_what_an_operator_runs_over(text, expected):
    assert outline(text) == [expected]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"\|x\|^2_1 + ||y|| + ||a| - |b||", "norm(x, 1)^2 + norm(y) + abs(abs(a) - abs(b))"),
        (r"(A^\top)_{ij} + [AB]_{12} + (x - 1)_+", "entry(transpose(A), i, j) + entry(A*B, 1, 2) + max(x - 1, 0)"),
        (r"\sum_i A_i \otimes 2B_i + a \odot b", "sum_{i} kron(A_i, 2*B_i) + hadamard(a, b)"),
        (r"\nabla g(w)^\top h + \nabla_w w^2", "transpose(nabla(g(w)))*h + d/dw (w^2)"),
        (r"\partial u / \partial x_1 + \frac{dg}{dx}(x)", "d/dx1 (u) + d/dx (g(x))"),
        (r"D_{KL}(q(z) \| p(z|x)) + \mathrm{KL}[P||Q] + P(A \| B)", "KL(q(z), p(z | x)) + KL(P, Q) + P(A | B)"),
        (r"\binom{3}{1,2} + \binom{4}{1,2}", "factorial(3)/(factorial(1)*factorial(2)) + multinomial(4, 1, 2)"),
        (r"{}_nC_k \, {}^5P_2 + C(5, 2) + C(s, t)", "binom(n, k)*(binom(5, 2)*factorial(2)) + binom(5, 2) + C(s, t)"),
        (r"0_{p \times n} + \mathbf{1}_n + I_{\{X > 0\}} + \mathbf{0.5}", "zeros_pn + ones_n + 1[X > 0] + 0.5"),
        (r"\left|\begin{matrix} 1 & 2 \\ 3 & 4 \end{matrix}\right|", "det([[1, 2], [3, 4]])"),
        (r"\phi(x, y) \scalebox{2}{$\mu_1$}(x) + P(+ | D)", "phi(x, y)*mu1(x) + P(+ | D)"),
        (r"\int_1^2 \frac{x \, dx}{1 + x}", "int_{1}^{2} x/(1 + x) dx"),
        (r"\hat\beta_1 (x - \bar x) + \hat g(x - 1)", "beta_hat1*(x - x_bar) + g_hat(x - 1)"),
        (r"y_2^{(i)} + w^l + p^{(n-k)}", "y_sup_{2,i} + w_sup_l + p^(n - k)"),
        (r"\theta^{(t+1)} - \theta^{(t)} + l w^l", "theta_sup_{t+1} - theta_sup_t + l*w^l"),
        (r"\foo a b + \E[\bfx] + \foo(a) b", r"\foo(a*b) + E[x_bf] + \foo(a)*b"),
        (r"\log {n \choose k} + q \log q(z)", "log(binom(n, k)) + q*log(q(z))"),
        (r"5C2 + 3 x 4 + 2C3 + \Sigma_{i=1}^n i", "binom(5, 2) + 3*4 + 2*C3 + sum_{i=1}^{n} i"),
        (r"P(no\ sixes | red) + P(AB) + P(\overline{A \cup B})", "P(no sixes | red) + P(A*B) + P(not (A or B))"),
        (r"x^2 \Big]_0^1 + \int_0^1 x \cdot \dd x", "lim_{x -> 1} x^2 - lim_{x -> 0} x^2 + int_{0}^{1} x dx"),
        (r"\frac12 \; (\text{by symmetry})", "1/2"),
        (r"\frac{4 \choose 2}{\begin{pmatrix} 10 \\ 2 \end{pmatrix}}", "binom(4, 2)/binom(10, 2)"),
        (r"\frac12 \begin{pmatrix} 10 \\ 2 \end{pmatrix}", "1/2*[[10], [2]]"),
        (r"MSE(T) + Bias(T) + Aexp(x) + \mathbb{V}ar(X)", "MSE(T) + Bias(T) + A*exp(x) + Var(X)"),
        (r"\sum_0^m x^k + J(q) q(x) + P(\sim A)", "sum_{k=0}^{m} x^k + J(q)*q(x) + P(not A)"),
        (r"a + \unknown", "_"),
    ],
)
def test_notation_of_books(text, expected):
    assert outline(f"s = {text}") == [f"s = {expected}"]


def test_a_bracket_with_no_partner_costs_its_own_row():
    assert outline(r"a &= (b + c \\ &= d \\ &= e) \\ &= f \\ &= g") == ["a = _ = d = _ = f = g"]
    assert outline("P(X = 1 = 0.5") == ["_ = _"]
    assert outline("X = 1) = 0.5 = 1/2") == ["X = _ = 0.5 = 1/2"]


def test_plain_notation_has_one_reading():
    assert not any(member.forks for member in chains(r"\frac{8}{2}(1+1) = n(n - 1) + \ln 3")[0].members)


def test_text_after_a_number_is_a_unit_unless_it_names_a_quantity():
    unit, factor = chains(r"12\text{ points} = 1.96\,\text{SE}")[0].members
    assert (unit.units, to_plain(unit.tree)) == ({"points"}, "12")
    assert (factor.units, to_plain(factor.tree)) == (set(), "1.96*SE")


def test_roles_and_the_place_of_each_sign():
    null, statement, qualifier = (c for c in chains(r"H_0: m = 0; y = 1 \text{ if } x > 0") if c.relations)
    assert [chain.role for chain in (null, statement, qualifier)] == ["hypothesis", "statement", "qualifier"]
    assert null.relations[0].offset == 7
