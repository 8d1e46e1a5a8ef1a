"""One quadratic form against another: stationary points that are eigenvectors."""

from collections.abc import Mapping
from dataclasses import replace

from derivations import terms as t
from derivations.steps.calculus.monomials import total
from derivations.steps.optima import equations as eq
from derivations.steps.optima.outcome import Outcome, Sentence
from derivations.steps.optima.stages import splitting
from derivations.steps.page import Page
from derivations.steps.sections.problem import Problem
from derivations.terms import Term, Var


def matrix_of(form: Term, problem: Problem) -> Term | None:
    """The symmetric A, if a term is uᵀAu in the problem's one unknown vector."""
    unknown, *others = problem.unknowns
    if (
        others
        or unknown.indices
        or unknown.is_scalar
        or unknown.shape[1] != 1
        or not form.is_scalar
    ):
        return None
    algebra, form = splitting(problem, [unknown]), problem.rules.unfolded(form)
    try:
        half = algebra.monomials(t.Div(problem.by(unknown).derivative(form), t.TWO))
        if not half or any(eq.degree(monomial, t.free(unknown)) != 1 for monomial in half):
            return None
        matrix = total(eq.collected(half, unknown, algebra).left)
    except (eq.NoClosedForm, t.Unsupported):
        return None
    matrix = problem.algebra.tidy(t.mul(matrix, t.Identity(unknown.shape[0])))
    is_whole = problem.proves(t.equation(form, t.mul(t.Transpose(unknown), matrix, unknown)))
    return matrix if is_whole else None


def of_constraint(
    page: Page, problem: Problem, constraint: t.Relation, multiplier: Var, gradient: Term
) -> Sentence | None:
    """uᵀAu where uᵀBu = c, given the gradient of its Lagrangian."""
    top, bottom = matrix_of(problem.loss, problem), matrix_of(constraint.left, problem)
    if not top or not bottom or problem.rules.varies(constraint.right):
        return None
    (unknown,), tidy = problem.unknowns, problem.algebra.tidy
    equation = t.equation(tidy(t.mul(top, unknown)), tidy(t.mul(multiplier, bottom, unknown)))
    page.say("Set the derivative to zero:")
    page.deduce(t.equation(gradient, t.zeros(unknown.shape)), (equation, "rearrange"))
    value = tidy(t.mul(multiplier, constraint.right))
    multiplied = equation.map(lambda side: tidy(t.mul(t.Transpose(unknown), side)))
    page.say("Multiply from the left by ", t.Transpose(unknown), ", and use the constraint:")
    page.deduce([multiplied, constraint], (t.equation(problem.name, value), "substitute"))
    is_bounded = problem.is_positive(constraint.right)
    return _conclusion(problem, top, bottom, multiplier, is_bounded=is_bounded)


def of_quotient(page: Page, problem: Problem, gradients: Mapping[Var, Term]) -> Outcome | None:
    """uᵀAu / uᵀBu."""
    loss = problem.loss
    if not isinstance(loss, t.Div):
        return None
    top, bottom = matrix_of(loss.numerator, problem), matrix_of(loss.denominator, problem)
    if not top or not bottom:
        return None
    (unknown,), tidy, draft = problem.unknowns, problem.algebra.tidy, page.draft()
    pulled, pushed = (tidy(t.mul(matrix, unknown)) for matrix in (top, bottom))
    equation = t.equation(pulled, tidy(t.mul(problem.name, pushed)))
    draft.heading("The stationary points")
    draft.say("Set the derivative to zero:")
    draft.deduce(
        t.equation(gradients[unknown], t.zeros(unknown.shape)),
        (t.equation(pulled, t.mul(loss, pushed)), "multiply by the denominator, rearrange"),
        (equation, f"definition of {t.to_text(problem.name)}"),
    )
    if not draft.finish().as_expected:
        return None
    page.adopt(draft)
    match problem.algebra.monomials(problem.rules.unfolded(top)):
        case [single] if (
            problem.maximize and len(single.chain) == 2 and single.chain[0].shape[1] == 1
        ):
            direction = tidy(t.mul(t.Inverse(bottom), single.chain[0]))
            page.say(
                "The left side is a multiple of ", single.chain[0], ". So unless ", problem.name,
                " is zero there, ", unknown, " is a multiple of ", direction, ".",
            )  # fmt: skip
    scale = t.equation(loss.denominator, t.ONE)
    page.say("Scaling ", unknown, " changes nothing, so take the one with ", scale, ".")
    brief = replace(page, blocks=[draft.blocks[0]])
    brief.show(equation)
    conclusion = _conclusion(problem, top, bottom, problem.name, is_bounded=True)
    return Outcome(gradients, conclusion, None, brief.blocks, (scale,))


def _conclusion(
    problem: Problem, top: Term, bottom: Term, value: Var, *, is_bounded: bool
) -> Sentence:
    """A positive definite B makes the ellipsoid compact, so that the optimum is attained."""
    is_plain = isinstance(bottom, t.Identity)
    matrix = top if is_plain else problem.algebra.tidy(t.mul(t.Inverse(bottom), top))
    found = (
        "So a stationary ",
        problem.unknowns[0],
        " is an eigenvector of ",
        matrix,
        ", with the eigenvalue ",
        value,
        ". ",
    )
    if not is_bounded or problem.rules.varying & t.free(*problem.facts):
        return (*found, f"Which of them is the {problem.goal} is not proved here.")
    lead: Sentence = (
        ("The",)
        if is_plain or problem.is_positive(bottom)
        else ("If ", bottom, " is positive definite, the")
    )
    return (
        *found,
        *lead,
        f" {problem.goal} is at the {'largest' if problem.maximize else 'smallest'} eigenvalue.",
    )
