"""Optima, and the statements that hold only up to a constant."""

from typing import Literal

from derivations.terms.chance import Settled
from derivations.terms.nodes import Binder, Cases, Var, common_shape, need_scalars
from derivations.terms.printing import Level, Piece, Printer
from derivations.terms.sizes import SCALAR, Shape
from derivations.terms.tree import Prop, Term, shared

INDICES = r"\mathrm{indices}"  # the region of an unknown that numbers the members of a family


@shared
class Optimum(Settled, Binder):
    """The least or greatest value of `body`, or with `is_place` the `index` that attains it.

    The index has any shape, and takes the values in the named `region` at which the body exists.
    So a constraint is a `Cases` without an `otherwise`. Over several symbols, optima are nested.
    """

    index: Var
    body: Term
    sense: Literal["min", "max"]
    is_place: bool = False
    region: str = ""

    def _shape(self) -> Shape:
        if not (self.is_place and isinstance(self.body, Optimum)):
            need_scalars("an objective", [self.body])
        return self.index.shape if self.is_place else SCALAR

    def printed(self, printer: Printer) -> Piece:
        body, places = self.body, [printer.show(self.index)]
        if self.region not in ("", INDICES):
            places[0] += f" {printer.signs['in']} {printer.notation.name(self.region)}"
        while self.is_place and isinstance(body, Optimum) and body.is_place:
            places.append(printer.show(body.index))
            body = body.body
        if isinstance(body, Cases) and len(body.branches) == 1 and not body.otherwise:
            places.append(printer.show(body.branches[0][1]))
            body = body.branches[0][0]
        name = printer.spelled(r"\arg", "arg") * self.is_place
        name += printer.notation.function("\\" + self.sense) + printer.below(", ".join(places))
        return Piece(f"{name} {printer.show(body, Level.PRODUCT)}", Level.OPEN)


@shared
class Constant(Settled, Term):
    """The "const" of `+ const`: some term, maybe another each time, free of what is `varying`.

    If nothing is said to vary, the claim does not tell.
    """

    varying: tuple[Var, ...] = ()

    def printed(self, printer: Printer) -> Piece:
        return Piece(printer.notation.words("const"))


@shared
class Proportional(Settled, Prop):
    """`left` is `right` times a positive factor that is free of what is `varying`."""

    left: Term
    right: Term
    varying: tuple[Var, ...] = ()

    def _check(self) -> None:
        common_shape("compare", (self.left, self.right))

    def printed(self, printer: Printer) -> Piece:
        sign = printer.spelled(r"\propto", "∝")
        return Piece(f"{printer.show(self.left)} {sign} {printer.show(self.right)}")
