"""The questions that are put to the second solver."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property

import sympy
from sympy import Expr, Symbol

from symmnar.errors import Disagreement, Undecided
from symmnar.reals.atoms import ANY_SIGN, ZERO, Atom, Conjunction, Signs
from symmnar.reals.smt.refinement import has_solution

Solution = Mapping[Symbol, Expr]


class Constraints:
    """The conditions of a problem as they were stated: all the atoms of one of the alternatives hold.

    Each question is one that the first solver has answered with yes. The answer is True if z3 proves the same, and
    False if it cannot say. If z3 finds a counterexample, one of the two is at fault, and Disagreement is raised.

    >>> from symmnar.reals.atoms import SIGNS
    >>> x = sympy.Symbol("x", real=True)
    >>> negative = Constraints([[Atom(x, SIGNS["<"])]])
    >>> negative.rules_out(Atom(sympy.exp(x) - 1, SIGNS[">"]))
    True
    >>> negative.rules_out(Atom(x**2 - 4, SIGNS["="]))
    Traceback (most recent call last):
    symmnar.errors.Disagreement: the two solvers disagree: the second finds a solution where the first found none
    """

    def __init__(self, alternatives: Iterable[Iterable[Atom]], integers: frozenset[Symbol] = frozenset()) -> None:
        self._alternatives = [tuple(atoms) for atoms in alternatives]
        self._integers = integers

    @cached_property
    def _signs(self) -> list[dict[Expr, Signs]]:
        tables: list[dict[Expr, Signs]] = [{} for _ in self._alternatives]
        for table, atoms in zip(tables, self._alternatives, strict=True):
            for atom in atoms:
                table[atom.expression] = table.get(atom.expression, ANY_SIGN) & atom.signs
        return tables

    def is_empty(self) -> bool:
        return self.rules_out()

    def rules_out(
        self,
        *claim: Atom,
        exceptions: Sequence[Conjunction] = (),
        integers: frozenset[Symbol] = frozenset(),
        cases: Sequence[Solution] = (),
    ) -> bool:
        """Whether the claim's atoms never hold together with the conditions, unless one of the exceptions does.

        If that is too hard as it stands, it is tried with each of the `cases` put in, once they are shown to be all.
        """
        integers |= self._integers

        def is_never(atoms: Conjunction, case: Solution) -> bool:
            spared = [tuple(atom.at(case) for atom in each) for each in exceptions]
            return _is_empty([atom.at(case) for atom in (*claim, *atoms)], integers, spared)

        return all(
            any(_contradicts(atom, signs) for atom in claim)
            or is_never(atoms, {})
            or (any(cases) and self.implies_one_of(cases) and all(is_never(atoms, case) for case in cases))
            for atoms, signs in zip(self._alternatives, self._signs, strict=True)
        )

    def implies_one_of(self, cases: Sequence[Solution]) -> bool:
        """Whether, wherever the conditions hold, the symbols of some case have the values that it gives."""
        if not all(cases):
            return True
        equations = [tuple(Atom(symbol - value, ZERO) for symbol, value in case.items()) for case in cases]
        questions = [[(each,)] for each in equations[0]] if len(cases) == 1 else [equations]
        return all(_is_empty(atoms, self._integers, each) for atoms in self._alternatives for each in questions)

    def check_point(self, values: Solution) -> None:
        """Raise Disagreement if a point breaks the conditions on the symbols that it has. This needs no solver."""

        def is_broken(atom: Atom) -> bool:
            if atom.symbols and values.keys() >= atom.symbols and not atom.expression.has(sympy.Integral, sympy.Sum):
                with suppress(Undecided):
                    return not atom.at(values).holds()
            return False

        if all(any(map(is_broken, atoms)) for atoms in self._alternatives):
            raise Disagreement("the solver gave values of the parameters that are not valid")


def _contradicts(atom: Atom, stated: Mapping[Expr, Signs]) -> bool:
    """Whether the opposite was stated in so many words, as with most bounds. That needs no solver."""
    negated = {-sign for sign in stated.get(-atom.expression, ANY_SIGN)}
    return not atom.signs & stated.get(atom.expression, ANY_SIGN) & negated


def _is_empty(atoms: Sequence[Atom], integers: frozenset[Symbol], exceptions: Sequence[Conjunction]) -> bool:
    found = has_solution(atoms, integers, exceptions)
    if found:
        raise Disagreement("the two solvers disagree: the second finds a solution where the first found none")
    return found is False
