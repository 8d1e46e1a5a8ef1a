"""Terms as LaTeX and as plain text, with just the brackets that keep their meaning."""

from collections.abc import Mapping, Sequence
from enum import IntEnum
from typing import NamedTuple

from derivations.terms import nodes as n
from derivations.terms import statements as s
from derivations.terms.build import ONE, ZERO, num, size_term
from derivations.terms.functions import FUNCTIONS
from derivations.terms.notations import Latex, Text
from derivations.terms.substitution import substitute
from derivations.terms.tree import Node, Prop, Term, remembered


def to_latex(node: Node, spellings: Mapping[str, str] | None = None) -> str:
    r"""LaTeX for a term, statement or definition. `spellings` holds an author's own, as in
    `{"log": r"\ln", "transpose": r"\top"}`.

    >>> print(to_latex(n.Pow(n.Add((n.Var("a"), n.Neg(n.Var("b")))), num(2))))
    (a - b)^2
    """
    return Printer(Latex(), spellings or {}).show(node)


def to_text(node: Node, spellings: Mapping[str, str] | None = None) -> str:
    r"""The same in Unicode, for a terminal.

    >>> to_text(n.Pow(n.Var(r"\hat{\beta}", indices=(n.Var("i"),)), num(2)))
    'β̂ᵢ²'
    """
    return Printer(Text(), spellings).show(node) if spellings else _text(node)


@remembered
def _text(node: Node) -> str:
    return Printer(Text(), {}).show(node)


def numbered_name(member: n.Var) -> str:
    """The name of a member such as θ₀, taken as a symbol of its own."""
    return f"{member.name}_{{{','.join(map(to_latex, member.indices))}}}"


_DIGITS = frozenset("0123456789")


class Level(IntEnum):
    """How tightly a printed piece holds together."""

    SUM = 0
    SIGNED = 1
    PRODUCT = 2
    OPEN = 3  # Σ x and log x reach as far to the right as they can
    FRACTION = 4
    POWER = 5
    ATOM = 6


class Piece(NamedTuple):
    text: str
    level: Level = Level.ATOM


class Described(Node):
    """The base, beside `Term`, `Binder` or `Prop`, of a node that has its domain and notation."""

    def domain(self) -> tuple[Prop, ...]:
        """Where the term exists, given that its children do."""
        return ()

    def printed(self, printer: "Printer") -> Piece:
        raise NotImplementedError


