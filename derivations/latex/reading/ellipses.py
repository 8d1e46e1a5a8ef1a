"""What dots stand for: x_1 + ⋯ + x_n is a sum, found by comparing the terms on either side.

The two terms must be one formula in whole numbers that move together, and every other term that
is written out must fit the pattern or be plainly apart from it. Anything else is not guessed at.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from derivations.latex.errors import LatexError
from derivations.latex.syntax import Span
from derivations.terms import (
    ONE,
    ZERO,
    Div,
    Mul,
    Neg,
    Node,
    Num,
    Pow,
    Product,
    Size,
    Stack,
    Sum,
    Term,
    Unsupported,
    Var,
    add,
    fresh,
    linear_parts,
    mul,
    num,
    size_term,
    term_size,
    total,
)

DOTS = Var(r"\dots")


@dataclass(frozen=True, slots=True)
class _Slot:
    """A whole number that differs between the term before the dots and the one after."""

    first: Size
    last: Size


def with_ranges(terms: Sequence[Term], kind: type[Sum | Product | Stack], span: Span) -> list[Term]:
    """The terms with each run around dots gathered into one sum, product or stack of rows."""
    terms = list(terms)
    while places := [at for at, term in enumerate(terms) if term in (DOTS, Neg(DOTS))]:
        if places[1:2] == [places[0] + 2]:  # x_1 + … + x_i + … + x_n
            del terms[places[0] : places[1]]
        elif not _gather(terms, places[0], kind):
            raise LatexError("what the dots stand for is not clear", span)
    return terms


def _gather(terms: list[Term], at: int, kind: type[Sum | Product | Stack]) -> bool:
    if not 0 < at < len(terms) - 1 or (terms[at] != DOTS) != isinstance(terms[at + 1], Neg):
        return False
    model = terms[at + 1]
    slots = _slots(terms[at - 1], model)
    if not slots:
        return False
    steps = _steps(slots, _slots(terms[at - 2], model) if at > 1 else None)
    counts = {
        _quotient(_minus(slot.last, slot.first), step)
        for slot, step in zip(slots, steps, strict=True)
    }
    count = counts.pop()  # how many steps lead from the one term to the other
    if counts or count is None or not _is_positive(count):
        return False

    def fits(term: Term, values: Sequence[Size]) -> bool | None:
        """None for a term of another form; else whether it has these numbers in the slots."""
        found = _slots(
            term.arg if isinstance(term, Neg) and not isinstance(model, Neg) else term, model
        )
        if not found or [slot.last for slot in found] != [slot.last for slot in slots]:
            return None
        return (
            [slot.first for slot in found] == list(values)
            and type(term) is not Neg
            or ([slot.first for slot in found] == list(values) and isinstance(model, Neg))
        )

    before = after = 0
    while at - 2 - before >= 0:
        values = [
            total([(s.first, 1), (-(before + 1) * d, 1)]) for s, d in zip(slots, steps, strict=True)
        ]
        fit = fits(terms[at - 2 - before], values)
        if fit is False:
            return False
        if fit is None:
            break
        before += 1
    while at + 2 + after < len(terms):
        values = [
            total([(s.last, 1), ((after + 1) * d, 1)]) for s, d in zip(slots, steps, strict=True)
        ]
        if not fits(terms[at + 2 + after], values):
            break
        after += 1
    starts = [total([(s.first, 1), (-before * d, 1)]) for s, d in zip(slots, steps, strict=True)]
    length = total([(count, 1), (before + after + 1, 1)])
    terms[at - 1 - before : at + 2 + after] = [
        _range(kind, terms[at - 1], model, starts, steps, length)
    ]
    return True


def _range(
    kind: type[Sum | Product | Stack], first: Term, model: Term, starts: Sequence[Size],
    steps: Sequence[int], length: Size,
) -> Term:  # fmt: skip
    index = fresh(Var("k"), first, model)
    rising = next((start for start, step in zip(starts, steps, strict=True) if step == 1), 1)
    lower: Size = 1 if kind is Stack else rising
    values = [
        size_term_with(index, step, total([(start, 1), (lower, -step)]))
        for start, step in zip(starts, steps, strict=True)
    ]
    body = _filled(first, model, values[::-1])
    if kind is Stack:
        return Stack(index, length, body)
    upper = size_term(total([(lower, 1), (length, 1), (-1, 1)]))
    return kind(index, size_term(lower), upper, body)  # type: ignore[call-arg,arg-type]


def size_term_with(index: Var, step: int, offset: Size) -> Term:
    moving = index if step == 1 else mul(num(step), index)
    return moving if offset == 0 else add(moving, size_term(offset))


def _minus(left: Size, right: Size) -> Size:
    return total([(left, 1), (right, -1)])


def _is_positive(size: Size) -> bool:
    """Whether a count is positive once its letters are large."""
    letters, constant = linear_parts(size)
    return any(times > 0 for _, times in letters) or (not letters and constant > 0)


def _quotient(size: Size, step: int) -> Size | None:
    letters, constant = linear_parts(size)
    if not step or constant % step or any(times % step for _, times in letters):
        return None
    return total([(constant // step, 1), *((name, times // step) for name, times in letters)])


def _steps(slots: list[_Slot], earlier: list[_Slot] | None) -> list[int]:
    """How far each number moves from term to term: as the written terms show, or else by one."""
    if earlier and [slot.last for slot in earlier] == [slot.last for slot in slots]:
        moves = [_minus(now.first, then.first) for now, then in zip(slots, earlier, strict=True)]
        return [move if isinstance(move, int) else 0 for move in moves]
    return [1 if _is_positive(_minus(slot.last, slot.first)) else -1 for slot in slots]


def _whole(term: Node) -> Size | None:
    try:
        return term_size(term) if isinstance(term, Term) else None
    except Unsupported:
        return None


def _like(term: Node, model: Node) -> Node:
    """Write out what a first term leaves unsaid: 1 = x⁰, x = x¹, 1 = 1/1 and x = 1 · x."""
    if not isinstance(term, Term) or (type(term) is type(model) and not isinstance(term, Mul)):
        return term
    match model:
        case Pow(base) if term in (base, ONE):
            return Pow(base, ONE if term == base else ZERO)
        case Pow(Num(base)) if isinstance(term, Num):
            return next((Pow(num(base), num(k)) for k in range(8) if base**k == term.value), term)
        case Pow(_, Num(power)) if isinstance(term, Num) and power in range(2, 8):
            return next((Pow(num(k), num(power)) for k in range(8) if k**power == term.value), term)
        case Div():
            return Div(term, ONE)
        case Mul(factors):
            own = term.factors if isinstance(term, Mul) else (term,)
            return Mul((ONE, *own)) if len(own) + 1 == len(factors) else term
    return term


def _slots(term: Node, model: Node) -> list[_Slot] | None:
    """The whole numbers in which two terms differ, or None if they differ in anything else."""
    if term == model:
        return []
    first, last = _whole(term), _whole(model)
    letters = isinstance(first, str) and isinstance(last, str) and first not in set("ijkmnpqdtKMNT")
    if first is not None and last is not None and not letters:
        return [_Slot(first, last)]
    term = _like(term, model)
    if type(term) is not type(model) or len(term.children) != len(model.children):
        return None
    if not term.children or getattr(term, "name", "") != getattr(model, "name", ""):
        return None
    found = [_slots(*pair) for pair in zip(term.children, model.children, strict=True)]
    return None if None in found else [slot for slots in found if slots for slot in slots]


def _filled(term: Term, model: Term, values: list[Term]) -> Term:
    """The model with its slots filled from the end of `values`."""
    if term == model:
        return model
    if _whole(term) is not None and _whole(model) is not None:
        return values.pop()
    children = iter(_like(term, model).children)
    return model.map(lambda child: _filled(next(children), child, values))  # type: ignore[arg-type]
