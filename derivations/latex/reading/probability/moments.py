"""E, Var, Cov and Corr: bare, under a named law, or given something."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from derivations import terms as t
from derivations.latex.errors import LatexError
from derivations.latex.parsing.lettering import as_script, base_of
from derivations.latex.parsing.source import to_source
from derivations.latex.patterns import factors_of, items_of, limit_indices
from derivations.latex.reading.context import Context
from derivations.latex.reading.probability import measures
from derivations.latex.reading.probability.events import (
    around,
    calls_around,
    is_probability,
    probabilities_around,
    read_events,
)
from derivations.latex.reading.probability.information import divergence_sides
from derivations.latex.reading.probability.masses import read_probability
from derivations.latex.reading.probability.measures import Measure
from derivations.latex.symbols import chance
from derivations.latex.symbols.chance import Written, is_capital, is_greek
from derivations.latex.symbols.operators import big_operator
from derivations.latex.syntax import Bracket, Chain, Letter, Product, Script, Syntax, walk
from derivations.terms import Term
from derivations.terms.chance import Compound, Given

Mean = Callable[[Term], Term]


def _covariance(mean: Mean, first: Term, second: Term | None = None) -> Term:
    left, right = (t.sub(term, mean(term)) for term in (first, second or first))
    return mean(t.Mul((left, right if right.is_scalar else t.Transpose(right))))


def _correlation(mean: Mean, first: Term, second: Term) -> Term:
    spreads = (t.call("sqrt", _covariance(mean, term)) for term in (first, second))
    return t.Div(_covariance(mean, first, second), t.mul(*spreads))


# Spelling: how to build it from a mean, and the least and the most arguments that it takes.
_ROWS: dict[str, tuple[Callable[..., Term], int, int]] = {
    "E": (lambda mean, term: mean(term), 1, 1),
    "Var var V": (_covariance, 1, 1),
    "Cov cov": (_covariance, 1, 2),
    "Corr corr": (_correlation, 2, 2),
}
MOMENTS = {spelling: row for spellings, row in _ROWS.items() for spelling in spellings.split()}


def read_moment(ctx: Context, name: str, head: Script, inside: Syntax) -> Term:
    build, least, most = MOMENTS[name]
    call = chance.split(head, inside)
    if not least <= len(call.events) <= most:
        raise LatexError(f"{name} does not take these arguments", inside.span)
    match call.events:
        case (Script(base=Letter(text="1" | "I"), sub=Letter() as event, sup=None),) if (
            name == "E" and is_capital(event)
        ):
            return read_probability(
                ctx, call._replace(head=Letter(head.span, "P"), events=(event,))
            )
    if name == "E" and (by_terms := _term_by_term(ctx, head, inside)):
        return ctx.read(by_terms)
    arguments = [ctx.read(item) for item in call.events]
    mean = _mean(ctx, head.sub, call)
    return build(mean, *map(ctx.current, arguments))


def read_average(ctx: Context, body: Syntax, measure: Syntax | None) -> Term:
    """⟨x⟩ and ⟨x⟩_{q(x)}, as physicists write an expectation."""
    if measure is not None and any(map(chance.may_be_probability, chance.calls_in(measure))):
        return read_moment(ctx, "E", Script(body.span, Letter(body.span, "E", "bb"), measure), body)
    ctx.measures.add(measure)
    return t.Expect(ctx.read(body))


def _term_by_term(ctx: Context, head: Script, inside: Syntax) -> Syntax | None:
    """E_{x_i ∼ p}[c Σ_i f(x_i)] draws every x_i, and so is c Σ_i E_{x_i ∼ p}[f(x_i)]."""
    if not isinstance(head.sub, Chain):
        return None
    while isinstance(inside, Bracket) and not inside.kind:
        inside = inside.body
    drawn, factors = set(walk(head.sub.sides[0])), factors_of(inside)
    places = {part.sub for part in drawn if isinstance(part, Script)} - ctx.frame.bound.keys()
    for at, sign in enumerate(factors[:-1]):
        if big_operator(sign) == r"\sum" and places & {*limit_indices(as_script(sign).sub)[:1]}:
            body = Bracket(inside.span, "[", Product(inside.span, tuple(factors[at + 1 :])))
            return Product(inside.span, (*factors[: at + 1], replace(head, sup=None), body))
        letters = (part.text for part in walk(sign) if isinstance(part, Letter))
        if big_operator(sign) or not all(text in ctx.scope.usage.numbers for text in letters):
            break
    return None


def _mean(ctx: Context, sub: Syntax | None, call: Written) -> Mean:
    if call.conditions:
        ctx.measures.add(None)
        law = sub.sides[-1] if isinstance(sub, Chain) else sub
        is_family = law is not None and getattr(base_of(law), "text", "") in ("q", "Q", r"\pi")
        conditions = read_events(ctx, call.conditions, is_mass=True)
        if not any(isinstance(event, Compound) for event in conditions):
            conditions = read_events(ctx, call.conditions)
        family = to_source(law) if law and is_family else "p"
        if law is not None and not is_family and not is_capital(law):
            ctx.unknown.add("this subscript of a conditional expectation")
            family = f"p_{{{to_source(law)}}}"
        return lambda term: Given(term, tuple(map(ctx.current, conditions)), family)
    found = measures.of_subscript(ctx, sub) if sub else None
    found = found or _implied(ctx, sub, call)
    if found:
        return partial(measures.mean, ctx, found)
    ctx.measures.add(sub)
    return t.Expect


def _implied(ctx: Context, sub: Syntax | None, mean: Written) -> list[Measure] | None:
    """The law of an E that names none, where probabilities stand under one.

    It is the law that the formula averages under elsewhere, or its q, or else its p.
    """
    naming = ctx.scope.definitions.get(ctx.frame.owner)
    own_calls = chance.calls_in(naming.body) if naming and naming.parameters else None
    inside = [
        inner
        for call in own_calls or calls_around(ctx)
        if call.letter.text in MOMENTS and getattr(call.head, "sub", None) == sub
        for item in call.events
        for inner in chance.calls_in(item)
        if is_probability(ctx, inner)
    ] or (probabilities_around(ctx) if _has_no_brackets(ctx, mean) else [])
    if not inside:
        return None
    found = _named_elsewhere(ctx) if sub is None else None
    if not found:
        own = [call for call in inside if chance.family_letter(call) == "q"] or inside
        given = [item for call in own for item in call.conditions]
        drawn = [item for call in own for item in call.events]
        if own == inside and chance.family_letter(own[0]) != "q":
            drawn += [item for item in given if not is_greek(item)]
        drawn = list(dict.fromkeys(drawn))
        if len(drawn) > 1 and not all(map(is_capital, drawn)):
            ctx.unknown.add("an expectation whose law is not named")
        fixed = tuple(item for item in own[0].conditions if item not in drawn)
        if sub is not None and is_greek(sub) and fixed:
            fixed = tuple(sub if base_of(item) == base_of(sub) else item for item in fixed)
        found = [
            measures.of_call(ctx, Written(own[0].head, tuple(drawn), fixed, own[0].separators))
        ]
    words = f"E as under {' '.join(t.to_text(measure.law) for measure in found)}"
    ctx.taken += [words] * (words not in ctx.taken)
    return found


def _has_no_brackets(ctx: Context, mean: Written) -> bool:
    """Whether it is an E of the formula itself, and not of a fact, written without brackets."""
    leaves = [node for node in walk(mean.events[0]) if isinstance(node, Letter)]
    is_own = any(node is leaf for top in around(ctx) for node in walk(top) for leaf in leaves[:1])
    return is_own and not any(call.letter.text in MOMENTS for call in calls_around(ctx))


def _named_elsewhere(ctx: Context) -> list[Measure] | None:
    for call in calls_around(ctx):
        if sides := divergence_sides(call):
            return measures.of_law(ctx, sides[0])
    for node in (part for top in around(ctx) for part in walk(top)):
        match node:
            case Script(base=Letter(text="E"), sub=sub) if sub is not None:
                if any(isinstance(item, Chain) or chance.calls_in(item) for item in items_of(sub)):
                    return measures.of_subscript(ctx, sub)
    return None
