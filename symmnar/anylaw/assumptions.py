"""The usual assumptions that a step may silently rest on, the mildest first."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import combinations, permutations, product
from math import prod
from operator import itemgetter

from symmnar.anylaw.evaluation import Evaluator, are_equal
from symmnar.anylaw.graphoid import Separation, follows, subsets
from symmnar.anylaw.laws import Cell, Law, Trial
from symmnar.anylaw.step import OPEN, WIDTH, Step, queries
from symmnar.anylaw.trials import MOST_CELLS, Assumption, Names, holds, trials
from symmnar.errors import Undefined
from symmnar.notation import tree as t

_MOST_SEARCHED = 5  # variables among which every subset is tried
_TRIALS = 6


def listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(names[:-1]), names[-1])))


def tried_under(step: Step, assumption: Assumption) -> Iterator[Trial]:
    return trials(step, _TRIALS, assumption, start=2)


def needed(step: Step) -> Assumption | None:
    """The first assumption that mends a step."""
    supports = list(_supports(step))
    for assumption in (*_conventions(step), *_relations(step), *supports, *_shapes(step)):
        if _mends(assumption, step):
            return assumption
    for everything in independence_of_all(step):
        if _mends(everything, step):
            return next((milder for milder in _independences(step) if _mends(milder, step)), everything)
    everything_and = (_both(first, second) for first in independence_of_all(step) for second in supports)
    return next((both for both in (*_likenesses(step), *everything_and) if _mends(both, step)), None)


def _mends(assumption: Assumption, step: Step) -> bool:
    return holds(step, tried_under(step, assumption)) and not _makes_idle(assumption, step)


def _makes_idle(assumption: Assumption, step: Step) -> bool:
    """Nobody who assumes that a term is zero brings it in, as in `Var(X) = E[X^2] + E[X]^2`."""
    brought = [query for query in queries(step.right) if query not in queries(step.left) and query is not step.right]
    tried = list(tried_under(step, assumption))
    return any(_is_always_zero(query, tried) for query in brought)


def _is_always_zero(query: t.Query, tried: list[Trial]) -> bool:
    try:
        return all(are_equal(Evaluator(trial.law).value(query, trial.names), Fraction(0)) for trial in tried)
    except (KeyError, Undefined):  # it varies with an index, or with the outcome
        return False


def _both(first: Assumption, second: Assumption) -> Assumption:
    return replace(second, words=f"{first.words}, and {second.words}", separations=first.separations)


def _numeric(step: Step) -> list[str]:
    """The variables whose values nothing lists."""
    return [name for name in step.mentioned if not step.variables[name]]


def _conventions(step: Step) -> Iterator[Assumption]:
    """What a writer takes for granted of the other letters, whatever the law."""
    free = [name for name in step.names if not name.startswith(WIDTH)]
    if widths := [name for name in step.names if name.startswith(WIDTH)]:
        words = listed([name.removeprefix(WIDTH) for name in widths]) + " to be discrete"
        yield _convention(words, lambda _, names: names | dict.fromkeys(widths, Fraction(1)))
    for name, variable in product(free, _numeric(step)):
        if name.startswith("mu") and len(free) == 1:
            yield _convention(f"{name} = E[{variable}]", partial(_with_means, {name: variable}))
    means = {name: variable for name in free for variable in _numeric(step) if name.lower() == f"mu_{variable.lower()}"}
    if len(means) > 1:
        words = listed([f"{name} = E[{variable}]" for name, variable in means.items()])
        yield _convention(words, partial(_with_means, means))
    loose = [name for name in free if name in step.constants or step.value_of[name] in step.ordered]
    for chosen in [*([name] for name in loose), loose] if loose else ():
        yield _convention(listed([f"{name} > 0" for name in chosen]), partial(_made_positive, chosen))
    for pair in combinations([name for name in loose if name in step.value_of], 2):
        yield _convention(" < ".join(pair), partial(_put_in_order, pair))


def _convention(words: str, rename: Callable[[Law, Names], Names]) -> Assumption:
    return Assumption(words, rename=rename, is_about_law=False)


def _with_means(means: dict[str, str], law: Law, names: Names) -> Names:
    return names | {name: law.mean(itemgetter(variable)) for name, variable in means.items()}


def _made_positive(chosen: list[str], _: Law, names: Names) -> Names:
    return names | {name: abs(names[name]) or Fraction(1) for name in chosen}


def _put_in_order(pair: tuple[str, str], _: Law, names: Names) -> Names:
    low, high = sorted(names[name] for name in pair)
    return names | {pair[0]: low - (low == high), pair[1]: high}


def _restriction(words: str, keeps: Callable[[Cell], bool]) -> Assumption:
    return Assumption(words, reshape=lambda law: law.where(keeps))


def _occurring(events: Sequence[str], counts: tuple[int, ...], cell: Cell) -> bool:
    return sum(cell[event] for event in events) in counts


def partition(events: Sequence[str]) -> Assumption:
    words = "to be complements" if len(events) == 2 else "to be a partition"
    return _restriction(f"{listed(events)} {words}", partial(_occurring, events, (1,)))


def _relations(step: Step) -> Iterator[Assumption]:
    """Between events: disjoint, a partition, or one within another."""
    events = sorted(step.events)
    groups = (
        [sorted(group) for group in subsets(events) if len(group) > 1] if len(events) <= _MOST_SEARCHED else [events]
    )
    for group in groups:
        yield _restriction(f"{listed(group)} to be disjoint", partial(_occurring, group, (0, 1)))
        yield partition(group)
    for inner, outer in permutations(events if len(events) <= _MOST_SEARCHED else (), 2):
        yield _restriction(f"{inner} to imply {outer}", partial(_implies, inner, outer))


def _implies(inner: str, outer: str, cell: Cell) -> bool:
    return cell[inner] <= cell[outer]


def _support(variables: Sequence[str], words: str, allows: Callable[[Fraction], bool]) -> Assumption:
    return _restriction(f"{listed(variables)} {words}", lambda cell: all(allows(cell[name]) for name in variables))


def counts(step: Step) -> Iterator[Assumption]:
    if compared := [name for name in _numeric(step) if any(name in t.free_names(part) for part in step.comparisons)]:
        yield _support(compared, "to take whole values", lambda value: value.denominator == 1)
        yield _support(compared, "to take the values 0, 1, 2, ...", lambda value: value.denominator == 1 and value >= 0)


def _supports(step: Step) -> Iterator[Assumption]:
    numeric = _numeric(step)
    yield from counts(step)
    pinned = {name for part in step.comparisons if part.sign == "=" for name in step.variables_in(part)}
    if smooth := sorted(step.ordered.intersection(numeric) - pinned):
        shifts = {name: Fraction(1, 7 + place) for place, name in enumerate(smooth)}
        yield Assumption(
            f"{listed(smooth)} to be continuous",
            reshape=lambda law: law.moved(lambda cell: {name: cell[name] + shifts[name] for name in smooth}),
            rename=lambda _, names: {
                name: value + Fraction(name in step.value_of, 97) for name, value in names.items()
            },
        )
    for chosen in [*([name] for name in numeric if len(numeric) > 1), numeric] if numeric else ():
        yield Assumption(f"{listed(chosen)} to be 0 or 1", reshape=partial(_made_binary, chosen))
        yield _support(chosen, "not to be negative", lambda value: value >= 0)
        yield _support(chosen, "to take the values 1, 2, 3, ...", lambda value: value.denominator == 1 and value > 0)
        named = frozenset().union(*(step.landmarks[name] for name in chosen))
        if len(named) > 1:
            yield _support(chosen, "to take no values but those named", named.__contains__)
            yield _support(chosen, f"to take whole values up to {max(named)}", partial(_is_count_up_to, max(named)))


def _is_count_up_to(highest: Fraction, value: Fraction) -> bool:
    return value.denominator == 1 and 0 <= value <= highest


def _made_binary(chosen: list[str], law: Law) -> Law:
    lowest = {name: law.values(name)[0] for name in chosen}
    return law.moved(lambda cell: {name: Fraction(cell[name] > lowest[name]) for name in chosen})


def _shapes(step: Step) -> Iterator[Assumption]:
    """Of the law of numbers: no correlation, a zero mean, a constant, symmetry."""
    numeric = _numeric(step)
    for name in numeric:
        if name + OPEN in step.names or name[0].lower() + name[1:] in step.names:
            yield Assumption(
                f"{name} to be a constant", reshape=partial(_made_constant, name), rename=partial(_at, name)
            )
    if step.has(t.Moment) and not step.comparisons:
        if len(numeric) > 1:
            yield Assumption(f"{listed(numeric)} to be uncorrelated", reshape=partial(_decorrelated, numeric))
        for chosen in [*([name] for name in numeric if len(numeric) > 1), numeric]:
            yield Assumption(listed([f"E[{name}] = 0" for name in chosen]), reshape=partial(_centred, chosen))
    for name in numeric:
        yield Assumption(f"{name} to be symmetric about 0", reshape=partial(_mirrored, name))
        if name in step.ordered:
            yield Assumption(
                f"{name} to be continuous and symmetric about 0",
                reshape=partial(_mirrored, name, apart=True),
                rename=lambda _, names: {key: abs(value) + Fraction(1, 97) for key, value in names.items()},
            )


def _made_constant(name: str, law: Law) -> Law:
    return law.moved(lambda _: {name: Fraction(3)})


def _at(variable: str, _: Law, names: Names) -> Names:
    return names | {name: Fraction(3) for name in names if name.removesuffix(OPEN).lower() == variable.lower()}


def _centred(chosen: list[str], law: Law) -> Law:
    means = {name: law.mean(itemgetter(name)) for name in chosen}
    return law.moved(lambda cell: {name: cell[name] - means[name] for name in chosen})


def _decorrelated(chosen: list[str], law: Law) -> Law:
    for earlier, later in combinations(chosen, 2):
        law = _residual(earlier, later, law)
    return law


def _residual(earlier: str, later: str, law: Law) -> Law:
    centre = law.mean(itemgetter(earlier))
    above, below = (
        law.mean(lambda cell, name=name: (cell[earlier] - centre) * cell[name]) for name in (later, earlier)
    )  # type: ignore[misc]
    return law.moved(lambda cell: {later: cell[later] - (below and above / below) * cell[earlier]})


def _mirrored(name: str, law: Law, *, apart: bool = False) -> Law:
    shift = Fraction(apart, 7)
    return law.moved(lambda cell: {name: cell[name] + shift}, lambda cell: {name: -cell[name] - shift})


def independence_of_all(step: Step) -> Iterator[Assumption]:
    names = step.mentioned
    if len(names) > 1:
        chain = tuple(Separation(frozenset(names[:k]), frozenset(names[k : k + 1])) for k in range(1, len(names)))
        yield Assumption(str(chain[0]) if len(names) == 2 else f"{listed(names)} to be independent", chain)


def _independences(step: Step) -> Iterator[Assumption]:
    """Two variables before groups, and with the conditions that the link itself keeps before others."""
    names = frozenset(step.mentioned if len(step.mentioned) <= _MOST_SEARCHED else ())
    found = [
        Separation(left, right, given)
        for given in subsets(names)
        for left in subsets(names - given)
        for right in subsets(names - given - left)
        if left and right and (len(left), min(left)) < (len(right), min(right))
    ]
    for statement in sorted(found, key=lambda item: (len(item.left | item.right), -len(item.given))):
        if not follows(statement, step.separations):
            yield Assumption(str(statement), (statement,))


def _likenesses(step: Step) -> Iterator[Assumption]:
    numeric = _numeric(step)
    if 1 < len(numeric) == len(step.variables):
        turns = [partial(_rotated, numeric, by) for by in range(len(numeric))]
        yield Assumption(f"{listed(numeric)} to have one distribution", reshape=lambda law: law.moved(*turns))
        yield Assumption(f"{listed(numeric)} to be independent, with one distribution", reshape=_made_alike)


def _rotated(names: list[str], by: int, cell: Cell) -> Cell:
    return {name: cell[names[place - by]] for place, name in enumerate(names)}


def _made_alike(law: Law) -> Law:
    first = law.variables[0]
    each = [(cell[first], weight) for cell, weight in law.marginal((first,))]
    draws = product(each if len(each) ** len(law.variables) <= MOST_CELLS else each[:2], repeat=len(law.variables))
    return Law(law.variables, ((tuple(v for v, _ in draw), prod(w for _, w in draw)) for draw in draws))
