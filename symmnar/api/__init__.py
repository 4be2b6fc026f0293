"""What the commands do, for Python."""

from symmnar.api.checking import CheckResult, check
from symmnar.api.evaluation import Evaluation
from symmnar.api.model import Model, load

__all__ = ["CheckResult", "Evaluation", "Model", "check", "load"]
