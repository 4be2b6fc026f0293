"""How long one line of search may run before another is tried. It counts processor time, so load changes nothing."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from symmnar.errors import Undecided

_DEADLINE = ContextVar("deadline", default=math.inf)


@contextmanager
def effort(seconds: float) -> Iterator[None]:
    token = _DEADLINE.set(min(_DEADLINE.get(), time.process_time() + seconds))
    try:
        yield
    finally:
        _DEADLINE.reset(token)


def check_effort() -> None:
    if time.process_time() > _DEADLINE.get():
        raise Undecided("the equations are too hard to solve in the time allowed")
