"""Entropy, cross-entropy, mutual information and KL, each as the mean that defines it."""

import re
from dataclasses import replace

from derivations import terms as t
from derivations.latex.parsing.lettering import base_of
from derivations.latex.parsing.source import to_source
from derivations.latex.patterns import is_letter
from derivations.latex.reading.context import Context
from derivations.latex.reading.probability import measures
from derivations.latex.reading.probability.events import around, calls_around, probabilities_around
from derivations.latex.reading.probability.measures import Measure
from derivations.latex.reading.probability.values import Kind, over, read_outcomes
from derivations.latex.symbols import chance
from derivations.latex.symbols.chance import Written, is_capital
from derivations.latex.syntax import Chain, Letter, Number, Script, Syntax, Word, walk
from derivations.terms import Term
from derivations.terms.chance import Outcome, Prob


def divergence_sides(call: Written) -> tuple[Syntax, Syntax] | None:
    """The two laws of KL(q ‖ p), of D_KL(q, p) and of D(q ‖ p)."""
    sides = call.events + call.conditions
    name = re.sub(r"\\[a-z]+|[^A-Za-z]", "", to_source(call.head))
    if len(sides) != 2 or not (
        name in ("KL", "DKL", "KLD", "Dkl") or (name == "D" and call.has_bar)
    ):
        return None
    return sides[0], sides[1]


def read_information(ctx: Context, call: Written) -> Term | None:
    letter, items = call.letter, call.events + call.conditions
    if sides := divergence_sides(call):
        return _between(ctx, *sides, is_relative=True)
    if letter.text not in ("H", "h", "I") or letter.accents or letter.font == "bold":
        return None
    use = ctx.mention(call.head)
    if isinstance(call.head, Script) or (use and use.key in ctx.scope.shapes):
        return None
    if letter.text == "H" and not call.conditions and (listed := _listed(ctx, call)):
        return t.Neg(t.add(*(t.mul(share, _log(ctx, share)) for share in listed)))
    subjects = [item.sides[0] if isinstance(item, Chain) else item for item in items]
    if letter.text == "I":
        is_pair = bool(call.conditions) and all(isinstance(base_of(s), Letter) for s in subjects)
        return (
            _mutual(ctx, call) if is_pair and call.separators[len(call.events) - 1] == ";" else None
        )
    if all(map(_is_law, items)) and len(items) < 3 and _is_entropy(ctx, call):
        return _between(ctx, items[0], items[-1], is_relative=False)
    if all(isinstance(base_of(s), Letter) or s in items[1:-1] for s in subjects) and _is_entropy(
        ctx, call
    ):
        return _entropy(ctx, call, "sum" if letter.text == "H" else "integral")
    return None


def _listed(ctx: Context, call: Written) -> list[Term]:
    """The probabilities of H(1/2, 1/4, 1/4) that are not 0, if all are numbers and add up to 1."""
    use = ctx.mention(call.head)
    has_letters = any(
        isinstance(node, (Letter, Word)) for item in call.events for node in walk(item)
    )
    if has_letters or not call.events[1:] or (use and use.key in ctx.scope.definitions):
        return []
    shares = []
    for term in map(ctx.read, call.events):
        match term:
            case t.Num(share):
                shares.append(share)
            case t.Div(t.Num(top), t.Num(bottom)) if bottom:
                shares.append(top / bottom)
            case _:
                return []
    return [t.num(share) for share in shares if share] if sum(shares) == 1 else []


def _is_law(node: Syntax) -> bool:
    calls = chance.calls_in(node)
    if calls:
        return chance.may_be_probability(calls[0]) or calls[0].letter.font == "cal"
    return getattr(base_of(node), "text", "") in ("p", "q", "f", "g", "P", "Q")


def _is_entropy(ctx: Context, call: Written) -> bool:
    """H and h name other functions too, so something about them must speak of information."""
    use = ctx.mention(call.head)
    naming = ctx.scope.definitions.get(use.key) if use else None
    if naming is not None and not chance.speaks_of_chance(naming.body):
        return False
    calls = calls_around(ctx)
    alike = [other for other in calls if other.letter == call.letter]
    is_random = call.letter.text == "H" and all(map(is_capital, call.events))
    has_others = any(divergence_sides(c) or (c.letter.text == "I" and c.conditions) for c in calls)
    if is_random or has_others or any(other.has_bar for other in alike):
        return (
            call.letter.text == "H" or all(map(is_capital, call.events)) or _is_law(call.events[0])
        )
    if call.letter.text == "h" and not (
        all(map(is_capital, call.events)) or _is_law(call.events[0])
    ):
        return False
    return bool(probabilities_around(ctx)) or len({len(other.events) for other in alike}) > 1


