"""Where one name ends and the next begins: XW is two symbols in any font, and RSS is one."""

from __future__ import annotations

from dataclasses import replace

from derivations.latex.errors import LatexError
from derivations.latex.parsing import commands as known
from derivations.latex.parsing.lettering import base_of, product, rebased
from derivations.latex.parsing.source import spelt
from derivations.latex.patterns import factors_of, is_differential, is_letter, plain_word
from derivations.latex.symbols.scope import Scope, per_scope
from derivations.latex.syntax import Command, Letter, Mark, Product, Span, Syntax, Word

_ABBREVIATIONS = known.words("LL NLL SS RSS TSS ESS SSE SSR SST MSE MAE RMSE KL CE ELBO")


@per_scope
def separate(node: Syntax, scope: Scope) -> Product:
    r"""The factors of a node, with `\mathrm{XW}` split into symbols and `RSS` joined into one."""
    factors = factors_of(node)
    gaps = node.gaps if isinstance(node, Product) else frozenset()
    if scope.open_world and scope.usage.sigma_sums and not scope.usage.sigma_symbols:
        factors = [_as_sum(factor) for factor in factors]
        node = Product(node.span, tuple(factors), gaps)
    words = scope.usage.runs and len(factors) > 1
    if not words and not any(isinstance(base_of(factor), Word) for factor in factors):
        return node if isinstance(node, Product) else Product(node.span, (node,))
    done: list[Syntax] = []
    moved = set()
    for at, factor in enumerate(factors):
        if at in gaps:
            moved.add(len(done))
        done += _letters(factor, scope)
        if words:
            _join_word(done, scope)
    return Product(node.span, tuple(done), frozenset(moved))


def _as_sum(factor: Syntax) -> Syntax:
    typed = is_letter(base_of(factor), r"\Sigma")
    return rebased(factor, Mark(factor.span, r"\sum")) if typed else factor


def _letters(factor: Syntax, scope: Scope) -> list[Syntax]:
    word = base_of(factor)
    if not isinstance(word, Word) or word.accents or not _is_product(word, scope):
        return [factor]
    *letters, last = (Letter(word.span, text, word.font) for text in word.text)
    return [*letters, rebased(factor, last)]


def _is_product(word: Word, scope: Scope) -> bool:
    text = word.text
    if text in known.PLAIN_WORDS or text in known.OPERATORS or not text.isalpha():
        return False
    if word.font == "bold":
        return len(text) < 3 or not text[1:].islower()
    if len(text) == 2 and text[0] == "d" and text[1] in "xyztuvw":
        return True
    if spelt(word, word.font) in scope.definitions or (len(text) > 2 and text[1:].islower()):
        return False
    fonts = scope.usage.fonts
    return word.font == "roman" and all(
        "roman" in fonts.get((letter, ()), ()) or (letter in scope.shapes and not scope.open_world)
        for letter in text
    )


def _join_word(factors: list[Syntax], scope: Scope) -> None:
    """Join the last factors, if they spell a name that the text defines."""
    for length in range(min(len(factors), 8), 1, -1):
        word = plain_word(factors[-length:])
        if len(word) == length and word in scope.usage.runs and _is_word(word):
            last = factors[-1]
            whole = Word(Span(factors[-length].span.start, last.span.end), word)
            factors[-length:] = [replace(rebased(last, whole), span=whole.span)]
            return


def _is_word(letters: str) -> bool:
    """Whether letters read as a word or an abbreviation, which no product of symbols does."""
    if letters[1:].islower():
        return len(letters) > 3 and any(vowel in letters for vowel in "aeiou")
    return letters in _ABBREVIATIONS


def span_of(run: Product, start: int, end: int | None = None) -> Syntax:
    """Some neighbouring factors as a node of their own."""
    if not run.factors[start:end]:
        raise LatexError("something is missing here", Span(run.span.end, run.span.end))
    return product(run.factors[start:end], {gap - start for gap in run.gaps if gap > start})


def is_quotient(node: Command) -> bool:
    """Whether a fraction has the form of a derivative."""
    above, below = (factors_of(part) for part in node.arguments)
    if is_letter(above[0], r"\delta") and is_letter(below[0], r"\delta"):
        return len(below) == 2 and isinstance(base_of(below[1]), Letter)
    differentials = is_differential(above[0]) or _is_fused(above[0])
    return differentials and ((is_differential(below[0]) and len(below) > 1) or _is_fused(below[0]))


def _is_fused(node: Syntax) -> bool:
    word = base_of(node)
    return isinstance(word, Word) and len(word.text) == 2 and word.text[0] == "d"
