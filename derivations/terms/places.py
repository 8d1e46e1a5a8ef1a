"""Indices such as t + 1 and 1 + t in one form, so that neighbours can be told."""

from collections import Counter
from typing import NamedTuple

from derivations.terms.build import ONE, add, mul, num
from derivations.terms.nodes import Add, Neg, Num
from derivations.terms.printing import to_text
from derivations.terms.tree import Term


class Place(NamedTuple):
    """An index, as a sum of terms and a whole number."""

    terms: tuple[tuple[Term, int], ...]
    offset: int

    def moved(self, steps: int) -> "Place":
        return self._replace(offset=self.offset + steps)

    @property
    def term(self) -> Term:
        parts = [term if n == 1 else mul(num(n), term) for term, n in self.terms]
        return add(*parts, *[num(self.offset)] * bool(self.offset))

    @property
    def order(self) -> tuple[str, int]:
        return " ".join(to_text(term) for term, _ in self.terms), self.offset


def place(index: Term) -> Place:
    counts: Counter[Term] = Counter()
    pending = [(index, 1)]
    while pending:
        match pending.pop():
            case Add(parts), n:
                pending += [(part, n) for part in parts]
            case Neg(arg), n:
                pending.append((arg, -n))
            case Num(value), n if value.denominator == 1:
                counts[ONE] += n * int(value)
            case term, n:
                counts[term] += n
    offset = counts.pop(ONE, 0)
    terms = [(term, n) for term, n in counts.items() if n]
    return Place(tuple(sorted(terms, key=lambda pair: to_text(pair[0]))), offset)
