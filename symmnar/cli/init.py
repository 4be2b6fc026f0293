"""Write a sample document to start from. An existing file is never overwritten."""

import os
from argparse import ArgumentParser, Namespace
from importlib.resources import files

from symmnar.cli.common import Output
from symmnar.errors import InputError, Place
from symmnar.files import write_whole


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("file", nargs="?", default="notes.md", metavar="FILE", help="a .md or .tex file (notes.md)")


def run(options: Namespace) -> Output:
    sample = files("symmnar.cli") / "samples" / f"notes{os.path.splitext(options.file)[1].lower()}"
    if os.path.lexists(options.file):
        raise InputError("this already exists, so it is left alone; give another name", Place(options.file))
    if not sample.is_file():
        raise InputError("the name of the sample must end in .md or .tex", Place(options.file))
    write_whole(options.file, sample.read_bytes())
    return Output(f"wrote {options.file}; now try: symmnar check {options.file}", {"file": options.file})
