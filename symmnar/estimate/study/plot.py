"""The picture of a study: a panel for each measure, a row for each scenario, a mark for each candidate."""

from itertools import cycle
from typing import Any

from symmnar.estimate.results import Z_95
from symmnar.estimate.study.results import StudyResult, scenario_text
from symmnar.pictures import Axes, Figure, picture

_PANELS = {"bias": ("bias", 0.0), "rmse": ("RMSE", None), "coverage": ("coverage of 95% intervals", 0.95)}
_COLOURS = ("#1f4e79", "#d55e00", "#009e73", "#cc79a7", "#56b4e9", "#7f6000", "#000000")
_MARKS = "osD^vP"


def draw(study: StudyResult, kind: str) -> bytes:
    """As "png", "pdf" or "svg"."""
    scenarios = list(dict.fromkeys(scenario_text(result.scenario) for result in study.results))
    candidates = list(dict.fromkeys(result.candidate for result in study.results))

    def fill(figure: Figure) -> None:
        panels = figure.subplots(1, len(_PANELS), sharey=True)
        for axes, key in zip(panels, _PANELS, strict=True):
            marks = _panel(axes, study, key, len(candidates))
        panels[0].set_yticks(range(len(scenarios)), scenarios)
        panels[0].set_ylim(len(scenarios) - 0.5, -0.5)
        figure.legend(marks, candidates, loc="outside upper center", ncols=min(len(candidates), 4), frameon=False)

    return picture(fill, kind, (8, min(1.3 + len(scenarios) * (0.3 + 0.12 * len(candidates)), 40)))


def _panel(axes: Axes, study: StudyResult, key: str, count: int) -> list[Any]:
    label, ideal = _PANELS[key]
    marks = []
    for at, colour, mark in zip(range(count), cycle(_COLOURS), cycle(_MARKS)):
        rows = [(row, item) for row, item in enumerate(study.results[at::count]) if getattr(item, key) is not None]
        values, errors = ([getattr(item, name) or 0 for _, item in rows] for name in (key, f"{key}_mcse"))
        heights = [row + 0.7 * (at - (count - 1) / 2) / count for row, _ in rows]
        axes.errorbar(values, heights, xerr=[Z_95 * error for error in errors], fmt="none", color=colour, linewidth=1)
        marks += axes.plot(values, heights, mark, color=colour, markersize=4.5)
    for row in range(1, len(study.results) // count):
        axes.axhline(row - 0.5, color="0.9", linewidth=0.8)
    if ideal is None:
        axes.set_xlim(left=0)
    else:
        axes.axvline(ideal, color="0.45", linewidth=1, linestyle="--", zorder=0)
    axes.set_xlabel(label)
    axes.tick_params(left=False)
    return marks
