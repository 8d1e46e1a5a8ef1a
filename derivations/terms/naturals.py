"""Membership of ℕ, which for some authors starts at 0 and for others at 1."""

from derivations.terms.build import num
from derivations.terms.defined import Defined
from derivations.terms.printing import Piece, Printer
from derivations.terms.statements import Relation
from derivations.terms.tree import Prop, Term, shared


@shared
class Natural(Defined, Prop):
    """An integer is not negative. Unlike n ≥ 0, this leaves a size at least 1."""

    term: Term

    def expansion(self) -> Prop:
        return Relation(">", self.term, num(-1))

    def printed(self, printer: Printer) -> Piece:
        return Piece(printer.show(self.term) + printer.spelled(r" \in \mathbb{N}", " ∈ ℕ"))
