"""bookdown, MyST, Quarto and Pandoc."""

import json
from pathlib import Path

import pytest

from symmnar.errors import LimitError
from tests.syntax.documents.views import signs, texts


@pytest.mark.parametrize(
    ("text", "formulas"),
    [
        ('```{theorem, name="On $\\\\mu$"}\n$a$\n```\n```{block2, type="x"}\n$b$\n```', [r"\mu", "a", "b"]),
        ('```{r, fig.cap="`x` at $a$"}\nd$x\n```\n$b$\n```{python}\n#| fig-cap: At $c$\n```', ["a", "b", "c"]),
        ("$$a (\\#eq:x)$$ $$b \\text{by \\@ref(eq:x)}$$", [r"a \label{eq:x}", r"b \text{by \ref{eq:x}}"]),
        ("$$a$$ {#eq-x}\n\n$$b\n$$ (mine)\n\n$$c$$ (false)", [r"a\label{eq-x}", r"b \label{mine}", "c"]),
        ("$a = `r d$x`$, `r d$y`, $b = `{python} x`$", [r"a = \unknown", r"b = \unknown"]),
        ("```{math}\n:label: x\n\na\n\nb\n```\n:::{math} c\n:::\n```MATH\nd\n```", [r"a \label{x}", "b", "c", "d"]),
        ("% $x$\n{math}`a`", ["a"]),
        ("% $a$\n\\begin{array}{l}b\\end{array}", ["a", r"\begin{array}{l}b\end{array}"]),
        ("{math}`a` and `b` and :math:`c`", ["a", "c"]),
        ("````{prf:theorem} On $a$\n---\nname: $x$\n---\n```{code-cell}\n$y$\n```\n$b$\n````", ["a", "b"]),
        ("::::{note}\n:::{code-block} sh\n$x=1$\n:::\n$a$\n::::\n$b$", ["a", "b"]),
        ("::: {.callout-note}\n::: hidden\n$a$\n:::\n```\n$x$\n```\n:::\n$b$", ["a", "b"]),
        ("```{mine}\n$a=1$\n```\n```{perl}\n$x=1$\n```", ["a=1"]),
        (
            "```{=latex}\n% $x$\n\n    $a$\n```\n`$b$`{=latex}\n```{=html}\n<p>\\(c &lt; d\\)</p>\n```",
            ["a", "b", "c < d"],
        ),
        ('!!! note "Title"\n\n    Here $a$.', ["a"]),
        ('<script type="math/tex">a</script> \\\\[b \\\\times c\\\\]', ["a", r"b \times c"]),
        ("---\nmath:\n  '\\h': '1/#1'\n---\n$\\h2$", ["1/2"]),
        ('<script>MathJax = {tex: {macros: {h: ["\\\\frac1{#1}", 1]}}}</script>$\\h2$', [r"\frac1{2}"]),
        ("$\\require{physics}$ ${\\def\\n{1}}$ $\\sin[\\n](x)$", ["{}", r"\sin^{1}(x)"]),
    ],
)
def test_mathematics_is_found(read, text, formulas):
    document = read(text)
    assert texts(document) == formulas
    assert not document.warnings


def test_a_nested_block_keeps_its_places(read):
    assert signs(read("- x\n\n  ````{note}\n  :class: y\n\n  ```{math}\n  a = 1\n  ```\n  ````")) == [(7, 5)]


def test_a_block_begins_an_exercise_and_a_list_item_a_paragraph(read):
    a, b, c, d, e, f = read(
        "```{example}\n$a$\n```\n::: {#exr-x}\n$b$\n:::\n\n(a) $c$\n(b) $d$\n\n$e$ by\n(1) $f$"
    ).items
    assert (a.exercise, b.exercise) == (1, 2)
    assert c.paragraph < d.paragraph < e.paragraph == f.paragraph


