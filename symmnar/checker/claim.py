"""One reading of one link, and the ways to say what was found."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

from symmnar.checker.link import Context, Link, Ruling
from symmnar.model import open_names
from symmnar.model.description import Description
from symmnar.syntax.notation.tree import Node, free_names
from symmnar.verdict import Finding, Verdict

_WORST_FIRST = (Verdict.WRONG, Verdict.DOUBTFUL, Verdict.UNCHECKED, Verdict.GIVEN, Verdict.ROUNDED, Verdict.TESTED)


@dataclass(frozen=True)
class Claim:
    model: Description
    left: Node
    sign: str
    right: Node
    link: Link

    @property
    def context(self) -> Context:
        return self.link.context

    @property
    def sides(self) -> tuple[Node, Node]:
        return self.left, self.right

    @property
    def is_equality(self) -> bool:
        return self.sign in ("=", "approx")

    @property
    def is_first(self) -> bool:
        return self.link.head is None

    @property
    def names(self) -> set[str]:
        """The free names as written."""
        return free_names(self.left) | free_names(self.right)

    @cached_property
    def open_names(self) -> frozenset[str]:
        """The parameters and other free names that resolved sides can depend on."""
        return frozenset(open_names(self.model, self.left) | open_names(self.model, self.right))

    def between(self, left: Node, right: Node) -> "Claim":
        return replace(self, left=left, right=right)


def ruled(verdict: Verdict, reason: str = "") -> Ruling:
    return Ruling(Finding(verdict, reason))


def reworded(ruling: Ruling, verdict: Verdict | None = None, *, before: str = "", after: str = "") -> Ruling:
    """The same ruling with another verdict, or with more said."""
    finding = ruling.finding
    reason = "; ".join(part for part in (before, finding.reason, after) if part)
    return replace(ruling, finding=replace(finding, verdict=verdict or finding.verdict, reason=reason))


def worst(rulings: Iterable[Ruling]) -> Ruling:
    """The ruling on several things claimed at once. It stops at the first that is wrong."""
    seen = []
    for ruling in rulings:
        seen.append(ruling)
        if ruling.finding.verdict is Verdict.WRONG:
            break
    order = (*_WORST_FIRST, Verdict.PROVED)
    carried = {printed: full for ruling in seen for printed, full in ruling.carried.items()}
    return replace(min(seen, key=lambda ruling: order.index(ruling.finding.verdict)), carried=carried)
