"""A loss to be minimised, and what every part of its derivation asks about it."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache

from derivations import terms as t
from derivations.steps.calculus.algebra import Algebra
from derivations.steps.calculus.gradients import Differentiator, rewritten
from derivations.steps.calculus.rules import Rules
from derivations.terms import Claim, Definition, Prop, Term, Var
from derivations.terms.names import python_name
from derivations.verdicts import Verdict, decide
from derivations.verdicts.conditions import conjuncts

GUESS_WORK = 80_000


@dataclass(frozen=True)
class Problem:
    """`name` = `loss`. An unknown family stands in `unknowns` as one member, wₘ."""

    name: Var
    loss: Term
    unknowns: tuple[Var, ...]
    facts: tuple[Prop, ...]
    definitions: tuple[Definition, ...]
    maximize: bool = False
    aliases: Mapping[Var, Var] = field(default_factory=dict)

    @cached_property
    def algebra(self) -> Algebra:
        symmetric = set()
        sums: dict[Term, Term] = {}
        for fact in conjuncts(self.facts):
            match fact:
                case t.Is(matrix, "positive definite" | "positive semidefinite" | "diagonal"):
                    symmetric.add(matrix)
                case t.Relation("=", t.Transpose(one), two) | t.Relation(
                    "=", two, t.Transpose(one)
                ) if one == two:
                    symmetric.add(one)
                case t.Relation("=", t.Sum() as whole, t.Num() as value):
                    sums[whole] = value
        return Algebra(frozenset(symmetric), names=sums)

    @cached_property
    def rules(self) -> Rules:
        """Differentiation by all unknowns at once."""
        return Rules(self.algebra, self.definitions, symbols(self.unknowns))

    @cached_property
    def counts(self) -> tuple[Prop, ...]:
        """That n ≥ 1, which a line no longer shows once its sums and matrices are gone."""
        sizes = sorted(size.name for size in t.size_symbols(self.loss, *self.definitions))
        return tuple(t.Relation(">=", Var(size), t.ONE) for size in sizes)

    @property
    def goal(self) -> str:
        return "maximum" if self.maximize else "minimum"

    def by(self, unknown: Var) -> Differentiator:
        return Differentiator(self.algebra, self.definitions, unknown)

    def rewritten(self, change: Callable[[Term], Term]) -> "Problem":
        """The problem with a change made to every part of its loss, facts and definitions."""
        return replace(
            self,
            loss=rewritten(self.loss, change),
            facts=tuple(rewritten(fact, change) for fact in self.facts),
            definitions=tuple(rewritten(known, change) for known in self.definitions),
        )

    def proves(self, statement: Prop) -> bool:
        """Whether the facts are enough for a proof, with no further condition."""
        return _is_proved(Claim(statement, (*self.facts, *self.counts), self.definitions))

    def is_positive(self, term: Term) -> bool:
        """Whether a scalar is provably positive, or a matrix positive definite."""
        if not term.is_scalar:
            # Without a fact on it, a matrix of data might be zero.
            is_shifted = t.Identity(term.shape[0]) in t.walk(term)
            is_bounded = is_shifted or t.free(term) & t.free(*self.facts)
            return bool(is_bounded) and self.proves(t.Is(term, "positive definite"))
        if isinstance(term, Var) and term.symbol in t.size_symbols(self.loss, *self.definitions):
            return True
        return self.proves(t.Relation(">", term, t.ZERO))

    def unused(self, names: Iterable[str], *also: t.Node) -> str:
        """The first name that no symbol has in any font, or the last with primes."""
        nodes = (self.name, self.loss, *self.unknowns, *self.facts, *self.definitions, *also)
        used = {node.name for node in t.walk(*nodes) if isinstance(node, Var | t.Call)}
        taken = {python_name(name) for name in used | t.shape_letters(*nodes)}
        taken |= {name.partition("_")[0] for name in taken}
        for name in names:
            if python_name(name) not in taken:
                return name
        return t.fresh(Var(name), *nodes).name


@lru_cache(maxsize=256)
def _is_proved(claim: Claim) -> bool:
    result = decide(claim, work=GUESS_WORK)
    return result.verdict == Verdict.PROVED and not (result.proof and result.proof.conditions)


def symbols(unknowns: Iterable[Var]) -> frozenset[t.Symbol]:
    return frozenset(unknown.symbol for unknown in unknowns)
