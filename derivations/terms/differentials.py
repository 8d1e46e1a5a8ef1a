"""Differentials: the change of a term, to first order, when X changes by dX."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from derivations.terms import nodes as n
from derivations.terms.build import ZERO, add, equation, mul, zeros
from derivations.terms.defined import Defined
from derivations.terms.printing import Level, Piece, Printer
from derivations.terms.sizes import Shape
from derivations.terms.statements import And, ForAll, Is, Relation
from derivations.terms.substitution import substitute
from derivations.terms.symbols import free, fresh
from derivations.terms.tree import Prop, Term, shared, walk


@shared
class Differential(Defined, Term):
    """Each symbol whose name is `varied` has a differential of its own. The others are constant."""

    body: Term
    varied: tuple[str, ...]

    def _shape(self) -> Shape:
        return self.body.shape

    def expansion(self) -> Term:
        body = self.body
        symbols = sorted((s for s in free(body) if s.name in self.varied), key=str)
        if not (symbols := [symbol for symbol in symbols if not symbol.is_function]):
            return zeros(self.shape)
        if isinstance(body, n.Var):
            return _change(body)
        step = fresh(n.Var(r"\epsilon°"), body)
        for name, arity, shape in ((each.name, each.arity, each.shape) for each in symbols):
            var = n.Var(name, shape, tuple(self.own_index(f"k_{k}") for k in range(arity)))
            moved = add(var, mul(step, _change(var)))
            body = (
                n.At(body, (n.Definition(var, moved),)) if arity else substitute(body, {var: moved})
            )
        return n.At(n.Derivative(body, step), (n.Definition(step, ZERO),))

    def printed(self, printer: Printer) -> Piece:
        sign = printer.spelled(r"\mathrm{d}", "d")
        return Piece(sign + printer.show(self.body, Level.ATOM), Level.POWER)


def _change(var: n.Var) -> n.Var:
    return replace(var, name=rf"\mathrm{{d}}{var.name}")


def kept_facts(statement: Prop, facts: Sequence[Prop]) -> list[Prop]:
    """The differentials of the equations that bind the varied symbols: dQᵀQ + QᵀdQ = 0."""
    found = (node.varied for node in walk(statement) if isinstance(node, Differential))
    varied = tuple(sorted({name for names in found for name in names}))
    return [law for fact in facts for law in _kept(fact, varied)] if varied else []


def _kept(fact: Prop, varied: tuple[str, ...]) -> Iterator[Prop]:
    match fact:
        case _ if not any(symbol.name in varied for symbol in free(fact)):
            return
        case And(parts):
            yield from (law for part in parts for law in _kept(part, varied))
        case ForAll(index, body):
            yield from (ForAll(index, law) for law in _kept(body, varied))
        case Is(matrix, "positive definite" | "positive semidefinite"):
            yield from _kept(equation(matrix, n.Transpose(matrix)), varied)
        case Is(matrix, "diagonal"):
            yield Is(Differential(matrix, varied), "diagonal")
        case Relation("=", left, right):
            # An equation in derivatives, such as ∇f = 0, holds at one point only.
            if not any(isinstance(node, (n.Derivative, Differential)) for node in walk(fact)):
                yield equation(Differential(left, varied), Differential(right, varied))
