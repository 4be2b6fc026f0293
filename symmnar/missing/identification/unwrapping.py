"""Conditions on log odds and on distances, as conditions that the search can take for polynomials.

The checker still answers to the conditions as they were written.
"""

from collections.abc import Iterator
from dataclasses import replace

import sympy
from sympy import Expr

from symmnar.region.atoms import POSITIVE, SIGNS, Atom

_HIGHEST_POWER = 12


def unwrapped(atom: Atom) -> Iterator[Atom]:
    """Atoms that all hold exactly where this one does."""
    if not atom.expression.has(sympy.Abs, sympy.log):
        yield atom
        return
    terms = atom.expression.as_coefficients_dict()
    for term, weight in terms.items():
        is_capped = atom.signs in ((SIGNS["<"], SIGNS["<="]) if weight > 0 else (SIGNS[">"], SIGNS[">="]))
        if isinstance(term, sympy.Abs) and is_capped:  # |g| is below a limit when both g and -g are
            for side in (term.args[0], -term.args[0]):
                yield from unwrapped(replace(atom, expression=atom.expression + weight * (side - term)))
            return
    logs = {term: weight for term, weight in terms.items() if isinstance(term, sympy.log) and term.free_symbols}
    yield from _exponentiated(atom, logs) if logs else [atom]


def _exponentiated(atom: Atom, logs: dict[Expr, Expr]) -> list[Atom]:
    """A sum of logarithms has the sign of its exponential less one, and a value where their arguments are positive."""
    scale = 1 / abs(sympy.gcd(list(logs.values())))
    rest = atom.expression - sympy.Add(*(weight * term for term, weight in logs.items()))
    if any(abs(scale * weight) > _HIGHEST_POWER for weight in logs.values()):
        return [atom]
    product = sympy.Mul(*(term.args[0] ** (scale * weight) for term, weight in logs.items()))
    defined = [replace(atom, expression=term.args[0], signs=POSITIVE) for term in logs]
    return [*defined, replace(atom, expression=product * sympy.exp(scale * rest) - 1)]
