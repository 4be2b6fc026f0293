import json
from pathlib import Path


def test_documents_make_one_report_or_one_each(symmnar):
    Path("a.md").write_text("First $1 + 1 = 2$")
    Path("b.md").write_text("Second $1 + 1 = 3$")
    status, out, _ = symmnar("report", "a.md", "b.md")
    assert status == 1
    assert out.index("First") < out.index("Second") < out.index("Correction")
    files = json.loads(symmnar("report", "a.md", "b.md", "-o", "out/{name}.html", "--json")[1])["files"]
    assert ["Second" in Path(file).read_text(encoding="utf-8") for file in files] == [False, True]


def test_a_report_overwrites_neither_an_input_nor_another_report(symmnar):
    for name in ("a.md", "a.txt"):
        Path(name).write_text("$1 + 1 = 2$")
    assert symmnar("report", "a.txt", "-o", "{name}.txt")[0] == 2
    assert symmnar("report", "a.md", "a.txt", "-o", "{name}.tex")[0] == 2
    assert sorted(path.read_text() for path in Path().iterdir()) == ["$1 + 1 = 2$"] * 2
