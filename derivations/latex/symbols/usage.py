"""What a stretch of text shows about its letters, before any formula is given a meaning.

That `w` is transposed somewhere, or that `u` is primed, decides how `wx` and `u(x)` are read.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence, Set
from copy import copy
from dataclasses import dataclass, field, fields, replace

from derivations.latex.parsing import commands as known
from derivations.latex.parsing.lettering import base_of, is_mark
from derivations.latex.patterns import (
    factors_of,
    is_argument,
    is_differential,
    is_letter,
    is_transpose,
    items_of,
    limit_indices,
    plain_word,
)
from derivations.latex.symbols.priors import Usually
from derivations.latex.symbols.superscripts import counter_of, is_of_layer, samples_in, show_layers
from derivations.latex.syntax import (
    Bracket,
    Chain,
    Command,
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
    Word,
    parts,
    walk,
)

Stem = tuple[str, tuple[str, ...]]  # a letter with its accents, in whatever font

EXPECTATIONS = known.words("E Var var Cov cov Corr corr V")


_OPERATORS = EXPECTATIONS | known.words(r"P I 1 \delta")
# What a reader may ask of letters that a formula lacks, such as the end of a bare sum.
_NEEDED = {
    "fonts": {*Usually.COUNT.letters, "T"},
    "numbers": {*Usually.COUNT.letters},
    "indices": {*Usually.INDEX.letters},
    "ranges": {*Usually.ENTRY.letters},
}
_BY_LETTER = known.words(
    "fonts side_by_side subscripts superscripts two_indices iterated indexing indices ranges"
    " numbers matrices called overloaded operands probabilities bracketed entried stationary"
    " sampled"
)


def stem(node: Letter | Word) -> Stem:
    return node.text, node.accents


@dataclass(slots=True)
class Usage:
    """Each field holds the letters that were seen in one role."""

    fonts: dict[Stem, dict[str, str]] = field(default_factory=lambda: defaultdict(dict))
    side_by_side: set[Stem] = field(default_factory=set)  # in two fonts within one formula
    subscripts: dict[Stem, set[str]] = field(default_factory=lambda: defaultdict(set))
    superscripts: dict[Stem, set[str]] = field(default_factory=lambda: defaultdict(set))
    two_indices: set[Stem] = field(default_factory=set)
    iterated: set[Stem] = field(default_factory=set)  # w^0, w^{t+1}
    of_layers: set[str] = field(default_factory=set)  # W^l, a^{l-1}
    sampled: set[Stem] = field(default_factory=set)  # (x^i, y^i)
    indices: set[str] = field(default_factory=lambda: set(Usually.INDEX.letters))
    indexing: set[str] = field(default_factory=set)  # seen in a subscript
    ranges: dict[str, tuple[Syntax, Syntax]] = field(default_factory=dict)
    numbers: set[str] = field(default_factory=set)  # limits, sizes and whole denominators
    matrices: set[Stem] = field(default_factory=set)  # transposed
    called: set[Stem] = field(default_factory=set)  # f(x), f(x, y), f'(x + 1)
    overloaded: set[Stem] = field(default_factory=set)  # H(p) and H(p, q) within one formula
    arities: dict[Stem, bool] = field(default_factory=dict)  # of the formula being observed
    operands: set[Stem] = field(default_factory=set)  # added or multiplied with no bracket after
    averaged: set[Stem] = field(default_factory=set)  # E[X]
    probabilities: set[Stem] = field(default_factory=set)  # 1 - π
    bracketed: set[Stem] = field(default_factory=set)  # x[n]
    entried: set[Stem] = field(default_factory=set)  # defined by its entries: f(z)_j = …
    stationary: set[Stem] = field(default_factory=set)  # π = πP
    doubled: set[Syntax] = field(default_factory=set)  # the i of x_{2i-1}, or of a sum up to 2i
    # The v of ∂f/∂v under "f", and of f(u, v) under "f()".
    depends: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    primes_transpose: bool = False  # as X′X shows
    own_star: bool = False  # a * b = … has defined an operation
    bare_delta: bool = False  # Δ is a symbol of its own, and no sign of an increment
    runs: dict[str, int] = field(default_factory=lambda: defaultdict(int))  # RSS = ...

    sigma_sums: int = 0  # Σ before an indexed term, where it may be typed for a sum
    sigmas: int = 0

    @property
    def sigma_symbols(self) -> int:
        return self.sigmas - self.sigma_sums

    def about(self, letters: Set[str]) -> Usage:
        """What is known of some letters, in either case, and of those that any formula may need."""
        wanted = {
            each for text in letters for each in (text, text.lower(), text.upper(), text.title())
        }
        wanted |= {each for text in wanted for each in self.subscripts.get((text, ()), ())}
        sums, symbols = min(self.sigma_sums, 1), min(self.sigma_symbols, 1)
        part = replace(self, arities={}, sigma_sums=sums, sigmas=sums + symbols)
        for name in _BY_LETTER:
            known = getattr(self, name)
            some = wanted | _NEEDED[name] if name in _NEEDED else wanted
            keys = [key for key in known if (key if type(key) is str else key[0]) in some]
            setattr(
                part, name, set(keys) if type(known) is set else {k: copy(known[k]) for k in keys}
            )
        part.averaged, part.doubled = set(self.averaged), set(self.doubled)
        part.of_layers = set(self.of_layers) if show_layers(self.of_layers) else set()
        part.runs = {word: 1 for word in self.runs if word in letters or wanted.issuperset(word)}
        return part

    def spelt_out(self) -> str:
        """The same text for the same usage, in any process."""
        return repr([_ordered(getattr(self, each.name)) for each in fields(self)])

    def naming(self, letter: str) -> tuple[object, ...]:
        """All that bears on the names in which a letter stands."""
        key = letter, ()
        scripts = self.subscripts.get(key, ()), self.superscripts.get(key, ())
        roles = self.side_by_side, self.two_indices, self.iterated, self.operands, self.sampled
        return (
            frozenset(self.fonts.get(key, ())),
            *("+" in seen or not self.indices.isdisjoint(seen) for seen in scripts),
            *(key in role for role in roles),
            letter in self.indices or letter in self.numbers,
            letter in self.of_layers and show_layers(self.of_layers),
        )

    def counts(self, node: Script) -> bool:
        """Whether a superscript without brackets is the number of a layer or of a sample."""
        if is_of_layer(node):
            return show_layers(self.of_layers)
        return (
            isinstance(node.base, Letter)
            and stem(node.base) in self.sampled
            and is_letter(node.sup, "i", "j")
        )

    def is_transposed(self, factor: Syntax) -> bool:
        """Whether a factor has a prime that this text writes for the transpose."""
        if not (self.primes_transpose and isinstance(factor, Script)):
            return False
        base = factor.base
        is_function = isinstance(base, Letter) and base.text in Usually.DIFFERENTIATED
        is_value = isinstance(base, (Letter, Bracket)) and not is_function
        return is_value and factor.primes == 1 and factor.sup is None

    def observe(self, nodes: Sequence[Syntax]) -> None:
        """Take note of the nodes of one formula."""
        seen: dict[Stem, str] = {}
        self.arities.clear()
        stack = list(nodes)
        while stack:
            node = stack.pop()
            if type(node) is Letter:
                key = node.text, node.accents
                self.fonts[key].setdefault(node.font, node.command)
                self.sigmas += node.text == r"\Sigma"
                if seen.setdefault(key, node.font) != node.font:
                    self.side_by_side.add(key)
            elif type(node) is Script:
                self._script(node)
                stack += (node.base, node.sub) if node.sub else (node.base,)
                if node.sup and (type(node.base) is Mark or not is_transpose(node.sup)):
                    stack.append(node.sup)
            elif inside := parts(node):
                self._compound(node, inside)
                stack += inside

    def _compound(self, node: Syntax, inside: Sequence[Syntax]) -> None:
        last = inside[-1:] if isinstance(node, Product) else inside
        for part in last:
            self.bare_delta |= is_letter(base_of(part), r"\Delta")
        match node:
            case Command(
                arguments=(Product(factors=(d, Letter() as f)), Product(factors=(_, Letter() as v)))
            ) if is_differential(d):
                self.depends[f.text].add(v.text)
            case Product(factors=(Letter() as f, Bracket(kind="(", body=Listing(items=items)))):
                self.depends[f"{f.text}()"].update(v.text for v in items if type(v) is Letter)
        if isinstance(node, Chain) and node.signs and node.signs[0].kind == "=":
            self._equation(node)
        match node:
            case Product():
                self._product(inside)
            case Listing():
                self.sampled.update(map(stem, samples_in(node)))
            case Terms():
                bodies = [term.body if isinstance(term, Signed) else term for term in inside]
                self.operands.update(_stems(bodies))
                if bodies[0] == Number(node.span, "1") and len(bodies) == 2:
                    self.probabilities.update(_stems(bodies[1:]))
                inside = bodies
            case Command(name=r"\frac", arguments=(_, below)):
                self.operands.update(_stems(inside))
                self.numbers.update([below.text] if isinstance(below, Letter) else [])
            case Chain(sides=(Number(digits="1"), Letter() as index, Letter())) if (
                node.signs[0].kind == "<="
            ):
                self.indices.add(index.text)
            case Chain(sides=(Letter() as index, Bracket(kind="{", body=Listing(items=items)))):
                self.indices.update([index.text] * any(is_mark(i, r"\dots") for i in items[:-1]))
            case Chain(sides=(Letter(font="") as bounded, Number())) if node.signs[0].kind == ">":
                self.operands.add(stem(bounded))
                self.numbers.update([bounded.text] * bounded.text.isupper())
            case Chain(sides=(left, *_)) if word := plain_word(factors_of(left)):
                self.runs[word] += 1
        marks = [part for part in inside if type(part) is Mark and part.text in known.DOTS]
        if marks and isinstance(node, (Product, Terms, Listing, Grid)):
            for part in walk(node):
                if isinstance(part, Script) and isinstance(part.base, Letter):
                    self.subscripts[stem(part.base)].update("+" * bool(part.sub))
                    self.superscripts[stem(part.base)].update("+" * isinstance(part.sup, Bracket))

    def _equation(self, chain: Chain) -> None:
        self.own_star |= _defines_star(chain)
        match sorted(chain.sides[:2], key=lambda side: isinstance(side, Product)):
            case (Letter() as x, Product(factors=(same, Letter() as p))) if x == same:
                if x.text == r"\pi" and p.text.isupper():
                    self.stationary.add(stem(x))
        match chain.sides[0]:
            case Product(
                factors=(Letter() as f, Script(base=Bracket(kind="("), sub=Letter() as j, sup=None))
            ):
                is_defined = j in walk(chain.sides[1]) and f not in walk(chain.sides[1])
                if is_defined and f.text in Usually.FUNCTION:
                    self.entried.add(stem(f))

    def _script(self, node: Script) -> None:
        base, sub, sup = base_of(node), node.sub, node.sup
        if is_mark(base, r"\sum", r"\prod") or is_letter(base, r"\Sigma", r"\Pi"):
            self._limits(base, sub, sup)
        if not isinstance(base, (Letter, Word)):
            return
        key = stem(base)
        if sub is not None:
            letters = list(_script_letters(sub))
            self.doubled.update(_multiplied(sub.terms[0]) if isinstance(sub, Terms) else ())
            is_range = isinstance(sub, Listing) and sub.separators == (":",)  # x_{1:T}
            self.subscripts[key].update(letters, "+" * is_range)
            self.indexing.update(letters)
            if len(letters) == 2 and "+" not in letters:
                self.two_indices.add(key)
        if is_of_layer(node):
            self.of_layers.add(base.text)
            self.superscripts[key].update(("+", counter_of(sup)))
        if isinstance(sup, Bracket):
            self.superscripts[key].update(_script_letters(sup.body))
        elif is_transpose(sup) or self.is_transposed(node):
            self.matrices.add(key)
        elif base.font == "bb" and sup is not None:
            self.numbers.update(part.text for part in walk(sup) if isinstance(part, Letter))
        elif _is_step(sup):
            self.iterated.add(key)

    def _limits(self, sign: Syntax, sub: Syntax | None, sup: Syntax | None) -> None:
        if isinstance(sign, Letter) and not isinstance(sub, Chain):
            return
        self.indices.update(index.text for index in limit_indices(sub)[:2])
        self.indexing.update(index.text for index in limit_indices(sub))
        if sup is not None:
            self.doubled.update(
                limit_indices(sub)[:1] + _multiplied(sup) if _multiplied(sup) else ()
            )
            self.numbers.update(part.text for part in walk(sup) if isinstance(part, Letter))
            match sub:
                case Chain(sides=(Letter() as index, Number() as first)) if type(sup) is Letter:
                    self.ranges.setdefault(index.text, (first, sup))

    def _placed(self, head: Letter, place: Syntax) -> None:
        """Brackets around a lone index, as in x[n], would be pointless in a product."""
        if all(isinstance(item, Letter) for item in items_of(place)):
            self.bracketed.add(stem(head))
            self.subscripts[stem(head)].add("+")
            self._script(Script(head.span, head, place))

    def _product(self, factors: Sequence[Syntax]) -> None:
        for at, factor in enumerate(factors):
            base = base_of(factor)
            if not isinstance(base, (Letter, Word)):
                continue
            if isinstance(factor, Script) and factor.primes == 1 and _is_array(base):
                self.primes_transpose |= base in (*factors[at - 1 : at], *factors[at + 1 : at + 2])
            if is_letter(base, r"\Sigma") and _sums(factor, factors[at + 1 :]):
                self.sigma_sums += 1
            after = base_of(factors[at + 1]) if at + 1 < len(factors) else None
            if isinstance(after, Bracket) and type(factor) is Letter and is_place(factor, after):
                self._placed(factor, after.body)
            if not (isinstance(after, Bracket) and after.kind in ("(", "[")):
                before = factors[at - 1]
                if not (at and (is_differential(before) or is_mark(base_of(before), r"\nabla"))):
                    self.operands.add(stem(base))
            elif base.text in EXPECTATIONS:
                self.averaged.update(_stems(items_of(after.body)))
            elif after.kind == "(" and (
                is_argument(after.body)
                or (isinstance(factor, Script) and factor.primes and not self.is_transposed(factor))
            ):
                self.called.add(stem(base))
                listed = isinstance(after.body, Listing)
                if self.arities.setdefault(stem(base), listed) != listed:
                    self.overloaded.add(stem(base))


def is_place(head: Letter, bracket: Bracket) -> bool:
    """Whether x[n − k] or w[i, j] may be an entry: it has whole numbers, and x is no operator."""
    if bracket.kind != "[" or head.text in _OPERATORS or head.font in ("bb", "cal"):
        return False
    inside = list(walk(bracket.body))
    is_plain = all(isinstance(p, Letter | Number | Terms | Signed | Listing) for p in inside)
    letters = (part.text for part in inside if isinstance(part, Letter))
    return is_plain and all(text in Usually.WHOLE_NUMBER or text in "cN" for text in letters)


def _defines_star(chain: Chain) -> bool:
    """Whether it reads a * b = a + b + ab, or (f * g)(t) = ∫ …"""
    left = factors_of(chain.sides[0])
    if len(left) == 2 and isinstance(left[0], Bracket) and isinstance(left[1], Bracket):
        left = factors_of(left[0].body)
    match left, chain.signs:
        case (Letter() as a, Mark(text="*"), Letter() as b), (sign, *_) if sign.kind == "=":
            right = list(walk(chain.sides[1]))
            is_formula = isinstance(right[0], Terms) or any(
                is_mark(p, r"\int", r"\sum") for p in right
            )
            return a != b and a in right and b in right and (sign.defines or is_formula)
    return False


def _is_array(base: Letter | Word) -> bool:
    is_marked = base.font == "bold" or base.text.lstrip("\\")[0].isupper()
    return is_marked and base.text not in Usually.DIFFERENTIATED


def _sums(sigma: Syntax, rest: Sequence[Syntax]) -> bool:
    """Whether a Σ has limits, or else no script and an x_i after it."""
    if isinstance(sigma, Script):
        return bool(rest) and (isinstance(sigma.sub, Chain) or is_letter(sigma.sub, "i", "j"))
    scripts = [node for factor in rest[:1] for node in walk(factor) if isinstance(node, Script)]
    return any(is_letter(script.sub, "i") for script in scripts)


def _ordered(value: object) -> object:
    if isinstance(value, dict):
        return sorted(repr((key, _ordered(inner))) for key, inner in value.items())
    return sorted(map(repr, value)) if isinstance(value, set) else value


def _multiplied(node: Syntax) -> list[Letter]:
    """The n of 2n."""
    match node:
        case Product(factors=(Number(), Letter() as letter)):
            return [letter]
    return []


def _stems(nodes: Sequence[Syntax]) -> Iterator[Stem]:
    bases = (base_of(node) for node in nodes if not (isinstance(node, Script) and node.sup))
    return (stem(base) for base in bases if isinstance(base, Letter))


def _script_letters(script: Syntax) -> Iterator[str]:
    """The letters of a script, with "+" for arithmetic. A word such as `init` has none."""
    for item in items_of(script):
        factors = [base_of(factor) for factor in factors_of(item)]
        if isinstance(item, Terms) or is_mark(item, ":"):
            yield "+"
        elif len(factors) < 3 or all(is_letter(f, *Usually.INDEX.letters) for f in factors):
            yield from (factor.text for factor in factors if isinstance(factor, Letter))


def _is_step(sup: Syntax | None) -> bool:
    match sup:
        case Number(digits="0" | "1"):
            return True
        case Terms(terms=(Letter(text=text), Signed(sign="+", body=Number(digits="1")))):
            return text in Usually.STEP
    return False
