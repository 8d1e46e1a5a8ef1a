"""Simplifying the matrix products in a goal by the hypotheses and by M M⁻¹ = I."""

from collections.abc import Iterator

from derivations.prover.algebra.arrays import (
    array,
    array_of,
    dimensions,
    inverse,
    matrix_power,
    standard,
    transposed,
)
from derivations.prover.algebra.indices import at_least, universals
from derivations.prover.algebra.mapping import with_atoms
from derivations.prover.algebra.piecewise import HALF
from derivations.prover.algebra.polynomials import ONE, Atom, Kind, Poly, add, term, within, without
from derivations.prover.algebra.signs import NULL
from derivations.prover.elimination import equations
from derivations.prover.facts import Fact
from derivations.prover.knowledge import Knowledge, variables
from derivations.prover.matrices.completion import Order, System, combined, framed, order
from derivations.prover.matrices.determinants import Determinants
from derivations.prover.matrices.words import (
    Word,
    Words,
    as_array,
    entries,
    read,
    read_array,
    read_closed,
    rows,
    trace,
    transpose,
)

ROUNDS = (10, 30, 90)  # overlaps to resolve before each further look at the goal
_PRODUCTS = frozenset({Kind.SUM, Kind.INVERSE, Kind.DET})


class MatrixLaws:
    def __init__(self, goal: Poly, known: Knowledge) -> None:
        self.goal, self.system = goal, System(known)
        laws = list(equations(goal, known).values())
        symbols = variables(goal).union(*map(variables, laws))
        self.inverses: dict[Atom, Atom] = {}
        self.determinants = Determinants(self.system, self.inverses)
        for law in laws:
            if words := _as_words(law):
                self.system.equate(words)
        for matrix in sorted(known.invertible, key=lambda matrix: matrix.height):
            if not matrix.indices and variables(matrix.poly) <= symbols:
                # The goal will hold the inverse of the simplified matrix.
                simplified = standard(self._reduced(matrix.poly).atoms[0]).core
                for form in dict.fromkeys([simplified, matrix]):
                    self._invert(form)
        for atom in within(goal) if Kind.POWER in goal.uses else ():
            if atom.kind is Kind.POWER and not atom.args[0].indices | atom.args[3].indices:
                self._commute(array_of(atom), atom.args[3])

    def _invert(self, matrix: Atom) -> None:
        letter = array(*dimensions(matrix), lambda i, j: inverse(matrix, i, j))
        self.inverses |= {matrix: letter, transposed(matrix): transposed(letter)}
        for left, right in (((letter,), ()), ((), (letter,))):
            self.system.equate(combined([*framed(left, read_array(matrix), right), ((), -ONE)]))

    def _commute(self, matrix: Atom, exponent: Poly) -> None:
        """A A^t = A^t A."""
        letter = array(*dimensions(matrix), lambda i, j: matrix_power(matrix, i, j, exponent))
        words = read_array(matrix)
        self.system.equate(
            combined([*framed((letter,), words, ()), *framed((), words, (letter,), -ONE)])
        )

    def rewritings(self) -> Iterator[Poly]:
        """Equal forms of the goal, by more and more rules."""
        if not self.system.rules and Kind.DET not in self.goal.uses:
            return
        yield self._reduced(self.goal)
        for steps in ROUNDS:
            if self.system.extend(steps) or self.system.scalars:
                yield self._reduced(self.goal)

    def _reduced(self, poly: Poly) -> Poly:
        if not self.system.rules and Kind.DET not in poly.uses:
            return poly
        about = _PRODUCTS.union(*(lead[0].uses for lead in self.system.rules if len(lead) == 1))
        once = with_atoms(poly, about, self._of_atom)
        # Rules and determinants may bring in scalar products that have not been reduced yet.
        return once if once == poly else with_atoms(once, about, self._of_atom)

    def _of_atom(self, atom: Atom) -> Poly | None:
        if atom.kind is Kind.DET:
            return self.determinants.simplified(array_of(atom))
        if atom.kind not in (Kind.SUM, Kind.INVERSE, Kind.ENTRY, Kind.POWER):
            return None
        ends = sorted(index for index in atom.indices if index.args and not index.args[0].indices)
        if 0 < len(ends) < 3:
            column = ends[1] if ends[1:] else None
            if words := read(atom.poly, ends[0], column):
                reduced = self.system.reduced(words)
                if reduced == words:
                    return None
                return entries(reduced, ends[0].poly, column.poly if column else ONE)
        word = read_closed(atom) if atom.kind is Kind.SUM else None
        if word is None:
            return None
        if rows(word) != ONE:
            return self._trace(word, rows(word), set())
        # A scalar is its own transpose, and the mean of the two has one normal form.
        both = combined([(word, ONE.scaled(HALF)), (transpose(word), ONE.scaled(HALF))])
        reduced = self.system.reduced(both)
        return None if reduced == both else add(c * trace(w, ONE) for w, c in reduced.items())

    def _trace(self, word: Word, size: Poly, seen: set[Word]) -> Poly:
        """Turn the word until a rule makes it simpler: tr AB = tr BA = tr (AB)ᵀ."""
        turns = _turns(word)
        if not word or turns[0] in seen:
            return trace(word, size)
        options = [(turn, self.system.normal(turn)) for turn in turns]
        options = [(turn, words) for turn, words in options if turn not in words]
        if not options:
            return trace(word, size)

        def result(option: tuple[Word, Words]) -> list[Order]:
            return sorted((order(_turns(other)[0]) for other in option[1]), reverse=True)

        turn, words = min(options, key=result)
        return add(c * self._trace(w, rows(turn), seen | {turns[0]}) for w, c in words.items())


def with_determinants(goal: Poly, known: Knowledge) -> Knowledge:
    """Add the determinants of both sides of equations such as QᵀQ = I."""
    facts = []
    for law in equations(goal, known).values() if Kind.DET in goal.uses else ():
        words = _as_words(law) or {}
        sides = [{word: c} for word, c in words.items()]
        if len(sides) == 2 and len(ends := universals(law)) == 2 and ends[0].args == ends[1].args:
            sides[1] = {word: -c for word, c in sides[1].items()}
            if all(c.value is not None for c in words.values()):
                split = Determinants(System(known), {}).simplified
                left, right = (split(as_array(side, ends[0].args[0])) for side in sides)
                facts.append(Fact(left - right, NULL))
    return known.assuming(*facts) if facts else known


def _turns(word: Word) -> list[Word]:
    turns = {w[k:] + w[:k] for w in (word, transpose(word)) for k in range(len(word))}
    return sorted(turns) or [()]


def _as_words(law: Poly) -> Words | None:
    ends = universals(law)
    if len(ends) > 2 or not all(
        end.args and not end.args[0].indices and at_least(end.args[0], 1) for end in ends
    ):
        return None
    if ends:
        return read(law, ends[0], ends[1] if ends[1:] else None)
    parts = []
    for monomial, c in law.terms.items():
        paths = [
            (word, atom)
            for atom, exponent in monomial
            if atom.kind is Kind.SUM and exponent == 1
            if (word := read_closed(atom)) and rows(word) == ONE
        ]
        word, atom = max(paths, key=lambda path: order(path[0]), default=((), None))
        parts.append((word, term(without(monomial, atom) if atom else monomial, c)))
    return combined(parts)
