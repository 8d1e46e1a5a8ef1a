"""The law that a subscript names: the q of E_q, the x ∼ p of E_{x ∼ p}, the p of KL(p ‖ q)."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from derivations import terms as t
from derivations.latex.parsing.lettering import base_of, is_mark
from derivations.latex.parsing.source import to_source
from derivations.latex.patterns import factors_of, items_of
from derivations.latex.reading.context import Context
from derivations.latex.reading.namesakes import with_namesakes
from derivations.latex.reading.probability import named
from derivations.latex.reading.probability.events import (
    calls_around,
    family_of,
    probabilities_around,
    read_events,
)
from derivations.latex.reading.probability.values import as_used, over, read_outcomes, with_entries
from derivations.latex.symbols import chance
from derivations.latex.symbols.chance import Written, is_greek
from derivations.latex.symbols.laws import law_named, written_law
from derivations.latex.symbols.priors import Usually
from derivations.latex.syntax import Bracket, Chain, Letter, Listing, Script, Sign, Syntax, Word
from derivations.terms import Term
from derivations.terms.chance import Outcome, Prob, found_in, outcome, replaced, rewritten

# The capitals that mostly name a random number: a variable, a return, a value, a loss.
_RANDOM = (*Usually.RANDOM.letters, "R", "G", "Q", "V", "U")


class Measure(NamedTuple):
    """A law, at the values of the variables that it averages over."""

    outcomes: tuple[Outcome, ...]
    law: Term

    def at(self, outcomes: Sequence[Outcome]) -> Term:
        law = self.law
        if isinstance(law, Prob):
            return replace(law, events=tuple(outcomes))
        for old, new in zip(self.outcomes, outcomes, strict=True):
            law = replaced(law, old.value, new.value)
        return law


def mean(ctx: Context, measures: Sequence[Measure], body: Term) -> Term:
    """The first of the measures is the outermost."""
    ctx.measures.add(None)
    for measure in reversed(measures):
        measure = Measure(tuple(map(ctx.current, measure.outcomes)), ctx.current(measure.law))
        body = ctx.current(body)
        outcomes = [as_used(each, body, is_mean=True) for each in measure.outcomes]
        for each in outcomes:
            body = with_namesakes(ctx, each, with_entries(each, body), measure.at(outcomes))
        body = _with_dependence(ctx, body, outcomes)
        body = over(outcomes, t.Mul((measure.at(outcomes), body)), "mean")
    return body


def _with_dependence(ctx: Context, body: Term, drawn: Sequence[Outcome]) -> Term:
    """The undefined R of E_τ[R] is a function of what is drawn, and is never pulled out."""
    values = [
        item
        for call in calls_around(ctx)
        for item in call.events + call.conditions
        if chance.may_be_probability(call)
    ]
    named = set(_letters(values)) | {o.variable.letter for o in drawn}
    free = t.free(body) - t.size_symbols(body) - t.integer_symbols(body)
    unknown = []
    for var in (v for v in found_in(t.Var, body) if v.symbol in free):
        use = next((use for use in ctx.used.values() if use.name == var.name), None)
        if use is None or use.key in ctx.scope.definitions or use.key in ctx.scope.shapes:
            continue
        text, is_alone = use.letter.text, var == body
        is_usual = text in _RANDOM or (use.letter.font == "cal" and text != "D")
        is_fixed = text in Usually.CONSTANT or text.startswith("\\") or text.lower() in named
        if (
            var.is_scalar
            and (is_usual or is_alone)
            and not is_fixed
            and var.name not in ctx.scope.dependent
        ):
            unknown.append(var)
    names = " and ".join(map(t.to_text, unknown))
    if not unknown or ctx.choose(
        f"{names} {'do' if unknown[1:] else 'does'} not depend on what is drawn"
    ):
        return body
    ctx.opaque.update(var.name for var in unknown)
    args = tuple(o.value for o in drawn)
    return rewritten(body, lambda n: t.Call(n.name, (*n.indices, *args)) if n in unknown else n)


def of_call(ctx: Context, call: Written, values: Sequence[Syntax] = ()) -> Measure:
    """q(z | x), or q(· | x) at some `values`."""
    if any(is_mark(item, r"\cdot") for item in call.events):
        others = [c.events for c in _calls_of(ctx, call.head) if not is_mark(c.events[0], r"\cdot")]
        call = call._replace(events=tuple(values or (others or [(_DUMMY,)])[0]))
    family, parameters = family_of(ctx, call)
    outcomes = tuple(read_outcomes(ctx, call.events))
    conditions = dict.fromkeys(read_events(ctx, call.conditions) + parameters)
    return Measure(outcomes, Prob(family, outcomes, tuple(conditions)))


_DUMMY = Letter(chance.NOWHERE, "x")


def _calls_of(ctx: Context, head: Syntax) -> list[Written]:
    """The calls of a family's letter; those with the very same scripts, if there are any."""
    letter = base_of(head)
    text = getattr(letter, "text", "").lower()
    calls = [
        c
        for c in calls_around(ctx)
        if c.letter.text.lower() == text and c.letter.accents == getattr(letter, "accents", ())
    ]
    calls = [call for call in calls if call.letter.font != "cal" or call.letter == letter]
    return [call for call in calls if call.head == head] or calls


