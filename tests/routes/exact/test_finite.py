import pickle
import random
from fractions import Fraction
from math import comb, exp

import pytest
import sympy

from symmnar.errors import LimitError, Undecided, Undefined
from symmnar.routes import exact
from symmnar.routes.exact import enclosures
from symmnar.routes.exact.algebra import is_zero, symbol, to_fraction
from tests.routes.exact.asking import ask, model
from tests.routes.exact.oracle import random_finite, random_normal

SCREENING = "D ~ Bernoulli(p); P(T=1 | D=1) = s; P(T=1 | D=0) = c"
p, s, c = map(symbol, "psc")


def chain(length, stay="0.2 + 0.7 Y[t-1]", seen="0.9 - 0.5 Y[t]"):
    return f"Y1 ~ Bernoulli(1/4); for t in 2..{length}:;     Y[t] ~ Bernoulli({stay});     R[t] ~ Bernoulli({seen})"


def coins(count):
    return f"for t in 1..{count}:;     Y[t] ~ Bernoulli(1/3)"


def forward(length, stay, seen):
    """P(R2 = ... = 1) by the forward recursion."""
    weights = [Fraction(3, 4), Fraction(1, 4)]
    for _ in range(length - 1):
        rises = sum(weight * stay(y) for y, weight in enumerate(weights))
        weights = [(sum(weights) - rises) * seen(0), rises * seen(1)]
    return sum(weights)


def all_seen(length):
    return "P(" + ", ".join(f"R{t}=1" for t in range(2, length + 1)) + ")"


@pytest.mark.parametrize("generator", [random_finite, random_normal])
def test_random_models_agree_with_brute_force(generator):
    for seed in range(60):
        text, answers = generator(random.Random(seed))
        for query, truth in answers:
            assert to_fraction(ask(text, query)) == truth, (text, query)


def test_bayes_rule_reads_as_written():
    assert ask(SCREENING, "P(D=1 | T=1)") == p * s / (p * s + c * (1 - p))


@pytest.mark.parametrize(
    ("query", "truth"),
    [
        ("E[E[D | T]]", p),
        ("E[T D / P(T=1 | D)]", p),
        ("Var(E[T | D])", p * (1 - p) * (s - c) ** 2),
        (r"\sum_d P(T=1 | D=d) P(D=d)", p * s + (1 - p) * c),
        ("P(T=1 | D)", c + (s - c) * symbol("D")),
        (r"\frac{d}{dp} P(T=1)", s - c),
        ("E[1/D | D=1]", 1),
    ],
)
def test_nested_and_open_queries(query, truth):
    assert is_zero(ask(SCREENING, query) - truth)


def test_settings_go_in_before_conditioning():
    assert ask(SCREENING, "P(T=1 | D=1)", at={"p": Fraction(1, 9)}) == s
    with pytest.raises(Undefined, match="D=1"):
        ask(SCREENING, "P(T=1 | D=1)", at={"p": Fraction(0)})


def test_a_setting_fixes_only_the_open_occurrence_of_a_variable():
    assert ask(SCREENING, "P(T=1 | D) - E[D]", at={"D": Fraction(1)}) == s - p


def test_an_undefined_value_matters_only_if_it_can_occur():
    text = "A ~ Bernoulli(1/2); B ~ Bernoulli(A/2)"
    assert ask(text, "E[1/A | B=1]") == 1
    with pytest.raises(Undefined, match="division"):
        ask(text, "E[1/A | B=0]")


def test_labels_tuples_covariates_and_definitions():
    text = (
        "covariate X; H in {low, high}; P(H=low) = 1/4; R in {(1,1), (1,0)}; P(R=(1,1) | H=low) = 1/2; "
        "P(R=(1,1) | H=high) = 1/3; Y ~ Bernoulli(X/4); Z = 3 Y + a"
    )
    assert ask(text, "P(H=low | R=(1,1))") == sympy.Rational(1, 3)
    assert ask(text, "E[Z | X=2]") == sympy.Rational(3, 2) + symbol("a")
    assert ask(text, "E[Y]") == symbol("X") / 4
    with pytest.raises(Undefined, match="label"):
        ask(text, "E[H]")


