"""Random arithmetic, algebra, data and matrices, worked out in fractions and mpmath."""

import ast
import random
from collections.abc import Iterator
from fractions import Fraction
from itertools import permutations
from math import prod

from benchmarks.soundness.claims import Claim, about_formula, about_fraction, about_number
from benchmarks.soundness.formulas import parse, value
from benchmarks.soundness.spelling import Speller

_RATIONAL = ["({} + {})", "({} - {})", "({} * {})", "({} / {})"] * 3 + ["({})^2", "({})^(-1)", "abs({})", "max({}, {})"]
_IRRATIONAL = ["sqrt({})", "log({})", "exp(-{})", "Phi({})", "expit({})", "({})^(1/3)", "sin({})", "(pi * {})"]
Matrix = list[list[Fraction]]


def _operand(rng: random.Random) -> str:
    small = rng.randint(2, 9)
    rare = [f"factorial({small})", f"binom({small + 6}, {small})", f"2^{10 * small}", str(rng.randint(100, 99999))]
    return rng.choice([str(rng.randint(1, 40)), f"{rng.uniform(0.1, 3):.{rng.randint(1, 3)}f}"] * 12 + rare)


def expression(rng: random.Random, size: int) -> str:
    if size <= 1:
        return _operand(rng)
    form, share = rng.choice(_RATIONAL), rng.randint(1, size - 1)
    return form.format(expression(rng, share), expression(rng, size - share))


def arithmetic(rng: random.Random) -> Iterator[Claim]:
    formula = parse(expression(rng, rng.randint(2, 6)))
    try:
        truth = value(formula, {})
    except (ValueError, ZeroDivisionError):
        return
    for right, holds in about_fraction(truth, rng):
        yield Claim(f"{Speller(rng)(formula)} {right}", holds)


def functions(rng: random.Random) -> Iterator[Claim]:
    call = rng.choice(_IRRATIONAL).format(f"({rng.randint(1, 300)} / {rng.randint(7, 90)})")
    formula = parse(rng.choice(_RATIONAL).format(call, expression(rng, rng.randint(1, 2))))
    try:
        truth = value(formula, {})
    except (ValueError, ZeroDivisionError):
        return
    for right, holds in about_number(truth, rng):
        yield Claim(f"{Speller(rng)(formula)} {right}", holds)


def _polynomial(coefficients: list[Fraction], x: str) -> str:
    terms = [f"{c} * {x}^{power}" if power else str(c) for power, c in enumerate(coefficients) if c]
    return " + ".join(reversed(terms)).replace("+ -", "- ").replace("^1", "") or "0"


def polynomials(rng: random.Random) -> Iterator[Claim]:
    """Products multiplied out, derivatives and integrals, from the coefficients."""
    x = rng.choice("xytu")
    first, second = (
        [Fraction(rng.choice([-1, 1]) * rng.randint(1, 9)) for _ in range(rng.randint(2, 3))] for _ in "ab"
    )
    both = [Fraction(0)] * (len(first) + len(second) - 1)
    for i, a in enumerate(first):
        for j, b in enumerate(second):
            both[i + j] += a * b
    product, low, high = (
        f"({_polynomial(first, x)}) * ({_polynomial(second, x)})",
        rng.randint(-3, 2),
        rng.randint(3, 6),
    )
    area = sum(c * (high ** (power + 1) - low ** (power + 1)) / (power + 1) for power, c in enumerate(both))
    for left, right in [
        (product, _polynomial(both, x)),
        (f"Slope({product}, {x})", _polynomial([power * c for power, c in enumerate(both)][1:], x)),
        (f"Integral({product}, {x}, {low}, {high})", str(area)),
    ]:
        for said, holds in about_formula(parse(right), {x: Fraction(355, 113)}, rng):
            yield Claim(f"{Speller(rng)(parse(left))} {said}", holds)


def long_sums(rng: random.Random) -> Iterator[Claim]:
    a, n = rng.randint(2, 9), rng.randint(3, 60)
    term = rng.choice(
        [f"k^2 + {a} * k", f"1 / (k + {a})", f"(-1)^k * k / {a}^k", f"binom({n}, k) / {a}^k", f"abs(k - {a})"]
    )
    formula: ast.expr = parse(f"Sum({term}, k, {rng.randint(0, 2)}, {n})")
    for right, holds in about_fraction(value(formula, {}), rng):
        yield Claim(f"{Speller(rng)(formula)} {right}", holds)


def determinant(matrix: Matrix) -> Fraction:
    def sign(order: tuple[int, ...]) -> int:
        return prod(-1 for i, a in enumerate(order) for b in order[i:] if a > b)

    orders = permutations(range(len(matrix)))
    return Fraction(sum(sign(order) * prod(row[j] for row, j in zip(matrix, order, strict=True)) for order in orders))


def inverse(matrix: Matrix) -> Matrix:
    def cofactor(i: int, j: int) -> Fraction:
        return (-1) ** (i + j) * determinant([row[:j] + row[j + 1 :] for row in matrix[:i] + matrix[i + 1 :]])

    return [[cofactor(j, i) / determinant(matrix) for j in range(len(matrix))] for i in range(len(matrix))]


def matrices(rng: random.Random) -> Iterator[Claim]:
    size, kind = rng.randint(2, 3), rng.choice(["pmatrix", "bmatrix"])
    a, b = ([[Fraction(rng.randint(-9, 9)) for _ in range(size)] for _ in range(size)] for _ in "ab")

    def spell(matrix: Matrix) -> str:
        return rf"\begin{{{kind}}} " + r" \\ ".join(" & ".join(map(str, row)) for row in matrix) + rf" \end{{{kind}}}"

    columns = [list(column) for column in zip(*b, strict=True)]
    times = [[Fraction(sum(x * y for x, y in zip(row, column, strict=True))) for column in columns] for row in a]
    results = [(spell(a) + spell(b), times), (spell(b) + "^T", columns)]
    for left, result in results + ([(spell(a) + "^{-1}", inverse(a))] if determinant(a) else []):
        yield Claim(f"{left} = {spell(result)}", "true")
        result[rng.randrange(size)][rng.randrange(size)] += rng.choice([-1, 1])
        yield Claim(f"{left} = {spell(result)}", "false")
    for right, holds in about_formula(parse(str(determinant(a))), {}, rng):
        yield Claim(rf"\det {spell(a)} {right}", holds)
