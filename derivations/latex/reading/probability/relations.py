"""∼, ⊥, ∝ and + const, and what prose says of random variables."""

from collections.abc import Sequence
from itertools import combinations
from typing import cast, get_args

from derivations import terms as t
from derivations.latex.parsing.lettering import base_of, is_mark
from derivations.latex.patterns import factors_of, is_letter, items_of
from derivations.latex.reading.context import Context
from derivations.latex.reading.probability import measures
from derivations.latex.reading.probability.events import around, probabilities_around, read_value
from derivations.latex.reading.probability.values import read_outcomes
from derivations.latex.reading.shapes import same_shape
from derivations.latex.symbols import chance
from derivations.latex.syntax import (
    Bracket,
    Chain,
    Letter,
    Listing,
    Signed,
    Syntax,
    Text,
    Word,
    walk,
)
from derivations.terms import Prop, Term, Var
from derivations.terms.chance import (
    Follows,
    Independent,
    IsGaussian,
    Members,
    Outcome,
    Prob,
    Variable,
    found_in,
    outcome,
)
from derivations.terms.densities import Density
from derivations.terms.optima import Constant, Proportional
from derivations.terms.universals import Curve, Curved


def read_chance_link(ctx: Context, link: Chain) -> Prop | None:
    (left, right), sign = link.sides, link.signs[0]
    if sign.kind == "propto":
        first, second = same_shape(ctx, [ctx.read(left), ctx.read(right)])
        return Proportional(first, second, _varying(ctx))
    is_claim = any(link in top.links for top in ctx.statement if isinstance(top, Chain))
    if sign.kind == "sim":
        return _drawn(ctx, left, right, sign.note, is_claim)
    if sign.kind == "perp" and (ctx.measures or isinstance(right, Listing) or sign.note):
        return _independent(ctx, left, right, is_claim)
    is_said = sign.kind == "is" and isinstance(right, Text) and not is_mark(left, r"\dots")
    if is_said and isinstance(right, Text) and right.text in get_args(Curve):
        function, *constant = items_of(left)
        use = ctx.mention(function)
        if use is None or use.key in ctx.scope.definitions:
            raise t.Unsupported(f"being {right.text} is understood of an unnamed function only")
        return Curved(use.name, cast(Curve, right.text), *map(ctx.read, constant))
    if is_said and isinstance(right, Text) and right.text in chance.QUALITIES:
        return _said(ctx, left, right.text)
    return None


def read_universals(ctx: Context, qualifiers: Sequence[Chain]) -> tuple[Var, ...]:
    r"""The x and y of `\forall x, y` and of `\forall x \in \mathbb{R}^d`. An index is none."""
    letters = [item for each in qualifiers for item in items_of(each.sides[0])]
    sets = [base_of(each.sides[-1]) for each in qualifiers if each.signs]
    if not all(isinstance(space, Letter) and space.text == "R" for space in sets):
        return ()
    if not all(isinstance(x, Letter) and x.text not in ctx.scope.usage.indices for x in letters):
        return ()
    return tuple(x for x in map(ctx.read, letters) if isinstance(x, Var))


def read_constant(ctx: Context, node: Syntax) -> Term | None:
    """The const of `+ const`, and a C that stands for it."""
    body = node.body if isinstance(node, Signed) else node
    word = base_of(body)
    if isinstance(word, (Word, Text)) and word.text.strip(" .").lower() in chance.CONSTANTS:
        return Constant(_varying(ctx))
    if not (isinstance(node, Signed) and node.sign == "+" and is_letter(body, "C", "c")):
        return None
    text = getattr(body, "text", "")
    uses = [part for top in ctx.statement for part in walk(top) if part == body]
    if len(uses) != 1 or uses[0] is not body or text in ctx.scope.definitions:
        return None
    if not any(
        isinstance(n, Word) and n.text in ("log", "ln") for top in around(ctx) for n in walk(top)
    ):
        return None
    is_open = text == "C" and bool(probabilities_around(ctx))
    is_open = is_open or ctx.choose(f"{text} stands for whatever is constant")
    return Constant(_varying(ctx)) if is_open else None


def _varying(ctx: Context) -> tuple[Var, ...]:
    """What stands left of the bar, or in the brackets, of the first call in the chain's head."""
    calls = chance.calls_in(ctx.head) if ctx.head is not None else []
    calls = [
        call for call in calls if call.letter.text not in t.FUNCTIONS and call.letter.text != "ln"
    ]
    own = [call for call in calls if chance.may_be_probability(call)]
    # A product of densities of one point varies with it.
    is_one_point = len({call.events for call in calls}) == 1 and all(c.conditions for c in calls)
    if len(calls) != 1 and len(own) != 1 and not is_one_point:
        return ()
    call = (own or calls)[0]
    if call.letter.text in ("E", "KL", "D"):
        return ()
    items = call.events
    # A likelihood is a function of its parameter, and a density of its point.
    has_parameters = own and call.conditions and all(map(chance.is_greek, call.conditions))
    if has_parameters and not any(map(chance.is_greek, items)) and ctx.either("what varies"):
        items = call.conditions
    symbols = (base_of(item.sides[-1] if isinstance(item, Chain) else item) for item in items)
    values = [item for item, base in zip(items, symbols, strict=True) if isinstance(base, Letter)]
    terms = [
        read_value(ctx, item.sides[-1] if isinstance(item, Chain) else item) for item in values
    ]
    return tuple(found_in(Var, term)[0] for term in terms if found_in(Var, term))


