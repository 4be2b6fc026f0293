"""The columns that a model needs, from delimited text as R, SAS, Stata and spreadsheets write it, or from a frame."""

import csv
import io
import os
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from symmnar import limits
from symmnar.errors import InputError, Place, SymmnarError
from symmnar.estimate.data.cells import decimal_mark, is_missing
from symmnar.estimate.data.source import Data
from symmnar.estimate.numerics.graph import Array
from symmnar.files import read_text
from symmnar.syntax.notation import canonical_name

_SEPARATORS = ",;\t| "
_HEADER_LINES, _SAMPLE_ROWS = 100, 2000
_TOTAL = re.compile(r"(grand |sub-?)?totals?\b.*|sum|mean|average", re.IGNORECASE)
_PROSE = re.compile(r"[^\W\d]{3}\S* +\S")
_PLAINLY_MISSING = ["", "NA", "."]


@dataclass(frozen=True)
class DataTable:
    """`columns` are under the names that were asked for. `empty` marks rows with no cell filled in, in any column."""

    columns: dict[str, "pd.Series[Any]"]
    header: Sequence[str]
    empty: Array
    place: Place  # of the header
    marks: Mapping[str, str | None]  # each column's decimal mark, if that is known
    lines: Array | None = None
    has_codes: bool = True  # whether it writes a missing value as something other than an empty cell


def read_table(data: Data, names: Collection[str], worded: Collection[str]) -> DataTable:
    """Those of `names` that it has. The `worded` ones hold labels, so none of their cells is taken for a number."""
    if isinstance(data.table, pd.DataFrame):
        header, place = [str(label) for label in data.table.columns], Place("<data>")
        columns = {name: data.table.iloc[:, at] for name, at in _positions(header, names, place).items()}
        return DataTable(
            columns, header, np.zeros(len(data.table), dtype=bool), place, dict.fromkeys(columns, data.decimal or ".")
        )
    if not isinstance(data.table, str | os.PathLike):
        raise InputError(f"the data must be a file name or a pandas frame, not {type(data.table).__name__}")
    file = os.fspath(data.table)
    text = read_text(file, most_bytes=limits.DATA_BYTES).encode()
    try:
        return _from_text(text, file, names, worded, data.decimal)
    except (csv.Error, pd.errors.ParserError) as error:
        raise InputError(f"this table cannot be read: {error}; is a quotation mark left open?", Place(file)) from None


class _Layout(NamedTuple):
    separator: str
    line: int
    header: list[str]

    def rows(self, text: bytes) -> Iterator[tuple[int, list[str]]]:
        """Each row below the header, with the line on which it starts."""
        reader, end = _reader(io.BytesIO(text), self.separator), 0
        for row in reader:
            yield self.line + end + 1, row
            end = reader.line_num


def _reader(lines: Any, separator: str) -> Any:
    return csv.reader(map(bytes.decode, lines), delimiter=separator, skipinitialspace=True)


def _from_text(text: bytes, file: str, names: Collection[str], worded: Collection[str], given: str | None) -> DataTable:
    layout = _layout(text, names, file)
    body, place = b"".join(text.split(b"\n", layout.line)[layout.line :]), Place(file, layout.line)
    body = body[: body.find(b"\n", len(body.rstrip())) + 1 or None]  # blank lines at the end are no rows
    sample = [row for _, row in islice(layout.rows(body), _SAMPLE_ROWS) if row]
    if not sample:
        raise InputError("this table has no rows", place)
    if layout.separator in " \t" and all(len(row) == len(layout.header) + 1 and row[-1] for row in sample):
        layout = layout._replace(header=["", *layout.header])  # R names the rows in a column that has no heading
    positions = _positions(layout.header, names, place)
    has_names = any(_PROSE.search(row[0]) and any(row[1:]) for row in sample)  # then words in column 1 are no note
    lines, kept, empty, width = _survey(layout, body, file, has_names=has_names)
    decimal = given or decimal_mark(cell for row in sample for cell in row)
    if not decimal and layout.separator != ";" and not any("," in cell for row in sample for cell in row):
        decimal = "."
    # Beside semicolons a point may mark thousands, whatever it does in another column.
    is_doubtful = layout.separator == ";" and not given and decimal != ","
    marks = {
        name: decimal_mark(row[at] for row in sample if at < len(row)) if is_doubtful else decimal
        for name, at in positions.items()
    }
    as_text = {at for name, at in positions.items() if name in worded or (is_doubtful and not marks[name])}
    frame = pd.read_csv(
        io.BytesIO(body),
        sep=layout.separator,
        names=range(width),
        usecols=sorted({0, *positions.values()}),
        dtype=dict.fromkeys(as_text, str),
        decimal=decimal if decimal and decimal != layout.separator else ".",
        na_values=_PLAINLY_MISSING,
        keep_default_na=False,
        skipinitialspace=True,
        skip_blank_lines=False,
        low_memory=False,
        index_col=False,
    )[kept]
    has_codes = any(cell.strip() and is_missing(cell.strip()) for row in sample for cell in row)
    columns = {name: frame[at] for name, at in positions.items()}
    return DataTable(columns, layout.header, empty[kept], place, marks, lines[kept], has_codes)


