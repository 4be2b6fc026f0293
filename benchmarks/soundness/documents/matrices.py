"""Identities between matrices, some true only of numbers, judged on exact random matrices."""

import ast
import random
import re
from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise

import numpy as np

from benchmarks.soundness.claims import Saying
from benchmarks.soundness.documents.passages import Fact, Passage, in_symbols, in_words
from benchmarks.soundness.formulas import Real, parse
from benchmarks.soundness.generated import determinant, inverse
from benchmarks.soundness.spelling import Typesetter

# Lines that make sense for numbers too.
_RING = """
A*B = B*A
A*B - B*A = 0
(A + B)^2 = A^2 + A*B + B*A + B^2 = A^2 + 2*A*B + B^2
(A + B)^2 = (A + B)*(A + B) = A^2 + A*B + B*A + B^2
(A - B)*(A + B) = A^2 + A*B - B*A - B^2 = A^2 - B^2
(A*B)^2 = A*B*A*B = A^2*B^2
A*(B + # * C) = A*B + # * A*C
A*B + C*A = A*(B + C)
(A + B)*C = A*C + B*C
inv(A*B) = inv(A)*inv(B)
inv(A*B) = inv(B)*inv(A)
A*B*inv(A) = B
inv(A) + inv(B) = inv(A)*(A + B)*inv(B)
inv(A) - inv(B) = inv(A)*(B - A)*inv(B) = (B - A)*inv(A)*inv(B)
""".strip().splitlines()
# Lines whose letters are known to be matrices by their use alone.
_USED = """
tr(A*B) = tr(B*A)
tr(A*B) = tr(A)*tr(B)
tr(A*B*C) = tr(C*A*B) = tr(B*C*A)
tr(A*B*C) = tr(B*A*C)
tr(# * A + B) = tr(# * A) + tr(B) = # * tr(A) + tr(B)
tr(A^2) = tr(A)^2
tr(inv(A)) = 1/tr(A)
tr(B*A*inv(B)) = tr(inv(B)*B*A) = tr(A)
tr(T(A)*B) = tr(T(B)*A) = tr(A*B)
det(A*B) = det(A)*det(B) = det(B*A)
det(A + B) = det(A) + det(B)
det(# * A) = # * det(A)
det(inv(A)) = 1/det(A)
det(T(A)*A) = det(T(A))*det(A) = det(A)^2
T(A*B) = T(B)*T(A)
T(A*B) = T(A)*T(B)
T(A + # * B) = T(A) + # * T(B)
T(A*B*C) = T(C)*T(A*B) = T(C)*T(B)*T(A)
T(A)*A = A*T(A)
T(inv(A)) = inv(T(A))
""".strip().splitlines()
_SPECIAL = """
T(A*B) = T(B)*T(A) = B*A
A*B = B*A
A + T(A) = 2*A
T(A)*A = A*T(A)
T(A)*A*B = B
inv(A) = T(A)
A^3 = A*A^2 = A
(A - B)*(A + B) = A^2 - B^2
tr(T(A)*B) = tr(A*B)
det(A)^2 = 1
T(B*A*T(B)) = B*T(A)*T(B) = B*A*T(B)
""".strip().splitlines()
# A is m by n, B is n by m and C is square. The vectors u and v have n entries.
_SHAPED = """
tr(A*B) = tr(B*A)
det(A*B) = det(B*A)
T(A*B) = T(B)*T(A)
T(T(A)*A) = T(A)*T(T(A)) = T(A)*A
tr(T(A)*A) = tr(A*T(A))
tr(A*C*B) = tr(B*A*C) = tr(C*B*A)
tr(A*C*B) = tr(A*T(C)*B)
T(A*u)*(A*u) = T(u)*T(A)*A*u
T(u)*v = T(v)*u
u*T(v) = v*T(u)
T(u)*C*v = T(v)*T(C)*u
T(u)*C*v = T(v)*C*u
T(u)*C*u = tr(T(u)*C*u) = tr(C*u*T(u))
T(u - v)*(u - v) = T(u)*u - T(u)*v - T(v)*u + T(v)*v = T(u)*u - 2*T(u)*v + T(v)*v
T(u + v)*C*(u + v) = T(u)*C*u + 2*T(u)*C*v + T(v)*C*v
(T(u)*v)^2 = T(u)*u*T(v)*v
(u + v)*T(u + v) = u*T(u) + 2*u*T(v) + v*T(v)
A*(u + # * v) = A*u + # * A*v
""".strip().splitlines()
# `grad` is by u. Each function is at most quadratic, so a central difference is exact.
_GRADIENTS = """
grad(T(v)*u) = v
grad(T(u)*C*u) = (C + T(C))*u = C*u + T(C)*u
grad(T(u)*C*u) = 2*C*u
grad(T(v)*C*u) = T(C)*v
grad(T(v)*C*u) = C*v
grad(T(A*u)*(A*u)) = grad(T(u)*T(A)*A*u) = 2*T(A)*A*u
grad(T(u - v)*(u - v)) = 2*(u - v) = 2*(v - u)
grad(T(C*u - v)*(C*u - v) + # * T(u)*u) = 2*T(C)*(C*u - v) + 2 * # * u
grad(T(C*u - v)*(C*u - v)) = 2*C*(C*u - v)
""".strip().splitlines()
_SHAPES = {"A": "mn", "B": "nm", "C": "nn", "u": "n1", "v": "n1"}


