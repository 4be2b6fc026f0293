"""Where `\\pi` and `e` are a writer's own names rather than the constants."""

from collections.abc import Iterator
from fractions import Fraction

from symmnar.checker.shapes import is_closed, literal
from symmnar.syntax.notation import rational_value
from symmnar.syntax.notation import tree as t
from symmnar.syntax.notation.chains import Chain
from symmnar.syntax.notation.tree import Constant, Node

_VALUES = {"pi": Fraction(314, 100), "e": Fraction(272, 100)}


def used_as_names(chains: list[Chain]) -> set[str]:
    names: set[str] = set()
    for chain in chains:
        trees = [member.tree for member in chain.members]
        for index, tree in enumerate(trees):
            if tree is None:
                continue
            names.update(_in_name_positions(tree))
            if index and chain.relations[index - 1].sign == "~" and isinstance(tree, t.Apply):
                names.update(part.name for part in tree.arguments if isinstance(part, Constant))
            if isinstance(tree, Constant) and tree.name in _VALUES and _is_defined(tree.name, chain, index):
                names.add(tree.name)
    return names - {"oo"}


def _is_defined(name: str, chain: Chain, index: int) -> bool:
    """`\\pi = 0.3` and `0 < \\pi < 1` are about a name; `\\pi = 3.15` and `\\pi > 3` are about the number."""
    is_inequality = any(relation.sign in ("<", "<=", ">", ">=") for relation in chain.relations)
    for other in (member.tree for place, member in enumerate(chain.members) if place != index and member.tree):
        value = rational_value(other) if is_closed(other) and not _is_large(other) else None
        if value is not None and (literal(other) or index == 0):
            is_far = value <= 1 if is_inequality else abs(value - _VALUES[name]) > Fraction(1, 2)
            if is_far and (index == 0 or is_inequality):
                return True
        elif index == 0 and t.free_names(other):
            return True
    return False


def _is_large(node: Node) -> bool:
    return any(isinstance(part, t.Pow | t.Call) for part in t.walk(node))


def _in_name_positions(tree: Node) -> Iterator[str]:
    for part in t.walk(tree):
        match part:
            case t.Add((t.Number(1), t.Neg(Constant("pi")))):
                yield "pi"
            case t.Moment(arguments=arguments):
                yield from (item.id for item in arguments if isinstance(item, t.Name) and item.id in _VALUES)
