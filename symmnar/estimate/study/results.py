"""What `simulate` says. It holds plain numbers and text."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import NamedTuple

from symmnar.estimate.results import IntervalMethod
from symmnar.estimate.study.design import Setting


class ReplicateFit(NamedTuple):
    """One candidate on one replicate. With a `failure`, it has no estimate with an interval.

    Otherwise a limit that is None is infinite.
    """

    estimate: float | None = None
    se: float | None = None
    lower: float | None = None
    upper: float | None = None
    aic: float | None = None
    boundary: bool = False
    failure: str = ""


Replicate = list[ReplicateFit]  # one for each candidate


@dataclass(frozen=True)
class GeneratorCheck:
    """`exact` and `ok` are None if the exact value could not be had in time."""

    scenario: Mapping[str, Setting]
    quantity: str
    exact: float | None
    simulated: float
    mcse: float
    ok: bool | None


@dataclass(frozen=True)
class Performance:
    """Of one candidate in one scenario. All but `aic_wins` are over the fits that did not fail."""

    scenario: Mapping[str, Setting]
    candidate: str
    truth: float
    replicates: int
    failed: int
    failures: Mapping[str, int]  # by cause
    boundary: int
    large_se: int
    unbounded: int  # intervals with an infinite limit, which `width` leaves out
    bias: float | None
    bias_mcse: float | None
    sd: float | None
    sd_mcse: float | None
    rmse: float | None
    rmse_mcse: float | None
    coverage: float | None
    coverage_mcse: float | None
    width: float | None
    width_mcse: float | None
    aic_wins: float | None
    aic_wins_mcse: float | None


@dataclass(frozen=True)
class StudyResult:
    target: str
    interval: IntervalMethod
    results: tuple[Performance, ...]
    generator_checks: tuple[GeneratorCheck, ...]
    notes: tuple[str, ...]

    def to_json(self) -> dict[str, object]:
        return asdict(self)


def scenario_text(scenario: Mapping[str, Setting]) -> str:
    return ", ".join(f"{name} = {value}" for name, value in scenario.items())
