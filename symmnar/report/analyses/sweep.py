"""`sweep`, worked: the target as a function, its tipping points and the plot."""

from functools import partial

from symmnar.missing.sweep.result import Sweep, TippingPoint
from symmnar.report import blocks as b
from symmnar.report.values import value_of
from symmnar.syntax.notation import to_plain
from symmnar.syntax.notation.tree import Name


def sweep_blocks(sweep: Sweep) -> list[b.Block]:
    ranges = b.listed([[b.math(item.lower, "<=", Name(item.name), "<=", item.upper)] for item in sweep.ranges])
    if sweep.formula:
        words = ["For ", *ranges, ",", b.Display([b.equality(sweep.target, sweep.formula, claim=True)])]
    else:
        words = [b.math(sweep.target), " has no closed form, so it is computed along ", *ranges, ". "]
    blocks: list[b.Block] = [b.Paragraph([*words, *_tipping(sweep), *(f" {note}" for note in sweep.notes)])]
    if sweep.grid:
        caption = f"{to_plain(sweep.target)} against {' and '.join(item.name for item in sweep.ranges)}"
        blocks.append(b.Figure(partial(_draw, sweep), caption))
    return blocks


def _tipping(sweep: Sweep) -> list[b.Inline]:
    if sweep.threshold is None:
        return []
    threshold = b.math(sweep.threshold)
    if sweep.tipping:
        where = " at " if len(sweep.ranges) == 1 else " along "
        stop = "" if "..." in str(sweep.tipping[-1].quantity) and not sweep.tipping[-1].touches else "."
        return ["It equals ", threshold, where, *b.listed([_tip(tip) for tip in sweep.tipping]), stop]
    if sweep.line:
        return ["It equals ", threshold, " along the line in the figure."]
    return ["It does not reach ", threshold, " in this range."]


def _tip(tip: TippingPoint) -> list[b.Inline]:
    return [b.equality(Name(tip.name), value_of(tip.quantity)), " (without crossing)" * tip.touches]


def _draw(sweep: Sweep, kind: str) -> bytes:
    from symmnar.missing.sweep.plot import draw  # matplotlib is slow to import, and a terminal needs no picture

    return draw(sweep, kind)
