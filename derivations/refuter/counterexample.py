"""A counterexample in words and as plain data."""

from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction
from itertools import groupby, product
from typing import Any

from flint import arb, fmpq

from derivations import terms as t
from derivations.refuter.case import has_kink
from derivations.refuter.judging_points import Judged
from derivations.refuter.matrices import Matrix, each, entries
from derivations.refuter.numbers import Number, Undefined, precision
from derivations.refuter.point import WEIGHTS, Key, Point, monomials
from derivations.refuter.sampling import SIGNED
from derivations.refuter.scope import Indices, Scope
from derivations.refuter.shrinking import shrink
from derivations.refuter.truth import holds
from derivations.refuter.values import matrix
from derivations.terms import Budget, Prop, Symbol, to_text
from derivations.terms.chance import Settled, found_in, rewritten
from derivations.terms.records import cached_property

MAX_SHOWN = 12
PROBE_WORK = 20_000

_DIRECTIONS = {
    "": ("gives {}", ""),
    "premise": (
        "satisfies the premise, but gives {} of the conclusion",
        "though the premise holds, ",
    ),
    "left": (
        "satisfies the first statement, but gives {} of the second",
        "though the first statement holds, ",
    ),
    "right": (
        "satisfies the second statement, but gives {} of the first",
        "though the second statement holds, ",
    ),
}


class Counterexample:
    """A point that satisfies every fact, and at which the claim certainly fails.

    It is shrunk when it is first shown, as most are never looked at.
    """

    def __init__(self, found: Judged) -> None:
        self._found = found
        self._direction = found.point.case.direction

    @cached_property
    def _data(self) -> dict[str, Any]:
        with precision():
            point, _, keys = shrink(self._found)
            point.budget = Budget(10 * Budget.left)
            members = dict.fromkeys((key.symbol, key.indices) for key in keys)
            values = dict(_assignments(point, list(members)))
            return {"values": values, **_sides(point.case.conclusion, Scope(point))}

    def can_weed(self, statement: Prop) -> bool:
        """Whether `refutes` can judge edits of the statement that this was found for."""
        return not any(isinstance(n, Settled) or t.is_open(n) for n in t.walk(statement))

    def refutes(self, statement: Prop, *, if_undefined: bool = False) -> bool:
        """Whether another statement fails at the same point. What else it reads is drawn freely,
        and may break the facts, so this only serves to weed out guesses."""
        if not hasattr(self, "_found"):  # The point does not travel between processes.
            return False
        point, root = self._probe
        if not t.size_symbols(statement) <= point.sizes.keys():
            return False
        point.budget = Budget(PROBE_WORK)
        try:
            with precision():
                return holds(statement, root) is False
        except Undefined:
            return if_undefined
        except (t.Unsupported, t.OutOfBudget):
            return False

    def value(self, term: t.Term) -> float | None:
        """A term's value at the same point, or a weighted sum of its entries."""
        if not hasattr(self, "_found") or not t.size_symbols(term) <= self._probe[0].sizes.keys():
            return None
        point, root = self._probe
        point.budget = Budget(PROBE_WORK)
        try:
            with precision():
                return sum(k * float(x) for k, x in enumerate(entries(matrix(term, root)), 1))
        except (Undefined, t.Unsupported, t.OutOfBudget, TypeError, OverflowError):
            return None

    def cancels(self, symbol: t.Symbol, relation: t.Relation) -> bool:
        """Whether both sides seem to stay as they are when a symbol moves, though neither is 0."""

        def moved(node: t.Node) -> t.Node:
            if not (isinstance(node, t.Var) and node.symbol == symbol):
                return node
            return t.add(node, node, *[t.ONE] * node.is_scalar)

        pieces = found_in(t.Cases, relation) + found_in(t.Apply, relation)
        if any(map(has_kink, pieces)):  # It may be flat near this point alone.
            return False
        for side in (side for side in (relation.left, relation.right) if symbol in t.free(side)):
            try:
                other = rewritten(side, moved)
            except t.DerivationsError:  # A derivative is taken by it.
                return False
            if other == side or not (value := self.value(side)) or self.value(other) != value:
                return False
        return True

    @cached_property
    def _probe(self) -> tuple[Point, Scope]:
        """A copy of the point, whose scope keeps the values of the terms that guesses share."""
        point = self._found.point.copy(SIGNED, Budget())
        return point, Scope(point)

    def data(self) -> dict[str, Any]:
        """`values` by name, and the `left` and `right` side or what `fails`, all as text."""
        return {**self._data, "values": dict(self._data["values"])}

    def __str__(self) -> str:
        data = self._data
        values = ", ".join(f"{name} = {value}" for name, value in data["values"].items())
        template, concession = _DIRECTIONS[self._direction]
        if "fails" in data:
            return f"at {values}, {concession}{data['fails']}" if values else data["fails"]
        if not values:
            return (
                f"{concession}the left side is {data['left']} and the right side is {data['right']}"
            )
        sides = f"{data['left']} on the left and {data['right']} on the right"
        return f"{values} {template.format(sides)}"

    def __repr__(self) -> str:
        return f"Counterexample({str(self)!r})"

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, Counterexample) and str(self) == str(other))

    def __hash__(self) -> int:
        return hash(str(self))

    def __getstate__(self) -> dict[str, Any]:
        return {"_data": self._data, "_direction": self._direction}


