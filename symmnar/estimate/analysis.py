"""`fit`, put together."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from symmnar.errors import InputError, LimitError, Undecided, Undefined
from symmnar.estimate.checks.counts import Counts
from symmnar.estimate.checks.overlap import extrapolations
from symmnar.estimate.checks.prediction import masking, residuals
from symmnar.estimate.data.reading import read_records
from symmnar.estimate.data.source import Data
from symmnar.estimate.fitting.fitter import Fitted, Fitter
from symmnar.estimate.results import FitResult, Flag
from symmnar.model import Description
from symmnar.syntax.notation.tree import Node

_IGNORABLE = (
    "The model has no `observe` line, so this is the ignorable likelihood: it takes the gaps to be missing at random, "
    "and says nothing about their pattern."
)


def fit(
    description: Description,
    data: Data,
    targets: Mapping[str, Node],
    settings: Mapping[str, Node],
    starts: int | None = None,
    mask: bool = False,
) -> FitResult:
    """The maximum of the observed-data likelihood, with its checks. `targets` are trees, by their text.

    >>> import pandas
    >>> from symmnar.model import read_model
    >>> data = Data(pandas.DataFrame({"Y": [1, 4, None, 4]}))
    >>> rate = fit(read_model("Y ~ Poisson(m)"), data, {}, {}).parameters["m"]
    >>> round(rate.estimate, 4), round(rate.se, 4)
    (3.0, 1.0)
    """
    fitter = Fitter(description, targets, settings)
    records, notes = read_records(fitter.compiler, data)
    fitted = fitter.fit(records, checked_starts(starts))
    found = checked(fitted, description.place.file, notes)
    with np.errstate(all="ignore"):
        return replace(found, masking=tuple(masking(fitted))) if mask else found


def checked_starts(starts: int | None) -> int | None:
    if starts is not None and starts < 1:
        raise InputError("the number of starts must be at least 1")
    return starts


@np.errstate(all="ignore")
def checked(fitted: Fitted, name: str, notes: Sequence[str]) -> FitResult:
    """The result, with the checks of it against the records."""
    found = replace(fitted.result(name), notes=(*[_IGNORABLE] * fitted.is_ignorable, *notes))
    if outside := list(extrapolations(fitted.fitter.description, fitted.records)):
        warning = f"{'; '.join(outside)}. For these, the fit rests on the form of the model alone."
        found = replace(found, warnings={**found.warnings, Flag.EXTRAPOLATION: warning})
    if not fitted.is_converged:
        return found
    with suppress(Undecided, Undefined, LimitError):  # a check can need an integral that the fit did not
        counts = Counts(fitted)
        found = replace(found, cells=counts.cells(), deviance=counts.deviance())
        return replace(found, residuals=tuple(residuals(fitted)))
    return replace(found, notes=(*found.notes, "The residuals could not be computed."))
