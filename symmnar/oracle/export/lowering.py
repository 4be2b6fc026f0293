"""From a formula to routines, by the rules of `symmnar.stable`.

The steps of a routine are SymPy expressions in functions that `languages` knows by name.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import sympy
from sympy import Expr, S, Symbol

from symmnar.errors import Undecided
from symmnar.routes.exact.algebra import Known, expit
from symmnar.routes.exact.algebra.binders import standardised
from symmnar.stable import GAMMA_RATIOS, TAILS, Scaled, StableRewriter, with_complements

_TIMES_LOG = {"log": "xlogy", "log1p": "xlog1py"}


def call(name: str, *arguments: Expr) -> Expr:
    return sympy.Function(name, real=True)(*arguments)


@dataclass
class Routine:
    """A function to be printed. A step gives one name its value, or two names the parts of an integral or a sum."""

    name: Symbol
    arguments: list[Symbol]
    steps: list[tuple[tuple[Symbol, ...], Expr]] = field(default_factory=list)
    results: tuple[Expr, ...] = ()
    is_long: bool = False  # it works on numbers with many digits, and not on doubles


def lower(expression: Expr, arguments: list[Symbol], known: Known, *, is_log: bool) -> list[Routine]:
    """The integrands and summands, innermost first, and then `in_doubles`."""
    routines: list[Routine] = []
    builder = _RoutineBuilder(Routine(Symbol("in_doubles"), arguments), known, routines)
    builder.finish(builder.log(expression) if is_log else builder.value(expression))
    return routines


def lower_conditions(indicators: Sequence[Expr], arguments: list[Symbol], known: Known) -> Routine:
    routine = Routine(Symbol("is_valid"), arguments)
    routine.results = (conjunction(indicators, _RoutineBuilder(routine, known, []).value),)
    return routine


def conjunction(indicators: Sequence[Expr], value: Callable[[Expr], Expr]) -> Expr:
    return call("all", *(call(item.RELATION, *map(value, _sides(item.args[0]))) for item in indicators))


class _RoutineBuilder(StableRewriter[Expr]):
    IS_THOROUGH = True
    LOGARITHMS = TAILS

    def __init__(self, routine: Routine, known: Known, routines: list[Routine]) -> None:
        self._routine, self._known, self._routines = routine, known, routines
        self._names: dict[Expr, Symbol] = {}
        super().__init__()

    def finish(self, *results: Expr) -> None:
        self._routine.results = results
        self._routines.append(self._routine)

    def atom(self, atom: Expr) -> Expr:
        return atom

    def apply(self, function: Any, *arguments: Expr) -> Expr:
        if function in GAMMA_RATIOS and function is not sympy.gamma:
            above, below = GAMMA_RATIOS[function](*arguments)
            return sympy.exp(sum(call("log_gamma", x) for x in above) - sum(call("log_gamma", x) for x in below))
        if function is sympy.ceiling:
            return -call("floor", -arguments[0])
        if function is sympy.harmonic:
            return sympy.polygamma(0, arguments[0] + 1) + S.EulerGamma
        return call("log_gamma", *arguments) if function is sympy.loggamma else function(*arguments)

    def add(self, *terms: Expr) -> Expr:
        """A sum that has a name goes by it, so that it cancels exactly against that name."""
        total = sympy.Add(*terms)
        return self._names.get(total, total)

    def call(self, name: str, *arguments: Expr) -> Expr:
        return S.Zero if name == "log" and arguments[0] == 1 else call(name, *arguments)

    def where(self, indicators: Sequence[Expr], inside: Expr, outside: Expr) -> Expr:
        return call("where", conjunction(indicators, self.value), inside, outside)

    def largest(self, *logs: Expr) -> Expr:
        return call("largest", *logs)

    def times_log(self, weight: Expr, logarithm: Expr) -> Expr:
        name = _TIMES_LOG.get(type(logarithm).__name__)
        return call(name, weight, *logarithm.args) if name else weight * logarithm

    def named(self, item: Expr, stem: str) -> Expr:
        if not item.is_Atom and item not in self._names:
            self._names[item] = sympy.Dummy(stem, real=True)
            self._routine.steps.append(((self._names[item],), item))
        return self._names.get(item, item)

    def is_mixture(self, total: Expr) -> bool:
        return all(map(self._known.nonnegative, total.args))

    def total(self, binder: Expr) -> Scaled[Expr]:
        body, x, ends = _for_quadrature(binder, self._known)
        outside, body = with_complements(self._known.refine(body)).as_independent(x, as_Add=False)
        is_sum = isinstance(binder, sympy.Sum)
        arguments = sorted(body.free_symbols - {x}, key=lambda symbol: symbol.name.lower())
        routine = Routine(sympy.Dummy("term" if is_sum else "integrand"), [x, *arguments])
        inner = _RoutineBuilder(routine, self._known, self._routines)
        inner.finish(*inner.scaled(body))
        names = sympy.Dummy("size", real=True), sympy.Dummy("log", real=True)
        rule = call("sum" if is_sum else "integral", routine.name, *map(self.value, ends), *arguments)
        self._routine.steps.append((names, rule))
        size, log = self.scaled(outside)
        return Scaled(size * names[0], log + names[1])


def _for_quadrature(binder: Expr, known: Known) -> tuple[Expr, Symbol, tuple[Expr, ...]]:
    """A sum with its limits, or an integral moved to the whole line, where it has no singular end."""
    *inner, (old, *ends) = binder.limits
    if len(ends) != 2 or (isinstance(binder, sympy.Sum) and ends[0].is_infinite):
        raise Undecided("an antiderivative, or a sum with no first term, cannot be exported")
    if isinstance(binder, sympy.Sum):
        body, k = binder.func(binder.function, *inner) if inner else binder.function, sympy.Dummy("j", real=True)
        return body.xreplace({old: k}), k, tuple(ends)
    (body, t, (lower, upper)), z = standardised(binder, known), sympy.Dummy("z", real=True)
    if lower.is_infinite:
        return body.xreplace({t: z}), z, ()
    if upper.is_infinite:
        return body.xreplace({t: sympy.exp(z)}) * sympy.exp(z), z, ()
    return body.xreplace({t: expit(z)}) * expit(z) * expit(-z), z, ()


def _sides(difference: Expr) -> tuple[Expr, Expr]:
    """`y >= a` reads better than `y - a >= 0`."""
    right = -sympy.Add(*(term for term in sympy.Add.make_args(difference) if term.could_extract_minus_sign()))
    return difference + right, right
