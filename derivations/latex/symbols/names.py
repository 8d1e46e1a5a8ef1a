"""Which symbol a decorated letter is: what belongs to its name, and what is an index or a power.

`S_{xx}` is a name, `x_i` a member of the family x, and `x_i^2` the square of that member.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace

from derivations.latex.parsing.lettering import base_of, is_mark
from derivations.latex.parsing.source import spelt, to_source
from derivations.latex.patterns import factors_of, is_letter, is_slice, is_transpose, plain_word
from derivations.latex.symbols.priors import Usually
from derivations.latex.symbols.scope import Scope, key_of, per_scope
from derivations.latex.symbols.usage import stem
from derivations.latex.symbols.words import is_word
from derivations.latex.syntax import (
    Bracket,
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
    Word,
    walk,
)
from derivations.terms.records import record


@record
class Mention:
    """One use of a symbol. `power` is what remains of the superscript, a transpose included.

    `numbers` are the digits of a name such as x_1, which is an entry if x is a vector.
    """

    letter: Letter | Word
    name: str
    lower: tuple[Syntax, ...] = ()
    raised: tuple[Syntax, ...] = ()
    power: Syntax | None = None
    primes: int = 0
    numbers: tuple[Syntax, ...] = ()
    label: Syntax | None = None  # the subscript, where it is part of the name

    @property
    def indices(self) -> tuple[Syntax, ...]:
        return self.lower + self.raised

    @property
    def key(self) -> str:
        is_indexed = self.lower or self.raised
        return key_of(self.name, len(self.lower), len(self.raised)) if is_indexed else self.name

    @property
    def primed(self) -> Mention:
        """The mention with its primes taken as part of the name."""
        if not self.primes:
            return self
        name = f"{{{self.name}}}" if "^" in self.name else self.name
        return replace(self, name=name + "'" * self.primes, primes=0)

    @property
    def inverted(self) -> Mention:
        """The mention with its superscript −1 as part of the name, if it is that of a function."""
        is_inverse = isinstance(self.power, Signed) and to_source(self.power) == "-1"
        if not (is_inverse and self.letter.text in Usually.NONLINEARITY):
            return self
        return replace(self, name=f"{self.name}^{{-1}}", power=None)

    @property
    def is_capital(self) -> bool:
        return self.letter.text.lstrip("\\")[0].isupper()

    @property
    def is_bold(self) -> bool:
        return self.letter.font == "bold" or "vec" in self.letter.accents


def letter_name(letter: Letter | Word, scope: Scope) -> str:
    """Fonts drift, so they tell symbols apart only where a text uses two side by side."""
    font = letter.font
    if isinstance(letter, Word):
        return spelt(letter, font)
    if not font and not letter.accents:
        return letter.text
    fonts = scope.usage.fonts.get(stem(letter), {})
    is_greek = font == "roman" and letter.text.startswith("\\")  # It looks the same either way.
    drifts = is_greek or stem(letter) not in scope.usage.side_by_side
    if drifts and font in ("bold", "roman") and letter.text not in "01":
        font = next((other for other in ("", "roman") if other in fonts), font)
    if not font and not letter.accents:
        return letter.text
    return spelt(letter, font, fonts.get(font, "") if font == "bold" else "")


@per_scope
def mention(node: Syntax, scope: Scope, bound: Collection[str] = frozenset()) -> Mention | None:
    """The symbol that a node mentions. `bound` are the letters that enclosing sums run over."""
    if isinstance(node, (Letter, Word)):
        return Mention(node, letter_name(node, scope))
    if not isinstance(node, Script) or (use := mention(node.base, scope, bound)) is None:
        return None
    if use.power is not None:
        return None
    name, lower, raised, power, numbers = use.name, use.lower, use.raised, node.sup, use.numbers
    if power and not isinstance(power, Bracket) and scope.usage.counts(node):
        power = Bracket(power.span, "(", power)
    if node.sub is not None and not _is_argument_list(node.sub):
        indices, labels = _split(node.sub, use.letter, scope, bound, "subscripts")
        lower += indices
        if labels:
            name += f"_{{{labels}}}"
            numbers = _digits(node.sub, use.letter, scope)
    if isinstance(power, Product) and isinstance(power.factors[0], (Bracket, Mark, Word)):
        # x^{(i)T} and w^{*2} hold two superscripts in one.
        if len(power.factors) == 2 and _is_exponent(power.factors[1]):
            inner = Script(node.span, node.base, node.sub, power.factors[0], node.primes)
            found = mention(inner, scope, bound)
            if found is not None and found.power is None:
                return replace(found, power=power.factors[1])
    elif isinstance(power, Bracket) and power.kind in ("(", "[") and _is_position(power, use):
        indices, labels = _split(power.body, use.letter, scope, bound, "superscripts")
        raised += indices
        if labels:
            name += f"^{{({labels})}}" if power.kind == "(" else f"^{{[{labels}]}}"
        power = None
    if power is not None and _is_label(power, use):
        name, power = f"{name}^{{{to_source(power)}}}", None
    label = use.label if lower or node.sub is None else node.sub
    return Mention(use.letter, name, lower, raised, power, use.primes + node.primes, numbers, label)


def _is_argument_list(sub: Syntax) -> bool:
    """`L_{(w,b)}` only recalls what L depends on."""
    return isinstance(sub, Bracket) and sub.kind == "(" and isinstance(sub.body, Listing)


def _is_exponent(node: Syntax) -> bool:
    return is_transpose(node) or isinstance(node, Number)


def _is_position(sup: Bracket, use: Mention) -> bool:
    """Whether a bracketed superscript counts samples or steps. In e^{(a+b)} it does not."""
    match sup.body:
        case Terms(terms=(Letter(), Signed(body=Number()))):
            return use.letter.text != "e"
        case Letter():
            return use.letter.text != "e" or sup.body.text in Usually.WHOLE_NUMBER
        case Product():
            return use.letter.text != "e" and bool(plain_word(sup.body.factors))
    return isinstance(sup.body, Number | Word | Listing | Text)


def _is_label(sup: Syntax, use: Mention) -> bool:
    if isinstance(sup, Product):
        word = plain_word(sup.factors)
        return use.letter.text != "e" and is_word(word, shortest=3)
    if is_letter(base_of(sup), r"\pi"):
        return use.is_capital or use.letter.text in Usually.OF_POLICY
    return isinstance(sup, Word | Text) or is_mark(sup, "*", "+", "-")


def _digits(sub: Syntax, letter: Letter | Word, scope: Scope) -> tuple[Syntax, ...]:
    items = _positions(sub, letter, scope)
    return tuple(items) if all(isinstance(item, Number) for item in items) else ()


def _positions(script: Syntax, letter: Letter | Word, scope: Scope) -> Sequence[Syntax]:
    """The separate positions of `i,j`, `ij` and `12`."""
    match script:
        case Listing():
            return script.items
        case Number(digits=digits) if len(digits) == 2 and _takes_two(letter, scope):
            return [Number(script.span, digit) for digit in digits]
        case Product(factors=(Number(digits=digits), Letter())) if digits != "1":
            is_multiple = script.factors[1] in scope.usage.doubled and not _takes_two(letter, scope)
            return [script] if is_multiple else script.factors
        case Product(factors=factors) if not any(is_mark(f, r"\times", "/") for f in factors):
            spelt_out = len(factors) > 2 and not set(plain_word(factors)) <= scope.usage.indices
            return [script] if spelt_out else factors
    return [script]


def _is_matrix(letter: Letter | Word, scope: Scope) -> bool:
    if not scope.shapes:
        return False
    bold = letter_name(replace(letter, font="bold"), scope)
    capital = letter_name(replace(letter, text=letter.text.upper()), scope)
    names = letter_name(letter, scope), letter.text.upper(), bold, capital
    return any(len(scope.shapes[name].sizes) == 2 for name in names if name in scope.shapes)


def _takes_two(letter: Letter | Word, scope: Scope) -> bool:
    return stem(letter) in scope.usage.two_indices or _is_matrix(letter, scope)


def _split(
    script: Syntax, letter: Letter | Word, scope: Scope, bound: Collection[str], place: str
) -> tuple[tuple[Syntax, ...], str]:
    """The indices in a script, and the text of the rest, which is part of the name."""
    usage = scope.usage
    seen: set[str] = getattr(usage, place).get(stem(letter), set())
    family = "+" in seen or not seen.isdisjoint(usage.indices)
    declared = scope.shapes.get(letter_name(letter, scope))
    is_array = bool(declared and declared.sizes) and place == "subscripts"
    family |= is_array and not isinstance(script, Number)

    def is_index(item: Syntax) -> bool:
        base = base_of(item)
        match base:
            case Product(factors=(Number(), Letter() as index)):
                item = base = index
        match base:
            case Letter(font="", accents=()) if base.text in bound or base.text in usage.indices:
                return True
            case Letter(font="", accents=()):
                pair = len(items) == 2 and stem(letter) in usage.two_indices
                usual = base.text in Usually.POSITION or base.text in usage.numbers
                usual |= place == "superscripts" and base.text in Usually.LAYER
                free = (pair or is_array) and base.text in Usually.SECOND_INDEX
                return family and (usual or free)
            case Number():
                return family and "." not in base.digits
            case Bracket(kind="(", body=Terms() | Letter()):
                return isinstance(base.body, Terms)
        is_one_of_two = is_slice(item) and len(items) > 1  # K_* alone is a name.
        sliced = is_mark(item, ":") or (is_one_of_two and _is_matrix(letter, scope))
        return sliced or isinstance(item, Terms)

    if is_array and f"{letter_name(letter, scope)}_{{{to_source(script)}}}" in scope.definitions:
        return (), to_source(script)  # A Σ_n that the text defines is no row of Σ.
    items = _positions(script, letter, scope)
    is_pair = (
        len(items) == 2
        and place == "subscripts"
        and all(isinstance(i, Letter | Number | Mark) for i in items)
    )
    if is_pair and sum(map(is_index, filter(is_slice, items))) == 1:
        return tuple(items), ""
    indices = tuple(item for item in items if is_index(item))
    if len(indices) == len(items):
        return indices, ""
    if not any(isinstance(index, Letter | Terms) for index in indices):
        inside = (part for part in walk(script) if isinstance(part, Letter))
        hidden = (part for part in inside if part.text in bound or part.text in Usually.ENTRY)
        return () if plain_word(factors_of(script)) else tuple(hidden), to_source(script)
    return indices, ",".join("*" if item in indices else to_source(item) for item in items)
