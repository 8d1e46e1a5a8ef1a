"""What the words around formulas say: what is done with each, and what its symbols are."""
