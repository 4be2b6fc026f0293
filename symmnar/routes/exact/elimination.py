"""Variable elimination: the sum of a product of tables, without listing their joint values."""

import heapq
import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from symmnar import limits
from symmnar.errors import LimitError


class Potential(NamedTuple):
    """Cells by the positions of the variables' values. A cell that is absent is zero."""

    scope: tuple[str, ...]
    cells: dict[tuple[int, ...], Any]


def refuse_large(scope: Iterable[str], cells: int) -> None:
    if cells > limits.TABLE_CELLS:
        names = ", ".join(name for name in scope if " " not in name)
        raise LimitError(f"a table over {names} would have more than {limits.TABLE_CELLS:,} cells")


def plan(scopes: Iterable[Sequence[str]], sizes: Mapping[str, int], keep: Sequence[str]) -> list[str]:
    """An order that each time makes the smallest table, checked against the limit before any is built."""
    neighbours: dict[str, set[str]] = {}
    for scope in scopes:
        for name in scope:
            neighbours.setdefault(name, set()).update(scope)
    rank = {name: position for position, name in enumerate(sizes)}

    def cost(name: str) -> tuple[int, int, str]:
        linked = neighbours[name]
        small = len(linked) <= 64  # a hub waits until its neighbours have gone
        return math.prod(sizes[other] for other in linked) if small else 2**64, rank[name], name

    queue, order = sorted(cost(name) for name in neighbours if name not in keep), []
    while queue:
        entry = heapq.heappop(queue)
        name = entry[-1]
        if name not in neighbours or entry != cost(name):
            continue
        linked = neighbours.pop(name)
        refuse_large(sorted(linked, key=rank.__getitem__), entry[0])
        order.append(name)
        for other in linked - {name}:
            neighbours[other] |= linked
            neighbours[other].discard(name)
            if other not in keep:
                heapq.heappush(queue, cost(other))
    refuse_large(keep, math.prod(sizes[name] for name in keep))
    return order


def join(first: Potential, second: Potential) -> Potential:
    shared = [(first.scope.index(name), i) for i, name in enumerate(second.scope) if name in first.scope]
    extra = [i for i, name in enumerate(second.scope) if name not in first.scope]
    matches: dict[tuple[int, ...], list[tuple[tuple[int, ...], Any]]] = {}
    for key, cell in second.cells.items():
        matches.setdefault(tuple([key[i] for _, i in shared]), []).append((tuple([key[i] for i in extra]), cell))
    cells = {
        key + rest: cell * other
        for key, cell in first.cells.items()
        for rest, other in matches.get(tuple([key[i] for i, _ in shared]), ())
    }
    return Potential(first.scope + tuple(second.scope[i] for i in extra), cells)


def sum_out(table: Potential, name: str) -> Potential:
    position = table.scope.index(name)
    cells: dict[tuple[int, ...], Any] = {}
    for key, cell in table.cells.items():
        rest = key[:position] + key[position + 1 :]
        cells[rest] = cells[rest] + cell if rest in cells else cell
    return Potential(table.scope[:position] + table.scope[position + 1 :], cells)


def eliminate(tables: Iterable[Potential], order: Sequence[str], one: Any) -> Potential:
    """The product of the tables, summed over the variables of `order`. Cells need only add and multiply."""
    turn = {name: position for position, name in enumerate(order)}
    buckets: list[list[Potential]] = [[] for _ in order] + [[Potential((), {(): one})]]

    def file(table: Potential) -> None:
        buckets[min((turn[name] for name in table.scope if name in turn), default=len(order))].append(table)

    def product(bucket: list[Potential]) -> Potential:
        result, *others = sorted(bucket, key=lambda table: len(table.scope))
        bucket.clear()
        for other in others:
            result = join(result, other)
        return result

    for table in tables:
        file(table)
    for name, bucket in zip(order, buckets, strict=False):
        file(sum_out(product(bucket), name))
    return product(buckets[-1])