class Printer:
    def __init__(self, notation: Latex, spellings: Mapping[str, str]) -> None:
        self.notation = notation
        self.spellings = spellings
        self.signs = notation.signs

    def show(self, node: Node, least: Level = Level.SUM) -> str:
        """The node's text, in brackets unless it holds together at the level `least`."""
        text, level = self.term(node) if isinstance(node, Term) else Piece(self.statement(node))
        return text if level >= least else self.fence("(", text, ")")

    def statement(self, node: Node) -> str:
        show, signs, words = self.show, self.signs, self.notation.words
        match node:
            case Described():
                return node.printed(self).text
            case s.Relation(sign, left, right):
                return f"{show(left)} {signs[sign]} {show(right)}"
            case n.Definition(head, body):
                return f"{show(head)} = {show(body)}"
            case s.Implies(left, right) | s.Iff(left, right):
                return f"{show(left)} {signs[type(node).__name__.lower()]} {show(right)}"
            case s.And(parts):
                return signs["and"].join(map(show, parts))
            case s.Member(term, values):
                return f"{show(term)} {signs['in']} {self.fence('{', self.listed(values), '}')}"
            case s.Is(term, "real in its spectrum"):
                return show(term) + words(" has real eigenvalues")
            case s.Is(term, "convergent"):
                return show(term) + words(" has a spectral radius below 1")
            case s.Is(term, quality):
                return show(term) + words(f" is {'an ' * (quality == 'integer')}{quality}")
            case s.Normal(var, mean, covariance):
                law = self.spelled(r" \sim \mathcal{N}", " ~ N")
                return show(var) + law + self.arguments((mean, covariance))
            case s.ForAll(_, body):
                return show(body)
        raise TypeError(node)

    def term(self, node: Term) -> Piece:
        show, signs, notation = self.show, self.signs, self.notation
        match node:
            case Described():
                return node.printed(self)
            case n.Provided(body):
                return self.term(body)
            case n.Num(value, digits):
                if digits or value.denominator == 1:
                    return Piece(digits or str(value), Level.SIGNED if value < 0 else Level.ATOM)
                ratio = n.Div(num(abs(value.numerator)), num(value.denominator))
                return self.term(n.Neg(ratio) if value < 0 else ratio)
            case n.Const(name):
                return Piece(signs[name])
            case n.Var():
                return self.variable(node)
            case n.Call(name, args):
                return Piece(notation.name(name) + self.fence("(", self.listed(args), ")"))
            case n.Apply(name, args):
                return self.application(name, args)
            case n.Add(terms):
                first, *others = (show(term, Level.SIGNED) for term in terms)
                rest = (f"- {text[1:]}" if text[0] == "-" else f"+ {text}" for text in others)
                return Piece(" ".join([first, *rest]), Level.SUM)
            case n.Neg(arg):
                return Piece("-" + show(arg, Level.PRODUCT), Level.SIGNED)
            case n.Mul(factors):
                return self.product(factors)
            case n.Hadamard(factors):
                parts = (show(factor, Level.FRACTION) for factor in factors)
                return Piece(f" {signs['hadamard']} ".join(parts), Level.PRODUCT)
            case n.Div(top, bottom):
                return Piece(notation.fraction(show(top), show(bottom)), Level.FRACTION)
            case n.Pow(base, exponent):
                return self.raised(base, show(exponent))
            case n.Transpose(arg):
                own = self.spellings.get("transpose") if type(notation) is Latex else None
                return self.raised(arg, own or signs["transpose"])
            case n.Inverse(arg):
                return self.raised(arg, "-1")
            case n.Trace(arg) | n.Det(arg) | n.Diag(arg):
                name = {n.Trace: "tr", n.Det: r"\det", n.Diag: "diag"}[type(node)]
                return self.operator(name, arg)
            case n.Norm(arg, order):
                kind = signs["infinity"] if order == "inf" else order
                return Piece(self.fence("norm", show(arg), "norm") + self.below(kind))
            case n.Identity():
                return Piece("I")
            case n.Filled(1, (1, columns)) if columns != 1:
                return self.term(n.Transpose(n.Filled(1, (columns, 1))))
            case n.Filled(value):
                return Piece(str(value) if node.is_scalar else signs["ones" if value else "zeros"])
            case n.Block(rows):
                return Piece(notation.table([[show(cell) for cell in row] for row in rows]))
            case n.Stack(index, count, body):
                cells = body.rows[0] if isinstance(body, n.Block) else (body,)
                top_row, end_row = (
                    [show(substitute(cell, {index: place})) for cell in cells]
                    for place in (ONE, size_term(count))
                )
                return Piece(notation.table([top_row, [signs["dots"]] * len(cells), end_row]))
            case n.Part(arg, row, column):
                places = [row, column]
                if row and column and 1 in arg.shape and ONE in places:
                    places = [row if arg.shape[1] == 1 else column]
                plain = isinstance(arg, n.Var) and not arg.indices and "_" not in arg.name
                whole = show(arg) if plain else self.fence("(", show(arg), ")")
                return Piece(whole + self.below(self.indices(places)))
            case n.Delta(left, right):
                return Piece(signs["delta"] + self.below(self.indices([left, right])))
            case n.Cases(((value, condition),), otherwise) if (value, otherwise) == (ONE, ZERO):
                return Piece(signs["ones"] + self.fence("[", show(condition), "]"))
            case n.Cases(branches, otherwise):
                lines = [
                    [show(value), notation.words("if ") + show(when)] for value, when in branches
                ]
                lines += [[show(otherwise), notation.words("otherwise")]] if otherwise else []
                return Piece(notation.table(lines, "cases"), Level.OPEN)
            case n.Expect(arg):
                return Piece(signs["expect"] + self.fence("[", show(arg), "]"))
            case n.Binder():
                return self.binder(node)
            case n.Derivative():
                return self.derivative(node)
            case n.At():
                return self.at(node)
        raise TypeError(node)

    def operator(self, spelling: str, *args: Node) -> Piece:
        """An upright name and its arguments, as in tr(A)."""
        return Piece(self.notation.function(spelling) + self.arguments(args))

    def arguments(self, args: Sequence[Node]) -> str:
        return self.fence("(", self.listed(args), ")")

    def formula_of(self, index: n.Var, body: Term, matrix: Term) -> Piece:
        """A formula for scalars, with a matrix written in the place of `index`."""
        mark = n.Var("\ue000")  # a character that no name holds
        text, level = self.term(substitute(body, {index: mark}))
        argument = self.show(matrix, Level.SUM if f"({mark.name})" in text else Level.ATOM)
        return Piece(text.replace(mark.name, argument), level)

    def spelled(self, latex: str, text: str) -> str:
        """A sign, in the spelling that is being printed."""
        return text if isinstance(self.notation, Text) else latex

    def variable(self, var: n.Var) -> Piece:
        cut = len(var.indices) - var.raised
        lower, upper = var.indices[:cut], var.indices[cut:]
        text = self.notation.name(var.name)
        if (lower and "_" in text) or (upper and "^" in text):
            text = self.notation.group(text)
        text += self.below(self.indices(lower))
        if upper:
            text += self.notation.script("^", f"({self.listed(upper)})")
        return Piece(text, Level.POWER if upper or "^" in var.name else Level.ATOM)

    def product(self, factors: Sequence[Term]) -> Piece:
        text, level = "", Level.PRODUCT
        for place, factor in enumerate(factors):
            piece, is_last = self.term(factor), place == len(factors) - 1
            if not place and piece.level == Level.SIGNED and _is_signed_number(factor):
                text, level = piece
                continue
            if isinstance(factor, n.Apply) and piece.level == Level.OPEN and not is_last:
                piece = self.application(factor.name, factor.args, closed=True)
            part = piece.text
            if piece.level < (Level.OPEN if is_last else Level.FRACTION) or self.runs_on(
                piece, is_last
            ):
                part = self.fence("(", part, ")")
            # Side by side, 2 and 3 would read as 23, and 2 and 1/2 as two and a half.
            clash = part[0] in _DIGITS or (text[-1:] in _DIGITS and piece.level == Level.FRACTION)
            text += part if not text else f" {self.signs['times']} {part}" if clash else f" {part}"
        return Piece(text, level)

    def runs_on(self, piece: Piece, is_last: bool) -> bool:
        """In plain text, 1/2 x would leave open whether x divides."""
        return isinstance(self.notation, Text) and piece.level == Level.FRACTION and not is_last

    def application(self, name: str, args: Sequence[Term], closed: bool = False) -> Piece:
        show, notation, first = self.show, self.notation, args[0]
        match name:
            case "sqrt":
                return Piece(notation.root(show(first)), Level.POWER)
            case "abs":
                return Piece(self.fence("|", show(first), "|"))
            case "floor" | "ceil":
                return Piece(self.fence(f"{name}(", show(first), f"{name})"))
            case "factorial":
                return Piece(show(first, Level.ATOM) + "!", Level.POWER)
            case "binomial":
                return Piece(notation.binomial(*map(show, args)))
            case "step":
                condition = f"{show(first)} > 0"
                return Piece(self.signs["ones"] + self.fence("[", condition, "]"))
            case "quotient":
                parts = (show(arg, Level.FRACTION) for arg in args)
                return Piece(self.spelled(r" \oslash ", " ⊘ ").join(parts), Level.PRODUCT)
            case "log_base":
                head, args = notation.function(r"\log") + self.below(show(args[1])), args[:1]
            case _:
                head = notation.function(self.spellings.get(name, FUNCTIONS[name].spellings[0]))
        if name in ("log", "sin", "cos") and isinstance(first, (n.Var, n.Num)) and not closed:
            return Piece(f"{head} {show(first, Level.POWER)}", Level.OPEN)
        return Piece(head + self.fence("(", self.listed(args), ")"), Level.POWER)

    def binder(self, node: n.Binder) -> Piece:
        show, signs = self.show, self.signs
        index, body = show(node.index), show(node.body, Level.PRODUCT)
        match node:
            case n.Sum(bare=True) | n.Product(bare=True):
                head = signs[type(node).__name__] + self.below(index)
            case n.Sum(_, lower, upper) | n.Product(_, lower, upper) | n.Integral(_, lower, upper):
                start = show(lower) if isinstance(node, n.Integral) else f"{index}={show(lower)}"
                head = signs[type(node).__name__] + self.below(start)
                head += self.notation.script("^", show(upper))
                body += f"{signs['space']}d{index}" * isinstance(node, n.Integral)
            case n.Limit(_, target, _, side):
                near = show(target, Level.SIGNED) + (side and self.notation.script("^", side))
                head = signs["limit"] + self.below(f"{index} {signs['to']} {near}")
        return Piece(f"{head} {body}", Level.OPEN)

    def derivative(self, node: n.Derivative) -> Piece:
        show, sign, body, wrts = self.show, self.signs[node.sign], node.body, [node.wrt]
        if isinstance(body, n.Derivative) and (body.wrt == node.wrt or node.sign != "nabla"):
            wrts, body = [node.wrt, body.wrt], body.body
        order = self.notation.script("^", "2") * (len(wrts) - 1)
        if node.sign == "nabla":
            head = sign + self.below(show(node.wrt)) + order
        else:
            top = sign.strip() + order + " " * (sign[-1] == " ") if order else sign
            if order and wrts[0] == wrts[1] and node.wrt.is_scalar:
                bottom = sign + self.raised(node.wrt, "2").text
            else:
                bottom = self.signs["space"].join(sign + show(wrt) for wrt in wrts)
            if isinstance(body, (n.Var, n.Call)):
                return Piece(self.notation.fraction(top + show(body), bottom), Level.FRACTION)
            head = self.notation.fraction(top.strip(), bottom)
        text, level = self.term(body)
        if level < Level.POWER and not isinstance(body, n.Sum):
            text = self.fence("[", text, "]")
        return Piece(f"{head} {text}", Level.OPEN)

    def at(self, node: n.At) -> Piece:
        body, primes, point = node.body, "", node.bindings[0]
        while isinstance(body, n.Derivative) and body.wrt == point.head:
            body, primes = body.body, primes + "'"
        if isinstance(body, n.Call) and body.args == (point.head,) and len(node.bindings) == 1:
            return self.term(n.Call(body.name + primes, (point.body,)))
        where = self.below(self.listed(node.bindings))
        return Piece(self.notation.bar(self.show(node.body)) + where, Level.OPEN)

    def raised(self, base: Term, exponent: str) -> Piece:
        text = self.show(base, Level.ATOM)
        return Piece(text + self.notation.script("^", exponent), Level.POWER)

    def below(self, text: str) -> str:
        return text and self.notation.script("_", text)

    def indices(self, indices: Sequence[Term | None]) -> str:
        texts = [self.show(index) if index else ":" for index in indices]
        return ("" if all(len(text) == 1 and text != ":" for text in texts) else ",").join(texts)

    def listed(self, nodes: Sequence[Node]) -> str:
        return ", ".join(map(self.show, nodes))

    def fence(self, opening: str, text: str, closing: str) -> str:
        signs = self.signs
        return self.notation.fence(signs.get(opening, opening), text, signs.get(closing, closing))


def _is_signed_number(term: Term) -> bool:
    """A leading minus needs no brackets unless what it negates reaches over the next factor."""
    return isinstance(term, n.Num) or (
        isinstance(term, n.Neg) and isinstance(term.arg, (n.Num, n.Var, n.Div))
    )
