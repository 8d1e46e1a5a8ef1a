"""One spelling for each thing, and nothing that only concerns the typesetter.

Sizes, colours and spacing go; synonyms merge; and the prose of a `text` is one token.
"""

import re
from collections.abc import Sequence

from derivations.latex.errors import MAX_NESTING, LatexError
from derivations.latex.parsing import commands as known
from derivations.latex.parsing.tokens import GAP, Token, argument, option, spell
from derivations.latex.syntax import Sign

_FENCE_SIDES = {r"\lvert": "open", r"\lVert": "open", r"\rvert": "close", r"\rVert": "close"}
_PERPENDICULAR = r"\perp", r"\bot"
_NEGATED = {"=": r"\neq", r"\in": r"\notin"}
# Braces around one of these are the habit of an exporter: `(x{)}^2`, `{\sum }_{i=1}^n`.
_UNBRACED = (
    known.OPENERS | known.CLOSERS | known.BARS | known.BIG_OPERATORS | known.SIGNS | known.TIMES
    | set(known.RELATIONS) | {"\\" + name for name in known.OPERATORS} | {",", r"\nabla"}
)  # fmt: skip
_BEFORE_OPERAND = set(known.RELATIONS) | known.SIGNS | known.TIMES | {"(", "{"}
_STARS = r"\star", "⋆"
_SCRIPT_EDGES, _CLOSING = known.words("^ _ { ( ,"), known.words("} ) ,")
_SKIPPED = known.words(r"\quad \label \tag")
_LAYOUT = {*_SKIPPED, "&", "\\\\"}
_LENGTH = re.compile(r"-?[\d.]+ ?(pt|em|ex|mm|cm|in)|.*skip.*")
_WIDE = re.compile(r"[1-9][\d.]* ?em|[\d.]+ ?(cm|in)|[1-9]\d[\d.]* ?(pt|mm)")
_SPACING_IN_TEXT = re.compile(r"\\[hv]space\*?\{[^}]*\}|\\q?quad|\\[,;:! ]|~")
_SPECIAL = (
    known.SPACES | known.INVISIBLE | known.INVISIBLE_WITH_ARGUMENT | known.VERBATIM
    | known.OPENING_SIZES | known.CLOSING_SIZES | set(known.SYNONYMS) | set(known.FONT_SWITCHES)
    | {r"\begin", r"\end", "\\\\", r"\not", "prose", "%"}
)  # fmt: skip


def normalise(tokens: Sequence[Token]) -> list[Token]:
    """The tokens that carry meaning, in their standard spelling."""
    _check_nesting(tokens)
    return _angles(_fences(_unbrace(_respell(tokens))))


def _check_nesting(tokens: Sequence[Token]) -> None:
    depth = 0
    for token in tokens:
        if token.text == "}":
            depth -= 1
        elif token.text == "{" and (depth := max(depth, 0) + 1) > MAX_NESTING:
            raise LatexError(f"nesting is past the limit of {MAX_NESTING} levels", token.span)


def _respell(tokens: Sequence[Token]) -> list[Token]:
    done: list[Token] = []
    at, gap = 0, False
    while at < len(tokens):
        token = tokens[at]
        at += 1
        if token.text in _SPECIAL:
            gap |= token.text in known.SPACES and token.text != r"\!"
            respelt, at = _special(token, tokens, at)
            if respelt is None:
                continue
            token = respelt
        if token.text in _PERPENDICULAR and done and done[-1].text == token.text:
            done[-1] = done[-1].changed(end=token.end, note="independent")  # ⫫
            continue
        done.append(token.changed(space=GAP) if gap else token)
        gap = False
    return done


def _special(token: Token, tokens: Sequence[Token], at: int) -> tuple[Token | None, int]:
    """What stands for a token and those that it takes with it, and the position after them."""
    text = known.SYNONYMS.get(token.text, token.text)
    note = _FENCE_SIDES.get(token.text, "")
    if text in known.SPACES or text in known.INVISIBLE:
        return None, at
    if text in known.INVISIBLE_WITH_ARGUMENT:
        inside, at = argument(tokens, option(tokens, at)[1])
        is_wide = text.startswith(r"\hspace") and _WIDE.fullmatch(spell(inside))
        return token.changed(text=r"\quad") if is_wide else None, at
    if text == r"\text" and [after.text for after in tokens[at : at + 2]] == ["{", r"\boldmath"]:
        return token.changed(text=r"\boldsymbol"), at
    if token.text in _STARS and _is_between_operands(tokens, at - 1):
        return token.changed(text=r"\star"), at
    if text == "prose":
        return token.changed(text=r"\text"), at
    if text in known.FONT_SWITCHES:
        text, note = known.FONT_SWITCHES[text], "switch"
    elif text in known.VERBATIM:
        inside, at = argument(tokens, at)
        note = _SPACING_IN_TEXT.sub(" ", spell(inside)).strip()
        if not note:
            return None, at
        if text == r"\text" and note in (",", ".", ";", "，", "。"):
            text, note = {"，": ",", "。": "."}.get(note, note), ""
    elif text in (r"\begin", r"\end"):
        inside, at = argument(tokens, at)
        note = spell(inside).rstrip("*")
        if text == r"\begin":
            position, after = option(tokens, at)
            at = after if position and spell(position) in ("t", "b", "c", "l", "r") else at
            at = argument(tokens, at)[1] if note in known.WITH_COLUMNS else at
    elif text == "\\\\":
        length, after = option(tokens, at)
        at = after if length and _LENGTH.fullmatch(spell(length)) else at
    elif text == "%":
        text = r"\%"
    elif at < len(tokens) and text == r"\not":
        text, at = _NEGATED.get(tokens[at].text, r"\nsim"), at + 1
    elif at < len(tokens) and (text in known.OPENING_SIZES or text in known.CLOSING_SIZES):
        note = "open" if text in known.OPENING_SIZES else "close"
        fence = known.SYNONYMS.get(tokens[at].text, tokens[at].text)
        blank = r"\left." if note == "open" else r"\right."
        text = {".": blank, "<": r"\langle", ">": r"\rangle"}.get(fence, fence)
        at += 1
    return Token(text, token.start, max(token.end, tokens[at - 1].end), token.space, note), at


