"""Known theorems of linear algebra, applied to a claim's own terms before the normal form.

A pseudo-inverse, a rank or a root becomes a new symbol, and its laws become facts.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import product
from typing import Any, NamedTuple

from derivations import terms as t
from derivations.prover.lemmas import functions, inverses, norms, ranks, spectra
from derivations.prover.lemmas.argument import (
    TOP,
    Argument,
    Prover,
    Rule,
    factored,
    sited,
    transposed,
)
from derivations.terms import Prop, Relation, Term


class Variant(NamedTuple):
    """A claim that implies the original. `meanings` has what its new symbols stand for."""

    goal: Prop
    facts: tuple[Prop, ...]
    meanings: Mapping[Term, Term]

    def restored(self, node: Any) -> Any:
        """A statement about the new symbols, in the terms of the original."""
        return self.meanings.get(node, node).map(self.restored)


_RULES: dict[type, Rule] = {
    t.Pseudoinverse: ranks.pseudoinverse,
    t.Rank: ranks.rank,
    t.MatrixFunction: functions.function,
    t.Pow: functions.power,
    t.Mul: inverses.product,
    t.Derivative: functions.derivative,
    t.Eigenvalues: spectra.eigenvalues,
    t.Trace: spectra.trace,
    t.Det: spectra.determinant,
    t.Norm: spectra.frobenius,
    t.Inverse: inverses.inverse,
    t.Sum: spectra.over_all,
    t.Product: spectra.over_all,
    t.Largest: norms.largest,
    t.MatrixNorm: norms.matrix_norm,
}
_BY_ENTRIES: dict[type, Rule] = _RULES | {
    t.Largest: norms.attained,
    t.Norm: norms.by_entries,
    t.MatrixNorm: partial(norms.matrix_norm, by_entries=True),
}


def variants(goal: Prop, facts: Sequence[Prop], prover: Prover) -> Iterator[Variant]:
    """Other claims, any of which would do."""
    nodes = list(t.walk(goal, *facts))
    if not any(isinstance(node, Term) and not node.is_scalar for node in nodes):
        return
    ends = {node.upper for node in nodes if isinstance(node, (t.Sum, t.Product))}
    counts = t.free(*(end for end in ends if isinstance(end, t.Var))) & t.free(goal, *facts)
    if counts - t.size_symbols(goal, *facts):  # `Site` takes such a sum not to be empty.
        return
    extremes = any(
        isinstance(node, (t.Largest, t.MatrixNorm)) or getattr(node, "order", "") == "inf"
        for node in nodes
    )
    existing = [
        t.Is(node.arg, "invertible")
        for tree in (goal, *facts)
        for node, site in sited(tree)
        if isinstance(node, t.Inverse) and site.sure and site.is_outer(node)
    ]
    plain = goal, {*facts, *existing}
    tried = [plain]
    powers = any(isinstance(node, t.Derivative) for node in nodes) and any(
        map(functions.is_symbolic_power, nodes)
    )
    ways = [(_RULES, False), *[(_RULES, True)] * powers, *[(_BY_ENTRIES, False)] * extremes]
    for (rules, backwards), other in product(ways, _sufficient(goal)):
        argument = Argument(other, list(dict.fromkeys([*facts, *existing])), prover, rules)
        argument.backwards = backwards
        variant = _variant(argument)
        if (variant.goal, set(variant.facts)) not in tried:
            tried.append((variant.goal, set(variant.facts)))
            yield from _narrowed(variant)
            yield variant


def _narrowed(variant: Variant) -> Iterator[Variant]:
    """A relation between new symbols mostly follows from the laws of those symbols alone."""
    own = t.free(variant.goal)
    facts = tuple(fact for fact in variant.facts if t.free(fact) <= own)
    if variant.meanings and facts != variant.facts:
        yield variant._replace(facts=facts)


def _variant(argument: Argument) -> Variant:
    goal, given = argument.goal, list(argument.facts)
    argument.learn(*(law for fact in given for law in ranks.from_full_rank(fact)))
    # The simplest matrices go on record first, so that others can be functions of them.
    found = (pair for tree in (goal, *given) for pair in sited(tree))
    spectral = [pair for pair in found if isinstance(pair[0], t.Eigenvalues)]
    for node, site in sorted(spectral, key=lambda pair: pair[0].weight):
        argument.rewritten(node, site)
    for place, fact in enumerate(given):
        argument.facts[place] = argument.rewritten(fact)
    argument.learn(*(law for fact in given for law in _from_zero_form(fact, argument)))
    argument.learn(*(law for fact in given for law in spectra.from_eigenvector(fact, argument)))
    new = spectra.by_spectrum(argument.rewritten(goal), argument)
    argument.learn(*spectra.spectral_laws(new, argument), *_hadamard(new, argument))
    if argument.rules is _RULES and getattr(new, "sign", "") != "=":
        argument.learn(*norms.norm_laws(new, argument))
    return Variant(new, tuple(argument.facts), argument.meanings)


def _sufficient(goal: Prop) -> Iterator[Prop]:
    """The goal, and what defines a side that it solves for: A⁺, a root, or M⁻¹y."""
    sides = [(goal.left, goal.right), (goal.right, goal.left)] if _is_equation(goal) else []  # type: ignore[attr-defined]
    solved: list[Prop] = []
    for side, other in sides:
        scalars, chain = factored(side)
        match chain if not scalars else None:
            case [t.Pseudoinverse(matrix)]:
                solved.append(t.And(tuple(ranks.penrose(matrix, other))))
            case [t.MatrixFunction(_, matrix, name="sqrt")]:
                square = t.equation(t.mul(other, other), matrix)
                solved.append(t.And((square, t.Is(other, "positive semidefinite"))))
        match chain:
            case [t.Inverse(matrix), *rest] if _is_unwieldy(matrix, other):
                right = t.mul(*scalars, *(rest or [t.Identity(matrix.shape[0])]))
                solved.append(t.equation(t.mul(matrix, other), right))
            case [*rest, t.Inverse(matrix)] if _is_unwieldy(matrix, other):
                solved.append(t.equation(t.mul(other, matrix), t.mul(*scalars, *rest)))
    is_compound = any(isinstance(getattr(side, "arg", None), t.Add) for side, _ in sides)
    yield from (*solved, goal) if is_compound else (goal, *solved)


def _is_unwieldy(matrix: Term, solution: Term) -> bool:
    """Whether it is easier to multiply by the matrix than to work with its inverse."""
    kinds = set(map(type, t.walk(matrix)))
    return t.Kronecker in kinds or (
        isinstance(solution, t.Var) and not kinds.isdisjoint((t.Sum, t.Expect))
    )


def _is_equation(prop: Prop) -> bool:
    return isinstance(prop, Relation) and prop.sign == "="


def _from_zero_form(fact: Prop, argument: Argument) -> Iterator[Prop]:
    """XᵀAX = 0 gives AX = 0 for a semidefinite A, and so does a zero trace."""
    match fact:
        case Relation("=", t.Trace(form) | form, t.ZERO | t.Filled(0)) if isinstance(form, t.Mul):
            chain = [factor for factor in form.factors if not factor.is_scalar]
            if len(form.factors) == len(chain) > 2 and transposed(chain[0]) == chain[-1]:
                image = t.mul(*chain[1:])
                if argument.shows(t.Is(t.mul(*chain[1:-1]), "positive semidefinite")):
                    yield t.equation(image, t.zeros(image.shape))


def _hadamard(goal: Prop, argument: Argument) -> Iterator[Prop]:
    """det A ≤ Π Aᵢᵢ for a semidefinite A."""
    if _is_equation(goal) or t.Product not in map(type, t.walk(goal)):
        return
    for node, site in sited(goal):
        is_det = isinstance(node, t.Det) and site == TOP
        if is_det and argument.shows(t.Is(matrix := node.arg, "positive semidefinite")):  # type: ignore[attr-defined]
            i, last = argument.new_symbol(), t.size_term(matrix.shape[0])
            yield Relation("<=", t.Det(matrix), t.Product(i, t.ONE, last, t.Part(matrix, i, i)))
