"""From what the user typed to a `Problem`, or to a message that says what to add."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple, cast

from derivations import latex
from derivations import terms as t
from derivations.latex.symbols.priors import Usually
from derivations.steps.calculus.algebra import Algebra
from derivations.steps.calculus.entrywise import unstacked
from derivations.steps.calculus.moments import with_variances
from derivations.steps.calculus.monomials import total
from derivations.steps.calculus.rewriting import rewritten
from derivations.steps.formula import Source
from derivations.steps.sections.givens import with_constraints
from derivations.steps.sections.preparing import by_its_logarithm
from derivations.steps.sections.problem import Problem, for_all, symbols
from derivations.steps.sections.unknowns import namesake, spelt_out, with_plain_names, with_unknown
from derivations.steps.sections.vectors import (
    has_entries,
    scalar_products,
    with_entries,
    with_whole_vectors,
)
from derivations.terms import DerivationsError, ShapeError, Term, Var
from derivations.terms.densities import Density
from derivations.verdicts import Result, Verdict, is_provable, prove
from derivations.verdicts.conditions import conjuncts
from derivations.verdicts.meanings import condition_of
from derivations.verdicts.sympy_claims import as_node, read_sympy_claim, shape_latex

MAX_UNKNOWNS = 32
MAX_PARTS = 400
_HOLDING = Verdict.PROVED, Verdict.CONDITIONAL, Verdict.TESTED


class Identity(NamedTuple):
    """A relation that holds in a setting, if need be under a `condition` in words.

    `texts` are its sides as they were typed.
    """

    problem: Problem
    relation: t.Relation
    condition: str | None
    texts: tuple[str, ...]


def read_problem(
    loss: Source, wrt: Source | Iterable[Source], given: Source | Iterable[Source], maximize: bool
) -> Problem:
    """A loss to minimise or maximise."""
    given = _as_list(given)
    problem = _read_loss(loss, given, is_loss=True)
    if not problem.loss.is_scalar:
        raise ShapeError(
            f"the loss is {t.describe(problem.loss.shape)}, not a scalar: sum its entries or take "
            "a squared norm"
        )
    problem = _with_unknowns(problem, wrt)
    if intercept := _intercept(problem, loss, given):
        given = [rf"{intercept} \in \mathbb{{R}}", *given]
        problem = _with_unknowns(_read_loss(loss, given, is_loss=True), wrt)
    if clash := namesake(problem):
        # Σ xᵢ log xᵢ beside Ax = b speaks of one vector.
        unknown, other = clash
        family = unknown if unknown.indices else other
        if len(family.indices) == 1 and (known := problem.ranges.of(family.indices[0], family)):
            whole = shape_latex(Var(family.name, (t.term_size(known.upper), 1)))
            with suppress(DerivationsError):
                problem = _with_unknowns(_read_loss(loss, [whole, *given], is_loss=True), wrt)
        if namesake(problem):
            raise DerivationsError(
                f"a given speaks of {t.to_latex(other)}, and the unknown is {t.to_latex(unknown)}: "
                "if they are one thing, write them alike and declare its shape, and else rename one"
            )
    return with_constraints(by_its_logarithm(replace(problem, maximize=maximize)))


def _intercept(problem: Problem, loss: Source, given: Sequence[Source]) -> str | None:
    """The b of ‖Xw + b − y‖² is one number, as an entry for each row would fit any data."""
    if not isinstance(loss, str) or len(problem.unknowns) != 2:
        return None
    weights, offset = sorted(problem.unknowns, key=lambda var: var.name in Usually.OFFSET)
    are_vectors = weights.shape[1] == offset.shape[1] == 1 and weights.shape != offset.shape
    if not are_vectors or offset.is_scalar or offset.indices or offset.name not in Usually.OFFSET:
        return None
    name = re.escape(offset.name)
    is_bold = re.search(rf"\\(?:mathbf|boldsymbol|bm|vec)\W*{name}(?![a-z])", loss)
    uses = re.findall(rf"(?<![a-zA-Z\\]){name}(?![a-zA-Z])", " ".join([loss, *map(str, given)]))
    return offset.name if len(uses) == 1 and not is_bold else None


def read_function(
    expression: Source, wrt: Source | Iterable[Source], given: Source | Iterable[Source]
) -> Problem:
    """An expression to differentiate. By a symbol that has a definition, that is an input."""
    problem = _with_unknowns(_read_loss(expression, _as_list(given), is_loss=False), wrt)
    held = [d for d in problem.definitions if d.head.symbol not in symbols(problem.unknowns)]
    if len(problem.unknowns) > 1 and held != list(problem.definitions):
        name = next(d.head.name for d in problem.definitions if d not in held)
        raise DerivationsError(
            f"{t.to_text(Var(name))} is defined by other symbols: differentiate by it alone, or "
            "by those, which shows its derivative on the way"
        )
    problem = replace(problem, definitions=tuple(held))
    _refuse_hidden_dependence(problem)
    return _with_free_indices(problem)


def read_identity(identity: Source, given: Source | Iterable[Source]) -> Identity:
    """An equation or an inequality that holds."""
    texts: tuple[str, ...] = ()
    if isinstance(identity, str):
        sides = (side for one in latex.parse(identity).statements for side in one.chain.sides)
        texts = tuple(identity[slice(*side.span)] for side in sides)
    if (
        len(texts) != 2
        if isinstance(identity, str)
        else not isinstance(as_node(identity), t.Relation)
    ):
        raise DerivationsError(
            "write one equation to derive, as in '(a + b)^2 = a^2 + 2ab + b^2', or name the "
            "unknowns of a loss, as in --wrt w,b"
        )
    result = prove(identity, _as_list(given))
    if result.verdict not in _HOLDING or not result.claim:
        raise DerivationsError(_why_not(result))
    relation = with_variances(result.claim.statement)
    if not isinstance(relation, t.Relation) or relation.sign in ("!=", "~="):
        raise DerivationsError("only an equation or an inequality can be derived")
    facts, condition = (
        tuple(map(with_variances, _restricting(result.claim.facts))),
        condition_of(result),
    )
    definitions = tuple(map(with_variances, result.claim.definitions))
    if result.verdict == Verdict.TESTED:
        # The reader may guess that a capital is random, but a design matrix seldom is.
        random = [f for f in facts if isinstance(f, t.Is) and f.property == "random"]
        guesses = [fact for fact in random if fact.term.shape[1] != 1]
        fewer = tuple(fact for fact in facts if fact not in guesses)
        if guesses and is_provable(t.Claim(relation, fewer, definitions)):
            facts = fewer
            condition = " and ".join(f"{t.to_text(guess.term)} is not random" for guess in guesses)
    problem = Problem(Var("?"), t.sub(relation.left, relation.right), (), facts, definitions)
    return Identity(problem, relation, condition, texts)


def _why_not(result: Result) -> str:
    if result.verdict != Verdict.REFUTED:
        return f"this cannot be derived: {result.message}"
    words = f"this does not hold: {result.counterexample or result.message}"
    match result.claim:
        case t.Claim(t.Relation(_, Var() | t.Call() as head), _, known) if not t.used_definitions(
            [head], known
        ):
            return f"{words}. If it is a loss, name its unknowns, as in --wrt w,b"
    if result.suggestion:
        return f"{words}. This is proved: {result.suggestion}"
    return words + (f". It holds if {result.assumption}" if result.assumption else "")


def spellings(*sources: Source | Iterable[Source]) -> dict[str, str]:
    """The author's way to write a logarithm and a transpose."""
    ways = [("log", r"\ln"), ("transpose", r"\top"), ("transpose", r"\mathsf{T}")]
    texts = [text for source in sources for text in _as_list(source) if isinstance(text, str)]
    return {name: way for name, way in ways if any(way in text for text in texts)}


