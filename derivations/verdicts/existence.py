"""What the terms of a statement need in order to exist, read off their form."""

from collections.abc import Iterable, Iterator, Set
from dataclasses import replace
from typing import NamedTuple

from derivations import terms as t
from derivations.terms import FUNCTIONS, ONE, ZERO, Prop, Relation, Term

OPPOSITE: dict[t.Sign, t.Sign] = {
    "=": "!=",
    "!=": "=",
    "<": ">=",
    "<=": ">",
    ">": "<=",
    ">=": "<",
}


class Place(NamedTuple):
    """Where a term stands: in which branches, and within which ranges of which bound symbols."""

    guards: tuple[Prop, ...] = ()
    ranges: tuple[Prop, ...] = ()
    indices: frozenset[t.Symbol] = frozenset()
    variables: frozenset[t.Symbol] = frozenset()  # of integrals, limits and the like


class Need(NamedTuple):
    condition: Prop
    place: Place


def needs(
    node: t.Node, integers: Set[t.Symbol], definitions: Iterable[t.Definition] = ()
) -> list[Need]:
    """Outer needs come first. A defined symbol has those of its definition, at its arguments."""
    known = {definition.head.symbol: definition for definition in definitions}
    found: dict[Need, None] = {}
    seen: set[tuple[t.Node, Place]] = set()

    def visit(node: t.Node, place: Place, opened: frozenset[t.Symbol]) -> None:
        if (node, place) in seen:
            return
        seen.add((node, place))
        for condition in conjuncts(_own(node, integers)):
            found[Need(condition, place)] = None
        for child, inner in _inside(node, place):
            visit(child, inner, opened)
        if isinstance(node, (t.Var, t.Call)) and node.symbol in known.keys() - opened:
            visit(t.instance(known[node.symbol], node), place, opened | {node.symbol})

    visit(node, Place(), frozenset())
    return list(found)


def _inside(node: t.Node, place: Place) -> Iterator[tuple[t.Node, Place]]:
    match node:
        case t.Cases(branches, otherwise):
            for value, condition in branches:
                yield condition, place
                yield value, place._replace(guards=(*place.guards, condition))
                place = place._replace(guards=(*place.guards, *negation(condition)))
            if otherwise:
                yield otherwise, place
        case t.At(body, bindings) if not any(binding.parameters for binding in bindings):
            yield from ((binding.body, place) for binding in bindings)
            values = {t.root(binding.head): binding.body for binding in bindings}
            while isinstance(body, t.Derivative):
                body = body.body
            moved = t.substitute(body, values)
            if isinstance(body, t.At) and any("°" in var.name for var in values):
                moved = body.body  # A derivative by an inverse goes there and back.
            yield body if isinstance(moved, t.At) else moved, place
        case t.MatrixFunction(_, arg):
            yield arg, place
        case t.Entrywise():
            yield node.expansion(), place
        case t.Binder():
            yield from ((child, place) for child in node.children[1:-1])
            yield node.body, _under(node, place)
        case _:
            yield from ((child, place) for child in node.children)


def _under(binder: t.Binder, place: Place) -> Place:
    index = binder.index
    match binder:
        case t.Sum(_, lower, upper) | t.Product(_, lower, upper):
            pass
        case t.Stack(_, count):
            lower, upper = ONE, t.size_term(count)
        case _:
            return place._replace(variables=place.variables | {index.symbol})
    ends = [Relation("<=", lower, index), Relation("<=", index, upper)]
    ranges = (*place.ranges, *(end for end in ends if t.INFINITY not in t.walk(end)))
    return place._replace(ranges=ranges, indices=place.indices | {index.symbol})


def _own(node: t.Node, integers: Set[t.Symbol]) -> Iterator[Prop]:
    match node:
        case t.Described():
            yield from node.domain()
        case t.Provided(_, condition):
            yield condition
        case t.Div(_, divisor) | t.Inverse(divisor) | t.Derivative(_, t.Pow(divisor)):
            yield from _invertible(divisor)
        case t.Pow(base, exponent) if not t.is_integer(exponent, integers):
            yield Relation(">=" if _is_positive_number(exponent) else ">", base, ZERO)
        case t.Pow(base, t.Neg()):
            yield from _invertible(base)
        case t.Pow(base, t.Num(value)) if value < 0:
            yield from _invertible(base)
        case t.Apply(name, args) if domain := FUNCTIONS[name].domain:
            yield domain(*map(_any_entry, args))


def _is_positive_number(term: Term) -> bool:
    parts = term.children if isinstance(term, t.Div) else (term,)
    return all(isinstance(part, t.Num) and part.value > 0 for part in parts)


def _any_entry(term: Term) -> Term:
    rows, columns = term.shape
    i, j = (t.fresh(t.Var(name), term) for name in "ij")
    return (
        term
        if term.is_scalar
        else t.Part(term, ONE if rows == 1 else i, ONE if columns == 1 else j)
    )


def _invertible(term: Term) -> Iterator[Prop]:
    match term:
        case t.Pow(base, t.Num()) | t.Neg(base) | t.Transpose(base) | t.Det(base):
            yield from _invertible(base)
        case t.Mul(factors) if all(factor.is_scalar for factor in factors):
            yield from (condition for factor in factors for condition in _invertible(factor))
        case t.Apply("sqrt", (arg,)) if arg.is_scalar:
            yield Relation(">", arg, ZERO)
        case t.Norm(arg):
            yield Relation("!=", arg, t.zeros(arg.shape))
        case t.Diag(arg) if 1 in arg.shape:
            yield Relation("!=", _any_entry(arg), ZERO)
        case _:
            yield Relation("!=", term, ZERO) if term.is_scalar else t.Is(term, "invertible")


def negation(condition: Prop) -> tuple[Prop, ...]:
    """The opposite of a comparison of scalars. Other conditions have no simple one."""
    if isinstance(condition, Relation) and condition.left.is_scalar and condition.sign in OPPOSITE:
        return (replace(condition, sign=OPPOSITE[condition.sign]),)
    return ()


def conjuncts(facts: Iterable[Prop]) -> list[Prop]:
    """The facts without their "and" and "for all"."""
    found = []
    for fact in facts:
        match fact:
            case t.And(parts):
                found += conjuncts(parts)
            case t.ForAll(_, body):
                found += conjuncts([body])
            case _:
                found.append(fact)
    return found
