"""What dots stand for: x_1 + ⋯ + x_n is a sum, found by comparing the terms on either side.

The two terms must be one formula in whole numbers that move together, and every other term that
is written out must fit the pattern or be plainly apart from it. Anything else is not guessed at.
"""

from collections.abc import Iterable, Sequence

from derivations.latex.errors import LatexError
from derivations.latex.syntax import Span
from derivations.terms import (
    INFINITY,
    ONE,
    ZERO,
    Add,
    Div,
    Mul,
    Neg,
    Node,
    Num,
    Part,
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
    walk,
)
from derivations.terms.records import record
from derivations.terms.tree import kinds_in, remembered

DOTS = Var(r"\dots")

_LINEAR = {Num, Var, Add, Neg, Mul}
Kind = type[Sum] | type[Product] | type[Stack]


@record
class _Pattern:
    """A term, the whole numbers in it that move, and how far each moves from term to term."""

    model: Term
    numbers: list[Size]
    steps: list[int]

    def moved(self, count: Size) -> list[Size]:
        pairs = zip(self.numbers, self.steps, strict=True)
        return [total([(number, 1), (count, step)]) for number, step in pairs]

    def following(self, terms: Iterable[Term], count: Size, way: int) -> int | None:
        """How many terms go on with the pattern from a position. None if one of them breaks it."""
        length = 0
        for term in terms:
            signed = isinstance(term, Neg) and not isinstance(self.model, Neg)
            slots = _slots(term.arg if signed and isinstance(term, Neg) else term, self.model)
            if not slots or [last for _, last in slots] != self.numbers:
                break
            length += 1
            if signed or [n for n, _ in slots] != self.moved(total([(count, 1), (length, way)])):
                return None
        return length


def with_ranges(terms: Sequence[Term], kind: Kind, span: Span) -> list[Term]:
    """The terms with each run around dots gathered into one sum, product or stack of rows."""
    terms = list(terms)
    while places := [at for at, term in enumerate(terms) if term in (DOTS, Neg(DOTS))]:
        if places[1:2] == [places[0] + 2]:  # x_1 + … + x_i + … + x_n
            del terms[places[0] : places[1]]
        elif not _gather(terms, places[0], kind):
            raise LatexError("what the dots stand for is not clear", span)
    return terms


def as_series(terms: Sequence[Term], span: Span) -> list[Term]:
    """The terms before closing dots, with the last as the start of an infinite sum.

    Three terms have to show the pattern, or two in which a subscript moves.
    """
    if len(terms) > 1:
        last = terms[-1]
        factors = last.factors if isinstance(last, Mul) else ()
        raised = Mul((Pow(factors[0], ONE), *factors[1:])) if factors else last
        for model in (last, raised):
            if series := _series(terms[:-1], model):
                return [*terms[:-1], series]
    raise LatexError("what the dots stand for is not clear", span)


def _series(before: Sequence[Term], model: Term) -> Term | None:
    slots = _slots(before[-1], model) or []
    moves = [_minus(last, first) for first, last in slots]
    steps = [move for move in moves if isinstance(move, int)]
    if not slots or len(steps) < len(slots):
        return None
    pattern = _Pattern(model, [last for _, last in slots], steps)
    members = (part for part in walk(model) if isinstance(part, Var | Part) and part.children)
    needed = 1 if any(member not in walk(before[-1]) for member in members) else 2
    if (pattern.following(reversed(before), 0, -1) or 0) < needed:
        return None
    index = fresh(Var("k"), model)
    values = [
        add(index if step == 1 else mul(num(step), index), size_term(number))
        for number, step in reversed(list(zip(pattern.numbers, steps, strict=True)))
    ]
    return Sum(index, ZERO, INFINITY, _filled(before[-1], model, values))


def _gather(terms: list[Term], at: int, kind: Kind) -> bool:
    if not 0 < at < len(terms) - 1 or (terms[at] != DOTS) != isinstance(terms[at + 1], Neg):
        return False
    first, model = terms[at - 1], terms[at + 1]
    slots = _slots(first, model)
    if not slots:
        return False
    steps = _steps(slots, _slots(terms[at - 2], model) if at > 1 else None)
    pattern = _Pattern(model, [last for _, last in slots], steps)
    counts = {_quotient(_minus(a, b), step) for (a, b), step in zip(slots, steps, strict=True)}
    back = counts.pop()  # the steps from the term after the dots to the one before
    if counts or back is None or not _is_positive(_minus(0, back)):
        return False
    before = pattern.following(reversed(terms[: at - 1]), back, -1)
    after = pattern.following(terms[at + 2 :], 0, 1) or 0
    if before is None:
        return False
    start = _minus(back, before)
    gathered = _range(kind, first, pattern, start, _minus(after + 1, start))
    terms[at - 1 - before : at + 2 + after] = [gathered]
    return True


