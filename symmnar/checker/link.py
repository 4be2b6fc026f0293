"""What passes between the reader of a document and the judge of one link, which runs in another process."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction

from symmnar.syntax.notation.chains import Member, Relation
from symmnar.syntax.notation.tree import Node
from symmnar.verdict import Finding

Printed = tuple[Fraction, Fraction | None]  # a number's size and last place: `3.0` is not the `3` of another formula
Carried = Mapping[Printed, Fraction]


@dataclass(frozen=True)
class Context:
    """What the text before a link has established, as far as it bears on the link."""

    settings: Mapping[str, Node] = field(default_factory=dict)  # `--at`, and those of this paragraph
    stale: Mapping[str, Node] = field(default_factory=dict)  # the last settings of earlier paragraphs
    conditions: tuple[Node, ...] = ()  # of this paragraph
    provisos: tuple[Node, ...] = ()  # inequalities that qualify this formula, as in "for t > 0"
    definitions: Mapping[Node, Node] = field(default_factory=dict)  # made in the text and not by the model
    distant: frozenset[Node] = frozenset()  # those of them made too long ago to cast doubt
    laws: Mapping[str, Node] = field(default_factory=dict)  # from `Z ~ N(0, 1)` in the text
    carried: Carried = field(default_factory=dict)  # rounded results at full precision
    exact: frozenset[Fraction] = frozenset()  # decimals known not to be roundings


@dataclass(frozen=True)
class Link:
    left: Member
    relation: Relation
    right: Member
    context: Context = field(default_factory=Context)
    head: Node | None = None  # the first member of the chain, for a link that is not the first
    is_supposed: bool = False  # after "suppose", "solve", "where" or `H_0:`
    among_equations: bool = False  # one of several equations that follow from each other
    has_matrices: bool = False
    says_independent: bool = False


@dataclass(frozen=True)
class Ruling:
    """A finding, and what the link leaves in force for later ones."""

    finding: Finding
    setting: tuple[str, Node] | None = None
    condition: Node | None = None
    carried: Carried = field(default_factory=dict)
    resets: bool = False  # the setting cannot stand beside the earlier ones
