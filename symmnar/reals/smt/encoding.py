"""Sign conditions on rational functions, put to z3. This is the only module that imports it."""

from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any

import sympy
import z3
from sympy import Expr, Symbol

from symmnar.errors import Undecided
from symmnar.reals.atoms import Atom

# Work is counted in z3's own steps, not in seconds, so that verdicts do not vary with the machine. A method or an
# order of variables that suits a problem solves it at once, so several get a short turn before any gets a long one.
ATTEMPTS = (
    ("nlsat", 0, 30_000),
    ("smt", 0, 30_000),
    *(("nlsat", seed, 30_000) for seed in range(1, 7)),
    ("smt", 1, 300_000),
    ("nlsat", 0, 300_000),
)
_DIGITS = 40

Term = Any  # z3 has no types
Quotient = tuple[Term, Counter[Expr]]  # a numerator, and the powers of the expressions whose numerators divide it


class SmtQuery:
    """Each has a context of its own, so that its answer does not depend on what was asked before."""

    def __init__(self) -> None:
        self._context = z3.Context()
        self._asserted: list[Term] = []
        self._variables: dict[Symbol, Term] = {}
        self._quotients: dict[Expr, Quotient] = {}
        self._atoms: dict[Atom, Term] = {}
        self._model: Any = None
        self._attempts = list(ATTEMPTS)  # one that has failed is not made again, since conditions are only added

    def require(self, atoms: Iterable[Atom]) -> None:
        self._asserted += map(self._atom, atoms)

    def exclude(self, atoms: Iterable[Atom]) -> None:
        """Require that they do not all hold."""
        self._asserted.append(z3.Not(self._all(atoms)))

    def solve(self) -> dict[Symbol, Expr] | None:
        """A solution, with irrational values rounded, or None if there is none. Otherwise it raises Undecided."""
        while self._attempts:
            method, seed, steps = self._attempts[0]
            solver = self._solver(method, seed)
            solver.set(rlimit=steps, ctrl_c=False)
            solver.add(self._asserted)
            answer = solver.check()
            if answer == z3.unsat:
                return None
            if answer == z3.sat:
                self._model = solver.model()
                return {symbol: self._value(variable) for symbol, variable in self._variables.items()}
            del self._attempts[0]
        raise Undecided("the second solver could not settle the conditions on the parameters")

    def holds(self, atoms: Iterable[Atom]) -> bool:
        """Whether they all hold at the last solution."""
        return all(z3.is_true(self._model.eval(self._atom(atom), model_completion=True)) for atom in atoms)

    def _solver(self, method: str, seed: int) -> Any:
        """Not z3's default for these problems, which changes method by the clock."""
        context = self._context
        if method == "smt":
            last = z3.With("smt", random_seed=seed, ctx=context)
        else:
            last = z3.With("qfnra-nlsat", seed=seed, shuffle_vars=seed > 0, ctx=context)
        return z3.Then("simplify", "propagate-values", "solve-eqs", last, ctx=context).solver()

    def _value(self, variable: Term) -> Expr:
        value = self._model.eval(variable, model_completion=True)
        value = value.approx(_DIGITS) if z3.is_algebraic_value(value) else value
        return sympy.Rational(value.numerator_as_long(), value.denominator_as_long())

    def _all(self, atoms: Iterable[Atom]) -> Term:
        return z3.And(*map(self._atom, atoms), self._context)

    def _atom(self, atom: Atom) -> Term:
        if atom not in self._atoms:
            top, below = self._quotient(atom.expression)
            if (1 in atom.signs) != (-1 in atom.signs):
                top = self._product(top, Counter({base: power % 2 for base, power in below.items()}))
            divisors = dict.fromkeys(_divisors(atom.expression))
            defined = (self._quotient(base)[0] != 0 for base in divisors)
            self._atoms[atom] = z3.And(_COMPARISONS[tuple(sorted(atom.signs))](top), *defined, self._context)
        return self._atoms[atom]

    def _product(self, first: Term, powers: Counter[Expr]) -> Term:
        factors = [self._quotient(base)[0] for base in powers.elements()]
        return z3.Product(first, *factors) if factors else first

    def _quotient(self, expression: Expr) -> Quotient:
        if expression not in self._quotients:
            self._quotients[expression] = self._converted(expression)
        return self._quotients[expression]

    def _converted(self, expression: Expr) -> Quotient:
        if expression.is_Rational:
            return z3.RealVal(f"{expression.p}/{expression.q}", self._context), Counter()
        if expression.is_Symbol:
            self._variables[expression] = z3.Real(f"x{len(self._variables)}", self._context)
            return self._variables[expression], Counter()
        if expression.is_Pow:
            (top, below), power = self._quotient(expression.base), int(expression.exp)
            if abs(power) > 1000:
                raise Undecided("a power is too high for the second solver")
            if power < 0:
                top, below = self._product(self._quotient(sympy.S.One)[0], below), Counter([expression.base])
            return z3.Product([top] * abs(power)), Counter({base: n * abs(power) for base, n in below.items()})
        parts = [self._quotient(part) for part in expression.args]
        common: Counter[Expr] = Counter()
        for _, below in parts:
            common = common + below if expression.is_Mul else common | below
        if expression.is_Mul:
            return z3.Product([top for top, _ in parts]), common
        return z3.Sum([self._product(top, common - below) for top, below in parts]), common


def _divisors(expression: Expr) -> Iterable[Expr]:
    return (part.base for part in sympy.preorder_traversal(expression) if part.is_Pow and part.exp.is_negative)


_COMPARISONS: dict[tuple[int, ...], Callable[[Term], Term]] = {
    (): lambda term: term != term,
    (-1,): lambda term: term < 0,
    (0,): lambda term: term == 0,
    (1,): lambda term: term > 0,
    (-1, 0): lambda term: term <= 0,
    (-1, 1): lambda term: term != 0,
    (0, 1): lambda term: term >= 0,
    (-1, 0, 1): lambda term: term == term,
}
