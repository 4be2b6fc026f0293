"""Jacobian matrices at a rational point. They say what can move there, which guides a search and proves nothing."""

import random
from collections.abc import Sequence

from flint import fmpq, nmod_mat

from symmnar.reals.polynomial.polynomials import Values, at, ratio_variables
from symmnar.routes.exact.algebra import Ratio

_PRIME = 2**61 - 1  # ranks are taken modulo this, so that long fractions cost nothing

Gradient = dict[int, int]


def gradient(ratio: Ratio, point: Values) -> Gradient:
    """Up to a factor."""
    top, bottom = at(ratio.numerator, point), at(ratio.denominator, point)
    return {
        index: _residue(
            at(ratio.numerator.derivative(index), point) * bottom - at(ratio.denominator.derivative(index), point) * top
        )
        for index in ratio_variables(ratio)
    }


def _residue(number: fmpq) -> int:
    return int(number.p % _PRIME) * pow(int(number.q % _PRIME), -1, _PRIME) % _PRIME


def rank(gradients: Sequence[Gradient], unknowns: Sequence[int]) -> int:
    entries = [row.get(index, 0) for row in gradients for index in unknowns]
    return int(nmod_mat(len(gradients), len(unknowns), entries, _PRIME).rank()) if entries else 0


def moving_unknowns(
    fixed: Sequence[Gradient], moving: Sequence[Gradient], unknowns: Sequence[int], seed: int
) -> list[int]:
    """Few unknowns that can change some functions and keep others as they are, if any can."""

    def suffice(chosen: Sequence[int]) -> bool:
        return rank([*fixed, *moving], chosen) > rank(fixed, chosen)

    kept = list(unknowns)
    if not suffice(kept):
        return kept
    for index in random.Random(seed).sample(kept, len(kept)):
        fewer = [other for other in kept if other != index]
        kept = fewer if suffice(fewer) else kept
    return kept
