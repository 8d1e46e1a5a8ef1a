"""Φ(x), F_X(x), M_X(t) and B(a, b), where the text does not define them."""

from derivations import terms as t
from derivations.latex.parsing.lettering import base_of, is_mark
from derivations.latex.parsing.source import to_source
from derivations.latex.patterns import is_letter
from derivations.latex.reading.context import Context
from derivations.latex.reading.probability.events import around, calls_around, probabilities_around
from derivations.latex.symbols import chance
from derivations.latex.symbols.chance import Written
from derivations.latex.symbols.priors import Usually
from derivations.latex.syntax import Letter, Script, Syntax, walk
from derivations.terms import Term
from derivations.terms.densities import beta

_RANDOM = (*Usually.RANDOM.letters, "T", "U", "V", "W")


def read_cumulative(ctx: Context, call: Written) -> Term | None:
    """Each names other things too, so it is the likelier reading only among probabilities."""
    letter, named = call.letter, chance.subscripts(call.head)
    is_beta = letter.text in ("B", "Beta") and letter.font in ("", "roman") and not named
    if letter.accents or not (is_beta or (letter.text in (r"\Phi", "F", "M") and not letter.font)):
        return None
    use = ctx.mention(call.head)
    if use is None or use.key in ctx.scope.definitions or use.key in ctx.scope.shapes:
        return None
    if call.conditions or use.primes or (isinstance(call.head, Script) and call.head.sup):
        return None
    if is_beta:
        return _beta(ctx, call) if len(call.events) == 2 else None
    if letter.text == r"\Phi":
        return None if named or call.events[1:] else _standard(ctx, call.events[0])
    if len(named) != len(call.events) or not all(is_letter(base_of(x), *_RANDOM) for x in named):
        return None
    letters = {n.text for item in call.events for n in walk(item) if isinstance(n, Letter)}
    if not letters.isdisjoint((*Usually.RANDOM.letters, *ctx.scope.random)):
        return None  # F_X(Y) is random itself.
    is_among = probabilities_around(ctx) or any(c.letter.text == "E" for c in calls_around(ctx))
    kin = (x for c in calls_around(ctx) if c.letter == letter for x in chance.subscripts(c.head))
    is_defined = any(getattr(ctx.mention(x), "key", "") in ctx.scope.definitions for x in kin)
    what = "a distribution function" if letter.text == "F" else "a moment generating function"
    if not (is_among or is_defined or ctx.choose(f"{letter.text} is {what}")):
        return None
    pairs = [(ctx.read(x), ctx.read(value)) for x, value in zip(named, call.events, strict=True)]
    if not all(term.is_scalar for pair in pairs for term in pair):
        return None
    ctx.measures.add(None)
    if letter.text == "M":
        return t.Expect(t.call("exp", t.add(*(t.mul(value, x) for x, value in pairs))))
    bounds = tuple(t.Relation("<=", *pair) for pair in pairs)
    return t.Expect(t.Cases(((t.ONE, t.And(bounds) if bounds[1:] else bounds[0]),), t.ZERO))


def _beta(ctx: Context, call: Written) -> Term | None:
    nodes = [node for top in around(ctx) for node in walk(top)]
    has_gamma = any(is_letter(node, r"\Gamma") for node in nodes)
    has_kernel = any(
        isinstance(node, Script) and node.sup and to_source(node.base).replace(" ", "")[:3] == "(1-"
        for node in nodes
    )
    if not (has_gamma or has_kernel or ctx.choose(f"{call.letter.text} is the Beta function")):
        return None
    a, b = map(ctx.read, call.events)
    if not (a.is_scalar and b.is_scalar):
        return None
    words = f"{call.letter.text} as the Beta function"
    ctx.taken += [words] * (words not in ctx.taken)
    return beta(a, b)


def _standard(ctx: Context, point: Syntax) -> Term | None:
    nodes = [
        node for top in (*around(ctx), *(f.chain for f in ctx.scope.facts)) for node in walk(top)
    ]
    is_gaussian = any(isinstance(node, Letter) and node.text in ("N", r"\pi") for node in nodes)
    is_likely = is_gaussian and (
        probabilities_around(ctx) or any(is_mark(n, r"\int") for n in nodes)
    )
    if not (is_likely or ctx.choose("Φ is the standard normal distribution function")):
        return None
    if not (x := ctx.read(point)).is_scalar:
        return None
    words = "Φ as the standard normal distribution function"
    ctx.taken += [words] * (words not in ctx.taken)
    return t.call("normal_cdf", x)
