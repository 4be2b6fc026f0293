"""The checker. It trusts nothing that a search found: each formula, witness and bound must pass here to be shown."""

import operator
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cache, reduce

import sympy
from flint import fmpq
from sympy import Expr

from symmnar import algebra, crosscheck, numeric
from symmnar.algebra import Ratio
from symmnar.answer import confirm
from symmnar.errors import Undecided
from symmnar.missing.identification.observables import record_events
from symmnar.missing.identification.problem import Problem
from symmnar.missing.identification.question import Question
from symmnar.missing.identification.solving.branches import Branch
from symmnar.missing.identification.solving.simplex import Optimum, Row
from symmnar.missing.recorded import recorded_cells
from symmnar.model import Value
from symmnar.model.terms import equalities
from symmnar.notation.tree import Compare, Density, Name, Node, Probability

Parameters = Mapping[str, Expr]


def is_valid(question: Question, parameters: Parameters, *, with_facts: bool = True) -> bool:
    """Whether values of the parameters keep every law proper and meet every constraint, independence and fact."""
    values = {algebra.symbol(name): value for name, value in parameters.items()}
    if not all(parameters[name].is_integer for name in question.description.integers & parameters.keys()):
        return False
    return any(
        all(each.atom.at(values).holds() for each in requirements if with_facts or not each.is_known)
        for requirements in question.requirements
    )


def value_at(question: Question, node: Node, parameters: Parameters) -> Expr:
    """By the exact route, confirmed by the numeric one."""
    value = question.value_at(node, parameters)
    confirm_value(question, node, parameters, value)
    return value


def confirm_value(question: Question, node: Node, parameters: Parameters, value: Expr) -> None:
    """Raise unless the numeric route gives the tree this value."""
    point = {name: _for_numeric_route(each) for name, each in question.completed(parameters).items()}
    estimate = crosscheck.evaluate(question.description, node, point)
    assert isinstance(estimate, crosscheck.Estimate)
    if any(each.has(sympy.CRootOf) for each in parameters.values()):
        estimate = replace(estimate, error=estimate.error + 1e-20, exact=None)
    confirm(value, estimate, point)


def _for_numeric_route(value: Expr) -> Value | Node:
    """It knows no roots of polynomials, so those go to it as long decimals."""
    if value.has(sympy.CRootOf):
        return Fraction(numeric.digits(value, 40))
    return algebra.to_fraction(value) if value.is_Rational else algebra.to_tree(value)


def look_alike(question: Question, first: Parameters, second: Parameters) -> bool:
    """Whether two laws give each record the same probability or density."""
    description = question.description
    for pattern, values in recorded_cells(description):
        events, given = record_events(description, pattern, values)
        endless = [n for n in pattern.recorded if n not in values and description.variables[n].role != "covariate"]
        points = tuple(Compare("=", Name(name), Name(name)) for name in endless)
        if events or points:
            query = Density((*points, *events), equalities(given)) if points else Probability(events, equalities(given))
            one, other = (_law_at(question, query, each) for each in (first, second))
            if not is_equal(one, other):
                return False
    return True


def _law_at(question: Question, query: Node, parameters: Parameters) -> Expr:
    own = {name: value for name, value in parameters.items() if name not in question.description.variables}
    return question.value_at(query, own)


def is_equal(one: Expr, other: Expr) -> bool:
    if one == other or algebra.is_zero(one - other):
        return True
    return bool((one - other).has(sympy.CRootOf)) and _is_algebraic_zero(one - other)


def _is_algebraic_zero(value: Expr) -> bool:
    """A rational function of one root is zero if its numerator is a multiple of the root's least polynomial."""
    roots, x = value.atoms(sympy.CRootOf), sympy.Dummy()
    if len(roots) > 1 or value.free_symbols:
        return False
    top = sympy.numer(sympy.together(value.xreplace({(root := roots.pop()): x})))
    return bool(sympy.rem(sympy.expand(top), root.poly.as_expr().xreplace({root.poly.gen: x}), x) == 0)


def is_formula(problem: Problem, formula: Expr, quantity: Ratio, branch: Branch) -> bool:
    """Whether a formula is the quantity throughout a branch. Raises Undefined if it has no value anywhere on it."""
    gap = in_parameters(problem, formula, branch) - branch.value(quantity)
    return bool(branch.ground.pruned(gap.numerator).is_zero())


def in_parameters(problem: Problem, formula: Expr, branch: Branch) -> Ratio:
    """A formula with each observable's own expression put in."""
    symbols = {problem.chart.generators[each.index]: each.value for each in problem.observables}

    @cache
    def evaluated(part: Expr) -> Ratio:
        if part in symbols or part.is_number:
            return branch.value(symbols[part] if part in symbols else problem.converted(part))
        if part.is_Add or part.is_Mul:
            return reduce(operator.add if part.is_Add else operator.mul, map(evaluated, part.args))
        if part.is_Pow and part.exp.is_Integer:
            return evaluated(part.base) ** int(part.exp)
        if part.is_Pow and (2 * part.exp).is_Integer:
            return _root(problem, evaluated(part.base), branch) ** int(2 * part.exp)
        raise Undecided("the formula holds something that is not recorded")

    return evaluated(formula)


def _root(problem: Problem, square: Ratio, branch: Branch) -> Ratio:
    """The square root, if it is a rational function whose sign never changes."""
    product = square.numerator * square.denominator
    scale, parts = product.factor()
    size = sympy.sqrt(sympy.Rational(int(scale.p), int(scale.q)))
    if not size.is_Rational or any(power % 2 for _, power in parts):
        raise Undecided("a square root does not come out")
    top = product.sqrt()
    side = branch.sign_of(top * square.denominator) or problem.sign(top * square.denominator)
    if not side:
        raise Undecided("cannot tell which root is meant")
    return Ratio(top * side, square.denominator)


def is_optimal(optimum: Optimum, cost: Row, rows: Sequence[Row], right: Sequence[fmpq]) -> bool:
    """Whether the primal point is feasible, and the dual multipliers prove that nothing costs less."""
    primal, dual = optimum

    def total(row: Row) -> fmpq:
        return sum((value * primal.get(column, 0) for column, value in row.items()), fmpq(0))

    reduced = defaultdict(fmpq, cost)
    for multiplier, row in zip(dual, rows, strict=True):
        for column, value in row.items():
            reduced[column] -= multiplier * value
    return (
        all(value >= 0 for value in (*primal.values(), *reduced.values()))
        and all(total(row) == value for row, value in zip(rows, right, strict=True))
        and total(cost) == sum(multiplier * value for multiplier, value in zip(dual, right, strict=True))
    )
