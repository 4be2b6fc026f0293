"""What is printed is what was checked: a link goes to the checker as the LaTeX that a reader will see."""

import pickle
from collections.abc import Mapping
from functools import lru_cache

from symmnar.checker.judge import judge
from symmnar.checker.link import Context, Link
from symmnar.model import Description, scope
from symmnar.notation import to_latex
from symmnar.notation.chains import parse_formula
from symmnar.notation.tree import Node
from symmnar.verdict import Verdict

_SIGNS = {"=": "=", "approx": r"\approx"}


class Verifier:
    def __init__(self, model: Description, settings: Mapping[str, Node]) -> None:
        self._packed, self._scope = _packed(model), scope(model, document=True)
        self._context = Context(settings)
        self._verdicts: dict[tuple[str, Node | None], bool] = {}

    def links(self, left: Node, sign: str, right: Node, head: Node | None = None) -> bool:
        """`head` is the first member of the chain, for a link that is not the first."""
        return self._holds(f"{to_latex(left)} {_SIGNS[sign]} {to_latex(right)}", head)

    def states(self, statement: Node) -> bool:
        return self._holds(to_latex(statement), None)

    def _holds(self, text: str, head: Node | None) -> bool:
        if (text, head) not in self._verdicts:
            self._verdicts[text, head] = self._verdict(text, head) in (Verdict.PROVED, Verdict.ROUNDED)
        return self._verdicts[text, head]

    def _verdict(self, text: str, head: Node | None) -> Verdict:
        chains = parse_formula(text, self._scope)
        if len(chains) != 1 or len(chains[0].relations) != 1 or any(side.fault for side in chains[0].members):
            return Verdict.UNCHECKED
        (left, right), (relation,) = chains[0].members, chains[0].relations
        return judge(self._packed, Link(left, relation, right, self._context, head)).finding.verdict


@lru_cache(maxsize=8)
def _packed(model: Description) -> bytes:
    return pickle.dumps(model)
