"""The commands that look at their arguments, and so cannot be written as plain macros."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import partial
from itertools import accumulate

from derivations.latex.parsing.arguments import MANDATORY, STAR, Argument, Parameter, optional
from derivations.latex.parsing.commands import INVISIBLE, words
from derivations.latex.parsing.tokens import Token, spell, tokenize

# From a call and its arguments to what it stands for. None leaves the call as it is.
Primitive = Callable[[Token, list[Argument]], Sequence[Token] | None]

# What stands for an optional argument that was not given.
ABSENT = "-NoValue-"

_SIZES = INVISIBLE - {r"\boldmath"}
_BOXES = words(r"\mbox \fbox \makebox \parbox \scalebox \resizebox \colorbox")
_NUMBER = re.compile(r"(-?\d+(?:\.\d+)?)(?:[eE]\+?(-?\d+))?")
_EMPTINESS = re.compile(r"\\isempty\{(.*)\}|\\equal\{(.*)\}\{\}|\\equal\{\}\{(.*)\}")


def _has_value(tokens: Argument) -> bool:
    return spell(tokens or ()) != ABSENT


def _branch(
    test: Callable[[Argument], bool], branches: str, _: Token, arguments: list[Argument]
) -> Sequence[Token]:
    chosen = dict(zip(branches, arguments[1:], strict=True)).get("FT"[test(arguments[0])])
    return chosen or ()


def _if_then_else(_: Token, arguments: list[Argument]) -> Sequence[Token] | None:
    match = _EMPTINESS.fullmatch(spell(arguments[0] or ()).replace(" ", ""))
    return match and arguments[2 if any(match.groups()) else 1]


def _box(_: Token, arguments: list[Argument]) -> Sequence[Token] | None:
    """A box of text that holds one formula and no words is that formula."""
    tokens = arguments[0] or ()
    solid = [at for at, token in enumerate(tokens) if token.text not in _SIZES]
    if solid and tokens[solid[0]].text in _BOXES:
        return _braced(tokens)
    dollars = [at for at, token in enumerate(tokens) if token.text in ("$", r"\(", r"\)")]
    if not solid or len(dollars) != 2 or solid[0] < dollars[0] or dollars[1] < solid[-1]:
        return None
    return _braced(tokens[dollars[0] : dollars[1] + 1])


def _underlined(_: Token, arguments: list[Argument]) -> Sequence[Token] | None:
    """A line under a whole equation is emphasis, and no accent."""
    tokens = arguments[0] or ()
    depths = accumulate((token.text == "{") - (token.text == "}") for token in tokens)
    is_equation = any(t.text == "=" and not depth for t, depth in zip(tokens, depths, strict=True))
    return _braced(tokens) if is_equation else None


def _braced(tokens: Sequence[Token]) -> list[Token]:
    return [tokens[0].changed(text="{"), *tokens, tokens[-1].changed(text="}")]


def _named(call: Token, arguments: list[Argument]) -> Sequence[Token]:
    """The command of a name. That of a starred environment can be written in no other way."""
    name = spell(arguments[0] or ()).replace(" ", "")
    side, environment = ("end", name[3:]) if name.startswith("end") else ("begin", name)
    text = rf"\{side}{{{environment}}}" if name.endswith("*") else "\\" + (name or "relax")
    return [token.changed(start=call.start, end=call.end) for token in tokenize(text)]


def _only(call: Token, arguments: list[Argument]) -> Sequence[Token] | None:
    """What beamer shows to the last slide. What it takes away again may stand in for other text."""
    return arguments[0] if not call.note or call.note.endswith("-") else None


def _number(call: Token, arguments: list[Argument]) -> Sequence[Token] | None:
    digits = arguments[1] or ()
    if not (match := _NUMBER.fullmatch(spell(digits).replace(" ", ""))):
        return None
    text = rf"({match[1]} \times 10^{{{match[2]}}})" if match[2] else match[1]
    return [token.changed(start=call.start, end=digits[-1].end + 1) for token in tokenize(text)]


_TESTS: dict[str, Callable[[Argument], bool]] = {
    r"\IfBoolean": _has_value,
    r"\IfValue": _has_value,
    r"\IfNoValue": lambda tokens: not _has_value(tokens),
    r"\IfBlank": lambda tokens: not tokens,
}
PRIMITIVES: dict[str, tuple[tuple[Parameter, ...], Primitive]] = {
    **{
        name + branches: ((MANDATORY,) * (1 + len(branches)), partial(_branch, test, branches))
        for name, test in _TESTS.items()
        for branches in ("TF", "T", "F")
    },
    **dict.fromkeys([r"\mbox", r"\hbox", r"\text"], ((MANDATORY,), _box)),
    r"\ifthenelse": ((MANDATORY,) * 3, _if_then_else),
    r"\@ifstar": ((MANDATORY, MANDATORY, STAR), lambda _, taken: taken[0 if taken[2] else 1]),
    r"\csname": ((Parameter("u", (r"\endcsname",)),), _named),
    r"\underline": ((MANDATORY,), _underlined),
    r"\only": ((MANDATORY,), _only),
    r"\num": ((optional(), MANDATORY), _number),
}
