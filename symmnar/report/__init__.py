"""One block tree, and its renderers: terminal, LaTeX, HTML and PDF."""
