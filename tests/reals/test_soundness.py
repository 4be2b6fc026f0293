"""`always` and `never` against a grid that holds the corners and many of the roots."""

import itertools
import random
from fractions import Fraction as F

import pytest

from symmnar.errors import InputError
from symmnar.reals.atoms import SIGNS
from symmnar.syntax.notation import parse_expression, rational_value
from tests.reals.test_region import region_of, value

GRID = [dict(zip("abc", row, strict=True)) for row in itertools.product([F(n, 4) for n in range(5)], repeat=3)]
MONOMIALS = ["1", "a", "b", "c", "a*b", "b*c", "a*b*c", "a^2", "a*c^2"]


def polynomial(draw, monomials):
    return " + ".join(f"({draw.choice((-2, -1, 1, 2))})*{term}" for term in draw.sample(monomials, draw.randint(2, 3)))


def holds(text, sign, point):
    number = rational_value(parse_expression(text), point)
    return None if number is None else (number > 0) - (number < 0) in SIGNS[sign]


@pytest.mark.parametrize("seed", [*range(50), 877])
def test_no_grid_point_contradicts_a_decision(seed):
    draw = random.Random(seed)
    constraint, relation = polynomial(draw, MONOMIALS[:6]), draw.choice(["=", "<", "<=", ">="])
    claim, sign = polynomial(draw, MONOMIALS), draw.choice(list(SIGNS))
    if draw.random() < 0.3:
        claim = f"({claim})/({polynomial(draw, MONOMIALS[:4])})"
    valid = [point for point in GRID if holds(constraint, relation, point)]
    try:
        region = region_of(f"X ~ Bernoulli(a)\nY ~ Bernoulli(b)\nZ ~ Bernoulli(c)\n0 {relation} -({constraint})")
    except InputError:
        assert not valid
        return
    decision = region.decide(sign, value(region, claim))
    seen = {holds(claim, sign, point) for point in valid}
    assert not (decision.kind == "always" and False in seen) and not (decision.kind == "never" and True in seen)
    for point, truth in ((decision.holds_at, True), (decision.fails_at, False)):
        if point and all(isinstance(number, F) for number in point.values()):
            assert holds(constraint, relation, point) and holds(claim, sign, point) is truth
            assert all(0 <= number <= 1 for number in point.values())
