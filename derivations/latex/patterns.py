"""Small patterns of syntax that mean the same in any scope."""

from collections.abc import Sequence

from derivations.latex.parsing.lettering import base_of, is_mark, share_bounds
from derivations.latex.symbols.priors import Usually
from derivations.latex.syntax import (
    Bracket,
    Chain,
    Letter,
    Listing,
    Mark,
    Number,
    Product,
    Script,
    Sign,
    Syntax,
    Word,
    relate,
)


def factors_of(node: Syntax) -> Sequence[Syntax]:
    return node.factors if isinstance(node, Product) else (node,)


def items_of(node: Syntax) -> Sequence[Syntax]:
    return node.items if isinstance(node, Listing) else (node,)


def is_letter(node: Syntax | None, *texts: str) -> bool:
    """Whether a node is one of these letters, upright or slanted."""
    if type(node) is not Letter or node.text not in texts:
        return False
    return node.font in ("", "roman") and not node.accents


def is_transpose(node: Syntax | None) -> bool:
    return node is not None and (is_mark(node, r"\top") or is_letter(node, "T"))


def is_slice(node: Syntax) -> bool:
    """Whether an index stands for a whole row or column: A_{:,j}, A_{i·} and A_{*,j}."""
    return is_mark(node, ":", r"\cdot", "*")


def is_composition(node: Syntax) -> bool:
    """Whether it reads g ∘ f, with letters that only functions have."""
    factors = factors_of(node)
    is_joined = len(factors) == 3 and is_mark(factors[1], r"\circ")
    return is_joined and all(is_letter(f, *Usually.ONLY_FUNCTION.letters) for f in factors[::2])


def is_differential(node: Syntax) -> bool:
    """Whether a factor is the ∂ or the d of a derivative, perhaps with its order."""
    base = base_of(node)
    return is_mark(base, r"\partial") or is_letter(base, "d")


def limit_indices(limit: Syntax | None) -> list[Letter]:
    r"""The letters that may be bound by the lower limit `i=1`, `i,j`, `j \ne i` or `1 \le i`."""
    found: list[Syntax] = []
    for item in share_bounds(items_of(limit)) if limit else ():
        if not isinstance(item, Chain):
            found += factors_of(item)
        elif len(item.sides) > 2:
            found += item.sides[1:-1]
        elif item.signs[0].kind == "in" and not isinstance(item.sides[0], Letter):
            found += _named_members(item)
        else:
            found += item.sides[:1] if item.signs[0].kind in ("=", "in", "to") else item.sides
    return list(dict.fromkeys(index for index in found if isinstance(index, Letter)))


def _named_members(membership: Chain) -> list[Syntax]:
    """What runs in `(x, y) ∈ D`; in `x_i ∈ C` and `(x^{(i)}, y^{(i)}) ∈ D` it is i."""
    member, space = membership.sides[:2]
    items = items_of(member.body if isinstance(member, Bracket) else member)
    if isinstance(space, Bracket) or not all(isinstance(item, Script) for item in items):
        return list(items)
    scripts = (
        (item.sup if isinstance(item.sup, Bracket) else item.sub)
        for item in items
        if isinstance(item, Script)
    )
    places = {script.body if isinstance(script, Bracket) else script for script in scripts}
    return [*filter(None, places)] if len(places) == 1 else []


def is_argument(body: Syntax) -> bool:
    """Whether brackets around this would be pointless in a product: (x), (x_i), (x, y), (g(x))."""
    match body:
        case Listing() | Chain() | Letter() | Number():
            return True
        case Script(base=Letter(), sup=None | Bracket() | Mark(text="*")):
            return True
        case Product(factors=(Letter() | Word(), Bracket(kind="(", body=inner))):
            return is_argument(inner)
    return False


def plain_word(factors: Sequence[Syntax]) -> str:
    """The letters that make up a whole name such as `RSS`, `dist_{ij}` or `LL(w)`, else ""."""
    if isinstance(factors[-1], Bracket) and is_argument(factors[-1].body):
        factors = factors[:-1]
    if len(factors) < 2:
        return ""
    letters = [*factors[:-1], base_of(factors[-1])]
    texts = [f.text for f in letters if isinstance(f, Letter) and not (f.font or f.accents)]
    word = "".join(texts)
    return word if len(word) == len(letters) == len(texts) else ""


def one_of(chains: Sequence[Chain]) -> Chain | None:
    """x = 2 or x = 3, as the one relation x ∈ {2, 3}."""
    subject, span = chains[0].sides[0], chains[-1].span
    if any([sign.kind for sign in c.signs] != ["="] or c.sides[0] != subject for c in chains):
        return None
    values = Listing(span, tuple(c.sides[1] for c in chains), (",",) * (len(chains) - 1))
    return relate(
        subject, Sign(chains[0].signs[0].span, "in", note="or"), Bracket(span, "{", values)
    )
