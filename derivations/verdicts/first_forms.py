"""The closed forms that textbooks need most. SymPy takes a second to load and find one of them."""

from contextlib import suppress

from derivations import terms as t
from derivations.prover import find_proof
from derivations.terms import Prop, Term
from derivations.terms.tree import kinds_in

WORK = 20_000
_POLYNOMIAL = {t.Add, t.Neg, t.Mul, t.Pow, t.Var, t.Num}


def first_form(term: t.Binder) -> tuple[Term, tuple[Prop, ...]] | None:
    """The value of a geometric series or a difference quotient, and the conditions for it."""
    match term:
        case t.Sum(k, t.Num(first), t.INFINITY, t.Pow(t.Var() as ratio, power)):
            if k == power != ratio and first in (0, 1) and not ratio.indices:
                converges = t.Relation("<", t.call("abs", ratio), t.ONE)
                return t.Div(ratio if first else t.ONE, t.sub(t.ONE, ratio)), (converges,)
        case t.Limit(h, t.ZERO, t.Div(top, bottom)) if bottom == h and _vanishes(top, h):
            return t.At(t.Derivative(top, h), (t.Definition(h, t.ZERO),)), ()
    return None


def _vanishes(top: Term, h: t.Var) -> bool:
    """Whether it is a polynomial that is 0 at h = 0. Then top/h tends to its slope there."""
    powers = (node.exponent for node in t.walk(top) if isinstance(node, t.Pow))
    is_whole = all(
        isinstance(k, t.Num) and k.value.denominator == 1 and k.value > 0 for k in powers
    )
    places = (node.indices for node in t.walk(top) if isinstance(node, t.Var))
    if is_whole and kinds_in(top) <= _POLYNOMIAL and not any(places):
        with suppress(t.DerivationsError):
            zero = t.equation(t.substitute(top, {h: t.ZERO}), t.ZERO)
            proof = find_proof(zero, (), t.Budget(WORK))
            return proof is not None and not proof.conditions
    return False
