"""An ≈ in a text that speaks of expansions: the right side is the left one's Taylor polynomial."""

from collections.abc import Mapping
from math import factorial

from derivations import terms as t
from derivations.latex.reading.context import Context
from derivations.latex.symbols.priors import Usually
from derivations.terms import Term, Var

MAX_ORDER, MAX_SMALL = 6, 2
Points = Mapping[Var, Term]


def read_expansion(ctx: Context, left: Term, right: Term) -> t.Prop | None:
    """Decimal coefficients are fitted ones, and claim no series."""
    parts = list(t.walk(right))
    if not left.is_scalar or any(isinstance(part, t.Num) and part.digits for part in parts):
        return None
    shared = t.free(left) & t.free(right)
    plain = (x for x in parts if isinstance(x, Var) and x.is_scalar and not x.indices)
    small = [x for x in dict.fromkeys(plain) if x.symbol in shared and _degree(right, {x})]
    small.sort(key=lambda x: x.name in Usually.COUNT)
    if not 0 < len(small) <= MAX_SMALL:
        return None
    centres = {x: _centre(x, right) for x in small}
    small = [x for x in small if x not in centres.values()]
    options: list[Points] = [{x: centres[x]} for x in small]
    if len(small) > 1:  # In 1 + u − v both are small, but in 1 + αx only one is.
        is_joint = {_degree(right, {x}) for x in small} == {_degree(right, {*small})}
        options.insert(0 if is_joint else len(options), {x: centres[x] for x in small})
    options += [{x: t.ZERO} for x in small if centres[x] != t.ZERO]
    if not options:
        return None
    points = options[ctx.either("what is small", options=len(options))]
    order = _degree(right, {*points})
    if not order or order > MAX_ORDER:
        return None
    steps = " and ".join(t.to_text(_step(x, at)) for x, at in points.items())
    ctx.neglected.append(f"terms beyond order {order} in {steps} are dropped")
    return t.equation(_polynomial(left, points, order), right)


def _step(x: Var, centre: Term) -> Term:
    return x if centre == t.ZERO else t.sub(x, centre)


def _centre(x: Var, polynomial: Term) -> Term:
    """The a of the first x − a, or 0."""
    for part in t.walk(polynomial):
        match part:
            case t.Add((first, t.Neg(centre))) if first == x and x.symbol not in t.free(centre):
                return centre
    return t.ZERO


def _degree(term: Term, variables: set[Var]) -> int | None:
    """None if the term is no polynomial in them."""
    if t.free(term).isdisjoint(x.symbol for x in variables):
        return 0
    match term:
        case Var():
            return 1
        case t.Neg(inner):
            return _degree(inner, variables)
        case t.Div(above, below) if _degree(below, variables) == 0:
            return _degree(above, variables)
        case t.Pow(base, t.Num(power)) if power.denominator == 1 and power > 0:
            degree = _degree(base, variables)
            return degree and degree * power.numerator
        case t.Add(parts) | t.Mul(parts):
            degrees = [d for part in parts if (d := _degree(part, variables)) is not None]
            if len(degrees) == len(parts):
                return max(degrees) if isinstance(term, t.Add) else sum(degrees)
    return None


def _polynomial(function: Term, points: Points, order: int) -> Term:
    """The series in a common factor of all the steps, at a factor of 1."""
    scale = t.fresh(Var("s"), function, *points.values())
    moved = (t.Definition(x, t.add(at, t.mul(scale, _step(x, at)))) for x, at in points.items())
    slope: Term = t.At(function, tuple(moved))
    terms: list[Term] = []
    for k in range(order + 1):
        terms.append(t.Div(t.At(slope, (t.Definition(scale, t.ZERO),)), t.num(factorial(k))))
        slope = t.Derivative(slope, scale)
    return t.add(*terms)
