"""Lays passages out as a Markdown or LaTeX document, and keeps the place of each link's sign."""

import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import get_args

from benchmarks.soundness.claims import Truth
from benchmarks.soundness.documents.passages import Passage, choose_letters, lettered, listed

SUFFIXES = (".md", ".tex")
ONE_ROW = ("inline", "clauses", "display", "list", "cell")
LAYOUTS = (*ONE_ROW, "pieces", "align", "aligned", "split", "eqnarray", "multline")
POSITIONS = ("earlier", "before", "after")  # of the facts: a paragraph of their own, or either side of the chain

# Until the text is complete, a character of the private-use area stands before each link's sign.
_MEANINGS = [(truth, continues) for truth in get_args(Truth) for continues in (False, True)]
_MARKS = {meaning: chr(0xE000 + index) for index, meaning in enumerate(_MEANINGS)}
_MARK = re.compile("[\ue000-\ue0ff]")

_LEADS = ["Then", "Hence", "We have", "It follows that", "Therefore", "Thus", "We find that", "One checks that"]
_OPENINGS = ["We have", "Note that", "Observe that", "A short calculation gives", "We compute", "Clearly"]
_EARLIER = ["Throughout this part, {that}.", "In what follows, let {let}.", "From here on we assume that {that}."]
_SENTENCES = ["Let {let}.", "Let {let}.", "Suppose that {that}.", "Assume {that}.", "Consider the case where {that}."]
_CLAUSES = ["For {each},", "For {each} we have", "If {that}, then", "When {that},", "Since {that}, we get"]
_AFTER = [", where {that}", " for {each}", " for {each}", " if {that}", " whenever {that}", ", provided that {that}"]
_COMMENTS = [r" && \text{(simplifying)}", r" \quad \text{(by direct calculation)}", r" \qquad (\text{as before})"]
_NEIGHBOURS = [
    "$< 0.001$",
    "$> 0.05$",
    r"$\le 0.01$",
    "$2.31$",
    "$-0.4$",
    "$+ 12$",
    r"$\pm 0.2$",
    "yes",
    r"$\approx 7$",
]
_ITEMS = ["Read the question again.", "Compare with the notes.", "This is needed below."]
_HEADINGS = {
    ".md": ["## Exercise {}", "# Section {}", "### Example {}", "**Problem {}.**"],
    ".tex": [r"\section{{Part {}}}", r"\subsection*{{Exercise {}}}", r"\paragraph{{Problem {}.}}"],
}


@dataclass(frozen=True)
class Link:
    line: int
    column: int
    truth: Truth
    continues: bool = False  # whether it continues a chain


@dataclass(frozen=True)
class Document:
    text: str
    suffix: str
    links: tuple[Link, ...]


@dataclass(frozen=True)
class Style:
    suffix: str
    layout: str
    position: str
    letters: dict[str, str]
    seed: int  # settles the lesser choices


def positions(passages: Sequence[Passage]) -> Sequence[str]:
    """A fact with a paragraph of its own would also govern the passages after it."""
    return POSITIONS if all(passage.heading for passage in passages[1:]) else POSITIONS[1:]


def any_style(passages: Sequence[Passage], layouts: Sequence[str], rng: random.Random) -> Style:
    position = rng.choice([*positions(passages), *POSITIONS[1:]])
    return Style(
        rng.choice(SUFFIXES), rng.choice(layouts), position, choose_letters(passages, rng), rng.getrandbits(32)
    )


def _links(passage: Passage) -> list[str]:
    return [_MARKS[truth, index > 0] + said for index, (said, truth) in enumerate(passage.sayings)]


def inline(passage: Passage) -> str:
    return f"${' '.join([passage.first, *_links(passage)])}{passage.remark}$"


def outermost(pattern: str, text: str) -> Iterator[re.Match[str]]:
    """The matches that lie outside every bracket, bar and environment."""
    for match in re.finditer(pattern, text):
        before = text[: match.start()]
        opened = len(re.findall(r"[({\[⌊]|\\(?:begin|lvert|lfloor|left\.)", before))
        closed = len(re.findall(r"[)}\]⌋]|\\(?:end|rvert|rfloor)", before))
        if opened == closed and re.sub(r"\([^()]*\)|\[[^][]*\]", "", before).count("|") % 2 == 0:
            yield match


