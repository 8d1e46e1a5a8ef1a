"""Reading LaTeX: text to neutral syntax, and syntax in a scope to terms.

text → `tokens` → `macros` → `spelling` → `rows`, `layout`, `parser` → `syntax`
syntax + `scope` → `names`, `given` → `expressions` and its parts → `reading` → claims
"""

from derivations.latex.claims import read_claim, read_given, read_problem, read_term
from derivations.latex.edits import Edit, slips
from derivations.latex.errors import LatexError
from derivations.latex.given import classify, quality
from derivations.latex.layout import parse
from derivations.latex.macros import Macros
from derivations.latex.mismatch import DoubtfulShape
from derivations.latex.names import name_of, names_in
from derivations.latex.reading import Reading, readings
from derivations.latex.scope import Declaration, Dependence, Fact, Given, Naming, Random, Scope
from derivations.latex.source import to_source
from derivations.latex.syntax import Chain, Formula, Span, Statement, relate

__all__ = [
    "Chain", "Declaration", "Dependence", "DoubtfulShape", "Edit", "Fact", "Formula", "Given", "LatexError",
    "Macros", "Naming", "Random", "Reading", "Scope", "Span", "Statement", "classify", "name_of",
    "names_in", "parse", "quality", "read_claim", "read_given", "read_problem", "read_term",
    "readings", "relate", "slips", "to_source",
]  # fmt: skip
