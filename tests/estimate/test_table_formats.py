import sys

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest

import symmnar
from symmnar.errors import InputError
from symmnar.estimate.data.reading import read_records
from tests.estimate.helpers import NA
from tests.estimate.test_tables import PLAIN, compiler

FRAME = pd.DataFrame({"DOSE": [1.0, 2.0, 0.0], "who": ["a", "b", "c"], "y1": [1.234, NA, -4]})
ARMS = "G in {drug, sham}\nG ~ any"
WRITERS = {
    "xlsx": lambda frame, path: frame.to_excel(path, index=False),
    "dta": pyreadstat.write_dta,
    "sav": pyreadstat.write_sav,
    "xpt": pyreadstat.write_xport,
    "parquet": lambda frame, path: frame.set_index("DOSE").to_parquet(path),
}


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def read(path, model=PLAIN, **options):
    records, notes = read_records(compiler(model), symmnar.Data(path, **options))
    return {name: [None if np.isnan(x) else x for x in column] for name, column in records.values.items()}, notes


def workbook(merged=(), **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    for cells in merged:
        sheet.merge_cells(cells)
    book.save("d.xlsx")
    return "d.xlsx"


@pytest.mark.parametrize("suffix", WRITERS)
def test_each_format_gives_the_same_records_and_refuses_a_cut_file(suffix, tmp_path):
    WRITERS[suffix](FRAME, name := f"d.{suffix}")
    assert read(name) == ({"dose": [1, 2, 0], "Y1": [1.234, None, -4]}, [])
    with pytest.raises(InputError, match=r"no column for Z; the columns are .*who"):
        read(name, "Z ~ Normal(m, 1)")
    content = (tmp_path / name).read_bytes()
    (tmp_path / name).write_bytes(content[: len(content) // 2 + 1])
    with pytest.raises(InputError, match=f"{name}.* cannot be read as a .{suffix} file"):
        read(name)
    with pytest.raises(InputError, match="cannot read this file"):
        read(f"absent.{suffix}")


@pytest.mark.parametrize(
    ("name", "library"), [("d.xlsx", "python_calamine"), ("d.sas7bdat", "pyreadstat"), ("d.parquet", "pyarrow")]
)
def test_a_missing_library_names_the_extra(name, library, tmp_path, monkeypatch):
    (tmp_path / name).write_bytes(b"PK")
    monkeypatch.setitem(sys.modules, library, None)
    with pytest.raises(InputError, match=rf"needs {library}: pip install 'symmnar\[tables\]'"):
        read(name)


def test_a_sheet_with_a_title_a_margin_and_a_note():
    rows = [[], ["Trial"], [None, "Dose (mg)", "Y1"], [None, 1, 1.234], [None, 2, "#N/A"], [None, 3, "2,5"], []]
    values, notes = read(workbook(about=[["Y1", "a score"]], data=[*rows, [None, "Typed in May"]]))
    assert values == {"dose": [1, 2, 3], "Y1": [1.234, None, 2.5]}
    assert notes == [
        "The data are the sheet data; not read: about.",
        "Passed over: line 2 (`Trial`), line 7, line 8 (`Typed in May`).",
    ]


def test_one_of_several_sheets_is_named():
    name = workbook(north=[["dose", "Y1"], [1, 2]], south=[["dose", "Y1"], [3, 4]])
    assert read(f"{name}#south") == ({"dose": [3], "Y1": [4]}, [])
    with pytest.raises(InputError, match=r"north, south could each be the data; name one, as in d.xlsx#north"):
        read(name)
    with pytest.raises(InputError, match="no sheet is called east"):
        read(f"{name}#east")


@pytest.mark.parametrize(
    ("cell", "merged", "message"),
    [
        ("#DIV/0!", [], "d.xlsx:4:1: `#DIV/0!` in Y1 is not a number"),
        (pd.Timestamp("2020-01-02"), [], "d.xlsx:4:1: `2020-01-02.*not a number"),
        (None, ["B3:B4"], "d.xlsx:3:1: cells are merged"),
    ],
)
def test_cells_that_are_neither_numbers_nor_gaps(cell, merged, message):
    with pytest.raises(InputError, match=message):
        read(workbook(merged, data=[[], ["dose", "Y1"], [1, 2], [2, cell]]))


def test_text_that_is_named_as_a_workbook(tmp_path):
    (tmp_path / "d.xls").write_text("dose\tY1\n1\t2\n")
    assert read("d.xls")[0] == {"dose": [1], "Y1": [2]}


def test_value_labels_serve_a_model_that_has_labels():
    frame, labels = pd.DataFrame({"G": [2, 1, NA, 9]}), {"G": {1: "Sham", 2: "Drug", 9: "Refused"}}
    pyreadstat.write_sav(frame, "d.sav", variable_value_labels=labels)
    assert read("d.sav", ARMS, missing=[9])[0] == {"G": [0, 1, None, None]}
    assert read("d.sav", "G ~ Poisson(m)")[0] == {"G": [2, 1, None, 9]}
    with pytest.raises(InputError, match=r"d.sav, row 4: `9` in G stands for `Refused`, which is not one of"):
        read("d.sav", ARMS)


def test_value_labels_of_numbers():
    labels = {"dose": {1: "10", 2: "20"}, "Y1": {8: "Unsure"}}
    pyreadstat.write_dta(pd.DataFrame({"dose": [2, 1], "Y1": [7, 8]}), "d.dta", variable_value_labels=labels)
    values, notes = read("d.dta")
    assert values == {"dose": [20, 10], "Y1": [7, 8]}
    assert "by its value labels" in notes[0]
    assert "8 (`Unsure`)" in notes[1]


def test_declared_and_extended_missing_values():
    pyreadstat.write_sav(FRAME, "d.sav", missing_ranges={"y1": [{"lo": -9, "hi": -1}]})
    pyreadstat.write_dta(FRAME.assign(y1=[1.234, "a", "z"]), "d.dta", missing_user_values={"y1": ["a", "z"]})
    assert read("d.sav")[0]["Y1"] == read("d.dta")[0]["Y1"] == [1.234, None, None]


def test_single_precision_keeps_its_decimals():
    frame = pd.DataFrame({"G": np.array([0.1, 0.3], dtype=np.float32)})
    frame.to_stata("d.dta")
    frame.to_parquet("d.parquet")
    for table in (frame, "d.dta", "d.parquet"):
        assert read(table, "G in {0.1, 0.3}\nG ~ any")[0] == {"G": [0.1, 0.3]}
