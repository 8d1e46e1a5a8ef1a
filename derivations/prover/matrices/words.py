"""Reading paths and cycles of a sum as products of matrices, and writing them back.

A letter is an `ARRAY` atom. A vector is a matrix with a side of 1, so u vᵀ and uᵀ v are words too.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

from derivations.prover.algebra.arrays import array, at, closed_array, dimensions, transposed
from derivations.prover.algebra.indices import fresh_index
from derivations.prover.algebra.mapping import BUILDERS, opened
from derivations.prover.algebra.piecewise import delta
from derivations.prover.algebra.polynomials import (
    ONE,
    ZERO,
    Atom,
    Exponent,
    Kind,
    Monomial,
    Poly,
    add,
    multiply,
    parted,
    term,
)
from derivations.prover.algebra.sums import flattened, summation
from derivations.prover.algebra.tables import remembered

Word = tuple[Atom, ...]
Words = dict[Word, Poly]  # a sum of words with scalar coefficients; the empty word is I
Factors = list[tuple[Atom, Exponent]]
MATRICES = (Kind.ENTRY, Kind.INVERSE, Kind.POWER)  # the kinds that are entries of a named matrix


def transpose(word: Word) -> Word:
    return tuple(transposed(letter) for letter in reversed(word))


def rows(word: Word) -> Poly:
    return dimensions(word[0])[0]


def columns(word: Word) -> Poly:
    return dimensions(word[-1])[1]


def letter(row: Atom | None, column: Atom | None, factors: Factors) -> Atom:
    sides = [side or fresh_index(ONE) for side in (row, column)]
    return closed_array(sides, term(tuple(factors)))


class _Graph:
    """Indices are the nodes. A factor is the weight of one node, or an edge between two."""

    def __init__(self, nodes: Sequence[Atom], monomial: Monomial) -> None:
        self.unvisited = set(nodes)
        self.parts: dict[frozenset[Atom], Factors] = defaultdict(list)
        for pair in monomial:
            self.parts[pair[0].indices.intersection(nodes)].append(pair)

    def edges(self, node: Atom) -> list[frozenset[Atom]]:
        return [key for key in self.parts if node in key and len(key) > 1]

    def weight(self, node: Atom) -> Factors:
        self.unvisited.discard(node)
        return self.parts.pop(frozenset((node,)), [])

    def diagonal(self, node: Atom) -> list[Atom]:
        weight = self.weight(node)
        if not weight:
            return []
        twin = fresh_index(node.args[0])
        return [closed_array((node, twin), delta(node.poly - twin.poly) * term(tuple(weight)))]

    def walk(self, node: Atom, stop: Atom | None) -> tuple[list[Atom], bool] | None:
        """The letters from a node to `stop` or to a dead end, and whether `stop` was reached."""
        letters: list[Atom] = []
        while edges := self.edges(node):
            if len(edges[0]) > 2 or (len(edges) > 1 and (letters or node != stop)):
                return None
            (other,) = edges[0] - {node}
            letters += self.diagonal(node)
            factors = self.parts.pop(edges[0])
            if term(tuple(factors)) != delta(node.poly - other.poly) or node.args != other.args:
                letters.append(letter(node, other, factors))
            node = other
            if node == stop:
                return [*letters, *self.diagonal(node)], True
        return [*letters, letter(node, None, self.weight(node))], False

    def finished(self, letters: Sequence[Atom]) -> Word | None:
        return None if self.parts or self.unvisited else tuple(letters)


def _open_word(
    monomial: Monomial, row: Atom | None, column: Atom | None
) -> tuple[Word, Poly] | None:
    summed, body = flattened(monomial)
    if len(body.terms) != 1:
        return None
    ((factors, c),) = body.terms.items()
    graph = _Graph([*summed, *filter(None, (row, column))], factors)
    letters, reached = ([], False) if row is None else graph.walk(row, column) or (None, True)
    if letters is None:
        return None
    if column and not reached:
        back = graph.walk(column, None)
        if back is None:
            return None
        letters += transpose(tuple(back[0]))
    word = graph.finished(letters)
    return None if word is None else (word, ONE.scaled(c))


def read(poly: Poly, row: Atom | None, column: Atom | None) -> Words | None:
    """The matrix with this entry at a row and a column, at least one of which is given."""
    ends = [end for end in (row, column) if end]
    words: Words = {}
    for monomial, c in poly.terms.items():
        core, rest = parted(monomial, *ends)
        found = _open_word(core, row, column)
        if found is None:
            return None
        scale = term(rest, c) * found[1]
        words[found[0]] = words.get(found[0], ZERO) + scale
    return {word: c for word, c in words.items() if c}


@remembered
def read_array(matrix: Atom) -> Words:
    indices, (body,) = opened(matrix)
    row, column = (None if index.args == (ONE,) else index for index in indices)
    return ((row or column) and read(body, row, column)) or {(matrix,): ONE}


@remembered
def read_closed(atom: Atom) -> Word | None:
    """A word whose trace is this sum. It is 1 × 1 if the sum is a path."""
    nodes, (body,) = opened(atom)
    if (
        len(body.terms) != 1
        or 1 not in body.terms.values()
        or any(n.args[0].indices for n in nodes)
    ):
        return None
    (monomial,) = body.terms
    singles = [
        (a, step)
        for a, e in monomial
        for step in ([1] * e if isinstance(e, int) and e > 0 else [e])
    ]
    if len(nodes) == 1:
        return _one_node(nodes[0], singles)
    if len(nodes) == len(singles) == 2 and all(a.indices.issuperset(nodes) for a, _ in singles):
        return letter(nodes[0], nodes[1], singles[:1]), letter(nodes[1], nodes[0], singles[1:])
    graph = _Graph(nodes, monomial)
    end = next((node for node in nodes if len(graph.edges(node)) == 1), None)
    first = [letter(None, end, graph.weight(end))] if end else []
    found = graph.walk(end, None) if end else graph.walk(nodes[0], nodes[0])
    return graph.finished(first + found[0]) if found and found[1] == (end is None) else None


def _one_node(node: Atom, singles: Factors) -> Word:
    atom, exponent = singles[0]
    places = [k for k, arg in enumerate(atom.args) if arg == node.poly]
    if len(singles) == 1 == exponent and len(places) == 2 and atom.kind in MATRICES:
        twin = fresh_index(node.args[0])
        args = [twin.poly if k == places[1] else arg for k, arg in enumerate(atom.args)]
        return (closed_array((node, twin), BUILDERS[atom.kind](atom.label, *args)),)
    rest = multiply(term((pair,)) for pair in singles[1:])
    return letter(None, node, singles[:1]), closed_array((node, fresh_index(ONE)), rest)


def entry(word: Word, row: Poly, column: Poly) -> Poly:
    if not word:
        return delta(row - column)
    inner = [
        None if columns((part,)) == ONE else fresh_index(columns((part,))) for part in word[:-1]
    ]
    places = [row, *(index.poly if index else ONE for index in inner), column]
    body = multiply(at(part, *ends) for part, ends in zip(word, pairwise(places), strict=True))
    return summation([index for index in inner if index], body)


def entries(words: Words, row: Poly, column: Poly) -> Poly:
    return add(c * entry(word, row, column) for word, c in words.items())


@remembered
def trace(word: Word, size: Poly) -> Poly:
    if size == ONE:
        return entry(word, ONE, ONE)
    index = fresh_index(size)
    return summation([index], entry(word, index.poly, index.poly))


def as_array(words: Words, size: Poly) -> Atom:
    return array(size, size, lambda i, j: entries(words, i, j))
