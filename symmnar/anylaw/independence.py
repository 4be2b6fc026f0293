"""Whether an independence follows from the `indep` lines."""

from collections.abc import Iterator
from itertools import chain

from symmnar.anylaw import graphoid, wording
from symmnar.anylaw.laws import Trial, meets
from symmnar.anylaw.link import Link
from symmnar.anylaw.reading import separation
from symmnar.anylaw.refuting import TOO_LARGE
from symmnar.anylaw.step import Step
from symmnar.anylaw.trials import CONFIRMING, holds, outcomes, small_trials, special_trials, trials
from symmnar.errors import Disagreement
from symmnar.model.description import Description
from symmnar.syntax.notation import tree as t
from symmnar.verdict import Finding, Verdict

_LAWS = 16


def judge_independence(description: Description, statement: t.Independent) -> Finding:
    claimed = separation(statement)
    if claimed is None or not claimed.names <= description.variables.keys():
        return Finding(Verdict.GIVEN, "an assumption")
    left, right, given = statement.left, statement.right, statement.given
    link = Link.of(
        description, t.Density(left + right, given), t.Mul((t.Density(left, given), t.Density(right, given)))
    )
    step = next(link.steps())
    is_met = holds(step, trials(step, CONFIRMING))  # first, since this is what refuses too many variables
    if graphoid.follows(claimed, step.separations):
        if not is_met:
            raise Disagreement("the two routes disagree: the independence follows, and yet a law fails it")
        return Finding(Verdict.PROVED, "it follows from the indep lines")
    if not link.is_closed:
        return Finding(Verdict.GIVEN, "an assumption")
    if not step.has_every_separation:
        return TOO_LARGE
    for trial in chain(small_trials(step), trials(step, _LAWS), special_trials(step)):
        law = trial.law
        if not meets(law.variables, law.weights, claimed) and not all(
            o.is_equal for o in outcomes(step, _at_each_cell(step, trial))
        ):
            return Finding(
                Verdict.WRONG, f"the indep lines hold, and this does not, if {wording.law_text(law, step.words)}"
            )
    return Finding(
        Verdict.UNCHECKED, "found neither a proof from the indep lines nor a law that meets them and not this"
    )


def _at_each_cell(step: Step, trial: Trial) -> Iterator[Trial]:
    for cell, _ in trial.law.marginal(trial.law.variables):
        yield Trial(trial.law, {**trial.names, **{name: cell[variable] for name, variable in step.value_of.items()}})
