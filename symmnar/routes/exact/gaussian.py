"""Jointly normal variables, integrated out by mean and covariance algebra.

A linear form that the integrand uses in any way but polynomially is *exposed*: the law is conditioned on its taking
the value t, and t is left for the general integrator. So the integral that remains has as few dimensions as it can.
"""

from collections.abc import Callable, Iterator, Sequence, Set
from functools import cache
from typing import Any, NamedTuple

import sympy
from flint import fmpq
from sympy import Expr, S

from symmnar.errors import LimitError, Undefined
from symmnar.routes.exact import squares
from symmnar.routes.exact.algebra import Field, Known
from symmnar.routes.exact.algebra.field import coefficients, to_fmpq
from symmnar.routes.exact.algebra.functions import Sigmoid
from symmnar.routes.exact.algebra.readable import readable, square_root
from symmnar.routes.exact.algebra.symbols import POSITIVE
from symmnar.routes.exact.pieces import WIDTH, Point

Scalar = Any  # an fmpq, or a Ratio
Form = dict[Expr, Expr]  # the slope on each normal variable, and under the key 1 the constant


class Normal(NamedTuple):
    variables: tuple[Expr, ...]
    means: tuple[Expr, ...]
    covariance: tuple[tuple[Expr, ...], ...]


def integrate_normals(body: Expr, laws: Sequence[Normal], known: Known) -> tuple[Expr, list[Expr], Known]:
    """What is left of the body, the exposed variables that it must still be integrated over, and the facts learnt."""
    if not laws:
        return body, [], known
    state = _Gaussian({x for law in laws for x in law.variables}, known)
    turn = {x: position for position, law in enumerate(laws) for x in law.variables}
    points: dict[int, list[Form]] = {}
    rest, last_use = [], dict(turn)
    for position, law in enumerate(laws):
        last_use.update(dict.fromkeys(sympy.Tuple(law.means, law.covariance).free_symbols & turn.keys(), position))
    for part in sympy.Mul.make_args(body):
        form = state.fixed_form(part.args[0]) if isinstance(part, Point) else None
        used = part.free_symbols & turn.keys()
        position = max(turn[x] for x in used) if form and used else len(laws)
        last_use.update({x: max(position, last_use[x]) for x in used})
        if form and used:
            points.setdefault(position, []).append(form)
        else:
            rest.append(part)
    for position, law in enumerate(laws):  # as in a Kalman filter, a chain never holds more than a few variables
        state.add(law)
        rest += [state.pin(form) for form in points.get(position, ())]
        state.forget([x for x in state.means if last_use[x] <= position])
    if pooled := state.through_squares(sympy.Mul(*rest)):
        return pooled.body * state.density(), [pooled.total, *state.exposed], state.known
    # In the model's own order, each exposed variable of a Markov chain depends on the one before alone.
    rest.sort(key=lambda part: max((turn.get(x, -1) for x in part.free_symbols), default=-1))
    for x in sorted(_chained(rest, turn.keys()), key=lambda x: (turn[x], x.name)):
        state.settled(x)
    reduced = [state.polynomial(part) for part in rest]
    random = [part for part in reduced if state.involves(part)]
    fixed = [part for part in reduced if not state.involves(part)]
    return sympy.Mul(state.expectation(sympy.Mul(*random)), *fixed, state.density()), state.exposed, state.known


def _chained(parts: list[Expr], variables: Set[Expr]) -> set[Expr]:
    """The variables of a run of steps such as expit(Y2 - Y1) expit(Y3 - Y2) ...

    Exposing these instead of the steps' own forms costs a dimension, but each integral then depends on one other.
    """
    steps = [part.free_symbols & variables for part in parts if part.has(Sigmoid)]
    used = {x for step in steps for x in step}
    return used if len(steps) > 2 and len(used) <= len(steps) + 1 and max(map(len, steps)) == 2 else set()


