"""Lowering derivatives, and terms taken at a point."""

from derivations import terms as t
from derivations.prover.algebra.derivatives import Differentiator
from derivations.prover.algebra.mapping import with_atoms
from derivations.prover.algebra.polynomials import ONE, Atom, Kind, Poly, Variable
from derivations.prover.algebra.workspace import set_aside, workspace
from derivations.prover.facts import changed
from derivations.prover.lowering.lowerer import Lowerer
from derivations.prover.lowering.scopes import Scope


def lower_derivative(lowering: Lowerer, term: t.Derivative, i: Poly, j: Poly, scope: Scope) -> Poly:
    body, wrt, var = term.body, term.wrt, t.root(term.wrt)
    found = scope.lookup(var.symbol)
    if isinstance(found, Poly) or (not found and var.symbol in lowering.integers):
        # What holds for integers only must not be differentiated.
        head = t.Var(var.name, var.shape, tuple(t.Var(f"#{k}") for k in range(len(var.indices))))
        return lower_at(lowering, t.At(term, (t.Definition(head, head),)), i, j, scope)
    if body.is_scalar or wrt.is_scalar:
        by, value = lowering.serving(wrt, i, j, scope), lowering.serving(body, i, j, scope)
    else:
        by, value = lowering.along(wrt, j, scope), lowering.along(body, i, scope)
    if by.atom is None or by.atom.kind is not Kind.ENTRY:
        raise t.Unsupported("a derivative by a compound expression")
    if var.symbol in lowering.laws.parameters and Kind.SAMPLES in value.uses:
        raise t.Unsupported("an expectation varies with the parameters of its law")
    return Differentiator(by.atom, lowering.slope)(value)


def lower_at(lowering: Lowerer, term: t.At, i: Poly, j: Poly, scope: Scope) -> Poly:
    """Lower the body with copies of the variables, then put the values for the copies."""
    copies = {Variable(binding.head.symbol).copied(): binding for binding in term.bindings}
    if t.shape_letters(term) & {copy.symbol.name for copy in copies}:
        raise t.Unsupported("a size cannot vary")
    if lowering.laws.parameters & {copy.symbol for copy in copies}:
        raise t.Unsupported("an expectation varies with the parameters of its law")

    def value(atom: Atom) -> Poly | None:
        if atom.kind is not Kind.ENTRY or atom.label not in copies:
            return None
        binding, args = copies[atom.label], iter(atom.args)
        inner = Scope(scope, {t.root(p).symbol: next(args) for p in binding.parameters})
        row, column = (ONE if size == 1 else next(args) for size in binding.head.shape)
        return lowering.entry(binding.body, row, column, inner)

    def placed(poly: Poly) -> Poly:
        return with_atoms(poly, copies.keys(), value)

    inner = Scope(scope, {copy.symbol: copy for copy in copies})
    with set_aside(lowering.learned) as facts, set_aside(workspace().required) as conditions:
        body = lowering.entry(term.body, i, j, inner)
    lowering.learned.extend(list(changed(facts, placed)))
    workspace().required.extend([placed(poly) for poly in conditions])
    return placed(body)
