"""Studies, run: on local workers, stopped and resumed, and on a cluster that these tests start on 127.0.0.1."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import symmnar
from symmnar.errors import InputError, LimitError, SymmnarWarning
from symmnar.estimate.study import generator, pools, running
from symmnar.estimate.study.design import StudyModel
from symmnar.model.families import FAMILIES
from tests.estimate.studies import write_study

TRIAL = Path(__file__).parents[2] / "derivations" / "trial"
LONG = {"starts": "1", "replicates": "120", "candidates": '{ mcar = "mcar.model" }', "scenarios": "{ gamma = 0.4 }"}


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.fixture(scope="module")
def long_results(tmp_path_factory):
    return symmnar.simulate(write_study(tmp_path_factory.mktemp("long"), **LONG), jobs=1).results


def test_each_candidate_is_unbiased_only_where_it_is_true(tmp_path):
    study = symmnar.simulate(write_study(tmp_path), jobs=2, folder=tmp_path / "out")
    assert [(item.scenario["gamma"], item.candidate, item.truth) for item in study.results] == [
        (gamma, name, 0.4) for gamma in (0, 0.4) for name in ("mcar", "gap")
    ]
    mcar_if_true, _, mcar_if_false, gap_if_true = study.results
    for result, limit in ((mcar_if_true, 0), (mcar_if_false, 0.16 / 0.64 - 0.4), (gap_if_true, 0)):
        assert result.bias == pytest.approx(limit, abs=4 * result.bias_mcse)
    checks = {check.quantity: check for check in study.generator_checks if check.scenario == {"gamma": 0.4}}
    assert (checks["P(R=1 | Y=1)"].exact, checks["P(R=1)"].exact) == pytest.approx((0.4, 0.64))
    assert all(check.ok for check in study.generator_checks)
    assert len((tmp_path / "out" / "replicates.csv").read_text().splitlines()) == 1 + 2 * 2 * 25
    assert (tmp_path / "out" / "results.png").read_bytes().startswith(b"\x89PNG")
    alone = symmnar.simulate(write_study(tmp_path, scenarios="{ gamma = 0.4 }"), jobs=1)
    assert alone.results == study.results[2:]  # neither the workers nor the other scenarios matter


def test_failures_are_counted_and_unlike_likelihoods_are_not_ranked(tmp_path):
    candidates = '{ gap = "gap.model", ignorable = "ignorable.model" }'
    study = symmnar.simulate(write_study(tmp_path, replicates="4", scenarios="{ gamma = 0 }", candidates=candidates))
    unidentified, ignorable = study.results
    assert (unidentified.failures, unidentified.bias, ignorable.failed) == ({"target not identified": 4}, None, 0)
    assert (unidentified.aic_wins, ignorable.aic_wins, "AIC ranks only" in str(study)) == (None, None, True)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"scenarios": None}, "needs a value for gamma"),
        ({"scenarios": "{ gamma = 2 }"}, "gamma = 2 is not valid"),
        ({"candidates": '{ a = "other.model" }'}, "candidate a, the generator records no Z"),
    ],
)
def test_a_study_that_cannot_run_writes_nothing(tmp_path, changes, message):
    with pytest.raises(InputError, match=message):
        symmnar.simulate(write_study(tmp_path, **changes), jobs=1, folder=tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_the_check_of_the_generator_catches_a_planted_fault(monkeypatch):
    monkeypatch.setattr(
        running.worker, "run", lambda name, *args, seconds: getattr(generator, name.split(":")[1])(*args)
    )
    faulty = replace(FAMILIES["Normal"], draw=np.random.Generator.normal)  # which takes the variance for the SD
    monkeypatch.setitem(FAMILIES, "Normal", faulty)
    subject = StudyModel(symmnar.Model("Y ~ Normal(1, 4)").description, "E[Y]")
    assert {check.quantity: check.ok for check in running._generator_checks([subject], 1)} == {
        "E[Y]": True,
        "Var(Y)": False,
    }


def test_the_trial_has_the_bias_that_is_derived_for_it(tmp_path):
    text = (TRIAL / "study.toml").read_text().replace("200", "30").replace("[0, 0.5, 1]", "1") + "starts = 2\n"
    for name in ("../trial.md", "mar.model", "history.model", "selection.model"):
        text = text.replace(f'"{name}', f'"{TRIAL.as_posix()}/{name}')
    (tmp_path / "s.toml").write_text(text)
    mar, history, selection = symmnar.simulate(tmp_path / "s.toml", jobs=1).results
    assert mar.bias == pytest.approx(-0.3174, abs=3 * mar.bias_mcse)
    assert (history.bias, abs(selection.bias) < abs(mar.bias) / 2) == (pytest.approx(mar.bias, abs=1e-6), True)


@pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")
@pytest.mark.parametrize("how", ["SIGINT", "SIGKILL"])
def test_a_stopped_study_leaves_no_worker_and_resumes(tmp_path, long_results, how):
    psutil = pytest.importorskip("psutil")
    study, folder = write_study(tmp_path, **LONG | {"replicates": "5000"}), tmp_path / "out"
    command = [sys.executable, "-m", "symmnar", "simulate", str(study), "--jobs", "1", "-o", str(folder)]
    allow_interrupt = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731
    with subprocess.Popen(command, stderr=subprocess.PIPE, preexec_fn=allow_interrupt) as process:
        try:
            wait_for((folder / "replicates" / "1-21.json").exists)
            workers = psutil.Process(process.pid).children()
            process.send_signal(getattr(signal, how))
            assert process.communicate(timeout=60)[1] == b""
        finally:
            process.kill()
    assert workers
    wait_for(lambda: not any(item.is_running() and item.status() != "zombie" for item in workers))
    assert how == "SIGKILL" or not list(folder.rglob("*.part"))
    first = folder / "replicates" / "1-1.json"
    written = first.stat().st_mtime_ns
    assert symmnar.simulate(write_study(tmp_path, **LONG), jobs=1, folder=folder).results == long_results
    assert first.stat().st_mtime_ns == written


def test_a_cluster_that_loses_a_worker(tmp_path, long_results):
    distributed = pytest.importorskip("distributed")
    contact, local = tmp_path / "scheduler.json", ["--host", "127.0.0.1", "--no-dashboard"]
    local += ["--dashboard-address", "127.0.0.1:0"]
    with ExitStack() as stack:

        def start(*arguments):
            command = [sys.executable, "-m", "dask", *arguments, *local]
            process = stack.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL, cwd=tmp_path))
            stack.callback(process.kill)
            return process

        start("scheduler", "--port", "0", "--scheduler-file", str(contact))
        wait_for(lambda: contact.exists() and contact.read_text().rstrip().endswith("}"))
        address = json.loads(contact.read_text())["address"]
        victim, _ = (start("worker", address, "--nthreads", "1", "--no-nanny", "--local-directory", ".") for _ in "12")
        with distributed.Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
        study = symmnar.simulate(
            write_study(tmp_path, **LONG), cluster=address, progress=lambda done, total: done == 2 and victim.kill()
        )
        assert victim.wait(60) != 0
    assert [item.bias for item in study.results] == pytest.approx([item.bias for item in long_results], abs=1e-12)


@pytest.fixture
def empty_cluster():
    distributed = pytest.importorskip("distributed")
    options = {"host": "127.0.0.1", "protocol": "tcp://", "processes": False, "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=0, **options) as cluster:
        yield cluster


def test_a_cluster_with_no_worker(empty_cluster, monkeypatch):
    monkeypatch.setattr(pools, "_WORKER_SECONDS", 0)
    with pytest.warns(SymmnarWarning, match="has no worker; waiting"), pytest.raises(LimitError, match="dask worker"):
        next(pools.on_cluster([()], empty_cluster.scheduler_address))


def test_a_cluster_with_another_release(empty_cluster, monkeypatch):
    empty_cluster.scale(1)
    empty_cluster.wait_for_workers(1)
    monkeypatch.setattr("distributed.Client.run", lambda *_, workers, **__: dict.fromkeys(workers, "abc"))
    with pytest.raises(InputError, match=r"the worker tcp://127.0.0.1:\d+ has the build abc of symmnar, but this is"):
        next(pools.on_cluster([()], empty_cluster.scheduler_address))
    monkeypatch.setattr("distributed.Client.run_on_scheduler", lambda *_: "def")
    with pytest.raises(InputError, match=r"the scheduler .* has the build def of symmnar"):
        next(pools.on_cluster([()], empty_cluster.scheduler_address))


def test_a_worker_that_joins_late_opens_no_batch_of_another_release():
    with pytest.raises(InputError, match=r"but this is 0.0.9"):
        pools._run_there(("0.0.9", b""))


def test_a_malformed_cluster_address():
    pytest.importorskip("distributed")
    with pytest.raises(InputError, match="cannot reach a Dask scheduler"):
        next(pools.on_cluster([], "nonsense://127.0.0.1"))


def test_a_folder_of_format_1_is_extended_with_its_old_meaning(tmp_path):
    """The first release wrote the folder. Its second batch is taken away, and must come back the same."""
    shutil.copytree(Path(__file__).parent / "format-1", tmp_path, dirs_exist_ok=True)
    study, saved = tmp_path / "study.toml", tmp_path / "saved"
    second = saved / "replicates" / "1-11.json"
    old = json.loads(second.read_text())
    second.unlink()
    kept = {path: path.read_bytes() for path in saved.rglob("*.json")}
    found = symmnar.simulate(study, folder=saved, jobs=1)
    for (was,), (now,) in zip(old, json.loads(second.read_text()), strict=True):
        assert (now.pop("failure"), now) == (was.pop("failure"), pytest.approx(was))
    assert {path: path.read_bytes() for path in kept} == kept
    assert (found.interval, len(found.notes), "format 1" in found.notes[0]) == ("wald", 1, True)
    with pytest.raises(InputError, match="differs in: interval"):
        symmnar.simulate(study, folder=saved, interval="profile")
    fresh = symmnar.simulate(study, jobs=1)
    assert (fresh.interval, abs(fresh.results[0].bias) < 0.4, found.results[0].bias < -0.8) == ("profile", True, True)
    assert "write E[score | do(dose=1)]" in fresh.notes[0]
