"""Integrals and means in closed form, by recognising the kernel of a named law.

The integrand is multiplied out into terms c xᵃ (1 − x)ᵇ exp(r/x + s x + u x²), and each of those is
a row of a table of integrals.
"""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial
from itertools import product
from typing import NamedTuple

from derivations import terms as t
from derivations.terms import ONE, PI, TWO, ZERO, Prop, Relation, Term, Var, call
from derivations.terms.chance import found_in, rewritten
from derivations.terms.densities import LAWS, Density, beta, exp, gamma, normal_moment

MAX_TERMS, MAX_POWER = 200, 12
LINE, HALF_LINE, UNIT = (t.Neg(t.INFINITY), t.INFINITY), (ZERO, t.INFINITY), (ZERO, ONE)
_KINKED = "abs", "max", "min", "relu"
_HALF = t.num(Fraction(1, 2))


class NoKernel(t.Unsupported):
    """The integrand is of no known kind."""


class Closed(NamedTuple):
    """A value, and the conditions under which the integral converges to it."""

    value: Term
    conditions: tuple[Prop, ...] = ()


class Kernel(NamedTuple):
    """scale · x^power · (1 − x)^rest · exp(inverse/x + linear·x + square·x²)."""

    scale: Term
    power: Term = ZERO
    rest: Term = ZERO
    inverse: Term = ZERO
    linear: Term = ZERO
    square: Term = ZERO

    def has_only(self, *names: str) -> bool:
        others = set(self._fields[1:]).difference(names)
        return all(getattr(self, name) == ZERO for name in others)

    @property
    def degree(self) -> int | None:
        return _whole(self.power)


def _whole(term: Term) -> int | None:
    is_small = isinstance(term, t.Num) and term.value in range(MAX_POWER + 1)
    return int(term.value) if is_small else None  # type: ignore[attr-defined]


def _plus(*terms: Term) -> Term:
    number = sum((term.value for term in terms if isinstance(term, t.Num)), Fraction(0))
    others = [term for term in terms if not isinstance(term, t.Num)]
    return t.add(*others, *[t.num(number)] * bool(number))


def _times(*terms: Term) -> Term:
    number = Fraction(1)
    for term in terms:
        number *= term.value if isinstance(term, t.Num) else 1
    others = [term for term in terms if not isinstance(term, t.Num)]
    return t.mul(*[t.num(number)] * (number != 1), *others) if number else ZERO


def _minus(term: Term) -> Term:
    return _times(t.num(-1), term)


def _number(term: Term) -> Term:
    """−1 and 1/2 as single numbers."""
    match term:
        case t.Neg(arg) if isinstance(inner := _number(arg), t.Num):
            return t.num(-inner.value)
        case t.Div(top, t.Num(bottom)) if bottom and isinstance(inner := _number(top), t.Num):
            return t.num(inner.value / bottom)
    return term


