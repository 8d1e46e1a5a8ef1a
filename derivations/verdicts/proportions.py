"""∝ and + const: the two sides are compared at two values of what varies."""

from collections.abc import Callable, Iterable, Sequence, Set
from dataclasses import replace
from typing import TypeVar

from derivations import terms as t
from derivations.terms import Node, Prop, Symbol, Term, Var, to_text
from derivations.terms.chance import (
    Over,
    Prob,
    Proviso,
    found_in,
    has_any,
    plain_name,
    replaced,
    rewritten,
)
from derivations.terms.optima import Constant, Optimum, Proportional
from derivations.verdicts.chance.gaussians import factors
from derivations.verdicts.reductions import (
    Decide,
    Facts,
    assuming,
    is_positive,
    is_proved,
    is_refuted,
    only_if,
    with_sizes,
)
from derivations.verdicts.result import Result, Verdict

N = TypeVar("N", bound=Node)
MAX_GUESSES = 6


class Copy:
    """Other values of some symbols, at which the facts hold too."""

    def __init__(self, symbols: Iterable[Symbol], *around: Node) -> None:
        self.names: dict[Symbol, str] = {}
        for symbol in sorted(symbols, key=str):
            taken = map(Var, self.names.values())
            self.names[symbol] = t.fresh(Var(symbol.name + "'"), *around, *taken).name

    def __call__(self, node: N) -> N:
        def renamed(part: Node) -> Node:
            if isinstance(part, Var) and part.indices and part.symbol in self.names:
                return replace(part, name=self.names[part.symbol])
            return part

        plain = {
            Var(s.name, s.shape): Var(n, s.shape) for s, n in self.names.items() if not s.arity
        }
        return t.substitute(rewritten(node, renamed), plain)

    def facts(self, facts: Facts) -> Facts:
        return tuple(dict.fromkeys([*facts, *map(self, facts)]))


def by_two_points(statement: Prop, facts: Facts, decide: Decide) -> Result | None:
    constants = found_in(Constant, statement)
    if has_any(Proportional | Constant, *facts):
        result = decide(
            statement, tuple(f for f in facts if not has_any(Proportional | Constant, f))
        )
        reason = "a premise that holds only up to a constant is not used"
        return Result(Verdict.UNCHECKED, reason) if result.verdict.is_alarm else result
    if isinstance(statement, Proportional):
        left, right = (_named(side, k) for k, side in enumerate(statement.children[:2]))
        return _varied(_proportional, left, right, statement.varying, facts, decide)
    if not constants and not found_in(Proportional, statement):
        return None
    if constants and isinstance(statement, t.Relation) and statement.sign == "=":
        left, right = statement.left, statement.right
        if all(isinstance(side, Optimum) and side.is_place for side in (left, right)):
            return decide(t.equation(_named(left, 0), _named(right, 1)), facts)
        if _is_added(left) and _is_added(right):
            left, right = (replaced(side, constants[0], t.ZERO) for side in (left, right))
            return _varied(_shifted, left, right, constants[0].varying, facts, decide)
    raise t.Unsupported("∝ and an open constant are understood only as a whole step")


def _named(side: Node, number: int) -> Term:
    assert isinstance(side, Term)
    name = t.fresh(Var(rf"\mathrm{{const}}_{number + 1}"), side)
    return rewritten(side, lambda part: name if isinstance(part, Constant) else part)


def _is_added(term: Node) -> bool:
    if isinstance(term, Constant) or not found_in(Constant, term):
        return True
    return isinstance(term, (t.Add, t.Neg, t.Sum, t.Expect)) and all(map(_is_added, term.children))


Test = Callable[[Term, Term, Set[Symbol], Facts, Decide], Result]


