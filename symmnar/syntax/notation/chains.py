"""A document's formula as chains of members joined by relation signs, each member under all its readings."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import combinations

from symmnar.syntax.notation.building import Listing
from symmnar.syntax.notation.layout import Role, Statement, statements
from symmnar.syntax.notation.numbers import join_thousands
from symmnar.syntax.notation.parsing import unbracketed
from symmnar.syntax.notation.reading import Fork, Reading, Scope
from symmnar.syntax.notation.scanning import Piece, Unreadable, first_relation, scan, spelling_of, split
from symmnar.syntax.notation.terminals import read
from symmnar.syntax.notation.tree import Node, Tuple

Choice = frozenset[Fork]
FIRST: Choice = frozenset()


@dataclass(frozen=True)
class Member:
    """One side of a link. It has trees, or is a `?`, or has a `fault` that says why it could not be read."""

    start: int
    end: int
    trees: Mapping[Choice, Node] = field(default_factory=dict)
    given: tuple[Node, ...] = ()  # after a bar, beside `~` or an independence
    units: frozenset[str] = frozenset()
    fault: str = ""
    is_question: bool = False
    is_list: bool = False  # `1, 2, 3` with no brackets, or the odds `1:2`
    is_frayed: bool = False  # a line break beside it may have cut it short

    @property
    def tree(self) -> Node | None:
        return self.trees.get(FIRST)

    @property
    def forks(self) -> Choice:
        return FIRST.union(*self.trees)

    def under(self, choice: Choice) -> Node | None:
        return self.trees.get(choice & self.forks)


@dataclass(frozen=True)
class Relation:
    sign: str  # a meaning in vocabulary.RELATIONS
    offset: int
    is_cited: bool = False  # something written over the sign, such as an equation's number, justifies it


@dataclass(frozen=True)
class Chain:
    """There is one member more than there are relations. A first member that is empty continues an earlier chain."""

    members: tuple[Member, ...]
    relations: tuple[Relation, ...]
    role: Role = "statement"


def parse_formula(text: str, scope: Scope) -> list[Chain]:
    """Never raises: a formula that cannot be read is one link between faulty members, if it holds a relation."""
    try:
        if text.startswith(("$", r"\(", r"\[")):
            raise Unreadable("this formula is never closed", 0)
        pieces = scan(text, document=True)
        factors = frozenset(_unapplied(pieces))
        return [_chain(part, scope, factors) for part in statements(join_thousands(pieces))]
    except (Unreadable, RecursionError) as error:
        offset = first_relation(text)
        fault = error.cause if isinstance(error, Unreadable) else "nested too deeply"
        if offset is None:
            return []
        members = Member(0, offset, fault=fault), Member(offset, len(text), fault=fault)
        return [Chain(members, (Relation("=", offset),))]


@cache
def choices(forks: Choice) -> list[Choice]:
    """The combinations of forks worth trying, simplest first."""
    ordered = [fork for fork in Fork if fork in forks]
    sizes = range(min(len(ordered), 2 if len(ordered) > 3 else 3) + 1)
    every = (frozenset(chosen) for size in sizes for chosen in combinations(ordered, size))
    exclusive = ({Fork.BASE_TEN, Fork.BASE_TWO}, {Fork.NARROW, Fork.WIDE})
    return [choice for choice in every if not any(pair <= choice for pair in exclusive)]


def _unapplied(pieces: list[Piece]) -> Iterator[str]:
    """The letters that stand somewhere with no bracket after them, and so are not functions."""
    for index, piece in enumerate(pieces):
        if piece.kind == "group":
            if not (index and pieces[index - 1].is_symbol("_")):
                yield from _unapplied(piece.items)
        elif piece.kind in ("letters", "word") and not (index and pieces[index - 1].is_symbol("_")):
            *others, name = list(piece.text) if piece.kind == "letters" else [piece.text]
            yield from others if len(others) < 3 else ()
            after = pieces[index + 1 : index + 4]
            if len(after) > 1 and after[0].is_symbol("_"):
                subscript, after = spelling_of(after[1:2]), after[2:]
                name += subscript if subscript.isdigit() else "_" + subscript
            is_script = index and pieces[index - 1].is_symbol("^")
            if is_script or not (after and (after[0].is_group("(") or after[0].is_symbol("'"))):
                yield name


def _chain(statement: Statement, scope: Scope, factors: frozenset[str]) -> Chain:
    signs = [piece for piece in statement.pieces if piece.is_link]
    parts = split(statement.pieces, lambda piece: piece.is_link)
    members = []
    for index, part in enumerate(parts):
        beside = {sign.text for sign in signs[max(index - 1, 0) : index + 1]}
        if part:
            is_law = index > 0 and signs[index - 1].text == "~"
            member = _member(part, Reading(scope, factors=factors), is_law, bool(beside & {"~", "indep"}))
            is_spaced_unequal = part[-1].is_symbol("!") and part[-1].spaced
            is_frayed = is_spaced_unequal or bool({part[0].offset, part[-1].offset} & statement.frayed)
            members.append(replace(member, is_frayed=is_frayed))
        else:
            edge = signs[0].offset if index == 0 else signs[index - 1].end
            members.append(Member(edge, edge, fault="" if index == 0 else "nothing follows the sign"))
    return Chain(
        tuple(members), tuple(Relation(sign.text, sign.offset, sign.is_cited) for sign in signs), statement.role
    )


def _member(pieces: list[Piece], first: Reading, is_law: bool, names_variables: bool) -> Member:
    start, end = pieces[0].offset, pieces[-1].end
    if spelling_of(pieces).strip(".,") in ("?", "??", "???"):
        return Member(start, end, is_question=True)

    def tree_of(listing: Listing) -> Node:
        return Tuple(unbracketed(listing)) if names_variables and not is_law else listing.single()

    try:
        listing = read(pieces, first, law=is_law)
        trees = {FIRST: tree_of(listing)}
    except Unreadable as error:
        return Member(start, end, fault=error.cause)
    for choice in choices(frozenset(first.met))[1:]:
        try:
            trees[choice] = tree_of(read(pieces, Reading(first.scope, choice, first.factors), law=is_law))
        except Unreadable:
            continue
    is_list = (len(listing.items) > 1 or any(piece.is_symbol(":") for piece in pieces)) and not names_variables
    return Member(start, end, trees, listing.given, frozenset(first.units), is_list=is_list)
