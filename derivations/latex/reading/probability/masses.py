"""p(x | y), P(X > a) and f′_X(x): a probability or a density, as a term."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import starmap, zip_longest

from derivations import terms as t
from derivations.latex.errors import LatexError
from derivations.latex.parsing.source import to_source
from derivations.latex.reading.context import Context
from derivations.latex.reading.probability import measures
from derivations.latex.reading.probability.events import (
    calls_around,
    family_of,
    is_comparison,
    probabilities_around,
    read_events,
    read_value,
)
from derivations.latex.symbols import chance
from derivations.latex.symbols.chance import Written
from derivations.latex.syntax import (
    Chain,
    Letter,
    Listing,
    Number,
    Script,
    Syntax,
    walk,
)
from derivations.terms import Term
from derivations.terms.chance import (
    Event,
    Outcome,
    Prob,
    Variable,
    variable_of,
)


def read_probability(ctx: Context, call: Written) -> Term:
    ctx.measures.add(None)
    head = call.head
    is_primed = isinstance(head, Script) and head.primes and chance.names_variables(call)
    if is_primed and not call.events[1:] and not ctx.choose(f"{to_source(head)} is another law"):
        assert isinstance(head, Script)
        plain = read_probability(ctx, call._replace(head=replace(head, primes=0)))
        return _slope(plain, head.primes)
    items = call.events + call.conditions
    if all(is_comparison(ctx, item) for item in items) and _has_one_law(ctx, call):
        return _by_indicators(ctx, call)
    family, parameters = family_of(ctx, call)
    is_mass = call.letter.text in ("P", "Pr", "Prob")
    try:
        events, conditions = (read_events(ctx, some, is_mass) for some in call[1:3])
    except LatexError:
        return _opaque(ctx, call, family, parameters)
    if chance.names_variables(call) and not _is_drawn(ctx, call):
        names = [variable_of(read_value(ctx, node)) for node in chance.subscripts(call.head)]
        uses = map(ctx.mention, chance.subscripts(call.head))
        if any(use and use.key in ctx.scope.definitions for use in uses):
            ctx.unknown.add("the density of a function of other variables")
        renamed = list(
            starmap(_renamed, zip_longest(events + conditions, names[: len(events + conditions)]))
        )
        events, conditions = tuple(renamed[: len(events)]), tuple(renamed[len(events) :])
    return Prob(family, events, tuple(dict.fromkeys(conditions + parameters)), is_mass)


def _is_drawn(ctx: Context, call: Written) -> bool:
    """Whether the y_i of f_{y|x}(y_i | x_i) has a law under that very name."""
    draws = (fact.chain for fact in ctx.scope.facts if fact.chain.signs[0].kind == "sim")
    subjects = (chance.split(draw, draw.sides[0]) for draw in draws)
    return call.has_bar and any(each[1:3] == call[1:3] for each in subjects)


def _opaque(ctx: Context, call: Written, family: str, parameters: Sequence[Outcome]) -> Term:
    """A probability whose event is not understood is some function of all the symbols in it."""
    items = call.events + call.conditions
    sides = (" , ".join(map(to_source, some)) for some in call[1:3] if some)
    args = [term for item in items for term in _symbols(ctx, item)]
    ctx.unknown.add("this event")
    name = f"{{{family}[{' | '.join(sides)}]}}"
    return t.Call(name, (*dict.fromkeys(args), *(o.value for o in parameters)))


def _symbols(ctx: Context, node: Syntax) -> Iterator[Term]:
    """The symbols of a formula, and the indices that sums around it bind."""
    parts = list(walk(node))
    yield from (
        ctx.read(part) for part in parts if isinstance(part, Letter) and part in ctx.frame.bound
    )
    functions = {call.head for call in chance.calls_in(node)}
    scripts = [part for part in parts if isinstance(part, Script) and ctx.mention(part)]
    inner = {id(each) for part in scripts for each in walk(part) if each is not part}
    for part in parts:
        is_symbol = isinstance(part, Letter) or part in scripts
        if is_symbol and id(part) not in inner:
            use = ctx.mention(part)
            if part in functions and use and use.key in ctx.scope.definitions:
                raise LatexError("this event is not understood", node.span)
            if part not in functions:
                yield read_value(ctx, part)


def _slope(density: Term, order: int) -> Term:
    """The derivative f′_X(x)."""
    if not isinstance(density, Prob) or not density.left[0].value.is_scalar:
        raise t.Unsupported("this derivative of a density is not understood")
    u, (point,) = t.fresh(t.Var("u"), density), density.left
    slope: Term = replace(density, events=(replace(point, value=u),))
    for _ in range(order):
        slope = t.Derivative(slope, u)
    return t.At(slope, (t.Definition(u, point.value),))


def _renamed(event: Event, variable: Variable | None) -> Event:
    """The x_i of f_X(x_i) is a value of X."""
    is_single = isinstance(event, Outcome) and not event.variable.last
    return Outcome(variable, event.value) if variable and is_single else event  # type: ignore[union-attr]


def _has_one_law(ctx: Context, call: Written) -> bool:
    """Whether all means around may be under the law of this one, as P_θ and P_φ may not."""

    def law(each: Written) -> tuple[object, ...]:
        scripts = (each.head.sub, each.head.sup) if isinstance(each.head, Script) else (None, None)
        return chance.family_letter(each) or "p", each.letter.accents, *scripts

    others = [c for c in probabilities_around(ctx) if all(map(_is_chain, c.events))]
    means = [c for c in calls_around(ctx) if c.letter.text == "E"]
    return all(law(other) == law(call) for other in others + means * (law(call)[0] != "p"))


def _is_chain(node: Syntax) -> bool:
    return isinstance(node, Chain)


def _by_indicators(ctx: Context, call: Written) -> Term:
    """P(X > a) is the mean of an indicator."""
    from derivations.latex.reading.propositions import read_indicator

    sub = getattr(call.head, "sub", None)
    laws = measures.of_subscript(ctx, sub) if isinstance(sub, Chain) else None  # P_{x ∼ D}

    def mass(items: tuple[Syntax, ...]) -> Term:
        span, commas = items[0].span, (",",) * (len(items) - 1)
        indicator = read_indicator(ctx, Listing(span, items, commas))
        return measures.mean(ctx, laws, indicator) if laws else t.Expect(indicator)

    sides = [side for top in ctx.statement if isinstance(top, Chain) for side in top.sides]
    is_lone = not all(
        (isinstance(s, Number) and s.digits in "01") or chance.calls_in(s) for s in sides
    )
    if is_lone and not ctx.scope.random:
        ctx.unknown.add("a law that is not stated")
    ctx.measures.add(None if laws else sub)
    both = mass(call.events + call.conditions)
    return t.Div(both, mass(call.conditions)) if call.conditions else both
