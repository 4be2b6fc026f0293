"""Ways to make a law meet an assumption on its values or moments."""

from collections.abc import Sequence
from fractions import Fraction
from functools import partial
from itertools import combinations, product
from math import lcm, prod
from operator import itemgetter

from symmnar.routes.general.laws import Cell, FiniteLaw
from symmnar.routes.numeric.general.trials import MOST_CELLS

CONSTANT = Fraction(3)


def binary(chosen: Sequence[str], law: FiniteLaw) -> FiniteLaw:
    lowest = {name: law.values(name)[0] for name in chosen}
    return law.moved(lambda cell: {name: Fraction(cell[name] > lowest[name]) for name in chosen})


def constant(name: str, law: FiniteLaw) -> FiniteLaw:
    return law.moved(lambda _: {name: CONSTANT})


def tieless(chosen: Sequence[str], law: FiniteLaw) -> FiniteLaw:
    """Off every round number and off each other, which is all that an inequality sees of a continuous law."""
    return law.moved(lambda cell: {name: cell[name] + Fraction(1, 7 + place) for place, name in enumerate(chosen)})


def symmetric(name: str, law: FiniteLaw) -> FiniteLaw:
    return law.moved(lambda _: {}, lambda cell: {name: -cell[name]})


def flat(name: str, law: FiniteLaw) -> FiniteLaw:
    """Each value of one variable gets the same weight, and the law given it stays as it is."""
    totals = {cell[name]: weight for cell, weight in law.marginal((name,))}
    common, place = lcm(*totals.values()), law.variables.index(name)
    return FiniteLaw(
        law.variables, ((cell, weight * common // totals[cell[place]]) for cell, weight in law.weights.items())
    )


def centred(chosen: Sequence[str], law: FiniteLaw) -> FiniteLaw:
    means = {name: law.mean(itemgetter(name)) for name in chosen}
    return law.moved(lambda cell: {name: cell[name] - means[name] for name in chosen})


def uncorrelated(chosen: Sequence[str], law: FiniteLaw) -> FiniteLaw:
    for earlier, later in combinations(chosen, 2):
        law = _residual(earlier, later, law)
    return law


def _residual(earlier: str, later: str, law: FiniteLaw) -> FiniteLaw:
    centre = law.mean(itemgetter(earlier))
    variance = law.mean(lambda cell: (cell[earlier] - centre) ** 2)
    slope = variance and law.mean(lambda cell: (cell[earlier] - centre) * cell[later]) / variance
    return law.moved(lambda cell: {later: cell[later] - slope * cell[earlier]})


def exchangeable(law: FiniteLaw) -> FiniteLaw:
    """Each variable gets the same law, by a random rotation of their places."""
    return law.moved(*(partial(_rotated, law.variables, by) for by in range(len(law.variables))))


def _rotated(names: Sequence[str], by: int, cell: Cell) -> Cell:
    return {name: cell[names[place - by]] for place, name in enumerate(names)}


def independent_copies(law: FiniteLaw) -> FiniteLaw:
    first, count = law.variables[0], len(law.variables)
    each = [(cell[first], weight) for cell, weight in law.marginal((first,))]
    draws = product(each if len(each) ** count <= MOST_CELLS else each[:2], repeat=count)
    return FiniteLaw(law.variables, ((tuple(v for v, _ in draw), prod(w for _, w in draw)) for draw in draws))
