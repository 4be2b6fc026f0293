import os
import subprocess
import sys

import matplotlib
import pytest

from symmnar.errors import SymmnarWarning
from symmnar.pictures import picture


def titled(title):
    return picture(lambda figure: figure.suptitle(title), "png", (1, 1))


@pytest.mark.filterwarnings("error")
def test_a_users_settings_change_nothing_and_are_kept():
    plain = titled("δ")
    settings = {"text.usetex": True, "font.family": "Absent", "savefig.bbox": "tight", "figure.facecolor": "black"}
    with matplotlib.rc_context(settings):
        assert titled("δ") == plain
        assert matplotlib.rcParams["text.usetex"]


def test_a_character_that_the_font_lacks():
    with pytest.warns(SymmnarWarning, match=r"lacks 漢 \(U\+6F22\): "):
        titled("δ 漢漢")


def test_settings_that_matplotlib_refuses_are_bad_input():
    command, environment = [sys.executable, "-c", "import symmnar.pictures"], {**os.environ, "MPLBACKEND": "absent"}
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert "InputError: matplotlib cannot start" in done.stderr
