"""The rules of differentiation, one case each, for scalars and matrices alike.

A rule writes the differential of a term through `d`, the differential of its parts. Whether `d`
goes on at once or leaves a derivative standing for the next line is up to the caller.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import cast

from derivations import terms as t
from derivations.steps.calculus.algebra import Algebra
from derivations.steps.calculus.monomials import Monomial, atom, total
from derivations.terms import Definition, Symbol, Term

Differential = Callable[[Term], Term]

LINEARITY = "linearity"
CHAIN = "chain rule"
DEFINITION = "by definition"
_NOUNS = {"log": "logarithm", "exp": "exponential"}


@dataclass(frozen=True)
class Rules:
    """Differentiation by the `moving` symbols, which sees through the `definitions`."""

    algebra: Algebra
    definitions: tuple[Definition, ...]
    moving: frozenset[Symbol]

    def unfolded(self, term: Term) -> Term:
        return t.unfold_all([term], self.definitions)[0] if self.definitions else term

    def varies(self, term: Term) -> bool:
        used = t.used_definitions([term], self.definitions)
        return bool(self.moving & t.free(term, *used))

    def meaning(self, use: t.Var | t.Call) -> Term:
        """What a defined symbol stands for, with the symbols in that left as they are."""
        own = tuple(known for known in self.definitions if known.head.symbol == use.symbol)
        return t.unfold_all([use], own)[0]

    def apply(self, term: Term, d: Differential) -> tuple[Term, str]:
        """The differential of a term that varies, and the name of the rule that gives it."""
        if term.is_scalar and (logit := self.logit(term)):
            return t.mul(term, t.sub(t.ONE, term), d(logit)), "derivative of the logistic function"
        if softmax := self.softmax(term):
            score, mean = softmax
            share, other = cast(t.Mul, mean.body).factors
            change = t.sub(d(score), replace(mean, body=t.mul(share, d(other))))
            return t.mul(term, change), "derivative of the softmax"
        match term:
            case t.Add(parts):
                moved = (
                    p.map(d) if isinstance(p, t.Neg) else d(p) for p in filter(self.varies, parts)
                )
                return t.add(*moved), LINEARITY
            case t.Neg() | t.Transpose() | t.Diag():
                return term.map(d), LINEARITY
            case t.Sum():
                return replace(term, body=d(term.body)), LINEARITY
            case t.Trace():
                return term.map(d), "derivative of a trace"
            case t.Mul(factors):
                parts = tuple(self._products(factors, d))
                return t.add(*parts), "product rule" if len(parts) > 1 else LINEARITY
            case t.Hadamard((first, *others)) if term.shape[1] == 1:
                rest = t.Hadamard(tuple(others)) if len(others) > 1 else others[0]
                pairs = [pair for pair in ((first, rest), (rest, first)) if self.varies(pair[1])]
                parts = tuple(t.mul(t.Diag(held), d(part)) for held, part in pairs)
                return t.add(*parts), "product rule"
            case t.Div(top, bottom):
                return self._quotient(top, bottom, d)
            case t.Pow(t.Norm(arg, "" | "2" | "F"), t.Num(2)):
                return t.mul(t.TWO, inner_product(arg, d(arg))), self._chain(arg, "squared norm")
            case t.Norm(arg, "" | "2" | "F"):
                return t.Div(inner_product(arg, d(arg)), term), CHAIN
            case t.Pow(base, exponent) if term.is_scalar:
                return self._power(base, exponent, d)
            case t.Inverse(arg):
                return t.Neg(t.mul(term, d(arg), term)), "derivative of an inverse"
            case t.Det(arg):
                return t.mul(term, t.Trace(t.mul(t.Inverse(arg), d(arg)))), "Jacobi's formula"
            case t.Apply("log", (t.Add() as arg,)) if term.is_scalar and (
                u := self.logit(t.Div(t.ONE, arg))
            ):
                # The slope of log(1 + e⁻ᵘ) is shorter with eᵘ cancelled.
                (power,) = [part for part in arg.terms if part != t.ONE]
                inverse = t.Pow(t.E, u) if isinstance(power, t.Pow) else t.call("exp", u)
                return t.Div(d(self.algebra.tidy(t.Neg(u))), t.add(t.ONE, inverse)), CHAIN
            case t.Apply(name, (arg,)) if not t.FUNCTIONS[name].has_kinks:
                return self._function(term, arg, d)
            case t.Call(_, (arg,)) if term.shape == arg.shape != t.SCALAR:
                return self._function(term, arg, d)
            case t.Apply(name) if t.FUNCTIONS[name].expansion and not t.FUNCTIONS[name].has_kinks:
                return d(_expansion(term)), DEFINITION
            case t.Var() | t.Call() if (meaning := self.meaning(term)) != term:
                return d(meaning), DEFINITION
        raise t.Unsupported(_obstacle(term))

    def logit(self, term: Term) -> Term | None:
        """u, if the term is 1 / (1 + e⁻ᵘ) or eᵘ / (1 + eᵘ) under whatever name."""
        match term:
            case t.Apply("sigmoid", (arg,)):
                return arg
            case t.Var() | t.Call() if (meaning := self.meaning(term)) != term:
                return self.logit(meaning)
            case t.Div(top, t.Add((one, power) | (power, one))) if t.ONE in (one, power):
                power = one if power == t.ONE else power
                if (exponent := exponent_of(power)) and top in (t.ONE, power):
                    return exponent if top == power else self.algebra.tidy(t.Neg(exponent))
        return None

    def softmax(self, share: Term) -> tuple[Term, t.Sum] | None:
        """zₖ and Σⱼ pⱼ zⱼ, if the term is a symbol pₖ that stands for exp zₖ / Σⱼ exp zⱼ."""
        match isinstance(share, t.Var) and self.meaning(share):
            case t.Div(top, t.Sum(index, _, _, body) as whole) if own := exponent_of(top):
                for place in share.children:
                    if isinstance(place, t.Var) and t.substitute(top, {place: index}) == body:
                        term = t.substitute(t.Mul((share, own)), {place: index})
                        return own, replace(whole, body=term)
        return None

    def _products(self, factors: tuple[Term, ...], d: Differential) -> Iterator[Term]:
        for place, factor in enumerate(factors):
            if self.varies(factor):
                yield t.Mul((*factors[:place], d(factor), *factors[place + 1 :]))

    def _quotient(self, top: Term, bottom: Term, d: Differential) -> tuple[Term, str]:
        if not self.varies(bottom):
            return t.Div(d(top), bottom), LINEARITY
        if not self.varies(top):
            base, power = (
                (bottom.base, bottom.exponent) if isinstance(bottom, t.Pow) else (bottom, t.ONE)
            )
            change, rule = self._power(base, t.Neg(power), d)
            return t.mul(change, top), rule
        falls = t.Div(t.mul(d(bottom), top), t.Pow(bottom, t.TWO))
        return t.sub(t.Div(d(top), bottom), falls), "quotient rule"

    def _power(self, base: Term, exponent: Term, d: Differential) -> tuple[Term, str]:
        if self.varies(exponent):
            power = t.Pow(base, exponent)
            if base == t.E:
                return t.mul(power, d(exponent)), self._chain(exponent, "exponential")
            return t.mul(power, d(t.mul(exponent, t.call("log", base)))), CHAIN
        lower = t.Pow(base, self.algebra.tidy(t.sub(exponent, t.ONE)))
        if _is_ramp(base) and self.algebra.number(exponent) == 2:
            # The square smooths the kink: max(0, u)² has the slope 2 max(0, u).
            (base,) = [arg for arg in base.children if isinstance(arg, Term) and arg != t.ZERO]
        return t.mul(exponent, lower, d(base)), "power rule" if self._is_bare(base) else CHAIN

    def _function(self, term: t.Apply | t.Call, arg: Term, d: Differential) -> tuple[Term, str]:
        if not arg.is_scalar:
            return self._entrywise(term, d), CHAIN
        row = t.FUNCTIONS[term.name]
        if row.derivative:
            noun = _NOUNS.get(term.name, f"function {term.name}")
            return t.mul(row.derivative(arg), d(arg)), self._chain(arg, noun)
        if row.expansion:
            return d(_expansion(term)), DEFINITION
        raise t.Unsupported(_obstacle(term))

    def _entrywise(self, term: Term, d: Differential) -> Term:
        """d f(u) = diag(f′(u)) du for a column u, where f is as much of the term as can be."""
        if term.shape[1] != 1:
            raise t.Unsupported(_obstacle(term))
        z, inner = t.fresh(t.Var("z"), term), []

        def scalar(part: Term) -> Term:
            match part:
                case t.Filled(value):
                    return t.num(value)
                case t.Apply(_, (_,)) | t.Neg():
                    return part.map(scalar)
                case t.Call(name, (arg,)) if arg.shape == part.shape:
                    return t.Call(name, (scalar(arg),))
                case t.Add((t.Filled(), _) | (_, t.Filled())):
                    return part.map(scalar)
            inner.append(part)
            return z

        def column(part: Term) -> Term:
            match part:
                case t.Num(value):
                    return t.mul(t.num(value), t.Filled(1, term.shape))
                case t.Call(name, (arg,)):
                    return t.Call(name, (column(arg),), term.shape)
                case t.Add() | t.Neg() | t.Apply():
                    return part.map(column)
            if part != z:
                raise t.Unsupported(_obstacle(term))
            return inner[0]

        scalar_rules = replace(self, moving=frozenset([z.symbol]))
        slope = scalar_rules.differential(scalar(term), lambda _: t.ONE)
        monomials = self.algebra.monomials(slope)
        factor = monomials[0] if len(monomials) == 1 else atom(total(monomials))
        diagonals: list[Term] = []
        for base, exponent in factor.powers:
            if exponent.denominator != 1:
                raise t.Unsupported(_obstacle(term))
            diagonal = t.Diag(self.algebra.tidy(column(base)))
            diagonals += [diagonal if exponent > 0 else t.Inverse(diagonal)] * abs(int(exponent))
        return t.mul(Monomial(factor.number).term, *diagonals, d(inner[0]))

    def differential(self, term: Term, seed: Callable[[t.Var], Term]) -> Term:
        """All rules at once, where `seed` is the differential of a moving symbol."""
        if not self.varies(term):
            return t.zeros(term.shape)
        if isinstance(term, t.Var) and term.symbol in self.moving:
            return seed(term)
        return self.apply(term, lambda part: self.differential(part, seed))[0]

    def _is_bare(self, term: Term) -> bool:
        return isinstance(term, t.Var) and term.symbol in self.moving

    def _chain(self, inner: Term, outer: str) -> str:
        return f"derivative of the {outer}" if self._is_bare(inner) else CHAIN


def inner_product(left: Term, right: Term) -> Term:
    if left.is_scalar:
        return t.mul(left, right)
    product = t.mul(t.Transpose(left), right)
    return product if product.is_scalar else t.Trace(product)


def exponent_of(term: Term) -> Term | None:
    """u, if the term is eᵘ."""
    match term:
        case t.Pow(t.Const("e"), exponent) | t.Apply("exp", (exponent,)):
            return exponent
    return None


def _expansion(term: t.Apply | t.Call) -> Term:
    expansion = t.FUNCTIONS[term.name].expansion
    assert expansion
    return expansion(*term.args)


def _is_ramp(term: Term) -> bool:
    return isinstance(term, t.Apply) and (
        term.name == "relu" or (term.name == "max" and t.ZERO in term.args)
    )


def _obstacle(term: Term) -> str:
    if isinstance(term, t.Call):
        name = term.name
        return f"the function {name} is not defined: add a given such as '{name}(z) = ...'"
    if isinstance(term, t.Norm | t.Cases) or (
        isinstance(term, t.Apply) and t.FUNCTIONS[term.name].has_kinks
    ):
        return (
            f"{t.to_text(term)} may have kinks, and a minimum at a kink is no stationary "
            "point: write a smooth loss"
        )
    return f"there is no rule to differentiate {t.to_text(term)}"
