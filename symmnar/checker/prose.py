"""What the words round a formula say about it."""

import re

from symmnar.source import Formula

_SUPPOSING = re.compile(
    r"\b(suppos(e|ing)|assum(e|es|ing)|if|iff|when(ever)?|unless|until|provided|solv(e|es|ing)|set(ting)?|let|"
    r"requir(e|es|ing)|needs?|imposes?|equation|condition|constraint|hypothesis|such that|subject to|satisf(y|ies))"
    r"(\s+(that|now|also|further|instead|is))*[\s:,(]*$",
    re.IGNORECASE,
)
_QUALIFYING = re.compile(r"[\s,(]*(where|with|for( all| every| any| each)?|if|when|provided( that)?)\s*", re.IGNORECASE)
_LISTING = re.compile(r"[\s,;]*(and)?\s*")
_SCALE = re.compile(r"\s*(thousand|million|billion|trillion|per\b)", re.IGNORECASE)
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


def ends_in_percent(formula: Formula) -> bool:
    return bool(_PERCENT.match(formula.after)) and formula.source.text.rstrip()[-1:].isdigit()


def speaks_of(formula: Formula, stem: str) -> bool:
    return stem in (formula.before[-400:] + formula.after[:400]).lower()
