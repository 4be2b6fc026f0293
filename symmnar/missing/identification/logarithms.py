"""Conditions on logarithms and log odds, as conditions that the search can take for polynomials.

The checker still answers to the conditions as they were written.
"""

from dataclasses import replace

import sympy

from symmnar.reals.atoms import POSITIVE, Atom

_HIGHEST_POWER = 12


def without_logarithms(atom: Atom) -> list[Atom]:
    """A sum of logarithms has the sign of its exponential less one, and a value where their arguments are positive."""
    terms = atom.expression.as_coefficients_dict()
    logs = {term: weight for term, weight in terms.items() if isinstance(term, sympy.log) and term.free_symbols}
    if not logs:
        return [atom]
    scale = 1 / abs(sympy.gcd(list(logs.values())))
    rest = atom.expression - sympy.Add(*(weight * term for term, weight in logs.items()))
    if any(abs(scale * weight) > _HIGHEST_POWER for weight in logs.values()):
        return [atom]
    product = sympy.Mul(*(term.args[0] ** (scale * weight) for term, weight in logs.items()))
    defined = [replace(atom, expression=term.args[0], signs=POSITIVE) for term in logs]
    return [*defined, replace(atom, expression=product * sympy.exp(scale * rest) - 1)]
