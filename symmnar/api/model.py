"""The public model. Its methods only translate arguments; the work is done in the layers below."""

from collections.abc import Mapping, Sequence

from symmnar import limits
from symmnar.api.evaluation import Evaluation, evaluate
from symmnar.documents import find_model
from symmnar.errors import Place
from symmnar.files import PathLike
from symmnar.model import read_model, read_settings, scope
from symmnar.notation import parse_expression
from symmnar.notation.tree import Node
from symmnar.source import Excerpt

Settings = Mapping[str, object] | Sequence[str]  # {"p": 0.4} or ["p=0.4"]


class Model:
    """A probability model, from its statements.

    >>> Model("Y ~ Bernoulli(p)").eval("Var(Y)", at={"p": "1/3"}).exact
    2/9
    """

    def __init__(self, text: str | Excerpt) -> None:
        self.description = read_model(text)

    @property
    def parameters(self) -> tuple[str, ...]:
        return self.description.parameters

    def parse(self, expression: str) -> Node:
        """The syntax tree of an expression, with this model's names known."""
        return parse_expression(Excerpt.verbatim(expression, Place("<expression>")), scope(self.description))

    def eval(self, expression: str, *, at: Settings = (), time_limit: float | None = limits.LINK_SECONDS) -> Evaluation:
        """The exact value of an expression, cross-checked numerically. `at` sets parameters."""
        return evaluate(self.description, self.parse(expression), read_settings(self.description, at), time_limit)

    def __repr__(self) -> str:
        return f"Model({self.description.text!r})"

    def _repr_html_(self) -> str:
        from symmnar.report.blocks import Report
        from symmnar.report.renderers import html
        from symmnar.report.statements import model_blocks

        return html.fragment(Report(model_blocks(self.description, None, {})))


def load(path: PathLike) -> Model:
    """The model in a `.model` file or a document. `notes.md#name` picks one of several."""
    return Model(find_model(path))
