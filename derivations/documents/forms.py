"""What can be told of a side from how it is written, before any symbol has a meaning."""

import re
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import pairwise
from operator import is_
from typing import Any

from derivations.latex import syntax as s
from derivations.latex.parsing.lettering import base_of, is_mark
from derivations.latex.patterns import factors_of, is_differential
from derivations.latex.symbols.priors import Usually

_DERIVATIVE_MARKS = {r"\partial", r"\nabla"}
_PIECEWISE = {"max", "min", "sup", "inf", "sign", "sgn", "ReLU", "relu"}
_LIMIT_SIGNS = {r"\int", r"\iint", r"\iiint", r"\infty", "lim"}


@s.per_node
def obstacle(side: s.Syntax) -> str | None:
    """Why a side cannot be checked, whatever its symbols mean."""
    match side:
        case s.Unreadable(reason=reason):
            return reason
        case s.Empty():
            return "one side is missing"
        case s.Mark(text=r"\infty") | s.Signed(body=s.Mark(text=r"\infty")):
            return "an infinite value is not checked"
        case s.Product(
            factors=(*before, s.Letter(text="d", font="roman") | s.Mark(text=r"\partial"), _)
        ) if not has_limit(side) and s.Mark(side.span, "/") not in before:
            return "a relation between differentials is not checked"
    return None


@s.per_node
def has_dots(node: s.Syntax) -> bool:
    return any(isinstance(part, s.Mark) and part.text.endswith("dots") for part in s.walk(node))


@s.per_node
def is_sketchy(node: s.Syntax) -> bool:
    """Whether its shape is only hinted at: by dots, cases, blank cells, blocks, or λ(A)."""
    for part in s.walk(node):
        match part:
            case s.Grid(cases=True):
                return True
            case s.Grid() | s.Listing() if any(map(_may_be_block, s.parts(part))):
                return True
            case s.Product(factors=(*_, head, s.Bracket(kind="("))):
                letter = head.base if isinstance(head, s.Script) else head
                if isinstance(letter, s.Letter) and letter.text in Usually.SPECTRUM:
                    return True
    return has_dots(node)


def _may_be_block(cell: s.Syntax) -> bool:
    if isinstance(cell, s.Script):
        return is_zero(cell.base) or _may_be_block(cell.base)
    is_matrix = isinstance(cell, s.Letter) and (cell.text.isupper() or bool(cell.font))
    return is_matrix or isinstance(cell, s.Empty)


def is_zero(node: s.Syntax) -> bool:
    match node:
        case s.Number(digits=text) | s.Letter(text=text):
            return text == "0"
        case s.Script(base=base, sup=None):
            return is_zero(base)
    return False


def is_integer(node: s.Syntax) -> bool:
    node = node.body if isinstance(node, s.Signed) else node
    return isinstance(node, s.Number) and node.digits.isdigit()


@s.per_node
def looks_scalar(node: s.Syntax) -> bool:
    """Whether it has no capital, bold letter, matrix or softmax."""
    is_softmax = any(isinstance(part, s.Word) and part.text == "softmax" for part in s.walk(node))
    return not (has_matrix(node) or is_softmax) and not any(
        each.font or each.text.lstrip("\\")[0].isupper() for each in letters(node)
    )


def is_numbered(node: s.Syntax) -> bool:
    return isinstance(node, s.Script) and isinstance(node.sub, s.Number)


def is_power(name: str) -> bool:
    return re.search(r"\^\{\d+\}$", name) is not None


def is_size(node: s.Syntax) -> bool:
    """Whether it reads n × m."""
    return isinstance(node, s.Product) and any(
        isinstance(factor, s.Mark) and factor.text == r"\times" for factor in node.factors
    )


def is_symbols(node: s.Syntax) -> bool:
    """Whether it is a symbol, or a list of them."""
    items = node.items if isinstance(node, s.Listing) else (node,)
    return all(isinstance(item, (s.Letter, s.Word, s.Script, s.Mark)) for item in items)


