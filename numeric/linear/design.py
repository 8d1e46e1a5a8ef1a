"""Where the data lies in a Gram matrix, and which blocks of that matrix a formula reads."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from numeric.data import Powers, Raw
from numeric.linear.estimates import Estimate
from numeric.linear.moments import Gram

Product = tuple[Raw, ...]
"""Factors to multiply row by row. Only the first may be a matrix."""
Place = int | slice
Moments = Estimate
"""The scatter about the means. In its first row stand the total weight and the means."""


@dataclass(slots=True)
class Design:
    """The columns of a Gram matrix on some data, after a first column of ones.

    `products` has what to compute and where it goes; the columns of the `Gram` lie at `places`.
    """

    rows: int
    width: int
    weight: Product
    products: list[tuple[Place, Product]]
    places: list[Place]


def design_of(gram: Gram, values: Mapping[str, Any]) -> Design:
    products: list[tuple[Place, Product]] = []
    places: list[Place] = []
    width, read = 1, values.__getitem__
    for column in gram.columns:
        factors = tuple(map(read, column))
        first, start = factors[0], width
        is_vector = len(first.shape) == 1
        width += 1 if is_vector else first.shape[1]
        places.append(start if is_vector else slice(start, width))
        if isinstance(first, Powers):
            products += enumerate(((*powers, *factors[1:]) for powers in first.products()), start)
        else:
            products.append((places[-1], factors))
    return Design(len(first), width, tuple(map(read, gram.weight)), products, places)


def name_statistics(
    gram: Gram, places: Sequence[Place], moments: Any, known: dict[str, Any]
) -> None:
    """Adds to `known` the blocks that the formula reads."""
    if gram.weight:
        known[gram.total] = moments[0, 0]
    for name, number in gram.means.items():
        known[name] = moments[0, places[number]]
    for name, (left, right) in gram.scatters.items():
        known[name] = moments[places[left], places[right]]
