"""From what the user typed to a `Problem`, or to a message that says what to add."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from difflib import get_close_matches
from functools import partial
from typing import cast

from derivations import latex
from derivations import terms as t
from derivations.latex import syntax
from derivations.steps.calculus.algebra import Algebra
from derivations.steps.calculus.gradients import replaced, rewritten
from derivations.steps.calculus.logarithms import expand_logarithms
from derivations.steps.calculus.monomials import total
from derivations.steps.formula import Source
from derivations.steps.model import orderings
from derivations.steps.sections.problem import Problem
from derivations.steps.sections.vectors import as_vector
from derivations.terms import DerivationsError, Prop, ShapeError, Term, Var
from derivations.terms.names import latex_name, python_name, python_names
from derivations.terms.printing import numbered_name
from derivations.verdicts.conditions import conjuncts
from derivations.verdicts.sympy_claims import as_node, read_sympy_claim, shaped_symbols

MAX_UNKNOWNS = 8
MAX_PARTS = 400
SQUARES = ("^2", "^{2}", "**2", "²", "2", "_2", "_sq", "_squared")
DECLARE = r"declare each vector and matrix, as in --given 'X \in \mathbb{R}^{n \times d}'"


def read_problem(
    loss: Source, wrt: Source | Iterable[Source], given: Source | Iterable[Source], maximize: bool
) -> Problem:
    problem = replace(_read_loss(loss, _as_list(given)), maximize=maximize)
    names = [name for item in _as_list(wrt) for name in _names(item)]
    if not 0 < len(names) <= MAX_UNKNOWNS:
        raise DerivationsError(f"name from 1 to {MAX_UNKNOWNS} unknowns, as in --wrt w,b")
    for name in dict.fromkeys(names):
        problem = _with_unknown(problem, name)
    for fact in conjuncts(problem.facts):
        match fact:
            case t.Relation("=", left, right) if (
                t.Transpose(left) == right or t.Transpose(right) == left
            ):
                pass
            case t.Relation("=") | t.Member() if problem.rules.moving & t.free(fact):
                raise t.Unsupported(
                    f"{t.to_text(fact)} constrains an unknown: solve it for one of them and put "
                    "that into the loss"
                )
    if any(isinstance(node, t.Product) for node in _factors(problem.loss)):
        # A likelihood has its extremes where its logarithm has them.
        problem = replace(
            problem,
            name=Var(problem.unused([r"\ell", "J", "F"])),
            loss=t.call("log", problem.name),
            definitions=(*problem.definitions, t.Definition(problem.name, problem.loss)),
        )
    return replace(problem, facts=(*problem.facts, *dict.fromkeys(_domain(problem))))


def spellings(loss: Source) -> dict[str, str]:
    """The author's way to write a logarithm and a transpose."""
    ways = [("log", r"\ln"), ("transpose", r"\top"), ("transpose", r"\mathsf{T}")]
    return {name: way for name, way in ways if isinstance(loss, str) and way in loss}


def _as_list(items: Source | Iterable[Source]) -> list[Source]:
    return list(items) if isinstance(items, list | tuple | Iterator | dict) else [items]


def _names(unknown: Source) -> list[str]:
    if isinstance(unknown, str):
        return [name.strip() for name in unknown.split(",") if name.strip()]
    return [getattr(unknown, "name", None) or t.to_latex(as_node(unknown))]


def _read_loss(loss: Source, given: Sequence[Source]) -> Problem:
    name, body = _named_latex(loss) if isinstance(loss, str) else _named_object(loss)
    try:
        if all(isinstance(part, str) for part in (loss, *given)):
            term, claim = latex.read_problem(str(body), latex.read_given(given, about=[loss]))
        else:
            twice = f"{body} = {body}" if isinstance(body, str) else t.equation(body, body)
            claim = read_sympy_claim(twice, given, [loss])[0]
            term = cast(Term, claim.statement.children[0])
    except ShapeError as error:
        raise ShapeError(f"the loss is ill-formed: {error}; {DECLARE}") from None
    definitions = tuple(t.used_definitions([term], claim.definitions))
    whole = t.unfold_all([term], definitions)[0]
    if whole.weight > MAX_PARTS:
        raise t.OutOfBudget(f"with its definitions the loss has over {MAX_PARTS} parts")
    if not term.is_scalar:
        raise ShapeError(
            f"the loss is {t.describe(term.shape)}, not a scalar: sum its entries or take a "
            f"squared norm, and {DECLARE}"
        )
    if unshaped := _unshaped(whole, [text for text in (loss, *given) if isinstance(text, str)]):
        raise ShapeError(f"{unshaped} has no shape: {DECLARE}")
    problem = Problem(Var("?"), term, (), claim.facts, definitions)
    return replace(problem, name=Var(problem.unused([name or "L", "L", "J", "F"])))


