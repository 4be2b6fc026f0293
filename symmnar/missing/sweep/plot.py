"""The picture of a sweep: a curve, or a map with its tipping line."""

from typing import Any

import numpy as np

from symmnar.errors import InputError
from symmnar.missing.sweep.result import Heights, Sweep
from symmnar.pictures import Axes, CenteredNorm, Figure, picture
from symmnar.syntax.notation import to_plain

_CURVE, _TIPPING = "#1f4e79", "#b3261e"


def draw(sweep: Sweep, kind: str) -> bytes:
    """As "png", "pdf" or "svg"."""
    if not sweep.grid:
        raise InputError("a plot needs a value for every other parameter; set each with --at NAME=VALUE")

    def fill(figure: Figure) -> None:
        axes = figure.add_subplot()
        axes.set_xlabel(sweep.ranges[0].name)
        (_curve if len(sweep.ranges) == 1 else _map)(sweep, axes)

    return picture(fill, kind, (6, 3.8))


def _curve(sweep: Sweep, axes: Axes) -> None:
    (grid,), heights = sweep.grid, np.array(sweep.heights, dtype=float)
    is_sparse = np.isfinite(heights).sum() < len(heights) / 4
    axes.plot(grid, heights, color=_CURVE, linewidth=2, marker="." if is_sparse else "")
    axes.set(ylabel=to_plain(sweep.target), xlim=(grid[0], grid[-1]))
    if sweep.bands:
        lower, upper = (np.array(band.heights, dtype=float) for band in sweep.bands.values())
        axes.fill_between(grid, lower, upper, color=_CURVE, alpha=0.15, linewidth=0)
    if sweep.level is None:
        return
    axes.axhline(sweep.level, color="0.45", linewidth=1, linestyle="--")
    for tip in (tip for band in sweep.bands.values() for tip in band.tipping):
        axes.plot(tip.quantity.value or 0, sweep.level, "o", color=_TIPPING, markerfacecolor="white", clip_on=False)
    for tip in sweep.tipping:
        x, exact = tip.quantity.value or 0, tip.quantity.exact
        label = f"{tip.name} = {exact}" if exact and len(exact) <= 14 else f"{tip.name} ≈ {x:.4g}"
        axes.plot(x, sweep.level, "o", color=_TIPPING, clip_on=False, zorder=3)
        # The label goes to the side with more room, in the corner that the curve leaves empty.
        side = 1 if x < (grid[0] + grid[-1]) / 2 else -1
        is_above = np.interp(x + side * (grid[-1] - grid[0]) / 50, grid, heights) > sweep.level
        axes.annotate(
            label,
            (x, sweep.level),
            (6 * side, -6 if is_above else 6),
            textcoords="offset points",
            color=_TIPPING,
            ha="left" if side > 0 else "right",
            va="top" if is_above else "bottom",
        )
    axes.margins(y=0.12)


def _map(sweep: Sweep, axes: Axes) -> None:
    across, along = sweep.grid

    def surface(heights: Heights) -> Any:
        return np.ma.masked_invalid(np.array(heights, dtype=float).reshape(len(across), len(along)).T)

    colours = ("viridis", None) if sweep.level is None else ("RdBu", CenteredNorm(sweep.level))
    filled = axes.contourf(
        across, along, surface(sweep.heights), levels=12, cmap=colours[0], norm=colours[1], alpha=0.85
    )
    axes.figure.colorbar(filled, label=to_plain(sweep.target))
    axes.set_ylabel(sweep.ranges[1].name)
    if sweep.threshold is None or sweep.level is None:
        return
    limits = {f"{side} limit = ": surface(band.heights) for side, band in sweep.bands.items()}
    for name, heights in {"estimate = " * bool(limits): surface(sweep.heights), **limits}.items():
        if heights.count() and heights.min() < sweep.level < heights.max():
            style, width = ("dashed", 1.3) if name in limits else ("solid", 2)
            line = axes.contour(across, along, heights, [sweep.level], colors="k", linewidths=width, linestyles=style)
            axes.clabel(line, fmt={sweep.level: name + to_plain(sweep.threshold)}, fontsize=9)
