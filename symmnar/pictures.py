"""Figures in one style, as bytes that are the same from run to run."""

import io
from collections.abc import Callable
from typing import Any

import matplotlib
from matplotlib.figure import Figure

_STYLE: Any = {
    "text.parse_math": False,
    "svg.hashsalt": "symmnar",
    "axes.spines.top": False,
    "axes.spines.right": False,
}
_NO_DATE = {"pdf": {"CreationDate": None}, "svg": {"Date": None}, "png": {}}


def picture(fill: Callable[[Figure], None], kind: str, inches: tuple[float, float]) -> bytes:
    """As "png", "pdf" or "svg"."""
    with matplotlib.rc_context(_STYLE):
        figure, data = Figure(figsize=inches, layout="constrained"), io.BytesIO()
        fill(figure)
        figure.savefig(data, format=kind, dpi=150, metadata=_NO_DATE[kind])
    return data.getvalue()
