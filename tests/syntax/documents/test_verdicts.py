"""What is not known, or not claimed, leads to no false verdict."""

import pytest

import symmnar


@pytest.mark.parametrize(
    ("name", "text", "verdicts"),
    [
        ("a.Rmd", "Let $n = 5$. Let $n = 20$. Then $n + 1 = 21$.", "given given proved"),
        ("a.Rmd", "Let $n = 5$. Let $n = `r n`$. Then $n + 1 = 21$.", "given unchecked unchecked"),
        ("a.Rmd", "Let $n = 5$. Let $n =$ `r n`. Then $n + 1 = 21$.", "given given unchecked"),
        ("a.Rmd", "$1 + 1 = 3 = `r a` = `r a`$", "wrong unchecked unchecked"),
        ("a.tex", r"\ifpdf Let $n = 2$. \else Let $n = 3$. \fi Then $n + 1 = 3$.", "given given unchecked"),
        ("a.tex", r"\begin{choices}\choice $1 = 2$ \CorrectChoice $1 = 3$\end{choices}", "given wrong"),
    ],
)
def test_the_verdicts(read, name, text, verdicts):
    assert [step.verdict for step in symmnar.check(read(text, name).file).steps] == verdicts.split()
