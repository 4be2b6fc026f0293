from functools import cache

import numpy as np
import pandas as pd
import pytest

import symmnar
from symmnar.errors import InputError
from symmnar.estimate.data.reading import read_records
from symmnar.estimate.likelihood.compiler import Compiler
from tests.estimate.helpers import BINARY, NA

PLAIN = "covariate dose\nY1 ~ Normal(a dose, 1)"
JOINT = BINARY + "R ~ Bernoulli(q)"


@cache
def compiler(text):
    return Compiler(symmnar.Model(text).description)


@pytest.fixture
def read(tmp_path):
    def read(content, model=PLAIN, **options):
        path = tmp_path / "d.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_records(compiler(model), symmnar.Data(path, **options))

    return read


@pytest.mark.parametrize(
    "content",
    [
        "dose,Y1\n1,1200.5\n2,NA\n3,-4\n",
        '"","dose","Y1"\n"1",1,1200.5\n"2",2,NA\n"3",3,-4\n',
        '"dose" "Y1"\n"1" 1 1200.5\n"2" 2 NA\n"3" 3 -4\n',
        "DOSE,Y_1\r\n1,1200.5\r\n2,.\r\n3,-4",
        "dose\tY1\n1\t1.2005e+03\n2\t.a\n3\t-4\n",
        "dose|Y1\n1|1200.5\n2|#N/A\n3|\u22124\n",
        "\ufeffTrial; first visit\n\nDose (mg);Y₁\n1;1.200,5\n2;\n\n3;-4\n;\n\n",
        "sep=;\ndose;Y1;\n1;1 200,5;\n2;NULL;\n3;-4,0;\n",
        'dose,note,Y1\n1,"a, b\nc","1,200.5"\n2,,n/a\n3,é,-4\n,,\nSource: our clinic\n',
        "# exported\ndose , Y1\n1 , 1200.5\n# a remark\n2 , NaN\ndose , Y1\n3 , -4\n",
        "dose    Y1\n   1 1200.5\n   2     NA\n   3     -4\n",
        '"dose","Y1"\n"a",1,1200.5\n"b",2,\n"c",3,-4\n',
        "Y1 by dose\ndose\tY1\na\t1\t1200.5\nb\t2\tNA\nc\t3\t-4\n",
        '"dose\n(mg)",Y1\n1,１２００.５\n2,\n3,-4\n',
        "| dose | Y1 |\n|---|--:|\n| 1 | 1200.5 |\n| 2 | |\n| 3 | -4 |\n",
        "dose,Y1\n1,1200.5\n2,\n3,-4\n".encode("utf-16"),
    ],
)
def test_one_table_saved_in_many_ways(read, content):
    records, _ = read(content)
    np.testing.assert_array_equal([records.values["dose"], records.values["Y1"]], [[1, 2, 3], [1200.5, NA, -4]])


def test_every_row_passed_over_is_named(read):
    assert read("dose,Y1\n1,2\n\n3,4\n\n")[1] == []
    records, notes = read("Trial\ndose,Y1\n1,2\n# checked\n,\n3,NA\ndose,Y1\n4,5\n\nMeasured in May,\nNote: a, b, c\n")
    assert records.lines.tolist() == [3, 6, 8]
    assert notes == [
        "Passed over: line 1 (`Trial`), line 4 (`# checked`), line 5, line 7 (`dose Y1`), line 10 (`Measured in May`), "
        "line 11 (`Note: a b c`)."
    ]


@pytest.mark.parametrize(
    ("content", "seen"),
    [
        ("fate,Y\nstayed,1\nmoved away,\nlost to follow-up,\n", [1, 0, 0]),
        ("Y,fate\n1,stayed\n,moved away\n", [1, 0]),
        ("fate,Y\nstayed,1\n\nmoved away,\nstayed,0\n", [1, 0, 1]),
        ("id,Y\n#1,1\n#2,\n", [1, 0]),
        ("id,Y,remark\n1,1,\n2,,# unsure\n", [1, 0]),
        ("repair,Y\nPartial,1\nTotal hip,\nTotal knee,0\n", [1, 0, 1]),
        ("repair,Y\nTotal,1\nPartial,\nTotal,0\n", [1, 0, 1]),
        ("fate,Y\nstayed,1\nleft,\nSource: the registry,\n", [1, 0]),
        ("id,Y\nA1,1\n,\nA2,\n,\n", [1, 0]),
        ('Y\n1\n""\n""\n', [1, 0, 0]),
        ('"Y"\n"1" 1\n"2" NA\n', [1, 0]),
        ("Y,rating\n1,good\n,fair\n0,average\n", [1, 0, 1]),
        ("Y\n#N/A\n1\n\n", [0, 1]),
        ('height,Y\n5" 2,1\n"Big" Al,\n"two\nlines",0\n', [1, 0, 1]),
    ],
)
def test_records_are_told_from_notes(read, content, seen):
    assert read(content, JOINT)[0].values["R"].tolist() == seen