class _Writer:
    def __init__(self, style: Style) -> None:
        self._style, self._is_latex = style, style.suffix == ".tex"
        # The words are drawn apart from the typesetting, so that another layout keeps them.
        self._rng, self._words = random.Random(style.seed), random.Random(style.seed + 1)
        self._heading, self._number = self._rng.choice(_HEADINGS[style.suffix]), self._rng.randint(0, 8)

    def text(self, passages: Sequence[Passage]) -> str:
        blocks, model = [], ""
        parts = [(sum(p.heading for p in passages[: index + 1]), passage) for index, passage in enumerate(passages)]
        for _, part in groupby(parts, key=lambda pair: (pair[0], pair[1].model)):
            group = [passage for _, passage in part]
            if group[0].heading:
                self._number += 1
                blocks.append(self._heading.format(self._number))
            if group[0].model != model:
                model = group[0].model
                blocks.append(self._model(model))
            if self._style.position == "earlier":
                blocks += [self._worded(_EARLIER, passage) for passage in group if passage.facts]
            blocks += self._paragraphs(group)
        body = "\n\n".join(blocks) + "\n"
        if self._is_latex and self._rng.random() < 0.3:
            return (
                f"\\documentclass{{article}}\n\\usepackage{{amsmath}}\n\\begin{{document}}\n{body}\\end{{document}}\n"
            )
        return body

    def _model(self, model: str) -> str:
        if self._is_latex:
            return "\n".join(f"% {line}" for line in [r"\begin{model}", *model.splitlines(), r"\end{model}"])
        return "\n".join(["```model", *model.splitlines(), "```"])

    def _worded(self, frames: Sequence[str], passage: Passage) -> str:
        phrases = {form: listed([getattr(fact, form) for fact in passage.facts]) for form in ("let", "that", "each")}
        return self._words.choice(frames).format(**phrases)

    def _paragraphs(self, group: Sequence[Passage]) -> list[str]:
        layout = self._style.layout
        is_plain = len(group) > 1 and not any(passage.lead or passage.trail for passage in group)
        if layout == "clauses" and self._style.position == "after" and is_plain:
            clauses = [inline(passage) + (self._worded(_AFTER, passage) if passage.facts else "") for passage in group]
            return [f"{self._words.choice(_OPENINGS)} {self._rng.choice([', and ', '; also ']).join(clauses)}."]
        sentences = [self._sentence(passage) for passage in group]
        if layout == "list":
            return [self._list(sentences)]
        if layout == "cell":
            return [self._table(sentences)]
        return [" ".join(sentences)] if layout == "clauses" else sentences

    def _sentence(self, passage: Passage) -> str:
        rng, position = self._words, self._style.position if passage.facts else ""
        opening, is_bare = rng.choice(_OPENINGS), self._style.layout in ("list", "cell") and self._rng.random() < 0.6
        before, after, inside = passage.lead or ("" if is_bare else opening), passage.trail, ""
        are_formulas = all(fact.formula for fact in passage.facts)
        if position == "before" and (passage.lead or rng.random() < 0.55):
            frames = _SENTENCES + ["Take {each}."] * are_formulas
            before = f"{self._worded(frames, passage)} {passage.lead or rng.choice(_LEADS)}"
        elif position == "before":
            before = self._worded(_CLAUSES, passage)
        elif position == "after" and are_formulas and rng.random() < 0.3:
            form = rng.choice([r" \quad \text{{for }} {}", r" \qquad ({})", r", \quad \text{{where }} {}"])
            inside = form.format(r", \; ".join(fact.formula for fact in passage.facts))
        elif position == "after":
            after = self._worded(_AFTER, passage) + after
        if self._style.layout == "pieces":
            first, *others = _links(passage)
            rows = "$ $".join([f"{passage.first} {first}", *others])
            return f"{before} ${rows}{passage.remark}{inside}${after}."
        if self._style.layout in ("inline", "clauses", "list", "cell"):
            formula = inline(passage)[1:-1] + inside
            formula = rf"\({formula}\)" if self._is_latex and self._rng.random() < 0.2 else f"${formula}$"
            return f"{before} {formula}{after}{'.' if before or after else ''}".strip()
        stop = "," if after.startswith(",") else "" if after else self._rng.choice([".", ""])
        words = f"\n{after.lstrip(', ')}." if after else ""
        return f"{before}\n{self._display(passage, passage.remark + inside + stop)}{words}"

    def _display(self, passage: Passage, end: str) -> str:
        rng, layout = self._rng, self._style.layout
        if layout == "display":
            body = " ".join([passage.first, *_links(passage)]) + end
            forms = ["\\[ {} \\]", "\\begin{{equation}}\n{}\n\\end{{equation}}"] if self._is_latex else ["$$\n{}\n$$"]
            return rng.choice([*forms, "$${}$$"]).format(body)
        name = layout + ("" if layout in ("aligned", "split") else rng.choice(["", "*"]))
        body = f"\\begin{{{name}}}\n" + " \\\\\n".join(self._rows(passage)) + f"{end}\n\\end{{{name}}}"
        if not self._is_latex:
            return f"$$\n{body}\n$$"
        return f"\\begin{{equation}}\n{body}\n\\end{{equation}}" if layout in ("aligned", "split") else body

    def _rows(self, passage: Passage) -> list[str]:
        rng, layout = self._rng, self._style.layout
        form, indent = {"eqnarray": ("&{}& {}", "& & {}"), "multline": ("{} {}", "{}")}.get(
            layout, ("&{} {}", r"&\quad {}")
        )
        rows: list[str] = []
        for index, link in enumerate(_links(passage), 1):
            sign, side = link.split(" ", 1)
            cuts = [match.start() for match in outermost(r" [-+−] ", side)]
            cut = rng.choice(cuts) if cuts and rng.random() < 0.4 else len(side)
            rows += [form.format(sign, side[:cut]), *([indent.format(side[cut + 1 :])] if side[cut:] else [])]
            if layout in ("align", "aligned") and index < len(passage.sayings) and rng.random() < 0.15:
                rows[-1] += rng.choice(_COMMENTS)
        if rng.random() < (0.6 if layout == "multline" else 0.1):
            return [passage.first, *rows]
        return [f"{passage.first} {rows[0]}", *rows[1:]]

    def _list(self, sentences: list[str]) -> str:
        items = list(sentences)
        items.insert(self._rng.randint(0, len(items)), self._rng.choice(_ITEMS))
        if self._is_latex:
            name = self._rng.choice(["itemize", "enumerate"])
            return "\n".join([rf"\begin{{{name}}}", *(rf"\item {item}" for item in items), rf"\end{{{name}}}"])
        bullet = self._rng.choice(["-", "*", "{}."])
        return "\n".join(f"{bullet.format(number)} {item}" for number, item in enumerate(items, 1))

    def _table(self, sentences: list[str]) -> str:
        rng, width = self._rng, self._rng.randint(2, 4)
        column = rng.randrange(width)
        rows = [["working" if at == column else rng.choice(["value", "check", "level"]) for at in range(width)]]
        rows += [[cell if at == column else rng.choice(_NEIGHBOURS) for at in range(width)] for cell in sentences]
        if self._is_latex:
            lines = [" & ".join(row) + r" \\" for row in rows]
            return "\n".join(
                [rf"\begin{{tabular}}{{{'l' * width}}}", lines[0], r"\hline", *lines[1:], r"\end{tabular}"]
            )
        lines = ["| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |" for row in rows]
        return "\n".join([lines[0], "|---" * width + "|", *lines[1:]])


def write(passages: Sequence[Passage], style: Style) -> Document:
    text, links = lettered(_Writer(style).text(passages), style.letters), []
    for number, line in enumerate(text.splitlines(), 1):
        for earlier, mark in enumerate(_MARK.finditer(line)):
            links.append(Link(number, mark.start() - earlier + 1, *_MEANINGS[ord(mark[0]) - 0xE000]))
    return Document(_MARK.sub("", text), style.suffix, tuple(links))