@pytest.mark.parametrize(
    "line",
    [
        "{{< include part/_b.qmd >}}",
        "```{include} part/_b.qmd\n```",
        "```{r, child=c('part/_b.qmd')}\n```",
        "```{r}\n#| child: part/_b.qmd\n```",
        '`r knitr::knit_child("part/_b.qmd")`',
    ],
)
def test_an_included_file_shares_macros_and_models(read, line):
    read("\\def\\n{1} % \\def\\n{2}", "part/macros.tex")
    read("---\ntitle: x\n---\n$$\n{{< include macros.tex >}}\n$$\n```Model\np = 1\n```", "part/_b.qmd")
    assert texts(read(f"{line}\n\n$\\n$", "a.qmd")) == ["p = 1", "1"]


@pytest.mark.parametrize(
    "files",
    [
        {"_quarto.yml": "format:\n  pdf:\n    include-in-header:\n    - file: m.tex", "m.tex": r"\def\n{1}"},
        {"_quarto.yml": "format:\n  html:\n    include-in-header:\n      text: |\n        \\def\\n{1}"},
        {"_bookdown.yml": "", "_output.yml": "x:\n  includes:\n    in_header: m.tex", "m.tex": r"\def\n{1}"},
        {
            "index.Rmd": "---\nsite: bookdown::bookdown_site\n---\n\\def\\n{1}<!-- \\def\\n{2} -->",
            "z.Rmd": r"\def\n{3}",
        },
        {"_bookdown.yml": "rmd_files: [z.Rmd, b.Rmd, a.Rmd]", "z.Rmd": r"$\def\n{1}$", "a.Rmd": r"\def\n{2}"},
        {"_config.yml": "sphinx:\n  config:\n    mathjax3_config:\n      tex:\n        macros:\n          n: 1"},
        {"myst.yml": "a: &a [1]\nb: [*a, *a]\nproject:\n  math:\n    '\\n':\n      macro: '1'"},
        {"_quarto.yml": "header-includes: \\input{m}", "m.tex": r"\def\n{1}"},
        {"conf.py": "import x\nmathjax3_config = {'tex': {'macros': {'n': '1'}}}"},
    ],
)
def test_a_chapter_has_the_macros_of_its_book(read, tmp_path, files):
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    assert texts(read(r"$\n$", "b.Rmd")) == ["1"]


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ("Text\n\n    So $a=1$.", "3:10: this formula is not checked: it is indented as code"),
        ("```latex\n$a=1$ and $b=2$\n```", "2:3: 2 formulas from here on are not checked: it is in a code block"),
        ("```latex\na = 1\n```", "2:3: this formula is not checked: it is in a code block"),
        ("```{eval-rst}\n.. math:: a = 1\n```", "2:9: this formula is not checked: it is in a code block"),
        ("```r\nx\n\n$a=1$", "4:3: this formula is not checked: the code block of line 1 is never closed"),
        ("---\nabstract: So $a=1$\n---\n", "2:16: this formula is not checked: it is in the front matter"),
        ("```{r, child=files}\n```", "1:1: files is not checked: there is no such file"),
        ("{{< include a.md >}}", "1:1: a.md is not checked: it includes itself"),
        ("```\nd$x = d$y\n$ a=1\n$ b=2\n```\n```python\n'$a=1$'\n```\n`$a=1$` <!-- $b=2$ -->", None),
    ],
)
def test_what_is_passed_over_is_named(read, text, warning):
    assert [Path(line).name for line in read(text).warnings] == ([f"a.md:{warning}"] if warning else [])


def test_a_code_cell_is_read_if_it_is_typeset(read):
    cells = [{"cell_type": "code", "source": source} for source in ("%%latex\n$a$", "%%bash\n$b$")]
    assert texts(read(json.dumps({"cells": cells}), "a.ipynb")) == ["a"]


def test_blocks_nested_without_end_are_refused(read):
    with pytest.raises(LimitError, match="nested"):
        read("```{note}\n" * 150)
