"""What a rule is given, and what it gives back."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from symmnar.derive.forms import queries
from symmnar.derive.solution import Table, Words
from symmnar.derive.structure import Structure
from symmnar.derive.values import Values
from symmnar.model.description import Description
from symmnar.notation.tree import Distributed, Node, Query


class Situation(Structure):
    """A model's structure, with the values that its settings give."""

    def __init__(self, model: Description, values: Values) -> None:
        super().__init__(model)
        self.numbers = values


@dataclass(frozen=True, slots=True)
class Move:
    """One rule applied to one quantity, which equals each of `forms`. The last of them is then worked out."""

    rule: str
    words: Words
    forms: tuple[Node, ...] = ()
    table: Table | None = None  # of the factors of each term of a long sum, as quantities still
    is_lookup: bool = False  # so plain that it needs no line of its own in a longer solution
    law: Distributed | None = None  # what the words claim beyond the model's own statements

    @property
    def parts(self) -> Iterator[Query]:
        """The quantities that it rests on."""
        for node in (cell for row in self.table.rows for cell in row) if self.table else self.forms[-1:]:
            yield from queries(node)


Rule = Callable[[Situation, Query], Move | None]