def is_atom(node: s.Syntax) -> bool:
    """Whether it is one symbol or one number."""
    node = node.body if isinstance(node, s.Signed) else node
    if not isinstance(node, s.Script):
        return isinstance(node, (s.Letter, s.Word, s.Number))
    if isinstance(node.base, s.Number):
        return node.sup is None
    return isinstance(node.base, (s.Letter, s.Word)) and not isinstance(node.sup, s.Number)


def letters(*nodes: s.Syntax) -> list[s.Letter]:
    return [part for node in nodes for part in s.walk(node) if isinstance(part, s.Letter)]


@s.per_node
def has_mirrors(node: s.Syntax) -> bool:
    """Whether it has W_{ul} as well as W_{lu}, which may well be related."""
    scripts = (part for part in s.walk(node) if isinstance(part, s.Script) and part.sub)
    pairs = {(part.base, *letters(part.sub)) for part in scripts if part.sub}
    return any(
        len(pair) == 3 and pair[1] != pair[2] and (pair[0], pair[2], pair[1]) in pairs
        for pair in pairs
    )


@s.per_node
def has_matrix(node: s.Syntax) -> bool:
    return any(isinstance(part, s.Grid) and not part.cases for part in s.walk(node))


def has_call(node: s.Syntax) -> bool:
    runs = (part.factors for part in s.walk(node) if isinstance(part, s.Product))
    return any(_is_arguments(factor) for factors in runs for factor in factors[1:])


def is_like(first: s.Syntax, second: s.Syntax) -> bool:
    """Whether they have the same letters in the same order."""
    return letters(first) == letters(second)


@s.per_node
def differentiates(node: s.Syntax) -> bool:
    """Whether there is a derivative in it, in any of its spellings."""
    for part in s.walk(node):
        match part:
            case s.Mark(text=text) if text in _DERIVATIVE_MARKS:
                return True
            case s.Script(base=s.Bracket(), primes=primes) if primes:
                return True
            case s.Command(name=r"\frac", arguments=arguments) if all(
                map(_opens_with_d, arguments)
            ):
                return True
            case s.Product(factors=factors):
                for first, second in pairwise(factors):
                    if isinstance(first, s.Script) and first.primes and _is_arguments(second):
                        return True
                if _is_hessian(factors):
                    return True
    return False


def _is_hessian(factors: tuple[s.Syntax, ...]) -> bool:
    match factors:
        case (s.Letter(text="H", font="bold") | s.Word(text="Hess"), s.Letter(text=name), after):
            return name in Usually.ONLY_FUNCTION and _is_arguments(after)
    return False


def is_applied(letter: str, node: s.Syntax) -> bool:
    """Whether a letter stands as a function does: f(x), f′, ∇f, f ∘ g or ∂f/∂x."""
    below = {id(part.arguments[-1]) for part in s.walk(node) if isinstance(part, s.Command)}
    for part in s.walk(node):
        factors = factors_of(part)
        for at, factor in enumerate(factors):
            if getattr(base_of(factor), "text", "") != letter:
                continue
            around = [base_of(each) for each in factors[max(0, at - 1) : at + 2]]
            is_varied = at and (is_differential(around[0]) or is_mark(around[0], r"\nabla"))
            is_called = at + 1 < len(factors) and isinstance(around[-1], s.Bracket)
            is_composed = any(is_mark(each, r"\circ") for each in around)
            is_primed = isinstance(factor, s.Script) and factor.primes
            if is_called or is_composed or is_primed or (is_varied and id(part) not in below):
                return True
    return False


def _opens_with_d(node: s.Syntax) -> bool:
    first = next((part for part in s.walk(node) if not s.parts(part)), None)
    return isinstance(first, s.Letter) and first.text in ("d", r"\delta")


def _is_arguments(node: s.Syntax) -> bool:
    return isinstance(node, s.Bracket) and node.kind in ("(", "[")


def asks_for_value(node: s.Syntax) -> bool:
    """Whether it is a derivative, an integral, a limit or a series: something to work out."""
    return differentiates(node) or has_limit(node)


@s.per_node
def has_limit(node: s.Syntax) -> bool:
    marks = (part.text for part in s.walk(node) if isinstance(part, (s.Mark, s.Word)))
    return not _LIMIT_SIGNS.isdisjoint(marks)


