"""Fit a model to data with gaps, by maximum likelihood of what was recorded."""

from argparse import ArgumentParser, Namespace

from symmnar.api import load
from symmnar.cli.common import Output, add_model, add_settings
from symmnar.cli.data import DATA_HELP, add_fitting, add_reading, check_output, files_of, read_data


def configure(parser: ArgumentParser) -> None:
    add_model(parser)
    parser.add_argument("data", metavar="DATA", help=DATA_HELP)
    add_fitting(parser)
    parser.add_argument("--mask", action="store_true", help="hide recorded values, and score their prediction")
    add_reading(parser)
    add_settings(parser)


def run(options: Namespace) -> Output:
    check_output(options.output)
    model = load(options.model)
    found = model.fit(read_data(options), options.target, at=options.at, starts=options.starts, mask=options.mask)
    if options.output:
        found.save(options.output, inputs=[*files_of([options.model]), options.data])
    return Output(str(found), found.to_json())
