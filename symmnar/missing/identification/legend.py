"""Short names for the probabilities and the repeated parts of long formulas, so that they can be read."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import count
from string import ascii_lowercase, ascii_uppercase

from symmnar.syntax.notation import to_plain
from symmnar.syntax.notation.tree import Add, Div, Name, Node, Query, free_names, map_children, rewrite, walk

READABLE = 110  # characters
_SHORTEST_PART = 16
_MOST_PARTS = 40


class Legend:
    """Small letters stand for probabilities and moments, and capitals for what is built from those."""

    def __init__(self, formulas: Sequence[Node], taken: Collection[str]) -> None:
        self.quantities: dict[Node, Name] = {}
        self.parts: dict[Node, Name] = {}  # each in the names before it
        self._repeated: set[Node] = set()
        if all(len(to_plain(formula)) <= READABLE for formula in formulas):
            return
        used = {*taken, *(name for formula in formulas for name in free_names(formula)), *"eofplEPIONR"}
        small, self._capitals = _names(ascii_lowercase, used), _names(ascii_uppercase, used)
        queries = {part for formula in formulas for part in walk(formula) if isinstance(part, Query)}
        self.quantities = {query: next(small) for query in sorted(queries, key=lambda each: _order(to_plain(each)))}
        short = [rewrite(formula, self.quantities.get) for formula in formulas]
        if any(len(to_plain(formula)) > READABLE for formula in short):
            self._repeated = _repeated(short)

    @property
    def meanings(self) -> dict[Name, Node]:
        """Of the letters used so far."""
        return {name: meaning for meaning, name in (self.parts | self.quantities).items()}

    def shortened(self, formula: Node) -> Node:
        return self._named(rewrite(formula, self.quantities.get))

    def _named(self, node: Node) -> Node:
        inner = map_children(node, self._named)
        if node in self._repeated and inner not in self.parts and len(self.parts) < _MOST_PARTS:
            self.parts |= {inner: next(self._capitals)} if len(to_plain(inner)) >= _SHORTEST_PART else {}
        return self.parts.get(inner, inner)


def _order(text: str) -> tuple[int, str]:
    return -len(text), text


def _names(letters: str, used: Collection[str]) -> Iterator[Name]:
    texts = (letter + (str(turn) if turn else "") for turn in count() for letter in letters)
    return (Name(text) for text in texts if text not in used)


def _repeated(formulas: Sequence[Node]) -> set[Node]:
    """The sums and quotients that occur twice, other than by lying within one that does."""
    uses: Counter[Node] = Counter()

    def visit(node: Node) -> Node:
        uses[node] += 1
        return map_children(node, visit) if uses[node] == 1 else node

    for formula in formulas:
        visit(formula)
    return {node for node, times in uses.items() if times > 1 and isinstance(node, Add | Div)}
