"""A place in the tokens of one side, and what can be told from there by looking ahead."""

from collections.abc import Sequence

from derivations.latex.errors import MAX_NESTING, LatexError
from derivations.latex.parsing import commands as known
from derivations.latex.parsing import lettering
from derivations.latex.parsing.numbers import (
    DIGITS,
)
from derivations.latex.parsing.tokens import Token, argument
from derivations.latex.syntax import (
    Chain,
    Span,
    Syntax,
)

INFIX = {r"\over": r"\frac", r"\choose": r"\binom"}
ENDS = known.CLOSERS | {"}", "&", "\\\\", r"\end", "", *INFIX}
STOPS = ENDS | known.SIGNS | set(known.RELATIONS) | {",", ";", ":", r"\mid"}
_SCRIPTS = known.words("^ _ ' !")


class Cursor:
    def __init__(self, tokens: list[Token], braces: list[Chain]) -> None:
        end = tokens[-1].end if tokens else 0
        self.tokens = [*tokens, Token("", end, end)]
        self.at = 0
        self.depth = 0
        self.bar = ""  # the bar that would close the innermost bracket
        self.braces = braces

    def argument(self) -> Sequence[Token]:
        """The tokens of the next argument, unparsed."""
        tokens, after = argument(self.tokens, self.at)
        if after == len(self.tokens):
            raise LatexError("an argument is missing or never closed", self.tokens[self.at].span)
        self.at = after
        return tokens

    def take(self) -> Token:
        token = self.tokens[self.at]
        self.at += bool(token.text)
        return token

    def since(self, first: Token) -> Span:
        end = self.tokens[self.at - 1].end
        return Span(first.start, end if end > first.end else first.end)

    def unexpected(self) -> LatexError:
        token = self.tokens[self.at]
        if not token.text:
            return LatexError("the formula ends too early", token.span)
        shown = token.text if token.text.isprintable() else ascii(token.text)
        if token.text[0] == "\\" and token.text not in STOPS and token.text[1:].isalpha():
            return LatexError(f"the command {shown} is not known", token.span)
        return LatexError(f"{shown} is not expected here", token.span)

    def deeper(self) -> None:
        self.depth += 1
        if self.depth > MAX_NESTING:
            span = self.tokens[self.at].span
            raise LatexError(f"nesting is past the limit of {MAX_NESTING} levels", span)

    def close(self, opener: Token, closers: set[str]) -> Token:
        token = self.tokens[self.at]
        if token.text in closers:
            return self.take()
        if token.text in ENDS:
            raise LatexError(f"this {opener.text} is never closed", opener.span)
        raise self.unexpected()

    def opens(self, last: Syntax) -> bool:
        """Whether the bar that follows a factor opens a new bracket."""
        bar = self.tokens[self.at]
        if (
            bar.text == self.tokens[self.at + 1].text == r"\|"
            and not self.bar
            and not self.is_closed(2)
        ):
            del self.tokens[self.at]  # KL(q \|\| p), as Markdown has it escaped
            return False
        if bar.note:  # Some write the bar of p(x | y) as an opening one.
            return bar.note == "open" and (lettering.awaits_operand(last) or self.is_closed())
        if lettering.awaits_operand(last) and not lettering.is_mark(last, r"\cdot"):
            return True
        if lettering.is_mark(last, r"\cdot"):
            return self.is_closed()
        if bar.text == self.bar or self.tokens[self.at + 1].text == "_":
            return False
        depth = 0
        for at in range(self.at + 1, len(self.tokens)):
            text = self.tokens[at].text
            depth += (text in known.OPENERS or text == "{") - (text in known.CLOSERS or text == "}")
            if depth < 0 or (depth == 0 and (text == bar.text or text in (",", ";"))):
                return text == bar.text
        return False

    def is_closed(self, skipped: int = 1) -> bool:
        """Whether a bar like the one here follows within the same bracket."""
        depth = 0
        for token in self.tokens[self.at + skipped :]:
            text = token.text
            depth += (text in known.OPENERS or text == "{") - (text in known.CLOSERS or text == "}")
            if depth < 0 or (depth == 0 and text == self.tokens[self.at].text):
                return depth == 0
        return False

    def at_script(self) -> bool:
        """Whether a script follows. A macro for the transpose often brings its own braces."""
        if self.tokens[self.at].text == "{" and self.tokens[self.at + 1].text == "^":
            inside, after = argument(self.tokens, self.at)
            if self.tokens[after - 1].text == "}":
                self.tokens[self.at : after] = inside
        if self.tokens[self.at].text == "^":  # f^{'} is f′.
            inside, after = argument(self.tokens, self.at + 1)
            if after < len(self.tokens) and {token.text for token in inside} == {"'"}:
                self.tokens[self.at : after] = inside
        return self.tokens[self.at].text in _SCRIPTS

    def opens_with_sign(self) -> bool:
        r"""Whether further terms follow in a brace: `a \underbrace{+ b - b}_{0}`."""
        if self.tokens[self.at].text != r"\underbrace":
            return False
        inside = [token.text for token in self.tokens[self.at + 1 : self.at + 3]]
        return inside[0] == "{" and inside[-1] in ("+", "-")

    def drop_braces(self, before: list[Syntax]) -> bool:
        """Invisible braces group nothing, unless an operator or a script takes them."""
        inside, after = argument(self.tokens, self.at)
        if self.tokens[after - 1].text != "}" or self.tokens[after].text in _SCRIPTS:
            return False
        if inside and before and lettering.takes_group(before[-1]):
            return False
        if any(token.text in INFIX or token.note == "switch" for token in inside):
            return False
        opener, closer = self.tokens[self.at], self.tokens[after - 1]
        inner = list(inside)
        if len(inner) == 1 and inner[0].text not in DIGITS:
            inner[0] = inner[0].changed(start=opener.start, end=closer.end)
        if inner:
            inner[0] = inner[0].changed(space=max(opener.space, 1))
        self.tokens[self.at : after] = inner
        return True
