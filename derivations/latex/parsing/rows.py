"""The top level of a display: its rows, and in each row the pieces that nothing encloses.

Alignment environments are opened up. A bracket is one piece with all that it holds, even over
several rows; a bracket that is never closed is a piece of its own, and spoils only its side.
"""

from collections.abc import Iterator, Sequence

from derivations.latex.parsing import commands as known
from derivations.latex.parsing.spelling import without_layout
from derivations.latex.parsing.tokens import Token, argument, spell

Piece = Sequence[Token]

_OPENERS = known.OPENERS | {"{", r"\begin"}
_CLOSERS = known.CLOSERS | {"}", r"\end"}
_BREAKS = known.words(r"\\ &")
_BEFORE_STATEMENT = _BREAKS | known.VERBATIM | {"", ",", ":", ";", r"\quad", r"\{", r"\end"}
_TAKING_NOTHING = _BEFORE_STATEMENT | {r"\begin", *known.RELATIONS}
_GROUPING = {*known.RELATIONS, *known.OPENERS, *known.CLOSERS, "{", "}"}
_PAIRING = {*_GROUPING, *_OPENERS, r"\end"}
_MAX_UNWRAPPING = 8


def rows(tokens: Sequence[Token]) -> list[list[Piece]]:
    """The rows of a formula, each as its top-level pieces."""
    found: list[list[Piece]] = [[]]
    if tokens and (tokens[0].text, tokens[-1].text) == (r"\[", r"\]"):  # A macro wrote them.
        tokens = tokens[1:-1]
    for piece in _pieces(_signs_out_of_fonts(_plain_signs(tokens)), _MAX_UNWRAPPING):
        if piece[0].text == "\\\\":
            found.append([])
        else:
            found[-1].append(piece)
    return found


def _plain_signs(tokens: Sequence[Token]) -> Sequence[Token]:
    r"""Make one token of `\overset{note}{=}`, and of a sign with a script."""
    done: list[Token] = []
    at = 0
    while at < len(tokens):
        token = tokens[at]
        at += 1
        if token.text in (r"\overset", r"\underset", r"\xrightarrow", r"\xlongequal"):
            note, after = argument(tokens, at)
            if token.text[1] == "x":
                under: Piece = [token.changed(text="=" if "equal" in token.text else r"\to")]
            else:
                under, after = argument(tokens, after)
            if len(under) == 1 and under[0].text in known.RELATIONS:
                end = tokens[after - 1].end
                token, at = token.changed(text=under[0].text, end=end, note=_raw(note)), after
        elif token.text in known.RELATIONS:
            if (done and done[-1].text == ":" and token.text == "=") or (
                done and done[-1].text == r"\hat" and token.text == "="
            ):
                token = token.changed(text=":=", start=done.pop().start)
            elif at < len(tokens) and tokens[at].text in ("^", "_"):
                note, at = argument(tokens, at + 1)
                token = token.changed(end=tokens[at - 1].end, note=_raw(note))
        done.append(token)
    return done


def _signs_out_of_fonts(tokens: Sequence[Token]) -> Sequence[Token]:
    r"""Write `\mathbf{Ax = b}` as `\mathbf{Ax} = \mathbf{b}`."""
    if known.FONTS.keys().isdisjoint([token.text for token in tokens]):
        return tokens
    done: list[Token] = []
    opened: list[Token | None] = []  # for each open bracket, the font that it belongs to
    for token in tokens:
        if (text := token.text) not in _GROUPING:
            done.append(token)
            continue
        before = [earlier.text for earlier in done[-2:]]
        if text in known.RELATIONS and len(opened) == 1 and (font := opened[0]):
            if before[-1] == "{":
                del done[-2:]
            else:
                done.append(Token("}", done[-1].end, done[-1].end))
            done += [token, *(Token(new, token.end, token.end) for new in (font.text, "{"))]
            continue
        is_after_font = bool(before) and before[-1] in known.FONTS and done[-1].note != "switch"
        if text in known.RELATIONS and is_after_font:
            done.pop()
        elif text in known.OPENERS or text == "{":
            is_font = text == "{" and is_after_font and before[0] not in ("^", "_")
            opened.append(done[-1] if is_font else None)
        elif (text in known.CLOSERS or text == "}") and opened:
            font = opened.pop()
            if font and before[-1] == "{" and done[-1].start == done[-1].end:
                del done[-2:]
                continue
        done.append(token)
    return done


