"""The manual's examples run as written, each page in a scratch copy of derivations/."""

import doctest
import io
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

import pytest

from symmnar.cli import main

ROOT = Path(__file__).parent.parent
BLOCK = re.compile(
    r"^(?:<!-- file: (?P<file>\S+) -->\n)?(?P<fence>`{3,})(?P<kind>[^\n]*)\n(?P<body>.*?)^(?P=fence)$", re.M | re.S
)
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
PAGES = [
    page
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    if re.search("```(console|pycon)", page.read_text("utf-8"))
]


def output_of(program, *arguments):
    """symmnar runs in this process, since starting it afresh for each example would take minutes in all."""
    if program != "symmnar":
        command = [sys.executable, "-m", program, *arguments]
        return subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8").stdout
    with io.StringIO() as output, redirect_stdout(output), redirect_stderr(output):
        main(arguments)
        return output.getvalue()


def run_console(body):
    for command, wanted in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", body, re.M):
        found = output_of(*shlex.split(command))
        assert doctest.OutputChecker().check_output(wanted, found, FLAGS), f"$ {command}\n{found}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "derivations", tmp_path / "derivations")
    shutil.copytree(ROOT / "derivations", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    names = {}
    for block in BLOCK.finditer(page.read_text("utf-8")):
        if block["file"]:
            Path(block["file"]).parent.mkdir(parents=True, exist_ok=True)
            Path(block["file"]).write_text(block["body"], "utf-8")
        elif block["kind"] == "console":
            run_console(block["body"])
        elif block["kind"] == "pycon":
            examples = doctest.DocTestParser().get_doctest(block["body"], names, page.name, None, 0)
            assert not doctest.DocTestRunner(optionflags=FLAGS).run(examples, clear_globs=False).failed
            names = examples.globs


def test_links_between_pages_lead_somewhere():
    pages = [ROOT / "README.md", *ROOT.glob("docs/*.md")]
    links = [
        (page, link)
        for page in pages
        for link in re.findall(r"\]\(([\w./-]+\.(?:md|png|py))[)#]", page.read_text("utf-8"))
    ]
    assert links
    assert [(page.name, link) for page, link in links if not (page.parent / link).exists()] == []
