"""Identification on named models and on random graphs, beside the Groebner basis of the same equations in SymPy.

Run from the root of the project. An argument sets the number of random graphs of each size.
"""

import multiprocessing
import random
import statistics
import sys
import time
from collections import Counter
from pathlib import Path

import sympy

from symmnar import Model
from symmnar.missing.identification.observables import record_queries
from symmnar.missing.identification.verdicts import identify
from symmnar.routes import exact

sys.path.insert(0, str(Path(__file__).parent.parent))
from tests.missing.identification.graphs import random_graph, random_values

BASELINE_SECONDS = 3
GRAPH_SECONDS = 20
ONE = "observe Y if R = 1"
TWO = "observe Y1 if R1 = 1; observe Y2 if R2 = 1"


def monotone(visits):
    lines = ["Y1 ~ any", "R2 | Y1 ~ any"]
    for t in range(2, visits + 1):
        past = ", ".join(f"Y{s}" for s in range(1, t))
        lines += [f"Y{t} | {past} ~ any", f"observe Y{t} if R{t} = 1"]
        lines += [f"R{t} | {past}, R{t - 1}=1 ~ any", f"R{t} | R{t - 1}=0 ~ Bernoulli(0)"] if t > 2 else []
    return "; ".join(lines), f"P(Y{visits}=1)"


MODELS = {
    "self-censoring": (f"Y ~ any; R | Y ~ any; {ONE}", "P(Y=1)"),
    "MAR given a covariate": (f"X ~ any; Y | X ~ any; R | X ~ any; {ONE}", "P(Y=1)"),
    "monotone dropout, 3 visits": monotone(3),
    "monotone dropout, 6 visits": monotone(6),
    "shadow variable": (f"(Y, Z) ~ any; R | Y ~ any; {ONE}", "P(Y=1)"),
    "block-parallel": (f"(Y1, Y2) ~ any; R1 | Y2 ~ any; R2 | Y1 ~ any; {TWO}", "P(Y1=1)"),
    "permutation": (f"(Y1, Y2) ~ any; R1 | Y2 ~ any; R2 | Y1, R1=1 ~ any; R2 | R1=0 ~ any; {TWO}", "P(Y1=1)"),
    "no self-censoring": (f"(Y1, Y2, R1, R2) ~ any; R1 indep Y1 | Y2, R2; R2 indep Y2 | Y1, R1; {TWO}", "P(Y1=1)"),
    "colluder": (f"Y1 ~ any; Y2 ~ any; R1 ~ any; R2 | Y1, R1 ~ any; {TWO}", "P(R2=1 | Y1=1, R1=0)"),
    "criss-cross": (f"(Y1, Y2) ~ any; R1 | Y2 ~ any; R2 | Y1, R1 ~ any; {TWO}", "P(Y1=1, Y2=1)"),
    "latent common cause": (f"U ~ any; Y | U ~ any; R | U ~ any; latent U; {ONE}", "P(Y=1)"),
    "normal pattern mixture": (f"R ~ any; Y | R=1 ~ Normal(m, v); Y | R=0 ~ Normal(m + d, v); {ONE}", "E[Y]"),
}


def read(text):
    return Model(text.replace("; ", "\n"))


def timed(model, target, seconds=None):
    started = time.process_time()
    found = identify(model.description, model.parse(target), seconds=seconds)
    return found, time.process_time() - started


def groebner_seconds(description):
    """Only to eliminate the parameters from the equations of the records: no verdict, witness or bound."""
    values = [exact.evaluate(description, query) for query in record_queries(description)]
    records = sympy.symbols(f"o:{len(values)}")
    unknowns = sorted(set().union(*(value.free_symbols for value in values)), key=str)
    started = time.process_time()
    sympy.groebner([value - o for value, o in zip(values, records, strict=True)], *unknowns, *records, order="lex")
    return time.process_time() - started


def baseline(model, is_finite):
    if not is_finite:
        return ""
    with multiprocessing.Pool(1) as pool:
        try:
            return f"{pool.apply_async(groebner_seconds, [model.description]).get(BASELINE_SECONDS):.2f}"
        except multiprocessing.TimeoutError:
            return f"over {BASELINE_SECONDS}"


def graphs(size, count, with_facts):
    verdicts, times = Counter(), []
    for seed in range(count):
        graph = random_graph(rng := random.Random(seed), size)
        model = Model(graph.text(random_values(rng, graph) if with_facts else None))
        found, seconds = timed(model, graph.target_text, GRAPH_SECONDS)
        verdicts.update([found.verdict.value, *(["bounded"] if found.bounds else [])])
        times.append(seconds)
    shares = " | ".join(str(verdicts[name]) for name in ("identified", "not identified", "bounded", "undecided"))
    return (
        f"| {size} | {'yes' if with_facts else 'no'} | {shares} | {statistics.median(times):.2f} | {max(times):.1f} |"
    )


def main(count=50):
    timed(read(f"Y ~ any; R ~ any; {ONE}"), "P(Y=1)")  # start-up
    print("| model | verdict | seconds | Groebner basis, seconds |\n|---|---|---|---|")
    for name, (text, target) in MODELS.items():
        found, seconds = timed(model := read(text), target)
        print(f"| {name} | {found.verdict} | {seconds:.2f} | {baseline(model, 'Normal' not in text)} |", flush=True)
    print("\n| variables | facts | identified | not identified | with bounds | undecided | median seconds | longest |")
    print("|---|---|---|---|---|---|---|---|")
    for size in (2, 3):
        for with_facts in (False, True):
            print(graphs(size, count, with_facts), flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
