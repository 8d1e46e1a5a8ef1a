"""Digits to numbers. To TeX each digit is a token of its own."""

import re
from collections.abc import Container, Sequence
from decimal import Decimal
from itertools import takewhile

from derivations.latex.errors import MAX_DIGITS, LatexError
from derivations.latex.parsing.tokens import Token, argument
from derivations.latex.syntax import Command, Number, Span, Syntax

DIGITS = frozenset("0123456789")
_EXPONENT = re.compile(r"[eE](?:([-+]?)[0-9]{1,3}(?![0-9.a-zA-Z^_(])|\{[-+]?[0-9]{1,3}\})")


def read_number(tokens: Sequence[Token], at: int) -> tuple[Number, int]:
    """The number at a position, and the position after it. A braced comma may group thousands."""
    first, digits = tokens[at], ""
    while not (digits and tokens[at].space and tokens[at].text != "."):
        token = tokens[at]
        point = "." not in digits and starts_fraction(tokens, at)
        if token.text in DIGITS or point:
            digits += token.text
        elif token.note != "braced" or _run_of_digits(tokens, at + 1) != 3:
            break
        at += 1
    if exponent := _exponent(tokens, at, digits):
        digits, at = format(Decimal(digits + re.sub("[{}]", "", exponent)), "f"), at + len(exponent)
    if len(digits) > MAX_DIGITS:
        raise LatexError(f"a number is past the limit of {MAX_DIGITS:,} digits", first.span)
    return Number(Span(first.start, max(first.end, tokens[at - 1].end)), digits), at


def with_period(tokens: Sequence[Token], at: int, number: Number) -> tuple[Syntax, int]:
    r"""0.1\overline{6} as the fraction 15/90, and the position after it. Else the number itself."""
    has_point = "." in number.digits
    bar = at + (not has_point and tokens[at].text == ".")
    if tokens[bar].text not in (r"\overline", r"\bar", r"\dot") or not (has_point or bar > at):
        return number, at
    inside, after = argument(tokens, bar + 1)
    period = "".join(token.text for token in inside)
    if not period.isdecimal() or len(period) > MAX_DIGITS or after >= len(tokens):
        return number, at
    whole, _, places = number.digits.partition(".")
    span = Span(number.span.start, tokens[after - 1].end)
    top = int(whole + places + period) - int(whole + places or "0")
    bottom = "9" * len(period) + "0" * len(places)
    return Command(span, r"\frac", (Number(span, str(top)), Number(span, bottom))), after


def _exponent(tokens: Sequence[Token], at: int, digits: str) -> str:
    """The e-4 of 3e-4. But beside another e, 2e-1 is twice e, less 1."""
    tight = takewhile(lambda token: len(token.text) == 1 and not token.space, tokens[at : at + 8])
    found = _EXPONENT.match("".join(token.text for token in tight))
    is_coefficient = digits != "1" and "." not in digits
    if found and found[1] and is_coefficient and (found[0][2:] == "1" or _has_lone_e(tokens)):
        return ""
    return found[0] if found else ""


def _has_lone_e(tokens: Sequence[Token]) -> bool:
    """Whether some e is no part of a number or of a word."""
    text = "".join(token.text if len(token.text) == 1 else " " for token in tokens)
    return re.search(r"(?<![a-z0-9])e(?![a-z])|e\^", text) is not None


def starts_fraction(tokens: Sequence[Token], at: int) -> bool:
    return tokens[at].text == "." and tokens[at + 1].text in DIGITS and not tokens[at + 1].space


def whole_script(
    tokens: Sequence[Token], at: int, script: Number, stops: Container[str]
) -> tuple[Number, int]:
    """`x^10` is typeset as x¹0, but nobody ends a product with such a factor."""
    end = at + _run_of_digits(tokens, at)
    if at < end < at + 4 and not tokens[at].space and tokens[end].text in stops:
        span = Span(script.span.start, tokens[end - 1].end)
        return Number(span, script.digits + "".join(token.text for token in tokens[at:end])), end
    return script, at


def _run_of_digits(tokens: Sequence[Token], at: int) -> int:
    """How many digits follow, counting up to four."""
    return next((k for k, token in enumerate(tokens[at : at + 4]) if token.text not in DIGITS), 4)
