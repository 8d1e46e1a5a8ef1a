r"""The last item of a run with dots, which is one glyph or one factor off the items before it.

The two items before the dots give the pattern, and the last one should be that pattern with its
own index. A last item that is further off is taken to be meant, like a remainder.

    b_1 x_1 + b_2 x_2 + \dots + b_p        should end in        b_p x_p
"""

from collections.abc import Iterator, Sequence

from derivations.documents.rules.expressions import Expression
from derivations.documents.rules.glyphs import Glyph, Glyphs, difference, glyphs_of
from derivations.documents.rules.misfit import Slip
from derivations.latex import syntax as s
from derivations.latex.parsing.lettering import is_mark

_DOTS = (r"\dots", r"\vdots")
_LONGEST_INDEX = 6


def check(expression: Expression) -> Iterator[Slip]:
    if expression.marks.isdisjoint(_DOTS):
        return
    for node in expression.nodes:
        for run in _runs(node):
            for first, second, dots, last in zip(run, run[1:], run[2:], run[3:], strict=False):
                if is_mark(dots, *_DOTS) and _breaks(node, *map(glyphs_of, (first, second, last))):
                    a, b, z = map(expression.quote, (first, second, last))
                    yield Slip(last.span, f"{z} breaks the pattern of {a} and {b}")


def _runs(node: s.Syntax) -> Iterator[Sequence[s.Syntax]]:
    match node:
        case s.Terms(terms=terms):
            yield [term.body if isinstance(term, s.Signed) else term for term in terms]
        case s.Listing(items=items):
            yield items
        case s.Grid(rows=rows, cases=False):
            yield from rows
            yield from zip(*rows, strict=True) if len(set(map(len, rows))) == 1 else ()


def _breaks(run: s.Syntax, first: Glyphs, second: Glyphs, last: Glyphs) -> bool:
    if len(first) != len(second):
        return False
    slots = {at for at, glyph in enumerate(first) if glyph != second[at]}
    steps = {(first[at].text, second[at].text) for at in slots}
    if steps not in ({("0", "1")}, {("1", "2")}, {("2", "3")}, {("3", "4")}):
        return False
    if not all(first[at].level for at in slots):
        return False
    # In x^{n-1}, x^{n-2} the count runs down, and the last factor may be 1.
    falls = any(first[at - 1].text == "-" for at in slots)
    meant = {index: _filled(second, slots, index) for index in _indices(last)}
    return last not in meant.values() and any(
        _is_slip(run, *difference(item, last), second, falls)
        for index, item in meant.items()
        if any(glyph.kind == "letter" for glyph in index)
    )


def _indices(item: Glyphs) -> Iterator[Glyphs]:
    """What may be an item's index: any stretch of a script."""
    for start in range(len(item)):
        for end in range(start + 1, min(start + _LONGEST_INDEX, len(item)) + 1):
            if not item[end - 1].level or item[end - 1].level != item[start].level:
                break
            yield item[start:end]


def _filled(pattern: Glyphs, slots: set[int], index: Glyphs) -> Glyphs:
    return tuple(
        new._replace(level=glyph.level)
        for at, glyph in enumerate(pattern)
        for new in (index if at in slots else (glyph,))
    )


def _is_slip(run: s.Syntax, lost: Glyphs, new: Glyphs, pattern: Glyphs, falls: bool) -> bool:
    if isinstance(run, s.Grid) and min(len(run.rows), len(run.rows[0])) > 1:
        # The diagonal and the last column of a matrix may be of another kind.
        return len(lost) == len(new) == 1 and _is_other_index(lost[0], new[0])
    match lost, new:
        case (Glyph("letter", old, ""),), (Glyph("letter", other, ""),):
            # A lone symbol of another letter may start the next part, as in T_1 + T_2 + … + R_n.
            letters = [glyph for glyph in pattern if glyph.kind == "letter" and not glyph.level]
            return len(letters) > 1 or old.lower() == other.lower()
        case (Glyph("letter", _, level),), (Glyph("letter", _, same),):
            return level == same
        case (Glyph("letter", _, "_"),), (Glyph("digit", digit, "_"),):
            return digit != "0"
        case (Glyph("digit", _, "_"),), (Glyph("digit", _, "_"),):
            return isinstance(run, s.Grid)  # A list may go on to the next group.
        case (Glyph("accent"),) | (Glyph("digit", "2", "^"),), ():
            return True
        case (Glyph("letter", _, ""), *scripts), () if scripts and all(g.level for g in scripts):
            # A lost first factor may be a coefficient of 1.
            return isinstance(run, s.Terms) and not falls and lost[0] != _first_letter(pattern)
    return False


def _is_other_index(old: Glyph, new: Glyph) -> bool:
    return old.level == new.level == "_" and old.kind == new.kind == "digit"


def _first_letter(item: Glyphs) -> Glyph | None:
    return next((glyph for glyph in item if glyph.kind == "letter"), None)
