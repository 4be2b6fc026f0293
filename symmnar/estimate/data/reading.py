"""From a table to the records of a model."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from symmnar.errors import InputError
from symmnar.estimate.data import cells
from symmnar.estimate.data.gaps import complete, recordable, required
from symmnar.estimate.data.records import Records, is_coded, stored
from symmnar.estimate.data.source import Data
from symmnar.estimate.data.table import DataTable, read_table
from symmnar.estimate.likelihood.compiler import Compiler
from symmnar.estimate.numerics.graph import Array
from symmnar.model import Description
from symmnar.model.description import Variable
from symmnar.model.terms import value_text, values_text

_SENTINELS = (-9999, -999, -99, -9, 99, 999, 9999)


def read_records(compiler: Compiler, data: Data) -> tuple[Records, list[str]]:
    """The records, and anything about their reading that the user should know."""
    description = compiler.description
    names = recordable(description)
    if data.weights in names:
        raise InputError(f"{data.weights} is a variable of the model, so it cannot also hold the counts")
    extra = [data.weights] if data.weights else []
    table = read_table(data, names + extra, [name for name in names if is_coded(description.variables[name])])
    _check_columns(table, required(description), data.weights)
    blank = Records({}, np.ones(len(table.empty)), lines=table.lines, file=table.place.file)
    reader = _RecordReader(table, blank, data.missing)
    values = {name: reader.variable(description.variables[name]) for name in names if name in table.columns}
    records = blank.having(values)
    is_kept, notes = _rows_kept(description, table, records, has_counts=bool(data.weights))
    if data.weights:
        records = replace(records, weights=reader.counts(data.weights, is_kept))
        if (records.weights % 1).any():
            notes.append(f"{data.weights} is not all whole numbers; standard errors treat it as counts all the same.")
    if not (is_kept := is_kept & (records.weights > 0)).any():
        raise InputError("this table has no rows", table.place)
    records = complete(compiler, replace(records, lines=table.lines).take(np.flatnonzero(is_kept)))
    return records, notes + [note for name in values if (note := _sentinel(name, records.values[name]))]


def _check_columns(table: DataTable, names: Sequence[str], weights: str | None) -> None:
    headings = [heading for heading in table.header if heading]
    listed = ", ".join(headings[:30]) + ", ..." * (len(headings) > 30)
    if absent := [name for name in names if name not in table.columns]:
        advice = "a variable that is never recorded needs a `latent` line, and a response indicator an `observe` line"
        raise InputError(f"no column for {', '.join(absent)}; the columns are {listed} ({advice})", table.place)
    if weights and weights not in table.columns:
        raise InputError(f"no column of counts is called {weights}; the columns are {listed}", table.place)


def _rows_kept(
    description: Description, table: DataTable, records: Records, *, has_counts: bool
) -> tuple[Array, list[str]]:
    """An empty row is a stray one, unless the model allows a record with nothing in it."""
    empty = table.empty
    if not empty.any() or has_counts or table.has_codes or not description.observed_if.keys() >= records.values.keys():
        return ~empty, []
    if empty[(first := int(empty.argmax())) :].all():
        raise records.error(first, "the last rows are empty: write NA in them if they are records, or delete them")
    return np.ones(len(empty), dtype=bool), [f"{empty.sum()} empty row(s) count as records with every value missing."]


def _sentinel(name: str, column: Array) -> str | None:
    for code in (code for code in _SENTINELS if (column == code).any()):
        others = column[(column != code) & ~np.isnan(column)]
        if len(others) > 2 and np.abs(others - code).min() > np.ptp(others):
            return f"{name} holds {code}, far from its other values. If that marks a gap, add --missing {code}."
    return None


class _RecordReader:
    def __init__(self, table: DataTable, records: Records, missing: Sequence[object]) -> None:
        self.table, self.records = table, records
        self.words = {cells.cleaned(code) for code in ([missing] if isinstance(missing, str | int) else missing)}
        self.codes = []
        for word in self.words:
            with suppress(ValueError):
                self.codes.append(float(word.replace(",", ".")))

    def variable(self, variable: Variable) -> Array:
        if not is_coded(variable):
            return self._numbers(variable.name)
        labels = {value_text(value): stored(variable, value) for value in variable.values or ()}
        loose = {text.casefold(): code for text, code in labels.items()}

        def code(text: str) -> float:
            found = labels.get(text, loose.get(text.replace(" ", "").casefold().removesuffix(".0")))
            if found is None and not cells.is_missing(text):
                raise ValueError(f"is not one of its values, {values_text(variable.values or ())}")
            return np.nan if found is None else found

        return self._converted(variable.name, code)

    def counts(self, name: str, is_kept: Array) -> Array:
        counts = self._numbers(name)
        if (bad := is_kept & ~(counts >= 0)).any():
            raise self.records.error(int(bad.argmax()), f"the count in {name} is missing or negative")
        return np.nan_to_num(counts)

    def _numbers(self, name: str) -> Array:
        column, decimal = self.table.columns[name], self.table.marks[name]
        if pd.api.types.is_any_real_numeric_dtype(column):
            values = column.to_numpy(dtype=float, na_value=np.nan)
        else:
            decimal = decimal or cells.decimal_mark(map(str, column.dropna().unique()))
            values = self._converted(
                name, lambda text: np.nan if cells.is_missing(text) else cells.number(text, decimal)
            )
        if (infinite := np.isinf(values)).any():
            raise self.records.error(int(infinite.argmax()), f"{name} is infinite")
        return np.where(np.isin(values, self.codes), np.nan, values)

    def _converted(self, name: str, meaning: Callable[[str], float]) -> Array:
        kinds: Any
        kinds, texts = pd.factorize(self.table.columns[name])
        values = np.full(len(texts) + 1, np.nan)  # a missing cell is of kind -1
        for kind, text in enumerate(map(cells.cleaned, texts)):
            try:
                values[kind] = np.nan if text in self.words else meaning(text)
            except ValueError as error:
                raise self.records.error(int((kinds == kind).argmax()), f"`{text}` in {name} {error}") from None
        found: Array = values[kinds]
        return found
