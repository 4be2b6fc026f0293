"""What a document says, apart from its layout and its choice of letters.

A letter that is still to be chosen is a slot, written `@x`.
"""

import random
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from benchmarks.soundness.claims import Saying

_NUMBERS = r"s n p q \sigma \lambda \tau d e I N B k r \mu \theta \rho \alpha x t".split()
_MATRICES = r"A B C M Q S H P X W \Sigma \Lambda \mathbf{G} \mathbf{K}".split()
# For each group of slots: the letters with no customary meaning, and those it may have once the text declares it.
_LETTERS = {
    "xyz": ("x y z t u v w a b c".split(), _NUMBERS),
    "n": ("n m N".split(), _NUMBERS),
    "fg": ("f g h".split(), r"f g h u w m s p q F \psi \lambda \sigma \tau".split()),
    "uv": ("x y u v w".split(), r"x y u v a b e d s \mu \beta \mathbf{z} \mathbf{w}".split()),
    "ABC": ("A B C M".split(), _MATRICES),
    "XY": ("X Y Z W U".split(), r"X Y Z W U T S K R \xi \eta".split()),
    "GH": ("A B C D".split(), "A B C D F G H R S".split()),
}
SLOTS = "".join(_LETTERS)
_SLOT = re.compile(r"@(\w)")
_WORD = re.compile(r"\\(?:text|mathrm|operatorname|begin|end)\{[^}]*\}|@\w|(\\[A-Za-z]+|[A-Za-z])")


@dataclass(frozen=True)
class Fact:
    """Something that the text says of its names, in the words that follow "let", "suppose that" and "for"."""

    let: str
    that: str
    each: str
    declares: str = ""  # its slots

    @property
    def formula(self) -> str:
        """The fact as one formula, if it needs no words."""
        return self.that[1:-1] if re.fullmatch(r"\$[^$]*\$", self.that) else ""


def in_symbols(formula: str, declares: str = "") -> Fact:
    return Fact(f"${formula}$", f"${formula}$", f"${formula}$", declares)


def in_words(slots: str, noun: str, bound: str = "") -> Fact:
    """As in "a positive integer". A bound stands beside the letter: "every integer $r > 2$"."""
    subject = listed([f"$@{slot}{bound}$" for slot in slots])
    if len(slots) > 1:
        plural = f"{noun}s".replace("matrixs", "matrices")
        return Fact(f"{subject} be {plural}", f"{subject} are {plural}", f"all {plural} {subject}", slots)
    one = f"{'an' if re.match(r'[aeio]|.[mn] ', noun) else 'a'} {noun}"
    return Fact(f"{subject} be {one}", f"{subject} is {one}", f"every {noun} {subject}", slots)


def listed(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))


@dataclass(frozen=True)
class Passage:
    """A chain of links, with the facts that it is claimed under."""

    first: str
    sayings: tuple[Saying, ...]
    facts: tuple[Fact, ...] = ()
    model: str = ""
    lead: str = ""  # the words before the chain, where they matter
    trail: str = ""  # and those after it
    remark: str = ""  # what follows the last side, inside the formula
    heading: bool = False  # whether it opens an exercise or a section

    @property
    def is_false(self) -> bool:
        return any(truth == "false" for _, truth in self.sayings)

    @property
    def mathematics(self) -> str:
        prose = " ".join([self.lead, self.trail, *(fact.that for fact in self.facts)])
        sides = [self.first, *(said for said, _ in self.sayings)]
        return " ".join([*sides, self.remark, self.model, *prose.split("$")[1::2]])


def declared_slots(passages: Sequence[Passage]) -> set[str]:
    """The slots that are declared in every passage that uses them."""
    used = [set(_SLOT.findall(passage.mathematics)) for passage in passages]
    declared = [set("".join(fact.declares for fact in passage.facts)) for passage in passages]
    return set().union(*used).difference(*map(set.difference, used, declared))


def choose_letters(passages: Sequence[Passage], rng: random.Random, kept: Mapping[str, str] = {}) -> dict[str, str]:
    """A letter for each slot that the passages do not use already. A customary one must be declared wherever it is."""
    text = " ".join(passage.mathematics for passage in passages)
    taken = {*_WORD.findall(text), *kept.values()}
    if re.search(r"frac\{@.*?\}\{@", text):
        taken.add("d")  # the fraction would look like a derivative
    letters, declared = dict(kept), declared_slots(passages)
    for slot in sorted(set(_SLOT.findall(text)) - set(kept), key=lambda slot: (slot in declared, slot)):
        pool = next(pools for group, pools in _LETTERS.items() if slot in group)[slot in declared]
        letters[slot] = rng.choice([letter for letter in pool if letter not in taken])
        taken.add(letters[slot])
    return letters


def lettered(text: str, letters: dict[str, str]) -> str:
    def letter(slot: re.Match[str]) -> str:
        chosen = letters[slot[1]]
        runs_on = re.fullmatch(r"\\[A-Za-z]+", chosen) and re.match(r"[@A-Za-z]", text[slot.end() : slot.end() + 1])
        return chosen + " " if runs_on else chosen

    return _SLOT.sub(letter, text)
