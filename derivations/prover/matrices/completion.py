"""Equations between sums of words, completed to rewriting rules (Bergman's diamond lemma).

Every rule is a consequence of the equations, so stopping early loses proofs and nothing else.
"""

from collections.abc import Iterable, Iterator
from heapq import heappop, heappush
from itertools import chain, count, pairwise

from derivations.prover.algebra.polynomials import ONE, ZERO, Atom, Poly
from derivations.prover.algebra.quotients import cancelled, power
from derivations.prover.algebra.tables import remembered, spend
from derivations.prover.knowledge import Knowledge
from derivations.prover.matrices.words import Word, Words, columns, rows, trace, transpose

MAX_LENGTH = 12
Order = list[tuple[int, int, list[tuple[int, Atom]]]]


@remembered
def segments(word: Word) -> list[Word]:
    """The word cut wherever it narrows to a side of 1, as u vᵀ does."""
    cuts = [k for k in range(1, len(word)) if rows(word[k:]) == ONE]
    return [word[start:end] for start, end in pairwise([0, *cuts, len(word)])]


@remembered
def order(word: Word) -> Order:
    """Rules shorten the longest run of matrices. So XᵀX outweighs Xᵀ1 1ᵀX, which falls apart.
    Of two letters, an inverse outweighs those that it is made of."""
    keys = [
        (len(s) - (rows(s) == ONE) - (columns(s) == ONE), len(s), [(a.height, a) for a in s])
        for s in segments(word)
        if s
    ]
    return sorted(keys, reverse=True)


def combined(parts: Iterable[tuple[Word, Poly]]) -> Words:
    words: Words = {}
    for word, c in parts:
        words[word] = words[word] + c if word in words else c
    return {word: tidy for word, c in words.items() if (tidy := cancelled(c))}


def framed(left: Word, words: Words, right: Word, scale: Poly = ONE) -> Iterator[tuple[Word, Poly]]:
    return ((left + word + right, c * scale) for word, c in words.items())


class System:
    """`doubts` are the leading coefficients that might be zero; their equations are not used.
    `scalars` are the c for which cI = 0 has turned up."""

    def __init__(self, known: Knowledge) -> None:
        self.known = known
        self.rules: dict[Word, Words] = {}
        self.scalars: list[Poly] = []
        self.doubts: list[Poly] = []
        self._overlaps: list[tuple[int, int, Word, Word, int]] = []
        self._serials = count()
        self._normal: dict[Word, Words] = {}

    def equate(self, words: Words) -> None:
        """Add the equation words = 0, and its transpose."""
        for equation in (words, *self._one_sided(words)):
            self._add(equation)
            self._add({transpose(word): c for word, c in equation.items()})

    def _one_sided(self, words: Words) -> Iterator[Words]:
        """AB = cI gives BA = cI, for square matrices and c ≠ 0."""
        rest = [word for word in words if word]
        if not rest or not self.known.is_nonzero(words.get((), ZERO)):
            return
        for cut in range(1, min(map(len, rest)) + 1):
            head, tail = rest[0][:cut], rest[0][-cut:]
            if rows(head) == columns(head) and all(word[:cut] == head for word in rest):
                yield {word[cut:] + word[:cut]: c for word, c in words.items()}
            if rows(tail) == columns(tail) and all(word[-cut:] == tail for word in rest):
                yield {word[-cut:] + word[:-cut]: c for word, c in words.items()}

    def _add(self, equation: Words) -> None:
        waiting = [equation]
        while waiting:
            words = self.reduced(waiting.pop())
            lead = max(words, key=order, default=())
            if not lead:
                self.scalars += words.values()
                continue
            c = words.pop(lead)
            if not self.known.is_nonzero(c):
                self.doubts.append(c)
                continue
            for old in [old for old in self.rules if _position(lead, old) is not None]:
                waiting.append({**self.rules.pop(old), old: -ONE})
            self.rules[lead] = combined(framed((), words, (), -power(c, -1)))
            self._normal.clear()
            for other in self.rules:
                self._note_overlaps(lead, other)
                if other != lead:
                    self._note_overlaps(other, lead)

    def _note_overlaps(self, left: Word, right: Word) -> None:
        spend(3)
        for shared in range(1, min(len(left), len(right))):
            length = len(left) + len(right) - shared
            if left[-shared:] == right[:shared] and length <= MAX_LENGTH:
                heappush(self._overlaps, (length, next(self._serials), left, right, shared))

    def extend(self, steps: int) -> bool:
        """Resolve up to that many overlaps, shortest first. Whether any rule changed."""
        before = list(self.rules)
        while self._overlaps and steps:
            _, _, left, right, shared = heappop(self._overlaps)
            if left in self.rules and right in self.rules:
                steps -= 1
                one = framed((), self.rules[left], right[shared:])
                other = framed(left[:-shared], self.rules[right], (), -ONE)
                self._add(combined([*one, *other]))
        return list(self.rules) != before

    def reduced(self, words: Words) -> Words:
        return combined(
            p for word, c in words.items() for p in framed((), self.normal(word), (), c)
        )

    def normal(self, word: Word) -> Words:
        if word not in self._normal:
            spend(10 + 2 * len(self.rules))
            found = {word: ONE}
            for lead, value in self.rules.items():
                if lead[0] in word and (start := _position(lead, word)) is not None:
                    found = self.reduced(
                        dict(framed(word[:start], value, word[start + len(lead) :]))
                    )
                    break
            else:
                parts = segments(word)
                scalar = next(
                    (part for part in parts if part and rows(part) == columns(part) == ONE), word
                )
                if scalar != word:
                    start = parts.index(scalar)
                    rest = tuple(chain(*parts[:start], *parts[start + 1 :]))
                    found = self.reduced({rest: trace(scalar, ONE)})
            self._normal[word] = found
        return self._normal[word]


def _position(part: Word, word: Word) -> int | None:
    for start in range(len(word) - len(part) + 1):
        if word[start : start + len(part)] == part:
            return start
    return None
