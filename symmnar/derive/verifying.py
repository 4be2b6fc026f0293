"""What is printed is what was checked: a chain goes to the checker as the LaTeX that a reader will see."""

import pickle
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import pairwise

from symmnar.checker.judge import judge
from symmnar.derive.solution import Link, Sign, WorkedChain
from symmnar.model import Description, scope
from symmnar.reading import link as checked
from symmnar.syntax.notation import to_latex
from symmnar.syntax.notation.chains import parse_formula
from symmnar.syntax.notation.tree import Node
from symmnar.verdict import Verdict

_SIGNS = {"=": " = ", "approx": r" \approx "}
_PASSING = (Verdict.PROVED, Verdict.ROUNDED)


class Verifier:
    def __init__(self, model: Description, settings: Mapping[str, Node]) -> None:
        self._packed, self._scope = _packed(model), scope(model, document=True)
        self._context = checked.Context(settings)
        self._verdicts: dict[tuple[str, Node | None], Verdict] = {}

    def links(self, left: Node, sign: Sign, right: Node) -> bool:
        return self._passes(left, [(sign, right)])

    def chain(self, first: Node, rule: list[Link], working: list[Link], result: list[Link]) -> WorkedChain | None:
        """Working that does not pass is left out. If the rule or the result does not pass, there is no chain."""
        for kept in (working, working[:1], working[1:], []):
            links = _without_repeats(first, [*rule, *kept, *result])
            if not links or self._passes(first, links):
                return WorkedChain(first, tuple(links))
        return None

    def _passes(self, first: Node, links: Sequence[Link]) -> bool:
        text = to_latex(first) + "".join(_SIGNS[sign] + to_latex(member) for sign, member in links)
        chains = parse_formula(text, self._scope)
        if [len(chain.relations) for chain in chains] != [len(links)] or any(m.fault for m in chains[0].members):
            return False
        members = chains[0].members
        for place, (left, right) in enumerate(pairwise(members)):
            key = text[left.start : right.end], members[0].tree if place else None
            if key not in self._verdicts:
                link = checked.Link(left, chains[0].relations[place], right, self._context, head=key[1])
                self._verdicts[key] = judge(self._packed, link).finding.verdict
            if self._verdicts[key] not in _PASSING:
                return False
        return True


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
