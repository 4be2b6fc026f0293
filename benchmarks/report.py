"""A sheet of 20 questions to LaTeX, as a whole process, beside `python -c "import sympy"`."""

import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

GOAL = 5
RUNS = 5
SECTIONS = {
    "Y ~ Bernoulli(0.3)\nP(R=1 | Y=1) = 0.6\nP(R=1 | Y=0) = 0.9\nobserve Y if R = 1": [
        *("P(Y=1, R=1)", "P(Y=0, R=1)", "P(R=1)", "P(R=0)", "P(Y=1 | R=1)", "P(Y=1 | R=0)", "E[Y]", "Var(Y)"),
    ],
    "H ~ Bernoulli(0.25)\nY | H=0 ~ Normal(8, 4)\nY | H=1 ~ Normal(12, 4)": [
        *("E[Y]", "Var(Y)", "P(Y > 10 | H=0)", "P(Y > 10)", "f(Y=9)", "P(H=1 | Y=9)"),
    ],
    "(Y1, Y2) ~ Normal([1, 2], [[4, 1], [1, 9]])": [
        *("E[Y1 + Y2]", "Var(Y1 - Y2)", "Corr(Y1, Y2)", "E[Y2 | Y1=3]", "Var(Y2 | Y1=3)", "P(Y1 < 3)"),
    ],
}


def sheet() -> str:
    return "\n".join(
        f"```model\n{model}\n```\n" + "".join(f"1. Find ${question} = ?$\n" for question in questions)
        for model, questions in SECTIONS.items()
    )


def best_seconds(*arguments: str) -> float:
    times = []
    for _ in range(RUNS):
        start = time.perf_counter()
        subprocess.run([sys.executable, *arguments], check=True, capture_output=True)
        times.append(time.perf_counter() - start)
    return min(times)


def main() -> None:
    unit = best_seconds("-c", "import sympy")
    print("| job | seconds | in imports of SymPy | goal |\n|---|---|---|---|")
    print(f"| `import sympy` | {unit:.2f} | 1 | |")
    with TemporaryDirectory() as folder:
        source = Path(folder, "sheet.md")
        source.write_text(sheet(), encoding="utf-8")
        for suffix in (".tex", ".html", ".pdf"):
            seconds = best_seconds("-m", "symmnar", "report", str(source), "-o", str(source.with_suffix(suffix)))
            goal = f"under {GOAL}" if suffix == ".tex" else ""
            print(f"| 20 questions to `{suffix}` | {seconds:.2f} | {seconds / unit:.1f} | {goal} |")


if __name__ == "__main__":
    main()
