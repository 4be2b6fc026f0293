"""Random networks of variables, answered by listing every outcome."""

import random
from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import product
from math import prod

from benchmarks.soundness.claims import Claim, about_formula, about_fraction
from benchmarks.soundness.formulas import parse, value
from benchmarks.soundness.spelling import number_text
from tests.routes.exact.oracle import random_finite, random_normal

Event = dict[str, int]


def _answered(
    draw: Callable[[random.Random], tuple[str, list[tuple[str, Fraction]]]], rng: random.Random
) -> Iterator[Claim]:
    model, answers = draw(rng)
    for query, truth in answers:
        for right, holds in about_fraction(Fraction(truth), rng):
            yield Claim(f"{query} {right}", holds, model)


def finite(rng: random.Random) -> Iterator[Claim]:
    return _answered(random_finite, rng)


def linear_normal(rng: random.Random) -> Iterator[Claim]:
    return _answered(random_normal, rng)


class Network:
    """Binary variables, each with some earlier ones as parents, and a letter for each entry of its table."""

    def __init__(self, rng: random.Random, size: int, grain: int, parents: dict[str, list[str]] | None = None) -> None:
        self.names = list(parents or rng.sample("XYZRW", size))
        self.parents = parents or {
            name: [p for p in self.names[:i] if rng.random() < 0.6] for i, name in enumerate(self.names)
        }
        rows = [(name, key) for name in self.names for key in product((0, 1), repeat=len(self.parents[name]))]
        self.letters = dict(zip(rows, "abcghjkmpqrsuvw", strict=False))
        self.at = {letter: Fraction(rng.randint(1, grain - 1), grain) for letter in self.letters.values()}

    def tables(self, entry: Callable[[str], str]) -> str:
        rows = self.letters.items()
        return "\n".join(
            f"{ask({n: 1}, dict(zip(self.parents[n], key, strict=True)))} = {entry(a)}" for (n, key), a in rows
        )

    def independences(self) -> str:
        """Each variable is independent of the earlier ones, given its parents."""
        lines = ["random " + ", ".join(self.names), *(f"{name} in {{0, 1}}" for name in self.names)]
        for index, name in enumerate(self.names):
            if others := [other for other in self.names[:index] if other not in self.parents[name]]:
                lines.append(f"{name} indep {', '.join(others)} | {', '.join(self.parents[name])}".rstrip("| "))
        return "\n".join(lines)

    def _terms(self, event: Event) -> Iterator[list[tuple[str, int]]]:
        for point in (dict(zip(self.names, key, strict=True)) for key in product((0, 1), repeat=len(self.names))):
            if event.items() <= point.items():
                yield [(self.letters[n, tuple(point[p] for p in self.parents[n])], point[n]) for n in self.names]

    def formula(self, event: Event) -> str:
        return " + ".join(" * ".join(a if on else f"(1 - {a})" for a, on in term) for term in self._terms(event))

    def chance(self, event: Event, given: Event) -> Fraction:
        both, whole = (
            sum(prod(self.at[a] if on else 1 - self.at[a] for a, on in term) for term in self._terms(part))
            for part in (event | given, given)
        )
        return Fraction(both, whole)

    def are_independent(self, first: str, second: str, given: list[str]) -> bool:
        cases = (dict(zip(given, key, strict=True)) for key in product((0, 1), repeat=len(given)))
        return all(self.chance({first: 1}, case | {second: 1}) == self.chance({first: 1}, case) for case in cases)


def ask(event: Event, given: Event) -> str:
    first, second = (", ".join(f"{name}={state}" for name, state in part.items()) for part in (event, given))
    return rf"P({first} \mid {second})" if given else f"P({first})"


def question(network: Network, rng: random.Random) -> tuple[Event, Event]:
    target, *given = rng.sample(network.names, rng.randint(1, len(network.names)))
    return {target: rng.randint(0, 1)}, {name: rng.randint(0, 1) for name in given}


def symbolic_finite(rng: random.Random) -> Iterator[Claim]:
    """Bayes' rule in letters, and the same model with its letters set in the text."""
    network = Network(rng, rng.randint(2, 3), 20)
    model = network.tables(str)
    settings = "For " + ", ".join(f"${letter} = {number_text(x)}$" for letter, x in network.at.items()) + ","
    for _ in range(2):
        event, given = question(network, rng)
        formula = parse(f"({network.formula(event | given)})" + (f" / ({network.formula(given)})" if given else ""))
        for right, holds in about_formula(formula, network.at, rng):
            yield Claim(f"{ask(event, given)} {right}", holds, model)
    for right, holds in about_fraction(value(formula, network.at), rng):
        yield Claim(f"{ask(event, given)} {right}", holds, model, settings)


def _independence_claims(network: Network, model: str, rng: random.Random) -> Iterator[Claim]:
    for _ in range(3):
        first, second, *given = rng.sample(network.names, rng.randint(2, len(network.names)))
        statement = rf"{first} \perp {second}" + (rf" \mid {', '.join(given)}" if given else "")
        yield Claim(statement, "true" if network.are_independent(first, second, given) else "false", model)
        event, case, extra = {first: 1}, {name: rng.randint(0, 1) for name in given}, {second: rng.randint(0, 1)}
        holds = "true" if network.chance(event, case | extra) == network.chance(event, case) else "false"
        yield Claim(f"{ask(event, case | extra)} = {ask(event, case)}", holds, model)
        yield Claim(f"{ask(event | extra, case)} = {ask(event, case)} {ask(extra, case)}", holds, model)
        yield Claim(f"{ask(event | extra, case)} = {ask(event, case | extra)} {ask(extra, case)}", "true", model)


def independence(rng: random.Random) -> Iterator[Claim]:
    """So few values are drawn that variables are often independent by accident."""
    network = Network(rng, rng.randint(3, 4), 5)
    return _independence_claims(network, network.tables(lambda letter: number_text(network.at[letter])), rng)


def graphs(rng: random.Random) -> Iterator[Claim]:
    """A step is a polynomial identity in the tables, so one law with 30 random digits an entry speaks for all."""
    network = Network(rng, rng.randint(3, 4), 10**30)
    return _independence_claims(network, network.independences(), rng)
