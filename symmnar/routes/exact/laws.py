"""The density or mass of a named law, with its support as indicators. Normal laws are in `gaussian`."""

from sympy import Expr, S

from symmnar.errors import Undefined
from symmnar.model.families import FAMILIES
from symmnar.model.terms import ZERO
from symmnar.routes.exact.algebra import AtLeast, Known
from symmnar.routes.exact.translation import Translator
from symmnar.syntax.notation.tree import Compare, Indicator, Node, Pow, rewrite


def density(name: str, x: Expr, arguments: list[Expr]) -> Expr:
    if name == "Bernoulli" and x.is_Integer:
        return _proper(arguments[0] if x else 1 - arguments[0])
    family, inside = FAMILIES[name], S.One
    value = Translator(dict(zip(family.letters, arguments, strict=True), x=x), Known(), _no_query).scalar

    def certain(node: Node) -> Node | None:
        """With a chance or a rate of 0, the power 0^k of a mass function says that k is 0."""
        if family.is_discrete and isinstance(node, Pow) and value(node.base) == 0:
            return Indicator(Compare("=", node.exponent, ZERO))
        return None

    for end, side in ((family.lower, 1), (family.upper, -1)):
        if end:
            inside *= AtLeast(side * (x - value(family.parse(end))))
    return inside if inside == 0 else inside * value(rewrite(family.parse(family.density), certain))


def _no_query(*_: object) -> Expr:
    raise AssertionError("a density holds no probability or moment")


def _proper(probability: Expr) -> Expr:
    if probability.is_Rational and not 0 <= probability.p <= probability.q:
        raise Undefined(f"a probability of {probability}")
    return probability
