"""The laws of determinants that need a matrix read as a sum of products."""

from collections.abc import Iterator

from derivations.prover.algebra.arrays import determinant, dimensions
from derivations.prover.algebra.exponentials import general_power
from derivations.prover.algebra.polynomials import ONE, Atom, Poly
from derivations.prover.algebra.quotients import cancelled, divide, power
from derivations.prover.matrices.completion import System, combined, framed, order
from derivations.prover.matrices.words import (
    Word,
    Words,
    as_array,
    columns,
    read_array,
    rows,
    transpose,
)

MAX_TURNS = 40


class Determinants:
    def __init__(self, system: System, inverses: dict[Atom, Atom]) -> None:
        self.system, self.inverses = system, inverses

    def simplified(self, matrix: Atom) -> Poly:
        return self._of(self.system.reduced(read_array(matrix)), dimensions(matrix)[0])

    def _of(self, words: Words, size: Poly) -> Poly:
        """det AB = det A det B for square matrices, and det(P + R) = det P det(I + P⁻¹R)."""
        first = min(words, key=order, default=())
        for cut in range(1, len(first) + (len(words) > 1)):
            for part, rest in (
                (first[:cut], {w[cut:]: c for w, c in words.items() if w[:cut] == first[:cut]}),
                (first[-cut:], {w[:-cut]: c for w, c in words.items() if w[-cut:] == first[-cut:]}),
            ):
                if len(rest) == len(words) and rows(part) == columns(part):
                    return self._of({part: ONE}, size) * self._of(rest, size)
        if () in words and not self.system.known.is_nonzero(words[()]):
            # Between two forms of one size, Sylvester's identity holds for cI too, even if c = 0.
            turns = self._turns({word: c for word, c in words.items() if word}, size)
            simplest = min((turn for turn, inner in turns if inner == size), key=_key)
            words = combined([*simplest.items(), ((), words[()])])
        options = []
        for pivot, undo, scale in self._pivots(words):
            rest = {word: c for word, c in words.items() if word not in pivot}
            turns = self._turns(
                self.system.reduced(dict(framed(undo, rest, (), power(scale, -1)))), size
            )
            options += [(_key(turn), turn, inner, pivot, scale) for turn, inner in turns]
        if not options:
            return determinant(as_array(words, size))
        _, turn, inner, pivot, scale = min(options, key=lambda option: option[0])
        whole = self._of(pivot, size) if len(pivot) == 1 else determinant(as_array(pivot, size))
        remainder = determinant(as_array(combined([*turn.items(), ((), ONE)]), inner))
        return general_power(scale, size, signed=True) * whole * remainder

    def _pivots(self, words: Words) -> Iterator[tuple[Words, Word, Poly]]:
        """Invertible parts cP of the sum, as P, its inverse and c."""
        undoing = self.inverses | {undo: m for m, undo in self.inverses.items() if _is_letter(m)}
        parts: list[tuple[Words, Word]] = [
            ({word: ONE}, tuple(undoing[letter] for letter in reversed(word)))
            for word in words
            if all(letter in undoing for letter in word)
        ]
        parts += [
            (read_array(m), (undo,)) for m, undo in self.inverses.items() if not _is_letter(m)
        ]
        for part, undo in parts:
            word = next(iter(part))
            if part.keys() < words.keys() and self.system.known.is_nonzero(
                part[word] * words[word]
            ):
                scale = cancelled(divide(words[word], part[word]))
                if not any(cancelled(words[other] - scale * c) for other, c in part.items()):
                    yield part, undo, scale

    def _turns(self, words: Words, size: Poly) -> list[tuple[Words, Poly]]:
        """Sylvester: det(I + UV) = det(I + VU). The forms of UV, each with its size."""
        found = [(words, size)]
        for current, own in found:
            new = [({transpose(word): c for word, c in current.items()}, own)]
            heads = {word[:1] for word in current}
            if len(heads) == 1 and (head := heads.pop()):
                new.append(({word[1:] + head: c for word, c in current.items()}, columns(head)))
            for turned, inner in new:
                if (
                    len(found) < MAX_TURNS
                    and (pair := (self.system.reduced(turned), inner)) not in found
                ):
                    found.append(pair)
        return found


def _is_letter(matrix: Atom) -> bool:
    return read_array(matrix) == {(matrix,): ONE}


def _key(words: Words) -> tuple[object, ...]:
    scalar = all(word and rows(word) == ONE for word in words)
    return not scalar, sum(map(len, words)), sorted(words.items())
