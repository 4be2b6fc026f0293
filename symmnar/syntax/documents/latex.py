"""LaTeX, in three passes: gather the files without their comments, expand the macros, find the formulas."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from symmnar import limits
from symmnar.errors import InputError, LimitError, Place
from symmnar.files import read_text
from symmnar.syntax.documents.delimiters import OPENER, Span, find_formula
from symmnar.syntax.documents.document import (
    MARKER,
    Code,
    Collector,
    Document,
    is_directive,
    marker,
    without_markers,
)
from symmnar.syntax.documents.macros import MacroCursor, Macros
from symmnar.syntax.documents.splicing import Splicer, blank, cut
from symmnar.syntax.source import Excerpt, ModelBlock

_GATHER = re.compile(
    r"""(?P<model>^[ \t]*%+[ \t]*\\begin\{model\}[ \t]*(?:[\[{](?P<name>[^\]}\n]*)[\]}])?.*\n?)
    |(?P<comment>^[ \t]*%.*\n?|%.*)
    |\\begin\{(?P<verbatim>[vV]erbatim\*?|lstlisting|minted|alltt|comment|filecontents\*?|Sinput|Soutput)\}
    |(?P<chunk>^<<.*>>=)
    |(?P<verb>\\(?:verb\*?|lstinline)(?P<fence>[^\w\s{\[])(?P<code>.{0,500}?)(?P=fence))
    |\\(?:url|path|lstinline)\{(?P<url>[^{}\n]*)\}|(?P<href>\\href\{[^{}\n]*\})
    |\\(?P<include>input|include|subfile|(?:sub)?import\*?\{(?P<folder>[^{}\n]*)\})
        (?:\s*\{(?P<file>[^{}\n]*)\}|[ ]+(?P<bare>[\w./-]+))
    |\\usepackage\s*(?:\[[^\]\[]*\])?\{(?P<packages>[^{}]*)\}
    |(?P<disabled>(?<![a-zA-Z=])\\iffalse\b)
    |(?P<last>^[ \t]*\\(?:endinput\b|end\{document\}))
    |\\.""",
    re.MULTILINE | re.VERBOSE,
)
_MODEL_LINE = re.compile(r"[ \t]*(?:%+[ ]?(?P<end>[ \t]*\\end\{model\})?(?P<statement>.*))?(?:\n|\Z)")
_CONDITIONAL = re.compile(r"%.*|\\(?:(?P<if>if(?!f\b|thenelse)[a-zA-Z@]*)|(?P<fi>fi|else)\b|.)")
_TOKEN = re.compile(
    rf"""(?P<opener>{OPENER})|(?P<ensure>\\ensuremath\b)|(?P<aside>{MARKER.pattern})
    |(?P<paragraph>\n[ \t]*(?=\n)|\\(?:par|item|chapter|(?:sub)*section|paragraph)(?![a-zA-Z]))
    |\\.""",
    re.VERBOSE,
)
_NOT_MATHEMATICS = re.compile(rf"{MARKER.pattern}|\\ensuremath\b")


class _Comment(NamedTuple):
    text: str
    place: Place


_Aside = _Comment | ModelBlock | Code


def read_latex(file: str) -> Document:
    gatherer = _Gatherer(file)
    gatherer.gather(file)
    collector = Collector()
    collector.warnings += gatherer.warnings
    _find_formulas(Macros().expand(gatherer.output.excerpt()), gatherer.asides, collector)
    return collector.document(file, "latex", frozenset(gatherer.included))


class _Gatherer:
    """Joins a document and the files it includes. What is not TeX is set aside, and a marker left in its place."""

    def __init__(self, file: str) -> None:
        self.folder = Path(file).parent
        self.output = Splicer(Place(file))
        self.asides: list[_Aside] = []
        self.warnings: list[str] = []
        self.included: set[Path] = set()
        self.open: list[Path] = []
        self.size = 0

    def gather(self, file: str) -> None:
        source = Excerpt.verbatim(without_markers(read_text(file)), Place(file))
        self.size += len(source.text) + 1000  # opening a file has a cost too
        if self.size > limits.FILE_BYTES + 1000:
            raise LimitError(f"with this file the document is over {limits.FILE_BYTES // 10**6} MB", Place(file))
        self.open.append(Path(file).resolve())
        done = position = 0
        while token := _GATHER.search(source.text, position):
            position = token.end()
            if token.lastgroup:
                self.output.copy(source, done, token.start())
                done = position = self._replace(token, source)
        self.output.copy(source, done)
        self.open.pop()

    def _replace(self, token: re.Match[str], source: Excerpt) -> int:
        """Output what stands for a token, and say where the text goes on."""
        place = source.place(token.start())
        if token["model"]:
            return self._model(token, source)
        if token["verbatim"] or token["chunk"]:
            return self._verbatim(token, place)
        if token["disabled"]:
            return _end_of_conditional(source.text, token.end())
        if token["last"]:
            return len(source.text)
        if token["comment"] and is_directive(text := token[0].lstrip(" \t%")):
            self._set_aside(_Comment(text, place), place)
        elif token["verb"] or token["url"]:
            self._set_aside(Code(token["code"] or token["url"] or "", display=False), place)
        elif token["include"]:
            self._include(
                os.path.join(token["folder"] or "", (token["file"] or token["bare"] or "").strip(' "')), place
            )
        elif token["packages"]:
            for package in token["packages"].split(","):
                if os.path.isfile(self.folder / (name := f"{package.strip()}.sty")):
                    self._include(name, place)
        return token.end()

    def _set_aside(self, aside: _Aside, place: Place) -> None:
        self.output.insert(marker(len(self.asides)), place)
        self.asides.append(aside)

    def _model(self, opening: re.Match[str], source: Excerpt) -> int:
        place, position = source.place(opening.start()), opening.end()
        statements = Splicer(place, tex=False)
        while (line := _MODEL_LINE.match(source.text, position)) and line[0]:
            position = line.end()
            if line["end"]:
                self._set_aside(ModelBlock(statements.excerpt(), (opening["name"] or "").strip() or None), place)
                return position
            statements.copy(source, max(line.start("statement"), line.start()), position)
        raise InputError(
            r"this model is not closed: each of its lines starts with %, the last with % \end{model}", place
        )

    def _verbatim(self, opening: re.Match[str], place: Place) -> int:
        closer = rf"\end{{{opening['verbatim']}}}" if opening["verbatim"] else "\n@"
        if (end := opening.string.find(closer, opening.end())) < 0:
            raise InputError(f"{opening[0]} is never closed", place)
        if opening["verbatim"] != "comment":
            first, _, rest = opening.string[opening.end() : end].partition("\n")
            self._set_aside(Code(rest.rstrip() or first, display=True), place)
        return end + len(closer)

    def _include(self, name: str, place: Place) -> None:
        folders = (self.folder, Path(place.file).parent)
        candidates = [os.path.normpath(folder / (name + suffix)) for folder in folders for suffix in (".tex", "")]
        file = next(filter(os.path.isfile, candidates), None)
        if file is None:
            refusal = "there is no such file"
        elif not (path := Path(file).resolve()).is_relative_to(self.folder.resolve()):
            refusal = "it lies outside the document's folder"
        elif path in self.open or len(self.open) > limits.NESTING:
            refusal = "it includes itself"
        else:
            self.included.add(path)
            self.gather(file)
            return
        self.warnings.append(f"{place}: {name} is not checked: {refusal}")


def _end_of_conditional(text: str, start: int) -> int:
    """Where the text resumes after an `\\iffalse`."""
    depth = 1
    for token in _CONDITIONAL.finditer(text, start):
        depth += bool(token["if"]) - (token["fi"] == "fi" or (token["fi"] == "else" and depth == 1))
        if not depth:
            return token.end()
    return len(text)


def _find_formulas(source: Excerpt, asides: list[_Aside], collector: Collector) -> None:
    def take_asides(start: int, end: int) -> None:
        for found in MARKER.finditer(text, start, end):
            aside = asides[int(found[1])]
            collector.comment(*aside) if isinstance(aside, _Comment) else collector.add(aside)

    text, cursor = source.text, MacroCursor(source)
    done = position = max(text.find(r"\begin{document}"), 0)
    collector.markup(MARKER.sub("", text[:done]))
    take_asides(0, done)
    while token := _TOKEN.search(text, position):
        position = token.end()
        span = find_formula(text, token, prices=False) if token["opener"] else _ensured(token, cursor)
        if not (span or token["aside"] or token["paragraph"]):
            continue
        collector.prose(text[done : token.start()])
        done = position = span.end if span else position
        take_asides(token.start(), position)
        if span:
            collector.formula(blank(cut(source, span.start, span.stop), _NOT_MATHEMATICS), display=span.display)
        elif token["paragraph"]:
            collector.end_paragraph()
            collector.markup(token[0])
    collector.prose(text[done:])


def _ensured(token: re.Match[str], cursor: MacroCursor) -> Span | None:
    """The argument of an `\\ensuremath` in prose."""
    cursor.position = token.end()
    if token["ensure"] and cursor.peek() == "{" and (argument := cursor.argument()):
        return Span(cursor.position - len(argument.text) - 1, cursor.position - 1, cursor.position, False)
    return None
