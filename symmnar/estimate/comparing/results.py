"""What `compare` says."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass

from symmnar.estimate.results import FitResult
from symmnar.model import Description
from symmnar.syntax.notation.tree import Node


@dataclass(frozen=True)
class Candidate:
    description: Description
    targets: Mapping[str, Node]
    settings: Mapping[str, Node]


@dataclass(frozen=True)
class Bootstrap:
    """From data sets drawn from the smaller model. One whose fits failed counts as exceeding, so `p` errs upward."""

    replicates: int
    failed: int
    p: float
    mcse: float


@dataclass(frozen=True)
class RatioTest:
    """A likelihood-ratio test. `p` is from chi-square, and means something only if the test is `valid`."""

    small: str
    large: str
    statistic: float
    df: int
    p: float | None
    valid: bool
    reason: str
    bootstrap: Bootstrap | None = None


@dataclass(frozen=True)
class ComparisonResult:
    models: tuple[FitResult, ...]
    tests: tuple[RatioTest, ...]
    notes: tuple[str, ...]

    def to_json(self) -> dict[str, object]:
        tests = list(map(asdict, self.tests))
        return {"models": [model.to_json() for model in self.models], "tests": tests, "notes": self.notes}
