"""Deals claims into Markdown documents, has symmnar check them, and holds each verdict against the truth."""

import math
import random
import re
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from benchmarks.soundness import generated, networks, textbook
from benchmarks.soundness.claims import Claim
from symmnar.checker import check_document
from symmnar.syntax.documents import read_document

Source = Callable[[random.Random], Iterator[Claim]]

_CHAPTER_SHARES = {"calculus": 4, "data sums": 3, "mixtures and selection": 3, "conjugate pairs": 2}

# Each kind's source, and its share of the links. The dearer a kind is to check, the smaller its share.
KINDS: dict[str, tuple[Source, int]] = {
    "arithmetic": (generated.arithmetic, 560),
    "functions": (generated.functions, 80),
    "polynomials": (generated.polynomials, 15),
    "long sums": (generated.long_sums, 30),
    "matrices": (generated.matrices, 15),
    "finite models": (networks.finite, 160),
    "finite models in symbols": (networks.symbolic_finite, 8),
    "linear-normal networks": (networks.linear_normal, 44),
    "independence": (networks.independence, 10),
    "steps under indep lines": (networks.graphs, 10),
    **{name: (partial(textbook.chapter, name), _CHAPTER_SHARES.get(name, 7)) for name in textbook.CHAPTERS},
}
_LINKS_A_DOCUMENT = 250
FORBIDDEN = {
    "true": {"wrong"},
    "rounding": {"wrong", "proved", "tested"},
    "sometimes": {"wrong", "proved", "tested", "rounded"},
    "false": {"proved", "tested", "rounded"},
    "denied": {"wrong", "proved", "tested", "rounded"},
    "unasserted": {"wrong"},
}
_DECIMAL = re.compile(r"\d+\.\d+")


@dataclass(frozen=True)
class Outcome:
    kind: str
    claim: Claim
    verdict: str
    reason: str

    @property
    def is_fault(self) -> bool:
        return self.verdict in FORBIDDEN[self.claim.truth]


def documents(kind: str, links: int, seed: int) -> Iterator[list[Claim]]:
    """Distinct claims. A rounded result is carried into later links, so none that a document prints is used again."""
    rng, seen = random.Random(f"{kind} {seed}"), set[Claim]()
    document: list[Claim] = []
    printed: set[float] = set()
    while len(seen) < links:
        for claim in KINDS[kind][0](rng):
            decimals = [float(text) for text in _DECIMAL.findall(claim.text)]
            if claim in seen or len(seen) == links or not printed.isdisjoint(decimals):
                continue
            seen.add(claim)
            document.append(claim)
            printed.update(decimals[-1:] if claim.truth == "rounding" else [])
        if len(document) >= _LINKS_A_DOCUMENT or len(seen) == links:
            yield sorted(document, key=lambda claim: bool(claim.model))  # a model governs all that follows it
            document, printed = [], set()


def markdown(claims: list[Claim]) -> tuple[str, list[int]]:
    """A document with a paragraph for each claim, and the line of each."""
    lines: list[str] = []
    places, model = [], ""
    for claim in claims:
        if claim.model != model:
            model = claim.model
            lines += ["```model", *model.splitlines(), "```"]
        lines += [claim.lead or "Then", f"${claim.text}$.", ""]
        places.append(len(lines) - 1)
    return "\n".join(lines), places


def check(kind: str, claims: list[Claim]) -> list[Outcome]:
    text, places = markdown(claims)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "links.md")
        path.write_text(text, "utf-8")
        formulas = check_document(read_document(path).items, hints=False)  # a hint never changes a verdict
    steps = {step.line: (step.verdict.value, step.reason) for formula in formulas for step in formula.steps}
    found = (steps.get(place, ("unchecked", "no link was seen")) for place in places)
    return [Outcome(kind, claim, *verdict) for claim, verdict in zip(claims, found, strict=True)]


def share(kind: str, links: int) -> int:
    return math.ceil(links * KINDS[kind][1] / sum(weight for _, weight in KINDS.values()))


def run(kind: str, links: int, seed: int, jobs: int = 1) -> list[Outcome]:
    """Each thread has a worker process of its own."""
    with ThreadPoolExecutor(jobs) as pool:
        return [outcome for part in pool.map(partial(check, kind), documents(kind, links, seed)) for outcome in part]
