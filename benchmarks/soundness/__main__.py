"""Check generated links, true and subtly false, and print the verdicts by kind. Exits with 1 on any false verdict."""

import argparse
import sys
from collections import Counter
from time import perf_counter

from benchmarks.soundness.campaign import KINDS, Outcome, markdown, run, share

_VERDICTS = ("proved", "rounded", "tested", "wrong", "doubtful", "given", "unchecked")


def row(name: str, outcomes: list[Outcome], seconds: float) -> str:
    verdicts = Counter(outcome.verdict for outcome in outcomes)
    false = sum(outcome.claim.truth == "false" for outcome in outcomes)
    counts = [len(outcomes) - false, false, *(verdicts[verdict] for verdict in _VERDICTS)]
    cells = [f"{count:,}" for count in (*counts, sum(outcome.is_fault for outcome in outcomes))]
    return f"| {name} | {' | '.join(cells)} | {1000 * seconds / len(outcomes):.1f} |"


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.soundness", description=__doc__)
    parser.add_argument("--links", type=int, default=100_000, help="how many, shared among all the kinds")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=1, help="documents to check at once")
    parser.add_argument("--kind", action="append", choices=KINDS, help="check this kind's share only")
    parser.add_argument("--show", action="append", default=[], choices=_VERDICTS, help="list links with this verdict")
    options = parser.parse_args()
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
        print(f"\nIn their documents: `{parser.prog} --links {options.links} --seed {options.seed} {' '.join(kinds)}`")
    return any(outcome.is_fault for outcome in outcomes)


if __name__ == "__main__":
    sys.exit(main())