def test_a_law_may_refer_to_another_case_of_itself():
    text = "R ~ Bernoulli(1/2); P(Y=1 | R=1) = 0.7; Y | R=0 ~ like(R=1)"
    assert ask(text, "P(Y=1)") == sympy.Rational(7, 10)


def test_a_long_chain():
    truth = forward(200, lambda y: Fraction(2 + 7 * y, 10), lambda y: Fraction(9 - 5 * y, 10))
    assert to_fraction(ask(chain(200), all_seen(200))) == truth


def test_a_symbolic_chain():
    formula = ask(chain(12, "a + b Y[t-1]", "q"), "P(Y12=1)")
    a, b = symbol("a"), symbol("b")
    assert is_zero(formula - (a * (1 - b**11) / (1 - b) + b**11 / 4))


def test_a_chain_with_its_own_parameters_at_each_visit_stays_bracketed():
    formula = ask(chain(10, "a[t] + b[t] Y[t-1]", "c - d Y[t]"), all_seen(10))
    point = {x: sympy.Rational({"a": 2, "b": 7, "c": 9, "d": 5}[x.name[0]], 10) for x in formula.free_symbols}
    assert formula.xreplace(point) == forward(10, lambda y: Fraction(2 + 7 * y, 10), lambda y: Fraction(9 - 5 * y, 10))


def test_a_long_logistic_chain_is_a_number_with_a_bound():
    value = ask(chain(80, "expit(2 Y[t-1] - 1/2)", "expit(3 - Y[t])"), all_seen(80))
    truth = forward(80, lambda y: 1 / (1 + exp(0.5 - 2 * y)), lambda y: 1 / (1 + exp(y - 3)))
    assert not enclosures.has_closed_form(value)
    assert float(enclosures.enclose(pickle.loads(pickle.dumps(value)), 20)) == pytest.approx(truth, rel=1e-11)


def test_sums_and_events_over_many_variables():
    total, weighted = r"\sum_{t=1}^{40} Y[t]", r"\sum_{t=1}^{40} 2^t Y[t]"
    assert to_fraction(ask(coins(40), f"P({total} = 9)")) == comb(40, 9) * Fraction(2**31, 3**40)
    assert to_fraction(ask(coins(40), f"Var({weighted})")) == Fraction(2, 9) * sum(4**t for t in range(1, 41))
    either = " or ".join(f"Y{t}=1" for t in range(1, 41))
    assert to_fraction(ask(coins(40), f"P({either})")) == 1 - Fraction(2, 3) ** 40
    assert ask(coins(40) + f"; R ~ Bernoulli(({total})/40)", "P(R=1)") == sympy.Rational(1, 3)
    assert to_fraction(ask(coins(40) + f"; S = {weighted}", "E[S]")) == Fraction(2**41 - 2, 3)


def test_a_table_past_the_limit_is_refused_by_name():
    pairs = "".join(f"; C{i}x{j} ~ Bernoulli((Y{i} + Y{j} + 1)/4)" for i in range(1, 27) for j in range(1, i))
    evidence = ", ".join(f"C{i}x{j}=1" for i in range(1, 27) for j in range(1, i))
    with pytest.raises(LimitError, match="Y1, Y2"):
        ask(coins(26) + pairs, f"P({evidence})")


def test_joint_table_lists_zeros_too():
    table = exact.joint_table(model("A ~ Bernoulli(p); B ~ Bernoulli(A/2)"), ["B", "A"])
    assert table == {(0, 0): 1 - p, (0, 1): p / 2, (1, 0): 0, (1, 1): p / 2}


def test_an_unstated_law_is_undecided():
    with pytest.raises(Undecided, match="not stated"):
        ask("random X, Y", "E[X]")
