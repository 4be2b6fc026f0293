- id: symmnar
  name: symmnar check
  description: Check the derivations in Markdown, LaTeX and notebooks.
  entry: symmnar check
  language: python
  files: (?i)\.(md|markdown|qmd|rmd|tex|ltx|latex|rnw|ipynb|model)$
  require_serial: true  # it uses every core itself, and must see a document together with what that includes
