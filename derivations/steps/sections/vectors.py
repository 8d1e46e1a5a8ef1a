"""Weights wⱼ that only meet the data in sums such as Σⱼ wⱼ xᵢⱼ are one vector, and solve as one."""

import re
from dataclasses import replace
from typing import cast

from derivations import terms as t
from derivations.steps.sections.problem import Problem
from derivations.terms import Symbol, Term, Var


def as_vector(problem: Problem, unknown: Var) -> tuple[Problem, Var]:
    """The problem with the unknown as a vector if all its sums are scalar products, else with
    the entries of the unknown as a family."""
    shapes = _shapes(problem, unknown)
    if shapes and unknown.symbol in shapes:
        entries = problem.rewritten(lambda part: _as_entry(part, shapes))
        vector = Var(unknown.name, shapes[unknown.symbol].shape)
        if not _entries(scalar_products(entries), vector) and len(shapes) > 1:
            return entries, vector
    if (entries_of := _entries(problem, unknown)) and _entries(scalar_products(problem), unknown):
        family = problem.rewritten(lambda part: _as_member(part, unknown))
        if unknown.symbol not in t.free(family.loss, *family.definitions, *family.facts):
            return family, cast(Var, _as_member(entries_of[0], unknown))
    return problem, unknown


def with_entries(problem: Problem) -> Problem:
    """Where nothing else uses a defined vector p, a symbol p_y is its entry y."""
    used = t.used_definitions([problem.loss], problem.definitions)
    vectors = {
        d.head.name: d.head
        for d in problem.definitions
        if d not in used and not d.parameters and not d.head.is_scalar and d.head.shape[1] == 1
    }
    bounds: list[t.Prop] = []

    def entry(part: Term) -> Term:
        found = (
            isinstance(part, Var)
            and part.is_scalar
            and re.fullmatch(r"(.+)_\{?([a-z])\}?", t.to_latex(part))
        )
        if not found or not (whole := vectors.get(found[1])):
            return part
        index = Var(found[2])
        bounds.extend(
            [t.Relation("<=", t.ONE, index), t.Relation("<=", index, t.size_term(whole.shape[0]))]
        )
        return t.Part(whole, index, t.ONE)

    problem = problem.rewritten(entry)
    return replace(problem, facts=(*problem.facts, *dict.fromkeys(bounds)))


def with_whole_vectors(problem: Problem) -> Problem:
    """A family that is summed beside the entries of a defined or unknown vector is a vector too."""
    defined = {known.head.symbol for known in problem.definitions}
    defined |= {unknown.symbol for unknown in problem.unknowns}
    shapes = {}
    for node in t.walk(problem.loss, *problem.definitions, *problem.facts):
        parts = list(t.walk(node.body)) if isinstance(node, t.Sum) else []
        for part in parts:
            if (
                isinstance(part, t.Part)
                and part.row == node.children[0]
                and t.free(part.arg) & defined
            ):
                for var in parts:
                    if (
                        isinstance(var, Var)
                        and var.indices == (part.row,)
                        and var.is_scalar
                        and var.symbol not in defined
                    ):
                        shapes[var.symbol] = Var(var.name, (part.arg.shape[0], 1))
    return problem.rewritten(lambda part: _as_entry(part, shapes))


def has_entries(problem: Problem) -> bool:
    return any(_entries(problem, unknown) for unknown in problem.unknowns)


def scalar_products(problem: Problem) -> Problem:
    """The problem with each sum over two matching entries written as a product."""

    def product(part: Term) -> Term:
        if not isinstance(part, t.Sum) or part.lower != t.ONE or not part.is_scalar:
            return part
        match problem.algebra.monomials(part.body):
            case [monomial]:
                outside, inside = monomial.parted(lambda base: part.index.symbol in t.free(base))
            case _:
                return part
        match inside.powers:
            case [(t.Apply("abs", (entry,)), 1)] if column := _column(entry, part):
                return problem.algebra.tidy(t.mul(outside.term, t.Norm(column, "1")))
        columns = [_column(base, part) for base, k in inside.powers for _ in range(int(k))]
        if sum(k for _, k in inside.powers) != 2 or len(columns) != 2 or None in columns:
            return part
        left, right = sorted(filter(None, columns), key=lambda c: not isinstance(c, t.Transpose))
        return problem.algebra.tidy(t.mul(outside.term, t.Transpose(left), right))

    return problem.rewritten(product)


def _column(entry: Term, over: t.Sum) -> Term | None:
    """The vector through whose entries a sum runs."""
    match entry:
        case t.Part(Var() as whole, row, column) if row and column:
            if row == over.index and column == t.ONE and whole.shape[1] == 1:
                found: Term = whole
            elif column == over.index and row != over.index:
                found = t.Transpose(t.Part(whole, row, None))
            else:
                return None
            return found if t.size_term(found.shape[0]) == over.upper else None
    return None


def _shapes(problem: Problem, unknown: Var) -> dict[Symbol, Var]:
    """The vector or matrix that each family in a sum over the unknown's index would make up."""
    if not unknown.is_scalar or len(unknown.indices) != 1:
        return {}
    whole = problem.rules.unfolded(problem.loss)
    sums = [node for node in t.walk(whole) if isinstance(node, t.Sum) and node.lower == t.ONE]
    sizes: dict[Term, str] = {
        node.index: node.upper.name for node in sums if isinstance(node.upper, Var)
    }
    shapes = {}
    for var in t.walk(whole):
        match var:
            case Var(name, (1, 1), (j,)) if j == unknown.indices[0] and j in sizes:
                shapes[var.symbol] = Var(name, (sizes[j], 1))
            case Var(name, (1, 1), (j, i), raised=1) if j == unknown.indices[0] and j in sizes:
                shapes[var.symbol] = Var(name, (sizes[j], 1), (i,), raised=1)
            case Var(name, (1, 1), (i, j)) if j == unknown.indices[0] and {i, j} <= set(sizes):
                shapes[var.symbol] = Var(name, (sizes[j], 1), (i,))
    return shapes


def _as_entry(part: Term, shapes: dict[Symbol, Var]) -> Term:
    if not isinstance(part, Var) or part.symbol not in shapes:
        return part
    whole, (row, column, *_) = shapes[part.symbol], (*part.indices, t.ONE)
    if whole.indices:
        row, column = (row, column) if whole.raised else (column, row)
        return t.Part(replace(whole, indices=(column,)), row, t.ONE)
    return t.Part(whole, row, t.ONE)


def _as_member(part: Term, unknown: Var) -> Term:
    match part:
        case t.Part(whole, row, column) if whole == unknown and row and column:
            return Var(unknown.name, indices=(row,) if whole.shape[1] == 1 else (row, column))
        case t.Part(whole, None, column) if whole == unknown and column:
            return Var(unknown.name, (whole.shape[0], 1), (column,))
    return part


def _entries(problem: Problem, unknown: Var) -> list[t.Part]:
    nodes = t.walk(problem.loss, *t.used_definitions([problem.loss], problem.definitions))
    return [node for node in nodes if isinstance(node, t.Part) and node.arg == unknown]
