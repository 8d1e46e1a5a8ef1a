"""Which symbols vary under a derivative, though nothing defines them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from derivations.latex.reading.context import Context
from derivations.latex.reading.layers import Parts, in_layers
from derivations.latex.symbols.uses import names_in
from derivations.terms import (
    INFINITY,
    ONE,
    Call,
    Definition,
    Derivative,
    Expect,
    Part,
    Prop,
    Relation,
    Stack,
    Sum,
    Symbol,
    Term,
    Transpose,
    Unsupported,
    Var,
    free,
    root,
    size_symbols,
    size_term,
    to_text,
    unfold_all,
    used_definitions,
    walk,
)
from derivations.terms.chance import Prob, found_in


def with_dependences(
    ctx: Context, statement: Prop, facts: list[Prop], definitions: list[Definition]
) -> Parts:
    """A claim with what its derivatives leave unsaid."""
    statement, facts, definitions = in_layers(ctx, statement, facts, definitions)
    varying = dependences(ctx, definitions)
    facts, definitions = facts + differentiated(facts, varying), definitions + varying
    return Parts(statement, [*facts, *_inside(statement, facts, definitions)], definitions)


def _inside(statement: Prop, facts: list[Prop], definitions: list[Definition]) -> Iterator[Prop]:
    """The x_j that a sum over all the x_k is differentiated by is one of them."""
    wrts = [d.wrt for d in found_in(Derivative, statement, *definitions)]
    if not any(isinstance(wrt, Var) and wrt.indices for wrt in wrts):
        return
    (whole,) = unfold_all([statement], definitions)
    loose = free(whole) - free(*facts) - size_symbols(whole)
    for wrt in (d.wrt for d in found_in(Derivative, whole) if isinstance(d.wrt, Var)):
        for k, index in enumerate(wrt.indices):
            if not isinstance(index, Var) or index.symbol not in loose:
                continue
            ranges = {
                (run.lower, run.upper) if isinstance(run, Sum) else (ONE, size_term(run.count))
                for run in walk(whole)
                if isinstance(run, (Sum, Stack)) and free(*run.children[1:-1]) <= free(whole)
                for member in found_in(Var, run.body)
                if member.symbol == wrt.symbol and member.indices[k] == run.index
            }
            if len(ranges) == 1 and INFINITY not in (ends := ranges.pop()):
                yield from (Relation("<=", ends[0], index), Relation("<=", index, ends[1]))


def dependences(ctx: Context, definitions: Sequence[Definition]) -> list[Definition]:
    """Make u an unknown function of x where the text says so, or where du/dx would be trivial."""
    defined = {definition.head.symbol: definition for definition in definitions}
    variables: dict[Var, dict[Term, None]] = defaultdict(dict)
    ctx.varied = [(ctx.current(body), ctx.current(wrt)) for body, wrt in ctx.varied]
    for body, wrt in ctx.varied:
        for var in (
            *_varying(ctx, body, root(wrt), defined),
            *_unread(ctx, body, root(wrt), defined),
        ):
            if var != root(wrt):
                variables[var][root(wrt)] = None
    origins = map(ctx.current, ctx.origins if ctx.scope.dependent else ())
    seen = [node for node in walk(*origins) if isinstance(node, Var)]
    for var in seen:
        if var.symbol not in defined and not var.indices:
            for name in ctx.scope.dependent.get(var.name, ()):
                variables[var][next((v for v in seen if v.name == name), Var(name))] = None
    _with_other_paths(ctx, defined, variables)
    found: dict[Symbol, Definition] = {}
    for var, wrts in variables.items():
        # L(a, w) with a = a(w) is taken as L(a): that is what a chain rule says.
        reach = {w: _reached(w, defined, variables) for w in wrts}
        direct = [w for w in wrts if not any(root(w).symbol in reach[o] for o in wrts if o != w)]
        if not direct or var.symbol in found or any(var.symbol in reach[w] for w in wrts):
            raise Unsupported(f"how {var.name} depends on the other symbols is not stated")
        found[var.symbol] = _unknown(
            var, list(dict.fromkeys(_whole(ctx, var, w, defined) for w in direct))
        )
        ctx.opaque.add(var.name)
        if len(direct) < len(wrts) and var.name not in ctx.scope.dependent:
            ctx.taken.append(
                f"{to_text(var)} as a function of {' and '.join(map(to_text, direct))} alone"
            )
    return list(found.values())


def _with_other_paths(
    ctx: Context, defined: dict[Symbol, Definition], variables: dict[Var, dict[Term, None]]
) -> None:
    """Where the text shows that f depends on v beside u, a chain to f runs through both."""
    shown = ctx.scope.usage.depends

    def below(name: str) -> set[str]:
        names = {name}
        while more := {other for each in names for other in shown.get(each, ())} - names:
            names |= more
        return names

    for var, end in ctx.varied:
        if not isinstance(var, Var) or var not in variables:
            continue
        wrts, end = variables[var], root(end)
        steps = [root(w).name for w in wrts if end.symbol in _reached(w, defined, variables)]
        stated = set(ctx.scope.dependent.get(var.name, ())) | shown.get(f"{var.name}()", set())
        siblings = {
            name
            for name in shown.get(var.name, ())
            if any(shown.get(name, set()) & shown.get(step, set()) for step in steps)
        }
        for name in sorted((stated | siblings) - {end.name}) if steps else ():
            is_apart = all(step not in below(name) and name not in below(step) for step in steps)
            if not is_apart or name in ctx.scope.definitions or name in ctx.scope.dependent:
                continue
            other = next((w for w in wrts if isinstance(w, Var) and w.name == name), Var(name))
            if not ctx.choose(f"{to_text(other)} does not depend on {to_text(end)}"):
                wrts[other], variables[other][end] = None, None


def differentiated(facts: Sequence[Prop], varying: Sequence[Definition]) -> list[Prop]:
    """An equation that ties a varying symbol to its variable holds all along, as x² + y² = 1."""
    found: list[Prop] = []
    for fact in facts:
        for each in varying:
            if isinstance(fact, Relation) and fact.sign == "=" and len(each.body.children) == 1:
                (wrt,) = each.body.children
                is_scalar = isinstance(wrt, Var) and wrt.is_scalar
                if is_scalar and free(each.head, wrt) <= free(fact):
                    found.append(fact.map(lambda side, wrt=wrt: Derivative(side, wrt)))  # type: ignore[misc]
    return found


def _unread(ctx: Context, body: Term, wrt: Var, defined: dict[Symbol, Definition]) -> list[Var]:
    """The symbols whose definition could not be read, but leads to the variable."""
    namings = ctx.scope.definitions

    def reaches(key: str) -> bool:
        names = names_in(namings[key].body, ctx.scope)
        while (
            more := {
                n
                for each in namings.values()
                if each.name in names
                for n in names_in(each.body, ctx.scope)
            }
            - names
        ):
            names |= more
        return wrt.name in names

    unread = {
        namings[key].name for key, read in ctx.definitions.items() if not read and reaches(key)
    }
    nodes = walk(body, *used_definitions([body], defined.values())) if unread else ()
    return [node for node in nodes if isinstance(node, Var) and node.name in unread]


def _whole(ctx: Context, var: Var, wrt: Term, defined: dict[Symbol, Definition]) -> Term:
    """What depends on z_i depends on all the z, unless it is the a_i of that very z_i."""
    if not (isinstance(wrt, Var) and wrt.is_scalar and wrt.indices):
        return wrt
    if wrt.indices == var.indices and not _are_layers(var, wrt):
        return wrt
    lower = wrt.indices[: len(wrt.indices) - wrt.raised]
    if len(lower) not in (1, 2) or not all(isinstance(index, Var) for index in lower):
        return wrt
    first = root(ctx.varied[0][1])
    is_next_layer = _are_layers(first, wrt) or _are_layers(var, wrt)
    # In ∂L/∂w_ij = ∂L/∂z_i ∂z_i/∂w_ij, the weight feeds the one unit that shares its index.
    if not (wrt.symbol in defined or is_next_layer) and set(lower) <= set(first.indices):
        return wrt
    sums = [node for node in walk(*ctx.origins) if isinstance(node, Sum) and node.lower == ONE]
    places = [Var(f"{name}°") for name in "ij"[: len(lower)]]
    whole: Term = replace(wrt, indices=(*places, *wrt.indices[len(lower) :]))
    for k in reversed(range(len(places))):
        own = [
            run.upper
            for run in sums
            for member in walk(run.body)
            if isinstance(member, Var)
            and member.symbol == wrt.symbol
            and member.indices[k] == run.index
        ]
        size = own[0].name if own and isinstance(own[0], Var) else ctx.any_size((wrt.symbol, k))
        whole = Stack(places[k], size, whole)
        whole = Transpose(whole) if k else whole
    return whole


def _are_layers(one: Var, other: Var) -> bool:
    """Whether they are z^{(l)} and z^{(l+1)}, where each unit feeds all of the next layer."""
    return one.name != other.name and len({v.name.partition("^{(")[0] for v in (one, other)}) == 1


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
    while isinstance(body, (Transpose, Part)):
        body = body.arg
    if wrt.symbol in reached or found_in(Prob, body):  # A law has its own parameters.
        return []
    laws = (f.chain for f in ctx.scope.facts if any(s.kind == "sim" for s in f.chain.signs))
    if found_in(Expect, body) and any(wrt.name in names_in(law, ctx.scope) for law in laws):
        return []
    stated = ctx.scope.dependent
    if not isinstance(body, Var) or body.symbol in defined:
        alone = {b for b, w in ctx.varied if root(w) == wrt and isinstance(b, Var)}
        known = any(symbol.name in stated and stated[symbol.name] for symbol in reached)
        related = wrt.symbol in defined and reached & _reached(wrt, defined, {})
        if known or related or free(*alone) & (reached - defined.keys()):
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
        and (var == body or var.name not in ctx.scope.usage.indices)
        and var.name not in ctx.scope.random
    ]  # fmt: skip
    if any(isinstance(node, Call) and node.symbol not in defined for node in walk(body)):
        ctx.dropped.append(f"how the function depends on {wrt.name}")
    return found


def _is_sibling(other: Term, body: Term, wrt: Var, ctx: Context) -> bool:
    """Whether the body is a constant term of a larger one, as in ∂(yᵀy − 2yᵀXw)/∂w."""
    return other != body and wrt.symbol in free(other) and free(body) <= free(other)
