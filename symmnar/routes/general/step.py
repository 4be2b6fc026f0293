"""A link in the small language that both routes read."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from symmnar.model.graphoid import Separation
from symmnar.syntax.notation import rational_value
from symmnar.syntax.notation import tree as t
from symmnar.syntax.notation.tree import Node

OPEN = "°"  # `X°` is the value of X where X stands outside every P and E
WIDTH = "Δ"  # a density of X is its mass over `ΔX`, and an integral is a sum times `ΔX`
FUNCTIONS = frozenset("sqrt exp log sin cos factorial floor power abs min max binom pi e".split())


@dataclass(frozen=True)
class GeneralStep:
    """The sides hold arithmetic, indicators, probabilities, moments and sums `over` the Name of a variable.

    An event letter is a variable that is 1 when the event occurs. Every item of a probability is an event, but for the
    bare variables after the bar of a query inside a moment. Every value is a number.
    """

    left: Node
    right: Node
    variables: Mapping[str, tuple[Fraction, ...] | None]  # with the values of the finite ones
    events: frozenset[str]
    integers: frozenset[str]  # the variables that a sum with limits runs over
    separations: tuple[Separation, ...]
    has_every_separation: bool
    words: Mapping[Fraction, str]  # the labels and tuples that numbers stand in for
    positive: frozenset[str] = frozenset()  # the free names that are assumed to be; a width always is

    def is_positive(self, name: str) -> bool:
        return name in self.positive or name.startswith(WIDTH)

    @property
    def sides(self) -> tuple[Node, Node]:
        return self.left, self.right

    @cached_property
    def parts(self) -> list[Node]:
        return [part for side in self.sides for part in t.walk(side)]

    @cached_property
    def names(self) -> list[str]:
        """The free names that are not variables."""
        return sorted((t.free_names(self.left) | t.free_names(self.right)) - self.variables.keys())

    @cached_property
    def mentioned(self) -> list[str]:
        return sorted(self.variables_in(self.left) | self.variables_in(self.right))

    @cached_property
    def comparisons(self) -> list[t.Compare]:
        return [part for part in self.parts if isinstance(part, t.Compare)]

    @cached_property
    def value_of(self) -> Mapping[str, str]:
        """The variable that each free name is a value of, or a threshold for."""
        found = {name: name.removesuffix(OPEN) for name in self.names if name.endswith(OPEN)}
        for comparison in sorted(self.comparisons, key=lambda part: not isinstance(part.right, t.Name)):
            names = t.free_names(comparison)
            for name in names.intersection(self.names) if names & self.variables.keys() else ():
                found.setdefault(name, min(names & self.variables.keys()))
        return found

    @cached_property
    def constants(self) -> list[str]:
        return [name for name in self.names if name not in self.value_of and not name.startswith(WIDTH)]

    @cached_property
    def landmarks(self) -> Mapping[str, frozenset[Fraction]]:
        """The numbers that each variable is compared with."""
        found: dict[str, set[Fraction]] = {name: set() for name in self.variables}
        for comparison in self.comparisons:
            ends = {end for side in t.children(comparison) if (end := rational_value(side)) is not None}
            for name in self._compared(comparison):
                found[name] |= ends
        return {name: frozenset(ends) for name, ends in found.items()}

    @cached_property
    def ordered(self) -> frozenset[str]:
        """The variables that stand in an inequality."""
        inequalities = (part for part in self.comparisons if part.sign not in ("=", "!="))
        return frozenset(name for part in inequalities for name in self._compared(part))

    def _compared(self, comparison: t.Compare) -> set[str]:
        """Its variables, and those whose values its indices take."""
        names = t.free_names(comparison)
        sums = (part for part in self.parts if isinstance(part, t.Series) and part.variable.id in names)
        return self.variables_in(comparison) | {part.over.id for part in sums if isinstance(part.over, t.Name)}

    def variables_in(self, node: Node) -> set[str]:
        return t.free_names(node) & self.variables.keys()

    def has(self, kind: type[Node]) -> bool:
        return any(isinstance(part, kind) for part in self.parts)
