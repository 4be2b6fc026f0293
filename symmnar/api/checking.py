"""Checking documents, several at a time."""

import os
import threading
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property

from symmnar import limits
from symmnar.api.model import Model, Settings, load
from symmnar.checker import CheckedFormula, check_document
from symmnar.documents import Document, read_documents
from symmnar.files import PathLike
from symmnar.model import read_settings
from symmnar.model.description import NO_MODEL
from symmnar.notation.tree import Node
from symmnar.source import Formula, ModelBlock
from symmnar.verdict import Step, Verdict

Progress = Callable[[int, int], None]  # told how many formulas are done, and of how many

_FORMULAS_WORTH_A_WORKER = 20


@dataclass(frozen=True, repr=False)
class CheckResult:
    documents: Sequence[tuple[Document, Sequence[CheckedFormula]]]

    @cached_property
    def steps(self) -> list[Step]:
        """Every link, in reading order."""
        return [step for _, formulas in self.documents for formula in formulas for step in formula.steps]

    @property
    def summary(self) -> dict[str, int]:
        counts = Counter(step.verdict for step in self.steps)
        return {verdict.value: counts[verdict] for verdict in Verdict}

    @property
    def warnings(self) -> list[str]:
        """What was not read, such as an `\\input` of a missing file."""
        return [warning for document, _ in self.documents for warning in document.warnings]

    def failures(self, *, strict: bool = False) -> list[Step]:
        return [step for step in self.steps if step.fails(strict=strict)]

    def to_json(self) -> dict[str, object]:
        return {"steps": [step.to_json() for step in self.steps], "summary": self.summary, "warnings": self.warnings}

    def __repr__(self) -> str:
        return ", ".join(f"{count} {verdict}" for verdict, count in self.summary.items() if count) or "no links found"


def check(
    paths: PathLike | Iterable[PathLike],
    *,
    model: Model | PathLike | None = None,
    at: Settings = (),
    time_limit: float = limits.LINK_SECONDS,
    progress: Progress | None = None,
) -> CheckResult:
    """Give a verdict on every link of some files or folders. `model` governs the documents that state none."""
    documents = read_documents([paths] if isinstance(paths, str | os.PathLike) else paths)
    fallback = None if model is None else (model if isinstance(model, Model) else load(model)).description
    settings: Mapping[str, Node] = read_settings(NO_MODEL, at)
    counter = _Counter(sum(isinstance(part, Formula) for document in documents for part in document.parts), progress)

    def check_one(document: Document) -> list[CheckedFormula]:
        has_own = any(isinstance(part, ModelBlock) for part in document.parts)
        given = None if has_own else fallback
        return check_document(document.items, model=given, at=settings, time_limit=time_limit, progress=counter.advance)

    threads = min(_cores(), len(documents), 1 + counter.total // _FORMULAS_WORTH_A_WORKER)
    if threads <= 1:
        return CheckResult([(document, check_one(document)) for document in documents])
    pool = ThreadPoolExecutor(threads)
    try:
        return CheckResult(list(zip(documents, pool.map(check_one, documents), strict=True)))
    finally:
        counter.cancelled = True
        pool.shutdown(wait=False, cancel_futures=True)


class _Counter:
    """Counts the formulas that threads finish, and stops those threads once their results are not wanted."""

    def __init__(self, total: int, progress: Progress | None) -> None:
        self.total, self.done, self.cancelled = total, 0, False
        self._progress, self._lock = progress, threading.Lock()

    def advance(self) -> None:
        if self.cancelled:
            raise CancelledError
        with self._lock:
            self.done += 1
            if self._progress:
                self._progress(self.done, self.total)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
