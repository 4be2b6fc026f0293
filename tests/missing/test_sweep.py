import json
import math
from statistics import NormalDist

import pytest
from scipy.integrate import quad
from scipy.optimize import brentq
from scipy.special import expit

from symmnar.cli import main
from symmnar.errors import InputError
from symmnar.missing.sweep.plot import draw
from symmnar.missing.sweep.result import read_ranges
from symmnar.missing.sweep.roots import Interpolant
from symmnar.missing.sweep.sweeping import sweep
from symmnar.model import read_model, read_settings, scope
from symmnar.syntax.notation import parse_expression

SHIFT = "R ~ Bernoulli(3/4)\nY | R=1 ~ Normal(2, 1)\nY | R=0 ~ shift(like(R=1), d)"
TILT = "R ~ Bernoulli(1/2)\nY | R=1 ~ Bernoulli(1/5)\nY | R=0 ~ tilt(like(R=1), d)"
ARMS = """A ~ Bernoulli(1/2)
R ~ Bernoulli(0.8 - 0.2 A)
Y | R=1 ~ Normal(A, 1)
Y | R=0 ~ shift(like(R=1), d0 (1 - A) + d1 A)
"""
FACTS = "Y ~ Bernoulli(p)\nP(R=1|Y=1) = a\nP(R=1|Y=0) = b\nknown P(Y=1, R=1) = 0.3\nknown P(Y=0, R=1) = 0.45"
EFFECT = "E[Y | A=1] - E[Y | A=0]"
PHI = NormalDist().cdf


def run(text, target, vary, threshold=None, at=()):
    model = read_model(text)
    target, level = (item and parse_expression(item, scope(model)) for item in (target, threshold))
    return sweep(model, target, read_ranges(model, vary), level, read_settings(model, at))


@pytest.mark.parametrize(
    ("text", "target", "vary", "threshold", "tips"),
    [
        (SHIFT, "E[Y]", "d=-10:0", "0", [-8]),
        (SHIFT, "E[Y]", "d=-8:0", "0", [-8]),
        (SHIFT, "E[Y]", "d=-7:0", "0", []),
        (SHIFT, "Var(Y)", "d=-5:5", "2", [-4 / math.sqrt(3), 4 / math.sqrt(3)]),
        (SHIFT, "Var(Y)", "d=-5:5", "1", [0]),
        (SHIFT, "P(Y > 2)", "d=-5:5", "0.6", [NormalDist().inv_cdf(0.9)]),
        (TILT, "P(Y=1)", "d=-5:5", "0.35", [math.log(4)]),
        (TILT, "P(Y=1)", "d=-50:50", "0.6", []),
        (TILT, "Var(Y | R=0)", "d=-5:5", "1/4", [math.log(4)]),
        (FACTS, "P(Y=1 | R=0)", "p=0:1", "0.4", [0.4]),
        (FACTS, "P(Y=1 | R=0)", "p=0:1", "1.2", []),
        (FACTS, "P(Y=1)", "a=0:1", "0.5", [0.6]),
        ("K ~ Binomial(n, 1/2)", "E[K]", "n=1:9", "2.25", []),
    ],
)
def test_exact_tipping_points(text, target, vary, threshold, tips):
    found = run(text, target, vary, threshold).tipping
    assert [tip.quantity.value for tip in found] == pytest.approx(tips)
    assert all(tip.quantity.exact and tip.tree for tip in found)


def test_a_tangency_is_told_from_a_crossing():
    assert [
        run(SHIFT, target, "d=-1:1", level).tipping[0].touches for target, level in (("Var(Y)", "1"), ("E[Y]", "2"))
    ] == [True, False]


def test_roots_with_no_closed_form_in_a_narrow_window():
    found = run(SHIFT, "P(101 < Y < 102 | R=0)", "d=-500:500", "0.3").tipping
    half = brentq(lambda x: PHI(x + 0.5) - PHI(x - 0.5) - 0.3, 0, 3)
    assert [tip.quantity.value for tip in found] == pytest.approx([99.5 - half, 99.5 + half], rel=1e-10)
    assert [tip.quantity.exact for tip in found] == [None, None]


def test_a_transcendental_tangency_at_a_simple_value_is_exact():
    (tip,) = run(SHIFT, "P(2 < Y < 4 | R=0)", "d=-3:4", "2 Phi(1) - 1").tipping
    assert (tip.quantity.exact, tip.touches) == ("1", True)


def test_a_jump_across_the_threshold_is_no_tipping_point_but_is_noted():
    found = run(TILT.replace("tilt", "shift"), "P(Y > 2)", "d=0:3", "0.05")
    assert not found.tipping and "jump" in found.notes[0]


def test_the_root_of_a_cubic():
    (tip,) = run(SHIFT, "E[(Y - 2)^3]", "d=0:5", "2").tipping
    assert tip.quantity.value == pytest.approx(brentq(lambda d: (d**3 + 3 * d) / 4 - 2, 0, 5), rel=1e-10)


