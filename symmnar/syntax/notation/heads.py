"""What a name before a bracket means: a probability, a moment, a density, a function, or only a factor."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, cast

from symmnar.syntax.notation import tree
from symmnar.syntax.notation.building import Listing
from symmnar.syntax.notation.reading import Fork, Reading
from symmnar.syntax.notation.scanning import Piece, Unreadable, split
from symmnar.syntax.notation.tree import And, Call, Constant, Name, Node, Not, Or
from symmnar.syntax.notation.vocabulary import FUNCTION_WORDS, GREEK, MOMENTS, NAME_OR_FUNCTION, PROBABILITY

Head = Callable[[Listing], Node]

_FUNCTION_LETTERS = frozenset({*"fghFGHLM", "ell", "psi", "Psi", "pi", "phi", "Lambda"})
_INDICATORS = frozenset({"I", "I_bb", "I_bf", "1", "Ind"})


def holds_event(group: Piece) -> bool:
    """Whether a bracket holds a relation or a condition's bar."""
    bars = sum(piece.is_symbol("|") for piece in group.items)
    return bars % 2 == 1 or any(
        piece.kind == "relation" or piece.is_symbol("given") or (piece.kind == "letters" and piece.text == "in")
        for piece in group.items
    )


def head_for(name: Name, group: Piece, reading: Reading) -> Head | None:
    """How to build `name(...)`, or None if it is a product."""
    scope, base, offset = reading.scope, name.base or name.id, name.offset
    subscript = name.id.removeprefix(base).lstrip("_")
    is_known, has_event = name.id in scope.names, holds_event(group)
    has_list = any(piece.is_symbol(",", ";") for piece in group.items)
    has_sum = any(piece.is_symbol("+", "-", "/", "*") for piece in group.items[1:])

    if base in scope.functions and (subscript or base not in "fp"):
        return applied(name)
    if base in PROBABILITY and (has_event or not (is_known or has_sum)):
        head = f"P_{subscript}" if subscript else "P"
        return lambda inside: tree.Probability(_events(inside.items), _events(inside.given), head, offset=offset)
    if base in MOMENTS and (not is_known or has_event or group.text == "[" or not group.spaced):
        return lambda inside: _moment(MOMENTS[base], inside, subscript, offset)
    if base in _INDICATORS and has_event:
        return indicator
    if name.id in FUNCTION_WORDS and (has_list or not (is_known and name.id in NAME_OR_FUNCTION)):
        if name.id == "phi" and scope.document and not (has_list or scope.names) and reading.takes(Fork.CUMULATIVE):
            return called("Phi", offset)
        return None if name.id == "Gamma" and has_list else called(FUNCTION_WORDS[name.id], offset)
    if name.id == "B" and has_list and not has_event and sum(piece.is_symbol(",") for piece in group.items) == 1:
        return called("Beta", offset)
    if group.text != "(" and not has_event:
        return None
    is_free = has_list or not (is_known or (base == "p" and name.id in reading.factors))
    if (base in ("f", "p", "pi") and has_event) or (base in ("f", "p") and is_free and _lists_names(group)):
        return _density(name)
    if has_event or has_list:
        return applied(name)
    if is_known or not scope.document:
        return applied(name) if base == "f" and not is_known else None
    if base == "pi" and has_sum:
        return applied(name) if reading.takes(Fork.FUNCTION) else None
    is_function = base.split("_")[0] in _FUNCTION_LETTERS or "_prime" in base or (len(base) > 2 and base not in GREEK)
    if name.id in reading.factors and not (is_function and not has_sum):
        return applied(name) if not has_sum and reading.takes(Fork.FUNCTION) else None
    if is_function or not has_sum:
        return None if reading.takes(Fork.PRODUCT) else applied(name)
    return applied(name) if reading.takes(Fork.FUNCTION) else None


def _lists_names(group: Piece) -> bool:
    """As in `f(y_1, r)`, and not `f(2)` or `f(x + y)`."""
    items = split(group.items, lambda piece: piece.is_symbol(",", ";"))
    has_sum = any(piece.is_symbol("+", "-", "/", "*") for piece in group.items)
    return not has_sum and all(item and item[0].kind != "number" for item in items)


def applied(name: Name) -> Head:
    return lambda inside: tree.Apply(name, inside.items, inside.given, offset=name.offset)


def called(function: str, offset: int) -> Head:
    def call(inside: Listing) -> Node:
        counts = tree.FUNCTIONS[function]
        if inside.given and function in ("phi", "Phi") and len(inside.given) == 2:
            inside = Listing(inside.items + inside.given)
        if inside.given or (counts and len(inside.items) not in counts):
            wanted = " or ".join(map(str, counts or ("some",)))
            raise Unreadable(f"{function} takes {wanted} argument{'' if wanted == '1' else 's'}", offset)
        return Call(function, inside.items, offset=offset)

    return call


def indicator(inside: Listing) -> Node:
    event = inside.single()
    return tree.Indicator(And(event.items) if isinstance(event, tree.Tuple) else event, offset=event.offset)


def _density(name: Name) -> Head:
    return lambda inside: tree.Density(_events(inside.items), _events(inside.given), name.id, offset=name.offset)


def _moment(kind: str, inside: Listing, subscript: str, offset: int) -> Node:
    if len(inside.items) != (2 if kind in ("Cov", "Corr") else 1):
        raise Unreadable(f"{kind} takes {'two arguments' if kind in ('Cov', 'Corr') else 'one argument'}", offset)
    arguments = tuple(map(_as_name, inside.items))
    return tree.Moment(cast(Any, kind), arguments, _events(inside.given), subscript, offset=offset)


def _as_name(node: Node) -> Node:
    """In `E[e]` or `P(\\pi)` only a name makes sense."""
    return Name(node.name, offset=node.offset) if isinstance(node, Constant) and node.name != "oo" else node


def _events(items: tuple[Node, ...]) -> tuple[Node, ...]:
    return tuple(map(_event, items))


def _event(node: Node) -> Node:
    """Read `A^c` and `\\bar A` as complements where an event is expected."""
    match node:
        case And() | Or() | Not():
            return tree.map_children(node, _event)
        case tree.Mul(factors) if all(isinstance(factor, Name | tree.Pow | And | Or) for factor in factors):
            return replace(node, factors=_events(factors))
        case tree.Pow(event, Name("c" | "C")):
            return Not(_event(event), offset=node.offset)
        case Name(id) if id[0].isupper() and id[1:5] == "_bar":
            return Not(Name(id.replace("_bar", "", 1), offset=node.offset), offset=node.offset)
    return _as_name(node)
