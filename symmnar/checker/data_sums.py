"""Sums over data, such as `\\sum_{i=1}^n (x_i - \\bar x)^2`: in general by linearity, and written out for small n."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import product

import sympy

from symmnar.errors import Undecided
from symmnar.model.description import NO_MODEL
from symmnar.routes import exact
from symmnar.routes.exact import algebra
from symmnar.syntax.notation import rational_value, substitute, to_plain
from symmnar.syntax.notation import tree as t
from symmnar.syntax.notation.names import index_names, indexed
from symmnar.syntax.notation.tree import Node

_LONGEST = 200


def is_data_sum(node: Node) -> bool:
    return isinstance(node, t.Series) and node.over is None and node.variable.id in index_names(node.body)


def data_sums(sides: tuple[Node, ...]) -> Iterator[t.Series]:
    return (part for side in sides for part in t.walk(side) if isinstance(part, t.Series) and is_data_sum(part))


def with_limits(node: Node) -> Node:
    """A sum of data with no limits runs from 1 to n."""
    node = t.map_children(node, with_limits)
    is_open = isinstance(node, t.Series) and is_data_sum(node) and node.upper is None
    return replace(node, lower=t.number(1), upper=t.Name("n")) if is_open and isinstance(node, t.Series) else node


def with_means(sides: tuple[Node, ...]) -> tuple[Node, ...]:
    """`\\bar x` as the mean of the `x_i`, where the sums agree on how many those are."""
    lengths: dict[str, set[Node | None]] = {}
    for series in data_sums(sides):
        for part in t.walk(series.body):
            if isinstance(part, t.Name) and series.variable in part.index:
                is_plain = part.index == (series.variable,) and series.lower == t.number(1)
                lengths.setdefault(part.base, set()).add(series.upper if is_plain else None)
    index = t.Name("#")
    means: dict[str, Node] = {
        f"{base}_bar": t.Div(t.Series("sum", index, indexed(base, (index,)), t.number(1), length), length)
        for base, (length, *others) in lengths.items()
        if length and not others
    }
    return tuple(substitute(side, means) for side in sides)


def lengths_of(sides: tuple[Node, ...]) -> list[str]:
    """The names that say how long the sums are."""
    ends = (end for series in data_sums(sides) for end in (series.lower, series.upper) if end)
    indices = {series.variable.id for series in data_sums(sides)}
    return sorted({name for end in ends for name in t.free_names(end)} - indices)


def written_out(node: Node, lengths: Mapping[str, int]) -> Node:
    def expand(part: Node) -> Node | None:
        if not (isinstance(part, t.Series) and is_data_sum(part) and part.lower and part.upper):
            return None
        lower, upper = rational_value(part.lower), rational_value(part.upper)
        if lower is None or upper is None or upper - lower > _LONGEST:
            raise Undecided("could not write this sum out")
        indices = range(int(lower), int(upper) + 1)
        terms = tuple(t.rewrite(substitute(part.body, {part.variable.id: t.number(i)}), expand) for i in indices)
        return t.Add((t.number(0), *terms)) if part.operator == "sum" else t.Mul((t.number(1), *terms))

    return t.rewrite(substitute(node, {name: t.number(length) for name, length in lengths.items()}), expand)


def tied_names(sides: tuple[Node, ...]) -> list[str]:
    """Names that stand for something worked out from the data: fitted values, and the sizes and means of groups."""
    parts = (part for series in data_sums(sides) for part in t.walk(series.body) if isinstance(part, t.Name))
    return sorted({p.id for p in parts if "_hat" in p.id or (p.index and (p.base in ("n", "N") or "_bar" in p.base))})


def special_data(sides: tuple[Node, ...]) -> Iterator[tuple[str, tuple[Node, ...]]]:
    """The sides for three data, under each thing that a step may take for granted about them."""
    names, lengths = t.free_names(t.Tuple(sides)), lengths_of(sides)
    parts = [part for series in data_sums(sides) for part in t.walk(series.body) if isinstance(part, t.Name)]
    data = {part.base: [indexed(part.base, (t.number(i),)) for i in (1, 2, 3)] for part in parts if index_names(part)}
    if not data:
        return
    short = [written_out(side, dict.fromkeys(lengths, 3)) for side in with_means(sides)]
    centres = sorted(names & {"mu", "m", "theta", *(f"mu_{base.upper()}" for base in data)} - {*lengths})
    kinds: dict[str, dict[str, Node]] = {"there are n terms": {"n": t.number(3)}} if "n" in names - {*lengths} else {}
    for base, (first, second, third) in data.items():
        totals = {n: t.Add((t.number(n), t.Neg(first), t.Neg(second))) for n in (0, 1)}
        if f"{base}_bar" not in names:
            kinds |= {f"the {base}_i add up to {n}": {third.id: rest} for n, rest in totals.items()}
            kinds[f"the {base}_i are 0 or 1"] = {first.id: t.number(1), second.id: t.number(0), third.id: t.number(1)}
            kinds |= {
                f"{c} is the mean of the {base}_i": {c: t.Div(t.Add(tuple(data[base])), t.number(3))} for c in centres
            }
        for centre, other in product(centres, sorted(data.keys() - {base})):
            mean = t.Add(tuple(map(t.Mul, zip((first, second, totals[1]), data[other], strict=True))))
            kinds[f"{centre} is the mean under the weights {base}_i"] = {centre: mean, third.id: totals[1]}
    for words, values in kinds.items():
        yield words, tuple(substitute(side, values) for side in short)


def by_linearity(node: Node) -> Node:
    """Each sum as a combination of the sums of its simplest parts, which become names."""

    def expand(part: Node) -> Node | None:
        if not (isinstance(part, t.Series) and is_data_sum(part) and part.lower and part.upper):
            return None
        index = t.Name("#")
        if any(
            part.variable.id in index_names(inner.body)
            for inner in data_sums((part.body,))
            if inner.variable != part.variable
        ):
            raise Undecided("sums inside sums")
        body = substitute(t.rewrite(part.body, expand), {part.variable.id: index})
        span = f"{part.operator}[{to_plain(part.lower)}..{to_plain(part.upper)}]"
        if part.operator == "product":
            return t.Name(f"{span} {to_plain(body)}")
        value = exact.evaluate(NO_MODEL, body)
        varying = {
            algebra.symbol(name.id)
            for name in t.walk(body)
            if isinstance(name, t.Name) and index.id in index_names(name) | {name.id}
        }
        count = t.Add((part.upper, t.Neg(part.lower), t.number(1)))
        terms = []
        for term in sympy.Add.make_args(sympy.expand(value)):
            constant, rest = term.as_independent(*varying, as_Add=False)
            terms.append(t.Mul((algebra.to_tree(constant), count if rest == 1 else t.Name(f"{span} {rest}"))))
        return t.Add((t.number(0), *terms))

    return t.rewrite(node, expand)
