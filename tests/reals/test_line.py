import math

import pytest
import sympy
from sympy import Rational, exp, sqrt

from symmnar.errors import Undecided
from symmnar.reals.line import real_roots
from symmnar.routes.exact import algebra, enclosures

x = algebra.symbol("x")


@pytest.mark.parametrize(
    ("expression", "roots"),
    [
        ((x - 1) ** 2 * (x**2 - 2), [-math.sqrt(2), 1, math.sqrt(2)]),
        (x**2 + 1, []),
        ((x**2 - 1) / (x - 1), [-1]),
        (x**3 - 2, [2 ** (1 / 3)]),
        (exp(2 * x) - 5 * exp(x) + 6, [math.log(2), math.log(3)]),
        (exp(x) + exp(-x) - 2, [0]),
        (exp(x) + 1, []),
        (algebra.expit(2 * x) - Rational(1, 4), [-math.log(3) / 2]),
        (algebra.expit(x + 1) + algebra.expit(x - 1) - 1, [0]),
        (algebra.Phi(x - 3) - Rational(1, 2), [3]),
        (algebra.Phi(x) - 1, []),
        (sqrt(x + 2) - x, [2]),
        (abs(x - 1) - 2, [-1, 3]),
        (sympy.log(x) - 1, [math.e]),
        (x * sympy.log(x - 3), [4]),
    ],
)
def test_every_root_and_no_other(expression, roots):
    assert [float(enclosures.digits(root, 15)) for root in real_roots(expression, x)] == pytest.approx(roots)


def test_roots_without_a_closed_form_are_not_guessed():
    with pytest.raises(Undecided):
        real_roots(exp(x) - 3 * x, x)
