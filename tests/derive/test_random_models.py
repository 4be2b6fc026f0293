"""Sheets about random models, typeset and then checked again as any document would be."""

import random

import pytest

import symmnar
from symmnar.api.reporting import Report
from symmnar.report import blocks
from symmnar.report.solutions import solution_blocks
from symmnar.syntax.notation import rational_value
from tests.derive import generators
from tests.derive.reading import lines, rules, solved
from tests.routes.exact.oracle import random_finite, random_normal

KINDS = ["finite", "linear_normal", "nonresponse", "mixture", "conjugate_pair"]
MODELS = 4


@pytest.mark.parametrize("kind", KINDS)
def test_every_link_is_proved_or_rounded_and_coarse_steps_are_rare(kind, tmp_path):
    sheet, solutions = [], []
    for seed in range(MODELS):
        model, questions = getattr(generators, kind)(random.Random(seed))
        earlier = []
        for question in questions:
            earlier.append(solved(model, question, earlier=earlier))
        sheet += [blocks.ModelSource(model), *(block for solution in earlier for block in solution_blocks(solution))]
        solutions += earlier
    steps = symmnar.check(Report(blocks.Report(sheet)).save(tmp_path / "sheet.tex")[-1]).steps
    printed = sum(len(chain.links) for found in solutions for passage in found.passages for chain in passage.chains)
    assert len(steps) >= printed >= len(solutions)
    assert [step.text for step in steps if step.verdict not in ("proved", "rounded")] == []
    assert sum("method" in rules(solution) for solution in solutions) <= len(solutions) / 8
    assert max(len(lines(solution)) for solution in solutions) <= 16


@pytest.mark.parametrize("generate", [random_finite, random_normal])
@pytest.mark.parametrize("seed", range(100, 103))
def test_solutions_end_at_the_brute_force_answer(generate, seed):
    model, answers = generate(random.Random(seed))
    for question, value in answers:
        links = solved(model, question).passages[-1].chains[-1].links
        assert rational_value([member for sign, member in links if sign == "="][-1]) == value
