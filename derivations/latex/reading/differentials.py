"""A d or a ∂ before a symbol, a bracket or a function: dx, d(X⁻¹), ∂ tr X."""

from collections.abc import Iterator
from itertools import pairwise

from derivations import terms as t
from derivations.latex.parsing.lettering import as_script, base_of, is_mark
from derivations.latex.patterns import factors_of, is_differential, is_letter
from derivations.latex.reading.context import Context
from derivations.latex.reading.derivatives import order_of
from derivations.latex.symbols.operators import bracket_at, is_operator, is_sign
from derivations.latex.symbols.priors import Usually
from derivations.latex.symbols.words import is_quotient, span_of
from derivations.latex.syntax import (
    Bracket,
    Chain,
    Command,
    Letter,
    Listing,
    Number,
    Product,
    Script,
    Syntax,
    Word,
    parts,
    walk,
)
from derivations.terms import Term


def read_differential(ctx: Context, run: Product, at: int) -> tuple[Term, int] | None:
    sign = run.factors[at]
    if not _is_prefix(run, at) or not _is_meant(ctx, base_of(sign)):
        return None
    end = _operand_end(ctx, run, at + 1)
    operand, power = span_of(run, at + 1, end), None
    match operand:
        case Script(base=Letter(), sup=Number() as sup):
            if not ctx.choose("the power is inside the differential"):
                operand, power = Script(operand.span, operand.base, operand.sub), ctx.read(sup)
                operand = operand if operand.sub else operand.base
    term = body = ctx.read(operand)
    _note_doubts(ctx, run, sign, body)
    varied = _varied(ctx, body)
    if isinstance(body, t.Var) and any(body == d.head and not t.free(d) for d in _definitions(ctx)):
        return t.Var(rf"\mathrm{{d}}{body.name}", body.shape), end  # x = 2 and dx = 0.1
    for _ in range(order_of(sign)):
        term = t.Differential(term, varied)
    return t.Pow(term, power) if power else term, end


def _is_prefix(run: Product, at: int) -> bool:
    sign = run.factors[at]
    if not is_differential(sign) or as_script(sign).sub or as_script(sign).primes:
        return False
    if at + 1 == len(run.factors) or not isinstance(as_script(sign).sup, Number | None):
        return False
    operand = base_of(run.factors[at + 1])
    if isinstance(operand, Bracket):
        return not isinstance(operand.body, (Listing, Chain))
    return isinstance(operand, (Letter, Word, Command)) or is_operator(operand)


def _outside_quotients(node: Syntax) -> Iterator[Syntax]:
    if not (isinstance(node, Command) and node.name == r"\frac" and is_quotient(node)):
        yield node
        for part in parts(node):
            yield from _outside_quotients(part)


def _is_meant(ctx: Context, sign: Syntax) -> bool:
    """A slanted d is a number where it has a value or stands alone, or among constants."""
    if not isinstance(sign, Letter) or sign.font == "roman":
        return True
    scope, frame = ctx.scope, ctx.frame
    known = scope.definitions, scope.shapes, scope.functions, frame.indices, frame.parameters
    if any("d" in names for names in known):
        return False
    naming = scope.definitions.get(frame.owner)
    nodes = [
        n for top in ([naming.body] if naming else ctx.statement) for n in _outside_quotients(top)
    ]
    runs = (node for node in nodes if isinstance(node, Product))
    prefixes = sum(
        _is_prefix(run, at) and is_letter(base_of(factor), "d")
        for run in runs
        for at, factor in enumerate(run.factors)
    )
    if prefixes < sum(is_letter(node, "d") for node in nodes):
        return False
    spaced = (run.factors[at] for run in nodes if isinstance(run, Product) for at in run.gaps)
    if any(is_letter(factor, "d") for factor in spaced):
        return True
    is_number = "d" in scope.usage.numbers and prefixes < 2
    pairs = (pair for run in nodes if isinstance(run, Product) for pair in pairwise(run.factors))
    scales = (is_letter(d, "d") and getattr(f, "text", "") in ("log", "ln") for d, f in pairs)
    is_number |= (
        prefixes == 1 and any(scales) and ctx.head is not None and not _opens_with_d(ctx.head)
    )
    letters = {node.text for node in nodes if isinstance(node, Letter)} - {"d"}
    is_number |= all(letter in Usually.COUNT or letter in Usually.CONSTANT for letter in letters)
    is_number |= any(is_letter(node, "c") for node in nodes) and any(
        is_letter(node, "a", "b") for node in nodes
    )
    return is_number == ctx.choose(f"d is {'a differential' if is_number else 'a number'}")


