"""A page's blocks as terminal text, Markdown, LaTeX and JSON."""
