"""A link as it is written, and the steps that it stands for."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from symmnar.errors import InputError, Undecided
from symmnar.model import resolve
from symmnar.model.description import NO_MODEL, Description
from symmnar.model.graphoid import Separation
from symmnar.reading.customs import Custom, custom
from symmnar.reading.facts import NUMBERS, Fact, Independence, Range, family, of_kind, sort_of
from symmnar.reading.general.heads import with_plain_heads
from symmnar.reading.general.steps import read, separations_of
from symmnar.reading.link import Context
from symmnar.reading.sums import over_values
from symmnar.routes.general.step import GeneralStep
from symmnar.syntax.notation import rational_value, series
from symmnar.syntax.notation import tree as t
from symmnar.syntax.notation.names import index_names
from symmnar.syntax.notation.shapes import names_in, queries
from symmnar.syntax.notation.tree import Node
from symmnar.verdict import Hypothesis


@dataclass(frozen=True, slots=True)
class GeneralLink:
    written: tuple[Node, Node]
    model: Description  # NO_MODEL unless the model has every variable of the link, and the link means its law
    plain: tuple[Node, ...]  # with the model's names expanded, and no subscripts on heads
    context: Context
    independences: tuple[Independence, ...] = ()  # those of the text that its steps are to meet

    @classmethod
    def of(cls, model: Description, left: Node, right: Node, context: Context) -> "GeneralLink":
        sides = [left, right]
        try:
            sides = [resolve(model, side) for side in sides] if model.text else sides
        except InputError:
            model = NO_MODEL
        plain, is_other_law = with_plain_heads(sides)
        return cls((left, right), NO_MODEL if is_other_law else model, tuple(map(over_values, plain)), context)

    def between(self, left: Node, right: Node) -> "GeneralLink":
        return replace(self.of(self.model, left, right, self.context), independences=self.independences)

    def with_independences(self) -> "GeneralLink":
        return replace(self, independences=tuple(of_kind(self.context.facts, Independence)))

    @property
    def has_open_length(self) -> bool:
        return series.has_open_length(self.plain)

    @property
    def has_stated_variables(self) -> bool:
        return any(name in self.model.factor_of for side in self.plain for name in t.free_names(side))

    @property
    def is_closed(self) -> bool:
        """Whether the `indep` lines are all that is assumed, or the text claims it for all variables."""
        model, names = self.model, {name.id for name in names_in(*self.plain) if name.id[0].isupper()}
        if not model.variables:
            return bool(names) and names <= self.context.quantified
        is_all_read = len(separations_of(model)) == len(model.independences)
        return is_all_read and not (model.factors or model.facts or model.constraints)

    def is_coefficient(self, name: str) -> bool:
        """Whether a constant is any number, and does not stand for something about the law, as a mean would."""
        found = sort_of(self.context.facts, t.Name(name))
        if found and found.sort in NUMBERS:
            return found.is_plain and not re.search("deviation|error|variance|probabilit", found.text)
        return Custom.COEFFICIENT.applies(t.Name(name), self.context) or name in self.context.quantified

    def steps(self) -> Iterator[GeneralStep]:
        """One, or one for each of a few lengths of its sums."""
        for length in series.LENGTHS if self.has_open_length else series.LENGTHS[:1]:
            values = series.lengths(self.plain, length)
            if any(t.Name(name) in t.children(query) for name in values for query in queries(t.Tuple(self.plain))):
                raise Undecided("a sum of a random number of terms")
            sides = [series.written_out(side, values, length, lambda _: True) for side in self.plain]
            names = names_in(*sides)
            sorts = {name.id: fact.sort for name in names if (fact := sort_of(self.context.facts, name))}
            lines = [line for fact in self.independences for line in _separations(fact, names)]
            step = read(self.model, sides, sorts, lines)
            yield replace(step, positive=frozenset(name for name in step.names if self._positivity(name)))

    def _positivity(self, name: str) -> Hypothesis | None:
        for fact in of_kind(self.context.facts, Range):
            match fact.event:
                case t.Compare(">", t.Name(own), end) | t.Compare("<", end, t.Name(own)) if own == name:
                    if (value := rational_value(end)) is not None and value >= 0:
                        return replace(fact, event=None)
        return Custom.SCALE.hypothesis(name) if Custom.SCALE.applies(t.Name(name), self.context) else None

    def hypotheses(self, step: GeneralStep) -> Iterator[Hypothesis]:
        """What the text says of its letters, and what custom takes the others for."""
        yield from filter(None, map(self._positivity, sorted(step.positive)))
        inside = [
            name
            for part in step.parts
            if isinstance(part, t.Moment)
            for name in names_in(part)
            if name.id in step.constants
        ]
        said: dict[str, Fact | None] = {name.id: sort_of(self.context.facts, name) for name in inside}
        yield from filter(None, said.values())
        if (silent := [name for name, fact in said.items() if not fact]) and not self.model.variables:
            yield custom(f"{', '.join(silent)} {'are constants' if silent[1:] else 'is a constant'}")
        yield from self.independences


def _separations(fact: Independence, names: list[t.Name]) -> Iterator[Separation]:
    """`X_1, ..., X_n are independent` is said of all the terms that a sum was written out in."""
    ids = [name.id for name in fact.subjects if isinstance(name, t.Name)]
    given = frozenset(name.id for name in fact.given if isinstance(name, t.Name))
    if fact.split:
        if len({*ids, *given}) == len(ids) + len(given) and not index_names(t.Tuple(fact.subjects)):
            yield Separation(frozenset(ids[: fact.split]), frozenset(ids[fact.split :]), given)
        return
    families = {family(name) for name in fact.subjects if isinstance(name, t.Name) and index_names(name)}
    shown = [name.id for name in names if name.id in ids or (family(name) in families and not index_names(name))]
    yield from (Separation(frozenset(shown[:place]), frozenset({shown[place]})) for place in range(1, len(shown)))
