"""The Sherman–Morrison formula and the matrix determinant lemma."""

from derivations.prover.algebra.arrays import array_of, closed_array, determinant, inverse, pivots
from derivations.prover.algebra.mapping import opened, with_atoms
from derivations.prover.algebra.polynomials import ONE, Atom, Kind, Poly, parted, term
from derivations.prover.algebra.quotients import divide, factor
from derivations.prover.algebra.sums import summation
from derivations.prover.knowledge import Knowledge


def without_rank_one_updates(goal: Poly, known: Knowledge) -> Poly:
    """For an invertible B and s = 1 + vᵀB⁻¹u: det(B + uvᵀ) = s det B, and
    (B + uvᵀ)⁻¹ = B⁻¹ − B⁻¹u vᵀB⁻¹/s. The left side exists just if s ≠ 0."""

    def expanded(atom: Atom) -> Poly | None:
        if atom.kind not in (Kind.INVERSE, Kind.DET):
            return None
        (i, j), (body,) = opened(array_of(atom))
        outer = Poly(
            {m: c for m, c in body.terms.items() if not any({i, j} <= a.indices for a, _ in m)}
        )
        c, factors = factor(outer)
        if not c or outer == body or any({i, j} <= part.indices for part, _ in factors):
            return None
        matrix = closed_array((i, j), body - outer)
        if not all(map(known.is_nonzero, pivots(matrix))):
            return None
        by_column, by_row = parted(factors, j)
        u, v = term(by_row, c), term(by_column)
        s = ONE + summation([i, j], v * inverse(matrix, j.poly, i.poly) * u)
        if atom.kind is Kind.DET:
            return s * determinant(matrix)
        _, row, column = atom.args
        left = summation([i], inverse(matrix, row, i.poly) * u)
        right = summation([j], v * inverse(matrix, j.poly, column))
        return inverse(matrix, row, column) - divide(left * right, s)

    return with_atoms(goal, {Kind.INVERSE, Kind.DET}, expanded)
