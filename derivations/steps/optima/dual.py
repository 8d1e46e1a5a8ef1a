"""The dual problem: a quadratic Lagrangian at its stationary point."""

from collections.abc import Mapping
from dataclasses import replace

from derivations import terms as t
from derivations.steps.blocks import Block
from derivations.steps.calculus.monomials import positive_first, total
from derivations.steps.calculus.rewriting import Line, length, put, rewritten
from derivations.steps.calculus.transposing import inner_product, without_norms
from derivations.steps.optima import equations as eq
from derivations.steps.optima.lagrangian import Lagrangian
from derivations.steps.optima.result import hatted
from derivations.steps.page import Page, listed
from derivations.steps.sections.problem import Problem, symbols
from derivations.terms import Definition, Prop, Term, Var

LONGEST = 50  # Past this, the stationary point gets a name before it is put in.


def write_dual(
    page: Page, lagrangian: Lagrangian, values: Mapping[Var, Term], flat: Mapping[Var, Term]
) -> list[Block]:
    """`flat` has the slopes by the unknowns in which the Lagrangian is linear."""
    problem, draft = lagrangian.problem, page.draft()
    algebra = problem.algebra
    loss = rewritten(problem.rules.unfolded(problem.loss), problem.rules.in_vectors)
    if len(values) != 1 or (unknown := next(iter(values))).indices:
        return []
    origin = {u: t.zeros(u.shape) for u in problem.unknowns}
    splitting = algebra.opening(
        [*symbols(problem.unknowns), *(c.multiplier.symbol for c in lagrangian.constraints)],
        splits=True,
    )
    gradient = problem.by(unknown).derivative(loss)
    if any(eq.degree(m, t.free(unknown)) not in (0, 1) for m in splitting.monomials(gradient)):
        return []
    constant = splitting.tidy(without_norms(put(loss, origin)))
    pull = algebra.tidy(t.Neg(put(gradient, origin)))
    slope = splitting.tidy(t.add(gradient, pull))
    square = algebra.opening([unknown.symbol]).tidy(t.Div(inner_product(unknown, slope), t.TWO))
    rest = algebra.tidy(t.add(square, t.Neg(inner_product(unknown, pull)), constant))
    linear = [problem.ranges.summed(inner_product(u, g), u.indices) for u, g in flat.items()]

    draft.heading("The dual problem")
    draft.say("Collect the terms in each unknown:")
    draft.chain(problem.name, (algebra.tidy(t.add(rest, *linear)), "multiply out, collect"))
    name = Var(problem.unused("DGQ"))
    wholes = [Var(u.name) for u in flat]
    lead = (
        ("The conditions make the terms in ", *listed(wholes), " vanish. Put ")
        if flat
        else ("Put ",)
    )
    draft.say(*lead, unknown, " into the rest:" if flat else " into this:")
    if length(there := put(rest, values)) > LONGEST:
        draft.let(Definition(best := hatted(unknown, problem), values[unknown]))
        there = put(rest, {unknown: best})
    draft.let(Definition(name, there))
    half = t.Div(inner_product(pull, values[unknown]), t.TWO)
    value = total(positive_first(algebra.monomials(t.sub(constant, half))))
    double = rewritten(value, lambda part: _double_sum(part, problem))
    end = draft.work(name, [Line(value, "collect")], [Line(double, "multiply the sums out")])
    start = len(draft.blocks)
    verb, bounds = (
        "minimises" if problem.maximize else "maximises",
        _constraints(lagrangian, flat, end),
    )
    draft.say(f"The dual problem {verb} ", name, " subject to" if bounds else ".")
    if bounds:
        draft.show(*bounds)
    if not draft.finish().as_expected:
        return []
    page.adopt(draft)
    brief = replace(draft, blocks=[draft.blocks[0]])
    brief.show(Definition(name, end))
    return brief.blocks + draft.blocks[start:]


def _constraints(lagrangian: Lagrangian, flat: Mapping[Var, Term], dual: Term) -> list[Prop]:
    """A multiplier that the dual lacks is a slack: C − α − μ = 0 with μ ≥ 0 is α ≤ C."""
    algebra = lagrangian.problem.algebra
    signs = {c.multiplier.symbol: c.sign for c in lagrangian.constraints if not c.is_equation}
    slacks = {
        own
        for own in set(signs) - t.free(dual)
        if sum(own in t.free(g) for g in flat.values()) == 1
    }
    found: list[Prop] = []
    for unknown, gradient in flat.items():
        monomials = algebra.monomials(gradient)
        match [m for m in monomials if eq.involves(m, slacks)]:
            case [slack] if len(slack.factors) == 1 and isinstance(own := slack.factors[0], Var):
                del signs[own.symbol]
                rest = [m if slack.number > 0 else -m for m in monomials if m != slack]
                sides = [m for m in rest if m.number > 0], [-m for m in rest if m.number < 0]
                found.append(t.Relation("<=", *(total(side, unknown.shape) for side in sides)))
            case _:
                turned = (
                    [-m for m in monomials] if monomials and monomials[0].number < 0 else monomials
                )
                found.append(t.equation(total(turned, unknown.shape), t.zeros(unknown.shape)))
    return [*signs.values(), *found]


def _double_sum(part: Term, problem: Problem) -> Term:
    """(Σᵢ aᵢ)ᵀ Σᵢ bᵢ as Σᵢ Σⱼ aᵢᵀ bⱼ."""
    match part:
        case t.Mul((*scalars, t.Transpose(t.Sum() as one), t.Sum() as other)) if part.is_scalar:
            other = t.rename_index(other, Var(problem.unused("jklm", one.index)))
            body = problem.algebra.tidy(t.mul(t.Transpose(one.body), other.body))
            return t.mul(*scalars, replace(one, body=replace(other, body=body)))
    return part