def _letters(items: Sequence[Syntax]) -> list[str]:
    subjects = (item.sides[0] if isinstance(item, Chain) else item for item in items)
    return sorted(getattr(base_of(subject), "text", "").lower() for subject in subjects)


def of_family(ctx: Context, head: Syntax, values: Sequence[Syntax] = ()) -> Measure | None:
    """A bare q or p_θ, as the formula spells it elsewhere. None if its variables are unknown."""
    calls = [c for c in _calls_of(ctx, head) if not is_mark(c.events[0], r"\cdot")]
    if isinstance(head, Script) and isinstance(head.sub, Listing) and "|" in head.sub.separators:
        call = chance.split(head.base, head.sub)  # p_{y|x}
        return of_call(ctx, call._replace(events=tuple(values) or call.events))
    if not values and not calls:
        return None
    fitting = [call for call in calls if not values or _letters(call.events) == _letters(values)]
    if not values:
        fitting.sort(key=lambda call: -len(call.events))
    elif len({call.conditions for call in fitting}) > 1:
        fitting = [call for call in fitting if all(map(is_greek, call.conditions))][:1]
    conditions = fitting[0].conditions if fitting else ()
    if values and getattr(base_of(head), "text", "") in "pP" and not all(map(is_greek, conditions)):
        conditions = tuple(filter(is_greek, conditions))  # x ∼ p is not x ∼ p(x | z).
    if fitting and not isinstance(head, Script):
        head = fitting[0].head
    elif (
        isinstance(head, Script) and chance.subscripts(head) and fitting and fitting[0].head != head
    ):
        conditions = tuple(node for node in conditions if not is_greek(node))
    events = tuple(values) or fitting[0].events
    return of_call(ctx, Written(head, events, conditions, ("|",) * bool(conditions)))


def of_law(ctx: Context, node: Syntax, values: Sequence[Syntax] = ()) -> list[Measure] | None:
    """What stands after a ∼, or in a KL: named laws and calls side by side, or one bare family."""
    while isinstance(node, Bracket) and node.kind in ("", "(", "["):
        node = node.body
    use = ctx.mention(node)
    naming = use and ctx.scope.definitions.get(use.key)
    if naming and not naming.parameters and written_law(naming.body):  # p = N(μ, 1)
        node = naming.body
    if found := written_law(node):
        call = chance.calls_in(node)[0]
        points = values or (call.events if call.conditions else ())
        if len(points) > 1:
            return None
        outcomes = read_outcomes(ctx, points) if points else [_point(ctx, found[1][0])]
        law = named.density(ctx, found[0], outcomes[0].value, found[1])
        return [Measure((Outcome(outcomes[0].variable, law.point),), law)]
    factors = factors_of(node)
    if len(factors) == 1 and isinstance(base_of(node), (Letter, Word)):
        measure = of_family(ctx, node, values)
        return [measure] if measure else None
    heads, brackets = factors[::2], factors[1::2]
    if len(heads) != len(brackets) or not all(isinstance(b, Bracket) for b in brackets):
        return None
    if not all(isinstance(base_of(head), (Letter, Word)) for head in heads):
        return None
    calls = [chance.split(head, b.body) for head, b in zip(heads, brackets, strict=True)]  # type: ignore[union-attr]
    has_place = any(is_mark(item, r"\cdot") for item in calls[0].events)
    is_other = values and _letters(calls[0].events) != _letters(values)
    if len(calls) == 1 and is_other and not has_place:  # a ∼ π(s)
        calls = [Written(heads[0], tuple(values), calls[0].events + calls[0].conditions, ("|",))]
    measures = [of_call(ctx, call, values) for call in calls]
    # In p(y | x) p(x), the x is drawn first.
    drawn = [t.free(*(o.value for o in measure.outcomes)) for measure in measures]
    return sorted(measures, key=lambda m: sum(bool(d & t.free(m.law)) for d in drawn))


