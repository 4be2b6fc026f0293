"""What follows from independences by symmetry, decomposition, weak union and contraction."""

from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache
from itertools import combinations, product
from typing import NamedTuple

Names = frozenset[str]


class Separation(NamedTuple):
    """`left` is independent of `right` given `given`."""

    left: Names
    right: Names
    given: Names = frozenset()

    @property
    def names(self) -> Names:
        return self.left | self.right | self.given

    def __str__(self) -> str:
        condition = f" given {_listed(self.given)}" if self.given else ""
        return f"{_listed(self.left)} independent of {_listed(self.right)}{condition}"


def _listed(names: Names) -> str:
    return f"({', '.join(sorted(names))})" if len(names) > 1 else min(names)


def subsets(names: Collection[str]) -> Iterator[Names]:
    """Smallest first."""
    return (frozenset(chosen) for size in range(len(names) + 1) for chosen in combinations(sorted(names), size))


def _pairwise(statement: Separation) -> Iterator[tuple[str, str, Names]]:
    """A statement is equivalent to these, each about two single variables (Matúš 1992)."""
    for first, second in product(statement.left - statement.given, statement.right - statement.given):
        for more in subsets(statement.names - statement.given - {first, second}):
            yield first, second, statement.given | more


@lru_cache(maxsize=64)
def _closure(statements: tuple[Separation, ...]) -> frozenset[tuple[str, str, Names]]:
    """The axioms come down to one rule: (a, b | K) and (a, c | K, b) give (a, c | K) and (a, b | K, c)."""
    names = {name for statement in statements for name in statement.names}
    known: set[tuple[str, str, Names]] = set()
    pending = [pair for statement in statements for pair in _pairwise(statement)]
    while pending:
        if (pair := pending.pop()) in known:
            continue
        known.add(pair)
        a, b, given = pair
        pending.append((b, a, given))
        for c in names - {a, b}:
            if c in given and (a, c, given - {c}) in known:
                pending += [(a, b, given - {c}), (a, c, given - {c} | {b})]
            elif c not in given and (a, c, given | {b}) in known:
                pending += [(a, c, given), (a, b, given | {c})]
    return frozenset(known)


def follows(statement: Separation, assumed: tuple[Separation, ...]) -> bool:
    known = _closure(assumed)
    return all(pair in known for pair in _pairwise(statement))


@lru_cache(maxsize=4096)
def split(names: Names, assumed: tuple[Separation, ...]) -> Separation | None:
    """An independence that follows and involves just these variables, so that it factorises their joint law."""
    known = _closure(assumed)
    for name in sorted(names):
        others = [other for other in sorted(names - {name}) if (name, other, names - {name, other}) in known]
        for right in map(frozenset, (others, others[:1]) if others else ()):
            if follows(statement := Separation(frozenset({name}), right, names - right - {name}), assumed):
                return statement
    return None


def bearing_on(names: Iterable[str], statements: Collection[Separation]) -> tuple[Separation, ...]:
    """The statements that a chain of shared variables ties to some names."""
    reached = set(names)
    for _ in statements:
        reached.update(*(statement.names for statement in statements if statement.names & reached))
    return tuple(statement for statement in statements if statement.names <= reached)


def within(names: Names, statements: Iterable[Separation]) -> tuple[Separation, ...]:
    """What each statement says, by decomposition, of these variables alone."""
    cut = (Separation(item.left & names, item.right & names, item.given) for item in statements)
    return tuple(item for item in cut if item.left and item.right and item.given <= names)
