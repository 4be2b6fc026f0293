"""Sends links to workers to be judged, on every core if a document is long.

A link's context depends on the rulings before it, so a document must be walked in order. Other threads walk its later
parts as if each were a document of its own. Where that gave a link just the context that it turns out to have, the
ruling is used; otherwise the link is judged again. The verdicts are therefore those of a single walk.
"""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import Self, TypeVar

from symmnar import worker
from symmnar.checker.ruling import Ruling
from symmnar.errors import LimitError
from symmnar.reading.link import Link
from symmnar.syntax.notation.tree import Binder, contains
from symmnar.verdict import Finding, Verdict

Part = TypeVar("Part")
Judge = Callable[[bytes, Link], Ruling]  # the bytes are the pickled model

_MODULE = "symmnar.checker.judge"
_FORMULAS_WORTH_A_WORKER = 300


class LinkScheduler:
    def __init__(self, seconds: float, formulas: int, *, hints: bool) -> None:
        self._seconds, self._hints = seconds, hints
        is_alone = threading.current_thread() is threading.main_thread()  # else other documents have the other cores
        self._workers = min(worker.cores(), 1 + formulas // _FORMULAS_WORTH_A_WORKER) if is_alone else 1
        if self._workers > 1:
            worker.warm(_MODULE, self._workers)
        self._ahead: dict[int, tuple[Link, Ruling]] = {}  # by the identity of the link's relation
        self._is_done = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._is_done = True

    def work_ahead(self, parts: Sequence[Part], walk: Callable[[Sequence[Part], Judge], Iterator[object]]) -> None:
        def run(start: int, stop: int) -> None:
            for _ in walk(parts[start:stop], self._judge_ahead):
                if self._is_done:
                    break

        cuts = [len(parts) * share // self._workers for share in range(1, self._workers + 1)]
        for span in pairwise(cuts):
            threading.Thread(target=run, args=span, daemon=True).start()

    def judge(self, model: bytes, link: Link) -> Ruling:
        guessed, ruling = self._ahead.pop(id(link.relation), (None, None))
        is_same = guessed and guessed.left is link.left and guessed.context == link.context
        return ruling if ruling and is_same else self._in_worker(model, link)

    def _judge_ahead(self, model: bytes, link: Link) -> Ruling:
        ruling = self._in_worker(model, link)
        self._ahead.setdefault(id(link.relation), (link, ruling))
        return ruling

    def _in_worker(self, model: bytes, link: Link) -> Ruling:
        if fault := link.left.fault or link.right.fault:
            return Ruling(Finding(Verdict.UNCHECKED, f"could not be read: {fault}"))
        try:
            ruling: Ruling = worker.run(f"{_MODULE}:judge", model, link, seconds=self._seconds)
        except LimitError as error:
            ruling = Ruling(Finding(Verdict.UNCHECKED, error.cause))
            has_operators = all(side.tree and contains(side.tree, Binder) for side in (link.left, link.right))
            return self._further("judge_by_linearity", model, link, ruling) if has_operators else ruling
        except RuntimeError as error:  # a fault of symmnar's own, which should cost this link only
            return Ruling(Finding(Verdict.UNCHECKED, f"internal error: {str(error).strip().splitlines()[-1]}"))
        if self._hints and ruling.verdict is Verdict.WRONG:
            return self._further("explain", model, link, ruling)
        is_open = ruling.verdict is Verdict.UNCHECKED or ruling.is_excused
        return self._further("seek_slip", model, link, ruling) if is_open else ruling

    def _further(self, function: str, model: bytes, link: Link, ruling: Ruling) -> Ruling:
        """A call of its own, so that a search which runs out of time cannot cost the ruling in hand."""
        with suppress(LimitError, RuntimeError):
            ruling = worker.run(f"{_MODULE}:{function}", model, link, ruling, seconds=self._seconds)
        return ruling
