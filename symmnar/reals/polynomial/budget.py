"""How long one line of search may run before another is tried. It counts processor time, so load changes nothing."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from symmnar.errors import Undecided

_DEADLINES = ContextVar("deadlines", default=(math.inf, math.inf))  # in processor time, and by the clock


@contextmanager
def time_budget(seconds: float = math.inf, *, elapsed: float = math.inf) -> Iterator[None]:
    work, clock = _DEADLINES.get()
    token = _DEADLINES.set((min(work, time.process_time() + seconds), min(clock, time.monotonic() + elapsed)))
    try:
        yield
    finally:
        _DEADLINES.reset(token)


def check_budget() -> None:
    work, clock = _DEADLINES.get()
    if time.monotonic() > clock:
        raise Undecided("the time limit was reached")
    if time.process_time() > work:
        raise Undecided("the equations are too hard to solve")