def _opens_with_d(side: Syntax) -> bool:
    return is_differential(factors_of(side)[0])


def _operand_end(ctx: Context, run: Product, start: int) -> int:
    """One symbol, call or bracket. A function without brackets reaches to the next differential."""
    first = run.factors[start]
    use = ctx.mention(first)
    if isinstance(base_of(first), Word) or is_operator(first):
        if isinstance(base_of(first), Word) and bracket_at(run, start + 1, "(", "[", "{", ""):
            return start + 2
        later = range(start + 2, len(run.factors))
        stops = (at for at in later if _is_prefix(run, at) or is_sign(run.factors[at]))
        return len(run.factors) if is_operator(first) else next(stops, len(run.factors))
    is_function = use is not None and (
        use.letter.text in Usually.ONLY_FUNCTION or use.name in ctx.scope.functions
    )
    return start + 1 + bool(is_function and bracket_at(run, start + 1, "("))


def _definitions(ctx: Context) -> list[t.Definition]:
    return [ctx.current(found) for found in ctx.definitions.values() if found]


def _varied(ctx: Context, body: Term) -> tuple[str, ...]:
    """The symbols that have a differential of their own in the step, and the usual variables."""
    whole = body
    while isinstance(whole, (t.Part, t.Transpose)):
        whole = whole.arg
    if isinstance(whole, t.Var):
        ctx.learn("differential", whole.name)
    used = t.used_definitions([body], _definitions(ctx))
    symbols = t.free(body, *used) - t.integer_symbols(body, *used)
    names = {symbol.name for symbol in symbols if not symbol.is_function}
    letters = {use.name: use.letter.text for use in ctx.used.values()}
    varied = []
    for name in sorted(names - {found.head.name for found in used}):
        text = t.to_text(t.Var(name))
        usual = letters.get(name, "").lower() in Usually.VARIABLE
        if ctx.knows("differential", name) or (usual and not ctx.choose(f"{text} is constant")):
            varied.append(name)
        elif not usual:
            ctx.taken.append(f"{text} as constant")
    valued = (found.head.name for found in used if not t.free(found))
    if any(ctx.knows("differential", name) for name in valued):
        ctx.unknown.add("the differential of a symbol that has a value")
    return tuple(varied)


def _note_doubts(ctx: Context, run: Product, sign: Syntax, body: Term) -> None:
    """dW may be the gradient of a loss or Brownian motion, and du of a free u can be anything."""
    is_side = len(run.factors) == 2 and any(
        run is getattr(top, "sides", [None])[0] for top in ctx.statement
    )
    if isinstance(body, t.Var) and is_side:
        is_free = body.name not in ctx.scope.definitions and not ctx.scope.facts
        if is_free or (
            not body.is_scalar and is_letter(sign, "d") and not getattr(sign, "font", "")
        ):
            ctx.unknown.add("this differential")
    runs = [node for top in ctx.statement for node in walk(top) if isinstance(node, Product)]
    operands = [
        base_of(r.factors[k + 1]) for r in runs for k in range(len(r.factors)) if _is_prefix(r, k)
    ]
    timed = any(is_letter(node, "t") for top in ctx.statement for node in walk(top))
    if timed and any(is_letter(operand, "W", "B", "Z") for operand in operands):
        ctx.unknown.add("a stochastic differential")
    if is_mark(base_of(sign), r"\partial") and len(operands) < 2:
        ctx.unknown.add("a subdifferential or a boundary")
