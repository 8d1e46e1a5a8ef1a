"""The symbols that need no declaration: e, π, δ_ij, e_i, and the I, 0 and 1 of any size."""

from __future__ import annotations

from dataclasses import replace

from derivations.latex.parsing.source import to_source
from derivations.latex.patterns import factors_of, is_letter, is_transpose, items_of
from derivations.latex.reading.context import Context
from derivations.latex.reading.shapes import read_index, read_size, stated_shape
from derivations.latex.symbols.given import split_space
from derivations.latex.symbols.names import Mention, letter_name
from derivations.latex.symbols.priors import Usually
from derivations.latex.symbols.usage import stem
from derivations.latex.syntax import Letter, Number, Script, Word
from derivations.terms import ONE, PI, Delta, E, Filled, Identity, Mul, Part, Term


def standard_symbol(ctx: Context, use: Mention) -> Term | None:
    """e, π, Kronecker's δ, and the I, 0 and 1 that take the size that fits."""
    letter = use.letter
    if letter.text not in ("e", r"\pi", r"\delta", "I", "0", "1") or letter.accents:
        return None
    if use.key in ctx.scope.definitions and letter.text not in "01":
        return None
    if letter.text in "I01":
        return _filler(ctx, use)
    if letter.text == "e" and len(use.lower) == 1 and use.key not in ctx.scope.shapes:
        return _basis_vector(ctx, use)
    if use.key in ctx.scope.shapes or use.is_bold:
        return None
    if letter.text == r"\delta":
        pair = len(use.lower) == 2 and use.name == letter.text and not use.raised
        return Delta(*(read_index(ctx, index) for index in use.lower)) if pair else None
    if use.indices or not is_letter(letter, "e", r"\pi") or "_" in use.name or "^" in use.name:
        return None
    usage = ctx.scope.usage
    chance = letter.text != "e" and stem(letter) in usage.probabilities | usage.stationary
    if chance or is_transpose(use.power) or ctx.knows("varied", use.name):
        return None
    if ctx.resort_to(f"{use.name} is a symbol of its own"):
        return None
    return E if letter.text == "e" else PI


def _basis_vector(ctx: Context, use: Mention) -> Term | None:
    """e_i is a column of the identity where it is a vector, and e is nothing else."""
    vector = use.is_bold or stem(use.letter) in ctx.scope.usage.matrices
    if not vector or use.name in ctx.scope.shapes or use.name in ctx.scope.definitions:
        return None
    is_likely = any(declared.is_typed for declared in ctx.scope.shapes.values())
    if is_likely == ctx.choose(f"e is {'any' if is_likely else 'a basis'} vector"):
        return None
    size = ctx.any_size(id(use.letter))
    ctx.fitting.update([str(size)] * ctx.is_free(size))
    return Part(Identity(size), None, read_index(ctx, use.lower[0]))


def single_entry(ctx: Context, use: Mention) -> Term | None:
    """J^{ij}, the matrix with a 1 in row i and column j and zeros elsewhere."""
    if use.letter.text != "J" or use.power is None or use.indices:
        return None
    places = [place for item in items_of(use.power) for place in factors_of(item)]
    if len(places) != 2 or use.key in ctx.scope.definitions or use.key in ctx.scope.shapes:
        return None
    if not all(
        isinstance(place, Letter) and place.text in Usually.WHOLE_NUMBER for place in places
    ):
        return None
    sizes = [ctx.any_size((id(use.letter), axis)) for axis in (0, 1)]
    ctx.fitting.update(str(size) for size in sizes if ctx.is_free(size))
    ctx.taken.append("J with two superscripts as a matrix with a single 1")
    i, j = (read_index(ctx, place) for place in places)
    return Mul((Part(Identity(sizes[0]), None, i), Part(Identity(sizes[1]), j, None)))


def _filler(ctx: Context, use: Mention) -> Term | None:
    letter = use.letter
    if use.raised or (
        use.name != letter_name(letter, ctx.scope) and use.key not in ctx.scope.shapes
    ):
        return None
    shape = stated_shape(ctx, use.key)
    if shape is None and use.key != letter_name(letter, ctx.scope):
        return None
    is_identity = letter.text == "I"
    if shape is None:
        is_identity |= letter.text == "1" and ctx.resort_to("the bold 1 is the identity matrix")
        rows = ctx.any_size(id(letter), may_be_one=True)
        columns = ctx.any_size((id(letter), 1), may_be_one=True) if letter.text == "0" else 1
        ctx.fitting.update(str(size) for size in (rows, columns) if ctx.is_free(size))
        shape = rows, columns
    if letter.text == "I" and use.key in ctx.scope.shapes and not ctx.unify(*shape):
        return None
    if is_identity:
        return Identity(shape[0]) if shape[0] != 1 else ONE
    return Filled(1 if letter.text == "1" else 0, shape)


def sized_filler(ctx: Context, node: Script) -> Term | None:
    r"""`I_n`, `\mathbf{1}_n` and `0_{n \times d}`, without any superscript."""
    base = node.base
    text = base.digits if isinstance(base, Number) else base.text if type(base) is Letter else ""
    if (
        text not in ("I", "0", "1")
        or node.sub is None
        or (isinstance(base, Letter) and base.accents)
    ):
        return None
    use = ctx.mention(replace(node, sup=None))
    if use is not None and use.key in ctx.scope.definitions:
        return None
    if text == "I" and use is not None and len(use.lower) == 2:
        return Delta(*(read_index(ctx, index) for index in use.lower))
    _, sizes = split_space(Script(node.span, Letter(node.span, "R"), sup=node.sub))
    if not sizes or (
        use is not None and any(i.text in Usually.ENTRY for i in use.lower if type(i) is Letter)
    ):
        return None
    letters = factors_of(node.sub)
    if text != "I" and len(letters) == 2 and all(isinstance(size, Letter) for size in letters):
        sizes = tuple(letters)
    capital = isinstance(node.sub, Letter) and node.sub.text[0].isupper()
    labelled = capital and to_source(node.sub) not in ctx.scope.usage.numbers
    if labelled or isinstance(node.sub, Word) or to_source(node.sub) in ("0", "1"):
        return None
    rows, columns, *_ = (*(read_size(ctx, size) for size in sizes), 1)
    return Identity(rows) if text == "I" else Filled(1 if text == "1" else 0, (rows, columns))
