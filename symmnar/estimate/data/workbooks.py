"""Spreadsheets, through calamine. A line is a row of the sheet."""

from typing import Any

import numpy as np
import pandas as pd

from symmnar.errors import InputError, Place
from symmnar.estimate.data.rows import HEADER_ROWS, Row, header_of, survey
from symmnar.estimate.data.table import DataTable, Wanted


def read_workbook(file: str, name: str | None, wanted: Wanted) -> DataTable:
    """The sheet of this name, or else the one whose header names most of the variables."""
    from python_calamine import CalamineWorkbook, SheetTypeEnum

    with open(file, "rb") as opened, CalamineWorkbook.from_filelike(opened) as book:
        names = [item.name for item in book.sheets_metadata if item.typ == SheetTypeEnum.WorkSheet]
        if name is not None and name not in names:
            raise InputError(f"no sheet is called {name}; the sheets are {', '.join(names)}", Place(file))
        has_merges = not file.lower().endswith((".ods", ".xlsb"))
        chosen = [name] if name else names
        sheets: dict[str, Any] = {x: book.get_sheet_by_name(x, load_merged_cells=has_merges) for x in chosen}
    headers = {x: header_of(_rows(_grid(sheet, HEADER_ROWS)), wanted) for x, sheet in sheets.items() if sheet.start}
    if not any(header for _, (_, header) in headers.values()):
        raise InputError("this file is empty", Place(file))
    most = max(count for (count, _), _ in headers.values())
    best = [x for x, ((count, _), _) in headers.items() if count == most]
    if len(best) > 1 and most:
        cause = f"the sheets {', '.join(best)} could each be the data; name one, as in {file}#{best[0]}"
        raise InputError(cause, Place(file))
    sheet, (top, header) = sheets[best[0]], headers[best[0]][1]
    place = Place(f"{file}#{best[0]}" if len(names) > 1 else file, top)
    positions, grid, left = wanted.positions(header, place), _grid(sheet), sheet.start[1]
    if not positions:
        return DataTable({}, header, place, wanted.marks({}))
    found = survey(_rows(grid), (top, header), wanted, place.file)
    lines = set(found.lines)
    for (row, first), (end, last) in sheet.merged_cell_ranges if has_merges else ():
        hidden = range(first + (row == end), last + 1)  # the value is in the first cell, and the rest would be gaps
        if end + 1 in lines and any(at + left in hidden for at in positions.values()):
            raise InputError("cells are merged here; unmerge them and fill each in", Place(place.file, row + 1))
    columns = {x: pd.Series([grid[line - 1][at] for line in found.lines], dtype=object) for x, at in positions.items()}
    others = [x for x in headers if x != best[0]]
    notes = [f"The data are the sheet {best[0]}; not read: {', '.join(others)}."] * bool(others) + found.notes
    return DataTable(columns, header, place, wanted.marks(columns), np.array(found.lines), notes, found.empty)


def _grid(sheet: Any, count: int | None = None) -> list[list[Any]]:
    """From row 1 and the first column in use. An error, such as #DIV/0!, is its text."""
    from python_calamine import CellError

    rows = sheet.to_python(nrows=count, preserve_errors=True)
    return [[]] * sheet.start[0] + [[x.value if isinstance(x, CellError) else x for x in row] for row in rows]


def _rows(grid: list[list[Any]]) -> list[Row]:
    return [(line, [str(cell) for cell in row]) for line, row in enumerate(grid, 1)]
