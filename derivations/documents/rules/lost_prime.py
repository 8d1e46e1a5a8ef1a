r"""A sum over a primed letter, with that letter unprimed as a factor that comes from nowhere.

The sum would be a multiple of a symbol that the rest of the chain lacks.

    E[g'] = \sum_{g'} g \, p(g')        should be        \sum_{g'} g' \, p(g')
"""

from collections.abc import Iterator

from derivations.documents.rules.expressions import Expression
from derivations.documents.rules.misfit import Slip
from derivations.latex import syntax as s


def check(expression: Expression) -> Iterator[Slip]:
    for binder in expression.binders if expression.before else ():
        match binder.index:
            case s.Script(base=s.Letter() as letter, sub=None, sup=None, primes=1) as index:
                twins = _unprimed(expression, letter)
                is_factor = len(twins) == 1 and any(twins[0] is f for f in binder.body)
                if is_factor and not any(_unprimed(other, letter) for other in expression.others):
                    primed, plain = expression.quote(index), expression.quote(twins[0])
                    message = (
                        f"the {binder.noun} runs over {primed}, and only this side has {plain}"
                    )
                    yield Slip(twins[0].span, message, expression.mended(twins[0], primed))


def _unprimed(expression: Expression, letter: s.Letter) -> list[s.Syntax]:
    scripts = (node for node in expression.nodes if isinstance(node, s.Script))
    primed = {id(script.base) for script in scripts if script.primes}
    same = (node for node in expression.nodes if isinstance(node, s.Letter) and node == letter)
    return [node for node in same if id(node) not in primed]
