"""Exact values at small sizes: the engine that finds counterexamples and witnesses.

It shares nothing with the prover but the terms, and takes derivatives by dual numbers.
"""

from derivations.refuter.counterexample import Counterexample
from derivations.refuter.numbers import Undecided, Undefined
from derivations.refuter.search import Effort, Search, search, value

__all__ = ["Counterexample", "Effort", "Search", "Undecided", "Undefined", "search", "value"]
