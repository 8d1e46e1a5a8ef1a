"""Where one name ends and the next begins: XW is two symbols in any font, and RSS is one."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest
from string import ascii_uppercase

from derivations.latex.errors import LatexError
from derivations.latex.parsing import commands as known
from derivations.latex.parsing.lettering import as_script, base_of, product, rebased
from derivations.latex.parsing.source import spelt
from derivations.latex.patterns import (
    factors_of,
    is_argument,
    is_differential,
    is_letter,
    plain_word,
)
from derivations.latex.symbols.priors import Usually
from derivations.latex.symbols.scope import Scope, per_scope
from derivations.latex.symbols.usage import is_place, stem
from derivations.latex.syntax import (
    Bracket,
    Command,
    Letter,
    Mark,
    Product,
    Script,
    Span,
    Syntax,
    Word,
    per_node,
)

_ABBREVIATIONS = known.words(
    "LL NLL SS RSS TSS ESS SSE SSR SST MSE MAE RMSE KL CE ELBO MLE MAP OLS"
)
_SQUARES = re.compile("[SM]S(?:[A-Z][a-z]{2,4}|[ERT])|[RTE]SS")  # sums of squares: SSE, SSReg


@per_scope
def separate(node: Syntax, scope: Scope) -> Product:
    r"""The factors of a node, with `\mathrm{XW}` split into symbols and `RSS` joined into one."""
    factors = factors_of(node)
    gaps = node.gaps if isinstance(node, Product) else frozenset()
    if scope.usage.sigma_sums and not scope.usage.sigma_symbols:
        factors = [_as_sum(factor) for factor in factors]
        node = Product(node.span, tuple(factors), gaps)
    if (scope.usage.bracketed or scope.usage.entried) and len(factors) > 1:
        node = _with_subscripts(Product(node.span, tuple(factors), gaps), scope)
        factors, gaps = node.factors, node.gaps
    if scope.usage.primes_transpose and len(factors) > 1:
        factors = [_as_transpose(*pair, scope) for pair in zip_longest(factors, factors[1:])]
        node = Product(node.span, tuple(factors), gaps)
    kinds = [type(base_of(factor)) for factor in factors]
    words = kinds.count(Letter) > 1
    if not words and Word not in kinds:
        return node if isinstance(node, Product) else Product(node.span, (node,))
    done: list[Syntax] = []
    moved = set()
    for at, factor in enumerate(factors):
        if at in gaps:
            moved.add(len(done))
        done += _letters(factor, scope)
        if words:
            _join_increment(done, scope)
            _join_word(done, scope, factors[at + 1 : at + 2])
    if isinstance(node, Product) and tuple(done) == node.factors and moved == gaps:
        return node
    return Product(node.span, tuple(done), frozenset(moved))


def _as_sum(factor: Syntax) -> Syntax:
    typed = is_letter(base_of(factor), r"\Sigma")
    return rebased(factor, Mark(factor.span, r"\sum")) if typed else factor


def _with_subscripts(run: Product, scope: Scope) -> Product:
    """x[n] is x_n, and f(z)_j is f_j(z) where the text defines f by its entries."""
    done: list[Syntax] = []
    gaps = set()
    for at, factor in enumerate(run.factors):
        head, bracket, scripts = done[-1] if done else None, base_of(factor), as_script(factor)
        if type(head) is Letter and isinstance(bracket, Bracket):
            span = Span(head.span.start, factor.span.end)
            if stem(head) in scope.usage.bracketed and is_place(head, bracket) and not scripts.sub:
                done[-1] = Script(span, head, bracket.body, scripts.sup, scripts.primes)
                continue
            if stem(head) in scope.usage.entried and bracket.kind == "(" and scripts.sub:
                done[-1] = Script(head.span, head, scripts.sub)
                factor = replace(scripts, sub=None) if scripts.sup else bracket
        gaps.update([len(done)] * (at in run.gaps))
        done.append(factor)
    return Product(run.span, tuple(done), frozenset(gaps))


def _as_transpose(factor: Syntax, after: Syntax | None, scope: Scope) -> Syntax:
    """X′y and e′e, in a text that writes X′X. But b′(θ) is a derivative."""
    is_applied = isinstance(after, Bracket) and is_argument(after.body)
    if isinstance(factor, Script) and scope.usage.is_transposed(factor) and not is_applied:
        return replace(factor, primes=0, sup=Mark(factor.span, r"\top"))
    return factor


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
    if len(text) == 2 and text[0] == "d" and text[1] in Usually.VARIABLE:
        return True
    if spelt(word, word.font) in scope.definitions or (len(text) > 2 and text[1:].islower()):
        return False
    fonts = scope.usage.fonts
    return word.font == "roman" and all(
        "roman" in fonts.get((letter, ()), ()) or letter in scope.shapes for letter in text
    )


def _join_increment(factors: list[Syntax], scope: Scope) -> None:
    """Δt is one symbol, which has nothing to do with the value of t."""
    letter = base_of(factors[-1])
    follows_delta = len(factors) > 1 and is_letter(factors[-2], r"\Delta")
    if follows_delta and type(letter) is Letter and not scope.usage.bare_delta:
        span = Span(factors[-2].span.start, factors[-1].span.end)
        whole = replace(letter, span=span, accents=(*letter.accents, "Delta"))
        factors[-2:] = [replace(rebased(factors[-1], whole), span=span)]


def _join_word(factors: list[Syntax], scope: Scope, following: Sequence[Syntax]) -> None:
    """Join the last factors, if they spell a name that the text defines or an abbreviation."""
    if (
        len(factors) < 2
        or type(factors[-2]) is not Letter
        or type(base_of(factors[-1])) is not Letter
    ):
        return
    goes_on = type(factors[-1]) is Letter and any(type(base_of(f)) is Letter for f in following)
    for length in range(min(len(factors), 8), 1, -1):
        if type(factors[-length]) is not Letter:
            continue
        word = plain_word(factors[-length:])
        is_defined = word in scope.usage.runs and is_word(word)
        if goes_on and any(other != word and other.startswith(word) for other in scope.usage.runs):
            continue
        if len(word) == length and (is_defined or (not goes_on and _SQUARES.fullmatch(word))):
            last = factors[-1]
            whole = Word(Span(factors[-length].span.start, last.span.end), word)
            factors[-length:] = [replace(rebased(last, whole), span=whole.span)]
            return


def is_word(letters: str, shortest: int = 4) -> bool:
    """Whether letters read as a word or an abbreviation, which no product of symbols does."""
    if letters in _ABBREVIATIONS or _SQUARES.fullmatch(letters):
        return True
    tail = letters[1:] if letters[1:].islower() else letters.lstrip(ascii_uppercase)
    is_long = len(letters) >= shortest and len(tail) > 1 and tail.islower()
    return is_long and any(vowel in letters.lower() for vowel in "aeiou")


def span_of(run: Product, start: int, end: int | None = None) -> Syntax:
    """Some neighbouring factors as a node of their own."""
    if not run.factors[start:end]:
        raise LatexError("something is missing here", Span(run.span.end, run.span.end))
    if (start, end) not in (spans := _spans(run)):
        gaps = {gap - start for gap in run.gaps if gap > start}
        spans[start, end] = product(run.factors[start:end], gaps)
    return spans[start, end]


@per_node
def _spans(_: Product) -> dict[tuple[int, int | None], Syntax]:
    """The same factors are the same node each time, so what is kept for that node is found."""
    return {}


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
