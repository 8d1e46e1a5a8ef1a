"""Tokens to syntax by precedence, loosest first: lists, relations, signs, products, scripts."""

from collections.abc import Sequence
from dataclasses import replace

from derivations.latex.errors import LatexError
from derivations.latex.parsing import commands as known
from derivations.latex.parsing import lettering
from derivations.latex.parsing.cursor import ENDS, INFIX, STOPS, Cursor
from derivations.latex.parsing.numbers import (
    DIGITS,
    read_number,
    starts_fraction,
    whole_script,
    with_period,
)
from derivations.latex.parsing.spelling import double_bars, sign_of, without_layout
from derivations.latex.parsing.tokens import GAP, Token, argument, option, spell
from derivations.latex.syntax import (
    Bracket,
    Chain,
    Command,
    Empty,
    Grid,
    Letter,
    Listing,
    Mark,
    Number,
    Product,
    Script,
    Sign,
    Signed,
    Span,
    Syntax,
    Terms,
    Word,
    relate,
    walk,
)


def parse_expression(tokens: Sequence[Token], braces: list[Chain]) -> Syntax:
    r"""Parse all the tokens. Each `\underbrace` with a label is added to `braces`."""
    tokens = without_layout(tokens)
    doubled = double_bars(tokens)
    try:
        return _Parser(doubled, braces).whole()
    except LatexError:
        if len(doubled) == len(tokens):
            raise
        return _Parser(tokens, braces).whole()


def _with_operand(above: Syntax, below: Syntax) -> tuple[Syntax, Syntax]:
    """The ∂ of ∂a − b over ∂x takes all the terms."""
    match above, below:
        case (
            Terms(terms=(Product(factors=(Mark(text=r"\partial") as sign, *first)), *rest)),
            Product(factors=(same, *_)),
        ) if same == sign and not any(sign in walk(term) for term in rest):
            terms = Terms(above.span, (lettering.product(first, set()), *rest))
            return Product(above.span, (sign, Bracket(above.span, "", terms))), below
    return above, below


def _evaluated(node: Syntax) -> Bracket | None:
    r"""What a bar that no `\left.` opens has taken so far."""
    match lettering.base_of(node):
        case Bracket(kind="eval", body=body) as bar if bar.span.start == body.span.start:
            return bar
    return None


