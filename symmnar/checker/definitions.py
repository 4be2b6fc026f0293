"""What the text itself defines, such as `m = 5` or `Z ~ N(0, 1)`. It may have gone stale, so it only casts doubt."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from symmnar.checker.claim import Claim, reworded
from symmnar.checker.laws import Judge, by_standard_deviation, with_text_laws
from symmnar.checker.link import Ruling
from symmnar.checker.shapes import is_closed, is_term
from symmnar.errors import Disagreement, SymmnarError
from symmnar.model.description import Description
from symmnar.notation import to_plain
from symmnar.notation import tree as t
from symmnar.notation.tree import Node
from symmnar.verdict import RIGHT, Verdict

_DEEPEST = 4


def expanded(node: Node, definitions: Mapping[Node, Node], used: dict[Node, Node], depth: int = _DEEPEST) -> Node:
    """Put definitions in, and note in `used` which."""
    if depth and node in definitions:
        used[node] = definitions[node]
        return expanded(definitions[node], definitions, used, depth - 1)
    if isinstance(node, t.Binder):
        definitions = {term: value for term, value in definitions.items() if node.variable.id not in t.free_names(term)}
    if isinstance(node, t.Query):  # `X = 1` in the text is an event, and no definition of X
        definitions = {
            term: value for term, value in definitions.items() if isinstance(term, t.Name) and term.id[0].islower()
        }
    return t.map_children(node, lambda child: expanded(child, definitions, used, depth))


def text_models(claim: Claim) -> Iterator[tuple[Description, str]]:
    """The model with the laws that the text gives, first with N(mean, variance) and then with N(mean, sd)."""
    queries = [part for side in claim.sides for part in t.walk(side) if isinstance(part, t.Query)]
    names = [t.free_names(query) & (claim.context.laws.keys() | claim.model.variables.keys()) for query in queries]
    laws = {
        name: law
        for name, law in claim.context.laws.items()
        if name not in claim.model.variables and any(name in found for found in names)
    }
    is_joint = any(len(found) > 1 and found & laws.keys() for found in names)
    if not laws or (is_joint and not claim.link.says_independent):
        return
    laws = {name: expanded(law, claim.context.definitions, {}) for name, law in laws.items()}
    other = {name: by_standard_deviation(law) for name, law in laws.items()}
    for reading in (laws, other) if other != laws else (laws,):
        try:
            yield (
                with_text_laws(claim.model, reading),
                ", ".join(f"{name} ~ {to_plain(law)}" for name, law in reading.items()),
            )
        except SymmnarError:
            continue


def through_definitions(claim: Claim, plain: Ruling, judge: Judge) -> Ruling:
    """Improve on the ruling that a link got as it stands."""
    definitions = dict(claim.context.definitions)
    is_defining = claim.is_first and is_term(claim.left) and claim.is_equality
    if is_defining:
        definitions.pop(claim.left, None)
    doubt = None
    for variant, words, is_recent in _variants(claim, definitions):
        try:
            ruling = judge(variant)
        except Disagreement:
            raise
        except SymmnarError:
            continue
        ruling = replace(reworded(ruling, before=f"with {words}"), setting=None, condition=None)
        if ruling.finding.verdict in (*RIGHT, Verdict.ANSWERED):
            return ruling
        is_claim = not (is_defining and variant.model is claim.model) and not claim.link.is_supposed
        is_settled = variant.model is not claim.model or all(map(is_closed, variant.sides)) or claim.model.factors
        if ruling.finding.verdict in (Verdict.WRONG, Verdict.DOUBTFUL) and is_claim and is_settled and is_recent:
            doubt = doubt or reworded(ruling, Verdict.DOUBTFUL, after="that may no longer be meant")
    return doubt if doubt and plain.finding.verdict in (Verdict.GIVEN, Verdict.UNCHECKED) else plain


def _variants(claim: Claim, definitions: dict[Node, Node]) -> Iterator[tuple[Claim, str, bool]]:
    symbolic = {term: value for term, value in definitions.items() if not is_closed(value)}
    numeric = {term: value for term, value in definitions.items() if is_closed(value)}
    seen = set()
    for chosen in ({}, definitions, numeric, symbolic):
        used: dict[Node, Node] = {}
        variant = claim.between(*(expanded(side, chosen, used) for side in claim.sides))
        if variant.sides in seen:
            continue
        seen.add(variant.sides)
        words = [f"{to_plain(term)} = {to_plain(value)}" for term, value in used.items()]
        for model, laws in text_models(variant):
            yield replace(variant, model=model), ", ".join([laws, *words]), not used.keys() & claim.context.distant
        if used:
            yield variant, ", ".join(words), not used.keys() & claim.context.distant
