"""Syntax to terms: the dispatch on the kind of node, and the nodes that need no neighbours."""

from dataclasses import replace
from fractions import Fraction
from functools import lru_cache

from derivations.latex.errors import LatexError
from derivations.latex.parsing.lettering import is_mark, unraised
from derivations.latex.parsing.source import to_source
from derivations.latex.patterns import factors_of, is_slice, is_transpose, items_of
from derivations.latex.reading import matrices
from derivations.latex.reading.constants import single_entry, sized_filler
from derivations.latex.reading.context import Context
from derivations.latex.reading.ellipses import DOTS, as_series, with_ranges
from derivations.latex.reading.functions import read_indicator_at
from derivations.latex.reading.gradients import read_primed
from derivations.latex.reading.integrals import read_evaluation
from derivations.latex.reading.lettered import read_lettered
from derivations.latex.reading.norms import is_own_space, order_of, read_norm
from derivations.latex.reading.powers import divide, is_iterate, power, raise_to
from derivations.latex.reading.probability.moments import read_average
from derivations.latex.reading.probability.relations import read_constant
from derivations.latex.reading.products import read_product
from derivations.latex.reading.propositions import read_cases, read_indicator
from derivations.latex.reading.reach import with_reach
from derivations.latex.reading.shapes import (
    determinant,
    expect_matrix,
    may_be_matrix,
    read_index,
    same_shape,
    scalar,
    square,
)
from derivations.latex.reading.spectra import as_eigenvalue
from derivations.latex.reading.sums import cardinality, count_named, mean_of
from derivations.latex.reading.symbols import fitted_part, read_symbol
from derivations.latex.symbols.names import Mention
from derivations.latex.symbols.priors import Usually
from derivations.latex.symbols.uses import mentions
from derivations.latex.symbols.words import is_quotient, separate
from derivations.latex.syntax import (
    Bracket,
    Chain,
    Command,
    Empty,
    Grid,
    Letter,
    Listing,
    Mark,
    Number,
    Product,
    Script,
    Signed,
    Syntax,
    Terms,
    Text,
    Unreadable,
    Word,
    walk,
)
from derivations.terms import (
    INFINITY,
    ONE,
    TWO,
    Call,
    Diag,
    Div,
    Eigenvalues,
    Neg,
    Norm,
    Num,
    Part,
    Pow,
    Pseudoinverse,
    Sum,
    Term,
    Transpose,
    Unsupported,
    add,
    call,
    free,
    mul,
)


def read_node(ctx: Context, node: Syntax) -> Term:
    """The term of any expression. Call it through `Context.read`."""
    match node:
        case Letter():
            return _mentioned(ctx, node)
        case Number(digits=digits):
            return _number(digits)
        case Product():
            return read_product(ctx, separate(node, ctx.scope))
        case Script(base=Letter() | Number(), sub=Chain() | Bracket(body=Chain()), sup=None):
            found = read_indicator_at(ctx, Product(node.span, (node,)), 0)
            return found[0] if found else _scripted(ctx, node)
        case Script(base=Letter(text="H"), sub=Product()):
            found = read_lettered(ctx, Product(node.span, (node,)), 0)
            return found[0] if found else _scripted(ctx, node)
        case Script(base=Letter()):
            return _scripted(ctx, node)
        case Script() | Word():
            run = separate(node, ctx.scope)
            if len(run.factors) > 1:
                return read_product(ctx, run)
            return _scripted(ctx, node) if isinstance(node, Script) else _mentioned(ctx, node)
        case Terms():
            return _terms(ctx, node)
        case Signed(sign=sign, body=body):
            ctx.double_signs |= sign not in "+-"
            negative = sign in ("-", r"\pm" if ctx.lower_sign else r"\mp")
            return Neg(ctx.read(body)) if negative else ctx.read(body)
        case Bracket():
            return _bracket(ctx, node)
        case Command():
            return _command(ctx, node)
        case Grid():
            return read_cases(ctx, node) if node.cases else matrices.read_grid(ctx, node)
        case Mark(text=r"\infty"):
            return INFINITY
        case Unreadable():
            raise LatexError(node.reason, node.at)
    raise LatexError(_trouble(node), node.span)


