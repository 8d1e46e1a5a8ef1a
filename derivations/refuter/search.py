"""Look for a counterexample, and for a witness: a point at which the claim says something."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from enum import Enum
from itertools import chain, combinations, islice
from math import factorial
from random import Random

from derivations import terms as t
from derivations.refuter.case import Case, cases, has_kink
from derivations.refuter.counterexample import Counterexample
from derivations.refuter.judging_points import is_equation, judge
from derivations.refuter.matrices import Matrix
from derivations.refuter.numbers import PRECISION, Singular, Undecided, Undefined, precision
from derivations.refuter.point import Point, Unfit, drawing
from derivations.refuter.sampling import LARGEST_SIZE, SIGNED, Sampler
from derivations.refuter.scope import Scope
from derivations.refuter.values import matrix
from derivations.terms import (
    Budget,
    OutOfBudget,
    Prop,
    Symbol,
    Term,
    Unsupported,
    free,
    to_text,
    walk,
)

MAX_POINT_COST = 15_000
_UNMET = "no point was found that satisfies the hypotheses"


class Effort(Enum):
    """How many witnesses in general position are enough, how many points may be tried for them,
    and after how much work no further point is begun, with a witness and without one."""

    GLANCE = (1, 6, 0, 5_000)
    QUICK = (2, 20, 1_000, 30_000)
    THOROUGH = (4, 60, 60_000, 150_000)


@dataclass(frozen=True)
class Search:
    """`witnessed`: some point satisfies the facts and the premises, and all terms exist there.

    `degenerate` says why that is so only at equal sizes or at size 1, and `undefined` why a term
    exists nowhere. `obstacle` says why no witness was found: the work `is_spent`, say, or the
    facts are unmet at every point, so that the claim `is_vacuous`.
    """

    counterexample: Counterexample | None = None
    witnessed: bool = False
    degenerate: str | None = None
    undefined: str | None = None
    obstacle: str | None = None
    is_spent: bool = False
    is_vacuous: bool = False


@dataclass
class _Record:
    """What the points of one case have shown so far."""

    witnesses: list[dict[Symbol, int]] = field(default_factory=list)
    generic_witnesses: int = 0
    failures: list[Undefined] = field(default_factory=list)
    generic_failures: list[Undefined] = field(default_factory=list)
    obstacle: str | None = None
    complete: bool = False


def search(
    statement: Prop,
    facts: Sequence[Prop] = (),
    budget: Budget | None = None,
    effort: Effort = Effort.THOROUGH,
) -> Search:
    """Try an unfolded claim at many points. It raises nothing when the budget runs out.

    >>> x = t.Var("x")
    >>> print(search(t.equation(t.call("sqrt", t.Pow(x, t.TWO)), x)).counterexample)
    x = -1 gives 1 on the left and -1 on the right
    """
    budget = budget or Budget()
    own = Budget(budget.left // 2)  # The prover must find something left.
    start, found = own.left, []
    with precision():
        for case in cases(statement, facts):
            found.append(_search(case, own, effort))
            if not found[-1].counterexample and effort is not Effort.GLANCE:
                found += _with_whole_exponents(case, own)
            if found[-1].counterexample:
                break
    budget.left -= start - max(own.left, 0)
    return max(found, key=lambda s: (bool(s.counterexample), s.witnessed, not s.degenerate))


def _search(case: Case, budget: Budget, effort: Effort) -> Search:
    if any(map(_is_absurd, case.domains.general)):
        return Search(obstacle=_UNMET, is_vacuous=True)
    record, sampler = _Record(), Sampler(case, budget)
    try:
        for turn, point in enumerate(_points(sampler, record, effort)):
            generic = sampler.is_generic(point)
            try:
                budget.spend(20)
                if not point.has_fit_sizes():
                    continue
                judged = judge(point, allow_zero=turn % 3 == 2, reorder=turn % 4 == 3)
            except Unfit:
                continue
            except Undefined as error:
                record.failures.append(error.detached())
                record.generic_failures += [error] * generic
                continue
            except OutOfBudget as error:  # A number that is too large spoils this point only.
                record.obstacle = str(error)
                budget.spend(1_000)
                continue
            if judged.truth is False:
                return Search(Counterexample(judged), witnessed=True)
            record.witnesses.append(point.sizes)
            record.generic_witnesses += generic
    except (OutOfBudget, Unsupported) as error:
        record.obstacle = str(error)
    if record.witnesses:
        return Search(witnessed=True, degenerate=_degenerate(case, record))
    if undefined := _undefined(case, record, budget):
        return Search(undefined=undefined, obstacle=undefined)
    if record.obstacle:
        return Search(obstacle=record.obstacle, is_spent=budget.left < 0)
    if record.failures and (term := record.failures[0].term):
        return Search(obstacle=f"no point was found at which {to_text(term)} exists")
    return Search(obstacle=_UNMET, is_vacuous=True)


def _is_absurd(fact: Prop) -> bool:
    while isinstance(fact, t.ForAll):
        fact = fact.body
    return (
        isinstance(fact, t.Relation) and fact.sign in ("<", ">", "!=") and fact.left == fact.right
    )


def _with_whole_exponents(case: Case, budget: Budget) -> list[Search]:
    """A counterexample with a negative base, if the exponents that may be integers are."""
    exponents: set[Symbol] = set()
    for node in case.nodes:
        if isinstance(node, t.Pow) and not t.is_integer(node.exponent, case.integers):
            symbols = free(node.exponent) - case.integers
            if free(node.base) and t.is_integer(node.exponent, case.integers | symbols):
                exponents |= symbols
    if not exponents:
        return []
    varied = {t.root(node.wrt).symbol for node in case.nodes if isinstance(node, t.Derivative)}
    if not (exponents := (exponents & case.symbols) - varied):
        return []
    whole = (t.Var(s.name, s.shape, (t.ONE,) * s.arity) for s in sorted(exponents, key=str))
    facts = [*case.facts, *(t.Is(var, "integer") for var in whole)]
    sampler = Sampler(Case(case.conclusion, case.premises, facts, case.direction), budget)
    with suppress(OutOfBudget, Unsupported):
        for point in sampler.negative_bases(exponents):
            with suppress(Undefined):
                if point.has_fit_sizes() and (judged := judge(point)).truth is False:
                    return [Search(Counterexample(judged), witnessed=True)]
    return []


def _points(sampler: Sampler, record: _Record, effort: Effort) -> Iterator[Point]:
    """Points for as long as the record leaves a reason to go on."""
    enough, patience, ample, utmost = effort.value
    case, budget, generic = sampler.case, sampler.budget, sampler.generic()
    start = budget.left

    def is_spent() -> bool:
        return start - budget.left > (ample if record.generic_witnesses else utmost)

    def is_over() -> bool:
        """A quick search goes on only to settle whether the claim exists, not just degenerately."""
        settled = record.generic_witnesses or (record.witnesses and not record.generic_failures)
        return is_spent() or (effort is Effort.QUICK and bool(settled))

    if not case.symbols and not case.sizes:
        yield next(generic)
        record.complete = True
        return
    if (letters := len(case.sizes)) > 2:
        yield sampler.cheapest()
        # Only an inverse exists at equal sizes and nowhere else.
        cost = (start - budget.left) * factorial(letters + 1) // 2**letters
        sampler.is_frugal |= cost > MAX_POINT_COST and not any(map(_may_invert, case.nodes))
    for point in islice(generic, patience):
        yield point
        if record.generic_witnesses >= enough or is_spent() or start - budget.left > utmost // 2:
            break
    if effort is Effort.GLANCE:
        return
    if not is_equation(case.conclusion) and start - budget.left < utmost:
        yield from sampler.edges()
    if is_over():
        return
    for point in chain(sampler.special(), islice(generic, 10)):
        if is_over():
            return
        yield point
    record.complete = True


def _may_invert(node: t.Node) -> bool:
    return isinstance(node, (t.Inverse, t.Det)) or (isinstance(node, t.Pow) and not node.is_scalar)


def _everywhere(case: Case, record: _Record, failures: list[Undefined]) -> bool:
    """Whether zeros at all those points show a zero everywhere, as they do for an analytic term."""
    if not record.complete or record.obstacle or len(failures) < 5:
        return False
    if not all(isinstance(error, Singular) and error.term for error in failures):
        return False
    if case.sizes and case.constants and case.constants[-1] >= LARGEST_SIZE:
        return False
    nodes = walk(*{error.term for error in failures if error.term})
    return not any(has_kink(node) or isinstance(node, (t.Call, t.Expect)) for node in nodes)


def _cause(error: Undefined) -> str:
    return f"{to_text(error.term)} does not exist: {error}" if error.term else str(error)


def _degenerate(case: Case, record: _Record) -> str | None:
    failures = record.generic_failures
    if record.generic_witnesses or len(case.sizes) > 4 or not _everywhere(case, record, failures):
        return None
    ties = [
        f"{_name(n)} = 1" for n in case.sizes if all(at[n] == 1 for at in record.witnesses)
    ] or [
        f"{_name(m)} = {_name(n)}"
        for m, n in combinations(case.sizes, 2)
        if all(at[m] == at[n] for at in record.witnesses)
    ]
    return f"unless {' and '.join(ties) or 'sizes are equal or 1'}, {_cause(failures[0])}"


def _name(size: Symbol) -> str:
    return to_text(t.Var(size.name))


def _undefined(case: Case, record: _Record, budget: Budget) -> str | None:
    if not record.failures or any(isinstance(error, Undecided) for error in record.failures):
        return None
    first = record.failures[0]
    if first.term and not free(first.term) and not t.shape_letters(first.term):
        return _cause(first) if all(error.term == first.term for error in record.failures) else None
    if not _everywhere(case, record, record.failures):
        return None
    if case.premises:  # The solutions that were found may be special ones.
        return _search(Case(case.conclusion, (), case.facts, ""), budget, Effort.QUICK).undefined
    return _cause(first)


def value(term: Term, budget: Budget | None = None, bits: int = PRECISION) -> Matrix:
    """The rows of a closed term. Entries are flint's `fmpq` or, if not exact, `arb`.

    >>> value(t.Div(t.ONE, t.num(3)))
    [[1/3]]
    """
    if free(term) or t.shape_letters(term):
        raise Unsupported("a term with symbols has no single value")
    chance = Random(0)
    case = Case(t.equation(term, term), (), (), "")
    with precision(bits):
        return matrix(
            term, Scope(Point(case, {}, drawing(SIGNED, chance), chance, budget or Budget()))
        )
