"""Sign conditions on expressions: what a region is made of."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import sympy
from sympy import Expr, Symbol

from symmnar.errors import Undecided, Undefined
from symmnar.model.description import Condition
from symmnar.routes.exact import enclosures

Signs = frozenset[int]
SIGNS: Mapping[str, Signs] = {
    "=": frozenset({0}),
    "!=": frozenset({-1, 1}),
    "<": frozenset({-1}),
    "<=": frozenset({-1, 0}),
    ">": frozenset({1}),
    ">=": frozenset({0, 1}),
}
ANY_SIGN = frozenset({-1, 0, 1})
ZERO, NONZERO, POSITIVE = SIGNS["="], SIGNS["!="], SIGNS[">"]


@dataclass(frozen=True)
class Atom:
    """The expression has a value, and its sign is one of `signs`."""

    expression: Expr
    signs: Signs
    origin: Condition | None = field(default=None, compare=False)
    is_proper: bool = field(default=False, compare=False)  # it keeps a law proper, and the user did not write it

    @cached_property
    def symbols(self) -> frozenset[Symbol]:
        return frozenset(self.expression.free_symbols)

    def at(self, values: Mapping[Symbol, Expr]) -> "Atom":
        if self.symbols.isdisjoint(values):
            return self
        return replace(self, expression=put(self.expression, values))

    def holds(self) -> bool:
        """For an atom without symbols."""
        try:
            return sign_of(self.expression) in self.signs
        except Undefined:
            return False


Conjunction = tuple[Atom, ...]


def put(expression: Expr, values: Mapping[Symbol, Expr]) -> Expr:
    """Substitute all at once, sparing the variables of integrals and sums."""
    if expression.has(sympy.Integral, sympy.Sum):
        return expression.subs({key: values[key] for key in expression.free_symbols & values.keys()}, simultaneous=True)
    try:
        return expression.xreplace(values)
    except OverflowError:  # SymPy takes the root of a rational number through a double
        raise Undefined("a number too large to work with") from None
    except ValueError:  # SymPy refuses the least or the greatest of values that are not real
        return sympy.nan


def is_undefined(expression: Expr) -> bool:
    return bool(expression.has(sympy.nan, sympy.zoo, sympy.I))


def sign_of(number: Expr) -> int:
    if number.is_Rational:
        return int(number.p > 0) - int(number.p < 0)
    if number in (sympy.oo, -sympy.oo):
        return 1 if number > 0 else -1
    if is_undefined(number):
        raise Undefined("the value is not a real number")
    sign = enclosures.sign(number)
    if sign is None:
        raise Undecided("two numbers are too close to tell apart")
    return sign


def rational_bounds(number: Expr, digits: int = 15) -> tuple[Expr, Expr]:
    if number.is_Rational or number.is_infinite:
        return number, number
    ball = enclosures.enclose(number, digits)
    middle, radius = (
        int(m) * sympy.Integer(2) ** int(e) for m, e in (ball.mid().man_exp(), ball.rad().mid().man_exp())
    )
    return middle - 2 * radius, middle + 2 * radius


def symbols_of(atoms: Iterable[Atom]) -> list[Symbol]:
    return sorted({symbol for atom in atoms for symbol in atom.symbols}, key=str)


def components(atoms: Iterable[Atom]) -> list[tuple[Atom, ...]]:
    """The atoms in groups that share no symbol, so that each can be met by itself."""
    users: dict[Symbol, list[Atom]] = {}
    listed = list(dict.fromkeys(atoms))
    for atom in listed:
        for symbol in atom.symbols:
            users.setdefault(symbol, []).append(atom)
    groups, seen = [], set()
    for first in listed:
        group = [] if first in seen else [first]
        seen.add(first)
        for atom in group:
            for symbol in sorted(atom.symbols, key=str):
                new = [other for other in users.pop(symbol, ()) if other not in seen]
                seen.update(new)
                group += new
        groups += [tuple(group)] if group else []
    return groups
