"""Seeded points for the names that are not parameters of a model."""

import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import islice

from symmnar.checker.routes import At
from symmnar.routes.exact.algebra import Domain
from symmnar.syntax.notation import rational_value
from symmnar.syntax.notation import tree as t
from symmnar.syntax.notation.arithmetic import HOLDS
from symmnar.syntax.notation.tree import Node

_TRIES = 120
_HUNDREDTHS = [n for n in range(11, 90) if n % 5]  # none so round that a false identity is likely to hold there


def points(
    domains: Mapping[str, Domain], bases: Sequence[At], sides: Sequence[Node], provisos: Sequence[Node]
) -> Iterator[At]:
    """Each base point, with values for the names in `domains` at which the sides make sense and the provisos hold."""
    generator, events = random.Random(0), [*provisos, *_tacit_provisos(sides)]
    for base in bases:
        draws = ({**base, **{name: _draw(domains[name], generator) for name in sorted(domains)}} for _ in range(_TRIES))
        yield from islice((point for point in draws if _meets(point, events)), 1)


def _draw(domain: Domain, generator: random.Random) -> Fraction:
    lower, upper = domain.lower, domain.upper
    if domain.integer:
        start = int(lower) if lower is not None else -3 if upper is None else int(upper) - 7
        return Fraction(generator.randint(start, start + 7 if upper is None else min(int(upper), start + 20)))
    share = Fraction(generator.choice(_HUNDREDTHS), 100)
    if lower is not None and upper is not None:
        return lower + (upper - lower) * share
    size = share * generator.choice((1, 3, 7))
    return (
        lower + size if lower is not None else upper - size if upper is not None else size * generator.choice((-1, 1))
    )


def _tacit_provisos(sides: Sequence[Node]) -> list[Node]:
    """Nobody means a sum that runs backwards, or more things chosen than there are."""
    events: list[Node] = []
    for part in (part for side in sides for part in t.walk(side)):
        match part:
            case t.Series(lower=Node() as lower, upper=Node() as upper):
                events.append(t.Compare("<", lower, upper) if t.free_names(upper) else t.Compare("<=", lower, upper))
            case t.Call("binom", (top, bottom)) if t.free_names(top):
                events += [t.Compare("<=", bottom, top), t.Compare("<=", t.number(0), bottom)]
            case t.Call("factorial", (count,)):
                events.append(t.Compare("<=", t.number(0), count))
    return events


def _meets(point: At, events: Sequence[Node]) -> bool:
    for event in events:
        if isinstance(event, t.Compare):
            left, right = rational_value(event.left, point), rational_value(event.right, point)
            if left is not None and right is not None and not HOLDS[event.sign](left, right):
                return False
    return True


def counting_names(sides: Sequence[Node]) -> set[str]:
    """The names that can only be whole numbers."""
    names: set[str] = set()
    for part in (part for side in sides for part in t.walk(side)):
        match part:
            case t.Series(lower=lower, upper=upper):
                names.update(name for end in (lower, upper) if end for name in t.free_names(end))
            case t.Call("binom" | "factorial") | t.Pow(t.Neg(t.Number())):
                names |= t.free_names(part)
    return names


def narrowed(domains: Mapping[str, Domain], provisos: Sequence[Node]) -> dict[str, Domain]:
    """Domains cut down by provisos such as `x > 0`."""
    result = dict(domains)
    for event in provisos:
        if not isinstance(event, t.Compare) or event.sign in ("=", "!="):
            continue
        small, large = (event.left, event.right) if event.sign[0] == "<" else (event.right, event.left)
        for name, bound, is_lower in ((large, small, True), (small, large, False)):
            if isinstance(name, t.Name) and name.id in result and (value := rational_value(bound)) is not None:
                result[name.id] = _bounded(result[name.id], value, is_lower=is_lower, is_open="=" not in event.sign)
    return result


def _bounded(domain: Domain, end: Fraction, *, is_lower: bool, is_open: bool) -> Domain:
    if is_lower and (domain.lower is None or end > domain.lower) and (domain.upper is None or end < domain.upper):
        return replace(domain, lower=end, lower_open=is_open)
    if not is_lower and (domain.upper is None or end < domain.upper) and (domain.lower is None or end > domain.lower):
        return replace(domain, upper=end, upper_open=is_open)
    return domain


def between(lower: Fraction | None, upper: Fraction | None, *, integer: bool = False) -> Domain:
    """The whole numbers from one end to the other, or the reals strictly between them."""
    return Domain(lower, upper, not integer and lower is not None, not integer and upper is not None, integer)
