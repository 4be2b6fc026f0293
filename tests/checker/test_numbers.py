import pytest

from tests.checker.checking import steps, table, verdicts

EXACT = r"""
$\frac14 + \frac16 = \frac{5}{12}$ ::: proved
$\frac14 + \frac16 = \frac{2}{10}$ ::: wrong
$\sqrt{18} = 3\sqrt{2}$ ::: proved
$\sqrt{3} + 10^{-60} = \sqrt{3}$ ::: wrong
$3^{-200} = 3^{-201}$ ::: wrong
$e^{\pi} > \pi^{e}$ ::: proved
$\pi \ge 22/7$ ::: wrong
$2 + 2 \ne 4$ ::: wrong
$\int_0^2 x^3\,dx = 4$ ::: proved
$\int_0^2 x^3\,dx = 8$ ::: wrong
$\sum_{k=0}^{\infty} 3^k = -1/2$ ::: wrong
$\sum_{k=1}^\infty 1/k = \infty$ and $\int_1^\infty x^{-3}\,dx = \infty$ ::: proved wrong
$\lim_{x \to 0^+} x \ln x = 0$ and $\lim_{x \to 0^-} |x|/x = 1$ ::: proved wrong
$1/0 = 1$ ::: unchecked
$1 + 2 + \dots + 10 = 55$ ::: proved
$1 + 2 + \dots + 10 = 50$ ::: wrong
$2 + 4 + \dots + 20 = 110$ and $9 \cdot 8 \cdots 5 = 15120$ and $2 + 4 + \dots + 21 = 110$ ::: proved proved unchecked
$\frac{3 + 4 + \dots + 21}{50} = 11.6$ ::: doubtful
$5 \pm 2(-1) = (3, 7)$ ::: proved
$0.3 \in [0.2, 0.4]$ and $0.5 \in [0.2, 0.4]$ ::: proved wrong
$\begin{pmatrix}1&2\\3&4\end{pmatrix}^2 = \begin{pmatrix}7&10\\15&22\end{pmatrix}$ ::: proved
$\begin{pmatrix}1&2\\3&4\end{pmatrix}^2 = \begin{pmatrix}1&4\\9&16\end{pmatrix}$ ::: wrong
$10 \pm 1.96 \times 2 = (6.08, 13.92)$ ::: proved
$10 \pm 1.96 \times 2 = (6.08, 13.29)$ ::: wrong
"""

ROUNDING = r"""
$5/7 = 0.714$ ::: rounded
$5/7 \approx 0.7142$ ::: rounded
$5/7 \approx 0.7144$ ::: wrong
$0.714 \approx 5/7$ ::: rounded
$3/8 = 0.37$ and $3/8 = 0.38$ and $3/8 = 0.36$ ::: rounded rounded wrong
$100/7 = 14$ ::: rounded
$10/7 = 1$ and $10/7 \approx 1$ ::: wrong rounded
$1234 \times 2 = 2500$ and $1234 \times 2 \approx 2500$ ::: wrong rounded
$1234 \times 2 \approx 2400$ ::: wrong
$1/5000 = 0.00$ and $1/5000 \approx 0$ ::: wrong rounded
$7^{-30} \approx 4.44 \times 10^{-26}$ and $7^{-30} \approx 4.44 \times 10^{-25}$ ::: rounded wrong
$1/3 + 1/7 = 0.333 + 0.143$ ::: rounded
$1/3 + 1/7 = 0.333 + 0.153$ ::: wrong
$(1 + x)/3 = 0.333 + 0.333x$ ::: rounded
$2/3 = 0.67$, so $30(0.67) = 20.0$ ::: rounded rounded
$\sqrt{9.2} \approx 3.0$, so $2(3.0) = 6.07$, but $2(3) = 6.07$ ::: rounded rounded wrong
$30(0.67) = 20.0$ ::: doubtful
$30(0.67) = 20.4$ ::: wrong
$30(0.60) = 18.1$ ::: wrong
$0.5(0.62) = 0.31$, so $30(0.31) = 9.4$ ::: proved wrong
$0.37 + 0.01 = 0.37 + 0.015$ ::: wrong
$\pi \approx 355/113$ ::: given
$y = 4 \arctan 1 \approx 355/113$ ::: given unchecked
$1/3 \times 1/7 \approx 0.333(0.143)$ and $\sqrt{2} \approx 0.71(3.01)$ ::: rounded doubtful
$n = 9604/25 \approx 385$ and $m = 9604/25 \approx 385$ ::: given doubtful given wrong
$0.999\ldots = 1$ ::: proved
$\pi \approx 3.15$ ::: wrong
"""

