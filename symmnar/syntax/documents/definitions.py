"""Reading the definition of a macro, in any of the forms that TeX, LaTeX and xparse have."""

import re
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from symmnar.syntax.documents.cursor import Input, MacroCursor
from symmnar.syntax.source import Excerpt

DEFINERS = (
    r"(?:(?:re)?new|provide)(?:command|robustcmd)|DeclareRobustCommand|DeclareMathOperator|DeclarePairedDelimiterX?"
    r"|(?:New|Renew|Provide|Declare)(?:Expandable)?Document(?:Command|Environment)|(?:re)?newenvironment|[gex]?def|let"
)
_PARAMETERS = re.compile(r"[^{}\n]{0,80}(?=\{)")
_XPARSE = re.compile(
    r"[\s+!]*(?:(?P<plain>[msog])|t(?P<token>\\[a-zA-Z]+|.)|(?P<kind>[OG]|[dDrR]\S\S)"
    r"(?:\{(?P<default>(?:[^{}]|\{[^{}]*\})*)\})?)\s*"
)
_SIZE = re.compile(r"\*|\[\\[bB]igg?\]|\\[bB]igg?(?=\s*\{)")


class Parameter(NamedTuple):
    """With no opener it is required. With no closer it only asks whether the opener is there."""

    opener: str = ""
    closer: str = ""
    default: str = "-NoValue-"


@dataclass(frozen=True, slots=True)
class Macro:
    body: str
    parameters: tuple[Parameter, ...] = ()
    primitive: bool = False  # a `\let` alias of a command of LaTeX's, which keeps that meaning if it is redefined
    sized: bool = False  # a paired delimiter, which may be followed by a star or a size
    renews: bool = field(default=False, compare=False)  # its name had a meaning before, perhaps one of LaTeX's

    def arguments(self, source: Input) -> list[Excerpt | str] | None:
        """None if one is missing."""
        if self.sized:
            source.cursor.take(_SIZE)
        arguments: list[Excerpt | str] = []
        for opener, closer, default in self.parameters:
            if closer:
                arguments.append(source.cursor.between(opener, closer) or default)
            elif opener:
                arguments.append(r"\BooleanTrue" if source.cursor.take(re.escape(opener)) else r"\BooleanFalse")
            elif argument := source.cursor.argument():
                arguments.append(argument)
            else:
                return None
        return arguments


def read_definition(definer: str, cursor: MacroCursor) -> dict[str, Macro | None]:
    """The names that it defines. None is for one that cannot be followed, whose uses then stay as they are written."""
    cursor.take(r"\*")
    name = cursor.name()
    if definer == r"\DeclareMathOperator":
        return {name: Macro(rf"\operatorname{{{cursor.word()}}}")}
    parameters = _parameters(definer, cursor)
    if definer.startswith(r"\DeclarePairedDelimiter"):
        left, right = cursor.word(), cursor.word()
        inside = cursor.word().replace(r"\delimsize", "") if definer.endswith("X") else "#1"
        return {name: Macro(rf"\left{left} {inside} \right{right}", parameters or (Parameter(),), sized=True)}
    body = cursor.word()
    macro = None if parameters is None else Macro(body, parameters, renews="renew" in definer.lower())
    if definer.lower().endswith("environment"):
        end = Macro(cursor.word() + r"\endgroup ")
        begin = macro and replace(macro, body=r"\begingroup " + body)
        return {rf"\begin{{{name}}}": begin, rf"\end{{{name}}}": begin and end}
    is_independence = r"\mathpalette" in body and r"\perp" in body  # the usual way to draw its sign
    return {name: Macro(r"\perp") if is_independence else macro}


def _parameters(definer: str, cursor: MacroCursor) -> tuple[Parameter, ...] | None:
    if definer.endswith("def"):
        text = (cursor.take(_PARAMETERS) or "").strip()
        return (Parameter(),) * text.count("#") if re.fullmatch(r"(#\d)*", text) else None
    if "Document" in definer:
        text = cursor.word().strip()
        return None if _XPARSE.sub("", text) else tuple(map(_xparse_parameter, _XPARSE.finditer(text)))
    if definer.endswith("Delimiter"):
        return None
    count, default = cursor.optional(), cursor.optional()
    required = (Parameter(),) * (int(count.text) if count and re.fullmatch(r"\s*[0-9]\s*", count.text) else 0)
    return (Parameter("[", "]", default.text), *required[1:]) if default else required


def _xparse_parameter(found: re.Match[str]) -> Parameter:
    kind = found["plain"] or found["kind"] or ""
    if kind in ("m", "s", ""):
        return Parameter("*" if kind == "s" else found["token"] or "")
    pair = {"o": "[]", "g": "{}"}.get(kind.lower(), kind[1:])
    return Parameter(*pair) if found["default"] is None else Parameter(pair[0], pair[1], found["default"])
