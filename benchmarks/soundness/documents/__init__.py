"""Whole documents, in Markdown and LaTeX, in which the truth of every link is known without symmnar."""
