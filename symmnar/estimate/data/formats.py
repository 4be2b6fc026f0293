"""From a frame, or a file of any kind, to the columns that a model needs."""

import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from symmnar import limits
from symmnar.errors import InputError, LimitError, Place, SymmnarError
from symmnar.estimate.data.delimited import read_delimited
from symmnar.estimate.data.table import DataTable, Wanted
from symmnar.estimate.data.workbooks import read_workbook
from symmnar.files import PathLike

_PYREADSTAT = {".dta": "dta", ".sav": "sav", ".zsav": "sav", ".por": "por", ".sas7bdat": "sas7bdat", ".xpt": "xport"}
_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")


def read_table(table: "PathLike | pd.DataFrame", wanted: Wanted) -> DataTable:
    """Those of the wanted columns that it has."""
    if isinstance(table, pd.DataFrame):
        header, place = [str(label) for label in table.columns], Place("<data>")
        columns = {name: table.iloc[:, at] for name, at in wanted.positions(header, place).items()}
        return DataTable(columns, header, place, wanted.marks(columns))
    if not isinstance(table, str | os.PathLike):
        raise InputError(f"the data must be a file name or a pandas frame, not {type(table).__name__}")
    file, sheet = os.fspath(table), None
    if not os.path.exists(file) and Path(file.rpartition("#")[0]).suffix.lower() in _WORKBOOKS:
        file, _, sheet = file.rpartition("#")
    suffix = Path(file).suffix.lower()
    if suffix == ".xls" and not _is_binary(file):  # as many programs name tab-separated text
        return read_delimited(file, wanted)
    if suffix in _WORKBOOKS:
        return _by_library(file, lambda: read_workbook(file, sheet, wanted))
    if suffix in _PYREADSTAT:
        return _by_library(file, lambda: _read_labelled(file, _PYREADSTAT[suffix], wanted))
    if suffix in (".parquet", ".pq"):
        return _by_library(file, lambda: _read_parquet(file, wanted))
    return read_delimited(file, wanted)


def _is_binary(file: str) -> bool:
    with suppress(OSError), open(file, "rb") as opened:
        return opened.read(2) in (b"\xd0\xcf", b"PK")
    return False


def _by_library(file: str, read: Callable[[], DataTable]) -> DataTable:
    place, suffix = Place(file), Path(file).suffix.lower()
    try:
        if os.path.getsize(file) > limits.DATA_BYTES:
            raise LimitError(f"the file is larger than the limit of {limits.DATA_BYTES // 10**6} MB", place)
        return read()
    except (SymmnarError, MemoryError, KeyboardInterrupt):
        raise
    except ImportError as error:
        raise InputError(f"a {suffix} file needs {error.name}: pip install 'symmnar[tables]'", place) from None
    except BaseException as error:  # each library has errors of its own, and a panic in Rust is no Exception
        if isinstance(error, OSError) and error.strerror:
            raise InputError(f"cannot read this file: {error.strerror}", place) from None
        raise InputError(f"this cannot be read as a {suffix} file: {error}", place) from None


def _read_labelled(file: str, kind: str, wanted: Wanted) -> DataTable:
    """Stata's and SAS's extended missing values, and those that an SPSS file declares, come as gaps."""
    import pyreadstat

    if kind == "xport":  # it does not count its rows, so the library takes whatever bytes there are
        content = Path(file).read_bytes()
        if len(content) % 80 or content.count(b"HEADER RECORD*******MEMB") > 1:
            raise ValueError("it is cut short, or holds more than one data set")
    read = getattr(pyreadstat, f"read_{kind}")
    header = read(file, metadataonly=True)[1].column_names
    headings = _headings(header, wanted, file)
    frame, about = read(file, usecols=list(headings.values()) or header[:1])
    frame = frame.astype({name: np.float32 for name in frame if about.readstat_variable_types[name] == "float"})
    labels = {name: about.variable_value_labels.get(heading, {}) for name, heading in headings.items()}
    return replace(_table(frame, header, headings, wanted, file), labels=labels)


def _read_parquet(file: str, wanted: Wanted) -> DataTable:
    from pyarrow import parquet

    with open(file, "rb") as opened:  # given a name, pyarrow would follow one that looks like a URL
        source = parquet.ParquetFile(opened)
        headings = _headings(header := source.schema_arrow.names, wanted, file)
        frame = source.read(list(headings.values())).to_pandas(ignore_metadata=True)  # so that an index is a column
    return _table(frame, header, headings, wanted, file)


def _headings(header: Sequence[str], wanted: Wanted, file: str) -> dict[str, str]:
    return {name: header[at] for name, at in wanted.positions(header, Place(file)).items()}


def _table(frame: Any, header: Sequence[str], headings: Mapping[str, str], wanted: Wanted, file: str) -> DataTable:
    columns = {name: frame[heading] for name, heading in headings.items()}
    return DataTable(columns, header, Place(file), wanted.marks(columns))
