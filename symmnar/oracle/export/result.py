"""What an export gives back. Nothing here needs SymPy."""

from collections.abc import Mapping
from dataclasses import dataclass

TARGETS = {"numpy": ".py", "r": ".r", "json": ".json"}  # each with the suffix of its files


class Export(str):
    """The text of the code or of the test vectors, with an account of it in `details`."""

    details: "Details"

    @classmethod
    def of(cls, text: str, details: "Details") -> "Export":
        found = cls(text)
        found.details = details
        return found


@dataclass(frozen=True)
class Details:
    target: str
    arguments: Mapping[str, str]  # from each identifier, in order, to the model's name
    is_checked: bool
    check: str  # how it was checked, or why it was not
