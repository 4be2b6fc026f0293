"""Formulas with their normal densities written as phi(y; mean, variance)."""

from collections.abc import Sequence

import sympy
from sympy import Expr, Symbol

from symmnar.kernel import tree_of
from symmnar.reals import Region
from symmnar.routes import exact
from symmnar.routes.exact import algebra
from symmnar.routes.exact.algebra.field import coefficients
from symmnar.routes.exact.algebra.readable import square_root
from symmnar.syntax.notation import substitute
from symmnar.syntax.notation.tree import Call, Name, Node


def with_densities(region: Region, value: Expr, outcomes: Sequence[Symbol]) -> Node:
    """Squares are completed in the last outcome first. The result is kept only if it is provably equal."""
    description, domains = region.description, region.domains()
    known = algebra.Known(domains)
    densities: dict[str, Node] = {}

    def rewritten(exponent: Expr) -> Expr:
        product = sympy.S.One
        for y in reversed(outcomes):
            parts = coefficients(exponent, y) or {}
            if max(parts, default=0) == 2 and parts[2].free_symbols.isdisjoint(outcomes):
                variance = algebra.tidy(-1 / (2 * parts[2]), domains)
                mean = sympy.expand(algebra.tidy(parts.get(1, 0) * variance))
                if known.positive(variance):
                    name = f"?{len(densities)}"
                    densities[name] = Call("phi", (Name(y.name), *(tree_of(x, description) for x in (mean, variance))))
                    product *= algebra.symbol(name) * sympy.sqrt(2 * sympy.pi) * square_root(variance, known)
                    exponent = sympy.expand(sympy.cancel(parts.get(0, 0) + mean**2 / (2 * variance)))
        return product * sympy.exp(exponent)

    merged = sympy.powsimp(value, combine="exp", deep=True) if value.has(sympy.exp) else value
    changed = merged.xreplace({part: rewritten(part.args[0]) for part in sorted(merged.atoms(sympy.exp), key=str)})
    if densities and not (changed := algebra.tidy(changed, domains)).has(sympy.pi):
        tree = substitute(tree_of(changed, description), densities)
        if algebra.is_zero(exact.evaluate(description, tree, domains=domains) - value, domains):
            return tree
    return tree_of(value, description)
