"""Arithmetic as a graph in which equal steps are one step, and the tape that runs a part of it on arrays."""

import operator
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from enum import IntFlag
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from symmnar.estimate.numerics.functions import FUNCTIONS

Array = NDArray[Any]
Step = int  # a position in a graph


class Varies(IntFlag):
    """What the value of a step depends on."""

    NOTHING = 0
    PARAMETERS = 1
    ROWS = 2
    NODES = 4  # of a quadrature rule


class Operation(NamedTuple):
    """`kind` is a key of OPERATIONS, or "number" or "input", which have a `label` in place of arguments."""

    kind: Any
    arguments: tuple[Step, ...] = ()
    label: Any = None


def _total(weights: Array, values: Array) -> Array:
    is_matrix = weights.ndim == np.ndim(values) == 2 and len(values) > 1
    total: Array = weights[:, 0] @ values if is_matrix else (weights * values).sum(axis=0)
    return total


def _unless(has_failed: Array) -> Array:
    """A rule that has missed the mass gives no value, or two levels could agree on a wrong one."""
    return np.where(has_failed, np.nan, 0.0)


NOT_DIFFERENTIATED = frozenset({"larger", "largest", "tail check", "peak check"})
OPERATIONS: Mapping[Any, Callable[..., Any]] = {
    "add": operator.add,
    "multiply": operator.mul,
    "power": operator.pow,
    "gate": lambda is_open, value: np.where(is_open, value, 0.0),  # zero times anything, even what has no value
    "total": _total,
    "larger": np.maximum,  # this and the next are only ever taken out of a sum and put back
    "largest": lambda weights, values: np.fmax.reduce(0 * weights + values),
    "tail check": lambda weights, values: _unless((terms := np.abs(weights * values))[-1] > 1e-3 * terms.sum(axis=0)),
    "peak check": lambda weights, values: _unless((terms := np.abs(weights * values)).max(0) > 0.7 * terms.sum(axis=0)),
    **FUNCTIONS,
}


class Graph:
    def __init__(self) -> None:
        self.operations: list[Operation] = []
        self.varies: list[int] = []
        self._steps: dict[Operation, Step] = {}
        self.zero, self.one = self.number(0), self.number(1)

    def _step(self, operation: Operation, varies: int) -> Step:
        step = self._steps.setdefault(operation, len(self.operations))
        if step == len(self.operations):
            self.operations.append(operation)
            self.varies.append(int(varies))
        return step

    def number(self, value: float) -> Step:
        return self._step(Operation("number", label=np.float64(value)), Varies.NOTHING)

    def input(self, label: Hashable, varies: Varies) -> Step:
        return self._step(Operation("input", label=label), varies)

    def apply(self, kind: Any, *arguments: Step) -> Step:
        varies = 0
        for argument in arguments:
            varies |= self.varies[argument]
        if varies:
            return self._step(Operation(kind, arguments), varies)
        with np.errstate(all="ignore"):
            return self.number(OPERATIONS[kind](*(self.operations[argument].label for argument in arguments)))

    def add(self, *terms: Step) -> Step:
        return self._combined("add", terms, self.zero)

    def multiply(self, *factors: Step) -> Step:
        return self.zero if self.zero in factors else self._combined("multiply", factors, self.one)

    def negative(self, step: Step) -> Step:
        return self.multiply(self.number(-1), step)

    def power(self, base: Step, exponent: float) -> Step:
        if exponent in (0, 1):
            return base if exponent else self.one
        return self.apply("power", base, self.number(exponent))

    def _combined(self, kind: str, steps: Iterable[Step], neutral: Step) -> Step:
        """Steps that vary alike are joined first, so that as little as possible is done row by row, or node by node."""
        groups: dict[int, list[Step]] = {}
        for step in steps:
            if step != neutral:
                groups.setdefault(self.varies[step], []).append(step)
        result = neutral
        for _, group in sorted(groups.items()):
            while len(group) > 1:  # in pairs, which keeps the graph shallow
                pairs = zip(group[::2], group[1::2], strict=False)
                group = [*(self.apply(kind, *pair) for pair in pairs), *group[len(group) // 2 * 2 :]]
            result = group[0] if result == neutral else self.apply(kind, result, group[0])
        return result

    def leading_to(self, ends: Iterable[Step], stop: Callable[[Step], bool] = lambda _: False) -> list[Step]:
        """The steps that some ends need, arguments first. The order owes nothing to what else the graph holds."""
        order: dict[Step, None] = {}
        pending = [(end, False) for end in reversed(list(ends))]
        while pending:
            step, is_ready = pending.pop()
            if is_ready or stop(step):
                order[step] = None
            elif step not in order:
                pending.append((step, True))
                pending += [(argument, False) for argument in reversed(self.operations[step].arguments)]
        return list(order)

    def labels(self, ends: Iterable[Step], varies: Varies) -> list[Any]:
        """The inputs of one kind that some ends need."""
        steps = (step for step in self.leading_to(ends) if self.varies[step] == varies)
        return [self.operations[step].label for step in steps if self.operations[step].kind == "input"]


class Tape:
    """Computes `outputs` from the values of some `given` steps, and from the other inputs by their labels."""

    def __init__(self, graph: Graph, outputs: Sequence[Step], given: Sequence[Step] = ()) -> None:
        order = dict.fromkeys([*given, *graph.leading_to(outputs, set(given).__contains__)])
        slot = {step: position for position, step in enumerate(order)}
        rest = [(slot[step], graph.operations[step]) for step in list(order)[len(given) :]]
        self._blank = [None] * len(given) + [item.label for _, item in rest]
        self._inputs = [(at, item.label) for at, item in rest if item.kind == "input"]
        self._outputs = [slot[step] for step in outputs]
        self._code = [
            (at, OPERATIONS[item.kind], [slot[step] for step in item.arguments]) for at, item in rest if item.arguments
        ]

    def run(self, inputs: Mapping[Any, Any], given: Sequence[Any] | Array = ()) -> list[Any]:
        values: list[Any] = self._blank.copy()
        values[: len(given)] = given
        for at, label in self._inputs:
            values[at] = inputs[label]
        for at, function, arguments in self._code:
            if len(arguments) == 2:
                values[at] = function(values[arguments[0]], values[arguments[1]])
            else:
                values[at] = function(*[values[argument] for argument in arguments])
        return [values[at] for at in self._outputs]