class _Expander:
    """`ends` are those of the integral, which say whether x and 1 − x are positive."""

    def __init__(self, x: Var, ends: tuple[Term, Term]) -> None:
        self.x, self.ends = x, ends

    def terms(self, term: Term) -> list[Kernel]:
        if not term.is_scalar:
            raise NoKernel("a matrix varies")
        if self.x.symbol not in t.free(term):
            return [Kernel(_number(term))]
        match term:
            case Var() if term == self.x:
                return [Kernel(ONE, ONE)]
            case t.Add((t.Num(1), t.Neg(self.x))) if self.ends == UNIT:
                return [Kernel(ONE, rest=ONE)]
            case t.Add(parts):
                return _collected([kernel for part in parts for kernel in self.terms(part)])
            case t.Neg(arg):
                return [k._replace(scale=_minus(k.scale)) for k in self.terms(arg)]
            case t.Transpose(arg):
                return self.terms(arg)
            case t.Mul(parts):
                return _multiplied([self.terms(part) for part in parts])
            case t.Div(top, bottom):
                return _multiplied([self.terms(top), self._raised(bottom, t.num(-1))])
            case t.Apply("exp", (arg,)) | t.Pow(t.Const("e"), arg):
                return [self._exponential(arg)]
            case t.Pow(base, arg) if self.x.symbol not in t.free(base):
                return [self._exponential(t.mul(arg, call("log", base)))]
            case t.Pow(base, exponent) if self.x.symbol not in t.free(exponent):
                return self._raised(base, _number(exponent))
            case t.Apply("sqrt", (arg,)):
                return self._raised(arg, _HALF)
            case t.Apply("log", (arg,)):
                return self._logarithm(arg)
            case t.Sum() | t.Product() if self.x.symbol not in t.free(term.lower, term.upper):
                return self._series(term)
            case Density():
                return self.terms(term.expansion())
        raise NoKernel("the integrand has no known kernel")

    def _single(self, term: Term) -> Kernel:
        kernel, *others = self.terms(term)
        if others:
            raise NoKernel("a sum stands where a product should")
        return kernel

    def _raised(self, base: Term, exponent: Term) -> list[Kernel]:
        if (count := _whole(exponent)) is not None:
            return _multiplied([self.terms(base)] * count)
        scale, *exponents = kernel = self._single(base)
        if kernel.power != ZERO and self.ends not in (HALF_LINE, UNIT):
            raise NoKernel("a real power of what may be negative")
        scale = ONE if scale == ONE else t.Pow(scale, exponent)
        return [Kernel(scale, *(_times(each, exponent) for each in exponents))]

    def _exponential(self, arg: Term) -> Kernel:
        parts = dict.fromkeys((0, -1, 1, 2), ZERO)
        for kernel in _Expander(self.x, HALF_LINE if self.ends == UNIT else self.ends).terms(arg):
            power = getattr(kernel.power, "value", None)
            if not kernel.has_only("power") or power not in parts:
                raise NoKernel("the exponent is not quadratic")
            parts[power] = kernel.scale  # type: ignore[assignment]
        scale, *rest = parts.values()
        return Kernel(ONE if scale == ZERO else exp(scale), ZERO, ZERO, *rest)

    def _logarithm(self, arg: Term) -> list[Kernel]:
        kernel = self._single(arg)
        if not kernel.has_only("inverse", "linear", "square"):
            raise NoKernel("the logarithm of the variable")
        powers = zip(kernel[3:], (-1, 1, 2), strict=True)
        rest = (Kernel(scale, t.num(k)) for scale, k in powers if scale != ZERO)
        return [Kernel(call("log", kernel.scale)), *rest]

    def _series(self, term: t.Sum | t.Product) -> list[Kernel]:
        def total(body: Term) -> Term:
            return ZERO if body == ZERO else t.Sum(term.index, term.lower, term.upper, body)

        if t.INFINITY in t.walk(term.lower, term.upper):
            raise NoKernel("an infinite series varies")
        if isinstance(term, t.Product):
            scale, *exponents = self._single(term.body)
            scale = t.Product(term.index, term.lower, term.upper, scale)
            return [Kernel(scale, *map(total, exponents))]
        kernels = self.terms(term.body)
        if any(term.index.symbol in t.free(*kernel[1:]) for kernel in kernels):
            raise NoKernel("each term of a sum has its own kernel")
        return [kernel._replace(scale=total(kernel.scale)) for kernel in kernels]


def _collected(kernels: list[Kernel]) -> list[Kernel]:
    scales: dict[tuple[Term, ...], list[Term]] = {}
    for kernel in kernels:
        scales.setdefault(kernel[1:], []).append(kernel.scale)
    if len(scales) > MAX_TERMS:
        raise NoKernel("the integrand has too many terms")
    return [Kernel(_plus(*some), *shape) for shape, some in scales.items()]


