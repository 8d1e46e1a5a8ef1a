"""∫ f dx = F + C says that both sides have one derivative."""

from derivations import terms as t
from derivations.latex.patterns import is_letter
from derivations.latex.reading.context import Context
from derivations.latex.syntax import Signed, Syntax, Terms, walk
from derivations.terms import Term, Var
from derivations.terms.chance import Over, found_in, has_any
from derivations.terms.optima import Constant

_UP_TO = "the constant of integration may take any value"
_STEPS = {"step", "sign", "floor", "ceil"}


def read_antiderivatives(
    ctx: Context, written: tuple[Syntax, ...], sides: tuple[Term, Term]
) -> t.Prop | None:
    """An integral without limits is indefinite if its variable also stands outside it."""
    has_constant = [_ends_in_constant(ctx, side) for side in written]
    is_later = not ctx.integrated and all(has_constant) and _has_integral(ctx.head)
    if is_later and ctx.head is not None and ctx.choose(_UP_TO):
        ctx.read(ctx.head)
    if len(ctx.integrated) != 1 or not all(side.is_scalar for side in sides):
        return None
    x = Var(next(iter(ctx.integrated)))
    if x.symbol not in t.free(*sides):
        return None
    left, right = (_slope(side, x) for side in sides)
    # With neither a + C nor a lone integral, as in ∫ p dx + x, they may run over all values.
    is_indefinite = any(has_constant) or any(isinstance(side, Over) for side in sides)
    are_open = (has or has_any(Over, side) for has, side in zip(has_constant, sides, strict=True))
    if not (is_indefinite and all(are_open)):
        ctx.neglected.append("the constant of integration is left aside")
    if any(map(_may_jump, t.walk(*sides))):
        ctx.neglected.append("the constant of integration may change at each jump")
    ctx.integrated.clear()
    return t.equation(left, right)


def _has_integral(node: Syntax | None) -> bool:
    return node is not None and any(getattr(part, "text", "") == r"\int" for part in walk(node))


def _ends_in_constant(ctx: Context, side: Syntax) -> bool:
    match side:
        case Terms(terms=(*_, Signed(body=last))):
            text = getattr(last, "text", "")
            is_free = is_letter(last, "C", "c", "K") and text not in ctx.scope.definitions
            return is_free or "const" in text.lower()
    return False


def _may_jump(node: t.Node) -> bool:
    return isinstance(node, t.Cases) or (isinstance(node, t.Apply) and node.name in _STEPS)


def _slope(term: Term, x: Var) -> Term:
    """Each integral has its own constant, so it may only be added and scaled."""
    match term:
        case Constant():
            return t.ZERO
        case t.Add(terms):
            return t.add(*(_slope(each, x) for each in terms))
        case t.Neg(inner):
            return t.Neg(_slope(inner, x))
        case Over(kind="integral", region="", member=None) if not found_in(Over, term.body):
            return term.at(x)
        case t.Mul((*scales, last)) if x.symbol not in t.free(*scales) and not has_any(
            Over, *scales
        ):
            return t.mul(*scales, _slope(last, x))
    if has_any(Over, term):
        raise t.Unsupported("an indefinite integral is not understood in this place")
    return t.Derivative(term, x)
