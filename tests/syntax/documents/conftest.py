import pytest

from symmnar.syntax.documents import read_document


@pytest.fixture
def read(tmp_path):
    def read(text, name="a.md"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text, encoding="utf-8")
        return read_document(tmp_path / name)

    return read
