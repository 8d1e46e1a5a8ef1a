"""What all moves share: a line with its rule, replacing parts, matching, and printed length."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple, TypeVar, cast

from derivations import terms as t
from derivations.terms import Definition, Term, Var
from derivations.terms.tree import remembered

N = TypeVar("N", bound=t.Node)


class Line(NamedTuple):
    term: Term
    rule: str


def replaced(node: N, values: Mapping[Term, Term]) -> N:
    """The tree with whole parts replaced. It does not look out for bound indices."""
    if isinstance(node, Term) and node in values:
        return cast(N, values[node])
    return node.map(lambda part: replaced(part, values))


def rewritten(node: N, change: Callable[[Term], Term]) -> N:
    """The tree with `change` applied to every term in it, from the inside out."""
    node = node.map(lambda part: rewritten(part, change))
    return cast(N, change(node)) if isinstance(node, Term) else node


def put(node: N, values: Mapping[Var, Term]) -> N:
    """The tree with values for symbols. A value for the member wₖ serves all its family."""
    families = {var.symbol: Definition(var, value) for var, value in values.items() if var.indices}

    def member(part: Term) -> Term:
        if isinstance(part, Var) and (known := families.get(part.symbol)):
            pairs = zip(known.parameters, part.indices, strict=True)
            return t.substitute(known.body, {k: own for k, own in pairs if isinstance(k, Var)})
        return part

    node = rewritten(node, member) if families else node
    return t.substitute(node, {var: value for var, value in values.items() if not var.indices})


def explicit(values: Mapping[Var, Term]) -> dict[Var, Term]:
    """Values that refer to each other, with each put into the others."""
    found = dict(values)
    for _ in values:
        found = {var: put(value, found) for var, value in found.items()}
    return found


def in_order(definitions: Sequence[Definition]) -> list[Definition]:
    """Each definition after those that it uses, and otherwise as they are."""
    found: dict[Definition, None] = {}

    def place(known: Definition, waiting: tuple[Definition, ...]) -> None:
        for other in definitions:
            if other.head.symbol in t.free(known) and other not in (*found, *waiting, known):
                place(other, (*waiting, known))
        found.setdefault(known)

    for known in definitions:
        place(known, ())
    return list(found)


def has(node: t.Node, *kinds: type) -> bool:
    return any(isinstance(part, kinds) for part in t.walk(node))


def exponent_of(term: Term) -> Term | None:
    """u, if the term is eᵘ."""
    match term:
        case t.Pow(t.Const("e"), exponent) | t.Apply("exp", (exponent,)):
            return exponent
    return None


def divides(term: Term) -> bool:
    """Whether a term divides by a symbol."""
    return any(
        (isinstance(node, t.Apply) and node.name == "quotient")
        or (isinstance(node, t.Div) and t.free(node.denominator))
        for node in t.walk(term)
    )


def matched(pattern: t.Node, node: t.Node, blanks: Collection[Term]) -> dict[Var, Term] | None:
    """The values of the blanks that turn the pattern into the node, up to the names of indices."""
    found: dict[Var, Term] = {}

    def fits(one: t.Node, other: t.Node) -> bool:
        if isinstance(one, Var) and one in blanks:
            is_like = isinstance(other, Term) and other.shape == one.shape
            return is_like and found.setdefault(one, cast(Term, other)) == other
        if type(one) is not type(other) or len(one.children) != len(other.children):
            return False
        if isinstance(one, t.Binder) and isinstance(other, t.Binder) and one.index != other.index:
            index = t.fresh(one.index, one, other)
            one, other = t.rename_index(one, index), t.rename_index(other, index)
        if not all(map(fits, one.children, other.children)):
            return False
        children = iter(other.children)
        return one.map(lambda _: next(children))._parts == other._parts

    try:
        return found if fits(pattern, node) else None
    except t.ShapeError:
        return None


@remembered
def length(node: t.Node) -> int:
    """Roughly the number of letters and signs that a reader sees, without the indices."""
    match node:
        case Var() | t.Delta():
            return 1
        case t.Part(arg):
            return length(arg)
        case t.Binder():
            return 3 + length(node.body)
        case t.Add(parts):
            signs = sum(not isinstance(part, t.Neg) for part in parts)
            return max(signs - 1, 0) + sum(map(length, parts))
        case t.Hadamard(parts):
            return len(parts) - 1 + sum(map(length, parts))
        case t.Mul() | t.Pow():
            return sum(map(length, node.children))
    return 1 + sum(map(length, node.children))
