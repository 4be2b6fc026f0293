"""The worked solution of a question, as blocks."""

from symmnar.model.description import Description
from symmnar.report import blocks as b
from symmnar.report.verdicts import value_of
from symmnar.verdict import Step


class Solver:
    """Answers the questions about one model, in order."""

    def __init__(self, model: Description, time_limit: float) -> None:
        self.model, self.time_limit = model, time_limit

    def solve(self, step: Step) -> b.Box:
        assert step.left and step.value
        question, value = b.math(step.left), value_of(step.value)
        answer = b.Math(f"{question.tex} = {value.tex}", f"{question.plain} = {value.plain}", claim=True)
        return b.Box("solution", "Solution", [b.Paragraph([b.Display([answer])])])
