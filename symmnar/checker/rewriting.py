"""Whether a link that fails was meant as a rewriting of its neighbour, or is only an equation.

Calling an equation wrong is a false alarm, so each test here asks for evidence.
"""

from collections.abc import Iterator
from fractions import Fraction

from symmnar import crosscheck
from symmnar.checker.claim import Claim
from symmnar.checker.shapes import contains, is_term
from symmnar.errors import SymmnarError
from symmnar.model.description import NO_MODEL
from symmnar.notation import tree as t
from symmnar.notation.names import index_names
from symmnar.notation.tree import Node

_HUGE = Fraction(10) ** 40


def is_rewriting(claim: Claim) -> bool:
    left, right = map(_ingredients, claim.sides)
    if claim.link.is_supposed or claim.link.relation.is_cited or not (left and right):
        return False
    written = (member.tree for member in (claim.link.left, claim.link.right) if member.tree)
    if len({(_is_transposed(side), contains(side, t.Series)) for side in written} & {(True, False), (False, True)}) > 1:
        return False  # a vector written out in its entries
    if _is_evaluation(claim.left, claim.right) and right <= left:
        return len(left) == len(right) or not (is_term(claim.right) or index_names(claim.left))
    if left != right or any(map(is_term, claim.sides)):
        return False
    if not claim.is_first or any(contains(side, t.Series) or _is_combinatorial(side) for side in claim.sides):
        return True
    return not claim.link.among_equations and _is_expansion(claim, left)


def _ingredients(side: Node) -> set[str]:
    """The names in a side, where `x_i` and `\\bar x` are one ingredient and the length of a sum of data is none."""
    free, bound = t.free_names(side), {part.variable.id for part in t.walk(side) if isinstance(part, t.Series)}
    data = {part.id: part.base for part in t.walk(side) if isinstance(part, t.Name) and index_names(part) & bound}
    names = {data.get(name, name.removesuffix("_bar")) for name in free}
    return names - {"n", "N"} if data or any(name.endswith("_bar") for name in free) else names


def _is_evaluation(before: Node, after: Node) -> bool:
    return contains(before, t.Binder) and not contains(after, t.Derivative)


def _is_transposed(side: Node) -> bool:
    return any(isinstance(part, t.Call) and part.function == "transpose" for part in t.walk(side))


def _is_combinatorial(side: Node) -> bool:
    return any(isinstance(part, t.Call) and part.function in ("binom", "factorial", "Gamma") for part in t.walk(side))


def _is_expansion(claim: Claim, names: set[str]) -> bool:
    """Brackets were multiplied out or put in: the sides grow alike in every name, and differ in their brackets."""
    brackets = [sum(1 for _ in _bracketed_sums(side)) for side in claim.sides]
    if brackets[0] == brackets[1] or any(contains(side, t.Query | t.Binder) for side in claim.sides):
        return False
    if len(names) == 1 and min(brackets) and max(brackets) < 3:
        return False
    ratio = t.Call("abs", (t.Div(claim.left, claim.right),))
    every = t.free_names(ratio)
    points = [{name: _HUGE if name == large else Fraction(3, 2) + len(name) for name in every} for large in every]
    try:
        estimates = [crosscheck.evaluate(NO_MODEL, ratio, point, 10) for point in points]
    except SymmnarError:
        return False
    alike = [isinstance(estimate, crosscheck.Estimate) and abs(estimate.value - 1) < 0.05 for estimate in estimates]
    return 2 * sum(alike) >= len(alike)


def _bracketed_sums(side: Node) -> Iterator[Node]:
    for part in t.walk(side):
        if not isinstance(part, t.Add):
            yield from (child for child in t.children(part) if isinstance(child, t.Add))
