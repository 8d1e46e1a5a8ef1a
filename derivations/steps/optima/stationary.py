"""The stationarity equations, solved step by step."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise, permutations

from derivations import terms as t
from derivations.steps.blocks import Block, Chain, Display
from derivations.steps.calculus.algebra import Algebra
from derivations.steps.calculus.factoring import factored
from derivations.steps.calculus.monomials import Monomial, atom, denominator, positive_first, total
from derivations.steps.calculus.rewriting import length
from derivations.steps.calculus.simplifying import SHORTER, simplified
from derivations.steps.optima import equations as eq
from derivations.steps.optima.equations import Linear, Monomials, NoClosedForm
from derivations.steps.optima.means import Mean, means
from derivations.steps.optima.outcome import Sentence
from derivations.steps.optima.stages import Stage, equation, expansion, splitting, stages
from derivations.steps.page import Page, listed
from derivations.steps.sections.problem import Problem, symbols
from derivations.terms import Definition, Prop, Term, Var
from derivations.verdicts import Verdict, is_provable

Row = tuple[Prop, str]
SUBSTITUTE = "substitute"


def solved(
    page: Page,
    problem: Problem,
    gradients: Mapping[Var, Term],
    opening: Sentence = (),
    starts: Mapping[Var, t.Relation] | None = None,
) -> "Solving | None":
    """The zero of the gradients, written on a draft, or None without a closed form."""
    gradients = {unknown: problem.rules.unfolded(value) for unknown, value in gradients.items()}
    for order in permutations(gradients.values()) if len(gradients) <= 3 else ():
        # The derivative of x y by x is an equation for y.
        matched = dict(zip(gradients, order, strict=True))
        if all(unknown.symbol in t.free(gradient) for unknown, gradient in matched.items()):
            if matched != gradients:
                opening = opening or ("Set the derivatives to zero, one at a time:",)
            gradients = matched
            break
    solving = Solving(page, problem, gradients, opening, starts or {})
    try:
        solving.order = stages(problem, gradients)
        for stage in solving.order:
            solving.solve(stage)
    except (NoClosedForm, t.OutOfBudget):
        return None
    return solving


@dataclass
class Solving:
    """Writes the solution of one stage after another on `page`, and keeps the `values` found.

    Equations that are no derivatives come with their own `opening` words, and the form that each
    `starts` in.
    """

    page: Page
    problem: Problem
    gradients: Mapping[Var, Term]
    opening: Sentence = ()
    starts: Mapping[Var, t.Relation] = field(default_factory=dict)
    order: list[Stage] = field(default_factory=list)
    values: dict[Var, Term] = field(default_factory=dict)
    results: list[Prop] = field(default_factory=list)
    names: dict[Term, Term] = field(default_factory=dict)
    conditions: list[tuple[str | Term, ...]] = field(default_factory=list)

    @property
    def definitions(self) -> tuple[Definition, ...]:
        return tuple(given for given in self.page.given if isinstance(given, Definition))

    def solve(self, stage: Stage) -> None:
        problem = self.problem
        if len(stage) == 1:
            self._drop_common_matrix(*stage)
        system = {unknown: equation(problem, self.gradients[unknown], stage) for unknown in stage}
        own = {u: [m for m in system[u] if eq.involves(m, symbols([u]))] for u in stage}
        # The unknown with the simplest coefficient goes first, which is mostly the intercept.
        order = sorted(stage, key=lambda u: (total(own[u]).weight, -stage.index(u)))
        sums = [factor for m in own[order[0]] for factor in m.factors if isinstance(factor, t.Sum)]
        weight = sums[0] if len(stage) > 1 and len(sums) == 1 else None
        every = [monomial for u in order for monomial in system[u]]
        found = [] if self.starts else means(every, weight, problem)
        is_tangled = len(stage) > 2 or (len(stage) == 2 and sums and len(found) < 2)
        if is_tangled and not self.starts and all(unknown.is_scalar for unknown in stage):
            self._as_matrix(stage)
        else:
            self._name([mean for mean in found if mean.total not in self.names], weight)
            for place, unknown in enumerate(order):
                self._introduce(unknown, order[:place])
                self._solve_for(unknown, stage, order[:place])
        if any(step.verdict.is_alarm for step in self.page.finish().steps):
            raise NoClosedForm

    def summary(self) -> list[Block]:
        brief = self.page.draft()
        brief.heading("The stationary point")
        brief.show(*self.results)
        for condition in self.conditions:
            brief.say(*condition)
        return brief.blocks

    def is_stationary(self) -> bool:
        """The page shows that a stationary point has these values. This is the converse."""
        problem = self.problem
        zeros = (t.equation(self.gradients[u], t.zeros(u.shape)) for u in problem.unknowns)
        statement = t.Implies(t.And(tuple(self.results)), t.And(tuple(zeros)))
        return is_provable(self.page.claim(statement))

    def _drop_common_matrix(self, unknown: Var) -> None:
        """K (K α + λ α − y) is zero where the bracket is, as in kernel ridge regression."""
        problem, gradient = self.problem, self.gradients[unknown]
        monomials = splitting(problem, [unknown]).monomials(gradient)
        firsts = {monomial.chain[:1] if len(monomial.chain) > 1 else () for monomial in monomials}
        if (
            len(firsts) != 1
            or not (first := firsts.pop())
            or first[0] not in problem.algebra.symmetric
        ):
            return
        rest = factored([replace(m, chain=m.chain[1:]) for m in monomials], unknown.shape)
        self.page.say("Every term begins with ", *first, ":")
        self.page.chain(
            gradient, (problem.algebra.tidy(t.mul(*first, rest)), "take out the common factor")
        )
        self.opening = ("So it is enough to set the other factor to zero:",)
        self.gradients = {**self.gradients, unknown: rest}

    def _introduce(self, unknown: Var, eliminated: Sequence[Var]) -> None:
        if self.opening:
            self.page.say(*(self.opening if not self.values else ("Likewise, for ", unknown, ":")))
            return
        which = (" by ", unknown) if len(self.problem.unknowns) > 1 else ()
        rest = (", and put in ", *listed(eliminated)) if eliminated else ()
        self.page.say("Set the derivative", *which, " to zero", *rest, ":")

    def _solve_for(self, unknown: Var, stage: Stage, eliminated: Sequence[Var]) -> None:
        rows, monomials = self._opening_rows(unknown, stage)
        algebra = replace(splitting(self.problem, stage), names=self.names)
        current = _stated(*eq.sides(monomials, symbols(stage)), unknown.shape)
        named = algebra.monomials(total(monomials))
        if t.free(total(named)) - t.free(total(monomials)):
            current = _stated(*eq.sides(named, symbols(stage)), unknown.shape)
            rows.append((current, "name the means"))
        used = list(eliminated)
        for other in eliminated:
            current = t.substitute(current, {other: self.values[other]})
            rows.append((current.map(self.problem.algebra.tidy), SUBSTITUTE))
        remainder = algebra.monomials(t.sub(current.left, current.right))
        left, right = eq.sides(remainder, symbols([unknown]))
        if all(eq.degree(monomial, symbols([unknown])) == 1 for monomial in left):
            linear = eq.collected(left, unknown, algebra)
        else:
            linear = eq.isolated(remainder, unknown)
        linear = _shortened(linear, algebra)
        if len(left) > 1 or eliminated:
            rows.append((t.equation(linear.term, total(right, unknown.shape)), "collect terms"))
        value = eq.divided(right, linear, algebra)
        is_scalar = total(linear.left).is_scalar and not linear.right
        rule = "divide" if is_scalar else "multiply by the inverse"
        if linear.left == [Monomial()] and not linear.right:
            value = total(right, unknown.shape)
        rows.append((t.equation(linear.unknown, value), rule))
        function = linear.unknown
        while function != unknown:
            function, value, rule = eq.undone(function, value, unknown, self.problem)
            rows.append((t.equation(function, value), rule))
        if length(shorter := simplified(value, self.problem.algebra)) < SHORTER * length(value):
            value = shorter
            rows.append((t.equation(unknown, value), "simplify"))
        short = {
            u: v for u, v in self.values.items() if isinstance(v, Var) and u.symbol in t.free(value)
        }
        if short:
            value, used = t.substitute(value, short), [*used, *short]
            rows.append((t.equation(unknown, value), SUBSTITUTE))
            if length(shorter := self.problem.algebra.tidy(value)) < length(value):
                value = shorter
                rows.append((t.equation(unknown, value), "simplify"))
        using = [t.equation(other, self.values[other]) for other in used]
        chain = self._deduced(unknown, stage, rows, using)
        is_assumed = any(
            step.verdict == Verdict.CONDITIONAL for step in getattr(chain, "steps", ())
        )
        if is_assumed:
            # The givens allow a divisor to be zero, so the page must rule that out.
            needs = [_nonzero(divisor) for divisor in _divisors(linear)]
            self.page.blocks.insert(-1, self.page.prose("Assume that ", *listed(needs), "."))
            self.conditions.append(("This holds where ", *listed(needs), "."))
            self.page.assume(*needs)
            chain = self._deduced(unknown, stage, rows, using)
        self.page.blocks.append(chain)
        if not is_assumed:
            self._provided(linear)
        self.values[unknown] = value
        self.results.insert(len(self.results) - len(eliminated), t.equation(unknown, value))

    def _deduced(
        self, unknown: Var, stage: Stage, rows: list[Row], values: Sequence[Prop]
    ) -> Block:
        """Only a substitution gets the `values`, as each hypothesis makes a witness rarer."""
        gradient = [*expansion(self.problem, self.gradients[unknown], stage)][-1].term
        start = self.starts.get(unknown) or t.equation(gradient, t.zeros(unknown.shape))
        steps = tuple(
            self.page.step(before, "⇒", after, rule, values if rule == SUBSTITUTE else ())
            for (before, _), (after, rule) in pairwise([(start, ""), *rows])
            if after != before
        )
        return Chain(steps) if steps else Display((self.page.formula(start),))

    def _opening_rows(self, unknown: Var, stage: Stage) -> tuple[list[Row], Monomials]:
        """From the gradient to an equation with the unknowns on the left."""
        algebra, zero = splitting(self.problem, stage), t.zeros(unknown.shape)
        gradient = algebra.monomials(self.gradients[unknown])
        cleared = eq.cleared(gradient, self.problem)
        monomials = algebra.monomials(total(cleared))
        arranged = _stated(*eq.sides(monomials, symbols(stage)), unknown.shape)
        if [m.kind for m in cleared] == [m.kind for m in gradient]:
            factor = abs(gradient[0].number / cleared[0].number)
            scaling = f"divide by {factor}" if factor > 1 else f"multiply by {1 / factor}"
            return [(arranged, "rearrange" if factor == 1 else f"{scaling}, rearrange")], monomials
        has_denominators = denominator(gradient).powers
        rule = "clear the denominators" if has_denominators else "cancel the common factor"
        if [m.kind for m in cleared] == [m.kind for m in monomials]:
            return [(arranged, f"{rule}, rearrange")], monomials
        first = t.equation(total(positive_first(cleared)), zero)
        return [(first, rule), (arranged, "multiply out, rearrange")], monomials

    def _as_matrix(self, stage: Stage) -> None:
        page, problem = self.page, self.problem
        system = [splitting(problem, stage).monomials(self.gradients[u]) for u in stage]
        factor, matrix, constants = eq.as_matrix(system, stage, problem)
        square = Var(problem.unused("AMGB"), (len(stage), len(stage)))
        column = Var(problem.unused("rcsg"), (len(stage), 1))
        page.say("The derivatives by ", *listed(stage), " are linear. Name their coefficients:")
        general = page.draft()
        page.let(Definition(square, matrix), Definition(column, constants))
        vector, value = t.Block(tuple((u,) for u in stage)), t.mul(t.Inverse(square), column)
        derivatives = t.Block(tuple((t.Derivative(problem.name, u),) for u in stage))
        difference = t.sub(t.mul(square, vector), column)
        page.say("Then the derivatives are:")
        page.chain(derivatives, (atom(difference).scaled(factor).term, "matrix form"))
        page.say("Set them to zero:")
        sides = t.equation(t.mul(square, vector), column), "⇒", t.equation(vector, value)
        step = page.step(*sides, "multiply by the inverse")
        if step.verdict == Verdict.UNCHECKED:
            # Few samples make a large matrix singular. The step holds for any matrix.
            step = general.step(*sides, step.rule)
        page.blocks.append(Chain((step,)))
        self.results.append(t.equation(vector, value))
        self._require(square)
        for place, unknown in enumerate(stage, 1):
            self.values[unknown] = t.Part(value, t.num(place), t.ONE)

    def _name(self, found: Sequence[Mean], weight: Term | None) -> None:
        if found:
            kind = "weighted mean" if weight else "mean"
            self.page.say(f"Name the {kind}{'s' * (len(found) > 1)}:")
            self.page.let(*(mean.definition for mean in found))
            self.names.update({mean.total: mean.named for mean in found})

    def _provided(self, linear: Linear) -> None:
        """State what the last step divided by, unless the facts show that it may."""
        problem = replace(self.problem, definitions=self.definitions)
        for divisor in _divisors(linear):
            if any(divisor in condition for condition in self.conditions):
                continue
            if not problem.is_positive(divisor):
                self._require(divisor)
            elif not divisor.is_scalar:
                self.page.say("The inverse exists, as ", divisor, " is positive definite.")

    def _require(self, divisor: Term) -> None:
        quality = "not zero" if divisor.is_scalar else "invertible"
        self.conditions.append(("This holds where ", divisor, f" is {quality}."))
        self.page.say(*self.conditions[-1])


def _shortened(linear: Linear, algebra: Algebra) -> Linear:
    """The coefficient multiplied out, if its terms then cancel."""
    whole = total(linear.left)
    opened = algebra.opening(t.free(whole), splits=True).monomials(whole) if whole.is_scalar else []
    is_shorter = opened and length(total(opened)) <= length(whole)
    return (
        linear._replace(left=positive_first(opened))
        if is_shorter and len(linear.left) > 1
        else linear
    )


def _divisors(linear: Linear) -> list[Term]:
    first, *others = linear.left
    found = [total(linear.left)] if others else [base for base, _ in first.powers]
    return found + [
        t.mul(*chain) for chain in (() if others else first.chain, linear.right) if chain
    ]


def _nonzero(divisor: Term) -> Prop:
    return t.Relation("!=", divisor if divisor.is_scalar else t.Det(divisor), t.ZERO)


def _stated(left: Monomials, right: Monomials, shape: t.Shape) -> t.Relation:
    return t.equation(total(left), total(right, shape))
