"""What to tell someone whose code does not match."""

import math
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any

from symmnar.diagnosis import diagnose
from symmnar.errors import Mismatch, SymmnarError
from symmnar.model import Description
from symmnar.oracle.calling import Subject, native
from symmnar.oracle.formula import ReferenceFormula
from symmnar.oracle.judging import Discrepancy, TrialCall
from symmnar.syntax.notation import to_plain
from symmnar.syntax.notation.tree import Node

DIGITS = 16  # of a double
_SAME = 1e-6


def mismatch(formula: ReferenceFormula, subject: Subject, failure: Discrepancy) -> Mismatch:
    trial = failure.simplest
    case, result = trial
    point = {argument: native(case.point[name], subject.is_whole(name)) for name, argument in subject.spelt.items()}
    error = case.error(trial.number)
    lost = min(max(round(DIGITS + math.log10(min(error, 1))), 0), DIGITS) if error else 0
    mistake, words = _cause(formula, subject, failure)
    question = to_plain(formula.question.tree)
    lines = [
        f"{subject.title} does not match {question} at {failure.failed} of {failure.tried} points",
        f"  at        {arguments_text(point) or 'any values'}",
        f"  it raises {result!r}" if isinstance(result, Exception) else f"  it gives  {result!r}",
        f"  the truth {case.double!r}" if case.double or case.value.contains(0) else f"  the truth {_beyond(trial)}",
        f"  {lost} of {DIGITS} digits lost" + (f" (relative error {error:.2g})" if math.isfinite(error) else ""),
        *([f"  {mistake}: {words}" if mistake else f"  {words}"] if words else []),
    ]
    found = Mismatch("\n".join(lines), point, result, case.double, lost, mistake)
    found.__cause__ = result if isinstance(result, Exception) else None
    return found


def arguments_text(point: Mapping[str, Any]) -> str:
    return ", ".join(f"{name}={value!r}" for name, value in point.items())


def _beyond(trial: TrialCall) -> str:
    return str(trial.case.answer.mid().str(6, radius=False))


def _cause(formula: ReferenceFormula, subject: Subject, failure: Discrepancy) -> tuple[str | None, str]:
    witnesses = failure.witnesses
    if failure.is_from_arrays:
        return None, "it is right when given this point alone, and wrong on arrays; vectorised=False never tries them"
    if failure.is_floor:
        return None, "the tail is clipped: it gives this same value however small the truth becomes"
    if failure.failed > failure.tried / 4 and all(math.isfinite(trial.number) for trial in witnesses):
        if found := _known_mistake(formula, witnesses):
            return found
        if len(witnesses) > 1 and (words := _constant(formula, witnesses) or _sign(formula, subject, witnesses)):
            return None, words
    if all(formula.is_past_edge(trial.case) for trial in (failure.simplest, *witnesses)):
        return None, "this point is outside the support, whose edge moves with the other arguments"
    if failure.is_impossible:
        lower, upper = failure.simplest.case.possible
        return None, f"{to_plain(formula.quantity)} cannot be outside [{lower:g}, {upper:g}]"
    truth = abs(failure.simplest.case.value)
    if 0 < truth < 1e-7 and not isinstance(failure.simplest.result, Exception):
        return None, "this is far in a tail: look for 1 - cdf, the log of a density that underflows, or a cut-off"
    if formula.nesting and failure.failed < failure.tried:
        return None, "it is right at other points: look for too few nodes, or nodes that miss the peak"
    return None, ""


def _known_mistake(formula: ReferenceFormula, witnesses: Sequence[TrialCall]) -> tuple[str, str] | None:
    def matches(description: Description, tree: Node) -> bool:
        try:
            return all(_is_close(formula.estimate(description, tree, t.case.point), t.number) for t in witnesses)
        except SymmnarError:
            return False

    return diagnose(formula.description, formula.quantity, matches)


def _is_close(first: float, second: float) -> bool:
    return math.isclose(first, second, rel_tol=_SAME)


def _constant(formula: ReferenceFormula, witnesses: Sequence[TrialCall]) -> str | None:
    first, *others = (float(trial.case.plain(trial.number) / trial.case.value) for trial in witnesses)
    if not (math.isfinite(first) and first and all(math.isclose(first, other, rel_tol=1e-9) for other in others)):
        return None
    if formula.is_log:
        return f"it is always off by {math.log(first):.7g}, so a constant is wrong or missing"
    return f"it is always {first:.7g} times the truth"


def _sign(formula: ReferenceFormula, subject: Subject, witnesses: Sequence[TrialCall]) -> str | None:
    def fits(name: str, trial: TrialCall) -> bool:
        value = trial.case.point[name]
        mirrored = formula.truth.at({**trial.case.point, name: -value}) if isinstance(value, Fraction) else None
        return mirrored is not None and _is_close(mirrored.double, trial.number)

    names = [name for name in formula.names if name in subject.spelt and all(fits(name, t) for t in witnesses)]
    return f"that is the truth with the sign of {subject.spelt[names[0]]} changed" if names else None
