"""How letters combine with fonts, accents, scripts and one another into the syntax of a symbol.

`\\hat{y_i}`, `\\hat y_i` and `{\\hat{y}}_i` look alike on the page, and come out alike here.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import TypeVar

from derivations.latex.parsing import commands as known
from derivations.latex.parsing.tokens import Token
from derivations.latex.syntax import (
    Bracket,
    Chain,
    Command,
    Empty,
    Letter,
    Listing,
    Mark,
    Number,
    Product,
    Script,
    Sign,
    Signed,
    Span,
    Syntax,
    Terms,
    Text,
    Word,
)

N = TypeVar("N", bound=Syntax)


# Plain letters that are one word before a bracket.
_CALLED = known.words("KL Normal Bernoulli Bern Binomial Poisson Beta Gamma Dirichlet Dir Uniform")
_ENDINGS = known.words("log exp")  # also straight after a letter, as in ylog(p)
_LONGEST_WORD = max(map(len, known.PLAIN_WORDS | _CALLED))


def plain(tokens: Sequence[Token], at: int) -> tuple[Syntax, int]:
    """The letter at a position, or the known word that it starts, and the position after it."""
    first = tokens[at]
    end, word = at + 1, first.text
    while _continues(tokens[end]) and len(word) <= _LONGEST_WORD:
        word += tokens[end].text
        end += 1
    inside_word = at > 0 and _continues(first) and _is_letter(tokens[at - 1])
    is_called = tokens[end].text in ("(", "[", r"\left")
    is_known = word in known.PLAIN_WORDS or (is_called and word in _CALLED)
    if (is_known and not inside_word) or (is_called and word in _ENDINGS):
        return Word(Span(first.start, tokens[end - 1].end), word), end
    return Letter(first.span, first.text), at + 1


def _is_letter(token: Token) -> bool:
    return len(token.text) == 1 and token.text.isalpha()


def _continues(token: Token) -> bool:
    return not token.space and _is_letter(token)


def is_name(text: str) -> bool:
    r"""Whether the content of a `\text` is a name, like "RSS", rather than prose."""
    return text.isascii() and text.rstrip(".").isalnum() and text.lower() not in known.PROSE


def written(token: Token) -> Syntax:
    r"""What a `\text` holds."""
    text = token.note.rstrip(".")
    if not is_name(token.note):
        return Text(token.span, token.note)
    if text.isdigit():
        return Number(token.span, text)
    return Letter(token.span, text, "roman") if len(text) == 1 else Word(token.span, text)


def styled(span: Span, command: str, body: Syntax) -> Syntax:
    """A formula in a font. Scripts keep their own."""
    font = known.FONTS[command]
    if isinstance(body, Product) and (word := _word(body.factors)):
        if word.lower() in known.PROSE and font == "roman":
            return Text(span, word)
        return Word(span, word, font)
    if type(body) is Letter and font != "roman":
        return Letter(span, body.text, font, body.accents, command)
    return replace(_in_font(body, font, command), span=span)


def _word(factors: Sequence[Syntax]) -> str:
    letters = [
        factor.text
        for factor in factors
        if isinstance(factor, (Letter, Word)) and factor.text[0] != "\\" and not factor.accents
    ]
    return "".join(letters) if len(letters) == len(factors) else ""


def _in_font(node: Syntax, font: str, command: str) -> Syntax:
    match node:
        case Letter() if font != "roman" or not (node.font or command == r"\mathit"):
            return Letter(node.span, node.text, font, node.accents, command)
        case Number(digits="0" | "1") if font in ("bold", "bb"):
            return Letter(node.span, node.digits, font, (), command)
        case Script():
            return replace(node, base=_in_font(node.base, font, command))
        case Bracket() | Signed():
            return replace(node, body=_in_font(node.body, font, command))
        case Product():
            return replace(node, factors=tuple(_in_font(f, font, command) for f in node.factors))
        case Terms():
            return replace(node, terms=tuple(_in_font(t, font, command) for t in node.terms))
        case Listing():
            return replace(node, items=tuple(_in_font(i, font, command) for i in node.items))
    return node


def accented(span: Span, accent: str, body: Syntax) -> Syntax:
    """An accent belongs to the letter under it. A bar over a power or a product stays outside."""
    if isinstance(body, (Letter, Word)):
        return replace(body, span=span, accents=(*body.accents, accent))
    if isinstance(body, Script) and not (accent == "bar" and isinstance(body.sup, Number)):
        return replace(body, span=span, base=accented(span, accent, body.base))
    return Command(span, "\\" + accent, (body,))


def scripted(span: Span, base: Syntax, place: str, script: Syntax | None) -> Syntax:
    """A base with one more subscript ("_"), superscript ("^") or prime ("'")."""
    primes = int(place == "'")
    if place == "^" and script is not None:
        factors = script.factors if isinstance(script, Product) else (script,)
        while primes < len(factors) and is_mark(factors[primes], r"\prime"):
            primes += 1
        if primes:
            script = product(factors[primes:], set()) if factors[primes:] else None
    if isinstance(script, Empty):
        return base
    sub, sup = (script, None) if place == "_" else (None, script)
    if isinstance(base, Script) and not (sub and base.sub) and not (base.sup and (sup or primes)):
        return Script(span, base.base, sub or base.sub, sup or base.sup, base.primes + primes)
    return Script(span, base, sub, sup, primes)


def product(factors: Sequence[Syntax], gaps: set[int]) -> Syntax:
    r"""Factors side by side. `\arg\min` is one word, and so is an exported `\mathrm{a}...`."""
    if len(factors) == 1:
        return factors[0]
    joined: list[Syntax] = []
    kept = set()
    for position, factor in enumerate(factors):
        if joined and (word := _compound(joined[-1], base_of(factor))):
            span = Span(joined[-1].span.start, factor.span.end)
            whole = Word(span, word)
            joined[-1] = replace(rebased(factor, whole), span=span)
            continue
        if position in gaps:
            kept.add(len(joined))
        joined.append(factor)
    if len(joined) == 1:
        return joined[0]
    end = max(joined[0].span.end, joined[-1].span.end)
    return Product(Span(joined[0].span.start, end), tuple(joined), frozenset(kept))


def _compound(first: Syntax, second: Syntax) -> str:
    if not (isinstance(first, (Letter, Word)) and isinstance(second, (Letter, Word))):
        return ""
    if first.font != "roman" or second.font != "roman" or first.accents or second.accents:
        return ""
    word = first.text + second.text
    if word in ("argmin", "argmax"):
        return word
    spelt_out = isinstance(second, Letter) and first.span.end == second.span.start
    plain_word = word.isalpha() and word.islower() and first.text not in known.OPERATORS
    return word if spelt_out and plain_word and word[0] != "d" else ""


def share_bounds(nodes: Sequence[N]) -> list[N | Chain]:
    """`1 ≤ i, j ≤ n` bounds both letters on both sides."""
    done: list[N | Chain] = list(nodes)
    for at, pair in enumerate(pairwise(nodes)):
        match pair:
            case (
                Chain(
                    sides=(Number() as low, Letter() as i), signs=(Sign(kind="<=") as first,)
                ) as a,
                Chain(sides=(Letter() as j, high), signs=(Sign(kind="<=") as second,)) as b,
            ) if {i.text, j.text} <= set("ijkl"):
                done[at] = Chain(a.span, (low, i, high), (first, second))
                done[at + 1] = Chain(b.span, (low, j, high), (first, second))
    return done


def base_of(node: Syntax) -> Syntax:
    """A node without its scripts."""
    while type(node) is Script:
        node = node.base
    return node


def as_script(node: Syntax) -> Script:
    """A node as a base with scripts, though it may have none."""
    return node if isinstance(node, Script) else Script(node.span, node)


def rebased(node: Syntax, base: Syntax) -> Syntax:
    """The scripts of a node on another base."""
    return replace(node, base=rebased(node.base, base)) if isinstance(node, Script) else base


def unraised(node: Script) -> Syntax:
    """A node without its superscript."""
    return (
        Script(node.span, node.base, node.sub, None, node.primes)
        if node.sub or node.primes
        else node.base
    )


def is_mark(node: Syntax | None, *texts: str) -> bool:
    return type(node) is Mark and node.text in texts


def awaits_operand(node: Syntax) -> bool:
    r"""Whether something must follow, so that a sign or a bar starts it: `\cdot -1`, `\ln |x|`."""
    base = base_of(node)
    if isinstance(base, Mark):
        return base.text in known.TIMES or base.text in known.BIG_OPERATORS
    return isinstance(base, Word) and base.text in known.OPERATORS


def takes_group(node: Syntax) -> bool:
    r"""Whether braces after a node enclose its operand: `\exp{a + b}`, `\sum_i{a_i + b_i}`."""
    base = base_of(node)
    return isinstance(base, Word) or is_mark(base, *known.BIG_OPERATORS)
