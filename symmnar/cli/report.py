"""Typeset documents with their verdicts, corrections and worked solutions. Exit with 1 if a link is wrong."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from symmnar.api import CheckResult
from symmnar.cli.check import check_documents
from symmnar.cli.common import Output, add_documents
from symmnar.errors import InputError, Place
from symmnar.report.output import FORMATS, renderer, write_reports

_NAME = "{name}"


def configure(parser: ArgumentParser) -> None:
    add_documents(parser)
    parser.add_argument(
        "-o",
        "--output",
        metavar="OUT",
        help=f"a file ending in {', '.join(FORMATS)} (default: print); with {_NAME} in it, one for each document",
    )
    parser.add_argument("--no-solutions", action="store_true", help="the exercise sheet: no solutions and no verdicts")


def run(options: Namespace) -> Output:
    if options.output:
        renderer(options.output)  # refuse a bad name before the work is done
    result, solutions = check_documents(options), not options.no_solutions
    status = int(bool(result.failures()))
    if not options.output:
        text = str(result.report(solutions=solutions))
        return Output(text, {"text": text, "summary": result.summary}, status)
    if _NAME in options.output:
        reports = {path: part.report(solutions=solutions).tree for path, part in _parts(result, options.output).items()}
        files = list(map(str, write_reports(reports, inputs=result.files)))
    else:
        files = list(map(str, result.report(solutions=solutions).save(options.output)))
    lines = [*(f"wrote {file}" for file in files), str(result)]
    return Output("\n".join(lines), {"files": files, "summary": result.summary}, status)


def _parts(result: CheckResult, output: str) -> dict[str, CheckResult]:
    """What goes into each file."""
    parts: dict[str, CheckResult] = {}
    for document, formulas in result.documents:
        path = output.replace(_NAME, Path(document.file).stem)
        if path in parts:
            raise InputError(f"another document's report is {path} too", Place(document.file))
        parts[path] = replace(result, documents=[(document, formulas)])
    return parts
