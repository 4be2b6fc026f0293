"""Passages from the lines of chains.toml. A link is judged by evaluating its sides over its letters' ranges."""

import ast
import copy
import random
import re
import tomllib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import pairwise, product
from pathlib import Path
from string import Template

from benchmarks.soundness.claims import Truth, may_be_rounding
from benchmarks.soundness.documents.passages import SLOTS, Fact, Passage, in_symbols, in_words
from benchmarks.soundness.documents.ranges import Range, draw_range
from benchmarks.soundness.formulas import Real, are_apart, mutant, parse, real, value
from benchmarks.soundness.spelling import Typesetter, number_text
from benchmarks.soundness.textbook import Entry, draw_values, put

TOPICS: Mapping[str, list[Entry]] = tomllib.loads(Path(__file__).with_name("chains.toml").read_text("utf-8"))
Point = Mapping[str, Real]

# For each sign: how it is printed, and the signs of left minus right that it allows.
_RELATIONS = {"=": ("=", {0}), "≤": (r"\le", {-1, 0}), "≥": (r"\ge", {0, 1}), "≺": ("<", {-1}), "≻": (">", {1})}
_SIGN = re.compile(f" ([{''.join(_RELATIONS)}]) ")
_PIECEWISE = re.compile(r"abs|min|max|floor|sqrt| if |[≤≥≺≻]")
_CONSTANTS = [" + C", r" + \text{const}", r" + \mathrm{const}", r" + \text{constant}"]
_NO_VALUE = (ValueError, ZeroDivisionError, KeyError)


@dataclass(frozen=True)
class _Side:
    readings: tuple[ast.expr, ...]
    printed: str = ""  # if it is not simply its one reading, typeset


def _side(text: str) -> _Side:
    printed, *readings = text.split(" := ")
    return _Side(tuple(map(parse, readings)), printed) if readings else _Side((parse(printed),))


