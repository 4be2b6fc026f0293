"""What a report says of the checker's verdicts: corrections, and the closing table."""

from collections import Counter
from collections.abc import Iterator, Sequence

from symmnar.checker import CheckedFormula
from symmnar.notation.tree import Query
from symmnar.report import blocks as b
from symmnar.verdict import RIGHT, Quantity, Step, Verdict


def corrections(steps: Sequence[Step]) -> Iterator[b.Box]:
    for step in steps:
        if step.verdict is Verdict.WRONG and not step.repeats:
            yield b.Box("wrong", "Correction", [b.Paragraph([*_objection(step, " is wrong"), *_right_value(step)])])
        elif step.verdict is Verdict.DOUBTFUL:
            yield b.Box("doubtful", "In doubt", [b.Paragraph(_objection(step, " is not so as printed"))])


def _objection(step: Step, verdict: str) -> list[b.Inline]:
    reason = "; ".join(step.reason.splitlines()).rstrip(".")
    return ["The step ", b.Math(step.text), f"{verdict}: {reason}." if reason else f"{verdict}."]


def _right_value(step: Step) -> list[b.Inline]:
    if not (step.left and step.value and step.sign in ("=", "approx")):
        return []
    left, right = b.math(step.left), value_of(step.value)
    if left.plain == step.value.exact:
        return []
    return [b.Display([b.Math(f"{left.tex} = {right.tex}", f"{left.plain} = {right.plain}")])]


def value_of(quantity: Quantity) -> b.Math:
    """`16/31 = 0.516129...`"""
    forms = [quantity.latex]
    if quantity.exact and quantity.digits not in (None, quantity.exact):
        forms.append(decimal(quantity.digits or "").tex)
    return b.Math(" = ".join(forms), str(quantity))


def decimal(text: str) -> b.Math:
    mantissa, _, power = text.replace("...", r"\ldots").partition("e")
    is_scientific = power.lstrip("+-").isdigit()
    return b.Math(rf"{mantissa} \times 10^{{{int(power)}}}" if is_scientific else text.replace("...", r"\ldots"), text)


def closing_blocks(checked: Sequence[CheckedFormula]) -> list[b.Block]:
    """The count of the verdicts, and each result beside its numeric cross-check."""
    steps = [step for formula in checked for step in formula.steps]
    if not steps:
        return []
    counts = Counter(step.verdict for step in steps)
    summary = _summary(counts)
    blocks: list[b.Block] = [b.Heading(1, ["Checks"]), b.Paragraph([f"Steps of the text: {summary}.", _legend(counts)])]
    rows = list({repr(row): row for step in steps if (row := _row(step))}.values())
    if rows:
        header = [["Result"], ["Exact value"], ["Numeric cross-check"], ["Difference"]]
        blocks += [b.Paragraph(["Each result was found twice, by routes that share no code."]), b.Table(header, rows)]
    return blocks


def findings_report(steps: Sequence[Step]) -> b.Report:
    """The links that need a look, for a notebook."""
    notable = [step for step in steps if step.verdict not in RIGHT and step.verdict is not Verdict.GIVEN]
    rows: list[list[b.Inlines]] = [
        [[f"{step.file}:{step.line}"], [b.Math(step.text)], [step.verdict], [step.reason or str(step.value or "")]]
        for step in notable
    ]
    table = [b.Table([["Place"], ["Link"], ["Verdict"], []], rows)] if rows else []
    return b.Report([*table, b.Paragraph([_summary(Counter(step.verdict for step in steps))])])


def _summary(counts: Counter[Verdict]) -> str:
    return ", ".join(f"{counts[verdict]} {verdict}" for verdict in Verdict if counts[verdict])


def _legend(counts: Counter[Verdict]) -> str:
    meanings = [
        *(["✓ marks a formula whose steps hold"] if RIGHT & counts.keys() else []),
        *(["× a wrong step"] if counts[Verdict.WRONG] else []),
        *(["? one that is doubtful or unchecked"] if counts[Verdict.DOUBTFUL] + counts[Verdict.UNCHECKED] else []),
    ]
    return f" In a line of text, {', '.join(meanings)}." if meanings else ""


def _row(step: Step) -> list[b.Inlines] | None:
    if not (step.left and step.value and step.crosscheck):
        return None
    if step.verdict is not Verdict.ANSWERED and not isinstance(step.left, Query):
        return None
    exact = b.Math(step.value.latex, step.value.exact) if step.value.exact else "no closed form"
    at = ", ".join(f"{name} = {value}" for name, value in step.crosscheck.at.items())
    where = [b.Styled("quiet", [f" at {at}"])] if at else []
    return [
        [b.math(step.left)],
        [exact],
        [decimal(step.crosscheck.value), *where],
        [decimal(step.crosscheck.difference)],
    ]
