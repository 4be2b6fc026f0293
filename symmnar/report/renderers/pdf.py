"""PDF: through TeX where it is installed and can set the text, and through Typst otherwise."""

import os
import shutil
import subprocess
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from symmnar.errors import SymmnarError, warn_of_characters
from symmnar.report.blocks import Report
from symmnar.report.mathematics.tex import can_set
from symmnar.report.mathematics.typst import quoted
from symmnar.report.renderers import latex, terminal
from symmnar.report.renderers import typst as typst_source

_TEX_SECONDS = 300


def render(report: Report, name: str) -> bytes:
    return _through_tex(report) or _through_typst(report, name)


def _through_tex(report: Report) -> bytes | None:
    if not (program := shutil.which("pdflatex")) or not all(map(can_set, set(terminal.render(report)))):
        return None
    source, pictures = latex.render(report, (f"report-{number}.pdf" for number in count(1)))
    command = [program, "-no-shell-escape", "-interaction=batchmode", "-halt-on-error", "report.tex"]
    environment = {**os.environ, "openin_any": "p", "openout_any": "p", "SOURCE_DATE_EPOCH": "0"}
    try:
        with TemporaryDirectory() as folder:
            for name, data in {"report.tex": source.encode(), **pictures}.items():
                Path(folder, name).write_bytes(data)
            subprocess.run(command, cwd=folder, env=environment, capture_output=True, check=True, timeout=_TEX_SECONDS)
            return Path(folder, "report.pdf").read_bytes()
    except (subprocess.SubprocessError, OSError):
        return None  # most often a TeX without one of the packages, or no room for its files


def _through_typst(report: Report, name: str) -> bytes:
    import typst

    source = typst_source.render(report)
    root: Any = Path(__file__).parent  # the only files that Typst could read are no user's
    try:
        typeset: bytes = typst.compile(source.encode(), root=root, format="pdf")
    except typst.TypstError as error:
        raise SymmnarError(f"the PDF could not be typeset: {error}") from None
    outcome = "each is set as a box; install a font that has it, or write .html"
    warn_of_characters(_without_font(source), f"{name}: no installed font has", outcome)
    return typeset


def _without_font(text: str) -> list[str]:
    """Typst tells of such characters only when it is asked for PDF/A, so they are set once more, each alone."""
    import typst

    characters = [character for character in dict.fromkeys(text) if not character.isascii()]
    source = "".join(f"#par({quoted(character)})" for character in characters)
    try:
        typst.compile(source.encode(), format="pdf", pdf_standards=["a-2b"])
    except typst.TypstError as error:
        told = error.diagnostic.replace('"` could not be displayed', "!")
        return [x for x in characters if f'"{x}!' in told or f'"\\u{{{ord(x):x}}}!' in told]
    return []
