"""What the text itself defines, such as `m = 5` or `Z ~ N(0, 1)`. It may have gone stale, so it only casts doubt."""

from dataclasses import replace

from symmnar.checker.laws import Judge
from symmnar.checker.ruling import Ruling
from symmnar.checker.verdicts import annotated, doubted, given, unchecked
from symmnar.errors import Disagreement, SymmnarError
from symmnar.reading.claim import Claim
from symmnar.reading.definitions import variants, with_dependences
from symmnar.reading.facts import Definition, Law
from symmnar.syntax.notation import tree as t
from symmnar.syntax.notation.shapes import call_of, is_closed, is_term
from symmnar.verdict import Strength, Verdict


def through_definitions(claim: Claim, plain: Ruling, judge: Judge) -> Ruling:
    """Improve on the ruling that a link got as it stands."""
    if not claim.context.facts:
        return plain
    if plain.is_right:
        dependent = with_dependences(claim)
        return _with_dependences(dependent, judge) if dependent else plain
    best = plain
    for variant in variants(claim):
        try:
            ruling = replace(annotated(judge(variant), before=f"with {_words(variant)}"), setting=None)
        except Disagreement as error:
            return unchecked(error.cause)
        except SymmnarError:
            continue
        used = [item for item in variant.assumes if isinstance(item, Definition | Law)]
        is_recent = not any(item.is_past for item in used)
        has_value = any(isinstance(item, Definition) and is_closed(item.value) for item in used)
        if ruling.is_right and plain.verdict is Verdict.WRONG and (has_value or not is_recent):
            # A slip in algebra often vanishes at a value such as 0 or 1.
            best = doubted(plain, f"it holds only with {_words(variant)}") if is_recent or not has_value else best
        elif (
            ruling.is_right
            and variant.left == variant.right
            and len(used) == 1
            and used[0].subjects[0] in (claim.left, *(call_of(claim.left) or ())[:1])
            and not has_value
        ):
            return given(f"it restates {_words(variant)}")
        elif ruling.is_right or ruling.verdict is Verdict.ANSWERED:
            return ruling
        elif ruling.verdict is Verdict.GIVEN and any(
            item.strength is Strength.USUAL for item in ruling.finding.assumes
        ):
            best = ruling
        elif (
            ruling.is_flagged
            and not best.is_flagged
            and not best.finding.assumes
            and is_recent
            and _is_evaluation(claim, variant)
        ):
            best = doubted(ruling, "that may no longer be meant")
    return best


def _words(claim: Claim) -> str:
    return ", ".join(item.text for item in claim.assumes if isinstance(item, Definition | Law))


def _with_dependences(claim: Claim, judge: Judge) -> Ruling:
    """The link holds if its letters are unrelated, but the text has said that they are not."""
    try:
        ruling = judge(claim)
    except SymmnarError as error:
        ruling = unchecked(error.cause)
    if ruling.is_right or ruling.is_flagged:
        return annotated(ruling, before=f"with {_words(claim)}")
    return unchecked(f"it holds for unrelated letters, but could not be shown with {_words(claim)}")


def _is_evaluation(claim: Claim, variant: Claim) -> bool:
    """Whether it says what something comes to, rather than being a condition or an equation to solve."""
    has_laws = variant.model is not claim.model
    is_about_law = claim.model.factors and all(t.contains(side, t.Query) for side in claim.sides)
    is_result = has_laws and isinstance(claim.left, t.Query) and claim.is_first
    is_result |= (
        claim.names <= claim.context.introduced and all(map(is_closed, variant.sides)) and not is_closed(claim.left)
    )
    if is_term(claim.left) and is_closed(claim.right) and not (has_laws or isinstance(claim.left, t.Apply | t.Density)):
        return False  # it is given a new value
    return (
        claim.is_equality and not claim.link.is_supposed and bool(is_closed(claim.right) or is_about_law or is_result)
    )
