"""Run a simulation study: draw data from a generator, fit each candidate, and measure it against the exact truth."""

from argparse import ArgumentParser, Namespace

from symmnar.api.estimation import simulate
from symmnar.cli.common import Output, add_interval, progress_bar


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("study", metavar="STUDY.toml", help="the generator, target, scenarios and candidates")
    parser.add_argument("--jobs", type=int, metavar="N", help="how many local workers (default: one for each core)")
    parser.add_argument("--cluster", metavar="ADDRESS", help="run on a Dask cluster, by its scheduler's address")
    parser.add_argument(
        "-o", "--output", metavar="DIR", help="save replicates, tables and a plot there; run it again to resume"
    )
    add_interval(parser, default=None)


def run(options: Namespace) -> Output:
    with progress_bar("replicates") as advance:
        found = simulate(
            options.study,
            jobs=options.jobs,
            cluster=options.cluster,
            folder=options.output,
            interval=options.interval,
            progress=advance,
        )
    return Output(str(found), found.to_json())
