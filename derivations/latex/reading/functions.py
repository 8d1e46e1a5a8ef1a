"""Named functions and operators, with or without brackets: log x, tr(A), E[X], max(a, b)."""

from collections.abc import Callable
from functools import partial, reduce

from derivations.latex.errors import LatexError
from derivations.latex.parsing.lettering import as_script, base_of, unraised
from derivations.latex.parsing.source import to_source
from derivations.latex.patterns import is_letter, items_of
from derivations.latex.reading.calls import derived, is_call, outer_scripts
from derivations.latex.reading.context import Context
from derivations.latex.reading.matrices import read_list
from derivations.latex.reading.optima import read_optimum
from derivations.latex.reading.powers import raise_to
from derivations.latex.reading.probability.events import is_probability, ratio_end
from derivations.latex.reading.probability.moments import MOMENTS, read_moment
from derivations.latex.reading.probability.operators import read_chance
from derivations.latex.reading.propositions import read_indicator
from derivations.latex.reading.shapes import determinant, expect_matrix, same_shape, scalar, square
from derivations.latex.symbols.chance import calls_in
from derivations.latex.symbols.operators import (
    OPTIMA,
    bracket_at,
    is_derivative,
    is_operator,
    is_sign,
)
from derivations.latex.symbols.usage import stem
from derivations.latex.symbols.words import span_of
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
    Signed,
    Syntax,
    Word,
    walk,
)
from derivations.terms import (
    FUNCTIONS,
    ZERO,
    Diag,
    Div,
    Filled,
    Term,
    Trace,
    Transpose,
    Unsupported,
    call,
    free,
    length,
    mul,
    num,
)
from derivations.terms.by_entries import entry_power

Builder = Callable[[Context, list[Term]], Term]


def _of_square(build: Callable[[Term], Term]) -> Builder:
    def apply(ctx: Context, arguments: list[Term]) -> Term:
        (matrix,) = arguments
        expect_matrix(ctx, matrix, capitals_only=True)
        return build(square(ctx, matrix))

    return apply


def _determinant(ctx: Context, arguments: list[Term]) -> Term:
    return _of_square(partial(determinant, ctx))(ctx, arguments)


def _diagonal(ctx: Context, arguments: list[Term]) -> Term:
    (term,) = arguments
    expect_matrix(ctx, term)
    return Diag(term if 1 in term.shape else square(ctx, term))


def _softmax(ctx: Context, arguments: list[Term]) -> Term:
    (scores,) = arguments
    expect_matrix(ctx, scores)
    if scores.is_scalar or 1 not in scores.shape:
        raise Unsupported("softmax is understood of a vector only")
    weights = call("exp", scores)
    column = weights if scores.shape[1] == 1 else Transpose(weights)
    return Div(weights, mul(Transpose(Filled(1, (length(scores), 1))), column))


def _extreme(name: str) -> Builder:
    def apply(ctx: Context, arguments: list[Term]) -> Term:
        same_shape(ctx, [term for term in arguments if not term.is_scalar] or arguments)
        return reduce(lambda a, b: call(name, a, b), map(ctx.current, arguments))

    return apply


def _tabled(name: str) -> Builder:
    return lambda ctx, arguments: call(name, scalar(ctx, arguments[0]))


# Spelling: how to build it, and the least and the most arguments that it takes.
_NAMED: dict[str, tuple[Builder, int, int]] = {
    **{
        spelling.lstrip("\\"): (_tabled(row.name), 1, 1)
        for row in FUNCTIONS.values()
        for spelling in row.spellings
        if row.arity == 1
    },
    **dict.fromkeys(("tr", "Tr", "trace", "Trace"), (_of_square(Trace), 1, 1)),
    **dict.fromkeys(("det", "Det"), (_determinant, 1, 1)),
    **dict.fromkeys(("diag", "Diag"), (_diagonal, 1, 1)),
    **{name: (_extreme(name), 2, 20) for name in ("max", "min")},
    "lg": (lambda ctx, arguments: call("log_base", *arguments, num(10)), 1, 1),
    "softmax": (_softmax, 1, 1),
}
_LOGARITHMS = "log", "ln", "lg"
_RECIPROCALS = {"det", "tr", "trace", "diag", *MOMENTS}  # Nobody inverts these as functions.
_INVERSES = {"sin": "arcsin", "cos": "arccos", "tan": "arctan", "tanh": "artanh", "sinh": "arsinh"}


