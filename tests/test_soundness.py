"""A seeded slice of the campaigns in benchmarks/soundness."""

import random
import re
import subprocess
import sys
from pathlib import Path

import pytest

from benchmarks.soundness.campaign import KINDS, Outcome, check, markdown, run, share
from benchmarks.soundness.claims import Claim
from benchmarks.soundness.documents import campaign, chains, summary
from benchmarks.soundness.documents.pages import Document, Link, write


@pytest.mark.parametrize("kind", KINDS)
def test_no_false_verdict_and_few_evasions(kind):
    outcomes = run(kind, max(share(kind, 400), 12), seed=7)
    assert [markdown([outcome.claim])[0] for outcome in outcomes if outcome.is_fault] == []
    assert {"proved", "wrong"} <= {outcome.verdict for outcome in outcomes}
    assert sum(outcome.verdict == "unchecked" for outcome in outcomes) <= len(outcomes) // 6


def test_the_campaign_would_notice_a_false_verdict():
    mislabelled = [Claim("1/2 + 1/4 = 3/4", "false"), Claim("E[Y] = 1/3", "true", "Y ~ Bernoulli(1/2)")]
    assert [(o.verdict, o.is_fault) for o in check("by hand", mislabelled)] == [("proved", True), ("wrong", True)]
    assert not Outcome("by hand", mislabelled[0], "doubtful", "").is_fault


@pytest.mark.parametrize("kind", campaign.KINDS)
def test_no_false_verdict_in_whole_documents(kind):
    trials = [campaign.trial(seed) for seed in campaign.seeds(8, kinds=[kind])]
    assert "\n\n".join(filter(None, map(summary.listing, trials))) == ""
    figures = summary.figures(trials)
    assert figures["unseen"] == 0
    assert figures["verified"] + figures["flagged"] > 0


def test_a_seed_gives_one_document_and_each_link_stands_at_its_sign():
    documents = [write(*campaign.draw(seed)) for seed in range(100)]
    assert documents[40:45] == [write(*campaign.draw(seed)) for seed in range(40, 45)]
    assert {campaign.kind_of(seed) for seed in range(100)} == set(campaign.KINDS)
    for document in documents:
        rests = [document.text.splitlines()[link.line - 1][link.column - 1 :] for link in document.links]
        assert rests
        assert all(re.match(r"[=≈<>≥]|\\(approx|le|ge|sim|perp|propto|equiv)\b", rest) for rest in rests)


@pytest.mark.parametrize(
    ("line", "letters", "defined", "truths"),
    [
        ("abs(x) = -x", "x: negative", "", ["true"]),
        ("abs(x) = -x", "x: integer", "", ["false"]),
        ("(x + 1)^2 = x^2 + 2*x + 1 = 3*x + 1", "x: binary", "", ["true", "true"]),
        ("(x + 1)^2 = x^2 + 2*x + 1 = 3*x + 1", "x: sign", "", ["true", "false"]),
        ("min(x, 5000) = x", "x: positive", "", ["false"]),
        ("(x - 7)^2 ≻ 0", "x: even", "", ["true"]),
        ("(x - 7)^2 ≻ 0", "x: odd", "", ["false"]),
        ("Slope(x*y, x) = y - x = y", "x: real", "y = 1 - x", ["true", "false"]),
    ],
)
def test_the_oracle_heeds_ranges_and_definitions(line, letters, defined, truths):
    rng = random.Random(0)
    passage = chains.realised(chains.filled({"letters": letters, "defined": defined}, line, rng), rng)
    assert [truth for _, truth in passage.sayings] == truths


def test_every_chain_in_which_slips_are_planted_holds_without_them():
    rng = random.Random(0)
    for entry, line, holds in (found for topic in chains.TOPICS for found in chains.lines(topic)):
        if holds:
            passage = chains.realised(chains.filled(entry, line, rng), rng)
            assert passage and not passage.is_false, line


def test_the_campaign_of_documents_would_notice_false_verdicts():
    mislabelled = (Link(1, 8, "false"), Link(1, 12, "true"), Link(1, 2, "true"))
    document = Document("$1 + 2 = 3 = 4$.\n\nAlso $2 + 2 = 5$.\n", ".md", mislabelled)
    trial = campaign.Trial(0, document, campaign.check(document), 0)
    figures = summary.figures([trial])
    assert [figures[name] for name in ("falsely verified", "true and wrong", "unasserted and wrong")] == [1, 1, 1]
    assert (figures["false verdicts"], figures["unseen"], figures["internal errors"]) == (3, 1, 0)
    assert summary.listing(trial).startswith("Seed 0")
    assert document.text in summary.listing(trial)


def test_the_campaign_of_documents_would_notice_errors():
    link = Link(5, 8, "true")
    refused = campaign.check(Document("```model\nY ~ Bernoulli(\n```\n\n$1 + 2 = 3$\n", ".md", (link,)))
    assert [finding.is_error for finding in refused] == [True]
    assert campaign.Finding(link, "unchecked", "internal error: KeyError").is_error
    assert not campaign.Finding(link, "unchecked", "out of time").is_error


def test_the_command_checks_one_document_again():
    (seed,) = campaign.seeds(1, first=1000, kinds=["chains under a model"])
    command = [sys.executable, "-m", "benchmarks.soundness", "--documents", "1", "--seed", str(seed), "--show=proved"]
    done = subprocess.run(command, cwd=Path(__file__).parent.parent, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout + done.stderr
    assert write(*campaign.draw(seed)).text in done.stdout
    assert "False verdicts: 0" in done.stdout
