"""What a claim leaves unsaid: which symbols vary under a derivative, and which are random."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from derivations.latex.reading.context import Context
from derivations.latex.symbols.names import Mention
from derivations.latex.symbols.usage import stem
from derivations.terms import (
    Call,
    Definition,
    Expect,
    Is,
    Node,
    Part,
    Prop,
    Symbol,
    Term,
    Transpose,
    Unsupported,
    Var,
    free,
    fresh,
    root,
    size_symbols,
    unfold_all,
    walk,
)


def dependences(ctx: Context, definitions: Sequence[Definition]) -> list[Definition]:
    """Make u an unknown function of x where the text says so, or where du/dx would be trivial."""
    defined = {definition.head.symbol: definition for definition in definitions}
    variables: dict[Var, dict[Term, None]] = defaultdict(dict)
    for body, wrt in ctx.varied:
        for var in _varying(ctx, body, root(wrt), defined):
            variables[var][wrt if isinstance(wrt, Var) else root(wrt)] = None
    seen = (
        [node for node in walk(*ctx.origins) if isinstance(node, Var)]
        if ctx.scope.dependent
        else []
    )
    for var in seen:
        if var.symbol not in defined and not var.indices:
            for name in ctx.scope.dependent.get(var.name, ()):
                variables[var][next((v for v in seen if v.name == name), Var(name))] = None
    found: dict[Symbol, Definition] = {}
    for var, wrts in variables.items():
        # L(a, w) with a = a(w) is taken as L(a): that is what a chain rule says.
        reach = {w: _reached(w, defined, variables) for w in wrts}
        direct = [w for w in wrts if not any(root(w).symbol in reach[o] for o in wrts if o != w)]
        if not direct or var.symbol in found or any(var.symbol in reach[w] for w in wrts):
            raise Unsupported(f"how {var.name} depends on the other symbols is not stated")
        found[var.symbol] = _unknown(var, direct)
        ctx.opaque.add(var.name)
    return list(found.values())


def _unknown(var: Var, variables: list[Term]) -> Definition:
    if not all(isinstance(index, Var) for index in var.indices):
        raise Unsupported(f"how {var.name} depends on the other symbols is not stated")
    return Definition(var, Call(var.name, (*var.indices, *variables), var.shape))


def _reached(
    term: Term, defined: dict[Symbol, Definition], variables: dict[Var, dict[Term, None]]
) -> set[Symbol]:
    """The symbols that a term depends on through definitions and dependences, but not its own."""
    sources: dict[Symbol, frozenset[Symbol]] = {s: free(d) for s, d in defined.items()}
    sources |= {var.symbol: free(*wrts) for var, wrts in variables.items()}
    reached: set[Symbol] = set()
    pending = list(free(term))
    while pending:
        new = sources.get(pending.pop(), frozenset()) - reached
        reached |= new
        pending += new
    return reached


def _varying(ctx: Context, body: Term, wrt: Var, defined: dict[Symbol, Definition]) -> list[Var]:
    """The undefined symbols of a derivative's body that cannot be meant as constants."""
    reached = free(body) | _reached(body, defined, {})
    while isinstance(body, Transpose | Part):
        body = body.arg
    if wrt.symbol in reached or not (ctx.open or len(ctx.varied) > 1):
        return []
    stated = ctx.scope.dependent
    if not isinstance(body, Var) or body.symbol in defined:
        alone = {b for b, w in ctx.varied if root(w) == wrt and isinstance(b, Var)}
        known = any(symbol.name in stated and stated[symbol.name] for symbol in reached)
        related = wrt.symbol in defined and reached & _reached(wrt, defined, {})
        if not ctx.open or known or related or free(*alone) & (reached - defined.keys()):
            return []
        if any(_is_sibling(other, body, wrt, ctx) for other, _ in ctx.varied):
            return []
    sizes = size_symbols(body)
    nodes = walk(body, *(defined[symbol] for symbol in sorted(reached & defined.keys(), key=str)))
    found = [
        var
        for var in nodes
        if isinstance(var, Var) and var.symbol in reached and var.symbol not in defined
        and var.symbol not in sizes and var.name not in stated
        and var.name not in ctx.scope.usage.indices
    ]  # fmt: skip
    if any(isinstance(node, Call) and node.symbol not in defined for node in walk(body)):
        ctx.dropped.append(f"how the function depends on {wrt.name}")
    return found


def _is_sibling(other: Term, body: Term, wrt: Var, ctx: Context) -> bool:
    """Whether the body is a constant term of a larger one, as in ∂(yᵀy − 2yᵀXw)/∂w."""
    return other != body and wrt.symbol in free(other) and free(body) <= free(other)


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
    if not ctx.open and any(definition.head.name in scope.random for definition in definitions):
        raise Unsupported("a random symbol also has a definition")
    random = {symbol for symbol in variables if symbol.name in scope.random}
    uses = {use.name: use for use in ctx.used.values()}
    guesses = [s for s in variables if s.name in uses and scope.dependent.get(s.name) != ()]
    guesses = [s for s in guesses if s.name not in scope.usage.indices]
    if ctx.open:
        averaged = {s for s in guesses if stem(uses[s.name].letter) in scope.usage.averaged}
        outside = {symbol for node in unfolded[:1] for symbol in _outside(node)}
        # E(μ) = μ averages a constant.
        random |= averaged - {s for s in outside & averaged if _is_parameter(uses[s.name])}
        inside = [symbol for symbol in guesses if symbol not in outside | random]
        if random and inside and ctx.choose("only what is averaged alone is random"):
            inside = [s for s in inside if uses[s.name].is_capital and s.shape == (1, 1)]
        random |= set(inside)
        if any(isinstance(n, Expect) and not free(n) & random for n in walk(*unfolded[:1])):
            ctx.dropped.append("what is random")
    elif not scope.random:
        random = {symbol for symbol in guesses if uses[symbol.name].is_capital}
    return [Is(_generic(var), "random") for symbol, var in variables.items() if symbol in random]


def _is_parameter(use: Mention) -> bool:
    return use.letter.text in (r"\mu", "a", "b", "c") and not use.letter.accents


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
