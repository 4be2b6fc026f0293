"""The time to judge a step that holds for every law, beside the time to read its formula."""

from collections.abc import Callable
from functools import partial
from time import process_time

from symmnar.checker.general.judging import judge_general
from symmnar.model import read_model, scope
from symmnar.reading.claim import Claim
from symmnar.reading.link import Link
from symmnar.syntax.notation.chains import parse_formula

MAR = "random X, Y, R\nR in {0, 1}\nR indep Y | X"
STEPS = (
    ("a setting", "", "P(A) = 0.3"),
    ("Bayes' rule", "", "P(A | B) = P(B | A) P(A) / P(B)"),
    ("total variance", "", "Var(Y) = E[Var(Y | X)] + Var(E[Y | X])"),
    ("weighting", MAR, "E[R Y / P(R=1 | X)] = E[Y]"),
    ("a hidden independence", "", "P(Y=1 | X, R=1) = P(Y=1 | X)"),
    ("a botched rule", "", "P(A | B) = P(B | A) P(B) / P(A)"),
)


def milliseconds(job: Callable[[], object], repeats: int = 5) -> float:
    job()
    start = process_time()
    for _ in range(repeats):
        job()
    return 1000 * (process_time() - start) / repeats


def main() -> None:
    print("| step | verdict | reading, ms | judging, ms |\n|---|---|---|---|")
    for name, text, formula in STEPS:
        model = read_model(text)
        read = partial(parse_formula, formula, scope(model, document=True))
        (chain,) = read()
        left, right = chain.members
        judge = partial(judge_general, Claim(model, left.tree, "=", right.tree, Link(left, *chain.relations, right)))
        finding = judge()
        print(
            f"| {name} | {finding.verdict if finding else ''} | {milliseconds(read):.2f} | {milliseconds(judge):.2f} |"
        )


if __name__ == "__main__":
    main()
