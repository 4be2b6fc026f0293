"""Parts that no route can open, such as `g(x)` or `P(A)` with no model, as names of their own."""

from symmnar.syntax.notation import substitute, to_plain
from symmnar.syntax.notation import tree as t
from symmnar.syntax.notation.names import indexed, mentions
from symmnar.syntax.notation.tree import Node


def veiled(node: Node, bound: tuple[str, ...] = ()) -> Node:
    """Each such part becomes a name spelt as the part is. A part that varies with a sum's index keeps that index."""
    if isinstance(node, t.Series) and node.over is None and not _is_sealed(node):
        return t.map_children(node, lambda child: veiled(child, (*bound, node.variable.id)))
    if not (isinstance(node, t.Apply | t.Query | t.Label) or (isinstance(node, t.Binder) and _is_sealed(node))):
        return t.map_children(node, lambda child: veiled(child, bound))
    indices = [name for name in bound if mentions(node, name)]
    if not indices:
        return t.Name(f"[{to_plain(node)}]")
    marked = substitute(node, {name: t.Name(f"#{place}") for place, name in enumerate(indices)})
    return indexed(f"[{to_plain(marked)}]", tuple(map(t.Name, indices)))


def is_veiled(name: str) -> bool:
    return name.startswith("[")


def _is_sealed(binder: t.Binder) -> bool:
    """Whether an operator acts on something unknown. `dy/dx` does: nobody means it to be 0."""
    variable = binder.variable.id
    if isinstance(binder, t.Derivative) and variable not in t.free_names(binder.body) and t.free_names(binder.body):
        return True
    unknown = (part for part in t.walk(binder.body) if isinstance(part, t.Apply | t.Query | t.Label | t.Name))
    varying = [part for part in unknown if mentions(part, variable) and part != binder.variable]
    if not isinstance(binder, t.Series):
        return bool(varying) or (isinstance(binder, t.Limit) and not mentions(binder.body, variable))
    if binder.upper is None:
        return not varying or variable not in "ijk"
    return bool(varying) and any(
        isinstance(part, t.Constant) for part in (*t.walk(binder.upper), *t.walk(binder.lower or binder.upper))
    )


def without_antiderivatives(left: Node, right: Node) -> tuple[Node, Node] | None:
    """Both sides differentiated, which also does away with the constant of integration."""
    variables = {
        part.variable
        for side in (left, right)
        for part in t.walk(side)
        if isinstance(part, t.Integral) and t.is_antiderivative(part)
    }
    if len(variables) != 1:
        return None if variables else (left, right)
    (variable,) = variables

    def slope(node: Node) -> Node:
        varying = [child for child in t.children(node) if variable.id in t.free_names(child)]
        if isinstance(node, t.Integral) and t.is_antiderivative(node):
            return node.body
        if not any(map(t.is_antiderivative, t.walk(node))):
            return t.Derivative(variable, node) if variable.id in t.free_names(node) else t.number(0)
        if isinstance(node, t.Add | t.Neg):
            return t.map_children(node, slope)
        if isinstance(node, t.Mul) and len(varying) == 1:
            return t.map_children(node, lambda child: slope(child) if child is varying[0] else child)
        return t.Derivative(variable, node)

    return slope(left), slope(right)
