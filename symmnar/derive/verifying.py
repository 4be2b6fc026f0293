"""What is printed is what was checked: a link goes to the checker as the LaTeX that a reader will see."""

import pickle
from collections.abc import Mapping
from functools import lru_cache

from symmnar.checker import link as checked
from symmnar.checker.judge import judge
from symmnar.derive.solution import Chain, Link, Sign
from symmnar.model import Description, scope
from symmnar.notation import to_latex
from symmnar.notation.chains import parse_formula
from symmnar.notation.tree import Node
from symmnar.verdict import Verdict

_SIGNS = {"=": "=", "approx": r"\approx"}


class Verifier:
    def __init__(self, model: Description, settings: Mapping[str, Node]) -> None:
        self._packed, self._scope = _packed(model), scope(model, document=True)
        self._context = checked.Context(settings)
        self._verdicts: dict[tuple[str, Node | None], bool] = {}

    def links(self, left: Node, sign: Sign, right: Node, head: Node | None = None) -> bool:
        """`head` is the first member of the chain, for a link that is not the first."""
        text = f"{to_latex(left)} {_SIGNS[sign]} {to_latex(right)}"
        if (text, head) not in self._verdicts:
            self._verdicts[text, head] = self._verdict(text, head) in (Verdict.PROVED, Verdict.ROUNDED)
        return self._verdicts[text, head]

    def chain(self, first: Node, rule: list[Link], working: list[Link], result: list[Link]) -> Chain | None:
        """Working that does not pass is left out. If the rule or the result does not pass, there is no chain."""
        for kept in (working, working[:1], working[1:], []):
            links = _without_repeats(first, [*rule, *kept, *result])
            members = [first, *(member for _, member in links)]
            if all(self.links(members[place], *link, first if place else None) for place, link in enumerate(links)):
                return Chain(first, tuple(links))
        return None

    def _verdict(self, text: str, head: Node | None) -> Verdict:
        chains = parse_formula(text, self._scope)
        if len(chains) != 1 or len(chains[0].relations) != 1 or any(side.fault for side in chains[0].members):
            return Verdict.UNCHECKED
        (left, right), (relation,) = chains[0].members, chains[0].relations
        return judge(self._packed, checked.Link(left, relation, right, self._context, head)).finding.verdict


@lru_cache(maxsize=8)
def _packed(model: Description) -> bytes:
    return pickle.dumps(model)


def _without_repeats(first: Node, links: list[Link]) -> list[Link]:
    """A member that is printed again takes the place of everything since it first stood."""
    kept: list[Link] = []
    texts = [to_latex(first)]
    for sign, member in links:
        if (text := to_latex(member)) in texts:
            del kept[texts.index(text) :], texts[texts.index(text) + 1 :]
        else:
            kept.append((sign, member))
            texts.append(text)
    return kept
