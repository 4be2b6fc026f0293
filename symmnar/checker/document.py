"""Walks a document's formulas in order, sends each link to be judged, and remembers what it establishes."""

import pickle
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from symmnar import limits, worker
from symmnar import model as models
from symmnar.checker import prose
from symmnar.checker.constants import used_as_names
from symmnar.checker.link import Link, Ruling
from symmnar.checker.memory import Memory
from symmnar.checker.shapes import is_term
from symmnar.errors import LimitError
from symmnar.model.description import NO_MODEL, Description
from symmnar.notation import tree as t
from symmnar.notation.chains import Chain, Member, Relation, parse_formula
from symmnar.notation.tree import Node
from symmnar.source import Formula, ModelBlock
from symmnar.verdict import RIGHT, Finding, Step, Verdict

_MATRIX_SIGNS = re.compile(r"\\(?:mathbf|boldsymbol|bm|top|intercal|det)\b|\^\{?(?:\\\w+\{?)?T\b|\bI_\{?[nmpk]\b")
_INEQUALITIES = ("<", "<=", ">", ">=", "!=")


@dataclass(frozen=True, slots=True)
class CheckedFormula:
    formula: Formula
    model: Description
    steps: tuple[Step, ...]


def check_document(
    items: Sequence[Formula | ModelBlock],
    *,
    model: Description | None = None,
    at: Mapping[str, Node] | None = None,
    time_limit: float = limits.LINK_SECONDS,
    progress: Callable[[], None] | None = None,
) -> list[CheckedFormula]:
    """Give every link a verdict. `model` governs the text above the first model block."""
    blocks = {index: _described(item) for index, item in enumerate(items) if isinstance(item, ModelBlock)}
    section = _Section(model or NO_MODEL, at or {}, time_limit)
    checked = []
    for index, item in enumerate(items):
        if isinstance(item, ModelBlock):
            section = _Section(blocks[index], at or {}, time_limit)
            continue
        steps = () if item.directive == "skip" else tuple(section.check(item, _qualifiers(items, index)))
        checked.append(CheckedFormula(item, section.model, steps))
        if progress:
            progress()
    return checked


def _described(block: ModelBlock) -> Description:
    return models.read_model(block.source) if block.source.text.strip() else NO_MODEL


def _qualifiers(items: Sequence[Formula | ModelBlock], index: int) -> list[Formula]:
    """The formulas of a trailing "where ... and ..."."""
    found: list[Formula] = []
    for item in items[index + 1 : index + 7]:
        if not isinstance(item, Formula) or not (prose.qualifies(item) or (found and prose.is_listed(item))):
            break
        found.append(item)
    return found


