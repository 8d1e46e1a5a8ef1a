"""The values of a parameter at which the closed form of a limit, series or integral is wrong.

A closed form is found, and checked, in general position. But nx/(1 + nx) tends to 0 at x = 0.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from derivations import terms as t
from derivations.refuter.estimates import estimates
from derivations.terms import Prop, Relation, Term, Var
from derivations.terms.chance import found_in
from derivations.verdicts.analysis import closed_forms

MAX_PARAMETERS = 4


def exceptions(term: t.Binder, facts: Sequence[Prop]) -> Iterator[tuple[Var, Term]]:
    """Each parameter and value that the facts admit, where the term has another value."""
    closed = closed_forms(t.equation(term, t.ZERO), facts) if term.is_scalar else None
    if closed is None or not isinstance(closed.statement, Relation):
        return
    is_proper = isinstance(term, t.Integral) and t.INFINITY not in t.walk(term.lower, term.upper)
    if is_proper and not closed.facts:
        return  # It is continuous in its parameters.
    parameters = [v for v in found_in(Var, term) if v.symbol in t.free(term) - t.size_symbols(term)]
    for x in [v for v in parameters if v.is_scalar and not v.indices][:MAX_PARAMETERS]:
        stated = [r for r in found_in(Relation, *facts, *closed.facts) if x in r.children]
        ends = [side for r in stated for side in (r.left, r.right) if side != x]
        for value in dict.fromkeys([t.ZERO, t.ONE, t.num(-1), *ends]):
            if x.symbol not in t.free(value) and _differs(term, closed, facts, {x: value}):
                yield x, value


def _differs(term: t.Binder, closed: t.Claim, facts: Sequence[Prop], at: dict[Var, Term]) -> bool:
    assert isinstance(closed.statement, Relation)
    form, known = t.substitute(closed.statement.left, at), put(facts, at)
    with suppress(t.DerivationsError):
        for found in estimates(t.substitute(term, at), known, enough=1):
            is_covered = all(found.satisfies(t.substitute(need, at)) for need in closed.facts)
            agrees = found.equals(form)
            return agrees is False or (agrees is not None and not is_covered)
    return False


def put(facts: Sequence[Prop], at: dict[Var, Term]) -> tuple[Prop, ...]:
    """The facts at a value. Being an integer is said of symbols only."""
    kept = (fact for fact in facts if not (isinstance(fact, t.Is) and fact.term in at))
    return tuple(t.substitute(fact, at) for fact in kept)


def poles_outside(statement: Prop) -> Iterator[Prop]:
    """A linear divisor under an integral has one sign at both limits, unless it is 0 at one."""
    from derivations.verdicts.chance.kernels import NoKernel, polynomial

    for node in found_in(t.Integral, statement):
        x, ends = node.index, [e for e in (node.lower, node.upper) if t.INFINITY not in t.walk(e)]
        for part in t.walk(node.body) if len(ends) == 2 else ():
            match part:
                case t.Div(_, t.Pow(divisor, t.Num()) | divisor) | t.Pow(divisor, t.Neg(t.Num())):
                    with suppress(NoKernel):
                        values = [t.substitute(divisor, {x: end}) for end in ends]
                        is_open = t.free(*values) and t.free(*values) <= t.free(statement)
                        if is_open and max(polynomial(divisor, x)) == 1 and t.ZERO not in values:
                            yield Relation(">", t.mul(*values), t.ZERO)
