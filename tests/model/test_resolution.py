from fractions import Fraction as F

import pytest

from symmnar.errors import InputError
from symmnar.model import open_names, read_model, read_settings, resolve, scope
from symmnar.syntax.notation import parse_expression, rational_value, to_plain
from symmnar.syntax.notation.tree import Label, walk

MODEL = read_model("""
covariate X
H in {low, high}
P(H=low) = h
Y1 ~ Normal(a + b X, 1)
K ~ Poisson(m)
R | H ~ any
Y3 ~ Normal(c Y1 + k, 1)
k = 2
let f_r(y1, y3) = f(y1, y3 | R=r)
let f_r(y1) = f(y1 | R=r)
let odds(x) = x/(1 - x)
""")


def resolved(text):
    return resolve(MODEL, parse_expression(text, scope(MODEL)))


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("k E[Y1]", "2 E[Y1]"),
        ("f(y_1 | x)", "f(Y1=y1 | X=x)"),
        ("P(R, H | X)", "P(R=R, H=H | X)"),
        ("f_0(1, 2)", "f(Y1=1, Y3=2 | R=0)"),
        ("f_r(y_1)", "f(Y1=y1 | R=r)"),
        ("f_1(y_3, y_1)", "f(Y1=y3, Y3=y1 | R=1)"),
        ("odds(P(R=1))", "P(R=1)/(1 - P(R=1))"),
        ("\\sum_r P(R=r)", "\\sum_{r \\in \\{0, 1\\}} P(R=r)"),
        ("\\sum_j j P(K=j)", "\\sum_{j=0}^{\\infty} j P(K=j)"),
        ("\\sum_{t=1}^{1} E[Y_t]", "E[Y1]"),
    ],
)
def test_meaning(text, meaning):
    assert to_plain(resolved(text)) == to_plain(parse_expression(meaning, scope(MODEL)))
    assert resolve(MODEL, resolved(text)) == resolved(text)


def test_labels():
    assert Label("low") in walk(resolved("P(H in {low})"))
    assert resolved("\\sum_H P(H)").over.items == (Label("low"), Label("high"))


@pytest.mark.parametrize(
    ("text", "name"),
    [("P(age > 1)", "age"), ("E[age]", "age"), ("E[Y1 + Z]", "Z"), ("P(H=middle)", "middle"), ("f(z)", "z")],
)
def test_what_the_model_lacks_is_named(text, name):
    with pytest.raises(InputError, match=name):
        resolved(text)


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("E[Y3 | X=1]", {"a", "b", "c"}),
        ("E[Y1] + t", {"a", "b", "X", "t"}),
        ("P(K=1 | H)", {"m", "h", "H"}),
        ("P(K)", {"m", "K"}),
        ("\\sum_j P(K=j)", {"m"}),
        ("E[E[K | H]]", {"m", "h"}),
    ],
)
def test_open_names(text, names):
    assert open_names(MODEL, resolved(text)) == names


def test_settings():
    found = read_settings(MODEL, ["h=1/4", "\\mathit{m} = 0.1", "P(R=0|H=low)=0.3"])
    assert {name: rational_value(node) for name, node in found.items()} == {
        "h": F(1, 4),
        "m": F(1, 10),
        "P(R=1 | H=low)": F(7, 10),
    }
    assert rational_value(read_settings(MODEL, {"a": -1e-7})["a"]) == F(-1, 10**7)
    assert read_settings(MODEL, {"H": "low"}) == {"H": Label("low")}


@pytest.mark.parametrize(
    "settings", [["h"], ["k=3"], ["h=1", "h=0"], ["h=abc"], ["h=h+1"], ["P(R=1)=0.5"], {"h": None}]
)
def test_bad_settings(settings):
    with pytest.raises(InputError):
        read_settings(MODEL, settings)
