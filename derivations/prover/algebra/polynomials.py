"""Atoms, and polynomials in them with rational coefficients and exponents of either sign."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator
from enum import IntEnum, auto
from fractions import Fraction
from typing import Any, NamedTuple

from flint import fmpq

from derivations.prover.algebra.tables import spend, tables
from derivations.terms import Symbol


class Kind(IntEnum):
    """What an atom means, given its arguments p, q, …"""

    INDEX = auto()  # an integer from 1 to p, or any integer if it has no p
    ENTRY = auto()  # a `Variable` at its indices
    DIGIT = auto()  # ⌊(p − 1)/q⌋ mod r + 1, an integer from 1 to r
    PI = auto()
    SAMPLES = auto()  # the mass of the sample space: an expectation is a sum divided by it
    GROUP = auto()  # an irreducible p, kept in brackets as a denominator
    EXP = auto()  # exp p for a monomial p; its exponent is any rational
    LOG = auto()  # log |p|
    ROOT = auto()  # |p|; its exponent lies strictly between 0 and 1
    PARITY = auto()  # sign(p) to the integer q, where p is not 0
    SIGN = auto()
    ZERO = auto()  # 1 if p = 0, else 0
    GUARD = auto()  # q if p = 1, and 0 if p = 0, where q need not exist
    SIN = auto()
    COS = auto()
    RGAMMA = auto()  # 1/Γ(p), which exists everywhere
    FUNCTION = auto()  # another row of the function table
    CALL = auto()  # an unnamed function, or a derivative of one
    SUM = auto()  # of the connected monomial p over the bound indices
    PRODUCT = auto()
    ARRAY = auto()  # the matrix with entry p at the two bound indices
    INVERSE = auto()  # of the array p, at row q and column r
    POWER = auto()  # of the array p to the integer s, at row q and column r
    DET = auto()


_INDEX, _ENTRY = Kind.INDEX, Kind.ENTRY


class Variable(NamedTuple):
    """The label of an entry. Its arguments are family indices, row, column and sample."""

    symbol: Symbol
    integer: bool = False
    random: bool = False
    symmetric: bool = False
    copy: int = 0  # tells the variable of an `At` from the symbol of the same name outside

    def copied(self) -> Variable:
        """A variable like this one, of which nothing is known."""
        return self._replace(copy=next(tables().serials) + 1)


class Atom(float):
    """An interned factor. It is its serial number, so monomials hash and sort at C speed.

    Unlike an `int`, a `float` can have slots.
    """

    __slots__ = ("args", "bound", "head", "height", "indices", "kind", "label", "poly", "uses")

    kind: Kind
    label: Any
    args: tuple[Poly, ...]
    bound: tuple[Atom, ...]
    head: int  # a number for the kind and label together
    indices: frozenset[Atom]  # the free ones
    uses: frozenset[Hashable]  # the kinds and variables that occur in it
    height: int  # how deep binders nest in it
    poly: Poly

    def __repr__(self) -> str:
        name = self.label.symbol.name if self.kind is Kind.ENTRY else self.kind.name.lower()
        if self.kind is Kind.INDEX:
            return f"i{int(self)}"
        return f"{name}{list(self.bound) or ''}{list(self.args) or ''}"


Exponent = int | Fraction
Monomial = tuple[tuple[Atom, Exponent], ...]
Number = Any  # flint's fmpq, or an int

# For kinds with relations, such as sign² = 1 − zero: (atom, exponent, monomial) -> equal form.
REDUCERS: dict[Kind, Callable[[Atom, Exponent, Monomial], Poly | None]] = {}
_UNIT = fmpq(1)
_NONE: frozenset[Any] = frozenset()


class Poly:
    """An immutable map from monomials to coefficients."""

    __slots__ = ("_hash", "_indices", "_uses", "terms")

    def __init__(self, terms: dict[Monomial, Number]) -> None:
        self.terms = terms
        self._hash: int | None = None
        self._indices: frozenset[Atom] | None = None
        self._uses: frozenset[Hashable] | None = None

    def __hash__(self) -> int:
        if self._hash is None:
            # Hashing a rational is slow, and only constants are often alike but for it.
            offset = int(self.terms[()].p) if () in self.terms else 0
            self._hash = hash((frozenset(self.terms), offset))
        return self._hash

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, Poly) and self.terms == other.terms)

    def __lt__(self, other: Poly) -> bool:
        return sorted(self.terms.items()) < sorted(other.terms.items())

    def __bool__(self) -> bool:
        return bool(self.terms)

    def __repr__(self) -> str:
        terms = (
            " ".join([str(c), *(repr(a) + f"^{e}" * (e != 1) for a, e in monomial)])
            for monomial, c in self.terms.items()
        )
        return " + ".join(terms) or "0"

    def __add__(self, other: Poly | int) -> Poly:
        return add((self, other if isinstance(other, Poly) else constant(other)))

    def __sub__(self, other: Poly | int) -> Poly:
        return self + -other

    def __neg__(self) -> Poly:
        return Poly({monomial: -c for monomial, c in self.terms.items()})

    def __mul__(self, other: Poly) -> Poly:
        if self is ONE or other is ONE:
            return other if self is ONE else self
        spend(2 + 3 * len(self.terms) * len(other.terms))
        terms: dict[Monomial, Number] = {}
        for left, a in self.terms.items():
            for right, b in other.terms.items():
                monomial = merged(left, right)
                reduced = _reduced(monomial) if left and right else None
                if reduced is None:
                    terms[monomial] = terms[monomial] + a * b if monomial in terms else a * b
                else:
                    for part, c in reduced.terms.items():
                        terms[part] = terms.get(part, 0) + a * b * c
        return Poly(terms if all(terms.values()) else {m: c for m, c in terms.items() if c})

    def scaled(self, factor: Number) -> Poly:
        if factor is _UNIT or factor == 1:
            return self
        return Poly({monomial: c * factor for monomial, c in self.terms.items()} if factor else {})

    @property
    def value(self) -> Number | None:
        """The rational that this is, if it is one."""
        if not self.terms:
            return fmpq(0)
        return self.terms.get(()) if len(self.terms) == 1 else None

    @property
    def offset(self) -> Number:
        return self.terms.get((), fmpq(0))

    @property
    def atom(self) -> Atom | None:
        """The atom that this is, if it is one."""
        if len(self.terms) == 1:
            ((monomial, c),) = self.terms.items()
            if len(monomial) == 1 and monomial[0][1] == 1 and (c is _UNIT or c == 1):
                return monomial[0][0]
        return None

    @property
    def atoms(self) -> list[Atom]:
        return sorted({atom for monomial in self.terms for atom, _ in monomial})

    @property
    def indices(self) -> frozenset[Atom]:
        if self._indices is None:
            found = _NONE
            for monomial in self.terms:
                for atom, _ in monomial:
                    if atom.indices:
                        found = found | atom.indices if found else atom.indices
            self._indices = found
        return self._indices

    @property
    def uses(self) -> frozenset[Hashable]:
        if self._uses is None:
            found = _NONE
            for monomial in self.terms:
                for atom, _ in monomial:
                    found = found | atom.uses if found else atom.uses
            self._uses = found
        return self._uses

    @property
    def height(self) -> int:
        height = 0
        for monomial in self.terms:
            for atom, _ in monomial:
                if atom.height > height:
                    height = atom.height
        return height

    @property
    def sides(self) -> tuple[Poly, Poly]:
        """Two forms with this difference, and no minus signs."""
        left = Poly({monomial: c for monomial, c in self.terms.items() if c > 0})
        return left, left - self

    def coefficient(self, atom: Atom) -> Number:
        """That of the term which is `atom` alone."""
        return self.terms.get(((atom, 1),), 0)


ZERO, ONE = Poly({}), Poly({(): _UNIT})


def constant(value: Number | Fraction) -> Poly:
    return Poly({(): rational(value)}) if value else ZERO


def rational(value: Number | Fraction) -> Number:
    return fmpq(value.numerator, value.denominator) if type(value) is Fraction else fmpq(value)


def as_exponent(value: Number) -> Exponent:
    return int(value.p) if value.q == 1 else Fraction(int(value.p), int(value.q))


def add(polys: Iterable[Poly]) -> Poly:
    terms: dict[Monomial, Number] = {}
    for poly in polys:
        if not terms:
            terms = poly.terms.copy()
            continue
        for monomial, c in poly.terms.items():
            if monomial not in terms:
                terms[monomial] = c
            elif total := terms[monomial] + c:
                terms[monomial] = total
            else:
                del terms[monomial]
    spend(2 + len(terms) // 4)
    return Poly(terms)


def multiply(polys: Iterable[Poly]) -> Poly:
    result = ONE
    for poly in polys:
        result = poly if result is ONE else result * poly
    return result


def merged(left: Monomial, right: Monomial) -> Monomial:
    """The formal product, before any relation is applied."""
    if not left or not right:
        return left or right
    if left[-1][0] < right[0][0]:
        return left + right
    powers = dict(left)
    for atom, exponent in right:
        if atom not in powers:
            powers[atom] = exponent
        elif total := powers[atom] + exponent:
            powers[atom] = int(total) if total.denominator == 1 else total
        else:
            del powers[atom]
    return tuple(sorted(powers.items()))


def raised(monomial: Monomial, exponent: Exponent) -> Monomial:
    """The formal power."""
    powers = ((atom, own * exponent) for atom, own in monomial if exponent)
    return tuple((atom, int(e) if e.denominator == 1 else e) for atom, e in powers)


def without(monomial: Monomial, atom: Atom) -> Monomial:
    return tuple([factor for factor in monomial if factor[0] is not atom])


def parted(monomial: Monomial, *indices: Atom) -> tuple[Monomial, Monomial]:
    """The factors with one of the indices, and those with none."""
    near: Monomial = ()
    far: Monomial = ()
    for pair in monomial:
        if pair[0].indices.isdisjoint(indices):
            far += (pair,)
        else:
            near += (pair,)
    return near, far


def coefficients(poly: Poly, atom: Atom) -> dict[Exponent, Poly]:
    """The coefficient of each power of an atom, in which the atom may still occur deeper down."""
    found: dict[Exponent, dict[Monomial, Number]] = {}
    for monomial, c in poly.terms.items():
        found.setdefault(dict(monomial).get(atom, 0), {})[without(monomial, atom)] = c
    return {exponent: Poly(terms) for exponent, terms in found.items()}


def term(monomial: Monomial, coefficient: Number = _UNIT) -> Poly:
    """A formal monomial in normal form."""
    reduced = _reduced(monomial)
    return Poly({monomial: coefficient}) if reduced is None else reduced.scaled(coefficient)


def _reduced(monomial: Monomial) -> Poly | None:
    for atom, exponent in monomial:
        if atom.kind in REDUCERS:
            reduced = REDUCERS[atom.kind](atom, exponent, monomial)
            if reduced is not None:
                return reduced
    return None


def linear(poly: Poly, image: Callable[[Monomial], Poly]) -> Poly:
    """Extend a map on monomials to polynomials."""
    parts = [image(monomial).scaled(c) for monomial, c in poly.terms.items()]
    return parts[0] if len(parts) == 1 else add(parts)


def intern(
    kind: Kind, args: tuple[Poly, ...] = (), label: Any = None, bound: tuple[Atom, ...] = ()
) -> Atom:
    """The one atom with these parts, which must be in normal form."""
    space = tables()
    key = kind, label, args, bound
    atom: Atom | None = space.atoms.get(key)
    if atom is None:
        space.budget.spend(15)
        atom = space.atoms[key] = Atom(len(space.atoms) + 1)
        atom.kind, atom.label, atom.args, atom.bound = key
        name = None if kind is _INDEX else label
        atom.head = space.heads.setdefault((kind, name), len(space.heads))
        indices = frozenset((atom,)) if kind is _INDEX else _NONE
        uses: frozenset[Hashable] = frozenset((kind, label) if kind is _ENTRY else (kind,))
        height = 0
        parts: tuple[Poly | Atom, ...] = args + bound
        for part in parts:
            if part.indices:
                indices = indices | part.indices if indices else part.indices
            uses |= part.uses
            if (own := part.height) > height:
                height = own
        atom.indices, atom.uses = indices.difference(bound) if bound else indices, uses
        atom.height = height + 1 if bound else height
        atom.poly = Poly({((atom, 1),): _UNIT})
    return atom


def within(poly: Poly, closed: tuple[Kind, ...] = ()) -> Iterator[Atom]:
    """Each atom at any depth once, without looking into the `closed` kinds."""
    seen: set[Atom] = set()
    stack = poly.atoms
    while stack:
        atom = stack.pop()
        if atom not in seen:
            seen.add(atom)
            yield atom
            if atom.kind not in closed:
                stack += [inner for arg in atom.args for m in arg.terms for inner, _ in m]
