"""Superscripts that count layers or samples, without brackets: W^l, a^{l−1}, (x^i, y^i)."""

from collections.abc import Set

from derivations.latex.patterns import is_letter
from derivations.latex.symbols.priors import Usually
from derivations.latex.syntax import Letter, Listing, Number, Script, Signed, Syntax, Terms


def counter_of(sup: Syntax | None) -> str:
    """The l of l and of l + 1, or ""."""
    match sup:
        case Letter(font="", accents=()) as letter:
            return letter.text
        case Terms(terms=(Letter(font="", accents=()) as letter, Signed(body=Number()))):
            return letter.text
    return ""


def is_of_layer(node: Script) -> bool:
    is_part = isinstance(node.base, Letter) and node.base.text in Usually.OF_LAYER
    return is_part and counter_of(node.sup) in Usually.LAYER


def show_layers(raised: Set[str]) -> bool:
    """Whether the letters that have such a superscript are those of a network, and no powers."""
    return len(raised) > 1 and not raised.isdisjoint(("W", "w", r"\delta"))


def samples_in(pair: Listing) -> list[Letter]:
    """The x and y of (x^i, y^i)."""
    match pair.items:
        case (Script(base=Letter(text="x") as x, sup=i), Script(base=Letter(text="y") as y, sup=j)):
            return [x, y] if i == j and is_letter(i, "i") else []
    return []
