"""Sums, integrals and means of unknown functions and densities, judged on random laws with five values."""

import ast
import math
import random
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from operator import add, mul, sub, truediv

from benchmarks.soundness.documents.passages import Passage
from benchmarks.soundness.formulas import parse

# `S` runs over all values, `A` over a set, and `M` is the mean under q. `p` is a law of x and z, and `r` is p(z | x).
_CHAINS = """
S(z, a*g(z) + b*h(z)) = S(z, a*g(z)) + S(z, b*h(z)) = a*S(z, g(z)) + b*S(z, h(z))
A(z, g(z)*h(x)) = h(x)*A(z, g(z))
A(z, (g(z) - a)*h(z)) = A(z, g(z)*h(z)) - a*A(z, h(z))
A(z, q(z)*(a + g(z))) = a + A(z, q(z)*g(z))
A(z, g(z)) = S(z, g(z))
S(x, S(z, g(x)*h(z))) = S(x, g(x)*S(z, h(z))) = S(x, g(x))*S(z, h(z))
S(z, g(z)*h(z)) = S(z, g(z))*S(z, h(z))
S(z, q(z)*log(q(z)/p(x, z))) = S(z, q(z)*log(q(z))) - S(z, q(z)*log(p(x, z)))
S(z, q(z)*log(q(z)/r(z, x))) = S(z, q(z)*log(q(z)*p(x)/p(x, z))) = S(z, q(z)*log(q(z)/p(x, z))) + log(p(x))
M(z, log(p(x, z))) = M(z, log(r(z, x)) + log(p(x))) = M(z, log(r(z, x))) + log(p(x))
M(z, a*g(z) + h(x)) = a*M(z, g(z)) + h(x)
M(z, g(z)*p(z)/q(z)) = S(z, g(z)*p(z))
M(z, (g(z) - a)**2) = M(z, g(z)**2 - 2*a*g(z) + a**2) = M(z, g(z)**2) - 2*a*M(z, g(z)) + a**2
M(z, log(p(x, z)/q(z))) = log(M(z, p(x, z)/q(z))) = log(p(x))
M(z, g(z)*h(z)) = M(z, g(z))*M(z, h(z))
S(z, p(x, z)*g(x)) = g(x)*S(z, p(x, z)) = g(x)*p(x)
S(z, r(z, x)*(g(z) + b)) = S(z, r(z, x)*g(z)) + b
S(x, r(z, x)*b) = b
""".strip().splitlines()
_VALUES = range(5)
_OPERATIONS = {ast.Add: add, ast.Sub: sub, ast.Mult: mul, ast.Div: truediv, ast.Pow: pow}
_MEANS = (r"\mathbb{E}_{q(z)}\left[ # \right]", r"\left\langle # \right\rangle_{q(z)}", r"E_{z \sim q}\left[ # \right]")


@dataclass(frozen=True)
class _Law:
    seed: float
    is_continuous: bool

    @cache  # noqa: B019
    def drawn(self, *key: object) -> float:
        return random.Random(f"{self.seed} {key}").uniform(0.5, 3)

    def total(self, name: str, body: ast.expr, at: Mapping[str, int], values: range = _VALUES) -> float:
        return sum(self.width(name, k) * self.value(body, {**at, name: k}) for k in values)

    def width(self, name: str, k: int) -> float:
        return self.drawn("width", name, k) if self.is_continuous else 1

    def density(self, head: str, fixed: Mapping[str, int]) -> float:
        def mass(kept: Mapping[str, int]) -> float:
            cells = [{"x": x, "z": z} for x in _VALUES for z in _VALUES]
            return sum(
                self.drawn(head, *cell.values())
                * math.prod(self.width(*item) for item in cell.items() if item[0] not in kept)
                for cell in cells
                if kept.items() <= cell.items()
            )

        return mass(fixed) / mass({})

    def value(self, node: ast.expr, at: Mapping[str, int]) -> float:
        match node:
            case ast.Constant(number):
                return float(number)
            case ast.Name(name):
                return self.drawn(name)
            case ast.BinOp(left, sign, right):
                a, b = self.value(left, at), self.value(right, at)
                return _OPERATIONS[type(sign)](a, b)
            case ast.Call(ast.Name("log"), [argument]):
                return math.log(self.value(argument, at))
            case ast.Call(ast.Name("S" | "A" as kind), [ast.Name(name), body]):
                return self.total(name, body, at, _VALUES if kind == "S" else _VALUES[1:])
            case ast.Call(ast.Name("M"), [ast.Name(name), body]):
                return self.total(name, ast.BinOp(parse("q(z)"), ast.Mult(), body), at)
            case ast.Call(ast.Name("r")):
                return self.density("p", at) / self.density("p", {"x": at["x"]})
            case ast.Call(ast.Name(head), arguments):
                fixed = {name: at[name] for name in map(ast.unparse, arguments)}
                return self.density(head, fixed) if head in "pq" else self.drawn(head, *fixed.values())
        raise NotImplementedError(ast.unparse(node))


