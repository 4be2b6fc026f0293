"""One block tree, and its renderers: terminal, LaTeX, HTML and PDF.

`sheet.build_report` makes the tree of a checked document, and `output.write_report` writes any tree to a file.

>>> from symmnar.report import blocks
>>> from symmnar.report.renderers import html, terminal
>>> report = blocks.Report([blocks.Paragraph(["The mean is ", blocks.Math(r"\\frac{a}{b}", "a/b"), "."])])
>>> print(terminal.render(report))
The mean is a/b.
>>> "<mfrac>" in html.render(report)
True
"""