def _layout(text: bytes, names: Collection[str], file: str) -> _Layout:
    """The header is the first line that names most of the variables, so a title above it does no harm."""
    keys = set(map(_loose, names))
    lines = enumerate(islice(io.BytesIO(text), _HEADER_LINES), 1)
    filled = [(number, line) for number, line in lines if line.strip()]
    if not filled:
        raise InputError("this file is empty", Place(file))

    def merit(layout: _Layout) -> tuple[int, bool]:
        below = [line for number, line in filled if number > layout.line][:5]
        widths = [len(row) - len(layout.header) for row in _reader(below, layout.separator)]
        return len(keys & set(map(_loose, layout.header))), 0 in widths or (1 in widths and layout.separator in " \t")

    layouts = [
        _Layout(separator, number, [cell.strip() for cell in next(_reader([line], separator))])
        for number, line in filled
        if number == filled[0][0] or re.search(r"[^\W\d_]", line.decode())
        for separator in [item for item in _SEPARATORS if item.encode() in line.strip(b" \n")] or ";"
    ]
    return max(layouts, key=merit)


def _survey(layout: _Layout, body: bytes, file: str, *, has_names: bool) -> tuple[Array, Array, Array, int]:
    """Each row's line, whether it is data and whether it is empty; and the width. pandas would pad a short row."""
    skipped: list[int] = []
    empty: list[int] = []
    lines, width = [], len(layout.header)
    least = max((at + 1 for at, name in enumerate(layout.header) if name), default=0)
    note: tuple[int, list[str]] | None = None  # a line of prose, which is harmless only if no row follows it
    for at, (line, row) in enumerate(layout.rows(body)):
        lines.append(line)
        width = max(width, len(row))
        if not "".join(row).strip():
            (empty if len(row) >= least or least == 1 else skipped).append(at)
        elif _is_decoration(row, layout.header, is_first=not at):
            skipped.append(at)
        elif least > 1 and not any(row[1:]) and _PROSE.search(row[0]) and (len(row) < least or not has_names):
            note = note or (line, row)
            skipped.append(at)
        elif note or len(row) < least or any(cell.strip() for cell in row[len(layout.header) :]):
            line, row = note or (line, row)
            cause = f"this row has {len(row)} cell{'s' * (len(row) > 1)}, but the header has {len(layout.header)}"
            raise InputError(f"`{row[0]}` is no record" if note else cause, Place(file, line))
        elif row[0][:1].isalpha() and _TOTAL.fullmatch(row[0].strip()):
            raise InputError(f"the row `{row[0]}` looks like a summary, not a record; delete it", Place(file, line))
    everyone = np.arange(len(lines))
    return np.array(lines), ~np.isin(everyone, skipped), np.isin(everyone, empty), width


def _is_decoration(row: list[str], header: list[str], *, is_first: bool) -> bool:
    """A rule under the header, a comment, or the header again."""
    is_rule = is_first and len(row) > 1 and not "".join(row).strip("-: ")
    is_comment = row[0].startswith("#") and len(row) != len(header)
    return is_rule or is_comment or (row[0].strip() == header[0] and [cell.strip() for cell in row] == header)


def _spelt(heading: str) -> str:
    """As the notation spells it, if it is a name there: `Y1` for `Y_1`, `delta` for `δ`."""
    with suppress(SymmnarError):
        if heading[:1].isalpha() and len(heading) < 100 and not (heading.isascii() and heading.isalnum()):
            return canonical_name(heading)
    return heading


def _loose(name: str) -> str:
    """Without case, spaces, punctuation or a unit in brackets."""
    return re.sub(r"\s*[(\[].*[)\]]\s*$|[\W_]", "", _spelt(name)).casefold()


def _positions(header: Sequence[str], names: Collection[str], place: Place) -> dict[str, int]:
    """A heading is matched as it is written if it can be, and loosely otherwise."""
    positions = {}
    for name in names:
        exactly = [at for at, heading in enumerate(header) if name in (heading, _spelt(heading))]
        loosely = (at for at, item in enumerate(header) if _loose(item) == _loose(name) and item not in names)
        found = exactly or list(loosely)
        if len(found) > 1:
            raise InputError(f"columns {found[0] + 1} and {found[1] + 1} could both be {name}; rename one", place)
        if found:
            positions[name] = found[0]
    return positions
