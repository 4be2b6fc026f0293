"""Sends a claim to the rules for its sign and its kind of sides."""

from dataclasses import replace

from symmnar import kernel
from symmnar import model as models
from symmnar.checker import laws
from symmnar.checker.claim import Claim, ruled, worst
from symmnar.checker.entries import both_signs, entrywise, has_entries
from symmnar.checker.link import Ruling
from symmnar.checker.matrices import matrix_names, multiplies_matrices
from symmnar.checker.numbers import compare_numbers, compare_with_infinity, divergence
from symmnar.checker.routes import Routes
from symmnar.checker.shapes import contains, is_closed, is_term, outside_queries
from symmnar.checker.stated import judge_stated
from symmnar.checker.symbolic import judge_symbolic
from symmnar.errors import Divergent, InputError, Undecided
from symmnar.model.description import NO_MODEL
from symmnar.syntax.notation import tree as t
from symmnar.verdict import RIGHT, Finding, Verdict

_EVENTS = t.Set | t.Compare | t.And | t.Or | t.Not


def judge_relation(claim: Claim) -> Ruling:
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
        return _two_values(claim)
    return _comparison(claim)


def _two_values(claim: Claim) -> Ruling:
    """What follows `\\pm` may be negative, so the ends may pair up either way."""
    pair = both_signs(claim)
    if not pair:
        return ruled(Verdict.GIVEN, "two values")
    ruling = worst(map(_comparison, pair))
    if ruling.finding.verdict is not Verdict.WRONG:
        return ruling
    crossed = worst(
        _comparison(one.between(one.left, other.right)) for one, other in zip(pair, pair[::-1], strict=True)
    )
    return ruling if crossed.finding.verdict is Verdict.WRONG else crossed


def _answer(claim: Claim) -> Ruling:
    model, node = claim.model, models.resolve(claim.model, claim.left)
    unknown = t.free_names(node) - {*model.parameters, *model.variables}
    if contains(node, t.Apply) or (unknown and is_term(node) and not contains(node, t.Query)):
        raise Undecided("nothing says what this is")
    if any(t.Name(name) in claim.context.definitions for name in unknown):
        raise Undecided("it depends on what the text defines")
    settings = {name: value for name, value in claim.context.settings.items() if name in model.parameters}
    result = kernel.answer(model, node, settings)
    return Ruling(Finding(Verdict.ANSWERED, "", result.quantity, None, result.crosscheck))


def _independence(claim: Claim) -> Ruling:
    names = claim.names
    if names <= claim.model.factor_of.keys():
        return laws.judge_independence(claim, _comparison)
    if claim.link.is_supposed or not _is_random(claim):
        return ruled(Verdict.GIVEN, "an assumption")
    from symmnar import anylaw

    statement = t.Independent(laws.items_of(claim.left), laws.items_of(claim.right), claim.link.right.given)
    return Ruling(anylaw.judge_independence(claim.model, statement))


def _is_random(claim: Claim) -> bool:
    return any(variable.role == "random" for variable in claim.model.variables.values())


def _membership(claim: Claim) -> Ruling:
    """`0.4 \\in [0.24, 0.64]` is checked. With names in it, it is a statement about them."""
    element, collection = claim.sides
    if not (claim.sign == "in" and is_closed(element) and is_closed(collection) and isinstance(collection, t.Tuple)):
        return ruled(Verdict.GIVEN, "a statement of where a value lies")
    pairs = [(collection.items[0], element), (element, collection.items[-1])]
    strictly, loosely = (
        worst(_comparison(replace(claim.between(*pair), sign=sign)) for pair in pairs) for sign in ("<", "<=")
    )
    is_clear = strictly.finding.verdict is loosely.finding.verdict
    return loosely if is_clear else ruled(Verdict.GIVEN, "it is an end of the interval")


def _comparison(claim: Claim) -> Ruling:
    if any(isinstance(side, _EVENTS) for side in claim.sides):
        return ruled(Verdict.GIVEN, "a statement about sets or events")
    if not any(map(has_entries, claim.sides)):
        return _scalar(claim)
    if claim.is_first and is_term(claim.left) and not contains(claim.left, t.Query):
        return ruled(Verdict.GIVEN, "a definition")
    if not claim.is_equality:
        raise Undecided("an inequality between tuples or matrices")
    if matrix_names(claim) - {*claim.model.variables, *claim.model.parameters}:
        raise Undecided("the entries may themselves be matrices")
    entries = entrywise(_resolved(claim) or claim)
    if len(entries) == 1:
        return _scalar(entries[0])
    ruling = worst(map(_scalar, entries))
    return replace(ruling, finding=replace(ruling.finding, value=None), setting=None)


def _resolved(claim: Claim) -> Claim | None:
    """The claim in the model's terms, if it is about the model and the model explains all of it."""
    model = claim.model
    if not model.text:
        return None
    if all(map(is_closed, claim.sides)):
        return claim
    try:
        sides = [models.resolve(model, side) for side in claim.sides]
    except InputError:
        return None
    names = {name for side in sides for name in t.free_names(side)}
    parts = [part for side in sides for part in outside_queries(side)]
    if any(contains(side, t.Apply) for side in sides) or any(isinstance(part, t.Label) for part in parts):
        return None
    if any(model.variables[name].role == "random" for name in names & model.variables.keys()):
        return None
    is_about = not names or any(name in model.variables or name in model.parameters for name in names)
    return claim.between(*sides) if is_about else None


def _scalar(claim: Claim) -> Ruling:
    stated = _resolved(claim)
    try:
        if stated:
            return compare_with_infinity(stated) or judge_stated(stated)
        if all(map(is_closed, claim.sides)):
            return compare_with_infinity(claim) or compare_numbers(claim, Routes(NO_MODEL))
    except Divergent as error:
        return divergence(stated or claim, error)
    ruling = _for_every_law(claim) or judge_symbolic(claim)
    if claim.model.factors and not _is_random(claim) and ruling.finding.verdict not in RIGHT:
        for side in claim.sides:
            models.resolve(claim.model, side)  # raises, naming the variable that the model lacks
    return ruling


def _for_every_law(claim: Claim) -> Ruling | None:
    if not any(contains(side, t.Query | t.Apply) for side in claim.sides):
        return None
    if multiplies_matrices(claim):
        return None
    from symmnar import anylaw  # on first use, since most documents with a model never need it

    model = claim.model if _is_random(claim) else NO_MODEL
    finding = anylaw.judge(model, claim.left, "=" if claim.is_equality else claim.sign, claim.right)
    is_flagged = finding and finding.verdict in (Verdict.WRONG, Verdict.DOUBTFUL)
    if is_flagged and (claim.link.is_supposed or claim.link.relation.is_cited or claim.sign == "approx"):
        return ruled(Verdict.GIVEN, "an approximation" if claim.sign == "approx" else "it does not hold for every law")
    return Ruling(finding) if finding else None
