"""What a reading had to infer: names for the sizes that nobody stated, and words for it all."""

from collections.abc import Iterator
from itertools import chain, count

from derivations import terms as t
from derivations.latex.reading.context import Context
from derivations.latex.symbols.priors import Usually
from derivations.latex.symbols.unification import Kind, is_free, with_sizes
from derivations.latex.symbols.usage import stem
from derivations.latex.syntax import Letter, Mark, Product, walk
from derivations.terms.tree import kinds_in

_PLAIN = {t.Var, t.Num, t.Add, t.Neg, t.Mul, t.Pow, t.Transpose}


def fix_sizes(ctx: Context) -> None:
    """Sizes that nothing fixed: x has just the entries that are named, and 1ᵀ1 = n needs an n."""
    for size, last in ctx.entries.items():
        if last > 1 and is_free(ctx.size(size)):
            ctx.unify(size, last)
    declared = [s for d in ctx.scope.shapes.values() for s in d.sizes if isinstance(s, Letter)]
    names = [use.name for use in ctx.used.values()]
    counts = [name for name in names if name in Usually.COUNT or name in Usually.SIZE]
    counts = counts or [
        name for name in names if name in Usually.CAPITAL_SIZE and t.Var(name) in ctx.keys
    ]
    options = list(dict.fromkeys([*counts, *(size.text for size in declared)]))
    for size in sorted(ctx.fitting) if counts or (options and ctx.definitions) else ():
        if ctx.size(size) == size:
            ctx.unify(size, options[ctx.either("the size of I or 1", options=min(len(options), 3))])


def with_named_sizes(ctx: Context, claim: t.Claim) -> t.Claim:
    """The claim with a letter that it does not use yet for each free size."""
    nodes = (claim.statement, *claim.facts, *claim.definitions)
    parts = list(t.walk(*nodes))
    taken = {part.name for part in parts if isinstance(part, (t.Var, t.Call))}
    taken |= t.shape_letters(*nodes) | ctx.scope.definitions.keys()
    letters = chain(Usually.SIZE.letters, (f"n_{{{k}}}" for k in count(1)))
    unused = (letter for letter in letters if letter not in taken)
    terms = [part for part in parts if isinstance(part, t.Term)]
    terms.sort(key=lambda term: not isinstance(term, t.Var) or 1 in term.shape)  # X is n × d.
    found = [*(name for term in terms for name in t.size_letters(*term.shape)), *sorted(taken)]
    sizes = dict[str, t.Size](zip(dict.fromkeys(filter(is_free, found)), unused, strict=False))
    ctx.named = sizes
    return t.Claim(
        with_sizes(claim.statement, sizes),
        tuple(with_sizes(fact, sizes) for fact in claim.facts),
        tuple(with_sizes(definition, sizes) for definition in claim.definitions),
    )


def in_words(ctx: Context, claim: t.Claim) -> tuple[str, ...]:
    return tuple(dict.fromkeys([*_shapes(ctx, claim), *ctx.taken]))


def _shapes(ctx: Context, claim: t.Claim) -> Iterator[str]:
    guessed = {term.name for term in ctx.keys if isinstance(term, t.Var) and not term.is_scalar}
    for var in t.walk(claim.statement, *claim.definitions, *claim.facts):
        if isinstance(var, t.Var) and var.name in guessed and not var.is_scalar:
            guessed.remove(var.name)
            name, (rows, columns) = t.to_text(var), var.shape
            space = t.to_text(t.Pow(t.Var("ℝ"), t.size_term(rows)))
            yield f"{name} in {space}" if columns == 1 else f"{name} as {t.describe(var.shape)}"


def possible_arrays(ctx: Context, claim: t.Claim, has_vectors: bool) -> dict[str, Kind]:
    """The capitals that are only added and multiplied, so that their order may matter.

    Where the text speaks of vectors, the letters beside a dot are among them.
    """
    keys = {
        term: key for term, key in ctx.keys.items() if isinstance(term, t.Var) and term.is_scalar
    }
    capitals = {term for term, key in keys.items() if ctx.used[key].is_capital and not term.indices}
    capitals -= {t.Var(name) for name in ctx.scope.usage.numbers}
    dotted = _dotted(ctx) if has_vectors else set()
    vectors = {term for term, key in keys.items() if ctx.used[key].letter in dotted} - capitals
    if len(capitals) < 2 and not vectors:
        return {}
    statement, *facts = t.unfold_all([claim.statement, *claim.facts], claim.definitions)
    parts = list(t.walk(statement, *facts))
    numbers = t.free(*(shown for part in parts for shown in _shown_as_numbers(part)))
    capitals = {var for var in capitals if var.symbol in t.free(statement) - numbers}
    kinds: dict[str, Kind] = {keys[var]: "vector" for var in vectors if var.symbol not in numbers}
    return kinds | {keys[var]: "matrix" for var in capitals if len(capitals) > 1}


def _dotted(ctx: Context) -> set[object]:
    runs = (node for top in ctx.statement for node in walk(top) if isinstance(node, Product))
    return {
        letter
        for run in runs
        if len(run.factors) == 3 and run.factors[1] == Mark(run.span, r"\cdot")
        if all(isinstance(factor, Letter) for factor in run.factors[::2])
        for letter in run.factors[::2]
    }


def _shown_as_numbers(node: t.Node) -> tuple[t.Node, ...]:
    match node:
        case t.Relation(sign) if sign not in ("=", "!="):
            return node.children
        case t.Add(terms) if any(not t.free(term) for term in terms):
            return terms
        case t.Div(_, number) | t.Pow(_, number):
            return (number,)
        case t.Sum(_, lower, upper):
            return lower, upper
        case t.Relation() | t.Add() | t.Mul() | t.Neg() | t.And() | t.Implies() | t.Iff():
            return ()
    return node.children


def narrowed(ctx: Context, claim: t.Claim) -> str | None:
    """A shape that the reading needs and the notation speaks against, to complete "holds if"."""
    return _squared(ctx, claim) or _divisor(ctx, claim)


def _divisor(ctx: Context, claim: t.Claim) -> str | None:
    """To divide by a capital that is transposed, or has a determinant, makes it no number."""
    parts = list(t.walk(claim.statement))
    square = {part.arg for part in parts if isinstance(part, (t.Det, t.Trace))}
    guessed = {term.name: ctx.used[key] for term, key in ctx.keys.items() if type(term) is t.Var}
    for below in (part.denominator for part in parts if isinstance(part, t.Div)):
        if not kinds_in(below) <= _PLAIN:
            continue
        symbols = [var for var in t.walk(below) if isinstance(var, t.Var)]
        if all(v.name in guessed and guessed[v.name].is_capital and 1 in v.shape for v in symbols):
            for var in symbols:
                if var in square or stem(guessed[var.name].letter) in ctx.scope.usage.matrices:
                    return f"{t.to_text(var)} is a {'number' if var.is_scalar else 'vector'}"
    return None


def _squared(ctx: Context, claim: t.Claim) -> str | None:
    """Nobody inverts XᵀX for an X that is square."""
    guessed = {term.name for term in ctx.keys if isinstance(term, t.Var)}
    parts = list(t.walk(claim.statement))
    inverted = {part.arg for part in parts if isinstance(part, t.Inverse)}
    for product in inverted:
        match product:
            case t.Mul((t.Transpose(t.Var() as first), second)) if first == second:
                if first.name in guessed and first in inverted:
                    return f"{t.to_text(first)} is square"
    return None
