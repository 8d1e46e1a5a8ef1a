"""Known inequalities at the claim's own terms. They see the brackets that the normal form opens."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from itertools import combinations, islice
from typing import NamedTuple

from derivations import terms as t
from derivations.prover.algebra.polynomials import Poly
from derivations.prover.algebra.signs import NEGATIVE, NONNEGATIVE, POSITIVE
from derivations.prover.facts import Fact
from derivations.prover.knowledge import Knowledge
from derivations.prover.lowered_claim import LoweredClaim
from derivations.terms import Node, Term

MAX_INSTANCES = 6
MAX_VECTOR_WEIGHT = 12


class _Square(NamedTuple):
    """⟨root, root⟩ for a semidefinite inner product. Products of one `kind` are the same."""

    kind: object
    root: Term
    inner: Callable[[Term, Term], Term]


def scalar(term: Term, lowered: LoweredClaim) -> Poly | None:
    """The normal form of a scalar, if it is known to exist."""
    values = lowered.lower(term)
    return values[0] if values else None


def lemmas(
    about: Node, lowered: LoweredClaim, definite: Mapping[Term, bool], known: Knowledge
) -> Iterator[Fact]:
    """`definite` has the matrices that are semidefinite, and whether they are definite."""
    for term in (
        *_plain_parts(about, lowered),
        *_cauchy_schwarz(about, definite),
        *_largest_entries(about),
    ):
        if (poly := scalar(term, lowered)) and poly.value is None:
            yield Fact(poly, NONNEGATIVE)
    for matrix, strict in definite.items():
        # uᵀAu > 0 and uᵀA⁻¹u > 0 for a definite A and u ≠ 0.
        for u in _vectors(about, matrix.shape[0]):
            length = scalar(t.mul(t.Transpose(u), u), lowered)
            signs = POSITIVE if strict and length and known.is_nonzero(length) else NONNEGATIVE
            for middle in (matrix, t.Inverse(matrix))[: 1 + strict]:
                if form := scalar(t.mul(t.Transpose(u), middle, u), lowered):
                    yield Fact(form, signs)


def _outside(node: Node) -> Iterator[Term]:
    """The terms in which every symbol means what it does in the claim."""
    if isinstance(node, Term):
        yield node
    if not isinstance(node, (t.Binder, t.Derivative, t.At, t.Expect)):
        for child in node.children:
            yield from _outside(child)


def _vectors(about: Node, size: t.Size) -> list[Term]:
    found = (u for u in _outside(about) if u.shape == (size, 1) and u.weight < MAX_VECTOR_WEIGHT)
    return list(dict.fromkeys(found))[:MAX_INSTANCES]


def _root(term: Term) -> Term | None:
    match term:
        case t.Pow(root, t.TWO) if root.is_scalar:
            return root
        case t.Mul((root, other)) if root == other and root.is_scalar:
            return root
    return None


def is_plainly_nonnegative(node: Node, lowered: LoweredClaim) -> bool:
    """Whether a scalar is built from squares, exponentials and other parts of known sign."""
    match node:
        case Term() if not node.is_scalar:
            return False
        case t.Norm() | t.Const():
            return True
        case t.Apply(name) if t.FUNCTIONS[name].compared:
            return True
        case t.Pow(_, t.Num(value)) if value % 2 == 0:
            return True
        case t.Mul((left, right)) if left in (right, t.Transpose(right)):
            return True
        case t.Pow(part, _):
            return is_plainly_nonnegative(part, lowered)
        case t.Sum(index, _, _, part) if index.symbol not in t.free(*lowered.claim):
            return is_plainly_nonnegative(part, lowered)
        case t.Add() | t.Mul() | t.Div() | t.Expect():
            if all(is_plainly_nonnegative(part, lowered) for part in node.children):
                return True
    return isinstance(node, Term) and node.weight < 8 and not lowered.signs(node) & NEGATIVE


def _plain_parts(about: Node, lowered: LoweredClaim) -> Iterator[Term]:
    compound = (part for part in dict.fromkeys(_outside(about)) if part.weight >= 8)
    return islice((p for p in compound if is_plainly_nonnegative(p, lowered)), MAX_INSTANCES)


def _squares(about: Node, definite: Mapping[Term, bool]) -> Iterator[_Square]:
    for term in dict.fromkeys(_outside(about)):
        match term:
            case t.Expect(body) if root := _root(body):
                yield _Square(t.Expect, root, lambda a, b: t.Expect(t.mul(a, b)))
            case t.Sum(index, lower, upper, body) if root := _root(body):
                yield _Square((index, lower, upper), root, _summed(term))
            case t.Norm(u, "" | "2" | "F"):
                yield _Square(u.shape, u, _frobenius)
            case t.Trace(t.Mul((t.Transpose(u), v))) if u == v:
                yield _Square(u.shape, u, _frobenius)
            case t.Trace(t.Var() as u):
                yield _Square(u.shape, t.Identity(u.shape[0]), _frobenius)
            case t.Mul((t.Transpose(u), middle, v)) if u == v and term.is_scalar:
                if (middle.arg if isinstance(middle, t.Inverse) else middle) in definite:
                    yield _Square(middle, u, _weighted(middle))


def _frobenius(a: Term, b: Term) -> Term:
    return t.Trace(t.mul(t.Transpose(a), b))


def _summed(model: t.Sum) -> Callable[[Term, Term], Term]:
    return lambda a, b: replace(model, body=t.mul(a, b))


def _weighted(matrix: Term) -> Callable[[Term, Term], Term]:
    return lambda a, b: t.mul(t.Transpose(a), matrix, b)


def _cauchy_schwarz(about: Node, definite: Mapping[Term, bool]) -> Iterator[Term]:
    """⟨a, a⟩⟨b, b⟩ − ⟨a, b⟩² ≥ 0."""
    pairs = (
        pair for pair in combinations(_squares(about, definite), 2) if pair[0].kind == pair[1].kind
    )
    for (_, a, inner), (_, b, _) in islice(pairs, MAX_INSTANCES):
        if a.weight + b.weight < 100 and not any(isinstance(n, t.Inverse) for n in t.walk(a, b)):
            yield t.sub(t.mul(inner(a, a), inner(b, b)), t.Pow(inner(a, b), t.TWO))


def _largest_entries(about: Node) -> Iterator[Term]:
    """The normal form knows nothing of ‖u‖∞, so this compares it with the other norms."""
    norms = [node for node in dict.fromkeys(_outside(about)) if isinstance(node, t.Norm)]
    for largest in [n for n in norms if n.order == "inf" and n.arg.shape[1] == 1][:MAX_INSTANCES]:
        u, length = largest.arg, t.size_term(largest.arg.shape[0])
        yield largest
        for other, ratio in ((t.Norm(u, "1"), length), (t.Norm(u), t.call("sqrt", length))):
            yield from (t.sub(other, largest), t.sub(t.mul(ratio, largest), other))
        for v in (n.arg for n in norms if n.order == "1" and n.arg.shape == u.shape):  # Hölder
            bound, inner = t.mul(t.Norm(v, "1"), largest), t.mul(t.Transpose(u), v)
            yield from (t.sub(bound, inner), t.add(bound, inner))
        if isinstance(u, t.Add):
            parts = (part.arg if isinstance(part, t.Neg) else part for part in u.terms)
            yield t.sub(t.add(*(t.Norm(part, "inf") for part in parts)), largest)
