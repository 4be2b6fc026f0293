"""PDF: through TeX where it is installed and can set the text, and through Typst otherwise."""

import os
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from symmnar.errors import SymmnarError
from symmnar.report.blocks import Report
from symmnar.report.mathematics.tex import can_set
from symmnar.report.renderers import latex, terminal
from symmnar.report.renderers import typst as typst_source

_TEX_SECONDS = 300


def render(report: Report) -> bytes:
    with TemporaryDirectory() as folder:
        return _through_tex(report, Path(folder)) or _through_typst(report, Path(folder))


def _through_tex(report: Report, folder: Path) -> bytes | None:
    if not (program := shutil.which("pdflatex")) or not all(map(can_set, set(terminal.render(report)))):
        return None
    source, pictures = latex.render(report)
    for name, data in {"report.tex": source.encode(), **pictures}.items():
        (folder / name).write_bytes(data)
    command = [program, "-no-shell-escape", "-interaction=batchmode", "-halt-on-error", "report.tex"]
    environment = {**os.environ, "openin_any": "p", "openout_any": "p", "SOURCE_DATE_EPOCH": "0"}
    try:
        subprocess.run(command, cwd=folder, env=environment, capture_output=True, check=True, timeout=_TEX_SECONDS)
        return (folder / "report.pdf").read_bytes()
    except (subprocess.SubprocessError, OSError):
        return None  # most often a TeX without one of the packages


def _through_typst(report: Report, folder: Path) -> bytes:
    import typst

    source = folder / "report.typ"
    source.write_text(typst_source.render(report), encoding="utf-8")
    try:
        return typst.compile(source, root=folder, format="pdf")
    except typst.TypstError as error:
        raise SymmnarError(f"the PDF could not be typeset: {error}") from None
