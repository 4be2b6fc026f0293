"""Integrals of a polynomial times a normal, gamma or beta kernel, recognised from the factors of the integrand."""

from dataclasses import dataclass, field

import sympy
from sympy import Expr, S

from symmnar.routes.exact.algebra import Known, Phi, betainc
from symmnar.routes.exact.algebra.field import linear
from symmnar.routes.exact.algebra.functions import Sigmoid, gamma_tail, normal_density
from symmnar.routes.exact.algebra.readable import cancel, square_root
from symmnar.routes.exact.algebra.symbols import POSITIVE
from symmnar.routes.exact.arithmetic import beta, exponential, gamma, power
from symmnar.routes.exact.terms import NoClosedForm, compact, converges_if_positive, nonzero, polynomial_in, powers

_MOST_EXPANDED = 100  # a higher power is left to the incomplete beta and gamma functions


@dataclass
class Kernel:
    """constant * polynomial * exp(exponent) * powers of distances * steps, between two limits.

    A distance is x - r or r - x, whichever is positive there. A step is a sigmoid, a sine or a cosine of a line.
    """

    x: Expr
    lower: Expr
    upper: Expr
    known: Known
    constant: Expr = S.One
    polynomial: Expr = S.One
    exponent: Expr = S.Zero
    distances: dict[Expr, Expr] = field(default_factory=dict)
    steps: list[Expr] = field(default_factory=list)

    def read(self, term: Expr) -> "Kernel":
        constant, term = term.as_independent(self.x, as_Add=False)
        self.constant *= constant
        for base, exponent in powers(term, self.known):
            self._read_power(base, exponent)
        return self

    def _read_power(self, base: Expr, exponent: Expr) -> None:
        x, line = self.x, linear(base, self.x)
        if exponent.has(x):
            if base.has(x) or (not self.known.nonnegative(base) and base.has(sympy.Dummy)) or base.is_negative:
                raise NoClosedForm
            self.exponent += exponent * sympy.log(base)
        elif not base.has(x):
            self.constant *= power(base, exponent)
        elif line and (side := self.known.sign(line[0])) and (sign := self._side(base, exponent)):
            distance = sign * side * (x + cancel(line[1] / line[0]))
            self.constant *= power(side * line[0], exponent) * S(sign) ** exponent
            self.distances[distance] = self.distances.get(distance, S.Zero) + exponent
        elif _is_natural(exponent) and base.is_polynomial(x):
            self.polynomial *= base**exponent
        elif _is_natural(exponent) and isinstance(base, Sigmoid | sympy.sin | sympy.cos) and linear(base.args[0], x):
            self.steps += [base] * int(exponent)
        else:
            raise NoClosedForm

    def _side(self, base: Expr, exponent: Expr) -> int | None:
        if self.known.nonnegative(base):
            return 1
        return -1 if exponent.is_Integer and self.known.nonnegative(-base) else None

    def _zero(self, distance: Expr) -> Expr:
        return -distance.xreplace({self.x: S.Zero}) * distance.coeff(self.x)

    def _keep(self, most: int) -> list[tuple[Expr, Expr]]:
        """Move whole powers into the polynomial until so many distances remain, the ones at the limits if possible."""

        def need(item: tuple[Expr, Expr]) -> tuple[bool, bool, bool]:
            is_whole, is_at_limit = _is_natural(item[1]), self._zero(item[0]) in (self.lower, self.upper)
            return not is_whole, is_whole and bool(item[1] > _MOST_EXPANDED), is_at_limit

        ranked = sorted((item for item in self.distances.items() if item[1] != 0), key=need, reverse=True)
        kept = [item for item in ranked[:most] if any(need(item))]
        if not all(_is_natural(exponent) for _, exponent in ranked[len(kept) :]):
            raise NoClosedForm
        self.polynomial *= sympy.Mul(*(distance**exponent for distance, exponent in ranked[len(kept) :]))
        self.distances = dict(kept)
        return kept

    def _in_terms_of(self, position: Expr) -> dict[int, Expr]:
        """The polynomial's coefficients after x is replaced by `position`, itself written in x."""
        return polynomial_in(self.polynomial.xreplace({self.x: position}), self.x)

    def _range(self, distance: Expr) -> tuple[Expr, Expr]:
        ends = [
            end * distance.coeff(self.x) if end.is_infinite else cancel(distance.xreplace({self.x: end}))
            for end in (self.lower, self.upper)
        ]
        return (ends[0], ends[1]) if distance.coeff(self.x) == 1 else (ends[1], ends[0])

    def integral(self) -> Expr:
        exponent = polynomial_in(self.exponent, self.x)
        degree = max(exponent, default=0)
        if degree > 2:
            raise NoClosedForm
        c, b, a = (exponent.get(k, S.Zero) for k in range(3))
        if self.steps and degree < 2:
            shift, terms = c, self._by_parts(b)
        elif degree == 2:
            shift, terms = cancel(c - b**2 / (4 * a)), self._normal(cancel(-b / (2 * a)), cancel(-1 / (2 * a)))
        else:
            shift, terms = c, self._gamma(b) if degree else self._beta()
        scale = self.constant * exponential(shift)
        return sympy.Add(*(compact(scale * term, self.known) for term in terms))

    def _normal(self, mean: Expr, variance: Expr) -> list[Expr]:
        self._keep(0)
        if not self.lower.is_infinite and not self.upper.is_infinite and not self.known.nonnegative(variance):
            raise NoClosedForm
        converges_if_positive(variance, self.known)
        known = self.known.assuming((variance, POSITIVE))
        spread = square_root(variance, known)
        ends = [end if end.is_infinite else cancel(end - mean) for end in (self.lower, self.upper)]
        steps = []
        for step in self.steps:
            line = polynomial_in(step.args[0].xreplace({self.x: self.x + mean}), self.x)
            steps.append((type(step), line.get(1, S.Zero), line.get(0, S.Zero)))
        moments = _NormalMoments(variance, spread, ends[0], ends[1], known)
        total = sympy.Add(
            *(weight * moments.moment(k, steps) for k, weight in self._in_terms_of(self.x + mean).items())
        )
        return [sympy.sqrt(2 * sympy.pi) * spread * total]

    def _gamma(self, slope: Expr) -> list[Expr]:
        kept = self._keep(1)
        finite = not self.lower.is_infinite and not self.upper.is_infinite
        if kept and _is_natural(kept[0][1]) and finite and not self.known.positive(-slope * kept[0][0].coeff(self.x)):
            kept = self._keep(0)
        if not kept:
            return self._exponential(slope)
        ((distance, order),) = kept
        side, zero, (near, far) = distance.coeff(self.x), self._zero(distance), self._range(distance)
        rate = -side * slope
        if finite and self._may_fail(rate):
            raise NoClosedForm
        converges_if_positive(rate, self.known)
        terms = []
        for k, weight in sorted(self._in_terms_of(zero + side * self.x).items()):
            shape = cancel(order + k + 1)
            if near != 0 and self._may_fail(shape):
                raise NoClosedForm
            converges_if_positive(shape, self.known)
            share = gamma_tail(shape, rate * near) - (0 if far.is_infinite else gamma_tail(shape, rate * far))
            whole = weight * exponential(slope * zero) * gamma(shape) * power(rate, -shape)
            terms += [whole * part for part in sympy.Add.make_args(share)]
        return terms

    def _may_fail(self, quantity: Expr) -> bool:
        """Whether a formula that needs this to be positive is of no use, though the integral converges."""
        signs = self.known.signs(quantity)
        return 1 not in signs or (signs != {1} and bool(quantity.has(sympy.Dummy)))

    def _primitive(self, slope: Expr) -> Expr:
        """The polynomial q for which q exp(slope x) is an antiderivative of polynomial * exp(slope x)."""
        weights, x = self._in_terms_of(self.x), self.x
        if slope == 0:
            return sympy.Add(*(weight * x ** (k + 1) / (k + 1) for k, weight in weights.items()))
        primitive, carried = S.Zero, S.Zero
        for k in range(max(weights, default=0), -1, -1):
            carried = (weights.get(k, S.Zero) - (k + 1) * carried) / nonzero(slope, self.known)
            primitive += cancel(carried) * x**k
        return primitive

    def _exponential(self, slope: Expr, step: Expr = S.One) -> list[Expr]:
        """The change between the limits in that antiderivative, times a step that is 1 or a Phi."""
        primitive, terms = self._primitive(slope), []
        for end, side in ((self.upper, 1), (self.lower, -1)):
            if not end.is_infinite:
                terms.append(side * (primitive * step).xreplace({self.x: end}) * exponential(slope * end))
            elif primitive != 0 and not (step != 1 and self.known.positive(-side * step.args[0].diff(self.x))):
                converges_if_positive(-side * slope, self.known)
        return terms

    def _by_parts(self, slope: Expr) -> list[Expr]:
        step, *others = self.steps
        unbounded = self.lower.is_infinite or self.upper.is_infinite
        if others or not isinstance(step, Phi):
            raise NoClosedForm
        if unbounded and not (self.known.sign(slope) or self.known.sign(step.args[0].diff(self.x))):
            raise NoClosedForm
        self._keep(0)
        rest = self._primitive(slope) * sympy.exp(slope * self.x) * step.diff(self.x)
        terms = self._exponential(slope, step)
        return [*terms, -Kernel(self.x, self.lower, self.upper, self.known).read(rest).integral()]

    def _beta(self) -> list[Expr]:
        kept = self._keep(2)
        if len(kept) == 2:
            zeros = {self._zero(distance) for distance, _ in kept}
            if zeros != {self.lower, self.upper} and _is_natural(kept[1][1]) and kept[1][1] <= _MOST_EXPANDED:
                kept = self._keep(1)
        if len(kept) == 2:
            return self._two_distances(
                *sorted(kept, key=lambda item: self._zero(item[0]) not in (self.lower, self.upper))
            )
        distance, order = kept[0] if kept else (self.x, S.Zero)
        (near, far), terms = self._range(distance), []
        for k, weight in self._in_terms_of(self._zero(distance) + distance.coeff(self.x) * self.x).items():
            raised = cancel(order + k + 1)
            for end, side in ((far, 1), (near, -1)):
                if end.is_infinite or end == 0:
                    converges_if_positive(raised if end == 0 else -raised, self.known)
                elif raised == 0:
                    terms.append(side * weight * sympy.log(end))
                else:
                    terms.append(side * weight * power(end, raised) / nonzero(raised, self.known))
        return terms

    def _two_distances(self, first: tuple[Expr, Expr], second: tuple[Expr, Expr]) -> list[Expr]:
        """y^a (gap - y)^b, or y^a (gap + y)^b, in the first distance y."""
        (distance, a), (other, b), terms = first, second, []
        zero, side = self._zero(distance), distance.coeff(self.x)
        gap, facing = cancel(other.xreplace({self.x: zero})), other.coeff(self.x) != side
        ends = self._range(distance)
        if not facing and self.known.positive(-gap):
            return self._two_distances(second, first)
        if not (facing or self.known.nonnegative(gap)):
            raise NoClosedForm
        shares = [
            cancel(end / gap) if facing else S.One if end.is_infinite else cancel(end / (end + gap)) for end in ends
        ]
        for k, weight in sorted(self._in_terms_of(zero + side * self.x).items()):
            shapes = cancel(a + k + 1), cancel(b + 1 if facing else -a - k - b - 1)
            for shape, reached in zip(shapes, (shares[0] == 0, shares[1] == 1), strict=True):
                if not reached and not self.known.positive(shape):
                    raise NoClosedForm
                converges_if_positive(shape, self.known)
            share = betainc(*shapes, shares[1]) - betainc(*shapes, shares[0])
            terms.append(weight * power(gap, a + k + b + 1) * beta(*shapes) * share)
        return terms


