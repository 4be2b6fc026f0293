"""The worked solution of a question, as blocks."""

from symmnar.model.description import Description
from symmnar.report import blocks as b
from symmnar.report.values import value_of
from symmnar.verdict import Step


class Solver:
    """Answers the questions about one model, in order."""

    def __init__(self, model: Description, time_limit: float) -> None:
        self.model, self.time_limit = model, time_limit

    def solve(self, step: Step) -> b.Box:
        assert step.left and step.value
        answer = b.equality(step.left, value_of(step.value), claim=True)
        return b.Box("solution", "Solution", [b.Paragraph([b.Display([answer])])])
