"""Writing a report in the format that a file name asks for."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from symmnar.errors import InputError, Place
from symmnar.files import PathLike, write_whole
from symmnar.report.blocks import Report
from symmnar.report.renderers import html, latex, pdf, terminal

Files = Mapping[str, str | bytes]  # by name


def _latex(report: Report, path: Path) -> Files:
    source, pictures = latex.render(report, path.stem)
    return {**pictures, path.name: source}


FORMATS: dict[str, Callable[[Report, Path], Files]] = {
    ".tex": _latex,
    ".pdf": lambda report, path: {path.name: pdf.render(report)},
    ".html": lambda report, path: {path.name: html.render(report)},
    ".txt": lambda report, path: {path.name: terminal.render(report) + "\n"},
}


def renderer(path: PathLike) -> Callable[[Report, Path], Files]:
    if (suffix := Path(path).suffix.lower()) not in FORMATS:
        raise InputError(f"the name of a report must end in one of {', '.join(FORMATS)}", Place(str(path)))
    return FORMATS[suffix]


def write_report(report: Report, path: PathLike, *, inputs: Iterable[PathLike] = ()) -> list[Path]:
    """Write the report, and for LaTeX its pictures beside it. Returns the files written."""
    target, inputs = Path(path), list(inputs)
    files = renderer(target)(report, target)
    for name, data in files.items():
        write_whole(target.with_name(name), data, inputs=inputs)
    return [target.with_name(name) for name in files]
