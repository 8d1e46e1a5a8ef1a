"""A loss with its gradient and solution, as terms, and their way through SymPy to `numeric`."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from derivations import terms as t
from derivations.steps.calculus.rewriting import explicit, in_order, rewritten
from derivations.terms import Definition, Prop, Term, Var
from derivations.terms.names import latex_name
from derivations.verdicts.conditions import conjuncts

if TYPE_CHECKING:
    from numeric import Constraint, Solver


@dataclass(frozen=True)
class Passes:
    """Backpropagation as a program: the value's `name`, the δs in order, and each derivative."""

    name: Var
    deltas: tuple[Definition, ...]
    results: Mapping[Var, Term]


@dataclass(frozen=True)
class Model:
    """The keys of `gradient` are the unknowns. One's `solution` may refer to the others.

    `aliases` are the names in SymPy of the unknowns that are no plain symbols, such as σ². A
    `hessian` only makes iterating quicker. The `facts` include the constraints. A model with
    `passes` is differentiated, and not minimised.
    """

    loss: Term
    gradient: Mapping[Var, Term]
    solution: Mapping[Var, Term] | None
    facts: tuple[Prop, ...] = ()
    definitions: tuple[Definition, ...] = ()
    maximize: bool = field(default=False, kw_only=True)
    aliases: Mapping[str, str] = field(default_factory=dict, kw_only=True)
    hessian: Term | None = field(default=None, kw_only=True)
    seconds: Mapping[tuple[Var, Var], Term] = field(default_factory=dict, kw_only=True)
    passes: Passes | None = field(default=None, kw_only=True)

    def sympy(self, term: Term) -> Any:
        """The term without definitions, in SymPy."""
        from derivations.terms.to_sympy import to_sympy

        return to_sympy(self._aliased(self._unfolded(term)), self._context)

    def name(self, unknown: Var) -> str:
        return _name(self.sympy(unknown))

    @cached_property
    def explicit_solution(self) -> dict[Var, Term] | None:
        """The solution in terms of the data alone."""
        if self.solution is None:
            return None
        return explicit({u: self._unfolded(self.solution[u]) for u in self.gradient})

    def solver(self) -> "Solver":
        from numeric import Solver

        def by_unknown(formulas: Mapping[Var, Term]) -> dict[Any, Any]:
            return {self.sympy(unknown): self.sympy(value) for unknown, value in formulas.items()}

        if self.passes:
            raise t.DerivationsError("a derivative has nothing to solve: `derive` finds an optimum")
        return Solver(
            self.sympy(self.loss),
            by_unknown(self.gradient),
            by_unknown(self.solution) if self.solution else None,
            hessian=self.sympy(self.hessian) if self.hessian else None,
            constraints=list(self._constraints()),
            maximize=self.maximize,
        )

    def source(self) -> str:
        """A NumPy module: the solver, or the forward and the backward pass."""
        if not self.passes:
            return self.solver().source()
        from derivations.terms.to_sympy import to_sympy
        from numeric.source import function_source

        name, deltas, results = self.passes.name, self.passes.deltas, self.passes.results
        ends = [Definition(name, self.loss)]
        for prefix, formulas in (
            ("d", {(u,): v for u, v in results.items()}),
            ("dd", self.seconds),
        ):
            for by, value in formulas.items():
                free = [k for var in (name, *by) for k in var.indices if t.free(k) <= t.free(value)]
                label = latex_name("_".join([prefix, *map(self.name, by)]))
                ends.append(Definition(Var(label, value.shape, tuple(free)), value))
        functions = [known for known in self.definitions if isinstance(known.head, t.Call)]
        named = [known for known in (*self.definitions, *deltas) if known not in functions]
        program = in_order(list(dict.fromkeys([*t.used_definitions(ends, named), *ends])))
        trees = [
            self._aliased(tree)
            for known in program
            for tree in (known.head, *t.unfold_all([known.body], functions))
        ]
        twins = [to_sympy(tree, trees) for tree in trees]
        lines = dict(zip(program, zip(twins[::2], twins[1::2], strict=True), strict=True))
        return function_source(
            "backward", list(lines.values()), [_name(lines[end][0]) for end in ends]
        )

    @cached_property
    def _context(self) -> list[Term]:
        formulas = (self.loss, *self.gradient, *self.gradient.values())
        formulas += tuple((self.solution or {}).values())
        formulas += tuple(gap for fact in conjuncts(self.facts) for gap, _ in _as_gaps(fact))
        return [self._aliased(self._unfolded(term)) for term in formulas]

    def _aliased(self, term: Term) -> Term:
        def renamed(part: Term) -> Term:
            if isinstance(part, Var) and part.name in self.aliases:
                return replace(part, name=self.aliases[part.name])
            return part

        return rewritten(term, renamed) if self.aliases else term

    def _unfolded(self, term: Term) -> Term:
        unknowns = {unknown.symbol for unknown in self.gradient}
        others = [known for known in self.definitions if known.head.symbol not in unknowns]
        return t.unfold_all([term], others)[0]

    def _constraints(self) -> Iterator["Constraint"]:
        """Every fact on an unknown, and those on the data that the solver can check."""
        from numeric import Constraint

        unknowns = {unknown.symbol for unknown in self.gradient}
        facts = {
            fact: t.free(*t.unfold_all([fact], self.definitions)) for fact in conjuncts(self.facts)
        }
        binding = [
            t.unfold_all([fact], self.definitions)[0]
            for fact, free in facts.items()
            if free & unknowns
        ]
        trees = (self._unfolded(self.loss), *binding)
        indices = t.integer_symbols(*trees, *self.gradient, *facts)
        data = t.free(*trees) - t.size_symbols(*trees)
        for fact, free in facts.items():
            if not free & unknowns and not (free - indices and free - indices <= data):
                continue
            try:
                gaps = [(self.sympy(gap), relation) for gap, relation in _as_gaps(fact)]
            except t.Unsupported:
                gaps = []
            if free & unknowns and not gaps:
                raise t.Unsupported(f"no solver can hold to {t.to_text(fact)}")
            yield from (Constraint(*gap, t.to_text(fact)) for gap in gaps)


def orderings(facts: tuple[Prop, ...]) -> Iterator[tuple[Term, Term]]:
    """The smaller and the larger side of each inequality among the facts."""
    for fact in conjuncts(facts):
        match fact:
            case t.Relation("<" | "<=", small, large) | t.Relation(">" | ">=", large, small):
                yield small, large


def _as_gaps(fact: Prop) -> Iterator[tuple[Term, str]]:
    """A fact as a term and its relation to zero, if it can be put so."""

    def gap(left: Term, right: Term) -> Term:
        return left if right == t.zeros(right.shape) else t.sub(left, right)

    match fact:
        case t.Relation("<" | "<=" as sign, left, right):
            yield gap(right, left), sign.replace("<", ">")
        case t.Relation(sign, left, right) if sign != "~=":
            yield gap(left, right), sign
        case t.Is(term, "positive definite" | "positive semidefinite" | "integer" as quality):
            yield term, quality.removeprefix("positive ")
        case t.Is(term, "invertible"):
            yield t.Det(term), "!="
        case t.Is(term, "diagonal"):
            yield t.sub(term, t.Diag(t.Diag(term))), "="


def _name(twin: Any) -> str:
    while not isinstance(getattr(twin, "name", None), str) or hasattr(twin, "base"):
        twin = twin.args[0]
    return str(twin.name)