@lru_cache(maxsize=1024)
def _number(digits: str) -> Num:
    return Num(Fraction(digits), digits if "." in digits else "")


def _trouble(node: Syntax) -> str:
    match node:
        case Empty():
            return "something is missing here"
        case Text():
            return "words stand where a formula should"
        case Listing():
            return "a list stands where one value should"
        case Chain():
            return "a relation stands where a value should"
        case Mark(text=r"\dots" | r"\vdots" | r"\ddots"):
            return "what the dots stand for is not clear"
    return f"{to_source(node)} is not understood here"


def _terms(ctx: Context, node: Terms) -> Term:
    nodes = with_reach(ctx, node.terms)
    terms = [_dots(term) or read_constant(ctx, term) or ctx.read(term) for term in nodes]
    if terms[-1] == DOTS and DOTS not in terms[:-1] and _is_endless(ctx):
        terms = as_series(terms[:-1], node.span)
    if DOTS in terms or Neg(DOTS) in terms:
        terms = with_ranges(terms, Sum, node.span)
    return add(*same_shape(ctx, terms, broadcast=True))


def _is_endless(ctx: Context) -> bool:
    """Whether every side goes on for ever. Beside a finite sum, closing dots may have an end."""
    chains = [top for top in ctx.statement if isinstance(top, Chain)]
    sides = [side for chain in chains for side in chain.sides]
    return bool(ctx.frame.owner) or all(
        any(
            is_mark(part, r"\infty") or (isinstance(part, Terms) and _dots(part.terms[-1]))
            for part in walk(side)
        )
        or ctx.scope.definitions.keys() & {use.key for use in mentions(side, ctx.scope)}
        for side in sides
    )


def _dots(node: Syntax) -> Term | None:
    if isinstance(node, Signed) and is_mark(node.body, r"\dots"):
        return Neg(DOTS) if node.sign == "-" else DOTS
    return None


def _mentioned(ctx: Context, node: Syntax) -> Term:
    use = ctx.mention(node)
    assert use is not None
    if use.primes:
        return raise_to(ctx, read_primed(ctx, use), use.power)
    if (matrix := _pseudoinverse(ctx, node, use) or single_entry(ctx, use)) is not None:
        return matrix
    if use.power is None:
        if use.name + "^{2}" in ctx.scope.definitions:
            ctx.learn("unsquared", use.name)
        return as_eigenvalue(ctx, read_symbol(ctx, use))
    if is_iterate(ctx, use):
        return read_symbol(ctx, _iterate(use))
    if (squared := _named_square(ctx, use)) is not None:
        return squared
    if isinstance(node, Script) and node.sup is use.power and unraised(node) in ctx.frame.bound:
        return raise_to(ctx, ctx.frame.bound[unraised(node)], use.power)
    return raise_to(ctx, as_eigenvalue(ctx, read_symbol(ctx, use)), use.power)


def _pseudoinverse(ctx: Context, node: Syntax, use: Mention) -> Term | None:
    """A⁺ of a matrix. Of anything else, or where the text gives it a meaning, it is a name."""
    if not isinstance(node, Script) or node.sup is None:
        return None
    sign, *turns = factors_of(node.sup.body if isinstance(node.sup, Signed) else node.sup)
    is_turned = isinstance(node.sup, Signed) and node.sup.sign == "+" and is_transpose(sign)
    if not (is_turned or is_mark(sign, "+")) or turns or use.key in ctx.scope.shapes:
        return None
    if use.key in ctx.scope.definitions:
        return None
    letter = unraised(node)
    whole = ctx.mention(letter)
    declared = whole and ctx.scope.shapes.get(whole.key)
    is_typed = bool(declared and declared.is_typed)
    if not (use.is_capital or is_typed):  # x⁺ is mostly the next iterate.
        return None
    matrix = ctx.read(letter)
    runs = (part for top in ctx.statement for part in walk(top) if isinstance(part, Product))
    if any(letter in run.factors and node in run.factors for run in runs):
        expect_matrix(ctx, matrix)
    if matrix.is_scalar or (1 in matrix.shape and not is_typed):
        return None
    if ctx.choose(f"{to_source(letter)}⁺ is a symbol of its own"):
        return None
    return Transpose(Pseudoinverse(matrix)) if is_turned else Pseudoinverse(matrix)


