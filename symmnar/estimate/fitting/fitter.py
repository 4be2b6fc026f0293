"""A model and its targets, ready to be fitted to any number of data sets."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from types import MappingProxyType

import numpy as np

from symmnar.estimate.data.records import Records
from symmnar.estimate.fitting.climbing import accurate_level
from symmnar.estimate.fitting.search import Peak, Search, at_wall, search
from symmnar.estimate.fitting.shape import Shape
from symmnar.estimate.fitting.targets import BoundTarget, Target
from symmnar.estimate.likelihood.observed import Likelihood
from symmnar.estimate.numerics.graph import Array
from symmnar.estimate.results import Z_95, Estimate, Fit, Flag, Maximum
from symmnar.model import Description
from symmnar.syntax.notation.tree import Node

Function = Callable[[Array], tuple[float, Array]]  # of the coordinates: its value and gradient
_ANYWHERE = -math.inf, math.inf


class Fitter:
    def __init__(
        self,
        description: Description,
        targets: Mapping[str, Node] = MappingProxyType({}),
        settings: Mapping[str, Node] = MappingProxyType({}),
        held: Sequence[str] = (),
    ) -> None:
        self.description, self.likelihood = description, Likelihood(description, settings, held)
        self.compiler = self.likelihood.compiler
        self.targets = {text: Target(self.compiler, node) for text, node in targets.items()}

    def fit(
        self, records: Records, starts: int | None = None, held: Sequence[float] = (), first: Sequence[Array] = ()
    ) -> "Fitted":
        return Fitted(self, records, search(self.likelihood, records, starts, held, first))


@dataclass
class Fitted:
    fitter: Fitter
    records: Records
    search: Search

    def __post_init__(self) -> None:
        self.peak = self.search.peaks[0]
        self.shape, self.objective = self.peak.shape, self.peak.shape.objective
        self.is_converged = self.shape.summit.is_converged
        if self.is_converged and self.shape.runs_away:
            self.shape = self.shape.rescaled()
        wall = None if self.is_converged else at_wall(self.objective, self.shape.summit)
        self.is_at_wall, self.summit = wall is not None, wall or self.shape.summit
        self._bound_targets: dict[Target, BoundTarget] = {}
        self.x, self.loglik = self.summit.x, self.summit.value

    @cached_property
    def rank(self) -> int:
        free, starts = self.fitter.compiler.space.free, self.search.starts
        if not self.is_converged or self.shape.is_firm.all():
            return free
        return self.shape.rank(starts.scattered(starts.first, 0.3))

    @cached_property
    def _twins(self) -> list[Array]:
        """The other points found at which the likelihood is as high."""
        return [shape.summit.x for shape in self.peak.shapes[1:] if shape.summit.is_converged]

    def _estimate(self, function: Function, limits: tuple[float, float], *, is_target: bool) -> Estimate:
        value, gradient = function(self.x)
        if not math.isfinite(value):
            return Estimate(None, note="undefined")
        if not self.is_converged:
            return Estimate(value, note="on the boundary" if self.is_at_wall else "not converged")
        variance = self.shape.variance(gradient, value) if np.isfinite(gradient).all() else 0.0
        if variance is None:
            is_limit = self.shape.runs_away and self.rank == self.shape.free
            return Estimate(value, note="on the boundary" if is_limit else "not identified")
        se = math.sqrt(variance)
        spread = 0.01 * se + 1e-4 * abs(value) + 1e-6
        if (is_target or not se) and any(abs(function(x)[0] - value) > spread for x in self._twins):
            return Estimate(value, note="not identified")
        if not se:
            return Estimate(value, note="on the boundary" if gradient[: self.shape.free].any() else "set")
        return Estimate(value, se, max(value - Z_95 * se, limits[0]), min(value + Z_95 * se, limits[1]))

    def estimate(self, target: Target) -> Estimate:
        return self._estimate(self._bound(target).at, (0, 1) if target.is_probability else _ANYWHERE, is_target=True)

    def _bound(self, target: Target) -> BoundTarget:
        if target not in self._bound_targets:
            self._bound_targets[target] = target.on(self.records)
        return self._bound_targets[target]

    @cached_property
    def targets(self) -> dict[str, Estimate]:
        return {text: self.estimate(target) for text, target in self.fitter.targets.items()}

    @cached_property
    def parameters(self) -> dict[str, Estimate]:
        compiler = self.fitter.compiler
        limits = {item.name: (item.lower, item.upper) for item in compiler.space.coordinates}

        def entry(at: int) -> Function:
            def function(x: Array) -> tuple[float, Array]:
                with np.errstate(all="ignore"):
                    found = compiler.parameters.at(x)
                return float(found.values[at]), found.jacobian[at]

            return function

        names = enumerate(compiler.description.parameters)
        return {name: self._estimate(entry(at), limits.get(name, _ANYWHERE), is_target=False) for at, name in names}

    @cached_property
    def _rivals(self) -> list[Peak]:
        """Lower maxima. A start that stalled, or drifted off to a limit, has not found one."""
        return [peak for peak in self.search.peaks[1:] if peak.shape.summit.is_converged and not peak.shape.runs_away]

    @cached_property
    def warnings(self) -> dict[Flag, str]:
        return dict(self._warnings())

    def _warnings(self) -> Iterator[tuple[Flag, str]]:
        shape = self.shape
        if self.is_at_wall:
            yield Flag.BOUNDARY, "The likelihood is highest where it ends, so there are no standard errors."
        elif not self.is_converged:
            is_rough = accurate_level(self.objective, self.x, self.summit.level) is None
            cause = "its integrals could not be computed accurately there" if is_rough else "it may have no maximum"
            yield Flag.NOT_CONVERGED, f"The search stopped while the likelihood was still rising; {cause}."
        elif shape.binds.any() or shape.runs_away:
            how = "approached only in a limit" if shape.runs_away else "on the edge of the valid values"
            yield Flag.BOUNDARY, f"The maximum is {how}. Standard errors take that as known, so they are too small."
        if self.rank < shape.free:
            fixed = f"{self.rank} combination{'s' * (self.rank != 1)} of the {shape.free} free parameters"
            yield (
                Flag.NOT_IDENTIFIED,
                f"The data fix only {fixed}. An estimate so marked is one of many that fit as well.",
            )
        elif any(item.note == "not identified" for item in self.targets.values()):
            yield Flag.NOT_IDENTIFIED, "Separate maxima fit equally well, and disagree about a target."
        if self._rivals:
            lower = ", ".join(f"{peak.shape.summit.value:.4f}" for peak in self._rivals[:3])
            yield Flag.SEVERAL_MAXIMA, f"Other starts ended at a log-likelihood of {lower}. The highest is shown."
        elif self.is_converged and shape.is_firm.all() and any(map(self._is_apart, self.peak.shapes)):
            yield Flag.SEVERAL_MAXIMA, "Other values of the parameters fit equally well."

    def _is_apart(self, other: Shape) -> bool:
        gap = (other.summit.x - self.x)[: self.shape.free]
        return other.summit.is_converged and abs(gap @ self.shape.information @ gap) > 0.01

    def result(self, name: str) -> Fit:
        description = self.fitter.description
        return Fit(
            name,
            self.objective.size,
            "ignorable" if self.is_ignorable else "joint",
            self.loglik,
            self.fitter.compiler.space.free,
            self.rank,
            {name: self.parameters[name] for name in description.parameters},
            self.targets,
            self.warnings,
            tuple(map(self._maximum, [self.peak, *self._rivals])),
        )

    @property
    def is_regular(self) -> bool:
        """Whether the maximum is interior, and fixes every parameter."""
        return self.warnings.keys() <= {Flag.SEVERAL_MAXIMA}

    @property
    def is_ignorable(self) -> bool:
        """Whether there are gaps that the likelihood does not account for."""
        has_gaps = not all(self.records.known(name).all() for name in self.records.values)
        return has_gaps and not self.fitter.description.observed_if

    def _maximum(self, peak: Peak) -> Maximum:
        summit = self.summit if peak is self.peak else peak.shape.summit
        values = {text: self._bound(target).at(summit.x)[0] for text, target in self.fitter.targets.items()}
        return Maximum(summit.value, len(peak.shapes), {k: v if math.isfinite(v) else None for k, v in values.items()})