class _Inliner(ast.NodeTransformer):
    """Puts in the definitions, `y = formula` and `f(x) = formula`."""

    def __init__(self, definitions: Mapping[str, ast.expr]) -> None:
        self._definitions = definitions

    def visit_Name(self, node: ast.Name) -> ast.expr:
        return self._definitions.get(node.id, node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        body = self._definitions.get(f"{ast.unparse(node.func)}(x)")
        return _Inliner({"x": node.args[0]}).visit(copy.deepcopy(body)) if body else node


def _pairs(text: str, between: str) -> dict[str, str]:
    return dict(item.split(between, 1) for item in text.split("; ") if item)


def lines(topic: str) -> list[tuple[Entry, str, bool]]:
    """Each line with its entry, and whether it always holds."""
    fields = [(entry, field) for entry in TOPICS[topic] for field in ("chains", "claims")]
    return [(entry, line, f == "chains") for entry, f in fields for line in entry.get(f, "").strip().splitlines()]


def filled(entry: Entry, line: str, rng: random.Random) -> Entry:
    """The entry with this line alone, one of its options, and numbers for its constants."""
    numbers = draw_values(entry["values"], rng) if "values" in entry else {}
    option = defaultdict(str, _pairs(rng.choice(entry.get("options", "").strip().splitlines() or [""]), ": "))

    def fill(text: str) -> str:
        text = Template(text).safe_substitute(option)
        return put(re.sub("`(.*?)`", lambda match: number_text(value(parse(match[1]), numbers)), text), numbers)

    fields = {field: fill(entry.get(field, "")) for field in ("model", "defined", "letters", "nouns", "stated")}
    return {**entry, **fields, "line": fill(line)}


def _points(entry: Entry, ranges: Mapping[str, Range], rng: random.Random) -> list[Point]:
    if entry.get("up to") == "order":
        return [{"x": Fraction(1, 10**7), "n": Fraction(10**7)}]
    points: list[dict[str, Real]] = [{name: span.generic(rng) for name, span in ranges.items()} for _ in range(6)]
    if "data" in entry:
        for size, point in enumerate(points, 1):
            point["n"] = Fraction(size)
            for name in "xy":
                point[f"{name}s"] = {i: Fraction(rng.randint(1, 999), 100) for i in range(1, size + 1)}
                point[f"{name}_bar"] = sum(point[f"{name}s"].values()) / size
    elif _PIECEWISE.search(entry["line"] + entry["defined"]) or "any" in entry["letters"]:
        thresholds = [Fraction(number) for number in re.findall(r"\d+(?:\.\d+)?", entry["line"] + entry["model"])]
        grids = {name: span.grid(thresholds) for name, span in ranges.items() if name in "xyzn"}
        if len(grids) > 1:  # the ends of each range, and the values around zero
            grids = {name: sorted({*g[:2], *g[-2:], *sorted(g, key=abs)[:9]}) for name, g in grids.items()}
        points = [points[0] | dict(zip(grids, values, strict=True)) for values in product(*grids.values())]
    if entry.get("up to") == "joins":
        points = [point for point in points if 2 * point["x"] % 1]
    return list(points)


def _holds(left: ast.expr, sign: str, right: ast.expr, points: Sequence[Point], up_to: str) -> bool | None:
    """None if it fails nowhere but has no value somewhere, or if it might be a rounding."""
    result: bool | None = True if points else None
    offset = None
    for point in points:
        try:
            first, second = value(left, point), value(right, point)
        except _NO_VALUE:
            result = None
            continue
        if up_to == "order":
            return bool(abs(real(first) - real(second)) < 10**4 * real(value(parse(sign), point)))
        if up_to == "constant":
            offset = real(first) - real(second) if offset is None else offset
            second = real(second) + offset
        gap = (1 if real(first) > real(second) else -1) if are_apart(first, second) else 0
        if gap not in _RELATIONS[sign][1]:
            is_close = (len(points) == 1 or not point) and (
                may_be_rounding(right, first) or may_be_rounding(left, second)
            )
            return None if is_close and gap else False
    return result


def _truths(entry: Entry, sides: Sequence[_Side], signs: Sequence[str], points: Sequence[Point]) -> list[Truth] | None:
    """A link is true if it holds under a usual reading, and false if it fails under them all."""
    definitions = _pairs(entry.get("hidden", entry["defined"]), " = ")
    inliner = _Inliner({name: parse(formula) for name, formula in definitions.items()})
    readings = [[inliner.visit(copy.deepcopy(reading)) for reading in side.readings] for side in sides]
    truths: list[Truth] = []
    for sign, pair in zip(signs, pairwise(readings), strict=True):
        found = {_holds(left, sign, right, points, entry.get("up to", "")) for left, right in product(*pair)}
        if True not in found and None in found:
            return None
        truths.append("true" if True in found else "false")
    return truths


def _binding(formula: ast.expr) -> list[str]:
    """The parts that a slip must leave alone for the formula to keep its sense."""
    calls = [(ast.unparse(part.func), part.args) for part in ast.walk(formula) if isinstance(part, ast.Call)]
    kept = [arguments[1] for name, arguments in calls if name in ("Sum", "Product", "Slope", "Among")]
    return [*(name for name, _ in calls if len(name) == 1), *map(ast.unparse, kept)]


def _slipped(sides: list[_Side], rng: random.Random) -> Iterator[list[_Side]]:
    open_to_slips = [index for index, side in enumerate(sides) if index and not side.printed]
    for index in rng.choices(open_to_slips, k=6) if open_to_slips else []:
        formula = sides[index].readings[0]
        changed = mutant(formula, rng)
        is_function = {name in "fg" for name in _names(changed) ^ _names(formula)}
        if _binding(changed) == _binding(formula) and _names(changed) <= _names(formula) and True not in is_function:
            yield [*sides[:index], _Side((changed,)), *sides[index + 1 :]]


def _names(formula: ast.expr) -> set[str]:
    return {part.id for part in ast.walk(formula) if isinstance(part, ast.Name)}


def _facts(entry: Entry, ranges: Mapping[str, Range], chain: str, spell: Typesetter, is_terse: bool) -> list[Fact]:
    """A terse text does not say that a letter is real, or that the number of terms is a count."""
    definitions = [
        in_symbols(f"{spell(parse(name))} = {spell(parse(formula))}", name[0])
        for name, formula in _pairs(entry["defined"], " = ").items()
        if f"@{name[0]}" in chain
    ]
    used = chain + "".join(fact.that for fact in definitions if "(" not in fact.that.split("=")[0])
    names = _pairs(entry["letters"], ": ")
    obvious = ["real", "count"] if re.search("Sum|Product", entry["line"]) else ["real"]
    silent = {slot for slot in names if is_terse and names[slot] in obvious}
    facts = [r.fact for s, r in ranges.items() if f"@{s}" in used and f"@{s}" not in entry["model"] and s not in silent]
    nouns = [in_words(slots, noun) for slots, noun in _pairs(entry["nouns"], ": ").items() if f"@{slots[0]}" in chain]
    stated = [in_symbols(text, "".join(re.findall(r"@(\w)", text))) for text in entry["stated"].split("; ") if text]
    ranged = [fact for fact in facts if not any(fact.declares == noun.declares for noun in nouns)]
    return ranged + nouns + stated + definitions


def realised(entry: Entry, rng: random.Random, *, slip: bool = False, is_terse: bool = False) -> Passage | None:
    """The passage of a filled entry, under ranges drawn now. None if its truth is not plain."""
    line, _, order = entry["line"].partition(" + O")
    parts = _SIGN.split(line)
    sides, signs = [_side(text) for text in parts[::2]], [order] if order else parts[1::2]
    ranges = {slot: draw_range(name, slot, rng) for slot, name in _pairs(entry["letters"], ": ").items()}
    points = _points(entry, {s: r for s, r in ranges.items() if re.search(rf"\b{s}\b", line + entry["defined"])}, rng)
    for candidate in _slipped(sides, rng) if slip else [sides]:
        truths = _truths(entry, candidate, signs, points)
        if truths and (not slip or "false" in truths):
            break
    else:
        return None
    spell = Typesetter(rng, SLOTS)
    first, *others = (side.printed or spell(side.readings[0]) for side in candidate)
    if order:
        others[-1] += f" + O({spell(parse(order))})"
    elif entry.get("up to") == "constant":
        others[-1] += rng.choice(_CONSTANTS + [""] * 3 * first.startswith(r"\int"))
    said = [f"{_RELATIONS[sign][0]} {side}" for sign, side in zip(parts[1::2], others, strict=True)]
    facts = _facts(entry, ranges, " ".join([first, *others]), spell, is_terse)
    trail = (r" as $@n \to \infty$" if "n" in order else r" as $@x \to 0$") if order else ""
    return Passage(first, tuple(zip(said, truths, strict=True)), tuple(facts), entry["model"], trail=trail)


def passage(topic: str, rng: random.Random, *, is_terse: bool | None = None) -> Passage:
    """About half have a false link: a slip in a chain, or a claim that its letters' ranges do not bear out."""
    is_false = rng.random() < 0.5
    is_terse = rng.random() < 0.5 if is_terse is None else is_terse
    while True:
        entry, line, holds = rng.choice(lines(topic))
        for _ in range(6 if "any" in entry.get("letters", "") else 1):
            found = realised(filled(entry, line, rng), rng, slip=holds and is_false, is_terse=is_terse)
            if found and found.is_false == is_false:
                return found


def alone(topic: str, rng: random.Random) -> list[Passage]:
    return [passage(topic, rng)]


def redeclared(rng: random.Random) -> list[Passage]:
    """One claim in two exercises, true in one and false in the other because its letters are declared anew."""
    while True:
        entry, line, _ = rng.choice(lines(rng.choice(["declarations", "declarations", "definitions"])))
        first = filled(entry, line, rng)
        second = {**first, "defined": filled(entry, line, rng)["defined"]}
        found = {p.is_false: p for e in (first, second, second, second) if (p := realised(e, rng))}
        if len(found) == 2:
            return [replace(one, heading=True) for one in rng.sample(list(found.values()), 2)]
