"""A point near the solutions of a system, in floating point. It is only ever a hint to the exact search."""

import random
from collections.abc import Sequence
from typing import Any

import numpy as np

from symmnar.errors import Undecided
from symmnar.reals.atoms import NONZERO, ZERO
from symmnar.reals.polynomial.branches import Branch, expanded
from symmnar.reals.polynomial.effort import check_effort
from symmnar.reals.polynomial.polynomials import partly_at
from symmnar.routes.exact.algebra.field import Polynomial

_MARGINS = (0.05, 3e-3, 1e-4, 1e-6)  # how far inside the inequalities to aim
_STARTS = 3
_STEPS = 80
_MOST_ENTRIES = 5_000_000


def near_solution(branch: Branch, noise: random.Random) -> dict[int, float] | None:
    """By Levenberg and Marquardt's method on the equations and on whichever inequalities fall short."""
    order = sorted(branch.free)
    rows = [(product, signs) for product, signs in branch.conditions.items() if signs != NONZERO]
    system = _Compiled(
        [
            partly_at(expanded(product), branch.ground.approximations) * (-1 if -1 in signs else 1)
            for product, signs in rows
        ],
        order,
    )
    is_equation = np.array([signs == ZERO for _, signs in rows])
    for _ in range(_STARTS):
        point = np.array([noise.uniform(0.2, 0.8) for _ in order])
        for margin in _MARGINS:
            point, is_solved = _descend(system, is_equation, point, margin)
            if is_solved:
                return dict(zip(order, map(float, point), strict=True))
    return None


def _descend(system: "_Compiled", is_equation: Any, point: Any, margin: float) -> tuple[Any, bool]:
    def shortfall(values: Any) -> Any:
        return np.where(is_equation, values, np.minimum(values - margin, 0))

    damping, values = 1e-2, system.values(point)
    for _ in range(_STEPS):
        check_effort()
        residual = shortfall(values)
        if np.all(np.where(is_equation, np.abs(values) < 1e-12, values > margin / 2)):
            return point, True
        slopes = system.slopes(point) * (is_equation | (residual < 0))[:, None]
        while damping < 1e4:
            trial = point - np.linalg.solve(slopes.T @ slopes + damping * np.eye(len(point)), slopes.T @ residual)
            if np.sum(shortfall(found := system.values(trial)) ** 2) < (1 - 1e-4) * np.sum(residual**2):
                point, values, damping = trial, found, max(damping / 8, 1e-13)
                break
            damping *= 6
        else:
            break
    return point, False


class _Compiled:
    """Polynomials and their derivatives as arrays."""

    def __init__(self, polynomials: Sequence[Polynomial], order: Sequence[int]) -> None:
        if sum(map(len, polynomials)) * len(order) > _MOST_ENTRIES:
            raise Undecided("the equations are too large to search")
        terms = [(row, powers, c) for row, each in enumerate(polynomials) for powers, c in _scaled(each).terms()]
        self.count = len(polynomials)
        self.rows = np.array([row for row, _, _ in terms], dtype=int)
        self.powers = np.array([[int(powers[i]) for i in order] for _, powers, _ in terms]).reshape(-1, len(order))
        self.coefficients = np.array([float(c) for _, _, c in terms])

    def _terms(self, point: Any) -> Any:
        with np.errstate(all="ignore"):
            return self.coefficients * np.prod(point**self.powers, axis=1)

    def values(self, point: Any) -> Any:
        return np.bincount(self.rows, self._terms(point), self.count)

    def slopes(self, point: Any) -> Any:
        point = np.where(point == 0, 1e-30, point)
        found = np.zeros((self.count, len(point)))
        np.add.at(found, self.rows, self._terms(point)[:, None] * self.powers / point)
        return found


def _scaled(polynomial: Polynomial) -> Polynomial:
    return polynomial / max(map(abs, polynomial.coeffs()), default=1)