def _raw(tokens: Piece) -> str:
    return spell([
        token.changed(text=f"{token.text}{{{token.note}}}") if token.text in known.VERBATIM
        else token
        for token in tokens
    ])  # fmt: skip


def _partners(tokens: Sequence[Token]) -> dict[int, int]:
    """For each opening token, the position of the one that closes it."""
    partners = {}
    opened: list[int] = []
    for at, token in enumerate(tokens):
        if (text := token.text) not in _PAIRING:
            continue
        aligned = text in known.RELATIONS and at > 0 and tokens[at - 1].text in _BREAKS
        if aligned or text in ("}", r"\end"):
            while opened and tokens[opened[-1]].text in known.OPENERS:
                opened.pop()
        if text in _OPENERS:
            opened.append(at)
        elif opened and (
            text in ("}", r"\end")
            or (text in known.CLOSERS and tokens[opened[-1]].text in known.OPENERS)
        ):
            partners[opened.pop()] = at
    return partners


def _pieces(tokens: Sequence[Token], depth: int) -> Iterator[Piece]:
    partners = _partners(tokens)
    at = 0
    while at < len(tokens):
        token = tokens[at]
        before = tokens[at - 1].text if at else ""
        end = partners.get(at, at) + 1
        piece = tokens[at:end]
        if depth and end > at + 1 and (inside := _layout(piece, before)) is not None:
            yield from _pieces(inside, depth - 1)
        elif token.text == r"\{" and end == at + 1 and end in partners and tokens[end].note:
            if _is_operand(before):
                closer = tokens[partners[end]].changed(text=r"\right.")
                end = partners[end] + 1
                yield [*tokens[at:end], closer]
        elif end > at + 1 or token.text not in (r"\begin", r"\end") or token.note in known.MATRICES:
            yield piece
        at = end


def _is_operand(before: str) -> bool:
    """Whether a value, and not a system of equations, follows this token."""
    return before not in _BEFORE_STATEMENT and known.RELATIONS.get(before) not in known.CONNECTIVES


def _layout(piece: Piece, before: str) -> Piece | None:
    """The inside of a piece that only arranges formulas on the page; None for any other."""
    opener, inside = piece[0], piece[1:-1]
    if opener.text == "{":
        taken = before in ("^", "_", "}", "]") or (before[:1] == "\\" and before[1:].isalpha())
        is_free = not taken or before in _TAKING_NOTHING
        return inside if is_free and _has_relation(inside) else None
    if opener.text == r"\{":
        return inside if piece[-1].text == r"\right." and not _is_operand(before) else None
    if opener.text != r"\begin":
        return None
    if opener.note in known.CASES:
        return None if _is_operand(before) else inside
    if opener.note in known.MATRICES:
        bare = not known.MATRICES[opener.note] and before not in known.BARS
        return inside if bare and not _is_operand(before) and _has_relation(inside) else None
    if _is_operand(before) and not _has_relation(inside):  # The rows of one long side
        return without_layout(inside)
    return inside


def _has_relation(tokens: Piece) -> bool:
    """Whether a sign stands in no bracket. Braces around a whole cell are none."""
    opened: list[bool] = []  # for each open bracket, whether it hides what it holds
    before = "{"
    for token in tokens:
        text = token.text
        if text in known.RELATIONS and not any(opened):
            return True
        if text in known.OPENERS or text == "{":
            opened.append(text != "{" or before not in ("{", *_BREAKS))
        elif opened and (text in known.CLOSERS or text == "}"):
            opened.pop()
        before = text
    return False