def _as_list(items: Source | Iterable[Source]) -> list[Source]:
    return list(items) if isinstance(items, list | tuple | Iterator | dict) else [items]


def _with_unknowns(problem: Problem, wrt: Source | Iterable[Source]) -> Problem:
    names = [name for item in _as_list(wrt) for name in _names(item)]
    if not 0 < len(names) <= MAX_UNKNOWNS:
        raise DerivationsError(f"name from 1 to {MAX_UNKNOWNS} unknowns, as in --wrt w,b")
    laws = [
        node for node in t.walk(problem.loss, *problem.definitions) if isinstance(node, Density)
    ]
    needs = [need for law in laws for need in law.domain() if isinstance(need, t.Is)]
    definite = [
        for_all(need, need.term)
        for need in needs
        if isinstance(need.term, Var) and "definite" in need.property
    ]
    problem = replace(problem, facts=tuple(dict.fromkeys([*problem.facts, *definite])))
    problem = problem.rewritten(unstacked)
    problem = with_whole_vectors(with_plain_names(with_entries(problem)))
    for name in dict.fromkeys(own for typed in names for own in spelt_out(problem, typed)):
        problem = with_unknown(problem, name)
    # The reader takes every symbol under an expectation for random.
    chances = [t.Is(unknown, "random") for unknown in problem.unknowns]
    facts = tuple(fact for fact in problem.facts if fact not in chances)
    problem = replace(problem, loss=with_variances(problem.loss), facts=facts)
    return with_whole_vectors(problem) if has_entries(scalar_products(problem)) else problem


