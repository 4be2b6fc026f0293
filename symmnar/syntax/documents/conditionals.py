"""The tests of TeX's conditionals. One that depends on more than the text has the value None."""

import operator
import re
from collections.abc import Callable

from symmnar.syntax.documents.cursor import MacroCursor
from symmnar.syntax.documents.delimiters import ENVIRONMENTS
from symmnar.syntax.documents.meanings import Meanings
from symmnar.syntax.documents.typesetting import IN_DOUBT
from symmnar.syntax.source import Excerpt

_MATHEMATICS = ("$", "$$", r"\(", r"\[", *ENVIRONMENTS.split("|"))
_PRIMITIVES = frozenset(rf"\if{name}" for name in ("", "true", "false", "x", "cat", "mmode"))
_COMPARISON = re.compile(
    r"(?P<left>[^<=>\n$]{1,80})(?P<sign>[<=>])\s*"
    r"(?P<right>-?[\d.]+(?:pt|em|ex|cm|mm|in)?|\\value\{\w+\}|\\[a-zA-Z@]+)"
)
_NUMBER = re.compile(r"-?\d+|\\value\{\w+\}|\\[a-zA-Z@]+")
_EMPTINESS = re.compile(r"\\relax\s*\\detokenize\b")
_SIGNS = {"<": operator.lt, "=": operator.eq, ">": operator.gt}
_NO_MEANING = (r"\undefined", r"\@undefined", r"\relax")


class Tests:
    def __init__(self, meanings: Meanings, expand: Callable[[Excerpt], Excerpt]) -> None:
        self.meanings, self.expand = meanings, expand

    def opens(self, name: str, cursor: MacroCursor) -> bool:
        """Whether a `\\fi` ends it. A test from a package, such as `\\iflanguage`, takes arguments instead."""
        command = self.meanings.command(name)
        if not command.startswith(r"\if") or command == r"\iff":
            return False
        return command in _PRIMITIVES or command != name or cursor.peek() != "{"

    def value(self, name: str, cursor: MacroCursor) -> bool | None:
        """Read the rest of the test that `name` begins."""
        match self.meanings.command(name):
            case r"\iftrue" | r"\iffalse" as command:
                return command == r"\iftrue"
            case r"\ifmmode":
                return self._is_in_formula()
            case r"\ifdefined":
                return self._is_defined(cursor.name())
            case r"\ifcsname":
                spelt = cursor.take(r"[^\\]{0,200}\\endcsname") or ""
                return self._is_defined("\\" + spelt.removesuffix(r"\endcsname").strip())
            case r"\ifx":
                return self._mean_alike(cursor.take("[$]") or cursor.name(), cursor.take("[$]") or cursor.name())
            case r"\if":
                return self._start_alike(cursor)
            case r"\ifnum" | r"\ifdim":
                return self._compare(cursor)
            case r"\ifodd" | r"\ifcase":
                cursor.take(_NUMBER)
            case r"\if@same":
                return cursor.word().strip() == cursor.word().strip()
            case r"\if@then":
                return self._ifthen(cursor)
        return None

    def _is_in_formula(self) -> bool:
        return any(self.meanings.open[opener] for opener in _MATHEMATICS)

    def _is_defined(self, name: str) -> bool | None:
        """A name that the text has not defined may come from a package, or from the command line."""
        return True if name in self.meanings.macros else None

    def _mean_alike(self, first: str, second: str) -> bool | None:
        one, other = self.meanings.macros.get(first), self.meanings.macros.get(second)
        if first == second:
            return True
        if any(macro and (IN_DOUBT in macro.body or macro.primitive) for macro in (one, other)):
            return None
        if one and other:
            return one == other
        is_character = not (first.startswith("\\") and second.startswith("\\"))
        asks_if_empty = first in (r"\relax", "\\\\", r"\empty", r"\@empty")  # as in `\ifx\relax#1\relax`
        is_defined = (one and second in _NO_MEANING) or (other and first in _NO_MEANING)
        return False if is_character or asks_if_empty or is_defined else None

    def _start_alike(self, cursor: MacroCursor) -> bool | None:
        if cursor.take(_EMPTINESS):
            is_empty = not cursor.word()
            cursor.take(r"\\relax\b")
            return is_empty
        first, second = self._text(cursor), self._text(cursor)
        return first == second if first and second and len(first) == len(second) == 1 else None

    def _compare(self, cursor: MacroCursor) -> bool | None:
        place = cursor.source.place(cursor.position)
        if not (found := _COMPARISON.fullmatch(cursor.take(_COMPARISON) or "")):
            return None
        left, right = (self.expand(Excerpt.verbatim(found[side], place)).text.strip() for side in ("left", "right"))
        are_whole = re.fullmatch(r"-?\d{1,10} -?\d{1,10}", f"{left} {right}")
        return _SIGNS[found["sign"]](int(left), int(right)) if are_whole else None

    def _ifthen(self, cursor: MacroCursor) -> bool | None:
        """A test of the ifthen package, which works from left to right."""
        value = self._ifthen_term(cursor)
        while joint := cursor.take(r"\\(?:AND|and|OR|or)\b"):
            values, decisive = (value, self._ifthen_term(cursor)), joint.lower() == r"\or"
            value = decisive if decisive in values else None if None in values else not decisive
        return value if cursor.peek() in ("", "\\") and not cursor.take(r"\\[^)]") else None

    def _ifthen_term(self, cursor: MacroCursor) -> bool | None:
        match cursor.take(r"\\(?:(?:NOT|not|boolean|equal|isempty|isundefined)\b|\()"):
            case r"\NOT" | r"\not":
                return negated(self._ifthen_term(cursor))
            case r"\(":
                value = self._ifthen(cursor)
                return value if cursor.take(r"\\\)") else None
            case r"\boolean":
                return {r"\iftrue": True, r"\iffalse": False}.get(self.meanings.command(rf"\if{cursor.word()}"))
            case r"\equal":
                first, second = self._text(cursor), self._text(cursor)
                asks_if_empty = "" in (first, second) and self._is_in_formula()  # where a command is a symbol
                unknown = r"\\@|\ufdd0" if asks_if_empty else r"\\|\ufdd0"
                return None if re.search(unknown, f"{first}{second}") else first == second
            case r"\isempty":
                return not cursor.word().strip()
            case r"\isundefined":
                return negated(self._is_defined(cursor.name()))
        return self._compare(cursor)

    def _text(self, cursor: MacroCursor) -> str | None:
        argument = cursor.argument()
        return self.expand(argument).text if argument else None


def negated(value: bool | None) -> bool | None:
    return None if value is None else not value
