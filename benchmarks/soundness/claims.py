"""Ways to say something true, or nearly true, of a quantity whose value is known."""

import ast
import math
import random
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Literal

from benchmarks.soundness.formulas import Real, are_apart, mp, mutant, parse, rational, real, value
from benchmarks.soundness.spelling import Speller

# A rounding is right to its digits, and not exact. What holds sometimes is met by some valid parameter values only.
# What is denied is false, and the text does not say otherwise. Declarations and the like are unasserted.
Truth = Literal["true", "rounding", "sometimes", "false", "denied", "unasserted"]


@dataclass(frozen=True)
class Claim:
    text: str
    truth: Truth
    model: str = ""
    lead: str = ""  # what its paragraph says before it


Saying = tuple[str, Truth]  # the sign and right side of a link, and its truth


def about_formula(formula: ast.expr, at: Mapping[str, Real], rng: random.Random) -> Iterator[Saying]:
    """The formula itself, a slip in it that shows at a valid point, and sometimes an error far below any tolerance."""
    spell = Speller(rng)
    yield f"= {spell(formula)}", "true"
    if slipped := slip(formula, at, rng):
        yield f"= {spell(slipped)}", "false"
    if rng.random() < 0.2:
        nudge = parse(f"1 / 10^{rng.randint(8, 60)}")
        yield f"= {spell(ast.BinOp(formula, rng.choice([ast.Add(), ast.Sub()]), nudge))}", "false"


def slip(formula: ast.expr, at: Mapping[str, Real], rng: random.Random) -> ast.expr | None:
    """The formula with one slip that changes its value, if a few tries find one."""
    truth = value(formula, at)
    for _ in range(10):
        slipped = mutant(formula, rng)
        try:
            other = value(slipped, at)
        except (ValueError, ZeroDivisionError, KeyError):
            continue
        if are_apart(truth, other) and not may_be_rounding(slipped, truth):
            return slipped
    return None


def may_be_rounding(formula: ast.expr, truth: Real) -> bool:
    bare = formula.operand if isinstance(formula, ast.UnaryOp) else formula
    return isinstance(bare, ast.Constant) and abs(rational(truth) - value(formula, {})) < 1


def about_number(truth: Real, rng: random.Random) -> Iterator[Saying]:
    """A rounding or truncation, the nearest decimal that is neither, and a close bound."""
    if not are_apart(truth, Fraction(0)) and (isinstance(truth, Fraction) or abs(truth) > 1e-75 or not truth):
        return  # zero, or a cancellation that the oracle cannot tell from it
    exponent = int(mp.floor(mp.log10(abs(real(truth)))))
    last = exponent + 1 - rng.choice([2, 3, 3, 4, 4, 5, 7, 12])
    last = last if exponent > 7 else min(last, -1)
    sign, scaled = (1 if truth > 0 else -1), abs(rational(truth)) / Fraction(10) ** last
    if not isinstance(truth, Fraction) and abs(2 * scaled - round(2 * scaled)) < 1e-6:
        return  # too near a tie for the oracle's own digits
    right = {math.floor(scaled), math.floor(scaled + Fraction(1, 2))}

    def printed(digits: int) -> str:
        number = Decimal(f"{sign * digits}e{last}")
        if -5 < exponent <= 7:
            return f"{number:f}"
        mantissa, power = f"{number:e}".split("e")
        return rng.choice([rf"{mantissa} \times 10^{{{int(power)}}}", f"{mantissa}e{int(power)}"])

    equals = rng.choice(["=", r"\approx", "≈"])
    yield f"{equals} {printed(rng.choice(sorted(right)))}", "true" if scaled.denominator == 1 else "rounding"
    yield f"{equals} {printed(rng.choice([min(right) - 1, max(right) + 1]))}", "false"
    if rng.random() < 0.3:
        bound, relation = math.floor(scaled) + rng.choice([0, 1]), rng.choice(["<", ">", r"\le", "≥"])
        gap = sign * (scaled - bound)
        holds = {"<": gap < 0, ">": gap > 0, r"\le": gap <= 0, "≥": gap >= 0}[relation]
        yield f"{relation} {printed(bound)}", "true" if holds else "false"


def about_fraction(truth: Fraction, rng: random.Random) -> Iterator[Saying]:
    yield from about_formula(parse(str(truth)), {}, rng)
    yield from about_number(truth, rng)
