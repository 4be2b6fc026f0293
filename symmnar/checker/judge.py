"""One link to its ruling, under each reading of its notation. This is what runs in the worker."""

import pickle
from functools import lru_cache

from symmnar.checker.claim import Claim, reworded, ruled
from symmnar.checker.definitions import through_definitions
from symmnar.checker.dots import without_dots
from symmnar.checker.link import Link, Ruling
from symmnar.checker.relations import judge_relation
from symmnar.checker.shapes import is_closed, is_term
from symmnar.errors import Disagreement, SymmnarError
from symmnar.model.description import Description
from symmnar.syntax.notation import tree as t
from symmnar.syntax.notation.chains import Choice, choices
from symmnar.syntax.notation.reading import STRAINED, Fork
from symmnar.syntax.notation.tree import ELLIPSIS
from symmnar.verdict import RIGHT, Verdict

_FLAGGED = (Verdict.WRONG, Verdict.DOUBTFUL)
_SCALES = frozenset({"thousand", "million", "billion", "trillion", "per", "degree"})
_EXCUSES = STRAINED | {Fork.PRODUCT, Fork.FUNCTION}  # readings that may lift a blame, but prove nothing by themselves


@lru_cache(maxsize=8)
def _unpacked(packed: bytes) -> Description:
    model: Description = pickle.loads(packed)
    return model


def judge(packed_model: bytes, link: Link) -> Ruling:
    model, left, right = _unpacked(packed_model), link.left, link.right
    if (left.is_question and right.tree) or (right.is_question and left.tree):
        return _with_text(Claim(model, without_dots(left.tree or right.tree or ELLIPSIS), "?", t.number(0), link))
    if left.tree is None or right.tree is None or ELLIPSIS in (left.tree, right.tree):
        return ruled(Verdict.GIVEN, "one side is left to the words round it")
    if left.is_list or right.is_list:
        if any(
            is_term(side) or (isinstance(side, t.Tuple) and not is_closed(side)) for side in (left.tree, right.tree)
        ):
            return ruled(Verdict.GIVEN, "a list of values")
        return ruled(Verdict.UNCHECKED, "could not tell what the comma or colon means")
    units = {unit.rstrip("s") for unit in left.units | right.units}
    if len(units) > 1:
        return ruled(Verdict.UNCHECKED, f"different units: {', '.join(sorted(left.units | right.units))}")
    return _tempered(_under_readings(model, link, left.tree, right.tree), link, units)


def _tempered(ruling: Ruling, link: Link, units: set[str]) -> Ruling:
    """Blame is lifted where what was read may not be all that was meant."""
    left, right, verdict = link.left, link.right, ruling.finding.verdict
    if verdict not in _FLAGGED:
        return ruling
    if left.is_frayed or right.is_frayed:
        return ruled(Verdict.UNCHECKED, "a side seems to go on outside this line or formula")
    is_conversion = left.units and not right.units and isinstance(left.tree, t.Number)
    if is_conversion or any(word in _SCALES for unit in units for word in unit.split()):
        return ruled(Verdict.UNCHECKED, f"the unit may scale the value: {units.pop()}")
    if verdict is Verdict.WRONG and Fork.UPPER_TAIL in left.forks | right.forks:
        return reworded(ruling, Verdict.DOUBTFUL, after="books differ on what the subscript of a quantile means")
    inner = (child for member in (left, right) if member.tree for child in t.children(member.tree))
    if verdict is Verdict.WRONG and any(part != ELLIPSIS and ELLIPSIS in t.walk(part) for part in inner):
        return reworded(ruling, Verdict.DOUBTFUL, after="the dots may stand for data")
    return ruling


def explain(packed_model: bytes, link: Link, ruling: Ruling) -> Ruling:
    """A call of its own, so that a search which runs out of time cannot cost the verdict."""
    from symmnar.checker.explaining import explained

    left, right = (without_dots(member.tree or ELLIPSIS) for member in (link.left, link.right))
    return explained(Claim(_unpacked(packed_model), left, link.relation.sign, right, link), ruling)


def _under_readings(model: Description, link: Link, left: t.Node, right: t.Node) -> Ruling:
    """Notation with two readings is wrong only if it fails under both."""

    def under(choice: Choice) -> Ruling:
        sides = (link.left.under(choice) or left, link.right.under(choice) or right)
        return _with_text(Claim(model, without_dots(sides[0]), link.relation.sign, without_dots(sides[1]), link))

    first, *others = choices(link.left.forks | link.right.forks)
    best = under(first)
    for choice in others:
        if best.finding.verdict in RIGHT or best.setting:
            break
        if choice & _EXCUSES and best.finding.verdict is not Verdict.WRONG:
            continue
        ruling = under(choice)
        verdict = ruling.finding.verdict
        reading = "read so that " + " and ".join(fork.value for fork in Fork if fork in choice)
        if choice & STRAINED:
            best = reworded(best, Verdict.DOUBTFUL, after=f"it holds if {reading}") if verdict in RIGHT else best
        elif verdict in RIGHT or (best.finding.verdict is Verdict.WRONG is not verdict and Fork.NARROW not in choice):
            best = reworded(ruling, before=reading)
    return best


def _with_text(claim: Claim) -> Ruling:
    """As it stands, and failing that with what the text has defined."""
    try:
        ruling = judge_relation(claim)
    except Disagreement as error:
        return ruled(Verdict.UNCHECKED, error.cause)
    except SymmnarError as error:
        ruling = ruled(Verdict.UNCHECKED, error.cause)
    if ruling.finding.verdict in (*RIGHT, Verdict.ANSWERED) or ruling.setting or claim.sign in ("~", "indep", ":="):
        return ruling
    return through_definitions(claim, ruling, judge_relation)
