- id: derivations
  name: derivations
  description: Check the steps of the derivations in Markdown, LaTeX and notebooks.
  entry: derivations check
  language: python
  files: (?i)\.(md|markdown|mdx|myst|qmd|rmd|tex|ltx|ipynb)$
  # One call sees all the files, so it knows which include which. It runs in parallel itself.
  require_serial: true
