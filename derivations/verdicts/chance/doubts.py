"""Why a table that fails a claim may show our ignorance, and not a slip."""

from collections.abc import Sequence
from itertools import permutations

from derivations import terms as t
from derivations.terms import Node, Prop, Var, to_text
from derivations.terms.chance import (
    TRAJECTORY,
    Follows,
    Over,
    Prob,
    Variable,
    found_in,
    has_any,
    rewritten,
    variable_of,
)
from derivations.terms.optima import Proportional
from derivations.verdicts.chance.survey import Summation, variable
from derivations.verdicts.chance.tables import Translation, bound_to

_POINT = "#"


def doubt(translation: Translation) -> str | None:
    statement = translation.nodes[0]
    for family in filter(None, translation.families.values()):
        if not family.is_exact:
            return "the independences that are stated fit no factorisation"
    for symbol in t.free(statement):
        if symbol.name in translation.families and symbol.arity:
            return f"how the {symbol.name}ᵢ belong to the law {symbol.name} is not stated"
    for prob in found_in(Prob, statement):
        others = [p for p in found_in(Prob, statement) if p.family == prob.family]
        letters = {o.variable.letter for o in prob.left}
        others = [p for p in others if any(o.variable.letter in letters for o in p.outcomes)]
        if any(not o.variable.label for o in prob.right) and not all(
            any(not o.variable.label for o in other.right) for other in others
        ):
            return f"the condition of {to_text(prob)} is not understood"
    if hot := _one_hot(statement):
        return f"whether just one of the {to_text(hot)} is 1 is not stated"
    sums = [node for node in t.walk(statement) if isinstance(node, Summation)]
    summed = {variable(node).letter for node in sums}
    for o in (o for prob in found_in(Prob, statement) if prob.is_mass for o in prob.left):
        if o.variable.letter in summed and isinstance(o.value, t.Add):
            return f"whether {to_text(o.value)} is a value of {to_text(o.variable)} is not stated"
    for node in sums:
        if reason := _of_one(node, translation):
            return reason
    regions = {(variable(n).letter, translation.space_of(n).name) for n in sums}
    explicit = {translation.space_of(n).name for n in sums if isinstance(n, t.Integral)}
    if len(regions) > len(dict(regions)) or (len(explicit) > 1 and not translation.probs):
        return "how the regions of these sums are related is not understood"
    if isinstance(statement, t.Relation):
        left, right = (_summed(side) for side in (statement.left, statement.right))
        if left - right and right - left and not _are_joint(left ^ right, translation.probs):
            return "a change of variables is not understood"
    return None


def _one_hot(statement: Node) -> Variable | None:
    """The t_c of a sum over the events t_c = 1 that only one side has."""
    sides = [
        [
            o.variable
            for run in found_in(t.Sum, side)
            for prob in found_in(Prob, run.body)
            for o in prob.left
            if run.index in o.variable.indices and o.value == t.ONE
        ]
        for side in statement.children
    ]
    return None if all(sides) else next((v for side in sides for v in side), None)


def _are_joint(letters: set[str], probs: list[Prob]) -> bool:
    """Whether one family ties all the variables together, as it does not a z and its noise ε."""
    for family in {prob.family for prob in probs}:
        groups = [{o.variable.letter for o in p.outcomes} for p in probs if p.family == family]
        reached = {min(letters)}
        while more := set().union(*(group for group in groups if group & reached)) - reached:
            reached |= more
        if letters <= reached:
            return True
    return False


def _summed(side: Node) -> set[str]:
    return {variable(node).letter for node in t.walk(side) if isinstance(node, Summation)}


def _of_one(node: Summation, translation: Translation) -> str | None:
    """A table says nothing of ∫ x dx, of parts, or of substitutions."""
    x = Var(_POINT, node.index.shape, (t.ONE,))
    space, body = translation.space_of(node), bound_to(node, x)
    if variable(node).letter == TRAJECTORY:
        return None
    if space.values or space.run or (isinstance(node, Over) and node.kind == "sum"):
        return None
    if not _is_unknown(body, x.symbol):
        return "no closed form was found for an integral"
    inner = [n for n in t.walk(body) if x.symbol in t.free(n)]
    has_slope = any(isinstance(n, t.At) and x.symbol in t.free(*n.bindings) for n in inner)
    if has_slope and _may_be_by_parts(translation.nodes[0]):
        return "integrating by parts once does not settle it"
    is_weighed = any(isinstance(n, Prob) and x in [o.value for o in n.left] for n in inner)
    args = [arg for n in inner if isinstance(n, t.Call) for arg in n.args]
    if not is_weighed and any(arg != x and x.symbol in t.free(arg) for arg in args):
        return "a change of variables is not understood"
    varied = [t.root(d.wrt) for d in found_in(t.Derivative, translation.nodes[0])]
    varied += [limit.index for limit in found_in(t.Limit, translation.nodes[0])]
    if isinstance(node, t.Integral) and t.free(node.lower, node.upper) & t.free(*varied):
        return "the derivative of an integral by its limit is not understood"
    return None


def _may_be_by_parts(statement: Node) -> bool:
    """Whether the sides differentiate other things, or a function stands outside the integrals."""
    slopes = {frozenset(found_in(t.Derivative, side)) for side in statement.children}
    outer = rewritten(statement, lambda n: t.zeros(n.shape) if isinstance(n, Summation) else n)
    return len(slopes) > 1 or has_any(t.Call, outer)


def _is_unknown(term: Node, x: t.Symbol) -> bool:
    """Whether each summand has a factor that is an unknown function of x."""
    match term:
        case t.Call() | Prob():
            return x in t.free(term)
        case t.At(body) if has_any(t.Call, body):
            return x in t.free(term)
        case t.Add(parts):
            return all(_is_unknown(part, x) for part in parts)
    return any(_is_unknown(child, x) for child in term.children)


def unstated_law(statement: Prop, facts: Sequence[Prop] = ()) -> str | None:
    """Whether one side puts a formula for a probability, which a text may have stated in words.

    That is so if some variable has a probability on one side only, the other is not 0 or 1, and no
    fact gives that probability.
    """
    if not isinstance(statement, (t.Relation, Proportional)):
        return None
    heads = [fact.left for fact in found_in(t.Relation, *facts) if isinstance(fact.left, Prob)]
    stated = {(head.family, o.variable.letter) for head in heads for o in head.left}
    stated |= {("p", variable_of(fact.term).letter) for fact in found_in(Follows, *facts)}
    for side, other in permutations([statement.left, statement.right]):
        known = {(p.family, o.variable.letter) for p in found_in(Prob, other) for o in p.outcomes}
        known |= stated
        for prob in found_in(Prob, side):
            is_lost = any((prob.family, o.variable.letter) not in known for o in prob.left)
            if is_lost and other not in (t.ZERO, t.ONE):
                return f"what {to_text(prob)} is, is not stated in a formula"
        for call in found_in(
            t.Call, *(node for node in t.walk(side) if isinstance(node, Summation))
        ):
            if call.symbol not in t.free(other) and other != t.ZERO:
                return f"what {to_text(call)} is, is not stated in a formula"
    return None