def _typeset(node: ast.expr, is_continuous: bool, mean: str) -> str:
    def show(part: ast.expr) -> str:
        return _typeset(part, is_continuous, mean)

    def factor(part: ast.expr) -> str:
        is_sum = isinstance(part, ast.BinOp) and isinstance(part.op, ast.Add | ast.Sub)
        return rf"\left( {show(part)} \right)" if is_sum or ast.unparse(part)[:2] in ("S(", "A(") else show(part)

    match node:
        case ast.BinOp(left, ast.Add(), right):
            return f"{show(left)} + {show(right)}"
        case ast.BinOp(left, ast.Sub(), right):
            return f"{show(left)} - {factor(right)}"
        case ast.BinOp(left, ast.Mult(), right):
            return rf"{factor(left)} \cdot {factor(right)}"
        case ast.BinOp(left, ast.Div(), right):
            return rf"\frac{{{show(left)}}}{{{show(right)}}}"
        case ast.BinOp(left, ast.Pow(), right):
            return (show(left) if isinstance(left, ast.Name) else rf"\left( {show(left)} \right)") + f"^{show(right)}"
        case ast.Call(ast.Name("log"), [argument]):
            return rf"\log\left( {show(argument)} \right)"
        case ast.Call(ast.Name("S" | "A" as kind), [ast.Name(name), body]):
            if is_continuous:
                return rf"\int{'_{D}' * (kind == 'A')} {factor(body)} \, d{name}"
            below = name + r" \in D" * (kind == "A")
            return rf"\sum_{{{below}}} \left[ {show(body)} \right]"
        case ast.Call(ast.Name("M"), [_, body]):
            return mean.replace("#", show(body))
        case ast.Call(ast.Name("r")):
            return r"p(z \mid x)"
    return ast.unparse(node)


def _with_slip(side: ast.expr, rng: random.Random) -> None:
    part = rng.choice([part for part in ast.walk(side) if isinstance(part, ast.BinOp | ast.Call)] or [side])
    if isinstance(part, ast.BinOp) and not isinstance(part.op, ast.Pow):
        part.op = {ast.Add: ast.Sub, ast.Sub: ast.Add, ast.Mult: ast.Div, ast.Div: ast.Mult}[type(part.op)]()
    elif isinstance(part, ast.Call) and ast.unparse(part.func) in "ghp" and len(part.args) == 1:
        part.args = [ast.Name("z" if ast.unparse(part.args[0]) == "x" else "x")]


def chains(rng: random.Random) -> list[Passage]:
    sides = [parse(side) for side in rng.choice(_CHAINS).split(" = ")]
    if rng.random() < 0.4:
        _with_slip(rng.choice(sides), rng)
    is_continuous, mean = rng.random() < 0.5, rng.choice(_MEANS)
    laws = [_Law(rng.random(), is_continuous) for _ in range(2)]
    try:
        values = [[law.value(side, {"x": 2, "z": 3}) for law in laws] for side in sides]
    except ValueError:  # the logarithm of a negative number
        return []
    first, *rest = (_typeset(side, is_continuous, mean) for side in sides)
    truths = ("true" if all(map(math.isclose, *pair)) else "false" for pair in pairwise(values))
    return [Passage(first, tuple((f"= {side}", truth) for side, truth in zip(rest, truths, strict=True)))]
