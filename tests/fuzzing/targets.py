"""What the fuzzers feed: each reader must return, or raise a SymmnarError. benchmarks/fuzz.py uses these too."""

import tempfile
from contextlib import suppress
from pathlib import Path

from symmnar.errors import SymmnarError
from symmnar.model import read_model
from symmnar.reading import passages
from symmnar.syntax.documents import read_document
from symmnar.syntax.notation import Lexicon, parse_statement, to_latex, to_plain
from symmnar.syntax.notation.chains import parse_formula
from symmnar.syntax.source import Formula

FORMULA_PARTS = r"""
x y Y R n p 0 1 2 10 0.5 1,000 1e3 . , ; : = < >= != ! ? + - * / ^ _ | ' % & ~ ( ) [ ] { } \{ \} \\ \, \quad P( E[ f(
Var( exp( \log \sqrt \frac \binom \sum \prod \int \lim dx \to \infty \mid \sim \perp \approx \in \pm \cdot \dots \bar
\hat \mathbf \left( \right) \left| \right| \right. \text{and} \text{kg} \text{ \choose \overset \underbrace \partial d
\begin{pmatrix} \end{pmatrix} \begin{cases} \end{cases} \begin{aligned} \pi \mu ² ₁ ½ √ ≤ x̄ N( z_{0.975} sum_ d/dx
""".split()
MODEL_PARTS = """
Y R X p 0 1 0.5 -1 2 ~ | = , ( ) [ ] { } : .. < + / ^ # any in if like shift tilt sd= Y[t] Y[t-1] low Normal( Bernoulli(
Binomial( Categorical({ Uniform( Gamma( P( observe latent covariate random known let indep
""".split()
MODEL_PARTS += ["\n", "for t in 1..3:\n  ", "Y ~ Bernoulli(p)\n", "X ~ Normal(0, 1)\n", "P(R=1 | Y=1) = ", "Y | R=0 ~ "]
DOCUMENT_PARTS = r"""
$ $$ \( \) \[ \] ` ``` % { } [ ] # #1 \ \\ | > - 1+1=2 x \begin{align} \end{align} \begin{verbatim} \verb \newcommand
\def \a \b \let \input{ \iffalse \fi \begin{document} \newenvironment <!-- --> --- \newcommand{\a}[1]{#1#1\a}
""".split()
DOCUMENT_PARTS += ["\n", "\n\n", "    ", "```model\n", "% \\begin{model}\n", "symmnar: skip", "% symmnar: solution\n"]


def formula(text):
    trees = [
        tree
        for chain in parse_formula(text, Lexicon(document=True))
        for m in chain.members
        for tree in m.trees.values()
    ]
    with suppress(SymmnarError):
        trees.append(parse_statement(text))
    return [(to_plain(tree), to_latex(tree)) for tree in trees]


def model(text):
    with suppress(SymmnarError):
        return read_model(text)
    return None


def document(text):
    found = []
    with tempfile.TemporaryDirectory() as folder:
        for suffix in (".md", ".tex", ".txt"):
            path = Path(folder, "notes" + suffix)
            path.write_bytes(text.encode("utf-8", "replace"))
            with suppress(SymmnarError):
                formulas = [item for item in read_document(path).items if isinstance(item, Formula)]
                found += passages(formulas, Lexicon(document=True))
    return found


TARGETS = {"formula": (formula, FORMULA_PARTS), "model": (model, MODEL_PARTS), "document": (document, DOCUMENT_PARTS)}
