"""Which brackets of a statement hold a probability, and the events in them: x_{1:T}, A ∪ B."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Literal

from derivations import terms as t
from derivations.latex.errors import LatexError
from derivations.latex.parsing.lettering import base_of, is_mark
from derivations.latex.parsing.source import to_source
from derivations.latex.patterns import factors_of, is_letter
from derivations.latex.reading.context import Context
from derivations.latex.reading.shapes import read_index
from derivations.latex.symbols import chance
from derivations.latex.symbols.chance import Written, is_capital, is_greek
from derivations.latex.symbols.operators import bracket_at
from derivations.latex.symbols.priors import Usually
from derivations.latex.syntax import (
    Bracket,
    Chain,
    Command,
    Empty,
    Letter,
    Listing,
    Number,
    Product,
    Script,
    Sign,
    Syntax,
    Text,
    Word,
    walk,
)
from derivations.terms import Term
from derivations.terms.chance import (
    Compound,
    Event,
    Outcome,
    Variable,
    member,
    outcome,
    variable_of,
)

# An estimator f̂ is a function of the sample too.
SAMPLE = t.Var(r"\mathcal{D}")
ONE_HOT = Text(chance.NOWHERE, "one-hot")
_UNIONS, _DIFFERENCES = (r"\cup", r"\vee", r"\lor"), (r"\setminus", r"\backslash")


def around(ctx: Context) -> tuple[Syntax, ...]:
    """The statement, and the head of its chain."""
    return (*ctx.statement, *filter(None, [ctx.head]))


def calls_around(ctx: Context) -> list[Written]:
    return [call for node in around(ctx) for call in chance.calls_in(node)]


def probabilities_around(ctx: Context) -> list[Written]:
    return [call for call in calls_around(ctx) if is_probability(ctx, call)]


def is_probability(ctx: Context, call: Written) -> bool:
    """A p(x) that the text defines is that function, unless something is averaged under it."""
    is_law = any(laws and call.letter in laws for laws in map(chance.laws_in, around(ctx)))
    if (
        is_law
        and call.letter.text != "N"
        and all(isinstance(base_of(e), Letter) for e in call.events)
    ):
        return True
    if not chance.may_be_probability(call):
        return False
    if call.letter in ctx.frame.bound and not call.has_bar:
        return False
    if chance.is_surely_probability(call):
        return True
    use = ctx.mention(call.head)
    others = (other for other in calls_around(ctx) if other.letter == call.letter)
    has_sure_kin = any(map(chance.is_surely_probability, others))
    naming = use and ctx.scope.definitions.get(use.key)
    if naming and not naming.parameters and has_sure_kin and call.letter.text in Usually.DENSITY:
        return isinstance(base_of(call.events[0]), Letter)  # p = 0.5 says nothing of p(H).
    if use is None or naming or use.key in ctx.scope.shapes:
        return False
    if call.letter.text == r"\pi":
        return any(chance.is_surely_probability(other) for other in calls_around(ctx))
    if call.letter.text == "f" and not any(chance.is_likelihood(node) for node in around(ctx)):
        return False
    if has_sure_kin:
        return True
    if any(key.startswith(f"{{{use.name}}}_") and "|" not in key for key in ctx.scope.definitions):
        return False
    typed = (fact.chain for fact in ctx.scope.facts if fact.text)
    is_drawn = any(getattr(base_of(e), "text", "") in ctx.scope.random for e in call.events)
    return is_drawn or any(chance.speaks_of_chance(node) for node in (*around(ctx), *typed))


def is_probability_at(ctx: Context, run: Product, at: int) -> bool:
    bracket = bracket_at(run, at + 1, "(", "[", "{")
    if bracket is None or not isinstance(base_of(run.factors[at]), (Letter, Word)):
        return False
    return is_probability(ctx, chance.split(run.factors[at], bracket.body))


def family_of(ctx: Context, call: Written) -> tuple[str, tuple[Outcome, ...]]:
    """The family, and the parameters that the head shows: the θ of p_θ, and the t of p_t."""
    letter, named = call.letter, chance.subscripts(call.head)
    name = chance.family_letter(call) or to_source(letter)
    for accent in letter.accents:
        name = rf"\{accent}{{{name}}}"
    head = call.head
    if isinstance(head, Script):
        name += "'" * head.primes
        if head.sup is not None and not isinstance(head.sup, Number):
            if isinstance(head.sup, Bracket) and not isinstance(head.sup.body, Word):
                return name, (Outcome(Variable("step"), read_index(ctx, head.sup.body)),)
            name += f"^{{{to_source(head.sup)}}}"
    if not named or chance.names_variables(call):
        return name, ()
    if all(is_greek(node) or is_letter(base_of(node), "w") for node in named):
        return name, tuple(outcome(read_value(ctx, node)) for node in named)
    use = ctx.mention(head)
    if use and len(use.lower) == 1 and use.name == to_source(letter):
        return name + "_{*}", (Outcome(Variable("step"), read_index(ctx, use.lower[0])),)
    assert isinstance(head, Script) and head.sub is not None
    if any(node in ctx.frame.bound for node in named):
        raise LatexError("the subscript of this probability is not understood", head.sub.span)
    return f"{name}_{{{to_source(head.sub)}}}", ()


def ratio_end(ctx: Context, run: Product, start: int) -> int | None:
    """The end of p(x | z) p(z) / q(z), all of which a logarithm before it is likely to take."""
    end, slashes = start, 0
    while end < len(run.factors) and is_probability_at(ctx, run, end):
        end += 2
        if end + 1 < len(run.factors) and is_mark(run.factors[end], "/") and not slashes:
            slashes = is_probability_at(ctx, run, end + 1)
            end += slashes
        elif slashes:
            break
    return end if slashes else None


def _is_event_letter(node: Syntax) -> bool:
    return is_capital(node) and getattr(base_of(node), "text", "") < "T"


def is_comparison(ctx: Context, item: Syntax) -> bool:
    if not isinstance(item, Chain):
        return False
    if any(is_mark(part, *chance.SET_SIGNS) for side in item.sides for part in factors_of(side)):
        return False
    kinds = [sign.kind for sign in item.signs]
    return kinds not in (["="], ["!="]) or not _is_symbol(ctx, item.sides[0])


def _is_symbol(ctx: Context, node: Syntax) -> bool:
    use = ctx.mention(node)
    return use is not None and use.power is None


def read_value(ctx: Context, node: Syntax) -> Term:
    """A symbol in the brackets of a probability, where x′ is never a derivative or a transpose."""
    use = ctx.mention(node)
    if node not in ctx.frame.bound and use and use.primes and use.power is None:
        from derivations.latex.reading.symbols import read_symbol

        return read_symbol(ctx, use.primed)
    if use and use.power is not None and not use.indices and not isinstance(use.power, Number):
        return (
            t.Var(to_source(node), ctx.read(base_of(node)).shape)
            if _is_tag(ctx, use.power)
            else ctx.read(node)
        )
    term = ctx.read(node)
    return t.Var(to_source(node)) if isinstance(term, t.Const) else term


def _is_tag(ctx: Context, power: Syntax) -> bool:
    """θ^t counts steps."""
    return isinstance(power, Letter) and power not in ctx.frame.bound


def read_events(ctx: Context, items: Sequence[Syntax], is_mass: bool = False) -> tuple[Event, ...]:
    found: list[Event] = []
    for first, last in _with_dots(items):
        event = _range(ctx, first, last) or _event(ctx, first, is_mass)
        is_both = isinstance(event, Compound) and event.kind == "and"
        found += event.events if is_both and isinstance(event, Compound) else [event]
    return tuple(found)


def _with_dots(items: Sequence[Syntax]) -> Iterator[tuple[Syntax, Syntax | None]]:
    """Each item, or the two ends of x_1, x_2, …, x_n."""
    rest = list(items)
    while rest:
        dots = next((k for k, item in enumerate(rest[:3]) if is_mark(item, r"\dots")), None)
        if dots and dots + 1 < len(rest) and len({base_of(n) for n in rest[:dots]}) == 1:
            yield rest[0], rest[dots + 1]
            del rest[: dots + 2]
        else:
            yield rest.pop(0), None


def _range(ctx: Context, first: Syntax, last: Syntax | None) -> Outcome | None:
    """x_{1:T}, x_{<t} and x_1, …, x_n."""
    place = "sub" if getattr(first, "sub", None) else "sup"
    script = _unbracketed(getattr(first, place, None))
    if last is not None:
        other = _unbracketed(getattr(last, place, None))
        if script is None or other is None or base_of(first) != base_of(last):
            raise LatexError("what the dots stand for is not clear", first.span)
        ends = (
            (other, script)
            if isinstance(other, Number) and not isinstance(script, Number)
            else (script, other)
        )
        lower, upper = (read_index(ctx, end) for end in ends)
    elif isinstance(script, Listing) and script.separators == (":",):
        lower, upper = (read_index(ctx, end) for end in script.items)
    elif (
        isinstance(script, Chain)
        and isinstance(script.sides[0], Empty)
        and "<" in script.signs[0].kind
    ):
        lower, upper = t.ONE, read_index(ctx, script.sides[1])
        upper = t.sub(upper, t.ONE) if script.signs[0].kind == "<" else upper
    else:
        return None
    assert isinstance(first, Script)
    index: Syntax = Letter(first.span, "i")
    general = (
        replace(first, sub=index)
        if place == "sub"
        else replace(first, sup=Bracket(first.span, "(", index))
    )
    one = member(outcome(ctx.read(general)), lower)
    if len(variable_of(one.value).indices) != 1:
        raise LatexError("this range is not understood", first.span)
    return replace(one, variable=replace(one.variable, last=upper))


def _unbracketed(node: Syntax | None) -> Syntax | None:
    return node.body if isinstance(node, Bracket) and node.kind == "(" else node


def _event(ctx: Context, node: Syntax, is_mass: bool) -> Event:
    match node:
        case Chain(sides=(Script() as entry, Number(digits="1")), signs=(Sign(kind="="),)) if (
            hot := _one_hot(ctx, entry)
        ):
            return hot
        case Chain(sides=(subject, value), signs=(sign,)) if not is_comparison(ctx, node):
            equal = Outcome(variable_of(read_value(ctx, subject)), read_value(ctx, value))
            return equal if sign.kind == "=" else Compound("not", (equal,))
        case Chain(sides=(first, Product(factors=middle), last), signs=(one, other)) if (
            len(middle) == 3
            and is_mark(middle[1], *chance.SET_SIGNS)
            and not is_mark(middle[1], r"\neg", *_DIFFERENCES)
        ):  # X = x ∩ Y = y
            parts = ((first, middle[0], one), (middle[2], last, other))
            both = (replace(node, sides=(a, b), signs=(sign,)) for a, b, sign in parts)
            kind: Literal["or", "and"] = "or" if is_mark(middle[1], *_UNIONS) else "and"
            return Compound(kind, tuple(_event(ctx, part, is_mass) for part in both))
        case Chain() | Listing() | Bracket(kind="{"):
            raise LatexError("this event is not understood", node.span)
        case Product(factors=factors) if any(is_mark(f, *chance.SET_SIGNS) for f in factors) or (
            is_mass and all(map(_is_event_letter, factors))
        ):
            return _combined(ctx, factors)
    if is_mass:
        match node:
            case Bracket(kind="(" | "", body=body):
                return _event(ctx, body, is_mass)
            case Script(base=base, sup=sup, primes=primes) if _is_complement(sup) or (
                primes == 1 and _is_event_letter(base)
            ):
                inner = replace(node, sup=None, primes=0) if node.sub else base
                return Compound("not", (_event(ctx, inner, is_mass),))
            case Command(name=r"\bar", arguments=(body,)):
                return Compound("not", (_event(ctx, body, is_mass),))
            case Letter(accents=("bar",)) if _is_event_letter(node):
                return Compound("not", (_event(ctx, replace(node, accents=()), is_mass),))
            case Letter(text=r"\Omega" | "S") | Word():
                ctx.unknown.add("an event that is only named")
    if isinstance(node, Word):
        return outcome(t.Var(to_source(node)))
    use = ctx.mention(node) if node in ctx.frame.bound else None
    if use and use.lower and use.name in ctx.scope.random:  # the K_j of a sum from K_j = 0
        places = tuple(read_index(ctx, index) for index in use.lower)
        return Outcome(Variable(use.name, places), ctx.read(node))
    return outcome(read_value(ctx, node))


def _one_hot(ctx: Context, entry: Script) -> Outcome | None:
    """z_k = 1 says that a one-hot z is the k-th of its values, where z only names outcomes."""
    use, text = ctx.mention(entry), getattr(entry.base, "text", "")
    said = (fact.chain.sides for fact in ctx.scope.facts if fact.chain.signs[0].kind == "is")
    hot = (getattr(base_of(x), "text", "") for x, words in said if words == ONE_HOT)
    if not (use and use.lower and text in hot):
        return None
    items = (item for call in probabilities_around(ctx) for item in call.events + call.conditions)
    subjects = [item.sides[0] if isinstance(item, Chain) else item for item in items]
    named = {id(base_of(subject)) for subject in subjects}
    letters = (n for top in ctx.statement for n in walk(top) if getattr(n, "text", "") == text)
    if not all(id(letter) in named for letter in letters):
        return None
    *places, place = (read_index(ctx, index) for index in (*use.raised, *use.lower))
    return Outcome(Variable(use.name, tuple(places)), place)


def _is_complement(sup: Syntax | None) -> bool:
    return is_letter(sup, "c", "C")


def _combined(ctx: Context, factors: Sequence[Syntax]) -> Event:
    """∩ binds more tightly than ∪."""
    unions: list[Event] = []
    for is_sign, run in groupby(factors, key=lambda factor: is_mark(factor, *_UNIONS)):
        parts: list[Event] = []
        negated = False
        for factor in () if is_sign else run:
            if is_mark(factor, r"\neg", *_DIFFERENCES):
                negated = not negated
            elif not is_mark(factor, *chance.SET_SIGNS):
                event = _event(ctx, factor, is_mass=True)
                parts.append(Compound("not", (event,)) if negated else event)
                negated = False
        unions += [Compound("and", tuple(parts))] if parts[1:] else parts
    if not unions:
        raise LatexError("this event is not understood", factors[0].span)
    return Compound("or", tuple(unions)) if unions[1:] else unions[0]
