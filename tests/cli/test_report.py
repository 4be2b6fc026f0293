import json
from pathlib import Path

import pytest


def test_documents_make_one_report_or_one_each(symmnar):
    Path("a.md").write_text("First $1 + 1 = 2$")
    Path("b.md").write_text("Second $1 + 1 = 3$")
    status, out, _ = symmnar("report", "a.md", "b.md")
    assert status == 1
    assert out.index("First") < out.index("Second") < out.index("Correction")
    files = json.loads(symmnar("report", "a.md", "b.md", "-o", "out/{name}.html", "--json")[1])["files"]
    assert ["Second" in Path(file).read_text(encoding="utf-8") for file in files] == [False, True]


@pytest.mark.parametrize("suffix", [".tex", ".html", ".txt", ".pdf"])
def test_a_pattern_replaces_only_an_earlier_report(symmnar, suffix, monkeypatch):
    monkeypatch.setattr("shutil.which", lambda _: None)  # Typst is quicker than TeX
    for name in ("a.md", "b.md", f"b{suffix}"):
        Path(name).write_text("Mine.")
    status, _, error = symmnar("report", "a.md", "b.md", "-o", "{name}" + suffix)
    assert (status, Path(f"a{suffix}").exists(), Path(f"b{suffix}").read_text()) == (2, False, "Mine.")
    assert f"b{suffix}:1:1: this file is not an earlier report" in error
    assert [symmnar("report", "a.md", "-o", "{name}" + suffix)[0] for _ in range(2)] == [0, 0]
    assert symmnar("report", "b.md", "-o", f"b{suffix}")[0] == 0


def test_a_warning_is_one_line_on_standard_error(symmnar):
    Path("a.md").write_text("Байес", encoding="utf-8")
    status, _, error = symmnar("report", "a.md", "-o", "a.tex")
    assert (status, error.count("\n")) == (0, 1)
    assert error.startswith("symmnar: warning: a.tex: pdflatex has no font for Б (U+0411), а")


def test_a_report_overwrites_neither_an_input_nor_another_report(symmnar):
    for name in ("a.md", "a.txt"):
        Path(name).write_text("$1 + 1 = 2$")
    assert symmnar("report", "a.txt", "-o", "{name}.txt")[0] == 2
    assert symmnar("report", "a.md", "a.txt", "-o", "{name}.tex")[0] == 2
    assert sorted(path.read_text() for path in Path().iterdir()) == ["$1 + 1 = 2$"] * 2
