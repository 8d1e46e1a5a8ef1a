"""The small patterns in products and sums that `Algebra` looks out for."""

from collections.abc import Sequence
from dataclasses import replace

from derivations import terms as t
from derivations.steps.calculus.monomials import Monomial
from derivations.steps.calculus.rewriting import matched
from derivations.terms import Term


def is_instance(whole: t.Sum, known: Term) -> bool:
    """Whether a sum is the known one, for some values of that one's free indices."""
    places = {k for var in t.walk(known) if isinstance(var, t.Var) for k in var.indices}
    blanks = [k for k in places if isinstance(k, t.Var) and k.symbol in t.free(known)]
    return isinstance(known, t.Sum) and matched(known, whole, blanks) is not None


def without_inverse_pairs(matrices: Sequence[Term]) -> Sequence[Term]:
    """A product without any A B (A B)⁻¹ or (A B)⁻¹ A B."""
    for place, matrix in enumerate(matrices):
        if isinstance(matrix, t.Inverse) and isinstance(matrix.arg, t.Mul):
            factors = matrix.arg.factors
            for start, end in (
                (place - len(factors), place + 1),
                (place, place + len(factors) + 1),
            ):
                if start >= 0 and (*matrices[start:place], *matrices[place + 1 : end]) == factors:
                    return without_inverse_pairs(
                        [*matrices[:start], t.Identity(matrix.shape[0]), *matrices[end:]]
                    )
    return matrices


def simpler_product(left: Term, right: Term) -> Term | None:
    match left, right:
        case (t.Identity(), other) | (other, t.Identity()):
            return other
        case (t.Inverse(inner), other) | (other, t.Inverse(inner)) if inner == other:
            return t.Identity(other.shape[0])
        case t.Transpose(t.Filled(1, (size, 1))), t.Filled(1, (_, 1)):
            return t.size_term(size)
        case (t.Transpose(t.Var() as column), t.Part(t.Identity(), None, place)) | (
            t.Transpose(t.Part(t.Identity(), None, place)),
            t.Var() as column,
        ) if column.shape[1] == 1:
            return t.Part(column, place, t.ONE)
        case t.Diag(column), t.Filled(1, (_, 1)) if column.shape[1] == 1:
            return column
        case t.Transpose(t.Filled(1, (_, 1))), t.Diag(column) if column.shape[1] == 1:
            return t.Transpose(column)
    return None


def as_diagonal(column: Monomial) -> Monomial:
    whole = t.mul(*column.chain)
    matrix = t.Identity(whole.shape[0]) if isinstance(whole, t.Filled) else t.Diag(whole)
    return replace(column, chain=(matrix,))


def picked_by_delta(monomial: Monomial, index: t.Var) -> tuple[Term, Term] | None:
    """A factor δ that picks one value of `index`, and that value."""
    for base, _ in monomial.powers:
        if isinstance(base, t.Delta) and index in (base.left, base.right):
            return base, base.right if base.left == index else base.left
    return None
