"""Walks a document's formulas in order, sends each link to be judged, and remembers what it establishes."""

import pickle
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby, pairwise

from symmnar import limits
from symmnar import model as models
from symmnar.checker import prose
from symmnar.checker.bench import Bench, Judge
from symmnar.checker.link import Link, Ruling
from symmnar.checker.memory import Memory
from symmnar.checker.passage import Passage, passages
from symmnar.model.description import NO_MODEL, Description
from symmnar.syntax.notation import tree as t
from symmnar.syntax.notation.chains import Chain
from symmnar.syntax.notation.tree import Node
from symmnar.syntax.source import Formula, ModelBlock
from symmnar.verdict import RIGHT, Finding, Step, Verdict

_FRAMES = 40 * limits.NESTING  # what walking the deepest formula allowed may take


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
    hints: bool = True,
) -> list[CheckedFormula]:
    """Give every link a verdict. `model` governs the text above the first model block.

    With `hints`, the slip behind each wrong link is looked for, which takes far longer than finding it wrong.
    """
    sys.setrecursionlimit(max(sys.getrecursionlimit(), _FRAMES))
    bench = Bench(time_limit, len(items), hints=hints)  # its workers start up while the formulas are parsed
    sections: list[tuple[Description, list[Formula]]] = [(model or NO_MODEL, [])]
    for item in items:
        if isinstance(item, ModelBlock):
            sections.append((models.read_model(item.source), []))
        else:
            sections[-1][1].append(item)
    parsed = [
        (description, passage)
        for description, formulas in sections
        for passage in passages(formulas, models.scope(description, document=True))
    ]
    checked = []
    with bench:
        bench.work_ahead(parsed, lambda part, judge: _walk(part, at or {}, judge))
        for formula in _walk(parsed, at or {}, bench.judge):
            checked.append(formula)
            if progress:
                progress()
    return checked


def _walk(
    parsed: Iterable[tuple[Description, Passage]], at: Mapping[str, Node], judge: Judge
) -> Iterator[CheckedFormula]:
    for model, section in groupby(parsed, key=lambda pair: pair[0]):
        memory, packed = Memory(model, at), pickle.dumps(model)  # once, and not for every link
        for _, passage in section:
            yield CheckedFormula(passage.formula, model, tuple(_check(passage, memory, partial(judge, packed))))


def _check(passage: Passage, memory: Memory, judge: Callable[[Link], Ruling]) -> Iterator[Step]:
    memory.enter(passage.formula.paragraph)
    for chain in passage.trailing:
        memory.define(chain)
    for index, chain in enumerate(passage.chains):
        head = passage.head if index == 0 else None
        yield from _check_chain(passage, chain, head, memory, judge)
        if head is None:
            memory.define(chain)


def _check_chain(
    passage: Passage, chain: Chain, head: Node | None, memory: Memory, judge: Callable[[Link], Ruling]
) -> Iterator[Step]:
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
