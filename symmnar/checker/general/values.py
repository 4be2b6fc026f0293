"""A lone probability, variance or correlation that is set equal to a number which it cannot be."""

from symmnar.checker.ruling import Ruling
from symmnar.checker.verdicts import annotated, doubted, ruling_on
from symmnar.kernel import Counterexample, general
from symmnar.model.description import NO_MODEL
from symmnar.reading.claim import Claim
from symmnar.reading.general.link import GeneralLink
from symmnar.reading.link import Context
from symmnar.routes.exact.general.inequalities import limits_of
from symmnar.syntax.notation import rational_value
from symmnar.syntax.notation import tree as t
from symmnar.syntax.notation.shapes import queries
from symmnar.syntax.notation.tree import Node

_NAMES = {"Var": "a variance", "SD": "a standard deviation", "Corr": "a correlation"}


def judge_value(claim: Claim) -> Ruling | None:
    quantity, value = claim.sides if queries(claim.left) else claim.sides[::-1]
    (least, greatest), number = limits_of(quantity), rational_value(value)
    if number is None or least is None or may_be_other_function(quantity):
        return None
    if least <= number and (greatest is None or number <= greatest):
        return None
    # To be equal it must be at most, or at least, that number, and the kernel proves the reverse of that.
    step = next(GeneralLink.of(NO_MODEL, _of_anything(quantity), value, Context()).steps())
    found = general.decide_inequality(step, "<=" if number < least else ">=", claim.assumes)
    if not isinstance(found, Counterexample):
        return None
    what = "a probability" if isinstance(quantity, t.Probability) else _NAMES.get(getattr(quantity, "kind", ""), "this")
    reason = f"{what} is never negative" if greatest is None else f"{what} lies between {least} and {greatest}"
    ruling = annotated(ruling_on(found), reason=reason)
    return doubted(ruling, "a percentage may be meant") if what == "a probability" and 2 <= number <= 100 else ruling


def _of_anything(node: Node) -> Node:
    """With fresh letters for its event or its variables, which the limits do not depend on."""
    match node:
        case t.Probability():
            return t.Probability((t.Name("A"),))
        case t.Moment("E", (t.Call("abs"),)):
            return t.Moment("E", (t.Call("abs", (t.Name("X"),)),))
        case t.Moment("E"):
            return t.Moment("E", (t.Pow(t.Name("X"), t.number(2)),))
        case t.Moment(kind, arguments):
            return t.Moment(kind, tuple(map(t.Name, "XY"[: len(arguments)])))
    return t.map_children(node, _of_anything)


def may_be_other_function(node: Node) -> bool:
    """P(x), P(2) and P(n, k) may be a polynomial, a price or a count."""
    if not isinstance(node, t.Probability) or node.given:
        return False
    is_capital = any(
        isinstance(item, t.Name | t.Mul) and min(t.free_names(item), default="a")[0].isupper() for item in node.events
    )
    return not is_capital and not any(isinstance(i, t.Compare | t.And | t.Or | t.Not | t.Label) for i in node.events)
