"""Fits beside hand-written SciPy, the time and memory of large tables, and a study's throughput on two workers."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import optimize, special

import symmnar
from symmnar.estimate.data.reading import read_records
from symmnar.estimate.fitting.fitter import Fitter

TRIAL = Path(__file__).parent.parent / "derivations" / "trial"
PEAK_MEMORY = """
import resource, sys
from symmnar.cli import main
main(sys.argv[1:])
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3), file=sys.stderr)
"""


def trial(size: int, seed: int) -> pd.DataFrame:
    random = np.random.default_rng(seed)
    arm, baseline, noise = random.integers(0, 2, size), random.normal(0, 2, size), random.normal(0, 2, size)
    stays = random.random(size) < special.expit(0.5 + arm + noise)
    return pd.DataFrame({"A": arm, "Y0": baseline, "Y1": np.where(stays, 10 + 2 * arm + baseline / 2 + noise, np.nan)})


def by_hand(frame: pd.DataFrame) -> float:
    """The selection model by BFGS, with 27 Gauss-Hermite nodes as ours has, and from the same start."""
    design, y = np.column_stack([np.ones(len(frame)), frame.A, frame.Y0]), frame.Y1.to_numpy()
    seen, gone, y = design[~np.isnan(y)], design[np.isnan(y)], y[~np.isnan(y)]
    nodes, weights = np.polynomial.hermite_e.hermegauss(27)

    def loss(x: np.ndarray) -> float:
        sd = np.exp(x[3])
        stayed = -(((y - seen @ x[:3]) / sd) ** 2) / 2 - x[3] + special.log_expit(seen @ x[4:7] + x[7] * y)
        left = special.expit(-(gone @ (x[4:7] + x[7] * x[:3]))[:, None] - x[7] * sd * nodes) @ weights
        return float(len(frame) * np.log(2 * np.pi) / 2 - stayed.sum() - np.log(left).sum())

    start = np.array([y.mean(), 0, 0, np.log(y.std()), 0, 0, 0, 0])
    with np.errstate(all="ignore"):
        return -float(optimize.minimize(loss, start, method="BFGS").fun)


def timed(job: Callable[[], object]) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def one_start() -> None:
    model, frames = symmnar.load(TRIAL / "selection.model"), [trial(500, seed) for seed in range(30)]
    fitter = Fitter(model.description)
    records = [read_records(fitter.compiler, symmnar.Data(frame))[0] for frame in frames]
    derivation = timed(lambda: fitter.fit(records[0], starts=1))
    jobs: dict[str, Callable[[int], float]] = {
        "SciPy BFGS, by hand": lambda at: by_hand(frames[at]),
        "symmnar, one start": lambda at: fitter.fit(records[at], starts=1).loglik,
        "symmnar, ten starts": lambda at: fitter.fit(records[at]).loglik,
    }
    highest = [max(job(at) for job in jobs.values()) for at in range(len(frames))]
    print("| logistic selection, n = 500 | ms a fit | reaches the highest maximum |\n|---|---|---|")
    for name, job in jobs.items():
        seconds = [min(timed(lambda: job(at)) for _ in range(3)) for at in range(len(frames))]  # noqa: B023
        reached = sum(job(at) > best - 1e-3 for at, best in enumerate(highest))
        print(f"| {name} | {1000 * np.mean(seconds):.1f} | {reached} of {len(frames)} |")
    print(f"\nDeriving the likelihood, once for each model, takes {derivation:.2f} s.")


def large_tables(folder: Path) -> None:
    print("\n| `symmnar fit`, logistic selection: rows | seconds | peak memory (MB) |\n|---|---|---|")
    for size in (250_000, 500_000, 1_000_000):
        trial(size, 1).to_csv(folder / "trial.csv", index=False)
        command = [sys.executable, "-c", PEAK_MEMORY, "fit", str(TRIAL / "selection.model"), str(folder / "trial.csv")]
        start = time.perf_counter()
        done = subprocess.run(command, capture_output=True, text=True, check=True)
        print(f"| {size:,} | {time.perf_counter() - start:.1f} | {float(done.stderr):.0f} |")


def throughput(folder: Path) -> None:
    replicates, study = 600, folder / "study.toml"
    study.write_text(
        f"generator = '{TRIAL.parent / 'trial.md'}#generator'\ntarget = 'E[Y1 | A=1] - E[Y1 | A=0]'\nn = 500\n"
        f"replicates = {replicates}\nseed = 1\nscenarios.gamma = 1\n"
        f"candidates.selection = '{TRIAL / 'selection.model'}'"
    )
    print("\n| `symmnar simulate`, start-up included: workers | replicates a second | ratio |\n|---|---|---|")
    rates = []
    for jobs in (1, 2):
        command = [sys.executable, "-m", "symmnar", "simulate", str(study), "--jobs", str(jobs)]
        rates.append(replicates / timed(lambda: subprocess.run(command, capture_output=True, check=True)))  # noqa: B023
        print(f"| {jobs} | {rates[-1]:.1f} | {rates[-1] / rates[0]:.2f} |")


def main() -> None:
    one_start()
    with tempfile.TemporaryDirectory() as folder:
        large_tables(Path(folder))
        throughput(Path(folder))


if __name__ == "__main__":
    main()
