"""Which givens constrain the unknowns, and which only say where the loss lives.

An equation or a bound that can be reached is a constraint. A strict inequality, or a quality such
as definiteness, marks out an open domain, in which the optimum is a stationary point as ever.
"""

from collections.abc import Iterator
from dataclasses import replace

from derivations import terms as t
from derivations.steps.calculus.likelihoods import expand_logarithms
from derivations.steps.model import orderings
from derivations.steps.sections.problem import Problem, for_all, symbols
from derivations.steps.sections.ranges import Ranges
from derivations.terms import Prop, Term, Var
from derivations.verdicts.conditions import conjuncts


def with_constraints(problem: Problem) -> Problem:
    """The problem with its givens sorted, and with the bounds that its logarithms set."""
    problem = _with_equations(problem)
    facts: list[Prop] = []
    constraints: list[Prop] = []
    for fact in separate(problem.facts):
        if problem.rules.varying & t.free(fact):
            problem, fact = _without_range(problem, fact)
        (constraints if _constrains(fact, problem) else facts).append(fact)
    problem = replace(problem, facts=tuple(facts), constraints=tuple(constraints))
    problem = replace(problem, facts=(*facts, *dict.fromkeys(_domain(problem))))
    # θ ≥ 0 adds nothing to a loss that takes the logarithm of θ.
    implied = [c for c in constraints if bare(c).sign != "=" and problem.proves(bare(c))]
    return replace(problem, constraints=tuple(c for c in constraints if c not in implied))


def separate(facts: tuple[Prop, ...]) -> Iterator[Prop]:
    """The facts without their "and", each under its own "for all"."""
    for fact in facts:
        match fact:
            case t.And(parts):
                yield from separate(parts)
            case t.ForAll(index, body):
                for part in separate((body,)):
                    yield t.ForAll(index, part) if index.symbol in t.free(part) else part
            case t.Relation("=", t.Add((left, t.Neg(Var() | t.Part() as right))), zero) if (
                zero == t.zeros(zero.shape)
            ):
                yield t.equation(left, right) if t.free(left) else t.equation(right, left)
            case _:
                yield fact


def bare(constraint: Prop) -> t.Relation:
    """A constraint without its "for all"."""
    while isinstance(constraint, t.ForAll):
        constraint = constraint.body
    assert isinstance(constraint, t.Relation)
    return constraint


def _with_equations(problem: Problem) -> Problem:
    """A definition of an unknown is an equation. So is b = Ax, if nothing uses that b."""
    unknowns = symbols(problem.unknowns)
    others = [known for known in problem.definitions if known.head.symbol not in unknowns]
    own = [known for known in problem.definitions if known not in others]
    used = t.used_definitions([problem.loss, *problem.facts, *own], others)
    varying = replace(problem, definitions=tuple(others)).rules
    loose = [
        d for d in others if d not in used and isinstance(d.head, Var) and varying.varies(d.body)
    ]
    equations = [for_all(t.equation(d.head, d.body), d.head) for d in (*own, *loose)]
    used = t.used_definitions(
        [problem.loss, *problem.facts, *equations], [d for d in others if d not in loose]
    )
    return replace(problem, facts=(*problem.facts, *equations), definitions=tuple(used))


def _without_range(problem: Problem, fact: Prop) -> tuple[Problem, Prop]:
    """A range n = 1, …, N only names the number of samples, if no sum or shape gives another."""
    match fact:
        case t.ForAll(index, t.Implies(guard, body)):
            ends = set(orderings((guard,)))
            others = [g for g in conjuncts([guard]) if g != t.Is(index, "integer")]
            counts = [count for small, count in ends if small == index and isinstance(count, Var)]
            known = Ranges((problem.loss,), problem.definitions).of(index, body)
            is_whole = len(others) == 2 and (t.ONE, index) in ends and len(counts) == 1
            if is_whole and (not known or (known.lower, known.upper) == (t.ONE, counts[0])):
                members = [v for v in t.walk(body) if isinstance(v, Var) and index in v.indices]
                spans = tuple(t.Sum(index, t.ONE, counts[0], member) for member in members)
                return replace(problem, spans=(*problem.spans, *spans)), t.ForAll(index, body)
    return problem, fact


def _constrains(fact: Prop, problem: Problem) -> bool:
    match fact:
        case _ if not problem.rules.varying & t.free(fact):
            return False
        case t.ForAll(_, body):
            return _constrains(body, problem)
        case t.Relation("=", left, right) if (
            t.Transpose(left) == right or t.Transpose(right) == left
        ):
            return False
        case t.Relation(sign):
            return sign in ("=", "<=", ">=")
        case t.Is(_, quality) if quality != "integer":
            return False
    raise t.Unsupported(
        f"{t.to_text(fact)} constrains an unknown in a way that no gradient can follow: state "
        "equations and inequalities only"
    )


def _definite(loss: Term, problem: Problem) -> Iterator[Prop]:
    """A matrix under log det is a covariance, if it is sought or its inverse is there too."""
    nodes = list(t.walk(loss))
    for node in nodes:
        match node:
            case t.Apply("log", (t.Det(Var() as matrix),)) if (
                not matrix.is_scalar
                and (t.Inverse(matrix) in nodes or problem.rules.varies(matrix))
                and matrix.symbol not in t.free(*(f for f in problem.facts if isinstance(f, t.Is)))
            ):
                yield for_all(t.Is(matrix, "positive definite"), matrix)


def _domain(problem: Problem) -> Iterator[Prop]:
    """The bounds that logarithms put on a scalar unknown, unless the givens bound it."""
    bounded = t.free(*(side for pair in orderings(problem.facts) for side in pair))
    loss = problem.rules.unfolded(expand_logarithms(problem.loss, problem.rules))
    yield from _definite(loss, problem)
    for unknown in problem.unknowns:
        lower, upper = [], []
        for node in t.walk(loss) if unknown.is_scalar and unknown.symbol not in bounded else ():
            match node:
                case t.Apply("log", (arg,)) if unknown.symbol in t.free(arg) and arg.is_scalar:
                    own = next(
                        v for v in t.walk(arg) if isinstance(v, Var) and v.symbol == unknown.symbol
                    )
                    match problem.algebra.monomials(arg) if t.free(arg) == t.free(own) else []:
                        case [single] if single.number > 0 and dict(single.powers).get(own) == 1:
                            lower = [t.Relation("<", t.ZERO, unknown)]
                        case [one, two] if one.term == t.ONE and two.term == t.Neg(own):
                            upper = [t.Relation("<", unknown, t.ONE)]
        bounds = (*lower, *upper) if upper or not lower else [t.Relation(">", unknown, t.ZERO)]
        for bound in bounds:
            yield for_all(bound, unknown)
