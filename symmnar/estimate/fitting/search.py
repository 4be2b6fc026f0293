"""The maxima that several starts lead to."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import islice

import numpy as np
from threadpoolctl import ThreadpoolController

from symmnar.errors import Undecided
from symmnar.estimate.data.records import Records
from symmnar.estimate.fitting.climbing import Summit, climb, is_valid
from symmnar.estimate.fitting.shape import Shape
from symmnar.estimate.fitting.starts import Starts
from symmnar.estimate.likelihood.observed import Likelihood, Objective
from symmnar.estimate.numerics.graph import Array

STARTS, PLAIN_STARTS = 10, 3  # the second where nothing hidden is summed out
_LIBRARIES = ThreadpoolController().select(user_api="blas").lib_controllers
_LARGE, _SCOUTING_ROWS = 60_000, 10_000


@dataclass
class Peak:
    """Summits of one height. They differ where the likelihood has a ridge, or twin maxima."""

    shapes: list[Shape] = field(default_factory=list)

    @property
    def shape(self) -> Shape:
        return self.shapes[0]


@dataclass(frozen=True)
class Search:
    peaks: list[Peak]  # highest first
    starts: Starts


@contextmanager
def _one_thread() -> Iterator[None]:
    """The matrices are small, and BLAS threads that wait for work on them only slow the other workers."""
    before = [(library, library.num_threads) for library in _LIBRARIES]
    try:
        for library, _ in before:
            library.set_num_threads(1)
        yield
    finally:
        for library, count in before:
            library.set_num_threads(count)


@_one_thread()
def search(
    likelihood: Likelihood,
    records: Records,
    count: int | None = None,
    held: Sequence[float] = (),
    first: Sequence[Array] = (),
) -> Search:
    """`first` are starts to try before the usual ones. The same data always give the same result."""
    objective, random = likelihood.of(records), np.random.default_rng(0)
    starts = Starts(objective, held, random)
    count = count or (STARTS if objective.is_summed else PLAIN_STARTS)
    if objective.distinct_rows > _LARGE and len(records) > 2 * _SCOUTING_ROWS and not first:
        sample = records.take(np.sort(random.choice(len(records), _SCOUTING_ROWS, replace=False)))
        scouts = search(likelihood, sample, count, held)
        sound = [peak.shape for peak in scouts.peaks[:3] if peak.shape.is_firm.all() and not peak.shape.binds.any()]
        first, count = [shape.summit.x for shape in sound], len(sound) or min(count, PLAIN_STARTS)
    summits = [summit for x in first if (summit := climb(objective, x))]
    if len(summits) < count and (summit := climb(objective, starts.first)):
        summits.append(summit)
    origin = summits[-1].x if summits and summits[-1].is_sharp else starts.first
    for x in islice(starts.others(origin), max(count - len(summits), 0) if starts.coordinates else 0):
        if summit := climb(objective, x, to_beat=max((item.value for item in summits), default=-np.inf)):
            summits.append(summit)
    if not summits:
        raise Undecided("the likelihood has no finite derivatives at any start", likelihood.description.place)
    return Search(_peaks(objective, summits), starts)


def tolerance(objective: Objective) -> float:
    """Log-likelihoods this close are the same."""
    return 1e-5 + (1e-7 if objective.has_integrals else 1e-10) * objective.size


def _peaks(objective: Objective, summits: list[Summit]) -> list[Peak]:
    shapes = [_finished(objective, summit) for summit in summits]
    peaks: list[Peak] = []
    for shape in sorted(shapes, key=lambda item: -item.summit.value):
        if not peaks or peaks[-1].shape.summit.value - shape.summit.value > tolerance(objective):
            peaks.append(Peak())
        peaks[-1].shapes.append(shape)
    for peak in peaks:
        peak.shapes.sort(key=lambda item: (not item.summit.is_converged, item.binds.sum(), shapes.index(item)))
    return peaks


def _finished(objective: Objective, summit: Summit) -> Shape:
    shape = Shape(objective, summit)
    return shape.landed().landed() if summit.is_converged and len(summit.pressures) else shape


def at_wall(objective: Objective, summit: Summit) -> Summit | None:
    """The maximum, if the climb stopped where the likelihood ends, as it does for a uniform law on [0, theta]."""
    from scipy.optimize import minimize

    free = objective.compiler.space.free

    def whole(u: Array) -> Array:
        return np.concatenate([u, summit.x[free:]])

    def depth(u: Array) -> float:
        return -objective.value(whole(u), summit.level) if is_valid(objective, whole(u)) else np.inf

    uphill = np.sign(summit.jet.gradient[:free]) * 1e-6 * (1 + np.abs(summit.x[:free]))
    if free > 8 or is_valid(objective, whole(summit.x[:free] + uphill)):
        return None
    u = summit.x[:free]
    for _ in range(4):  # a simplex that has collapsed along the wall starts afresh
        u = minimize(depth, u, method="Nelder-Mead", options={"xatol": 1e-10, "fatol": 1e-10, "maxfev": 3000}).x
    return replace(summit, x=whole(u), jet=objective.jet(whole(u), summit.level))
