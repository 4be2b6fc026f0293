"""The steps that depend on parameters alone: their values, their gradients, and any weighted sum of their Hessians.

The chain rule runs a level of the graph at a time, so a covariance matrix with fifty entries costs little more than
one with three.
"""

from collections.abc import Sequence

import numpy as np

from symmnar.estimate.numerics.derivatives import derivatives, partial
from symmnar.estimate.numerics.graph import Array, Graph, Step, Tape


class Chain:
    def __init__(self, graph: Graph, inputs: Sequence[Step], outputs: Sequence[Step]) -> None:
        steps = list(dict.fromkeys([*inputs, *graph.leading_to(outputs)]))
        slot = {step: position for position, step in enumerate(steps)}
        level = dict.fromkeys(steps, 0)
        edges, bends = [], []  # (step, argument, first partial), and (step, argument, argument, second partial)
        for step in steps:
            arguments = graph.operations[step].arguments
            moving = [argument for argument in dict.fromkeys(arguments) if graph.varies[argument]]
            for argument in moving:
                level[step] = max(level[step], level[argument] + 1)
                slope = graph.add(*(partial(graph, step, at) for at, item in enumerate(arguments) if item == argument))
                edges.append((step, argument, slope))
                seconds = ((other, derivatives(graph, [slope], other, moving)[0]) for other in moving)
                bends += [(step, argument, other, second) for other, second in seconds if second != graph.zero]
        edges.sort(key=lambda edge: level[edge[0]])
        self.size, self.count = len(steps), len(inputs)
        self.outputs = np.array([slot[step] for step in outputs], dtype=int)
        self.bends = np.array([[slot[step] for step in bend[:3]] for bend in bends], dtype=int).reshape(-1, 3).T
        self.levels = _levels([(level[step], slot[step], slot[argument]) for step, argument, _ in edges])
        self._values = Tape(graph, outputs, inputs)
        self._all = Tape(graph, [*outputs, *(edge[-1] for edge in edges), *(bend[-1] for bend in bends)], inputs)
        self._cuts = len(outputs), len(outputs) + len(edges)

    def values(self, x: Array) -> Array:
        return np.array(self._values.run({}, x), dtype=float)

    def at(self, x: Array) -> "Linearised":
        numbers, (first, second) = np.array(self._all.run({}, x), dtype=float), self._cuts
        return Linearised(self, numbers[:first], numbers[first:second], numbers[second:])


class Linearised:
    """A chain at one point. `jacobian` has a row for each output."""

    def __init__(self, chain: Chain, values: Array, slopes: Array, bends: Array) -> None:
        self.values, self._chain, self._slopes, self._bends = values, chain, slopes, bends
        self._gradients = gradients = np.eye(chain.size, chain.count)
        for span, _, arguments, starts, steps in chain.levels:
            gradients[steps] = np.add.reduceat(slopes[span, None] * gradients[arguments], starts)
        self.jacobian = gradients[chain.outputs]

    def curvature(self, weights: Array) -> Array:
        """The Hessian of the weighted sum of the outputs."""
        chain = self._chain
        if not len(self._bends):
            return np.zeros((chain.count, chain.count))
        influence = np.bincount(chain.outputs, weights, chain.size)
        for span, owners, arguments, _, _ in reversed(chain.levels[1:]):
            influence += np.bincount(arguments, influence[owners] * self._slopes[span], chain.size)
        steps, left, right = chain.bends
        hessian: Array = (self._gradients[left].T * (influence[steps] * self._bends)) @ self._gradients[right]
        return hessian


def _levels(edges: list[tuple[int, int, int]]) -> list[tuple[slice, Array, Array, Array, Array]]:
    """For each level: its span of edges, their steps and arguments, where each step's edges start, and those steps."""
    levels, owners, arguments = np.array(edges, dtype=int).reshape(-1, 3).T
    found = []
    for level in np.unique(levels):
        span = slice(*np.searchsorted(levels, [level, level + 1]))
        starts = np.flatnonzero(np.diff(owners[span], prepend=-1))
        found.append((span, owners[span], arguments[span], starts, owners[span][starts]))
    return found