@pytest.mark.parametrize(
    ("content", "value"),
    [
        ("dose\tY1\tweeks\n1\t4.125\t2,6\n", 4.125),
        ("dose;Y1;version\n1;4,125;2.6\n", 4.125),
        ("dose;Y1\n1.5;4.125\n", 4.125),
        ("dose;Y1\n1,5;4.125\n", 4125),
        ('dose,Y1\n1.5,"4,125"\n', 4125),
        ("dose;Y1\n1;4.125\n2;1.000,5\n", 4125),
    ],
)
def test_only_the_columns_of_the_model_settle_the_decimal_mark(read, content, value):
    assert read(content)[0].values["Y1"][0] == value


@pytest.mark.parametrize(
    ("content", "line", "message"),
    [
        ("dose;Y1\n1;1.234\n2;5\n", 2, "`1.234` in Y1 could be a decimal or a number of thousands"),
        ("dose;Y1;other\n1;1.234;2,5\n", 2, "--decimal"),
        ("dose;Y1\n1;7,5\n2;1.234\n", 3, "--decimal"),
        ("dose\tY1\n1,5\t1.234\n", 2, "--decimal"),
        ("dose,Y1\n1,10²\n", 2, "`10²` in Y1 is not a number"),
        ("dose,Y1\n1,2①\n", 2, "not a number"),
        ('who,dose,Y1\na,1,2\n"b,1,2\nc,1,2\n"d,1,2\n', 3, "quotation mark"),
        ('dose,Y1,who\n1,2,"\n1,2,"\n1,2,c\n', 2, "quotation mark"),
        ('dose,Y1,who\n1,2,a\n1,2,"b', 3, "quotation mark"),
        ("who,dose,Y1\nal,1,2\n\nmoved away,,\n", 4, "a record or a note"),
        ("who,dose,Y1\nal,1,2\nmoved away\n", 3, "a record or a note"),
        ("dose,Y1\n1,2,5\n2,3,5\n", 2, "3 cells"),
        ('dose,Y1\n1,"1,234"\n', 2, "--decimal"),
        ("dose;Y1\n1,5;2,5\n2,5;3.5\n", 3, "decimal mark"),
        ('dose,note,Y1\n1,"a\nb",2\n\n2,,fifty\n', 5, "`fifty` in Y1 is not a number"),
        ("dose,Y1\n1,2\n3\n", 3, "1 cell, but the header has 2"),
        ("dose,Y1\n1,2\n3,4,5\n", 3, "3 cells"),
        ("id,dose,Y1\n1,1,2\nTotal,1,2\n", 3, "summary"),
        ("dose,Y1\n1,2\nsecond site\n3,4\n", 3, "a record or a note"),
        ("dose,id,Y1\n1,a,2\n1,Total,2\n", 3, "summary"),
        ("id,dose,Y1\n1,1,2\n2,1,2\nTotal given,2,4\n", 4, "summary"),
        ("who,dose,Y1\na,10,1.5\nb,20,2\nc,40,3\nTotal given,70,6.5\n", 5, "the sum of those above"),
        ("id,dose,Y1\n1,1,2\nRemarks,,\n", 3, "a record or a note"),
        ("dose,Y1\n1,inf\n", 2, "infinite"),
        ("dose,Y1\n1,2\nNA,3\n", 3, "covariate dose is missing"),
        ("dose,Y1,Y1\n1,2,3\n", 1, "columns 2 and 3"),
        ("dose,Z\n1,2\n", 1, "no column for Y1; the columns are dose, Z"),
        ("dose,Y1\n", 1, "no rows"),
        ("", 1, "empty"),
        (b"PK\x03\x04\0\0", 1, "not a text file"),
    ],
)
def test_what_is_refused(read, content, line, message):
    with pytest.raises(InputError, match=message) as caught:
        read(content)
    assert (caught.value.place.file[-5:], caught.value.place.line) == ("d.csv", line)


