"""A counterexample is shown only once both routes have found the same values under it."""

from collections.abc import Iterable, Iterator

from symmnar.anylaw import wording
from symmnar.anylaw.evaluation import are_equal
from symmnar.anylaw.laws import Law, Trial, meets
from symmnar.anylaw.proving import sides_under
from symmnar.anylaw.step import WIDTH, Step
from symmnar.anylaw.trials import Outcome, outcomes, small_trials
from symmnar.errors import Disagreement, Undecided
from symmnar.verdict import Finding, Verdict

TOO_LARGE = Finding(Verdict.UNCHECKED, "found no proof, and the model has too many variables to seek a counterexample")


def refuted(verdict: Verdict, step: Step, outcome: Outcome, *remarks: str | None) -> Finding:
    if not step.has_every_separation:
        return TOO_LARGE
    outcome = _shrunk(step, next(_failures(step, small_trials(step)), outcome))
    if any(value != 1 for name, value in outcome.trial.names.items() if name.startswith(WIDTH)):
        raise Undecided("found no discrete law that fails it")
    values = sides_under(step, outcome.trial)
    if not all(a is not None and are_equal(a, b) for a, b in zip(values, (outcome.left, outcome.right), strict=True)):
        raise Disagreement("the two routes disagree on the values of the sides under a small law")
    return Finding(verdict, "; ".join(filter(None, (*remarks, wording.counterexample(step, outcome)))))


def _failures(step: Step, tried: Iterable[Trial]) -> Iterator[Outcome]:
    return (outcome for outcome in outcomes(step, tried) if not outcome.is_equal)


def _shrunk(step: Step, outcome: Outcome) -> Outcome:
    """Values are dropped, one at a time, while the law meets the independences and the sides still differ."""
    for place, variable in enumerate(outcome.trial.law.variables):
        for value in outcome.trial.law.values(variable):
            law = outcome.trial.law
            law = Law(law.variables, (item for item in law.weights.items() if item[0][place] != value))
            is_kept = len(law.values(variable)) > 1 and all(
                meets(law.variables, law.weights, s) for s in step.separations
            )
            outcome = next(_failures(step, [Trial(law, outcome.trial.names)] if is_kept else []), outcome)
    return outcome
