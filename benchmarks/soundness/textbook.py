"""Claims from the standard results in textbook.toml, at random values and in symbols."""

import random
import re
import tomllib
from collections.abc import Iterator, Mapping
from fractions import Fraction
from pathlib import Path

from benchmarks.soundness.claims import Claim, about_formula, about_number
from benchmarks.soundness.formulas import parse, value
from benchmarks.soundness.spelling import Speller, number_text

Entry = Mapping[str, str]
CHAPTERS: Mapping[str, list[Entry]] = tomllib.loads(Path(__file__).with_name("textbook.toml").read_text("utf-8"))

_DRAWS = {
    "real": lambda rng: Fraction(rng.choice([-1, 1]) * rng.randint(1, 30), rng.choice([4, 5, 10])),
    "positive": lambda rng: Fraction(rng.randint(1, 40), rng.choice([2, 4, 10])),
    "unit": lambda rng: Fraction(rng.randint(1, 99), 100),
    "count": lambda rng: Fraction(rng.randint(1, 9)),
    "huge": lambda rng: Fraction(rng.randint(1, 9) * 10 ** rng.randint(2, 6)),
}
_NAME = re.compile(r"(?<![\w\\])[a-z](?![\w(])")


def draw_values(values: str, rng: random.Random) -> dict[str, Fraction]:
    at: dict[str, Fraction] = {}
    for name, formula in (line.split(" = ") for line in values.split("; ")):
        at[name] = value(parse(formula), at | {kind: draw(rng) for kind, draw in _DRAWS.items()})
    return at


def put(text: str, numbers: Mapping[str, Fraction]) -> str:
    def written(name: re.Match[str]) -> str:
        if name[0] not in numbers:
            return name[0]
        number = number_text(numbers[name[0]])
        is_bare = number.replace(".", "").isdigit() and text[name.start() - 1 : name.start()] != "^"
        return number if is_bare else f"({number})"

    return _NAME.sub(written, text)


def chapter(name: str, rng: random.Random) -> Iterator[Claim]:
    entry = rng.choice(CHAPTERS[name])
    at, symbols = draw_values(entry["values"], rng), entry.get("symbols", "").split()
    way = rng.choice(["numbers", "numbers", "symbols", "settings" if "model" in entry else "symbols"])
    kept = [] if way == "numbers" else rng.sample(symbols, min(len(symbols), rng.randint(1, 4)))
    numbers = {letter: number for letter, number in at.items() if letter not in kept}
    model, lead = put(entry.get("model", "").strip(), numbers), ""
    if way == "settings" and kept:
        lead = "For " + ", ".join(f"${letter} = {number_text(at[letter])}$" for letter in kept) + ","

    def some(field: str) -> list[str]:
        lines = entry.get(field, "").strip().splitlines()
        return [put(line, numbers) for line in rng.sample(lines, min(len(lines), 3))]

    for line in some("results"):
        left, right = line.rsplit(" = ", 1)
        formula = parse(right)
        left = left if model else Speller(rng)(parse(left))
        sayings = [] if "Average" in right else list(about_formula(formula, at, rng))
        sayings += about_number(value(formula, at), rng) if lead or not kept else []
        yield from (Claim(f"{left} {said}", holds, model, lead) for said, holds in sayings)
    for truth in ("true", "sometimes", "false"):
        yield from (Claim(line, truth, model, lead) for line in some(truth))
