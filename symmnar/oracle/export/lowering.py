"""From a formula to steps that neither overflow nor lose a tail.

Whatever can leave the range of a double is carried as a pair, `size * exp(log)`, and is put together only at the end.
The steps are SymPy expressions in functions that `languages` knows by name.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

import sympy
from sympy import Expr, S, Symbol, oo

from symmnar.errors import Undecided
from symmnar.oracle.stability import gamma_head, with_complements
from symmnar.routes.exact.algebra import Indicator, Known, expit
from symmnar.routes.exact.algebra.binders import standardised
from symmnar.routes.exact.algebra.functions import Sigmoid, betainc, gamma_tail

_TAILS = (Sigmoid, gamma_tail, gamma_head, betainc)  # each has a function for its logarithm
_GAMMAS = (sympy.gamma, sympy.factorial, sympy.binomial, sympy.beta)
_BINDERS = (sympy.Integral, sympy.Sum)


def call(name: str, *arguments: Expr) -> Expr:
    return sympy.Function(name, real=True)(*arguments)


class Scaled(NamedTuple):
    size: Expr
    log: Expr = S.Zero


@dataclass
class Routine:
    """A function to be printed. A step gives one name its value, or two names the parts of an integral or a sum."""

    name: Symbol
    arguments: list[Symbol]
    steps: list[tuple[tuple[Symbol, ...], Expr]] = field(default_factory=list)
    results: tuple[Expr, ...] = ()


def lower(expression: Expr, arguments: list[Symbol], known: Known, *, is_log: bool) -> list[Routine]:
    """The integrands and summands, innermost first, and then `value`."""
    routines: list[Routine] = []
    lowering = _Lowering(Routine(Symbol("value"), arguments), known, routines)
    expression = with_complements(expression)
    lowering.finish(lowering.log(expression) if is_log else lowering.value(expression))
    return routines


class _Lowering:
    def __init__(self, routine: Routine, known: Known, routines: list[Routine]) -> None:
        self._routine, self._known, self._routines = routine, known, routines
        self._names: dict[Expr, Symbol] = {}
        self._totals: dict[Expr, Scaled] = {}

    def finish(self, *results: Expr) -> None:
        self._routine.results = results
        self._routines.append(self._routine)

    def _named(self, expression: Expr, stem: str) -> Expr:
        if not expression.is_Atom and expression not in self._names:
            self._names[expression] = sympy.Dummy(stem, real=True)
            self._routine.steps.append(((self._names[expression],), expression))
        return self._names.get(expression, expression)

    def value(self, expression: Expr) -> Expr:
        gate, rest = self._gated(expression)
        if gate is not None:
            return call("where", gate, self.value(rest), S.Zero)
        if expression.is_Atom:
            return expression
        if _needs_logs(expression) or _is_between(expression):
            size, log = self.scaled(expression)
            return size * sympy.exp(log)
        if (power := _taken_from_one(expression)) is not None:
            return -expression.as_coeff_Add()[0] * call("expm1", self.scaled(power).log)
        if isinstance(expression, sympy.log):
            return self.log(expression.args[0])
        return expression.func(*map(self.value, expression.args))

    def log(self, expression: Expr) -> Expr:
        gate, rest = self._gated(expression)
        if gate is not None:
            return call("where", gate, self.log(rest), -oo)
        factors = sympy.Mul.make_args(expression)
        sums = [factor for factor in factors if factor.is_Add and all(map(self._known.nonnegative, factor.args))]
        mixtures = [total for total in sums if _can_leave_range(total)]
        size, log = self.scaled(sympy.Mul(*(factor for factor in factors if factor not in mixtures)))
        return _plain_log(size) + log + sum(call("logsumexp", *map(self.log, total.args)) for total in mixtures)

    def _gated(self, expression: Expr) -> tuple[Expr | None, Expr]:
        """An indicator is zero whatever it multiplies, so it becomes a condition."""
        factors = sympy.Mul.make_args(expression)
        gates = [factor for factor in factors if isinstance(factor, Indicator)]
        tests = [call(gate.RELATION, *map(self.value, _sides(gate.args[0]))) for gate in gates]
        return call("all", *tests) if gates else None, sympy.Mul(*(factor for factor in factors if factor not in gates))

    def scaled(self, expression: Expr) -> Scaled:
        gate, rest = self._gated(expression)
        if gate is not None:
            size, log = self.scaled(rest)
            return Scaled(call("where", gate, size, S.Zero), call("where", gate, log, -oo))
        if not _can_leave_range(expression):
            return Scaled(self.value(expression))
        if expression.is_Mul:
            return self._product(expression)
        if expression.is_Add:
            return self._sum(expression)
        if expression.is_Pow:
            return self._power(expression.base, expression.exp)
        if isinstance(expression, _BINDERS):
            return self._totals.get(expression) or self._totals.setdefault(expression, self._total(expression))
        if isinstance(expression, (sympy.exp, *_TAILS, *_GAMMAS)):
            return Scaled(S.One, _log_of(expression, [self.value(argument) for argument in expression.args]))
        return Scaled(self.value(expression))

    def _product(self, product: Expr) -> Scaled:
        """A numerator that is also a term of the denominator goes by that term's name, so that it cancels exactly."""
        parts = {factor: self.scaled(factor) for factor in product.args}
        below = [factor for factor in parts if factor.is_Pow and factor.exp.is_negative]
        above = sympy.Add(*(part.log for factor, part in parts.items() if factor not in below))
        log = self._names.get(above, above) + sum(parts[factor].log for factor in below)
        return Scaled(sympy.Mul(*(part.size for part in parts.values())), log)

    def _sum(self, total: Expr) -> Scaled:
        if _is_between(total):
            # Phi(b) - Phi(a) is Phi(-a) - Phi(-b), and the one with the smaller terms keeps its digits.
            upper, lower = sorted(total.args, key=lambda term: term.is_Mul)
            a, b = self.value((-lower).args[0]), self.value(upper.args[0])
            side = self._named(call("where", call("all", call(">", a + b, S.Zero)), S.NegativeOne, S.One), "side")
            terms = [Scaled(sign * side, _log_of(upper, [side * end])) for sign, end in ((1, b), (-1, a))]
        elif (power := _taken_from_one(total)) is not None:
            # exp(u) - 1 is exp(top) (expm1(u - top) - expm1(-top)), and one of those two terms is zero.
            exponent = self._named(self.scaled(power).log, "log")
            top = self._named(call("largest", exponent, S.Zero), "top")
            return Scaled(total.as_coeff_Add()[0] * (call("expm1", -top) - call("expm1", exponent - top)), top)
        else:
            terms = [self.scaled(term) for term in total.args]
        logs = [self._named(term.log, "log") for term in terms]
        top = self._named(call("largest", *dict.fromkeys(logs)), "top") if len({*logs}) > 1 else logs[0]
        return Scaled(
            sympy.Add(*(term.size * sympy.exp(log - top) for term, log in zip(terms, logs, strict=True))), top
        )

    def _power(self, base: Expr, exponent: Expr) -> Scaled:
        if exponent.is_Number:
            size, log = self.scaled(base)
            return Scaled(size**exponent, log * exponent)
        if base.is_negative:
            return Scaled(base ** self.value(exponent))
        if _can_leave_range(base):
            return Scaled(S.One, self.value(exponent) * self.log(base))
        constant, rest = self.value(base).as_coeff_Add()
        name, argument = ("xlog1py", rest) if constant == 1 else ("xlogy", constant + rest)
        return Scaled(S.One, call(name, self.value(exponent), argument))

    def _total(self, binder: Expr) -> Scaled:
        body, x, ends = _for_quadrature(binder, self._known)
        outside, body = with_complements(self._known.refine(body)).as_independent(x, as_Add=False)
        is_sum = isinstance(binder, sympy.Sum)
        arguments = sorted(body.free_symbols - {x}, key=lambda symbol: symbol.name.lower())
        routine = Routine(sympy.Dummy("term" if is_sum else "integrand"), [x, *arguments])
        inner = _Lowering(routine, self._known, self._routines)
        inner.finish(*inner.scaled(body))
        names = sympy.Dummy("size", real=True), sympy.Dummy("log", real=True)
        rule = call("add_up" if is_sum else "integrate_line", routine.name, *map(self.value, ends), *arguments)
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


