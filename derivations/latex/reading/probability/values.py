"""Sums and integrals over all the values of a variable."""

from collections.abc import Sequence
from typing import Literal

from derivations import terms as t
from derivations.latex.parsing.lettering import base_of
from derivations.latex.parsing.source import to_source
from derivations.latex.patterns import factors_of, items_of
from derivations.latex.reading.context import Context
from derivations.latex.reading.namesakes import with_namesakes
from derivations.latex.reading.probability.events import (
    probabilities_around,
    read_events,
)
from derivations.latex.reading.probability.named import has_density
from derivations.latex.syntax import Chain, Letter, Script, Syntax, walk
from derivations.terms import Term, Var, to_text
from derivations.terms.chance import (
    Outcome,
    Over,
    found_in,
    outcome,
    plain_name,
    rewritten,
    variable_of,
)

Kind = Literal["sum", "integral", "mean"]


def as_used(written: Outcome, body: Term, *, is_mean: bool = False) -> Outcome:
    """The variable as the body spells it: the X of E_X, or the T of Σ_T, may be x or bold there."""
    value, free = written.value, t.free(body)
    if written.variable.last or not isinstance(value, Var):
        return written
    alike = [v for v in found_in(Var, body) if v.symbol in free and _is_alike(v, value)]
    same = [v for v in alike if v.indices == value.indices]
    if is_mean and len(alike) == 1 and not value.indices and _is_marginal(alike[0], value, body):
        return outcome(alike[0])
    if alike and not same and not value.indices:
        raise t.Unsupported(f"whether {to_text(value)} stands for {to_text(alike[0])} is not clear")
    value = value if value in same or not same else same[0]
    named = (o.variable for o in found_in(Outcome, body) if o.value == value and o.variable.label)
    return Outcome(next(named, written.variable), value)


def _is_marginal(member: Var, value: Var, body: Term) -> bool:
    """A mean over z of a term in one z_i is a mean over z_i, be that z itself or a part of it."""
    is_one = bool(member.indices) and t.free(*member.indices) <= t.free(body)
    return is_one and member.shape == value.shape


def with_entries(written: Outcome, body: Term) -> Term:
    """The body with each z_j as an entry of the vector z that is summed over."""
    whole = written.value
    if not isinstance(whole, Var) or whole.indices:
        return body

    def entry(part: t.Node) -> t.Node:
        if not (isinstance(part, Var) and part.indices and _is_alike(part, whole)):
            return part
        if part.is_scalar and len(part.indices) == 1 and whole.shape[0] != 1 == whole.shape[1]:
            return t.Part(whole, part.indices[0], t.ONE)
        if whole.shape[0] != 1 and part.name != whole.name and part not in values:
            raise t.Unsupported(f"whether {to_text(whole)} holds {to_text(part)} is not clear")
        return part

    values = {o.value for o in found_in(Outcome, body)}
    return rewritten(body, entry) if whole.symbol in t.free(body) else body


def _is_alike(one: Var, other: Var) -> bool:
    primes = one.name.count("'") == other.name.count("'")
    return primes and plain_name(one.name) == plain_name(other.name)


def over(outcomes: Sequence[Outcome], body: Term, kind: Kind, region: str = "") -> Term:
    for each in reversed(outcomes):
        value = each.value
        if not variable_of(value).label:
            raise t.Unsupported(f"a sum over {to_text(value)} is not understood")
        if isinstance(value, Var) and not value.indices:
            body = Over(value, each.variable, None, body, kind, region)
        else:
            body = Over(
                Var(t.to_latex(value), value.shape), each.variable, value, body, kind, region
            )
    return body


def read_outcomes(ctx: Context, items: Sequence[Syntax]) -> list[Outcome]:
    events = read_events(ctx, items)
    if not all(isinstance(event, Outcome) for event in events):
        raise t.Unsupported("an event stands where a variable should")
    return [event for event in events if isinstance(event, Outcome)]


def read_over(ctx: Context, items: Sequence[Syntax], body: Syntax, kind: Kind, region: str) -> Term:
    outcomes = read_outcomes(ctx, items)
    term = ctx.read(body)
    outcomes = [as_used(ctx.current(each), term) for each in outcomes]
    for each in outcomes:
        term = with_namesakes(ctx, each, with_entries(each, term))
    return over(outcomes, term, kind, region)


def summed_values(ctx: Context, sign: Script, body: Syntax) -> list[tuple[Syntax, str]]:
    """The variables of Σ_x or Σ_{x ∈ A}, each with its region, if probabilities speak of them."""
    if sign.sub is None or sign.sup is not None:
        return []
    found: list[tuple[Syntax, str]] = []
    for item in items_of(sign.sub):
        match item:
            case Chain(sides=(Letter() | Script() as variable, region), signs=(relation,)):
                if relation.kind != "in" or not isinstance(base_of(region), Letter):
                    return []
                found.append((variable, to_source(region)))
            case _ if all(isinstance(base_of(f), Letter) for f in factors_of(item)):
                found += [(factor, "") for factor in factors_of(item)]
            case _:
                found.append((item, ""))
    places = {
        p
        for node in walk(body)
        if isinstance(node, Script) and node.sub
        for p in items_of(node.sub)
    }
    calls = probabilities_around(ctx)
    values = [item for call in calls for item in call.events + call.conditions]
    letters = {_letter(item.sides[-1] if isinstance(item, Chain) else item) for item in values}
    is_spoken_of = _letter(found[0][0]) in letters - {""} or has_density(body, found[0][0])
    is_index = any(
        isinstance(v, Letter) and v.text.islower() and v in places and v not in values
        for v, _ in found
    )
    return found if is_spoken_of and not is_index else []


def _letter(node: Syntax) -> str:
    base = base_of(node)
    return base.text.lower() if isinstance(base, Letter) else ""
