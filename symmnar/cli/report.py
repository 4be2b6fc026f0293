"""Typeset documents with their verdicts, corrections and worked solutions. Exit with 1 if a link is wrong."""

from argparse import ArgumentParser, Namespace

from symmnar.cli.check import check_documents
from symmnar.cli.common import Output, add_documents
from symmnar.report.output import FORMATS, renderer


def configure(parser: ArgumentParser) -> None:
    add_documents(parser)
    parser.add_argument("-o", "--output", metavar="OUT", help=f"a file ending in {', '.join(FORMATS)} (default: print)")
    parser.add_argument("--no-solutions", action="store_true", help="the exercise sheet: no solutions and no verdicts")


def run(options: Namespace) -> Output:
    if options.output:
        renderer(options.output)  # refuse a bad name before the work is done
    result = check_documents(options)
    report, status = result.report(solutions=not options.no_solutions), int(bool(result.failures()))
    if not options.output:
        return Output(str(report), {"text": str(report), "summary": result.summary}, status)
    files = [str(path) for path in report.save(options.output)]
    return Output(f"wrote {', '.join(files)} ({result})", {"files": files, "summary": result.summary}, status)
