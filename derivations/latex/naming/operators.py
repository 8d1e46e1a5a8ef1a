"""Which factors are operators, and so take what follows them as their operand."""

from derivations.latex.naming.evidence import factors_of, is_differential, is_letter
from derivations.latex.naming.words import is_quotient
from derivations.latex.parsing import commands as known
from derivations.latex.parsing.lettering import base_of, is_mark
from derivations.latex.syntax import Bracket, Chain, Command, Mark, Product, Script, Syntax, Word


def big_operator(factor: Syntax) -> str:
    r"""`\sum` or `\prod`, also where `\Sigma_{i=1}^n` or `\Pi_{i=1}^n` is typed for it; else ""."""
    base = base_of(factor)
    if isinstance(base, Mark):
        return base.text if base.text in (r"\sum", r"\prod") else ""
    if isinstance(factor, Script) and isinstance(factor.sub, Chain):
        if is_letter(base, r"\Sigma", r"\Pi"):
            return r"\sum" if is_letter(base, r"\Sigma") else r"\prod"
    return ""


def is_derivative(factor: Syntax) -> bool:
    """Whether a factor is a derivative, or a sign of one."""
    if isinstance(factor, Command):
        return factor.name == r"\frac" and is_quotient(factor)
    return is_mark(base_of(factor), r"\nabla", r"\partial")


def is_operator(factor: Syntax) -> bool:
    """Whether a factor reaches over the rest of the product: Σ, ∫, lim, ∇ or d/dx."""
    base = base_of(factor)
    if isinstance(factor, Command) and is_derivative(factor):
        return all(is_differential(part) for part in factors_of(factor.arguments[0]))
    limit = isinstance(base, Word) and base.text == "lim"
    return limit or bool(big_operator(factor)) or is_mark(base, r"\int", r"\nabla", r"\partial")


def is_sign(factor: Syntax) -> bool:
    return isinstance(factor, Mark) and (factor.text in known.TIMES or factor.text in known.DOTS)


def bracket_at(run: Product, at: int, *kinds: str) -> Bracket | None:
    """The bracket of one of these kinds at a position, whatever scripts it carries."""
    base = base_of(run.factors[at]) if at < len(run.factors) else None
    return base if isinstance(base, Bracket) and base.kind in kinds else None