def function_at(ctx: Context, run: Product, at: int) -> str:
    """The spelling of the named function at a position, unless the text defines its own; or ""."""
    base = base_of(run.factors[at])
    if isinstance(base, Word) and not base.accents and base.font != "bold":
        use = ctx.mention(run.factors[at])
        own = use is not None and use.key in ctx.scope.definitions
        return base.text if not own and base.text in (*_NAMED, *MOMENTS, *OPTIMA) else ""
    if not isinstance(base, Letter) or base.text not in "EV" or base.accents:
        return ""
    if base.font == "bb":
        return base.text
    bracket = bracket_at(run, at + 1, "(", "[", "{")
    if base.text == "E" and _names_law(run.factors[at]):
        return "E"
    if base.text in ctx.scope.definitions or base.text in ctx.scope.shapes:
        return ""
    if bracket is None:  # E β̂, in a text that writes E[β̂]
        after = run.factors[at + 1 : at + 2]
        is_averaged = any(type(x) is Letter and stem(x) in ctx.scope.usage.averaged for x in after)
        return "E" if is_averaged and is_letter(run.factors[at], "E") else ""
    if isinstance(bracket.body, Listing) and "|" not in bracket.body.separators:
        return ""
    averaged = any(item in ctx.scope.usage.averaged for item in _stems(bracket))
    if base.text == "V":
        is_random = any(letter in ctx.scope.random for letter, _ in _stems(bracket))
        return "V" if base.font == "roman" or is_random else ""
    if base.font or bracket.kind != "(" or isinstance(bracket.body, Listing):
        return "E"
    if any(is_probability(ctx, call) for call in calls_in(bracket.body)):
        return "E"
    capitals = any(letter.isupper() for letter, _ in _stems(bracket))
    return "E" if ctx.scope.random or (averaged and capitals) or _is_averaging(ctx) else ""


def _names_law(factor: Syntax) -> bool:
    r"""E_{x \sim p} and E_{q(z)} are expectations, whatever follows."""
    sub = as_script(factor).sub
    return sub is not None and any(isinstance(part, Chain | Bracket) for part in walk(sub))


def _is_averaging(ctx: Context) -> bool:
    return any(letter.isupper() for letter, _ in ctx.scope.usage.averaged)


def _stems(bracket: Bracket) -> list[tuple[str, tuple[str, ...]]]:
    bases = (base_of(item) for item in items_of(bracket.body))
    return [stem(base) for base in bases if isinstance(base, Letter)]


def read_function(ctx: Context, run: Product, at: int) -> tuple[Term, int] | None:
    if (indicator := read_indicator_at(ctx, run, at)) is not None:
        return indicator
    if (chance := read_chance(ctx, run, at)) is not None:
        return outer_scripts(ctx, chance, run.factors[at + 1]), at + 2
    name = function_at(ctx, run, at)
    if not name:
        return None
    factor = run.factors[at]
    head = as_script(factor)
    if at + 1 == len(run.factors):
        if name in MOMENTS:
            return None
        raise LatexError(f"{name} lacks its argument", factor.span)
    bracket = bracket_at(run, at + 1, "(", "[", "{", "")
    listed = bracket is not None and isinstance(bracket.body, Listing)
    if name in OPTIMA and (head.sub is not None or not listed or name not in _NAMED):
        return read_optimum(ctx, name, head.sub, span_of(run, at + 1)), len(run.factors)
    if name in MOMENTS and head.sub is not None and _runs_on(run, at + 1):
        return _applied(ctx, name, head, span_of(run, at + 1)), len(run.factors)
    if bracket is None or _takes_scripts(ctx, name, run.factors[at + 1]):
        end = at + 2 if bracket else _reach(ctx, run, at + 1, name)
        return _applied(ctx, name, head, span_of(run, at + 1, end)), end
    term = _applied(ctx, name, head, bracket.body)
    return outer_scripts(ctx, term, run.factors[at + 1]), at + 2


