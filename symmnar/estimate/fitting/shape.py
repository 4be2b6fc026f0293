"""The shape of the likelihood at a maximum: which directions it fixes, and how well."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from symmnar.estimate.fitting.climbing import Summit, accurate_level
from symmnar.estimate.likelihood.observed import Objective
from symmnar.estimate.numerics.graph import Array

_SUSPECT = 1e-6  # an eigenvalue of the scaled information below which a direction is tried before it is believed
_PROBE = 0.02  # standard errors


class Shape:
    """Everything is within the face of the constraints that bind. `axes` are in coordinates, of unit scaled length."""

    def __init__(self, objective: Objective, summit: Summit, scale: Array | None = None) -> None:
        self.objective, self.summit = objective, summit
        self.free = free = objective.compiler.space.free
        self.binds = summit.pressures > 0
        with np.errstate(all="ignore"):
            slacks = objective.compiler.slacks.at(summit.x)
            self.information = -(summit.jet.hessian + slacks.curvature(summit.pressures))[:free, :free]
        self.slacks, self.normals = slacks.values[self.binds], slacks.jacobian[self.binds, :free]
        scale = np.sqrt(np.abs(self.information.diagonal())) if scale is None else scale
        ranged = [np.isfinite(item.upper - item.lower) for item in objective.compiler.space.coordinates[:free]]
        self.scale = np.where((scale > 0) & ((scale > 1) | ~np.array(ranged, dtype=bool)), scale, 1)
        face = _null_space(self.normals / self.scale) / self.scale[:, None]
        self.bends, turns = np.linalg.eigh(face.T @ self.information @ face)
        self.axes = face @ turns

    def _moved(self, step: Array) -> Array:
        x = self.summit.x.copy()
        x[: self.free] += step
        return x

    def _drop(self, step: Array) -> float:
        """Of the Lagrangian, so that a face which curves is followed."""
        x, summit, slacks = self._moved(step), self.summit, self.objective.compiler.slacks
        with np.errstate(all="ignore"):
            pressed = summit.pressures[self.binds] @ (slacks.values(x)[self.binds] - self.slacks)
            return float(np.nan_to_num(summit.value - self.objective.value(x, summit.level) - pressed, nan=np.inf))

    def landed(self) -> "Shape":
        """On the constraints that bind, which the barrier kept the climb just short of."""
        gap = -np.linalg.lstsq(self.normals / self.scale, self.slacks)[0] / self.scale
        firm = self.bends > _SUSPECT
        slopes = (self.summit.jet.gradient[: self.free] - self.information @ gap) @ self.axes[:, firm]
        x = self._moved(gap + self.axes[:, firm] @ (slopes / self.bends[firm]))
        coordinates = self.objective.compiler.space.coordinates
        for at, item in enumerate(coordinates):
            ends = (end for end in (item.lower, item.upper) if abs(x[at] - end) < 1e-13 and not item.is_stretched)
            x[at] = next(ends, x[at])
        jet = self.objective.jet(x, self.summit.level)
        with np.errstate(all="ignore"):
            is_valid = (self.objective.compiler.slacks.values(x) > -1e-12).all() and np.isfinite(jet.hessian).all()
        if not (is_valid and jet.value >= self.summit.value - 1e-9):
            return self
        return Shape(self.objective, replace(self.summit, x=x, jet=jet))

    @cached_property
    def is_firm(self) -> Array:
        """For each axis, whether the likelihood really falls away as its curvature says."""

        def is_confirmed(axis: Array, bend: float) -> bool:
            if bend > _SUSPECT and self.summit.is_sharp:
                return True
            drops = (self._drop(side * _PROBE * axis / np.sqrt(bend)) / (_PROBE**2 / 2) for side in (1, -1))
            return bool(bend > 1e-14) and all(0.3 < drop < 3 for drop in drops)

        return np.array(list(map(is_confirmed, self.axes.T, self.bends)), dtype=bool)

    @cached_property
    def _drift(self) -> Array:
        """Newton's step along the axes that are not firm."""
        loose = ~self.is_firm & (self.bends > 1e-15)
        slopes = self.summit.jet.gradient[: self.free] @ self.axes[:, loose]
        drift: Array = self.axes[:, loose] @ (slopes / self.bends[loose])
        return drift

    def rescaled(self) -> "Shape":
        """A coordinate that runs away has lost its curvature, so it is measured by what it had on the way."""
        bends = self.objective.jet(self._moved(-15 * self._drift), self.summit.level).hessian.diagonal()[: self.free]
        scale = np.clip(np.nan_to_num(np.sqrt(np.abs(bends))), self.scale, 1e4 * self.scale)
        shape = Shape(self.objective, self.summit, scale)
        return shape if shape.runs_away else self

    @cached_property
    def runs_away(self) -> bool:
        """Whether the likelihood goes on rising to a limit, as when a variance tends to 0 or a slope to infinity."""
        drift = self._drift
        return bool(drift.any()) and self._drop(10 * drift) < 1e-6 and self._drop(-40 * drift) > 1e-3

    def rank(self, generic: Array) -> int:
        """How many directions the data fix. A boundary hides which are flat, so then an ordinary point is asked."""
        firm = self.free - int((~self.is_firm).sum())
        if self.runs_away:
            return max(firm + 1, score_rank(self.objective, generic))
        return min(firm, score_rank(self.objective, generic)) if self.binds.any() else firm

    def variance(self, gradient: Array, value: float) -> float | None:
        """Of a function with this gradient, by the delta method. None if it moves where the likelihood does not."""
        slopes, firm = gradient[: self.free] @ self.axes, self.is_firm
        size = float(np.sum((gradient[: self.free] / self.scale) ** 2))
        variance = float(np.sum(slopes[firm] ** 2 / self.bends[firm]))
        leak = np.sum(slopes[~firm] ** 2 / np.maximum(self.bends[~firm], 1e-16))
        if np.sum(slopes[~firm] ** 2) > 1e-10 * size and leak > 1e-5 * variance + 1e-8 * max(value**2, not variance):
            return None
        return variance if variance > max(1e-12 * size, leak * self.runs_away) else 0.0


def score_rank(objective: Objective, x: Array) -> int:
    """How many directions change the likelihood of some record."""
    scores = objective.scores(x, (accurate_level(objective, x) or 0) + 1)[:, : objective.compiler.space.free]
    scores = scores[np.isfinite(scores).all(axis=1)]
    sizes = np.linalg.norm(scores, axis=0)
    return int(np.linalg.matrix_rank(scores / np.where(sizes > 0, sizes, 1), tol=1e-7)) if scores.size else 0


def _null_space(normals: Array) -> Array:
    if not normals.size:
        return np.eye(normals.shape[1])
    _, sizes, turns = np.linalg.svd(normals / np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-300))
    return turns[np.sum(sizes > 1e-9) :].T
