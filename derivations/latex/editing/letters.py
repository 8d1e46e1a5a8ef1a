"""Edits that put one index, symbol, name or number in the place of another."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations

from derivations.latex.editing.edits import (
    Change,
    Step,
    are_apart,
    is_symbol,
    replaced,
    shifted,
    throughout,
)
from derivations.latex.parsing.lettering import base_of
from derivations.latex.symbols.priors import Usually
from derivations.latex.syntax import (
    Chain,
    Command,
    Grid,
    Letter,
    Listing,
    Number,
    Product,
    Script,
    Syntax,
    Terms,
    Word,
    parts,
    walk,
)

_CONFUSED = {"sin": "cos", "cos": "sin", "min": "max", "max": "min"}


def wrong_index(step: Step) -> Iterator[Change]:
    texts = dict.fromkeys((*_indices(step), *step.counts))
    return (replaced(step, node, text) for node in _used_indices(step) for text in texts)


def renamed_index(step: Step) -> Iterator[Change]:
    return _renamed(step, _used_indices(step), _indices(step))


def shifted_index(step: Step) -> Iterator[Change]:
    return (change for node in _used_indices(step) for change in shifted(step, node))


def _used_indices(step: Step) -> list[Syntax]:
    return [node for node in step.where("index") if isinstance(node, (Letter, Number))]


def _indices(step: Step) -> list[str]:
    scripts = (node.sub for node in step.nodes if isinstance(node, Script) and node.sub)
    return step.texts(n for sub in scripts for n in walk(sub) if isinstance(n, (Letter, Number)))[
        :6
    ]


def wrong_limit(step: Step) -> Iterator[Change]:
    for node in step.where("limit"):
        yield from shifted(step, node)
        if isinstance(node, Letter):
            yield from (replaced(step, node, text) for text in (*step.counts, "1"))


def wrong_count(step: Step) -> Iterator[Change]:
    """n for n − 1, and the other way round."""
    for role, wrap in ("side", "{}"), ("factor", "({})"):
        for node in step.where(role):
            first = node.terms[0] if isinstance(node, Terms) else node
            if step(first) in Usually.COUNT or step(first) in step.counts:
                yield from ((span, wrap.format(text)) for span, text in shifted(step, node))


def wrong_function(step: Step) -> Iterator[Change]:
    for node in step.where("factor"):
        if isinstance(name := base_of(node), Word):
            for old, new in _CONFUSED.items():
                if old in name.text:
                    yield node.span, step(node).replace(old, new, 1)
        elif isinstance(node, Script) and node.primes and node.sup is node.sub is None:
            for primes in (node.primes + 1, node.primes - 1):
                yield node.span, step(node.base) + "'" * primes
    if any(isinstance(node, Script) and node.primes for node in step.nodes):
        yield from ((n.span, step(n) + "'") for n in step.where("factor") if isinstance(n, Letter))


def wrong_decoration(step: Step) -> Iterator[Change]:
    """Another symbol of the same letter: Σ for Σ_k, or y for ŷ."""
    for node in filter(is_symbol, _places(step)):
        letter = getattr(base_of(node), "text", "")
        twins = (other for other in step.values if getattr(base_of(other), "text", "") == letter)
        yield from (replaced(step, node, text) for text in step.texts(twins)[:4])


def wrong_symbol(step: Step) -> Iterator[Change]:
    """A 1 may stand for a symbol, and a symbol for a number of the formula."""
    symbols = [*step.symbols, *step.counts]
    numbers = [text for text in step.numbers if text not in ("0", "1")][:2]
    for node in _places(step):
        if is_symbol(node) or (isinstance(node, Number) and node.digits == "1"):
            yield from (replaced(step, node, symbol) for symbol in symbols)
    for node in filter(is_symbol, step.where("term")):
        yield from (replaced(step, node, number) for number in numbers)
    members = [node for node in step.nodes if isinstance(node, Script) and _is_member(node)]
    for node in _places(step):
        if isinstance(node, Script) and _is_member(node) and not is_symbol(node):  # y_i², x_i^T
            letters = step.texts(other.base for other in members if other.sub == node.sub)
            yield from ((node.base.span, text) for text in letters if text != step(node.base))


def _is_member(node: Script) -> bool:
    return isinstance(node.base, Letter) and node.sub is not None and are_apart(parts(node))


def forgotten_symbol(step: Step) -> Iterator[Change]:
    """The weight for the input, where only an earlier line has the input."""
    places = filter(is_symbol, _places(step))
    return (replaced(step, node, text) for node in places for text in step.forgotten)


def wrong_name(step: Step) -> Iterator[Change]:
    """f(x) for g(x), or p(z) for q(z)."""
    names = [name for key, (name, _) in step.calls.items() if key == id(name)]
    for node in (name for name in names if step.holds(name.span)):
        # P and p are one law, for masses and for densities.
        own = getattr(base_of(node), "text", "").swapcase()
        others = (name for name in names if getattr(base_of(name), "text", "") != own)
        yield from (replaced(step, node, text) for text in step.texts(others)[:4])


def renamed_symbol(step: Step) -> Iterator[Change]:
    return _renamed(step, list(filter(is_symbol, _places(step))), [*step.symbols, *step.counts])


def _places(step: Step) -> Iterator[Syntax]:
    found = step.where("side", "term", "factor", "base", "exponent")
    return (node for node in found if id(node) not in step.calls)


def _renamed(step: Step, nodes: Sequence[Syntax], texts: Sequence[str]) -> Iterator[Change]:
    """One letter for another throughout a term, and two letters for each other."""
    for term in step.summands:
        inside = [node for node in nodes if term.span.start <= node.span.start < term.span.end]
        counts = Counter(inside)
        for old in (node for node, count in counts.items() if count > 1):
            yield from (throughout(step, inside, {old: text}) for text in texts)
        for a, b in combinations(counts, 2) if len(counts) <= 5 else ():
            yield throughout(step, inside, {a: step(b), b: step(a)})


def wrong_number(step: Step) -> Iterator[Change]:
    """A 0 or a 1 is put only where it is a whole term or entry, as no one writes 1x or √1."""
    bare = {id(node) for node in step.where("term")} | {id(node) for node in step.own_sides}
    for node in step.nodes:
        if isinstance(node, (Grid, Chain, Listing)):
            bare.update(map(id, parts(node)))
        elif isinstance(node, Command) and node.name == r"\frac":
            bare.add(id(node.arguments[0]))
    written = step.numbers[:6]
    for node in step.where("side", "term", "factor", "base"):
        if not isinstance(node, Number):
            continue
        digits = node.digits
        if digits.isdigit() and len(digits) < 6:
            value = int(digits)
            near = [2 * value, value + 1, value - 1, *[value // 2] * (value % 2 == 0), 1]
            texts = [*map(str, near), *written]
        else:
            pairs = range(len(digits) - 1) if len(digits) < 20 else ()
            texts = [digits[:k] + digits[k + 1] + digits[k] + digits[k + 2 :] for k in pairs]
        for text in texts:
            is_idle = text == "0" or (text == "1" and id(node) not in bare)
            if text[0] not in "-." and text[-1] != "." and not is_idle:
                yield replaced(step, node, text)


def any_coefficient(step: Step) -> Iterator[Change]:
    """A coefficient that was worked out wrongly, and may be any small number."""
    for node in step.summands:
        if isinstance(node, Product) and step(first := node.factors[0]).isdigit():
            yield from ((first.span, str(number)) for number in range(2, 17))
