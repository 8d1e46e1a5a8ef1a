"""SymPy objects as terms and statements, and their symbols' assumptions as facts.

The tree is only read, so nothing that was built unevaluated collapses.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace
from fractions import Fraction
from typing import Any

import sympy as sp
from sympy.core.function import AppliedUndef

from derivations import terms as t
from derivations.terms import ZERO, Prop, Term, Unsupported, Var
from derivations.terms.sympy_terms import TermReader

SIGNS: dict[str, t.Sign] = {"==": "=", "!=": "!=", "<": "<", "<=": "<=", ">": ">", ">=": ">="}
PREDICATES: dict[str, Callable[[Term], Prop]] = {
    "positive": lambda x: t.Relation(">", x, t.zeros(x.shape)),
    "negative": lambda x: t.Relation("<", x, t.zeros(x.shape)),
    "zero": lambda x: t.equation(x, t.zeros(x.shape)),
    "nonnegative": lambda x: t.Relation(">=", x, t.zeros(x.shape)),
    "nonpositive": lambda x: t.Relation("<=", x, t.zeros(x.shape)),
    "nonzero": lambda x: t.Relation("!=", x, t.zeros(x.shape)),
    "integer": lambda x: t.Is(x, "integer"),
    "invertible": lambda a: t.Is(a, "invertible"),
    "diagonal": lambda a: t.Is(a, "diagonal"),
    "positive_definite": lambda a: t.Is(a, "positive definite"),
    "symmetric": lambda a: t.equation(a, t.Transpose(a)),
    "orthogonal": lambda a: t.equation(t.mul(t.Transpose(a), a), t.Identity(a.shape[0])),
}
SIGN_ASSUMPTIONS = ("positive", "negative", "zero", "nonnegative", "nonpositive", "nonzero")
UNSAID_ASSUMPTIONS = ("even", "odd", "prime", "composite", "irrational", "noninteger", "infinite")


def from_sympy(expr: Any) -> Term | Prop:
    """The term or statement that a SymPy object spells, or `Unsupported`.

    >>> x_bar, lambda_ = sp.symbols("x_bar lambda_")
    >>> print(t.to_latex(from_sympy(sp.Eq(x_bar / lambda_, 0.25))))
    \\frac{\\bar{x}}{\\lambda} = 0.25
    """
    expr = _sympy_object(expr)
    is_statement = isinstance(expr, sp.logic.boolalg.Boolean) and not expr.is_Symbol
    return _Reader().statement(expr) if is_statement else _Reader().term(expr)


def facts_of(*exprs: Any) -> tuple[Prop, ...]:
    """What the assumptions on the free symbols say, such as `positive=True`.

    >>> [t.to_text(fact) for fact in facts_of(sp.log(sp.Symbol("v", positive=True)))]
    ['v > 0']
    """
    reader = _Reader()
    objects = [_sympy_object(expr) for expr in exprs]
    nodes = [from_sympy(expr) for expr in objects]
    free, sizes = t.free(*nodes), t.size_symbols(*nodes)
    facts: list[Prop] = []
    atoms = {atom for e in objects for atom in e.atoms(sp.Symbol, sp.Indexed, sp.Idx, AppliedUndef)}
    atoms -= {atom.label for atom in atoms if isinstance(atom, sp.Idx)}
    for atom in sorted(atoms, key=sp.default_sort_key):
        if atom.atoms(sp.Dummy) and not isinstance(atom, sp.Indexed):
            continue
        indices: tuple[Var, ...] = ()
        if isinstance(atom, sp.Indexed):
            name = reader.name(atom.base, "family")
            indices = tuple(t.fresh(Var("ijklmpqr"[k]), Var(name)) for k in range(atom.rank))
            term: Any = Var(name, indices=indices)
        else:
            term = reader.term(atom)
        if term.symbol not in free or (term.symbol in sizes and atom.is_positive):
            continue
        for fact in _assumptions(atom, term, reader):
            if isinstance(term, t.Call) and not t.free(term) <= free:
                raise Unsupported(f"assumptions on the function {atom.name!r} are not understood")
            for index in () if isinstance(fact, t.Is) else indices:
                fact = t.ForAll(index, fact)
            facts.append(fact)
    return tuple(dict.fromkeys(facts))


def _assumptions(atom: Any, term: Term, reader: "_Reader") -> Iterable[Prop]:
    if isinstance(atom, sp.Idx):
        limits = ((">=", atom.lower), ("<=", atom.upper))
        for sign, limit in limits:
            if limit is not None and limit.is_finite is not False:
                yield t.Relation(SIGNS[sign], term, reader.term(limit))
    for unsaid in UNSAID_ASSUMPTIONS:
        if getattr(atom, f"is_{unsaid}") and not atom.is_zero:
            raise Unsupported(f"the assumption that {atom.name!r} is {unsaid} is not understood")
    signs = [sign for sign in SIGN_ASSUMPTIONS if getattr(atom, f"is_{sign}")]
    if not signs and atom.is_zero is False:
        signs = ["nonzero"]
    for quality in signs[:1] + ["integer"] * bool(atom.is_integer):
        yield PREDICATES[quality](term)


def _sympy_object(expr: Any) -> Any:
    if isinstance(expr, (sp.Basic, sp.MatrixBase, int, float, Fraction)):
        return sp.sympify(expr, strict=True)
    raise Unsupported(f"a {type(expr).__name__} is neither LaTeX nor a SymPy expression")


class _Reader(TermReader):
    def statement(self, expr: Any) -> Prop:
        statement = self.statement
        match expr:
            case sp.core.relational.Relational():
                left, right = self.term(expr.lhs), self.term(expr.rhs)
                left = t.zeros(right.shape) if left == ZERO else left
                right = t.zeros(left.shape) if right == ZERO else right
                return t.Relation(SIGNS[expr.rel_op], left, right)
            case sp.And():
                return t.And(tuple(map(statement, expr.args)))
            case sp.Implies():
                return t.Implies(*map(statement, expr.args))
            case sp.Equivalent():
                first, *others = map(statement, expr.args)
                pairs = tuple(t.Iff(first, other) for other in others)
                return pairs[0] if len(pairs) == 1 else t.And(pairs)
            case sp.Or():
                denials = tuple(self.denial(part) for part in expr.args[:-1])
                premise = denials[0] if len(denials) == 1 else t.And(denials)
                return t.Implies(premise, statement(expr.args[-1]))
            case sp.Not():
                return self.denial(expr.args[0])
            case sp.Contains(args=(member, sp.FiniteSet(args=values))):
                return t.Member(self.term(member), self.terms(values))
            case sp.AppliedPredicate() if expr.function.name in PREDICATES:
                return PREDICATES[expr.function.name](self.term(expr.arguments[0]))
            case sp.logic.boolalg.BooleanAtom():
                raise Unsupported(
                    f"SymPy has already turned this into {expr}; build it with evaluate=False"
                )
        raise Unsupported(f"SymPy's {type(expr).__name__} is not understood as a statement")

    def denial(self, expr: Any) -> Prop:
        relation = self.statement(expr)
        if isinstance(relation, t.Relation) and (relation.left.is_scalar or expr.rel_op == "=="):
            return replace(relation, sign=SIGNS[expr.negated.rel_op])
        raise Unsupported("only a relation between scalars can be negated")
