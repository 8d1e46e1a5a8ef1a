"""Sums that a table closes: geometric ones in an inequality, and those with k! below the line."""

from derivations import terms as t
from derivations.terms import Node, Prop, Relation, Term
from derivations.terms.chance import rewritten
from derivations.terms.densities import Density
from derivations.terms.places import place
from derivations.verdicts.chance.gaussians import factors
from derivations.verdicts.chance.kernels import NoKernel, mean, polynomial
from derivations.verdicts.reductions import Decide, Facts, is_proved, with_sizes
from derivations.verdicts.result import Result

_MAX_START = 4


def by_geometric_sums(statement: Prop, facts: Facts, decide: Decide) -> Result | None:
    """Σ gₖ from a to b is (gₐ − g_{b+1})/(1 − q), if gₖ₊₁ = q gₖ, q ≠ 1 and a ≤ b + 1."""
    known = with_sizes(statement, facts)

    def holds(sign: t.Sign, left: Term, right: Term) -> bool:
        return is_proved(decide(Relation(sign, left, right), known))

    def closed(node: Node) -> Node:
        if not isinstance(node, t.Sum) or not t.free(node) <= t.free(statement):
            return node
        if not (found := _ratio(node)):
            return node
        (base, way), after = found, t.add(node.upper, t.ONE)
        if not (holds("<", base, t.ONE) or holds(">", base, t.ONE)):
            return node
        if not holds("<=", node.lower, after):
            return node
        # Counted from its other end, a sum of rᵀ⁻ᵏ has the ratio r.
        ends = (node.lower, after) if way > 0 else (node.upper, t.sub(node.lower, t.ONE))
        first, beyond = (t.substitute(node.body, {node.index: end}) for end in ends)
        return t.Div(t.sub(first, beyond), t.sub(t.ONE, base))

    plain = rewritten(statement, closed)
    result = decide(plain, known) if plain != statement else None
    return result if result and is_proved(result) else None


def _ratio(run: t.Sum) -> tuple[Term, int] | None:
    """The r and the sign of a finite sum of c r^(a ± k)."""
    if not run.is_scalar or t.INFINITY in t.walk(run.lower, run.upper):
        return None
    match [part for part in factors(run.body) if run.index.symbol in t.free(part)]:
        case [t.Pow(base, exponent)] if run.index.symbol not in t.free(base):
            try:
                line = polynomial(exponent, run.index)
            except NoKernel:
                return None
            if max(line) == 1 and isinstance(slope := line[1], t.Num) and abs(slope.value) == 1:
                return base, int(slope.value)
    return None


def exponential_series(term: t.Sum) -> Term | None:
    """Σ g(k) uᵏ/k! = eᵘ E[g(K)] for a polynomial g and K ∼ Poisson(u).

    Both sides are entire in u, so it holds for any u. No numeric check could follow a large one.
    """
    k, parts = term.index, factors(term.body)
    for part in parts:
        match part:
            case t.Div(t.Num(1), t.Apply("factorial", (arg,))) if place(arg).terms == ((k, 1),):
                shift = place(arg).offset
                break
    else:
        return None
    start = term.lower.value + shift if isinstance(term.lower, t.Num) else -1
    if term.upper != t.INFINITY or start not in range(_MAX_START):
        return None
    parts.remove(part)
    try:
        back = {k: t.sub(k, t.num(shift))}
        ratios, rest = zip(
            *(_split(t.substitute(p, back), k) for p in [t.ONE, *parts]), strict=True
        )
        u, g = t.mul(*ratios), t.mul(*rest)
        polynomial(g, k)
        whole = t.mul(t.call("exp", u), mean(g, Density("Poisson", k, (u,))).value)
    except NoKernel:
        return None
    each = t.Div(t.mul(g, t.Pow(u, k)), t.call("factorial", k))
    return t.add(whole, *(t.Neg(t.substitute(each, {k: t.num(j)})) for j in range(int(start))))


def _split(factor: Term, k: t.Var) -> tuple[Term, Term]:
    """The u and the g of uᵏ g."""
    match factor:
        case t.Apply("exp", (power,)) | t.Pow(t.Const("e"), power):
            if max(line := polynomial(power, k)) == 1:
                return t.call("exp", line[1]), t.call("exp", line.get(0, t.ZERO))
        case t.Pow(base, power) if k.symbol not in t.free(base):
            if max(line := polynomial(power, k)) == 1 and line[1] == t.ONE:
                return base, t.Pow(base, line.get(0, t.ZERO))
    return t.ONE, factor
