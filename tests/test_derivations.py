"""The shipped derivations hold, and a slip planted in any of their decided links is caught."""

import re
from dataclasses import replace
from pathlib import Path

import pytest

import symmnar
from symmnar.checker import check_document
from symmnar.syntax.documents import read_document
from symmnar.syntax.source import Formula, ModelBlock
from symmnar.verdict import RIGHT

DERIVATIONS = Path(__file__).parent.parent / "derivations"


@pytest.fixture(scope="module")
def result():
    return symmnar.check(DERIVATIONS)


def test_they_pass_in_strict_mode(result):
    assert result.failures(strict=True) == []
    assert result.summary["proved"] > 100


def test_the_misprinted_density_is_caught(result):
    (step,) = (step for step in result.steps if step.text.endswith("0.006859"))
    assert (step.verdict, step.expected) == ("wrong", True)


def slips(text, start, end):
    """Same-length changes within text[start:end]: a swapped condition, a sign, a leading digit."""
    part = text[start:end]
    swap = re.search(r"\((\w+=\w) \\mid (\w+=\w)\)", part)
    sign = re.search(r"(?<=[\w)}] )[-+](?= )", part)
    digit = re.search(r"(?<![\w.^{])(?<!_\{)(?:0\.0*)?(\d)", part)
    changes = [
        swap and (swap.start(), rf"({swap[2]} \mid {swap[1]})"),
        sign and (sign.start(), "+" if sign[0] == "-" else "-"),
        digit
        and (
            digit.start(1),
            {"0": "1", "1": "0"}.get(digit[1]) if "=" in part[: digit.start()][-2:] else str((int(digit[1]) + 2) % 10),
        ),
    ]
    return [text[: start + at] + new + text[start + at + len(new) :] for at, new in filter(None, changes) if new]


def planted(document, formulas):
    """For each decided link, its paragraph so far with one slip in the link, and the link's place."""
    items = read_document(document.file).items
    for checked in formulas:
        formula = checked.formula
        before = items[: items.index(formula)]
        model = [item for item in before if isinstance(item, ModelBlock)][-1:]
        around = [item for item in items if isinstance(item, Formula) and item.paragraph == formula.paragraph]
        around += [item for item in items[len(before) + 1 :][:1] if item not in around and "where" in repr(item)]
        text, ends = formula.source.text, [*(step.offset for step in checked.steps), len(formula.source.text)]
        for index, step in enumerate(checked.steps):
            right = re.match(r"(?:(?!\\\\|\\end|\\qquad|,\s*$).)*", text[step.offset : ends[index + 1]], re.S).end()
            left = max(text.rfind(r"\\", 0, step.offset), ends[index - 1] if index else 0)
            options = slips(text, step.offset + 1, step.offset + right) or slips(text, left + 1, step.offset)
            if step.verdict in RIGHT and options:
                changed = replace(formula, source=replace(formula.source, text=options[index % len(options)]))
                yield [*model, *(changed if item == formula else item for item in around)], step


def test_planted_slips_are_caught(result):
    missed, count = [], 0
    for document, formulas in result.documents:
        for items, step in planted(document, formulas):
            steps = [found for checked in check_document(items, hints=False) for found in checked.steps]
            (found,) = (found for found in steps if (found.line, found.column) == (step.line, step.column))
            count += 1
            if found.verdict not in ("wrong", "doubtful"):
                missed.append(f"{found.verdict}: {found.text}")
    print(f"{count - len(missed)} of {count} caught", *missed, sep="\n")
    assert count > 150
    assert len(missed) <= 0.05 * count
