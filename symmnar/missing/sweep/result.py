"""What `sweep` is asked and what it finds. It holds trees, text and floats only, so it needs no SymPy."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

from symmnar.errors import InputError
from symmnar.files import PathLike, write_whole
from symmnar.model import Description, read_settings
from symmnar.model.settings import parameter_name
from symmnar.syntax.notation import to_latex, to_plain
from symmnar.syntax.notation.tree import Name, Node
from symmnar.verdict import Crosscheck, Quantity

Heights = tuple[float | None, ...]  # None where the parameters are not valid
Line = tuple[tuple[float, float], ...]


@dataclass(frozen=True)
class SweepRange:
    name: str
    lower: Node
    upper: Node

    def __str__(self) -> str:
        return f"{to_plain(self.lower)} <= {self.name} <= {to_plain(self.upper)}"


def read_ranges(
    description: Description, vary: str | Sequence[str] | Mapping[str, Sequence[object]]
) -> tuple[SweepRange, ...]:
    """From `delta=0:1`, a list of such, or `{"delta": (0, 1)}`."""
    if isinstance(vary, Mapping):
        pairs = [(name, tuple(ends)) for name, ends in vary.items()]
    else:
        parts = (text.rpartition("=") for text in ([vary] if isinstance(vary, str) else vary))
        pairs = [(name, tuple(ends.split(":"))) for name, _, ends in parts]
    ranges = []
    for written, ends in pairs:
        if not written.strip() or len(ends) != 2 or "" in ends:
            raise InputError("a range reads NAME=LOWER:UPPER, as in delta=0:1")
        name = parameter_name(description, written)
        lower, upper = (read_settings(description, {written: end})[name] for end in ends)
        ranges.append(SweepRange(name, lower, upper))
    if len(ranges) not in (1, 2) or len({item.name for item in ranges}) < len(ranges):
        raise InputError("vary one parameter, or two different ones")
    return tuple(ranges)


@dataclass(frozen=True)
class TippingPoint:
    """Where the target equals the threshold: a value of a parameter, in terms of the other if there are two."""

    name: str
    quantity: Quantity
    tree: Node | None  # None without a closed form
    touches: bool = False  # the curve turns back there without crossing


@dataclass(frozen=True)
class Band:
    """A confidence limit over the grid, and where it equals the threshold: at values, or with two ranges on a line."""

    heights: Heights
    tipping: tuple[TippingPoint, ...] = ()
    line: Line = ()


@dataclass(frozen=True, repr=False)
class Sweep:
    target: Node
    ranges: tuple[SweepRange, ...]
    curve: Quantity
    formula: Node | None  # the curve's tree; None without a closed form
    crosscheck: Crosscheck | None  # None if the curve is estimated from data
    threshold: Node | None = None
    level: float | None = None  # the threshold as a number
    tipping: tuple[TippingPoint, ...] = ()
    grid: tuple[tuple[float, ...], ...] = ()  # one axis a range; empty while other parameters are left
    heights: Heights = ()  # over the grid, the last axis fastest
    line: Line = ()  # with two ranges, points of the tipping line
    notes: tuple[str, ...] = ()
    bands: Mapping[str, Band] = field(default_factory=dict)  # "lower" and "upper", from data
    tipping_complete: bool = False  # both solvers prove that there is no other tipping point

    def to_json(self) -> dict[str, object]:
        grid = dict(zip((item.name for item in self.ranges), self.grid, strict=False))
        tips = {"tipping": self.tipping, **{f"tipping_{side}": band.tipping for side, band in self.bands.items()}}
        lines = {"tipping_line": self.line, **{f"tipping_{side}": band.line for side, band in self.bands.items()}}
        bands = {side: band.heights for side, band in self.bands.items()}
        return {
            "curve": {**self.curve.to_json(), "latex": self.curve.latex, "grid": grid, "values": self.heights, **bands},
            **{key: [{**tip.quantity.to_json(), "name": tip.name} for tip in found] for key, found in tips.items()},
            **(lines if len(self.ranges) == 2 else {}),
            "tipping_complete": self.tipping_complete,
            "crosscheck": self.crosscheck and asdict(self.crosscheck),
            "notes": self.notes,
        }

    def plot(self, path: PathLike, *, inputs: Sequence[PathLike] = ()) -> None:
        """Write the curve, or the map with its tipping line, as PNG, PDF or SVG."""
        from symmnar.missing.sweep.plot import draw

        write_whole(path, draw(self, plot_format(path)), inputs=inputs)

    def __repr__(self) -> str:
        target = to_plain(self.target)
        source = "as estimated from the data" if self.bands else "has no closed form"
        curve = f"{target} = {self.curve.exact}" if self.curve.exact else f"{target} {source}"
        lines = [f"{curve}, for {' and '.join(map(str, self.ranges))}", *self._table()]
        if self.threshold is not None:
            lines.append(self._tipping("It", Band(self.heights, self.tipping, self.line)))
            lines += [self._tipping(f"Its {side} confidence limit", band) for side, band in self.bands.items()]
        return "\n".join((*lines, *self.notes))

    def _tipping(self, subject: str, band: Band) -> str:
        assert self.threshold is not None
        tips, line = band.tipping, band.line
        name, start = self.ranges[-1].name, f"{subject} equals {to_plain(self.threshold)}"
        if tips:
            places = (f"{tip.name} = {tip.quantity}" + " (without crossing)" * tip.touches for tip in tips)
            return f"{start} {'at' if len(self.ranges) == 1 else 'along'} {', and at '.join(places)}"
        if line:
            shown = dict.fromkeys(line[(len(line) - 1) * quarter // 4] for quarter in range(5))
            points = ", ".join(f"({x:.4g}, {y:.4g})" for x, y in shown)
            return f"{start} along a line through ({self.ranges[0].name}, {name}) = {points}."
        if self.bands:
            sides = {"above" if x > (self.level or 0) else "below" for x in band.heights if x is not None}
            how = f"stays {sides.pop()}" if len(sides) == 1 else "was not found to equal"
            return f"{subject} {how} {to_plain(self.threshold)} in this range."
        if not self.tipping_complete:
            return f"No tipping point at {to_plain(self.threshold)} was found in this range."
        return f"{subject} has no tipping point at {to_plain(self.threshold)} in this range."

    def _table(self) -> list[str]:
        """Five values along each axis."""

        def text(height: float | None) -> str:
            return "-" if height is None else f"{height:.6g}"

        if not self.grid:
            return []
        last = self.grid[-1]
        picks = [range(0, len(axis), (len(axis) - 1) // 4) for axis in self.grid]
        rows = [[self.ranges[-1].name, *(text(last[j]) for j in picks[-1])]]
        if len(self.grid) == 1:
            series = {"value": self.heights, **{side: band.heights for side, band in self.bands.items()}}
            rows += [[label, *(text(heights[j]) for j in picks[0])] for label, heights in series.items()]
        else:
            for i in picks[0]:
                label = f"{self.ranges[0].name} = {text(self.grid[0][i])}"
                rows.append([label, *(text(self.heights[i * len(last) + j]) for j in picks[1])])
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        return ["    " + "  ".join((row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:]))) for row in rows]

    def _repr_latex_(self) -> str:
        lines = [f"{to_latex(self.target)} &= {self.curve.latex}"]
        lines += [f"{to_latex(Name(tip.name))}^* &= {tip.quantity.latex}" for tip in self.tipping]
        return "$$\\begin{aligned}" + " \\\\\n".join(lines) + "\\end{aligned}$$"


def plot_format(path: PathLike) -> str:
    suffix = Path(path).suffix.lower().removeprefix(".")
    if suffix not in ("png", "pdf", "svg"):
        raise InputError(f"{path}: a plot is written as .png, .pdf or .svg")
    return suffix
