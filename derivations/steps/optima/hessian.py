"""The second derivatives of a loss, and the quadratic form that they make."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations_with_replacement
from typing import Literal

from derivations import terms as t
from derivations.steps.calculus.algebra import Algebra
from derivations.steps.calculus.entrywise import compact, is_entrywise
from derivations.steps.calculus.monomials import Monomial
from derivations.steps.calculus.rewriting import length, rewritten
from derivations.steps.calculus.simplifying import simplified
from derivations.steps.page import Page, listed
from derivations.steps.sections.problem import Problem, symbols
from derivations.steps.sections.setting import declaration
from derivations.steps.writers.line_breaks import width
from derivations.terms import Definition, Term, Var

MATRIX_WIDTH = 70
MAX_LENGTH = 1200
AGAIN = "differentiate the gradient"

Pair = tuple[Var, Var]


@dataclass
class Hessian:
    problem: Problem
    gradients: Mapping[Var, Term]
    is_written: bool = False

    @property
    def is_known(self) -> bool:
        """Whether it has entries, and the rules can work them out."""
        try:
            return self.has_entries and bool(self.entries)
        except (t.Unsupported, t.OutOfBudget):
            return False

    @property
    def has_entries(self) -> bool:
        """By a matrix they would need four indices, and many long ones would fill pages."""
        unknowns = self.problem.unknowns
        size = len(unknowns) * sum(map(length, self.gradients.values()))
        return size <= MAX_LENGTH and all(unknown.shape[1] == 1 for unknown in unknowns)

    @cached_property
    def entries(self) -> dict[Pair, Term]:
        problem = self.problem
        return {
            (u, v): simplified(
                problem.by(v).derivative(self.gradients[u]), problem.algebra, problem.definitions
            )
            for u, v in combinations_with_replacement(problem.unknowns, 2)
        }

    def for_solver(self) -> Term | None:
        """The Hessian by one vector, unless it holds a diagonal matrix as large as the data."""
        unknown, *others = self.problem.unknowns
        if others or unknown.indices or unknown.is_scalar or not self.is_known:
            return None
        entry = self.entries[unknown, unknown]
        return None if any(isinstance(node, t.Diag) for node in t.walk(entry)) else entry

    def second(self, pair: Pair) -> Term:
        return second(self.problem.name, pair)

    def form(self, unknowns: Sequence[Var]) -> Term:
        """The second derivative along a direction, with its squares left whole."""
        if len(unknowns) == 1 and unknowns[0].is_scalar:
            return self.entries[unknowns[0], unknowns[0]]
        if any(unknown.indices for unknown in unknowns):
            return self._shortened(t.add(*self._blockwise(unknowns, self.entries.__getitem__)))
        form = self.along_a_line(unknowns)
        if is_entrywise(form) and self.has_entries:
            return self._shortened(
                t.add(*self._blockwise(unknowns, self.entries.__getitem__)), as_it_is=True
            )
        return form

    def along_a_line(self, unknowns: Sequence[Var] = ()) -> Term:
        """The form in all members of the unknowns, or of all unknowns."""
        unknowns = unknowns or self.problem.unknowns
        directions = {unknown.symbol: self._directions[unknown] for unknown in unknowns}
        rules, form = replace(self.problem.rules, moving=symbols(unknowns)), self.problem.loss
        for _ in range(2):
            change = rules.differential(
                form, lambda v: replace(directions[v.symbol], indices=v.indices)
            )
            form = rules.algebra.tidy(change)
        return self._shortened(form)

    def _shortened(self, form: Term, *, as_it_is: bool = False) -> Term:
        algebra, definitions = self.problem.algebra, self.problem.definitions
        form = form if as_it_is else simplified(algebra.tidy(compact(form)), algebra, definitions)
        return rewritten(form, lambda part: _as_norm(part, algebra))

    def write_entries(self, page: Page) -> None:
        unknowns = self.problem.unknowns
        seconds = {pair: self.second(pair) for pair in self.entries}
        if self.is_written:
            return
        self.is_written = True
        page.say("Differentiate once more:")
        if self.name:
            page.let(Definition(self.name, _symmetric(seconds, unknowns)))
        if self.name and width(t.to_latex(_symmetric(self.entries, unknowns))) <= MATRIX_WIDTH:
            page.chain(self.name, (_symmetric(self.entries, unknowns), AGAIN))
        else:
            for pair, entry in self.entries.items():
                page.chain(seconds[pair], (entry, AGAIN))

    def write_form(self, page: Page, unknowns: Sequence[Var], sign: str) -> None:
        """Show that the form in these unknowns has the sign."""
        problem, form, rule = self.problem, self.form(unknowns), "collect into squares"
        directions = [self._directions[unknown] for unknown in unknowns]
        anywhere = ("In any direction ", *listed(list(map(declaration, directions))))
        start: Term
        if len(unknowns) == 1 and unknowns[0].is_scalar:
            page.say("The second derivative is:" if self.is_written else "Differentiate once more:")
            start, rule = self.second((unknowns[0], unknowns[0])), AGAIN
        elif self.name and unknowns == problem.unknowns:
            page.say("In any direction, its quadratic form is:")
            start = t.mul(t.Block((tuple(directions),)), self.name, t.Block(tuple(zip(directions))))
        elif self.has_entries:
            page.say(
                *anywhere, ", the quadratic form of the Hessian by ", *listed(unknowns), " is:"
            )
            start = t.add(*self._blockwise(unknowns, self.second))
        else:
            page.say(*anywhere, ", the second derivative along a line is:")
            step, rule = Var(problem.unused("tsr", *directions)), "differentiate twice"
            line = {u: t.add(u, t.mul(step, self._directions[u])) for u in unknowns}
            start, form = (
                t.substitute(problem.rules.unfolded(f), line) for f in (problem.loss, form)
            )
            start = t.Derivative(t.Derivative(start, step, sign="d"), step, sign="d")
        other = "positive" if problem.maximize else "negative"
        page.chain(start, (form, rule), (sign, t.ZERO, f"no term is {other}"))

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
    def name(self) -> Var | None:
        """The name of the Hessian by several scalars."""
        unknowns = self.problem.unknowns
        if len(unknowns) == 1 or not self.has_entries or not all(u.is_scalar for u in unknowns):
            return None
        return Var(self.problem.unused("HKG"), (len(unknowns), len(unknowns)))

    def _blockwise(
        self, unknowns: Sequence[Var], entries: Callable[[Pair], Term]
    ) -> Iterator[Term]:
        for pair in combinations_with_replacement(unknowns, 2):
            (first, second), entry = (self._directions[u] for u in pair), entries(pair)
            if first.is_scalar and not second.is_scalar:
                first, second = second, first
            twice = t.ONE if first == second else t.TWO
            yield self.problem.algebra.tidy(t.mul(twice, t.Transpose(first), entry, second))


def second(name: Term, pair: Pair) -> Term:
    u, v = pair
    sign: Literal["nabla", "partial"] = "nabla" if u == v and not u.is_scalar else "partial"
    return t.Derivative(t.Derivative(name, u, sign=sign), v, sign=sign)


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