def _unshaped(loss: Term, texts: Sequence[str]) -> str | None:
    """What is written as a matrix, though it was read as a scalar for want of a declaration."""
    shaped = {var.name for var in shaped_symbols(loss)}
    for node in t.walk(loss):
        if isinstance(node, t.Norm | t.Trace | t.Det) and not shaped_symbols(node):
            return t.to_text(node.arg)
    if shaped or t.Symbol("T") in t.free(loss):
        return None
    chains = (statement.chain for text in texts for statement in latex.parse(text).statements)
    for part in (part for chain in chains for part in syntax.walk(chain)):
        match part:
            case syntax.Script(base=base, sup=syntax.Letter(text="T") | syntax.Mark(text=r"\top")):
                return latex.to_source(base)
    return None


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


def _with_unknown(problem: Problem, name: str) -> Problem:
    uses = _uses(problem)
    wanted = python_name(name) if not name.isidentifier() else name
    for known in (wanted, wanted + "_", python_name(latex_name(wanted))):
        if var := uses.get(known):
            if var.indices and all(isinstance(index, t.Num) for index in var.indices):
                plain = Var(numbered_name(var), var.shape)
                problem, var = problem.rewritten(partial(replaced, values={var: plain})), plain
            problem, var = as_vector(problem, var)
            problem, var = _with_member(problem, var) if var.indices else (problem, var)
            return replace(problem, unknowns=(*problem.unknowns, var))
    for square in SQUARES:
        base = uses.get(python_name(name.removesuffix(square))) if name.endswith(square) else None
        if base and base.is_scalar and not base.indices:
            alias = name if name.isidentifier() else python_name(base.name) + "2"
            return _with_square(problem, base, Var(latex_name(alias)))
    near = get_close_matches(wanted, uses, n=1)
    hint = f"did you mean {near[0]}?" if near else f"it has {', '.join(uses) or 'no symbols'}"
    raise DerivationsError(f"the unknown {name} does not occur in the loss; {hint}")


def _uses(problem: Problem) -> dict[str, Var]:
    """The first use of each symbol that could be an unknown, by its Python name."""
    whole = problem.rules.unfolded(problem.loss)
    free = t.free(whole) - t.size_symbols(whole)
    variables = [node for node in t.walk(whole) if isinstance(node, Var) and node.symbol in free]
    names = python_names(variables)
    uses: dict[str, Var] = {}
    for var in variables:
        is_numbered = var.indices and all(isinstance(index, t.Num) for index in var.indices)
        uses.setdefault(python_name(numbered_name(var)) if is_numbered else names[var.symbol], var)
    return uses


def _with_member(problem: Problem, family: Var) -> tuple[Problem, Var]:
    """Any one member of an unknown family, with the range of its index."""
    indices: list[Var] = []
    facts: list[Prop] = []
    sums = [
        node for node in t.walk(problem.rules.unfolded(problem.loss)) if isinstance(node, t.Sum)
    ]
    for own in family.indices:
        whole = next((node for node in sums if node.index == own), None)
        if whole is None:
            raise t.Unsupported(f"the index of {t.to_text(family)} must be that of a sum")
        indices.append(index := Var(problem.unused("kjmlcrs", *indices)))
        facts += t.Relation("<=", whole.lower, index), t.Relation("<=", index, whole.upper)
    return replace(problem, facts=(*problem.facts, *facts)), replace(family, indices=tuple(indices))


def _with_square(problem: Problem, base: Var, alias: Var) -> Problem:
    """σ² as a symbol of its own, of which σ is the root."""
    square = Var(t.to_latex(t.Pow(base, t.TWO)))
    root = t.call("sqrt", square)

    def change(part: Term) -> Term:
        match part:
            case t.Pow(inner, t.Num(power)) if inner == root:
                return square if power == 2 else t.Pow(square, t.num(power / 2))
        return root if part == base else part

    facts = tuple(fact for fact in problem.facts if base.symbol not in t.free(fact))
    problem = replace(problem, facts=(*facts, t.Relation(">", square, t.ZERO))).rewritten(change)
    aliases = {**problem.aliases, square: alias}
    return replace(problem, unknowns=(*problem.unknowns, square), aliases=aliases)


def _factors(term: t.Node) -> Iterator[t.Node]:
    yield term
    if isinstance(term, t.Mul | t.Div):
        for part in term.children:
            yield from _factors(part)


def _domain(problem: Problem) -> Iterator[Prop]:
    """The bounds that logarithms put on a scalar unknown, unless the givens bound it."""
    bounded = t.free(*(side for pair in orderings(problem.facts) for side in pair))
    loss = problem.rules.unfolded(expand_logarithms(problem.loss, problem.rules))
    for unknown in problem.unknowns:
        lower, upper = [], []
        for node in t.walk(loss):
            match node:
                case t.Apply("log", (arg,)) if t.free(arg) == {unknown.symbol} - bounded != set():
                    match problem.algebra.monomials(arg):
                        case [single] if single.number > 0 and unknown in single.factors:
                            lower = [t.Relation("<", t.ZERO, unknown)]
                        case [one, two] if one.term == t.ONE and two.term == t.Neg(unknown):
                            upper = [t.Relation("<", unknown, t.ONE)]
        yield from (*lower, *upper) if upper or not lower else [t.Relation(">", unknown, t.ZERO)]
