"""A model, typeset line by line as its author wrote it."""

import re
from collections.abc import Mapping
from dataclasses import replace

from symmnar.errors import SymmnarError
from symmnar.model import scope
from symmnar.model.description import Description
from symmnar.report import blocks as b
from symmnar.syntax.notation import Lexicon, parse_statement, to_latex, to_plain
from symmnar.syntax.notation.tree import Apply, Distributed, Name, Node, Or, Set, Tuple, children

_KEYWORD = re.compile(r"(^(?:observe|latent|known|covariates?|random|let)\s+|\s+if\s+)")


def model_blocks(description: Description, settings: Mapping[str, Node], title: str = "Model") -> list[b.Block]:
    """The model for the reader, and for the checker, with the values that `--at` gives its parameters."""
    chosen = {key: value for key, value in settings.items() if key in description.parameters}
    names = scope(description)
    lines = [_line(line, names) for line in description.text.splitlines() if line.strip()]
    if chosen:
        lines.append(["with ", *b.listed([[b.setting(key, value)] for key, value in chosen.items()])])
    content = [inline for line in lines for inline in (b.LineBreak(), *line)][1:]
    source = "\n".join([description.text.rstrip(), *(f"{key} = {to_plain(value)}" for key, value in chosen.items())])
    shown = [b.Box("model", title, [b.Paragraph(content)])] if content else []
    return [b.ModelSource(source), *shown]


def _line(line: str, names: Lexicon) -> list[b.Inline]:
    statement, _, comment = line.partition("#")
    content: list[b.Inline] = ["\xa0" * 4] if statement[:1].isspace() else []
    for index, piece in enumerate(_KEYWORD.split(statement.strip())):
        if piece:
            content.append(piece if index % 2 else _typeset(piece, names))
    if comment.strip():
        content += [" "] * bool(content) + [b.Styled("quiet", [f"({comment.strip()})"])]
    return content


def _typeset(text: str, names: Lexicon) -> b.Inline:
    if loop := re.fullmatch(r"for\s+(\w+)\s+in\s+(\w+)\s*\.\.\s*(\w+)\s*:", text):
        return b.Math(rf"\text{{for }} {loop[1]} = {loop[2]}, \ldots, {loop[3]}\text{{:}}", text)
    try:
        node = parse_statement(text, names)
    except SymmnarError:
        return b.Styled("code", [text])
    match node:
        case Tuple(items):
            tex = ", ".join(map(to_latex, items))
        case Or(values) if "{" in text:  # `Y in {0, 5}` is read as its alternatives
            variable = to_latex(values[0]).partition("=")[0]
            tex = rf"{variable} \in \{{{', '.join(to_latex(value).partition('=')[2] for value in values)}\}}"
        case Distributed(_, _, Apply(Name("Categorical") as head, (Set(pairs),))):
            entries = ", ".join(r"\colon ".join(map(to_latex, children(pair))) for pair in pairs)
            tex = rf"{to_latex(replace(node, law=head))}(\{{{entries}\}})"
        case _:
            tex = to_latex(node)
    return b.Math(tex, text)
