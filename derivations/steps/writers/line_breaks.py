"""How wide TeX will set a formula, roughly, and where to break one that is too wide."""

import re
from collections.abc import Iterator

_TOKEN = re.compile(r"\\(?:begin|end)\{\w+\}|\\(?:left|right)(?![A-Za-z]) ?\\?.|\\[A-Za-z]+|\\?\S")
_WIDTHS = {
    "+": 2.4, "-": 2.4, "=": 2.6, "(": 0.8, ")": 0.8, "[": 0.6, "]": 0.6, ",": 0.9, r"\,": 0.3,
    r"\sum": 4.2, r"\prod": 3.2, r"\quad": 2, r"\qquad": 4, r"\log": 3, r"\ln": 2.3, r"\exp": 3.4,
    r"\det": 3.2, r"\Rightarrow": 3, r"\le": 2.6, r"\ge": 2.6, r"\in": 2.4, r"\leftarrow": 3,
}  # fmt: skip
_SILENT = re.compile(r"\\(math\w+|text\w*|boldsymbol|operatorname|bar|hat|tilde|vec)")
_SCRIPT = 0.75
_BRACKETS = {"(": 1, "[": 1, ")": -1, "]": -1}


def width(latex: str) -> float:
    """In units of an average letter, half an em.

    >>> width(r"\\frac{a + b}{c}") < width("a + b + c")
    True
    """
    return _run(_TOKEN.findall(latex)[::-1])


def _run(tokens: list[str]) -> float:
    """Takes the reversed tokens up to the end of their group."""
    size = 0.0
    while tokens and tokens[-1] not in ("}", "&", "\\\\") and not tokens[-1].startswith(r"\end"):
        size += _item(tokens)
    return size


def _item(tokens: list[str]) -> float:
    token = tokens.pop() if tokens else ""
    if token == "{":
        size = _run(tokens)
        del tokens[-1:]
        return size
    if token in (r"\frac", r"\binom"):
        return max(_item(tokens), _item(tokens)) + 0.6
    if token in (r"\sum", r"\prod"):
        while tokens and tokens[-1] in "_^":
            _item(tokens)
    elif token in "_^":
        return _SCRIPT * _item(tokens)
    elif token.startswith(r"\begin"):
        return _table(tokens)
    elif token.startswith((r"\left", r"\right")) and token != r"\leftarrow":
        return 1.6
    return 0 if _SILENT.fullmatch(token) else _WIDTHS.get(token, 1.5 if token.isupper() else 1.1)


def _table(tokens: list[str]) -> float:
    columns: dict[int, float] = {}
    column = 0
    while tokens:
        columns[column] = max(columns.get(column, 0), _run(tokens))
        if not tokens or (end := tokens.pop()).startswith(r"\end"):
            break
        column = column + 1 if end == "&" else 0
    return sum(columns.values()) + 2 * len(columns) + 1


def broken(latex: str, room: float) -> list[str]:
    """The formula in lines that fit, broken before a sign in as few brackets as will do.

    >>> broken("a + (b + c) + d", 12)
    ['a + (b + c)', '+ d']
    """
    if width(latex) <= room:
        return [latex]
    latex = _unstacked(latex, room)
    places, lines, start = list(_places(latex)), [], 0
    while width(latex[start:]) > room:
        later = [(depth, place) for place, depth in places if place > start]
        fits = [(depth, place) for depth, place in later if width(latex[start:place]) <= room]
        if not later:
            break
        full = (
            [pair for pair in fits if width(latex[start : pair[1]]) > room / 3] or fits or later[:1]
        )
        _, end = min(full, key=lambda pair: (pair[0], -pair[1]))
        lines.append(latex[start:end].strip())
        start, room = end, room - 4 * (not start)
    lines.append(latex[start:].strip())
    return [line if _is_balanced(line) else _fixed_size(line) for line in lines]


def _unstacked(latex: str, room: float) -> str:
    """A fraction cannot be broken, so one that is too wide becomes a quotient in brackets."""
    for found in re.finditer(r"\\frac\{", latex):
        middle = _closing(latex, found.end())
        end = _closing(latex, middle + 2)
        if (
            latex[middle + 1 : middle + 2] == "{"
            and width(latex[found.start() : end + 1]) > room - 8
        ):
            top, bottom = latex[found.end() : middle], latex[middle + 2 : end]
            quotient = rf"\left( {top} \right) / \left( {bottom} \right)"
            return _unstacked(latex[: found.start()] + quotient + latex[end + 1 :], room)
    return latex


def _closing(latex: str, start: int) -> int:
    """The place of the brace that closes the group open at `start`."""
    depth = 1
    for found in _TOKEN.finditer(latex, start):
        depth += (found[0] == "{") - (found[0] == "}")
        if not depth:
            return found.start()
    return len(latex)


def _places(latex: str) -> Iterator[tuple[int, int]]:
    """Each place before a sign outside all braces, and the number of brackets around it."""
    braces = brackets = 0
    previous = ""
    for found in _TOKEN.finditer(latex):
        token = found[0]
        braces += (token == "{" or token.startswith(r"\begin")) - (
            token == "}" or token.startswith(r"\end")
        )
        brackets += _BRACKETS.get(token[-1], 0)
        if not braces and previous and previous[-1] not in "([=^_":
            if token in "+-/":
                yield found.start(), brackets
            elif token == "=" or previous == r"\quad":
                yield found.start(), -1 - (token != "=")
        previous = token


def _is_balanced(line: str) -> bool:
    depth = 0
    for side in re.findall(r"\\(left|right)(?![A-Za-z])", line):
        depth += 1 if side == "left" else -1
        if depth < 0:
            return False
    return not depth


def _fixed_size(line: str) -> str:
    r"""`\left` and `\right` cannot pair across lines."""
    return re.sub(r"\\(left|right)(?![A-Za-z])", lambda m: rf"\Big{m[1][0]}", line)
