"""Inner queries that only ask for a stated law, such as the `P(R=1 | X)` of `E[R Y / P(R=1 | X)]`.

Reading the factor spares a whole query at every node of the outer integral.
"""

from collections.abc import Callable, Collection

from symmnar.model.description import Description, Law, Named
from symmnar.routes.numeric.ball import plain
from symmnar.routes.numeric.blocks import finite_entries
from symmnar.routes.numeric.names import conjuncts, open_part
from symmnar.syntax.notation import tree
from symmnar.syntax.notation.tree import Node


def as_stated(node: Node, description: Description, is_past: Callable[[Collection[str], str], bool]) -> Node | None:
    """`is_past` says whether some variables hold all the parents of another, and nothing that depends on it."""
    match node:
        case tree.Probability((tree.Compare("=", tree.Name(name), tree.Number() | tree.Label()),), given):
            pass
        case tree.Moment("E" | "Var", (tree.Name(name),), given):
            pass
        case _:
            return None
    names = [part.id for part in map(open_part, conjuncts(given)) if isinstance(part, tree.Name)]
    factor = description.factor_of.get(name)
    if factor is None or len(factor.variables) > 1 or len(names) < len(conjuncts(given)) or not is_past(names, name):
        return None
    terms = []
    for case in factor.cases:
        value = _read(node, case.law)
        if value is None:
            return None
        terms.append(value if case.when is None else tree.Mul((tree.Indicator(case.when), value)))
    return tree.Add(tuple(terms))


def _read(query: tree.Probability | tree.Moment, law: Law) -> Node | None:
    match query, law:
        case tree.Moment(kind), Named("Normal", (mean, variance)):
            return mean if kind == "E" else variance
        case tree.Moment("E"), Named("Bernoulli" | "Poisson", (mean,)):
            return mean
        case tree.Probability((tree.Compare(_, _, tree.Number(value) | tree.Label(value)),)), _:
            return dict(finite_entries(law) or ()).get((plain(value),))
    return None
