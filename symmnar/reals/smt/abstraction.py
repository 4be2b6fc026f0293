"""Conditions as rational functions: each other function becomes a variable, with lemmas that its true value meets.

This can only add solutions, so where the abstraction has none, the conditions have none.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from itertools import combinations
from typing import NamedTuple

import sympy
from sympy import Expr, S, Symbol

from symmnar.errors import Undecided, Undefined
from symmnar.reals.atoms import ANY_SIGN, NONZERO, POSITIVE, SIGNS, Atom, Conjunction, put, rational_bounds
from symmnar.routes.exact import algebra

_HIGHEST_POWER = 24
_DIGITS = 30
_MOST_PAIRED = 16  # applications of one function that are compared two by two


class Application(NamedTuple):
    """y = f(x) wherever the guards hold."""

    x: Expr
    y: Expr
    guards: Conjunction = ()


class Abstraction:
    def __init__(self) -> None:
        self.lemmas: list[Conjunction] = []  # the atoms of a lemma never all hold
        self.is_exact = True  # the lemmas leave each new variable only its true value
        self._terms: dict[Expr, tuple[Expr, Conjunction]] = {}
        self._count = 0
        self._compared: list[Expr] = []
        self._exp: list[Application] = []  # log, expit and tanh are written through exp
        self._phi: list[Application] = []  # and qnorm and erf through Phi

    def conjunction(self, atoms: Conjunction) -> Conjunction:
        """The atoms in the new variables, with what must hold for them to have values."""
        found: list[Atom] = []
        for atom in atoms:
            term, needs = self._term(atom.expression)
            self._compared.append(term)
            found += [Atom(term, atom.signs), *needs]
        return tuple(dict.fromkeys(found))

    def _variable(self) -> Symbol:
        self._count += 1
        return Symbol(f"#{self._count}", real=True)

    def _term(self, expression: Expr) -> tuple[Expr, Conjunction]:
        if expression.is_Rational or expression.is_Symbol:
            return expression, ()
        if expression not in self._terms:
            is_rational = expression.is_Add or expression.is_Mul or (expression.is_Pow and expression.exp.is_Integer)
            is_known = is_rational or _is_root(expression) or isinstance(expression, _KNOWN)
            parts = [self._term(part) for part in expression.args] if is_known else []
            arguments, needs = tuple(term for term, _ in parts), [need for _, own in parts for need in own]
            if is_rational:
                term = expression if arguments == expression.args else expression.func(*arguments)
            else:
                term = self._function(expression, arguments, needs)
            self._terms[expression] = term, tuple(dict.fromkeys(needs))
        return self._terms[expression]

    def _function(self, expression: Expr, arguments: tuple[Expr, ...], needs: list[Atom]) -> Expr:
        """What stands for a function of the arguments. Its domain is added to `needs`."""
        if _is_root(expression) and expression.exp.p != 1:
            root, own = self._term(sympy.Pow(expression.base, S.One / expression.exp.q, evaluate=False))
            needs += own
            return root**expression.exp.p
        y, x = self._variable(), arguments[0] if arguments else S.One
        needs += [Atom(argument, ANY_SIGN) for argument in arguments if argument.free_symbols]
        if _is_root(expression):
            inside = Atom(x, SIGNS[">="])
            self.lemmas += [(Atom(y, SIGNS["<"]),), (inside, Atom(y**expression.exp.q - x, NONZERO))]
            needs += [] if expression.exp.q % 2 else [inside]
            self.is_exact &= not expression.exp.q % 2
        elif isinstance(expression, sympy.Abs | sympy.Max | sympy.Min):
            options = (x, -x) if isinstance(expression, sympy.Abs) else arguments
            beyond = SIGNS[">" if isinstance(expression, sympy.Min) else "<"]
            self.lemmas += [(Atom(y - option, beyond),) for option in options]
            self.lemmas.append(tuple(Atom(y - option, NONZERO) for option in options))
        elif isinstance(expression, algebra.Indicator | sympy.sign):
            for sign in (-1, 0, 1):
                value = sign if isinstance(expression, sympy.sign) else int(sign in expression.SIGNS)
                self.lemmas.append((Atom(x, frozenset({sign})), Atom(y - value, NONZERO)))
        else:
            self.is_exact = False
            self._transcendental(expression, x, y, needs)
        return y

    def _transcendental(self, expression: Expr, x: Expr, y: Symbol, needs: list[Atom]) -> None:
        if isinstance(expression, sympy.exp) or expression is S.Exp1:
            self._within(y, 0, None)
            self._exp.append(Application(x, y))
        elif isinstance(expression, sympy.log):
            needs.append(Atom(x, POSITIVE))
            self._exp.append(Application(y, x, (Atom(x, POSITIVE),)))
        elif isinstance(expression, algebra.expit):
            self._within(y, 0, 1)
            self._exp.append(Application(x, y / (1 - y)))
        elif isinstance(expression, sympy.tanh):
            self._within(y, -1, 1)
            self._exp.append(Application(2 * x, (1 + y) / (1 - y)))
        elif isinstance(expression, algebra.Phi):
            self._within(y, 0, 1)
            self._phi.append(Application(x, y))
        elif isinstance(expression, sympy.erf):
            self._within(y, -1, 1)
            self._phi.append(Application(self._term(sympy.sqrt(2))[0] * x, (1 + y) / 2))
        elif isinstance(expression, algebra.qnorm):
            needs += (guards := (Atom(x, POSITIVE), Atom(1 - x, POSITIVE)))
            self._phi.append(Application(y, x, guards))
        elif isinstance(expression, sympy.CRootOf):
            self.lemmas.append((Atom(expression.poly.as_expr(y), NONZERO),))
        if expression.is_number:
            with suppress(Undecided, Undefined):
                low, high = rational_bounds(expression, _DIGITS)
                self.lemmas += [(Atom(y - low, SIGNS["<"]),), (Atom(y - high, POSITIVE),)]

    def _within(self, y: Symbol, low: int, high: int | None) -> None:
        self.lemmas.append((Atom(y - low, SIGNS["<="]),))
        self.lemmas += [] if high is None else [(Atom(y - high, SIGNS[">="]),)]

    def relations(self) -> Iterator[Conjunction]:
        """Lemmas that tie applications together. They make a problem harder, so each is used only once it is broken."""
        yield from self._products()
        mirrored = [Application(-x, 1 - y, guards) for x, y, guards in self._phi]
        for applied, at_zero in ((self._exp, S.One), ([*self._phi, *mirrored], S.Half)):
            for x, y, guards in applied:
                yield from _same_sign(x, y - at_zero, guards)
            for first, second in combinations(applied[:_MOST_PAIRED], 2):
                yield from _same_sign(first.x - second.x, first.y - second.y, first.guards + second.guards)

    def _products(self) -> Iterator[Conjunction]:
        """exp turns a sum into a product, so each term of an argument gets an exponential of its own."""
        applied = list(self._exp)
        weights: dict[Expr, list[Expr]] = {}
        for each in applied:
            for term, weight in _weights(each.x).items():
                weights.setdefault(term, []).append(weight)
        units = {term: abs(sympy.gcd(found)) for term, found in weights.items()}
        bases = {term: self._exponential(unit * term) for term, unit in units.items()}

        def exponential(form: Expr) -> Iterator[Application]:
            """exp(form) as a product of the bases, unless that needs a root or a high power."""
            powers = {term: weight / units[term] for term, weight in _weights(form).items()}
            if all(power.is_Integer and abs(power) <= _HIGHEST_POWER for power in powers.values()):
                product = sympy.Mul(*(bases[term].y ** power for term, power in powers.items()))
                yield Application(form, product, tuple(guard for term in powers for guard in bases[term].guards))

        for x, y, guards in applied:
            yield from ((*guards, *each.guards, Atom(each.y - y, NONZERO)) for each in exponential(x))
        for form in self._compared:
            own = form.as_coefficients_dict()
            if form != 0 and own.keys() <= units.keys():
                for x, y, guards in exponential(form / abs(sympy.gcd([own[term] / units[term] for term in own]))):
                    yield from _same_sign(x, y - 1, guards)

    def _exponential(self, x: Expr) -> Application:
        if not (found := next((each for each in self._exp if each.x == x), None)):
            self._exp.append(found := Application(x, self._variable()))
            self._within(found.y, 0, None)
        return found

    def enclosures(self, values: Mapping[Symbol, Expr]) -> Iterator[Conjunction]:
        """Lemmas from the true values of each increasing function near a solution of the abstraction."""
        for applied, function, inverse in ((self._exp, sympy.exp, sympy.log), (self._phi, algebra.Phi, algebra.qnorm)):
            for x, y, guards in applied:
                yield from _enclosed(x, y, function, guards, values)
                yield from _enclosed(y, x, inverse, guards, values)


_KNOWN = (
    *(sympy.exp, sympy.log, sympy.tanh, sympy.erf, algebra.expit, algebra.Phi, algebra.qnorm),
    *(sympy.Abs, sympy.Max, sympy.Min, sympy.sign, algebra.Indicator),
)


def _is_root(expression: Expr) -> bool:
    return bool(expression.is_Pow and expression.exp.is_Rational and 1 < expression.exp.q <= _HIGHEST_POWER)


def _weights(form: Expr) -> dict[Expr, Expr]:
    return {term: weight for term, weight in sympy.expand(form).as_coefficients_dict().items() if weight}


def _same_sign(first: Expr, second: Expr, guards: Conjunction) -> Iterator[Conjunction]:
    for sign in (-1, 0, 1):
        yield *guards, Atom(first, frozenset({sign})), Atom(second, ANY_SIGN - {sign})


def _enclosed(
    x: Expr, y: Expr, function: Callable[[Expr], Expr], guards: Conjunction, values: Mapping[Symbol, Expr]
) -> Iterator[Conjunction]:
    at = put(x, values)
    if at.is_Rational and (abs(at) < 1000 or function is sympy.log):
        with suppress(Undecided, Undefined):
            if (image := function(at)).is_real is not False and not image.has(sympy.oo, -sympy.oo, sympy.zoo):
                low, high = rational_bounds(image, _DIGITS)
                yield *guards, Atom(x - at, SIGNS[">="]), Atom(y - low, SIGNS["<"])
                yield *guards, Atom(x - at, SIGNS["<="]), Atom(y - high, POSITIVE)
