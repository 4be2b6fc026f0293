"""Verdicts as a compiler would print them, or as annotations for GitHub."""

import os
import re
import sys
from collections.abc import Iterator, Sequence

from symmnar.verdict import Step, Verdict

_COLOURS = {
    Verdict.PROVED: 32,
    Verdict.ROUNDED: 32,
    Verdict.TESTED: 32,
    Verdict.WRONG: 31,
    Verdict.DOUBTFUL: 33,
    Verdict.GIVEN: 34,
    Verdict.ANSWERED: 36,
    Verdict.UNCHECKED: 35,
}
_BOLD = 1
_LONGEST_TEXT = 400

Finding = list[Step]  # one link, or the two on either side of a bad member


def group(steps: Sequence[Step]) -> list[Finding]:
    findings: list[Finding] = []
    for step in steps:
        if step.repeats and findings:
            findings[-1].append(step)
        else:
            findings.append([step])
    return findings


def for_terminal(finding: Finding) -> str:
    step = finding[0]
    place = _paint(f"{step.file}:{step.line}:{step.column}:", _BOLD)
    heading = f"{place} {_paint(_label(step), _COLOURS[step.verdict])}: {_statement(step)}"
    return "\n    ".join([heading, *_details(finding)])


def for_github(finding: Finding, *, strict: bool) -> str:
    step = finding[0]
    level = "error" if step.fails(strict=strict) else "warning" if step.verdict is Verdict.DOUBTFUL else "notice"
    file = _escape(step.file.replace(os.sep, "/")).replace(":", "%3A").replace(",", "%2C")
    message = _escape("\n".join([_statement(step), *_details(finding)]))
    return f"::{level} file={file},line={step.line},col={step.column},title={_label(step)}::{message}"


def _label(step: Step) -> str:
    return "wrong as expected" if step.verdict is Verdict.WRONG and step.expected else step.verdict.value


def _statement(step: Step) -> str:
    text = " ".join(step.text.split())
    if step.verdict is Verdict.ANSWERED and step.value and "?" in text:
        question = re.sub(r"(\s|\\[,;: ]|\\text|\{)*$", "", text.rpartition("?")[0][-_LONGEST_TEXT:])
        return f"{question} {step.value}"
    return text if len(text) <= _LONGEST_TEXT else f"{text[: _LONGEST_TEXT // 2]} ... {text[-_LONGEST_TEXT // 2 :]}"


def _details(finding: Finding) -> Iterator[str]:
    yield from finding[0].reason.splitlines()
    if customs := finding[0].customs:
        yield f"by custom: {'; '.join(customs)}"
    for step in finding[1:]:
        yield f"the same slip makes the next link wrong too (line {step.line}, column {step.column})"


def _escape(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")


def _paint(text: str, code: int) -> str:
    coloured = sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    return f"\x1b[{code}m{text}\x1b[0m" if coloured else text