Step = tuple[type, Expr, Expr]  # a sigmoid, a sine or a cosine of slope * y + intercept


@dataclass(frozen=True)
class _NormalMoments:
    """E[y^k times some steps; lower < y < upper] for a centred normal y, by parts."""

    variance: Expr
    spread: Expr
    lower: Expr
    upper: Expr
    known: Known

    def moment(self, k: int, steps: list[Step]) -> Expr:
        if any(kind in (sympy.sin, sympy.cos) for kind, _, _ in steps):
            return self._wave(k, steps)
        if any(kind is not Phi for kind, _, _ in steps):
            return self._by_symmetry(k, steps)
        if k == 0:
            return self._mass(steps)
        total = (k - 1) * self.moment(k - 2, steps) if k > 1 else S.Zero
        for end, side in ((self.lower, 1), (self.upper, -1)):
            if not end.is_infinite:
                height = sympy.exp(cancel(-(end**2) / (2 * self.variance))) / (sympy.sqrt(2 * sympy.pi) * self.spread)
                total += side * end ** (k - 1) * height * sympy.Mul(*(Phi(cancel(b * end + a)) for _, b, a in steps))
        y = sympy.Dummy("y", real=True)
        for i, (_, slope, intercept) in enumerate(steps):
            others = sympy.Mul(*(Phi(b * y + a) for _, b, a in steps[:i] + steps[i + 1 :]))
            weight = sympy.exp(-(y**2) / (2 * self.variance)) / (sympy.sqrt(2 * sympy.pi) * self.spread)
            term = slope * y ** (k - 1) * normal_density(slope * y + intercept) * weight * others
            total += Kernel(y, self.lower, self.upper, self.known).read(term).integral()
        return sympy.Add(*(self.variance * part for part in sympy.Add.make_args(total)))

    def _wave(self, k: int, steps: list[Step]) -> Expr:
        """Derivatives of the characteristic function."""
        if len(steps) > 1 or not (self.lower.is_infinite and self.upper.is_infinite):
            raise NoClosedForm
        (kind, slope, intercept), s = steps[0], sympy.Dummy("s")
        return kind(intercept - k * sympy.pi / 2) * sympy.exp(-self.variance * s**2 / 2).diff(s, k).xreplace({s: slope})

    def _by_symmetry(self, k: int, steps: list[Step]) -> Expr:
        if len(steps) > 1 or k % 2 or cancel(steps[0][2]) != 0 or self.lower != -self.upper:
            raise NoClosedForm
        return self.moment(k, []) / 2

    def _mass(self, steps: list[Step]) -> Expr:
        """Each Phi is the chance that one more normal variable is positive, so this is an orthant probability."""
        if not steps:
            low, high = (end if end.is_infinite else cancel(end / self.spread) for end in (self.lower, self.upper))
            in_upper_tail = high.is_infinite or self.known.positive(low)
            return Phi(-low) - Phi(-high) if in_upper_tail else Phi(high) - Phi(low)
        scales = [square_root(cancel(1 + slope**2 * self.variance), self.known) for _, slope, _ in steps]
        loadings = [slope * self.spread / scale for (_, slope, _), scale in zip(steps, scales, strict=True)]
        ends = [(end, side) for end, side in ((self.lower, 1), (self.upper, -1)) if not end.is_infinite]
        if len(steps) == 1 and not ends:
            return Phi(cancel(steps[0][2]) / scales[0])
        loadings += [S(side) for _, side in ends]
        if len(loadings) > 3 or any(end != 0 for end, _ in ends) or any(cancel(a) != 0 for _, _, a in steps):
            raise NoClosedForm
        angles = (sympy.asin(a * b) for i, a in enumerate(loadings) for b in loadings[:i])
        return (1 + 2 * sympy.Add(*angles) / sympy.pi) / 2 ** len(loadings)


def _is_natural(exponent: Expr) -> bool:
    return bool(exponent.is_Integer and exponent >= 0)
