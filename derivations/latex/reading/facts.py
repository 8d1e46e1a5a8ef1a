"""The facts of a scope that bear on a claim, each for all its free indices."""

from derivations.latex.errors import located
from derivations.latex.parsing.source import to_source
from derivations.latex.reading.context import Context
from derivations.latex.reading.mismatch import EscapedIndex
from derivations.latex.reading.probability.events import ONE_HOT
from derivations.latex.reading.probability.relations import read_universals
from derivations.latex.reading.propositions import all_of, read_condition
from derivations.latex.symbols.priors import Usually
from derivations.latex.symbols.scope import Fact
from derivations.latex.symbols.uses import names_in
from derivations.latex.syntax import Letter, Sign, relate
from derivations.terms import (
    Definition,
    DerivationsError,
    ForAll,
    Implies,
    Node,
    Part,
    Product,
    Prop,
    Relation,
    Sum,
    Var,
    free,
    size_symbols,
    unfold_all,
    walk,
)
from derivations.terms.universals import Always


def read_facts(ctx: Context, statement: Prop) -> list[Prop]:
    """The typed givens, and those other facts that share a symbol with it and can be read."""
    found = []
    facts = (*ctx.scope.facts, *_unused_squares(ctx))
    names = {use.name for use in ctx.used.values()}
    names.update(symbol.name for symbol in (free(statement) if facts else ()))
    for fact in facts:  # τ > 0 bears on whatever follows from τ(a − b) = 0.
        if not names.isdisjoint(others := names_in(fact.chain, ctx.scope)):
            names |= others
    for fact in facts:
        if not fact.text and names.isdisjoint(names_in(fact.chain, ctx.scope)):
            continue
        if fact.chain.signs[0].kind == "sim" and not ctx.measures:
            continue
        if fact.chain.sides[-1] == ONE_HOT:  # It only says how events are read.
            continue
        try:
            found.append(_read_fact(ctx, fact))
        except DerivationsError as error:
            if fact.text:
                raise located(error, fact.text) from None
            ctx.dropped.append(to_source(fact.chain))
    return found


def _unused_squares(ctx: Context) -> list[Fact]:
    """Where s itself occurs, s² = … is an equation about s and not a name."""
    names = sorted(name for role, name in ctx.constraints.roles if role == "unsquared")
    namings = [ctx.scope.definitions[f"{name}^{{2}}"] for name in names]
    return [Fact(relate(n.left, Sign(n.left.span, "="), n.body)) for n in namings]


def _read_fact(ctx: Context, fact: Fact) -> Prop:
    prop = read_condition(ctx, fact.chain)
    if points := read_universals(ctx, fact.qualifiers):
        return Always(points, ctx.current(prop))
    limits = [q for q in fact.qualifiers if q.signs and q.signs[0].kind in ("!=", "<", ">")]
    ranges = [q for q in fact.qualifiers if q.signs and q.signs[0].kind == "in" and fact.text]
    if limits or ranges:
        prop = Implies(all_of([read_condition(ctx, limit) for limit in (*limits, *ranges)]), prop)
    related = {side for other in ctx.scope.facts for side in _related(other)}
    for index in reversed(free_indices(prop)):
        usual = index.name in ctx.scope.usage.indices and index.name not in ctx.scope.definitions
        if usual and (limits or index.name not in related):
            prop = ForAll(index, prop)
    return prop


def _related(fact: Fact) -> list[str]:
    """The two letters of a fact such as i ≠ j, which then stand for particular indices."""
    letters = [side.text for side in fact.chain.sides if isinstance(side, Letter)]
    return (
        letters if len(letters) == 2 and all(letter in Usually.INDEX for letter in letters) else []
    )


def free_indices(node: Node) -> list[Var]:
    """The letters that index something in a tree and are bound by nothing in it."""
    places = [
        index
        for part in walk(node)
        if isinstance(part, (Var, Part))
        for index in (part.indices if isinstance(part, Var) else (part.row, part.column))
        if index is not None
    ]
    if not places:
        return []
    symbols = free(node) - size_symbols(node)
    letters = (var for var in walk(*places) if isinstance(var, Var) and not var.indices)
    return [var for var in letters if var.symbol in symbols]


def check_indices(
    ctx: Context, statement: Prop, facts: list[Prop], definitions: list[Definition]
) -> None:
    """An index has escaped if a sum binds it, and it is free on just that side of an equation."""
    if not any(index.symbol in free(statement) for index in ctx.summed):
        return
    for relation in walk(statement):
        if not isinstance(relation, Relation) or relation.sign != "=":
            continue
        sides = unfold_all([relation.left, relation.right], definitions)
        for side, other in (sides, sides[::-1]):
            bound = {node.index for node in walk(side) if isinstance(node, (Sum, Product))}
            for index in free_indices(side):
                if index in bound and free(other) and index.symbol not in free(other, *facts):
                    raise EscapedIndex(f"the index {index.name} is used outside its sum")
