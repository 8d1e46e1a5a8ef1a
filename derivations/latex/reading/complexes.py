"""Complex numbers, as pairs of real ones. The engines know only the real numbers."""

from dataclasses import replace

from derivations import terms as t
from derivations.latex.reading.context import Context
from derivations.latex.symbols.priors import Usually
from derivations.terms import ONE, ZERO, Term, Unsupported

Pair = tuple[Term, Term]
MAX_POWER = 12


def in_real_parts(ctx: Context, claim: t.Claim) -> t.Claim:
    """The claim about real and imaginary parts, if it has complex symbols or the imaginary unit."""
    values = {d.name for d in ctx.scope.shapes.values() if d.is_complex and d.key in ctx.used}
    unit = _imaginary_unit(ctx, claim, is_complex=bool(values))
    if not values and unit is None:
        return claim
    statement, *facts = t.unfold_all([claim.statement, *claim.facts], claim.definitions)
    splitter = _Splitter(unit, values)
    split = t.Claim(splitter.prop(statement), tuple(map(splitter.prop, facts)))
    ctx.taken += [f"{t.to_text(unit)} as the imaginary unit"] if unit else []
    return split


def _imaginary_unit(ctx: Context, claim: t.Claim, is_complex: bool) -> t.Var | None:
    """An i or a j that nothing defines, bounds or uses as an index."""
    for name in (name for name in ctx.used if ctx.used[name].letter.text in Usually.IMAGINARY):
        unit, nodes = t.Var(name), (claim.statement, *claim.definitions)
        is_bound = name in ctx.scope.definitions or name in ctx.scope.shapes
        if is_bound or unit.symbol not in t.free(*nodes) - t.free(*claim.facts):
            continue
        if unit.symbol in t.integer_symbols(*nodes) or any(unit == w for _, w in ctx.varied):
            continue
        is_index = name in ctx.scope.usage.indexing
        is_likely = is_complex or ctx.scope.is_complex or (name == "i" and not is_index)
        other = f"{name} is a real number" if is_likely else f"{name} is the imaginary unit"
        if is_likely != ctx.choose(other):
            return unit
    return None


class _Splitter:
    def __init__(self, unit: t.Var | None, values: set[str]) -> None:
        self.unit = unit
        self.values = dict.fromkeys(values, False) | {rf"\bar{{{name}}}": True for name in values}

    def is_real(self, node: t.Node) -> bool:
        symbols = t.free(node)
        has_unit = self.unit is not None and self.unit.symbol in symbols
        return not has_unit and not any(symbol.name in self.values for symbol in symbols)

    def prop(self, prop: t.Prop) -> t.Prop:
        match prop:
            case _ if self.is_real(prop):
                return prop
            case t.Relation(sign, left, right):
                (a, b), (c, d) = self.pair(left), self.pair(right)
                if b == d == ZERO:
                    return t.Relation(sign, a, c)
                if sign in ("=", "!="):
                    return t.Relation(sign, t.Block(((a, b),)), t.Block(((c, d),)))
            case t.And() | t.Implies() | t.Iff():
                return prop.map(self.prop)
        raise Unsupported("this relation between complex numbers is not understood")

    def pair(self, term: Term) -> Pair:
        a: Term
        b: Term
        match term:
            case _ if not term.is_scalar:
                pass
            case _ if self.is_real(term):
                return term, ZERO
            case t.Var() if term == self.unit:
                return ZERO, ONE
            case t.Var(name, _, indices) if name in self.values:
                name = name[len(r"\bar{") : -1] if self.values[term.name] else name
                a, b = (t.Var(rf"\mathrm{{{p}}}{{{name}}}", indices=indices) for p in ("Re", "Im"))
                return a, _negated(b) if self.values[term.name] else b
            case t.Neg(arg):
                a, b = self.pair(arg)
                return _negated(a), _negated(b)
            case t.Add(parts):
                real, imaginary = zip(*map(self.pair, parts), strict=True)
                return _sum(*real), _sum(*imaginary)
            case t.Mul(parts):
                return _product([self.pair(part) for part in parts])
            case t.Div(above, below):
                return _product([self.pair(above), _reciprocal(self.pair(below))])
            case t.Pow(t.Const("e"), arg) | t.Apply("exp", (arg,)):
                a, b = self.pair(arg)
                turn = t.call("cos", b), t.call("sin", b)
                return turn if a == ZERO else _product([(t.call("exp", a), ZERO), turn])
            case t.Pow(base, t.Neg(exponent)):
                return _reciprocal(self.pair(t.Pow(base, exponent)))
            case t.Pow(base, t.Num(value)) if value in range(MAX_POWER + 1):
                return _product([self.pair(base)] * int(value))
            case t.Apply("abs", (arg,)):
                return t.call("sqrt", _squared_length(self.pair(arg))), ZERO
            case t.Sum() | t.Derivative() if self.is_real(replace(term, body=ZERO)):
                a, b = self.pair(term.body)
                return replace(term, body=a), replace(term, body=b)
        raise Unsupported(f"{t.to_text(term)} is not understood of complex numbers")


def _negated(term: Term) -> Term:
    return term if term == ZERO else t.Neg(term)


def _sum(*terms: Term) -> Term:
    return t.add(*[term for term in terms if term != ZERO] or [ZERO])


def _times(first: Term, second: Term) -> Term:
    return ZERO if ZERO in (first, second) else t.mul(first, second)


def _product(pairs: list[Pair]) -> Pair:
    a, b = pairs[0] if pairs else (ONE, ZERO)
    for c, d in pairs[1:]:
        a, b = _sum(_times(a, c), _negated(_times(b, d))), _sum(_times(a, d), _times(b, c))
    return a, b


def _squared_length(pair: Pair) -> Term:
    return _sum(*(t.Pow(part, t.TWO) for part in pair if part != ZERO))


def _reciprocal(pair: Pair) -> Pair:
    if pair[1] == ZERO:
        return t.Div(ONE, pair[0]), ZERO
    return t.Div(pair[0], _squared_length(pair)), t.Neg(t.Div(pair[1], _squared_length(pair)))
