"""Steps that hold for every law: proved in general, or refuted by a small explicit law."""

from symmnar.anylaw.independence import judge_independence
from symmnar.anylaw.judging import judge

__all__ = ["judge", "judge_independence"]
