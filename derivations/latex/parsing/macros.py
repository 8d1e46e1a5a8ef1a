"""The author's own commands: the table of those defined so far, and their bounded expansion."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from hashlib import blake2b

from derivations.latex.errors import MAX_EXPANSION, LatexError
from derivations.latex.parsing.arguments import Argument, take
from derivations.latex.parsing.commands import FONTS, words
from derivations.latex.parsing.definers import BODIES, DEFINER, Macro, digit, read_definition
from derivations.latex.parsing.packages import COMMON, PACKAGES
from derivations.latex.parsing.primitives import ABSENT, PRIMITIVES
from derivations.latex.parsing.tokens import Token, argument, spell, tokenize

_PREFIXES = words(r"\global \long")
_ENDS = words(r"\begin \end")
# Authors redefine these for their looks, in low-level TeX. Their meaning stays.
_KEPT = re.compile(
    r"\\(?:left|right|frac|sqrt|sum|prod|bar|hat|tilde|label|eqref|tag|\\|\[|\]|begin|end"
    r"|(?:begin|end)\{(?:[pbBvV]?matrix|cases|array|align(?:ed)?|equation|split)\*?\})"
)
_COMMENT = re.compile(r"(\\.)|%[^\n]*", re.DOTALL)


@dataclass(slots=True)
class Macros:
    r"""The commands that a document has defined so far. Equal `digest`s mean equal tables.

    >>> macros = Macros()
    >>> macros.learn(r"\newcommand{\inner}[2]{#1^\top #2}")
    >>> print(macros.expand(r"\inner{w}{x}"))
    w^\top x
    """

    table: dict[str, Macro] = field(default_factory=lambda: dict(_STANDARD))
    digest: str = ""

    def copy(self) -> Macros:
        return Macros(dict(self.table), self.digest)

    def is_authors(self, name: str) -> bool:
        return self.table.get(name) is not _STANDARD.get(name)

    def learn(self, text: str) -> None:
        """Pick the definitions out of any text, such as a preamble. The rest is ignored."""
        if DEFINER.search(text):
            self._without_definitions(tokenize(_COMMENT.sub(r"\1", text)))

    def load(self, package: str) -> None:
        """Learn the commands of a well-known package, but for those that the author has defined."""
        if package in PACKAGES and package not in self.table:
            own = {name: macro for name, macro in self.table.items() if self.is_authors(name)}
            self.learn(PACKAGES[package])
            self.table |= own | {package: Macro(())}  # No command has such a name.

    def expand(self, text: str) -> str:
        """The text with its macros written out."""
        return spell(self.expanded(tokenize(text)))

    def expanded(self, tokens: list[Token]) -> list[Token]:
        """Tokens with every macro written out. Definitions among them hold for them only."""
        if [token for token in tokens if token.text in BODIES]:
            local = self.copy()
            return local._written_out(local._without_definitions(tokens))
        return self._written_out(tokens)

    def _written_out(self, tokens: list[Token]) -> list[Token]:
        pending = tokens[::-1]
        done: list[Token] = []
        written = 0
        while pending:
            call = pending.pop()
            found = self._replacement(call, pending) if call.text[0] == "\\" else None
            if found is None:
                done.append(call)
                continue
            body, is_final = found
            written += len(body) + 1
            if written > MAX_EXPANSION:
                reason = f"the macro {call.text} expands past the limit of {MAX_EXPANSION:,} tokens"
                raise LatexError(reason, call.span)
            if len(body) > 1 and done and (done[-1].text in ("^", "_") or done[-1].text in FONTS):
                body = [call.changed(text="{"), *body, body[-1].changed(text="}")]
            if is_final:
                done.extend(body)
            else:
                pending.extend(reversed(body))
        return done

    def _replacement(
        self, call: Token, pending: list[Token]
    ) -> tuple[Sequence[Token], bool] | None:
        """What a call stands for, and whether that is final. Its arguments leave `pending`."""
        name, rest = call.text, pending
        if name in _ENDS:
            ahead = pending[:-40:-1]
            inside, length = argument(ahead, 0)
            name = f"{name}{{{spell(inside)}}}"
            rest = pending[: len(pending) - length] if name in self.table else pending
        macro = self.table.get(name)
        if macro is None and name not in PRIMITIVES:
            return None
        if not (taken := take(macro.parameters if macro else PRIMITIVES[name][0], call, rest)):
            return None
        arguments, left = taken
        if macro:
            end = max([call.end, *(token.end for token in pending[left : left + 1])])
            body: Sequence[Token] | None = _filled(macro, call.changed(end=end), arguments)
        else:
            body = PRIMITIVES[name][1](call, arguments)
        if body is None:
            return None
        del pending[left:]
        return body, bool(macro and macro.final)

    def _without_definitions(self, tokens: list[Token]) -> list[Token]:
        rest = []
        at = 0
        while at < len(tokens):
            if tokens[at].text in BODIES:
                at = self._define(tokens, at)
                continue
            if tokens[at].text not in _PREFIXES:
                rest.append(tokens[at])
            at += 1
        return rest

    def _define(self, tokens: list[Token], at: int) -> int:
        """Learn the definition that starts at a position, and return the position after it."""
        defined, after = read_definition(tokens, at, self.table)
        definer = tokens[at].text.lower()
        for name, macro in defined.items():
            # TeX allows a second \newcommand only in another branch: one that hides its argument.
            yields = definer.startswith(r"\provide") or (
                definer == r"\newcommand" and not macro.body
            )
            if name[:1] == "\\" and not (
                _KEPT.fullmatch(name) or (yields and self.is_authors(name))
            ):
                self.table[name] = macro
        history = (self.digest + spell(tokens[at:after])).encode(errors="surrogatepass")
        self.digest = blake2b(history, digest_size=16).hexdigest()
        return after


class Frozen:
    """Macros as they are now, as the key of a cache."""

    def __init__(self, macros: Macros) -> None:
        self.macros, self._digest = macros, macros.digest

    def __hash__(self) -> int:
        return hash(self._digest)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Frozen) and self._digest == other._digest


def _filled(macro: Macro, call: Token, arguments: list[Argument]) -> list[Token]:
    """The body with its arguments, which keep their places. All else has the place of the call."""
    body: list[Token] = []
    tokens = iter(macro.body)
    for token in tokens:
        if token.text != "#":
            space = token.space if body else 1
            body.append(Token(token.text, call.start, call.end, space, token.note))
        elif 0 < (number := digit(next(tokens, token).text)) <= len(arguments):
            given = arguments[number - 1]
            body.extend([call.changed(text=ABSENT)] if given is None else given)
            if len(body) > MAX_EXPANSION:
                break
    return body


_STANDARD: dict[str, Macro] = {}
Macros(_STANDARD).learn(COMMON)
