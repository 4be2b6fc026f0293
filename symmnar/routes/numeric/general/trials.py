"""A step tried on seeded laws, the simplest first."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from itertools import islice, pairwise
from math import prod
from random import Random

from symmnar.errors import Undecided, Undefined
from symmnar.model.graphoid import Separation, subsets
from symmnar.routes.general.laws import FiniteLaw, Trial, random_law, special_laws
from symmnar.routes.general.step import WIDTH, GeneralStep
from symmnar.routes.numeric.general.evaluation import Evaluator, are_close

Names = dict[str, Fraction]

CONFIRMING = 4  # laws
MOST_CELLS = 1024
_ROOMY = 100  # cells; past this a variable gets two values of its own and not three
_GRIDS = ("0 1", "1 2 0", "-1 2 1", "1 3 1/2", "2 -2 0", "1 4 2", "-1 -3 1", "3 0 3/2")
_CONSTANTS = ("2 3 5", "3 -2 2", "-3 1/2 4 -2")
_SPECIAL_LAWS = 24
_SMALL_LAWS = 12
_DRAWS = 3  # of values for the free names, under each law


@dataclass(frozen=True, slots=True)
class Assumption:
    """Something that a step may rest on, and how to make a trial meet it."""

    words: str = ""
    separations: tuple[Separation, ...] = ()
    reshape: Callable[[FiniteLaw], FiniteLaw] = lambda law: law
    rename: Callable[[FiniteLaw, Names], Names] = lambda _, names: names
    is_about_law: bool = True


NOTHING = Assumption()


@dataclass(frozen=True, slots=True)
class Outcome:
    trial: Trial
    left: Fraction
    right: Fraction
    is_exact: bool

    @property
    def is_equal(self) -> bool:
        return self.left == self.right or (not self.is_exact and are_close(self.left, self.right))


def grids(step: GeneralStep, turn: int) -> dict[str, tuple[Fraction, ...]]:
    """Values for each variable: those it is compared with, those around them, and a few more."""
    base = [Fraction(text) for text in _GRIDS[turn % len(_GRIDS)].split()]
    for spare in (base, base[:2], []):
        found = {name: values or _grid(step, name, spare) for name, values in step.variables.items()}
        if prod(map(len, found.values())) <= (_ROOMY if len(spare) > 2 else MOST_CELLS) and all(found.values()):
            return found
    raise Undecided("too many variables and values to try it on whole laws")


def _grid(step: GeneralStep, variable: str, spare: list[Fraction]) -> tuple[Fraction, ...]:
    marks = step.landmarks[variable]
    offsets = (Fraction(k, 2) for k in range(-2, 3) if variable in step.ordered)
    values = {*marks, *(mark + offset for offset in offsets for mark in marks), *spare}
    values |= {(low + high) / 2 for low, high in pairwise(sorted(marks)) if variable in step.ordered and high - low < 1}
    if variable in step.ordered and not marks and len(spare) > 2:  # as for `X <= k - 1`, some values lie close together
        values |= {spare[0] + Fraction(1, 2), spare[1] - Fraction(1, 2)}
    if not spare or (values == marks and len(values) > 2):
        values.add(max(values, default=Fraction(0)) + 1)
    return tuple(sorted(value for value in values if value.denominator == 1 or variable not in step.integers))


def trials(step: GeneralStep, count: int, assumption: Assumption = NOTHING) -> Iterator[Trial]:
    """Under so many laws."""
    for turn in range(count):
        law = _seeded_law(tuple(grids(step, turn).items()), step.separations + assumption.separations, turn)
        yield from _at_several_values(step, assumption, law, turn)


@lru_cache(maxsize=512)
def _seeded_law(
    values: tuple[tuple[str, tuple[Fraction, ...]], ...], separations: tuple[Separation, ...], turn: int
) -> FiniteLaw:
    return random_law(dict(values), separations, Random(turn), 4 if turn < 2 else 23)


def special_trials(step: GeneralStep, assumption: Assumption = NOTHING) -> Iterator[Trial]:
    """Laws drawn at random meet a model's independences in the plainest way. These meet them in others."""
    laws = special_laws(grids(step, 0), step.separations + assumption.separations) if step.separations else iter(())
    for law in islice(laws, _SPECIAL_LAWS):
        yield from _at_several_values(step, assumption, law, 0)


def small_trials(step: GeneralStep) -> Iterator[Trial]:
    """Laws fit to be shown: light weights, and as few as can be of the variables that the step does not mention."""
    values, others = grids(step, 0), step.variables.keys() - step.mentioned
    for kept in islice(subsets(others), _SMALL_LAWS):
        fewer = {name: grid[:1] if name in others - kept else grid for name, grid in values.items()}
        for seed in range(_SMALL_LAWS):
            yield from _at_several_values(
                step, NOTHING, random_law(fewer, step.separations, Random(seed), 2 + seed // 6), 0
            )


def _at_several_values(step: GeneralStep, assumption: Assumption, law: FiniteLaw, turn: int) -> Iterator[Trial]:
    law, random, seen = assumption.reshape(law), Random(turn), []
    with suppress(Undefined):
        for _ in range(_DRAWS if law.weights else 0):
            if (names := _names(step, law, random, turn)) not in seen:
                seen.append(names)
                yield Trial(law, assumption.rename(law, names), assumption.rename is NOTHING.rename)


def _names(step: GeneralStep, law: FiniteLaw, random: Random, turn: int) -> Names:
    """Two values of one variable differ where they can. The first trials get shown, so their widths are 1."""
    names: Names = {}
    for name in step.names:
        if variable := step.value_of.get(name):
            taken = [names[other] for other in names if step.value_of.get(other) == variable]
            values = law.values(variable)
            names[name] = random.choice([value for value in values if value not in taken or turn % 4 == 3] or values)
        elif name.startswith(WIDTH):
            names[name] = Fraction(1 if turn < 3 else 2 + len(names))
        else:
            options = _CONSTANTS[turn % len(_CONSTANTS)].split()
            names[name] = Fraction(options[(len(names) + turn // len(_CONSTANTS)) % len(options)])
    return {name: (abs(value) or Fraction(1)) if step.is_positive(name) else value for name, value in names.items()}


def outcomes(step: GeneralStep, tried: Iterable[Trial]) -> Iterator[Outcome]:
    """For the trials under which both sides have a value."""
    for trial in tried:
        evaluator = Evaluator(trial.law)
        try:
            left, right = (evaluator.value(side, trial.names) for side in step.sides)
        except Undefined:
            continue
        if evaluator.is_exact or evaluator.is_well_scaled:
            yield Outcome(trial, left, right, evaluator.is_exact and trial.is_exact)


def holds(step: GeneralStep, tried: Iterable[Trial]) -> bool:
    """Whether the sides are equal under each of the trials that gives them values, and at least two do."""
    count = 0
    for outcome in outcomes(step, tried):
        if not outcome.is_equal:
            return False
        count += 1
    return count > 1
