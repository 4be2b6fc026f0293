"""One link to its ruling. This is what runs in the worker."""

import pickle
from dataclasses import replace
from functools import lru_cache

from symmnar import answer
from symmnar import model as models
from symmnar.checker import laws
from symmnar.checker.claim import Claim, reworded, ruled, worst
from symmnar.checker.definitions import through_definitions
from symmnar.checker.dots import without_dots
from symmnar.checker.entries import both_signs, entrywise, has_entries
from symmnar.checker.link import Link, Ruling
from symmnar.checker.numbers import compare_numbers, divergence
from symmnar.checker.routes import Routes
from symmnar.checker.shapes import contains, is_closed, is_term, outside_queries
from symmnar.checker.stated import judge_stated
from symmnar.checker.symbolic import judge_symbolic
from symmnar.errors import Disagreement, Divergent, InputError, SymmnarError, Undecided
from symmnar.model.description import NO_MODEL, Description
from symmnar.notation import tree as t
from symmnar.notation.chains import choices
from symmnar.notation.reading import STRAINED, Fork
from symmnar.verdict import RIGHT, Finding, Verdict

_FLAGGED = (Verdict.WRONG, Verdict.DOUBTFUL)
_SCALES = frozenset({"thousand", "million", "billion", "trillion", "per", "degrees"})


@lru_cache(maxsize=8)
def _unpacked(packed: bytes) -> Description:
    model: Description = pickle.loads(packed)
    return model


def judge(packed_model: bytes, link: Link) -> Ruling:
    left, right = link.left, link.right
    if left.tree is None and not left.is_question:
        return ruled(Verdict.GIVEN, "its left side is in the prose")
    if left.is_list or right.is_list:
        is_naming = any(
            is_term(member.tree) or (member.is_list and not is_closed(member.tree))
            for member in (left, right)
            if member.tree
        )
        return (
            ruled(Verdict.GIVEN, "a list of values")
            if is_naming
            else ruled(Verdict.UNCHECKED, "could not tell what the comma or colon means")
        )
    if len(units := {unit.rstrip("s") for unit in left.units | right.units}) > 1:
        return ruled(Verdict.UNCHECKED, f"different units: {', '.join(sorted(left.units | right.units))}")
    ruling = _under_readings(_unpacked(packed_model), link)
    if ruling.finding.verdict in _FLAGGED:
        if left.is_frayed or right.is_frayed:
            return ruled(Verdict.UNCHECKED, "a side seems to go on outside this line or formula")
        if any(word in _SCALES for unit in units for word in [*unit.split(), unit + "s"]):
            return ruled(Verdict.UNCHECKED, f"the unit may scale the value: {units.pop()}")
    return ruling


def _under_readings(model: Description, link: Link) -> Ruling:
    """Notation with two readings is wrong only if it fails under both."""
    first = None
    for choice in choices(link.left.forks | link.right.forks):
        left, right = link.left.under(choice), link.right.under(choice)
        if link.left.is_question or link.right.is_question:
            return _with_text(Claim(model, left or right or t.Label("?"), "?", t.number(0), link))
        if (
            left is None
            or right is None
            or (first and Fork.PRODUCT in choice and first.finding.verdict not in _FLAGGED)
        ):
            continue
        ruling = _with_text(Claim(model, without_dots(left), link.relation.sign, without_dots(right), link))
        verdict, reading = (
            ruling.finding.verdict,
            "read so that " + " and ".join(fork.value for fork in Fork if fork in choice),
        )
        if first is None:
            first = ruling
            if verdict in RIGHT or ruling.setting:
                break
        elif verdict in RIGHT and not choice & STRAINED:
            return reworded(ruling, before=reading)
        elif first.finding.verdict is Verdict.WRONG and verdict is not Verdict.WRONG:
            if verdict in RIGHT:
                first = reworded(first, Verdict.DOUBTFUL, after=f"it holds if {reading}")
            elif not choice & STRAINED:
                first = reworded(ruling, before=reading)
    assert first is not None
    return first


def _with_text(claim: Claim) -> Ruling:
    """As it stands, and failing that with what the text has defined."""
    try:
        try:
            ruling = _relation(claim)
        except Disagreement:
            raise
        except SymmnarError as error:
            ruling = ruled(Verdict.UNCHECKED, error.cause)
        if ruling.finding.verdict in (*RIGHT, Verdict.ANSWERED) or ruling.setting or claim.sign in ("~", "indep", ":="):
            return ruling
        return through_definitions(claim, ruling, _relation)
    except Disagreement as error:
        return ruled(Verdict.UNCHECKED, error.cause)


