import json

import pytest

from symmnar.errors import InputError
from symmnar.syntax.documents import MARKER, Request, SolutionMark
from tests.syntax.documents.views import signs, texts


@pytest.mark.parametrize(
    ("text", "formulas"),
    [
        (r"$a=1$, \(b=2\), $$c=3$$ and \[d=4\]", ["a=1", "b=2", "c=3", "d=4"]),
        ("$ a = 1 $ and $b$$c$", ["a = 1", "b", "c"]),
        ("$`a=1`$ and\n```math\nb=2\n```", ["a=1", "b=2"]),
        (r"\\(\alpha=1\\)", [r"\alpha=1"]),
        ("\\begin{align}\na &= 1\n\n\\end{align}", [r"\begin{align} a &= 1 \end{align}"]),
        (r"$a=1 \text{ if $b$}$", [r"a=1 \text{ if $b$}"]),
        ("$$\na = 1\n\n+ b\n$$", ["a = 1 + b"]),
        ("$$\na\n=\n    b\n- c\n$$", ["a = b - c"]),
        ("$1/4 = 25%$ and $$a = 1 % b = 2\n$$", ["1/4 = 25%", "a = 1"]),
        ("> $$\n> a\n> > b\n> $$", ["a > b"]),
        ("| $P(A \\| B) = 1$ |\n\n$\\|x\\|$", ["P(A | B) = 1", r"\|x\|"]),
        ("1. Item\n\n    $a=1$", ["a=1"]),
        ("Text\n\n    $$a=1$$", ["a=1"]),
        ("the $i$th and $2$nd, $0.5$-$0.7$", ["i", "2", "0.5", "0.7"]),
        ("$\\newcommand{\\h}{1/2}$ then $\\h=a$", ["1/2=a"]),
        ("\\def\\h{1/2}\n$\\h=a$", ["1/2=a"]),
        ("---\ntitle: $b=2$\nheader-includes: \\newcommand{\\h}{1/2}\n---\n$\\h=a$", ["1/2=a"]),
        ("---\n$a=1$\n\n---", ["a=1"]),
    ],
)
def test_mathematics_is_found(read, text, formulas):
    assert texts(read(text)) == formulas


@pytest.mark.parametrize(
    "text",
    [
        "`$a=1$` and ``$b=2$ ` `` and <code>$c=3$</code>",
        "```{r}\nd$x = d$y\n```",
        "- item\n\n  ~~~\n  $a=1$\n\n  ~~~",
        "Code:\n\n    x = '$a=1$'",
        "<!-- $a=1$\n\n$b=2$ -->",
        r"\$a=1\$",
        "[link](https://example.org/?$a=1&$b=2)",
        "From $5 to $20, or $5-$10, when n = 3.",
        "It is $5 + $3 = $8.",
        "| $5 | $6 |",
        "We have $a + b and stop.",
    ],
)
def test_code_comments_and_prices_are_not_mathematics(read, text):
    assert texts(read(text + "\n\n$z=0$")) == ["z=0"]


@pytest.mark.parametrize("price", ["$5", "$1,200.50", "US$ 5", "5$", "$5/kg"])
def test_a_price_does_not_swallow_the_next_formula(read, price):
    assert texts(read(f"It costs {price}, and $2+2=4$ or $x=1$.")) == ["2+2=4", "x=1"]


@pytest.mark.parametrize("opener", ["$", "$$", r"\(", r"\[", r"\begin{align}"])
def test_an_unclosed_formula_ends_with_its_paragraph_and_keeps_its_opener(read, opener):
    document = read(f"{opener}a = 1\n\nNow we go on.\n\n$$b=2$$\n\n\\begin{{align}}c\\end{{align}}")
    assert texts(document) == [f"{opener}a = 1", "b=2", r"\begin{align}c\end{align}"]


def test_places_are_those_of_the_file(read):
    document = read("$a=1$ é $b=2$\n\n> - ```model\n>   p = 1\n>   ```\n\n$$\nc\n  = 3\n$$")
    assert signs(document) == [(1, 3), (1, 11), (4, 7), (9, 3)]


@pytest.mark.parametrize(("info", "name"), [("model", None), ("model first", "first"), ("{model}", None)])
def test_a_model_fence_has_a_name(read, info, name):
    block, empty = read(f"```{info}\nY ~ any\n```\n```model\n```").items
    assert (block.name, block.source.text.strip(), empty.source.text) == (name, "Y ~ any", "")


def test_formulas_know_their_paragraph_and_its_words(read):
    a, b, c, d = read("# On $a$\nLet $b$ where\n$$c$$ holds.\n\n- so $d$").items
    assert a.paragraph < b.paragraph == c.paragraph < d.paragraph
    assert [text.strip() for text in (b.before, b.after, c.before, c.after)] == ["Let", "where", "where", "holds."]
    assert (b.display, c.display) == (False, True)


def test_a_comment_applies_to_the_next_formula_only(read):
    document = read("<!-- symmnar: skip -->\n\n$a$ $b$ <!--symmnar: expect wrong--> $c$ <!-- symmnar: skpi --> $d$")
    assert [item.directive for item in document.items] == ["skip", None, "expect wrong", None]
    assert len(document.warnings) == 1


def test_the_outline_keeps_the_prose_around_the_parts(read):
    document = read("A $a$.<!-- symmnar: solution --><!-- symmnar: identify E[Y] --><!-- symmnar: end --> `b`")
    assert MARKER.sub(r"<\1>", document.outline).strip() == "A <0>.<1><2><3> `b`"
    opening, request, closing = document.parts[1:]
    assert (opening, closing) == (SolutionMark(True), SolutionMark(False))
    assert request == Request("identify", "E[Y]", request.place)


def test_plain_text_takes_lines_that_are_nothing_but_latex(read):
    lines = [r"\frac{1}{2} = 0.5.", r"so that x_1 = 2", r"Y_{obs} = 3 \text{ points}", "numpy>=2", "    $b=1$"]
    assert texts(read("\n\n".join(lines), "a.txt")) == [lines[0], lines[2], "b=1"]
    assert texts(read(lines[0])) == []


def test_a_notebook_is_located_in_its_json(read):
    cells = [
        {"cell_type": "markdown", "source": ["$\\def\\h{2}$ δ\n", "$\\alpha = \\h$"]},
        {"cell_type": "code", "source": "'$1 = 2$'", "outputs": [{"text": ["$3 = 4$"]}]},
        {"source": "```model\np = 1\n```", "cell_type": "markdown"},
    ]
    text = json.dumps({"cells": cells}, indent=1)
    document = read(text, "a.ipynb")
    assert texts(document) == [r"\alpha = 2", "p = 1"]
    lines = text.split("\n")
    assert [lines[line - 1][column - 3 : column] for line, column in signs(document)] == ["a =", "p ="]


@pytest.mark.parametrize("text", ['{"cells": [', "[]", '{"cells": [{"cell_type": "markdown", "source": 3}]}'])
def test_a_broken_notebook_is_refused(read, text):
    with pytest.raises(InputError, match=r"a\.ipynb"):
        read(text, "a.ipynb")
