"""What the text of a cell means."""

import math
import re
import unicodedata
from collections.abc import Iterable

# As R, SAS and Stata (., .a to .z, ._), pandas, databases and spreadsheets write it.
_MISSING = re.compile(
    r"|na|n/a|n\.a\.|nan|<na>|#n/a|#nv|#null!|null|\\n|none|missing|\.[a-z_]?|[-–—]+|\?", re.IGNORECASE
)
_TRUTHS = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}
_EITHER_WAY = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_NUMBERS = {
    mark: re.compile(rf"[-+]?(\d+|[1-9]\d{{0,2}}([{other} '’]\d{{3}})+|(?=[{mark}]\d))([{mark}]\d*)?([eE][-+]?\d+)?")
    for mark, other in (".,", ",.")
}


def cleaned(cell: object) -> str:
    return unicodedata.normalize("NFKC", str(cell)).replace("\u2212", "-").strip(" \t\n\u200b\ufeff")


def is_missing(text: str) -> bool:
    return bool(_MISSING.fullmatch(text))


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark that most of the cells which can be read one way only have. None if there is no such cell."""
    votes = 0
    for text in map(cleaned, cells):
        votes += bool(_NUMBERS["."].fullmatch(text)) - bool(_NUMBERS[","].fullmatch(text))
    return None if not votes else "." if votes > 0 else ","


def number(text: str, decimal: str | None) -> float:
    """Raises ValueError with the rest of a sentence that begins with the cell."""
    if text.casefold() in _TRUTHS:
        return _TRUTHS[text.casefold()]
    if not decimal and _EITHER_WAY.fullmatch(text):
        raise ValueError("could be a decimal or a number of thousands; say which with --decimal . or --decimal ,")
    mark = decimal or "."
    if not _NUMBERS[mark].fullmatch(text):
        if any(pattern.fullmatch(text) for pattern in _NUMBERS.values()):
            raise ValueError(f"does not have `{mark}` as its decimal mark, as the rest of the table has")
        raise ValueError("is not a number; if it stands for a missing value, name it with --missing")
    value = float(re.sub(rf"[^-+\deE{mark}]", "", text).replace(",", "."))
    if not math.isfinite(value):
        raise ValueError("is too large")
    return value
