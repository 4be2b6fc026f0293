"""The campaign's figures, and the documents to look at, as Markdown."""

from collections import Counter
from collections.abc import Collection, Sequence

from benchmarks.soundness.documents.campaign import KINDS, UNSEEN, Trial, kind_of

VERIFIED, FLAGGED = ("proved", "rounded", "tested"), ("wrong", "doubtful")
_COLUMNS = "true links, verified, doubted, false links, flagged, steps given, unseen, false verdicts, internal errors"


def figures(trials: Sequence[Trial]) -> Counter[str]:
    counts = Counter[str]()
    for finding in (finding for trial in trials for finding in trial.findings):
        is_true, is_false = finding.link.truth in ("true", "rounding"), finding.link.truth == "false"
        facts = {
            "true links": is_true,
            "verified": is_true and finding.verdict in VERIFIED,
            "doubted": is_true and finding.verdict == "doubtful",
            "false links": is_false,
            "flagged": is_false and finding.verdict in FLAGGED,
            "steps given": is_false and finding.verdict == "given" and finding.link.continues,
            "unseen": (is_true or is_false) and finding.verdict == UNSEEN,
            "false verdicts": finding.is_fault,
            "falsely verified": finding.is_fault and finding.verdict in VERIFIED,
            "true and wrong": is_true and finding.verdict == "wrong",
            "unasserted and wrong": not (is_true or is_false) and finding.verdict == "wrong",
            "internal errors": finding.is_error,
        }
        counts.update(name for name, holds in facts.items() if holds)
    return counts


def share_decided(counts: Counter[str]) -> float:
    return (counts["verified"] + counts["flagged"]) / max(counts["true links"] + counts["false links"], 1)


def _row(name: str, trials: Sequence[Trial]) -> list[str]:
    counts, seconds = figures(trials), sum(trial.seconds for trial in trials) / len(trials)
    numbers = [len(trials), *(counts[column] for column in _COLUMNS.split(", "))]
    return [name, *(f"{number:,}" for number in numbers), f"{share_decided(counts):.0%}", f"{1000 * seconds:.0f}"]


def table(trials: Sequence[Trial]) -> str:
    header = ["kind", "documents", *_COLUMNS.split(", "), "decided", "ms a document"]
    groups = {kind: [trial for trial in trials if kind_of(trial.seed) == kind] for kind in KINDS} | {"all": trials}
    rows = [header, ["---"] * len(header), *(_row(name, group) for name, group in groups.items() if group)]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def totals(trials: Sequence[Trial]) -> str:
    counts, distinct = figures(trials), len({trial.document.text for trial in trials})
    return (
        f"Documents: {len(trials):,} ({distinct:,} distinct). False verdicts: {counts['false verdicts']:,} "
        f"({counts['falsely verified']:,} verified though false, {counts['true and wrong']:,} `wrong` though true, "
        f"{counts['unasserted and wrong']:,} `wrong` though not asserted). "
        f"Internal errors: {counts['internal errors']:,}. Links decided: {share_decided(counts):.1%}."
    )


def listing(trial: Trial, show: Collection[str] = ()) -> str:
    """The document under its false verdicts, errors and verdicts to show. Empty if it has none."""
    notes = [
        f"- {f.link.line}:{f.link.column}: {f.link.truth}, and called `{f.verdict}`" + f" ({f.reason})" * bool(f.reason)
        for f in trial.findings
        if f.is_fault or f.is_error or (f.verdict in show and f.link.truth != "unasserted")
    ]
    language = "latex" if trial.document.suffix == ".tex" else "markdown"
    lines = [f"Seed {trial.seed}, {kind_of(trial.seed)}:", *notes, f"````{language}", f"{trial.document.text}````"]
    return "\n".join(lines) if notes else ""
