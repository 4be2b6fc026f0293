"""`describe`, worked: both factorizations, each pattern's contribution, and the mechanism."""

import re
from collections.abc import Iterator, Sequence

from symmnar.missing.describe.result import Contribution, Identity, MechanismReport
from symmnar.report import blocks as b
from symmnar.syntax.notation.tree import Name


def description_blocks(account: MechanismReport) -> list[b.Block]:
    steps = [
        (
            "The selection form gives the law of the data, then the chance of each pattern given them:",
            account.selection,
        ),
        ("The pattern-mixture form gives the chance of each pattern, then the law within it:", account.pattern_mixture),
        ("Multiplied out, the two give the same joint law:", account.joint),
    ]
    blocks: list[b.Block] = [b.Paragraph([words, _display(identities)]) for words, identities in steps if identities]
    blocks += [_contribution(item) for item in account.observed if item.conditional or item.joint]
    return [*blocks, b.Paragraph(_mechanism(account))]


def _display(identities: Sequence[Identity]) -> b.Display:
    return b.Display([b.equality(*identity.members, claim=True) for identity in identities])


def _contribution(item: Contribution) -> b.Paragraph:
    events = b.listed([[b.math(event)] for event in item.pattern.events], ", ")
    missing = b.listed([[b.math(Name(name))] for name in item.pattern.missing])
    lack = ["misses ", *missing] if missing else ["is complete"]
    words = ". Within its pattern, and then jointly with it, it contributes" if item.conditional else ". It contributes"
    return b.Paragraph(["A record with ", *events, " ", *lack, words, _display(item.conditional + item.joint)])


def _mechanism(account: MechanismReport) -> list[b.Inline]:
    words: b.Inlines = ["The mechanism is ", b.Styled("strong", [account.mechanism]), ": ", *_reason(account), "."]
    ways = [b.listed([[b.equality(*equation.members)] for equation in way]) for way in account.mar_when]
    if ways:
        return [*words, " It is MAR when ", *b.listed(ways, ", or when "), "."]
    return [*words, *(f" {line}" for line in account.summary()[1:])]


def _reason(account: MechanismReport) -> Iterator[b.Inline]:
    """The reason, with its variables and their values set as mathematics."""
    patterns = [item.pattern for item in account.observed]
    names = {name for pattern in patterns for name in (*pattern.point, *pattern.recorded, *pattern.missing)}
    for word in re.split(r"(\w+(?:=\d+)?)", account.reason):
        name, _, value = word.partition("=")
        yield word if name not in names else b.math(Name(name), *(["=", value] if value else []))
