"""Whether polynomial sign conditions can hold together: a point, a proof that there is none, or Undecided.

A variable in which every condition is linear is eliminated as Fourier and Motzkin do, with a case for each sign of
each coefficient. That settles linear and multilinear systems, and the last variable is settled by its roots. Where no
variable is linear, factors and boxes are split until interval arithmetic decides.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from itertools import product

import sympy
from flint import fmpq, fmpq_mpoly

from symmnar.errors import Undecided
from symmnar.model.supports import LINE, Span, span_product, span_sum
from symmnar.reals.atoms import ANY_SIGN, NONZERO, POSITIVE, SIGNS, ZERO, Atom, Signs
from symmnar.reals.line import Interval, solution_set
from symmnar.reals.ring import collected

Condition = tuple[fmpq_mpoly, Signs]
System = dict[str, Condition]  # by the text of the polynomial, which is monic
Values = dict[int, fmpq]
Chooser = Callable[[int, tuple[Interval, ...]], sympy.Expr | None]  # a value for a variable, or None if none will do

MOST_WORK = 20_000  # terms handled; a count and not a time, so that verdicts do not vary with the machine
_X = sympy.Dummy("x", real=True)


class Search:
    def __init__(self, choose: Chooser) -> None:
        self.choose = choose
        self.work = 0

    def find(self, conditions: Iterable[Condition], known: System | None = None, depth: int = 0) -> Values | None:
        conditions = list(conditions)
        self.work += 10 + sum(len(polynomial) for polynomial, _ in (*conditions, *(known or {}).values()))
        if self.work > MOST_WORK or depth > 60:
            raise Undecided("the conditions on the parameters are too many to settle")
        system = _joined(known or {}, conditions)
        if system is None:
            return None
        used = sorted({index for polynomial, _ in system.values() for index in _variables(polynomial)})
        if len(used) <= 1:
            return self._extended({}, used[0], system) if used else {}
        firm = {key: condition for key, condition in system.items() if condition[1] != NONZERO}
        linear = [index for index in used if all(polynomial.degrees()[index] <= 1 for polynomial, _ in firm.values())]
        if not linear:
            return self._first(_splits(system), system, depth + 1)
        index = min(linear, key=lambda candidate: _cost(firm, candidate))
        for polynomial, _ in firm.values():
            slope = polynomial.derivative(index)
            if not slope.is_zero() and len(signs := _signs(slope, system)) > 1:
                return self._by_slope(slope, signs, polynomial, index, system, depth)
        untouched = {key: condition for key, condition in system.items() if index not in _variables(condition[0])}
        values = self.find(_eliminated(firm, index, system), untouched, depth)
        if values is None:
            return None
        values = {**dict.fromkeys(used, fmpq(0)), **values}
        if (found := self._extended(values, index, system)) is not None:
            return found
        # Only an inequation, set aside above, can have been in the way.
        for polynomial, signs in system.values():
            if signs == NONZERO and index in _variables(polynomial):
                return self._first(([(polynomial, SIGNS[sign])] for sign in "><"), system, depth + 1)
        raise Undecided("no whole or rational value fits")

    def _first(self, cases: Iterable[list[Condition]], system: System, depth: int) -> Values | None:
        return next((found for case in cases if (found := self.find(case, system, depth)) is not None), None)

    def _by_slope(
        self, slope: fmpq_mpoly, signs: Signs, polynomial: fmpq_mpoly, index: int, system: System, depth: int
    ) -> Values | None:
        for sign in sorted(signs, key=lambda item: item == 0):
            added, rest = [(slope, frozenset({sign}))], system
            if sign == 0:
                added.append((polynomial.subs({index: 0}), system[str(polynomial)][1]))
                rest = {key: condition for key, condition in system.items() if key != str(polynomial)}
            elif len(factors := [f for f, _ in slope.factor()[1] if len(_signs(f, system)) > 1]) > 0 and factors != [
                slope
            ]:
                cases = ([(factors[0], frozenset({each}))] for each in _signs(factors[0], system))
                return self._first(cases, system, depth + 1)
            if (found := self.find(added, rest, depth + 1)) is not None:
                return found
        return None

    def _extended(self, values: Values, index: int, system: System) -> Values | None:
        """The values of the other variables, with one for this variable at which every condition holds."""
        others = {other: value for other, value in values.items() if other != index}
        atoms = []
        for polynomial, signs in system.values():
            if index in _variables(polynomial):
                parts = (part.leading_coefficient() for part in collected(polynomial.subs(others), index))
                terms = (sympy.Rational(int(c.p), int(c.q)) * _X**power for power, c in enumerate(parts))
                atoms.append(Atom(sympy.Add(*terms), signs))
        value = self.choose(index, solution_set(tuple(atoms), _X))
        if value is not None and not value.is_Rational:
            raise Undecided("the conditions hold only at an irrational value")
        return None if value is None else {**others, index: fmpq(value.p, value.q)}


def _variables(polynomial: fmpq_mpoly) -> list[int]:
    return [index for index, degree in enumerate(polynomial.degrees()) if degree > 0]


def _times(signs: Signs, other: Signs) -> Signs:
    return frozenset(a * b for a in signs for b in other)


def _sign(number: fmpq) -> Signs:
    return frozenset({int(number > 0) - int(number < 0)})


def _monic(polynomial: fmpq_mpoly) -> tuple[fmpq_mpoly, Signs]:
    return polynomial / polynomial.leading_coefficient(), _sign(polynomial.leading_coefficient())


def _box(system: System) -> dict[int, Span]:
    box: dict[int, Span] = {}
    for polynomial, signs in system.values():
        if _is_bound(polynomial):
            (index,) = _variables(polynomial)
            constant = polynomial.subs({index: 0}).leading_coefficient()
            end, (low, high) = -_end(constant), box.get(index, LINE)
            box[index] = low if -1 in signs else max(low, end), high if 1 in signs else min(high, end)
    return box


def _is_product(polynomial: fmpq_mpoly) -> bool:
    return bool(polynomial.total_degree() > 1 and sum(power for _, power in polynomial.factor()[1]) > 1)


def _is_bound(polynomial: fmpq_mpoly) -> bool:
    return bool(polynomial.total_degree() == 1 and len(_variables(polynomial)) == 1)


def _signs_on(polynomial: fmpq_mpoly, box: dict[int, Span]) -> Signs:
    terms = []
    for powers, coefficient in polynomial.terms():
        spans = (_power(box.get(index, LINE), int(power)) for index, power in enumerate(powers) if power)
        terms.append(span_product([(_end(coefficient),) * 2, *spans]))
    low, high = span_sum(terms)
    return frozenset(sign for sign, possible in ((-1, low < 0), (0, low <= 0 <= high), (1, high > 0)) if possible)


def _end(number: fmpq) -> Fraction | int:
    return int(number.p) if number.q == 1 else Fraction(int(number.p), int(number.q))  # integers are much quicker


def _power(span: Span, power: int) -> Span:
    ends = [end**power for end in span]
    return 0 if power % 2 == 0 and span[0] < 0 < span[1] else min(ends), max(ends)


def _signs(polynomial: fmpq_mpoly, system: System, box: dict[int, Span] | None = None) -> Signs:
    """The signs that the system leaves possible, as far as its own conditions and its box show."""
    box = _box(system) if box is None else box
    scale, factors = polynomial.factor()
    signs = _sign(scale)
    for factor, power in factors:
        monic, flip = _monic(factor)
        own = _times(flip, _signs_on(monic, box) & system.get(str(monic), (monic, ANY_SIGN))[1])
        signs = _times(signs, own if power % 2 else frozenset(map(abs, own)))
    return signs


def _joined(known: System, conditions: Iterable[Condition]) -> System | None:
    """The system with more conditions, each rid of the factors whose sign is known. None on a contradiction."""
    system = {key: condition for key, condition in known.items() if not _is_product(condition[0])}
    box = _box(system)
    pending = [*conditions, *(condition for key, condition in known.items() if key not in system)]
    for polynomial, signs in sorted(pending, key=lambda item: (item[0].total_degree(), len(_variables(item[0])))):
        possible = _signs(polynomial, system, box)
        if possible <= signs and possible:
            continue
        if not possible & signs:
            return None
        scale, factors = polynomial.factor()
        kept, signs = polynomial.context().constant(1), _times(signs, _sign(scale))
        for factor, power in factors:
            own = _signs(factor, system, box)
            if len(own) == 1:
                signs = _times(signs, own) if power % 2 else signs
            else:
                kept *= factor ** (2 - power % 2)
        kept, flip = _monic(kept)
        signs = _times(signs, flip) & system.get(str(kept), (kept, ANY_SIGN))[1]
        if not signs:
            return None
        system[str(kept)] = kept, signs
        box = _box(system) if _is_bound(kept) else box
    if any(low > high for low, high in box.values()):
        return None
    needed: System = {}
    for key, (polynomial, signs) in system.items():
        possible = _signs_on(polynomial, box)
        if not possible & signs:
            return None
        if not possible <= signs or (_is_bound(polynomial) and 0 in possible):
            needed[key] = polynomial, signs
    return needed


def _cost(system: System, index: int) -> tuple[int, int]:
    slopes = [polynomial.derivative(index) for polynomial, _ in system.values()]
    slopes = [slope for slope in slopes if not slope.is_zero()]
    return sum(not slope.is_constant() for slope in slopes), len(slopes)


def _eliminated(firm: System, index: int, system: System) -> Iterator[Condition]:
    """What the other variables must meet for this one to have a value. Each slope has a known sign."""
    rising = []  # slope x + rest, with the slope positive
    for polynomial, signs in firm.values():
        if index in _variables(polynomial):
            rest, slope = collected(polynomial, index)
            (sign,) = _signs(slope, system)
            if sign == 0:
                yield rest, signs
            else:
                rising.append((slope * sign, rest * sign, _times(signs, frozenset({sign}))))
    equation = next((item for item in rising if item[2] == ZERO), None)
    if equation:
        yield from ((rest * equation[0] - slope * equation[1], signs) for slope, rest, signs in rising)
        return
    lowers, uppers = ([item for item in rising if sign in item[2]] for sign in (1, -1))
    for (a, b, low), (c, d, high) in product(lowers, uppers):
        yield b * c - a * d, SIGNS[">="] if 0 in low & high else POSITIVE


def _splits(system: System) -> list[list[Condition]]:
    """Cases that together cover a system in which no variable is linear."""
    box = _box(system)
    hard = [(polynomial, signs) for polynomial, signs in system.values() if polynomial.total_degree() > 1]
    for polynomial, _ in hard:
        for factor, _ in polynomial.factor()[1] if _is_product(polynomial) else ():
            if len(signs := _signs(factor, system, box)) > 1:
                return [[(factor, frozenset({sign}))] for sign in signs]
    for polynomial, signs in hard:
        for index in _variables(polynomial):
            parts = collected(polynomial, index)
            if len(parts) == 3 and parts[2].is_constant() and not _sign(parts[2].leading_coefficient()) <= signs:
                # A quadratic leaves the sign of its leading term only if it has a root.
                implied = (parts[1] ** 2 - 4 * parts[0] * parts[2], SIGNS[">="] if 0 in signs else POSITIVE)
                if not _signs(implied[0], system, box) <= implied[1] and _is_new(implied, system):
                    return [[implied]]
    spans = {index: box.get(index, LINE) for polynomial, _ in hard for index in _variables(polynomial)}
    index = max(
        spans, key=lambda candidate: (spans[candidate] == LINE, min(spans[candidate][1] - spans[candidate][0], 4))
    )
    low, high = spans[index]
    middle = (
        0
        if low < 0 < high
        else 2 * low + 1
        if high == math.inf
        else 2 * high - 1
        if low == -math.inf
        else Fraction(low + high) / 2
    )
    cut = hard[0][0].context().gen(index) - fmpq(*Fraction(middle).as_integer_ratio())
    return [[(cut, SIGNS[">="])], [(cut, SIGNS["<"])]]


def _is_new(condition: Condition, system: System) -> bool:
    joined = _joined(system, [condition])
    return joined is None or any(system.get(key) != value for key, value in joined.items())