def test_a_curve_that_is_an_integral():
    def mean(g):
        mass, moment = (quad(lambda y, k=k: y**k * math.exp(-y * y / 2) * expit(1 + g * y), -12, 12)[0] for k in (0, 1))
        return moment / mass

    found = run("Y ~ Normal(0, 1)\nR ~ Bernoulli(expit(1 + g Y))", "E[Y | R=1]", "g=0:1", "0.1")
    assert found.curve.exact is None
    assert found.heights[50] == pytest.approx(mean(0.5), rel=1e-7)
    assert [tip.quantity.value for tip in found.tipping] == pytest.approx([brentq(lambda g: mean(g) - 0.1, 0, 1)])


def test_two_parameters():
    found = run(ARMS, EFFECT, ["d0=-2:2", "d1=-4:0"], "0")
    assert len(found.tipping) == 1
    assert found.line and all(1 + 0.4 * d1 - 0.2 * d0 == pytest.approx(0, abs=1e-12) for d0, d1 in found.line)
    assert found.heights[1] == pytest.approx(1 + 0.4 * -3.9 - 0.2 * -2)
    assert not run(ARMS, EFFECT, ["d0=-1:1", "d1=-1:1"], "0").tipping
    assert draw(found, "svg") == draw(found, "svg")


def test_only_valid_values_are_drawn():
    found = run(FACTS, "P(Y=1)", "p=0:1")
    assert [x for x, height in zip(found.grid[0], found.heights, strict=True) if height] == [
        n / 100 for n in range(30, 56)
    ]


def test_other_parameters_stay_in_the_curve_until_they_are_set():
    assert "d0" in run(ARMS, EFFECT, "d1=-4:0").curve.exact
    assert run(ARMS, EFFECT, "d1=-4:0", "0", ["d0=0"]).tipping[0].quantity.exact == "-5/2"


@pytest.mark.parametrize(
    ("text", "vary", "at", "words"),
    [
        (ARMS, "d1=-4:0", [], "d0"),
        (SHIFT, "dd=0:1", [], "did you mean d"),
        (SHIFT, "d=1:0", [], "lower"),
        (SHIFT, "d=1", [], "LOWER:UPPER"),
        (SHIFT, "d=0:oo", [], "finite"),
        (SHIFT, "d=0:1", ["d=1"], "both set and varied"),
        (FACTS, "p=0.7:1", [], "no value"),
        (FACTS, "p=0:1", ["a=0.6"], "determine"),
    ],
)
def test_bad_requests(text, vary, at, words):
    with pytest.raises(InputError, match=words):
        run(text, "E[Y]", vary, "0", at)


def test_the_command(tmp_path, capsys):
    (tmp_path / "m.model").write_text(SHIFT)
    arguments = ["sweep", str(tmp_path / "m.model"), "E[Y]", "--vary", "d=-9:0", "--threshold", "0", "--json"]
    assert main([*arguments, "--plot", str(tmp_path / "a.png")]) == 0
    assert json.loads(capsys.readouterr().out)["tipping"][0]["exact"] == "-8"
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")
    assert main([*arguments, "--plot", str(tmp_path / "m.model")]) == 2


def test_an_interpolated_zero_is_not_shown_as_noise():
    curve = Interpolant(lambda x: math.sin(x - 0.3), -1, 2)
    assert (curve(0.3), curve(0.3001)) == (0, pytest.approx(1e-4))


INVERSE = "Y ~ Gamma(k, 2)"  # E[1/Y] is 2/(k - 1) above k = 1


def test_there_is_no_height_and_no_tipping_point_where_the_target_diverges():
    found = run(INVERSE, "E[1/Y]", "k=0.5:2.5", "-8")
    assert found.heights[::25] == (None, None, 4, 2, pytest.approx(4 / 3))
    assert not found.tipping
    assert "It has a value only where k > 1." in found.notes
    assert not run(INVERSE, "E[1/Y]", "k=2:3").notes


def test_a_map_is_cut_to_where_the_target_converges():
    found = run("Y ~ Gamma(k, r)", "E[1/Y]", {"k": (0.5, 2.5), "r": (1, 2)}, "-4")
    assert (found.heights[0], found.heights[-1], found.line) == (None, pytest.approx(4 / 3), ())


@pytest.mark.parametrize(
    ("text", "target", "vary", "note"),
    [
        ("Y ~ Bernoulli(p)\nR ~ Bernoulli(q)\n0 < q < p", "p", "p=0:1", "It has no value at p = 0."),
        ("Y ~ Bernoulli(p)", "p E[Y | Y=1]", "p=0:1", "It has no value at p = 0."),
        ("Y ~ Normal(p, 1)\np != 0", "p", "p=-1:1", "has no value where it would cross."),
        ("Y ~ Normal(p, 1)", "1[p > 0] - 1/2", "p=-1:1", "by a jump, without equalling it."),
    ],
)
def test_a_missing_value_at_the_threshold_is_no_jump(text, target, vary, note):
    found = run(text, target, vary, "0")
    assert not found.tipping
    assert found.notes[-1].endswith(note)
