"""The answer to one question about a model."""

import pickle
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any

from symmnar import worker
from symmnar.model import resolve
from symmnar.model.description import Description
from symmnar.notation import to_latex, to_plain
from symmnar.notation.tree import Node
from symmnar.verdict import Crosscheck, Quantity


@dataclass(frozen=True, repr=False)
class Evaluation:
    """An answer on which the exact and the numeric route agree."""

    question: Node
    quantity: Quantity
    crosscheck: Crosscheck
    parameters: tuple[str, ...]  # of the model, so that a misspelt variable shows
    _pickled: bytes = field(compare=False)  # SymPy is imported only if `exact` is asked for

    @cached_property
    def exact(self) -> Any:
        """A SymPy expression, in plain symbols: `sympy.Symbol("p")` is its p."""
        return pickle.loads(self._pickled)

    @property
    def value(self) -> float | None:
        """None while parameters remain."""
        return self.quantity.value

    @property
    def latex(self) -> str:
        return self.quantity.latex

    def to_json(self) -> dict[str, object]:
        details = {"latex": self.latex, "crosscheck": asdict(self.crosscheck), "parameters": self.parameters}
        return self.quantity.to_json() | details

    def __repr__(self) -> str:
        return f"{to_plain(self.question)} = {self.quantity}"

    def _repr_latex_(self) -> str:
        return rf"$\displaystyle {to_latex(self.question)} = {self.latex}$"


def evaluate(
    description: Description, question: Node, settings: Mapping[str, Node], seconds: float | None
) -> Evaluation:
    worker.warm("symmnar.answer")
    return worker.run(_evaluate, description, question, settings, seconds=seconds)


def _evaluate(description: Description, question: Node, settings: Mapping[str, Node]) -> Evaluation:
    from sympy import Symbol

    from symmnar.answer import answer

    found = answer(description, resolve(description, question), settings)
    plain = found.exact.xreplace({symbol: Symbol(symbol.name) for symbol in found.exact.free_symbols})
    return Evaluation(question, found.quantity, found.crosscheck, description.parameters, pickle.dumps(plain))