def _runs_on(run: Product, start: int) -> bool:
    """Whether an E with a subscript takes the rest of its product, as a sum does."""
    factor = run.factors[start]
    if bracket_at(run, start, "("):
        return isinstance(factor, Script) and isinstance(factor.sup, Number)
    later = (base_of(each) for each in run.factors[start + 1 :])
    is_repeated = (
        base_of(factor) != base_of(run.factors[start - 1])
        and base_of(run.factors[start - 1]) in later
    )
    return not (bracket_at(run, start, "[", "{", "") or is_repeated)


def _takes_scripts(ctx: Context, name: str, factor: Syntax) -> bool:
    """Whether a power is within the function: log (1 − p)ⁿ mostly is, and log(x)² mostly not."""
    if not isinstance(factor, Script) or factor.sup is None or name not in ("log", "ln"):
        return False
    if isinstance(factor.base, Bracket) and isinstance(factor.base.body, Letter):
        return False
    squared = factor.sup == Number(factor.span, "2")
    place = "inside" if squared else "outside"
    return squared == ctx.choose(f"the power is {place} the logarithm", factor)


def _reach(ctx: Context, run: Product, start: int, name: str) -> int:
    """Where an argument without brackets ends: sin 2x cos x, but cos φ\\,x and ln a · x."""
    whole = ratio_end(ctx, run, start) if name in _LOGARITHMS else None
    if whole and not ctx.choose(f"{name} ends at the slash", run.factors[start]):
        return whole
    ends = [_unit_end(ctx, run, start)]
    match run.factors[start : start + 3]:
        case (Number(), Mark(text="/"), Number()):
            return start + 3 if ctx.choose(f"{name} takes the whole quotient") else start + 1
    while (end := ends[-1]) < len(run.factors):
        factor = run.factors[end]
        if is_sign(factor) or is_operator(factor) or is_derivative(factor) or end in run.gaps:
            break
        base = base_of(factor)
        bold = isinstance(base, Letter) and base.font == "bold" and name not in ("tr", "det", "E")
        if name in _LOGARITHMS and function_at(ctx, run, end) == "exp" and len(ends) == 1:
            is_density = isinstance(run.factors[start], Command)  # log (1/Z) exp(−E)
            reach = "the first factor only" if is_density else "the whole product"
            if is_density != ctx.choose(f"{name} takes {reach}", run.factors[start], factor):
                return _unit_end(ctx, run, end)
            break
        if function_at(ctx, run, end) or (
            bold
            and not isinstance(factor, Script)
            and len(ends) == 1
            and not _is_transposed(run.factors[start])
        ):
            break
        ends.append(_unit_end(ctx, run, end))
    if len(ends) == 1:
        return ends[0]
    first, second = run.factors[start], run.factors[ends[0]]
    closed = ends[0] > start + 1 or isinstance(first, Bracket) or isinstance(second, Bracket)
    options = (
        [ends[0], ends[-1]] if closed and not isinstance(first, Number) else [ends[-1], ends[0]]
    )
    if all(type(each) in (Letter, Number) for each in run.factors[start : ends[-1]]):
        return options[0]
    inside = calls_in(span_of(run, start, ends[-1]))
    if len(inside) > 1 and all(is_probability(ctx, each) for each in inside):
        return options[ctx.either(name, first, second)]
    reach = "the whole product" if options[1] == ends[-1] else "the first factor only"
    return options[ctx.choose(f"{name} takes {reach}", first, second)]


def _is_transposed(factor: Syntax) -> bool:
    return (
        isinstance(factor, Script) and factor.sup is not None and not isinstance(factor.sup, Number)
    )


def _unit_end(ctx: Context, run: Product, at: int) -> int:
    """The end of the one value that starts at a position."""
    if is_operator(run.factors[at]):
        return len(run.factors)
    bracket = bracket_at(run, at + 1, "(", "[", "{", "")
    if name := function_at(ctx, run, at):
        if at + 1 == len(run.factors) or bracket:
            return min(at + 2, len(run.factors))
        chain = at + 1
        while chain + 1 < len(run.factors) and function_at(ctx, run, chain):
            if bracket_at(run, chain + 1, "(", "[", "{", ""):
                return chain + 2
            chain += 1
        return _reach(ctx, run, chain, name) if not function_at(ctx, run, chain) else chain + 1
    use = ctx.mention(run.factors[at]) if bracket else None
    return at + 2 if use and bracket and is_call(ctx, use, bracket) else at + 1


