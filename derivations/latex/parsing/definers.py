r"""The commands that define commands: `\newcommand`, `\def` and their kin, read into `Macro`s."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from derivations.latex.parsing import arguments
from derivations.latex.parsing.arguments import MANDATORY, STAR, Parameter, optional
from derivations.latex.parsing.commands import words
from derivations.latex.parsing.tokens import Token, argument, option, spell, tokenize


@dataclass(frozen=True, slots=True)
class Macro:
    r"""A replacement text. That of `\let` is `final`: it is not expanded again."""

    body: Sequence[Token]
    parameters: tuple[Parameter, ...] = ()
    final: bool = False


# Each definer, and how many groups end its definition.
BODIES = {
    **dict.fromkeys(words(r"""
        \newcommand \renewcommand \providecommand \DeclareRobustCommand \newrobustcmd
        \renewrobustcmd \def \gdef \edef \xdef \let \NewCommandCopy \DeclareMathOperator
    """), 1),
    **dict.fromkeys(words(r"""
        \NewDocumentCommand \RenewDocumentCommand \ProvideDocumentCommand \DeclareDocumentCommand
        \NewExpandableDocumentCommand \DeclarePairedDelimiter \newenvironment \renewenvironment
    """), 2),
    **dict.fromkeys(words(r"""
        \DeclarePairedDelimiterX \NewDocumentEnvironment \RenewDocumentEnvironment
    """), 3),
    r"\NewEnviron": 1,
    r"\DeclarePairedDelimiterXPP": 5,
}  # fmt: skip
DEFINER = re.compile(f"(?:{'|'.join(map(re.escape, sorted(BODIES)))})(?![a-zA-Z@])")


def read_definition(
    tokens: Sequence[Token], at: int, known: Mapping[str, Macro]
) -> tuple[dict[str, Macro], int]:
    r"""What the definition at a position defines, and the position after it.

    An environment is two macros, named `\begin{name}` and `\end{name}`.
    """
    definer = tokens[at].text
    named, at = argument(tokens, _skip(tokens, at + 1, "*"))
    name = spell(named)
    if definer in (r"\let", r"\NewCommandCopy"):
        body, at = argument(tokens, _skip(tokens, at, "="))
        return {name: known.get(spell(body)) or Macro(body, final=True)}, at
    parameters, at = _parameters(definer, tokens, at)
    groups = []
    for _ in range(BODIES[definer] - ("Document" in definer)):
        group, at = argument(tokens, at)
        groups.append(group)
    if parameters is None:  # It is unknown from here on, and does not keep an older meaning.
        return {name: Macro(named, final=True)}, at
    if "environ" in definer.lower():
        begin, end = _halves(groups, len(parameters))
        return {rf"\begin{{{name}}}": Macro(begin, parameters), rf"\end{{{name}}}": Macro(end)}, at
    if "Paired" in definer:
        return {name: _paired([spell(group) for group in groups], parameters)}, at
    if definer == r"\DeclareMathOperator":
        return {name: Macro([*tokenize(r"\operatorname{"), *groups[0], *tokenize("}")])}, at
    return {name: Macro(groups[0], parameters)}, at


def _parameters(
    definer: str, tokens: Sequence[Token], at: int
) -> tuple[tuple[Parameter, ...] | None, int]:
    if "Document" in definer:
        specification, at = argument(tokens, at)
        if "Environment" in definer:  # Its body is what stands between its two macros.
            specification = [token for token in specification if token.text != "b"]
        return arguments.of_xparse(specification), at
    if definer.endswith("def"):
        first = at
        while at < len(tokens) and tokens[at].text != "{":
            at += 1
        return arguments.of_def(tokens[first:at]), at
    count, at = option(tokens, at)
    default, at = option(tokens, at)
    parameters = [MANDATORY] * digit(spell(count or ()))
    if default is not None:
        parameters[:1] = [optional(default)]
    return tuple(parameters), at


def _halves(groups: list[Sequence[Token]], count: int) -> tuple[Sequence[Token], Sequence[Token]]:
    """What begins an environment and what ends it, even if it takes its body as an argument."""
    first, last = groups[0], groups[1] if groups[1:] else ()
    texts = [token.text for token in first]
    for mark in ([r"\BODY"], ["#", str(count + 1)]):
        for cut in range(len(texts)):
            if texts[cut : cut + len(mark)] == mark:
                return first[:cut], [*first[cut + len(mark) :], *last]
    return first, last


def _paired(parts: list[str], parameters: tuple[Parameter, ...]) -> Macro:
    """One of mathtools' fences. It takes a star and a size before its own arguments."""
    if len(parts) == 2:
        parts, parameters = [*parts, "#1"], (MANDATORY,)
    before, left, right, after, body = parts if len(parts) == 5 else ("", *parts[:2], "", parts[2])
    text = rf"{before} \left{left or '.'} {body}\right{right or '.'}{after}"
    text = re.sub(r"#([1-7])", lambda match: f"#{int(match[1]) + 2}", text)
    return Macro(tokenize(text), (STAR, optional(), *parameters))


def _skip(tokens: Sequence[Token], at: int, text: str) -> int:
    return at + (at < len(tokens) and tokens[at].text == text)


def digit(text: str) -> int:
    return int(text) if len(text) == 1 and text in "123456789" else 0
