"""A loss with its gradient and solution, as terms, and their way through SymPy to `numeric`."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from derivations import terms as t
from derivations.terms import Definition, Prop, Term, Var
from derivations.verdicts.conditions import conjuncts

if TYPE_CHECKING:
    from numeric import Solver


@dataclass(frozen=True)
class Model:
    """The keys of `gradient` are the unknowns. One's `solution` may refer to the others.

    `aliases` stand in SymPy for the unknowns that are no plain symbols, such as σ². A `hessian`
    only makes iterating quicker.
    """

    loss: Term
    gradient: Mapping[Var, Term]
    solution: Mapping[Var, Term] | None
    facts: tuple[Prop, ...] = ()
    definitions: tuple[Definition, ...] = ()
    maximize: bool = field(default=False, kw_only=True)
    aliases: Mapping[Var, Var] = field(default_factory=dict, kw_only=True)
    hessian: Term | None = field(default=None, kw_only=True)

    def sympy(self, term: Term) -> Any:
        """The term without definitions, in SymPy."""
        from derivations.terms.to_sympy import to_sympy

        return to_sympy(t.substitute(self._unfolded(term), self.aliases), self._context)

    def name(self, unknown: Var) -> str:
        twin = self.sympy(unknown)
        while not isinstance(getattr(twin, "name", None), str) or hasattr(twin, "base"):
            twin = twin.args[0]
        return str(twin.name)

    @cached_property
    def explicit_solution(self) -> dict[Var, Term] | None:
        """The solution in terms of the data alone."""
        if self.solution is None:
            return None
        values = {unknown: self._unfolded(self.solution[unknown]) for unknown in self.gradient}
        for _ in values:
            values = {unknown: t.substitute(value, values) for unknown, value in values.items()}
        return values

    def solver(self) -> "Solver":
        from numeric import Solver

        def by_unknown(formulas: Mapping[Var, Term]) -> dict[Any, Any]:
            return {self.sympy(unknown): self.sympy(value) for unknown, value in formulas.items()}

        stated = (fact for fact in self.facts if isinstance(fact, t.Is))
        definite = [fact.term for fact in stated if fact.property == "positive definite"]
        return Solver(
            self.sympy(self.loss),
            by_unknown(self.gradient),
            by_unknown(self.solution) if self.solution else None,
            hessian=self.sympy(self.hessian) if self.hessian else None,
            bounds=self._bounds(),
            definite=[self.name(unknown) for unknown in self.gradient if unknown in definite],
            maximize=self.maximize,
        )

    @cached_property
    def _context(self) -> list[Term]:
        formulas = (self.loss, *self.gradient, *self.gradient.values())
        formulas += tuple((self.solution or {}).values())
        return [t.substitute(self._unfolded(term), self.aliases) for term in formulas]

    def _unfolded(self, term: Term) -> Term:
        unknowns = {unknown.symbol for unknown in self.gradient}
        others = [known for known in self.definitions if known.head.symbol not in unknowns]
        return t.unfold_all([term], others)[0]

    def _bounds(self) -> dict[str, tuple[float | None, float | None]]:
        """The numbers between which the facts put an unknown, or all of a symbol's data."""
        loss = self._unfolded(self.loss)
        sizes = t.size_symbols(loss)
        lower: dict[str, list[float]] = defaultdict(list)
        upper: dict[str, list[float]] = defaultdict(list)
        for small, large in orderings(self.facts):
            for var, other, ends in ((large, small, lower), (small, large, upper)):
                if (
                    isinstance(var, Var)
                    and var.symbol in t.free(loss) - sizes
                    and all(isinstance(k, Var) and k.symbol not in sizes for k in var.indices)
                    and (end := _number(other)) is not None
                ):
                    ends[self.name(var)].append(end)
        return {
            name: (max(lower[name], default=None), min(upper[name], default=None))
            for name in {**lower, **upper}
        }


def orderings(facts: tuple[Prop, ...]) -> Iterator[tuple[Term, Term]]:
    """The smaller and the larger side of each inequality among the facts."""
    for fact in conjuncts(facts):
        match fact:
            case t.Relation("<" | "<=", small, large) | t.Relation(">" | ">=", large, small):
                yield small, large


def _number(term: Term) -> float | None:
    match term:
        case t.Num(value):
            return float(value)
        case t.Neg(t.Num(value)):
            return -float(value)
        case t.Div(t.Num(top), t.Num(bottom)) if bottom:
            return float(top / bottom)
    return None
