"""Check generated links or whole documents, and print the verdicts by kind. Exits with 1 on any false verdict."""

import argparse
import multiprocessing
import os
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from time import perf_counter

from benchmarks.soundness.campaign import KINDS, Outcome, markdown, run, share
from benchmarks.soundness.documents import campaign, summary

_VERDICTS = ("proved", "rounded", "tested", "wrong", "doubtful", "given", "unchecked")
_PROGRAM = "python -m benchmarks.soundness"


def row(name: str, outcomes: list[Outcome], seconds: float) -> str:
    verdicts = Counter(outcome.verdict for outcome in outcomes)
    false = sum(outcome.claim.truth == "false" for outcome in outcomes)
    counts = [len(outcomes) - false, false, *(verdicts[verdict] for verdict in _VERDICTS)]
    cells = [f"{count:,}" for count in (*counts, sum(outcome.is_fault for outcome in outcomes))]
    return f"| {name} | {' | '.join(cells)} | {1000 * seconds / len(outcomes):.1f} |"


def check_links(options: argparse.Namespace) -> bool:
    header = ["kind", "not false", "false", *_VERDICTS, "false verdicts", "ms a link"]
    print(f"| {' | '.join(header)} |\n{'|---' * len(header)}|")
    outcomes, start = list[Outcome](), perf_counter()
    for kind in options.kind or KINDS:
        begun = perf_counter()
        found = run(kind, share(kind, options.links), options.seed, options.jobs)
        print(row(kind, found, perf_counter() - begun), flush=True)
        outcomes += found
    print(row("all", outcomes, perf_counter() - start))
    for outcome in outcomes:
        if outcome.is_fault or outcome.verdict in options.show:
            print(f"\n{outcome.kind}: {outcome.claim.truth}, and called `{outcome.verdict}` ({outcome.reason})\n")
            print(f"````markdown\n{markdown([outcome.claim])[0]}````")
    if kinds := dict.fromkeys(f'--kind "{outcome.kind}"' for outcome in outcomes if outcome.is_fault):
        print(f"\nIn their documents: `{_PROGRAM} --links {options.links} --seed {options.seed} {' '.join(kinds)}`")
    return any(outcome.is_fault for outcome in outcomes)


def check_documents(options: argparse.Namespace) -> bool:
    seeds = campaign.seeds(options.documents, options.seed, options.kind or campaign.KINDS)
    trials, start = list[campaign.Trial](), perf_counter()
    # Processes, because generating and reading a short document costs about as much as its mathematics.
    with ProcessPoolExecutor(options.jobs, multiprocessing.get_context("spawn")) as pool:
        for trial in pool.map(campaign.trial, seeds):
            trials.append(trial)
            if text := summary.listing(trial, options.show):
                print(text, end="\n\n", flush=True)
    print(summary.table(trials), summary.totals(trials), sep="\n\n")
    print(f"It took {perf_counter() - start:.0f} s. To check one again: `{_PROGRAM} --documents 1 --seed SEED`")
    return any(finding.is_fault or finding.is_error for trial in trials for finding in trial.findings)


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def main() -> int:
    parser = argparse.ArgumentParser(prog=_PROGRAM, description=__doc__)
    size = parser.add_mutually_exclusive_group()
    size.add_argument("--links", type=positive, default=100_000, help="how many lone links, shared among all the kinds")
    size.add_argument("--documents", type=positive, help="check this many whole documents instead")
    parser.add_argument("--seed", type=int, default=0, help="with --documents, that of the first; the rest count up")
    parser.add_argument("--jobs", type=positive, default=os.cpu_count() or 1, help="documents to check at once")
    parser.add_argument("--kind", action="append", help="check this kind only")
    parser.add_argument(
        "--show",
        action="append",
        default=[],
        choices=[*_VERDICTS, campaign.UNSEEN],
        help="list links with this verdict",
    )
    options = parser.parse_args()
    kinds, run_campaign = (KINDS, check_links) if options.documents is None else (campaign.KINDS, check_documents)
    if unknown := [kind for kind in options.kind or [] if kind not in kinds]:
        parser.error(f"there is no kind {unknown[0]!r}; choose from {', '.join(map(repr, kinds))}")
    return run_campaign(options)


if __name__ == "__main__":
    sys.exit(main())
