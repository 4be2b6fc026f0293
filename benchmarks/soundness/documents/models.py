"""Passages under a model: worked chains, claims with conditions, and the lone claims of the other campaign."""

import random
import re
from dataclasses import replace
from fractions import Fraction

from benchmarks.soundness import networks, textbook
from benchmarks.soundness.claims import Claim, Saying, about_fraction
from benchmarks.soundness.documents.arithmetic import worked_out
from benchmarks.soundness.documents.pages import outermost
from benchmarks.soundness.documents.passages import Passage, in_symbols
from benchmarks.soundness.formulas import parse
from benchmarks.soundness.networks import Event, Network, ask, question
from benchmarks.soundness.spelling import Typesetter, number_text

_SIGN = r" (?:[=≈<>≥]|\\(?:approx|le|ge|sim|perp|propto)) "
_MECHANISMS = {
    "MAR": ["Under MAR,", "If the data are missing at random, then", "Assuming MAR,", " under MAR", " if MAR holds"],
    "MCAR": ["Under MCAR,", "When the data are missing completely at random,", " under MCAR"],
    "": ["In general", "Whatever the mechanism,", " in general"],
}


def _laid_out(claim: Claim) -> Passage:
    *_, sign = outermost(_SIGN, claim.text)
    settings = tuple(map(in_symbols, claim.lead.split("$")[1::2]))
    return Passage(claim.text[: sign.start()], ((claim.text[sign.start() + 1 :], claim.truth),), settings, claim.model)


def standard_results(rng: random.Random) -> list[Passage]:
    """What holds only sometimes is left out: the words around it would make it a claim."""
    chapter = rng.choice(list(textbook.CHAPTERS))
    source = rng.choice([networks.linear_normal, networks.graphs, *[lambda rng: textbook.chapter(chapter, rng)] * 4])
    claims = [claim for claim in source(rng) if claim.truth != "sometimes"]
    return [_laid_out(rng.choice(claims))] if claims else []


def _worked(rng: random.Random) -> list[Passage]:
    network, spell = Network(rng, rng.randint(2, 3), 10), Typesetter(rng)
    event, given = question(network, rng)
    letters = f"({network.formula(event | given)})" + (f" / ({network.formula(given)})" if given else "")
    formula = parse(re.sub("[a-z]", lambda letter: number_text(network.at[letter[0]]), letters))
    steps: list[Saying] = [(rf"= \frac{{{ask(event | given, {})}}}{{{ask(given, {})}}}", "true")] if given else []
    steps += [(f"= {spell(formula)}", "true")]
    try:
        steps += worked_out(formula, spell, rng, 5 - len(steps))
    except (ValueError, ZeroDivisionError):
        return []
    return [Passage(ask(event, given), tuple(steps), model=network.tables(lambda a: number_text(network.at[a])))]


def chains(rng: random.Random) -> list[Passage]:
    """Bayes' rule worked out, now and then in two exercises whose models share their names."""
    return _worked(rng) if rng.random() < 0.85 else [replace(p, heading=True) for p in _worked(rng) + _worked(rng)]


def _dropped(network: Network, event: Event, given: Event, name: str) -> Passage:
    """The claim that a condition makes no difference."""
    rest = {other: state for other, state in given.items() if other != name}
    holds = network.chance(event, given) == network.chance(event, rest)
    return Passage(ask(event, given), ((f"= {ask(event, rest)}", "true" if holds else "false"),))


def _mechanism(rng: random.Random) -> list[Passage]:
    """Entries with 30 random digits stand for all values, so a claim that holds at them holds always."""
    y, r, x = rng.choice(["YRX", "YRZ", "XRW", "YSX", "ZRA"])
    parents = rng.choice([{y: [], r: [y]}, {x: [], y: [x], r: [x, y]}])
    network, name = Network(rng, len(parents), 10**30, parents), rng.choice(["MAR", "MAR", "MCAR", ""])
    ties = {}
    for (variable, key), letter in network.letters.items():
        same = network.letters[variable, (*key[:-1], 0) if name == "MAR" else (0,) * len(key)] if key else letter
        if variable == r and name and same != letter:
            ties[letter], network.at[letter] = same, network.at[same]
    stratum = {x: rng.randint(0, 1)} if x in parents and rng.random() < 0.6 else {}
    target, other = rng.sample([y, r], 2)
    passage = _dropped(network, {target: 1}, stratum | {other: rng.randint(0, 1)}, other)
    passage = replace(passage, model=f"{network.tables(str)}\nobserve {y} if {r} = 1")
    if ties and rng.random() < 0.4:
        return [replace(passage, facts=tuple(in_symbols(f"{a} = {b}") for a, b in ties.items()))]
    words = rng.choice(_MECHANISMS[name])
    return [replace(passage, trail=words) if words.startswith(" ") else replace(passage, lead=words)]


def _settings(rng: random.Random) -> list[Passage]:
    """One quantity at two settings of the parameters. A false value may be the one that the other setting gives."""
    network = Network(rng, 2, 20)
    event, given = question(network, rng)
    passages, values = [], list[Fraction]()
    for _ in range(rng.randint(1, 2)):
        network.at = {letter: Fraction(rng.randint(1, 19), 20) for letter in network.at}
        values.append(network.chance(event, given))
        sayings = list(about_fraction(values[-1], rng))
        sayings += [(f"= {values[0]}", "false")] * 2 * (values[0] != values[-1])
        facts = tuple(in_symbols(f"{letter} = {number_text(x)}") for letter, x in network.at.items())
        passages.append(Passage(ask(event, given), (rng.choice(sayings),), facts, network.tables(str)))
    return passages


def conditions(rng: random.Random) -> list[Passage]:
    return rng.choice([_mechanism, _settings])(rng)
