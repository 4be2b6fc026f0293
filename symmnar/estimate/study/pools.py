"""Where batches run. A pool yields the position and the result of each as it finishes."""

from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from importlib import import_module
from typing import Any

from symmnar import worker
from symmnar.errors import InputError, LimitError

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
            client.wait_for_workers(1, timeout=_WORKER_SECONDS)
            futures = {client.submit(_run_there, batch, pure=False): at for at, batch in enumerate(batches)}
            for future, result in dask.as_completed(futures, loop=client.loop, with_results=True):
                yield futures[future], future.result() if future.cancelled() else result
        except (OSError, ImportError, dask.KilledWorker, dask.CancelledError) as error:
            raise LimitError(f"the cluster at {address} failed: {error}") from None


def _run_there(batch: tuple[Any, ...]) -> Any:
    return import_module(REPLICATES).run_batch(*batch)
