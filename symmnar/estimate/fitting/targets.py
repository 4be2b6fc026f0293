"""A target as a function of the coordinates, with the covariates that it leaves open drawn from the rows."""

from dataclasses import replace

import numpy as np

from symmnar.errors import InputError, LimitError
from symmnar.estimate.data.gaps import covariates
from symmnar.estimate.data.records import Records, by_value, collapsed
from symmnar.estimate.likelihood.compiler import Compiler
from symmnar.estimate.numerics.graph import Array, Varies
from symmnar.estimate.numerics.quadrature import HIGHEST_LEVEL
from symmnar.estimate.numerics.sums import Rows, RowSum
from symmnar.model import open_names, resolve
from symmnar.model.terms import conjuncts, divide, multiply, square, subtract
from symmnar.syntax.notation import to_plain
from symmnar.syntax.notation.tree import (
    Call,
    Compare,
    Density,
    Indicator,
    Moment,
    Name,
    Node,
    Probability,
    Query,
    free_names,
    rewrite,
)


class TargetFunction:
    """Each query in it is a ratio of averages over rows, as if the covariates had their law in the data."""

    def __init__(self, compiler: Compiler, written: Node) -> None:
        self.compiler, self.description, self.written = compiler, compiler.description, written
        self._covariates = set(covariates(self.description))
        self._averaged: list[Node] = []
        node = resolve(self.description, written)
        self.is_probability = isinstance(node, Probability)
        self._outer = rewrite(node, self._over_rows)
        self._extra = [compiler.placeholder(at) for at in range(len(self._averaged))]
        self._sums: dict[object, RowSum] = {}
        for part in (self._outer, *self._averaged):
            point = {item.name: (item.values or ())[0] for item in compiler.coded_in(part)}
            if loose := {*compiler.compiled(part, point).columns, *point} - self._covariates:
                raise InputError(f"the target {to_plain(written)} must be one number, but leaves {min(loose)} open")

    def _is_open(self, node: Node) -> bool:
        return not self._covariates.isdisjoint(open_names(self.description, node))

    def _average(self, node: Node) -> Node:
        self._averaged.append(node)
        return self.compiler.placeholder(len(self._averaged) - 1)

    def _over_rows(self, node: Node) -> Node | None:
        if not isinstance(node, Query):
            return None
        if not self._is_open(node):
            return node
        if isinstance(node, Moment) and node.kind != "E":
            return rewrite(_in_means(node), self._over_rows)
        given = [part for item in node.given for part in conjuncts(item) if not self._is_covariate(part)]
        fixed = tuple(item for item in given if self._fixes_covariate(item))
        ranges = [item for item in given if item not in fixed and self._is_on_rows(item)]
        random = tuple(item for item in given if item not in fixed and item not in ranges)
        weight = multiply(*map(Indicator, ranges), *([Density(random, fixed)] if random else []))
        inner = replace(node, given=(*fixed, *random))
        mean = self._average(multiply(weight, inner))
        return divide(mean, self._average(weight)) if ranges or random else mean

    def _is_covariate(self, node: Node) -> bool:
        return isinstance(node, Name) and node.id in self._covariates

    def _is_on_rows(self, event: Node) -> bool:
        return free_names(event).isdisjoint(self.description.factor_of)

    def _fixes_covariate(self, event: Node) -> bool:
        if not isinstance(event, Compare) or event.sign != "=" or not self._is_on_rows(event):
            return False
        return self._is_covariate(event.left) or self._is_covariate(event.right)

    def on(self, records: Records) -> "BoundTarget":
        return BoundTarget([self._mean(node, records) for node in (*self._averaged, self._outer)])

    def _mean(self, node: Node, records: Records) -> tuple[RowSum, list[Rows]]:
        compiler, formulas, rows = self.compiler, [], []
        for point, own in by_value(compiler.coded_in(node), records.values, np.arange(len(records))):
            formulas.append(formula := compiler.compiled(node, point))
            kept, _ = collapsed(records, formula.columns, own)
            rows.append(kept._replace(weights=kept.weights / records.weights.sum()))
        if (key := tuple(formulas)) not in self._sums:
            extra = [compiler.graph.input(name.id, Varies.PARAMETERS) for name in self._extra]
            self._sums[key] = RowSum(compiler.graph, [*compiler.inputs, *extra], formulas)
        return self._sums[key], rows


class BoundTarget:
    """The last part is the target itself, a function of the coordinates and of the averages before it."""

    def __init__(self, parts: list[tuple[RowSum, list[Rows]]]) -> None:
        self._parts = parts

    @np.errstate(all="ignore")
    def at(self, x: Array) -> tuple[float, Array]:
        """The value and the gradient. The value is NaN if its integrals do not settle."""
        value, gradient = self._at_level(x, 0)
        if not any(total.has_integrals for total, _ in self._parts):
            return value, gradient
        for level in range(1, HIGHEST_LEVEL + 1):
            try:
                coarse, (value, gradient) = value, self._at_level(x, level)
            except LimitError:
                break
            if abs(value - coarse) <= 1e-8 * abs(value) + 1e-12:
                return value, gradient
        return np.nan, gradient

    def _at_level(self, x: Array, level: int) -> tuple[float, Array]:
        point, slopes = np.concatenate([x, np.zeros(len(self._parts) - 1)]), []
        for at, (total, rows) in enumerate(self._parts[:-1]):
            point[len(x) + at], gradient, _ = total.jet(point, rows, level)
            slopes.append(gradient[: len(x)])
        total, rows = self._parts[-1]
        value, gradient, _ = total.jet(point, rows, level)
        return value, gradient[: len(x)] + gradient[len(x) :] @ np.reshape(slopes, (len(slopes), len(x)))


def _in_means(moment: Moment) -> Node:
    """A variance or a correlation over all rows is not the average of those within rows."""

    def mean(node: Node) -> Node:
        return Moment("E", (node,), moment.given)

    def covariance(a: Node, b: Node) -> Node:
        return subtract(mean(square(a) if a == b else multiply(a, b)), multiply(mean(a), mean(b)))

    a, b = moment.arguments[0], moment.arguments[-1]
    if moment.kind == "Corr":
        return divide(covariance(a, b), Call("sqrt", (multiply(covariance(a, a), covariance(b, b)),)))
    return Call("sqrt", (covariance(a, b),)) if moment.kind == "SD" else covariance(a, b)
