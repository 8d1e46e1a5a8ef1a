"""Reading LaTeX: text to neutral syntax, and syntax in a scope to terms."""

from derivations.latex.errors import LatexError
from derivations.latex.layout import parse
from derivations.latex.macros import Macros
from derivations.latex.source import to_source
from derivations.latex.syntax import Chain, Formula, Span, Statement, relate

__all__ = ["Chain", "Formula", "LatexError", "Macros", "Span", "Statement", "parse", "relate", "to_source"]
