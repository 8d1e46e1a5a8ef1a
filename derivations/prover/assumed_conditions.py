"""The conditions of a proof as statements: none that is idle, and none that cannot be met."""

from derivations import terms as t
from derivations.prover.algebra.arrays import array_of
from derivations.prover.algebra.mapping import substitute
from derivations.prover.algebra.polynomials import ONE, Kind, Poly, within
from derivations.prover.algebra.signs import NEGATIVE, POSITIVE
from derivations.prover.algebra.workspace import Undefined
from derivations.prover.elimination import eliminated
from derivations.prover.lowered_claim import LoweredClaim
from derivations.prover.scalar_equations import follows


def stated_conditions(lowered: LoweredClaim) -> list[t.Prop]:
    """Raises `Undefined` if the facts evidently rule a condition out."""
    return [
        _stated(lowered, poly) for poly in lowered.conditions() if not _by_continuity(lowered, poly)
    ]


def _by_continuity(lowered: LoweredClaim, poly: Poly) -> bool:
    """An equation between continuous functions on an open set holds at x = 0 if it does nearby."""
    atom, goal = poly.atom, lowered.goal
    if not atom or atom.kind is not Kind.ENTRY or atom.label.integer or atom.label.random:
        return False
    if not isinstance(goal, t.Relation) or goal.sign != "=":
        return False
    near = [fact for fact in lowered.facts if atom.label.symbol in t.free(fact)]
    return all(_is_open(node, lowered.lowering.integers) for node in t.walk(*goal.children, *near))


def _is_open(node: t.Node, integers: frozenset[t.Symbol]) -> bool:
    match node:
        case t.Apply(name, args):
            return t.FUNCTIONS[name].is_analytic or t.free(*args) <= integers
        case t.Pow(base, exponent):
            return (
                t.is_integer(exponent, integers)
                or base == t.E
                or (isinstance(base, t.Num) and base.value > 0)
            )
        case t.Relation(sign):
            return sign in ("<", ">", "!=")
        case t.Sum(_, lower, upper):
            return t.INFINITY not in t.walk(lower, upper)
        case t.Prop():
            return isinstance(node, t.And)
    return not isinstance(node, (t.Cases, t.Norm, t.Integral, t.Limit, t.Delta, t.Expect))


def _stated(lowered: LoweredClaim, poly: Poly) -> t.Prop:
    given, indices = lowered.given, sorted(poly.indices)
    first = substitute(poly, dict.fromkeys(indices, ONE))
    if (indices and Kind.ENTRY not in {atom.kind for atom in within(poly, (Kind.INDEX,))}) or any(
        follows(*eliminated(given.settle(form), given)) for form in (poly, first)
    ):
        raise Undefined
    reader, atom = lowered.reader(), poly.atom
    prop: t.Prop
    if atom and atom.kind is Kind.DET:
        prop = t.Is(reader.matrix(array_of(atom)), "invertible")
    else:
        signs = given.signs(poly)
        sign: t.Sign = ">" if not signs & NEGATIVE else "<" if not signs & POSITIVE else "!="
        prop = t.Relation(sign, *reader.sides(poly))
    for index in reversed(indices):
        if index in reader.names:
            prop = t.ForAll(reader.index(index), prop)
    return prop
