"""Statements about terms, and the claim that goes to `verdicts`."""

from typing import Literal

from derivations.terms.errors import ShapeError
from derivations.terms.nodes import Definition, Var, common_shape, square_shape
from derivations.terms.records import record
from derivations.terms.sizes import describe
from derivations.terms.tree import Prop, Term, shared

Sign = Literal["=", "!=", "<", "<=", ">", ">=", "~="]
Property = Literal[
    "integer",
    "random",
    "independent",
    "any real number",
    "invertible",
    "convergent",
    "diagonal",
    "upper triangular",
    "lower triangular",
    "real in its spectrum",
    "positive definite",
    "positive semidefinite",
]


@shared
class Relation(Prop):
    """Two terms of one shape, compared entry by entry. "!=" is the negation of "=", so one entry
    that differs is enough. "~=" is ≈, which `verdicts` settles before any engine sees it."""

    sign: Sign
    left: Term
    right: Term

    def _check(self) -> None:
        common_shape("equate" if self.sign == "=" else "compare", (self.left, self.right))


@shared
class Is(Prop):
    """A property. The definite ones include symmetry; plain symmetry is the relation A = Aᵀ.

    The first four are said of a `Var`, and hold for its whole family. "independent" makes it
    random, with independent members, or entries if it is no family. "any real number" restricts
    nothing: it records that the text claims a step for all values of the symbol. The powers of a
    "convergent" matrix tend to 0.
    """

    term: Term
    property: Property

    def _check(self) -> None:
        if self.property == "invertible" or "definite" in self.property:
            square_shape(f"being {self.property}", self.term)


@shared
class Normal(Prop):
    """A scalar or a column is random and Gaussian. Of its relation to others nothing is said,
    unless it `is_apart`: independent of all the other random symbols together."""

    var: Var
    mean: Term
    covariance: Term
    is_apart: bool = False

    def _check(self) -> None:
        rows, columns = common_shape("equate", (self.var, self.mean))
        if columns != 1 or self.covariance.shape != (rows, rows):
            shapes = f"{describe(self.var.shape)} cannot be {describe(self.covariance.shape)}"
            raise ShapeError(f"the covariance of {shapes}", self.var, self.covariance)


@shared
class Member(Prop):
    """A scalar is one of a few values, as in y ∈ {0, 1}. A range 1, …, n is two relations."""

    term: Term
    values: tuple[Term, ...]


@shared
class And(Prop):
    parts: tuple[Prop, ...]


@shared
class Implies(Prop):
    premise: Prop
    conclusion: Prop


@shared
class Iff(Prop):
    left: Prop
    right: Prop


@shared
class ForAll(Prop):
    """`body` holds for every integer `index` (at which its entries of matrices exist): x_i > 0."""

    index: Var
    body: Prop


@record
class Claim:
    """`statement` holds wherever all its terms exist and the `facts` hold.

    Every free symbol is universal. A later definition of a symbol shadows an earlier one.
    """

    statement: Prop
    facts: tuple[Prop, ...] = ()
    definitions: tuple[Definition, ...] = ()
