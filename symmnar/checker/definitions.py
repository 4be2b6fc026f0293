"""What the text itself defines, such as `m = 5` or `Z ~ N(0, 1)`. It may have gone stale, so it only casts doubt."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace

from symmnar.checker.claim import Claim, reworded, ruled
from symmnar.checker.laws import Judge, by_standard_deviation, with_text_laws
from symmnar.checker.link import Ruling
from symmnar.checker.shapes import call_of, contains, is_closed, is_term
from symmnar.errors import Disagreement, SymmnarError
from symmnar.model.description import Description
from symmnar.syntax.notation import substitute, to_plain
from symmnar.syntax.notation import tree as t
from symmnar.syntax.notation.tree import Node
from symmnar.verdict import RIGHT, Verdict

_DEEPEST = 4


def expanded(node: Node, definitions: Mapping[Node, Node], used: dict[Node, Node], depth: int = _DEEPEST) -> Node:
    """Put definitions in, and note in `used` which."""
    if depth and node in definitions:
        used[node] = definitions[node]
        return expanded(definitions[node], definitions, used, depth - 1)
    if depth and (call := call_of(node)) and isinstance(rule := definitions.get(call[0]), t.Compare):
        used[call[0]] = rule
        names = [name.id for name in t.children(rule.left) if isinstance(name, t.Name)]
        body = substitute(rule.right, dict(zip(names, call[1], strict=True)))
        return expanded(body, definitions, used, depth - 1)
    if isinstance(node, t.Binder):
        definitions = {term: value for term, value in definitions.items() if node.variable.id not in t.free_names(term)}
    if isinstance(node, t.Query):  # `X = 1` in the text is an event, and no definition of X
        definitions = {
            term: value for term, value in definitions.items() if isinstance(term, t.Name) and term.id[0].islower()
        }
    return t.map_children(node, lambda child: expanded(child, definitions, used, depth))


def through_definitions(claim: Claim, plain: Ruling, judge: Judge) -> Ruling:
    """Improve on the ruling that a link got as it stands."""
    definitions, call = dict(claim.context.definitions), call_of(claim.left)
    is_defining = is_term(claim.left) and claim.is_equality and (claim.is_first or is_closed(claim.right))
    if call and call[0] in definitions and all(map(is_closed, call[1])):
        is_defining = False
    if is_defining:
        definitions.pop(claim.left, None)
        definitions.pop(call[0] if call else claim.left, None)
    best = plain
    for variant, words, used in _variants(claim, definitions):
        try:
            ruling = judge(variant)
        except Disagreement as error:
            return ruled(Verdict.UNCHECKED, error.cause)
        except SymmnarError:
            continue
        ruling = replace(reworded(ruling, before=f"with {words}"), setting=None, condition=None)
        verdict, is_recent = ruling.finding.verdict, not used & claim.context.distant
        if verdict in RIGHT and plain.finding.verdict is Verdict.WRONG:
            if not any(is_closed(definitions.get(term, term)) for term in used):
                return ruled(Verdict.GIVEN, f"it holds only with {words}")
            if is_recent:  # though a slip in algebra often vanishes at a value such as 0 or 1
                best = reworded(plain, Verdict.DOUBTFUL, after=f"it holds only with {words}")
            continue
        if verdict in (*RIGHT, Verdict.ANSWERED):
            return ruling
        is_open = best.finding.verdict in (Verdict.GIVEN, Verdict.UNCHECKED)
        is_news = not is_defining or variant.model is not claim.model
        if verdict in (Verdict.WRONG, Verdict.DOUBTFUL) and is_open and is_recent and is_news and _is_evaluation(claim):
            best = reworded(ruling, Verdict.DOUBTFUL, after="that may no longer be meant")
    return best


def _is_evaluation(claim: Claim) -> bool:
    """Whether it says what something comes to, rather than being a condition or an equation to solve."""
    is_about_law = claim.model.factors and all(contains(side, t.Query) for side in claim.sides)
    return claim.is_equality and not claim.link.is_supposed and bool(is_closed(claim.right) or is_about_law)


def _variants(claim: Claim, definitions: dict[Node, Node]) -> Iterator[tuple[Claim, str, set[Node]]]:
    """The claim with definitions put in, those in words, and the terms that they define."""
    symbolic = {term: value for term, value in definitions.items() if not is_closed(value)}
    numeric = {term: value for term, value in definitions.items() if is_closed(value)}
    seen = set()
    for chosen in ({}, symbolic, definitions, numeric):
        used: dict[Node, Node] = {}
        variant = claim.between(*(expanded(side, chosen, used) for side in claim.sides))
        if variant.sides in seen:
            continue
        seen.add(variant.sides)
        rules = (value if isinstance(value, t.Compare) else t.Compare("=", term, value) for term, value in used.items())
        words = [f"{to_plain(rule.left)} = {to_plain(rule.right)}" for rule in rules]
        for model, laws in _text_models(variant):
            stated = [f"{name} ~ {to_plain(law)}" for name, law in laws.items()]
            yield replace(variant, model=model), ", ".join([*stated, *words]), {*used, *map(t.Name, laws)}
        if used:
            yield variant, ", ".join(words), set(used)


def _text_models(claim: Claim) -> Iterator[tuple[Description, dict[str, Node]]]:
    """The model with the laws that the text gives, first with N(mean, variance) and then with N(mean, sd)."""
    own = claim.context.laws.keys() - claim.model.variables.keys()
    queries = [t.free_names(part) for side in claim.sides for part in t.walk(side) if isinstance(part, t.Query)]
    variables = [names & (own | claim.model.variables.keys()) for names in queries]
    if any(len(names) > 1 and names & own for names in variables) and not claim.link.says_independent:
        return
    needed = sorted(own & set().union(*variables))
    laws = {name: expanded(claim.context.laws[name], claim.context.definitions, {}) for name in needed}
    other = {name: by_standard_deviation(law) for name, law in laws.items()}
    for reading in (laws, other) if other != laws else (laws,) if laws else ():
        with suppress(SymmnarError):
            model = with_text_laws(claim.model, reading)
            if len(model.parameters) == len(claim.model.parameters) or not any(map(is_closed, claim.sides)):
                yield model, reading
