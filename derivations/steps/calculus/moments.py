"""Variances under their own name, which the reader writes out as expectations."""

from derivations import terms as t
from derivations.steps.calculus.rewriting import N, rewritten
from derivations.terms import Shape, Term
from derivations.terms.printing import Piece, Printer
from derivations.terms.tree import shared


@shared
class Covariance(t.Defined, Term):
    """Of two scalars or columns. That of one with itself is its variance."""

    left: Term
    right: Term

    def _shape(self) -> Shape:
        return self.left.shape[0], self.right.shape[0]

    def expansion(self) -> Term:
        return t.covariance(self.left, self.right)

    def printed(self, printer: Printer) -> Piece:
        if self.left == self.right:
            return printer.operator("Var", self.left)
        return printer.operator("Cov", self.left, self.right)


def with_variances(node: N) -> N:
    """Each E[(a − E a)(b − E b)ᵀ] as a `Covariance`.

    >>> x = t.Var("x")
    >>> t.to_text(with_variances(t.covariance(x, x)))
    'Var(x)'
    """

    def named(part: Term) -> Term:
        match part:
            case t.Expect(
                t.Mul((t.Add((one, _)), t.Add((other, _)) | t.Transpose(t.Add((other, _)))))
            ):
                if one.shape[1] == other.shape[1] == 1 and t.covariance(one, other) == part:
                    return Covariance(one, other)
        return part

    return rewritten(node, named)


def is_random(node: t.Node, random: frozenset[t.Symbol]) -> bool:
    """Whether a random symbol stands outside all expectations."""
    if isinstance(node, t.Expect | Covariance) or not random & t.free(node):
        return False
    return (isinstance(node, t.Var) and node.symbol in random) or any(
        is_random(child, random) for child in node.children
    )
