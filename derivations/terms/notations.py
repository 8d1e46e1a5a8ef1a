"""The two ways to spell printed mathematics: LaTeX, and plain Unicode text for a terminal."""

import re
from collections.abc import Sequence
from typing import ClassVar

from derivations.terms.names import ACCENTS, FONTS, LETTER_NAMES, LETTERS

# fmt: off
_SIGNS = {  # name: LaTeX, text
    "=": ("=", "="), "!=": (r"\neq", "≠"), "<": ("<", "<"), "<=": (r"\le", "≤"), ">": (">", ">"),
    ">=": (r"\ge", "≥"), "~=": (r"\approx", "≈"), "in": (r"\in", "∈"), "to": (r"\to", "→"),
    "implies": (r"\Rightarrow", "⇒"), "iff": (r"\iff", "⇔"), "and": (r",\quad ", ", "),
    "e": ("e", "e"), "pi": (r"\pi", "π"), "infinity": (r"\infty", "∞"),
    "Sum": (r"\sum", "Σ"), "Product": (r"\prod", "Π"), "Integral": (r"\int", "∫"),
    "limit": (r"\lim", "lim"), "partial": (r"\partial ", "∂"), "d": ("d", "d"),
    "nabla": (r"\nabla", "∇"), "delta": (r"\delta", "δ"), "times": (r"\cdot", "·"),
    "hadamard": (r"\odot", "⊙"), "dots": (r"\vdots", "…"), "transpose": ("T", "T"),
    "expect": (r"\mathbb{E}", "E"), "zeros": (r"\mathbf{0}", "0"), "ones": (r"\mathbf{1}", "𝟏"),
    "norm": (r"\|", "‖"), "{": (r"\{", "{"), "}": (r"\}", "}"), "space": (r"\, ", " "),
    "floor(": (r"\lfloor ", "⌊"), "floor)": (r"\rfloor", "⌋"),
    "ceil(": (r"\lceil ", "⌈"), "ceil)": (r"\rceil", "⌉"),
}
# Each command that is one character of plain text. Of two, the first is the one to write.
SYMBOLS = {latex.strip(): text for latex, text in _SIGNS.values() if latex[0] == "\\"} | {
    r"\ne": "≠", r"\leq": "≤", r"\geq": "≥", r"\prec": "≺", r"\succ": "≻", r"\preceq": "⪯",
    r"\succeq": "⪰", r"\leftarrow": "←", r"\times": "×", r"\dots": "…", r"\ldots": "…",
    r"\cdots": "…", r"\top": "T", r"\ast": "*", r"\star": "*", r"\prime": "'", r"\mathbb{R}": "ℝ",
    r"\oslash": "⊘", r"\otimes": "⊗", r"\mathbb{N}": "ℕ", r"\mathcal{L}": "ℒ",
}
COMBINING = {
    "bar": "\u0304", "hat": "\u0302", "tilde": "\u0303", "dot": "\u0307", "ddot": "\u0308",
    "check": "\u030c",
}
# fmt: on
TO_LATEX = {text: latex for latex, text in reversed(SYMBOLS.items()) if not text.isascii()} | {
    letter: "\\" + name for letter, name in LETTER_NAMES.items()
}
_LOWERED = dict(
    zip("0123456789+-=aehijklmnoprstuvx", "₀₁₂₃₄₅₆₇₈₉₊₋₌ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ", strict=True)
)
_RAISED = dict(zip("0123456789+-()dijkmntKNT*", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ᵈⁱʲᵏᵐⁿᵗᴷᴺᵀ*", strict=True))


class Latex:
    signs: ClassVar[dict[str, str]] = {name: pair[0] for name, pair in _SIGNS.items()}

    def name(self, name: str) -> str:
        return name

    def function(self, spelling: str) -> str:
        return spelling if spelling.startswith("\\") else rf"\operatorname{{{spelling}}}"

    def words(self, text: str) -> str:
        return rf"\text{{{text}}}"

    def script(self, mark: str, text: str) -> str:
        """A subscript ("_") or a superscript ("^")."""
        return f"{mark}{text}" if len(text) == 1 else f"{mark}{{{text}}}"

    def group(self, text: str) -> str:
        return f"{{{text}}}"

    def fence(self, opening: str, text: str, closing: str) -> str:
        if any(tall in text for tall in (r"\frac", r"\sum", r"\prod", r"\int", r"\begin", "|")):
            return rf"\left{opening} {text} \right{closing}"
        return f"{opening}{text} {closing}" if closing[-1].isalpha() else opening + text + closing

    def fraction(self, top: str, bottom: str) -> str:
        return rf"\frac{{{top}}}{{{bottom}}}"

    def root(self, text: str) -> str:
        return rf"\sqrt{{{text}}}"

    def binomial(self, top: str, bottom: str) -> str:
        return rf"\binom{{{top}}}{{{bottom}}}"

    def table(self, rows: Sequence[Sequence[str]], kind: str = "bmatrix") -> str:
        cells = r" \\ ".join(" & ".join(row) for row in rows)
        return rf"\begin{{{kind}}} {cells} \end{{{kind}}}"

    def bar(self, text: str) -> str:
        return rf"\left. {text} \right|"


class Text(Latex):
    signs: ClassVar[dict[str, str]] = {name: pair[1] for name, pair in _SIGNS.items()}

    def name(self, name: str) -> str:
        r"""A symbol's LaTeX name without its fonts: `\hat{\boldsymbol{\beta}}_1` is β̂₁."""
        return self.run(re.findall(r"\\[A-Za-z]+|\\?\S", name)[::-1])

    def run(self, tokens: list[str]) -> str:
        """Take the reversed tokens up to the end of their group."""
        text = ""
        while tokens and tokens[-1] != "}":
            text += self.item(tokens)
        del tokens[-1:]
        return text

    def argument(self, tokens: list[str]) -> str:
        while tokens[-1:] == [" "]:
            tokens.pop()
        return self.item(tokens).strip() if tokens else ""

    def item(self, tokens: list[str]) -> str:
        """Take one letter or group off the reversed tokens."""
        token = tokens.pop()
        if token == "{":
            return self.run(tokens)
        if token in ("_", "^"):
            return self.script(token, self.argument(tokens))
        command = token.removeprefix("\\")
        if command in ACCENTS:
            return self.argument(tokens) + COMBINING[ACCENTS[command]]
        if letter := SYMBOLS.get(token) or LETTERS.get(command):
            return letter
        if command == "mathcal" and tokens[-3:] == ["}", "L", "{"]:  # a Lagrangian beside a loss L
            return self.argument(tokens).replace("L", "ℒ")
        is_font = command in FONTS or (len(command) > 1 and tokens[-1:] == ["{"])
        return self.argument(tokens) if is_font else command

    def function(self, spelling: str) -> str:
        return self.name(spelling)

    def words(self, text: str) -> str:
        return text

    def script(self, mark: str, text: str) -> str:
        letters, tight = _LOWERED if mark == "_" else _RAISED, text.replace(" ", "")
        if all(letter in letters for letter in tight):
            return "".join(letters[letter] for letter in tight)
        return f"{mark}{text}" if text.isalnum() else f"{mark}({text})"

    def group(self, text: str) -> str:
        return text

    def fence(self, opening: str, text: str, closing: str) -> str:
        return opening + text + closing

    def fraction(self, top: str, bottom: str) -> str:
        return f"{_whole(top)}/{_whole(bottom)}"

    def root(self, text: str) -> str:
        return f"√{_whole(text)}"

    def binomial(self, top: str, bottom: str) -> str:
        return f"C({top}, {bottom})"

    def table(self, rows: Sequence[Sequence[str]], kind: str = "bmatrix") -> str:
        if kind == "cases":
            return "{" + "; ".join(" ".join(row) for row in rows) + "}"
        return "[" + "; ".join(", ".join(row) for row in rows) + "]"

    def bar(self, text: str) -> str:
        return f"{_whole(text)}|"


def _whole(text: str) -> str:
    """The text, in brackets if it has more than one part outside brackets."""
    depth = 0
    for letter in text:
        depth += (letter in "([{") - (letter in ")]}")
        if not depth and letter in " /":
            return f"({text})"
    return text
