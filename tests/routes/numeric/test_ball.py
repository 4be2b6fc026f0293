import operator
import random
from fractions import Fraction

import pytest

from symmnar.routes.numeric.ball import TIE_BITS, Ball, Imprecise, ball, divide, floor, sign
from symmnar.routes.numeric.functions import REAL_FUNCTIONS
from symmnar.routes.numeric.matrix import MATRIX_FUNCTIONS
from symmnar.syntax.notation.tree import FUNCTIONS
from tests.routes.numeric.asking import mp, real


def ends(x):
    if not isinstance(x, Ball):
        return x, x
    return tuple((x.middle + side * x.radius) * Fraction(2) ** x.exponent for side in (-1, 1))


def random_ball(draw):
    middle = draw.choice((-1, 1)) * draw.randrange(2**20, 2**40)
    return Ball(middle, draw.choice((0, 1, 2**19)), draw.randrange(-150, 50), 40)


@pytest.mark.parametrize("operation", [operator.add, operator.sub, operator.mul, divide])
def test_arithmetic_encloses_the_results_at_all_corners(operation):
    draw = random.Random(1)
    for _ in range(500):
        a = random_ball(draw)
        b = draw.choice((random_ball(draw), Fraction(draw.randrange(1, 99), 7), draw.randrange(1, 99)))
        for left, right in ((a, b), (b, a)):
            low, high = ends(operation(left, right))
            assert all(low <= operation(x, y) <= high for x in ends(left) for y in ends(right))


REFERENCES = {
    "sqrt": mp.sqrt,
    "exp": mp.exp,
    "log": mp.log,
    "expit": lambda x: 1 / (1 + mp.exp(-x)),
    "Phi": mp.ncdf,
    "phi": mp.npdf,
    "Gamma": mp.gamma,
    "arctan": mp.atan,
    **{name: getattr(mp, name) for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh", "erf", "erfc", "digamma")},
}


@pytest.mark.parametrize("name", REFERENCES)
def test_functions_enclose_their_values_across_the_ball(name):
    draw = random.Random(2)
    for _ in range(25):
        side = 1 if name in ("sqrt", "log") else draw.choice((-1, 1))
        x = Ball(side * draw.randrange(2**59, 2**60), draw.choice((0, 3, 2**30)), draw.randrange(-66, -53), 64)
        low, high = ends(REAL_FUNCTIONS[name](x, 64))
        assert all(real(low) <= REFERENCES[name](real(end)) <= real(high) for end in ends(x))


def test_every_function_of_the_notation_has_a_rule():
    assert REAL_FUNCTIONS.keys() | MATRIX_FUNCTIONS.keys() == FUNCTIONS.keys()


def test_an_overlap_is_a_tie_only_at_high_precision():
    third = Fraction(1, 3)
    with pytest.raises(Imprecise):
        sign(ball(third, 100) - third)
    with pytest.raises(Imprecise):
        floor(ball(third, 100) * 3)
    assert sign(ball(third, TIE_BITS) - third) == 0
    assert floor(ball(third, TIE_BITS) * 3) == 1
