"""A question about a late visit of a long chain, answered by one step of a recursion and a table of its values."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from symmnar.derive import forms
from symmnar.derive.structure import Structure
from symmnar.syntax.notation import substitute
from symmnar.syntax.notation import tree as t
from symmnar.syntax.notation.tree import Node, Query

_INDEXED = re.compile(r"(\D+)(\d+)")
_SHORTEST, _LONG = 4, 6  # visits
_FIRST_ROWS = 3


def _visits(names: Iterable[str]) -> dict[str, int]:
    return {name: int(found[2]) for name in names if (found := _INDEXED.fullmatch(name))}


def _latest(node: Node) -> int:
    items = (item for query in forms.queries(node) for item in forms.subjects(query))
    return max(_visits(forms.names_in(items)).values(), default=0)


@dataclass(frozen=True)
class Recursion:
    structure: Structure
    last: int

    @property
    def is_long(self) -> bool:
        return self.last >= _LONG

    def covers(self, node: Node) -> bool:
        """Whether a quantity is one of the visit before the last, with nothing later in its condition."""
        visits = _visits(t.free_names(node) & self.structure.random)
        return isinstance(node, Query) and _latest(node) == self.last - 1 == max(visits.values(), default=0)

    def at(self, node: Node, visit: int | str) -> Node:
        """A quantity that it covers, at another visit."""
        moved = (name for name, index in _visits(t.free_names(node)).items() if index == self.last - 1)
        suffix = f"_{visit}" if isinstance(visit, str) else str(visit)
        return substitute(node, {name: t.Name(name.rstrip("0123456789") + suffix) for name in moved})

    def rows(self, nodes: Sequence[Node]) -> list[int]:
        """The first few visits, and the one before the last."""
        random, names = self.structure.random, forms.names_in(nodes)
        start = max((index + 1 for index in _visits(names & random).values() if index < self.last - 1), default=0)
        visits = (
            visit
            for visit in range(start, self.last - 1)
            if forms.names_in(self.at(node, visit) for node in nodes) - names <= random
        )
        return [visit for visit, _ in zip(visits, range(_FIRST_ROWS), strict=False)] + [self.last - 1]


def recursion_for(structure: Structure, question: Node) -> Recursion | None:
    """If the question's latest variable descends from its namesakes of the visits before."""
    last = max(_visits(structure.variables([question])).values(), default=0)
    ancestors = structure.ancestors(structure.variables([question]), ()) if last >= _SHORTEST else set()
    bases = {name.rstrip("0123456789") for name in _visits(ancestors)}
    is_chain = any(all(f"{base}{last - back}" in ancestors for back in range(1, _SHORTEST)) for base in bases)
    return Recursion(structure, last) if is_chain else None