@pytest.mark.parametrize(("mark", "value"), [(".", 1.234), (",", 1234)])
def test_the_decimal_mark_can_be_stated(read, mark, value):
    assert read("dose;Y1\n1;1.234\n", decimal=mark)[0].values["Y1"] == [value]


def test_small_whole_numbers_may_add_up_by_chance(read):
    assert len(read("dose,Y1\n1,1\n2,2\n3,3\n6,6\n")[0]) == 4


def test_a_numeric_code_for_missing(read):
    content = "dose,Y1\n1,2\n2,3\n3,5\n4,-99\n"
    assert "--missing -99" in read(content)[1][0]
    assert read(content, missing=[-99])[0].known("Y1").tolist() == [True, True, True, False]


def test_labels_and_truths(read):
    records, _ = read("H,Y\nNone,TRUE\nhigh,no\nNA,1\n", "H in {none, high}\nH ~ any\nY ~ any")
    np.testing.assert_array_equal([records.values["H"], records.values["Y"]], [[0, 1, NA], [1, 0, 1]])


def test_a_declared_label_is_no_gap(read):
    model, content = "G in {EU, NA}\nG ~ any", "G,id\nNA,1\nEU,2\n,3\n"
    np.testing.assert_array_equal(read(content, model)[0].values["G"], [1, 0, NA])
    np.testing.assert_array_equal(read(content, model, missing=["NA"])[0].values["G"], [NA, 0, NA])
    with pytest.raises(InputError, match="`NA` in G could be a label or a gap"):
        read("G\nNa\nNA\n", "G in {Na, Cl}\nG ~ any")


def test_an_empty_row_is_a_record_only_where_it_can_be_one(read):
    records, notes = read("Y\n1\n\n0\n", JOINT)
    assert (records.values["R"].tolist(), len(notes)) == ([1, 0, 1], 1)
    assert read("Y\n1\n\nNA\n", JOINT)[0].values["R"].tolist() == [1, 0]
    labelled = "G in {none, some}\nG ~ any\nR ~ any\nobserve G if R = 1"
    assert read("G\nnone\n\nsome\n", labelled)[0].values["R"].tolist() == [1, 0, 1]
    with pytest.raises(InputError, match="write NA"):
        read("Y\n1\n\n0\n\n", JOINT)


@pytest.mark.parametrize(
    ("model", "content", "options", "message"),
    [
        (JOINT, "Y,R\n1,1\nNA,1\n", {}, r"d.csv:3:1: Y is missing, but .* R=1"),
        (JOINT, "Y,R\n1,0\n", {}, "Y is recorded, but"),
        (JOINT, "Y\n2\n", {}, r"Y is 2, but in the model it is one of \{0, 1\}"),
        (JOINT + "\nX ~ any", "Y,X\n1,NA\n", {}, "add `observe X if"),
        (JOINT + "\nX ~ any\nobserve X if R = 1", "Y,X\n1,NA\n", {}, "no value of R"),
        ("Y ~ any\nR ~ any", "Y,R\n1,1\n0,1\nNA,0\n", {}, "`observe Y if R = 1`"),
        ("Y ~ Poisson(m)", "Y\n1.5\n", {}, "a whole number"),
        ("Y ~ Normal(m, 1)\nobserve Y if Y < 3", "Y\n1\n4\n", {}, "d.csv:3:1: Y is recorded"),
        (JOINT, "Y,n\n1,-2\n", {"weights": "n"}, "missing or negative"),
        (JOINT, "Y,n\n1,2\n", {"weights": "count"}, "no column of counts"),
    ],
)
def test_records_that_contradict_the_model(read, model, content, options, message):
    with pytest.raises(InputError, match=message):
        read(content, model, **options)


def test_a_frame_with_any_kind_of_column():
    frame = pd.DataFrame({"dose": pd.Categorical([1, 2]), "Y1": pd.array([None, True], dtype="boolean")}, index=[7, 3])
    records, _ = read_records(compiler(PLAIN), symmnar.Data(frame))
    np.testing.assert_array_equal([records.values["dose"], records.values["Y1"]], [[1, 2], [NA, 1]])
    with pytest.raises(InputError, match="row 2: `x` in Y1"):
        read_records(compiler(PLAIN), symmnar.Data(frame.assign(Y1=["1", "x"])))
