"""Facts that hold at every point, of which a step uses a few instances."""

from typing import Literal

from derivations.terms.chance import Settled
from derivations.terms.nodes import Var
from derivations.terms.printing import Piece, Printer
from derivations.terms.tree import Prop, Term, shared

Curve = Literal["convex", "concave", "strongly convex", "smooth", "Lipschitz"]


@shared
class Always(Settled, Prop):
    """`body` holds for all values of some real symbols, of any shapes."""

    symbols: tuple[Var, ...]
    body: Prop

    def printed(self, printer: Printer) -> Piece:
        words = printer.notation.words(" for all ")
        return Piece(printer.show(self.body) + words + printer.listed(self.symbols))


@shared
class Curved(Settled, Prop):
    """How an unnamed function bends in its last argument: it is convex, L-smooth, and so on.

    Smooth means that its gradient is Lipschitz.
    """

    function: str
    curve: Curve
    constant: Term | None = None

    def printed(self, printer: Printer) -> Piece:
        words, constant = printer.notation.words, self.constant
        amount = printer.show(constant) + words("-") if constant else ""
        return Piece(
            printer.notation.name(self.function) + words(" is ") + amount + words(self.curve)
        )
