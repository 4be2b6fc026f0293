import pytest

from symmnar.report.analyses.decimals import with_decimals
from symmnar.syntax.notation import parse_expression, to_plain


@pytest.mark.parametrize(
    ("exact", "shown"),
    [
        ("6/(25*p)", "0.24/p"),
        ("3*d/10 + 21/2", "0.3*d + 10.5"),
        ("(x + 1/8)/(4*y*z)", "0.25*(x + 0.125)/(y*z)"),
        ("2/3 + x^(1/2) + 1/32", "2/3 + x^(1/2) + 1/32"),
    ],
)
def test_fractions_that_end_soon_become_decimals(exact, shown):
    assert to_plain(with_decimals({"key": (parse_expression(exact),)})["key"][0]) == shown
