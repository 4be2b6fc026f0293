"""Ways of writing that mean the same get the same verdicts. No test here needs to know what is true."""

import random
from dataclasses import replace
from functools import cache
from itertools import count, islice

import pytest

from benchmarks.soundness.documents import campaign
from benchmarks.soundness.documents.pages import SUFFIXES, positions, write
from benchmarks.soundness.documents.passages import choose_letters, declared_slots

DOCUMENTS = 4  # of each kind
DECLARING = [
    "algebra chains",
    "declarations",
    "definitions",
    "laws in the text",
    "redeclared names",
    "matrix identities",
    "branches",
    "sums and dots",
    "functions like products",
]


@cache
def findings_of(document):
    findings = campaign.check(document)
    assert not [finding.reason for finding in findings if finding.is_error], document.text
    return findings[: len(document.links)]


def verdicts(document):
    return [finding.verdict for finding in findings_of(document)]


def assert_same_verdicts(kind, restyled, verdicts=verdicts):
    """`restyled` gives other styles for the same passages, or none where its change does not apply."""
    changes, seen = [], set()
    for seed, original, others in islice(variants(kind, restyled), DOCUMENTS):
        seen.update(verdicts(original))
        changes += [
            f"Seed {seed}: {verdicts(original)} for\n{original.text}but {verdicts(other)} for\n{other.text}"
            for other in others
            if verdicts(other) != verdicts(original)
        ]
    assert not changes, "\n".join(changes)
    assert seen & {"proved", "rounded", "tested", "wrong", "doubtful"}, "nothing was decided, so nothing could change"


def variants(kind, restyled):
    for seed in (seed for seed in count() if campaign.kind_of(seed) == kind):
        passages, style = campaign.draw(seed)
        original = write(passages, style)
        documents = [write(passages, other) for other in restyled(passages, style, random.Random(seed))]
        if others := [document for document in documents if document != original]:
            yield seed, original, others


@pytest.mark.parametrize("kind", DECLARING)
def test_renaming_a_declared_letter_changes_no_verdict(kind):
    def renamed(passages, style, rng):
        kept = {slot: letter for slot, letter in style.letters.items() if slot not in declared_slots(passages)}
        return [replace(style, letters=choose_letters(passages, rng, kept)) for _ in range(2)]

    assert_same_verdicts(kind, renamed)


@pytest.mark.parametrize("kind", [*DECLARING, "laws in cases", "conditions under a model"])
def test_moving_a_condition_changes_no_verdict(kind):
    def moved(passages, style, rng):
        has_conditions = any(passage.facts for passage in passages)
        return [replace(style, position=position) for position in positions(passages) if has_conditions]

    def flags(document):
        """A move may turn "let" into "for all", which leaves no doubt that a link is claimed for every value.

        It also changes the opening words, and a slip is looked for after "gives" but not after "we have".
        """
        found = ("unchecked" if "one change mends it" in x.reason else x.verdict for x in findings_of(document))
        return ["wrong" if verdict == "doubtful" else verdict for verdict in found]

    assert_same_verdicts(kind, moved, flags)


@pytest.mark.parametrize("kind", campaign.KINDS)
def test_changing_the_layout_changes_no_verdict(kind):
    def laid_out(passages, style, rng):
        layouts = rng.sample(sorted(set(campaign.KINDS[kind].layouts) - {style.layout}), len(SUFFIXES))
        return [replace(style, suffix=suffix, layout=layout) for suffix, layout in zip(SUFFIXES, layouts, strict=True)]

    assert_same_verdicts(kind, laid_out)
