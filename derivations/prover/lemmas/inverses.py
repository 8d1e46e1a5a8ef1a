"""Products and inverses of matrices that are written in factors: orthonormal, Kronecker, blocks."""

from collections.abc import Sequence
from itertools import pairwise

from derivations import terms as t
from derivations.prover.lemmas.argument import Argument, Site, factored, transposed
from derivations.prover.lemmas.blocks import multiplied_out
from derivations.terms import Prop, Term


def _is_orthonormal(matrix: Term, argument: Argument, site: Site) -> bool:
    """Whether a fact says so of the columns, or of the rows of a square matrix."""
    sides = [matrix, *[transposed(matrix)] * (matrix.shape[0] == matrix.shape[1])]
    facts = (t.equation(t.mul(transposed(m), m), t.Identity(m.shape[1])) for m in sides)
    return site.is_fixed(matrix) and any(fact in argument.facts for fact in facts)


def product(node: t.Mul, argument: Argument, site: Site) -> Term | None:
    """Cancel UᵀU = I, so that the lemmas see the factors of a decomposition that remain."""
    scalars, chain = factored(node)
    for k, (left, right) in enumerate(pairwise(chain)) if len(chain) > 3 else ():
        if transposed(left) == right and _is_orthonormal(right, argument, site):
            return argument.rewritten(t.mul(*scalars, *chain[:k], *chain[k + 2 :]), site)
    return None


def inverse(node: t.Inverse, argument: Argument, site: Site) -> Term | None:
    """Square factors are inverted one by one, in a Kronecker product too."""
    matrix = node.arg
    if isinstance(matrix, t.Kronecker) and matrix.left.shape[0] == matrix.left.shape[1]:
        return matrix.map(t.Inverse)
    if not isinstance(matrix, t.Block) and (blocks := multiplied_out(matrix)):
        return t.Inverse(blocks)
    scalars, chain = factored(matrix)
    rigid = [_is_orthonormal(part, argument, site) for part in chain]
    if any(rigid) and not scalars and all(part.shape == matrix.shape for part in chain):
        undone = (
            transposed(m) if own else t.Inverse(m) for m, own in zip(chain, rigid, strict=True)
        )
        return t.mul(*reversed(list(undone)))
    return _in_basis(matrix, argument, site) or _shifted(matrix, argument, site)


def _in_basis(matrix: Term, argument: Argument, site: Site) -> Term | None:
    """(VAVᵀ + VBVᵀ)⁻¹ = V(A + B)⁻¹Vᵀ for VᵀV = I: where the left side exists, V is square."""
    parts = [factored(term) for term in (matrix.terms if isinstance(matrix, t.Add) else [matrix])]
    if any(len(chain) < 2 for _, chain in parts):
        return None
    basis = parts[0][1][0]
    ends = basis, transposed(basis)
    if any((c[0], c[-1]) != ends for _, c in parts) or not _is_orthonormal(basis, argument, site):
        return None
    unit = [t.Identity(basis.shape[1])]
    cores = (t.mul(*scalars, *(chain[1:-1] or unit)) for scalars, chain in parts)
    return t.mul(basis, t.Inverse(t.add(*cores)), ends[1])


def _shifted(matrix: Term, argument: Argument, site: Site) -> Term | None:
    """(VDVᵀ + cI)⁻¹ = V(D + cI)⁻¹Vᵀ + (I − VVᵀ)/c for VᵀV = I. A square V leaves no last term."""
    unit = t.Identity(matrix.shape[0])
    parts = [factored(term) for term in matrix.terms] if isinstance(matrix, t.Add) else []
    match sorted(parts, key=lambda part: len(part[1])):
        case [(shifts, [first]), (scalars, [basis, *middle, last])] if first == unit and middle:
            if transposed(basis) != last or not _is_orthonormal(basis, argument, site):
                return None
            c, inner = t.mul(*shifts), t.Identity(basis.shape[1])
            core = t.Inverse(t.add(t.mul(*scalars, *middle), t.mul(c, inner)))
            if inner == unit:
                return t.mul(basis, core, last)
            if argument.shows(t.Relation("!=", c, t.ZERO), site):
                return t.add(t.mul(basis, core, last), t.Div(t.sub(unit, t.mul(basis, last)), c))
    return None


def solves_a_fact(goal: Prop, facts: Sequence[Prop]) -> bool:
    """Whether the goal is w = M⁻¹b and a fact is Mw = b as they stand, or so from the right."""
    for solution, formula in _both_ways(goal):
        scalars, chain = factored(formula)
        systems = []
        if chain and isinstance(first := chain[0], t.Inverse):
            systems.append((t.mul(first.arg, solution), chain[1:]))
        if chain and isinstance(last := chain[-1], t.Inverse):
            systems.append((t.mul(solution, last.arg), chain[:-1]))
        if any(
            factored(left) == factored(image) and factored(right) == (scalars, rest)
            for image, rest in systems
            for fact in facts
            for left, right in _both_ways(fact)
        ):
            return True
    return False


def _both_ways(prop: Prop) -> list[tuple[Term, Term]]:
    match prop:
        case t.Relation("=", left, right) if not left.is_scalar:
            return [(left, right), (right, left)]
    return []
