"""What a text knows of its symbols: their names, how they are used, and what is given."""
