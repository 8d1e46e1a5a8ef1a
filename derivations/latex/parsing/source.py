"""Syntax written back as plain LaTeX: the canonical spelling of names, and text for messages."""

from derivations.latex.parsing import commands as known
from derivations.latex.syntax import (
    Bracket,
    Chain,
    Command,
    Empty,
    Grid,
    Letter,
    Listing,
    Mark,
    Number,
    Product,
    Script,
    Signed,
    Syntax,
    Terms,
    Text,
    Unreadable,
    Word,
    per_node,
)

_FONTS = {"bold": r"\mathbf", "roman": r"\mathrm", "cal": r"\mathcal", "bb": r"\mathbb"}
_FENCES = {
    kind: (opener, closer)
    for opener, closers in known.FENCES.items()
    for closer, kind in closers.items()
} | {"": ("{", "}"), "eval": (r"\left.", r"\right|")}
_SIGNS = {kind: spelling for spelling, kind in reversed(known.RELATIONS.items())}


@per_node
def to_source(node: Syntax) -> str:
    r"""The LaTeX of a node, with macros written out.

    >>> from derivations.latex import parse
    >>> print(to_source(parse(r"\hat{\bm y_i} \le \dfrac12").statements[0].chain))
    \hat{\mathbf{y}}_{i} \le \frac{1}{2}
    """
    match node:
        case Letter() | Word():
            return spelt(node, node.font)
        case Number():
            return node.digits
        case Mark():
            return node.text
        case Text():
            return rf"\text{{{node.text}}}"
        case Script(base=base, sub=sub, sup=sup):
            text = f"{{{to_source(base)}}}" if isinstance(base, Script) else to_source(base)
            text += "'" * node.primes + (f"_{{{to_source(sub)}}}" if sub else "")
            return text + (f"^{{{to_source(sup)}}}" if sup else "")
        case Bracket():
            opener, closer = _FENCES[node.kind]
            return join([opener, to_source(node.body), closer])
        case Command(name="!"):
            return to_source(node.arguments[0]) + "!"
        case Command(name=r"\sqrt", arguments=(body, degree)):
            return rf"\sqrt[{to_source(degree)}]{{{to_source(body)}}}"
        case Command():
            return node.name + "".join(f"{{{to_source(part)}}}" for part in node.arguments)
        case Product():
            return join([to_source(factor) for factor in node.factors])
        case Signed():
            return join([node.sign, to_source(node.body)])
        case Terms(terms=(first, *rest)):
            later = (
                f"{term.sign} {to_source(term.body)}"
                if isinstance(term, Signed)
                else to_source(term)
                for term in rest
            )
            return " ".join([to_source(first), *later])
        case Listing(items=(first, *rest)):
            pairs = zip(node.separators, rest, strict=False)
            return to_source(first) + "".join(mark + to_source(item) for mark, item in pairs)
        case Grid():
            name = "cases" if node.cases else "matrix"
            cells = r" \\ ".join(" & ".join(map(to_source, row)) for row in node.rows)
            return rf"\begin{{{name}}} {cells} \end{{{name}}}"
        case Chain(sides=(first, *rest)):
            links = zip(node.signs, rest, strict=False)
            later = (
                f" {_SIGNS.get(sign.kind, sign.kind)} {to_source(side)}" for sign, side in links
            )
            return to_source(first) + "".join(later)
        case Unreadable():
            return "?"
        case Empty():
            return ""
    raise AssertionError(node)


def spelt(node: Letter | Word, font: str, command: str = "") -> str:
    """A letter or a word with its accents, in a font that may differ from its own."""
    text = node.text
    if isinstance(node, Word) and text in known.LATEX_OPERATORS:
        text = "\\" + text
    elif font:
        usual = r"\boldsymbol" if font == "bold" and text[0] == "\\" else _FONTS[font]
        text = f"{command or usual}{{{text}}}"
    for accent in node.accents:
        text = f"\\{accent}{{{text}}}"
    return text


def join(pieces: list[str]) -> str:
    """Pieces side by side, with a space only where they would run together."""
    text = ""
    for piece in pieces:
        word = text.rpartition("\\")[2]
        command = "\\" in text and word.isalpha() and piece[:1].isalpha()
        text += " " + piece if command or (text[-1:].isdigit() and piece[:1].isdigit()) else piece
    return text
