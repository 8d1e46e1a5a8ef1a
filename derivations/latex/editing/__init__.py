"""Small edits of an author's own LaTeX, from which `verdicts` picks a proved fix."""
