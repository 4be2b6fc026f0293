"""Conditionals, groups, packages and included files of LaTeX."""

from pathlib import Path

import pytest

from symmnar.errors import LimitError
from tests.syntax.documents.views import signs, texts

PHYSICS, BEAMER = r"\usepackage{physics}", r"\documentclass{beamer}\begin{document}"


def compact(document):
    return [text.replace(" ", "") for text in texts(document)]


@pytest.mark.parametrize(
    ("text", "formulas"),
    [
        (r"\newcommand{\off}{\iffalse} $a$ \off $b$ \fi $c$", "a c"),
        (r"\iffalse \ifpackage{x}{y}{z} \newif\ifq \ifpdf \fi $b$ \else $a$ \fi", "a"),
        (r"\ifpdf $a$ \else $b$ \fi \ifcase\value{n} $c$ \or $d$ \fi", "a b c d"),
        (r"\ifpdf\def\n{1}\else\def\n{2}\fi $\n$ \ifpdf\def\n{3}\else\def\n{3}\fi $\n$", r"\unknown 3"),
        (r"\def\n{1}\ifpdf\def\n{2}\fi $\n$", r"\unknown"),
        (r"\ifx\n\undefined\def\n{1}\fi \ifpdf\renewcommand\log{\lg}\fi $\n$ $\log$", r"1 \unknown"),
        (r"\newif\ifa\ifpdf\atrue\fi \ifa $a$ \else $b$ \fi", "a b"),
        (r"$\ifnum\value{n}>2 1\else 2\fi$", r"\unknown1\unknown\unknown2\unknown"),
        (r"\ifthenelse{\boolean{far}}{\def\n{1}}{\def\n{2}} $\n$", r"\unknown"),
        (r"\documentclass{article}\AtBeginDocument{\def\n{1}}\hook{\def\m{2}}\begin{document}$\n\m$", "12"),
        (r"\def\E#1{E\ifthenelse{\equal{#1}{}}{}{_#1}} $\E{}$ $\E\mu$ $\ifnumless12ab$", r"E E_\mu a"),
        (r"\ifpdf\endinput\fi $a$ \endinput $b$" + "\n$c$", "a b"),
        (r"\excludecomment{old}\excludecomment{solution}\begin{old}$b$\end{old}\begin{solution}$a$\end{solution}", "a"),
        (r"\iffalse\begin{verbatim}\fi $a$", "a"),
        (r"\Sexpr{d$x} $a = \Sexpr{f(d$x)}$" + "\n<<x>>=\nd$y\n  <<z>>=\nd$z\n  @\n$b$", r"a=\unknown b"),
        (r"\lstinline[language=R]|d$x| \lstinline{f({$})} \mintinline{r}{d$x} $a$", "a"),
        (r"\lstnewenvironment{R}{}{}\begin{R} d$x % \end{R} $a$", "a"),
        (r"\lstMakeShortInline| |d$x| \lstDeleteShortInline| $|a|$", "|a|"),
        (r"\begin{empheq}[box={\fbox}]{align*}a\end{empheq}", r"\begin{align}a\end{align}"),
        (r"\begin{empheq}[left={f=\empheqlbrace}]{align}a\end{empheq}", r"f=\begin{cases}a\end{cases}"),
        (r"\begin{numcases}{f=}a\end{numcases}", r"f=\begin{cases}a\end{cases}"),
        (r"\begin{IEEEeqnarray}{rCl}a\end{IEEEeqnarray}", r"\begin{IEEEeqnarray}a\end{IEEEeqnarray}"),
        (BEAMER + r"\item<2-> $a \pause = \alert<2>{b} \uncover<3->{+ c} \onslide<4-> + d$", "a=b+c+d"),
        (BEAMER + r"$\only{1}<1>\only<2>{2}$ $\alt<-2>{3}{4}\only<3->{!}$ $\only<+>{5}\only<+>{6}$", "2 4! 6"),
        (r"\begin{frame}<2>[fragile]{On $a$}\only<1>{$b$}\only<2>{$c$}\end{frame}", "a b c"),
        (r"$\alert{a}$ $\cos[2](x)$ $\dv{f}{x}$", r"\alert{a} \cos[2](x) \dv{f}{x}"),
        (PHYSICS + r"$\cos[2](x)$ $\sin[x]$ $\ln x$ $\log_2(x)$", r"\cos^{2}(x) \sin[x] \lnx \log_2(x)"),
        (PHYSICS + r"$\dv[2]{f}{x}$ $\dv{x}(f)$", r"\frac{d^{2}f}{dx^{2}} \frac{d}{dx}(f)"),
        (PHYSICS + r"$\pdv{f}{x}{y}$", r"\frac{\partial^2f}{\partialx\partialy}"),
        (PHYSICS + r"$\qty\Big(a)\abs*{b}\dd{x}$", r"(a)\left|b\right|\,\mathrm{d}x"),
        (PHYSICS + r"$\eval{x}_0^1$ $\mqty(1&(2))$", r"\left.x\right|_0^1 \begin{pmatrix}1&(2)\end{pmatrix}"),
        (PHYSICS + r"\renewcommand{\var}{V} $\var$", "V"),
    ],
)
def test_the_formulas(read, text, formulas):
    assert compact(read(text, "a.tex")) == formulas.split()


