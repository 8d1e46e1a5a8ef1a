"""What the second derivatives prove about a stationary point."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from derivations import terms as t
from derivations.steps.calculus.factoring import one_fraction
from derivations.steps.calculus.monomials import merged, total
from derivations.steps.optima import equations as eq
from derivations.steps.optima.hessian import Hessian, Pair
from derivations.steps.optima.outcome import Sentence
from derivations.steps.optima.stages import Stage, equation, is_separable, splitting
from derivations.steps.page import Page, listed
from derivations.steps.sections.problem import Problem, for_all, symbols
from derivations.terms import DerivationsError, Prop, Term, Var
from derivations.verdicts.conditions import conjuncts


@dataclass(frozen=True)
class Curvature:
    """Writes on `page`. `stages` is empty without a closed form, and `point` names the subject."""

    page: Page
    problem: Problem
    hessian: Hessian
    stages: Sequence[Stage]
    point: str

    def examine(self) -> Sentence:
        """Write the Hessian and any proof, and return the conclusion."""
        try:
            found = self._conclusion() if self._has_blocks else None
        except (t.Unsupported, t.OutOfBudget):
            found = None
        if found and self.page.finish().as_expected:
            return found
        return (f"Whether {self.point} is a {self.problem.goal} is not proved here.",)

    def write_convexity(self) -> None:
        """The lines that show a convexity which is proved already, if a page can hold them."""
        unknowns, draft = self.problem.unknowns, self.page.draft()
        with suppress(t.Unsupported, t.OutOfBudget):
            if self._has_blocks:
                if self.hessian.has_entries and not (len(unknowns) == 1 and unknowns[0].is_scalar):
                    self.hessian.write_entries(draft)
                replace(self, page=draft)._write_form(unknowns)
                if draft.finish().as_expected:
                    self.page.adopt(draft)

    @property
    def _has_blocks(self) -> bool:
        """Whether one member of each unknown family speaks for all."""
        return is_separable(self.problem, self.hessian.gradients)

    def _conclusion(self) -> Sentence | None:
        problem, hessian, unknowns = self.problem, self.hessian, self.problem.unknowns
        form = hessian.form(unknowns)
        is_convex, is_number = self._curves(form), len(unknowns) == 1 and unknowns[0].is_scalar
        if not is_convex and (signs := self._missing_signs(form)):
            self.page.say("Assume that ", *listed(signs), ".")
            self.page.assume(*signs)
            found = replace(
                self, problem=replace(problem, facts=(*problem.facts, *signs))
            )._conclusion()
            return found and ("With ", *listed(signs), ", ", *found)
        if hessian.has_entries and not (is_convex and is_number):
            hessian.write_entries(self.page)
        if is_convex:
            self._write_form(unknowns, strictly=is_number and self._curves(form, strictly=True))
            shape = "concave" if problem.maximize else "convex"
            how, where = ("", "global") if has_convex_domain(problem) else ("locally ", "local")
            return problem.name, f" is {how}{shape}, so {self.point} is a {where} {problem.goal}."
        if self._curves(form, wrongly=True):
            raise wrong_way(problem)
        return self._at_the_point() if self.stages and hessian.has_entries else None

    def _missing_signs(self, form: Term) -> list[Prop]:
        """That weights and counts are not negative, if only that is lacking. Few say so."""
        problem = self.problem

        def weights(term: Term) -> Iterator[Var]:
            for base, exponent in (p for m in problem.algebra.monomials(term) for p in m.powers):
                if isinstance(base, t.Sum | t.Add):
                    yield from (
                        weights(base.body if isinstance(base, t.Sum) else base)
                        if exponent == 1
                        else ()
                    )
                elif isinstance(base, Var) and exponent % 2 and base.symbol in data:
                    yield base

        data = t.free(problem.loss) - problem.rules.varying - t.size_symbols(problem.loss)
        data -= t.free(*problem.facts) | {known.head.symbol for known in problem.definitions}
        found = {weight.symbol: weight for weight in weights(form)}.values()
        signs = [for_all(t.Relation(">=", weight, t.ZERO), weight) for weight in found]
        hopeful = replace(self, problem=replace(problem, facts=(*problem.facts, *signs)))
        return signs if signs and hopeful._curves(form) else []

    def _curves(self, form: Term, *, wrongly: bool = False, strictly: bool = False) -> bool:
        sides = (t.ZERO, form) if self.problem.maximize != wrongly else (form, t.ZERO)
        return self.problem.proves(t.Relation(">" if strictly else ">=", *sides))

    def _write_form(self, unknowns: Sequence[Var], *, strictly: bool = False) -> None:
        signs = "≤<" if self.problem.maximize else "≥>"
        self.hessian.write_form(self.page, unknowns, signs[strictly])

    def _at_the_point(self) -> Sentence | None:
        """The test on a Hessian that the stationarity equations make block diagonal."""
        problem, hessian = self.problem, self.hessian
        there = {pair: self._reduced(pair) for pair in hessian.entries}
        together = {(u, v) for stage in self.stages for u in stage for v in stage}
        if any(there[pair] != t.zeros(there[pair].shape) for pair in there if pair not in together):
            return None
        scalars = [unknown for unknown in problem.unknowns if unknown.is_scalar]
        if any(self._curves(there[u, u], wrongly=True, strictly=True) for u in scalars):
            raise wrong_way(problem)
        signed = [(u,) for u in scalars if self._curves(there[u, u], strictly=True)]
        blocks = [stage for stage in self.stages if stage not in signed]
        if not all(self._curves(hessian.form(stage)) for stage in blocks):
            return None
        for pair, entry in there.items():
            if entry != hessian.entries[pair]:
                unknown, stage = self._earlier(pair)
                sides = eq.sides(self._equation(unknown, stage), symbols(stage))
                premise = t.equation(*(total(side, unknown.shape) for side in sides))
                self.page.say("At the stationary point, ", hessian.second(pair), " simplifies:")
                self.page.deduce(premise, (t.equation(hessian.entries[pair], entry), "substitute"))
        for stage in blocks:
            self._write_form(stage)
        sign = "negative" if problem.maximize else "positive"
        strict = f"{self.point} is a strict local {problem.goal}."
        if blocks:
            return (f"The Hessian is {sign} semidefinite there. If it is invertible too, {strict}",)
        if len(scalars) > 1:
            return (f"The Hessian is diagonal there, with {sign} entries, so {strict}",)
        return (f"The second derivative is {sign} there, so {strict}",)

    def _earlier(self, pair: Pair) -> tuple[Var, Stage]:
        return next((u, stage) for stage in self.stages for u in stage if u in pair)

    def _equation(self, unknown: Var, stage: Stage) -> eq.Monomials:
        gradient = self.problem.rules.unfolded(self.hessian.gradients[unknown])
        return equation(self.problem, gradient, stage)

    def _reduced(self, pair: Pair) -> Term:
        """An entry of the Hessian, less the multiple of an equation that takes the data out."""
        problem, entry = self.problem, self.hessian.entries[pair]
        unknown, stage = self._earlier(pair)
        algebra = splitting(problem, stage)
        if entry.shape != unknown.shape or (set(pair) <= set(stage) and len(stage) > 1):
            return entry
        zero = self._equation(unknown, stage)
        own = algebra.monomials(problem.rules.unfolded(entry))
        for pivot in zero:
            coefficient, data = pivot.parted(_is_data)
            like = [m.parted(_is_data)[0] for m in own if m.parted(_is_data)[1].kind == data.kind]
            ratio = [-monomial.scaled(coefficient.raised(-1)) for monomial in like]
            rest = merged([*own, *algebra.times(ratio, zero)])
            if like and data.factors and not any(m.parted(_is_data)[1].factors for m in rest):
                return one_fraction(rest, entry.shape, algebra)
        return entry


def wrong_way(problem: Problem) -> DerivationsError:
    return DerivationsError(
        f"{t.to_text(problem.name)} curves the wrong way for a {problem.goal}: check the signs "
        f"of its terms, or {'leave out' if problem.maximize else 'add'} --maximize"
    )


def has_convex_domain(problem: Problem) -> bool:
    """Whether the facts bound the unknowns by planes, within which the loss is smooth."""
    rules = problem.rules
    for fact in conjuncts(problem.facts):
        sides = [side for side in fact.children if isinstance(side, Term) and rules.varies(side)]
        is_flat = all(
            isinstance(side, Var | t.Part | t.Transpose)
            and isinstance(getattr(side, "arg", side), Var)
            for side in sides
        )
        if sides and (not isinstance(fact, t.Relation) or fact.sign == "!=" or not is_flat):
            return False
    for node in t.walk(rules.unfolded(problem.loss)):
        match node:
            case t.Pow(_, t.Num(power)) if power.denominator == 1 and power >= 0:
                pass
            case t.Inverse() | t.Det() if rules.varies(node):
                return False
            case t.Div(_, arg) | t.Pow(arg) | t.Apply("log" | "sqrt", (arg,)):
                positive = t.Relation(">", arg, t.zeros(arg.shape))
                if rules.varies(arg) and not problem.proves(positive):
                    return False
            case t.Apply(name) if rules.varies(node) and t.FUNCTIONS[name].domain:
                return False
    return True


def _is_data(factor: Term) -> bool:
    return not isinstance(factor, Var | t.Const | t.Add)