def _applied(ctx: Context, name: str, head: Script, inside: Syntax) -> Term:
    sup = head.sup
    if isinstance(sup, Signed) and name in _INVERSES and to_source(sup) == "-1":
        name, sup = _INVERSES[name], None
    elif isinstance(sup, Signed) and to_source(sup) == "-1" and name not in _RECIPROCALS:
        raise Unsupported(f"the inverse function of {name} is not understood")
    if name in MOMENTS:
        return raise_to(ctx, read_moment(ctx, name, head, inside), sup)
    build, least, most = _NAMED[name]
    conditional = isinstance(inside, Listing) and "|" in inside.separators
    if isinstance(inside, Listing) and most == 1 and name.lower() in ("diag", "softmax"):
        arguments = [read_list(ctx, inside, "(")]
    elif name.lower() == "diag" and (powers := _powers_of_entries(ctx, inside)):
        arguments = [powers]
    else:
        arguments = [ctx.read(item) for item in items_of(inside)]
    if conditional or not least <= len(arguments) <= most:
        raise LatexError(f"{name} does not take these arguments", inside.span)
    if name in _LOGARITHMS and arguments == [ZERO] and any(map(_has_zero_factor, ctx.statement)):
        raise Unsupported("log 0 has a value only by a convention, such as 0 log 0 = 0")
    if name in _LOGARITHMS and head.sub is not None:
        term: Term = call("log_base", arguments[0], ctx.read(head.sub))
    elif head.sub is not None:
        raise LatexError(f"the subscript of {name} is not understood", head.sub.span)
    elif name == "log" and (base := _base_of_log(ctx, arguments[0])):
        term = call("log_base", arguments[0], num(base))
    else:
        term = build(ctx, arguments)
    return raise_to(ctx, derived(term, head.primes), sup)


def _powers_of_entries(ctx: Context, inside: Syntax) -> Term | None:
    """The σ² of diag(σ²), where σ is a vector."""
    use = ctx.mention(inside)
    if not (use and isinstance(inside, Script) and isinstance(use.power, Number)):
        return None
    if f"{use.name}^{{2}}" in ctx.scope.definitions:
        return None
    expect_matrix(ctx, vector := ctx.read(unraised(inside)))
    is_vector = vector.shape.count(1) == 1
    return entry_power(vector, ctx.read(use.power)) if is_vector else None


def _has_zero_factor(node: Syntax) -> bool:
    runs = (part for part in walk(node) if isinstance(part, Product))
    return any(run.factors[0] == Number(run.span, "0") for run in runs)


def _base_of_log(ctx: Context, argument: Term) -> int | None:
    """The base that the text states. If it states none, a number may show 2 or 10."""
    if stated := ctx.scope.log_base:
        return int(stated) if stated.isdigit() else None
    bases = (2, 10) if not free(argument) else ()
    return next((base for base in bases if ctx.choose(f"log is to base {base}")), None)


def read_indicator_at(ctx: Context, run: Product, at: int) -> tuple[Term, int] | None:
    r"""`\mathbb{1}[x > 0]`, `I(y = k)` and `\mathbf{1}_{\{x > 0\}}`."""
    factor = run.factors[at]
    base = base_of(factor)
    text = base.text if isinstance(base, Letter) else base.digits if type(base) is Number else ""
    if text not in ("1", "I", r"\chi", r"\delta"):
        return None
    if isinstance(factor, Script) and factor.sub is not None:
        condition = factor.sub.body if isinstance(factor.sub, Bracket) else factor.sub
        if isinstance(condition, Chain):
            return read_indicator(ctx, condition), at + 1
    bracket = bracket_at(run, at + 1, "(", "[", "{")
    if bracket is not None and all(isinstance(item, Chain) for item in items_of(bracket.body)):
        return outer_scripts(ctx, read_indicator(ctx, bracket.body), run.factors[at + 1]), at + 2
    return None
