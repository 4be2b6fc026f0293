"""Evidence on steps that are claimed for every law: a normal form on one side, and finite laws on the other."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from symmnar.errors import Disagreement, Undecided
from symmnar.kernel import wording
from symmnar.kernel.evidence import Counterexample, Evidence, Proof, Unknown
from symmnar.kernel.seal import SEAL
from symmnar.model import graphoid
from symmnar.routes.exact.general.inequalities import is_at_least
from symmnar.routes.exact.general.proving import constant_gap, sides_under
from symmnar.routes.general.laws import FiniteLaw, Trial, meets
from symmnar.routes.general.step import WIDTH, GeneralStep
from symmnar.routes.numeric.general.evaluation import are_close
from symmnar.routes.numeric.general.trials import (
    CONFIRMING,
    Outcome,
    holds,
    outcomes,
    small_trials,
    special_trials,
    trials,
)
from symmnar.syntax.notation import rational_value
from symmnar.syntax.notation import tree as t
from symmnar.syntax.notation.arithmetic import HOLDS
from symmnar.verdict import Crosscheck, Hypothesis

_TESTING = 24  # laws
_TOO_LARGE = Unknown("found no proof, and the model has too many variables to seek a counterexample")


class Failure(NamedTuple):
    """What the numeric route alone found. It is no evidence until `refute` has confirmed it."""

    step: GeneralStep
    outcome: Outcome


def decide_equality(
    steps: Iterable[GeneralStep], hypotheses: tuple[Hypothesis, ...], *, has_open_length: bool
) -> Proof | Failure | Unknown:
    """There is one step, or one for each of a few lengths of its sums."""
    proofs = []
    for step in steps:
        if not isinstance(found := _equality(step, hypotheses), Proof):
            return found
        proofs.append(found)
    if has_open_length:
        return replace(proofs[0], seal=SEAL, reason="it holds for sums of a few terms", is_complete=False)
    return proofs[0]


def _equality(step: GeneralStep, hypotheses: tuple[Hypothesis, ...]) -> Proof | Failure | Unknown:
    """A few laws first, since most links that fail do so at once; then a proof; and with none, many laws."""
    few = CONFIRMING * (3 if len(step.separations) > 1 else 1)  # a law that meets several often meets more
    tried = list(_until_failure(outcomes(step, trials(step, few))))
    is_proved = all(outcome.is_equal for outcome in tried) and constant_gap(step) == 0
    if all(outcome.is_equal for outcome in tried) and (not is_proved or len(tried) < 2):
        tried = list(_until_failure(outcomes(step, chain(trials(step, _TESTING), special_trials(step)))))
    if tried and not tried[-1].is_equal:
        if is_proved:
            raise Disagreement("the two routes disagree: the step has a proof, and yet a law fails it")
        return Failure(step, tried[-1])
    if len(tried) < 2 or not (is_proved or _is_well_tried(step, tried)):
        return Unknown("no proof was found, and finite laws could not test it")
    if is_proved:
        reason = "it holds for every law" + " that meets the independences" * bool(step.separations)
    else:
        _confirm(step, tried[0])
        reason = f"no proof was found, but it held in {len(tried)} trials on finite laws"
    gap = max(abs(outcome.left - outcome.right) for outcome in tried)
    check = Crosscheck(wording.decimal(tried[0].left), wording.decimal(gap, 1), len(tried))
    return Proof(SEAL, reason, hypotheses=hypotheses, crosscheck=check, is_complete=is_proved)


def _until_failure(tried: Iterator[Outcome]) -> Iterator[Outcome]:
    for outcome in tried:
        yield outcome
        if not outcome.is_equal:
            return


def _is_well_tried(step: GeneralStep, tried: Sequence[Outcome]) -> bool:
    """The values tried lie around the numbers in `X > 50`, but may all miss the edge of `|X - 50| < 3`."""
    link = t.Tuple(step.sides)
    bends = [part for part in step.parts if isinstance(part, t.Call) and part.function in ("abs", "min", "max")]
    compound = [side for part in step.comparisons for side in t.children(part) if rational_value(side) is None]
    hidden = [*bends, *(step.comparisons if any(map(t.children, compound)) else ())]
    if any(isinstance(part, t.Number) and part.value not in (0, 1, 2) for node in hidden for part in t.walk(node)):
        return False
    return not t.contains(link, t.Compare) or len({outcome.left for outcome in tried}) > 2


def _confirm(step: GeneralStep, outcome: Outcome) -> None:
    for exact, numeric in zip(sides_under(step, outcome.trial), (outcome.left, outcome.right), strict=True):
        if exact is None or not (exact == numeric if outcome.is_exact else are_close(exact, numeric)):
            raise Disagreement("the two routes disagree on the values of the sides under a small law")


def refute(failure: Failure, hypotheses: tuple[Hypothesis, ...]) -> Counterexample | Unknown:
    """The smallest law that is found to fail it, once both routes have found the same values under that law."""
    step = failure.step
    if not step.has_every_separation:
        return _TOO_LARGE
    outcome = _shrunk(step, next(_failures(step, small_trials(step)), failure.outcome))
    if any(value != 1 for name, value in outcome.trial.names.items() if name.startswith(WIDTH)):
        raise Undecided("found no discrete law that fails it")
    _confirm(step, outcome)
    return Counterexample(SEAL, wording.counterexample(step, outcome), hypotheses=hypotheses)


def _failures(step: GeneralStep, tried: Iterable[Trial]) -> Iterator[Outcome]:
    return (outcome for outcome in outcomes(step, tried) if not outcome.is_equal)


def _shrunk(step: GeneralStep, outcome: Outcome) -> Outcome:
    """Values are dropped, one at a time, while the law meets the independences and the sides still differ."""
    for place, variable in enumerate(outcome.trial.law.variables):
        for value in outcome.trial.law.values(variable):
            law = outcome.trial.law
            law = FiniteLaw(law.variables, (item for item in law.weights.items() if item[0][place] != value))
            is_kept = len(law.values(variable)) > 1 and all(
                meets(law.variables, law.weights, s) for s in step.separations
            )
            outcome = next(_failures(step, [Trial(law, outcome.trial.names)] if is_kept else []), outcome)
    return outcome


def decide_inequality(step: GeneralStep, sign: str, hypotheses: tuple[Hypothesis, ...]) -> Evidence:
    """It is never merely tested, for `P(A) <= 0.99` holds under most laws. It fails only if the reverse is proved."""
    flipped = replace(step, left=step.right, right=step.left)
    claimed, opposite = (step, flipped) if sign[0] == ">" else (flipped, step)
    is_proved = sign[-1] == "=" and is_at_least(claimed)
    if not (is_proved or is_at_least(opposite)):
        return Unknown("found no proof of it or of its reverse")
    apart = list(_failures(step, tried := list(trials(step, CONFIRMING))))
    if any(HOLDS[sign](outcome.left, outcome.right) != is_proved for outcome in apart):
        raise Disagreement("the two routes disagree: an inequality has a proof, and yet a law fails it")
    if is_proved and any(outcomes(step, tried)):
        return Proof(SEAL, "it holds for every law", hypotheses=hypotheses)
    if is_proved or not apart:
        return Unknown("found too few laws under which the sides have values")
    return refute(Failure(step, apart[0]), hypotheses)


def decide_independence(
    step: GeneralStep, claimed: graphoid.Separation, hypotheses: tuple[Hypothesis, ...]
) -> Evidence:
    """The step says that the joint law is the product of the two."""
    is_met = holds(step, trials(step, CONFIRMING))  # first, since this is what refuses too many variables
    if graphoid.follows(claimed, step.separations):
        if not is_met:
            raise Disagreement("the two routes disagree: the independence follows, and yet a law fails it")
        return Proof(SEAL, "it follows from the indep lines", hypotheses=hypotheses)
    if not step.has_every_separation:
        return _TOO_LARGE
    for trial in chain(small_trials(step), trials(step, _TESTING), special_trials(step)):
        law = trial.law
        if not meets(law.variables, law.weights, claimed):
            for outcome in _failures(step, _at_each_cell(step, trial)):
                _confirm(step, outcome)
                reason = f"the indep lines hold, and this does not, if {wording.law_text(law, step.words)}"
                return Counterexample(SEAL, reason, hypotheses=hypotheses)
    return Unknown("found neither a proof from the indep lines nor a law that meets them and not this")


def _at_each_cell(step: GeneralStep, trial: Trial) -> Iterator[Trial]:
    for cell, _ in trial.law.marginal(trial.law.variables):
        yield Trial(trial.law, {**trial.names, **{name: cell[variable] for name, variable in step.value_of.items()}})