class _Gaussian:
    def __init__(self, variables: set[Expr], known: Known) -> None:
        self.variables, self.known, self.field = variables, known, Field()
        self.means: dict[Expr, Scalar] = {}
        self.covariances: dict[Expr, dict[Expr, Scalar]] = {}  # absent entries are zero
        self.exposed: list[Expr] = []
        self._misses: list[tuple[Scalar, Scalar]] = []  # at each conditioning: distance from the mean, and variance

    def involves(self, expression: Expr) -> bool:
        return not self.variables.isdisjoint(expression.free_symbols)

    def _scalar(self, expression: Expr) -> Scalar:
        return to_fmpq(expression) if expression.is_Rational else self.field.convert(expression)

    def form(self, expression: Expr) -> Form | None:
        """The expression as a linear form, if it is one."""
        if expression in self.variables:
            return {expression: S.One}
        if not self.involves(expression):
            return {S.One: expression}
        if expression.is_Mul:
            random = [part for part in expression.args if self.involves(part)]
            inner = self.form(random[0]) if len(random) == 1 else None
            scale = sympy.Mul(*(part for part in expression.args if part is not random[0]))
            return inner and {x: scale * slope for x, slope in inner.items()}
        total: Form = {}
        for term in expression.args if expression.is_Add else ():
            if (inner := self.form(term)) is None:
                return None
            total.update({x: total.get(x, S.Zero) + slope for x, slope in inner.items()})
        return total or None

    def fixed_form(self, expression: Expr) -> Form | None:
        """A linear form whose slopes are not random, so that it is either degenerate or not."""
        form = self.form(expression)
        return None if not form or any(slope.has(sympy.Dummy) for x, slope in form.items() if x != 1) else form

    def _mean(self, form: Form) -> Scalar:
        return sum((self._scalar(slope) * self.means.get(x, 1) for x, slope in form.items()), fmpq(0))

    def _links(self, form: Form) -> dict[Expr, Scalar]:
        """The covariance of the form with each variable."""
        links: dict[Expr, Scalar] = {}
        for x, slope in form.items():
            weight = self._scalar(slope)
            for y, covariance in self.covariances.get(x, {}).items():
                links[y] = links[y] + weight * covariance if y in links else weight * covariance
        return links

    def _covariance(self, form: Form, links: dict[Expr, Scalar]) -> Scalar:
        return sum((self._scalar(slope) * links[x] for x, slope in form.items() if x in links), fmpq(0))

    def add(self, law: Normal) -> None:
        noise = [[self._scalar(self.settled(entry)) for entry in row] for row in law.covariance]
        means = [mean if self.form(mean) else self._linearised(mean) for mean in law.means]
        forms = [self.form(mean) or {} for mean in means]
        links = [self._links(form) for form in forms]
        for i, x in enumerate(law.variables):
            if isinstance(noise[i][i], fmpq) and noise[i][i] < 0:
                raise Undefined("a normal law with a negative variance")
            self.means[x] = self._mean(forms[i])
            own = {y: noise[i][j] + self._covariance(forms[j], links[i]) for j, y in enumerate(law.variables)}
            self.covariances[x] = {y: value for y, value in (links[i] | own).items() if value}
            for y, value in links[i].items():
                self.covariances[y][x] = value

    def _linearised(self, mean: Expr) -> Expr:
        return sympy.Add(*(term if self.form(term) else self.settled(term) for term in sympy.Add.make_args(mean)))

    def forget(self, variables: list[Expr]) -> None:
        for x in variables:
            del self.means[x], self.covariances[x]
        for row in self.covariances.values():
            for x in variables:
                row.pop(x, None)

    def _condition(self, form: Form, value: Callable[[], Expr]) -> bool:
        """Condition on the form's taking a value, unless it is a constant already."""
        links = self._links(form)
        variance = self._covariance(form, links)
        if not variance:
            return False
        miss = self._scalar(value()) - self._mean(form)
        self._misses.append((miss, variance))
        for x, link in links.items():
            gain, row = link / variance, self.covariances[x]
            self.means[x] += gain * miss
            for y, other in links.items():
                row[y] = row.get(y, 0) - gain * other
        return True

    def pin(self, form: Form) -> Expr:
        """Condition on the form's being zero, and return what takes the place of that Point."""
        return WIDTH if self._condition(form, lambda: S.Zero) else Point(readable(self.field, self._mean(form)))

    def _fresh(self) -> Expr:
        self.exposed.append(sympy.Dummy("t", real=True))
        return self.exposed[-1]

    def through_squares(self, body: Expr) -> squares.Pooled | None:
        used = [x for x in self.means if body.has(x)]
        if not 1 < len(used) <= squares.MOST_VARIABLES or body.has(sympy.Integral, sympy.Sum):
            return None
        if body.is_polynomial(*used) or not any(part.exp == 2 and part.has(*used) for part in body.atoms(sympy.Pow)):
            return None
        covariance = [[self.field.express(self.covariances[x].get(y, fmpq(0))) for y in used] for x in used]
        means = {x: self.field.express(self.means[x]) for x in used}
        return squares.through_squares(body, means, sympy.Matrix(covariance), self.known)

    def settled(self, expression: Expr) -> Expr:
        """Expose every linear form in the expression, which is then free of normal variables."""
        if not self.involves(expression):
            return expression
        if isinstance(expression, sympy.Integral | sympy.Sum):
            inside = sorted(expression.free_symbols & self.variables, key=sympy.default_sort_key)
            return expression.xreplace({x: self.settled(x) for x in inside})
        form = self.fixed_form(expression)
        if form is None:
            return expression.func(*map(self.settled, expression.args))
        # A common slope is left out of what is exposed, which would have no density where that slope is 0.
        slopes = {x: slope for x, slope in form.items() if x != 1 and self.covariances[x].get(x)}
        scales = {slope.as_coeff_Mul()[1] for slope in slopes.values()}
        if len(scales) == 1:
            slopes = {x: slope.as_coeff_Mul()[0] if len(slopes) > 1 else S.One for x, slope in slopes.items()}
        self._condition(slopes, self._fresh)
        return self.field.express(self._mean(form))

    def polynomial(self, expression: Expr) -> Expr:
        """Expose as little as leaves the expression a polynomial in the normal variables."""
        if expression.is_Atom or not self.involves(expression):
            return expression
        if _is_polynomial_step(expression):
            return expression.func(*map(self.polynomial, expression.args))
        return self.settled(expression)

    def expectation(self, polynomial: Expr) -> Expr:
        """By Stein's identity, E[x g] = E[x] E[g] + sum of Cov(x, y) E[dg/dy]."""
        names: dict[Expr, Expr] = {}
        polynomial = self._abbreviated(polynomial, names)
        forms = [self.form(expression) or {} for expression in names]
        means = [self._mean(form) for form in forms]
        covariances = [[self._covariance(form, links) for form in forms] for links in map(self._links, forms)]

        @cache
        def moment(indices: tuple[int, ...]) -> Scalar:
            if not indices:
                return fmpq(1)
            first, *rest = indices
            total = means[first] * moment(tuple(rest))
            for other in dict.fromkeys(rest):
                fewer = list(rest)
                fewer.remove(other)
                total += rest.count(other) * covariances[first][other] * moment(tuple(fewer))
            return total

        terms = _monomials(polynomial, list(enumerate(names.values())))
        return sympy.Add(*(weight * readable(self.field, moment(indices)) for indices, weight in terms))

    def _abbreviated(self, expression: Expr, names: dict[Expr, Expr]) -> Expr:
        """Name each largest linear part, so that a long sum is never multiplied out."""
        if not self.involves(expression):
            return expression
        if self.form(expression) and not expression.is_Mul:
            return names.setdefault(expression, sympy.Dummy())
        return expression.func(*(self._abbreviated(argument, names) for argument in expression.args))

    def density(self) -> Expr:
        """The joint density of all that was conditioned on."""
        parts, squares, determinant = [], fmpq(0), fmpq(1)
        for miss, variance in self._misses:
            distance, spread = self.field.express(miss), readable(self.field, variance)
            positive = self.known if spread.is_number else self.known.assuming((spread, POSITIVE))
            if not spread.has(sympy.Dummy):  # a fact about a random variable would erase the bounds of its support
                self.known = positive
            if distance.has(sympy.Dummy) or not spread.is_Rational:
                parts += [sympy.exp(-(distance**2) / (2 * spread)), 1 / square_root(spread, positive)]
            else:
                squares, determinant = squares + miss * miss / variance, determinant * variance
        scale = sympy.sqrt(self.field.express(1 / determinant)) / sympy.sqrt(2 * sympy.pi) ** len(self._misses)
        return sympy.Mul(scale, sympy.exp(readable(self.field, -squares / 2)), *parts)


def _is_polynomial_step(expression: Expr) -> bool:
    return bool(
        expression.is_Add
        or expression.is_Mul
        or (expression.is_Pow and expression.exp.is_Integer and expression.exp > 0)
    )


def _monomials(polynomial: Expr, names: list[tuple[int, Expr]]) -> Iterator[tuple[tuple[int, ...], Expr]]:
    """Each monomial, as the list of its variables' positions, with its coefficient."""
    for term in sympy.Add.make_args(polynomial):
        present = [(position, x) for position, x in names if term.has(x)]
        if not present:
            yield (), term
            continue
        position, x = present[0]
        powers = coefficients(term, x)
        if powers is None:
            raise LimitError("a power too large to multiply out")
        for power, rest in powers.items():
            yield from (((position,) * power + indices, weight) for indices, weight in _monomials(rest, present[1:]))
