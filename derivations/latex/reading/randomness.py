"""Which symbols of a claim are random, and what the text has said its probabilities are.

What may be random is taken to be, so that it is never pulled out of an expectation.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from derivations import terms as t
from derivations.latex.parsing.lettering import as_script, base_of
from derivations.latex.parsing.source import to_source
from derivations.latex.patterns import factors_of
from derivations.latex.reading.context import Context
from derivations.latex.reading.facts import free_indices
from derivations.latex.reading.probability.events import (
    SAMPLE,
    is_probability,
    probabilities_around,
)
from derivations.latex.reading.probability.measures import of_law
from derivations.latex.symbols.chance import calls_in, is_greek, subscripts
from derivations.latex.symbols.laws import written_law
from derivations.latex.symbols.names import Mention
from derivations.latex.symbols.priors import Usually
from derivations.latex.symbols.usage import stem
from derivations.latex.symbols.uses import names_in
from derivations.latex.syntax import walk as walk_syntax
from derivations.terms import Definition, Node, Prop, Symbol, Unsupported, Var, free
from derivations.terms.chance import (
    Follows,
    Given,
    Independent,
    Prob,
    found_in,
    plain_name,
    rewritten,
)
from derivations.terms.optima import Optimum

_NOISE = r"\epsilon", r"\varepsilon", r"\xi"


def stated_probabilities(ctx: Context, statement: Prop) -> Iterator[Prop]:
    """The definitions of probabilities, as facts. One that cannot be read is dropped."""
    if not found_in(Prob, statement, *filter(None, ctx.definitions.values())):
        return
    yield from _free_of_parameters(ctx, found_in(Prob, statement))
    for naming in list(ctx.scope.definitions.values()):
        calls = calls_in(naming.left)
        if not (calls and is_probability(ctx, calls[0])):
            continue
        try:
            is_law = written_law(naming.body) and not calls_in(naming.body)[0].conditions
            laws = of_law(ctx, naming.body, calls[0].events) if is_law else None
            body = laws[0].law if laws else ctx.read(naming.body)
            fact: Prop = t.equation(ctx.read(naming.left), body)
        except t.DerivationsError:
            ctx.dropped.append(to_source(naming.left))
            continue
        for index in reversed(free_indices(fact)):
            fact = t.ForAll(index, fact) if index.name in ctx.scope.usage.indices else fact
        yield fact


def _free_of_parameters(ctx: Context, probs: list[Prob]) -> Iterator[Prop]:
    """Beside p_θ(x | z), the p(z) without a θ is a factor of the model that does not depend on it.

    A p(x) beside p_θ(x) is another law, and a θ after a bar may be random: neither is meant.
    """
    written = [
        node
        for call in probabilities_around(ctx)
        for node in (*subscripts(call.head), *call.conditions[: 0 if call.has_bar else None])
    ]
    letters = {getattr(base_of(node), "text", "") for node in written if is_greek(node)}
    letters -= {o.variable.letter for prob in probs for o in prob.left}
    for plain in probs:
        kin = [prob for prob in probs if prob.family == plain.family]
        left, given = ({o.variable.name for o in side} for side in (plain.left, plain.right))
        for letter in sorted(letters - {o.variable.letter for o in plain.right}):
            with_it = [(p, o.variable) for p in kin for o in p.right if o.variable.letter == letter]
            is_parent = any(left <= {o.variable.name for o in p.right} for p, _ in with_it)
            is_rival = any(
                {o.variable.name for o in p.outcomes if o.variable.letter != letter} == left | given
                for p, _ in with_it
            )
            if is_parent and not is_rival:
                sides = (tuple(o.variable for o in side) for side in (plain.left, plain.right))
                own, known = sides
                ctx.taken.append(f"{t.to_text(plain)} as free of {t.to_text(Var(letter))}")
                yield Independent(own, (with_it[0][1],), known, plain.family)


def randomness(
    ctx: Context, nodes: Sequence[Node], definitions: Sequence[Definition]
) -> list[Prop]:
    """The facts that say which symbols are random. The statement is the first of the `nodes`."""
    if not ctx.measures:
        return []
    if len(ctx.measures - {None}) > 1:
        raise Unsupported("expectations under different distributions are not understood")
    unfolded = t.unfold_all(nodes, definitions)
    means = [node for node in t.walk(*unfolded) if isinstance(node, (t.Expect, Given))]
    if not means:
        return []
    _check_parameters(ctx, unfolded[0])
    scope, symbols = ctx.scope, free(*means) - t.size_symbols(*unfolded)
    variables = {var.symbol: var for var in found_in(Var, *means) if var.symbol in symbols}
    given = _given_by_head(ctx)
    variables = {s: var for s, var in variables.items() if s.name not in given}
    stated = {s for s in variables if s.name in scope.random} | _stated(unfolded) | {SAMPLE.symbol}
    uses = {use.name: use for use in ctx.used.values()} | {
        u.primed.name: u for u in ctx.used.values()
    }
    guesses = [
        symbol
        for symbol in variables
        if symbol not in stated and symbol.name in uses and symbol not in _fixed(unfolded)
        and scope.dependent.get(symbol.name) != () and symbol.name not in scope.usage.indices
    ]  # fmt: skip
    outside = _outside(unfolded[0])
    # E(μ) = μ averages a constant.
    averaged = {
        s
        for s in guesses
        if stem(uses[s.name].letter) in scope.usage.averaged
        and not (s in outside and _is_parameter(uses[s.name]))
    }
    random = (stated & symbols) | averaged
    has_capitals = any(
        s.name in Usually.RANDOM and s.shape == t.SCALAR for s in (*random, *guesses)
    )
    is_typed = any(fact.text for fact in scope.facts) or any(
        d.is_typed for d in scope.shapes.values()
    )

    has_noise = any(uses[s.name].letter.text in _NOISE for s in stated & symbols if s.name in uses)
    compared = _thresholds(means)

    def may_be_random(symbol: Symbol) -> bool:
        use = uses[symbol.name]
        declared = scope.shapes.get(use.key)
        is_weight = has_noise and use.letter.text in Usually.WEIGHT and not use.letter.accents
        if stated & symbols and (is_weight or 1 not in symbol.shape):  # the X and β of Xβ + ε
            ctx.taken.append(f"{t.to_text(Var(symbol.name))} as not random")
            return False
        if (
            random
            and declared
            and (declared.is_typed or (symbol in outside and declared.sizes[1:]))
        ):
            return False
        if has_capitals and symbol in compared and not use.is_capital and not use.letter.accents:
            return False
        if symbol in outside or (random and is_typed):
            return _is_usually_random(use, symbol, has_capitals or SAMPLE.symbol in symbols)
        return not (random and _is_parameter(use))

    doubtful = [s for s in guesses if s not in averaged and may_be_random(s)]
    if pulled := [s for s in doubtful if s in outside]:
        names = " and ".join(t.to_text(Var(symbol.name)) for symbol in pulled)
        if ctx.choose(f"{names} {'are' if pulled[1:] else 'is'} not random"):
            doubtful = [symbol for symbol in doubtful if symbol not in pulled]
    inside = [symbol for symbol in doubtful if symbol not in outside]
    if random and inside and ctx.choose("only what is averaged alone is random"):
        kept = [s for s in inside if uses[s.name].is_capital and s.shape == t.SCALAR]
        doubtful = [symbol for symbol in doubtful if symbol in outside or symbol in kept]
    random |= set(doubtful)
    if any(not free(mean) & random for mean in found_in(t.Expect, unfolded[0])):
        ctx.dropped.append("what is random")
    return [t.Is(_generic(var), "random") for symbol, var in variables.items() if symbol in random]


def _given_by_head(ctx: Context) -> set[str]:
    """The y of a chain that opens with E_{p(x | y)}, and goes on with a bare E."""
    head = as_script(factors_of(ctx.head)[0]) if ctx.head else None
    if not (head and head.sub and getattr(head.base, "text", "") == "E") or ctx.measures != {None}:
        return set()
    if any(node == ctx.head for top in ctx.statement for node in walk_syntax(top)):
        return set()
    laws = calls_in(head.sub)
    drawn, given = (
        {name for items in side for item in items for name in names_in(item, ctx.scope)}
        for side in ([law.events for law in laws], [law.conditions for law in laws])
    )
    return given - drawn


def _thresholds(means: Sequence[Node]) -> frozenset[Symbol]:
    """The x of P(X ≤ x): what some means have only on a side of a comparison that has no X."""

    def without(node: Node) -> Node:
        if not isinstance(node, t.Relation):
            return node
        is_random = [any(s.name in Usually.RANDOM for s in free(side)) for side in node.children]
        kept = node.children[is_random[1]]
        return t.equation(kept, kept) if sum(is_random) == 1 else node  # type: ignore[arg-type]

    if not found_in(t.Relation, *means):
        return frozenset()
    return free(*means) - free(*(rewritten(mean, without) for mean in means))


def _check_parameters(ctx: Context, statement: Node) -> None:
    """An E_θ whose variables are not known depends on θ in a way that is not known either."""
    shown = {to_source(node) for sub in ctx.measures - {None} for node in walk_syntax(sub)}  # type: ignore[arg-type]
    for derivative in found_in(t.Derivative, statement):
        name = t.root(derivative.wrt).name
        if found_in(t.Expect, derivative) and plain_name(name) in set(map(plain_name, shown)):
            raise Unsupported(f"how the law depends on {t.to_text(Var(name))} is not stated")


def _stated(nodes: Sequence[Node]) -> set[Symbol]:
    said = [f.term for f in found_in(t.Is, *nodes) if f.property in ("random", "independent")]
    said += [fact.term for fact in found_in(Follows, *nodes)]
    return {var.symbol for var in said if isinstance(var, Var)}


def _fixed(nodes: Sequence[Node]) -> frozenset[Symbol]:
    """Parameters of laws, values in conditions, means, and what a derivative or optimum varies."""
    laws = (part for fact in found_in(Follows, *nodes) for part in fact.law.children)
    known = (o.value for mean in found_in(Given, *nodes) for o in mean.known)
    values = (v for v in known if not isinstance(v, Var) or not v.name.rstrip("}")[-1:].isupper())
    varied = (t.root(d.wrt) for d in found_in(t.Derivative, *nodes) if found_in(t.Expect, d))
    equations = (r for r in nodes[1:] if isinstance(r, t.Relation) and r.sign == "=")
    means = (
        r.right for r in equations if isinstance(r.left, t.Expect) and isinstance(r.right, Var)
    )
    return free(
        *laws, *values, *varied, *means, *(each.index for each in found_in(Optimum, *nodes))
    )


def _is_parameter(use: Mention) -> bool:
    return use.letter.text in Usually.CONSTANT and not use.letter.accents


def _is_usually_random(use: Mention, symbol: Symbol, has_capitals: bool) -> bool:
    """Where capitals are random, a small letter is a value."""
    text = use.letter.text
    if text in _NOISE or text in Usually.RANDOM or {"hat", "bar"} & set(use.letter.accents):
        return True
    if use.is_capital:
        is_number = text in Usually.CAPITAL_NUMBER or text in "AB" or text.startswith("\\")
        return symbol.shape == t.SCALAR and not is_number
    return text in "xyz" and not has_capitals


def _generic(var: Var) -> Var:
    indices: list[Var] = []
    for _ in var.indices:
        indices.append(t.fresh(Var("i"), *indices))
    return replace(var, indices=tuple(indices))


def _outside(node: Node) -> set[Symbol]:
    """The symbols that occur outside every expectation."""
    found: set[Symbol] = set()
    pending, seen = [node], set()
    while pending:
        top = pending.pop()
        if top not in seen and not isinstance(top, (t.Expect, Given)):
            seen.add(top)
            found.update([top.symbol] if isinstance(top, Var) else [])
            pending += top.children
    return found
