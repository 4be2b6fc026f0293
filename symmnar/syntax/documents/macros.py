"""The author's macros: reading their definitions, and expanding their uses as TeX would."""

import re
from dataclasses import dataclass
from functools import cached_property

from symmnar import limits
from symmnar.errors import LimitError
from symmnar.syntax.documents.splicing import Splicer, cut
from symmnar.syntax.source import Excerpt

DEFINERS = (
    r"(?:(?:re)?new|provide)command|DeclareRobustCommand|DeclareMathOperator|DeclarePairedDelimiter"
    r"|(?:New|Renew|Provide|Declare)DocumentCommand|(?:re)?newenvironment|[gex]?def|let"
)
_COMMAND = re.compile(r"\\(?:(?:begin|end)\s*\{[\w*]+\}|[a-zA-Z@]+|.)", re.DOTALL)
_TOKEN = re.compile(r"\\(?:[a-zA-Z@]+|.)|.", re.DOTALL)
_DEFINER = re.compile(rf"\\(?:{DEFINERS})")
_SPACE = re.compile(r"[ \t]*(?:\n[ \t]*(?![ \t\n]))?")
_PARAMETERS = re.compile(r"[^{}\n]{0,80}(?=\{)")
_SIZE = re.compile(r"\[\\[bB]igg?\]")

# In characters of expansion: what one use in the text may cost before it counts as endless, and all uses together.
_ONE_USE = 200_000
_ALL_USES = 4 * limits.FILE_BYTES
_CALL_COST = 40


@dataclass(frozen=True, slots=True)
class Macro:
    body: str
    defaults: tuple[str | None, ...] = ()  # one for each parameter; None where it is required
    primitive: bool = False  # a `\let` alias of a command of LaTeX's, which keeps that meaning if it is redefined
    sized: bool = False  # a paired delimiter, which may be followed by a star or a size


class MacroCursor:
    """A position in some text, from which TeX's arguments can be read."""

    def __init__(self, source: Excerpt, position: int = 0) -> None:
        self.source, self.text, self.position = source, source.text, position

    @cached_property
    def _closers(self) -> dict[int, int]:
        """Where each brace or bracket closes. Found in one pass, so that unclosed ones cost nothing extra."""
        closers: dict[int, int] = {}
        groups: list[tuple[int, list[int]]] = [(-1, [])]
        for token in re.finditer(r"\\.|[][{}]", self.text):
            if token[0] == "{":
                groups.append((token.start(), []))
            elif token[0] == "[":
                groups[-1][1].append(token.start())
            elif token[0] == "]" and groups[-1][1]:
                closers[groups[-1][1].pop()] = token.start()
            elif token[0] == "}" and len(groups) > 1:
                closers[groups.pop()[0]] = token.start()
        return closers

    def peek(self) -> str:
        return self.text[self._next() : self._next() + 1]

    def take(self, pattern: re.Pattern[str] | str) -> str | None:
        if match := re.compile(pattern).match(self.text, self._next()):
            self.position = match.end()
        return match[0] if match else None

    def argument(self) -> Excerpt | None:
        """A group without its braces, or one token."""
        start = self._next()
        if self.peek() == "{":
            return self._enclosed()
        return cut(self.source, start, self.position) if self.peek() not in "}$\n" and self.take(_TOKEN) else None

    def optional(self) -> Excerpt | None:
        return self._enclosed() if self.peek() == "[" else None

    def word(self) -> str:
        argument = self.argument()
        return argument.text if argument else ""

    def _enclosed(self) -> Excerpt | None:
        if (end := self._closers.get(start := self._next())) is None:
            return None
        self.position = end + 1
        return cut(self.source, start + 1, end)

    def _next(self) -> int:
        space = _SPACE.match(self.text, self.position)
        return space.end() if space else self.position