def _varied(
    test: Test, left: Term, right: Term, said: Sequence[Var], facts: Facts, decide: Decide
) -> Result:
    """Where nothing is said to vary, all that both sides have does, or else any one symbol."""
    if not all(isinstance(var, Var) for var in said):
        raise t.Unsupported("what varies has a formula of its own")
    for member in (var for var in said if var.indices):  # x_{t−1} varies, and x_t does not.
        own = Var(t.to_latex(member), member.shape)
        if any(binder.index.symbol in t.free(member) for binder in found_in(t.Binder, left, right)):
            continue
        left, right = (replaced(side, member, own) for side in (left, right))
        said = [own if var == member else var for var in said]
    sizes, facts = t.size_symbols(left, right), with_sizes(t.equation(left, right), facts)
    symbols = {s for s in t.free(left, right) - sizes if not s.is_function}
    names = {plain_name(var.name) for var in said}
    exact = {s for s in symbols if s.name in {var.name for var in said}}
    if varying := exact or {s for s in symbols if plain_name(s.name) in names}:
        result = test(left, right, varying, facts, decide)
        shown = ", ".join(sorted(to_text(Var(s.name)) for s in varying))
        return assuming(result, [Proviso(f"only {shown} varies")])
    shared = symbols & t.free(left) & t.free(right) - t.integer_symbols(left, right)
    if not shared:
        raise t.Unsupported("what varies is not stated")
    result = test(left, right, shared, facts, decide)
    if is_proved(result):
        return result
    for symbol in sorted(shared, key=str)[:MAX_GUESSES] if len(shared) > 1 else ():
        found = test(left, right, {symbol}, facts, decide)
        if not is_refuted(found):
            return only_if(found, f"only {to_text(Var(symbol.name))} varies")
    if said or len(shared) > MAX_GUESSES or has_any(Over, left, right):
        raise t.Unsupported("what varies is not stated")
    return result


def _shifted(left: Term, right: Term, varying: Set[Symbol], facts: Facts, decide: Decide) -> Result:
    other = Copy(varying, left, right, *facts)
    left, right = (varying_summands(side, varying) for side in (left, right))
    changes = t.equation(t.sub(other(left), left), t.sub(other(right), right))
    return _explained(decide(changes, other.facts(facts)), "the two sides change by other amounts")


def varying_summands(term: Term, varying: Set[Symbol]) -> Term:
    parts = term.terms if isinstance(term, t.Add) else (term,)
    kept = [part for part in parts if varying & t.free(part)]
    return t.add(*kept) if kept else t.zeros(term.shape)


def _proportional(
    left: Term, right: Term, varying: Set[Symbol], facts: Facts, decide: Decide
) -> Result:
    if left.shape[1] != 1:
        raise t.Unsupported("a proportion of matrices is not understood")
    other = Copy(varying, left, right, *facts)
    top, bottom = (_varying_factors(side, varying) for side in (left, right))
    if left.is_scalar:
        cross = t.equation(t.mul(other(top), bottom), t.mul(top, other(bottom)))
    else:
        cross = t.equation(
            *(t.mul(a, t.Transpose(other(b))) for a, b in ((top, bottom), (bottom, top)))
        )
    result = decide(cross, other.facts(facts))
    if result.verdict in (Verdict.PROVED, Verdict.CONDITIONAL):
        return _with_sign(result, left, right, facts, decide)
    if not (is_refuted(result) and left.is_scalar):
        return result
    shifted = _shifted(left, right, varying, facts, decide)
    if not is_refuted(shifted):
        is_log = isinstance(left, t.Apply) and left.name == "log"
        return shifted if is_log else only_if(shifted, "∝ allows an added constant")
    third = Copy(varying, left, right, other(left), other(right), *facts)
    (a, b), (c, d) = ([t.sub(at(side), side) for side in (left, right)] for at in (other, third))
    both = third.facts(facts) + other.facts(facts)
    affine = decide(t.equation(t.mul(a, d), t.mul(b, c)), both)
    if is_proved(affine) and is_positive(t.Neg(t.mul(a, b)), both, decide, ">="):
        affine = result
    if not is_refuted(affine):
        return only_if(affine, "∝ allows an added constant")
    return _explained(result, "the two sides change by other factors")


def _varying_factors(term: Term, varying: Set[Symbol]) -> Term:
    return t.mul(*(part for part in factors(term) if varying & t.free(part) or not part.is_scalar))


def _with_sign(result: Result, left: Term, right: Term, facts: Facts, decide: Decide) -> Result:
    parts = (*factors(left), *factors(right))
    if all(isinstance(part, Prob) for part in parts):
        return result
    product = t.mul(left if left.is_scalar else t.Transpose(left), right)
    if is_positive(t.Neg(product), facts, decide, ">="):
        return Result(
            Verdict.UNCHECKED, "the sides are proportional, but the factor is not positive"
        )
    if is_positive(product, facts, decide, ">="):
        return result
    return assuming(result, [Proviso("the factor is positive")])


def _explained(result: Result, why: str) -> Result:
    return replace(result, message=f"{result.message}: {why}") if is_refuted(result) else result
