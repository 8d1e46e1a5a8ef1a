"""The slips that people make, one kind to a row, each as the edits that would undo it.

Nothing here knows whether an edit is right. Whoever suggests one proves it first.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence, Set
from itertools import combinations, pairwise

from derivations.latex.editing.edits import (
    Change,
    Edit,
    Step,
    are_apart,
    is_symbol,
    operands,
    replaced,
    summands,
    superscripts,
    swapped,
    throughout,
    with_power,
    without_power,
)
from derivations.latex.parsing.lettering import awaits_operand, base_of
from derivations.latex.parsing.macros import Macros
from derivations.latex.parsing.source import join
from derivations.latex.patterns import factors_of, is_differential, is_transpose
from derivations.latex.symbols.operators import big_operator, is_derivative, is_operator, is_sign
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
    Span,
    Syntax,
    Terms,
    Word,
    parts,
    walk,
)

_OPPOSITES = {"<": ">", ">": "<", "<=": r"\ge", ">=": r"\le", "iff": r"\Rightarrow"}


_CONFUSED = {"sin": "cos", "cos": "sin", "sinh": "cosh", "cosh": "sinh", "min": "max", "max": "min"}


def _signs(step: Step) -> Iterator[Change]:
    for site in sorted(step.sites, key=lambda site: site.depth):
        node = site.node
        if isinstance(node, Signed) and step(node)[0] in "+-−":
            before = step.text[: node.span.start].rstrip("& ")
            leading = site.role != "term" or before[-1:] in ("", "=", "(", "[", "{")
            sign = "-" if node.sign == "+" else "" if leading else "+"
            yield Span(node.span.start, node.span.start + 1), sign
    values = [
        n for n in step.where("side", "exponent") if not isinstance(n, Listing | Grid | Chain)
    ]
    for node in values:
        match node:
            case Terms(terms=(first, Signed(sign="-", body=second))) if type(first) is not Signed:
                yield swapped(step, first, second)
    for node in values:
        first = node.terms[0] if isinstance(node, Terms) else node
        if not isinstance(first, Signed) and not is_differential(factors_of(first)[0]):
            yield replaced(step, node, f"-{step(node)}")
        if isinstance(node, Terms) and node in step.sides:
            yield node.span, rf"-\left({step(node)}\right)"


def _relations(step: Step) -> Iterator[Change]:
    for statement in step.statements:
        for sign in (*statement.chain.signs, statement.connective):
            if sign and sign.kind in _OPPOSITES and step.holds(sign.span):
                yield sign.span, _OPPOSITES[sign.kind]


def _transposes(step: Step) -> Iterator[Change]:
    for script, sup in superscripts(step):
        if is_transpose(sup):
            yield script.span, without_power(step, script)
        elif step(sup) == "-1":
            yield replaced(step, sup, f"-{step.transpose}")
    if any(
        is_transpose(node) or getattr(node, "font", "") == "bold" or _is_capital(node)
        for node in step.nodes
    ):
        for node in operands(step):
            if getattr(getattr(node, "base", node), "text", "") != "I":  # It is its own transpose.
                yield with_power(step, node, step.transpose)


def _is_capital(node: Syntax) -> bool:
    return isinstance(node, Letter) and node.text.lstrip("\\")[0].isupper()


def _inverses(step: Step) -> Iterator[Change]:
    for script, sup in superscripts(step):
        if step(sup) == "-1":
            yield script.span, without_power(step, script)
        elif is_transpose(sup):
            yield replaced(step, sup, "-1")
    for node in operands(step):
        if any(map(_is_capital, walk(node))):
            yield with_power(step, node, "-1")


def _extra_factors(step: Step) -> Iterator[Change]:
    for site in step.sites:
        match site.node:
            case Product(factors=factors) if site.role not in ("index", "limit"):
                yield from _without_each(factors) if are_apart(factors) else ()
            case Command(name=r"\frac", arguments=(above, below)) if not is_derivative(site.node):
                whole = f"({step(above)})" if isinstance(above, Terms) else step(above)
                yield from [(site.node.span, whole)] * (whole != "1" and are_apart((above, below)))


def _coefficients(step: Step) -> Iterator[Change]:
    """A factor of 2, ½ or n that was lost."""
    for node in summands(step):
        first = factors_of(node)[0]
        numeric = all(isinstance(part, Number) for part in parts(first) or [first])
        if not numeric and not is_differential(first):
            for factor in ("2", r"\frac{1}{2}", *step.counts):
                yield replaced(step, node, join([factor, step(node)]))
        for count in step.counts if node in step.sides else ():
            yield node.span, rf"\frac{{1}}{{{count}}} {step(node)}"


def _renamed(step: Step, nodes: Sequence[Syntax], texts: Sequence[str]) -> Iterator[Change]:
    """One letter for another throughout a term, and two letters for each other."""
    for term in summands(step):
        inside = [node for node in nodes if term.span.start <= node.span.start < term.span.end]
        counts = Counter(inside)
        for old in (node for node, count in counts.items() if count > 1):
            yield from (throughout(step, inside, {old: text}) for text in texts)
        for a, b in combinations(counts, 2) if len(counts) <= 5 else ():
            yield throughout(step, inside, {a: step(b), b: step(a)})


def _moved(step: Step) -> Iterator[Change]:
    """A transpose on the wrong factor, and a factor on the wrong side of a summation sign."""
    for node in step.where("side", "term"):
        factors = factors_of(node) if are_apart(factors_of(node)) else ()
        for a, b in pairwise(factors):
            for source, target in ((a, b), (b, a)):
                if isinstance(source, Script) and is_transpose(source.sup):
                    raised = with_power(step, target, step.transpose)[1]
                    yield throughout(
                        step, (a, b), {source: without_power(step, source), target: raised}
                    )
            if (big_operator(a) and b is not factors[-1]) or big_operator(b):
                yield swapped(step, a, b)
    inverses = [sup for _, sup in superscripts(step) if step(sup) == "-1"]
    if len(inverses) > 1:
        yield throughout(step, inverses, {inverses[0]: f"-{step.transpose}"})


def _without_each(factors: Sequence[Syntax]) -> Iterator[Change]:
    for at, factor in enumerate(factors):
        if is_sign(factor) or is_differential(factor) or isinstance(base_of(factor), Word):
            continue
        if at + 1 < len(factors):
            after = factors[min(at + 1 + is_sign(factors[at + 1]), len(factors) - 1)]
            yield Span(factor.span.start, after.span.start), ""
        elif is_sign(factors[at - 1]) or not awaits_operand(factors[at - 1]):
            yield (
                Span(factors[max(at - 1 - is_sign(factors[at - 1]), 0)].span.end, factor.span.end),
                "",
            )


def _lost_factors(step: Step) -> Iterator[Change]:
    """A symbol of the formula that is missing from a product, or a function that is."""
    symbols = step.texts(step.values)[:10]
    for node in summands(step):
        factors = factors_of(node)
        ordered = [f for f in factors if any(map(_is_capital, walk(f))) and f is not factors[-1]]
        for factor in (factors[-1], *ordered) if not is_differential(factors[0]) else ():
            yield from ((factor.span, f"{step(factor)} {symbol}") for symbol in symbols)
        for name, after in pairwise(factors):
            if isinstance(name, Word):
                yield Span(name.span.start, after.span.start), ""


def _repeated(step: Step) -> Iterator[Change]:
    """One change of sign in a bracket, wherever that bracket recurs."""
    brackets = [site.node for site in step.sites if isinstance(site.node, Bracket)]
    for bracket in (node for node, count in Counter(brackets).items() if count > 1):
        text, start = step(bracket), bracket.span.start
        for term in bracket.body.terms[1:] if isinstance(bracket.body, Terms) else ():
            at = term.span.start - start
            flipped = text[:at] + {"+": "-", "-": "+"}.get(text[at : at + 1], "") + text[at + 1 :]
            yield throughout(step, brackets, {bracket: flipped})


def _counts(step: Step) -> Iterator[Change]:
    """n for n − 1, and the other way round."""
    counts = {"n", "m", "N", *step.counts}
    for node in step.where("side", "factor"):
        first = node.terms[0] if isinstance(node, Terms) else node
        if isinstance(first, Letter) and step(first) in counts:
            wrap = "({})" if node in step.where("factor") else "{}"
            yield from ((span, wrap.format(text)) for span, text in _shifted(step, node))


def _exponents(step: Step) -> Iterator[Change]:
    for script, sup in superscripts(step):
        if isinstance(sup, Number) and sup.digits.isdigit():
            yield script.span, without_power(step, script)
            for power in (int(sup.digits) + 1, int(sup.digits) - 1, 2 * int(sup.digits)):
                yield from [replaced(step, sup, str(power))] * (power > 1)
        elif not is_transpose(sup) and not isinstance(sup, Bracket | Mark | Word):
            yield from _shifted(step, sup)
    yield from (with_power(step, node, "2") for node in operands(step))
    for node in step.where("factor", "term", "side"):
        if isinstance(node, Command) and node.name == r"\sqrt":
            yield node.span, f"({step(node.arguments[0])})"


def _shifted(step: Step, node: Syntax) -> Iterator[Change]:
    """One more and one less."""
    match node:
        case Number(digits=digits) if digits.isdigit():
            texts = [str(int(digits) + 1), str(int(digits) - 1)]
        case Terms(terms=(first, Signed(body=Number(digits="1")))):
            texts = [step(first)]
        case _:
            texts = [f"{step(node)}+1", f"{step(node)}-1"]
    return (replaced(step, node, text) for text in texts)


def _orders(step: Step) -> Iterator[Change]:
    for site in step.sites:
        match site.node:
            case Product(factors=factors) if are_apart(factors):
                values = [
                    f for f in factors if not (is_sign(f) or is_operator(f) or is_differential(f))
                ]
                values = [f for f in values if not isinstance(f, Number | Word)]
                yield from (swapped(step, *pair) for pair in pairwise(values))
                if len(values) > 2:
                    yield swapped(step, values[0], values[-1])
                    whole = Span(values[0].span.start, values[-1].span.end)
                    head = step.text[whole.start : values[-2].span.end]
                    tail = step.text[values[1].span.start : whole.end]
                    yield whole, join([step(values[-1]), head])
                    yield whole, join([tail, step(values[0])])
            case Command(name=r"\frac", arguments=(a, b)) | Listing(items=(a, b)) if are_apart(
                (a, b)
            ):
                yield swapped(step, a, b)


def _indices(step: Step) -> Iterator[Change]:
    scripts = (node for node in step.nodes if isinstance(node, Script) and node.sub)
    letters = (n for script in scripts if script.sub for n in walk(script.sub))
    others = step.texts(n for n in letters if isinstance(n, Letter | Number))[:6]
    used = [node for node in step.where("index") if isinstance(node, Letter | Number)]
    for node in used:
        for text in dict.fromkeys((*others, *step.counts)):
            yield replaced(step, node, text)
    yield from _renamed(step, used, others)
    for node in used:
        yield from _shifted(step, node)


def _limits(step: Step) -> Iterator[Change]:
    for node in step.where("limit"):
        yield from _shifted(step, node)
        yield from (
            replaced(step, node, count) for count in step.counts if isinstance(node, Letter)
        )


def _terms(step: Step) -> Iterator[Change]:
    for site in step.sites:
        if isinstance(site.node, Terms) and are_apart(terms := site.node.terms):
            second = terms[1]
            second = second.body if isinstance(second, Signed) and second.sign == "+" else second
            yield Span(terms[0].span.start, second.span.start), ""
            yield from ((Span(a.span.end, b.span.end), "") for a, b in pairwise(terms))
    for side in step.sides:
        if step.holds(side.span) and not isinstance(side, Number):
            for text in ("1", *step.counts, *step.texts(step.values)[:6]):
                yield from ((side.span, f"{step(side)} {sign} {text}") for sign in "+-")


def _symbols(step: Step) -> Iterator[Change]:
    for node in step.where("factor", "base"):
        if isinstance(node, Word) and node.text in _CONFUSED:
            yield node.span, "\\" + _CONFUSED[node.text]
        elif isinstance(node, Script) and node.primes and node.sup is node.sub is None:
            for primes in (node.primes + 1, node.primes - 1):
                yield node.span, step(node.base) + "'" * primes
    symbols = [*step.texts(step.values)[:10], *step.counts]
    values = list(step.where("side", "term", "factor", "base"))
    for node in values:
        if is_symbol(node) or (isinstance(node, Number) and node.digits == "1"):
            yield from (replaced(step, node, symbol) for symbol in symbols)
    yield from _renamed(step, [node for node in values if is_symbol(node)], symbols)
    if any(isinstance(node, Script) and node.primes for node in step.nodes):
        yield from ((n.span, step(n) + "'") for n in step.where("factor") if isinstance(n, Letter))


def _numbers(step: Step) -> Iterator[Change]:
    numbers = [n for n in step.where("side", "term", "factor", "base") if isinstance(n, Number)]
    written = [node.digits for node in step.nodes if isinstance(node, Number)]
    for node in numbers:
        digits = node.digits
        if digits.isdigit() and len(digits) < 6:
            value = int(digits)
            near = [2 * value, value + 1, value - 1, *[value // 2] * (value % 2 == 0), 1]
            texts = [*map(str, near), *written[:6]]
        else:
            pairs = range(len(digits) - 1) if len(digits) < 20 else ()
            texts = [digits[:k] + digits[k + 1] + digits[k] + digits[k + 2 :] for k in pairs]
        yield from (
            replaced(step, node, text) for text in texts if text[0] not in "-." and text != "0"
        )


# The kinds of slip, likeliest first.
SLIPS: tuple[tuple[str, Callable[[Step], Iterator[Change]]], ...] = (
    ("sign", _relations),
    ("sign", _signs),
    ("sign", _repeated),
    ("transpose", _transposes),
    ("factor", _extra_factors),
    ("factor", _coefficients),
    ("exponent", _exponents),
    ("order", _orders),
    ("inverse", _inverses),
    ("order", _moved),
    ("index", _indices),
    ("limit", _limits),
    ("limit", _counts),
    ("number", _numbers),
    ("symbol", _symbols),
    ("term", _terms),
    ("factor", _lost_factors),
)
KINDS = frozenset(kind for kind, _ in SLIPS)


def slips(
    text: str, start: int, end: int, macros: Macros | None = None, kinds: Set[str] = KINDS
) -> Iterator[Edit]:
    """The small edits of the sides within `text[start:end]`, likeliest first.

    >>> text = "(a - b)^2 = a^2 + 2ab + b^2"
    >>> next(edit.apply(text) for edit in slips(text, 12, len(text)) if edit.replacement == "-")
    '(a - b)^2 = a^2 - 2ab + b^2'
    """
    step = Step(text, Span(start, end), macros)
    seen = set()
    for kind, changes in SLIPS:
        for span, replacement in changes(step) if kind in kinds else ():
            old = text[span.start : span.end]
            braces = (
                old.count("{") - old.count("}") - replacement.count("{") + replacement.count("}")
            )
            if (span, replacement) not in seen and old != replacement and not braces:
                seen.add((span, replacement))
                yield Edit(kind, *span, replacement)
