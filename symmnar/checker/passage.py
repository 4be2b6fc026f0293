"""A formula read in its place: what its neighbours and the words between them add to it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

from symmnar.checker import prose
from symmnar.checker.constants import used_as_names
from symmnar.checker.shapes import is_term
from symmnar.syntax.notation import Scope
from symmnar.syntax.notation import tree as t
from symmnar.syntax.notation.chains import Chain, Member, parse_formula
from symmnar.syntax.notation.tree import Node
from symmnar.syntax.source import Formula

_MATRIX_SIGNS = re.compile(
    r"\\(?:mathbf|boldsymbol|bm|top|intercal|det)\b|\^\{?(?:\\\w+\{?)?T\b|\bI_\{?[nmpk]\b|\(\s*I\s*-\s*[A-Z]|[A-Z]'[A-Za-z]"
)
_IMPLICATION = re.compile(r"ightarrow|\\i(mplies|ff)")
_INEQUALITIES = ("<", "<=", ">", ">=", "!=")
_LONGEST_QUALIFIER = 6


@dataclass(frozen=True)
class Passage:
    formula: Formula
    chains: list[Chain]
    trailing: list[Chain]  # what qualifies it: "where m = 5", "for t > 0"
    head: Node | None = None  # the start of the chain in an earlier formula that its first chain continues

    @cached_property
    def provisos(self) -> tuple[Node, ...]:
        return tuple(event for chain in self.trailing if _is_inequality(chain) for event in _events(chain))

    @cached_property
    def is_among_equations(self) -> bool:
        heads = [chain.members[0].tree for chain in self.chains if len(chain.relations) == 1]
        equations = sum(head is not None and not is_term(head) for head in heads)
        return equations > 1 or bool(_IMPLICATION.search(self.formula.source.text))

    @cached_property
    def has_matrices(self) -> bool:
        return bool(_MATRIX_SIGNS.search(self.formula.source.text)) or prose.speaks_of(self.formula, " matri")


def passages(formulas: Sequence[Formula], scope: Scope) -> Iterator[Passage]:
    """The formulas that one model governs, in order."""
    previous: Passage | None = None
    for index, formula in enumerate(formulas):
        chains, scope = _parsed(formulas, index, scope)
        trailing = [chain for chain in chains[1:] if chain.role == "qualifier" or _is_inequality(chain)]
        for later in range(index + 1, min(index + 1 + _LONGEST_QUALIFIER, len(formulas))):
            if not (prose.qualifies(formulas[later]) or (later > index + 1 and prose.is_listed(formulas[later]))):
                break
            trailing += _parsed(formulas, later, scope)[0]
        previous = _after(previous, Passage(formula, chains, trailing))
        yield previous


def _parsed(formulas: Sequence[Formula], index: int, scope: Scope) -> tuple[list[Chain], Scope]:
    """The chains, and the scope from here on: `\\pi = 0.3` makes a name of `\\pi`."""
    formula = formulas[index]
    if formula.directive == "skip":
        return [], scope
    text = prose.completed(formula, formulas[max(index - 3, 0) : index], formulas[index + 1 : index + 4])
    chains = parse_formula(text, scope)
    if names := used_as_names(chains) - scope.names:
        wider = replace(scope, names=scope.names | names)
        chains = parse_formula(text, wider)
        scope = wider if any(chain.members[0].tree == t.Name(name) for chain in chains for name in names) else scope
    if chains and prose.starts_in_prose(formula):
        chains[0] = _with_member(chains[0], 0, replace(chains[0].members[0], is_frayed=True))
    if chains and prose.ends_in_prose(formula):
        chains[-1] = _with_member(chains[-1], -1, replace(chains[-1].members[-1], is_frayed=True))
    if chains and (last := chains[-1].members[-1]).start == last.end and formula.after.strip(" .\n"):
        chains[-1] = _with_member(chains[-1], -1, replace(last, fault=""))
    return chains, scope


def _after(previous: Passage | None, passage: Passage) -> Passage:
    """With no words between, `$= 5$` continues the chain before it, and `$H_0$: $\\mu = 5$` is a hypothesis."""
    if not (previous and previous.chains and passage.chains):
        return passage
    if not prose.is_wordless(previous.formula.after + passage.formula.before):
        return passage
    earlier, (chain, *rest) = previous.chains[-1], passage.chains
    first, lone = chain.members[0], earlier.members[0].tree
    if not earlier.relations and isinstance(lone, t.Name) and lone.base == "H":
        return replace(passage, chains=[replace(chain, role="hypothesis"), *rest])
    if first.trees or first.fault or first.is_question:
        return passage
    chain = _with_member(chain, 0, replace(earlier.members[-1], start=first.start, end=first.end))
    head = (previous.head if len(previous.chains) == 1 else None) or (lone if earlier.relations else None)
    return replace(passage, chains=[chain, *rest], head=head)


def _with_member(chain: Chain, index: int, member: Member) -> Chain:
    members = list(chain.members)
    members[index] = member
    return replace(chain, members=tuple(members))


def _is_inequality(chain: Chain) -> bool:
    return bool(chain.relations) and all(relation.sign in _INEQUALITIES for relation in chain.relations)


def _events(chain: Chain) -> Iterator[Node]:
    for relation, (left, right) in zip(chain.relations, pairwise(chain.members), strict=True):
        if left.tree and right.tree:
            for item in left.tree.items if left.is_list and isinstance(left.tree, t.Tuple) else (left.tree,):
                yield t.Compare(relation.sign, item, right.tree)  # type: ignore[arg-type]
