"""The names in a question that stand for values of variables, as the y of f(y) and P(Y <= y), and their ranges."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

from symmnar import model
from symmnar.errors import SymmnarError, Undecided
from symmnar.model import Description, Value
from symmnar.model.description import Support
from symmnar.model.interventions import settings_as_events
from symmnar.model.terms import ZERO
from symmnar.oracle.balls import Enclosure
from symmnar.oracle.space import InputRange
from symmnar.reals import Region
from symmnar.routes import exact
from symmnar.routes.exact import enclosures
from symmnar.syntax.notation.tree import Compare, Moment, Name, Node, Query, Series, children, free_names, walk


def outcome_ranges(
    region: Region, question: Node, names: set[str], fixed: Mapping[str, Value]
) -> dict[str, InputRange]:
    """Covariates and conditions come first, since the tails of an outcome can depend on them."""
    description = region.description
    free = names - {*description.parameters, *region.at}
    ends = (end for part in walk(question) if isinstance(part, Series) for end in (part.lower, part.upper) if end)
    ranges = {
        name: InputRange(is_whole=True, lower=_plain(region, ZERO)) for end in ends for name in free_names(end) & free
    }
    covariates = [name for name in sorted(free) if name in description.variables and name not in description.factor_of]
    variables = [name for name in sorted(free) if name in description.factor_of]
    meanings = [
        *((name, Name(name), ()) for name in covariates),
        *_compared(description, question),
        *((name, Name(name), ()) for name in variables),
    ]
    counts = {name: own for name, own in model.outcome_ranges(description, question).items() if own.integer}
    for name, quantity, given in meanings:
        if name in free and name not in ranges:
            own = _support(region, quantity, counts.get(name, Support()))
            known = frozenset({*description.parameters, *ranges} & names)
            listed = frozenset(other for other in ranges if ranges[other].values)
            spread = None if own.values else _spread(region, quantity, given, fixed, known, listed)
            ranges[name] = replace(own, mean=spread[0], variance=spread[1]) if spread else own
    return ranges


def _compared(description: Description, question: Node) -> Iterator[tuple[str, Node, tuple[Node, ...]]]:
    """Each name that is compared with something random, with that thing and what is given before it."""
    for query in (part for part in walk(question) if isinstance(part, Query)):
        items = (*query.given, *(child for child in children(query) if child not in query.given))
        for position, item in enumerate(items):
            for event in (part for part in walk(settings_as_events(item)) if isinstance(part, Compare)):
                for own, other in ((event.right, event.left), (event.left, event.right)):
                    if isinstance(own, Name) and free_names(other) & description.variables.keys():
                        yield own.id, other, query.given[:position]


def _support(region: Region, quantity: Node, otherwise: Support) -> InputRange:
    variable = region.description.variables.get(quantity.id) if isinstance(quantity, Name) else None
    if variable and variable.values:
        if any(isinstance(value, tuple) for value in variable.values):
            raise Undecided(f"the values of {variable.name} are tuples, which no argument can take; ask about one")
        is_whole = all(isinstance(value, Fraction) and value.denominator == 1 for value in variable.values)
        return InputRange(variable.values, is_whole)
    support = variable.support if variable else otherwise
    ends = (support.lower, support.upper)
    lower, upper = (_plain(region, end) for end in ends)
    moving = tuple(own for own, end in zip((lower, upper), ends, strict=True) if own and end and free_names(end))
    return InputRange(None, support.integer, lower, upper, moving_ends=moving)


def _plain(region: Region, end: Node | None) -> Enclosure | None:
    return None if end is None else Enclosure(region.reduce(exact.evaluate(region.description, end)))


def _spread(
    region: Region,
    quantity: Node,
    given: tuple[Node, ...],
    fixed: Mapping[str, Value],
    known: frozenset[str],
    listed: frozenset[str],
) -> tuple[Enclosure, Enclosure] | None:
    """The mean and variance, given the conditions if that has a closed form in the `known` names, or else not."""
    for conditions in dict.fromkeys((given, ())):
        with suppress(SymmnarError):
            mean, variance = (
                region.reduce(
                    exact.evaluate(region.description, moment, {**region.at, **fixed}, domains=region.domains())
                )
                for moment in (Moment("E", (quantity,), conditions), Moment("Var", (quantity,), conditions))
            )
            needs = {symbol.name for symbol in mean.free_symbols | variance.free_symbols}
            if needs <= known and enclosures.has_closed_form(mean) and enclosures.has_closed_form(variance):
                return Enclosure(mean, listed), Enclosure(variance, listed)
    return None
