"""Conditions on one symbol, solved exactly: every real root, and the intervals between them."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cmp_to_key, lru_cache
from itertools import pairwise

import sympy
from sympy import Expr, Symbol, oo

from symmnar.errors import Undecided
from symmnar.intervals import Interval, intersection, is_empty
from symmnar.reals.atoms import NONZERO, SIGNS, Atom, is_undefined, put, rational_bounds, sign_of
from symmnar.reals.monotone import increasing
from symmnar.reals.ring import coefficients, factored, generators
from symmnar.routes.exact.algebra.field import linear

_T = sympy.Dummy("t", real=True)


def within(x: Symbol, interval: Interval[Expr]) -> tuple[Atom, ...]:
    """That x lies in an interval with finite ends."""
    gaps = ((x - interval.lower, interval.lower_open), (interval.upper - x, interval.upper_open))
    return tuple(Atom(gap, SIGNS[">" if is_open else ">="]) for gap, is_open in gaps)


def _order(first: Expr, second: Expr) -> int:
    return sign_of(first - second)


def ascending(numbers: Iterable[Expr]) -> list[Expr]:
    """Sorted, with each number once however it is written."""
    ordered = sorted(dict.fromkeys(numbers), key=cmp_to_key(_order))
    return [number for at, number in enumerate(ordered) if not at or _order(number, ordered[at - 1])]


@lru_cache(maxsize=4096)
def real_roots(expression: Expr, x: Symbol) -> tuple[Expr, ...]:
    """Every root of an expression in x alone, ascending. Undecided if they cannot all be found in closed form."""
    parts = factored(_one_exponential(expression, x))
    if parts.scale == 0:
        raise Undecided("every value is a root")
    found = [root for factor in parts.zeros for root in _factor_roots(factor, x)]
    return tuple(ascending(root for root in found if _has_value(expression, x, root)))


def _has_value(expression: Expr, x: Symbol, value: Expr) -> bool:
    if any(is_undefined(put(part, {x: value})) for part in generators(expression)):
        return False
    return all(Atom(pole, NONZERO).at({x: value}).holds() for pole in factored(expression).poles)


def _one_exponential(expression: Expr, x: Symbol) -> Expr:
    """Write exp(2x + 1), exp(-x) and expit(x) through one exp(x), so that the whole is rational in it."""
    inner = {part for part in generators(expression) if x in part.free_symbols}
    slopes = {part: sympy.diff(part.args[0], x) for part in inner if type(part).__name__ in ("exp", "expit")}
    if len(inner) < 2 or len(slopes) < len(inner) or not all(slope.is_Rational for slope in slopes.values()):
        return expression
    unit = sympy.gcd(list(slopes.values()))
    if max(abs(slope / unit) for slope in slopes.values()) > 200:
        return expression
    powers = {part: sympy.exp(part.args[0].subs(x, 0)) * _T ** (slope / unit) for part, slope in slopes.items()}
    rational = {part: power if isinstance(part, sympy.exp) else power / (1 + power) for part, power in powers.items()}
    return expression.xreplace(rational).xreplace({_T: _Exponential(unit * x)})


class _Exponential(sympy.Function):  # type: ignore[misc]
    """exp, kept from merging its powers."""


def _factor_roots(factor: Expr, x: Symbol) -> Iterator[Expr]:
    inner = {part for part in generators(factor) if x in part.free_symbols}
    if len(inner) > 1:
        yield from _without_root(factor, x, inner)
        return
    (generator,) = inner
    values = _polynomial_roots(coefficients(factor, generator))
    if generator == x:
        yield from values
    elif isinstance(generator, sympy.Abs):
        for value in (value for value in values if sign_of(value) >= 0):
            yield from real_roots(generator.args[0] ** 2 - value**2, x)
    elif found := increasing(generator.replace(_Exponential, sympy.exp)):
        function, argument = found
        for value in values:
            above = function.lower is None or sign_of(value - function.lower) > -function.reaches_lower
            if above and (function.upper is None or sign_of(value - function.upper) < 0):
                yield from real_roots(argument - function.inverse(value), x)
    else:
        raise Undecided(f"the roots in {x} have no closed form")


def _without_root(factor: Expr, x: Symbol, inner: set[Expr]) -> Iterator[Expr]:
    """Solve a + b sqrt(u) = 0, or the same with |u|, by squaring, and keep the roots where a and b are opposed."""
    for generator in inner:
        is_root = isinstance(generator, sympy.Abs) or (generator.is_Pow and generator.exp == sympy.S.Half)
        if is_root and len(parts := coefficients(factor, generator)) == 2:
            for root in real_roots(sympy.expand(parts[0] ** 2 - parts[1] ** 2 * generator**2), x):
                if not is_undefined(put(generator, {x: root})) and sign_of(put(parts[0] * parts[1], {x: root})) <= 0:
                    yield root
            return
    raise Undecided(f"the roots in {x} have no closed form")


def _polynomial_roots(parts: Sequence[Expr]) -> list[Expr]:
    while parts and sign_of(parts[-1]) == 0:
        parts = parts[:-1]
    if not parts:
        raise Undecided("every value is a root")
    if len(parts) == 3:
        c, b, a = parts
        discriminant = sympy.expand(b**2 - 4 * a * c)
        sides = {1: (-1, 1), 0: (0,), -1: ()}[sign_of(discriminant)]
        return [sympy.expand((side * sympy.sqrt(discriminant) - b) / (2 * a)) for side in sides]
    if len(parts) <= 2:
        return [-parts[0] / parts[1]] if parts[1:] else []
    if not all(part.is_Rational for part in parts):
        raise Undecided("the roots have no closed form")
    return list(sympy.Poly(parts[::-1], _T).real_roots())


def _breaks(expression: Expr, x: Symbol) -> Iterator[Expr]:
    """Where an expression may jump, or begin or cease to have a value."""
    for part in sympy.preorder_traversal(expression):
        if x not in part.free_symbols or part.is_Symbol or part.is_Add or part.is_Mul:
            continue
        if isinstance(part, sympy.log) or (part.is_Pow and not (part.exp.is_Integer and part.exp > 0)):
            yield from real_roots(part.args[0], x) if x in part.args[0].free_symbols else ()
        elif not (part.is_Pow or increasing(part) or isinstance(part, sympy.Abs)):
            raise Undecided(f"{type(part).__name__} is not known to be continuous")


@lru_cache(maxsize=4096)
def solution_set(atoms: tuple[Atom, ...], x: Symbol) -> tuple[Interval[Expr], ...]:
    """Exactly where all the atoms hold. Each keeps its sign between its roots and breaks."""
    if (bounds := _linear_bounds(atoms, x)) is not None:
        return bounds
    roots = [() if factored(atom.expression).scale == 0 else real_roots(atom.expression, x) for atom in atoms]
    breaks = [cut for atom in atoms for cut in _breaks(atom.expression, x)]
    cuts = ascending([*(root for found in roots for root in found), *breaks])
    intervals: list[Interval[Expr]] = []

    def extend(piece: Interval[Expr]) -> None:
        if intervals and intervals[-1].upper == piece.lower and not (intervals[-1].upper_open and piece.lower_open):
            piece = intervals.pop()._replace(upper=piece.upper, upper_open=piece.upper_open)
        intervals.append(piece)

    for lower, upper in pairwise([-oo, *cuts, oo]):
        at_cut = (
            0 in a.signs if lower in found else a.at({x: lower}).holds() for a, found in zip(atoms, roots, strict=True)
        )
        if lower != -oo and all(at_cut):
            extend(Interval(lower, lower))
        inside = between(lower, upper)
        if all(atom.at({x: inside}).holds() for atom in atoms):
            extend(Interval(lower, upper, True, True))
    return tuple(intervals)


def _linear_bounds(atoms: Sequence[Atom], x: Symbol) -> tuple[Interval[Expr], ...] | None:
    """The common case, kept quick: every atom is a rational bound on x."""
    found = Interval(-oo, oo, True, True)
    for atom in atoms:
        slope, intercept = linear(atom.expression, x) or (x, x)
        if not (slope.is_Rational and intercept.is_Rational and slope) or atom.signs == NONZERO:
            return None
        end, signs = -intercept / slope, {sign * sign_of(slope) for sign in atom.signs}
        side = Interval(-oo if -1 in signs else end, oo if 1 in signs else end, 0 not in signs, 0 not in signs)
        found = intersection(found, side)
    return () if is_empty(found) else (found,)


def inner_ends(lower: Expr, upper: Expr) -> tuple[Expr, Expr]:
    """Rational or infinite ends of an interval that lies within the given one."""
    for digits in (15, 60, 240, 1000):
        low, high = rational_bounds(lower, digits)[1], rational_bounds(upper, digits)[0]
        if low < high:
            return low, high
    raise Undecided("two numbers are too close to tell apart")


def between(lower: Expr, upper: Expr) -> Expr:
    """A simple fraction strictly between two numbers."""
    low, high = inner_ends(lower, upper)
    if low < 0 < high:
        return sympy.S.Zero
    if high == oo or low == -oo:
        return sympy.floor(low) + 1 if high == oo else sympy.ceiling(high) - 1
    step = sympy.S.One
    while 2 * step > high - low:
        step /= 10
    return sympy.floor((low + high) / (2 * step) + sympy.S.Half) * step


def whole_numbers(interval: Interval[Expr]) -> tuple[Expr, Expr] | None:
    """The least and the greatest integer of an interval."""
    least = sympy.floor(interval.lower) + 1 if interval.lower_open else sympy.ceiling(interval.lower)
    greatest = sympy.ceiling(interval.upper) - 1 if interval.upper_open else sympy.floor(interval.upper)
    return (least, greatest) if least <= greatest else None