class _Parser(Cursor):
    def whole(self) -> Syntax:
        node = self.body()
        if self.tokens[self.at].text:
            raise self.unexpected()
        return node

    def body(self, bar: str = "") -> Syntax:
        """Everything up to a closing fence."""
        outer, self.bar = self.bar, bar
        first = self.tokens[self.at]
        if first.text in ENDS:
            node: Syntax = Empty(Span(first.start, first.start))
        else:
            node = self.terms() if bar else self.listing()
        if name := INFIX.get(self.tokens[self.at].text):
            self.take()
            lower = self.listing()
            node = Command(self.since(first), name, (node, lower))
        self.bar = outer
        return node

    def listing(self) -> Syntax:
        first = self.tokens[self.at]
        items, separators = [self.chain()], []
        while self.tokens[self.at].text in known.SEPARATORS:
            separators.append(known.SEPARATORS[self.take().text])
            items.append(self.chain())
        return (
            Listing(self.since(first), tuple(items), tuple(separators)) if separators else items[0]
        )

    def chain(self) -> Syntax:
        first = self.tokens[self.at]
        if first.text == ":":
            return Mark(self.take().span, ":")
        sides = [Empty(first.span) if first.text in known.RELATIONS else self.terms()]
        signs = []
        while self.tokens[self.at].text in known.RELATIONS:
            signs.append(sign_of(self.take()))
            sides.append(self.terms())
        return Chain(self.since(first), tuple(sides), tuple(signs)) if signs else sides[0]

    def terms(self) -> Syntax:
        first = self.tokens[self.at]
        terms = [self.term()]
        while self.tokens[self.at].text in known.SIGNS:
            terms.append(self.term())
        return Terms(self.since(first), tuple(terms)) if len(terms) > 1 else terms[0]

    def term(self) -> Syntax:
        first = self.tokens[self.at]
        if first.text not in known.SIGNS:
            return self.product()
        self.take()
        if self.tokens[self.at].text in ENDS and self.tokens[self.at].text:
            return Mark(first.span, first.text)
        self.deeper()
        body = self.term()
        self.depth -= 1
        return Signed(self.since(first), first.text, body)

    def product(self) -> Syntax:
        first = self.tokens[self.at]
        factors: list[Syntax] = []
        gaps: set[int] = set()
        while True:
            token = self.tokens[self.at]
            if token.text == "{" and self.drop_braces(factors):
                continue
            last = factors[-1] if factors else None
            if token.text in known.SIGNS and (last is None or lettering.awaits_operand(last)):
                self.take()
                self.deeper()
                operand = (
                    self.factor() if last and lettering.is_mark(last, *known.TIMES) else self.term()
                )
                self.depth -= 1
                signed = Signed(self.since(token), token.text, operand)
                if factors and (inner := _evaluated(operand)):  # d/dh Σ −f |_{h=0}
                    whole = lettering.product([*factors, replace(signed, body=inner.body)], gaps)
                    bracket = Bracket(self.since(first), "eval", whole)
                    factors, gaps = [lettering.rebased(operand, bracket)], set()
                else:
                    factors.append(signed)
                continue
            if last is not None and self.opens_with_sign() and not lettering.awaits_operand(last):
                self.tokens.insert(self.at, Token("+", token.start, token.start))
                break
            if token.text in STOPS:
                break
            if token.text in known.BARS and last is not None and not self.opens(last):
                if self.bar or token.text != "|" or self.tokens[self.at + 1].text != "_":
                    break
                before = lettering.product(factors, gaps)
                self.take()
                factors, gaps = [self.scripts(Bracket(self.since(first), "eval", before))], set()
                continue
            if token.space == GAP:
                gaps.add(len(factors))
            times = token.text in known.TIMES
            factors.append(Mark(self.take().span, token.text) if times else self.factor())
        if not factors:
            raise self.unexpected()
        return lettering.product(factors, gaps)

    def factor(self) -> Syntax:
        return self.scripts(self.atom())

    def scripts(self, node: Syntax) -> Syntax:
        depth = self.depth
        while self.at_script():
            self.deeper()
            token = self.take()
            script = self.script() if token.text in "^_" else None
            if isinstance(script, Number) and isinstance(node, (Letter, Number)):
                script, self.at = whole_script(self.tokens, self.at, script, STOPS)
            span = Span(node.span.start, max(node.span.end, self.tokens[self.at - 1].end))
            if token.text == "!":
                node = Command(span, "!", (node,))
            else:
                node = lettering.scripted(span, node, token.text, script)
        self.depth = depth
        return node

    def script(self) -> Syntax:
        token = self.tokens[self.at]
        if token.text == "-" and self.tokens[self.at + 1].text in ("1", "T"):
            self.take()
            body = self.operand()
            return Signed(self.since(token), "-", body)
        if token.text in known.TIMES or token.text in known.SIGNS:
            return Mark(self.take().span, token.text)
        return self.operand()

    def operand(self) -> Syntax:
        """The argument of a command: a group, or a single token."""
        token = self.tokens[self.at]
        if token.text == "{":
            return self.group()
        if token.text in DIGITS:
            return Number(self.take().span, token.text)
        if len(token.text) == 1 and token.text.isalpha():
            return Letter(self.take().span, token.text)
        return self.atom()

    def group(self) -> Syntax:
        opener = self.take()
        node = self.body()
        self.close(opener, {"}"})
        return node

    def atom(self) -> Syntax:
        self.deeper()
        token = self.tokens[self.at]
        text = token.text
        if len(text) == 1 and text.isascii() and text.isalpha():
            node, self.at = lettering.plain(self.tokens, self.at)
        elif text in DIGITS or starts_fraction(self.tokens, self.at):
            number, self.at = read_number(self.tokens, self.at)
            node, self.at = with_period(self.tokens, self.at, number)
        elif text in known.FENCES:
            node = self.bracket()
        elif text == "{":
            node = self.group()
            if not isinstance(node, (Letter, Word, Script, Bracket, Command, Number, Mark)):
                node = Bracket(self.since(token), "", node)
            node = replace(node, span=self.since(token))
        else:
            node = self.command()
        self.depth -= 1
        return node

    def bracket(self) -> Syntax:
        opener = self.take()
        kinds = known.FENCES[opener.text]
        body = self.body(next(iter(kinds)) if kinds.keys() <= known.BARS else "")
        kind = kinds[self.close(opener, set(kinds)).text]
        if kind == "cases" and isinstance(body, Grid):
            return Grid(self.since(opener), body.rows, cases=True)
        return Bracket(self.since(opener), kind, body)

    def command(self) -> Syntax:
        token = self.tokens[self.at]
        text = token.text
        self.at += 1
        if text in known.GREEK:
            return Letter(token.span, text)
        if text in known.MARKS:
            return Mark(token.span, text)
        if text[:1] == "\\" and text[1:] in known.OPERATORS:
            return Word(token.span, text[1:])
        if text in (r"\frac", r"\binom"):
            arguments = self.operand(), self.operand()
            return Command(self.since(token), text, _with_operand(*arguments))
        if text in known.FONTS:
            body = self.terms() if token.note == "switch" else self.operand()
            return lettering.styled(self.since(token), text, body)
        if text in known.ACCENTS:
            body = self.operand()
            return lettering.accented(self.since(token), known.ACCENTS[text], body)
        if text == r"\text":
            return lettering.written(token)
        if text == r"\sqrt":
            degree, self.at = option(self.tokens, self.at)
            root = (self.operand(), *([self.nested(degree)] if degree else []))
            return Command(self.since(token), text, root)
        if text in (r"\underbrace", r"\underset", r"\overset"):
            return self.annotated(token)
        if text == r"\substack":
            lines = self.argument()
            return self.nested([t.changed(text=",") if t.text == "\\\\" else t for t in lines])
        if text == r"\begin":
            return self.environment(token)
        self.at -= 1
        raise self.unexpected()

    def nested(self, tokens: Sequence[Token]) -> Syntax:
        parser = _Parser(list(tokens), self.braces)
        parser.depth = self.depth
        return parser.whole()

    def annotated(self, token: Token) -> Syntax:
        """A formula with a label above or below. Under an operator, the label is its subscript."""
        label: Sequence[Token] = ()
        if token.text != r"\underbrace":
            label = self.argument()
        body = self.operand()
        if token.text == r"\underbrace" and self.tokens[self.at].text in ("_", "^"):
            self.take()
            label = self.argument()
        elif lettering.takes_group(body):
            place = "_" if token.text == r"\underset" else "^"
            return lettering.scripted(self.since(token), body, place, self.nested(label))
        try:
            name = self.nested(label)
        except LatexError:
            name = Empty(token.span)
        if isinstance(name, Chain) and isinstance(name.sides[0], Empty):
            self.braces.append(relate(body, name.signs[0], name.sides[1]))
        elif not isinstance(name, Empty):
            self.braces.append(relate(body, Sign(name.span, "=", note="brace"), name))
        return Bracket(self.since(token), "", body)

    def environment(self, begin: Token) -> Syntax:
        rows: list[list[Syntax]] = [[]]
        cases = begin.note not in known.MATRICES
        while True:
            rows[-1].append(self.cell())
            ending = self.close(begin, {"&", "\\\\", r"\end"}).text
            if ending == r"\end":
                break
            if ending != "&":
                rows.append([])
        filled = [tuple(row) for row in rows if not all(isinstance(cell, Empty) for cell in row)]
        span = self.since(begin)
        if cases and begin.note not in known.CASES and [len(row) for row in filled] == [1]:
            return Bracket(span, "", filled[0][0])
        grid = Grid(span, tuple(filled), cases)
        kind = known.MATRICES.get(begin.note)
        return Bracket(span, kind, grid) if kind else grid

    def cell(self) -> Syntax:
        """One cell of an environment, without the punctuation around it."""
        first = at = self.at
        depth = 0
        while (text := self.tokens[at].text) and (depth or text not in ("&", "\\\\", r"\end")):
            depth += (text in ("{", r"\begin")) - (text in ("}", r"\end"))
            at += 1
        self.at = at
        if first < at and argument(self.tokens, first)[1] == at and self.tokens[first].text == "{":
            first, at = first + 1, at - 1
        while first < at and self.tokens[at - 1].text in (",", ".", ";"):
            at -= 1
        if spell(self.tokens[first:at]) in ("|", "-", "--", "---"):
            return Empty(self.tokens[first].span)
        return self.nested(self.tokens[first:at])
