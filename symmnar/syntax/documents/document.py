"""A document as a reader leaves it, and the collector that every reader fills."""

import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from symmnar.errors import InputError, Place
from symmnar.syntax.source import Excerpt, Formula, ModelBlock

# Unicode sets these two code points aside for a program's own use; readers remove them from their input.
MARKER = re.compile("\ufdd0(\\d+)\ufdd1")

Markup = Literal["markdown", "latex", "text"]


def marker(index: int) -> str:
    return f"\ufdd0{index}\ufdd1"


def without_markers(text: str) -> str:
    return text.replace("\ufdd0", "\ufffd").replace("\ufdd1", "\ufffd")


@dataclass(frozen=True, slots=True)
class Request:
    """A comment that asks a report for more than a number: `symmnar: identify P(Y=1)`."""

    command: str
    arguments: str
    place: Place


@dataclass(frozen=True, slots=True)
class SolutionMark:
    """`symmnar: solution`, or the `symmnar: end` that closes it."""

    opens: bool


@dataclass(frozen=True, slots=True)
class Code:
    """Verbatim text of a LaTeX document."""

    text: str
    display: bool


Part = Formula | ModelBlock | Request | SolutionMark | Code


@dataclass(frozen=True)
class Document:
    file: str
    markup: Markup
    parts: tuple[Part, ...]
    outline: str  # the text, with a MARKER that holds its index in place of each part
    included: frozenset[Path] = frozenset()
    warnings: tuple[str, ...] = ()  # what could not be read, with its place

    @property
    def items(self) -> list[Formula | ModelBlock]:
        """What the checker reads."""
        return [part for part in self.parts if isinstance(part, Formula | ModelBlock)]


_DIRECTIVE = re.compile(r"\s*symmnar\s*:\s*", re.IGNORECASE)
_REQUESTS = ("describe", "identify", "sweep")
_UNITS = "exercise|problem|question|example|theorem|lemma|proposition|corollary"
_NAMES_A_UNIT = re.compile(rf"\W*(?:{_UNITS})\b", re.IGNORECASE)
_DIVISION = re.compile(
    rf"""(?P<heading>^[ \t]*\#{{1,6}}[ \t](?!\W*(?:solution|proof|answer))|\\(?:chapter|(?:sub)*section)(?![a-z]))
    |\\begin\{{(?:(?:{_UNITS})\w*|ex|exer|thm|lem|prop|cor)\*?\}}|\\question\b
    |^[\s*_>{{]*(?:\\\w+[\s{{]*)*(?:{_UNITS})[\s~]*(?:[\d.]*\d[\s*_}}]*(?:[.:)(]|$)|[*_}}]*[.:])""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)


def is_directive(comment: str) -> bool:
    return _DIRECTIVE.match(comment) is not None


class Collector:
    """Takes a document's prose, formulas, models and comments in reading order."""

    def __init__(self) -> None:
        self.parts: list[Part] = []
        self.outline: list[str] = []
        self.warnings: list[str] = []
        self._paragraph = self._section = self._exercise = 0
        self._prose: list[str] = []
        self._previous: int | None = None  # the last formula of this paragraph
        self._lead = ""  # a paragraph with no formula
        self._directive: Literal["skip", "expect wrong"] | None = None

    def prose(self, text: str) -> None:
        self.markup(text)
        self._prose.append(text)

    def markup(self, text: str) -> None:
        """Text that a report keeps but that is no context for a formula."""
        self.outline.append(text)
        for found in _DIVISION.finditer(text):
            self._section += bool(found["heading"])
            is_section = found["heading"] and not _NAMES_A_UNIT.match(text, found.end())
            self._exercise = 0 if is_section else self._exercise + 1

    def end_paragraph(self) -> None:
        prose = self._take_prose()
        if prose.strip() or self._previous is not None:
            self._lead = prose if self._previous is None else ""
        self._previous = None
        self._paragraph += 1

    def formula(self, source: Excerpt, *, display: bool) -> None:
        before = self._take_prose()
        lead = self._lead if self._previous is None else ""
        self._previous = len(self.parts)
        self.add(
            Formula(source, self._paragraph, display, before, "", self._directive, self._section, self._exercise, lead)
        )
        self._directive = None

    def add(self, part: Part) -> None:
        if isinstance(part, ModelBlock):
            self.end_paragraph()
        self.outline.append(marker(len(self.parts)))
        self.parts.append(part)

    def comment(self, text: str, place: Place) -> None:
        if not (opening := _DIRECTIVE.match(text)):
            return
        match text[opening.end() :].split():
            case ["skip", *_]:
                self._directive = "skip"
            case ["expect", "wrong", *_]:
                self._directive = "expect wrong"
            case ["solution" | "end" as word]:
                self.add(SolutionMark(opens=word == "solution"))
            case [command, *arguments] if command in _REQUESTS:
                self.add(Request(command, " ".join(arguments), place))
            case _:
                known = ", ".join(("skip", "expect wrong", "solution", "end", *_REQUESTS))
                self.warnings.append(str(InputError(f"this comment is ignored: `symmnar:` takes {known}", place)))

    def document(self, file: str, markup: Markup, included: frozenset[Path] = frozenset()) -> Document:
        self.end_paragraph()
        return Document(file, markup, tuple(self.parts), "".join(self.outline), included, tuple(self.warnings))

    def _take_prose(self) -> str:
        """The prose since the last formula, which is also what follows that formula."""
        text = "".join(self._prose)
        self._prose.clear()
        if self._previous is not None and isinstance(formula := self.parts[self._previous], Formula):
            self.parts[self._previous] = replace(formula, after=text)
        return text