def _refuse_hidden_dependence(problem: Problem) -> None:
    """An equation that is no definition, such as a recurrence, would be passed over."""
    data = t.free(problem.rules.unfolded(problem.loss)) - problem.rules.moving
    for fact in conjuncts(problem.facts):
        is_tie = (
            isinstance(fact, t.Relation)
            and fact.sign == "="
            and problem.rules.varying & t.free(fact)
        )
        if is_tie and (tied := (data & t.free(fact)) - t.integer_symbols(fact, problem.loss)):
            names = ", ".join(sorted(t.to_text(Var(symbol.name)) for symbol in tied))
            raise t.Unsupported(
                f"{t.to_text(fact)} does not define {names} outright, so no derivative can follow "
                "it: write each step of a recurrence as a definition of its own"
            )


def _with_free_indices(problem: Problem) -> Problem:
    """An expression for any i, such as eᶻⁱ / Σⱼ eᶻʲ, is a member of a family."""
    # The y of −log p_y, for a defined vector p, is a label and belongs to the data.
    defined = {known.head.symbol for known in problem.definitions}
    nodes = [
        n
        for n in t.walk(problem.loss)
        if isinstance(n, Var) or (isinstance(n, t.Part) and not defined & t.free(n.arg))
    ]
    places = [k for node in nodes for k in node.children]
    free = t.free(problem.loss) - t.size_symbols(problem.loss)
    indices = [
        k
        for k in dict.fromkeys(places)
        if isinstance(k, Var) and k.is_scalar and not k.indices and k.symbol in free
    ]
    name = replace(problem.name, indices=tuple(indices))
    return replace(
        problem,
        name=name,
        facts=tuple(dict.fromkeys([*problem.facts, *problem.ranges.facts(name, problem.loss)])),
    )


def _names(unknown: Source) -> list[str]:
    if isinstance(unknown, str):
        return [name.strip() for name in re.split(r",(?![^{]*\})", unknown) if name.strip()]
    return [getattr(unknown, "name", None) or t.to_latex(as_node(unknown))]


