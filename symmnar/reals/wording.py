"""Values and conditions in words."""

from collections.abc import Mapping, Sequence

import sympy
from sympy import Expr, Symbol, oo

from symmnar.errors import Undecided
from symmnar.intervals import Interval
from symmnar.model import Description, Value, scope
from symmnar.model.description import NO_MODEL
from symmnar.model.terms import value_text
from symmnar.reals.atoms import ZERO, Atom
from symmnar.reals.line import solution_set
from symmnar.reals.solving import SolutionBranch
from symmnar.routes.exact import algebra, enclosures
from symmnar.syntax.notation import to_plain
from symmnar.syntax.notation.tree import Node


def plain(value: Value | Node | Expr, description: Description = NO_MODEL) -> str:
    if isinstance(value, Expr) and value.has(sympy.CRootOf) and value.is_number:
        return f"{enclosures.digits(value, 6)}..."
    if isinstance(value, Expr):
        value = algebra.to_tree(algebra.tidy(value), scope(description).names)
    return to_plain(value) if isinstance(value, Node) else value_text(value)


def values_text(values: Mapping[Symbol, Expr], description: Description) -> str:
    return ", ".join(f"{symbol.name} = {plain(value, description)}" for symbol, value in values.items())


def intervals_text(name: str, intervals: Sequence[Interval[Expr]]) -> str:
    def one(interval: Interval[Expr]) -> str:
        lower, upper, lower_open, upper_open = interval
        if lower == upper:
            return f"{name} = {plain(lower)}"
        if upper == oo:
            return f"any {name}" if lower == -oo else f"{name} {'>' if lower_open else '>='} {plain(lower)}"
        start = "" if lower == -oo else f"{plain(lower)} {'<' if lower_open else '<='} "
        return f"{start}{name} {'<' if upper_open else '<='} {plain(upper)}"

    return " or ".join(map(one, intervals))


def branch_text(
    base: SolutionBranch,
    branch: SolutionBranch,
    claim: Atom,
    point: Mapping[str, Value | Node],
    description: Description,
) -> str:
    """Where a claim holds: exactly, if it is about one parameter, and otherwise by a solution or an example."""
    reduced = base.also(claim).atoms
    if len(symbols := reduced[-1].symbols) == 1:
        (symbol,) = symbols
        try:
            if all(atom.symbols == symbols for atom in reduced if symbol in atom.symbols):
                own = tuple(atom for atom in reduced if symbol in atom.symbols)
                return intervals_text(symbol.name, solution_set(own, symbol))
        except Undecided:
            pass
    solved = {symbol: value for symbol, value in branch.solution.items() if symbol not in base.solution}
    if claim.signs == ZERO and solved:
        return values_text(solved, description)
    names = {symbol.name for symbol in claim.symbols}
    return ", ".join(f"{name} = {plain(value)}" for name, value in point.items() if name in names) + ", for example"
