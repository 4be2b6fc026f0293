"""How a formula looks, as opposed to what it means."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from symmnar.verdict import Verdict

Role = Literal[
    "letter", "upright", "digit", "operator", "relation", "open", "close", "punctuation", "large", "function", "gap",
    "blank",
]  # fmt: skip


@dataclass(frozen=True, slots=True)
class Symbol:
    tex: str
    character: str
    role: Role
    verdict: Verdict | None = None


@dataclass(frozen=True, slots=True)
class TextRun:
    text: str


@dataclass(frozen=True, slots=True)
class BracedGroup:
    """Items in braces, perhaps after the command of a font or an accent."""

    items: "Items"
    command: str = ""


@dataclass(frozen=True, slots=True)
class Scripts:
    base: "Item"
    below: "Item | None" = None
    above: "Item | None" = None
    stacked: bool = False  # under and over the base, not beside it


@dataclass(frozen=True, slots=True)
class Fraction:
    command: str  # \frac, \tfrac or \binom
    top: "Items"
    bottom: "Items"


@dataclass(frozen=True, slots=True)
class Radical:
    items: "Items"
    degree: "Items"


@dataclass(frozen=True, slots=True)
class Fenced:
    """Items between delimiters that grow with them."""

    opening: Symbol
    items: "Items"
    closing: Symbol


@dataclass(frozen=True, slots=True)
class CellGrid:
    environment: str  # aligned, array, substack, or a key of FENCED_GRIDS
    rows: Sequence[Sequence["Items"]]


Item = Symbol | TextRun | BracedGroup | Scripts | Fraction | Radical | Fenced | CellGrid
Items = Sequence[Item]


def has_role(item: Item, *roles: Role) -> bool:
    """Whether an item is a symbol in one of these roles, with or without scripts."""
    return has_role(item.base, *roles) if isinstance(item, Scripts) else isinstance(item, Symbol) and item.role in roles
