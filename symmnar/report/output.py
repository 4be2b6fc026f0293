"""Writing a report in the format that a file name asks for."""

import os
import re
import zlib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from itertools import count
from pathlib import Path

from symmnar.errors import InputError, Place, warn_of_characters
from symmnar.files import PathLike, check_target, write_whole
from symmnar.report.blocks import Paragraph, Report
from symmnar.report.mathematics.tex import spelt_out
from symmnar.report.renderers import html, latex, pdf, terminal

Files = Mapping[str, str | bytes]  # by name

_LAST_LINE = "(written by symmnar report)"
# What only a report has: a comment in the LaTeX preamble, the start of the page's body, or the last line of text.
_SIGN = rb"\n% Mathematics that is shown but not claimed, |<body>\s*<style>\s*\.symmnar |by symmnar report\)\s*\Z"


def _latex(report: Report, path: Path) -> Files:
    stem = re.sub(r"[^A-Za-z0-9-]", "-", path.stem)
    beside = (path.with_name(f"{stem}-{number}.pdf") for number in count(1))
    source, pictures = latex.render(report, (file.name for file in beside if _is_free(file, path)))
    outcome = "each is set as its code; write .pdf or .html"
    warn_of_characters(spelt_out(source), f"{path}: pdflatex has no font for", outcome)
    return {**{name: _stamped(data, path) for name, data in pictures.items()}, path.name: source}


FORMATS: dict[str, Callable[[Report, Path], Files]] = {
    ".tex": _latex,
    ".pdf": lambda report, path: {path.name: _stamped(pdf.render(report, str(path)), path)},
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
    check_target(target, inputs)
    files = renderer(target)(report, target)
    for name, data in files.items():
        write_whole(target.with_name(name), data, inputs=inputs)
    return [target.with_name(name) for name in files]


def write_reports(reports: Mapping[str, Report], *, inputs: Iterable[PathLike]) -> list[Path]:
    """Under names that a pattern made. The user did not give these, so only an earlier report is replaced."""
    inputs = list(inputs)
    for path in map(Path, reports):
        check_target(path, inputs)
        if not _is_free(path, path):
            cause = "this file is not an earlier report, so it is left alone; move it, or name it in full after -o"
            raise InputError(cause, Place(str(path)))
    files = []
    for name, report in reports.items():
        signed = replace(report, blocks=[*report.blocks, Paragraph([_LAST_LINE])])
        files += write_report(signed if name.lower().endswith(".txt") else report, name, inputs=inputs)
    return files


def _stamp(report: Path) -> bytes:
    """A comment in a PDF that says which report it is, or is a picture of."""
    return b"%%symmnar %08x\nstartxref" % zlib.crc32(os.fsencode(report.name))


def _stamped(data: bytes, report: Path) -> bytes:
    before, _, after = data.rpartition(b"startxref")  # nothing that an offset points to comes after this
    return before + _stamp(report) + after


def _is_free(file: Path, report: Path) -> bool:
    """Whether there is no such file, or it was written for this report. A PDF that is edited loses its stamp."""
    if not os.path.isfile(file):
        return not os.path.lexists(file)
    data = file.read_bytes()
    return _stamp(report) in data[-64:] if file.suffix.lower() == ".pdf" else bool(re.search(_SIGN, data))
