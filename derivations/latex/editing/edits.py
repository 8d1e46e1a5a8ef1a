"""An edit, and the places of a formula where one may fall."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import field
from itertools import pairwise

from derivations.latex.parsing.layout import parse
from derivations.latex.parsing.lettering import base_of, is_mark
from derivations.latex.parsing.macros import Macros
from derivations.latex.parsing.source import join
from derivations.latex.patterns import is_argument, is_differential, is_transpose, items_of
from derivations.latex.symbols.operators import big_operator, is_operator, is_sign
from derivations.latex.symbols.priors import Usually
from derivations.latex.syntax import (
    Bracket,
    Chain,
    Grid,
    Letter,
    Listing,
    Number,
    Product,
    Script,
    Signed,
    Span,
    Syntax,
    Terms,
    Word,
    parts,
    walk,
)
from derivations.terms.records import cached_property, record


@record
class Edit:
    """Put `replacement` in the place of `text[start:end]`.

    `cost` is how unlikely the slip is that it undoes: one more makes it e times less likely.
    """

    kind: str
    start: int
    end: int
    replacement: str
    cost: float = field(default=0.0, compare=False)

    def apply(self, text: str) -> str:
        return join([text[: self.start], self.replacement, text[self.end :]])


@record
class _Site:
    """A node that may be edited, and the part it plays: "side", "term", "factor", "exponent",
    "index" or "limit". The inside of a bracket, or of a fraction, is a side again."""

    node: Syntax
    role: str
    depth: int


Change = tuple[Span, str]


class Step:
    """The formula, and the places in it where edits may fall."""

    def __init__(
        self, text: str, within: Span, macros: Macros | None, models: Sequence[str] = ()
    ) -> None:
        self.text, self.within, self.models = text, within, models
        self.statements = parse(text, macros).statements
        self.sides = [side for statement in self.statements for side in statement.chain.sides]
        self.own_sides = [side for side in self.sides if self.holds(side.span)]
        sites = [
            site for side in reversed(self.own_sides) for site in _sites(side, "side", 0, None)
        ]
        self.sites = [site for site in sites if self.holds(site.node.span)]
        self.nodes = [node for side in self.sides for node in walk(side)]

    def holds(self, span: Span) -> bool:
        return self.within.start <= span.start < span.end <= self.within.end

    def __call__(self, node: Syntax) -> str:
        return self.text[node.span.start : node.span.end]

    def where(self, *roles: str) -> Iterator[Syntax]:
        return (site.node for site in self.sites if site.role in roles)

    def texts(self, nodes: Iterable[Syntax]) -> list[str]:
        return list({node: self(node) for node in nodes}.values())

    @cached_property
    def values(self) -> list[Syntax]:
        """The symbols of the formula, each with its indices."""
        sites = (site for side in self.sides for site in _sites(side, "side", 0, None))
        found = [site.node for site in sites if site.role in ("side", "term", "factor", "base")]
        return [node for node in found if is_symbol(node) and id(node) not in self.calls]

    @cached_property
    def calls(self) -> dict[int, tuple[Syntax, Syntax]]:
        """The name and the bracket of each f(x) or E[x], under the `id` of either."""
        runs = (node.factors for node in self.nodes if isinstance(node, Product))
        pairs = (pair for run in runs for pair in pairwise(run) if _is_applied(*pair))
        return {id(node): pair for pair in pairs for node in pair}

    @cached_property
    def symbols(self) -> list[str]:
        return self.texts(x for x in self.values if getattr(x, "text", "") != "0")[:10]

    @cached_property
    def forgotten(self) -> list[str]:
        """The symbols and calls that the models work with, and the edited sides lack."""
        own = {node for side in self.own_sides for node in walk(side)}
        found: dict[str, None] = {}
        for text in reversed(self.models):
            model = Step(text, Span(0, 0), None)
            start = model.sides[1].span.start if model.sides[1:] else 0
            for name, last in (*((v, v) for v in model.values), *model.calls.values()):
                if name not in own and name.span.start >= start:
                    found[text[name.span.start : last.span.end]] = None
        return list(found)[:6]

    @cached_property
    def numbers(self) -> list[str]:
        return list(dict.fromkeys(node.digits for node in self.nodes if isinstance(node, Number)))

    @cached_property
    def summands(self) -> list[Syntax]:
        """Each term without its sign, outermost first, but for the x and y of p(x | y)."""
        runs = (node.factors for node in self.nodes if isinstance(node, Product))
        pairs = (pair for run in runs for pair in pairwise(run) if is_call(*pair))
        calls = (b for a, b in pairs if getattr(a, "text", "") not in Usually.ACTIVATION)
        bare = {id(item) for call in calls for item in items_of(parts(call)[0]) if is_symbol(item)}
        roles = ("side", "term", "exponent")
        sites = [site for site in self.sites if site.role in roles and id(site.node) not in bare]
        nodes = (site.node for site in sorted(sites, key=lambda site: site.depth))
        return [n for n in nodes if not isinstance(n, (Terms, Signed, Listing, Grid, Chain))]

    @cached_property
    def products(self) -> list[Syntax]:
        """The summands that may have lost a factor or a function, which the 2 of x² has not."""
        scripts = (node for node in self.nodes if isinstance(node, Script) and _is_square(node))
        powers = {id(node.sup) for node in scripts}
        return [node for node in self.summands if id(node) not in powers]

    @cached_property
    def operands(self) -> list[Syntax]:
        """The values that can take a superscript."""
        return [node for node in self.where("side", "term", "factor") if _takes_power(node)]

    @cached_property
    def counts(self) -> list[str]:
        limits = (
            node.sup for node in self.nodes if isinstance(node, Script) and big_operator(node)
        )
        return self.texts(limit for limit in limits if isinstance(limit, Letter))

    @cached_property
    def transpose(self) -> str:
        signs = (n.sup for n in self.nodes if isinstance(n, Script) and is_transpose(n.sup))
        usual = r"\top" if any(getattr(node, "font", "") == "bold" for node in self.nodes) else "T"
        return next((self(sign) for sign in signs if sign and len(self(sign)) < 12), usual)


def _sites(node: Syntax, role: str, depth: int, outer: Span | None) -> Iterator[_Site]:
    if node.span != outer:  # All that a macro wrote has one span, and is edited as one.
        yield _Site(node, role, depth)
    for part, inner in _roles(node, role):
        yield from _sites(part, inner, depth + 1, node.span)


def _roles(node: Syntax, role: str) -> Iterator[tuple[Syntax, str]]:
    within = role if role in ("index", "limit") else ""
    match node:
        case Script(base=base, sub=sub, sup=sup):
            ranged = is_operator(node) and not is_mark(base, r"\nabla")
            if not ranged:
                yield base, within or ("base" if sub is None else "stem")
            if isinstance(sub, Chain) and ranged:
                yield sub.sides[-1], "limit"
            elif sub is not None and isinstance(base, Letter):
                yield sub, "index"
            if sup is not None and not is_transpose(sup):
                raised = isinstance(sup, Bracket) and isinstance(base, Letter) and base.text != "e"
                yield sup, "limit" if ranged else "index" if raised else "exponent"
        case Terms() | Signed():
            yield from ((part, within or "term") for part in parts(node))
        case Product():
            factors = (f for f in node.factors if not is_differential(f) or len(node.factors) == 1)
            yield from ((factor, within or "factor") for factor in factors)
        case _:
            yield from ((part, within or "side") for part in parts(node))


def is_symbol(node: Syntax) -> bool:
    if isinstance(node, Script):
        plain = node.sup is None or isinstance(node.sup, Bracket)
        return plain and isinstance(node.base, Letter)
    return isinstance(node, Letter) and node.text != "e"


def _is_square(node: Script) -> bool:
    return getattr(node.sup, "digits", "") == "2" and getattr(node.base, "text", "") != "e"


def is_value(factor: Syntax) -> bool:
    """Whether a factor is neither a number, a name, an operator nor a sign."""
    is_mute = is_sign(factor) or is_operator(factor) or is_differential(factor)
    return not is_mute and not isinstance(factor, (Number, Word))


def is_call(name: Syntax, after: Syntax) -> bool:
    """Whether two factors look like f(x) or p(x | y)."""
    is_named = isinstance(base_of(name), Letter)
    return is_named and isinstance(after, Bracket) and after.kind == "(" and is_argument(after.body)


def _is_applied(name: Syntax, after: Syntax) -> bool:
    letter = base_of(name)
    if not (isinstance(letter, Letter) and isinstance(after, Bracket) and after.kind in ("(", "[")):
        return False
    is_usual = letter.text in Usually.ONLY_FUNCTION or letter.text == "E" or letter.font == "bb"
    return is_usual or (is_call(name, after) and not isinstance(after.body, Number))


def has_capital(node: Syntax) -> bool:
    letters = (part.text for part in walk(node) if isinstance(part, Letter))
    return any(text.lstrip("\\")[0].isupper() for text in letters)


def _takes_power(node: Syntax) -> bool:
    base = node.base if isinstance(node, Script) and not node.sup else node
    return is_symbol(node) or (isinstance(base, Bracket) and base.kind != "")


def with_power(step: Step, node: Syntax, power: str) -> Change:
    text = f"{{{step(node)}}}" if isinstance(node, Script) and node.sup else step(node)
    return node.span, f"{text}^{power if len(power) == 1 else f'{{{power}}}'}"


def without_power(step: Step, node: Script) -> str:
    """A scripted node without its superscript."""
    sub = f"_{{{step(node.sub)}}}" if node.sub else ""
    if node.sub and len(step(node.sub)) == 1:
        sub = f"_{step(node.sub)}"
    return step(node.base) + "'" * node.primes + sub


def superscripts(step: Step) -> Iterator[tuple[Script, Syntax]]:
    for site in step.sites:
        node = site.node
        if (
            isinstance(node, Script)
            and node.sup
            and not is_operator(node)
            and are_apart(parts(node))
        ):
            yield node, node.sup


def are_apart(nodes: Sequence[Syntax]) -> bool:
    return len({node.span for node in nodes}) == len(nodes)


def replaced(step: Step, node: Syntax, text: str) -> Change:
    """Replace a script, or a part of one, adding the braces that it may now need."""
    bare = step.text[: node.span.start].rstrip()[-1:] in ("^", "_")
    return node.span, f"{{{text}}}" if bare and len(text) > 1 else text


def swapped(step: Step, first: Syntax, second: Syntax) -> Change:
    between = step.text[first.span.end : second.span.start]
    return Span(first.span.start, second.span.end), join([step(second), between, step(first)])


def shifted(step: Step, node: Syntax) -> Iterator[Change]:
    """One more and one less."""
    match node:
        case Number(digits=digits) if digits.isdigit() and len(digits) < 6:
            texts = [str(int(digits) + 1), str(int(digits) - 1)]
        case Signed(sign="-", body=Number(digits=digits)) if digits.isdigit() and len(digits) < 6:
            texts = [str(1 - int(digits)), str(-1 - int(digits))]
        case Terms(terms=(first, Signed(body=Number(digits="1")))):
            texts = [step(first)]
        case _:
            texts = [f"{step(node)}+1", f"{step(node)}-1"]
    return (replaced(step, node, text) for text in texts)


def throughout(step: Step, nodes: Sequence[Syntax], texts: Mapping[Syntax, str]) -> Change:
    """One change that rewrites several nodes, and keeps the text between them."""
    found = sorted({node.span: texts[node] for node in nodes if node in texts}.items())
    pieces = [found[0][1]]
    for (before, _), (span, text) in pairwise(found):
        pieces += step.text[before.end : span.start], text
    return Span(found[0][0].start, found[-1][0].end), join(pieces)
