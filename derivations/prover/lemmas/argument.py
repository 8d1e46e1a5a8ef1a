"""A claim on its way to one that the normal form can handle, and how it is rewritten."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar

from derivations import terms as t
from derivations.terms import Prop, Term

N = TypeVar("N", bound=t.Node)
Prover = Callable[[Prop, tuple[Prop, ...]], bool]
Rule = Callable[[Any, "Argument", "Site"], Term | None]


class Site(NamedTuple):
    """Where a term stands. The facts say nothing of `bound` symbols, and an equation need not last
    while a symbol is `varied`. Where the site is `sure`, the term exists if the claim does."""

    bound: frozenset[t.Symbol] = frozenset()
    varied: frozenset[t.Symbol] = frozenset()
    sure: bool = True

    def is_outer(self, node: t.Node) -> bool:
        return self.bound.isdisjoint(t.free(node))

    def is_fixed(self, node: t.Node) -> bool:
        return self.is_outer(node) and self.varied.isdisjoint(t.free(node))


TOP = Site()


def inside(node: t.Node, site: Site) -> list[Site]:
    """The site of each child."""
    inner = site
    match node:
        case t.Binder() | t.ForAll():
            inner = site._replace(bound=site.bound | {node.index.symbol})
            inner = inner._replace(sure=site.sure and _is_filled(node, site))
            return [inner, *[site] * (len(node.children) - 2), inner]
        case t.At(_, bindings):
            heads = {binding.head.symbol for binding in bindings}
            return [site._replace(bound=site.bound | heads), *[site] * len(bindings)]
        case t.Definition() if node.parameters:
            inner = site._replace(bound=site.bound | t.free(*node.parameters), sure=False)
        case t.Derivative(_, wrt):
            inner = site._replace(varied=site.varied | {t.root(wrt).symbol})
        case t.Cases() | t.Implies() | t.Iff() | t.Block():
            inner = site._replace(sure=site.sure and isinstance(node, t.Block))
    return [inner] * len(node.children)


def _is_filled(binder: t.Node, site: Site) -> bool:
    match binder:
        case t.Sum(_, t.Num(first), last) | t.Product(_, t.Num(first), last):
            if isinstance(last, t.Num):
                return first <= last.value
            return first <= 1 and isinstance(last, t.Var) and site.is_outer(last)
    return isinstance(binder, t.Stack)


def sited(node: t.Node, site: Site = TOP) -> Iterator[tuple[t.Node, Site]]:
    """Each part of a tree with its site, once."""
    found = {(node, site): None}
    waiting = [(node, site)]
    for part, own in waiting:
        yield part, own
        for pair in zip(part.children, inside(part, own), strict=True):
            if pair not in found:
                found[pair] = None
                waiting.append(pair)


class Argument:
    """`facts` grows by the laws of the terms that are replaced by new symbols. Their `meanings`
    stay on record. `prover` shows a statement from facts, with no condition."""

    def __init__(
        self, goal: Prop, facts: Sequence[Prop], prover: Prover, rules: Mapping[type, Rule]
    ) -> None:
        self.goal, self.facts, self.prover, self.rules = goal, list(facts), prover, rules
        self.random = t.random_symbols(*facts)
        self.meanings: dict[Term, Term] = {}
        self.spectra: dict[Term, Term] = {}  # the matrices that are known to have real eigenvalues
        self.peaks: dict[Term, tuple[Term, Term]] = {}  # where matrices have their largest entries
        self.backwards = False  # the order in which the derivative of a power is summed
        self._serial = 0
        self._laws: set[Prop] = set()
        self._done: dict[tuple[t.Node, Site], Any] = {}
        self._shown: set[Prop] = set()
        self._failed: set[tuple[Prop, tuple[Prop, ...]]] = set()

    def rewritten(self, node: N, site: Site = TOP) -> N:
        """The tree after the rules, innermost first."""
        if (node, site) not in self._done:
            sites = iter(inside(node, site))
            new = node.map(lambda child: self.rewritten(child, next(sites)))
            rule = self.rules.get(type(new))
            self._done[node, site] = (rule and rule(new, self, site)) or new
        found: N = self._done[node, site]
        return found

    def shows(self, prop: Prop, site: Site = TOP) -> bool:
        """Whether a statement about existing terms holds at the site, and goes on doing so."""
        is_open = isinstance(prop, t.Is) and prop.property == "invertible"
        is_open |= isinstance(prop, t.Relation) and prop.sign in ("<", ">", "!=")
        if not (site.is_outer(prop) if is_open else site.is_fixed(prop)):
            return False
        if prop in self._shown or prop in self.facts:
            return True
        facts = self._about(prop)
        if (prop, facts) not in self._failed and self.prover(prop, facts):
            self._shown.add(prop)
            return True
        self._failed.add((prop, facts))
        return False

    def _about(self, prop: Prop) -> tuple[Prop, ...]:
        """The facts that are linked to a statement by shared symbols. The laws of a new symbol
        tell nothing about the old ones, so they come in only with it."""
        sizes = t.size_symbols(self.goal, *self.facts)
        reached, found = set(t.free(prop)), dict[Prop, None]()
        new = {symbol for symbol in t.free(*self.facts) if symbol.name.startswith("#")}
        while linked := [
            fact
            for fact in self.facts
            if fact not in found
            and t.free(fact) & (reached if t.free(fact) <= sizes else reached - sizes)
            if fact not in self._laws or t.free(fact) & new & reached
        ]:
            found |= dict.fromkeys(linked)
            reached |= t.free(*linked)
        return tuple(found)

    def equal(self, left: Term, right: Term, site: Site = TOP) -> bool:
        if left == right or left.shape != right.shape:
            return left == right
        return self.shows(t.equation(left, right), site)

    def is_symmetric(self, matrix: Term, site: Site = TOP) -> bool:
        return self.equal(matrix, t.Transpose(matrix), site)

    def is_unit(self, matrix: Term, site: Site = TOP) -> bool:
        """The laws of a new symbol never make it so, and are slow to search."""
        stated = (fact for fact in self.facts if fact not in self._laws)
        is_likely = any(
            isinstance(node, (t.Identity, t.Inverse)) for node in t.walk(matrix, *stated)
        )
        return is_likely and self.equal(matrix, t.Identity(matrix.shape[0]), site)

    def has_full_column_rank(self, matrix: Term, site: Site) -> bool:
        """It is not asked where no fact could make anything invertible."""
        gram = t.mul(transposed(matrix), matrix)
        options = [t.Is(m, "invertible") for m in (matrix, gram) if m.shape == gram.shape]
        facts = (fact for fact in self._about(options[-1]) if fact not in self._laws)
        is_likely = any(map(_gives_rank, t.walk(*facts))) or any(map(_has_rank, t.walk(matrix)))
        return is_likely and any(self.shows(option, site) for option in options)

    def learn(self, *laws: Prop) -> None:
        self.facts += [law for law in dict.fromkeys(laws) if law not in self.facts]

    def new_symbol(self, shape: t.Shape = t.SCALAR) -> t.Var:
        self._serial += 1
        return t.Var(f"#s{self._serial}", shape)

    def may_name(self, term: t.Node, site: Site) -> bool:
        """Whether the term exists and has one value, for which a symbol can stand."""
        exists = site.sure or term in self.meanings.values()
        return exists and site.is_fixed(term) and self.random.isdisjoint(t.free(term))

    def each(self, formula: Callable[[Term], Term], column: Term) -> Term:
        """The column of a formula's values at the entries."""
        index = self.new_symbol()
        return t.Stack(index, column.shape[0], formula(t.Part(column, index, t.ONE)))

    def named(self, term: Any, laws: Callable[[Term], Iterable[Prop]]) -> Term:
        """The symbol for a function of a matrix, the same for equal matrices, with its laws."""

        stated = (fact for fact in self.facts if fact not in self._laws)
        is_tied = any(getattr(fact, "sign", "") == "=" for fact in stated)

        def is_same(other: Any) -> bool:
            alike = type(other) is type(term) and other.arg.shape == term.arg.shape
            alike = alike and (is_tied or t.free(other) == t.free(term))
            return (
                alike and replace(other, arg=term.arg) == term and self.equal(other.arg, term.arg)
            )

        known = (symbol for symbol, other in list(self.meanings.items()) if is_same(other))
        symbol = next(known, None) or self.new_symbol(term.shape)
        self.meanings.setdefault(symbol, term)
        own = list(laws(symbol))
        self._laws.update(law for law in own if symbol in t.walk(law))
        self.learn(*own)
        return symbol

    def meaning(self, term: Term) -> Term:
        return self.meanings.get(term, term)