def _relation(claim: Claim) -> Ruling:
    match claim.sign:
        case "?":
            return _answer(claim)
        case "~":
            return laws.judge_law(claim, _comparison)
        case "indep":
            return _independence(claim)
        case "propto":
            return laws.judge_proportion(claim, _comparison)
        case "in" | "notin":
            return _membership(claim)
        case ":=":
            ruling = _comparison(replace(claim, sign="=", link=replace(claim.link, is_supposed=True)))
            return ruling if ruling.finding.verdict in (*RIGHT, Verdict.GIVEN) else ruled(Verdict.GIVEN, "a definition")
    if any(contains(side, t.PlusMinus) for side in claim.sides):
        pair = both_signs(claim)
        return worst(map(_comparison, pair)) if pair else ruled(Verdict.GIVEN, "two values")
    return _comparison(claim)


def _answer(claim: Claim) -> Ruling:
    model, node = claim.model, models.resolve(claim.model, claim.left)
    if contains(node, t.Apply) or (isinstance(node, t.Name) and node.id not in model.parameters):
        raise Undecided("nothing says what this is")
    settings = {name: value for name, value in claim.context.settings.items() if name in model.parameters}
    result = answer.answer(model, node, settings)
    if not model.factors and result.quantity.value is None and claim.context.definitions and t.free_names(node):
        raise Undecided("it depends on what the text defines")
    return Ruling(Finding(Verdict.ANSWERED, "", result.quantity, None, result.crosscheck))


def _independence(claim: Claim) -> Ruling:
    names = {name for side in claim.sides for name in t.free_names(side)}
    if names <= claim.model.factor_of.keys():
        return laws.judge_independence(claim, _comparison)
    return ruled(Verdict.GIVEN, "an assumption")


def _membership(claim: Claim) -> Ruling:
    """`0.4 \\in [0.24, 0.64]` is checked. With names in it, it is a statement about them."""
    element, collection = claim.sides
    if not (claim.sign == "in" and is_closed(element) and is_closed(collection) and isinstance(collection, t.Tuple)):
        return ruled(Verdict.GIVEN, "a statement of where a value lies")

    def inside(sign: str) -> Ruling:
        pairs = zip((collection.items[0], element), (element, collection.items[-1]), strict=True)
        return worst(_comparison(replace(claim.between(*pair), sign=sign)) for pair in pairs)

    strictly, loosely = inside("<"), inside("<=")
    return (
        loosely
        if strictly.finding.verdict is loosely.finding.verdict
        else ruled(Verdict.GIVEN, "it is an end of the interval")
    )


def _comparison(claim: Claim) -> Ruling:
    if any(
        isinstance(part, t.Set | t.Compare | t.And | t.Or | t.Not)
        for side in claim.sides
        for part in (side, *t.children(side))
        if not isinstance(side, t.Query | t.Indicator | t.Series | t.Apply)
    ):
        return ruled(Verdict.GIVEN, "a statement about sets or events")
    stated = _resolved(claim)
    if any(map(has_entries, claim.sides)):
        if claim.is_first and is_term(claim.left) and not contains(claim.left, t.Query):
            return ruled(Verdict.GIVEN, "a definition")
        if not claim.is_equality:
            raise Undecided("an inequality between tuples or matrices")
        if len(entries := entrywise(stated or claim)) > 1:
            ruling = worst(_scalar(entry, _resolved(entry)) for entry in entries)
            return replace(ruling, finding=replace(ruling.finding, value=None), setting=None)
        claim, stated = entries[0], _resolved(entries[0])
    return _scalar(claim, stated)


def _resolved(claim: Claim) -> Claim | None:
    """The claim in the model's terms, if it is about the model and the model explains all of it."""
    model = claim.model
    if model is NO_MODEL or not model.text:
        return None
    try:
        sides = [models.resolve(model, side) for side in claim.sides]
    except InputError:
        return None
    names = {name for side in sides for name in t.free_names(side)}
    is_unknown = any(
        contains(side, t.Apply) or any(isinstance(part, t.Label) for part in outside_queries(side)) for side in sides
    )
    if is_unknown or any(model.variables[name].role == "random" for name in names & model.variables.keys()):
        return None
    is_about = not names or names & {*model.variables, *model.parameters}
    return claim.between(*sides) if is_about else None


def _scalar(claim: Claim, stated: Claim | None) -> Ruling:
    try:
        if stated:
            return judge_stated(stated)
        if all(map(is_closed, claim.sides)) and not any(
            t.is_antiderivative(part) for side in claim.sides for part in t.walk(side)
        ):
            return compare_numbers(claim, Routes(NO_MODEL))
    except Divergent as error:
        return divergence(stated or claim, error)
    ruling = judge_symbolic(claim)
    if claim.model.factors and ruling.finding.verdict not in RIGHT:
        for side in claim.sides:
            models.resolve(claim.model, side)  # raises, naming the variable that the model lacks
    return ruling
