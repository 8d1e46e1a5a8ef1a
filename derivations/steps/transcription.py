"""LaTeX as plain text, sign for sign. It reads no meaning, so it serves ill-formed steps too."""

import re

from derivations.terms.notations import SYMBOLS, Text

_TOKEN = re.compile(r"\\(?:begin|end)\{\w+\}|\\[A-Za-z]+|\\?.", re.DOTALL)
_LAYOUT = {
    r"\left": "", r"\right": "", r"\quad": " ", r"\qquad": " ", "&": ", ", "\\\\": "; ",
    r"\begin{bmatrix}": "[", r"\end{bmatrix}": "]", r"\begin{pmatrix}": "[", r"\end{pmatrix}": "]",
    r"\begin{vmatrix}": "det [", r"\end{vmatrix}": "]", r"\,": " ", r"\mid": "|",
    r"\sim": "~",
}  # fmt: skip
_NO_FACTOR = "+-=<>)]},.; ≈≠≤≥≺≻⪯⪰∈⇒←→×·…"


def transcribed(latex: str) -> str:
    r"""The formula for a terminal.

    >>> transcribed(r"\frac{\partial L}{\partial \beta} = X X^T \left( y_i \right)^{-1}")
    '∂L/∂β = X Xᵀ (yᵢ)⁻¹'
    """
    for command in (r"\mathbb{R}", r"\mathbf{1}"):
        latex = latex.replace(command, SYMBOLS[command])
    latex = re.sub(r"(\\log|\\ln) *(\\frac(?:\{(?:[^{}]|\{[^{}]*\})*\}){2})", r"\1(\2)", latex)
    text = _Transcript().run(_TOKEN.findall(re.sub(r"(\\partial) +", r"\1{}", latex))[::-1])
    return re.sub(r"(?<=[(\[]) | (?=[)\],;])", "", " ".join(text.split()))


class _Transcript(Text):
    def item(self, tokens: list[str]) -> str:
        if tokens[-1] not in (r"\frac", r"\sqrt", *_LAYOUT):
            return super().item(tokens)
        token = tokens.pop()
        if token in _LAYOUT:
            return _LAYOUT[token]
        if token == r"\sqrt":
            return self.root(self.argument(tokens))
        fraction = self.fraction(self.argument(tokens), self.argument(tokens))
        following = next((other for other in reversed(tokens) if other != " "), "=")
        shown = _LAYOUT.get(following, SYMBOLS.get(following, following))
        is_factor = following == r"\left" or shown[:1] not in _NO_FACTOR
        return f"({fraction})" if is_factor and not fraction.startswith(("∂/", "d/")) else fraction