class Macros:
    """The macros defined so far in a document."""

    def __init__(self) -> None:
        self._table = {r"\xspace": Macro(""), r"\protect": Macro("")}
        self._spent = 0

    def expand(self, source: Excerpt) -> Excerpt:
        """The text without its definitions, and with each macro replaced by what it stands for."""
        output, cursor = Splicer(source.place()), MacroCursor(source)
        while command := self._copy_to_macro(cursor, output):
            mark = output.mark()
            if not self._expand_use(command, cursor, output):
                output.undo(mark)
                output.copy(source, *command.span())
                cursor.position = command.end()
        return output.excerpt()

    def define(self, definer: str, cursor: MacroCursor) -> None:
        """Read the rest of a definition that began with `definer`."""
        cursor.take(r"\*")
        name = cursor.word().strip()
        if definer.endswith("environment"):
            defaults = _latex_parameters(cursor)
            self._table[rf"\begin{{{name}}}"] = Macro(cursor.word(), defaults)
            self._table[rf"\end{{{name}}}"] = Macro(cursor.word())
            return
        macro = self._alias(cursor) if definer == r"\let" else _read_macro(definer, cursor)
        if definer.lower().startswith(r"\provide") and name in self._table:
            return
        if macro:
            self._table[name] = macro
        else:
            self._table.pop(name, None)

    def _alias(self, cursor: MacroCursor) -> Macro:
        cursor.take("=")
        original = cursor.word()
        return self._table.get(original, Macro(original, primitive=True))

    def _copy_to_macro(self, cursor: MacroCursor, output: Splicer) -> re.Match[str] | None:
        """Copy the text up to the next use of a macro, taking in the definitions on the way."""
        start = cursor.position
        while command := _COMMAND.search(cursor.text, cursor.position):
            cursor.position = command.end()
            if command[0] in self._table:
                output.copy(cursor.source, start, command.start())
                return command
            if _DEFINER.fullmatch(command[0]):
                output.copy(cursor.source, start, command.start())
                self.define(command[0], cursor)
                start = cursor.position
        output.copy(cursor.source, start)
        return None

    def _expand_use(self, use: re.Match[str], text: MacroCursor, output: Splicer) -> bool:
        """Expand one use, and all that it leads to. False if an argument is missing or it would never end."""
        stack, allowance = [text], self._spent + _ONE_USE
        command: re.Match[str] | None = use
        while command:
            macro, place = self._table[command[0]], stack[-1].source.place(command.start())
            while len(stack) > 1 and macro.defaults and not stack[-1].peek():
                stack.pop()  # the arguments follow the macro whose body ended in this one
            if (arguments := _read_arguments(macro, stack[-1])) is None:
                return False
            self._spent += _CALL_COST + len(macro.body) + sum(_repeated_length(macro, arguments))
            if self._spent > _ALL_USES:
                raise LimitError("the macros of this document expand to more text than can be read", place)
            if self._spent > allowance:
                self._table.pop(use[0], None)
                return False
            body = output if macro.primitive else Splicer(place)
            for index, piece in enumerate(re.split(r"#([1-9])", macro.body)):
                argument = arguments[int(piece) - 1] if index % 2 and int(piece) <= len(arguments) else piece
                body.insert(argument, place) if isinstance(argument, str) else body.copy(argument)
            if not macro.primitive:
                stack.append(MacroCursor(body.excerpt()))
            command = None
            while len(stack) > 1 and not (command := self._copy_to_macro(stack[-1], output)):
                stack.pop()
        return True


def _repeated_length(macro: Macro, arguments: list[Excerpt | str]) -> list[int]:
    lengths = (len(argument if isinstance(argument, str) else argument.text) for argument in arguments)
    return [length * macro.body.count(f"#{number}") for number, length in enumerate(lengths, 1)]


def _read_arguments(macro: Macro, cursor: MacroCursor) -> list[Excerpt | str] | None:
    if macro.sized:
        _ = cursor.take(r"\*") or cursor.take(_SIZE)
    arguments: list[Excerpt | str] = []
    for default in macro.defaults:
        argument = cursor.argument() if default is None else cursor.optional() or default
        if argument is None:
            return None
        arguments.append(argument)
    return arguments


def _read_macro(definer: str, cursor: MacroCursor) -> Macro | None:
    """None for a definition that cannot be followed, whose uses then stay as they are written."""
    if definer == r"\DeclareMathOperator":
        return Macro(rf"\operatorname{{{cursor.word()}}}")
    if definer == r"\DeclarePairedDelimiter":
        return Macro(rf"\left{cursor.word()} #1 \right{cursor.word()}", (None,), sized=True)
    defaults: tuple[str | None, ...] | None
    if definer.endswith("def"):
        parameters = (cursor.take(_PARAMETERS) or "").strip()
        defaults = (None,) * parameters.count("#") if re.fullmatch(r"(#\d)*", parameters) else None
    elif definer.endswith("DocumentCommand"):
        kinds = re.findall(r"O\{([^{}]*)\}|(\S)", cursor.word())
        known = all(kind in ("", "m") for _, kind in kinds)
        defaults = tuple(None if kind else default for default, kind in kinds) if known else None
    else:
        defaults = _latex_parameters(cursor)
    body = cursor.word()
    if r"\mathpalette" in body and r"\perp" in body:
        return Macro(r"\perp")  # the usual way to draw the sign of independence
    return None if defaults is None else Macro(body, defaults)


def _latex_parameters(cursor: MacroCursor) -> tuple[str | None, ...]:
    """`[2][default]`"""
    count, default = cursor.optional(), cursor.optional()
    required = (None,) * (int(count.text) if count and re.fullmatch(r"\s*[0-9]\s*", count.text) else 0)
    return (default.text, *required[1:]) if default else required