NOTATION = r"""
$12/2(1+2) = 18$ and $12/2(1+2) = 2$ and $12/2(1+2) = 6$ ::: proved proved wrong
$\log 1000 = 3$ and $\ln 1000 = 3$ ::: doubtful wrong
$\frac15 \times 100 = 20\%$ and $\frac15 = 20\%$ and $\frac15 = 25\%$ ::: doubtful proved wrong
A share of $1/5 = 20$% ::: proved
$2\text{ km} = 2000\text{ m}$ ::: unchecked
$2\text{ kg} + 3\text{ kg} = 6\text{ kg}$ ::: wrong
$1500 \times 2000 = 3\text{ million}$ ::: unchecked
$1,5 + 1 = 2,5$ ::: unchecked
$3:6 = 1:2$ and $1/4 = 1:4$ ::: unchecked unchecked
$36\text{ hours} = 1.5$ and $10\text{ min} \times 6 = 1\text{ hour}$ ::: unchecked unchecked
$\phi(1) = 0.242$ and $\phi(1) = 0.841$ and $\phi(1) = 0.5$ ::: rounded doubtful wrong
So 10 $- 3 = 7$ ::: unchecked
$2 + 3$ $= 5$ ::: proved
$2 + 3$ apples at a price $= 7$ ::: given
$z_{0.025} = 1.96$ and $z_{0.975} = 1.96$ ::: rounded rounded
$\pi = 0.3$, so $1 - \pi = 0.7$ ::: given proved
$1 + \oslash = 2 = 1 + 1$ ::: unchecked proved
$3 \cdot 4 = ?$ ::: answered
"""


@pytest.mark.parametrize(("text", "expected"), table(EXACT) + table(ROUNDING) + table(NOTATION))
def test_verdicts(text, expected):
    assert verdicts(text) == expected


def test_a_wrong_link_gives_its_place_and_the_right_value():
    (step,) = steps("Some words.\n\nSo $3/8 + 1/8 = 0.6$.")
    assert (step.line, step.column, step.value.exact) == (3, 15, "1/2")
    assert "1/2" in step.reason


def test_a_lone_bad_member_is_one_finding_and_two_slips_are_two():
    assert [step.repeats for step in steps("$2 + 3 = 6 = 10/2$")] == [False, True]
    assert [step.repeats for step in steps("$2 + 3 = 6 = 14/2$")] == [False, False]


def test_comments_skip_a_formula_or_expect_it_wrong():
    (step,) = steps("<!-- symmnar: skip -->\n$1 = 2$\n\n<!-- symmnar: expect wrong -->\n$1 = 3$")
    assert (step.line, step.verdict, step.fails()) == (5, "wrong", False)


def test_depth_within_the_limit_is_checked_and_past_it_costs_one_link():
    golden = r"\frac{1}{1+" * 90 + "1" + "}" * 90
    text = rf"${golden} \approx 0.618$, $2{'^2' * 900} = 1$, ${'-' * 900}1 = 1$, $1 + 1 = 2$"
    assert verdicts(text) == "rounded unchecked unchecked proved"


def test_a_long_document_gets_the_verdicts_of_a_single_walk():
    """Its second half rests on a rounding made in its first, which a thread that starts half way does not know."""
    text = "\n\n".join(["$2/3 = 0.67$", *["$1 + 1 = 2$"] * 400, "$30(0.67) = 20.0$"])
    assert verdicts(text).split()[-2:] == ["proved", "rounded"]
