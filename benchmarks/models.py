"""Reading a long model, beside one a tenth of its length; and `describe` and `sweep`."""

import time

from symmnar.missing.describe.describing import describe
from symmnar.missing.sweep.result import read_ranges
from symmnar.missing.sweep.sweeping import sweep
from symmnar.model import read_model
from symmnar.syntax.notation import parse_expression

TRIAL = """A ~ Bernoulli(0.5)
R ~ Bernoulli(0.8 - 0.2 A)
Y | R=1 ~ Bernoulli(0.4 + 0.15 A)
Y | R=0 ~ tilt(like(R=1), delta A)
observe Y if R = 1"""


def dropout(visits):
    return f"""Y1 ~ Bernoulli(p)
R1 = 1
for t in 2..{visits}:
    Y[t] ~ Bernoulli(expit(a + b Y[t-1]))
    R[t] ~ Bernoulli(R[t-1] expit(c + d Y[t]))
    observe Y[t] if R[t] = 1"""


def seconds(work, *arguments):
    started = time.process_time()
    work(*arguments)
    return time.process_time() - started


def main():
    trial = read_model(TRIAL)
    question = parse_expression("E[Y | A=1] - E[Y | A=0]"), read_ranges(trial, "delta=-5:0"), parse_expression("0")
    rows = {
        "read 1,000 variables": seconds(read_model, dropout(500)),
        "read 10,000 variables": seconds(read_model, dropout(5000)),
        "describe a two-arm trial": seconds(describe, trial),
        "describe 6 visits with dropout": seconds(describe, read_model(dropout(6))),
        "sweep a tilt to its tipping point": seconds(sweep, trial, *question),
    }
    print("| job | CPU seconds |\n|---|---|")
    for job, taken in rows.items():
        print(f"| {job} | {taken:.2f} |")


if __name__ == "__main__":
    main()
