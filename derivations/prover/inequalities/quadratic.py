"""Changes of variable that turn a quadratic form in vectors into a plain sum of squares."""

from collections.abc import Iterator
from itertools import combinations

from derivations import terms as t
from derivations.prover.algebra.arrays import chained, place
from derivations.prover.algebra.indices import in_range
from derivations.prover.algebra.mapping import with_atoms
from derivations.prover.algebra.polynomials import ONE, Atom, Kind, Poly, term, without
from derivations.prover.algebra.quotients import divide
from derivations.prover.algebra.signs import NULL
from derivations.prover.inequalities.goals import unknown
from derivations.prover.inequalities.named_inequalities import scalar
from derivations.prover.lowered_claim import LoweredClaim

MAX_CANDIDATES = 4


def recentred(poly: Poly, about: t.Node, lowered: LoweredClaim) -> Iterator[Poly]:
    """With w = ŵ + u for a vector w and its minimiser ŵ, a quadratic loss exceeds its least value
    by uᵀHu. A likely ŵ has an inverse in it, or stands in an equation."""
    fixed = t.free(about) - lowered.lowering.random
    vectors = [
        node
        for node in t.walk(about)
        if isinstance(node, t.Term)
        and node.shape[1] == 1 != node.shape[0]
        and t.free(node) <= fixed
    ]
    symbols = [v for v in vectors if isinstance(v, t.Var) and not v.indices]
    solved = t.free(*(f for f in lowered.facts if isinstance(f, t.Relation) and f.sign == "="))
    centres: list[t.Term] = [v for v in symbols if v.symbol in solved]
    for node in t.walk(about):
        factors = node.factors if isinstance(node, t.Mul) and t.free(node) <= fixed else ()
        for k in (k for k, factor in enumerate(factors) if isinstance(factor, t.Inverse)):
            centres += [centre := t.mul(*factors[k:]), t.Neg(centre)]
    pairs = [
        (w, c)
        for c in dict.fromkeys(centres)
        for w in symbols
        if w.shape == c.shape and w.symbol not in t.free(c)
    ]
    for w, centre in pairs[:MAX_CANDIDATES]:
        if lowered.lower(centre):
            yield _moved(poly, w, centre, lowered)


def _moved(poly: Poly, w: t.Var, centre: t.Term, lowered: LoweredClaim) -> Poly:
    lowering, step = lowered.lowering, unknown("u")
    anywhere = place(lowering.size(w.shape[0]))
    labels = {atom.label for atom in lowering.entry(w, anywhere, ONE, lowering.top).atoms}

    def moved(atom: Atom) -> Poly | None:
        if atom.kind is not Kind.ENTRY or atom.label not in labels:
            return None
        return lowering.entry(centre, atom.args[0], ONE, lowering.top) + step(*atom.args)

    return with_atoms(poly, labels, moved)


def less_squares(poly: Poly, about: t.Node, lowered: LoweredClaim) -> Iterator[Poly]:
    """Pythagoras: where b is a projection of a, ‖a‖² − ‖b‖² is ‖a − b‖²."""
    if Kind.INVERSE not in poly.uses and all(fact.signs != NULL for fact in lowered.known.facts):
        return
    norms = [node.arg for node in t.walk(about) if isinstance(node, t.Norm)]
    for a, b in [(a, b) for a, b in combinations(norms, 2) if a.shape == b.shape][:MAX_CANDIDATES]:
        gap, first, second = (scalar(t.Pow(t.Norm(x), t.TWO), lowered) for x in (t.sub(a, b), a, b))
        if gap and first and second:
            lengths = scalar(t.sub(t.Norm(a), t.Norm(b)), lowered)
            side = 1 if lengths == poly else -1 if lengths == -poly else 0
            yield ((first - second).scaled(side) if side else poly) - gap


def with_gram_factor(poly: Poly, matrix: t.Term, lowered: LoweredClaim) -> Poly:
    """A semidefinite symbol or inverse is GGᵀ for some G. Nothing is known outside that matrix."""
    values = lowered.lower(matrix)
    if not values or len(values) > 1 or len(values[0].terms) != 1:
        return poly
    ((monomial, c),) = values[0].terms.items()
    match [pair for pair in monomial if pair[0].indices]:
        case [(model, 1)] if model.kind in (Kind.ENTRY, Kind.INVERSE) and _is_plain(model):
            scale, factor = term(without(monomial, model), c), unknown("G")
        case _:
            return poly
    size = lowered.lowering.size(matrix.shape[0])

    def gram(atom: Atom) -> Poly | None:
        if atom.head != model.head or atom.args[:-2] != model.args[:-2]:
            return None
        i, j = atom.args[-2:]
        if not in_range(i, size) or not in_range(j, size):
            return None
        return divide(chained(size, lambda k: factor(i, k), lambda k: factor(j, k)), scale)

    return with_atoms(poly, {model.kind}, gram) if lowered.known.is_nonzero(scale) else poly


def _is_plain(entry: Atom) -> bool:
    """Whether its row and column are two bare indices, and it has no others."""
    return len(entry.indices) == 2 and {arg.atom for arg in entry.args[-2:]} == entry.indices
