"""Makes the document of a seed, has symmnar check it, and holds each verdict against the truth."""

import random
import tempfile
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import count, islice
from pathlib import Path
from time import perf_counter

import symmnar
from benchmarks.soundness.campaign import FORBIDDEN
from benchmarks.soundness.documents import arithmetic, chains, matrices, models, operators
from benchmarks.soundness.documents.pages import LAYOUTS, ONE_ROW, Document, Link, Style, any_style, write
from benchmarks.soundness.documents.passages import Passage


@dataclass(frozen=True)
class Kind:
    source: Callable[[random.Random], list[Passage]]  # gives nothing when a draw is of no use
    weight: int  # documents in a hundred
    layouts: Sequence[str] = LAYOUTS


KINDS = {
    "arithmetic chains": Kind(arithmetic.chains, 6),
    "operators and densities": Kind(operators.chains, 4),
    "carried roundings": Kind(arithmetic.roundings, 4),
    "tables and lists": Kind(arithmetic.rows, 4, ("cell", "cell", "list", "clauses")),
    "not asserted": Kind(arithmetic.unasserted, 4, ONE_ROW),
    "algebra chains": Kind(partial(chains.alone, "algebra"), 6),
    "declarations": Kind(partial(chains.alone, "declarations"), 8),
    "definitions": Kind(partial(chains.alone, "definitions"), 6),
    "laws in the text": Kind(partial(chains.alone, "laws in the text"), 7),
    "redeclared names": Kind(lambda rng: (matrices if rng.random() < 0.15 else chains).redeclared(rng), 5),
    "matrix identities": Kind(matrices.identities, 5),
    "gradients": Kind(matrices.gradients, 2),
    "usual names": Kind(partial(chains.alone, "usual names"), 2),
    "densities of stated laws": Kind(partial(chains.alone, "densities of stated laws"), 3),
    "lists with dots": Kind(partial(chains.alone, "lists with dots"), 3),
    "nested sums": Kind(partial(chains.alone, "nested sums"), 2),
    "branches": Kind(partial(chains.alone, "branches"), 5),
    "laws in cases": Kind(partial(chains.alone, "laws in cases"), 3),
    "sums and dots": Kind(partial(chains.alone, "sums and dots"), 5),
    "two readings": Kind(partial(chains.alone, "two readings"), 4),
    "functions like products": Kind(partial(chains.alone, "functions like products"), 4),
    "chains under a model": Kind(models.chains, 3),
    "conditions under a model": Kind(models.conditions, 3),
    "standard results": Kind(models.standard_results, 2),
}
_KIND_OF_SEED = [name for name, kind in KINDS.items() for _ in range(kind.weight)]
random.Random(0).shuffle(_KIND_OF_SEED)

# In place of a verdict: symmnar found no link there, or it raised an exception.
UNSEEN, RAISED = "unseen", "raised"


@dataclass(frozen=True)
class Finding:
    link: Link
    verdict: str
    reason: str = ""

    @property
    def is_fault(self) -> bool:
        return self.verdict in FORBIDDEN[self.link.truth]

    @property
    def is_error(self) -> bool:
        return self.verdict == RAISED or "internal error" in self.reason


@dataclass(frozen=True)
class Trial:
    seed: int
    document: Document
    findings: list[Finding]
    seconds: float


def kind_of(seed: int) -> str:
    return _KIND_OF_SEED[seed % len(_KIND_OF_SEED)]


def seeds(number: int, first: int = 0, kinds: Collection[str] = KINDS) -> list[int]:
    return list(islice((seed for seed in count(first) if kind_of(seed) in kinds), number))


def draw(seed: int) -> tuple[list[Passage], Style]:
    """What the document of this seed says, and how it is written."""
    rng, kind = random.Random(f"document {seed}"), KINDS[kind_of(seed)]
    while not (passages := kind.source(rng)):
        continue
    return passages, any_style(passages, kind.layouts, rng)


def check(document: Document) -> list[Finding]:
    """The document's links in order, then any other that symmnar saw, as in a declaration or a neighbouring cell."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "document" + document.suffix)
        path.write_text(document.text, "utf-8")
        try:
            steps = symmnar.check(path).steps
        except Exception as error:  # every document is valid, so a refusal is an error too
            return [Finding(link, RAISED, f"{type(error).__name__}: {error}") for link in document.links]
    findings = []
    for link in document.links:
        step = next((step for step in steps if (step.line, step.column) == (link.line, link.column)), None)
        findings.append(Finding(link, step.verdict.value, step.reason) if step else Finding(link, UNSEEN))
        steps = [other for other in steps if other is not step]
    return findings + [Finding(Link(s.line, s.column, "unasserted"), s.verdict.value, s.reason) for s in steps]


def trial(seed: int) -> Trial:
    start, document = perf_counter(), write(*draw(seed))
    return Trial(seed, document, check(document), perf_counter() - start)