def _multiplied(factors: Sequence[list[Kernel]]) -> list[Kernel]:
    found = [Kernel(ONE)]
    for factor in factors:
        pairs = product(found, factor)
        found = _collected(
            [Kernel(_times(a.scale, b.scale), *map(_plus, a[1:], b[1:])) for a, b in pairs]
        )
    return found


def polynomial(term: Term, x: Var) -> dict[int, Term]:
    """The coefficient of each power of a scalar x. It raises `NoKernel` if there are none."""
    kernels = _Expander(x, LINE).terms(term)
    if not all(kernel.has_only("power") and kernel.degree is not None for kernel in kernels):
        raise NoKernel("it is no polynomial")
    return {kernel.degree or 0: kernel.scale for kernel in kernels}


def _positive(*terms: Term) -> tuple[Prop, ...]:
    return tuple(Relation(">", term, ZERO) for term in terms)


def _on_line(kernel: Kernel) -> Closed:
    """∫ xᵏ exp(s x − a x²) dx = √(π/a) exp(s²/4a) E[Xᵏ], where X ∼ N(s/2a, 1/2a)."""
    if not kernel.has_only("power", "linear", "square") or kernel.degree is None:
        raise NoKernel("the kernel is not Gaussian")
    a, s = _minus(kernel.square), kernel.linear
    variance = t.Div(ONE, _times(TWO, a))
    mass = t.mul(call("sqrt", t.Div(PI, a)), exp(t.Div(t.Pow(s, TWO), _times(t.num(4), a))))
    moment = normal_moment(kernel.degree, _times(s, variance), variance)
    return Closed(t.mul(mass, moment), _positive(a))


def _on_half_line(kernel: Kernel) -> Closed:
    """∫ xᵃ exp(−r xᵐ) dx = Γ(c) / (|m| rᶜ), where c = (a + 1)/m."""
    for name, m in (("linear", 1), ("inverse", -1), ("square", 2)):
        if kernel.has_only("power", name) and getattr(kernel, name) != ZERO:
            rate = _minus(getattr(kernel, name))
            shape = _times(t.num(Fraction(1, m)), _plus(kernel.power, ONE))
            value = t.Div(gamma(shape), _times(t.num(abs(m)), t.Pow(rate, shape)))
            return Closed(value, _positive(shape, rate))
    raise NoKernel("the kernel is not that of a Gamma law")


def _on_unit(kernel: Kernel) -> Closed:
    """∫ xᵃ (1 − x)ᵇ dx = B(a + 1, b + 1)."""
    if not kernel.has_only("power", "rest"):
        raise NoKernel("the kernel is not that of a Beta law")
    a, b = _plus(kernel.power, ONE), _plus(kernel.rest, ONE)
    return Closed(t.Div(ONE, a) if b == ONE else beta(a, b), _positive(a, b))


def _between(ends: tuple[Term, Term], kernel: Kernel) -> Closed:
    """∫ exp(s x − a x²) dx is its whole mass times erf(√a (x − s/2a))/2, up to a constant."""
    if kernel.power != ZERO or kernel.square == ZERO:
        raise NoKernel("the limits are not those of a named law")
    whole, a = _on_line(kernel), _minus(kernel.square)
    centre = t.Div(kernel.linear, _times(TWO, a))
    lower, upper = (
        t.num(2 * LINE.index(end) - 1)
        if end in LINE
        else call("erf", t.mul(call("sqrt", a), t.sub(end, centre)))
        for end in ends
    )
    return Closed(t.mul(whole.value, t.Div(t.sub(upper, lower), TWO)), whole.conditions)


_INTEGRALS = {LINE: _on_line, HALF_LINE: _on_half_line, UNIT: _on_unit}


def _total(kernels: list[Kernel], rule: Callable[[Kernel], Closed]) -> Closed:
    parts = [rule(kernel) for kernel in kernels]
    value = t.add(*(t.mul(k.scale, part.value) for k, part in zip(kernels, parts, strict=True)))
    return Closed(value, tuple(dict.fromkeys(c for part in parts for c in part.conditions)))