def _range(kind: Kind, first: Term, pattern: _Pattern, start: Size, length: Size) -> Term:
    """The index of a sum is the first number that rises by one, so that x_0 + … starts at 0."""
    index = fresh(Var("k"), first, pattern.model)
    starts = list(zip(pattern.moved(start), pattern.steps, strict=True))
    lower = 1 if kind is Stack else next((number for number, step in starts if step == 1), 1)
    values = []
    for number, step in reversed(starts):
        moving = index if step == 1 else mul(num(step), index)
        offset = total([(number, 1), (lower, -step)])
        values.append(add(moving, size_term(offset)) if offset else moving)
    body = _filled(first, pattern.model, values)
    if issubclass(kind, Stack):
        return Stack(index, length, body)
    return kind(index, size_term(lower), size_term(_minus(length, _minus(1, lower))), body)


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


def _steps(slots: list[tuple[Size, Size]], earlier: list[tuple[Size, Size]] | None) -> list[int]:
    """How far each number moves from term to term: as the written terms show, or else by one."""
    if earlier and [last for _, last in earlier] == [last for _, last in slots]:
        moves = [_minus(now[0], then[0]) for now, then in zip(slots, earlier, strict=True)]
        return [move if isinstance(move, int) else 0 for move in moves]
    return [1 if _is_positive(_minus(last, first)) else -1 for first, last in slots]


@remembered
def _whole(term: Node) -> Size | None:
    """The term as a sum of letters and a number. In n² the whole numbers are n and 2."""
    if not isinstance(term, Term) or not kinds_in(term) <= _LINEAR:
        return None
    try:
        size = term_size(term)
    except Unsupported:
        return None
    products = (part for part in walk(term) if isinstance(part, Mul))
    return (
        size if all(len(p.factors) == 2 and type(p.factors[0]) is Num for p in products) else None
    )


def _like(term: Node, model: Node) -> Node:
    """Write out what a first term leaves unsaid: 1 = x⁰, x = x¹, 4 = 2², 1 = 1/1, x = 1 · x."""
    if not isinstance(term, Term) or (type(term) is type(model) and not isinstance(term, Mul)):
        return term
    match model:
        case Pow(Num(base)) if isinstance(term, Num):
            return next((Pow(num(base), num(k)) for k in range(8) if base**k == term.value), term)
        case Pow(_, Num(power)) if isinstance(term, Num) and power in range(2, 8):
            return next((Pow(num(k), num(power)) for k in range(8) if k**power == term.value), term)
        case Pow(inner) if term in (inner, ONE):
            return Pow(inner, ONE if term == inner else ZERO)
        case Div():
            return Div(term, ONE)
        case Mul(factors):
            own = term.factors if isinstance(term, Mul) else (term,)
            return Mul((ONE, *own)) if len(own) + 1 == len(factors) else term
    return term


@remembered
def _slots(term: Node, model: Node) -> list[tuple[Size, Size]] | None:
    """The whole numbers in which two terms differ, or None if they differ in anything else."""
    if term == model:
        return []
    first, last = _whole(term), _whole(model)
    symbols = isinstance(first, str) and isinstance(last, str) and first not in set("ijkmnpqdtKMNT")
    if first is not None and last is not None and not symbols:
        return [(first, last)]
    term = _like(term, model)
    if type(term) is not type(model) or len(term.children) != len(model.children):
        return None
    if not term.children or getattr(term, "name", "") != getattr(model, "name", ""):
        return None
    found = [_slots(*pair) for pair in zip(term.children, model.children, strict=True)]
    return None if None in found else [slot for slots in found if slots for slot in slots]


def _filled(term: Node, model: Term, values: list[Term]) -> Term:
    """The model with its slots filled from the end of `values`."""
    if term == model:
        return model
    if _whole(term) is not None and _whole(model) is not None:
        return values.pop()
    children = iter(_like(term, model).children)
    return model.map(lambda child: _filled(next(children), child, values))
