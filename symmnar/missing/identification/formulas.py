"""A formula for a target in recorded quantities: the equations of the recorded law, solved in symbols.

A general law of the model guides the solution: it shows which coefficients vanish and which root is meant. What is
found here is only a candidate, until `verification` has proved it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import sympy
from flint import fmpq, fmpq_mat
from sympy import Expr

from symmnar.algebra import Ratio
from symmnar.algebra.field import Polynomial, from_fmpq
from symmnar.errors import Undecided, Undefined
from symmnar.missing.identification.problem import Observable, Problem
from symmnar.missing.identification.solving.branches import Branch, holding
from symmnar.missing.identification.solving.elimination import follow, named
from symmnar.missing.identification.solving.polynomials import (
    Values,
    at,
    by_monomial,
    coefficients,
    partly_at,
    ratio_at,
    ratio_variables,
    sign,
    variables,
)
from symmnar.region.atoms import ZERO, Signs

_FACTORED_TERMS = 200


def rank(problem: Problem, ratios: Sequence[Ratio], point: Values) -> int:
    """Of the Jacobian matrix. If a target adds to the rank of the recorded law, it moves while that stands still."""
    order, entries = sorted(problem.unknowns), []
    for ratio in ratios:
        top, bottom, used = at(ratio.numerator, point), at(ratio.denominator, point), ratio_variables(ratio)
        for index in order:
            slopes = [
                at(part.derivative(index), point) if index in used else 0
                for part in (ratio.numerator, ratio.denominator)
            ]
            entries.append(slopes[0] * bottom - slopes[1] * top)
    return int(fmpq_mat(len(ratios), len(order), entries).rank()) if entries else 0


class Solution:
    """The unknowns in terms of the observables, worked out step by step as far as is asked."""

    def __init__(
        self,
        problem: Problem,
        conditions: Sequence[tuple[Ratio, Signs]],
        observed: Sequence[Observable],
        point: Values,
        seed: int = 0,
    ) -> None:
        self.problem = problem
        guide = {**point, **{each.index: ratio_at(each.value, point) for each in observed}}
        ground = replace(problem.ground, guide=guide, symbols=frozenset(each.index for each in observed))
        equations = [(each.value - ground.variable(each.index), ZERO) for each in observed]
        self.branch = Branch(ground, problem.unknowns).assuming(
            part for value, signs in (*conditions, *equations) for part in holding(value, signs)
        )
        self._roots: dict[int, Expr] = {}
        self._written: dict[int, Expr] = {}
        self._steps = self._solving(seed)

    def _solving(self, seed: int) -> Iterator[Branch]:
        branch = self.branch
        while branch:
            for self.branch in follow(branch, seed):
                yield self.branch
            branch = self._rooted(self.branch) if self.branch else None

    def _rooted(self, branch: Branch) -> Branch | None:
        """Solve a quadratic in one unknown, taking the root at which the guide lies."""
        for product in branch.equations:
            factor, unknowns = product[0][0], branch.unknowns(product)
            if len(product) == len(unknowns) == 1 and factor.degrees[index := min(unknowns)] == 2:
                c, b, a = (self.written(Ratio(part)) for part in coefficients(factor.polynomial, index))
                side = sign(at(factor.polynomial.derivative(index), branch.ground.guide or {}))
                discriminant = sympy.factor(b**2 - 4 * a * c)
                self._roots[index] = (side * sympy.sqrt(discriminant) - b) / (2 * a)
                return named(replace(branch.without(product), whole=False), index)
        return None

    @property
    def has_roots(self) -> bool:
        return bool(self._roots)

    def finished(self) -> Branch | None:
        for _ in self._steps:
            pass
        return self.branch

    def formulas(self, quantity: Ratio) -> list[Expr]:
        """Ways to write a quantity in the observables, the shortest first. There are none if it stays unknown."""
        branch = self.finished()
        if not branch:
            return []
        guide, found = branch.ground.guide or {}, []
        try:
            if all(self._is_known(index) for index in ratio_variables(quantity)):
                found.append(self.written(quantity))
            if not found or len(quantity.numerator) < _FACTORED_TERMS:
                found += self._constant(branch, branch.value(quantity), guide)
        except (Undecided, Undefined):
            pass
        found += [self._cancelled(each) for each in found[:1] if sympy.count_ops(each) < _FACTORED_TERMS]
        return sorted(dict.fromkeys(found), key=lambda each: len(str(each)))

    def _is_known(self, index: int) -> bool:
        assert self.branch
        value = dict(self.branch.steps).get(index)
        return index in self.branch.ground.known or (
            value is not None and all(map(self._is_known, ratio_variables(value)))
        )

    def _constant(self, branch: Branch, value: Ratio, guide: Values) -> list[Expr]:
        """A quotient that the free unknowns do not move equals the quotient of any two matching coefficients."""
        top, bottom = branch.ground.pruned(value.numerator), branch.ground.pruned(value.denominator)
        known = {index: guide[index] for index in branch.ground.known}
        if Ratio(partly_at(top, known), partly_at(bottom, known)).constant() is None:
            return []
        above, below = by_monomial(top, branch.free), by_monomial(bottom, branch.free)
        key = min(below, key=lambda powers: len(below[powers]) + len(above.get(powers, ())))
        return [self.written(Ratio(above.get(key, 0 * top), below[key]))]

    def written(self, value: Ratio) -> Expr:
        """With each solved unknown replaced by its own formula."""
        return factored(self.problem, value).xreplace(
            {self.problem.chart.generators[index]: self._formula(index) for index in ratio_variables(value)}
        )

    def _formula(self, index: int) -> Expr:
        assert self.branch
        if index not in self._written:
            value = dict(self.branch.steps).get(index)
            own = self._roots.get(index, self.problem.chart.generators[index])
            self._written[index] = own if value is None else self.written(value)
        return self._written[index]

    def _cancelled(self, formula: Expr) -> Expr:
        try:
            return factored(self.problem, self.problem.chart.lifted(self.problem.converted(formula)))
        except (Undecided, Undefined):
            return formula


def factored(problem: Problem, value: Ratio) -> Expr:
    (top, above), (bottom, below) = _parts(problem, value.numerator), _parts(problem, value.denominator)
    return sympy.Mul(from_fmpq(top / bottom), *above, *(1 / part for part in below))


def _parts(problem: Problem, polynomial: Polynomial) -> tuple[fmpq, list[Expr]]:
    """A number and factors, each turned to read as 1 - p does rather than as p - 1."""
    if len(polynomial) > _FACTORED_TERMS:
        return fmpq(1), [problem.chart.expand(polynomial)]
    scale, parts = polynomial.factor()
    written = []
    for part, power in parts:
        if at(part, {}) < 0 or (at(part, {}) == 0 and 2 * sum(c < 0 for c in part.coeffs()) > len(part)):
            part, scale = -part, scale * (-1) ** int(power)
        written.append(_grouped(problem, part) ** int(power))
    return scale, written


def _grouped(problem: Problem, polynomial: Polynomial) -> Expr:
    """As a sum over the cases x and 1 - x, which is how total probability reads, where that is shorter."""
    plain = problem.chart.expand(polynomial)
    if len(polynomial) < 3:
        return plain
    degrees = polynomial.degrees()
    index = max(
        (each for each in variables(polynomial) if degrees[each] == 1),
        key=lambda each: (len(polynomial.derivative(each)), -each),
        default=None,
    )
    if index is None or len(slope := polynomial.derivative(index)) < 2:
        return plain
    x, rest = problem.chart.generators[index], polynomial.subs({index: 0})
    if len(rest + slope) < len(slope):
        return x * factored(problem, Ratio(rest + slope)) + sympy.Mul(1 - x, factored(problem, Ratio(rest)))
    return x * factored(problem, Ratio(slope)) + factored(problem, Ratio(rest))
