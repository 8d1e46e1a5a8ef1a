"""Which factors are operators, and so take what follows them as their operand."""

from derivations.latex.parsing import commands as known
from derivations.latex.parsing.lettering import as_script, base_of, is_mark
from derivations.latex.patterns import factors_of, is_differential, limit_indices
from derivations.latex.symbols.words import is_quotient
from derivations.latex.syntax import (
    Bracket,
    Chain,
    Command,
    Letter,
    Mark,
    Product,
    Script,
    Syntax,
    Word,
    parts,
)

OPTIMA = known.words("max min argmax argmin sup inf")


def big_operator(factor: Syntax) -> str:
    r"""`\sum` or `\prod`, also where `\Sigma_{i=1}^n` or `\Pi_{i=1}^n` is typed for it; else ""."""
    base = base_of(factor)
    if isinstance(base, Mark):
        return base.text if base.text in (r"\sum", r"\prod") else ""
    if isinstance(base, Letter) and isinstance(factor, Script) and isinstance(factor.sub, Chain):
        return {r"\Sigma": r"\sum", r"\Pi": r"\prod"}.get(base.text, "")
    return ""


def is_free_in(index: Syntax, node: Syntax) -> bool:
    """Whether an index occurs outside the sums that have it in their limit, or have no limit."""
    for part in parts(node):
        limit = as_script(part).sub
        binds = limit is None or index in limit_indices(limit)
        if isinstance(node, Product) and big_operator(part) and binds:
            return False
        if is_free_in(index, part):
            return True
    return node == index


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


def is_optimum(factor: Syntax) -> bool:
    """Whether a factor is the max, the argmin or the like over some variable."""
    base = base_of(factor)
    return isinstance(base, Word) and base.text in OPTIMA and as_script(factor).sub is not None


def is_sign(factor: Syntax) -> bool:
    return isinstance(factor, Mark) and (factor.text in known.TIMES or factor.text in known.DOTS)


def bracket_at(run: Product, at: int, *kinds: str) -> Bracket | None:
    """The bracket of one of these kinds at a position, whatever scripts it carries."""
    base = base_of(run.factors[at]) if at < len(run.factors) else None
    return base if isinstance(base, Bracket) and base.kind in kinds else None
