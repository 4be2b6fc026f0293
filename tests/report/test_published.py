"""The reports that the repository holds."""

from pathlib import Path

import pytest

import symmnar
from tests.report.typesetting import browser_dom, tex_faults

ROOT = Path(__file__).parents[2]
DERIVATIONS = sorted((ROOT / "derivations").glob("*.md"))
REGENERATE = 'run: symmnar report derivations/ -o "reports/{name}.tex"'


def test_each_report_has_its_derivation():
    assert {path.stem for path in (ROOT / "reports").glob("*.tex")} == {path.stem for path in DERIVATIONS}, REGENERATE


@pytest.mark.parametrize("source", DERIVATIONS, ids=lambda path: path.stem)
def test_a_report_is_current_and_compiles_inside_the_margins(source, tmp_path):
    published = ROOT / "reports" / f"{source.stem}.tex"
    fresh = symmnar.check(source).report().save(tmp_path / published.name)[-1]
    assert fresh.read_text(encoding="utf-8") == published.read_text(encoding="utf-8"), REGENERATE
    assert tex_faults(published, tmp_path) == []


def test_the_html_opens_in_a_browser(tmp_path):
    (tmp_path / "a.md").write_text("# A <script>document.title = 'ran'</script>\n\n$$1/2 + 1/4 = \\frac34$$")
    (page,) = symmnar.check(tmp_path / "a.md").report().save(tmp_path / "a.html")
    dom = browser_dom(page, tmp_path / "profile")
    assert "<mfrac><mrow><mn>3</mn></mrow><mrow><mn>4</mn></mrow></mfrac>" in dom
    assert "<h1>A &lt;script&gt;" in dom
