import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from symmnar.errors import InputError, LimitError
from symmnar.syntax.notation import (
    Lexicon,
    canonical_name,
    parse_expression,
    parse_statement,
    rational_value,
    substitute,
    to_latex,
    to_plain,
)
from symmnar.syntax.notation import tree as t
from symmnar.syntax.notation.tree import number

DOCUMENT = Lexicon(document=True)


@pytest.mark.parametrize(
    ("spellings", "name"),
    [
        (["Y_1", "Y_{1}", "Y1", "Y₁", "Y[1]"], "Y1"),
        ([r"\delta", "delta", "δ", "𝛿"], "delta"),
        ([r"\bar U", r"\overline{U}", "Ū", "U_bar"], "U_bar"),
        ([r"Y_{\mathrm{obs}}", r"Y_\text{obs}", "Y_obs", "Y_{obs}"], "Y_obs"),
        ([r"\hat{p}_1", r"\hat{p_1}", "p_hat1"], "p_hat1"),
        ([r"\varepsilon", "ϵ", "ε"], "epsilon"),
    ],
)
def test_spellings_of_one_name(spellings, name):
    assert {canonical_name(text) for text in spellings} == {name}


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("0.1", "1/10"),
        ("0.4(0.8)", "8/25"),
        (r"25\%", "1/4"),
        ("1{,}000", "1000"),
        (r"12\,500.5", "25001/2"),
        (r"\frac12 + \tfrac{1}{3}", "5/6"),
        (r"\frac345", "15/4"),
        ("-3^2", "-9"),
        ("2^3^2", "512"),
        ("2^-2", "1/4"),
        ("2⁻² × 3 ÷ ½", "3/2"),
        ("8/2/2", "2"),
        ("1 - 2 - 3", "-4"),
        ("2 * -3", "-6"),
        ("4!", "24"),
        ("|1 - |2 - 5||", "2"),
        (r"2.5 \times 10^{-3}", "1/400"),
        ("1e-3", "1/1000"),
        (r"0.1\overline{6}", "1/6"),
        (r"{3 \over 4}", "3/4"),
        (r"\Bigl[\underbrace{1 + 1}_{\text{two}}\Bigr] \cdot \boxed{3}", "6"),
    ],
)
def test_arithmetic(text, value):
    assert str(rational_value(parse_expression(text))) == value


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        (r"\Pr\left(Y = 1 \,\middle|\, R \ne 0\right)", "P(Y=1 | R != 0)"),
        (r"P(|X| > 1 | Y \le 2)", "P(abs(X) > 1 | Y <= 2)"),
        (r"P(A \cap B^c \text{ or } \bar C)", "P(A and not B or not C)"),
        (r"P(Y \in \{0, 5\})", "P(Y=0 or Y=5)"),
        (r"P(Y \in (0, 1])", "P(0 < Y <= 1)"),
        (r"\mathbb{E}[XY \vert Z]", "E[X*Y | Z]"),
        (r"\operatorname{Var}(aX + b)", "Var(a*X + b)"),
        (r"\mathbf{1}\{Y > 0\} + I(Y < 0)", "1[Y > 0] + 1[Y < 0]"),
        (r"\sum_{k=0}^n k x + 1", "sum_{k=0}^{n} k*x + 1"),
        (r"\prod_{i=1}^n x_i \cdot c", "prod_{i=1}^{n} (x_i*c)"),
        (r"\int_0^1\int_0^y xy\,dx\,\mathrm{d}y", "int_{0}^{1} int_{0}^{y} x*y dx dy"),
        (r"\frac{\partial^2}{\partial x \partial y} x y", "d/dx (d/dy (x*y))"),
        (r"\iint f(x, y)\,dx\,dy + \sum_{x \in \mathcal X} p(x)", "int int f(x, y) dx dy + sum_{x} p(x)"),
        (r"P(Y = \text{yes and } X = {\text{no}})", "P(Y=yes and X=no)"),
        (r"\frac{d_1}{d_2}", "d1/d2"),
        (r"\left[x^2\right]_0^1", "lim_{x -> 1} x^2 - lim_{x -> 0} x^2"),
        (r"\ln 2\pi + \log_2 8 + \sin^2 x", "log(2*pi) + log(8, 2) + sin(x)^2"),
        (r"\phi(y; 0, 4) + \Phi^{-1}(p) + z_{0.975}", "phi(y; 0, 4) + qnorm(p) + qnorm(39/40)"),
        (r"s^2_x + X^\top", "s_x^2 + transpose(X)"),
        (r"\begin{pmatrix} 1 & 2 \\ 3 & 4 \end{pmatrix}", "[[1, 2], [3, 4]]"),
        (r"\begin{cases} 1 & x > 0 \\ 2 & \text{otherwise} \end{cases}", "1*1[x > 0] + 2*1[not (x > 0)]"),
    ],
)
def test_document_notation(text, plain):
    assert to_plain(parse_expression(text, DOCUMENT)) == plain