def _point(ctx: Context, first: Syntax) -> Outcome:
    """A variable for a law that names none. It has the shape of the first parameter."""
    means = (
        call.events[0] for call in calls_around(ctx) if law_named(call.head) and not call.conditions
    )
    shapes = [ctx.read(node).shape for node in (first, *means)]
    return outcome(t.Var(r"\xi", next((shape for shape in shapes if shape != t.SCALAR), t.SCALAR)))


def of_subscript(ctx: Context, sub: Syntax) -> list[Measure] | None:
    """The measures of `x ∼ p, y ∼ q`, of `q(z)`, of `q` and of `Z | x`; None for any other."""
    items = list(items_of(sub))
    if any(isinstance(item, Chain) and item.signs[0].kind == "sim" for item in items):
        return _of_draws(ctx, items)
    match sub:
        case Chain(sides=(value, region), signs=(Sign(kind="in"),)) if _is_variable(ctx, value):
            drawn = tuple(read_outcomes(ctx, [value]))
            return [Measure(drawn, Prob(f"U_{{{to_source(region)}}}", drawn))]
    call = chance.split(Letter(sub.span, "p"), sub)
    base = base_of(sub)
    if len(factors_of(sub)) > 1 and any(isinstance(f, Bracket) for f in factors_of(sub)):
        return of_law(ctx, sub)
    if isinstance(base, Letter) and base.text in chance.BARE_LAWS:
        return of_law(ctx, sub)
    events = [f for item in call.events for f in factors_of(_unbracketed(item))]
    events = [part for item in events for part in items_of(item)]
    if not all(_is_variable(ctx, item) for item in events):
        return None
    laws = [c for c in probabilities_around(ctx) if _letters(c.events) == _letters(events)]
    others = [law for law in laws if chance.family_letter(law) != "p"]
    if others and not call.conditions:  # E_z, beside a q(z)
        is_own = others != laws and not ctx.choose(f"E is under {to_source(others[0].head)}")
        if not is_own:
            measure = of_call(ctx, others[0])
            ctx.taken += {f"E as under {t.to_text(measure.law)}"} - set(ctx.taken)
            return [measure]
    return [of_call(ctx, call._replace(events=tuple(events)))]


def _unbracketed(node: Syntax) -> Syntax:
    return node.body if isinstance(node, Bracket) else node


def _is_variable(ctx: Context, node: Syntax) -> bool:
    """𝒟 is a sample, i a position and θ a parameter, unless a probability draws it."""
    base = base_of(node)
    if not isinstance(base, Letter) or base.font == "cal" or base.text in ("D", "S"):
        return False
    drawn = [
        letter
        for call in calls_around(ctx)
        if chance.may_be_probability(call)
        for letter in _letters(call.events)
    ]
    is_noise = base.text in (r"\epsilon", r"\varepsilon", r"\tau", r"\xi")
    is_other = base.text in ctx.scope.usage.indices or (is_greek(node) and not is_noise)
    return base.text.lower() in drawn or not is_other


def _of_draws(ctx: Context, items: list[Syntax]) -> list[Measure] | None:
    measures: list[Measure] = []
    pending: list[Syntax] = []
    for item in items:
        if not isinstance(item, Chain):
            pending.append(item)
            continue
        if [sign.kind for sign in item.signs] != ["sim"]:
            return None
        values = [*pending, *items_of(_unbracketed(item.sides[0]))]
        if (found := of_law(ctx, item.sides[1], values)) is None:
            return None
        measures, pending = measures + found, []
    return None if pending else measures
