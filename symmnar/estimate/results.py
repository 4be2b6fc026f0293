"""What a fit says. It holds plain numbers and text."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from enum import StrEnum
from typing import Literal

Z_95 = 1.959963984540054


class Flag(StrEnum):
    BOUNDARY = "boundary"
    NOT_IDENTIFIED = "not identified"
    SEVERAL_MAXIMA = "several maxima"
    EXTRAPOLATION = "extrapolation"
    NOT_CONVERGED = "not converged"


@dataclass(frozen=True)
class Estimate:
    """With a 95% Wald interval. Where there is no standard error, `note` says why."""

    estimate: float | None
    se: float | None = None
    lower: float | None = None
    upper: float | None = None
    note: Literal["", "set", "on the boundary", "not identified", "not converged", "undefined"] = ""


@dataclass(frozen=True)
class Maximum:
    loglik: float
    starts: int  # how many led to it
    targets: Mapping[str, float | None]


@dataclass(frozen=True)
class CellCount:
    """Records that share their pattern and their finite values."""

    cell: str
    observed: float
    fitted: float


@dataclass(frozen=True)
class Deviance:
    """Against the saturated model of the cells."""

    statistic: float
    df: int
    p: float | None  # None without degrees of freedom, or where chi-square is no guide


@dataclass(frozen=True)
class Residuals:
    """Of the recorded values of one variable, each standardised by its fitted law given what comes before it."""

    variable: str
    recorded: float
    observed_mean: float
    fitted_mean: float
    mean: float
    sd: float
    skewness: float


@dataclass(frozen=True)
class Masking:
    """How well hidden values of one variable were predicted. The baseline uses only its other recorded values."""

    variable: str
    hidden: float
    log_score: float | None = None  # None if some value was given no chance at all
    baseline_log_score: float | None = None
    bias: float | None = None  # these are for numbers that are not categories
    rmse: float | None = None
    baseline_rmse: float | None = None
    coverage: float | None = None


@dataclass(frozen=True)
class FitResult:
    name: str
    n: float
    likelihood: Literal["joint", "ignorable"]
    loglik: float
    free_parameters: int
    rank: int  # how many combinations of the parameters the data fix
    parameters: Mapping[str, Estimate]
    targets: Mapping[str, Estimate]
    warnings: Mapping[Flag, str] = field(default_factory=dict)
    maxima: tuple[Maximum, ...] = ()  # highest first
    notes: tuple[str, ...] = ()
    cells: tuple[CellCount, ...] = ()
    deviance: Deviance | None = None
    residuals: tuple[Residuals, ...] = ()
    masking: tuple[Masking, ...] = ()

    @property
    def aic(self) -> float:
        return 2 * self.free_parameters - 2 * self.loglik

    @property
    def flags(self) -> list[str]:
        return [flag.value for flag in self.warnings]

    def to_json(self) -> dict[str, object]:
        return {**asdict(self), "aic": self.aic, "flags": self.flags}
