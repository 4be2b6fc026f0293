from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from symmnar.errors import InputError, SymmnarError
from symmnar.syntax.documents import MARKER, find_model, read_documents
from tests.syntax.documents.views import signs

TWO_MODELS = "```model one\np = 1\n```\n```model two\np = 2\n```\n```model\n```"


def test_a_folder_gives_its_documents_in_order_without_hidden_ones(read, tmp_path):
    for name in ("b.Rmd", "a/c.qmd", ".git/d.md", "e.py"):
        read("$a$", name)
    assert [Path(document.file).name for document in read_documents([tmp_path])] == ["c.qmd", "b.Rmd"]
    (tmp_path / "empty").mkdir()
    with pytest.raises(InputError, match="no document"):
        read_documents([tmp_path / "empty"])


def test_a_model_is_found_by_name(read):
    assert find_model(read(TWO_MODELS).file + "#two").text.strip() == "p = 2"
    assert find_model(read("p = 3", "a#b.model").file).text == "p = 3"


@pytest.mark.parametrize(
    ("text", "name", "cause"),
    [(TWO_MODELS, "", "2 models.*#one.*#two"), (TWO_MODELS, "#three", "named three"), ("$a$", "", "no model")],
)
def test_a_model_is_never_guessed(read, text, name, cause):
    with pytest.raises(InputError, match=cause):
        find_model(read(text).file + name)


WORDS = r"""$ $$ \( \) \[ \] { } [ ] ` ``` % # #1 = a 5 \ > - | <!-- --> --- \def \newcommand \a \let model math
    \begin{align} \end{align} \begin{model} \end{model} \text{ \ensuremath \iffalse"""
PIECES = [*WORDS.split(), " ", "    ", "\t", "\n", "\n", "\n\n", "\ufdd00\ufdd1", "symmnar: skip"]


@settings(derandomize=True, deadline=None, max_examples=400, suppress_health_check=list(HealthCheck))
@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join), st.sampled_from(["a.md", "a.tex", "a.txt"]))
def test_any_text_is_read_with_true_places_or_refused(read, text, name):
    with suppress(SymmnarError):
        document = read(text, name)
        lines = text.split("\n")
        assert all(lines[line - 1][column - 1] in "=\\" for line, column in signs(document))
        assert [int(index) for index in MARKER.findall(document.outline)] == list(range(len(document.parts)))
