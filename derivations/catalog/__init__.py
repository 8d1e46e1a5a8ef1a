"""The built-in derivations. Each is proved anew when it is built.

>>> entry("normal-equation").derivation().as_expected
True
"""

from derivations.catalog.index import ENTRIES, Entry, Run, entry

__all__ = ["ENTRIES", "Entry", "Run", "entry"]
