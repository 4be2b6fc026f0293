"""A seeded slice of the campaign in benchmarks/soundness."""

import pytest

from benchmarks.soundness.campaign import KINDS, Outcome, check, markdown, run, share
from benchmarks.soundness.claims import Claim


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
