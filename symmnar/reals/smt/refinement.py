"""Whether sign conditions have a solution, by z3 on an abstraction that is refined with lemmas."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache

import sympy
from sympy import Expr, Symbol

from symmnar.errors import Undecided
from symmnar.reals.atoms import ANY_SIGN, POSITIVE, SIGNS, Atom, Conjunction, components, is_undefined, symbols_of
from symmnar.reals.smt.abstraction import Abstraction

_ROUNDS = 12


def has_solution(
    atoms: Sequence[Atom], integers: frozenset[Symbol] = frozenset(), excluded: Sequence[Conjunction] = ()
) -> bool | None:
    """Whether the atoms hold at some point where none of the `excluded` conjunctions does. None if z3 cannot say."""
    answer: bool | None = True
    for atom in atoms:
        try:
            if is_undefined(atom.expression) or not (atom.symbols or atom.holds()):
                return False
        except Undecided:
            answer = None
    excluded = tuple(each for each in excluded if not any(is_undefined(atom.expression) for atom in each))
    # One more atom, which is never asserted, keeps all that the exclusions mention in one group, and that one first.
    link = Atom(sympy.Tuple(*symbols_of(atom for each in excluded for atom in each)), ANY_SIGN)
    for group in components([*([link] if excluded else []), *(atom for atom in atoms if atom.symbols)]):
        found = _solved(tuple(atom for atom in group if atom != link), integers, excluded if link in group else ())
        if found is False:
            return False
        answer = answer and found
    return answer


@lru_cache(maxsize=4096)
def _solved(atoms: Conjunction, integers: frozenset[Symbol], excluded: tuple[Conjunction, ...]) -> bool | None:
    with suppress(Undecided):
        return _refine(atoms, integers, excluded)
    return None


def _refine(atoms: Conjunction, integers: frozenset[Symbol], excluded: tuple[Conjunction, ...]) -> bool:
    """Solve the abstraction, add the lemmas that its solution breaks, and repeat."""
    from symmnar.reals.smt.encoding import SmtQuery  # z3 loads only if needed

    abstraction, query = Abstraction(), SmtQuery()
    query.require(abstraction.conjunction(atoms))
    for each in excluded:
        query.exclude(abstraction.conjunction(each))
    relations = list(abstraction.relations())
    lemmas = abstraction.lemmas
    for _ in range(_ROUNDS):
        for lemma in lemmas:
            query.exclude(lemma)
        if (values := query.solve()) is None:
            return False
        lemmas = list(_fractional(values, integers))
        if not lemmas and (abstraction.is_exact or _is_solution(atoms, excluded, values)):
            return True
        lemmas = (
            lemmas or list(filter(query.holds, relations)) or list(filter(query.holds, abstraction.enclosures(values)))
        )
        if not lemmas:
            break
    raise Undecided("the second solver could not settle the conditions on the parameters")


def _fractional(values: Mapping[Symbol, Expr], integers: frozenset[Symbol]) -> Iterator[Conjunction]:
    for symbol, value in values.items():
        if symbol in integers and not value.is_Integer:
            yield Atom(symbol - sympy.floor(value), POSITIVE), Atom(symbol - sympy.ceiling(value), SIGNS["<"])


def _is_solution(atoms: Conjunction, excluded: Sequence[Conjunction], values: Mapping[Symbol, Expr]) -> bool:
    def holds(conjunction: Conjunction) -> bool:
        return all(
            atom.at({symbol: values.get(symbol, sympy.S.Zero) for symbol in atom.symbols}).holds()
            for atom in conjunction
        )

    is_cheap = not any(atom.expression.has(sympy.Integral, sympy.Sum) for atom in atoms)
    with suppress(Undecided):
        return is_cheap and holds(atoms) and not any(map(holds, excluded))
    return False
