"""Sums over data, such as that of `(x_i - m)^2`, taken apart for any number of terms."""

import sympy

from symmnar.errors import Undecided
from symmnar.model import NO_MODEL
from symmnar.routes import exact
from symmnar.routes.exact import algebra
from symmnar.syntax.notation import substitute, to_plain
from symmnar.syntax.notation import tree as t
from symmnar.syntax.notation.names import index_names, mentions
from symmnar.syntax.notation.series import indexed_series, is_indexed
from symmnar.syntax.notation.tree import Node


def by_linearity(node: Node) -> Node:
    """Each sum as a combination of the sums of its simplest parts, which become names."""

    def expand(part: Node) -> Node | None:
        if not (isinstance(part, t.Series) and is_indexed(part) and part.lower and part.upper):
            return None
        index = t.Name("#")
        if any(
            mentions(inner, part.variable.id)
            for inner in indexed_series((part.body,))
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
