"""An inequality of algebra. It is flagged only where the text has said for which values it is claimed."""

from dataclasses import replace

from symmnar.checker.attempts import evidence_for
from symmnar.checker.numbers import to_its_digits
from symmnar.checker.ruling import Ruling
from symmnar.checker.verdicts import doubted, ruling_on, unverified
from symmnar.kernel import Obligation, Proof, Unknown
from symmnar.reading.claim import Claim
from symmnar.reading.facts import Equation
from symmnar.reading.purpose import purpose
from symmnar.syntax.notation import tree as t
from symmnar.verdict import Strength


def judge_inequality(claim: Claim, written: Claim, obligation: Obligation) -> Ruling:
    if obligation.matrices or t.contains(t.Tuple(claim.sides), t.Binder):
        return unverified(written, "inequalities between sums, integrals or matrices are not checked")
    others = tuple(item for item in obligation.hypotheses if not claim.is_stated_by(item))
    evidence = evidence_for(obligation := replace(obligation, hypotheses=others))
    if isinstance(evidence, Unknown):
        return unverified(written, evidence.reason)
    if isinstance(evidence, Proof):  # a condition such as `\sigma^2 > 0` is not proved by the custom that it states
        is_custom = any(item.strength is not Strength.STATED for item in evidence.hypotheses)
        return unverified(written, "") if is_custom and purpose(written) else ruling_on(evidence)
    is_told = claim.names <= claim.context.introduced and not (claim.link.is_supposed or any(claim.facts(Equation)))
    if is_told and claim.names <= claim.context.quantified:
        return to_its_digits(claim, obligation, evidence)
    if is_told and not purpose(written):
        return doubted(to_its_digits(claim, obligation, evidence), "it may be a further condition")
    return unverified(written, "it is no identity that could be shown; a range for its letters would decide it")
