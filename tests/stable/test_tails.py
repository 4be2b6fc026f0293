import pytest
from sympy import symbols

from symmnar.routes.exact.algebra.functions import Phi, betainc, expit, gamma_tail
from symmnar.stable import gamma_head, with_complements, with_differences

a, u, v, w = symbols("a u v w", real=True)


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        (expit(u) - 1, -expit(-u)),
        (a / (1 - gamma_tail(a, u)), a / gamma_head(a, u)),
        (1 - betainc(a, v, u), betainc(v, a, 1 - u)),
        (1 - w * Phi(u) - (1 - w) * Phi(v), w * Phi(-u) + (1 - w) * Phi(-v)),
    ],
)
def test_a_complement_becomes_the_other_tail(formula, expected):
    assert with_complements(formula) == expected


@pytest.mark.parametrize("formula", [2 - Phi(u), 1 - w * Phi(u), 1 - Phi(u) * Phi(v), Phi(u) - Phi(v)])
def test_other_sums_are_kept(formula):
    assert with_complements(formula) == formula


def test_a_difference_of_distribution_functions_is_kept_together():
    assert with_differences(a * Phi(v) - a * Phi(u) + w) == a * (Phi(v) - Phi(u)) + w
    assert with_differences(a * Phi(v) - w * Phi(u) + 1) == a * Phi(v) - w * Phi(u) + 1
