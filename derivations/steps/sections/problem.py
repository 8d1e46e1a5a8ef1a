"""A loss to be minimised, and what every part of its derivation asks about it."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache

from derivations import terms as t
from derivations.steps.calculus.algebra import Algebra
from derivations.steps.calculus.gradients import Differentiator
from derivations.steps.calculus.moments import is_random
from derivations.steps.calculus.rewriting import in_order, rewritten
from derivations.steps.calculus.rules import Rules
from derivations.steps.sections.ranges import Ranges
from derivations.terms import Claim, Definition, Prop, Term, Var
from derivations.terms.chance import Follows
from derivations.terms.names import python_name
from derivations.verdicts import Verdict, decide
from derivations.verdicts.conditions import conjuncts

GUESS_WORK = 80_000


@dataclass(frozen=True)
class Problem:
    """`name` = `loss`. An unknown family stands in `unknowns` as one member, wₘ.

    The `facts` hold wherever the page works, and the `constraints` only at the optimum.
    """

    name: Var
    loss: Term
    unknowns: tuple[Var, ...]
    facts: tuple[Prop, ...]
    definitions: tuple[Definition, ...]
    maximize: bool = False
    aliases: Mapping[str, str] = field(default_factory=dict)
    constraints: tuple[Prop, ...] = ()
    spans: tuple[t.Sum, ...] = ()  # The ranges that constraints state for their indices.
    is_named: bool = True  # Whether the name is the author's.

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
                case t.Relation("=", t.Sum() | t.Mul() as whole, t.Num() as value) if not (
                    symbols(self.unknowns) & t.free(whole)
                ):
                    sums[whole] = value
                    match whole:
                        case t.Sum(index, t.Num(1), _, t.Part(column, row, t.Num(1))) if (
                            row == index
                        ):
                            sums[t.Mul((t.Transpose(t.Filled(1, column.shape)), column))] = value
        for known in in_order(self.definitions):
            if not known.parameters and Algebra(frozenset(symmetric)).is_symmetric(known.body):
                symmetric.add(known.head)
        return Algebra(frozenset(symmetric), names=sums, random=self._random())

    def _random(self) -> frozenset[t.Symbol]:
        """The symbols that a fact calls random, and those that are defined through them."""
        found = set()
        for fact in conjuncts(self.facts):
            match fact:
                case t.Is(Var() as var, "random" | "independent") | t.Normal(var) | Follows(var):
                    found.add(var.symbol)
        for known in in_order(self.definitions):
            if is_random(known.body, frozenset(found)):
                found.add(known.head.symbol)
        return frozenset(found)

    @cached_property
    def rules(self) -> Rules:
        """Differentiation by all unknowns at once."""
        return Rules(self.algebra, self.definitions, symbols(self.unknowns))

    @cached_property
    def counts(self) -> tuple[Prop, ...]:
        """That n ≥ 1, which a line no longer shows once its sums and matrices are gone."""
        sizes = sorted(
            size.name for size in t.size_symbols(self.loss, *self.constraints, *self.definitions)
        )
        return tuple(t.Relation(">=", Var(size), t.ONE) for size in sizes)

    @cached_property
    def ranges(self) -> Ranges:
        return Ranges((self.loss, *self.spans, *self.constraints, *self.facts), self.definitions)

    @property
    def wholes(self) -> list[Var]:
        """The unknowns, with a family under its bare name."""
        return [Var(unknown.name) if unknown.indices else unknown for unknown in self.unknowns]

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
            constraints=tuple(rewritten(fact, change) for fact in self.constraints),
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
        nodes = (self.name, self.loss, *self.unknowns, *self.facts, *self.constraints)
        nodes += (*self.definitions, *also)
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


def for_all(fact: Prop, member: Var | t.Call) -> Prop:
    """A fact on one member of a family, for all of them."""
    for index in member.children:
        fact = t.ForAll(index, fact) if isinstance(index, Var) else fact
    return fact


def symbols(unknowns: Iterable[Var]) -> frozenset[t.Symbol]:
    return frozenset(unknown.symbol for unknown in unknowns)
