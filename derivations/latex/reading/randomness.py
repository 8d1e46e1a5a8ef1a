"""Which symbols of a claim are random."""

from collections.abc import Sequence
from dataclasses import replace

from derivations.latex.reading.context import Context
from derivations.latex.symbols.names import Mention
from derivations.latex.symbols.priors import Usually
from derivations.latex.symbols.usage import stem
from derivations.terms import (
    Definition,
    Expect,
    Is,
    Node,
    Prop,
    Symbol,
    Unsupported,
    Var,
    free,
    fresh,
    size_symbols,
    unfold_all,
    walk,
)


def randomness(
    ctx: Context, nodes: Sequence[Node], definitions: Sequence[Definition]
) -> list[Prop]:
    """The facts that say which symbols are random."""
    if not ctx.measures:
        return []
    if len(ctx.measures - {None}) > 1:
        raise Unsupported("expectations under different distributions are not understood")
    scope = ctx.scope
    unfolded = unfold_all(nodes, definitions)
    symbols = free(*unfolded) - size_symbols(*unfolded)
    variables = {n.symbol: n for n in walk(*unfolded) if isinstance(n, Var) and n.symbol in symbols}
    random = {symbol for symbol in variables if symbol.name in scope.random}
    uses = {use.name: use for use in ctx.used.values()}
    guesses = [s for s in variables if s.name in uses and scope.dependent.get(s.name) != ()]
    guesses = [s for s in guesses if s.name not in scope.usage.indices]
    averaged = {s for s in guesses if stem(uses[s.name].letter) in scope.usage.averaged}
    outside = {symbol for node in unfolded[:1] for symbol in _outside(node)}
    # E(μ) = μ averages a constant.
    random |= averaged - {s for s in outside & averaged if _is_parameter(uses[s.name])}
    inside = [symbol for symbol in guesses if symbol not in outside | random]
    is_stated = any(fact.text for fact in scope.facts) or any(
        d.is_typed for d in scope.shapes.values()
    )
    inside = [s for s in inside if not (random and (is_stated or _is_parameter(uses[s.name])))]
    if random and inside and ctx.choose("only what is averaged alone is random"):
        inside = [s for s in inside if uses[s.name].is_capital and s.shape == (1, 1)]
    random |= set(inside)
    if any(isinstance(n, Expect) and not free(n) & random for n in walk(*unfolded[:1])):
        ctx.dropped.append("what is random")
    return [Is(_generic(var), "random") for symbol, var in variables.items() if symbol in random]


def _is_parameter(use: Mention) -> bool:
    return use.letter.text in Usually.CONSTANT and not use.letter.accents


def _generic(var: Var) -> Var:
    indices: list[Var] = []
    for _ in var.indices:
        indices.append(fresh(Var("i"), *indices))
    return replace(var, indices=tuple(indices))


def _outside(node: Node) -> set[Symbol]:
    """The symbols that occur outside every expectation, and so are constants."""
    found: set[Symbol] = set()
    pending, seen = [node], set()
    while pending:
        top = pending.pop()
        if top not in seen and not isinstance(top, Expect):
            seen.add(top)
            found.update([top.symbol] if isinstance(top, Var) else [])
            pending += top.children
    return found