def _sides(conclusion: Prop, scope: Scope) -> dict[str, str]:
    match conclusion:
        case t.And(parts):
            return _sides(next(part for part in parts if holds(part, scope) is False), scope)
        case t.Relation(_, left, right):
            sides = matrix(left, scope), matrix(right, scope)
            printed = [
                n.digits for n in t.walk(left, right) if isinstance(n, t.Num) and "." in n.digits
            ]
            least = max([3, *(len(digits.replace(".", "").lstrip("0")) for digits in printed)])
            for digits in (least + 1, least + 5, least + 13, 40):
                first, second = (_matrix(side, left.shape, digits, bool(printed)) for side in sides)
                if first.replace("≈", "") != second.replace("≈", ""):
                    break
            return {"left": first, "right": second}
        case t.Is(term, kind):
            return {"fails": f"{_matrix(matrix(term, scope), term.shape)} is not {kind}"}
    return {"fails": f"{to_text(conclusion)} is false"}


def _number(x: Number, digits: int = 4, decimal: bool = False) -> str:
    """Exact if that is short, and else rounded. A `decimal` claim gets no fractions."""
    if type(x) is fmpq:
        if x.height_bits() < (110 if x.q == 1 else 0 if decimal else 14):
            return str(x)
        if x.height_bits() < 50 and 10**15 % x.q == 0:
            return format(Decimal(int(x.p)) / int(x.q), "f")
    if arb(x).contains(0):
        return "0"
    digits += len(str(int(abs(float(arb(x)))))) - 1 if abs(x) < 10**12 else 0
    rounded = Decimal(arb(x).str(digits, radius=False))
    return f"≈{rounded:f}" if -9 < rounded.adjusted() < 15 else f"≈{rounded:e}"


def _listed(items: list[str], brackets: str = "()") -> str:
    shown = items if len(items) <= MAX_SHOWN else [*items[: MAX_SHOWN - 1], "…", items[-1]]
    return f"{brackets[0]}{', '.join(shown)}{brackets[1]}"


def _matrix(rows: Matrix, shape: t.Shape, digits: int = 4, decimal: bool = False) -> str:
    texts = each(lambda x: _number(x, digits, decimal), rows)
    if shape[1] == 1:
        return str(texts[0][0]) if shape == t.SCALAR else _listed(entries(texts))
    return _listed([_listed(row, "[]") for row in texts], "[]")


def _name(symbol: Symbol, indices: Indices = ()) -> str:
    return to_text(t.Var(symbol.name, indices=tuple(map(t.num, indices))))


def _assignments(point: Point, members: list[tuple[Symbol, Indices]]) -> Iterator[tuple[str, str]]:
    """Sizes first, then the data, then the other symbols in the order of the claim."""
    for size, length in point.sizes.items():
        yield _name(size), str(length)
    read = {symbol for symbol, _ in members}.difference(point.sizes)
    order = [symbol for symbol in point.case.mentioned if symbol in read]
    scalars = [symbol for symbol in order if symbol == Symbol(symbol.name)]
    order = sorted(set(order) - set(scalars), key=str) + scalars + [WEIGHTS] * (point.outcomes > 1)
    ranked = sorted(
        (order.index(symbol), indices) for symbol, indices in members if symbol in order
    )
    names = [symbol.name for symbol in order]
    for rank, group in groupby(ranked, key=lambda member: member[0]):
        symbol, places = order[rank], [indices for _, indices in group]
        if symbol == WEIGHTS:
            yield "probabilities", _listed([_number(p) for p in point.probabilities()])
        elif symbol.is_function:
            yield _function(point, symbol, places)
        else:
            texts = {indices: _member(point, symbol, indices) for indices in places}
            if names.count(symbol.name) == 1 and (whole := _family(texts)):
                yield _name(symbol), whole
            else:
                yield from ((_name(symbol, indices), text) for indices, text in texts.items())


def _member(point: Point, symbol: Symbol, indices: Indices) -> str:
    if symbol not in point.random:
        return _matrix(point.read(symbol, indices), symbol.shape)
    outcomes = (point.read(symbol, indices, outcome) for outcome in range(point.outcomes))
    return " or ".join(_matrix(rows, symbol.shape) for rows in outcomes)


def _family(texts: dict[Indices, str]) -> str | None:
    """All members in one list, if their indices run from 1 without a gap."""
    places = list(texts)
    last = places[-1]
    if len(last) not in (1, 2) or min(last) < 1 or max(last) > len(places):
        return None
    if places != list(product(*(range(1, n + 1) for n in last))):
        return None
    if len(last) == 1:
        return _listed(list(texts.values()))
    rows = groupby(places, key=lambda indices: indices[0])
    return _listed([_listed([texts[indices] for indices in row], "[]") for _, row in rows], "[]")


def _function(point: Point, symbol: Symbol, places: list[Indices]) -> tuple[str, str]:
    """The polynomial that stands for an unnamed function; one for each entry of its value."""
    count = max(place[0] for place in places)
    inputs = [t.Var("t", indices=(t.num(k + 1),) * (count > 1)) for k in range(count)]
    texts = []
    for place in places:
        coefficients = point.values[Key(symbol, place)][0]
        text = ""
        for power, c in zip(monomials(place[0], point.case.degree), coefficients, strict=True):
            if c != 0:
                powers = [(inputs[k], len(list(run))) for k, run in groupby(power)]
                factors = [
                    to_text(x if k == 1 else t.Pow(x, t.num(Fraction(k)))) for x, k in powers
                ]
                factors = [_number(abs(c))] * (abs(c) != 1 or not power) + factors
                text += f" {'-' if c < 0 else '+'} {' '.join(factors)}"
        texts.append(text[3:] if text.startswith(" +") else f"-{text[3:]}" if text else "0")
    head = f"{_name(symbol)}({', '.join(map(to_text, inputs))})"
    return head, texts[0] if len(texts) == 1 else _listed(texts)
