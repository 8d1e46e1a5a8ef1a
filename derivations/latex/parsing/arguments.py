"""What a macro takes after its name, and taking that off the tokens that follow a call."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, NamedTuple

from derivations.latex.parsing.tokens import Token, argument

Argument = Sequence[Token] | None

# An optional argument that is not closed within so many tokens is no argument.
_REACH = 2_000


class Parameter(NamedTuple):
    r"""One of xparse's kinds of argument.

    "m" is a group or one token. "d" stands between the two `marks`, if it is there at all, and "t"
    is the one mark itself. "e" follows its mark, as a script does. "u" runs up to the marks, as in
    `\def\a#1\b{...}`, and "l" is marks that must be there and count as no argument.
    """

    kind: Literal["m", "d", "t", "e", "u", "l"]
    marks: tuple[str, ...] = ()
    default: Argument = None


MANDATORY = Parameter("m")
STAR = Parameter("t", ("*",))


def optional(default: Argument = None) -> Parameter:
    return Parameter("d", ("[", "]"), default)


def of_xparse(tokens: Sequence[Token]) -> tuple[Parameter, ...] | None:
    """The parameters that a specification such as `s O{2} m` lists, or None for an unknown kind."""
    found: list[Parameter] = []
    at = 0
    while at < len(tokens):
        letter = tokens[at].text
        at += 1
        marks = {"o": ("[", "]"), "g": ("{", "}"), "s": ("*",)}.get(letter.lower(), ())
        if count := {"d": 2, "r": 2, "t": 1}.get(letter.lower()):
            marks, at = tuple(token.text for token in tokens[at : at + count]), at + count
            if len(marks) < count:
                return None
        given: Argument = None
        if letter in ("O", "G", "D", "R", "e"):
            given, at = argument(tokens, at)
        if letter == "m":
            found.append(MANDATORY)
        elif letter == "e":
            found += [Parameter("e", (token.text,)) for token in given or ()]
        elif marks:
            found.append(Parameter("d" if len(marks) == 2 else "t", marks, given))
        elif letter not in ("+", "!"):
            return None
    return tuple(found)


def of_def(tokens: Sequence[Token]) -> tuple[Parameter, ...]:
    r"""The parameters in the text between the name and the body of a `\def`."""
    runs: list[list[str]] = [[]]
    texts = (token.text for token in tokens)
    for text in texts:
        if text == "#":
            next(texts, None)
            runs.append([])
        else:
            runs[-1].append(text)
    first, *others = map(tuple, runs)
    taken = tuple(Parameter("u", marks) if marks else MANDATORY for marks in others)
    return (Parameter("l", first), *taken) if first else taken


def take(
    parameters: Sequence[Parameter], call: Token, pending: list[Token]
) -> tuple[list[Argument], int] | None:
    """The arguments of a call, and how many tokens of `pending` are left after them.

    `pending` is a stack: the next token is its last. None means that the call does not fit.
    """
    found: list[Argument] = []
    left = len(pending)
    if parameters and parameters[0].marks != ("*",) and left and pending[-1].text == "*":
        left -= 1  # A starred form differs in its looks only.
    places: dict[int, int] = {}
    for number, (kind, marks, default) in enumerate(parameters):
        taken: Argument = None
        is_next = left > 0 and marks[:1] == (pending[left - 1].text,)
        if kind == "m":
            taken, left = _group(pending, left)
        elif kind == "e":  # Scripts come in any order.
            places[number] = len(found)
            if number + 1 == len(parameters) or parameters[number + 1].kind != "e":
                found.append(None)
                slots = {parameters[k].marks[0]: place for k, place in places.items()}
                while left and pending[left - 1].text in slots:
                    place = slots.pop(pending[left - 1].text)
                    found[place], left = _group(pending, left - 1)
                places = {}
                continue
        elif kind == "t" and is_next:
            left -= 1
            taken = pending[left : left + 1]
        elif kind == "d" and is_next:
            if (end := _closer(pending, left - 1, marks[0], marks[1:])) is not None:
                taken, left = pending[end + 1 : left - 1][::-1], end
        elif kind in ("u", "l"):
            end = _closer(pending, left, "", marks)
            if end is None or (kind == "l" and end + len(marks) != left):
                return None
            taken, left = pending[end + len(marks) : left][::-1], end
            if kind == "l":
                continue
        if taken is None and default is not None:
            taken = [token.changed(start=call.start, end=call.end) for token in default]
        found.append(taken)
    return found, left


def _group(pending: list[Token], left: int) -> tuple[Sequence[Token], int]:
    if not left or pending[left - 1].text != "{":
        return pending[max(left - 1, 0) : left], max(left - 1, 0)
    depth = 0
    for at in range(left - 1, -1, -1):
        depth += (pending[at].text == "{") - (pending[at].text == "}")
        if not depth:
            return pending[at + 1 : left - 1][::-1], at
    return pending[: left - 1][::-1], 0


def _closer(pending: list[Token], left: int, opener: str, marks: Sequence[str]) -> int | None:
    """How many tokens are left after the next `marks` that no group or inner pair holds."""
    braces = pairs = 0
    for at in range(left - 1, max(len(marks) - 2, left - _REACH), -1):
        text = pending[at].text
        if text == marks[0] and not braces:
            if not pairs and all(pending[at - k].text == mark for k, mark in enumerate(marks)):
                return at - len(marks) + 1
            pairs = max(pairs - 1, 0)
        elif text in ("{", "}"):
            braces += 1 if text == "{" else -1
            if braces < 0:
                return None
        elif text == opener and not braces:
            pairs += 1
    return None
