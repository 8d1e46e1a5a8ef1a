"""A symbol has two names: its LaTeX in terms, and an identifier in Python and SymPy."""

import keyword
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

from derivations.terms.nodes import Call, Symbol, Var

# fmt: off
LETTERS = {
    "alpha": "α", "beta": "β", "gamma": "γ", "delta": "δ", "epsilon": "ε", "varepsilon": "ε",
    "zeta": "ζ", "eta": "η", "theta": "θ", "vartheta": "θ", "iota": "ι", "kappa": "κ",
    "varkappa": "κ", "lambda": "λ", "mu": "μ", "nu": "ν", "xi": "ξ", "omicron": "ο", "pi": "π",
    "varpi": "π", "rho": "ρ", "varrho": "ρ", "sigma": "σ", "varsigma": "ς", "tau": "τ",
    "upsilon": "υ", "phi": "φ", "varphi": "φ", "chi": "χ", "psi": "ψ", "omega": "ω", "Gamma": "Γ",
    "Delta": "Δ", "Theta": "Θ", "Lambda": "Λ", "Xi": "Ξ", "Pi": "Π", "Sigma": "Σ", "Upsilon": "Υ",
    "Phi": "Φ", "Psi": "Ψ", "Omega": "Ω", "ell": "ℓ", "hbar": "ħ",
}
ACCENTS = {
    "bar": "bar", "overline": "bar", "hat": "hat", "widehat": "hat", "tilde": "tilde",
    "widetilde": "tilde", "dot": "dot", "ddot": "ddot", "check": "check",
}
FONTS = {
    "mathbf": "bold", "boldsymbol": "bold", "bm": "bold", "textbf": "bold", "vec": "vec",
    "mathcal": "cal", "mathscr": "scr", "mathbb": "bb", "mathsf": "sf", "mathfrak": "frak",
    "mathtt": "tt", "mathrm": "rm", "mathit": "it", "text": "text", "operatorname": "rm",
}
# fmt: on
LETTER_NAMES = {letter: name for name, letter in reversed(LETTERS.items())}
MARKS = {"'": "prime", r"\prime": "prime", "*": "star", r"\ast": "star", r"\star": "star"}
SUPERSCRIPTS = {"prime": "'", "star": "^{*}"}
COMMANDS = {*LETTERS, *ACCENTS, *FONTS, "prime", "ast", "star"}


def python_names(symbols: Iterable[Var | Call | Symbol]) -> dict[Symbol, str]:
    r"""A distinct identifier for each symbol, whatever their order.

    It drops the backslash, the font and the indices. Symbols that would share one keep their font.

    >>> list(python_names(map(Var, [r"\hat{\mathbf{y}}", r"\lambda", r"\mathbf{y}", "y"])).values())
    ['y_hat', 'lambda_', 'y_bold', 'y']
    """
    distinct = list(dict.fromkeys(s if isinstance(s, Symbol) else s.symbol for s in symbols))
    uses = Counter(python_name(symbol.name) for symbol in distinct)
    names: dict[Symbol, str] = {}
    # Data come first, so that x_i is x even beside a bare x.
    for symbol in sorted(distinct, key=lambda s: (s.is_function, -s.arity, s.name, str(s.shape))):
        name = python_name(symbol.name)
        if uses[name] > 1:
            name = python_name(symbol.name, font=True)
            while name in names.values() or (name in uses and name != python_name(symbol.name)):
                name += "_"
        names[symbol] = name
    return {symbol: names[symbol] for symbol in distinct}


