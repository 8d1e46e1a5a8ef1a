"""The rules of differentiation, one case each, for scalars and matrices alike.

A rule writes the differential of a term through `d`, the differential of its parts. Whether `d`
goes on at once or leaves a derivative standing for the next line is up to the caller.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import cast

from derivations import terms as t
from derivations.steps.calculus.algebra import Algebra
from derivations.steps.calculus.entrywise import entry, lifted, summed, unit_vector
from derivations.steps.calculus.logarithms import split_logarithms
from derivations.steps.calculus.rewriting import exponent_of, replaced, rewritten
from derivations.steps.calculus.transposing import inner_product
from derivations.terms import Definition, Symbol, Term
from derivations.terms.densities import Density

Differential = Callable[[Term], Term]

LINEARITY = "linearity"
CHAIN = "chain rule"
DEFINITION = "by definition"
MAX_POWER = 8
_NOUNS = {
    "log": "the logarithm",
    "exp": "the exponential",
    "abs": "the absolute value",
    "relu": "ReLU",
    "sqrt": "the root",
}
_KINKS: dict[str, Differential] = {  # The slopes on either side of the kink.
    "abs": lambda u: t.call("sign", u),
    "relu": lambda u: t.call("step", u),
    "sign": lambda _: t.ZERO,
    "step": lambda _: t.ZERO,
}


@dataclass(frozen=True)
class Rules:
    """Differentiation by the `moving` symbols, which sees through the `definitions`.

    `from_scratch` does without the ready rules for the logistic function and the softmax.
    """

    algebra: Algebra
    definitions: tuple[Definition, ...]
    moving: frozenset[Symbol]
    from_scratch: bool = False

    @cached_property
    def varying(self) -> frozenset[Symbol]:
        """The moving symbols, and all that are defined through them."""
        found = self.moving
        while more := {d.head.symbol for d in self.definitions if found & t.free(d)} - found:
            found |= more
        return found

    def unfolded(self, term: Term) -> Term:
        return t.unfold_all([term], self.definitions)[0] if self.definitions else term

    def varies(self, term: Term) -> bool:
        return not self.varying.isdisjoint(t.free(term))

    def meaning(self, use: t.Var | t.Call) -> Term:
        """What a defined symbol stands for, with the symbols in that left as they are."""
        own = tuple(known for known in self.definitions if known.head.symbol == use.symbol)
        if len(own) == 1 and all(isinstance(place, t.Var) for place in own[0].parameters):
            values = dict(zip(own[0].parameters, use.children, strict=True))
            if all(place.shape == cast(Term, value).shape for place, value in values.items()):
                return t.substitute(own[0].body, cast(dict[t.Var, Term], values))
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
            case t.Softmax(scores) if not self.from_scratch:
                return _softmax_rule(term, d(scores)), "derivative of the softmax"
            case t.Entrywise(index, arg, body) if not self.varies(body):
                slope = t.substitute(self.slope_by(body, index), {index: entry(arg)})
                return t.Hadamard((lifted(slope, term.shape), d(arg))), CHAIN
            case t.At(t.Derivative() as slope, (point,)) if not self.varies(slope):
                again = t.At(t.Derivative(slope, point.head), (point,))
                return t.mul(again, d(point.body)), CHAIN
            case t.Add(parts):
                moved = (
                    p.map(d) if isinstance(p, t.Neg) else d(p) for p in filter(self.varies, parts)
                )
                return t.add(*moved), LINEARITY
            case t.Neg() | t.Transpose() | t.Diag() | t.Expect():
                return term.map(d), LINEARITY
            case t.Sum() if (whole := self.in_vectors(term)) != term:
                return d(whole), "write as scalar products"
            case t.Part(arg, row, t.Num(1)) if row and arg.shape[1] == 1:
                return t.mul(t.Transpose(unit_vector(row, arg.shape[0])), d(arg)), LINEARITY
            case t.Sum():
                return replace(term, body=d(term.body)), LINEARITY
            case t.Block():
                return term.map(
                    lambda cell: d(cell) if self.varies(cell) else t.zeros(cell.shape)
                ), "entry by entry"
            case t.Product(index, lower, upper, body):
                shares = t.Sum(index, lower, upper, t.Div(d(body), body), bare=term.bare)
                return t.mul(term, shares), "product rule"
            case t.Trace():
                return term.map(d), "derivative of a trace"
            case t.Mul(factors) | t.Hadamard(factors):
                parts = tuple(type(term)(each) for each in self._products(factors, d))
                return t.add(*parts), "product rule" if len(parts) > 1 else LINEARITY
            case t.Div(top, bottom):
                return self._quotient(top, bottom, d)
            case t.Pow(t.Norm(arg, "" | "2" | "F"), t.Num(2)):
                return t.mul(t.TWO, inner_product(arg, d(arg))), self._chain(
                    arg, "the squared norm"
                )
            case t.Norm(arg, "" | "2" | "F"):
                return t.Div(inner_product(arg, d(arg)), term), CHAIN
            case t.Norm(arg, "1"):
                return inner_product(t.call("sign", arg), d(arg)), self._chain(arg, "the 1-norm")
            case t.Pow(base, exponent) if term.is_scalar:
                return self._power(base, exponent, d)
            case t.Pow(base, t.Num(times)) if times.denominator == 1 and 1 < times < MAX_POWER:
                return self.apply(t.Mul((base,) * int(times)), d)
            case t.Cases():
                return self._cases(term, d), "case by case"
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
            case t.Apply() if not term.is_scalar:
                return self._entrywise(term, d), CHAIN
            case t.Call(_, (arg,)) if term.shape == arg.shape != t.SCALAR and self._is_of_scalars(
                term
            ):
                return self._entrywise(term, d), CHAIN
            case t.Apply():
                return self._function(term, d)
            case t.Call(_, (arg,)) if arg.is_scalar and self._is_kept_whole(term):
                return t.mul(self._slope(term), d(arg)), CHAIN
            case t.Var() | t.Call() if (meaning := self.meaning(term)) != term:
                return d(meaning), DEFINITION
            case Density() if term.is_scalar:
                # A density is the exponential of a sum, whose terms are easier than its factors.
                logarithm = rewritten(t.call("log", term), split_logarithms)
                return t.mul(
                    term, d(self.algebra.tidy(logarithm))
                ), "chain rule through the logarithm"
            case t.Defined():
                return d(cast(Term, term.expansion())), DEFINITION
        raise t.Unsupported(_obstacle(term))

    def logit(self, term: Term) -> Term | None:
        """u, if the term is 1 / (1 + e⁻ᵘ) or eᵘ / (1 + eᵘ) under whatever name."""
        match term:
            case _ if self.from_scratch:
                return None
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
        match isinstance(share, t.Var) and not self.from_scratch and self.meaning(share):
            case t.Div(top, t.Sum(index, _, _, body) as whole) if own := exponent_of(top):
                for place in share.children:
                    if isinstance(place, t.Var) and t.substitute(top, {place: index}) == body:
                        term = t.substitute(t.Mul((share, own)), {place: index})
                        return own, replace(whole, body=term)
        return None

    def in_vectors(self, term: Term) -> Term:
        """A sum through the entries of a vector that varies in scalar products, if it can be."""
        if not isinstance(term, t.Sum) or not term.is_scalar or term.lower != t.ONE:
            return term
        for node in t.walk(term.body):
            match node:
                case t.Part(arg, term.index, t.Num(1)) if self.varies(
                    arg
                ) and term.upper == t.size_term(arg.shape[0]):
                    with suppress(t.Unsupported):
                        return summed(term.body, arg.shape[0], term.index)
        return term

    def _products(self, factors: tuple[Term, ...], d: Differential) -> Iterator[tuple[Term, ...]]:
        for place, factor in enumerate(factors):
            if self.varies(factor):
                yield (*factors[:place], d(factor), *factors[place + 1 :])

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
                return t.mul(power, d(exponent)), self._chain(exponent, "the exponential")
            return t.mul(power, d(t.mul(exponent, t.call("log", base)))), CHAIN
        lower = t.Pow(base, self.algebra.tidy(t.sub(exponent, t.ONE)))
        if is_ramp(base) and self.algebra.number(exponent) == 2:
            # The square smooths the kink: max(0, u)² has the slope 2 max(0, u).
            (base,) = [arg for arg in base.children if isinstance(arg, Term) and arg != t.ZERO]
        return t.mul(exponent, lower, d(base)), "power rule" if self._is_bare(base) else CHAIN

    def _function(self, term: t.Apply, d: Differential) -> tuple[Term, str]:
        row, (arg, *others) = t.FUNCTIONS[term.name], term.args
        if term.name in ("max", "min"):
            pairs = [pair for pair in (term.args, term.args[::-1]) if self.varies(pair[0])]
            gaps = [t.sub(*pair) if term.name == "max" else t.sub(*pair[::-1]) for pair in pairs]
            steps = [t.call("step", self.algebra.tidy(gap)) for gap in gaps]
            parts = (t.mul(step, d(own)) for step, (own, _) in zip(steps, pairs, strict=True))
            return t.add(*parts), f"slope of the {term.name}imum"
        if term.name in _KINKS:
            return t.mul(_KINKS[term.name](arg), d(arg)), self._chain(
                arg, _NOUNS.get(term.name, term.name)
            )
        if row.derivative and not others:
            return t.mul(row.derivative(arg), d(arg)), self._chain(
                arg, _NOUNS.get(term.name, term.name)
            )
        if row.expansion:
            return d(row.expansion(*term.args)), DEFINITION
        raise t.Unsupported(_obstacle(term))

    def _cases(self, term: t.Cases, d: Differential) -> Term:
        """Each branch by itself. The branches of an indicator are flat."""
        values = [value for value, _ in term.branches] + [term.otherwise or t.ZERO]
        if not any(map(self.varies, values)):
            return t.zeros(term.shape)
        # All that varies is mostly one inner term, whose differential then stands outside.
        inner = self.innermost(term)
        if not (inner and inner.is_scalar and term.is_scalar):
            raise t.Unsupported(f"the cases of {t.to_text(term)} must vary with one number")
        letter = t.Var("the argument")

        def slope(value: Term) -> Term:
            found = self.slope_by(replaced(value, {inner: letter}), letter)
            return self.algebra.tidy(replaced(found, {letter: inner}))

        branches = tuple((slope(value), condition) for value, condition in term.branches)
        return t.mul(t.Cases(branches, term.otherwise and slope(term.otherwise)), d(inner))

    def innermost(self, term: Term) -> Term | None:
        """The largest part through which alone a term varies."""
        parts = [n for n in t.walk(term) if isinstance(n, Term) and n != term and self.varies(n)]
        parts.sort(key=lambda part: -part.weight)
        blank = {part: t.Var("the argument", part.shape) for part in parts}
        return next((p for p in parts if not self.varies(replaced(term, {p: blank[p]}))), None)

    def _entrywise(self, term: t.Apply | t.Call, d: Differential) -> Term:
        """d f(U) = f′(U) ⊙ dU."""
        letters = tuple(t.Var(f"argument {place}") for place in range(len(term.args)))
        scalar = type(term)(term.name, letters)
        values = {letter: entry(arg) for letter, arg in zip(letters, term.args, strict=True)}
        parts = []
        for letter, arg in zip(letters, term.args, strict=True):
            if self.varies(arg):
                whole = lifted(t.substitute(self.slope_by(scalar, letter), values), term.shape)
                parts.append(t.mul(d(arg), whole) if arg.is_scalar else t.Hadamard((whole, d(arg))))
        return t.add(*parts)

    def slope_by(self, formula: Term, letter: t.Var) -> Term:
        rules = replace(self, moving=frozenset([letter.symbol]))
        return self.algebra.tidy(rules.differential(formula, lambda _: t.ONE))

    def _is_of_scalars(self, use: t.Call) -> bool:
        own = [known for known in self.definitions if known.head.symbol == use.symbol]
        return all(place.is_scalar for known in own for place in known.parameters)

    def _is_kept_whole(self, use: t.Call) -> bool:
        """Whether a function of a number is undefined, so that its slope is f′."""
        return use.is_scalar and use.symbol not in self.varying and self.meaning(use) == use

    def _slope(self, use: t.Call) -> Term:
        point = t.fresh(t.Var("t"), use)
        slope = t.Derivative(replace(use, args=(point,)), point)
        return t.At(slope, (Definition(point, use.args[0]),))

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
        return f"derivative of {outer}" if self._is_bare(inner) else CHAIN


def _softmax_rule(shares: Term, change: Term) -> Term:
    """dp = p ⊙ dz − p (pᵀ dz), and for a matrix the same in each row."""
    own = t.Hadamard((shares, change))
    if shares.shape[1] == 1:
        return t.sub(own, t.mul(t.mul(t.Transpose(shares), change), shares))
    if shares.shape[0] == 1:
        return t.Transpose(_softmax_rule(t.Transpose(shares), t.Transpose(change)))
    ones = t.Filled(1, (shares.shape[1], 1))
    return t.sub(own, t.Hadamard((shares, t.mul(own, ones, t.Transpose(ones)))))


def is_ramp(term: Term) -> bool:
    return isinstance(term, t.Apply) and (
        term.name == "relu" or (term.name == "max" and t.ZERO in term.args)
    )


def _obstacle(term: Term) -> str:
    if isinstance(term, t.Call):
        name = term.name
        return f"the function {name} is not defined: add a given such as '{name}(z) = ...'"
    return f"there is no rule to differentiate {t.to_text(term)}"
