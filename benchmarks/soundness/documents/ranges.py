"""The ranges that a text may give a letter: how it words them, and the values to try in them."""

import random
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, cached_property

from benchmarks.soundness.documents.passages import Fact, in_symbols, in_words
from benchmarks.soundness.spelling import number_text

_NEAR = [Fraction(shift) for shift in ("0", "1/1000", "-1/1000", "1/2", "1", "-1")]
NAMES = """real real positive negative negative nonnegative nonpositive nonzero above below interval interval unit
integer integer count whole from even odd binary sign set value value""".split()


@cache
def _grid(thresholds: frozenset[Fraction]) -> list[Fraction]:
    centres = {side * Fraction(far) for far in (*range(13), 60, *thresholds) for side in (1, -1)}
    return sorted({centre + shift for centre in centres for shift in _NEAR})


@dataclass(frozen=True)
class Range:
    fact: Fact
    has: Callable[[Fraction], bool]

    def grid(self, thresholds: Iterable[Fraction] = ()) -> list[Fraction]:
        """Each whole number up to 12 and each threshold, with their neighbours, and values beyond them all."""
        return [*filter(self.has, _grid(frozenset(far for far in thresholds if far > 12 or far % 1)))]

    def generic(self, rng: random.Random) -> Fraction:
        """A modest value, with nothing special about it if the range has such."""
        for number in (Fraction(rng.randint(-300, 300), 101) for _ in range(40)):
            if number.denominator > 1 and self.has(number):
                return number
        return rng.choice(self._smallest)

    @cached_property
    def _smallest(self) -> list[Fraction]:
        return sorted(self.grid(), key=abs)[:6]


def draw_range(name: str, slot: str, rng: random.Random) -> Range:
    x, low = f"@{slot}", rng.randint(-6, 5)
    high, number = low + rng.randint(1, 5), Fraction(rng.randint(-9, 9), rng.choice([1, 1, 2]))
    members = sorted(rng.sample(range(-4, 6), 3))
    is_closed = rng.random() < 0.5
    sign, brackets = (r"\le", "[]") if is_closed else ("<", "()")

    def said(*formulas: str) -> list[Fact]:
        return [in_symbols(formula, slot) for formula in formulas]

    def named(*nouns: str) -> list[Fact]:
        return [in_words(slot, noun) for noun in nouns]

    def described(words: str) -> list[Fact]:
        return [Fact(f"${x}$ be {words}", f"${x}$ is {words}", f"any ${x}$ that is {words}", slot)]

    ranges: dict[str, tuple[list[Fact], Callable[[Fraction], bool]]] = {
        "real": (said(rf"{x} \in \mathbb{{R}}") + named("real number", "real number"), lambda v: True),
        "positive": (said(f"{x} > 0", rf"{x} \in (0, \infty)") + named("positive real number"), lambda v: v > 0),
        "negative": (said(f"{x} < 0", f"0 > {x}") + named("negative number") + described("negative"), lambda v: v < 0),
        "nonnegative": (said(rf"{x} \ge 0") + named("non-negative real number"), lambda v: v >= 0),
        "nonpositive": (said(rf"{x} \le 0", rf"{x} \in (-\infty, 0]"), lambda v: v <= 0),
        "nonzero": (named("non-zero real number"), lambda v: v != 0),
        "above": ([*said(f"{x} > {low}"), in_words(slot, "real number", f" > {low}")], lambda v: v > low),
        "below": (said(f"{x} < {low}") + described(f"less than ${low}$"), lambda v: v < low),
        "interval": (
            said(f"{low} {sign} {x} {sign} {high}", rf"{x} \in {brackets[0]}{low}, {high}{brackets[1]}"),
            lambda v: low < v < high or (is_closed and v in (low, high)),
        ),
        "unit": (said(f"0 < {x} < 1", rf"{x} \in (0, 1)") + described("strictly between 0 and 1"), lambda v: 0 < v < 1),
        "integer": (said(rf"{x} \in \mathbb{{Z}}") + named("integer", "integer"), lambda v: v % 1 == 0),
        "count": ([*named("positive integer"), in_words(slot, "integer", r" \ge 1")], lambda v: v % 1 == 0 and v > 0),
        "whole": (
            named("non-negative integer") + said(rf"{x} \in \{{0, 1, 2, \ldots\}}"),
            lambda v: v % 1 == 0 and v >= 0,
        ),
        "from": ([in_words(slot, "integer", rf" \ge {high}")], lambda v: v % 1 == 0 and v >= high),
        "even": (named("even integer"), lambda v: v % 2 == 0),
        "odd": (named("odd integer"), lambda v: v % 2 == 1),
        "binary": (
            said(rf"{x} \in \{{0, 1\}}") + described("0 or 1") + described("either 0 or 1"),
            lambda v: v in (0, 1),
        ),
        "sign": (said(rf"{x} \in \{{-1, 1\}}") + described("$1$ or $-1$"), lambda v: abs(v) == 1),
        "set": (said(rf"{x} \in \{{{', '.join(map(str, members))}\}}"), lambda v: v in members),
        "value": (said(f"{x} = {number_text(number)}"), lambda v: v == number),
    }
    facts, has = ranges[rng.choice(NAMES) if name == "any" else name]
    return Range(rng.choice(facts), has)
