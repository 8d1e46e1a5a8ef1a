"""A call of what the text defines on functions, as H(p) = −Σ p(x) log p(x) is."""

from dataclasses import replace

from derivations.latex.parsing.lettering import base_of, rebased
from derivations.latex.patterns import factors_of, items_of
from derivations.latex.reading.context import Context
from derivations.latex.symbols.chance import calls_in
from derivations.latex.symbols.priors import Usually
from derivations.latex.symbols.usage import stem
from derivations.latex.symbols.uses import function_name
from derivations.latex.syntax import (
    Bracket,
    Letter,
    Product,
    Script,
    Signed,
    Syntax,
    Terms,
    mapped,
    walk,
)
from derivations.terms import Term, Unsupported

_FUNCTIONS = {*Usually.DENSITY.letters, *Usually.FUNCTION.letters, "y", "u", r"\pi", r"\rho"}


def read_functional(ctx: Context, head: Syntax, inside: Syntax) -> Term | None:
    """The body of the definition, with the arguments in the places of its parameters."""
    use = ctx.mention(head)
    if use is None or use.indices or use.primes or use.power is not None:
        return None
    naming = ctx.scope.definitions.get(function_name(use, inside, ctx.scope))
    if naming is None or not naming.parameters or len(naming.parameters) != len(items_of(inside)):
        return None
    calls = [call for call in calls_in(naming.body) if call.head in naming.parameters]
    points = {item for call in calls for item in call.events + call.conditions}
    if {call.head for call in calls} != set(naming.parameters):
        return None
    if not all(call.letter.text in _FUNCTIONS for call in calls):
        return None
    if not all(isinstance(base_of(point), Letter) for point in points):
        return None
    if not points.isdisjoint((*walk(inside), *naming.parameters)):
        return None
    arguments = dict(zip(naming.parameters, items_of(inside), strict=True))

    def put_in(node: Syntax) -> Syntax:
        if node in arguments:
            return arguments[node]
        if not isinstance(node, Product):
            return mapped(node, put_in)
        factors, rest = [], list(node.factors)
        while rest:
            factor = rest.pop(0)
            if factor in arguments and rest and isinstance(base_of(rest[0]), Bracket):
                factors += _at(ctx, arguments[factor], factor, rest.pop(0))
            else:
                factors.append(put_in(factor))
        return Product(node.span, tuple(factors))

    ctx.used.setdefault(naming.key, use)
    return ctx.read(put_in(naming.body))


def _at(ctx: Context, function: Syntax, parameter: Syntax, point: Syntax) -> list[Syntax]:
    """q at (x) is q(x), and p + hη is (p(x) + hη(x))."""
    if isinstance(function, Letter | Script) and isinstance(base_of(function), Letter):
        return [function, point]

    def term_at(term: Syntax) -> Syntax:
        if isinstance(term, Signed):
            return replace(term, body=term_at(term.body))
        *numbers, last = factors_of(term)
        if not is_function(last) or any(map(is_function, numbers)):
            raise Unsupported("this argument of a functional is not understood")
        return Product(term.span, (*numbers, last, base_of(point)))

    def is_function(node: Syntax) -> bool:
        letter = base_of(node)
        return node == parameter or (isinstance(letter, Letter) and stem(letter) in called)

    called = {stem(call.letter) for top in ctx.statement for call in calls_in(top)}
    terms = tuple(map(term_at, function.terms if isinstance(function, Terms) else (function,)))
    whole = Bracket(point.span, "(", Terms(point.span, terms) if terms[1:] else terms[0])
    return [rebased(point, whole)]
