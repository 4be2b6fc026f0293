import pytest

from symmnar import limits
from symmnar.errors import InputError, LimitError
from symmnar.files import read_text, write_whole


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, encoding, newline):
    text = "naïve\n$3² × 2 ± 1$\n"
    (tmp_path / "a").write_bytes(text.replace("\n", newline).encode(encoding))
    assert read_text(tmp_path / "a") == text


def test_short_unicode_mathematics_is_not_taken_for_another_alphabet(tmp_path):
    (tmp_path / "a").write_bytes("μ≤σ²→∞".encode())
    assert read_text(tmp_path / "a") == "μ≤σ²→∞"


@pytest.mark.parametrize("before", ["", "1,2.5\n" * 400_000], ids=["short", "late"])
@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("gbk", "根据全概率公式，$1 ≤ 2$"),
        ("shift-jis", "この表から $2 × 3 = 6$ は十分である"),
        ("big5", "根據全機率公式，我們有許多"),
        ("cp949", "확률은 $x = 1$ 이다"),
        ("cp1251", "Пусть $x = 1$"),
        ("cp1250", "Prawdopodobieństwo zdarzeń łączne"),
        ("cp1252", "$6 ÷ 2 = 3$"),
        ("cp1252", "10² µg/m³"),
        ("cp1252", "São Paulo, Málaga, Genève"),
    ],
)
def test_a_code_page_is_recognised(tmp_path, encoding, text, before):
    (tmp_path / "a").write_bytes((before + text).encode(encoding))
    assert read_text(tmp_path / "a").removeprefix(before) == text


def test_a_stray_byte_spoils_only_itself(tmp_path):
    (tmp_path / "a").write_bytes(b"caf\xe9 " + "$2 × 3 = 7$".encode())
    assert read_text(tmp_path / "a") == "caf\ufffd $2 × 3 = 7$"


def test_what_cannot_be_read_is_refused_by_name(tmp_path, monkeypatch):
    with pytest.raises(InputError, match=r"absent\.md"):
        read_text(tmp_path / "absent.md")
    (tmp_path / "a.docx").write_bytes(b"PK\x03\x04\x00\x00")
    with pytest.raises(InputError, match="not a text file"):
        read_text(tmp_path / "a.docx")
    monkeypatch.setattr(limits, "FILE_BYTES", 5)
    with pytest.raises(LimitError):
        read_text(tmp_path / "a.docx")


def test_writing_replaces_the_file_and_leaves_nothing_else(tmp_path):
    write_whole(tmp_path / "out" / "a", "old")
    write_whole(tmp_path / "out" / "a", "δ\n")
    assert [(path.name, path.read_bytes()) for path in (tmp_path / "out").iterdir()] == [("a", "δ\n".encode())]


def test_an_input_is_never_overwritten_under_any_name(tmp_path):
    (tmp_path / "a").write_text("mine")
    (tmp_path / "sub").mkdir()
    with pytest.raises(InputError, match="input"):
        write_whole(tmp_path / "sub" / ".." / "a", "new", inputs=[tmp_path / "absent", tmp_path / "a"])
    assert (tmp_path / "a").read_text() == "mine"


def test_an_interrupted_write_leaves_the_old_file(tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    (tmp_path / "a").write_text("old")
    monkeypatch.setattr("pathlib.Path.replace", interrupt)
    with pytest.raises(KeyboardInterrupt):
        write_whole(tmp_path / "a", "new")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
