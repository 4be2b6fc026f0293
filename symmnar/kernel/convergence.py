"""Where a closed form stands for a value. That of `E[1/Y]` gives a number also where the integral diverges."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import sympy
from sympy import Expr

from symmnar.errors import Undefined
from symmnar.kernel.answering import verify
from symmnar.kernel.showing import tree_of
from symmnar.model.events import FLIPPED
from symmnar.model.terms import value_node
from symmnar.reals import Region
from symmnar.routes import exact
from symmnar.routes.exact import algebra
from symmnar.syntax.notation.tree import Compare, Node, Sign


def value_with_needs(region: Region, node: Node, fixed: Mapping[str, Any]) -> tuple[Any, list[Node]]:
    """The exact value of a resolved tree, and the conditions on the parameters without which it has none.

    >>> from symmnar.model import read_model, read_question, resolve
    >>> from symmnar.syntax.notation import to_plain
    >>> model = read_model("Y ~ Gamma(a, 1)")
    >>> _, needs = value_with_needs(Region(model), resolve(model, read_question(model, "E[1/Y]")), {})
    >>> [to_plain(need) for need in needs]
    ['a > 1']
    """
    description = region.description
    value, provisos = exact.evaluate_with_provisos(description, node, {**region.at, **fixed}, domains=region.domains())
    needs = (_need(region, node, value, proviso, fixed) for proviso in sympy.ordered(provisos))
    return value, list(dict.fromkeys(filter(None, needs)))


def _need(region: Region, node: Node, value: Any, proviso: Expr, fixed: Mapping[str, Any]) -> Node | None:
    description, names = region.description, set(region.description.parameters)
    if not isinstance(proviso, algebra.Above | algebra.AtLeast) or not {x.name for x in proviso.free_symbols} <= names:
        return None
    sign: Sign = ">" if isinstance(proviso, algebra.Above) else ">="
    decision = region.decide(sign, gap := region.reduce(proviso.args[0]))
    if decision.kind == "always":
        return None
    if point := decision.fails_at:
        there = region.setting({name: x if isinstance(x, Node) else value_node(x) for name, x in point.items()})
        with suppress(Undefined):
            exact.evaluate(description, node, {**there.at, **fixed}, domains=there.domains())
            verify(there, node, there.reduce(value), fixed)
            return None  # a method needed it, but the formula holds without it
    constant, rest = gap.as_coeff_Add()
    if rest.could_extract_minus_sign():
        return Compare(FLIPPED[sign], tree_of(-rest, description), tree_of(constant, description))
    return Compare(sign, tree_of(rest, description), tree_of(-constant, description))
