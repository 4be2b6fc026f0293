"""What the commands share: their options, their output and their progress bar."""

import argparse
import json
import math
import re
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from symmnar import limits

# A document must not be able to drive the terminal. Colours, which are ours, get through.
_CONTROL = re.compile(r"\x1b(?!\[\d+m)|[\x00-\x08\x0b-\x1a\x1c-\x1f\x7f-\x9f]")
_PATIENCE_SECONDS = 1.5


@dataclass(frozen=True)
class Output:
    """A command's result, for people and for programs."""

    text: str
    data: Mapping[str, object]
    status: int = 0

    def show(self, *, as_json: bool) -> None:
        print(json.dumps(self.data, indent=2) if as_json else _CONTROL.sub("\ufffd", self.text), flush=True)


def add_model(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a .model file, or a document as FILE or FILE#name")


def add_settings(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--at", action="append", default=[], metavar="NAME=VALUE", help="set a parameter (repeatable)")


def add_time_limit(parser: argparse.ArgumentParser, of: str, default: float = limits.LINK_SECONDS) -> None:
    parser.add_argument(
        "--time-limit", type=_seconds, default=default, metavar="SECONDS", help=f"for {of} (default {default:g})"
    )


def add_documents(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="PATH", help="a document, or a folder of them")
    parser.add_argument("--model", metavar="MODEL", help="the model of the documents that state none")
    add_settings(parser)
    add_time_limit(parser, of="each link")


def _seconds(text: str) -> float:
    try:
        seconds = float(text)
    except ValueError:
        seconds = math.nan
    if not seconds > 0:
        raise argparse.ArgumentTypeError(f"{text} is not a positive number of seconds")
    return seconds


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None]]:
    """A function to call with (done, total). The bar shows on a terminal only, once the run has proved long."""
    due = time.monotonic() + _PATIENCE_SECONDS if sys.stderr.isatty() else math.inf
    update: Callable[[int, int], None] | None = None

    def advance(done: int, total: int) -> None:
        nonlocal update
        if time.monotonic() > due:
            update = update or _start_bar(label, stack)
            update(done, total)

    with ExitStack() as stack:
        yield advance


def _start_bar(label: str, stack: ExitStack) -> Callable[[int, int], None]:
    from rich.console import Console
    from rich.progress import Progress

    bar = stack.enter_context(Progress(console=Console(stderr=True), transient=True, redirect_stdout=False))
    task = bar.add_task(label)
    return lambda done, total: bar.update(task, completed=done, total=total)
