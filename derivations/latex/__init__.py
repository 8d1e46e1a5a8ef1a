"""Reading LaTeX: text to neutral syntax, and syntax in a scope to terms.

`parsing` turns text into `syntax`. `symbols` knows which symbol a letter is and what has been given
about it. `reading` turns syntax into terms, in each natural way. `claims` does all of that for one
typed claim, and `editing` lists the small edits that may fix it.
"""

from derivations.latex.claims import (
    claim_readings,
    problem_reading,
    read_claim,
    read_given,
    read_problem,
    read_term,
)
from derivations.latex.editing.edits import Edit
from derivations.latex.editing.slips import KINDS, slips
from derivations.latex.editing.slots import slots
from derivations.latex.editing.splicing import Splicer, parse_side
from derivations.latex.errors import LatexError
from derivations.latex.parsing.layout import parse
from derivations.latex.parsing.macros import Macros
from derivations.latex.parsing.source import to_source
from derivations.latex.reading.mismatch import DoubtfulShape, EscapedIndex
from derivations.latex.reading.readings import Reading, readings
from derivations.latex.symbols.given import classify, quality
from derivations.latex.symbols.scope import (
    Declaration,
    Dependence,
    Fact,
    Given,
    Naming,
    Random,
    Scope,
)
from derivations.latex.symbols.uses import mentions, name_of, names_in
from derivations.latex.syntax import Chain, Formula, Span, Statement, relate

__all__ = [
    "KINDS",
    "Chain",
    "Declaration",
    "Dependence",
    "DoubtfulShape",
    "Edit",
    "EscapedIndex",
    "Fact",
    "Formula",
    "Given",
    "LatexError",
    "Macros",
    "Naming",
    "Random",
    "Reading",
    "Scope",
    "Span",
    "Splicer",
    "Statement",
    "claim_readings",
    "classify",
    "mentions",
    "name_of",
    "names_in",
    "parse",
    "parse_side",
    "problem_reading",
    "quality",
    "read_claim",
    "read_given",
    "read_problem",
    "read_term",
    "readings",
    "relate",
    "slips",
    "slots",
    "to_source",
]
