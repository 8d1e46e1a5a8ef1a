"""The author's own commands: learning their definitions, and expanding them within a bound."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from derivations.latex.errors import MAX_EXPANSION, LatexError
from derivations.latex.parsing.commands import FONTS, words
from derivations.latex.parsing.tokens import Token, argument, option, spell, tokenize


@dataclass(frozen=True, slots=True)
class Macro:
    r"""A replacement text. That of `\let` is `final`: it is not expanded again."""

    body: Sequence[Token]
    arity: int = 0
    default: Sequence[Token] | None = None
    final: bool = False


_DEFINERS = words(r"""
    \newcommand \renewcommand \providecommand \DeclareRobustCommand \def \gdef \edef \xdef
    \let \DeclareMathOperator \DeclarePairedDelimiter
""")
DEFINER = re.compile(f"(?:{'|'.join(map(re.escape, sorted(_DEFINERS)))})(?![a-zA-Z])")
_PREFIXES = words(r"\global \long")
# Authors redefine these for their looks, in low-level TeX. Their meaning stays.
_KEPT = words(r"\left \right \frac \sqrt \sum \prod \bar \hat \tilde \label \eqref \tag \\")

# Commands of KaTeX and of popular packages, which documents use without defining them.
_PACKAGES = r"""
    \def\R{\mathbb{R}} \def\N{\mathbb{N}} \def\Z{\mathbb{Z}} \def\Reals{\mathbb{R}}
    \def\E{\mathbb{E}} \def\T{\top} \def\dd{\mathrm{d}}
    \def\norm#1{\lVert#1\rVert} \def\abs#1{\lvert#1\rvert}
    \def\pdv#1#2{\frac{\partial#1}{\partial#2}} \def\dv#1#2{\frac{d#1}{d#2}}
"""


@dataclass(slots=True)
class Macros:
    r"""The commands that a document has defined so far.

    >>> macros = Macros()
    >>> macros.learn(r"\newcommand{\inner}[2]{#1^\top #2}")
    >>> print(macros.expand(r"\inner{w}{x}"))
    w^\top x
    """

    table: dict[str, Macro] = field(default_factory=lambda: dict(_STANDARD))

    def copy(self) -> Macros:
        return Macros(dict(self.table))

    def learn(self, text: str) -> None:
        """Pick the definitions out of any text, such as a preamble. The rest is ignored."""
        if DEFINER.search(text):
            self._without_definitions(tokenize(text))

    def expand(self, text: str) -> str:
        """The text with its macros written out."""
        return spell(self.expanded(tokenize(text)))

    def expanded(self, tokens: list[Token]) -> list[Token]:
        """Tokens with the definitions among them learnt, and every macro written out."""
        if not any(token.text in self.table or token.text in _DEFINERS for token in tokens):
            return tokens
        pending = self._without_definitions(tokens)[::-1]
        done: list[Token] = []
        written = 0
        while pending:
            call = pending.pop()
            macro = self.table.get(call.text)
            if macro is None:
                done.append(call)
                continue
            body = _replacement(call, macro, pending)
            written += len(body) + 1
            if written > MAX_EXPANSION:
                reason = f"the macro {call.text} expands past the limit of {MAX_EXPANSION:,} tokens"
                raise LatexError(reason, call.span)
            if len(body) > 1 and done and (done[-1].text in ("^", "_") or done[-1].text in FONTS):
                body = [call._replace(text="{"), *body, body[-1]._replace(text="}")]
            if macro.final:
                done.extend(body)
            else:
                pending.extend(reversed(body))
        return done

    def _without_definitions(self, tokens: list[Token]) -> list[Token]:
        rest = []
        at = 0
        while at < len(tokens):
            if tokens[at].text in _DEFINERS:
                at = self._define(tokens, at)
                continue
            if tokens[at].text not in _PREFIXES:
                rest.append(tokens[at])
            at += 1
        return rest

    def _define(self, tokens: list[Token], at: int) -> int:
        """Learn the definition that starts at a position, and return the position after it."""
        definer = tokens[at].text
        named, at = argument(tokens, _skip(tokens, at + 1, "*"))
        name = spell(named)
        if definer == r"\let":
            body, at = argument(tokens, _skip(tokens, at, "="))
            macro = self.table.get(spell(body)) or Macro(body, final=True)
        elif definer == r"\DeclareMathOperator":
            body, at = argument(tokens, at)
            macro = Macro([*tokenize(r"\operatorname{"), *body, *tokenize("}")])
        elif definer == r"\DeclarePairedDelimiter":
            left, at = argument(tokens, at)
            right, at = argument(tokens, at)
            macro = Macro(tokenize(rf"\left{spell(left)} #1\right{spell(right)}"), 1)
        elif definer.endswith("def"):
            first = at
            while at < len(tokens) and tokens[at].text != "{":
                at += 1
            arity = sum(token.text == "#" for token in tokens[first:at])
            body, at = argument(tokens, at)
            macro = Macro(body, arity)
        else:
            count, at = option(tokens, at)
            default, at = option(tokens, at)
            body, at = argument(tokens, at)
            macro = Macro(body, _digit(spell(count or ())), default)
        provided = definer == r"\providecommand" and self.table.get(name) != _STANDARD.get(name)
        if name.startswith("\\") and name not in _KEPT and not provided:
            self.table[name] = macro
        return at


def _skip(tokens: Sequence[Token], at: int, text: str) -> int:
    return at + (at < len(tokens) and tokens[at].text == text)


def _digit(text: str) -> int:
    return int(text) if text in set("123456789") else 0


def _replacement(call: Token, macro: Macro, pending: list[Token]) -> list[Token]:
    """What a call stands for. Its arguments are taken off `pending`, and keep their places."""
    arguments: list[Sequence[Token]] = []
    end = call.end
    if macro.arity and pending and pending[-1].text == "*":
        pending.pop()
    if macro.default is not None:
        if pending and pending[-1].text == "[":
            arguments.append(_take(pending, "[", "]")[1:-1])
        else:
            arguments.append([token._replace(start=call.start, end=end) for token in macro.default])
    while len(arguments) < macro.arity and pending:
        taken = _take(pending, "{", "}")
        end = max(end, taken[-1].end)
        arguments.append(taken[1:-1] if len(taken) > 1 else taken)
    body: list[Token] = []
    tokens = iter(macro.body)
    for token in tokens:
        if token.text == "#":
            number = _digit(next(tokens, token).text)
            body.extend(arguments[number - 1] if 0 < number <= len(arguments) else ())
            if len(body) > MAX_EXPANSION:
                break
        else:
            body.append(Token(token.text, call.start, end, token.space if body else 1, token.note))
    return body


def _take(pending: list[Token], opener: str, closer: str) -> list[Token]:
    taken = [pending.pop()]
    depth = int(taken[0].text == opener)
    while depth and pending:
        taken.append(pending.pop())
        depth += (taken[-1].text == opener) - (taken[-1].text == closer)
    return taken


_STANDARD: dict[str, Macro] = {}
Macros(_STANDARD).learn(_PACKAGES)
