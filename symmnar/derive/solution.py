"""A worked solution as plain data. Nothing here needs SymPy, so it travels cheaply between processes."""

from dataclasses import dataclass
from typing import Literal

from symmnar.notation.tree import Node


@dataclass(frozen=True, slots=True)
class Chain:
    """`first = ... = ...`, every link of which the checker has passed."""

    first: Node
    links: tuple[tuple[Literal["=", "approx"], Node], ...]


Words = tuple[str | Node | Chain, ...]  # running text; a Node is never a relation, and a Chain is set in the line


@dataclass(frozen=True, slots=True)
class Table:
    """The first cell of a row is a value, and the others are what the header's quantities come to there."""

    header: tuple[Node, ...]
    rows: tuple[tuple[Node, ...], ...]


@dataclass(frozen=True, slots=True)
class Passage:
    """One step: the words that name its rule, and then its displayed chains and its table."""

    rule: str  # a short name, such as "total probability"
    words: Words
    chains: tuple[Chain, ...] = ()
    table: Table | None = None


@dataclass(frozen=True, slots=True)
class Solution:
    """The last chain of the last passage starts with the question and ends with its answer."""

    passages: tuple[Passage, ...]
