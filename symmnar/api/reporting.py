"""A report, ready to be saved or shown."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from symmnar.files import PathLike
from symmnar.report import blocks
from symmnar.report.output import write_report
from symmnar.report.renderers import html, terminal


@dataclass(frozen=True, repr=False)
class Report:
    tree: blocks.Report
    inputs: Sequence[PathLike] = ()  # never overwritten

    def save(self, path: PathLike) -> list[Path]:
        """Write a `.tex`, `.pdf`, `.html` or `.txt` file. Returns its path, after those of any pictures beside it."""
        return write_report(self.tree, path, inputs=self.inputs)

    def __repr__(self) -> str:
        return terminal.render(self.tree)

    def _repr_html_(self) -> str:
        return html.fragment(self.tree)
