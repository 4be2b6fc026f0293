"""Parts that no route can open, such as `g(x)` or `P(A)` with no model, as names of their own."""

from symmnar.syntax.notation import substitute, to_plain
from symmnar.syntax.notation import tree as t
from symmnar.syntax.notation.names import indexed, mentions
from symmnar.syntax.notation.tree import Node


def abstract_uninterpreted(node: Node, bound: tuple[str, ...] = ()) -> Node:
    """Each such part becomes a name spelt as the part is. A part that varies with a sum's index keeps that index."""
    if isinstance(node, t.Series) and node.over is None and not _acts_on_unknown(node):
        return t.map_children(node, lambda child: abstract_uninterpreted(child, (*bound, node.variable.id)))
    if not (
        isinstance(node, t.Apply | t.Query | t.Label | t.Aggregate)
        or (isinstance(node, t.Binder) and _acts_on_unknown(node))
    ):
        return t.map_children(node, lambda child: abstract_uninterpreted(child, bound))
    indices = [name for name in bound if mentions(node, name)]
    if not indices:
        return t.Name(f"[{to_plain(node)}]")
    marked = substitute(node, {name: t.Name(f"#{place}") for place, name in enumerate(indices)})
    return indexed(f"[{to_plain(marked)}]", tuple(map(t.Name, indices)))


def is_abstracted(name: str) -> bool:
    return name.startswith("[")


def _acts_on_unknown(binder: t.Binder) -> bool:
    """Whether an operator acts on something unknown. `dy/dx` does: nobody means it to be 0."""
    variable = binder.variable.id
    if isinstance(binder, t.Derivative) and variable not in t.free_names(binder.body) and t.free_names(binder.body):
        return True
    unknown = (
        part for part in t.walk(binder.body) if isinstance(part, t.Apply | t.Query | t.Label | t.Aggregate | t.Name)
    )
    varying = [part for part in unknown if mentions(part, variable) and part != binder.variable]
    if not isinstance(binder, t.Series):
        return bool(varying) or (isinstance(binder, t.Limit) and not mentions(binder.body, variable))
    if binder.upper is None:
        return not varying or variable not in "ijk"
    return bool(varying) and any(
        isinstance(part, t.Constant) for part in (*t.walk(binder.upper), *t.walk(binder.lower or binder.upper))
    )
