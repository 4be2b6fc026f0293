"""z3 on conditions whose solutions are known by hand, and on random ones built around a point."""

import random
import subprocess
import sys

import pytest
import sympy
from sympy import Rational, exp, log, sqrt

from symmnar.errors import Disagreement
from symmnar.reals.atoms import SIGNS, Atom, sign_of
from symmnar.reals.smt import Constraints
from symmnar.reals.smt.refinement import has_solution
from symmnar.routes.exact.algebra import Phi, expit, qnorm

x, y = sympy.symbols("x y", real=True)
HALF = Rational(1, 2)


def atoms(*conditions):
    return tuple(Atom(expression, SIGNS[sign]) for expression, sign in conditions)


@pytest.mark.parametrize(
    ("given", "gap", "impossible", "possible"),
    [
        ([], x * (1 - x) - Rational(1, 4), ">", "="),
        ([(x, "<")], 1 / x, ">=", "<"),
        ([(x * y, "=")], 1 / x + y, "=", ">"),
        ([(x, ">")], 1 / (1 - 1 / (x + 1)) - 1, "<=", ">"),
        ([(x - 4, "<")], sqrt(x) - 2, ">=", "<"),
        ([], abs(x) - x, "<", "="),
        ([], sympy.Max(x, y) - sympy.Min(x, y), "<", ">"),
        ([(x - y, "<")], expit(x) - expit(y), ">=", "<"),
        ([(x + y, "=")], Phi(x) + Phi(y) - 1, "!=", "="),
        ([(x - HALF, ">")], qnorm(x), "<=", ">"),
        ([(x * y - 1, "=")], log(x) + log(y), "!=", "="),
        ([(x - 1, "<=")], exp(x) - 3, ">=", "<"),
    ],
)
def test_one_sign_is_ruled_out_and_another_is_not(given, gap, impossible, possible):
    assert has_solution(atoms(*given, (gap, impossible))) is False
    assert has_solution(atoms(*given, (gap, possible))) is not False


def test_whole_numbers():
    between = atoms((x, ">"), (x - 1, "<"))
    assert (has_solution(between), has_solution(between, frozenset({x}))) == (True, False)


def test_exceptions():
    roots = Constraints([atoms((x**2 - 1, "="))])
    assert roots.rules_out(exceptions=[atoms((x - 1, "=")), atoms((x + 1, "="))])
    assert roots.implies_one_of([{x: 1}, {x: -1}])
    with pytest.raises(Disagreement):
        roots.rules_out(exceptions=[atoms((x - 1, "="))])
    with pytest.raises(Disagreement):
        roots.implies_one_of([{x: 1}])


def test_every_alternative_must_be_ruled_out():
    outside = Constraints([atoms((x + 1, "<")), atoms((x - 1, ">"))])
    assert outside.rules_out(*atoms((x, "=")))
    with pytest.raises(Disagreement):
        outside.rules_out(*atoms((x, ">")))


def test_it_cannot_say_what_an_unknown_function_does():
    assert has_solution(atoms((sympy.sin(x) - 2, ">"))) is None


@pytest.mark.parametrize("seed", range(25))
def test_conditions_that_hold_at_a_point_are_not_ruled_out(seed):
    draw = random.Random(seed)
    point = {x: Rational(draw.randint(1, 9), 10), y: Rational(draw.randint(-9, 9), 4)}
    parts = [x, y, x * y, 1 / x, exp(y), exp(x + y), exp(-2 * y), log(x), expit(y), expit(x - y), sympy.tanh(y)]
    parts += [Phi(y), Phi(-x), qnorm(x), sympy.erf(y), sqrt(x), x ** Rational(-3, 2), abs(y), sympy.sign(y)]
    gaps = [draw.choice(parts) - draw.choice((1, 2, HALF)) * draw.choice(parts) for _ in range(4)]
    assert has_solution([Atom(gap, frozenset({sign_of(gap.subs(point))})) for gap in gaps]) is not False


def test_z3_is_not_loaded_for_a_question_that_does_not_need_it():
    program = (
        "import sys; from symmnar.model import read_model; from symmnar.reals import Region;"
        "region = Region(read_model('Y ~ Bernoulli(p)')); region.domains(); region.points(['p'], 2);"
        "sys.exit('z3' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
