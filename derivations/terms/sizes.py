"""Sizes and shapes: `3`, `"n"`, d + 1 or nk, each with one spelling so that `==` decides equality.

A size's letter is the scalar `Var` of that name, an integer of at least 1.
"""

from collections import Counter
from collections.abc import Iterable, Mapping
from functools import lru_cache, reduce

from derivations.terms.records import interned


@interned
class Total:
    """A size made of several: `constant` plus each letter times its count. Built by `total`.

    A product of letters counts as one letter, which `size_factors` takes apart.
    """

    letters: tuple[tuple[str, int], ...]
    constant: int

    def __str__(self) -> str:
        parts = [
            f"{'-' if count < 0 else '+'} {abs(count) if abs(count) != 1 or not name else ''}{name}"
            for name, count in (*self.letters, ("", self.constant))
            if count
        ]
        return " ".join(parts).removeprefix("+ ")


Size = int | str | Total
Shape = tuple[Size, Size]
SCALAR: Shape = (1, 1)
_TIMES = "·"


def linear_parts(size: Size) -> tuple[tuple[tuple[str, int], ...], int]:
    """The letters of a size with their counts, and its constant."""
    if isinstance(size, int):
        return (), size
    if isinstance(size, str):
        return ((size, 1),), 0
    return size.letters, size.constant


def total(multiples: Iterable[tuple[Size, int]]) -> Size:
    """The sum of sizes, each taken a number of times.

    >>> total([("d", 1), (1, 1), (1, -1)]), str(total([("d", 2), (1, 1)]))
    ('d', '2d + 1')
    """
    counts: dict[str, int] = {}
    constant = 0
    for size, times in multiples:
        letters, offset = linear_parts(size)
        constant += times * offset
        for name, count in letters:
            counts[name] = counts.get(name, 0) + times * count
    letters = tuple(sorted((name, count) for name, count in counts.items() if count))
    if not letters:
        return constant
    if not constant and len(letters) == 1 and letters[0][1] == 1 and _TIMES not in letters[0][0]:
        return letters[0][0]
    return Total(letters, constant)


def size_factors(letter: str) -> list[str]:
    return letter.split(_TIMES)


def size_product(first: Size, second: Size) -> Size:
    """The product of two sizes.

    >>> str(size_product("n", total([("k", 1), (1, 1)])))
    'k·n + n'
    """
    (left, a), (right, b) = linear_parts(first), linear_parts(second)
    mixed = [
        (_TIMES.join(sorted(size_factors(x) + size_factors(y))), p * q)
        for x, p in left
        for y, q in right
    ]
    return total([*mixed, (first, b), (second, a), (1, -a * b)])


def same_factors(first: Size, second: Size) -> list[tuple[Size, Size]] | None:
    """Pairs of sizes that make two products of letters equal if they are. Common factors go.

    >>> same_factors(size_product("n", "p"), size_product("k", "n"))
    [('p', 'k')]
    """
    names = [_single_letter(size) for size in (first, second)]
    if None in names or _TIMES not in "".join(map(str, names)):
        return None
    left, right = (Counter(size_factors(str(name))) for name in names)
    ours, theirs = sorted((left - right).elements()), sorted((right - left).elements())
    if len(ours) == len(theirs):
        return list(zip(ours, theirs[::-1], strict=True))
    whole = [reduce(size_product, side, total([(1, 1)])) for side in (ours, theirs)]
    return [(whole[0], whole[1])] if min(len(ours), len(theirs)) < 2 and left & right else None


def _single_letter(size: Size) -> str | None:
    letters, constant = linear_parts(size)
    return letters[0][0] if not constant and [count for _, count in letters] == [1] else None


def size_with(size: Size, values: Mapping[str, Size]) -> Size:
    """The size with some of its letters replaced."""
    if isinstance(size, int):
        return size
    if isinstance(size, str) and _TIMES not in size:
        return values.get(size, size)
    letters, constant = linear_parts(size)
    parts = [
        (reduce(size_product, (values.get(x, x) for x in size_factors(name))), count)
        for name, count in letters
    ]
    return total([(constant, 1), *parts])


@lru_cache(maxsize=1 << 10)
def size_letters(*sizes: Size) -> tuple[str, ...]:
    names = (name for size in sizes for name, _ in linear_parts(size)[0])
    return tuple(letter for name in names for letter in size_factors(name))


def describe(shape: Shape) -> str:
    """A shape in words.

    >>> describe(("n", 1)), describe(SCALAR)
    ('n × 1', 'a scalar')
    """
    if shape == SCALAR:
        return "a scalar"
    return " × ".join(f"({size})" if isinstance(size, Total) else str(size) for size in shape)
