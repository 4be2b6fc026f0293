"""A link as it is written, and the steps that it stands for."""

from collections.abc import Iterator
from dataclasses import dataclass

from symmnar.anylaw import unrolling
from symmnar.anylaw.heads import with_plain_heads
from symmnar.anylaw.reading import read, separations_of
from symmnar.anylaw.step import Step
from symmnar.errors import InputError
from symmnar.model import resolve
from symmnar.model.description import NO_MODEL, Description
from symmnar.syntax.notation.tree import Node, free_names


@dataclass(frozen=True, slots=True)
class Link:
    written: tuple[Node, Node]
    model: Description  # NO_MODEL unless the model has every variable of the link, and the link means its law
    plain: tuple[Node, ...]  # with the model's names expanded, and no subscripts on heads

    @classmethod
    def of(cls, model: Description, left: Node, right: Node) -> "Link":
        sides = [left, right]
        try:
            sides = [resolve(model, side) for side in sides] if model.text else sides
        except InputError:
            model = NO_MODEL
        plain, is_other_law = with_plain_heads(sides)
        return cls((left, right), NO_MODEL if is_other_law else model, tuple(map(unrolling.over_values, plain)))

    @property
    def has_open_length(self) -> bool:
        return unrolling.has_open_length(self.plain)

    @property
    def has_stated_variables(self) -> bool:
        return any(name in self.model.factor_of for side in self.plain for name in free_names(side))

    @property
    def is_closed(self) -> bool:
        """Whether the `indep` lines are all that is assumed."""
        model = self.model
        is_all_read = len(separations_of(model)) == len(model.independences)
        return bool(model.variables) and is_all_read and not (model.factors or model.facts or model.constraints)

    def steps(self) -> Iterator[Step]:
        """One, or one for each of a few lengths of its sums."""
        for length in unrolling.LENGTHS if self.has_open_length else unrolling.LENGTHS[:1]:
            yield read(self.model, unrolling.written_out(self.plain, length))
