"""What the checker says about a link. Nothing here needs SymPy, so results travel cheaply between processes."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from symmnar.syntax.notation.tree import Node


class Verdict(StrEnum):
    PROVED = "proved"
    ROUNDED = "rounded"
    TESTED = "tested"
    WRONG = "wrong"
    DOUBTFUL = "doubtful"
    GIVEN = "given"
    ANSWERED = "answered"
    UNCHECKED = "unchecked"


RIGHT = frozenset({Verdict.PROVED, Verdict.ROUNDED, Verdict.TESTED})


@dataclass(frozen=True)
class Quantity:
    """A result as it is shown."""

    exact: str | None  # plain text that reads back, or None without a closed form
    value: float | None  # None while parameters remain, or beyond the range of a double
    digits: str | None = None  # the value as text, whenever there is one
    latex: str = ""

    def to_json(self) -> dict[str, object]:
        beyond_double = {"digits": self.digits} if self.value is None and self.digits else {}
        return {"exact": self.exact, "value": self.value, **beyond_double}

    def brief(self) -> str:
        """For a sentence, where an exact form too long to take in only hides the digits."""
        return self.digits if self.digits and len(self.exact or "") > 40 else str(self)

    def __str__(self) -> str:
        if self.exact is None or self.digits is None or self.exact == self.digits:
            return self.exact or self.digits or "an integral with no closed form"
        return f"{self.exact} = {self.digits}"


@dataclass(frozen=True)
class Crosscheck:
    """What the numeric route found: its value, and how far that is from the exact one, at the worst of `points`."""

    value: str
    difference: str
    points: int = 1
    at: Mapping[str, str] = field(default_factory=dict)  # the parameter values there


@dataclass(frozen=True)
class Finding:
    verdict: Verdict
    reason: str = ""
    value: Quantity | None = None  # of the left side
    mistake: str | None = None
    crosscheck: Crosscheck | None = None


@dataclass(frozen=True)
class Step:
    """One link of a document, with its verdict. The place is that of the sign."""

    file: str
    line: int
    column: int
    text: str
    verdict: Verdict
    reason: str = ""
    value: Quantity | None = None
    mistake: str | None = None
    crosscheck: Crosscheck | None = None
    expected: bool = False  # under `symmnar: expect wrong`
    repeats: bool = False  # wrong through the same member as the link before it, so the two are one finding
    offset: int = 0  # of the sign, in its formula's text
    sign: str = "="
    left: Node | None = field(default=None, repr=False)  # the sides as written, where they could be read
    right: Node | None = field(default=None, repr=False)
    settings: Mapping[str, Node] = field(default_factory=dict, repr=False)  # the parameter values in force

    def to_json(self) -> dict[str, object]:
        plain = {key: getattr(self, key) for key in ("file", "line", "column", "text", "verdict")}
        return {**plain, "value": self.value and self.value.to_json(), "reason": self.reason, "mistake": self.mistake}

    def fails(self, *, strict: bool = False) -> bool:
        if self.verdict is Verdict.WRONG:
            return not self.expected
        return strict and self.verdict in (Verdict.DOUBTFUL, Verdict.UNCHECKED)
