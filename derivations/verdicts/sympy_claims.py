"""Claims made of SymPy objects or terms, alone or mixed with LaTeX.

Where LaTeX takes part, the other parts are printed and their shapes declared, so that the reader
takes a symbol the same way everywhere.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from derivations import terms as t
from derivations.latex import read_claim
from derivations.terms import Claim, Definition, Node, Prop, Var

DEFINITE = {"positive definite": r"\succ", "positive semidefinite": r"\succeq"}


def read_sympy_claim(claim: Any, given: Sequence[Any], mentions: Iterable[Any] = ()) -> list[Claim]:
    """The readings of a claim. `mentions` are the objects that a LaTeX claim was printed from.

    >>> import sympy
    >>> x, y = sympy.Symbol("x", positive=True), sympy.Symbol("y")
    >>> (read,) = read_sympy_claim(y > 0, [sympy.Eq(y, 2 * x)])
    >>> [t.to_text(part) for part in (*read.facts, *read.definitions)]
    ['x > 0', 'y = 2 x']
    """
    objects = [part for part in (claim, *given, *mentions) if not isinstance(part, str)]
    assumed = _assumptions([part for part in objects if not isinstance(part, Node)])
    if any(isinstance(part, str) for part in (claim, *given)):
        shapes = [shape_latex(var) for var in shaped_symbols(*map(as_node, objects))]
        texts = [to_given(part) for part in (claim, *assumed, *given)]
        return read_claim(texts[0], [*shapes, *texts[1:]])
    statement = as_node(claim)
    if not isinstance(statement, Prop):
        raise t.Unsupported("a claim needs a relation, such as Eq(left, right, evaluate=False)")
    facts: list[Prop] = [*assumed]
    definitions: list[Definition] = []
    for source in given:
        for part in _given(source, definitions):
            if isinstance(part, Definition):
                definitions.append(part)
            else:
                facts.append(part)
    return [Claim(statement, tuple(facts), tuple(definitions))]


def as_node(source: Any) -> Any:
    """The tree of a term, a whole number or a SymPy object."""
    if isinstance(source, Node):
        return source
    if isinstance(source, int):
        return t.num(source)
    from derivations.terms.from_sympy import from_sympy

    return from_sympy(source)


def shaped_symbols(*nodes: Node) -> list[Var]:
    """One use of each free symbol that is a vector or a matrix."""
    found: dict[t.Symbol, Var] = {}
    for node in t.walk(*nodes):
        if isinstance(node, Var) and not node.is_scalar:
            found.setdefault(node.symbol, node)
    return list(found.values())


def shape_latex(var: Var) -> str:
    r"""A declaration such as `X \in \mathbb{R}^{n \times d}`."""
    sizes = var.shape[:1] if var.shape[1] == 1 else var.shape
    space = r" \times ".join(t.to_latex(t.size_term(size)) for size in sizes)
    return rf"{t.to_latex(var)} \in \mathbb{{R}}^{{{space}}}"


def _assumptions(objects: Sequence[Any]) -> tuple[Prop, ...]:
    if all(isinstance(part, int) for part in objects):
        return ()
    from derivations.terms.from_sympy import facts_of

    return facts_of(*objects)


def _given(source: Any, earlier: Sequence[Definition]) -> Iterator[Prop | Definition]:
    """Terms mean what they say. In SymPy, an equation for a bare symbol is its definition."""
    node = as_node(source)
    if not isinstance(node, (Prop, Definition)):
        raise t.Unsupported(f"{t.to_text(node)} is no fact or definition: it has no relation")
    if isinstance(source, Node):
        yield node
        return
    for part in node.parts if isinstance(node, t.And) else [node]:
        match part:
            case t.Relation("=", Var() | t.Call() as head, body) if _defines(head, body, earlier):
                yield Definition(head, body)
            case Prop():
                yield _for_all(part)


def _defines(head: Var | t.Call, body: t.Term, earlier: Sequence[Definition]) -> bool:
    """All givens hold, so a second definition of a symbol, or a circular one, is an equation."""
    if not all(isinstance(place, (Var, t.Num)) for place in head.children):
        return False
    is_new = all(_pattern(head) != _pattern(known.head) for known in earlier)
    return is_new and head.symbol not in t.free(body, *t.used_definitions([body], earlier))


def _pattern(head: Var | t.Call) -> tuple[object, ...]:
    """x_i and x_j cover the same members, and x_1 and x_2 do not."""
    return head.symbol, *(place if isinstance(place, t.Num) else None for place in head.children)


def _for_all(fact: Prop) -> Prop:
    """x[i] > 0 speaks of every i."""
    places = [p for node in t.walk(fact) if isinstance(node, Var) for p in node.indices]
    sizes = t.size_symbols(fact)
    for index in dict.fromkeys(places):
        if isinstance(index, Var) and index.symbol in t.free(fact) - sizes:
            fact = t.ForAll(index, fact)
    return fact


def to_given(source: Any) -> str:
    """LaTeX that the reader takes for the same statement."""
    if isinstance(source, str):
        return source
    match node := as_node(source):
        case t.Is(matrix, quality) if quality in DEFINITE:
            return f"{t.to_latex(matrix)} {DEFINITE[quality]} 0"
        case t.Is(matrix, "invertible"):
            return t.to_latex(t.Relation("!=", t.Det(matrix), t.ZERO))
        case t.Is(number, "integer"):
            return rf"{t.to_latex(number)} \in \mathbb{{Z}}"
    return t.to_latex(node)