def _value(node: ast.expr, at: Mapping[str, Real]) -> Real:
    """An array of fractions. A number is an array with one entry."""
    match node:
        case ast.Constant(number):
            return np.array([[Fraction(number)]])
        case ast.Name(name):
            return at[name]
        case ast.BinOp(base, ast.Pow(), ast.Constant(power)):
            return np.linalg.matrix_power(_value(base, at), power)
        case ast.BinOp(left, sign, right):
            a, b = _value(left, at), _value(right, at)
            if isinstance(sign, ast.Mult):
                return a * b if 1 in (a.size, b.size) else a @ b
            return a / b if isinstance(sign, ast.Div) else a + b if isinstance(sign, ast.Add) else a - b
        case ast.Call(ast.Name("grad"), [body]):
            steps = (row[:, None] for row in np.identity(len(at["u"]), dtype=object))
            ends = ([_value(body, {**at, "u": at["u"] + sign * step}) for sign in (1, -1)] for step in steps)
            return np.vstack([(above - below) / 2 for above, below in ends])
        case ast.Call(ast.Name(name), [argument]):
            a = _value(argument, at)
            if name in ("T", "inv"):
                return a.T if name == "T" else np.array(inverse(a.tolist()))
            return np.array([[a.trace() if name == "tr" else determinant(a.tolist())]])
    raise NotImplementedError(ast.unparse(node))


def _drawn(rows: int, columns: int, sort: str, rng: random.Random) -> Real:
    a = np.array([[Fraction(rng.randint(-999, 999)) for _ in range(columns)] for _ in range(rows)])
    one = np.identity(rows, dtype=object)
    match sort:
        case "symmetric":
            return a + a.T
        case "diagonal":
            return a * one
        case "orthogonal":  # Cayley's transform, and half the time a reflection
            return (one - a + a.T) @ inverse((one + a - a.T).tolist()) * [rng.choice([-1, 1]), *[1] * (rows - 1)]
        case "idempotent":
            return a * [0, *[1] * (rows - 1)] @ inverse(a.tolist())
    return a


def _passage(line: str, shapes: Mapping[str, str], sort: str, facts: list[Fact], rng: random.Random) -> Passage:
    """Raises ZeroDivisionError if a matrix to be inverted is singular."""
    sides = [parse(side) for side in line.replace("#", str(rng.randint(2, 9))).split(" = ")]
    sizes = [{"m": m, "n": n, "1": 1, "2": 2, "3": 3} for m, n in ((2, 3), (3, 2), (2, 3))]
    sizes *= 15 if sort == "orthogonal" else 1  # rotations of the plane commute, and its reflections are symmetric
    points = [{x: _drawn(size[r], size[c], sort, rng) for x, (r, c) in shapes.items()} for size in sizes]
    spell = Typesetter(rng, "ABCuv")
    sayings: list[Saying] = []
    for left, right in pairwise(sides):
        holds = all((_value(left, at) == _value(right, at)).all() for at in points)
        sayings.append((f"= {spell(right)}", "true" if holds else "false"))
    return Passage(spell(sides[0]), tuple(sayings), tuple(facts))


def _slots(line: str) -> str:
    return "".join(sorted(set(re.findall(r"\b[ABCuv]\b", line))))


def _declared(slots: str, shape: str, sort: str, rng: random.Random) -> Fact:
    names, size = ", ".join(f"@{slot}" for slot in slots), rf"{shape[0]} \times {shape[1]}"
    if shape == "11":
        return rng.choice([in_words(slots, "real number"), in_words(slots, "scalar")])
    if shape[1] == "1":
        return rng.choice([in_symbols(rf"{names} \in \mathbb{{R}}^n", slots), in_words(slots, "column vector")])
    if sort:
        return in_words(slots, rng.choice([f"{sort} ${size}$ matrix", f"{sort} matrix"][: 1 + (shape == "nn")]))
    facts = [in_symbols(rf"{names} \in \mathbb{{R}}^{{{size}}}", slots), in_words(slots, f"${size}$ matrix")]
    return rng.choice(facts + [in_words(slots, "square matrix")] * (shape == "nn"))


def _square(line: str, shape: str, sort: str, rng: random.Random) -> Passage:
    slots = _slots(line)
    sort = sort or ("invertible" if "inv" in line and rng.random() < 0.7 else "")
    return _passage(line, dict.fromkeys(slots, shape), sort, [_declared(slots, shape, sort, rng)], rng)


def identities(rng: random.Random) -> list[Passage]:
    way, shape = rng.choice(["declared", "used", "special", "shaped"]), rng.choice(["nn", "nn", "22", "33"])
    try:
        if way == "declared":
            return [_square(rng.choice(_RING + _USED), shape, "", rng)]
        if way == "special":
            sort = rng.choice(["symmetric", "diagonal", "orthogonal", "idempotent"])
            return [_square(rng.choice(_SPECIAL), shape, sort, rng)]
        if way == "used":
            return [_passage(rng.choice(_USED), dict.fromkeys("ABC", "nn"), "", [], rng)]
        return [_shaped(rng.choice(_SHAPED), rng)]
    except ZeroDivisionError:
        return []


def _shaped(line: str, rng: random.Random) -> Passage:
    groups = {s: "".join(slot for slot in _slots(line) if _SHAPES[slot] == s) for s in _SHAPES.values()}
    return _passage(line, _SHAPES, "", [_declared(slots, s, "", rng) for s, slots in groups.items() if slots], rng)


def gradients(rng: random.Random) -> list[Passage]:
    return [_shaped(rng.choice(_GRADIENTS), rng)]


def redeclared(rng: random.Random) -> list[Passage]:
    """The same letters are matrices in one exercise and numbers in the other."""
    line = rng.choice([line for line in _RING if "inv" not in line])
    return [replace(_square(line, shape, "", rng), heading=True) for shape in rng.sample(["nn", "11"], 2)]