def integral(body: Term, x: Var, ends: tuple[Term, Term] | None) -> Closed:
    """Without `ends`, it runs over the support that the kernel itself shows.

    >>> x = Var("x")
    >>> t.to_text(integral(t.mul(x, exp(t.Neg(x))), x, HALF_LINE).value)
    '1 · Γ(2)/1²'
    """
    if ends is None:
        kernels = _Expander(x, UNIT).terms(body)
        if all(kernel.square != ZERO for kernel in kernels):
            ends = LINE
        elif all(
            k.has_only("power", "rest") and k.rest != ZERO and not _whole(k.rest) for k in kernels
        ):
            ends = UNIT
        elif all(kernel.degree is None for kernel in kernels):
            ends = HALF_LINE
    if ends is not None and ends not in _INTEGRALS:
        return _total(_Expander(x, LINE).terms(body), partial(_between, ends))
    if ends is None:
        raise NoKernel("the limits are not those of a named law")
    return _total(_Expander(x, ends).terms(body), _INTEGRALS[ends])


def mean(body: Term, density: Density) -> Closed:
    """The expectation of a function of the density's point, which is a scalar symbol."""
    x, law, parameters = density.point, LAWS[density.law], density.parameters
    assert isinstance(x, Var)
    if x.symbol not in t.free(body):
        return Closed(body)
    if law.name == "Bernoulli":
        one, zero = (t.substitute(body, {x: value}) for value in (ONE, ZERO))
        (p,) = parameters
        return Closed(t.add(t.Mul((p, one)), t.Mul((t.sub(ONE, p), zero))))

    def moment(kernel: Kernel) -> Closed:
        if law.moment and kernel.degree is not None and kernel.has_only("power"):
            return Closed(law.moment(kernel.degree, *parameters))
        if not law.generator or kernel.degree is None or not kernel.has_only("power", "linear"):
            raise NoKernel("the law has no such moment")
        value, conditions = law.generator(kernel.linear, *parameters)
        if kernel.degree:  # E[Xᵏ exp tX] is the k-th derivative of E[exp tX].
            s = t.fresh(Var("t"), density, body)
            value, _ = law.generator(s, *parameters)
            for _k in range(kernel.degree):
                value = t.Derivative(value, s)
            value = t.At(value, (t.Definition(s, kernel.linear),))
        return Closed(value, conditions)

    try:
        return _total(_Expander(x, LINE).terms(body), moment)
    except NoKernel:
        if law.is_discrete or not law.support:
            raise
        ends = law.support(*parameters)
        if ends == LINE and parameters[0] == ZERO and _has_kinks(body, density):
            halves = t.add(*(_on_side(body, x, way) for way in (1, -1)))  # The law is symmetric.
            return integral(t.mul(halves, _on_side(density.expansion(), x, 1)), x, HALF_LINE)
        if law.name == "uniform":
            return Closed(t.Div(t.Integral(x, *ends, body), t.sub(ends[1], ends[0])))
        return integral(t.mul(body, density), x, ends)


def _has_kinks(*terms: Term) -> bool:
    calls = found_in(t.Apply, *map(t.expanded, terms))
    return any(each.name in _KINKED for each in calls)


def _on_side(term: Term, x: Var, way: int) -> Term:
    """The term at `way` times a positive x, without its kinks at 0."""
    point = x if way > 0 else t.Neg(x)

    def smooth(node: t.Node) -> t.Node:
        match node:
            case t.Apply("relu", (arg,)) if arg == point:
                return point if way > 0 else ZERO
            case t.Apply("abs", (arg,)) if arg in (point, t.sub(point, ZERO)):
                return x
            case t.Apply("max" | "min" as name, args) if set(args) == {ZERO, point}:
                return point if (name == "max") == (way > 0) else ZERO
        return node

    return rewritten(t.substitute(t.expanded(term), {x: point}), smooth)