def python_name(latex: str, font: bool = False) -> str:
    r"""The identifier for one LaTeX name.

    >>> python_name(r"\hat{\beta}_{1}"), python_name("S_{xx}"), python_name("w^*")
    ('beta_hat_1', 'S_xx', 'w_star')
    """
    if numbered := re.fullmatch(r"\{(.+)\}_\{(\d+)\}", latex):
        return python_name(numbered[1], font).rstrip("_") + numbered[2]
    words: list[str] = []
    fonts: list[str] = []
    closing: list[list[str]] = [[]]  # The accents that wait for each open group to end.
    waiting: list[str] = []
    for token in re.findall(r"\\[A-Za-z]+|[^\W_]+|[{}'*]", latex):
        command = token[1:] if token.startswith("\\") else None
        if command in FONTS:
            fonts.append(FONTS[command])
        elif command in ACCENTS:
            waiting.insert(0, ACCENTS[command])
        elif token == "{":
            closing.append(waiting)
            waiting = []
        elif token == "}":
            words += closing.pop() if closing else []
        else:
            words += [MARKS.get(token, command or token), *waiting]
            waiting = []
    name = unicodedata.normalize("NFKC", "_".join(words + fonts[:1] * font))
    name = "".join(letter if f"_{letter}".isidentifier() else "_" for letter in name)
    return name + "_" * keyword.iskeyword(name) if name.isidentifier() else f"x_{name}"


def latex_name(name: str) -> str:
    r"""LaTeX for a SymPy symbol's name. What is neither an identifier nor harmless LaTeX is text.

    >>> print(*map(latex_name, ["x_bar", "lambda_", "beta_hat_1", "w_ridge", r"\input{a}"]))
    \bar{x} \lambda \hat{\beta}_{1} w_{\mathrm{ridge}} \text{[5C]input[7B]a[7D]}
    """
    head, *parts = name.removesuffix("_").split("_")
    if re.fullmatch(r"[A-Za-zΑ-ω]+\d*", head) and all(p.isascii() and p.isalnum() for p in parts):
        latex = _word(head)
        for part in parts:
            latex = _decorated(latex, part)
        return latex
    if _is_harmless(name):
        return re.sub(r"_(\w|\\[A-Za-z]+)", r"_{\1}", name)
    return rf"\text{{{''.join(map(_escaped, name))}}}"


def _word(word: str) -> str:
    if numbered := re.fullmatch(r"(\D+)(\d+)", word):
        # The braces keep w1 apart from w_1, though they look the same.
        return f"{{{_word(numbered[1])}}}_{{{numbered[2]}}}"
    word = {**LETTER_NAMES, "lamda": "lambda", "Lamda": "Lambda"}.get(word, word)
    return f"\\{word}" if word in LETTERS else word if len(word) == 1 else rf"\mathrm{{{word}}}"


def _decorated(latex: str, part: str) -> str:
    if part in ACCENTS.values():
        return rf"\{part}{{{latex}}}"
    if part == "bold":
        return (r"\mathbf" if len(latex) == 1 else r"\boldsymbol") + f"{{{latex}}}"
    if part in SUPERSCRIPTS and "^" not in latex:
        return latex + SUPERSCRIPTS[part]
    script = _word(part) if part.isalpha() and (len(part) > 2 or part in LETTERS) else part
    if re.search(r"_\{[^{}]*\}$", latex):
        return f"{latex[:-1]},{script}}}"
    return (f"{{{latex}}}" if "_" in latex else latex) + f"_{{{script}}}"


def _is_harmless(latex: str) -> bool:
    """Whether it is a letter with known accents, fonts and scripts, and nothing else."""
    if not set(re.findall(r"\\([A-Za-z]*)", latex)) <= COMMANDS:
        return False
    bare = re.sub(r"\\([A-Za-z]+)", lambda m: "@" if m[1] in {*ACCENTS, *FONTS} else "a", latex)
    for _ in range(8):
        bare = re.sub(r"@?\{[A-Za-z0-9'*,()]+([_^][A-Za-z0-9*])?\}", "a", bare)
    scripts = r"(_\w(\^[\w*])?|\^[\w*](_\w)?)?"
    return "@" not in latex and bool(re.fullmatch(rf"[A-Za-z]'*{scripts}", bare, re.ASCII))


def _escaped(letter: str) -> str:
    if letter.isalnum() or letter in " .,:;()+-=/?":
        return letter
    return f"\\{letter}" if letter in "%&#_" else f"[{ord(letter):02X}]"
