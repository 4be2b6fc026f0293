import pytest

from symmnar.model import outcome_ranges, read_model, resolve, scope
from symmnar.syntax.notation import parse_expression, to_plain

MODEL = read_model("""
covariate C
X ~ Poisson(a)
Y ~ Poisson(g)
B ~ Binomial(m, p)
D ~ Binomial(5, p)
U ~ Uniform(0, 1)
Z ~ Normal(C, 1)
""")


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("P(X = k | X + Y = n)", {"k": "whole 0 oo", "n": "whole 0 oo"}),
        ("P(B + D = s)", {"s": "whole 0 m + 5"}),
        ("P(X - D = s)", {"s": "whole -5 oo"}),
        ("P(D = k + 1)", {"k": "whole -1 4"}),
        ("P(D = k + 1) / P(D = k)", {"k": "whole 0 4"}),
        ("P(D = 2 k)", {"k": "whole 0 5/2"}),
        ("P(X = n - k)", {"k": "whole -oo oo", "n": "whole -oo oo"}),
        ("P((X, D) = (i, j))", {"i": "whole 0 oo", "j": "whole 0 5"}),
        ("P(max(X, D) <= k)", {"k": "whole 0 oo"}),
        ("f(x)", {"x": "whole 0 oo"}),
        ("E[X | Y]", {"Y": "whole 0 oo"}),
        ("sum_{j=0}^n P(X = j)", {"n": "whole 0 oo"}),
        ("P(X / 2 = h)", {"h": "real 0 oo"}),
        ("P(X + U < s)", {"s": "real 0 oo"}),
        ("P(X <= s) P(U < s)", {"s": "real 0 1"}),
        ("P(X <= a t)", {"t": "real -oo oo"}),
        ("P(Z < z)", {"z": "real -oo oo", "C": "real -oo oo"}),
        ("E[exp(t X)] + P(X < a)", {}),
    ],
)
def test_outcome_ranges(question, expected):
    ranges = outcome_ranges(MODEL, resolve(MODEL, parse_expression(question, scope(MODEL))))
    found = {
        name: f"{'whole' if own.integer else 'real'} {to_plain(own.lower) if own.lower else '-oo'} "
        + (to_plain(own.upper) if own.upper else "oo")
        for name, own in ranges.items()
    }
    assert found == expected
