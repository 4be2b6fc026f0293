import re
from fractions import Fraction

import pytest

from symmnar.checker.general.judging import judge_independence
from symmnar.syntax.notation import parse_statement
from tests.checker.general.judged import claim, finding, rows, verdict

MAR = "random W, U, S; S in {0, 1}; S indep U | W"

UNDER_MAR = r"""
f(u | w, S=0) = f(u | w, S=1) ::: proved
f(u | S=0) = f(u | S=1) ::: wrong
f(u | w, s) = f(u | w) ::: proved
f(w | u, s) = f(w | u) ::: wrong
P(S=1 | U, W) = P(S=1 | W) ::: proved
P(S=0 | W) = 1 - P(S=1 | U, W) ::: proved
f(u | S=0) = \int f(u | w, S=1) f(w | S=0) \, dw ::: proved
f(u | S=0) = \int f(u | w, S=1) f(w) \, dw ::: wrong
f(u) = \sum_s P(S=s) f(u | S=s) ::: proved
E[E[U | W, S=1]] = E[U] ::: proved
E[U | S=1] = E[U] ::: wrong
E[S U / P(S=1 | W)] = E[U] ::: proved
E[S U / P(S=1 | U, W)] = E[U] ::: proved
E[S U / P(S=1)] = E[U] ::: wrong
E[S U / P(S=0 | W)] = E[U] ::: wrong
E[(1 - S) U / (1 - P(S=1 | W))] = E[U] ::: proved
E[S / P(S=1 | W)] = 1 ::: proved
E[S / P(S=1 | W)] = 2 ::: wrong
E[S (U - g(W)) / P(S=1 | W) + g(W)] = E[U] ::: proved
E[S U | W] = P(S=1 | W) E[U | W] ::: proved
E[S / P(S=0 | W)] = 1 ::: wrong
\operatorname{Cov}(S, U) = 0 ::: wrong
f(u | s) = f(u | w) ::: wrong
E[S U / f(S | W)] = E[U] ::: proved
E[S U / P(W | S=1)] = E[U] ::: wrong
f(u) = \int f(u | w) f(u) \, dw ::: wrong
E[S^2] = E[S] ::: proved
E[U^2] = E[U] ::: wrong
\operatorname{Cov}(S, U | W) = 0 ::: proved
E[U | S=0] = E[U | S=1] + \delta ::: unchecked
E[U] = E[W] ::: unchecked
P(S=1) = P(S=0) ::: unchecked
"""


@pytest.mark.parametrize(("formula", "expected"), rows(UNDER_MAR))
def test_steps_under_missing_at_random(formula, expected):
    assert verdict(formula, MAR) == expected


def test_a_verdict_says_what_positivity_it_needs():
    assert "provided that P(S=1 | W) > 0" in finding("E[E[U | W, S=1]] = E[U]", MAR).reason


def test_the_assumption_that_would_mend_it_is_named():
    assert "needs S independent of U given W" in finding("f(u | w, s) = f(u | w)", "random W, U, S").reason


def test_a_parity_law_tells_pairwise_from_joint_independence():
    assert verdict("f(u, v | w) = f(u, v)", "random U, V, W; U indep W; V indep W") == "wrong"
    assert verdict("f(u, v | w) = f(u, v)", "random U, V, W; U indep W; V indep W | U") == "proved"


def test_the_law_shown_is_a_counterexample():
    reason = finding("E[UV] = E[U] E[V]", "random U, V").reason
    cells = [tuple(map(Fraction, pair)) for pair in re.findall(r"\((-?[\d/]+),(-?[\d/]+)\)", reason)]
    weights = [int(weight) for weight in re.search(r"ratio ([\d :]+)", reason)[1].split(":")]

    def mean(function):
        return sum(function(*cell) * weight for cell, weight in zip(cells, weights, strict=True)) / sum(weights)

    left, right = mean(lambda u, v: u * v), mean(lambda u, v: u) * mean(lambda u, v: v)
    assert left != right
    assert f"the left side is {left} and the right side is {right}" in reason


def test_random_letters_may_be_events():
    assert verdict(r"P(A \cup B) = 1 - P(A^c) P(B^c)", "random A, B; A indep B") == "proved"
    assert verdict(r"P(A \cup B) = 1 - P(A^c) P(B^c)", "random A, B") == "wrong"


def test_an_outcome_that_may_be_fixed_or_random_is_left_alone():
    assert verdict("E[P(U | W)] = P(U)", MAR) is None


def test_let_names_are_expanded():
    model = "random U, V, S; let f_s(u, v) = f(u, v | S=s)"
    assert verdict(r"\int f_s(u, v) \, dv = f(u | S=s)", model) == "proved"
    assert verdict(r"\int f_s(u, v) \, dv = f(u)", model) == "wrong"


def test_labels_are_values():
    model = "random U, H; H in {low, mid, high}"
    assert verdict(r"P(H = low | U) = 1 - P(H = mid | U) - P(H = high | U)", model) == "proved"
    assert "(high," in finding(r"P(H = low | U) = 1 - P(H = mid | U)", model).reason


def test_another_law_does_not_inherit_the_independences():
    assert verdict("f_0(u | w, s) = f_0(u | w)", MAR) == "given"


def test_a_known_fact_leaves_the_assumptions_open():
    assert verdict("E[UV] = E[U] E[V]", "random U, V; known Cov(U, V) = 0") == "given"


INDEPENDENCES = """
A indep (B, C) | D ::: B indep A | C, D ::: proved
A indep B; A indep C | B ::: A indep (B, C) ::: proved
A indep C | B; (A, B) indep D | C ::: A indep D | B ::: proved
A indep B | C ::: A indep B ::: wrong
A indep B ::: A indep B | C ::: wrong
A indep B; A indep C ::: A indep (B, C) ::: wrong
A indep B | C; A indep C | B ::: A indep B ::: wrong
A indep B ::: A indep Q ::: given
"""


@pytest.mark.parametrize(("assumed", "claimed", "expected"), rows(INDEPENDENCES))
def test_an_independence_follows_or_has_a_counterexample(assumed, claimed, expected):
    assert (
        judge_independence(claim("1 = 1", "random A, B, C, D; " + assumed), parse_statement(claimed)).verdict
        == expected
    )


def test_in_a_large_model_a_step_is_proved_but_never_refuted():
    names = [f"U{visit}" for visit in range(1, 15)]
    lines = [f"{names[k]} indep ({', '.join(names[: k - 1])}) | {names[k - 1]}" for k in range(3, len(names))]
    model = "; ".join([f"random {', '.join(names)}", *lines])
    assert verdict("f(u_9 | u_8, u_2) = f(u_9 | u_8)", model) == "proved"
    assert verdict("f(u_9 | u_7, u_2) = f(u_9 | u_7)", model) == "unchecked"  # true, through U8


def test_a_dependence_that_the_first_few_laws_miss():
    square = (
        "random Y, W, Z, R; " + "".join(f"{name} in {{0, 1}}; " for name in "YWZR") + "Z indep Y | W; R indep W | Y, Z"
    )
    assert verdict("P(W=1 | R=0, Y=0, Z=0) = P(W=1 | R=0, Y=0)", square) == "wrong"
