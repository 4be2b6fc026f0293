"""The exact route: the value of an expression under a model, as a SymPy expression."""

from symmnar.routes.exact.cases import by_cases
from symmnar.routes.exact.evaluation import evaluate, evaluate_with_provisos, joint_table

__all__ = ["by_cases", "evaluate", "evaluate_with_provisos", "joint_table"]
