"""LaTeX as plain text, sign for sign. It reads no meaning, so it serves ill-formed steps too."""

import re

from derivations.terms.notations import Text

_TOKEN = re.compile(r"\\(?:begin|end)\{\w+\}|\\[A-Za-z]+|\\?.", re.DOTALL)
# fmt: off
_SIGNS = {
    r"\approx": "≈", r"\neq": "≠", r"\ne": "≠", r"\le": "≤", r"\leq": "≤", r"\ge": "≥",
    r"\geq": "≥", r"\prec": "≺", r"\succ": "≻", r"\preceq": "⪯", r"\succeq": "⪰", r"\in": "∈",
    r"\Rightarrow": "⇒", r"\leftarrow": "←", r"\to": "→", r"\times": "×", r"\cdot": "·",
    r"\sum": "Σ", r"\prod": "Π", r"\nabla": "∇", r"\top": "T", r"\|": "‖", r"\dots": "…",
    r"\ldots": "…", r"\cdots": "…", r"\vdots": "…", r"\left": "", r"\right": "", r"\,": " ",
    r"\quad": " ", r"\qquad": " ", "&": ", ", "\\\\": "; ", r"\partial": "∂",
    r"\begin{bmatrix}": "[", r"\end{bmatrix}": "]", r"\begin{pmatrix}": "[", r"\end{pmatrix}": "]",
    r"\begin{vmatrix}": "det [", r"\end{vmatrix}": "]",
}
# fmt: on
_LETTERS = {r"\mathbb{R}": "ℝ", r"\mathbf{1}": "𝟏"}
_TEXT = Text()


def transcribed(latex: str) -> str:
    r"""The formula for a terminal.

    >>> transcribed(r"\frac{\partial L}{\partial \beta} = X X^T \left( y_i \right)^{-1}")
    '∂L/∂β = X Xᵀ (yᵢ)⁻¹'
    """
    for command, letter in _LETTERS.items():
        latex = latex.replace(command, letter)
    text = _run(_TOKEN.findall(re.sub(r"(\\partial) +", r"\1{}", latex))[::-1])
    return re.sub(r"(?<=[(\[]) | (?=[)\],;])", "", " ".join(text.split()))


def _run(tokens: list[str]) -> str:
    """Takes the reversed tokens up to the end of their group."""
    text = ""
    while tokens and tokens[-1] != "}":
        text += _item(tokens)
    del tokens[-1:]
    return text


def _item(tokens: list[str]) -> str:
    def argument() -> str:
        while tokens[-1:] == [" "]:
            tokens.pop()
        return _item(tokens).strip() if tokens else ""

    match token := tokens.pop():
        case "{":
            return _run(tokens)
        case "_" | "^":
            return _TEXT.script(token, argument())
        case r"\frac":
            fraction = _TEXT.fraction(argument(), argument())
            following = next((other for other in reversed(tokens) if other != " "), "=")
            is_factor = following not in _SIGNS or following in (
                r"\sum",
                r"\left",
                r"\|",
                r"\nabla",
            )
            is_factor &= following not in "+-=<>)},." and not fraction.startswith(("∂/", "d/"))
            return f"({fraction})" if is_factor else fraction
        case r"\sqrt":
            return _TEXT.root(argument())
        case _ if token in _SIGNS or not token.startswith("\\"):
            return _SIGNS.get(token, token)
    if token in (r"\bar", r"\hat", r"\tilde"):
        return argument() + _TEXT.name(token + "{}")
    is_font = token.startswith((r"\math", r"\text", r"\bold", r"\operatorname"))
    return argument() if is_font else _TEXT.name(token)
