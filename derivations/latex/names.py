"""Which symbol a decorated letter is: what belongs to its name, and what is an index or a power.

`S_{xx}` is a name, `x_i` a member of the family x, and `x_i^2` the square of that member.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from derivations.latex import commands as known
from derivations.latex.evidence import (
    factors_of,
    is_differential,
    is_letter,
    is_transpose,
    items_of,
    limit_indices,
    plain_word,
    stem,
)  # fmt: skip
from derivations.latex.lettering import base_of, is_mark, product
from derivations.latex.scope import Scope, key_of
from derivations.latex.source import spelt, to_source
from derivations.latex.syntax import (
    Bracket,
    Chain,
    Command,
    Letter,
    Listing,
    Mark,
    Number,
    Product,
    Script,
    Signed,
    Span,
    Syntax,
    Terms,
    Text,
    Word,
    parts,
    walk,
)  # fmt: skip

# Letters that index a family without ever being summed over: its last member, or a class.
_POSITIONS = known.words("n m d p q r s c y h N M K T D L")
_PROBABILITIES = known.words("p P q Pr Prob")


@dataclass(frozen=True, slots=True)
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

    @property
    def indices(self) -> tuple[Syntax, ...]:
        return self.lower + self.raised

    @property
    def key(self) -> str:
        return key_of(self.name, len(self.lower), len(self.raised))

    @property
    def primed(self) -> Mention:
        """The mention with its primes taken as part of the name."""
        name = f"{{{self.name}}}" if "^" in self.name else self.name
        return replace(self, name=name + "'" * self.primes, primes=0) if self.primes else self

    @property
    def is_capital(self) -> bool:
        return self.letter.text.lstrip("\\")[0].isupper()

    @property
    def is_bold(self) -> bool:
        return self.letter.font == "bold" or "vec" in self.letter.accents


def letter_name(letter: Letter | Word, scope: Scope) -> str:
    """Fonts tell symbols apart in a closed world, and where a text uses two side by side."""
    font = letter.font
    if isinstance(letter, Word):
        return spelt(letter, font)
    fonts = scope.evidence.fonts.get(stem(letter), {})
    drifts = scope.open_world and stem(letter) not in scope.evidence.side_by_side
    if drifts and font in ("bold", "roman") and letter.text not in "01":
        font = next((other for other in ("", "roman") if other in fonts), font)
    if not font and not letter.accents:
        return letter.text
    return spelt(letter, font, fonts.get(font, "") if font == "bold" else "")


def mention(node: Syntax, scope: Scope, bound: Collection[str] = ()) -> Mention | None:
    """The symbol that a node mentions. `bound` are the letters that enclosing sums run over."""
    if isinstance(node, Letter | Word):
        return Mention(node, letter_name(node, scope))
    if not isinstance(node, Script) or (use := mention(node.base, scope, bound)) is None:
        return None
    if use.power is not None:
        return None
    name, lower, raised, power, numbers = use.name, use.lower, use.raised, node.sup, use.numbers
    if node.sub is not None and not _is_argument_list(node.sub):
        indices, labels = _split(node.sub, use.letter, scope, bound, "subscripts")
        lower += indices
        if labels:
            name += f"_{{{labels}}}"
            numbers = _digits(node.sub, use.letter, scope)
    if isinstance(power, Product) and isinstance(power.factors[0], Bracket | Mark | Word):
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
    return Mention(use.letter, name, lower, raised, power, use.primes + node.primes, numbers)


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
            return use.letter.text != "e" or sup.body.text in "ijk"
        case Product():
            return use.letter.text != "e" and bool(plain_word(sup.body.factors))
    return isinstance(sup.body, Number | Word | Listing | Text)


def _is_label(sup: Syntax, use: Mention) -> bool:
    if isinstance(sup, Product):
        word = plain_word(sup.factors)
        return len(word) > 2 and use.letter.text != "e" and any(c in "aeouLS" for c in word)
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
            single = not (scope.open_world or _takes_two(letter, scope))
            return [script] if single else script.factors
        case Product(factors=factors) if not any(is_mark(f, r"\times", "/") for f in factors):
            spelt_out = len(factors) > 2 and not set(plain_word(factors)) <= scope.evidence.indices
            return [script] if spelt_out else factors
    return [script]


def _is_matrix(letter: Letter | Word, scope: Scope) -> bool:
    names = letter_name(letter, scope), letter.text.upper()
    return any(len(scope.shapes[name].sizes) == 2 for name in names if name in scope.shapes)


def _takes_two(letter: Letter | Word, scope: Scope) -> bool:
    return stem(letter) in scope.evidence.two_indices or _is_matrix(letter, scope)


def _split(
    script: Syntax, letter: Letter | Word, scope: Scope, bound: Collection[str], place: str
) -> tuple[tuple[Syntax, ...], str]:
    """The indices in a script, and the text of the rest, which is part of the name."""
    evidence = scope.evidence
    seen: set[str] = getattr(evidence, place).get(stem(letter), set())
    family = "+" in seen or not seen.isdisjoint(evidence.indices)
    if not (family or scope.open_world) and place == "subscripts":
        declared = scope.shapes.get(letter_name(letter, scope))
        family = bool(declared and declared.sizes and not isinstance(script, Number))

    def is_index(item: Syntax) -> bool:
        base = base_of(item)
        match base:
            case Letter(font="", accents=()) if base.text in bound or base.text in evidence.indices:
                return True
            case Letter(font="", accents=()):
                pair = len(items) == 2 and stem(letter) in evidence.two_indices
                usual = base.text in _POSITIONS or base.text in evidence.numbers
                free = (pair or not scope.open_world) and base.text in "abefghouv"
                return family and (usual or free)
            case Number():
                return family and "." not in base.digits
            case Bracket(kind="(", body=Terms() | Letter()):
                return isinstance(base.body, Terms)
            case Product(factors=(Number(), Letter() as index)):
                return is_index(index)
        sliced = is_mark(item, ":") or (is_mark(item, r"\cdot") and _is_matrix(letter, scope))
        return sliced or isinstance(item, Terms)

    items = _positions(script, letter, scope)
    indices = tuple(item for item in items if is_index(item))
    if len(indices) == len(items):
        return indices, ""
    if not any(isinstance(index, Letter | Terms) for index in indices):
        inside = (part for part in walk(script) if isinstance(part, Letter))
        hidden = (part for part in inside if part.text in bound or part.text in "ij")
        return () if plain_word(factors_of(script)) else tuple(hidden), to_source(script)
    return indices, ",".join("*" if item in indices else to_source(item) for item in items)


def separate(node: Syntax, scope: Scope) -> Product:
    r"""The factors of a node, with `\mathrm{XW}` split into symbols and `RSS` joined into one."""
    factors = factors_of(node)
    gaps = node.gaps if isinstance(node, Product) else frozenset()
    if scope.open_world and scope.evidence.sigma_sums and not scope.evidence.sigma_symbols:
        factors = [_as_sum(factor) for factor in factors]
        node = Product(node.span, tuple(factors), gaps)
    words = scope.evidence.runs and len(factors) > 1
    if not words and not any(isinstance(base_of(factor), Word) for factor in factors):
        return node if isinstance(node, Product) else Product(node.span, (node,))
    done: list[Syntax] = []
    moved = set()
    for at, factor in enumerate(factors):
        if at in gaps:
            moved.add(len(done))
        done += _letters(factor, scope)
        if words:
            _join_word(done, scope)
    return Product(node.span, tuple(done), frozenset(moved))


def _as_sum(factor: Syntax) -> Syntax:
    if isinstance(factor, Script):
        return replace(factor, base=_as_sum(factor.base))
    return Mark(factor.span, r"\sum") if is_letter(factor, r"\Sigma") else factor


def _letters(factor: Syntax, scope: Scope) -> list[Syntax]:
    word = base_of(factor)
    if not isinstance(word, Word) or word.accents or not _is_product(word, scope):
        return [factor]
    *letters, last = (Letter(word.span, text, word.font) for text in word.text)
    return [*letters, replace(factor, base=last) if isinstance(factor, Script) else last]


def _is_product(word: Word, scope: Scope) -> bool:
    text = word.text
    if text in known.PLAIN_WORDS or text in known.OPERATORS or not text.isalpha():
        return False
    if word.font == "bold":
        return len(text) < 3 or not text[1:].islower()
    if len(text) == 2 and text[0] == "d" and text[1] in "xyztuvw":
        return True
    if spelt(word, word.font) in scope.definitions or (len(text) > 2 and text[1:].islower()):
        return False
    fonts = scope.evidence.fonts
    return word.font == "roman" and all(
        "roman" in fonts.get((letter, ()), ()) or (letter in scope.shapes and not scope.open_world)
        for letter in text
    )


def _join_word(factors: list[Syntax], scope: Scope) -> None:
    """Join the last factors, if they spell a name that the text defines."""
    for length in range(min(len(factors), 8), 1, -1):
        word = plain_word(factors[-length:])
        if len(word) == length and word in scope.evidence.runs and _is_word(word):
            last = factors[-1]
            whole = Word(Span(factors[-length].span.start, last.span.end), word)
            scripted = isinstance(last, Script)
            factors[-length:] = [replace(last, base=whole, span=whole.span) if scripted else whole]  # type: ignore[call-arg]
            return


def _is_word(letters: str) -> bool:
    """Whether letters read as a word or an abbreviation, which no product of symbols does."""
    if letters[1:].islower():
        return len(letters) > 3 and any(vowel in letters for vowel in "aeiou")
    return letters in _ABBREVIATIONS


_ABBREVIATIONS = known.words("LL NLL SS RSS TSS ESS SSE SSR SST MSE MAE RMSE KL CE ELBO")


def function_name(use: Mention, inside: Syntax, scope: Scope) -> str:
    """p(y|x) and p(x|y) are different functions, told apart by the letters in their brackets.

    A value such as the 1 of p(1|x) stands in the place of whichever letter is defined there.
    """
    separators = inside.separators if isinstance(inside, Listing) else ()
    if not is_probability(use, inside) or not (
        scope.open_world or isinstance(inside, Listing | Chain)
    ):
        return use.name
    slots = [_slot(item) for item in items_of(inside)]
    marks = [mark.replace(";", "|") for mark in separators]
    signature = "".join(mark + slot for mark, slot in zip(["", *marks], slots, strict=True))
    name = f"{{{use.name}}}_{{{signature}}}"
    if r"\cdot" in slots and name not in scope.definitions:
        pattern = re.escape(name).replace(re.escape(r"\cdot"), "[^,|]+")
        fitting = [key for key in scope.definitions if re.fullmatch(pattern, key)]
        return fitting[0] if len(fitting) == 1 else name
    return name


def is_probability(use: Mention, inside: Syntax) -> bool:
    conditional = isinstance(inside, Listing) and "|" in inside.separators
    events = any(isinstance(item, Chain) for item in items_of(inside))
    return conditional or events or (use.letter.text in _PROBABILITIES and not use.letter.accents)


def _slot(item: Syntax) -> str:
    if isinstance(item, Chain):
        blank = Mark(item.span, r"\cdot")
        sides = (base_of(item.sides[0]), *(blank for _ in item.sides[1:]))
        return to_source(replace(item, sides=sides))
    base = base_of(item)
    if isinstance(base, Letter | Word):
        return spelt(replace(base, accents=()), "")
    return base.text if isinstance(base, Mark) else r"\cdot"


def applied(node: Syntax, scope: Scope) -> tuple[Mention, Syntax | None] | None:
    """A bare symbol, or a symbol and what stands in the brackets after it."""
    match separate(node, scope).factors:
        case (single,) if use := mention(single, scope):
            return use, None
        case (head, Bracket(kind="(" | "[" | "{") as bracket) if use := mention(head, scope):
            return use, bracket.body
    return None


def name_of(node: Syntax, scope: Scope) -> str | None:
    r"""The name of a bare symbol, which may be indexed, applied or squared. Else None.

    >>> from derivations.latex import parse
    >>> sides = parse(r"x_i = f(x) = S_{xx} = 2x").statements[0].chain.sides
    >>> [name_of(side, Scope()) for side in sides]
    ['x', 'f', 'S_{xx}', None]
    """
    match applied(node, scope):
        case (use, None) if use.power is None:
            return use.primed.name
        case (use, None) if isinstance(use.power, Number):
            return f"{use.primed.name}^{{{use.power.digits}}}"
        case (use, inside) if inside is not None and use.power is None and not use.primes:
            return function_name(use, inside, scope)
    return None


def mentions(node: Syntax, scope: Scope) -> list[Mention]:
    """Every use of a symbol, without the indices that sums bind and the d of a derivative."""
    found: list[Mention] = []
    stack: list[tuple[Syntax, frozenset[str]]] = [(node, frozenset())]
    while stack:
        node, bound = stack.pop()
        if isinstance(node, Command) and node.name == r"\frac" and is_quotient(node):
            factors = [f for part in node.arguments for f in separate(part, scope).factors]
            stack += [(factor, bound) for factor in factors if not is_differential(factor)]
        elif isinstance(node, Product | Letter | Word | Script):
            factors = list(separate(node, scope).factors)
            for factor, after in zip(factors, [*factors[1:], None], strict=True):
                if isinstance(factor, Script) and is_mark(base_of(factor), r"\sum", r"\prod"):
                    bound |= {index.text for index in limit_indices(factor.sub)[:1]}
                inside = _note(factor, after, scope, bound, found)
                stack += [(part, bound) for part in inside]
        else:
            stack += [(part, bound) for part in parts(node)]
    return found


def _note(
    factor: Syntax, after: Syntax | None, scope: Scope, bound: frozenset[str], found: list[Mention]
) -> Sequence[Syntax]:
    """Add the symbol that a factor mentions, and return what else to look into."""
    use = mention(factor, scope, bound)
    if use is None:
        if isinstance(factor, Script) and is_transpose(factor.sup):
            return parts(replace(factor, sup=None))
        return parts(factor) if isinstance(factor, Script) else (factor,)
    bracket = base_of(after) if after else None
    if isinstance(bracket, Bracket) and bracket.kind in ("(", "[", "{"):
        name = function_name(use, bracket.body, scope)
        if name != use.name:
            found.append(replace(use, name=name))
        found.append(replace(use, primes=0))
    elif use.name not in bound:
        found.append(use.primed)
    if use.letter.text in known.OPERATORS:
        found[:] = [other for other in found if other.letter is not use.letter]
    return (*use.indices, *([use.power] if use.power and not is_transpose(use.power) else []))


def names_in(node: Syntax, scope: Scope) -> set[str]:
    r"""The names of all the symbols that a node mentions.

    >>> from derivations.latex import parse
    >>> sorted(names_in(parse(r"\sum_{i=1}^n \log x_i").statements[0].chain, Scope()))
    ['n', 'x']
    """
    names = set()
    for use in mentions(node, scope):
        names.add(use.name)
        if isinstance(use.power, Number):
            raised = f"{use.name}^{{{use.power.digits}}}"
            names.update([raised] if _is_named_power(use, scope) else [])
    return names


def _is_named_power(use: Mention, scope: Scope) -> bool:
    """Whether a text might define this power as a symbol of its own: s², σ̂², the iterate w¹."""
    squared = isinstance(use.power, Number) and use.power.digits == "2"
    return squared or stem(use.letter) in scope.evidence.iterated


def is_quotient(node: Command) -> bool:
    """Whether a fraction has the form of a derivative."""
    above, below = (factors_of(part) for part in node.arguments)
    if is_letter(above[0], r"\delta") and is_letter(below[0], r"\delta"):
        return len(below) == 2 and isinstance(base_of(below[1]), Letter)
    differentials = is_differential(above[0]) or _is_fused(above[0])
    return differentials and ((is_differential(below[0]) and len(below) > 1) or _is_fused(below[0]))


def _is_fused(node: Syntax) -> bool:
    word = base_of(node)
    return isinstance(word, Word) and len(word.text) == 2 and word.text[0] == "d"


def span_of(run: Product, start: int, end: int | None = None) -> Syntax:
    """Some neighbouring factors as a node of their own."""
    return product(run.factors[start:end], {gap - start for gap in run.gaps if gap > start})