def _iterate(use: Mention) -> Mention:
    assert use.power is not None
    if isinstance(use.power, Number):
        return replace(use, name=f"{use.name}^{{{use.power.digits}}}", power=None)
    return replace(use, raised=(*use.raised, use.power), power=None)


def _named_square(ctx: Context, use: Mention) -> Term | None:
    """s² and s⁴, where s² is defined and s itself is never used."""
    name = use.name + "^{2}"
    if name not in ctx.scope.definitions or use.indices or use.key in ctx.frame.parameters:
        return None
    digits = use.power.digits if isinstance(use.power, Number) else "1"
    if "." in digits or int(digits) % 2:
        ctx.learn("unsquared", use.name)
    if ctx.knows("unsquared", use.name):
        return None
    term = read_symbol(ctx, Mention(use.letter, name))
    return term if digits == "2" else Pow(term, Num(Fraction(int(digits) // 2)))


def _scripted(ctx: Context, node: Script) -> Term:
    if (filler := sized_filler(ctx, node)) is not None:
        return raise_to(ctx, Transpose(filler) if node.primes else filler, node.sup)
    if ctx.mention(node) is not None:
        return count_named(ctx, node) or _mentioned(ctx, node)
    base, sub = node.base, node.sub
    if isinstance(base, Bracket) and sub is not None:
        if base.kind == "||":
            return raise_to(ctx, read_norm(ctx, base.body, sub), node.sup)
        if base.kind == "<" and not isinstance(base.body, Listing):
            return raise_to(ctx, read_average(ctx, base.body, sub), node.sup)
        if base.kind == "<" and isinstance(base.body, Listing):
            weight = None if order_of(sub) or is_own_space(ctx, sub) else ctx.read(sub)
            return raise_to(ctx, matrices.read_angles(ctx, base.body, weight), node.sup)
        limits = base.kind in ("eval", "[") and node.sup is not None and not is_transpose(node.sup)
        if base.kind == "{" and isinstance(sub, Chain):
            raise LatexError("a sequence stands where a value should", node.span)
        if base.kind == "eval" or isinstance(sub, Chain) or (limits and not _is_entry(ctx, sub)):
            return read_evaluation(ctx, base.body, sub, node.sup)
    match base:
        case Bracket(kind="(" | "[", body=Listing() as items) if (
            is_transpose(node.sup) or node.primes
        ):
            return matrices.read_transposed_list(ctx, items)
    if node.primes:
        return raise_to(ctx, read_primed(ctx, base, node.primes), node.sup)
    term = ctx.read(base)
    return raise_to(ctx, term if sub is None else entry_of(ctx, term, sub), node.sup)


def _is_entry(ctx: Context, sub: Syntax) -> bool:
    letters = [f for item in items_of(sub) for f in factors_of(item)]
    return all(isinstance(f, Letter) and f.text in ctx.scope.usage.indices for f in letters)


def entry_of(ctx: Context, term: Term, sub: Syntax) -> Term:
    """(AB)_{ij} and [Ax]_i. The subscript of a matrix may also just recall its shape."""
    if any(is_mark(factor, r"\times") for factor in factors_of(sub)):
        return term
    if is_mark(sub, "+"):
        return call("max", term, Num(Fraction(0)))
    expect_matrix(ctx, term)
    places = items_of(sub) if isinstance(sub, Listing) else factors_of(sub)
    if isinstance(sub, Number) and len(sub.digits) == 2 and 1 not in term.shape:
        places = [Number(sub.span, digit) for digit in sub.digits]
    indices = [None if is_slice(p) else read_index(ctx, p) for p in places]
    if len(indices) == 2 and isinstance(term, Diag) and term.shape[1] == 1:
        term = Diag(term)
    if len(indices) == 2 and any(indices) and not term.is_scalar:
        entry = Part(term, indices[0], indices[1])
        return fitted_part(ctx, entry) or entry
    if len(indices) == 1 and not term.is_scalar and indices[0]:
        entry = (
            Part(term, indices[0], ONE if term.shape[1] == 1 else None)
            if term.shape[0] != 1
            else Part(term, ONE, indices[0])
        )
        return fitted_part(ctx, entry) or entry
    raise LatexError("this subscript is not understood", sub.span)


def _bars(ctx: Context, body: Syntax) -> Term:
    """A size, a determinant, a length or an absolute value."""
    if (size := cardinality(ctx, body)) is not None:
        return size
    term = ctx.read(body)
    if term.is_scalar and not isinstance(body, Terms) and may_be_matrix(ctx, term):
        chance = ctx.scope.random or ctx.scope.usage.averaged  # |X| may be of a random number
        is_random = chance and any(symbol.name in Usually.RANDOM for symbol in free(term))
        signs = (sign for top in ctx.statement if isinstance(top, Chain) for sign in top.signs)
        is_number = bool(is_random) or any(sign.kind in ("<", "<=", ">", ">=") for sign in signs)
        other = "a determinant" if is_number else "an absolute value"
        if is_number == ctx.choose(f"the bars are {other}"):
            expect_matrix(ctx, term, capitals_only=True)
    if 1 not in term.shape:
        return determinant(ctx, square(ctx, term))
    if term.is_scalar or isinstance(term, Eigenvalues) or ctx.choose("the bars act on each entry"):
        return call("abs", term)
    return Norm(term)


def _bracket(ctx: Context, node: Bracket) -> Term:
    kind, body = node.kind, node.body
    if kind == "||":
        return read_norm(ctx, body, None)
    if kind == "|":
        return _bars(ctx, body)
    if kind in ("floor", "ceil"):
        return call(kind, ctx.read(body))
    if kind == "<" and isinstance(body, Listing):
        return matrices.read_angles(ctx, body)
    if kind == "<" and not isinstance(body, Chain):
        return read_average(ctx, body, None)
    match body:
        case Grid(rows=((above,), (below,))) if kind == "(":
            if ctx.choose("the column of two is a binomial coefficient"):
                return call("binomial", ctx.read(above), ctx.read(below))
    if kind == "[" and isinstance(body, Chain):
        return read_indicator(ctx, body)
    if kind in ("(", "[") and isinstance(body, Listing):
        return matrices.read_list(ctx, body, kind)
    if kind in ("(", "[", "{", "") and not isinstance(body, (Listing, Chain)):
        return ctx.read(body)
    raise LatexError("a set or an interval stands where a value should", node.span)


def _command(ctx: Context, node: Command) -> Term:
    if node.name == r"\frac" and is_quotient(node):
        return read_product(ctx, Product(node.span, (node,)))
    if node.name == r"\vec":
        raise Unsupported("an arrow over several letters is not understood")
    if node.name == r"\bar":
        return mean_of(ctx, node.arguments[0])
    if node.name == r"\binom" and (multinomial := matrices.read_multinomial(ctx, *node.arguments)):
        return multinomial
    first, *others = (ctx.read(argument) for argument in node.arguments)
    match node.name:
        case r"\frac":
            return divide(ctx, first, others[0])
        case r"\sqrt" if others:
            return _root(scalar(ctx, first), others[0])
        case r"\sqrt" if 1 in first.shape:
            return call("sqrt", first)
        case r"\sqrt":
            return power(ctx, first, Div(ONE, TWO))
        case r"\binom" if first.is_scalar and others[0].is_scalar:
            return call("binomial", first, others[0])
        case r"\binom":
            return matrices.block(ctx, [[first], others])
        case "!":
            if isinstance(node.arguments[0], Command) and node.arguments[0].name == "!":
                raise Unsupported("a double factorial is not understood")
            return call("factorial", first)
        case r"\underline":
            return first
        case r"\hat" | r"\tilde":
            ctx.unknown.add(node.name)
            return Call(node.name + r"{\cdot}", (first,), first.shape)
    raise LatexError(f"{node.name} of this is not understood", node.span)


def _root(body: Term, degree: Term) -> Term:
    """An odd root exists below zero too."""
    if isinstance(degree, Num) and degree.value % 2 == 1:
        return mul(call("sign", body), Pow(call("abs", body), Div(ONE, degree)))
    return Pow(body, Div(ONE, degree))
