"""Figures in one style, as bytes that are the same from run to run, whatever the user's matplotlib settings."""

import io
import re
import warnings
from collections.abc import Callable
from typing import Any

from symmnar.errors import InputError, warn_of_characters

try:
    import matplotlib
    from matplotlib.axes import Axes
    from matplotlib.colors import CenteredNorm
    from matplotlib.figure import Figure
except (ValueError, OSError) as error:  # it reads its settings, and needs a folder for its cache
    raise InputError(f"matplotlib cannot start; see to matplotlibrc, MPLBACKEND and MPLCONFIGDIR: {error}") from None

__all__ = ["Axes", "CenteredNorm", "Figure", "picture"]

_STYLE: Any = {
    **{key: value for key, value in matplotlib.rcParamsDefault.items() if key != "backend"},
    "text.parse_math": False,
    "svg.hashsalt": "symmnar",
    "axes.spines.top": False,
    "axes.spines.right": False,
}
_NO_DATE = {"pdf": {"CreationDate": None}, "svg": {"Date": None}, "png": {}}


def picture(fill: Callable[[Figure], None], kind: str, inches: tuple[float, float]) -> bytes:
    """As "png", "pdf" or "svg"."""
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings(record=True, action="always") as caught:
        figure, data = Figure(figsize=inches, layout="constrained"), io.BytesIO()
        fill(figure)
        figure.savefig(data, format=kind, dpi=150, metadata=_NO_DATE[kind])
    codes = (code for item in caught for code in re.findall(r"^Glyph (\d+) .*missing from", str(item.message)))
    warn_of_characters((chr(int(code)) for code in codes), "the font of the plot lacks", "each is drawn as a box")
    return data.getvalue()