def _is_between_operands(tokens: Sequence[Token], at: int) -> bool:
    """There a star is an operation of the author's own. In a script it marks a name."""
    around = tokens[max(0, at - 1) : at + 2]
    return (
        len(around) == 3
        and not any(token.text in _SCRIPT_EDGES for token in around[:1])
        and around[2].text not in _CLOSING
    )


def _unbrace(tokens: list[Token]) -> list[Token]:
    done: list[Token] = []
    for token in tokens:
        if token.text == "'" and [t.text for t in done[-2:]] == ["{", "}"]:
            del done[-2:]
        if token.text == "}" and len(done) > 1 and done[-2].text == "{":
            inner = done[-1]
            if inner.text in _UNBRACED and not (len(done) > 2 and done[-3].text in ("^", "_")):
                note = "braced" if inner.text == "," else inner.note
                done[-2:] = [Token(inner.text, done[-2].start, token.end, done[-2].space, note)]
                continue
        done.append(token)
    return done


def _fences(tokens: list[Token]) -> list[Token]:
    r"""Keep `\left.` only before an evaluation bar, and `\right.` only after a brace."""
    opened: list[int] = []
    dropped = set()
    for at, token in enumerate(tokens):
        if token.note == "open" and token.text != r"\text":
            opened.append(at)
            if token.text == r"\left.":
                dropped.add(at)
        elif token.note == "close" and token.text != r"\text":
            left = opened.pop() if opened else at
            if token.text == "|":
                dropped.discard(left)
            if token.text == r"\right." and (
                tokens[left].text != r"\{" or tokens[at - 1].text not in (r"\end", "}")
            ):
                dropped.add(at)
    return [token for at, token in enumerate(tokens) if at not in dropped] if dropped else tokens


def _angles(tokens: list[Token]) -> list[Token]:
    """Read `<a, b>` as a bracket where no inequality could start."""
    opened, listed = None, False
    for at, token in enumerate(tokens):
        if token.text == "<" and (at == 0 or tokens[at - 1].text in _BEFORE_OPERAND):
            opened, listed = at, False
        elif token.text == ",":
            listed = True
        elif token.text in known.RELATIONS and opened is not None:
            if token.text[0] == ">" and listed:
                tokens[opened] = tokens[opened].changed(text=r"\langle")
                tokens[at] = token.changed(text=r"\rangle", end=token.start + 1)
                if token.text == ">=":
                    tokens.insert(at + 1, Token("=", token.start + 1, token.end))
            opened = None
    return tokens


def without_layout(tokens: Sequence[Token]) -> list[Token]:
    """Outside a matrix, a line break or an alignment within one expression means nothing."""
    if _LAYOUT.isdisjoint([token.text for token in tokens]):
        return list(tokens)
    kept: list[Token] = []
    depth = 0
    for token in tokens:
        depth += (token.text == r"\begin") - (token.text == r"\end")
        stacked = token.text == "\\\\" and any(t.text == r"\substack" for t in kept[-40:])
        if token.text not in _SKIPPED and (depth or stacked or token.text not in ("&", "\\\\")):
            kept.append(token)
    return kept


def double_bars(tokens: list[Token]) -> list[Token]:
    """Read `||` as one sign. `|x||y|` then fails to parse, and is tried again as it stands."""
    done: list[Token] = []
    for token in tokens:
        bar = token.text in ("|", r"\mid")
        if bar and done and done[-1].text == token.text and done[-1].note in (token.note, ""):
            done[-1] = token.changed(text=r"\|", start=done[-1].start)
        else:
            done.append(token)
    return done


def sign_of(token: Token) -> Sign:
    """The sign that a relation token writes. Its `note` is whatever stood over it."""
    if not token.note:
        return Sign(token.span, known.RELATIONS[token.text], token.text in known.DEFINING)
    words = re.sub(r"\\(text|math)\w*|[{} ]", "", token.note)
    defines = token.text in known.DEFINING or words in known.DEFINING_NOTES
    references = tuple(re.findall(r"\\(?:eq)?ref\{([^}]*)\}", token.note))
    return Sign(token.span, known.RELATIONS[token.text], defines, token.note, references)
