"""The derivative of a form by one entry, with all entries varied freely."""

from collections.abc import Callable

from derivations.prover.algebra.arrays import array_of, at, dimensions, inverse
from derivations.prover.algebra.functions import Callee, call, named
from derivations.prover.algebra.indices import fresh_index
from derivations.prover.algebra.mapping import opened
from derivations.prover.algebra.piecewise import delta, guarded
from derivations.prover.algebra.polynomials import (
    ONE,
    ZERO,
    Atom,
    Kind,
    Monomial,
    Poly,
    add,
    linear,
    merged,
    multiply,
    rational,
    term,
)
from derivations.prover.algebra.quotients import divide
from derivations.prover.algebra.sums import summation
from derivations.prover.algebra.trigonometry import circle
from derivations.prover.algebra.workspace import require
from derivations.terms import Unsupported


class Differentiator:
    """`slope(name, p)` is the derivative at p of a row of the function table."""

    def __init__(self, by: Atom, slope: Callable[[str, Poly], Poly]) -> None:
        self.by, self.slope = by, slope
        self.done: dict[Atom, Poly] = {}

    def __call__(self, poly: Poly) -> Poly:
        return linear(poly, self._of_monomial) if self.by.label in poly.uses else ZERO

    def _of_monomial(self, monomial: Monomial) -> Poly:
        parts = []
        for atom, exponent in monomial:
            if self.by.label in atom.uses:
                if atom not in self.done:
                    self.done[atom] = self._of_atom(atom)
                # For a fractional power, what is remembered is the derivative of the logarithm.
                lowered = () if atom.kind in (Kind.EXP, Kind.ROOT) else ((atom, -1),)
                parts.append(term(merged(monomial, lowered), rational(exponent)) * self.done[atom])
        return add(parts)

    def _of_atom(self, atom: Atom) -> Poly:
        if atom.kind is Kind.ENTRY:
            return self._of_entry(atom)
        first = atom.args[0]
        match atom.kind:
            case Kind.GROUP | Kind.EXP:
                return self(first)
            case Kind.LOG:
                return divide(self(first), first)
            case Kind.ROOT:
                require(first)
                return divide(self(first), first)
            case Kind.SIGN | Kind.ZERO | Kind.PARITY:
                require(first)  # Away from its zeros the sign is constant.
                return ZERO
            case Kind.GUARD:
                self(first)  # It requires the point not to lie on the border of the branch.
                return guarded(first, self(atom.args[1]))
            case Kind.SIN:
                return circle(first)[0] * self(first)
            case Kind.COS:
                return -circle(first)[1] * self(first)
            case Kind.RGAMMA:
                require(atom.poly)
                return -atom.poly * named("digamma", first) * self(first)
            case Kind.FUNCTION:
                return self.slope(atom.label, first) * self(first)
            case Kind.CALL:
                return add(self._through(atom, slot) for slot in range(atom.label.arity))
            case Kind.SUM:
                indices, (body,) = opened(atom)
                return summation(indices, self(body))
            case Kind.PRODUCT:
                indices, (body,) = opened(atom)
                require(body)
                return atom.poly * summation(indices, divide(self(body), body))
            case Kind.INVERSE:
                # d(M⁻¹) = −M⁻¹ dM M⁻¹
                matrix, (_, row, column) = array_of(atom), atom.args
                return -self._paired(
                    matrix, lambda i, j: inverse(matrix, row, i) * inverse(matrix, j, column)
                )
            case Kind.DET:
                # d(det M) = det M tr(M⁻¹ dM)
                require(atom.poly)
                matrix = array_of(atom)
                return atom.poly * self._paired(matrix, lambda i, j: inverse(matrix, j, i))
        raise Unsupported("the derivative of a matrix power")

    def _of_entry(self, atom: Atom) -> Poly:
        if atom.label != self.by.label or any(self.by.label in arg.uses for arg in atom.args):
            raise Unsupported("the derivative of an index")
        if atom.label.random and atom.args[-1] != self.by.args[-1]:
            raise Unsupported("the derivative of an expectation by a random symbol")
        return multiply(delta(a - b) for a, b in zip(atom.args, self.by.args, strict=True))

    def _paired(self, matrix: Atom, weight: Callable[[Poly, Poly], Poly]) -> Poly:
        """Σ_ij weight(i, j) dM_ij."""
        i, j = map(fresh_index, dimensions(matrix))
        return summation([i, j], weight(i.poly, j.poly) * self(at(matrix, i.poly, j.poly)))

    def _through(self, atom: Atom, slot: int) -> Poly:
        """The chain rule through one argument of an unnamed function."""
        argument = atom.args[slot]
        if self.by.label not in argument.uses:
            return ZERO
        callee: Callee = atom.label._replace(slots=(*atom.label.slots, slot))
        if argument.atom and argument.atom.kind is Kind.ARRAY:
            return self._paired(argument.atom, lambda i, j: call(callee, *atom.args, i, j))
        return call(callee, *atom.args, ONE, ONE) * self(argument)
