"""Unnormalised expectations: tables go to flint numbers or polynomials, and their variables are eliminated."""

from collections.abc import Iterator, Sequence
from itertools import combinations_with_replacement
from math import factorial, prod
from typing import Any

from flint import fmpq

from symmnar.model.description import Deterministic, Named
from symmnar.routes.exact.algebra import Field
from symmnar.routes.exact.contraction import contract
from symmnar.routes.exact.elimination import plan
from symmnar.routes.exact.factors import Factors
from symmnar.routes.exact.narrowing import factors_of, raised
from symmnar.routes.exact.network import FactorTables, Impossible
from symmnar.routes.exact.translation import Translator
from symmnar.syntax.notation import tree
from symmnar.syntax.notation.tree import Node

_FEW = 4

Scalar = Any  # an fmpq, or a Ratio


def expectation(model: Factors, weights: Sequence[Node], scope: Translator, field: Field) -> Scalar:
    """The expectation of the product of the weights."""
    total = fmpq(0)
    for term in _by_linearity(model, [_inlined(model, weight) for weight in weights]):
        total += marginal(model, term, scope, field, ()).get((), 0)
    return total


def marginal(
    model: Factors, weights: Sequence[Node], scope: Translator, field: Field, keep: Sequence[str]
) -> dict[tuple[Any, ...], Scalar]:
    """The same, apart for each joint value of some finite variables."""
    try:
        network = FactorTables(model, weights, scope, keep)
    except Impossible:
        return {}
    order = plan((table.scope for table in network.tables), network.sizes, keep)
    result = contract(network.tables, order, field)
    columns = [(network.values[name], result.scope.index(name) if name in result.scope else None) for name in keep]
    return {
        tuple(values[0 if column is None else key[column]] for values, column in columns): cell
        for key, cell in result.cells.items()
    }


def _inlined(model: Factors, weight: Node) -> Node:
    """Write out a variable that is defined as a long sum, so that its moments do not need its whole law."""

    def written(node: Node) -> Node:
        factor = model.description.factor_of.get(node.id) if isinstance(node, tree.Name) else None
        if factor and len(factor.cases) == 1 and len(factor.parents) > _FEW:
            law = factor.cases[0].law
            if isinstance(law, Deterministic) and tree.free_names(law.expression).isdisjoint(model.scope.values):
                return law.expression
        return node

    return tree.Mul(tuple(raised(written(node), power) for node, power in factors_of(weight)))


def _by_linearity(model: Factors, weights: list[Node]) -> Iterator[list[Node]]:
    """Take a sum term by term where it would tie many variables into one integral that is not simply normal."""
    parts = [part for weight in weights for part in factors_of(weight)]
    position = next((i for i, (node, _) in enumerate(parts) if _couples_many_variables(model, node)), None)
    if position is None:
        yield weights
        return
    node, power = parts.pop(position)
    others, terms = [raised(*part) for part in parts], tree.children(node)
    for chosen in combinations_with_replacement(range(len(terms)), power):
        counts = {index: chosen.count(index) for index in chosen}
        ways = tree.number(factorial(power) // prod(map(factorial, counts.values())))
        yield from _by_linearity(model, [ways, *(raised(terms[i], count) for i, count in counts.items()), *others])


def _couples_many_variables(model: Factors, node: Node) -> bool:
    if not isinstance(node, tree.Add) or len(names := model.variables_in(node)) <= 2:
        return False
    factors = model.ancestors(names)
    laws = [{case.law.family for case in factor.cases if isinstance(case.law, Named)} for factor in factors]
    infinite = any(
        named and not model.is_listed(f, finite_parents=True) for f, named in zip(factors, laws, strict=True)
    )
    plain = sum(
        named == {"Normal"} or isinstance(f.cases[0].law, Deterministic) for f, named in zip(factors, laws, strict=True)
    )
    return infinite and len(factors) - plain > _FEW
