"""What the user typed as a problem, and the sections that all kinds of page share."""