def _gives_rank(node: t.Node) -> bool:
    if isinstance(node, t.Is):
        return node.property in ("invertible", "positive definite")
    sides = node.children if isinstance(node, t.Relation) else ()
    return any(isinstance(side, (t.Identity, t.Det, t.Diag)) for side in sides)


def _has_rank(node: t.Node) -> bool:
    return isinstance(node, (t.Identity, t.Diag, t.Inverse, t.Block))


def transposed(matrix: Term) -> Term:
    match matrix:
        case t.Transpose(arg):
            return arg
        case t.Mul(factors):
            return t.mul(*map(transposed, reversed(factors)))
    return matrix if matrix.is_scalar else t.Transpose(matrix)


def factored(matrix: Term) -> tuple[list[Term], list[Term]]:
    """The scalar factors of a matrix, and the others in order."""
    match matrix:
        case _ if matrix.is_scalar:
            return [matrix], []
        case t.Neg(arg):
            return factored(t.Mul((t.num(-1), arg)))
        case t.Div(top, bottom):
            return factored(t.Mul((t.Div(t.ONE, bottom), top)))
        case t.Transpose(t.Mul() | t.Transpose() as arg):
            return factored(transposed(arg))
        case t.Mul(factors):
            parts = [factored(factor) for factor in factors]
            return [x for part in parts for x in part[0]], [x for part in parts for x in part[1]]
    return [], [matrix]


def cuts(chain: Sequence[Term]) -> Iterator[tuple[Term, Term]]:
    """The ways to write a product of matrices as one of two."""
    return ((t.mul(*chain[:k]), t.mul(*chain[k:])) for k in range(1, len(chain)))