def _log(ctx: Context, term: Term) -> Term:
    """In the base that the formula's own logarithms have."""
    scripts = (node for top in around(ctx) for node in walk(top) if isinstance(node, Script))
    bases = [
        s.sub.digits for s in scripts if s.base == Word(s.span, "log") and isinstance(s.sub, Number)
    ]
    base = next(iter(bases), ctx.scope.log_base)
    return t.call("log_base", term, t.num(int(base))) if base.isdigit() else t.call("log", term)


def _split(ctx: Context, items: tuple[Syntax, ...]) -> tuple[list[Outcome], list[Outcome]]:
    """The conditions that are averaged over, and those whose value is given."""
    averaged = [
        item
        for item in items
        if not isinstance(item, Chain) and (is_capital(item) or not _has_capitals(ctx))
    ]
    return read_outcomes(ctx, averaged), read_outcomes(ctx, [i for i in items if i not in averaged])


def _has_capitals(ctx: Context) -> bool:
    return any(
        is_letter(c.letter, "H", "h", "I") and is_capital(c.events[0]) for c in calls_around(ctx)
    )


def _average(
    ctx: Context, drawn: list[Outcome], fixed: list[Outcome], body: Term, kind: Kind
) -> Term:
    ctx.measures.add(None)
    drawn = list(dict.fromkeys(drawn))
    return over(drawn, t.Mul((Prob("p", tuple(drawn), tuple(fixed)), body)), kind)


def _entropy(ctx: Context, call: Written, kind: Kind) -> Term:
    own, (averaged, fixed) = read_outcomes(ctx, call.events), _split(ctx, call.conditions)
    surprise = _log(ctx, Prob("p", tuple(own), (*averaged, *fixed)))
    return t.Neg(_average(ctx, averaged + own, fixed, surprise, kind))


def _mutual(ctx: Context, call: Written) -> Term:
    marks = call.separators[len(call.events) :]
    cut = next((k for k, mark in enumerate(marks, 1) if mark in chance.BARS), len(marks) + 1)
    first, second = read_outcomes(ctx, call.events), read_outcomes(ctx, call.conditions[:cut])
    averaged, fixed = _split(ctx, call.conditions[cut:])
    both, one, other = (
        Prob("p", tuple(some), (*averaged, *fixed)) for some in (first + second, first, second)
    )
    ratio = _log(ctx, t.Div(both, t.mul(one, other)))
    return _average(ctx, averaged + first + second, fixed, ratio, "mean")


def _between(ctx: Context, first: Syntax, second: Syntax, *, is_relative: bool) -> Term:
    """E log(q/p), or −E log p, under the first law q."""
    values = _variables(ctx, first, second)
    own, other = (measures.of_law(ctx, side, values) for side in (first, second))
    if not own or not other:
        raise t.Unsupported("the laws of this divergence are not understood")
    drawn = {o.variable.name: ctx.current(o) for measure in own for o in measure.outcomes}
    if set(drawn) != {o.variable.name for measure in other for o in measure.outcomes}:
        raise t.Unsupported("the two laws of this divergence are of different variables")
    top, bottom = (t.mul(*(_at(ctx, m, drawn) for m in side)) for side in (own, other))
    if is_relative:
        return measures.mean(ctx, own, _log(ctx, t.Div(top, bottom)))
    return t.Neg(measures.mean(ctx, own, _log(ctx, bottom)))


def _at(ctx: Context, measure: Measure, drawn: dict[str, Outcome]) -> Term:
    for each in measure.outcomes:
        ctx.unify(each.value.shape[0], drawn[each.variable.name].value.shape[0])
    measure = Measure(tuple(map(ctx.current, measure.outcomes)), ctx.current(measure.law))
    return measure.at([ctx.current(drawn[o.variable.name]) for o in measure.outcomes])


def _variables(ctx: Context, first: Syntax, second: Syntax) -> tuple[Syntax, ...]:
    """Those of a bare q: the ones that the other law, or some call of either, names."""
    sides = [side for side in (first, second) if isinstance(base_of(side), Letter)]
    if not sides:
        return ()
    letters = [getattr(base_of(side), "text", "") for side in sides]
    written = [call for side in (first, second) for call in chance.calls_in(side)[:1]]
    written += [
        call for letter in letters for call in calls_around(ctx) if call.letter.text == letter
    ]
    draws = (node for top in around(ctx) for node in walk(top) if isinstance(node, Chain))
    drawn = [
        c.sides[:1] for c in draws if c.signs and c.signs[0].kind == "sim" and c.sides[1] in sides
    ]
    events = [call.events for call in written if isinstance(base_of(call.events[0]), Letter)]
    if len(sides) == 2 and len({len(each) for each in events}) > 1:
        ctx.unknown.add("a divergence that does not name its variables")
    return next(iter(events + drawn), (replace(_X, span=first.span),))


_X = Letter(chance.NOWHERE, "x")
