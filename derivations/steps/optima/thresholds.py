"""A slope a w − ρ with one jump, solved case by case: for a number, or for each entry of w."""

from collections.abc import Mapping
from functools import partial
from typing import NamedTuple

from derivations import terms as t
from derivations.steps.blocks import Block
from derivations.steps.calculus.entrywise import entry, lifted
from derivations.steps.calculus.monomials import total
from derivations.steps.calculus.rewriting import Line, replaced, rewritten
from derivations.steps.calculus.simplifying import simplified
from derivations.steps.optima import equations as eq
from derivations.steps.optima.iterating import update
from derivations.steps.optima.result import hatted
from derivations.steps.page import Page
from derivations.steps.sections.kinks import kinks
from derivations.steps.sections.problem import Problem
from derivations.terms import Definition, Term, Var


class Crossing(NamedTuple):
    """A line with this `rise` is zero at the `root`."""

    root: Term
    rise: Term


class Thresholds:
    """Writes on `page`, for a loss that is known to be convex."""

    def __init__(self, page: Page, problem: Problem) -> None:
        self.page, self.problem, self.algebra = page, problem, problem.algebra
        self.summary: list[Block] = []

    def write(self, gradients: Mapping[Var, Term]) -> dict[Var, Term] | None:
        """The optimum, or no values if only each coordinate has one, or None if neither has."""
        problem, corners = self.problem, kinks(self.problem)
        moving = t.free(*map(problem.rules.unfolded, corners))
        kinked = [unknown for unknown in problem.unknowns if unknown.symbol in moving]
        if len(corners) != 1 or len(kinked) != 1 or kinked[0].shape[1] != 1 or problem.maximize:
            return None
        (unknown,), (corner,) = kinked, corners
        gradient, name = problem.rules.unfolded(gradients[unknown]), hatted(unknown, problem)
        self.page.heading("Case by case")
        try:
            if unknown.is_scalar:
                if unknown.indices:
                    corner = rewritten(corner, partial(_as_member, unknown))
                value: Term | None = self._of_a_number(unknown, gradient, corner, name)
            elif corner == unknown and not unknown.indices:
                value = self._by_entries(unknown, gradient, name)
            else:
                return None
        except (eq.NoClosedForm, t.Unsupported):
            return None
        if not self.page.finish().as_expected:
            return None
        if len(problem.unknowns) > 1:
            self.page.say("This holds the other unknowns fixed. Update them in turn with it.")
            return {}
        return {unknown: value} if value and not problem.rules.varies(value) else {}

    def _by_entries(self, unknown: Var, gradient: Term, whole: Var) -> Term | None:
        """The whole vector, if its entries do not interact."""
        problem, page, tidy = self.problem, self.page, self.algebra.tidy
        index, size = Var(problem.unused("jkm")), unknown.shape[0]
        page.assume(t.Relation("<=", t.ONE, index), t.Relation("<=", index, t.size_term(size)))
        own, place = t.Part(unknown, index, t.ONE), (index, t.ONE)
        name, partial_derivative = (
            Var(whole.name, indices=(index,)),
            t.Derivative(problem.name, own),
        )
        smooth = tidy(replaced(gradient, {t.call("sign", unknown): t.zeros(unknown.shape)}))
        curvature = problem.by(unknown).derivative(smooth)
        if problem.rules.varies(curvature):
            raise eq.NoClosedForm
        if all(m.chain == (t.Identity(size),) for m in self.algebra.monomials(curvature)):
            slope = tidy(entry(gradient, place))
            page.say("Each entry is a problem of its own:")
            page.chain(partial_derivative, (slope, "one entry of the gradient"))
            return lifted(self._of_a_number(own, slope, own, name), unknown.shape, place)

        bend = Var(problem.unused("acs"), indices=(index,))
        pull = Var(problem.unused([r"\rho", "r", "z"]), indices=(index,))
        page.say("Hold all entries but ", own, " fixed, and name:")
        page.let(
            Definition(bend, tidy(entry(curvature, (index, index)))),
            Definition(pull, tidy(t.sub(t.mul(bend, own), entry(smooth, place)))),
        )
        page.say("The second does not depend on that entry:")
        page.chain(t.Derivative(pull, own), (t.ZERO, "its two terms cancel"))
        jump = entry(
            tidy(t.add(gradient, *((-m).term for m in self.algebra.monomials(smooth)))), place
        )
        slope = tidy(t.add(t.mul(bend, own), t.Neg(pull), jump))
        page.chain(partial_derivative, (slope, "one entry of the gradient"))
        value = self._of_a_number(own, slope, own, name)
        page.say("Coordinate descent repeats this for each entry in turn:")
        page.show(update(page, own, value))
        self.summary += page.blocks[-2:]
        return None

    def _of_a_number(self, unknown: Term, slope: Term, corner: Term, name: Var) -> Term:
        page, kink = self.page, self._crossing(corner, unknown).root
        above, below = (self._side(unknown, slope, kink, sign) for sign in (">", "<"))
        page.say(
            "Each zero counts only on its own side. If neither does, the slope jumps over zero at "
            "the kink. So define"
        )
        sides = t.Relation(">", above.root, kink), t.Relation("<", below.root, kink)
        value: Term = t.Cases(((above.root, sides[0]), (below.root, sides[1])), kink)
        page.let(Definition(name, value))
        if kink == t.ZERO and above.rise == below.rise:
            shrunk, draft = self._soft_threshold(above, below), page.draft()
            draft.assume(t.Relation(">", above.rise, t.ZERO))
            draft.say("In one line, that is")
            if draft.work(name, [], [Line(shrunk, "soft thresholding")]) == shrunk:
                page.adopt(draft)
                value = shrunk
        for rise in dict.fromkeys([above.rise, below.rise]):
            if not self.problem.is_positive(rise):
                page.say("This holds where ", t.Relation(">", rise, t.ZERO), ".")
        brief = page.draft()
        brief.heading("The result")
        brief.show(Definition(name, value))
        self.summary = brief.blocks
        return value

    def _side(self, unknown: Term, slope: Term, kink: Term, sign: t.Sign) -> Crossing:
        nearby = t.add(kink, t.num(1 if sign == ">" else -1))
        line = self.algebra.tidy(rewritten(slope, partial(self._as_at, {unknown: nearby})))
        crossing = self._crossing(line, unknown)
        case = t.Relation(sign, unknown, kink)
        self.page.say("If ", case, ", the slope is linear:")
        self.page.chain(slope, (line, "its sign"), using=[case])
        self.page.say("That line is zero at ", crossing.root, ":")
        self.page.chain(replaced(line, {unknown: crossing.root}), (t.ZERO, "cancel"))
        return crossing

    def _crossing(self, line: Term, unknown: Term) -> Crossing:
        letter = Var("the unknown")
        opened = self.algebra.opening([letter.symbol], splits=True)
        left, right = eq.sides(opened.monomials(replaced(line, {unknown: letter})), t.free(letter))
        if any(eq.degree(monomial, t.free(letter)) != 1 for monomial in left):
            raise eq.NoClosedForm
        linear = eq.collected(left, letter, opened)
        return Crossing(eq.divided(right, linear, opened), total(linear.left))

    def _as_at(self, point: Mapping[Term, Term], part: Term) -> Term:
        """A sign or a step as the number that it is at the point."""
        if isinstance(part, t.Apply) and part.name in ("sign", "step"):
            there = replaced(part.args[0], point)
            value = self.algebra.opening(t.free(there)).tidy(there)
            if there != part.args[0] and self.problem.is_positive(value):
                return t.ONE
            if there != part.args[0] and self.problem.is_positive(t.Neg(value)):
                return t.num(-1) if part.name == "sign" else t.ZERO
        return part

    def _soft_threshold(self, above: Crossing, below: Crossing) -> Term:
        def half(both: Term) -> Term:
            whole = t.Div(t.mul(above.rise, both), t.TWO)
            return simplified(self.algebra.opening(t.free(whole)).tidy(whole), self.algebra)

        centre, width = half(t.add(below.root, above.root)), half(t.sub(below.root, above.root))
        size = t.call("max", t.sub(t.call("abs", centre), width), t.ZERO)
        shrunk = t.mul(t.call("sign", centre), size)
        return shrunk if above.rise == t.ONE else t.Div(shrunk, above.rise)


def _as_member(member: Var, part: Term) -> Term:
    return member if isinstance(part, Var) and part.symbol == member.symbol else part
