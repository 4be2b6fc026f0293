"""What the words round a formula say about it."""

import re
from collections.abc import Sequence

from symmnar.syntax.source import Formula

_SUPPOSING = re.compile(
    r"\b(suppos(e|ing)|assum(e|es|ing)|if|iff|when(ever)?|unless|until|provided|solv(e|es|ing)|set(ting)?|let|"
    r"requir(e|es|ing)|needs?|imposes?|equation|condition|constraint|hypothesis|such that|subject to|satisf(y|ies))"
    r"(\s+(that|now|also|further|instead|is))*[\s:,(]*$",
    re.IGNORECASE,
)
_QUALIFYING = re.compile(r"[\s,(]*(where|with|for( all| every| any| each)?|if|when|provided( that)?)\s*", re.IGNORECASE)
_LISTING = re.compile(r"[\s,;]*(and)?\s*")
_SCALE = re.compile(r"\s*(thousand|million|billion|trillion|per\b)", re.IGNORECASE)
_BRACKET = re.compile(r"[()\[\]]|\\[{}]")
_PERCENT = re.compile(r"[\s~]*(\\,)?(\\?%|percent|per cent)", re.IGNORECASE)


def is_supposed(formula: Formula) -> bool:
    return bool(_SUPPOSING.search(formula.before[-60:]))


def qualifies(formula: Formula) -> bool:
    """Whether a formula says where, or with what, the one before it holds."""
    return bool(_QUALIFYING.fullmatch(formula.before))


def is_listed(formula: Formula) -> bool:
    return bool(_LISTING.fullmatch(formula.before))


def is_wordless(text: str) -> bool:
    return not re.search(r"\w", re.sub(r"\\[a-zA-Z]+(\{[^{}]*\})?", "", text))


def starts_in_prose(formula: Formula) -> bool:
    """As in `10 $- 3 = 7$`, where the first member began before the formula did."""
    return bool(re.search(r"([\d)%]|\d\s*[-+*/×])\s*$", formula.before[-20:])) and (
        formula.source.text.lstrip()[:1] in ("+", "-") or formula.before.rstrip()[-1] in "-+*/×"
    )


def ends_in_prose(formula: Formula) -> bool:
    return bool(_SCALE.match(formula.after) or re.match(r"\s*[-+*/×]\s*\d", formula.after))


def completed(formula: Formula, earlier: Sequence[Formula], later: Sequence[Formula]) -> str:
    """Its text, with what the prose holds of it: a percent sign, or words inside `$P($ ... $) = 1/6$`."""
    text = formula.source.text
    if _PERCENT.match(formula.after) and text.rstrip()[-1:].isdigit():
        return text + r"\%"
    closed, opened = _loose_brackets(text)
    if closed and any(
        _loose_brackets(other.source.text)[1] for other in earlier if other.paragraph == formula.paragraph
    ):
        text = " " * closed[-1] + text[closed[-1] :]
    if opened and any(_loose_brackets(other.source.text)[0] for other in later if other.paragraph == formula.paragraph):
        sign = max(text.rfind("=", 0, opened[0]), text.rfind(r"\approx", 0, opened[0]))
        text = text[: sign + (len(r"\approx") if text[sign : sign + 1] == "\\" else 1)]
    return text


def _loose_brackets(text: str) -> tuple[list[int], list[int]]:
    """Where each bracket that closes nothing ends, and where each that is never closed starts."""
    closed: list[int] = []
    opened: list[int] = []
    for bracket in _BRACKET.finditer(text):
        if bracket[0][-1] in "([{":
            opened.append(bracket.start())
        elif opened:
            opened.pop()
        else:
            closed.append(bracket.end())
    return closed, opened


def speaks_of(formula: Formula, stem: str) -> bool:
    return stem in (formula.before[-400:] + formula.after[:400]).lower()
