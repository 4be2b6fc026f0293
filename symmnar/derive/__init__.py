"""Worked solutions: the steps of a textbook, each passed by the checker. SymPy loads only with `derive.solving`."""

from symmnar.derive.solution import Chain, Passage, Solution, ValueTable, Words

__all__ = ["Chain", "Passage", "Solution", "ValueTable", "Words"]
