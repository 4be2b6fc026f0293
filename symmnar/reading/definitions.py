"""A link with what the text has defined put in: names, functions, and the laws of variables."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import combinations

from symmnar import model as models
from symmnar.errors import InputError, SymmnarError, Undecided
from symmnar.model.description import Description
from symmnar.reading import customs
from symmnar.reading.claim import Claim
from symmnar.reading.facts import Definition, Independence, Law
from symmnar.syntax.notation import substitute, to_plain
from symmnar.syntax.notation import tree as t
from symmnar.syntax.notation.names import mentions
from symmnar.syntax.notation.shapes import call_of, is_closed, is_term, literals, names_in, queries
from symmnar.syntax.notation.tree import Node
from symmnar.verdict import Hypothesis, Strength

Definitions = Mapping[Node, Definition]
_DEEPEST = 4


def expanded(node: Node, definitions: Definitions, used: list[Definition], depth: int = _DEEPEST) -> Node:
    """Put definitions in, and note in `used` which."""
    if depth and node in definitions:
        used.append(definitions[node])
        return expanded(definitions[node].value, definitions, used, depth - 1)
    if depth and (call := call_of(node)) and (fact := definitions.get(call[0])) and isinstance(fact.value, t.Compare):
        used.append(fact)
        names = [name.id for name in t.children(fact.value.left) if isinstance(name, t.Name)]
        return expanded(
            substitute(fact.value.right, dict(zip(names, call[1], strict=True))), definitions, used, depth - 1
        )
    if isinstance(node, t.Binder):
        definitions = {term: fact for term, fact in definitions.items() if node.variable.id not in t.free_names(term)}
    if isinstance(node, t.Query):  # `X = 1` in the text is an event, and no definition of X
        definitions = {
            term: fact for term, fact in definitions.items() if isinstance(term, t.Name) and term.id[0].islower()
        }
    return t.map_children(node, lambda child: expanded(child, definitions, used, depth))


def _put_in(claim: Claim, definitions: Definitions) -> Claim:
    used: list[Definition] = []
    sides = [expanded(side, definitions, used) for side in claim.sides]
    return claim.between(*sides).assuming(*used)


def usable(claim: Claim) -> dict[Node, Definition]:
    """A link that defines a term does not rest on what it was before, unless that was announced as its meaning."""
    found = {fact.subjects[0]: fact for lapsed in (True, False) for fact in claim.facts(Definition, lapsed=lapsed)}
    if _shows_its_value(claim):
        found = {
            term: replace(fact, strength=Strength.DEFINED, is_distant=fact.is_past) for term, fact in found.items()
        }
    found = {term: fact for term, fact in found.items() if fact.strength is not Strength.LAPSED}
    call = call_of(claim.left)
    is_evaluated = call and not all(isinstance(item, t.Name) for item in call[1]) and call[0] in found
    if is_term(claim.left) and claim.is_equality and (claim.is_first or is_closed(claim.right)) and not is_evaluated:
        for term in (claim.left, call[0] if call else claim.left):
            is_meaning = term in found and found[term].is_announced and not is_closed(found[term].value)
            if not is_meaning or claim.link.is_supposed or found[term].is_past:
                found.pop(term, None)
    return found


def _shows_its_value(claim: Claim) -> bool:
    """A number that comes out right shows which values were meant, wherever they were set. 0 and 1 show nothing."""
    numbers = [side for side in claim.sides if is_closed(side)]
    return claim.is_equality and any(part.value not in (0, 1) for side in numbers for part in literals(side))


def with_dependences(claim: Claim) -> Claim | None:
    """With the definitions that no proof may ignore: of a name that varies with a binder, or makes a sum converge."""
    binders = [part for part in t.walk(t.Tuple(claim.sides)) if isinstance(part, t.Binder)]
    recent = {term: fact for term, fact in usable(claim).items() if not fact.is_past} if binders else {}
    tied: Definitions = {
        term: fact
        for term, fact in recent.items()
        if isinstance(term, t.Name)
        and any(term in names_in(part.body) and _depends(part, term, fact.value) for part in binders)
    }
    changed = _put_in(claim, tied)
    return changed if changed.sides != claim.sides else None


def _depends(binder: t.Binder, name: t.Name, value: Node) -> bool:
    variable = binder.variable.id
    if name == binder.variable or mentions(name, variable):
        return False
    if is_closed(value):
        return not isinstance(binder, t.Derivative) and t.Constant("oo") in t.walk(binder)
    is_held = isinstance(binder, t.Derivative) and binder.is_partial and t.free_names(value) != {variable}
    return variable in t.free_names(value) and not is_held


def variants(claim: Claim) -> Iterator[Claim]:
    """The claim with some of the definitions put in, and with the laws that the text gives."""
    every = usable(claim)
    symbolic = {term: fact for term, fact in every.items() if not is_closed(fact.value)}
    numeric = {term: fact for term, fact in every.items() if is_closed(fact.value)}
    recent = {term: fact for term, fact in every.items() if not fact.is_past}
    seen = set()
    for chosen in ({}, recent, symbolic, every, numeric):
        plain = _put_in(claim, chosen)
        for variant in (*_with_laws(plain, chosen), plain):
            if (key := (variant.sides, variant.model)) not in seen and key != (claim.sides, claim.model):
                seen.add(key)
                yield variant


def extended(model: Description, statements: list[Node]) -> Description:
    try:
        return models.read_model("\n".join([model.text, *map(to_plain, statements)]))
    except InputError as error:
        raise Undecided(error.cause) from None


def other_parametrisation(law: Node) -> tuple[Node, str] | None:
    """`N(10, 2)` or `Exp(2)` as some books mean it, and that in words."""
    match law:
        case t.Apply(t.Name(family), (*others, last)) if family in customs.OTHER_ARGUMENT:
            key = customs.OTHER_ARGUMENT[family]
            is_clear = isinstance(last, t.Compare) or last == t.number(1) or (key == "sd" and isinstance(last, t.Pow))
            if not is_clear:
                return replace(
                    law, arguments=(*others, t.Compare("=", t.Name(key), last))
                ), f"{to_plain(last)} is the {key} of {to_plain(law)}"
    return None


def _with_laws(claim: Claim, definitions: Definitions) -> Iterator[Claim]:
    """Two variables of one probability or moment must be said to be independent."""
    stated = {fact.subjects[0]: fact for lapsed in (True, False) for fact in claim.facts(Law, lapsed=lapsed)}
    own = {
        name.id: fact
        for name, fact in stated.items()
        if isinstance(name, t.Name) and name.id not in claim.model.variables
    }
    groups = [
        t.free_names(part) & (own.keys() | claim.model.variables.keys())
        for side in claim.sides
        for part in queries(side)
    ]
    needed = {name: own[name] for name in sorted(own.keys() & set().union(*groups))}
    joint = [_independence(claim, names, own) for names in groups if len(names) > 1 and names & own.keys()]
    if not needed or None in joint:
        return
    if _shows_its_value(claim):
        needed = {
            name: replace(fact, strength=Strength.DEFINED, is_distant=fact.is_past) for name, fact in needed.items()
        }
    if any(fact.strength is Strength.LAPSED for fact in needed.values()):
        return
    used: list[Definition] = []
    laws = {name: expanded(fact.law, definitions, used) for name, fact in needed.items()}
    others = {name: found for name, law in laws.items() if (found := other_parametrisation(law))}
    usual = [Hypothesis(words, Strength.USUAL) for _, words in others.values()]
    for reading, more in [
        (laws, []),
        *([(laws | {name: law for name, (law, _) in others.items()}, usual)] if others else []),
    ]:
        with suppress(SymmnarError):
            model = extended(claim.model, [t.Distributed((t.Name(name),), (), law) for name, law in reading.items()])
            if len(model.parameters) == len(claim.model.parameters) or not any(map(is_closed, claim.sides)):
                yield replace(claim, model=model).assuming(*needed.values(), *used, *filter(None, joint), *more)


def _independence(claim: Claim, names: set[str], laws: Mapping[str, Law]) -> Independence | None:
    """A statement that all of some variables are independent. One that is another's parameter is not."""
    if any(
        one in laws and other in t.free_names(laws[one].law)
        for pair in combinations(names, 2)
        for one, other in (pair, pair[::-1])
    ):
        return None
    covering = (fact for fact in claim.facts(Independence) if set(map(t.Name, names)) <= set(fact.subjects))
    return next((fact for fact in covering if not fact.given and (not fact.split or len(fact.subjects) == 2)), None)
