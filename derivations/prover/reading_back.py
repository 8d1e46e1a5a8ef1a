"""From normal forms to terms in ordinary notation, for conditions and explanations."""

from collections.abc import Callable, Set
from itertools import chain, count

from derivations import terms as t
from derivations.prover.algebra.arrays import array_of, closed_array, diagonal, dimensions
from derivations.prover.algebra.functions import Callee
from derivations.prover.algebra.indices import fresh_index, is_integral, samples
from derivations.prover.algebra.mapping import opened
from derivations.prover.algebra.polynomials import (
    ONE,
    Atom,
    Exponent,
    Kind,
    Monomial,
    Number,
    Poly,
    rational,
)
from derivations.prover.algebra.signs import NEGATIVE, Signs
from derivations.prover.matrices.words import MATRICES, Words, read_array, read_closed, rows

_NAMES = {Kind.SIGN: "sign", Kind.SIN: "sin", Kind.COS: "cos"}


class Reader:
    """Indices get letters that are not `taken`. Raises `Unsupported` for what has no notation."""

    def __init__(self, taken: Set[str], signs: Callable[[Poly], Signs]) -> None:
        self.taken, self.signs = taken, signs
        self.names: dict[Atom, t.Var] = {}

    def index(self, atom: Atom) -> t.Var:
        if atom not in self.names:
            used = {var.name for var in self.names.values()}
            letters = chain("ijklpqrs", (f"i_{{{k}}}" for k in count(1)))
            self.names[atom] = t.Var(next(x for x in letters if x not in used | {*self.taken}))
        return self.names[atom]

    def scalar(self, poly: Poly) -> t.Term:
        terms = sorted(poly.terms.items(), key=lambda item: (not item[0], item[1] < 0))
        return t.add(*(self._term(monomial, c) for monomial, c in terms))

    def matrix(self, matrix: Atom) -> t.Term:
        return self._words(read_array(matrix), dimensions(matrix)[0])

    def _term(self, monomial: Monomial, c: Number, matrices: tuple[t.Term, ...] = ()) -> t.Term:
        above: list[t.Term] = [t.num(abs(int(c.p)))] * (abs(c.p) != 1)
        below: list[t.Term] = [t.num(int(c.q))] * (c.q != 1)
        growth = Poly({})
        for atom, exponent in monomial:
            if atom.kind is Kind.EXP:
                growth += atom.args[0].scaled(rational(exponent))
            elif atom.kind is not Kind.SAMPLES:
                side = above if (exponent > 0) != (atom.kind is Kind.RGAMMA) else below
                side.append(self._power(atom, max(exponent, -exponent)))
        above += [t.call("exp", self.scalar(growth))] if growth else []
        scale = [t.Div(t.mul(*above), t.mul(*below))] if below else above
        term = t.mul(*scale, *matrices)
        return t.Neg(term) if c < 0 else term

    def _power(self, atom: Atom, exponent: Exponent) -> t.Term:
        if atom.kind is Kind.ROOT:
            inner = self._size(atom.args[0])
            return t.call("sqrt", inner) if 2 * exponent == 1 else t.Pow(inner, t.num(exponent))
        return self._atom(atom) if exponent == 1 else t.Pow(self._atom(atom), t.num(exponent))

    def _size(self, poly: Poly) -> t.Term:
        """|p|, without the bars where p cannot be negative."""
        return (
            t.call("abs", self.scalar(poly)) if self.signs(poly) & NEGATIVE else self.scalar(poly)
        )

    def _atom(self, atom: Atom) -> t.Term:
        match atom.kind:
            case Kind.INDEX:
                return self.index(atom)
            case Kind.ENTRY:
                return self._entry(atom)
            case Kind.PI:
                return t.PI
            case Kind.GROUP:
                return self.scalar(atom.args[0])
            case Kind.LOG:
                return t.call("log", self._size(atom.args[0]))
            case Kind.SIGN | Kind.SIN | Kind.COS | Kind.FUNCTION:
                return t.call(_NAMES.get(atom.kind, atom.label), self.scalar(atom.args[0]))
            case Kind.RGAMMA:
                return t.call("gamma", self.scalar(atom.args[0]))
            case Kind.PARITY:
                base, exponent = map(self.scalar, atom.args)
                return t.Pow(base if atom.args[0] == -ONE else t.call("sign", base), exponent)
            case Kind.ZERO:
                left, right = self.sides(atom.args[0])
                if is_integral(atom.args[0]):
                    return t.Delta(left, right)
                return t.Cases(((t.ONE, t.equation(left, right)),), t.ZERO)
            case Kind.GUARD:
                condition, branch = map(self.scalar, atom.args)
                return t.Cases(((branch, t.equation(condition, t.ONE)),), t.ZERO)
            case Kind.SUM | Kind.PRODUCT:
                return self._binder(atom)
            case Kind.DET:
                return t.Det(self.matrix(array_of(atom)))
            case Kind.INVERSE | Kind.POWER:
                return t.Part(self._whole(atom), *map(self.scalar, atom.args[1:3]))
            case Kind.CALL:
                return self._call(atom)
        raise t.Unsupported("the form has no ordinary notation")

    def sides(self, poly: Poly) -> tuple[t.Term, t.Term]:
        left, right = poly.sides
        return self.scalar(left), self.scalar(right)

    def _whole(self, atom: Atom) -> t.Term:
        """The matrix of which the atom is an entry."""
        if atom.kind is Kind.ENTRY:
            symbol = atom.label.symbol
            name, arity, shape = symbol.name, symbol.arity, symbol.shape
            return t.Var(name, shape, tuple(map(self.scalar, atom.args[:arity])))
        matrix = self.matrix(array_of(atom))
        return t.Pow(matrix, self.scalar(atom.args[3])) if atom.args[3:] else t.Inverse(matrix)

    def _places(self, atom: Atom) -> tuple[Poly, Poly]:
        if atom.kind is not Kind.ENTRY:
            return atom.args[1], atom.args[2]
        symbol = atom.label.symbol
        args = iter(atom.args[symbol.arity :])
        row, column = (ONE if size == 1 else next(args) for size in symbol.shape)
        return row, column

    def _entry(self, atom: Atom) -> t.Term:
        var = self._whole(atom)
        return var if var.is_scalar else t.Part(var, *map(self.scalar, self._places(atom)))

    def _call(self, atom: Atom) -> t.Term:
        callee: Callee = atom.label
        args = [
            self.matrix(arg.atom) if arg.atom and arg.atom.kind is Kind.ARRAY else self.scalar(arg)
            for arg in atom.args[: callee.arity]
        ]
        if callee.name.startswith("#"):
            return t.Largest(args[0])
        heads = [t.Var(f"u_{{{k}}}", arg.shape) for k, arg in enumerate(args, 1)]
        places = iter(map(self.scalar, atom.args[callee.arity :]))

        def part(term: t.Term) -> t.Term:
            row, column = next(places), next(places)
            return term if term.is_scalar else t.Part(term, row, column)

        value = part(t.Call(callee.name, tuple(heads if callee.slots else args), callee.shape))
        for slot in callee.slots:
            value = t.Derivative(value, part(heads[slot]))
        return t.At(value, tuple(map(t.Definition, heads, args))) if callee.slots else value

    def _binder(self, atom: Atom) -> t.Term:
        word = read_closed(atom) if atom.kind is Kind.SUM else None
        if word and all(map(self._is_named, word)):
            product = t.mul(*map(self._letter, word))
            return product if rows(word) == ONE else t.Trace(product)
        indices, (body,) = opened(atom)
        sampled = [index for index in indices if index.args == (samples(),)]
        if len(sampled) > 1 or (sampled and any(i.args == (samples(),) for i in atom.indices)):
            raise t.Unsupported("the form has no ordinary notation")
        names = {index: self.index(index) for index in indices if index not in sampled}
        term = t.Expect(self.scalar(body)) if sampled else self.scalar(body)
        for index, name in reversed(names.items()):
            kind = t.Sum if atom.kind is Kind.SUM else t.Product
            term = kind(name, t.ONE, self.scalar(index.args[0]), term)
            del self.names[index]
        return term

    def _is_named(self, letter: Atom) -> bool:
        """Whether the letter is a declared matrix, an inverse or a power, up to transposition."""
        atom = letter.args[0].atom
        if not atom or atom.kind not in MATRICES:
            return False
        if Kind.SAMPLES in letter.uses and any(samples() in i.args for i in letter.bound):
            return False
        own = _own_places(letter)
        if self._places(atom) not in (own, own[::-1]):
            return False
        if sum(not arg.indices.isdisjoint(letter.bound) for arg in atom.args) != 2 - own.count(ONE):
            return False
        shape = self._shape(letter)
        return self._whole(atom).shape == (shape if self._places(atom) == own else shape[::-1])

    def _shape(self, letter: Atom) -> tuple[t.Size, ...]:
        return tuple(t.term_size(self.scalar(size)) for size in dimensions(letter))

    def _letter(self, letter: Atom) -> t.Term:
        if self._is_named(letter):
            (atom,) = letter.args[0].atoms
            whole = self._whole(atom)
            return whole if self._places(atom) == _own_places(letter) else t.Transpose(whole)
        if samples() in dimensions(letter):
            raise t.Unsupported("the form has no ordinary notation")
        height, width = self._shape(letter)
        if letter.args[0] == ONE:
            return t.Filled(1, (height, width))
        if height == width != 1 and (found := diagonal(letter)):
            return t.Diag(self._letter(closed_array((found[0], fresh_index(ONE)), found[1])))
        (i, j), (body,) = opened(letter)
        row, column, term = self.index(i), self.index(j), self.scalar(body)
        del self.names[i], self.names[j]
        term = term if width == 1 else t.Transpose(t.Stack(column, width, term))
        return term if height == 1 else t.Stack(row, height, term)

    def _words(self, words: Words, size: Poly) -> t.Term:
        parts = []
        for word, c in words.items():
            letters = tuple(map(self._letter, word)) or (
                t.Identity(t.term_size(self.scalar(size))),
            )
            if len(c.terms) == 1:
                parts.append(self._term(*next(iter(c.terms.items())), letters))
            else:
                parts.append(t.mul(self.scalar(c), *letters))
        return t.add(*parts)


def _own_places(letter: Atom) -> tuple[Poly, ...]:
    return tuple(ONE if index.args == (ONE,) else index.poly for index in letter.bound)
