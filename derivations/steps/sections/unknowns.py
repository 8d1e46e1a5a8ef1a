"""Which symbol of a problem each name after `--wrt` means."""

import re
from collections.abc import Sequence
from dataclasses import replace
from difflib import get_close_matches
from functools import partial
from itertools import product

from derivations import terms as t
from derivations.steps.sections.problem import Problem, for_all, symbols
from derivations.steps.sections.vectors import as_vector
from derivations.terms import Definition, DerivationsError, Term, Var
from derivations.terms.names import latex_name, python_name, python_names

SQUARES = ("^2", "^{2}", "**2", "²", "2", "_2", "_sq", "_squared")
_MEMBER = re.compile(r"(?P<family>.+?)(?:_\{?|\^\{\()(?P<indices>[a-z](?:[, ]*[a-z])?)\)?\}?")


def with_unknown(problem: Problem, name: str) -> Problem:
    """The problem with one more unknown: a symbol, any one member of a family, or a square."""
    uses = _uses(problem)
    if var := _named(name, uses):
        return _with_symbol(problem, var, [])
    if (member := _MEMBER.fullmatch(name)) and (var := _named(member["family"], uses)):
        return _with_symbol(problem, var, re.findall("[a-z]", member["indices"]))
    for square in SQUARES:
        stem = name.removesuffix(square)
        member = _MEMBER.fullmatch(stem) or _MEMBER.fullmatch(name)
        if member and not _named(stem, uses):
            stem = member["family"].removesuffix(square)
        if square in name and (base := _named(stem, uses)) and base.is_scalar:
            alias = name if name.isidentifier() else python_name(base.name) + "2"
            problem, var = _with_square(problem, base, latex_name(alias))
            problem = _with_symbol(
                problem, var, re.findall("[a-z]", member["indices"]) if member else []
            )
            unknown = problem.unknowns[-1]
            return replace(
                problem, facts=(*problem.facts, for_all(t.Relation(">", unknown, t.ZERO), unknown))
            )
    near = get_close_matches(python_name(name), uses, n=1)
    hint = f"did you mean {near[0]}?" if near else f"it has {', '.join(uses) or 'no symbols'}"
    raise DerivationsError(f"the unknown {name} does not occur in the formula; {hint}")


def spelt_out(problem: Problem, name: str) -> list[str]:
    """x stands for x₁ and x₂, if a problem has only those."""
    uses = _uses(problem)
    numbered = [own for own in uses if re.fullmatch(rf"{re.escape(python_name(name))}_\d+", own)]
    return (
        sorted(numbered, key=lambda own: (len(own), own))
        if numbered and not _named(name, uses)
        else [name]
    )


def with_plain_names(problem: Problem) -> Problem:
    """θ₀ and W⁽¹⁾ as symbols of their own, where their families only have numbers for indices."""
    nodes = t.walk(problem.loss, *problem.facts, *problem.definitions)
    members = [node for node in nodes if isinstance(node, Var) and node.indices]
    families = {var.symbol for var in members if not _is_numbered(var)}

    def is_before(member: Var) -> bool:
        """β₀ is none of the β₁, …, βₚ that the sums run through."""
        others = [var for var in members if var.symbol == member.symbol and not _is_numbered(var)]
        sums = [
            node for node in t.walk(problem.loss, *problem.definitions) if isinstance(node, t.Sum)
        ]
        starts = {node.lower for node in sums for var in others if var.indices == (node.index,)}
        is_plain = all(isinstance(index, Var) for var in others for index in var.indices)
        return member.indices == (t.ZERO,) and starts == {t.ONE} and is_plain

    def plain(part: Term) -> Term:
        if (
            isinstance(part, Var)
            and part.indices
            and (part.symbol not in families or is_before(part))
        ):
            return Var(t.to_latex(part), part.shape)
        return part

    return problem.rewritten(plain)


def namesake(problem: Problem) -> tuple[Var, Var] | None:
    """An unknown, and a symbol with its letter that only the givens have.

    Such a given is meant as a constraint, but would not be taken for one.
    """
    in_loss = t.free(problem.rules.unfolded(problem.loss)) | symbols(problem.unknowns)
    nodes = t.walk(*t.unfold_all(problem.facts, problem.definitions))
    strangers = [var for var in nodes if isinstance(var, Var) and var.symbol not in in_loss]
    for var, unknown in product(strangers, problem.unknowns):
        own, stem = python_name(var.name), python_name(unknown.name)
        has_entries = unknown.indices or not unknown.is_scalar
        if own == stem or (has_entries and var.is_scalar and re.fullmatch(f"{stem}_[1-9]", own)):
            return unknown, var
    return None