def _drawn(ctx: Context, left: Syntax, right: Syntax, note: str, is_claim: bool) -> Prop:
    call = chance.split(left, left.body if isinstance(left, Bracket) else left)
    found = measures.of_law(ctx, right, call.events)
    if not found or len(found) > 1 or len(found[0].outcomes) > 1:
        raise t.Unsupported("this distribution is not understood")
    (value,), law = (ctx.current(o.value) for o in found[0].outcomes), ctx.current(found[0].law)
    if call.conditions:
        ctx.measures.add(None)
        return t.equation(
            Prob("p", (outcome(value),), tuple(read_outcomes(ctx, call.conditions))), law
        )
    if (
        isinstance(law, Density)
        and law.law == "normal"
        and (is_claim or not isinstance(value, Var))
    ):
        ctx.measures.add(None)
        moments = zip((t.Expect(value), t.covariance(value, value)), law.parameters, strict=True)
        return t.And((*(t.equation(*pair) for pair in moments), *[IsGaussian(value)] * is_claim))
    if not isinstance(value, Var):
        raise t.Unsupported("only a symbol can have a distribution")
    if not isinstance(law, Density) and isinstance(base_of(factors_of(right)[0]), Word):
        raise t.Unsupported("this distribution is not known")
    is_sample = value.indices and ("iid" in note.replace(".", "").lower() or "ind" in note)
    return (
        t.And((Follows(value, law), t.Is(value, "independent")))
        if is_sample
        else Follows(value, law)
    )


def _independent(ctx: Context, left: Syntax, right: Syntax, is_claim: bool) -> Prop:
    call = chance.split(right, right)
    sides = (
        items_of(_unbracketed(left)),
        [i for e in call.events for i in items_of(_unbracketed(e))],
    )
    one, other, given = (tuple(read_outcomes(ctx, items)) for items in (*sides, call.conditions))
    if is_claim:
        both, *each = (Prob("p", some, given) for some in (one + other, one, other))
        return t.equation(both, t.mul(*each))
    variables = (tuple(o.variable for o in some) for some in (one, other, given))
    random = [t.Is(o.value, "random") for o in one + other if isinstance(o.value, Var)]
    return t.And((Independent(*variables), *random))  # type: ignore[arg-type]


def _unbracketed(node: Syntax) -> Syntax:
    return node.body if isinstance(node, Bracket) else node


def _drawn_among(
    ctx: Context, written: Sequence[Syntax], given: Sequence[Outcome]
) -> tuple[Variable, ...]:
    """The conditions, unless all are parameters to which the statement gives no law."""
    events = {base_of(item) for call in probabilities_around(ctx) for item in call.events}
    are_fixed = all(chance.is_greek(item) and base_of(item) not in events for item in written)
    return () if are_fixed else tuple(o.variable for o in given)


def _said(ctx: Context, subjects: Syntax, words: str) -> Prop:
    """`X, Y | Z` are independent; the `X_i` or `X_1, …, X_n` are i.i.d., or a Markov chain."""
    call = chance.split(subjects, subjects)
    outcomes, given = read_outcomes(ctx, call.events), read_outcomes(ctx, call.conditions)
    values = [o.value for o in outcomes if isinstance(o.value, Var)]
    facts: list[Prop] = []
    is_family = any(is_mark(item, r"\dots") for item in call.events) or all(
        t.free(*value.indices) for value in values
    )
    if len(outcomes) == len(values) == 1 and (is_family or words == "independent"):
        family, drawn = Variable(values[0].name), _drawn_among(ctx, call.conditions, given)
        if words in ("independent", "i.i.d."):
            facts += [Members(family, "independent", drawn)] * bool(drawn)
            facts.append(t.Is(values[0], "random" if drawn else "independent"))
        if words != "independent":
            quality = "identically distributed" if words == "i.i.d." else words
            facts.append(Members(family, quality, drawn))  # type: ignore[arg-type]
        return t.And(tuple(facts))
    if words == "disjoint":
        pairs = combinations(outcomes, 2)
        return t.And(tuple(t.equation(Prob("p", pair, (), True), t.ZERO) for pair in pairs))
    if words not in ("independent", "i.i.d.") or len(outcomes) < 2:
        raise t.Unsupported(f"being {words} is not understood here")
    variables, known = [o.variable for o in outcomes], tuple(o.variable for o in given)
    for k, variable in enumerate(variables):
        facts.append(Independent((variable,), (*variables[:k], *variables[k + 1 :]), known))
    if words == "i.i.d.":
        ctx.dropped.append("that they have one distribution")
    return t.And(
        (*facts[: 1 if len(variables) == 2 else None], *(t.Is(v, "random") for v in values))
    )
