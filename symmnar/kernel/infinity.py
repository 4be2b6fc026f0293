"""Whether a sum, an integral, a mean or a limit is infinite."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from symmnar.errors import Disagreement, Divergent, Undecided
from symmnar.kernel.agreement import confirm
from symmnar.kernel.both_routes import BothRoutes
from symmnar.kernel.evidence import Counterexample, Evidence, Proof
from symmnar.kernel.obligation import Obligation
from symmnar.kernel.seal import SEAL
from symmnar.model import Description, open_names
from symmnar.routes import exact, numeric
from symmnar.syntax.notation import tree as t
from symmnar.syntax.notation.arithmetic import HOLDS
from symmnar.syntax.notation.tree import Node


def decide_infinite(obligation: Obligation) -> Evidence | None:
    """The evidence on `\\sum 1/n = \\infty`, or None for an obligation of another kind."""
    sign = t.INFINITIES.get(obligation.right)
    if not sign or obligation.open_names:
        return None
    side = infinite_side(obligation.model, obligation.left)
    if HOLDS[obligation.sign](side, sign):
        return Proof(SEAL, hypotheses=obligation.hypotheses)
    reason = f"the left side is {('minus infinity', 'finite', 'plus infinity')[side + 1]}"
    return Counterexample(SEAL, reason, hypotheses=obligation.hypotheses)


def decide_divergent(obligation: Obligation, error: Divergent) -> Counterexample:
    """A sum or integral with no finite value is no number, once both routes have found that."""
    routes = BothRoutes(obligation.model, obligation.settings)
    is_open = obligation.open_names - routes.settings.keys()
    if obligation.sign != "=" or is_open or any(side in t.INFINITIES for side in obligation.sides):
        raise error
    divergent = [side for side in obligation.sides if _diverges(partial(routes.exact, side))]
    if len(divergent) != 1 or not _diverges(partial(routes.numeric, divergent[0], {})):
        raise error
    reason = f"the {'left' if divergent[0] is obligation.left else 'right'} side has no finite value"
    return Counterexample(SEAL, reason, hypotheses=obligation.hypotheses)


def _diverges(evaluate: Callable[[], object]) -> bool:
    try:
        evaluate()
    except Divergent:
        return True
    return False


def infinite_side(description: Description, node: Node) -> int:
    """1 or -1 if a resolved tree is infinite with that sign, and 0 if it is finite. Both routes must find so."""
    if open_names(description, node):
        raise Undecided("whether it is finite may depend on the values of its names")
    if isinstance(node, t.Neg):
        return -infinite_side(description, node.operand)
    try:
        value = exact.evaluate(description, node)
    except Divergent:
        side = _side_of_terms(description, node)
    else:
        if not value.is_infinite:
            return _finite(description, node, value)
        side = 1 if value > 0 else -1
    with suppress(Divergent):
        numeric.evaluate(description, node)
        raise Disagreement("the two routes disagree on whether it is finite")
    return side


def _finite(description: Description, node: Node, value: Any) -> int:
    estimate = numeric.evaluate(description, node)
    if not isinstance(estimate, numeric.Estimate):
        raise Undecided("a matrix is neither finite nor infinite")
    confirm(value, estimate, {})
    return 0


def _side_of_terms(description: Description, node: Node) -> int:
    """What diverges is infinite if its terms of one sign, and only those, have a finite total."""
    for side in (1, -1):
        opposite = _part(node, -side)
        with suppress(Divergent):
            _finite(description, opposite, exact.evaluate(description, opposite))
            return side
    raise Undecided("it diverges, but not to one side")


def _part(node: Node, side: int) -> Node:
    """The same total, of its positive or its negative terms only."""

    def kept(term: Node) -> Node:
        return t.Mul((t.Indicator(t.Compare(">" if side > 0 else "<", term, t.number(0))), term))

    match node:
        case t.Series("sum", body=body) | t.Integral(body=body):
            return replace(node, body=kept(body))
        case t.Moment("E", (argument,)):
            return replace(node, arguments=(kept(argument),))
    raise Undecided("it has no finite value")
