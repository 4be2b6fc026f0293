"""Markdown and its dialects (Quarto, R Markdown, a notebook's cells), and plain text."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from symmnar.syntax.documents.delimiters import OPENER, RELATION, Span, find_formula
from symmnar.syntax.documents.document import Collector
from symmnar.syntax.documents.macros import DEFINERS, MacroCursor, Macros
from symmnar.syntax.documents.splicing import Splicer, blank, cut
from symmnar.syntax.source import Excerpt, ModelBlock

FRONT_MATTER = re.compile(
    r"\s*---[ \t]*\n(?=[\w#\"'])(?=(?:#.*\n)*[^\n:]*:)(?:.*\n)*?(?:---|\.\.\.)[ \t]*$", re.MULTILINE
)
_MODEL_INFO = re.compile(r"\{?\.?model(?:[\s,]+\[?#?([^\s\]}]+)\]?)?\s*\}?")
_TOKEN = re.compile(
    rf"""(?P<line>\n[ \t>]*(?P<block>$|(?:[-+*]|\d{{1,9}}[.)]|\#{{1,6}})[ \t]|\|)?)
    |(?P<comment><!--)
    |(?P<raw><(?P<tag>code|pre|script|style)\b)
    |(?P<ticks>`+)
    |(?P<opener>{OPENER})
    |(?P<doubled>\\\\\((?:[^\\\n]|\\[^\\\n])+\\\\\))
    |(?P<definer>\\(?:{DEFINERS})(?![a-zA-Z]))
    |\\.|https?://[^\s)>]+""",
    re.MULTILINE | re.VERBOSE,
)
# `25%` is a percentage here, since Markdown's authors seldom escape it.
_TEX_COMMENT = re.compile(r"(?:(?<![\\\d])(?<!\d )|(?<=\\\\)|(?<=\d )(?=%+ *[A-Za-z]))%.*")
_TABLE_ESCAPE = re.compile(r"\\(?=\|)")
_GITHUB_TICKS = re.compile(r"\A`(?=[^`]*`\Z)|`\Z")
_NOT_WORDS = re.compile(r"\\(?:text\w*|math\w*|operatorname|mbox|begin|end|label)\s*\{[^{}]*\}|\\[a-zA-Z]+|_\{[^{}]*\}")
_WORDS = re.compile(r"[^\W\d_]{4,}|\b(?:[Ii]f|[Ss]o|is|of|to|or|and|[Ff]or|[Ll]et|[Tt]he|[Ww]e)\b|\$|\\[\[(]|<!--|`")


class _CodeBlock(NamedTuple):
    start: int
    end: int
    info: str
    content: Excerpt | None  # of a model or a formula


class MarkdownReader:
    """Reads one text into a collector. With `plain`, indentation means nothing and a line of LaTeX is a display."""

    def __init__(self, source: Excerpt, collector: Collector, macros: Macros, *, plain: bool = False) -> None:
        # Every line, the first too, is recognised by the newline before it.
        self.source = Excerpt("\n" + source.text, tuple((offset + 1, place) for offset, place in source.anchors))
        self.text = self.source.text
        self.collector, self.macros, self.plain = collector, macros, plain
        self.cursor = MacroCursor(self.source)
        self.done = 0  # the text before this is in the collector
        self.line = ""  # how the current line starts
        self.unclosed: set[str] = set()

    def read(self) -> None:
        position = 0
        if front := FRONT_MATTER.match(self.text):
            self.macros.expand(cut(self.source, 0, position := front.end()))
            self.collector.markup(front[0])
            self.done = position
        blocks = dict(self._code_blocks(position))
        while token := _TOKEN.search(self.text, position):
            position = self._code(blocks[token.start()]) if token.start() in blocks else self._token(token)
        self._flush(len(self.text))
        self.collector.end_paragraph()

    def _token(self, token: re.Match[str]) -> int:
        """Deal with what starts at a token, and say where to go on."""
        if token["line"] is not None:
            return self._line(token)
        return self._inline(token) or token.end()

    def _inline(self, token: re.Match[str]) -> int | None:
        if token["opener"] and (span := find_formula(self.text, token, prices=True)):
            return self._formula(token.start(), span)
        if token["doubled"]:
            return self._formula(token.start(), Span(token.start() + 3, token.end() - 3, token.end(), False))
        if token["comment"] and (end := self._find("-->", token.end())):
            self._flush(token.start(), resume=end)
            self.collector.comment(self.text[token.end() : end - 3].strip("-"), self.source.place(token.start()))
            return end
        if token["raw"]:
            return self._find(f"</{token['tag']}>", token.end())
        if token["ticks"]:
            return self._code_spans.get(token.start())
        if token["definer"]:
            self.cursor.position = token.end()
            self.macros.define(token[0], self.cursor)
            self._flush(token.start(), resume=self.cursor.position)
            return self.cursor.position
        return None

    def _line(self, token: re.Match[str]) -> int:
        if token["block"] is not None or "#" in self.line:
            self._flush(token.start())
            self.collector.end_paragraph()
        self.line = token[0]
        if self.plain and (span := self._bare_latex(token.end())):
            return self._formula(span.start, span)
        return token.end()

    def _bare_latex(self, start: int) -> Span | None:
        end = self.text.find("\n", start) % (len(self.text) + 1)
        line = self.text[start:end]
        if re.match(rf"{OPENER}|\\(?:{DEFINERS})", line) or not RELATION.search(line):
            return None
        is_latex = re.search(r"[\d\\_^(]", line) and not _WORDS.search(_NOT_WORDS.sub(" ", line))
        return Span(start, end, end, True) if is_latex else None

    def _formula(self, start: int, span: Span) -> int:
        self._flush(start, resume=span.end)
        source = blank(cut(self.source, span.start, span.stop), _GITHUB_TICKS)
        if depth := self.line.count(">"):
            source = blank(source, re.compile(rf"(?<=\n)(?:[ \t]*>){{1,{depth}}}"))
        if self.line.endswith("|"):
            source = blank(source, _TABLE_ESCAPE)
        expanded = self.macros.expand(blank(source, _TEX_COMMENT))
        if expanded.text.strip():
            self.collector.formula(expanded, display=span.display)
        return span.end

    def _code(self, block: _CodeBlock) -> int:
        self._flush(block.start, resume=block.end)
        if block.content is None:
            self.collector.end_paragraph()
            self.collector.markup(self.text[block.start : block.end])
        elif model := _MODEL_INFO.fullmatch(block.info):
            self.collector.add(ModelBlock(block.content, model[1]))
        else:
            self.collector.formula(self.macros.expand(blank(block.content, _TEX_COMMENT)), display=True)
        return block.end

    def _flush(self, end: int, resume: int | None = None) -> None:
        self.collector.prose(self.text[self.done : end])
        self.done = end if resume is None else resume

    def _find(self, closer: str, start: int) -> int | None:
        if closer not in self.unclosed and (found := self.text.find(closer, start)) >= 0:
            return found + len(closer)
        self.unclosed.add(closer)
        return None

    @cached_property
    def _code_spans(self) -> dict[int, int]:
        """For each run of backticks, the end of the next equal run in its paragraph."""
        ends: dict[int, int] = {}
        last: dict[str, int] = {}
        for run in re.finditer(r"`+|\n[ \t>]*(?=\n)", self.text):
            if run[0].startswith("\n"):
                last.clear()
            elif run[0] in last:
                ends[last[run[0]]] = run.end()
            last[run[0]] = run.start()
        return ends

    def _code_blocks(self, start: int) -> Iterator[tuple[int, _CodeBlock]]:
        """Fenced and indented code, by the offset of the newline before it."""
        if not re.search(r"```|~~~|    |\t", self.text):
            return
        from markdown_it import MarkdownIt

        parser = MarkdownIt().disable(["inline", "html_block", "lheading", "reference"] + ["code"] * self.plain)
        lines = self.text[start:].split("\n")
        starts = list(accumulate((len(line) + 1 for line in lines), initial=start))
        for token in parser.parse(self.text[start:]):
            if not token.map or token.type not in ("fence", "code_block"):
                continue
            first, last = token.map
            if token.type == "code_block" and re.match(rf"\s*(?:{OPENER})(?! )", token.content):
                continue  # a formula indented for the look of it
            info, content = token.info.strip(), None
            if info == "math" or _MODEL_INFO.fullmatch(info):
                splicer = Splicer(self.source.place(starts[first]))
                for number, line in enumerate(token.content.split("\n")[:-1], first + 1):
                    splicer.copy(
                        self.source, starts[number + 1] - 1 - min(len(line), len(lines[number])), starts[number + 1]
                    )
                content = splicer.excerpt()
            indent = lines[first].index(token.markup) if token.markup else 0
            yield starts[first] - 1, _CodeBlock(starts[first] + indent, starts[last] - 1, info, content)
