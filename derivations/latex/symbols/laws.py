"""Which law a name spells, and what being drawn from it says of a symbol's range."""

from collections.abc import Sequence

from derivations.latex.parsing.lettering import base_of
from derivations.latex.patterns import factors_of, is_letter, plain_word
from derivations.latex.symbols.chance import split
from derivations.latex.symbols.priors import Usually
from derivations.latex.syntax import Bracket, Letter, Syntax, Word
from derivations.terms.densities import LAWS, Law

_BY_SPELLING = {spelling.lower(): law for law in LAWS.values() for spelling in law.spellings}
# `#` is the symbol that is drawn.
RANGES = {
    "Beta": "0 < # < 1",
    "Gamma": "# > 0",
    "inverse Gamma": "# > 0",
    "exponential": r"# \ge 0",
}


def law_named(head: Syntax) -> Law | None:
    base = base_of(head)
    if not isinstance(base, (Letter, Word)) or base.accents or base.text in ("exp", "norm"):
        return None
    is_short = len(base.text) == 1
    return _BY_SPELLING.get(base.text.lower()) if not is_short or base.text.isupper() else None


def written_law(node: Syntax) -> tuple[Law, Sequence[Syntax]] | None:
    """The law and the parameters of N(μ, σ²), of N(x | μ, σ²), or of Exp(λ) in plain letters."""
    *head, bracket = factors_of(node)
    if not head or not isinstance(bracket, Bracket):
        return None
    name = head[0] if len(head) == 1 else Word(node.span, plain_word(head))
    call = split(name, bracket.body)
    parameters = call.conditions or call.events
    law = law_named(name) or _by_parameters(name, parameters)
    return (law, parameters) if law and len(parameters) == law.arity else None


def _by_parameters(name: Syntax, parameters: Sequence[Syntax]) -> Law | None:
    """The laws whose names are no densities elsewhere: Γ(a, b), B(n, p) and Multinomial(π)."""
    text, first = getattr(name, "text", ""), getattr(base_of(parameters[0]), "text", "")
    if text == "B" and first in (*Usually.COUNT.letters, "T", "M"):
        return LAWS["binomial"]
    if text in ("Multinomial", "Multinoulli", "Mult"):
        return LAWS["categorical"]
    return LAWS["Gamma"] if is_letter(name, r"\Gamma") else None