def _read_loss(loss: Source, given: Sequence[Source], *, is_loss: bool) -> Problem:
    name, body = _named_latex(loss) if isinstance(loss, str) else _named_object(loss)
    try:
        if all(isinstance(part, str) for part in (loss, *given)):
            reading = _read_latex(str(body), given, loss, constraining=is_loss)
            claim = _with_spare_names(reading)
        else:
            twice = f"{body} = {body}" if isinstance(body, str) else t.equation(body, body)
            claim = read_sympy_claim(twice, given, [loss])[0]
    except ShapeError as error:
        raise ShapeError(f"the formula is ill-formed: {error}") from None
    term, definitions = cast(Term, claim.statement.children[0]), claim.definitions
    whole = t.unfold_all([term], definitions)[0]
    if whole.weight > MAX_PARTS:
        raise t.OutOfBudget(f"with its definitions the formula has over {MAX_PARTS} parts")
    problem = Problem(Var("?"), term, (), _restricting(claim.facts), definitions)
    usual = "LJF" if is_loss else "fghF" if term.shape[1] == 1 else "FGH"
    is_taken = any(
        isinstance(node, Var) and node.name == name for node in t.walk(term, *definitions)
    )
    own = name if name and not is_taken else problem.unused(usual)
    return replace(problem, name=Var(own, term.shape), is_named=own == name)


def _restricting(facts: Sequence[t.Prop]) -> tuple[t.Prop, ...]:
    """That a symbol is any real number only declares it."""
    return tuple(
        fact
        for fact in facts
        if not all(
            isinstance(p, t.Is) and p.property == "any real number" for p in conjuncts([fact])
        )
    )


def _read_latex(
    body: str, given: Sequence[str], about: str, *, constraining: bool
) -> latex.Reading:
    """The reader leaves out a definition that nothing uses, but b = Ax is meant as Ax = b."""
    scope = latex.read_given(given, about=[about])
    reading = latex.problem_reading(body, scope)
    used = {known.head.name for known in reading.claim.definitions}
    names = [symbol.name for symbol in t.free(reading.claim.statement)]
    loose = {
        naming.text: naming
        for naming in scope.definitions.values()
        if constraining
        and naming.name not in used
        and not naming.parameters
        and not any(name.startswith(f"{naming.name}_") for name in names)
    }
    if not loose:
        return reading
    equations = [text for text in given if text not in loose]
    equations += [
        f"({latex.to_source(n.body)}) - {latex.to_source(n.left)} = 0" for n in loose.values()
    ]
    return latex.problem_reading(body, latex.read_given(equations, about=[about]))


def _with_spare_names(reading: latex.Reading) -> t.Claim:
    """A definition that the expression does not use is a name for a part of the result."""
    claim, scope = reading.claim, reading.context.scope
    shapes = {symbol.name: symbol for symbol in t.free(claim.statement, *claim.definitions)}
    definitions = dict.fromkeys(claim.definitions)
    for naming in scope.definitions.values():
        if naming.name not in {known.head.name for known in definitions}:
            more = latex.problem_reading(naming.left, scope).claim.definitions
            if all(shapes.get(symbol.name, symbol) == symbol for symbol in t.free(*more)):
                definitions |= dict.fromkeys(more)
    return replace(claim, definitions=tuple(definitions))


def _named_latex(loss: str) -> tuple[str | None, str]:
    found = latex.parse(loss).statements
    if len(found) != 1 or [sign.kind for sign in found[0].chain.signs] not in ([], ["="]):
        raise DerivationsError("write one loss, as in 'L = (w - 5)^2', and all else as a given")
    *head, body = found[0].chain.sides
    return latex.name_of(head[0], latex.Scope()) if head else None, loss[slice(*body.span)]


def _named_object(loss: Source) -> tuple[str | None, Term]:
    match node := as_node(loss):
        case t.Relation("=", Var(name) | t.Call(name), body):
            return name, _as_written(body)
        case Term():
            return None, _as_written(node)
    raise DerivationsError("the loss must be an expression, or an equation such as Eq(L, ...)")


def _as_written(term: Term) -> Term:
    """SymPy turns (Xw − y)ᵀ into wᵀXᵀ − yᵀ, and sorts the factors of a product its own way."""
    algebra = Algebra()

    def folded(part: Term) -> Term:
        if not isinstance(part, t.Add) or part.is_scalar:
            return part
        turned = total(map(algebra.transposed, algebra.monomials(part)))
        return t.Transpose(turned) if turned.weight < part.weight else part

    return algebra.tidy(rewritten(term, folded))
