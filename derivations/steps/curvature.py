"""The second derivatives, and what they prove about a stationary point."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations_with_replacement

from derivations import terms as t
from derivations.steps import equations as eq
from derivations.steps.algebra import Algebra
from derivations.steps.factoring import one_fraction, simplified
from derivations.steps.gradients import rewritten
from derivations.steps.monomials import Monomial, merged, total
from derivations.steps.page import Page, listed
from derivations.steps.problem import Problem, statements, symbols
from derivations.steps.setting import declaration
from derivations.steps.stationary import Stage, equation, splitting
from derivations.steps.writers.line_breaks import width
from derivations.terms import Definition, DerivationsError, Term, Var

MATRIX_WIDTH = 70
AGAIN = "differentiate the gradient"

Pair = tuple[Var, Var]
Sentence = tuple[str | Term, ...]


@dataclass(frozen=True)
class Curvature:
    """Writes on `page`. `stages` is empty without a closed form, and `point` names the subject."""

    page: Page
    problem: Problem
    gradients: Mapping[Var, Term]
    stages: Sequence[Stage]
    point: str

    def examine(self) -> Sentence:
        """Write the Hessian and any proof, and return the conclusion."""
        problem = self.problem
        if any(unknown.indices for unknown in problem.unknowns):
            return self._undecided()
        try:
            form = self._form(problem.unknowns)
            if self._has_hessian:
                self._write_hessian()
        except (t.Unsupported, t.OutOfBudget):
            return self._undecided()
        if self._curves(form, problem.maximize):
            self._write_form(form)
            return self._convex()
        if form != t.ZERO and self._curves(form, not problem.maximize):
            raise self._wrong_way()
        return (self.stages and self._has_hessian and self._at_the_point()) or self._undecided()

    @cached_property
    def _has_hessian(self) -> bool:
        """By a matrix it would need four indices."""
        return all(unknown.shape[1] == 1 for unknown in self.problem.unknowns)

    @cached_property
    def _hessian(self) -> dict[Pair, Term]:
        return {
            (first, second): self._short(self.problem.by(second).derivative(self.gradients[first]))
            for first, second in combinations_with_replacement(self.problem.unknowns, 2)
        }

    @cached_property
    def _directions(self) -> dict[Var, Var]:
        problem, unknowns = self.problem, self.problem.unknowns
        if len(unknowns) > 1 and all(unknown.is_scalar for unknown in unknowns):
            letter = problem.unused("uvhz")
            return {u: Var(f"{letter}_{{{place}}}") for place, u in enumerate(unknowns, 1)}
        found: dict[Var, Var] = {}
        for unknown in unknowns:
            letters = "uvhzq" if unknown.shape[1] == 1 else "UVZQ"
            name = problem.unused(letters, *found.values())
            if unknown.name.startswith((r"\mathbf", r"\boldsymbol")):
                name = rf"\mathbf{{{name}}}"
            found[unknown] = Var(name, unknown.shape)
        return found

    @cached_property
    def _matrix(self) -> Var | None:
        """The name of the Hessian by several scalars."""
        unknowns = self.problem.unknowns
        if len(unknowns) == 1 or not all(unknown.is_scalar for unknown in unknowns):
            return None
        return Var(self.problem.unused("HKG"), (len(unknowns), len(unknowns)))

    def _write_hessian(self) -> None:
        page, unknowns = self.page, self.problem.unknowns
        seconds = {pair: self._second(pair) for pair in self._hessian}
        page.say("Differentiate once more:")
        if self._matrix:
            page.let(Definition(self._matrix, _symmetric(seconds, unknowns)))
        if self._matrix and width(t.to_latex(_symmetric(self._hessian, unknowns))) <= MATRIX_WIDTH:
            page.chain(self._matrix, (_symmetric(self._hessian, unknowns), AGAIN))
        else:
            for pair, entry in self._hessian.items():
                page.chain(self._second(pair), (entry, AGAIN))

    def _short(self, term: Term) -> Term:
        return simplified(term, self.problem.algebra)

    def _second(self, pair: Pair) -> Term:
        first, second = pair
        sign = "nabla" if first == second and not first.is_scalar else "partial"
        return t.Derivative(t.Derivative(self.problem.name, first, sign=sign), second, sign=sign)  # type: ignore[arg-type]

    def _form(self, unknowns: Sequence[Var]) -> Term:
        """The second derivative along a direction, with its squares left whole."""
        if len(unknowns) == 1 and unknowns[0].is_scalar:
            return self._hessian[unknowns[0], unknowns[0]]
        rules = replace(self.problem.rules, moving=symbols(unknowns))
        form = self.problem.loss
        for _ in range(2):
            form = rules.algebra.tidy(rules.differential(form, self._directions.__getitem__))
        return rewritten(self._short(form), lambda part: _as_norm(part, rules.algebra))

    def _curves(self, form: Term, downwards: bool, *, strictly: bool = False) -> bool:
        sign = ("<" if downwards else ">") + "=" * (not strictly)
        return self.problem.proves(t.Relation(sign, form, t.ZERO))  # type: ignore[arg-type]

    def _write_form(self, form: Term) -> None:
        page, problem = self.page, self.problem
        sign, strict, other = ("≤", "<", "positive") if problem.maximize else ("≥", ">", "negative")
        unknowns, directions = problem.unknowns, list(self._directions.values())
        shapes = listed([declaration(direction) for direction in directions])
        start: Term
        rule = "collect into squares"
        if len(unknowns) == 1 and unknowns[0].is_scalar:
            page.blocks.pop()
            start, rule = self._second((unknowns[0], unknowns[0])), AGAIN
            sign = strict if self._curves(form, problem.maximize, strictly=True) else sign
        elif self._matrix:
            page.say("In any direction, its quadratic form is:")
            row = t.Block((tuple(directions),))
            start = t.mul(row, self._matrix, t.Block(tuple(zip(directions))))
        elif self._has_hessian:
            page.say("In any direction ", *shapes, ", the Hessian's quadratic form is:")
            start = t.add(*self._blockwise())
        else:
            step = Var(problem.unused("tsr", *directions))
            line = {u: t.add(u, t.mul(step, self._directions[u])) for u in unknowns}
            page.say("Along a line in any direction ", *shapes, ":")
            start, form = (
                t.substitute(problem.rules.unfolded(f), line) for f in (problem.loss, form)
            )
            start = t.Derivative(t.Derivative(start, step, sign="d"), step, sign="d")
            rule = "differentiate twice"
        page.chain(start, (form, rule), (sign, t.ZERO, f"no term is {other}"))

    def _blockwise(self) -> Iterator[Term]:
        for pair in self._hessian:
            (first, second), entry = (self._directions[u] for u in pair), self._second(pair)
            if first.is_scalar and not second.is_scalar:
                first, second = second, first
            twice = t.ONE if first == second else t.TWO
            yield self.problem.algebra.tidy(t.mul(twice, t.Transpose(first), entry, second))

    def _convex(self) -> Sentence:
        problem = self.problem
        shape = "concave" if problem.maximize else "convex"
        if self._has_convex_domain():
            return problem.name, f" is {shape}, so {self.point} is a global {problem.goal}."
        return (
            problem.name,
            f" is locally {shape}, so {self.point} is a local {problem.goal}.",
        )

    def _has_convex_domain(self) -> bool:
        """Whether the facts bound the unknowns by planes, within which the loss is smooth."""
        problem, rules = self.problem, self.problem.rules
        for fact in statements(problem.facts):
            sides = [
                side for side in fact.children if isinstance(side, Term) and rules.varies(side)
            ]
            if sides and (
                not isinstance(fact, t.Relation)
                or fact.sign == "!="
                or not all(isinstance(side, Var) for side in sides)
            ):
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

    def _at_the_point(self) -> Sentence | None:
        """The test on a Hessian that the stationarity equations make block diagonal."""
        problem, maximize = self.problem, self.problem.maximize
        there = {pair: self._reduced(pair) for pair in self._hessian}
        together = {(first, second) for stage in self.stages for first in stage for second in stage}
        if any(there[pair] != t.zeros(there[pair].shape) for pair in there if pair not in together):
            return None
        scalars = [unknown for unknown in problem.unknowns if unknown.is_scalar]
        if any(self._curves(there[u, u], not maximize, strictly=True) for u in scalars):
            raise self._wrong_way(is_saddle=len(problem.unknowns) > 1)
        alone = [stage[0] for stage in self.stages if len(stage) == 1 and stage[0].is_scalar]
        signed = [u for u in alone if self._curves(there[u, u], maximize, strictly=True)]
        blocks = [stage for stage in self.stages if stage[0] not in signed]
        if any(not self._curves(self._form(stage), maximize) for stage in blocks):
            return None
        for pair, entry in there.items():
            if entry != self._hessian[pair]:
                unknown, stage = self._earlier(pair)
                sides = eq.sides(self._equation(unknown), symbols(stage))
                premise = t.equation(*(total(side, unknown.shape) for side in sides))
                self.page.say("At the stationary point, ", self._second(pair), " simplifies:")
                self.page.deduce(premise, (t.equation(self._hessian[pair], entry), "substitute"))
        sign = "negative" if maximize else "positive"
        if blocks:
            return (
                f"The Hessian is {sign} semidefinite there. Wherever it is invertible too, "
                f"{self.point} is a strict local {problem.goal}.",
            )
        what = (
            "The second derivative there is"
            if len(alone) == 1
            else "The Hessian is diagonal there, and its diagonal is"
        )
        return (f"{what} {sign}, so {self.point} is a strict local {problem.goal}.",)

    def _earlier(self, pair: Pair) -> tuple[Var, Stage]:
        return next((u, stage) for stage in self.stages for u in stage if u in pair)

    def _equation(self, unknown: Var) -> eq.Monomials:
        gradient = self.problem.rules.unfolded(self.gradients[unknown])
        return equation(self.problem, gradient, self._earlier((unknown, unknown))[1])

    def _reduced(self, pair: Pair) -> Term:
        """An entry of the Hessian, less the multiple of an equation that takes the data out."""
        problem, entry = self.problem, self._hessian[pair]
        unknown, stage = self._earlier(pair)
        algebra = splitting(problem, stage)
        if entry.shape != unknown.shape or (set(pair) <= set(stage) and len(stage) > 1):
            return entry
        zero = self._equation(unknown)
        own = algebra.monomials(problem.rules.unfolded(entry))
        for pivot in zero:
            coefficient, data = pivot.parted(_is_data)
            like = [m.parted(_is_data)[0] for m in own if m.parted(_is_data)[1].kind == data.kind]
            ratio = [-monomial.scaled(coefficient.raised(-1)) for monomial in like]
            rest = merged([*own, *algebra.times(ratio, zero)])
            if like and data.factors and not any(m.parted(_is_data)[1].factors for m in rest):
                return one_fraction(rest, entry.shape, algebra)
        return entry

    def _undecided(self) -> Sentence:
        return (f"Whether {self.point} is a {self.problem.goal} is not proved here.",)

    def _wrong_way(self, *, is_saddle: bool = False) -> DerivationsError:
        name = t.to_text(self.problem.name)
        if is_saddle:
            return DerivationsError(
                f"the stationary point of {name} is no {self.problem.goal}: check the signs of its "
                f"terms, or {'leave out' if self.problem.maximize else 'add'} --maximize"
            )
        if self.problem.maximize:
            return DerivationsError(f"{name} has a minimum and no maximum: leave out --maximize")
        return DerivationsError(f"{name} has a maximum and no minimum: add --maximize")


def _is_data(factor: Term) -> bool:
    return not isinstance(factor, Var | t.Const | t.Add)


def _symmetric(entries: Mapping[Pair, Term], order: Sequence[Var]) -> Term:
    full = {**entries, **{(second, first): entry for (first, second), entry in entries.items()}}
    return t.Block(tuple(tuple(full[row, column] for column in order) for row in order))


def _as_norm(term: Term, algebra: Algebra) -> Term:
    """uᵀXᵀXu as ‖Xu‖², and uᵀXᵀAXu as (Xu)ᵀA(Xu)."""
    product = term.arg if isinstance(term, t.Trace) else term
    if not term.is_scalar or not isinstance(product, t.Mul):
        return term
    scalars = [factor for factor in product.factors if factor.is_scalar]
    chain = tuple(factor for factor in product.factors if not factor.is_scalar)
    if not chain or algebra.transposed(Monomial(chain=chain)).chain != chain:
        return term
    middle, is_odd = divmod(len(chain), 2)
    half = t.mul(*chain[middle + is_odd :])
    if not is_odd:
        return t.mul(*scalars, t.Pow(t.Norm(half, "" if product is term else "F"), t.TWO))
    return t.mul(*scalars, t.Transpose(half), chain[middle], half) if product is term else term
