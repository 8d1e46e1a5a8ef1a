"""`derive`: from a loss to its optimum, or from one side of an identity to the other."""

from collections.abc import Iterable

from derivations import terms as t
from derivations.steps.blocks import Chain
from derivations.steps.calculus.rewriting import explicit, put
from derivations.steps.derivation import Derivation
from derivations.steps.formula import Source
from derivations.steps.identities.writing import derive_identity
from derivations.steps.model import Model
from derivations.steps.optima import constrained, free, kinked
from derivations.steps.optima.outcome import Outcome, Sentence
from derivations.steps.page import Page, listed
from derivations.steps.sections.givens import separate
from derivations.steps.sections.kinks import kinks
from derivations.steps.sections.preparing import prepared
from derivations.steps.sections.problem import Problem
from derivations.steps.sections.reading import read_problem, spellings
from derivations.steps.sections.setting import as_written, write_setting
from derivations.terms import Definition, DerivationsError
from derivations.verdicts.conditions import conjuncts


def derive(
    loss: Source,
    wrt: Source | Iterable[Source] | None = None,
    given: Source | Iterable[Source] = (),
    *,
    maximize: bool = False,
    brief: bool = False,
    title: str | None = None,
) -> Derivation:
    r"""Work out the optimum of a loss, or without `wrt` an identity, proving each step.

    The loss and the shapes, facts and definitions in `given` are LaTeX or SymPy. A given on an
    unknown is a constraint. The unknowns in `wrt` may also go by their Python names. `brief` leaves
    only the results on the page.

    >>> line = derive(r"L = \sum_{i=1}^n (y_i - w x_i - b)^2", wrt=["w", "b"])
    >>> line.as_expected
    True
    >>> {name: round(value, 6) for name, value in line.solver()(x=[1, 2, 3], y=[3, 5, 7]).items()}
    {'w': 2.0, 'b': 1.0}
    """
    if wrt is None:
        if maximize:
            raise DerivationsError("name the unknowns to maximise over, as in --wrt w,b")
        return derive_identity(loss, given, brief=brief, title=title)
    problem = read_problem(loss, wrt, given, maximize)
    page = Page(title or f"The {problem.goal} of {t.to_text(problem.name)}", spellings(loss, given))
    write_setting(page, problem)
    setting, stated = [*page.blocks], [*page.given]
    problem = prepared(page, problem)
    way = constrained if problem.constraints else kinked if kinks(problem) else free
    outcome = way.optimum(page, problem)
    definitions = [known for known in page.given if isinstance(known, Definition)]
    proviso = _proviso(page, problem, outcome)
    if brief:
        results = [*(outcome.values or {}).values()]
        named = [d for d in t.used_definitions(results, definitions) if d not in stated]
        chains = [block for block in page.blocks if isinstance(block, Chain)]
        doubtful = [chain for chain in chains if not all(step.as_expected for step in chain.steps)]
        page.blocks = [*setting, *doubtful]
        if named:
            page.say("Define:")
            page.show(*named)
        page.blocks += outcome.summary
    page.say(*proviso, *outcome.conclusion)
    used = (problem.loss, *problem.constraints, *problem.facts, *(outcome.values or {}).values())
    model = Model(
        problem.loss,
        outcome.gradients,
        outcome.values,
        (*problem.facts, *problem.constraints, *outcome.assumed),
        tuple(t.used_definitions((*used, *outcome.gradients.values()), definitions)),
        maximize=maximize,
        aliases=problem.aliases,
        hessian=outcome.hessian,
    )
    return Derivation(page.title, tuple(page.blocks), model)


def _proviso(page: Page, problem: Problem, outcome: Outcome) -> Sentence:
    """The givens on the unknowns that the closed form is not proved to meet."""
    facts = [fact for fact in separate(problem.facts) if problem.rules.varying & t.free(fact)]
    if not outcome.values or not facts:
        return ()
    values, data = explicit(outcome.values), page.draft()
    data.given = [given for given in page.given if not any(given is f for f in problem.facts)]
    data.assume(*(fact for fact in separate(problem.facts) if fact not in facts))
    open_facts = []
    for fact in facts:
        there = put(t.unfold_all(conjuncts([fact]), problem.definitions)[0], values)
        if isinstance(there, t.Relation) and there.sign in "<>" and there.left.is_scalar:
            opposite = t.Relation(">=" if there.sign == "<" else "<=", there.left, there.right)
            if data.proves(opposite):
                raise DerivationsError(
                    f"the stationary point breaks {t.to_text(fact)}, so there is no {problem.goal} "
                    "inside that bound: allow equality in it"
                )
        if not data.proves(there):
            open_facts.append(fact)
    if not open_facts:
        return ()
    return (
        "The point counts only if it meets ",
        *listed(list(as_written(conjuncts(open_facts)))),
        ". ",
    )
