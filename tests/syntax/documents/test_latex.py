from pathlib import Path

import pytest

from symmnar.errors import InputError
from symmnar.syntax.documents import read_documents
from tests.syntax.documents.views import signs, texts


@pytest.mark.parametrize(
    ("text", "formula"),
    [
        (r"\newcommand{\p}[2][P]{#1(#2)} $\p{A} = \p[Q]B$", "P(A) = Q(B)"),
        (r"\newcommand*\h{1}\renewcommand{\h}{2}\providecommand{\h}{3} $\h$", "2"),
        (r"\def\f#1#2{#2/#1} $\f{\f12}3$", "3/2/1"),
        (r"\def\a{\b}\def\b#1{(#1)} $\a{x}$", "(x)"),
        (r"\def\a#1{\alpha#1} $\a x$", r"\alpha x"),
        (r"\def\a{1} $\ab \a$", r"\ab 1"),
        (r"\DeclareMathOperator*{\V}{Var} $\V X$", r"\operatorname{Var} X"),
        (r"\DeclarePairedDelimiter\abs{|}{|} $\abs*{x}$", r"\left| x \right|"),
        (r"\NewDocumentCommand{\p}{O{P} m}{#1(#2)} $\p{A}$", "P(A)"),
        (r"\let\old\phi \renewcommand{\phi}{2\old} $\phi$", r"2\phi"),
        (r"\def\be{\begin{equation}}\def\ee{\end{equation}} \be a \ee", r"\begin{equation} a \end{equation}"),
        (r"\newenvironment{eq}{\[}{\]} \begin{eq} a \end{eq}", "a"),
        (r"\newcommand{\n}{\ensuremath{n=3}\xspace} \n cases", "n=3"),
        (r"\newcommand{\n}{\ensuremath{n}} $\n=3$", "{n}=3"),
        (r"\newcommand{\unused}{$1=2$} $a$", "a"),
        (r"\def\a{x\a} $\a = \a$", r"\a = \a"),
        (r"\def\a#1{\a{#1#1}} $\a{x} = 1$", r"\a{x} = 1"),
        (r"\def\a#1{(#1)} $1 = \a$", r"1 = \a"),
        ("$a % = 1 $\n% whole line\n= 5\\%$", r"a = 5\%"),
        ("\\[a \\\\% b\n c\\]", r"a \\ c"),
        (r"\verb|$b$%| \url{a%20$b} \href{a%$}{x} \$5 \\[2pt] $a$", "a"),
        ("\\begin{verbatim}\n$b$\n\\end{verbatim}\\begin{comment}$c$\\end{comment} $a$", "a"),
        (r"\iffalse $b \iff c$ \ifx\a\b \fi $d$ \fi $a$", "a"),
        ("\\title{$b$}\\begin{document} $a$\n\\end{document} $c$", "a"),
    ],
)
def test_the_one_formula(read, text, formula):
    assert texts(read(text, "a.tex")) == [formula]


@pytest.mark.parametrize("name", ["equation*", "align", "gather", "multline*", "flalign", "alignat", "eqnarray*"])
def test_an_environment_is_one_display(read, name):
    text = rf"\begin{{{name}}} a &= \begin{{aligned}} b \end{{aligned}} \end{{{name}}}"
    document = read(rf"\begin{{subequations}}{text}\end{{subequations}}", "a.tex")
    assert texts(document) == [text]
    assert document.items[0].display


def test_a_sign_in_a_macro_points_at_its_use_and_one_in_an_argument_at_itself(read):
    document = read("\\def\\is#1{{} + 0 = #1}\n% note\n$a \\is{b = c} = d$", "a.tex")
    assert signs(document) == [(3, 4), (3, 10), (3, 15)]


def test_a_comment_line_does_not_end_a_paragraph(read):
    a, b, c = read("$a$\n% symmnar: skip\n% note\n$b$ % note\n\n$c$", "a.tex").items
    assert a.paragraph == b.paragraph < c.paragraph
    assert (a.directive, b.directive, c.directive) == (None, "skip", None)


def test_a_model_is_read_from_comments(read):
    document = read("% \\begin{model}[m]\n% for t in 1..2:\n%   p[t] = 1\n%\n%\\end{model}\n$a$", "a.tex")
    model = document.items[0]
    assert (model.name, model.source.text) == ("m", "for t in 1..2:\n  p[t] = 1\n\n")
    assert signs(document) == [(3, 10)]
    with pytest.raises(InputError, match=r"a\.tex:2:1: this model is not closed"):
        read("\n% \\begin{model}\n% p = 1\ntext", "a.tex")


def test_included_files_share_macros_and_are_checked_once(read, tmp_path):
    read(r"\def\h{2}", "own.sty")
    read(r"$\h=b$ \input{parts/two}", "parts/one.tex")
    read(r"$c$ \input parts/one", "parts/two.tex")
    read(r"\usepackage{amsmath,own}\begin{document}$a$ \include{parts/one} $d$", "z.tex")
    (document,) = read_documents([tmp_path, tmp_path / "z.tex"])
    assert texts(document) == ["a", "2=b", "c", "d"]
    assert [Path(item.source.place().file).stem for item in document.items] == ["z", "one", "two", "z"]
    assert "includes itself" in document.warnings[0]


def test_a_file_outside_the_folder_or_missing_is_reported_and_not_read(read, tmp_path):
    read("$b$", "outside.tex")
    document = read(rf"\input{{../outside}} \input{{{tmp_path.as_posix()}/outside}} \input{{absent}} $a$", "in/a.tex")
    assert texts(document) == ["a"]
    assert ["outside the" in warning for warning in document.warnings] == [True, True, False]
