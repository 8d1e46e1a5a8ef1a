"""Matrices that are defined entry by entry, or row by row."""

from dataclasses import replace

from derivations.terms import nodes as n
from derivations.terms.build import entrywise, mul
from derivations.terms.defined import Defined
from derivations.terms.functions import call
from derivations.terms.printing import Level, Piece, Printer
from derivations.terms.sizes import Shape
from derivations.terms.substitution import substitute
from derivations.terms.symbols import free, fresh
from derivations.terms.tree import Term, shared


@shared
class Entrywise(Defined, n.Binder):
    """The scalar `body` with each entry of `arg` for `index`: f(z), f'(z) or a power of z."""

    index: n.Var
    arg: Term
    body: Term

    def _shape(self) -> Shape:
        n.need_scalars("a formula for the entries", [self.body])
        return self.arg.shape

    def expansion(self) -> Term:
        return entrywise(lambda entry: substitute(self.body, {self.index: entry}), self.arg)

    def printed(self, printer: Printer) -> Piece:
        match self.body:
            case n.Pow(self.index, exponent) if self.index.symbol not in free(exponent):
                sign = printer.signs["hadamard"]
                return printer.raised(self.arg, f"{sign} {printer.show(exponent, Level.ATOM)}")
        return printer.formula_of(self.index, self.body, self.arg)


def entry_power(base: Term, exponent: Term) -> Entrywise:
    """Each entry to a power."""
    entry = fresh(n.Var("t°"), base, exponent)
    return Entrywise(entry, base, n.Pow(entry, exponent))


def entry_call(name: str, arg: Term, primes: int = 0) -> Entrywise:
    """An unnamed function of scalars, or one of its derivatives, at each entry."""
    entry = fresh(n.Var("t°"), arg)
    body: Term = n.Call(name, (entry,))
    if primes:
        point = replace(entry, name="s°")
        body = n.Call(name, (point,))
        for _ in range(primes):
            body = n.Derivative(body, point)
        body = n.At(body, (n.Definition(point, entry),))
    return Entrywise(entry, arg, body)


@shared
class Softmax(Defined, Term):
    """The exponentials of a vector over their sum. A matrix is taken row by row."""

    arg: Term

    def _shape(self) -> Shape:
        return self.arg.shape

    def expansion(self) -> Term:
        weights, (rows, columns) = call("exp", self.arg), self.shape
        if columns == 1:
            return n.Div(weights, mul(n.Transpose(n.Filled(1, (rows, 1))), weights))
        totals = mul(weights, n.Filled(1, (columns, 1)))
        return n.Div(weights, totals) if rows == 1 else mul(n.Inverse(n.Diag(totals)), weights)

    def printed(self, printer: Printer) -> Piece:
        return printer.operator("softmax", self.arg)
