"""The symbols and the functions that an expression uses, by name."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from derivations.latex.parsing import commands as known
from derivations.latex.parsing.lettering import base_of, is_mark
from derivations.latex.parsing.source import spelt, to_source
from derivations.latex.patterns import (
    is_argument,
    is_differential,
    is_transpose,
    items_of,
    limit_indices,
)
from derivations.latex.symbols.chance import names_variables, split, subscripts
from derivations.latex.symbols.names import Mention, mention
from derivations.latex.symbols.priors import Usually
from derivations.latex.symbols.scope import Scope, per_scope
from derivations.latex.symbols.usage import stem
from derivations.latex.symbols.words import is_quotient, separate
from derivations.latex.syntax import (
    Bracket,
    Chain,
    Command,
    Letter,
    Listing,
    Mark,
    Number,
    Product,
    Script,
    Syntax,
    Word,
    parts,
)

_PROBABILITIES = {*Usually.DENSITY.letters, "Pr", "Prob"}


def function_name(use: Mention, inside: Syntax, scope: Scope) -> str:
    """p(y|x) and p(x|y) are different functions, told apart by the letters in their brackets.

    A value such as the 1 of p(1|x) stands in the place of whichever letter is defined there.
    """
    separators = inside.separators if isinstance(inside, Listing) else ()
    multiplies = stem(use.letter) in scope.usage.operands and not is_argument(inside)
    is_defined = use.name in scope.definitions and not isinstance(inside, (Listing, Chain))
    if multiplies or is_defined or not has_variables(use, inside):
        overloaded = (
            separators and ";" not in separators and stem(use.letter) in scope.usage.overloaded
        )
        return f"{{{use.name}}}_{{{len(separators) + 1}}}" if overloaded else use.name
    slots = [_slot(item) for item in items_of(inside)]
    marks = [mark.replace(";", "|") for mark in separators]
    signature = "".join(mark + slot for mark, slot in zip(["", *marks], slots, strict=True))
    name = f"{{{use.name}}}_{{{signature}}}"
    if r"\cdot" in slots and name not in scope.definitions:
        pattern = re.escape(name).replace(re.escape(r"\cdot"), "[^,|]+")
        fitting = [key for key in scope.definitions if re.fullmatch(pattern, key)]
        return fitting[0] if len(fitting) == 1 else name
    return name


def has_variables(use: Mention, inside: Syntax) -> bool:
    """Whether the letters in a call's brackets are part of the function's name."""
    conditional = isinstance(inside, Listing) and "|" in inside.separators
    events = any(isinstance(item, Chain) for item in items_of(inside))
    return conditional or events or (use.letter.text in _PROBABILITIES and not use.letter.accents)


def _slot(item: Syntax) -> str:
    if isinstance(item, Chain):
        blank = Mark(item.span, r"\cdot")
        sides = (base_of(item.sides[0]), *(blank for _ in item.sides[1:]))
        return to_source(replace(item, sides=sides))
    base = base_of(item)
    if isinstance(base, (Letter, Word)):
        return spelt(replace(base, accents=()), "")
    return base.text if isinstance(base, Mark) else r"\cdot"


@per_scope
def applied(node: Syntax, scope: Scope) -> tuple[Mention, Syntax | None] | None:
    """A bare symbol, or a symbol and what stands in the brackets after it."""
    match separate(node, scope).factors:
        case (single,) if use := mention(single, scope):
            return use, None
        case (head, Bracket(kind="(" | "[" | "{") as bracket) if use := mention(head, scope):
            return use, bracket.body
    return None


def name_of(node: Syntax, scope: Scope) -> str | None:
    r"""The name of a bare symbol, which may be indexed, applied or squared. Else None.

    >>> from derivations.latex import parse
    >>> sides = parse(r"x_i = f(x) = S_{xx} = 2x").statements[0].chain.sides
    >>> [name_of(side, Scope()) for side in sides]
    ['x', 'f', 'S_{xx}', None]
    """
    match applied(node, scope):
        case (use, None) if use.power is None:
            return use.primed.name
        case (use, None) if isinstance(use.power, Number):
            return f"{use.primed.name}^{{{use.power.digits}}}"
        case (use, inside) if inside is not None and use.inverted.power is None and not use.primes:
            return function_name(use.inverted, inside, scope)
    return None


@per_scope
def mentions(node: Syntax, scope: Scope) -> Sequence[Mention]:
    """Every use of a symbol, without the indices that sums bind and the d of a derivative."""
    found: list[Mention] = []
    stack: list[tuple[Syntax, frozenset[str]]] = [(node, frozenset())]
    while stack:
        node, bound = stack.pop()
        if isinstance(node, Command) and node.name == r"\frac" and is_quotient(node):
            for run in (separate(part, scope) for part in node.arguments):
                kept = tuple(factor for factor in run.factors if not is_differential(factor))
                stack += [(replace(run, factors=kept), bound)] * bool(kept)
        elif isinstance(node, (Product, Letter, Word, Script)):
            factors = list(separate(node, scope).factors)
            for factor, after in zip(factors, [*factors[1:], None], strict=True):
                if isinstance(factor, Script) and is_mark(base_of(factor), r"\sum", r"\prod"):
                    bound |= {index.text for index in limit_indices(factor.sub)[:1]}
                inside = _note(factor, after, scope, bound, found)
                stack += [(part, bound) for part in inside]
        else:
            stack += [(part, bound) for part in parts(node)]
    return found


def _note(
    factor: Syntax, after: Syntax | None, scope: Scope, bound: frozenset[str], found: list[Mention]
) -> Sequence[Syntax]:
    """Add the symbol that a factor mentions, and return what else to look into."""
    use = mention(factor, scope, bound)
    if use is None:
        if isinstance(factor, Script) and is_transpose(factor.sup):
            return parts(replace(factor, sup=None))
        return parts(factor) if isinstance(factor, Script) else (factor,)
    bracket = base_of(after) if after else None
    if isinstance(bracket, Bracket) and bracket.kind in ("(", "[", "{"):
        name = function_name(use.inverted, bracket.body, scope)
        if name != use.name:
            found.append(replace(use, name=name))
        found.append(replace(use, primes=0))
        if use.label and names_variables(split(factor, bracket.body)):  # the X of f_X(x)
            return (*use.indices, *subscripts(factor))
    elif use.name not in bound:
        found.append(use.primed)
    if use.letter.text in known.OPERATORS:
        found[:] = [other for other in found if other.letter is not use.letter]
    return (*use.indices, *([use.power] if use.power and not is_transpose(use.power) else []))


def names_in(node: Syntax, scope: Scope) -> set[str]:
    r"""The names of all the symbols that a node mentions.

    >>> from derivations.latex import parse
    >>> sorted(names_in(parse(r"\sum_{i=1}^n \log x_i").statements[0].chain, Scope()))
    ['n', 'x']
    """
    names = set()
    for use in mentions(node, scope):
        names.add(use.name)
        if isinstance(use.power, Number):
            raised = f"{use.name}^{{{use.power.digits}}}"
            names.update([raised] if _is_named_power(use, scope) else [])
    return names


def _is_named_power(use: Mention, scope: Scope) -> bool:
    """Whether a text might define this power as a symbol of its own: s², σ̂², the iterate w¹."""
    squared = isinstance(use.power, Number) and use.power.digits == "2"
    return squared or stem(use.letter) in scope.usage.iterated
