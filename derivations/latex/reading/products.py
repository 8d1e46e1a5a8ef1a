"""Factors side by side to a term: where each call, sum and derivative among them ends."""

from collections.abc import Callable
from functools import partial, reduce
from itertools import groupby
from operator import itemgetter

from derivations.latex.errors import MAX_FACTORS, LatexError
from derivations.latex.parsing import commands as known
from derivations.latex.parsing.lettering import as_script, base_of, is_mark
from derivations.latex.parsing.source import to_source
from derivations.latex.patterns import is_letter, is_transpose
from derivations.latex.reading.calls import read_call
from derivations.latex.reading.context import Context
from derivations.latex.reading.derivatives import read_quotient, read_slash
from derivations.latex.reading.differentials import read_differential
from derivations.latex.reading.ellipses import DOTS, with_ranges
from derivations.latex.reading.extremes import read_extreme_entry
from derivations.latex.reading.functions import read_function
from derivations.latex.reading.gradients import read_gradient
from derivations.latex.reading.integrals import read_integral, read_limit
from derivations.latex.reading.lettered import read_lettered
from derivations.latex.reading.linear_algebra import of_whole_matrix, read_operator
from derivations.latex.reading.powers import divide, entry_quotient
from derivations.latex.reading.shapes import expect_matrix, same_shape, times
from derivations.latex.reading.spectra import read_extreme_value, read_total
from derivations.latex.reading.sums import read_sum
from derivations.latex.symbols.operators import bracket_at, is_operator
from derivations.latex.syntax import Bracket, Command, Letter, Mark, Number, Product, Syntax, Word
from derivations.terms import (
    ONE,
    Block,
    Hadamard,
    Kronecker,
    Mul,
    Num,
    Part,
    ShapeError,
    Term,
    Transpose,
    Unsupported,
    mul,
    num,
    sub,
)
from derivations.terms import Product as RangeProduct

Reader = Callable[[Context, Product, int], tuple[Term, int] | None]

# By the kind of a factor's base: the readers that may take it with what follows it. Each gives a
# term and where it stopped, or None.
_READERS: dict[type, tuple[Reader, ...]] = {
    Mark: (read_total, read_sum, read_gradient, read_slash, read_integral, read_differential),
    Letter: (read_sum, read_slash, read_differential, read_extreme_value, read_function, read_call),
    Word: (read_limit, read_operator, read_extreme_entry, read_function, read_call),
    Command: (read_quotient,),
    Number: (read_function,),
    Bracket: (read_call,),
}
# The letters that can be operators even with no bracket after them.
_SPECIAL_LETTERS = known.words(r"d E V I 1 \chi \delta \Sigma \Pi")
_LOOSE = r"\odot", r"\circ", r"\oslash", r"\otimes"
_MAX_QUOTIENTS = 20

Unit = tuple[Term, Syntax, bool]  # a term, its first factor, and whether a gap comes before it


def read_product(ctx: Context, run: Product) -> Term:
    if len(run.factors) > MAX_FACTORS:
        raise LatexError(f"a product is past the limit of {MAX_FACTORS} factors", run.span)
    match run.factors:
        case (Number(digits=digits) as number, Mark(text=r"\dots")) if "." in digits:
            return ctx.read(number)  # 0.693…
    signs: list[str] = [""]
    groups: list[list[Unit]] = [[]]
    at = 0
    while at < len(run.factors):
        factor = run.factors[at]
        if isinstance(factor, Mark) and factor.text in known.TIMES:
            if not groups[-1] or at + 1 == len(run.factors):
                raise LatexError(f"{factor.text} lacks an operand", factor.span)
            signs.append(factor.text)
            groups.append([])
            at += 1
        elif is_mark(factor, r"\%") and groups[-1]:
            groups[-1].append((_percent(groups[-1].pop()[0]), factor, False))
            at += 1
        else:
            _check_number(run, at)
            term, end = _unit(ctx, run, at)
            groups[-1].append((term, factor, at in run.gaps))
            at = end
    if signs.count("/") > _MAX_QUOTIENTS:
        raise LatexError(f"nesting is past the limit of {_MAX_QUOTIENTS} quotients", run.span)
    return _combine(ctx, run, signs, groups)


def _unit(ctx: Context, run: Product, at: int) -> tuple[Term, int]:
    factor = run.factors[at]
    if is_mark(factor, r"\dots"):
        return DOTS, at + 1
    base = base_of(factor)
    plain = type(base) is Letter and base.text not in _SPECIAL_LETTERS
    is_delta = is_letter(base, r"\delta") and len(getattr(ctx.mention(factor), "lower", ())) == 2
    if (is_delta and not bracket_at(run, at + 1, "[", "{")) or _scales_a_transpose(ctx, run, at):
        return ctx.read(factor), at + 1
    if getattr(base, "text", "") in ("H", "J") and (found := read_lettered(ctx, run, at)):
        return found
    if not plain or bracket_at(run, at + 1, "(", "[", "{"):
        for reader in _READERS.get(type(base), ()):
            if (found := reader(ctx, run, at)) is not None:
                return of_whole_matrix(ctx, found[0]), found[1]
    return ctx.read(factor), at + 1


def _scales_a_transpose(ctx: Context, run: Product, at: int) -> bool:
    """Whether it is the β of β(m)ᵀ, which has a value that is a number."""
    if not bracket_at(run, at + 1, "(") or not is_transpose(as_script(run.factors[at + 1]).sup):
        return False
    use = ctx.mention(run.factors[at])
    naming = use and ctx.scope.definitions.get(use.key)
    return bool(naming and not naming.parameters and ctx.read(run.factors[at]).is_scalar)


