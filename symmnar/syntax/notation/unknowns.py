"""Macros that nothing defines. The commonest have their usual meaning, and any other is an unknown part."""

import re
from dataclasses import replace

from symmnar.syntax.notation.scanning import END, Piece
from symmnar.syntax.notation.vocabulary import GREEK, words

SUITS = words(r"\heartsuit \diamondsuit \clubsuit \spadesuit")
_BLACKBOARD = {"E": "E", "EE": "E", "Ex": "E", "PP": "P", "R": "R", "RR": "R", "Reals": "R"}
_UPRIGHT = words("KL diag")


def usual_meaning(macro: Piece) -> list[Piece] | None:
    """`\\E` and `\\R` in blackboard bold, and `\\KL` upright."""
    word = macro.text[1:]
    if word in _BLACKBOARD:
        return _accented(macro, "bb", _BLACKBOARD[word])
    return [replace(macro, kind="word", text=word)] if word in _UPRIGHT else None


def as_letter(macro: Piece) -> list[Piece] | None:
    """`\\x`, `\\vx`, `\\bfx` and `\\thetab` are letters in some other type. `\\d` and `\\T` are often operators."""
    word = macro.text[1:]
    stems = (word, re.sub("^(bf|bm|vec|b|v)", "", word), re.sub("(bf|vec|b)$", "", word))
    letter = next((stem for stem in stems if stem in GREEK or re.fullmatch("[a-zA-Z]", stem)), None)
    return _accented(macro, "bf", letter) if letter and word not in ("d", "T", "t", "o", "O") else None


def _accented(macro: Piece, accent: str, letter: str) -> list[Piece]:
    return [replace(macro, kind="accent", text=accent), replace(macro, kind="word", text=letter)]


def starts_value(piece: Piece) -> bool:
    if piece.kind == "symbol":
        return piece.text in ("frac", "binom", "sqrt", "sum", "product", "integral", "limit", "nabla", "oo", "partial")
    return piece is not END and piece.kind != "relation"
