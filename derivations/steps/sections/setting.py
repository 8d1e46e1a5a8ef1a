"""The opening of a page: the shapes, the facts, the definitions and the loss."""

from collections.abc import Iterator, Sequence, Set
from dataclasses import replace
from functools import partial

from derivations import terms as t
from derivations.steps.calculus.folding import folded
from derivations.steps.calculus.moments import Covariance
from derivations.steps.calculus.rewriting import in_order
from derivations.steps.formula import Formula, Source
from derivations.steps.page import Page, listed
from derivations.steps.sections.kinks import kinks
from derivations.steps.sections.problem import Problem
from derivations.terms import Definition, Prop, Term, Var
from derivations.terms.chance import Follows
from derivations.terms.densities import Density
from derivations.verdicts.conditions import conjuncts
from derivations.verdicts.sympy_claims import shape_latex, shaped_symbols, to_given


def write_givens(page: Page, problem: Problem) -> None:
    """The shapes, the facts and the definitions, in sentences that `check` reads back."""
    trees = (problem.loss, *problem.definitions, *problem.constraints, *problem.facts)
    bound = {p.symbol for d in problem.definitions for p in d.parameters if isinstance(p, Var)}
    hidden = bound | {definition.head.symbol for definition in problem.definitions}
    page.assume(*problem.facts, *problem.counts)
    words: list[Source] = []

    def sentence(opening: str, items: Sequence[Source], ending: str = "") -> None:
        words.extend([" " * bool(words) + opening, *listed(items), ending + "."] if items else [])

    sentence(
        "Let ", [declaration(var) for var in shaped_symbols(*trees) if var.symbol not in hidden]
    )
    facts = conjuncts(problem.facts)
    symmetric = {fact: matrix for fact in facts if (matrix := _symmetric(fact))}
    sentence("Let ", list(symmetric.values()), " be symmetric")
    with_laws = t.free(*(f.children[0] for f in facts if isinstance(f, t.Normal | Follows)))
    kinds = [f for f in facts if isinstance(f, t.Is) and f.property in ("integer", "random")]
    random = [fact.term for fact in kinds if fact.property == "random"]
    sentence("Let ", [var for var in random if not with_laws & t.free(var)], " be random")
    sentence("Let ", _fixed(problem, hidden), " be fixed")
    sentence("Assume that ", list(as_written([f for f in facts if f not in (*kinds, *symmetric)])))
    if words:
        page.say(*words)
    if problem.definitions:
        page.say("Define:")
        page.let(*in_order(problem.definitions))


def _symmetric(fact: Prop) -> Term | None:
    match fact:
        case t.Relation("=", t.Transpose(one), other) | t.Relation("=", other, t.Transpose(one)):
            return one if one == other else None
    return None


def _fixed(problem: Problem, hidden: Set[t.Symbol]) -> list[Var]:
    """The symbols that are not random, though they stand beside some that are."""
    random = problem.algebra.random
    means = [n for n in t.walk(problem.loss) if isinstance(n, t.Expect | Covariance)]
    trees = t.unfold_all(means, problem.definitions)
    symbols = t.free(*trees) - random - hidden - problem.rules.moving - t.integer_symbols(*trees)
    found = {var.symbol: var for var in t.walk(*trees) if isinstance(var, Var)}
    return [var for symbol, var in found.items() if symbol in symbols] if random else []


def write_setting(page: Page, problem: Problem) -> None:
    write_givens(page, problem)
    verb = ("maximise" if problem.maximize else "minimise") + "s" * (len(problem.unknowns) == 1)
    page.say("We look for the ", *listed(problem.wholes), f" that {verb}:")
    page.let(Definition(problem.name, problem.loss))
    if problem.constraints:
        page.say("subject to")
        page.show(*as_written(conjuncts(problem.constraints)))


def write_conditions(page: Page, problem: Problem) -> None:
    """Where the proofs on the page hold, less what the givens settle."""
    results = [step.result for step in page.finish().steps]
    if kinks(problem):
        # A proof speaks of the kinks in entries, with all definitions written out.
        results = [replace(result, assumed=()) for result in results]
    needs = [need for result in results for need in result.condition_terms]
    fold = partial(folded, definitions=problem.definitions, algebra=problem.algebra)
    left: list[Prop] = []
    for need in {t.to_latex(need): need for need in (n.map(fold) for n in needs)}.values():
        if not replace(problem, facts=(*problem.facts, *left)).proves(need):
            left.append(need)
    if left:
        page.say("This holds where ", *listed(list(as_written(left))), ".")
    write_kinks(page, problem)


def write_kinks(page: Page, problem: Problem) -> None:
    if corners := kinks(problem):
        each = " is" if all(corner.is_scalar for corner in corners) else " has an entry that is"
        page.say(
            "There may be a kink, and so no derivative, where ",
            *listed(corners, "or"),
            each,
            " zero.",
        )


def declaration(var: Var) -> Formula:
    return Formula(var if var.is_scalar else shape_latex(var))


def as_written(facts: list[Prop]) -> Iterator[Formula]:
    """Facts as they are usually written: 0 < p < 1 in one piece, and Ω ≻ 0."""
    while facts:
        fact = facts.pop(0)
        match fact:
            case Follows(var, Density("normal", _, (mean, covariance))):
                fact = t.Normal(var, mean, covariance)
        latex = to_given(fact)
        match fact, facts:
            case t.Relation("<" | "<=", _, middle), [t.Relation("<" | "<=", same), *_] if (
                middle == same
            ):
                latex += t.to_latex(facts.pop(0)).removeprefix(t.to_latex(same))
        yield Formula(fact if latex == t.to_latex(fact) else latex)
