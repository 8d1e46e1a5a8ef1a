"""The slips that people make, one to a row, and the edits that would undo them, likeliest first.

Nothing here knows whether an edit is right. Whoever suggests one proves it first.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence, Set
from heapq import heappop, heappush
from math import log

from derivations.latex.editing import (
    chances,
    factors,
    functions,
    letters,
    orders,
    powers,
    signs,
    terms,
)
from derivations.latex.editing.edits import Change, Edit, Step
from derivations.latex.editing.likeness import Likeness
from derivations.latex.parsing.macros import Macros
from derivations.latex.syntax import Span

# The kind of each slip, about how many in a hundred are like it where it can occur, and the edits
# that undo it.
SLIPS: tuple[tuple[str, float, Callable[[Step], Iterator[Change]]], ...] = (
    ("sign", 20, signs.wrong_sign),
    ("dots", 20, terms.lost_dots),
    ("sign", 10, signs.reversed_relation),
    ("function", 10, functions.lost_log),
    ("exponent", 8, powers.lost_square),
    ("sign", 5, signs.lost_minus),
    ("transpose", 5, powers.lost_transpose),
    ("factor", 5, factors.lost_half),
    ("factor", 3, factors.extra_coefficient),
    ("factor", 3, factors.extra_factor),
    ("inverse", 4, powers.lost_inverse),
    ("order", 4, orders.flipped_fraction),
    ("factor", 4, factors.lost_two),
    ("order", 3, orders.swapped_condition),
    ("order", 3, orders.flipped_factor),
    ("factor", 3, factors.lost_count),
    ("factor", 3, factors.forgotten_factor),
    ("condition", 3, chances.lost_condition),
    ("term", 3, terms.lost_cross_term),
    ("index", 3, letters.wrong_index),
    ("number", 3, letters.wrong_number),
    ("symbol", 3, letters.wrong_symbol),
    ("sign", 3, signs.reversed_difference),
    ("exponent", 3, powers.lost_root),
    ("order", 2, powers.transposed_product),
    ("transpose", 2, powers.extra_transpose),
    ("order", 2, orders.commuted_factors),
    ("exponent", 2, powers.extra_power),
    ("exponent", 2, powers.wrong_exponent),
    ("symbol", 2, letters.wrong_decoration),
    ("symbol", 2, letters.wrong_name),
    ("symbol", 2, letters.forgotten_symbol),
    ("condition", 2, chances.extra_condition),
    ("term", 2, chances.lost_complement),
    ("term", 2, terms.extra_term),
    ("factor", 2, factors.lost_factor),
    ("inverse", 1, powers.lost_reciprocal),
    ("inverse", 1, powers.extra_inverse),
    ("order", 1, orders.flipped_quotient),
    ("sign", 1, signs.negated_side),
    ("sign", 1, signs.repeated_sign),
    ("symbol", 1, letters.wrong_function),
    ("factor", 1, factors.lost_number),
    ("number", 1, letters.any_coefficient),
    ("limit", 1, letters.wrong_limit),
    ("limit", 1, letters.wrong_count),
    ("index", 1, letters.shifted_index),
    ("function", 1, functions.lost_only_log),
    ("function", 1, functions.extra_function),
    ("exponent", 1, powers.wrong_root),
    ("factor", 1, factors.lost_multiplier),
    ("factor", 0.5, factors.wrong_multiple),
    ("term", 0.5, terms.lost_term),
    ("function", 0.5, functions.lost_operator),
    ("index", 0.5, letters.renamed_index),
    ("symbol", 0.5, letters.renamed_symbol),
    ("function", 0.5, functions.lost_bars),
    ("exponent", 0.5, powers.repeated_power),
    ("order", 0.5, powers.moved_transpose),
    ("order", 0.5, orders.rotated_factors),
    ("order", 0.5, orders.swapped_arguments),
    ("order", 0.5, orders.moved_factor),
    ("factor", 0.3, factors.lost_identity),
    ("sign", 0.3, signs.moved_minus),
    ("order", 0.2, terms.lost_brackets),
)
KINDS = frozenset(kind for kind, _, _ in SLIPS)
# Few edits gain more than this by their likeness, so the rest can wait to be weighed.
_LOOKAHEAD = 1.0


def slips(
    text: str,
    start: int,
    end: int,
    macros: Macros | None = None,
    kinds: Set[str] = KINDS,
    models: Sequence[str] = (),
    *,
    weighs_all: bool = False,
) -> Iterator[Edit]:
    """The small edits of the sides within `text[start:end]`, likeliest first.

    A slip's share is split among its edits, and the likeness of the sides then moves each.
    The `models` are the earlier lines that it draws on. Much may be copied from the last.
    Where each edit is costly to try, it pays if it `weighs_all` before it gives the first.

    >>> text = "(a - b)^2 = a^2 + 2ab + b^2"
    >>> next(slips(text, 12, len(text))).kind
    'sign'
    """
    step = Step(text, Span(start, end), macros, models)
    likeness, seen = Likeness(step), set[Change]()
    ranked: list[tuple[float, int, str, Change]] = []
    for cost, kind, changes in _listed(step, kinds):
        while ranked and not weighs_all and ranked[0][0] <= cost - _LOOKAHEAD:
            yield _edit(*heappop(ranked))
        for change in changes:
            if change not in seen and _is_balanced(text, *change):
                seen.add(change)
                if (gain := likeness.gain(*change)) is not None:
                    heappush(ranked, (cost - gain, len(seen), kind, change))
    while ranked:
        yield _edit(*heappop(ranked))


def _listed(step: Step, kinds: Set[str]) -> list[tuple[float, str, list[Change]]]:
    """The changes of each slip, with the cost of one of them, cheapest first."""
    found = ((kind, share, list(changes(step))) for kind, share, changes in SLIPS if kind in kinds)
    rows = [(log(100 * len(some) / share), kind, some) for kind, share, some in found if some]
    return sorted(rows, key=lambda row: row[0])


def _is_balanced(text: str, span: Span, new: str) -> bool:
    """Whether a change changes something, and leaves the braces paired."""
    old = text[span.start : span.end]
    return old != new and old.count("{") - old.count("}") == new.count("{") - new.count("}")


def _edit(cost: float, _order: int, kind: str, change: Change) -> Edit:
    return Edit(kind, *change[0], change[1], cost)
