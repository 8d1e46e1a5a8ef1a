"""The optimum of a loss with kinks: case by case where that has a closed form."""

from collections.abc import Mapping
from dataclasses import replace

from derivations import terms as t
from derivations.steps.optima import iterating, reweighting
from derivations.steps.optima.convexity import is_convex
from derivations.steps.optima.outcome import Outcome, Sentence
from derivations.steps.optima.slopes import Slopes
from derivations.steps.optima.thresholds import Thresholds
from derivations.steps.page import Page, listed
from derivations.steps.sections.problem import Problem
from derivations.steps.sections.setting import write_kinks
from derivations.terms import Definition, Term, Var


def optimum(page: Page, problem: Problem) -> Outcome:
    page.heading("The gradient")
    problem = _with_slopes(page, problem)
    slopes = Slopes(problem)
    summary = slopes.write(page)
    write_kinks(page, problem)
    signed = t.Neg(problem.loss) if problem.maximize else problem.loss
    assumed: tuple[t.Prop, ...] = ()
    if not (convex := is_convex(signed, problem)):
        # Few say that the weight of a penalty is not negative.
        signs = tuple(t.Relation(">=", weight, t.ZERO) for weight in _weights(problem))
        hopeful = replace(problem, facts=(*problem.facts, *signs))
        if signs and is_convex(signed, hopeful):
            problem, assumed, convex = hopeful, signs, True
            page.say("Assume that ", *listed(signs), ".")
            page.assume(*signs)

    values = None
    cases = Thresholds(page.draft(), problem)
    if convex and (found := cases.write(slopes.values)) is not None:
        page.adopt(cases.page)
        values, summary = found or None, summary + cases.summary
    else:
        summary += iterating.write_descent(page, problem, slopes.values)
        page.say(
            "At a kink, any slope between those on its two sides will do. The rate must shrink."
        )
        _write_median(page, problem, slopes.values)
        reweighting.write_robust_weights(page, problem)
    page.heading(f"Is it a {problem.goal}?")
    point = "this point" if values else "any point with zero between its slopes"
    shape = "concave" if problem.maximize else "convex"
    conclusion: Sentence = (f"Whether {point} is a {problem.goal} is not proved here.",)
    if convex:
        ending = f"so {point} is a global {problem.goal}."
        conclusion = problem.name, f" is a sum of {shape} terms, {ending}"
    return Outcome(slopes.values, conclusion, values, summary, assumed)


def _with_slopes(page: Page, problem: Problem) -> Problem:
    """A function that is defined by cases has its slope found once, under a name."""
    for known in problem.definitions:
        match known:
            case Definition(t.Call(_, (Var() as letter,)) as head, t.Cases() as body) if (
                letter.is_scalar
            ):
                own = replace(head, name=problem.unused([r"\psi", "g", "h"]))
                slope = Definition(own, problem.rules.slope_by(body, letter))
                page.say("Differentiate ", head, " case by case, and name its slope:")
                page.let(slope)
                page.chain(t.Derivative(head, letter, sign="d"), (own, "case by case"))
                problem = replace(problem, definitions=(*problem.definitions, slope))
    return problem


def _weights(problem: Problem) -> list[Var]:
    factors = (base for m in problem.algebra.monomials(problem.loss) for base, _ in m.powers)
    plain = [
        f for f in dict.fromkeys(factors) if isinstance(f, Var) and not problem.rules.varies(f)
    ]
    return [weight for weight in plain if not problem.is_positive(weight)]


def _write_median(page: Page, problem: Problem, gradients: Mapping[Var, Term]) -> None:
    (unknown, gradient), *others = gradients.items()
    monomials = problem.algebra.monomials(gradient)
    match not others and len(monomials) == 1 and monomials[0].parted(problem.rules.varies)[1].term:
        case t.Sum(body=t.Apply("sign", (t.Add((Var() as one, t.Neg(Var() as other))),))) if (
            unknown in (one, other) and unknown.is_scalar
        ):
            sample = one if other == unknown else other
            page.say(
                "The slope changes sign where as many ", sample, " lie above ", unknown,
                " as below it: at their median.",
            )  # fmt: skip
