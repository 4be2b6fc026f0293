"""Where batches run. A pool yields the position and the result of each as it finishes."""

import hashlib
import pickle
import time
import warnings
from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from functools import cache
from importlib import import_module
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

from symmnar import worker
from symmnar.errors import InputError, LimitError, SymmnarWarning

REPLICATES = "symmnar.estimate.study.replicates"
_CONNECT_SECONDS, _WORKER_SECONDS = 10, 60

Finished = Generator[tuple[int, Any], None, None]


def on_cores(batches: Sequence[tuple[Any, ...]], jobs: int) -> Finished:
    """Each thread only waits on a worker process of its own."""
    with ThreadPoolExecutor(jobs) as threads:
        futures = {threads.submit(_run, batch): at for at, batch in enumerate(batches)}
        try:
            for future in as_completed(futures):
                yield futures[future], future.result()
        except BaseException:
            threads.shutdown(wait=False, cancel_futures=True)
            worker.stop()
            raise


def _run(batch: tuple[Any, ...]) -> Any:
    with suppress(LimitError):  # a worker that died is replaced, and the same streams give the same batch
        return worker.run(f"{REPLICATES}:run_batch", *batch, seconds=None)
    return worker.run(f"{REPLICATES}:run_batch", *batch, seconds=None)


def on_cluster(batches: Sequence[tuple[Any, ...]], address: str) -> Finished:
    """Dask gives the batches of a lost worker to the others."""
    try:
        dask = import_module("distributed")
    except ImportError:
        raise InputError("--cluster needs Dask: pip install 'symmnar[cluster]'") from None
    try:
        dask.comm.resolve_address(address)  # a Client that is given a malformed one does not close cleanly
        client = dask.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from None
    with client:
        try:
            yield from _on_workers(client, batches, address)
        except (OSError, dask.KilledWorker, dask.CancelledError) as error:
            raise LimitError(f"the cluster at {address} failed: {error}") from None


def _on_workers(client: Any, batches: Sequence[tuple[Any, ...]], address: str) -> Finished:
    try:
        there = client.run_on_scheduler(_release)
    except (ImportError, AttributeError) as error:
        there = error
    _check_release(f"the scheduler {address}", there)
    known: set[str] = set()
    _await_worker(client, address, known)
    finished: SimpleQueue[Any] = SimpleQueue()
    futures = {client.submit(_run_there, (_release(), pickle.dumps(x)), pure=False): at for at, x in enumerate(batches)}
    for future in futures:
        future.add_done_callback(finished.put)
    while futures:
        try:
            future = finished.get(timeout=1)
        except Empty:
            _await_worker(client, address, known)
            continue
        if future.status != "finished":
            _await_worker(client, address, known)  # one that has just joined may be the cause
        yield futures.pop(future), future.result()


def _await_worker(client: Any, address: str, known: set[str]) -> None:
    """Return once there is one. Those that are not yet `known` have their release checked."""
    deadline = None
    while not (workers := set(client.nthreads())):
        if deadline is None:
            deadline = time.monotonic() + _WORKER_SECONDS
            message = f"the cluster at {address} has no worker; waiting {_WORKER_SECONDS} s for one"
            warnings.warn(message, SymmnarWarning, stacklevel=1)
        if time.monotonic() > deadline:
            raise LimitError(f"the cluster at {address} has no worker; start one with: dask worker {address}")
        time.sleep(0.2)
    if new := sorted(workers - known):
        for name, there in client.run(_release, workers=new, on_error="return").items():
            if not isinstance(there, OSError):  # it has left again
                _check_release(f"the worker {name}", there)
        known.update(new)


def _check_release(machine: str, there: object) -> None:
    if there != _release():
        found = f"the build {there} of symmnar" if isinstance(there, str) else "no symmnar, or an older version"
        raise InputError(f"{machine} has {found}, but this is {_release()}; install the same version, and restart it")


@cache
def _release() -> str:
    """A digest of the source, since checkouts of one version can give other replicates."""
    package, digest = Path(__file__).parents[2], hashlib.sha256()
    for file in sorted((file for file in package.rglob("*") if file.suffix in (".py", ".lark")), key=Path.as_posix):
        digest.update(file.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()[:8]


def _run_there(task: tuple[str, bytes]) -> Any:
    """A worker may be given a batch before it has been checked, so it opens none from another release."""
    release, batch = task
    if release != _release():
        raise InputError(
            f"a worker has the build {_release()} of symmnar, but this is {release}; install the same version"
        )
    return import_module(REPLICATES).run_batch(*pickle.loads(batch))
