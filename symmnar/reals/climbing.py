"""A search in floating point for a point inside a thin region. What it finds is only a candidate."""

import math
import random
from collections.abc import Callable, Sequence

import sympy
from sympy import Expr, Symbol

from symmnar.reals.atoms import NONZERO, ZERO, Atom
from symmnar.routes.exact import algebra, enclosures

_STEPS = 4000


def climbed(atoms: Sequence[Atom], symbols: Sequence[Symbol], generator: random.Random) -> dict[Symbol, Expr] | None:
    """Random steps, kept when they lessen the shortfall of the inequalities, from near the centre of a simplex."""
    if any(atom.signs == ZERO or not enclosures.has_closed_form(atom.expression) for atom in atoms):
        return None
    shortfall = _shortfall(atoms, symbols)
    for size in (0.5 / len(symbols), 1 / len(symbols), 0.5):
        point, stride = [size * generator.uniform(0.8, 1.2) for _ in symbols], size / 5
        best = shortfall(point)
        for _ in range(_STEPS):
            if best == 0:
                return {symbol: sympy.Rational(f"{x:.4g}") for symbol, x in zip(symbols, point, strict=True)}
            tried = [float(f"{x + generator.gauss(0, stride):.4g}") for x in point]
            if (value := shortfall(tried)) < best:
                point, best, stride = tried, value, 1.5 * stride
            else:
                stride = stride * 0.93 if stride > size / 2000 else size / 2
    return None


def _shortfall(atoms: Sequence[Atom], symbols: Sequence[Symbol]) -> Callable[[Sequence[float]], float]:
    own = {symbol: sympy.Dummy() for symbol in symbols}  # the user's names must not become code
    margins = [atom.expression * sum(atom.signs) for atom in atoms if atom.signs != NONZERO]
    function = sympy.lambdify([*own.values()], [algebra.standard(m).xreplace(own) for m in margins], "math", cse=True)

    def shortfall(point: Sequence[float]) -> float:
        try:
            return float(sum(max(1e-6 - margin, 0) for margin in function(*point)))
        except (ArithmeticError, ValueError, TypeError, NameError):
            return math.inf

    return shortfall
