"""Links to verdicts. The document is walked in the caller's process and each link is judged in a worker."""

from symmnar.checker.document import CheckedFormula, check_document

__all__ = ["CheckedFormula", "check_document"]