def _log_of(function: Expr, arguments: list[Expr]) -> Expr:
    if isinstance(function, sympy.exp):
        return arguments[0]
    if isinstance(function, sympy.factorial):
        return call("log_gamma", arguments[0] + 1)
    return call(f"log_{type(function).__name__}", *arguments)


def _plain_log(size: Expr) -> Expr:
    constant, rest = size.as_coeff_Add()
    return call("log1p", rest) if constant == 1 and rest != 0 else sympy.log(size)


def _sides(difference: Expr) -> tuple[Expr, Expr]:
    """`y >= a` reads better than `y - a >= 0`."""
    right = -sympy.Add(*(term for term in sympy.Add.make_args(difference) if term.could_extract_minus_sign()))
    return difference + right, right


def _is_between(total: Expr) -> bool:
    """Whether it is Phi(b) - Phi(a), or the same with expit."""
    if not total.is_Add or len(total.args) != 2:
        return False
    upper, lower = sorted(total.args, key=lambda term: term.is_Mul)
    return isinstance(upper, Sigmoid) and type(-lower) is type(upper)


def _taken_from_one(total: Expr) -> Expr | None:
    """The power in 1 - exp(u) or 1 - (1 - p)^n, or in a multiple of either."""
    constant, term = total.as_coeff_Add()
    power = -term / constant if constant != 0 else S.One
    is_power = power.is_Pow and not power.exp.is_Number and not power.base.is_negative
    return power if is_power or isinstance(power, sympy.exp) else None


def _can_leave_range(expression: Expr) -> bool:
    powers = expression.atoms(sympy.Pow)
    return expression.has(sympy.exp, *_TAILS, *_GAMMAS, *_BINDERS) or not all(part.exp.is_Number for part in powers)


def _needs_logs(expression: Expr) -> bool:
    """Not a product with one such factor, which is no more out of range than the result."""
    if not (expression.is_Mul or expression.is_Pow or isinstance(expression, _BINDERS)):
        return False
    risky = [factor for factor in sympy.Mul.make_args(expression) if _can_leave_range(factor)]
    is_below = any(factor.is_Pow and factor.exp.is_negative for factor in risky)
    return len(risky) > 1 or is_below or any(isinstance(factor, _BINDERS) for factor in risky)
