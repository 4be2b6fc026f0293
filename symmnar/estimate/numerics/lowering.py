"""From a SymPy expression to steps of a graph: its value, or its logarithm without underflow."""

from collections.abc import Callable
from functools import reduce

import sympy
from sympy import Expr, S

from symmnar.errors import Undecided
from symmnar.estimate.numerics.functions import FUNCTIONS, LOGARITHMS, frozen, log_abs
from symmnar.estimate.numerics.graph import Graph, Step, Varies
from symmnar.estimate.numerics.quadrature import CHECKS, Axis, standardise
from symmnar.routes.exact.algebra import Indicator
from symmnar.routes.exact.algebra.functions import Sigmoid

_GAMMAS = (sympy.factorial, sympy.binomial, sympy.beta, sympy.RisingFactorial, sympy.FallingFactorial)
_UNBOUNDED = (sympy.exp, sympy.gamma, sympy.Integral, sympy.Sum, *_GAMMAS)  # these are multiplied as logarithms


class Lowering:
    """`meaning` gives the step that a symbol stands for. `depth` counts the integrals around the expression."""

    def __init__(self, graph: Graph, meaning: Callable[[Expr], Step], depth: int = 0) -> None:
        self.graph, self._meaning, self._depth = graph, meaning, depth
        self._values: dict[Expr, Step] = {}

    def value(self, expression: Expr) -> Step:
        if expression not in self._values:
            self._values[expression] = self._value(expression)
        return self._values[expression]

    def _value(self, expression: Expr) -> Step:
        graph = self.graph
        if expression.is_Symbol:
            return self._meaning(expression)
        if expression.is_Number or expression.is_NumberSymbol:
            return graph.number(float(expression))
        if self._depth and (complement := _complement(expression)):
            return graph.multiply(self.value(expression.as_coeff_Add()[0]), self.value(complement))
        if expression.is_Add:
            return graph.add(*map(self.value, expression.args))
        if expression.is_Pow and expression.exp.is_Number:
            return graph.power(self.value(expression.base), float(expression.exp))
        if expression.is_Mul or expression.is_Pow or isinstance(expression, _UNBOUNDED):
            return self._times_exp(*self._scaled(expression))
        if isinstance(expression, sympy.Max | sympy.Min):
            return reduce(lambda a, b: graph.apply(expression.func, a, b), map(self.value, expression.args))
        if expression.func not in FUNCTIONS:
            raise Undecided(f"{expression.func.__name__} cannot be computed over data")
        return graph.apply(expression.func, *map(self.value, expression.args))

    def _times_exp(self, factors: list[Expr | Step], exponent: Step) -> Step:
        graph = self.graph
        gates = [factor for factor in factors if isinstance(factor, Indicator)]
        steps = [item if isinstance(item, Step) else self.value(item) for item in factors if item not in gates]
        product = graph.multiply(*steps, graph.apply(sympy.exp, exponent))
        return reduce(lambda inside, gate: graph.apply("gate", self.value(gate), inside), gates, product)

    def _scaled(self, expression: Expr) -> tuple[list[Expr | Step], Step]:
        """Factors of moderate size, and the logarithm of all the rest."""
        graph = self.graph
        factors: list[Expr | Step] = []
        logs = []
        for factor in sympy.Mul.make_args(expression):
            base, power = (factor.base, factor.exp) if factor.is_Pow else (factor, S.One)
            if isinstance(factor, sympy.exp):
                logs.append(self.value(factor.exp))
            elif isinstance(factor, sympy.Integral | sympy.Sum):
                more, exponent = self._integral(factor)
                factors += more
                logs.append(exponent)
            elif isinstance(base, _GAMMAS):
                logs.append(graph.multiply(self.value(power), self.log(_as_gammas(base))))
            elif isinstance(base, sympy.gamma):
                logs.append(graph.multiply(self.value(power), graph.apply(sympy.loggamma, self.value(base.args[0]))))
            elif not power.is_Number:
                logs.append(self._log_power(base, power))
            else:
                factors.append(factor)
        return factors, graph.add(*logs)

    def _log_power(self, base: Expr, power: Expr) -> Step:
        graph, exponent = self.graph, self.value(power)
        logarithm = self.log(base) if base.is_positive or _complement(base) else self.value(sympy.log(base))
        product = graph.multiply(exponent, logarithm)
        is_fixed = not graph.varies[exponent] & Varies.PARAMETERS
        return graph.apply("gate", exponent, product) if is_fixed else product  # 0^0 is 1

    def _integral(self, whole: Expr) -> tuple[list[Expr | Step], Step]:
        graph, form = self.graph, standardise(whole)
        node, weight = (graph.input(Axis(form.rule, self._depth, part), Varies.NODES) for part in (0, 1))
        inner = Lowering(graph, lambda x: node if x == form.node else self._meaning(x), self._depth + 1)
        factors, exponent = inner._scaled(form.body)
        largest = graph.apply("largest", weight, exponent) if graph.varies[exponent] & Varies.NODES else exponent
        rest = graph.zero if largest == exponent else graph.add(exponent, graph.negative(largest))
        outside, own = self._scaled(form.factor)
        terms = inner._times_exp(factors, rest)
        checks = [graph.apply(CHECKS[form.rule], weight, terms)] if form.rule in CHECKS else []
        return [*outside, graph.apply("total", weight, terms)], graph.add(own, largest, *checks)

    def log(self, expression: Expr) -> Step:
        """The logarithm of an expression that is known not to be negative, though its factors may be."""
        factors, exponent = self._scaled(expression)
        return self.graph.add(exponent, *map(self._log_factor, factors))

    def _log_factor(self, factor: Expr | Step) -> Step:
        graph = self.graph
        if isinstance(factor, Step):
            return graph.apply(log_abs, factor)
        factor = _complement(factor) or factor
        if factor.is_Pow:
            base = self.log(factor.base) if factor.exp.is_Integer else graph.apply(sympy.log, self.value(factor.base))
            return graph.multiply(self.value(factor.exp), base)
        if factor.func in LOGARITHMS:
            return graph.apply(LOGARITHMS[factor.func], self.value(factor.args[0]))
        terms = [self._scaled(term) for term in factor.args] if factor.is_Add else []
        if not terms or any(exponent == graph.zero or _is_gated(factors) for factors, exponent in terms):
            return graph.apply(log_abs, self.value(factor))
        exponents = [exponent for _, exponent in terms]
        largest = graph.apply(frozen, reduce(lambda a, b: graph.apply(sympy.Max, a, b), exponents))
        shares = (self._times_exp(factors, graph.add(exponent, graph.negative(largest))) for factors, exponent in terms)
        return graph.add(largest, graph.apply(log_abs, graph.add(*shares)))


def _is_gated(factors: list[Expr | Step]) -> bool:
    return any(isinstance(factor, Indicator) for factor in factors)


def _complement(expression: Expr) -> Expr | None:
    """expit(-x) for 1 - expit(x) or its negative, and likewise for Phi."""
    constant, rest = expression.as_coeff_Add()
    inner = -rest * constant
    return inner.func(-inner.args[0]) if abs(constant) == 1 and isinstance(inner, Sigmoid) else None


def _as_gammas(expression: Expr) -> Expr:
    if isinstance(expression, sympy.beta):
        a, b = expression.args
        return sympy.gamma(a) * sympy.gamma(b) / sympy.gamma(a + b)
    rewritten = expression.rewrite(sympy.gamma)
    return rewritten.args[0].expr if isinstance(rewritten, sympy.Piecewise) else rewritten
