"""Checks Markdown given as text. In a table of cases each row is a paragraph of its own document."""

import tempfile
from pathlib import Path

import symmnar


def steps(text, model="", **options):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "notes.md")
        path.write_text((f"```model\n{model}\n```\n" if model else "") + text + "\n", "utf-8")
        return symmnar.check(path, **options).steps


def verdicts(text, model="", **options):
    return " ".join(step.verdict for step in steps(text, model, **options))


def table(text):
    """Rows of `Markdown ::: verdicts`, where ` // ` starts a new paragraph."""
    rows = (line.rsplit(":::", 1) for line in text.strip().splitlines())
    return [(left.strip().replace(" // ", "\n\n"), right.strip()) for left, right in rows]
