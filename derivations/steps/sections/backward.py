"""Backpropagation: the chain rule through a loss's definitions, a layer at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from derivations import terms as t
from derivations.steps.calculus.entrywise import compact
from derivations.steps.calculus.folding import folded
from derivations.steps.calculus.gradients import Differentiator
from derivations.steps.calculus.rewriting import Line, divides, has, in_order, length, rewritten
from derivations.steps.calculus.rules import CHAIN, DEFINITION, Rules
from derivations.steps.calculus.simplifying import SHORTER, simplifications, without_leading_minus
from derivations.steps.calculus.transposing import inner_product
from derivations.steps.page import Page, listed
from derivations.steps.sections.problem import Problem
from derivations.steps.sections.setting import as_written
from derivations.steps.sections.unknowns import apart
from derivations.terms import Definition, Term, Var

LONGEST = 60  # A result that would be longer with its δs written out keeps them.


def layers(problem: Problem) -> list[Definition]:
    """The definitions of symbols that vary, each after those that it uses."""
    used = t.used_definitions([problem.loss], problem.definitions)
    return [d for d in in_order(used) if isinstance(d.head, Var) and problem.rules.varies(d.head)]


def with_layers(problem: Problem) -> Problem:
    """The problem with names for what goes into each function of a vector or a matrix, and for
    what comes out, as no line can hold their derivatives by a matrix."""
    named: dict[Term, Var] = {}

    def name(part: Term, letters: str) -> Term:
        if not isinstance(part, Var) and part not in named:
            letters = letters.upper() if part.shape[1] != 1 else letters
            letters_left = [*letters, *(f"{letters[0]}_{{{k}}}" for k in range(1, len(named) + 2))]
            places = (k for var in t.walk(part) if isinstance(var, Var) for k in var.indices)
            indices = tuple(k for k in dict.fromkeys(places) if t.free(k) <= t.free(part))
            named[part] = Var(problem.unused(letters_left, *named.values()), part.shape, indices)
        return named.get(part, part)

    def layer(part: Term) -> Term:
        is_function = isinstance(part, t.Apply | t.Softmax | t.Entrywise) and not part.is_scalar
        places = [k for var in t.walk(part) if isinstance(var, Var) for k in var.indices]
        if not is_function or not all(isinstance(k, Var) for k in places) or not varies(part):
            return part
        return name(part.map(lambda arg: name(arg, "zsu") if varies(arg) else arg), "ahp")

    def varies(part: Term) -> bool:
        return problem.rules.varies(part) or bool(t.free(part) & t.free(*named.values()))

    loss = rewritten(problem.loss, layer)
    own = [Definition(head, body) for body, head in named.items()]
    return replace(problem, loss=loss, definitions=(*problem.definitions, *own))


@dataclass
class Backward:
    """Writes on `page`. Each δ has a formula in later δs, in `steps`, and a `closed` one."""

    page: Page
    problem: Problem
    steps: list[Definition] = field(default_factory=list)
    closed: list[Definition] = field(default_factory=list)

    @cached_property
    def layers(self) -> list[Definition]:
        return layers(self.problem)

    @cached_property
    def deltas(self) -> dict[t.Symbol, Var]:
        names = {}
        for known in self.layers:
            head = known.head
            assert isinstance(head, Var)
            delta = replace(head, name=rf"\delta_{{{head.name}}}")
            names[head.symbol] = t.fresh(delta, self.problem.loss, *self.problem.definitions)
        return names

    def write_pass(self) -> None:
        name, page = self.problem.name, self.page
        page.say(
            "Name the derivative",
            "s" * (len(self.layers) > 1),
            " of ",
            name,
            " by ",
            *listed([Var(d.head.name) for d in reversed(self.layers)]),
            ":",
        )
        page.let(
            *(
                Definition(self.deltas[d.head.symbol], t.Derivative(name, d.head))
                for d in reversed(self.layers)
            )
        )
        if len(self.layers) > 1:
            page.say("Each follows from those after it, so work from the last layer to the first.")
        for known in reversed(self.layers):
            member = self._member(known)
            delta = replace(self.deltas[member.symbol], indices=member.indices)
            short, closed = self.write(member, always=False)
            self.steps.append(Definition(delta, short))
            self.closed.append(Definition(delta, closed))

    def write(self, member: Var, *, always: bool = True) -> tuple[Term, Term]:
        """The chain for one derivative, its shortest formula, and its formula without δs.

        The δs are written out where that makes it shorter, or `always` unless it is too long.
        """
        problem = self.problem
        lines = list(self._lines(member))
        closing = list(simplifications(lines[-1].term, problem.algebra, problem.definitions))
        short = [*lines, *closing][-1].term
        ending = self._written_out(short)
        if ending and length(ending[-1].term) <= (LONGEST if always else length(short)):
            closing += ending

        draft = self.page.draft()
        if bounds := [fact for fact in problem.ranges.facts(member) if fact not in problem.facts]:
            draft.say("For ", *listed(list(as_written(bounds.copy()))), ":")
            draft.assume(*bounds)
        facts = [*problem.facts, *problem.counts, *bounds]
        draft.wider = lambda *sides: ([*facts, *known] for known in self._wider(member, sides))
        end = draft.work(t.Derivative(problem.name, member), lines, closing)
        self.page.blocks += draft.blocks
        is_shown = any(step.right.term == short for step in draft.finish().steps)
        closed = problem.algebra.tidy(t.unfold_all([end], self.closed)[0])
        return min(end, short if is_shown else end, key=length), closed

    def _written_out(self, term: Term) -> list[Line]:
        algebra, closed = self.problem.algebra, t.unfold_all([term], self.closed)[0]
        if closed == term or length(closed) > 3 * LONGEST:
            return []
        count = sum(known.head.symbol in t.free(term) for known in self.closed)
        rule = "write out δ" if count == 1 else "write out each δ"
        tidy = without_leading_minus(algebra.tidy(compact(closed)))
        cancels = divides(closed) and length(tidy) < SHORTER * length(closed)
        lines = [Line(closed, rule), Line(tidy, "cancel")] if cancels else [Line(tidy, rule)]
        return [*lines, *simplifications(tidy, algebra, self.problem.definitions)]

    def _wider(self, member: Var, sides: Sequence[Term]) -> Iterator[list[Definition]]:
        """Settings without most layers, so that a deep network costs no more than a shallow one.

        What holds for any values of the earlier layers, and for any loss of the next, holds here.
        """
        problem = self.problem
        if not any(has(side, t.Derivative) for side in sides) and self.page.finish().as_expected:
            # The δs have proved formulas, and a line without a derivative needs no more.
            yield [*self.steps]
        functions = [known for known in problem.definitions if isinstance(known.head, t.Call)]
        rules = Rules(problem.algebra, tuple(functions), frozenset([member.symbol]))
        users = [known for known in self.layers if rules.varies(known.body)]
        if not users:
            yield [*functions, Definition(problem.name, problem.loss)]
        elif len(users) == 1 and not rules.varies(problem.loss) and not users[0].parameters:
            (known,) = users
            loss = Definition(problem.name, t.Call("any loss", (known.head,)))
            yield [
                *functions,
                known,
                loss,
                Definition(self._delta(known), t.Derivative(problem.name, known.head)),
            ]

    def _member(self, known: Definition) -> Var:
        """The head, with other indices where an unknown has its letters for another range."""
        head, problem = known.head, self.problem
        assert isinstance(head, Var)

        def ends(index: Term, *nodes: t.Node) -> object:
            return (found := problem.ranges.of(index, *nodes)) and (found.lower, found.upper)

        taken = {k: ends(k, unknown) for unknown in problem.unknowns for k in unknown.indices}
        indices: list[Term] = []
        for own in head.indices:
            is_free = own not in taken or taken[own] == ends(own, known)
            indices.append(own if is_free else Var(problem.unused("kjmlcrs", *indices)))
        return replace(head, indices=tuple(indices))

    def _lines(self, member: Var) -> Iterator[Line]:
        problem = apart(replace(self.problem, unknowns=(member,)))
        functions = tuple(d for d in problem.definitions if isinstance(d.head, t.Call))
        by = Differentiator(problem.algebra, functions, member)
        users = [
            known
            for known in in_order(problem.definitions)
            if known.head.symbol in self.deltas and by.rules.varies(known.body)
        ]
        is_direct = by.rules.varies(problem.loss)
        if not users:
            start = t.Derivative(problem.loss, member)
            yield from (Line(start, DEFINITION), *by.lines(start))
            return
        if len(users) == 1 and not is_direct:
            yield from self._by_jacobian(users[0], member)
        parts = [by.derivative(problem.loss)] * is_direct
        for known in users:
            paired = self._paired(known, inner_product(self._delta(known), known.head))
            parts.append(replace(by, definitions=(*functions, known)).derivative(paired))
        found = folded(t.add(*parts), problem.definitions, problem.algebra)
        heads = [problem.name] * is_direct + [Var(known.head.name) for known in users]
        rule = f"{CHAIN} through {', '.join(map(t.to_text, heads))}"
        yield Line(problem.algebra.tidy(compact(found)), rule)

    def _by_jacobian(self, known: Definition, member: Var) -> Iterator[Line]:
        """The chain rule in general, unless it would need a derivative with three indices."""
        head, delta = known.head, self._delta(known)
        if head.shape[1] == 1 and (member.shape[1] == 1 or head.is_scalar):
            slope = t.Derivative(head, member)
            product = t.mul(delta, slope) if head.is_scalar else t.mul(t.Transpose(slope), delta)
            yield Line(self._paired(known, product), CHAIN)

    def _delta(self, known: Definition) -> Var:
        return replace(self.deltas[known.head.symbol], indices=known.parameters)

    def _paired(self, known: Definition, term: Term) -> Term:
        """A term summed over all members of a layer."""
        return self.problem.ranges.summed(term, known.parameters, known)