def apart(problem: Problem) -> Problem:
    """The problem with new letters for the sums that run over a letter of an unknown member."""
    free = [index for var in (problem.name, *problem.unknowns) for index in var.indices]
    trees = (problem.loss, *problem.definitions, *problem.constraints, *problem.facts)
    taken = {symbol.name for symbol in t.free(*trees, *free)} | t.shape_letters(*trees)
    taken |= {
        p.name for d in problem.definitions for p in (d.head, *d.parameters) if isinstance(p, Var)
    }

    def renamed(part: Term) -> Term:
        if not isinstance(part, t.Sum | t.Product) or part.index not in free:
            return part
        letters = (Var(letter) for letter in "jmrscl" if letter not in taken)
        other = next((k for k in letters if k not in t.walk(part)), t.fresh(part.index, *trees))
        return t.rename_index(part, other)

    def with_other_parameters(known: Definition) -> Definition:
        for index in known.parameters:
            if isinstance(index, Var) and index in free and isinstance(known.head, Var):
                other = next(
                    Var(k) for k in "jmrscpql" if k not in taken and Var(k) not in t.walk(known)
                )
                known = known.map(partial(t.substitute, values={index: other}))
        return known

    problem = problem.rewritten(renamed)
    return replace(problem, definitions=tuple(map(with_other_parameters, problem.definitions)))


def _is_numbered(var: Var) -> bool:
    return bool(var.indices) and all(isinstance(index, t.Num) for index in var.indices)


def _named(name: str, uses: dict[str, Var]) -> Var | None:
    if exact := next((var for var in uses.values() if var.name == name), None):
        return exact
    wanted = python_name(name) if not name.isidentifier() else name
    names = wanted, wanted + "_", python_name(latex_name(wanted))
    return next((uses[known] for known in names if known in uses), None)


def _uses(problem: Problem) -> dict[str, Var]:
    """The first use of each symbol that could be an unknown, by its Python name."""
    trees = (problem.loss, *problem.definitions, *problem.facts)
    free = t.free(*trees) - t.size_symbols(*trees)
    variables = [node for node in t.walk(*trees) if isinstance(node, Var) and node.symbol in free]
    names = python_names(variables)
    uses: dict[str, Var] = {}
    for var in variables:
        uses.setdefault(
            python_name(t.to_latex(var)) if _is_numbered(var) else names[var.symbol], var
        )
    return uses


def _with_symbol(problem: Problem, var: Var, letters: Sequence[str]) -> Problem:
    if _is_numbered(var):
        raise t.Unsupported(f"{t.to_text(var)} is one member of a family: name all of {var.name}")
    problem, var = as_vector(problem, var)
    if var.indices:
        indices: list[Var] = []
        for place in range(len(var.indices)):
            is_asked = len(letters) == len(var.indices)
            own = problem.ranges.of(var.indices[place], var)
            like = [
                k for u in problem.unknowns for k in u.indices if problem.ranges.of(k, u) == own
            ]
            usual = next((k for k in like if isinstance(k, Var) and k not in indices), None)
            if (
                not usual
                and not problem.definitions
                and isinstance(index := var.indices[place], Var)
                and index not in indices
            ):
                usual = (
                    None
                    if index.symbol in t.free(problem.loss) | t.size_symbols(problem.loss)
                    else index
                )
            usual = usual or Var(problem.unused("kjmlcrs", *indices))
            indices.append(Var(letters[place]) if is_asked else usual)
        var = replace(var, indices=tuple(indices))
        problem = replace(
            problem, facts=tuple(dict.fromkeys([*problem.facts, *problem.ranges.facts(var)]))
        )
    return replace(problem, unknowns=(*problem.unknowns, var))


def _with_square(problem: Problem, base: Var, alias: str) -> tuple[Problem, Var]:
    """σ² as a symbol of its own, of which σ is the root."""
    name = t.to_latex(t.Pow(Var(base.name), t.TWO))

    def change(part: Term) -> Term:
        match part:
            case t.Pow(t.Apply("sqrt", (Var() as square,)), t.Num(power)) if square.name == name:
                return square if power == 2 else t.Pow(square, t.num(power / 2))
            case Var() if part.symbol == base.symbol:
                return t.call("sqrt", replace(part, name=name))
        return part

    def is_implied(fact: t.Prop) -> bool:
        match fact:
            case t.ForAll(_, body):
                return is_implied(body)
            case t.Relation(">", (Var() as var) | t.Pow(Var() as var), t.Num(0)):
                return var.symbol == base.symbol
        return False

    facts = tuple(fact for fact in problem.facts if not is_implied(fact))
    problem = replace(problem, facts=facts).rewritten(change)
    return replace(problem, aliases={**problem.aliases, name: alias}), replace(base, name=name)
