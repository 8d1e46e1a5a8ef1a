"""SymPy → index form → NumPy."""