def _check_number(run: Product, at: int) -> None:
    """`x2` is more likely a lost subscript than a product, and `1 000` is not zero."""
    if at and isinstance(base_of(factor := run.factors[at]), Number):
        before = run.factors[at - 1]
        touching = isinstance(before, Letter) and before.span.end == factor.span.start
        if touching or (isinstance(before, Number) and isinstance(factor, Number)):
            raise LatexError("a number follows without a sign of multiplication", factor.span)


def _percent(term: Term) -> Term:
    if not isinstance(term, Num):
        raise Unsupported("a per cent sign follows something other than a number")
    value, places = term.value / 100, len(term.digits.partition(".")[2]) + 2
    scaled = str(int(value * 10**places)).rjust(places + 1, "0")
    return Num(value, f"{scaled[:-places]}.{scaled[-places:]}")


def _combine(ctx: Context, run: Product, signs: list[str], groups: list[list[Unit]]) -> Term:
    def product(factors: list[Term]) -> Term:
        return times(
            ctx, with_ranges(factors, RangeProduct, run.span) if DOTS in factors else factors
        )

    operands: list[Term] = []  # those of ⊙, ⊘ and ⊗ so far, which bind less tightly than the rest
    loose: list[str] = []
    factors: list[Term] = []
    for sign, group in zip(signs, groups, strict=True):
        terms = [term for term, _, _ in group]
        if sign == "/":
            count = _denominator(ctx, group)
            factors = [divide(ctx, product(factors), product(terms[:count])), *terms[count:]]
        elif sign == r"\otimes" and ctx.resort_to("⊗ joins only its neighbours"):
            factors = [*factors[:-1], _kronecker(ctx, factors[-1], terms[0]), *terms[1:]]
        elif sign in _LOOSE:
            loose.append(sign)
            operands.append(product(factors))
            factors = terms
        elif sign not in ("", r"\cdot", r"\times", "*") or (
            sign == "*" and ctx.scope.usage.own_star
        ):
            raise Unsupported(f"the operation {sign} is not understood")
        elif sign and (dotted := _between_vectors(ctx, sign, factors, terms)) is not None:
            factors = [dotted]
        else:
            factors += terms
    term, *others = [*operands, product(factors)]
    for sign, run_of in groupby(zip(loose, others, strict=True), key=itemgetter(0)):
        term = _joined(ctx, sign, [term, *map(itemgetter(1), run_of)])
    return term


def _joined(ctx: Context, sign: str, operands: list[Term]) -> Term:
    if sign == r"\otimes":
        return reduce(partial(_kronecker, ctx), operands)
    if sign == r"\oslash":
        return reduce(partial(entry_quotient, ctx), operands)
    if sign == r"\circ" and all(operand.is_scalar for operand in operands):
        raise Unsupported("a composition of functions is not understood")
    return Hadamard(tuple(same_shape(ctx, operands, broadcast=True)))


def _kronecker(ctx: Context, left: Term, right: Term) -> Term:
    """Between two columns it may be the outer product, and some write it for ⊙."""
    for side in (left, right):
        expect_matrix(ctx, side)
    left, right = ctx.current(left), ctx.current(right)
    columns = left.shape[1] == right.shape[1] == 1 and not (left.is_scalar or right.is_scalar)
    if columns and ctx.choose("⊗ is the outer product"):
        return Mul((left, Transpose(right)))
    if ctx.resort_to("⊗ acts on each entry"):
        return Hadamard(tuple(same_shape(ctx, [left, right])))
    return Kronecker(left, right)


def _cross(ctx: Context, first: Term, second: Term) -> Term:
    if first.shape[1] != 1 or not ctx.unify(first.shape[0], 3):
        raise Unsupported("a cross product is understood of two columns of three entries")
    a, b = ([Part(ctx.current(side), num(k), ONE) for k in (1, 2, 3)] for side in (first, second))
    pairs = (1, 2), (2, 0), (0, 1)
    return Block(tuple((sub(mul(a[j], b[k]), mul(a[k], b[j])),) for j, k in pairs))


def _denominator(ctx: Context, group: list[Unit]) -> int:
    """How many of the factors after a slash divide: x/2σ² mostly means x/(2σ²), but not 1/n Σ."""
    count = 1
    for term, factor, gap in group[1:]:
        if gap or not term.is_scalar or is_operator(factor):
            break
        count += 1
    return (
        1
        if count > 1 and ctx.choose(f"the slash divides by {to_source(group[0][1])} alone")
        else count
    )


def _between_vectors(ctx: Context, sign: str, left: list[Term], right: list[Term]) -> Term | None:
    """A dot between two vectors of one shape is their inner product, or else entry by entry."""
    if all(term.is_scalar for term in left) or all(term.is_scalar for term in right):
        return None
    try:
        first, second = (mul(*map(ctx.current, side)) for side in (left, right))
    except ShapeError:
        return None
    columns = first.shape[1] == second.shape[1] == 1
    rows = first.shape[0] == second.shape[0] == 1
    if first.is_scalar or second.is_scalar or not (columns or rows):
        return None
    if not (
        ctx.unify(first.shape[0], second.shape[0]) and ctx.unify(first.shape[1], second.shape[1])
    ):
        return None
    first, second = ctx.current(first), ctx.current(second)
    if sign == r"\times":
        return _cross(ctx, first, second)
    other = "is an inner product" if sign == "*" else "acts on each entry"
    if (sign == "*") != ctx.choose(f"the product of the vectors {other}"):
        return Hadamard((first, second))
    return Mul((Transpose(first), second) if columns else (first, Transpose(second)))
