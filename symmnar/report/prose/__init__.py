"""A document's outline as blocks: its headings, paragraphs, lists and tables, with its markers still in their text."""

from symmnar.report.blocks import Report
from symmnar.report.prose.latex import read_latex
from symmnar.report.prose.markdown import read_markdown
from symmnar.syntax.documents.document import Markup


def read_prose(outline: str, markup: Markup) -> Report:
    return read_latex(outline) if markup == "latex" else read_markdown(outline, plain=markup == "text")