def test_a_run_of_letters_is_a_name_except_in_a_document():
    assert parse_expression("educ") == t.Name("educ")
    assert to_plain(parse_expression("np", DOCUMENT)) == "n*p"
    assert to_plain(parse_expression("2educ", Lexicon(frozenset({"educ"}), document=True))) == "2*educ"


def test_constants_give_way_to_names():
    assert parse_expression("pi") == t.Constant("pi")
    assert parse_expression("pi", Lexicon(frozenset({"pi"}))) == t.Name("pi")
    assert parse_expression("Pi", Lexicon(frozenset({"pi"}))) == t.Constant("pi")
    assert parse_expression("E[e]") == t.Moment("E", (t.Name("e"),))


def test_decimals_keep_their_digits_and_places():
    _, second = parse_expression("1 + 0.40").terms
    assert (second.text, second.unit * 100, second.offset) == ("0.40", 1, 4)


def test_statements():
    law = parse_statement("(Y1, Y2) | R=0 ~ shift(like(R=1), delta)")
    assert (law.targets, law.law.head.id) == ((t.Name("Y1"), t.Name("Y2")), "shift")
    assert parse_statement("R ⊥ Y | X") == t.Independent((t.Name("R"),), (t.Name("Y"),), (t.Name("X"),))


def test_substitution_reaches_subscripts_and_respects_binders():
    tree = parse_expression("Y[t-1] + t + sum_{t=1}^{t} t")
    assert to_plain(substitute(tree, {"t": number(3)})) == "Y2 + 3 + sum_{t=1}^{3} t"


@pytest.mark.parametrize(
    ("text", "column", "cause"),
    [
        ("1 + (2", 5, "never closed"),
        ("1 + 2)", 6, "closes nothing"),
        ("1 +", 4, "missing"),
        ("1 2", 3, "two numbers"),
        ("1/2X", 3, "two ways"),
        (r"1 + \heartsuit", 5, "not understood"),
        ("2 + exp(1, 2)", 5, "takes 1 argument"),
        ("__import__('os')", 1, "not understood"),
    ],
)
def test_errors_say_where_and_why(text, column, cause):
    with pytest.raises(InputError, match=cause) as caught:
        parse_expression(text)
    assert caught.value.place.column == column


def test_limits():
    assert parse_expression("(" * 100 + "1" + ")" * 100) == number(1)
    for text in ("(" * 101 + "1" + ")" * 101, "1e999999", "1" + "/2" * 200):
        with pytest.raises(LimitError):
            parse_expression(text)
    with pytest.raises(LimitError):
        rational_value(parse_expression("9^(9^9)"))


TREES = st.recursive(
    st.fractions(-9, 9, max_denominator=5).map(number) | st.sampled_from([t.Name("a"), t.Name("q1"), t.Name("mu")]),
    lambda inner: (
        st.builds(t.Add, st.tuples(inner, inner))
        | st.builds(t.Mul, st.tuples(inner, inner))
        | st.builds(t.Div, inner, inner)
        | st.builds(t.Neg, inner)
        | st.builds(t.Pow, inner, st.integers(-2, 3).map(number))
    ),
    max_leaves=8,
)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(TREES)
def test_what_is_printed_reads_back_with_the_same_value(tree):
    at = {"a": number(3).value / 7, "q1": number(-5).value, "mu": number(11).value}
    for text, scope in ((to_plain(tree), Lexicon()), (to_latex(tree), Lexicon(frozenset(at), document=True))):
        assert rational_value(parse_expression(text, scope), at) == rational_value(tree, at), text


@pytest.mark.parametrize("word", ["do", r"\operatorname{do}", r"\mathrm{do}", r"\text{do}", r"\mathit{do}"])
def test_do_gives_one_item_for_each_setting(word):
    node = parse_expression(rf"P(Y=1 \mid {word}\left(A=1, b\right), X=2)", DOCUMENT)
    assert node.given[:2] == (t.Do(t.Name("A"), number(1)), t.Do(t.Name("b"), t.Name("b")))
    assert to_plain(node) == "P(Y=1 | do(A=1, b), X=2)"
    assert parse_expression(to_latex(node), DOCUMENT) == node
