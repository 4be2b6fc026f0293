"""The formulas found are those that pandoc and pdflatex typeset."""

import json
import random
import re
import subprocess
from itertools import count

from tests.report.typesetting import program
from tests.syntax.documents.views import texts

# Each `@@` becomes a formula of its own.
PANDOC = [
    *(f"{marker} Item @@.\n\n    More @@.\n\n{' ' * 12}code @@" for marker in ("(a)", "b.", "iv)", "#.", "(@)", "1.")),
    "A.  Item.\n\n    More @@.",
    "(@label) Item.\n\n    More @@.",
    "(i) Item.\n\n    a. Inner @@.\n\n        More @@.\n\n    ```\n    @@\n    ```",
    "Term @@\n\n:   Meaning @@.\n\n    More @@.",
    "Term\n~   Meaning.\n\n    More @@.",
    "Noted[^x] and^[inline @@].\n\n[^x]: Note @@.\n\n    More @@.",
    "::: {.theorem}\n@@\n\n::: proof\n@@\n:::\n:::",
    "> Quoted @@\n>\n>     code @@",
    "| a | b |\n|---|---|\n| @@ | `@@` |\n\n: Caption @@",
    "| line @@\n| block @@",
    "# Heading @@ {#x}",
    "![Caption @@](a.png) [link @@](b) <!-- @@ -->",
    "~~~ {.python}\n@@\n~~~",
    "<div>\n@@\n</div>",
    "It costs $5 or $6, and @@.",
    "B. Russell wrote\n\n    code @@",
]


def pandoc_formulas(node):
    if isinstance(node, dict) and node.get("t") == "Math":
        yield node["c"][1]
    elif isinstance(node, dict | list):
        for child in node.values() if isinstance(node, dict) else node:
            yield from pandoc_formulas(child)


def test_pandoc_finds_the_same_formulas(read):
    numbers = count()
    text = re.sub("@@", lambda _: f"$x = {next(numbers)}$", "\n\nBetween.\n\n".join(PANDOC))
    tree = subprocess.run([program("pandoc"), "-t", "json"], input=text, capture_output=True, text=True, check=True)
    expected = sorted(pandoc_formulas(json.loads(tree.stdout)))
    assert len(expected) > 30
    assert sorted(texts(read(text))) == expected


PREAMBLE = r"""\documentclass{article}\usepackage{etoolbox,ifthen}\pagestyle{empty}
\newif\ifA\newbool{b}\newtoggle{t}\def\n{0}\def\m{0}\def\zero{0}
\newenvironment{own}[1]{\def\n{#1}}{\def\m{\n}}\newcommand\either[2][]{\ifx\relax#1\relax#2\else#1\fi}
\NewDocumentCommand\maybe{s o m}{\IfBooleanTF{#1}{#3}{\IfValueTF{#2}{#2}{#3}}}
\newcommand\both[1]{\ifmmode#1\else$0=#1$\fi}\newcommand\setter[1]{\def\set##1{\def\n{#1##1}}}\setter1
\begin{document}"""
# `N` is a digit, and `X` more text.
STATEMENTS = r"""\def\n{N} \gdef\n{N} \global\def\m{N} \renewcommand{\m}{N} \edef\m{\n} \xdef\m{\n} \let\m\zero
\setter{N}\set{N} \Atrue \Afalse \global\Atrue \booltrue{b} \setbool{b}{false} \toggletrue{t} \settoggle{t}{false}
\both{N} \expandafter\def\csname~n\endcsname{N}""".split()
BLOCKS = r"""{X} \begingroup~X\endgroup \begin{center}X\end{center} \begin{own}{N}X\end{own} \ifA~X\else~X\fi
\unless\ifA~X\fi \iftrue~X\else~X\fi \iffalse~X\fi \ifnum\n>4~X\else~X\fi \ifx\n\zero~X\else~X\fi
\ifdefined\n~X\else~X\fi \if01X\fi \ifbool{b}{X}{X} \nottoggle{t}{X}{X}
\ifthenelse{\boolean{A}\OR\m<5}{X}{X} \ifthenelse{\NOT\equal{\n}{0}}{X}{X}""".split()
VALUES = r"\n \m \either{N} \either[N]{N} \maybe*{N} \maybe[N]{N} \both{N} \csname~m\endcsname \ifA~N\else~N\fi".split()


def random_tex(rng, numbers, depth):
    def fill(found):
        return {"~": " ", "N": str(rng.randrange(10))}.get(found[0]) or random_tex(rng, numbers, depth - 1)

    formula = f"${next(numbers)}={rng.choice(VALUES)}$ "
    pieces = [rng.choice(STATEMENTS), rng.choice(BLOCKS) if depth else "", formula]
    return re.sub(r"[~X]|N(?![O])", fill, " ".join(pieces))


def test_pdflatex_typesets_the_same_formulas(read, tmp_path):
    rng, numbers = random.Random(3), count(1)
    body = "\n\n".join(random_tex(rng, numbers, 3) for _ in range(60))
    document = read(PREAMBLE + body + r"\end{document}", "a.tex")
    for command in ([program("pdflatex"), "-halt-on-error", "a.tex"], [program("pdftotext"), "-raw", "a.pdf"]):
        subprocess.run(command, cwd=tmp_path, capture_output=True, check=True)
    typeset = re.findall(r"(\d+)\s*=\s*(\d+)", (tmp_path / "a.txt").read_text())
    assert len(typeset) > 150
    assert [text.replace(" ", "") for text in texts(document)] == ["=".join(sides) for sides in typeset]
