"""What a text knows of its symbols: their names, the evidence of their use, and what is given."""
