"""Worked solutions: the steps of a textbook, each passed by the checker. SymPy loads only with `derive.solving`."""

from symmnar.derive.solution import Solution, ValueTable, Words, WorkedChain, WorkedPassage

__all__ = ["Solution", "ValueTable", "Words", "WorkedChain", "WorkedPassage"]
