"""The precision and the time that one pass over a question may use."""

import threading
import time
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from mpmath.ctx_mp import MPContext

from symmnar.errors import Undecided

GUARD_BITS = 28


class OutOfTime(Undecided):
    """The pass has used up its time."""


@dataclass(frozen=True, slots=True)
class Work:
    goal: int  # the relative accuracy, in bits, at which sums and integrals stop
    deadline: float  # on this thread's processor clock, so that a busy machine gives the same answers

    @property
    def bits(self) -> int:
        return self.goal + GUARD_BITS

    def check_time(self) -> None:
        if time.thread_time() > self.deadline:
            raise OutOfTime("the numeric route ran out of time")

    def finer(self, extra: int) -> "Work":
        return replace(self, goal=self.goal + extra)

    def within(self, seconds: float) -> "Work":
        return replace(self, deadline=min(self.deadline, time.thread_time() + seconds))


def context(bits: int) -> Any:
    """A private mpmath context of at least this precision. Each thread has its own."""
    return _context(1 << max(bits - 1, 127).bit_length(), threading.get_ident())


@lru_cache(maxsize=64)
def _context(bits: int, thread: int) -> Any:
    made = MPContext()
    made.prec = bits
    return made