class _Section:
    """The text that one model governs."""

    def __init__(self, model: Description, at: Mapping[str, Node], time_limit: float) -> None:
        self.model, self.time_limit = model, time_limit
        self.packed = pickle.dumps(model)  # once, and not for every link
        self.scope = models.scope(model, document=True)
        self.memory = Memory(model, at)
        self.previous: tuple[Formula, Chain] | None = None

    def parse(self, formula: Formula) -> list[Chain]:
        text = formula.source.text + (r"\%" if prose.ends_in_percent(formula) else "")
        chains = parse_formula(text, self.scope)
        if names := used_as_names(chains) - self.scope.names:
            scope = replace(self.scope, names=self.scope.names | names)
            chains = parse_formula(text, scope)
            if any(t.Name(name) == chain.members[0].tree for chain in chains for name in names):
                self.scope = scope
        if chains and prose.starts_in_prose(formula):
            chains[0] = _frayed(chains[0], 0)
        if chains and prose.ends_in_prose(formula):
            chains[-1] = _frayed(chains[-1], -1)
        return chains

    def check(self, formula: Formula, qualifiers: list[Formula]) -> Iterator[Step]:
        self.memory.enter(formula.paragraph)
        chains = self.parse(formula)
        trailing = [chain for chain in chains[1:] if chain.role == "qualifier" or _is_inequality(chain)]
        trailing += [chain for qualifier in qualifiers for chain in self.parse(qualifier)]
        for chain in trailing:
            self.memory.define(chain)
        provisos = tuple(event for chain in trailing if _is_inequality(chain) for event in _events(chain))
        equations = sum(
            len(chain.relations) == 1 and not is_term(chain.members[0].tree or t.Name("")) for chain in chains
        )
        template = Link(
            Member(0, 0),
            Relation("=", 0),
            Member(0, 0),
            is_supposed=prose.is_supposed(formula),
            among_equations=equations > 1 or bool(re.search(r"ightarrow|\\i(mplies|ff)", formula.source.text)),
            has_matrices=bool(_MATRIX_SIGNS.search(formula.source.text)) or prose.speaks_of(formula, " matri"),
            says_independent=prose.speaks_of(formula, "independent"),
        )
        for index, chain in enumerate(chains):
            head = None
            if index == 0 and (earlier := self.continued(formula, chain)):
                head = earlier.members[0].tree
                chain = replace(chain, members=(replace(earlier.members[-1], start=0, end=0), *chain.members[1:]))
            own_provisos = () if chain in trailing else provisos
            yield from self.check_chain(formula, chain, replace(template, head=head), own_provisos)
            if head is None:
                self.memory.define(chain)
        self.previous = (formula, chains[-1]) if chains else None

    def continued(self, formula: Formula, chain: Chain) -> Chain | None:
        """The chain that a formula starting with `=` carries on, if no words come between."""
        first = chain.members[0]
        if first.trees or first.fault or first.is_question or not self.previous:
            return None
        before, earlier = self.previous
        return earlier if prose.is_wordless(before.after + formula.before) else None

    def check_chain(self, formula: Formula, chain: Chain, template: Link, provisos: tuple[Node, ...]) -> Iterator[Step]:
        last: tuple[Link, Step] | None = None
        for index, (left, right) in enumerate(pairwise(chain.members)):
            sides = [member.tree for member in (left, right) if member.tree]
            link = replace(
                template,
                left=left,
                relation=chain.relations[index],
                right=right,
                context=self.memory.context(sides, provisos),
                head=template.head or (chain.members[0].tree or t.Label("") if index else None),
                is_supposed=chain.role != "statement" or (template.is_supposed and index == 0),
            )
            ruling = self.judge(link)
            step = _step(formula, link, ruling.finding)
            if last and step.verdict is Verdict.WRONG is last[1].verdict and not last[1].repeats:
                step = replace(step, repeats=self.judge(replace(link, left=last[0].left)).finding.verdict in RIGHT)
            self.memory.learn(ruling, sides)
            last = (link, step)
            yield step

    def judge(self, link: Link) -> Ruling:
        if fault := link.left.fault or link.right.fault:
            return Ruling(Finding(Verdict.UNCHECKED, f"could not be read: {fault}"))
        try:
            ruling: Ruling = worker.run("symmnar.checker.judge:judge", self.packed, link, seconds=self.time_limit)
        except LimitError as error:
            return Ruling(Finding(Verdict.UNCHECKED, error.cause))
        except RuntimeError as error:  # a fault of symmnar's own, which should cost this link only
            return Ruling(Finding(Verdict.UNCHECKED, f"internal error: {str(error).strip().splitlines()[-1]}"))
        return ruling


def _frayed(chain: Chain, end: int) -> Chain:
    members = list(chain.members)
    members[end] = replace(members[end], is_frayed=True)
    return replace(chain, members=tuple(members))


def _is_inequality(chain: Chain) -> bool:
    return bool(chain.relations) and all(relation.sign in _INEQUALITIES for relation in chain.relations)


def _events(chain: Chain) -> Iterator[Node]:
    for relation, (left, right) in zip(chain.relations, pairwise(chain.members), strict=True):
        if left.tree and right.tree:
            for item in left.tree.items if left.is_list and isinstance(left.tree, t.Tuple) else (left.tree,):
                yield t.Compare(relation.sign, item, right.tree)  # type: ignore[arg-type]


def _step(formula: Formula, link: Link, finding: Finding) -> Step:
    written = formula.source.text[link.left.start : link.right.end]
    if "matrix}" not in written:
        written = re.sub(r"(?<!\\)&|\\\\|\\nonumber", " ", written)
    return Step(
        *formula.source.place(link.relation.offset),
        " ".join(written.split()),
        finding.verdict,
        finding.reason,
        finding.value,
        finding.mistake,
        finding.crosscheck,
        expected=formula.directive == "expect wrong",
        offset=link.relation.offset,
        sign=link.relation.sign,
        left=link.left.tree,
        right=link.right.tree,
        settings=link.context.settings,
    )
