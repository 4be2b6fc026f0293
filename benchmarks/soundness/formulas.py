"""Formulas in Python's syntax: their values, in fractions or mpmath, and their near misses."""

import ast
import copy
import math
import operator
import random
import re
from collections.abc import Mapping
from fractions import Fraction
from itertools import pairwise
from typing import Any

import mpmath

mp = mpmath.mp.clone()
mp.dps = 60
Real = Any  # a Fraction for as long as the arithmetic stays rational, and an mpf after that

_OPERATORS = {ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv}
_COMPARISONS = {
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}
_RATIONAL = {
    "Among": lambda k, lower, upper: k == int(k) and lower <= k <= upper,
    "abs": abs,
    "min": min,
    "max": max,
    "floor": lambda x: Fraction(math.floor(x)),
    "factorial": lambda n: Fraction(math.factorial(_whole(n))),
    "binom": lambda n, k: Fraction(math.comb(_whole(n), _whole(k))),
}
_REAL = {
    **{name: getattr(mp, name) for name in ("sqrt", "exp", "log", "sin", "cos")},
    "arctan": mp.atan,
    "Gamma": mp.gamma,
    "Phi": mp.ncdf,
    "phi": mp.npdf,
    "expit": lambda x: 1 / (1 + mp.exp(-x)),
}
_CONFUSED = {"Phi": "phi", "phi": "Phi", "sin": "cos", "cos": "sin", "min": "max", "max": "min", "expit": "Phi"}
_SLIPS = {ast.Add: ast.Sub, ast.Sub: ast.Add, ast.Mult: ast.Div, ast.Div: ast.Mult}


def parse(text: str) -> ast.expr:
    """A decimal is kept as a string, so that it stays exact and keeps its digits."""
    return ast.parse(re.sub(r"\d+\.\d+", r"'\g<0>'", text.replace("^", "**")), mode="eval").body


def real(number: Real) -> Real:
    return mp.mpf(number.numerator) / number.denominator if isinstance(number, Fraction) else number


def rational(number: Real) -> Fraction:
    return number if isinstance(number, Fraction) else Fraction(*map(int, mpmath.libmp.to_rational(number._mpf_)))


def _whole(number: Real) -> int:
    if number != int(number) or number > 5000:
        raise ValueError(number)
    return int(number)


def _alike(*numbers: Real) -> list[Real]:
    return list(numbers) if all(isinstance(number, Fraction) for number in numbers) else [*map(real, numbers)]


def _checked(number: Real) -> Real:
    if isinstance(number, mp.mpc) or not mp.isfinite(number) or abs(mp.mag(number or 1)) > 10**7:
        raise ValueError(number)
    return number


def value(node: ast.expr, at: Mapping[str, Real]) -> Real:
    """Raises ValueError or ZeroDivisionError where there is none in real arithmetic."""
    match node:
        case ast.Constant(number):
            return Fraction(number)
        case ast.Name(name):
            return at[name] if name in at else {"pi": +mp.pi, "oo": mp.inf}[name]
        case ast.UnaryOp(_, operand):
            return -value(operand, at)
        case ast.BinOp(left, ast.Pow(), right):
            base, exponent = value(left, at), value(right, at)
            if not base and rational(exponent) <= 0:
                raise ValueError(base)
            if isinstance(base, Fraction) and exponent == int(exponent) and abs(exponent) < 2000:
                return base ** int(exponent)
            return _checked(real(base) ** real(exponent))
        case ast.BinOp(left, sign, right):
            return _OPERATORS[type(sign)](*_alike(value(left, at), value(right, at)))
        case ast.IfExp(condition, branch, otherwise):
            return value(branch if value(condition, at) else otherwise, at)
        case ast.Compare(first, signs, others):
            sides = _alike(*(value(side, at) for side in (first, *others)))
            return all(_COMPARISONS[type(sign)](*pair) for sign, pair in zip(signs, pairwise(sides), strict=True))
        case ast.Subscript(data, index):
            return value(data, at)[value(index, at)]
        case ast.Call(ast.Name("Slope"), [body, ast.Name(name)]):
            step = Fraction(1, 10**22)  # a central difference is then right to about 38 digits
            above, below = _alike(*(value(body, {**at, name: at[name] + shift}) for shift in (step, -step)))
            return real(above - below) / real(2 * step)
        case ast.Call(ast.Name("Sum" | "Product" as name), [body, ast.Name(index), lower, upper]):
            steps = range(_whole(value(lower, at)), _whole(value(upper, at)) + 1)
            terms = [value(body, {**at, index: Fraction(step)}) for step in steps]
            return sum(_alike(Fraction(0), *terms)) if name == "Sum" else math.prod(_alike(Fraction(1), *terms))
        case ast.Call(ast.Name("Average"), [body, ast.Name(noise)]):
            return _normal_average(body, noise, at)
        case ast.Call(ast.Name(name), arguments):
            numbers = _alike(*(value(argument, at) for argument in arguments))
            return _RATIONAL[name](*numbers) if name in _RATIONAL else _checked(_REAL[name](*map(real, numbers)))
    raise NotImplementedError(ast.unparse(node))


def _normal_average(body: ast.expr, noise: str, at: Mapping[str, Real]) -> Real:
    """Over a standard normal. For the textbook's gentle integrands the trapezoid rule gives 20 digits."""
    grid = (mp.mpf(step) / 12 for step in range(-150, 151))
    return mp.fsum(real(value(body, {**at, noise: z})) * mp.npdf(z) for z in grid) / 12


def are_apart(first: Real, second: Real) -> bool:
    """Whether two values certainly differ."""
    first, second = _alike(first, second)
    return first != second and (isinstance(first, Fraction) or abs(first - second) > 1e-30 * (1 + abs(first)))


def mutant(formula: ast.expr, rng: random.Random) -> ast.expr:
    """The formula with one slip, which need not change its value."""
    changed = copy.deepcopy(formula)
    names = sorted({part.id for part in ast.walk(changed) if isinstance(part, ast.Name) and len(part.id) == 1})
    match rng.choice([part for part in ast.walk(changed) if isinstance(part, ast.expr)]):
        case ast.BinOp(op=ast.Pow()) as power:
            power.right = ast.BinOp(power.right, ast.Add(), ast.Constant(1))
        case ast.BinOp(op=ast.Sub() | ast.Div()) as operation if rng.random() < 0.5:
            operation.left, operation.right = operation.right, operation.left
        case ast.BinOp() as operation:
            operation.op = _SLIPS[type(operation.op)]()
        case ast.Constant(int()) as constant:
            constant.value += 1
        case ast.Name(name) as letter if name in names:
            letter.id = rng.choice(names)
        case ast.Name(name) as function:
            function.id = _CONFUSED.get(name, name)
    return changed
