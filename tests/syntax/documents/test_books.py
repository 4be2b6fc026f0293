"""A chapter that is given alone, as the pre-commit hook gives it."""

from pathlib import Path

import pytest

from symmnar.syntax.documents import read_documents
from tests.syntax.documents.views import texts

MODEL = "% \\begin{model}\n% p = 1\n% \\end{model}\n"
FENCE = "```model\np = 1\n```\n"
MAIN = r"\documentclass{book}\def\n{1}\begin{document}$m$" + "\n" + MODEL


@pytest.mark.parametrize(
    ("main", "text", "chapter"),
    [
        ("main.tex", MAIN + r"\input{absent}\include{part/a}$z$", "part/a.tex"),
        ("main.qmd", "$\\def\\n{1} m$\n" + FENCE + "{{< include part/_a.qmd >}}\n$z$", "part/_a.qmd"),
        ("main.Rmd", "$\\def\\n{1} m$\n" + FENCE + "```{r child='a.Rmd'}\n```\n$z$", "a.Rmd"),
        ("index.Rmd", "---\nsite: bookdown::bookdown_site\n---\n$\\def\\n{1} m$\n" + FENCE, "01.Rmd"),
    ],
)
def test_a_chapter_has_the_macros_and_model_of_its_main_file(read, tmp_path, monkeypatch, main, text, chapter):
    read(r"$\n$", chapter)
    read(text, main)
    monkeypatch.chdir((tmp_path / chapter).parent)
    (document,) = read_documents([name := Path(chapter).name])
    assert texts(document) == ["p = 1", "1"]
    assert (document.file, document.items[1].source.place().file, document.warnings) == (name, name, ())
    assert tmp_path / main in document.included


def test_a_section_and_its_chapter_are_read_once(read, tmp_path):
    read(r"$\n$ \input{part/b} \input{absent}", "part/a.tex")
    read(r"$\n\n$", "part/b.tex")
    read(r"$\n$", "part/c.tex")
    read(MAIN + r"\input{part/a}", "main.tex")
    included, alone = read_documents([tmp_path / "part"])
    assert (texts(included), texts(alone)) == (["p = 1", "1", "11"], [r"\n"])
    assert len(included.warnings) == 1


def test_a_main_file_that_cannot_be_read_is_named(read, tmp_path):
    read("$a$", "part.tex")
    (tmp_path / "main.tex").write_text(MAIN + r"\input{part}\begin{verbatim}")
    (document,) = read_documents([tmp_path / "part.tex"])
    assert texts(document) == ["a"]
    assert "main.tex, which cannot be read" in document.warnings[0]
