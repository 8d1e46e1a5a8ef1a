"""An optimum as a problem, and the changes of its objective that leave the best point alone."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import islice, product

from derivations import terms as t
from derivations.terms import Node, Prop, Term, Var, call
from derivations.terms.chance import Over, Prob, Proviso, found_in, has_any
from derivations.terms.densities import Density
from derivations.terms.optima import INDICES, Optimum
from derivations.verdicts.chance.gaussians import factors
from derivations.verdicts.chance.simplifying import is_product
from derivations.verdicts.proportions import Copy, varying_summands
from derivations.verdicts.reductions import (
    Decide,
    Facts,
    assuming,
    is_positive,
    is_proved,
    is_refuted,
    only_if,
)
from derivations.verdicts.result import Result, Verdict

MAX_SCALES = 3
OPEN = Result(Verdict.UNCHECKED, "no proof or counterexample was found for this optimum")
_REVERSED = "this step does not follow: of two points, each objective prefers another"


@dataclass(frozen=True)
class Problem:
    """Make `sign` times the `objective` least, over the `unknowns` that meet the `constraints`.

    `ranges` are what the facts say of the unknowns alone. No other fact speaks of them.
    """

    unknowns: tuple[Var, ...]
    objective: Term
    sign: int
    regions: tuple[str, ...]
    constraints: Facts = ()
    ranges: Facts = ()

    @property
    def symbols(self) -> frozenset[t.Symbol]:
        return t.free(*self.unknowns)

    @property
    def cost(self) -> Term:
        return self.objective if self.sign > 0 else t.Neg(self.objective)

    @property
    def is_free(self) -> bool:
        return not (self.constraints or self.ranges or any(self.regions))

    @property
    def is_generic(self) -> bool:
        """Whether the objective can be made anything at all away from some points."""
        unknown = (node for node in t.walk(self.objective) if isinstance(node, (t.Call, Prob)))
        return INDICES in self.regions or any(self.symbols & t.free(node) for node in unknown)

    def at(self, values: tuple[Term, ...], node: Node) -> Term:
        return t.substitute(node, dict(zip(self.unknowns, values, strict=True)))  # type: ignore[return-value]

    def feasible(self, values: tuple[Term, ...]) -> Facts:
        pairs = dict(zip(self.unknowns, values, strict=True))
        return tuple(t.substitute(fact, pairs) for fact in self.constraints + self.ranges)

    def over(self, unknowns: tuple[Var, ...]) -> "Problem":
        both = self.feasible(unknowns)
        cut = len(self.constraints)
        objective = self.at(unknowns, self.objective)
        return Problem(unknowns, objective, self.sign, self.regions, both[:cut], both[cut:])

    def has_domain_of(self, other: "Problem") -> bool:
        if [x.shape for x in self.unknowns] != [x.shape for x in other.unknowns]:
            return False
        feasible = self.feasible(other.unknowns), other.constraints + other.ranges
        return self.regions == other.regions and set(feasible[0]) == set(feasible[1])


def problem(node: Optimum, facts: Facts, *around: Node) -> Problem:
    """An unknown is renamed if its letter is also free in the claim."""
    nested = [node]
    while isinstance(inner := nested[-1].body, Optimum) and inner.sense == node.sense:
        if inner.is_place != node.is_place:
            break
        nested.append(inner)
    body, constraints = nested[-1].body, ()
    if isinstance(body, t.Cases) and len(body.branches) == 1 and not body.otherwise:
        ((body, condition),) = body.branches
        constraints = condition.parts if isinstance(condition, t.And) else (condition,)  # type: ignore[assignment]
    unknowns = tuple(each.index for each in nested)
    ranges = tuple(fact for fact in facts if _is_range(fact, t.free(*unknowns)))
    sign, regions = (1 if node.sense == "min" else -1), tuple(each.region for each in nested)
    found = Problem(unknowns, body, sign, regions, constraints, ranges)
    if node.is_place and found.symbols.isdisjoint(t.free(nested[-1].body)):
        raise t.Unsupported(f"how the objective depends on {t.to_text(node.index)} is not stated")
    taken = t.free(*around, *(fact for fact in facts if fact not in ranges))
    return found.over(
        tuple(t.fresh(x, node, *around, *facts) if x.symbol in taken else x for x in unknowns)
    )


def _is_range(fact: Prop, symbols: frozenset[t.Symbol]) -> bool:
    is_equation = any(relation.sign == "=" for relation in found_in(t.Relation, fact))
    is_random = any(said.property == "random" for said in found_in(t.Is, fact))
    is_plain = isinstance(fact, (t.Relation, t.Is, t.Member, t.And, t.ForAll))
    own = bool(t.free(fact)) and t.free(fact) <= symbols
    return own and is_plain and not is_equation and not is_random


def is_smooth(task: Problem) -> bool:
    return not any(
        isinstance(node, (t.Cases, t.Norm, Optimum))
        or (isinstance(node, t.Apply) and not t.FUNCTIONS[node.name].is_analytic)
        for node in t.walk(task.objective)
        if task.symbols & t.free(node)
    )


def partial_arguments(task: Problem) -> Iterator[Term]:
    """The varying arguments of whatever does not exist everywhere."""
    for node in t.walk(task.objective):
        match node:
            case t.Apply(name, args) if t.FUNCTIONS[name].domain:
                found = args
            case t.Div(_, arg) | t.Inverse(arg):
                found = (arg,)
            case t.Pow(arg, exponent) if not (
                isinstance(exponent, t.Num) and exponent.value in range(99)
            ):
                found = (arg,)
            case t.Defined() if not isinstance(node, (Prob, Over, Optimum)):
                found = tuple(found_in(Term, *node.domain()))
            case _:
                continue
        yield from (a for a in found if task.symbols & t.free(a) and not isinstance(a, Prob))


def peeled(task: Problem, facts: Facts, decide: Decide) -> Problem:
    """The problem without the monotone functions around its objective."""

    def varies(term: Term) -> bool:
        return bool(task.symbols & t.free(term))

    def inner(objective: Term, sign: int = 1) -> Problem:
        return peeled(replace(task, objective=objective, sign=task.sign * sign), facts, decide)

    known = (*facts, *task.feasible(task.unknowns))
    match task.objective:
        case t.Neg(arg):
            return inner(arg, -1)
        case t.Add(parts) if sum(map(varies, parts)) == 1:
            return inner(next(filter(varies, parts)))
        case t.Apply("exp" | "sigmoid", (arg,)) | t.Pow(t.Const("e"), arg):
            return inner(arg)
        case t.Apply("log" | "sqrt", (arg,)):
            # The least value of the argument may lie where the function does not exist.
            is_safe = task.sign < 0 or task.is_generic or is_product(arg, Density)
            if is_safe or is_positive(arg, known, decide, ">="):
                return inner(arg)
        case t.Norm(_, "" | "2" | "F") | t.Apply("abs") if task.objective.is_scalar:
            return replace(task, objective=t.Pow(task.objective, t.TWO))
        case t.Mul() | t.Div():
            parts = factors(task.objective)  # type: ignore[assignment]
            fixed = [part for part in parts if not varies(part)]
            rest = t.mul(*(part for part in parts if varies(part)))
            for sign, scale in ((1, t.mul(*fixed)), (-1, t.Neg(t.mul(*fixed)))) if fixed else ():
                if is_positive(scale, known, decide):
                    return inner(rest, sign)
            match rest:
                case t.Div(t.Num(1), bottom) if not fixed:
                    # A maximum of 1/‖w‖ that is attained has no feasible 0 near it.
                    if is_positive(bottom, known, decide, ">=" if task.sign < 0 else ">"):
                        return inner(bottom, -1)
    return task


def same_place(one: Problem, other: Problem, facts: Facts, decide: Decide) -> Result | None:
    """A proof that one cost is an increasing function of the other. If it is a decreasing one, any
    two points of different cost are a counterexample."""
    other = other.over(one.unknowns)
    calls = {node.name for node in found_in(t.Apply, one.objective, other.objective)}
    has_logarithm = not calls.isdisjoint(("log", "exp")) or has_any(
        Density, one.objective, other.objective
    )
    forms = [
        list(_forms(peeled(task, facts, decide), has_logarithm, facts, decide))
        for task in (one, other)
    ]
    known = (*facts, *one.feasible(one.unknowns))
    moved = Copy(one.symbols, one.objective, other.objective, *facts)

    def change(cost: Term) -> Term:
        cost = varying_summands(cost, one.symbols)
        return t.sub(moved(cost), cost)

    weak = None
    for (f, f_needs), (g, g_needs) in product(*forms):
        scales = (islice(dict.fromkeys(_scales(cost, one.symbols)), MAX_SCALES) for cost in (f, g))
        for a, b in dict.fromkeys([(t.ONE, t.ONE), *product(*scales)]):
            result = decide(
                t.equation(t.mul(b, change(f)), t.mul(a, change(g))), moved.facts(known)
            )
            if result.verdict not in (Verdict.PROVED, Verdict.CONDITIONAL):
                continue
            result = assuming(result, f_needs + g_needs)
            if result.proof:
                result = replace(result, proof=replace(result.proof, context=None))
            ratio = t.Div(a, b)
            if a == b or is_positive(ratio, known, decide):
                if is_proved(result):
                    return result
                weak = weak or result
            elif not is_positive(t.Neg(ratio), known, decide, ">="):
                weak = weak or only_if(result, f"{t.to_text(a if b == t.ONE else ratio)} > 0")
            elif is_proved(result):
                apart = decide(t.equation(moved(one.objective), one.objective), moved.facts(known))
                if is_refuted(apart):
                    return replace(apart, message=_REVERSED)
    return weak


def _forms(
    task: Problem, has_logarithm: bool, facts: Facts, decide: Decide
) -> Iterator[tuple[Term, Facts]]:
    """The cost, and that by the logarithm or the square of the objective."""
    yield task.cost, ()
    objective, known = task.objective, (*facts, *task.feasible(task.unknowns))
    is_sure = is_product(objective) or is_product(objective, Density)
    if is_sure or (has_logarithm and isinstance(objective, (t.Product, t.Mul, t.Div))):
        proviso = Proviso("the optimum is taken where @ is positive", about=(objective,))
        yield replace(task, objective=call("log", objective)).cost, (proviso,) * (not is_sure)
    match objective:
        case t.Pow(base, t.Num(power)) if power > 0 and is_positive(base, known, decide, ">="):
            yield replace(task, objective=base).cost, ()


def _scales(term: Term, symbols: frozenset[t.Symbol]) -> Iterator[Term]:
    """Guesses at the constant factor of each summand that varies."""
    if not symbols & t.free(term):
        return
    match term:
        case t.Add(parts):
            yield from (scale for part in parts for scale in _scales(part, symbols))
        case t.Sum(index, _, _, body) | Over(index, _, _, body):
            for scale in _scales(body, symbols):
                yield _product([s for s in factors(scale) if index.symbol not in t.free(s)])
        case t.Expect(arg) | t.Apply("log", (t.Apply("exp", (arg,)) | t.Pow(t.Const("e"), arg),)):
            yield from _scales(arg, symbols)
        case t.Apply("log", (t.Product() as whole,)):
            total = t.Sum(whole.index, whole.lower, whole.upper, call("log", whole.body))
            yield from _scales(total, symbols)
        case t.Apply("log", (Density("normal", x, (_, spread)),)) if not x.is_scalar:
            scalars = (part for part in factors(spread) if part.is_scalar)
            yield _product([t.Div(t.ONE, part) for part in (t.num(-2), *scalars)])
        case t.Apply("log", (Density() as density,)):
            yield from _scales(call("log", density.expansion()), symbols)
        case t.Apply("log", (arg,)) if len(factors(arg)) > 1:
            yield from _scales(t.add(*(call("log", part) for part in factors(arg))), symbols)
        case t.Mul() | t.Div() | t.Neg():
            fixed = [part for part in factors(term) if not symbols & t.free(part)]
            rest = [part for part in factors(term) if part not in fixed]
            is_one = len(rest) == 1 and rest[0] != term
            for scale in _scales(rest[0], symbols) if is_one else [t.ONE]:
                yield _product([*fixed, scale])
        case _:
            yield t.ONE


def _product(parts: list[Term]) -> Term:
    """With its numbers multiplied out."""
    number, others = Fraction(1), []
    for part in (factor for whole in parts for factor in factors(whole)):
        match part:
            case t.Num(value):
                number *= value
            case t.Div(t.Num(1), t.Num(value)) if value:
                number /= value
            case _:
                others.append(part)
    return t.mul(*[t.num(number)] * (number != 1), *others)
