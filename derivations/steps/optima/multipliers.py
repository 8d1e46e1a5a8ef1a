"""From the unknowns in terms of the multipliers to the multipliers themselves, and back."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from derivations import terms as t
from derivations.steps.blocks import Block
from derivations.steps.calculus.algebra import Algebra
from derivations.steps.calculus.monomials import total
from derivations.steps.calculus.rewriting import (
    explicit,
    has,
    length,
    put,
    replaced,
    rewritten,
)
from derivations.steps.calculus.simplifying import simplified
from derivations.steps.calculus.transposing import without_norms
from derivations.steps.optima import equations as eq
from derivations.steps.optima.lagrangian import Constraint, Lagrangian
from derivations.steps.optima.outcome import Sentence
from derivations.steps.optima.result import hatted, write_result
from derivations.steps.optima.stationary import solved
from derivations.steps.page import Page, listed
from derivations.steps.sections.problem import Problem, symbols
from derivations.terms import Definition, Term, Var


@dataclass
class Multipliers:
    """Writes on `page`. `values` are the unknowns at which the Lagrangian's `gradients` vanish.

    A search that fails may still have made `progress`, on a page of its own.
    """

    page: Page
    lagrangian: Lagrangian
    gradients: Mapping[Var, Term]
    values: Mapping[Var, Term]
    found: dict[Var, Term] = field(default_factory=dict)
    summary: list[Block] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.problem = self.lagrangian.problem
        self.algebra: Algebra = self.problem.algebra
        self.progress = self.page.draft()

    def solve(self) -> dict[Var, Term] | None:
        """The optimum, if one was found and proved to meet all conditions."""
        constraints = self.lagrangian.constraints
        self.page.heading("The multiplier" + "s" * (len(constraints) > 1))
        try:
            if all(constraint.is_equation for constraint in constraints):
                ends = self._normalised() or self._by_equations(constraints)
            else:
                ends = self._clipped() or self._by_cases()
            values, self.summary = write_result(
                self.page, self.lagrangian, self.gradients, ends, self.found
            )
            return values
        except (eq.NoClosedForm, t.OutOfBudget):
            return None

    def _at(self, term: Term) -> Term:
        return self.algebra.tidy(
            put(without_norms(self.problem.rules.unfolded(term)), explicit(self.values))
        )

    def _by_equations(self, constraints: list[Constraint]) -> dict[Var, Term]:
        """Each constraint, held with equality, is an equation for its multiplier."""
        page, multipliers = self.page, tuple(c.multiplier for c in constraints)
        problem = replace(self.problem, unknowns=multipliers)
        starts = {
            c.multiplier: t.equation(self._at(c.relation.left), self._at(c.relation.right))
            for c in constraints
        }
        if len(constraints) > 1:
            starts = self._with_names(starts, problem)
        gaps = {own: t.sub(start.left, start.right) for own, start in starts.items()}
        opening = self._opening(constraints)
        solving = solved(page.draft(), problem, gaps, opening, starts)
        if not solving and len(constraints) == 1 and multipliers[0].is_scalar:
            # Of two roots, the optimum has the one that makes the Lagrangian convex.
            is_positive = problem.maximize or not constraints[0].is_equation
            fact = t.Relation(">" if is_positive else "<", multipliers[0], t.ZERO)
            draft, problem = page.draft(), replace(problem, facts=(*problem.facts, fact))
            draft.say("We look for a solution with ", fact, ".")
            draft.assume(fact)
            solving = solved(draft, problem, gaps, opening, starts)
        if not solving:
            raise eq.NoClosedForm
        page.adopt(solving.page)
        self.found = explicit(solving.values)
        if len(constraints) > 1:
            self.found = {
                own: simplified(self.algebra.tidy(v), self.algebra) for own, v in self.found.items()
            }
            page.say("Simplified, the multipliers are")
            page.let(
                *(Definition(hatted(own, problem), value) for own, value in self.found.items())
            )
        return self._put_back()

    def _opening(self, constraints: list[Constraint]) -> Sentence:
        """The words before the equations. A sum that collapses gets a line of its own first."""
        names = {symbol.name for symbol in t.free(*(c.relation for c in constraints))}
        wholes = listed([w for w in self.problem.wholes if w.name in names] or self.problem.wholes)
        left = constraints[0].relation.left
        written, short = (
            put(self.problem.rules.unfolded(left), explicit(self.values)),
            self._at(left),
        )
        if len(constraints) > 1 or not has(written, t.Sum) or length(written) <= 2 * length(short):
            return "Put ", *wholes, " into the constraint:"
        self.page.say("Put ", *wholes, " into the left side of the constraint:")
        self.page.chain(written, (short, "by the givens" if self.algebra.names else "simplify"))
        return ("So we require that",)

    def _put_back(self) -> dict[Var, Term]:
        opened = self.algebra.opening(symbols(self.found))
        return {
            unknown: put(opened.tidy(value), self.found) for unknown, value in self.values.items()
        }

    def _with_names(self, starts: dict[Var, t.Relation], problem: Problem) -> dict[Var, t.Relation]:
        """Several equations are easier to read with letters for products such as 𝟏ᵀΣ⁻¹𝟏."""
        algebra = self.algebra.opening(symbols(problem.unknowns), splits=True)
        starts = {own: start.map(algebra.tidy) for own, start in starts.items()}
        names: dict[Term, Var] = {}
        for side in (side for start in starts.values() for side in (start.left, start.right)):
            for base, _ in (pair for m in algebra.monomials(side) for pair in m.powers):
                if (
                    isinstance(base, t.Mul | t.Sum)
                    and base not in names
                    and not problem.rules.varies(base)
                ):
                    names[base] = Var(problem.unused("abcghpqs", *names.values()))
        if names:
            self.page.say("Name the coefficients:")
            self.page.let(*(Definition(name, base) for base, name in names.items()))

        def named(side: Term) -> Term:
            monomials = algebra.monomials(side)
            powers = (tuple((names.get(base, base), k) for base, k in m.powers) for m in monomials)
            return total(
                (replace(m, powers=p) for m, p in zip(monomials, powers, strict=True)), side.shape
            )

        return {own: start.map(named) for own, start in starts.items()}

    def _normalised(self) -> dict[Var, Term] | None:
        """A multiplier in an exponent only scales the unknown, which the constraint then fixes."""
        (unknown, value), *others = self.values.items()
        for constraint in self.lagrangian.constraints if has(value, t.Apply) and not others else ():
            own, relation = constraint.multiplier, constraint.relation
            algebra = self.algebra.opening([own.symbol], splits=True)
            match algebra.monomials(value), algebra.monomials(self._at(relation.left)):
                case [each], [whole] if whole.number and not whole.chain:
                    share = self.algebra.tidy(
                        t.mul(relation.right, each.scaled(whole.raised(-1)).term)
                    )
                case _:
                    continue
            if own.symbol in t.free(share):
                continue
            share = rewritten(share, _one_exponential)
            draft = self.page.draft() if len(self.lagrangian.constraints) == 1 else self.progress
            draft.say(
                "The multiplier ",
                own,
                " only scales ",
                unknown,
                ", and the constraint fixes the scale:",
            )
            draft.deduce(
                t.equation(self._at(relation.left), relation.right),
                (t.equation(value, share), "divide by the total"),
            )
            if draft is self.progress:
                draft.say("The other constraints fix the multipliers that are left.")
                self.progress = draft if draft.finish().as_expected else self.page.draft()
                raise eq.NoClosedForm
            self.page.adopt(draft)
            return {unknown: share}
        return None

    def _clipped(self) -> dict[Var, Term] | None:
        """Bounds on an unknown whose entries do not interact: the free optimum, cut off."""
        (unknown, value), *others = self.values.items()
        bounds = {c.relation.sign: c for c in self.lagrangian.constraints}
        if others or "=" in bounds or len(bounds) < len(self.lagrangian.constraints):
            return None
        rates = {sign: self._rate(unknown, constraint) for sign, constraint in bounds.items()}
        if not all(rates.values()):
            return None
        tidy, zero = self.algebra.tidy, t.zeros(unknown.shape)
        free = end = tidy(put(value, {c.multiplier: zero for c in bounds.values()}))
        for sign in sorted(bounds, reverse=True):
            own, bound = bounds[sign].multiplier, bounds[sign].relation.right
            bound = replaced(bound, dict(zip(own.indices, unknown.indices, strict=True)))
            gap = tidy(t.sub(bound, free) if sign == ">=" else t.sub(free, bound))
            rate = t.mul(t.num(1 if sign == ">=" else -1), rates[sign] or t.ONE)
            size = tidy(t.Div(t.call("max", gap, t.ZERO), rate))
            self.found[replace(own, indices=unknown.indices)] = size
            end = t.call("max" if sign == ">=" else "min", end, t.ZERO if bound == zero else bound)
        self.page.say(
            "Where no bound is reached, no multiplier acts, which leaves ", unknown, " at ", free,
            ". Where that would break a bound, its multiplier is just large enough to hold ",
            unknown, " on it:",
        )  # fmt: skip
        self.page.let(*(Definition(hatted(own, self.problem), v) for own, v in self.found.items()))
        return {unknown: end}

    def _rate(self, unknown: Var, bound: Constraint) -> Term | None:
        """The number by which the multiplier of a plain bound moves the unknown."""
        left, own = bound.relation.left, bound.multiplier.symbol
        if not isinstance(left, Var) or left.symbol != unknown.symbol:
            return None
        if left.indices != bound.multiplier.indices or self.problem.rules.varies(
            bound.relation.right
        ):
            return None
        opened = self.algebra.opening([own]).monomials(self.values[unknown])
        moved = [monomial for monomial in opened if eq.involves(monomial, [own])]
        member = replace(bound.multiplier, indices=unknown.indices)
        if len(moved) != 1 or member not in moved[0].factors:
            return None
        rate = total(eq.collected(moved, member, self.algebra).left)
        return rate if rate.is_scalar and own not in t.free(rate) else None

    def _by_cases(self) -> dict[Var, Term]:
        """One inequality is either slack, or holds as an equation."""
        constraint, *others = self.lagrangian.constraints
        own, page = constraint.multiplier, self.page
        if others or own.indices or not own.is_scalar:
            raise eq.NoClosedForm
        page.say(
            "Either ", own, " is zero, or the constraint holds with equality. Take the second case."
        )
        self._by_equations([constraint])
        self.found[own] = t.call("max", self.found[own], t.ZERO)
        page.say(
            "Where this would be negative, the constraint holds without help, and ",
            own,
            " is zero:",
        )
        page.let(Definition(hatted(own, self.problem), self.found[own]))
        return self._put_back()


def _one_exponential(part: Term) -> Term:
    """1 / eᵘ as e⁻ᵘ."""
    match part:
        case t.Div(t.Num(1), t.Apply("exp", (arg,))):
            return t.call("exp", t.Neg(arg))
        case t.Div(t.Num(1), t.Mul((t.Apply("exp", (arg,)), rest))):
            return t.Div(t.call("exp", t.Neg(arg)), rest)
    return part
