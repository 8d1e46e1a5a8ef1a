"""What the facts say about single symbols, so that values can be drawn to fit and not by luck."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Set
from dataclasses import dataclass, field
from typing import NamedTuple

from derivations import terms as t
from derivations.terms import Prop, Symbol, Term, Var, free


class Bound(NamedTuple):
    """Every entry lies above (`side` 1) or below (-1) the scalar `limit`."""

    limit: Term
    side: int
    strict: bool


@dataclass
class Domain:
    """`bounds` and `members` are closed terms, which every value obeys. `hints` are bounds that
    depend on other symbols; like the `structure` of a matrix, they only steer the drawing."""

    bounds: list[Bound] = field(default_factory=list)
    members: list[tuple[Term, ...]] = field(default_factory=list)
    hints: list[Bound] = field(default_factory=list)
    structure: set[str] = field(default_factory=set)
    rank: Term | None = None
    declared_integer: bool = False


@dataclass
class Domains:
    """The facts, sorted: those that the domains `of` the symbols do not guarantee are either
    `structural`, and hold by the way matrices are drawn, or `general`, and must be solved."""

    of: defaultdict[Symbol, Domain] = field(default_factory=lambda: defaultdict(Domain))
    random: set[Symbol] = field(default_factory=set)
    structural: list[Prop] = field(default_factory=list)
    general: list[Prop] = field(default_factory=list)


def domains(facts: Iterable[Prop], integers: Set[Symbol]) -> Domains:
    found = Domains()
    for fact in facts:
        for atom, indices, whole in _atoms(fact, frozenset(), integers):
            if isinstance(atom, t.Is) and atom.property in ("random", "independent"):
                found.random.update(
                    free(atom.term) - integers
                    if not isinstance(atom.term, Var)
                    else [atom.term.symbol]
                )
            elif isinstance(atom, t.Is) and atom.property == "any real number":
                continue
            elif shape := _structure(atom):
                found.of[shape[0].symbol].structure.add(shape[1])
                found.structural.append(whole)
            elif not _absorb(atom, indices, found):
                found.general.append(whole)
    return found


def _atoms(
    fact: Prop, indices: frozenset[Var], integers: Set[Symbol]
) -> Iterator[tuple[Prop, frozenset[Var], Prop]]:
    """Each plain statement, the indices that it holds for, and itself with its quantifiers."""
    match fact:
        case t.And(parts):
            for part in parts:
                yield from _atoms(part, indices, integers)
        case t.ForAll(index, body):
            for atom, inner, whole in _atoms(body, indices | {index}, integers):
                yield atom, inner, t.ForAll(index, whole)
        case t.Implies(guard, body) if indices and all(
            s in integers and not s.arity for s in free(guard)
        ):
            for atom, inner, whole in _atoms(body, indices, integers):
                yield atom, inner, t.Implies(guard, whole)
        case t.Is(matrix, "convergent"):  # Any points will do, so a stronger bound serves.
            small = t.Relation("<", t.Trace(t.mul(t.Transpose(matrix), matrix)), t.ONE)
            yield small, indices, small
        case t.Normal(var, _, covariance):
            yield t.Is(var, "random"), indices, fact
            spread: Prop = t.Is(covariance, "positive semidefinite")
            spread = t.Relation(">=", covariance, t.ZERO) if covariance.is_scalar else spread
            yield spread, indices, spread
        case _:
            yield fact, indices, fact


def _throughout(term: Term, indices: frozenset[Var]) -> Symbol | None:
    """The symbol of which `term` runs through all members and entries."""
    places: list[Term | None] = []
    if isinstance(term, t.Part):
        sizes = term.arg.shape
        places = [
            p for p, size in zip((term.row, term.column), sizes, strict=True) if p and size != 1
        ]
        term = term.arg
    if not isinstance(term, Var) or term in indices:
        return None
    places += term.indices
    return term.symbol if indices.issuperset(places) and len(set(places)) == len(places) else None


def _absorb(atom: Prop, indices: frozenset[Var], found: Domains) -> bool:
    """Note what the statement says of a symbol. True if nothing is left to check."""
    match atom:
        case t.Is(Var() as var, "integer"):
            found.of[var.symbol].declared_integer = True
            return True
        case t.Relation("=", t.Rank(Var() as var), rank):
            found.of[var.symbol].rank = rank
        case t.Member(term, values) if not free(*values) and (symbol := _throughout(term, indices)):
            found.of[symbol].members.append(values)
            return True
        case t.Relation("<" | "<=" | ">" | ">=" as sign, left, right):
            side = 1 if ">" in sign else -1
            for term, limit, way in ((left, right, side), (right, left, -side)):
                limit = t.num(limit.value) if isinstance(limit, t.Filled) else limit
                if not (symbol := _throughout(term, indices)) or not limit.is_scalar:
                    continue
                bound = Bound(limit, way, "=" not in sign)
                if not free(limit) and not t.shape_letters(limit):
                    found.of[symbol].bounds.append(bound)
                    return True
                if not any(s.arity or s == symbol or Var(s.name) in indices for s in free(limit)):
                    found.of[symbol].hints.append(bound)
    return False


def _structure(atom: Prop) -> tuple[Var, str] | None:
    match atom:
        case t.Is(Var() as var, kind) if kind not in ("integer", "invertible"):
            return var, kind
        case t.Is(t.Inverse(Var() as var), "positive definite" as kind):
            return var, kind
        case t.Relation("=", left, right):
            return _equation_structure(left, right) or _equation_structure(right, left)
    return None


def _equation_structure(left: Term, right: Term) -> tuple[Var, str] | None:
    unit = isinstance(right, t.Identity) or right == t.ONE
    match left:
        case t.Transpose(Var() as a) if right == a:
            return a, "symmetric"
        case t.Transpose(Var() as a) if right == t.Inverse(a):
            return a, "orthonormal columns"
        case t.Mul((t.Transpose(Var() as a), b)) if a == b and unit:
            return a, "orthonormal columns"
        case t.Mul((Var() as a, t.Transpose(b))) if a == b and unit:
            return a, "orthonormal rows"
        case t.Norm(Var() as a, "" | "2") | t.Pow(t.Norm(Var() as a, "" | "2")) if (
            unit and a.shape[1] == 1
        ):
            return a, "orthonormal columns"
        case t.Pow(Var() as a, t.TWO) if right == a:
            return a, "idempotent"
        case t.Mul((Var() as a, b)) if a == b == right:
            return a, "idempotent"
    return None
