"""Results that carry a SymPy value out of a worker. SymPy is imported here only if that value is asked for."""

import pickle
from functools import cached_property
from typing import Any

from symmnar.verdict import Quantity


class ExactResult:
    """For a dataclass with these two fields."""

    quantity: Quantity
    _packed: bytes

    @cached_property
    def exact(self) -> Any:
        """A SymPy expression, in plain symbols: `sympy.Symbol("p")` is its p."""
        return pickle.loads(self._packed)

    @property
    def value(self) -> float | None:
        """None while parameters remain."""
        return self.quantity.value


def packed(expression: Any) -> bytes:
    from sympy import Symbol

    return pickle.dumps(expression.xreplace({symbol: Symbol(symbol.name) for symbol in expression.free_symbols}))
