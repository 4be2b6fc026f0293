from fractions import Fraction

import pytest

from symmnar.routes.exact.algebra import from_value, symbol
from symmnar.routes.exact.arithmetic import substitute
from tests.routes.exact.asking import ask

UNIFORMS = "X ~ Uniform(0, 1); Y ~ Uniform(0, 1); Z ~ Uniform(0, 1)"


@pytest.mark.parametrize(
    ("text", "slopes"),
    [
        ("d/ds P(X + Y < s)", {0: 0, "1/2": "1/2", 1: 1, 2: 0}),
        ("d/ds P(X + Y <= s)", {0: 0, 1: 1, 2: 0}),
        ("d/ds P(X + Y > s)", {0: 0, 1: -1, 2: 0}),
        ("d/ds P(X - Y < s)", {-1: 0, 0: 1, 1: 0}),
        ("d/ds P(X + Y < 1 - s)", {-1: 0, 0: -1, 1: 0}),
        ("d/ds P(X / Y < s)", {1: "1/2", 2: "1/8"}),
        (r"\frac{d^2}{ds^2} P(X + Y + Z < s)", {0: 0, 1: 1, 2: -1, 3: 0}),
        ("d/ds (s 1[s > 0] + s 1[s < 0])", {0: 1}),
        ("d/ds (s + s 1[s = 0])", {0: 1}),
        ("d/ds (s 1[s^2 > 0])", {0: 1}),
        ("d/ds (s 1[s^3 - s > 0] + s 1[s^3 - s < 0] + s^2 1[s^2 = 1] s)", {-1: 1, 0: 1, 1: 1}),
        ("d/ds (abs(s) - 2 s 1[s > 0])", {0: -1}),
        ("d/ds (abs(abs(s) + s) - abs(s))", {0: 1}),
        ("d/ds (max(s, 0) + min(s, 0))", {0: 1}),
        ("d/ds (s sign(s)^2)", {0: 1}),
        ("d/ds (1[s > 0] exp(-1/s))", {0: 0}),
        ("d/ds (1[s > 0] s^2 log(s))", {0: 0, 1: 1}),
    ],
)
def test_a_derivative_is_right_where_pieces_join(text, slopes):
    formula = ask(UNIFORMS, text)
    for point, slope in slopes.items():
        assert substitute(formula, symbol("s"), from_value(Fraction(point))) == from_value(Fraction(slope))
        assert ask(UNIFORMS, text, at={"s": Fraction(point)}) == from_value(Fraction(slope))


def test_joins_that_parameters_move_may_coincide():
    formula = ask("X ~ Uniform(0, a); Y ~ Uniform(0, b)", "d/ds P(X + Y < s)")
    assert formula.subs({symbol(name): 2 for name in "abs"}) == Fraction(1, 2)


def test_a_jump_keeps_the_side_it_was_written_with():
    assert ask("", "d/ds (1[s > 0] exp(-s))") == ask("", "-1[s > 0] exp(-s)")