def test_an_argument_of_a_package_command_keeps_its_place(read):
    assert signs(read(BEAMER + "$a\n\\only<2->{= b}\\alert{\n= c}$", "a.tex")) == [(2, 11), (3, 1)]


def test_only_unmarked_choices_are_distractors(read):
    text = r"$a$\begin{choices}\choice $b$ \CorrectChoice $c$ \choice $d$\end{choices} $e$"
    assert [item.is_distractor for item in read(text, "a.tex").items] == [False, True, False, True, False]


def test_each_way_to_include_finds_its_file(read):
    for name, text in {
        "one/a.tex": r"$a$ \subimport{two/}{b} \input{c}",
        "one/two/b.tex": r"$b$ \input{c}",
        "one/two/c.tex": "$c_2$",
        "one/c.tex": "$c_1$",
        "d.tex": r"\documentclass[z]{subfiles}\begin{document}\def\n{2}$\n$\end{document}",
        "e.Rnw": r"\begin{R}d$x\end{R}$e$",
        "own.cls": r"\LoadClass{article}\lstnewenvironment{R}{}{}\def\n{1}\def\section{\@startsection}",
    }.items():
        read(text, name)
    main = r"\documentclass{own}\newcommand\get[1]{\import{#1/}{a}}\begin{document}\get{one}\subfile{d}$\n$"
    document = read(main + "\\iffalse\\input{absent}\\fi\n<<child='e.Rnw'>>=\n@\n", "z.Rnw")
    assert texts(document) == ["a", "b", "c_2", "c_1", "2", "1", "e"]
    assert not document.warnings


def test_a_file_of_the_same_repository_may_lie_outside_the_folder(read, tmp_path):
    (tmp_path / ".git").mkdir()
    read(r"\def\n{1}", "macros.tex")
    read("$b$", "secret.key")
    document = read(r"\input{../macros}\input{../secret.key}$\n$", "week/a.tex")
    assert texts(document) == ["1"]
    assert ["outside the" in warning for warning in document.warnings] == [True]


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ("\\newif\\ifa\\ifa\n$a=1$\n$b=2$\\fi", r"2:3: 2 formulas from here on are not checked: \ifa is false"),
        ("\\iffalse\n$a=1$", r"2:3: this formula is not checked: \iffalse is false, and no \fi ends it"),
        (
            "\\newtoggle{a}\\iftoggle{a}{\n$a=1$}{}",
            "2:3: this formula is not checked: it is in a branch that is not taken",
        ),
        ("\\def\\hide#1{}\n$b=2$ \\hide{$a=1$}", "2:15: this formula is not checked: a macro or the preamble holds it"),
        ("\\end{document}\n$a=1$", r"2:3: this formula is not checked: it follows \end{document}"),
        ("\\def\\unused{$a=1$}\\iffalse $b$ \\fi % $c=3$\n\\verb|$d=4$| \\def\\ne{N} $\\ne$", None),
    ],
)
def test_what_is_passed_over_is_named(read, text, warning):
    found = [Path(line).name for line in read(text, "a.tex").warnings]
    assert found == ([f"a.tex:{warning}"] if warning else [])


def test_expansion_that_nests_without_end_is_refused(read):
    with pytest.raises(LimitError, match="nested"):
        read(r"\def\a{\edef\b{\a}}\a", "a.tex")