def is_estimate(chain: s.Chain) -> bool:
    """Whether it bounds one formula by another, rather than giving a symbol its range."""
    is_formula = (any(isinstance(p, s.Bracket) for p in s.walk(side)) for side in chain.sides)
    return is_inequality(chain) and any(is_formula) and all(map(letters, chain.sides))


def is_inequality(chain: s.Chain) -> bool:
    return chain.signs[0].kind in ("<", "<=", ">", ">=")


def is_piecewise(node: s.Syntax) -> bool:
    """Whether its value may turn on an inequality."""
    for part in s.walk(node):
        match part:
            case (
                s.Bracket(kind="|" | "floor" | "ceil")
                | s.Grid(cases=True)
                | s.Command(name=r"\sqrt")
            ):
                return True
            case s.Word(text=text) if text in _PIECEWISE:
                return True
            case s.Bracket(body=s.Chain()) | s.Script(base=s.Bracket(), sub=s.Mark()):
                return True
    return False


def is_quantity(node: s.Syntax) -> bool:
    r"""Whether it is one term that is given a formula as a name is: Var(y), \log p(x), ∂L/∂w."""
    if isinstance(node, s.Product) and len(node.factors) <= 3 and _is_arguments(node.factors[-1]):
        return True
    return not isinstance(node, (s.Terms, s.Signed)) and differentiates(node)


def lone_difference(first: s.Syntax, second: s.Syntax) -> tuple[s.Syntax, s.Syntax]:
    """The smallest parts outside which two sides are the same."""
    firsts, seconds = s.parts(first), s.parts(second)
    if is_atom(first) or type(first) is not type(second) or len(firsts) != len(seconds):
        return first, second
    pairs = [pair for pair in zip(firsts, seconds, strict=True) if pair[0] != pair[1]]
    return lone_difference(*pairs[0]) if len(pairs) == 1 else (first, second)


def likeness(first: s.Syntax, second: s.Syntax) -> float:
    """The share of their letters, numbers and marks that two sides have in the same order."""
    left, right = ([part for part in s.walk(side) if not s.parts(part)] for side in (first, second))
    return SequenceMatcher(None, left, right, autojunk=False).ratio()


def at_optimum(node: s.Syntax, solution: s.Syntax) -> Any:
    """A node with ŵ or w* for w, if that is how the solution writes its unknown."""
    for part in s.walk(solution):
        match part:
            case s.Letter(accents=("hat",)):
                return rewritten(node, replace(part, accents=()), part)
            case s.Script(base=s.Letter() as letter, sub=None, sup=s.Mark(text="*")):
                return rewritten(node, letter, part)
    return node


def rewritten(node: Any, old: s.Syntax, new: s.Syntax) -> Any:
    """A node with `new` wherever `old` stands, as a part of it or as a run of its factors."""
    if node == old:
        return new if isinstance(new, s.Letter) else s.Bracket(new.span, "", new)
    if isinstance(node, tuple) and not isinstance(node, s.Span):
        parts = tuple(rewritten(part, old, new) for part in node)
        return node if all(map(is_, parts, node)) else parts
    if not isinstance(node, s.Node) or not s.parts(node):  # type: ignore[arg-type]
        return node
    if isinstance(node, s.Product) and isinstance(old, s.Product):
        factors, length = list(node.factors), len(old.factors)
        for start in reversed(range(len(factors))):
            if tuple(factors[start : start + length]) == old.factors:
                factors[start : start + length] = [old]
        node = replace(node, factors=tuple(factors)) if len(factors) < len(node.factors) else node
    values = {name: rewritten(getattr(node, name), old, new) for name in node.__match_args__}
    is_same = all(value is getattr(node, name) for name, value in values.items())
    return node if is_same else replace(node, **values)


def without_decoration(node: s.Syntax) -> s.Syntax | None:
    """The w of w, ŵ or w*."""
    match node:
        case s.Letter(accents=() | ("hat",)):
            return replace(node, accents=())
        case s.Script(base=s.Letter() as letter, sub=None, sup=s.Mark(text="*")):
            return letter
    return None
