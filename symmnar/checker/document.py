"""Walks a document's formulas in order, sends each link to be judged, and remembers what it establishes."""

import pickle
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from symmnar import limits, worker
from symmnar import model as models
from symmnar.checker import prose
from symmnar.checker.link import Link, Ruling
from symmnar.checker.memory import Memory
from symmnar.checker.passage import Passage, passages
from symmnar.errors import LimitError
from symmnar.model.description import NO_MODEL, Description
from symmnar.notation import tree as t
from symmnar.notation.chains import Chain
from symmnar.notation.tree import Node
from symmnar.source import Formula, ModelBlock
from symmnar.verdict import RIGHT, Finding, Step, Verdict

Judge = Callable[[Link], Ruling]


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
    sections: list[tuple[Description, list[Formula]]] = [(model or NO_MODEL, [])]
    for item in items:
        if isinstance(item, ModelBlock):
            sections.append((models.read_model(item.source), []))
        else:
            sections[-1][1].append(item)
    checked = []
    for description, formulas in sections:
        memory, judge = Memory(description, at or {}), _judge_in_worker(description, time_limit)
        for passage in passages(formulas, models.scope(description, document=True)):
            checked.append(CheckedFormula(passage.formula, description, tuple(_check(passage, memory, judge))))
            if progress:
                progress()
    return checked


def _judge_in_worker(model: Description, seconds: float) -> Judge:
    packed = pickle.dumps(model)  # once, and not for every link

    def judge(link: Link) -> Ruling:
        if fault := link.left.fault or link.right.fault:
            return Ruling(Finding(Verdict.UNCHECKED, f"could not be read: {fault}"))
        try:
            ruling: Ruling = worker.run("symmnar.checker.judge:judge", packed, link, seconds=seconds)
        except LimitError as error:
            return Ruling(Finding(Verdict.UNCHECKED, error.cause))
        except RuntimeError as error:  # a fault of symmnar's own, which should cost this link only
            return Ruling(Finding(Verdict.UNCHECKED, f"internal error: {str(error).strip().splitlines()[-1]}"))
        return ruling

    return judge


def _check(passage: Passage, memory: Memory, judge: Judge) -> Iterator[Step]:
    memory.enter(passage.formula.paragraph)
    for chain in passage.trailing:
        memory.define(chain)
    for index, chain in enumerate(passage.chains):
        head = passage.head if index == 0 else None
        yield from _check_chain(passage, chain, head, memory, judge)
        if head is None:
            memory.define(chain)


def _check_chain(passage: Passage, chain: Chain, head: Node | None, memory: Memory, judge: Judge) -> Iterator[Step]:
    formula = passage.formula
    provisos = () if any(chain is other for other in passage.trailing) else passage.provisos
    last: tuple[Link, Step] | None = None
    for index, (left, right) in enumerate(pairwise(chain.members)):
        sides = [member.tree for member in (left, right) if member.tree]
        link = Link(
            left,
            chain.relations[index],
            right,
            memory.context(sides, provisos),
            head=head or (chain.members[0].tree or t.Label("") if index else None),
            is_supposed=chain.role != "statement" or (index == 0 and prose.is_supposed(formula)),
            among_equations=passage.is_among_equations,
            has_matrices=passage.has_matrices,
            says_independent=prose.speaks_of(formula, "independent"),
        )
        ruling = judge(link)
        step = _step(formula, link, ruling.finding)
        if last and step.verdict is Verdict.WRONG is last[1].verdict and not last[1].repeats:
            step = replace(step, repeats=judge(replace(link, left=last[0].left)).finding.verdict in RIGHT)
        memory.learn(ruling, sides)
        last = (link, step)
        yield step


def _step(formula: Formula, link: Link, finding: Finding) -> Step:
    written = formula.source.text[link.left.start : link.right.end]
    if "matrix}" not in written:
        written = re.sub(r"(?<!\\)&|\\\\|\\no(number|tag)|\\label\{[^{}]*\}", " ", written)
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
