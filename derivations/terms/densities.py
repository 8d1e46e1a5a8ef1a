"""The named laws, a row each, and the node for their densities."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from math import comb, perm, prod

from derivations.terms.build import (
    INFINITY,
    ONE,
    PI,
    TWO,
    ZERO,
    add,
    mul,
    num,
    size_term,
    sub,
    zeros,
)
from derivations.terms.defined import Defined
from derivations.terms.errors import ShapeError, Unsupported
from derivations.terms.functions import call
from derivations.terms.nodes import (
    Cases,
    Det,
    Div,
    Inverse,
    Neg,
    Part,
    Pow,
    Product,
    Sum,
    Transpose,
    Var,
)
from derivations.terms.printing import Piece, Printer
from derivations.terms.sizes import SCALAR, Shape, describe
from derivations.terms.statements import Is, Relation
from derivations.terms.tree import Prop, Term, shared

_K = Var("k°")


@dataclass(frozen=True)
class Law:
    """Each formula takes the law's parameters last. `density` holds on the `support`.

    `moment(k)` is E[Xᵏ], and `generator(t)` is E[exp tX] with the conditions for it to exist.
    `below(x)` is P(X ≤ x) on the support.
    """

    name: str
    spellings: tuple[str, ...]
    arity: int
    density: Callable[..., Term]
    conditions: Callable[..., tuple[Prop, ...]]
    support: Callable[..., tuple[Term, Term]] | None = None
    moment: Callable[..., Term] | None = None
    generator: Callable[..., tuple[Term, tuple[Prop, ...]]] | None = None
    below: Callable[..., Term] | None = None
    is_discrete: bool = False


@shared
class Density(Defined, Term):
    """The density, or the mass, of a row of `LAWS` at a point of its support."""

    law: str
    point: Term
    parameters: tuple[Term, ...]

    is_positive = True

    def _shape(self) -> Shape:
        shapes = [part.shape for part in (self.point, *self.parameters)]
        rows = shapes[0][0]
        wanted = [(rows, 1), (rows, 1), (rows, rows)] if self.law == "normal" else shapes[:1] * 3
        if self.law == "categorical":
            return SCALAR
        if shapes != wanted[: len(shapes)]:
            raise ShapeError(f"a {self.law} law cannot have {', '.join(map(describe, shapes))}")
        if self.law not in ("normal", "Dirichlet") and shapes[0] != SCALAR:
            raise Unsupported(f"a {self.law} law of a vector is not understood")
        return SCALAR

    def expansion(self) -> Term:
        return LAWS[self.law].density(self.point, *self.parameters)

    def domain(self) -> tuple[Prop, ...]:
        return LAWS[self.law].conditions(*self.parameters)

    def printed(self, printer: Printer) -> Piece:
        name = LAWS[self.law].spellings[0]
        head = printer.spelled(r"\mathcal{N}", "N") if name == "N" else ""
        bar = printer.spelled(r"\mid", "|")
        inside = f"{printer.show(self.point)} {bar} {printer.listed(self.parameters)}"
        return Piece((head or printer.notation.function(name)) + printer.fence("(", inside, ")"))


def exp(term: Term) -> Term:
    return call("exp", term)


def gamma(term: Term) -> Term:
    return call("gamma", term)


def beta(a: Term, b: Term) -> Term:
    return Div(mul(gamma(a), gamma(b)), gamma(add(a, b)))


def power(base: Term, k: int) -> Term:
    return ONE if k == 0 else base if k == 1 else Pow(base, num(k))


def positive(*terms: Term) -> tuple[Prop, ...]:
    """Each entry is positive."""
    return tuple(Relation(">", term, zeros(term.shape)) for term in terms)


def normal_moment(k: int, mean: Term, variance: Term) -> Term:
    """E[Xᵏ] = Σⱼ C(k, 2j) (2j − 1)!! μᵏ⁻²ʲ vʲ."""
    counts = (comb(k, 2 * j) * prod(range(1, 2 * j, 2)) for j in range(k // 2 + 1))
    return add(
        *(mul(num(c), power(mean, k - 2 * j), power(variance, j)) for j, c in enumerate(counts))
    )


def _at(vector: Term, index: Term = _K) -> Term:
    return Part(vector, index, ONE)


def _total(vector: Term) -> Term:
    return Sum(_K, ONE, size_term(vector.shape[0]), _at(vector))


def _chance(p: Term) -> tuple[Prop, ...]:
    return Relation("<", ZERO, p), Relation("<", p, ONE)


def _rising(a: Term, k: int, step: int = 1) -> Term:
    return mul(*(add(a, num(j * step)) for j in range(k)))


@cache
def _stirling(k: int, j: int) -> int:
    return j * _stirling(k - 1, j) + _stirling(k - 1, j - 1) if k and j else int(k == j)


def _by_factorials(k: int, moment: Callable[[int], Term]) -> Term:
    """E[Xᵏ], from the E[X (X − 1) ⋯ (X − j + 1)]."""
    return add(*(mul(num(_stirling(k, j)), moment(j)) for j in range(bool(k), k + 1)))


def _normal(x: Term, mean: Term, spread: Term) -> Term:
    gap = sub(x, mean)
    if x.is_scalar:
        return Div(exp(Neg(Div(Pow(gap, TWO), mul(TWO, spread)))), _root(mul(TWO, PI, spread)))
    scale = mul(Pow(mul(TWO, PI), Div(size_term(x.shape[0]), TWO)), _root(Det(spread)))
    return Div(exp(Neg(Div(mul(Transpose(gap), Inverse(spread), gap), TWO))), scale)


def _root(term: Term) -> Term:
    return call("sqrt", term)


def _trials(x: Term, n: Term, p: Term) -> Term:
    return mul(Pow(p, x), Pow(sub(ONE, p), sub(n, x)))


def _gamma(x: Term, a: Term, b: Term) -> Term:
    return mul(Div(Pow(b, a), gamma(a)), Pow(x, sub(a, ONE)), exp(Neg(mul(b, x))))


def _dirichlet(x: Term, a: Term) -> Term:
    if x.is_scalar:
        raise Unsupported("a Dirichlet law is understood of a vector only")
    size = size_term(x.shape[0])
    scale = Div(gamma(_total(a)), Product(_K, ONE, size, gamma(_at(a))))
    return mul(scale, Product(_K, ONE, size, Pow(_at(x), sub(_at(a), ONE))))


def _categorical(x: Term, p: Term) -> Term:
    """Of a class's number, or of the vector that has a 1 for the class."""
    if p.is_scalar or x.shape not in (SCALAR, p.shape):
        raise Unsupported("a categorical law needs a vector of probabilities")
    if x.is_scalar:
        return _at(p, x)
    return Product(_K, ONE, size_term(p.shape[0]), Pow(_at(p), _at(x)))


def _uniform(x: Term, a: Term, b: Term) -> Term:
    return Cases(((ZERO, Relation("<", x, a)), (ZERO, Relation(">", x, b))), Div(ONE, sub(b, a)))


def _half_line(*_: Term) -> tuple[Term, Term]:
    return ZERO, INFINITY


# fmt: off
_ROWS = (
    Law("normal", ("N", "Normal", "Gaussian", "Norm", "MVN"), 2, _normal,
        lambda m, v: positive(v) if v.is_scalar else (Is(v, "positive definite"),),
        lambda m, v: (Neg(INFINITY), INFINITY), normal_moment,
        lambda t, m, v: (exp(add(mul(m, t), Div(mul(v, Pow(t, TWO)), TWO))), ()),
        lambda x, m, v: Div(add(ONE, call("erf", Div(sub(x, m), _root(mul(TWO, v))))), TWO)),
    Law("Bernoulli", ("Bernoulli", "Bern", "Ber"), 1, lambda x, p: _trials(x, ONE, p), _chance,
        lambda p: (ZERO, ONE), lambda k, p: p if k else ONE, is_discrete=True),
    Law("binomial", ("Binomial", "Bin", "Binom"), 2,
        lambda x, n, p: mul(call("binomial", n, x), _trials(x, n, p)),
        lambda n, p: (Is(n, "integer"), *positive(n), *_chance(p)) if isinstance(n, Var)
        else _chance(p), lambda n, p: (ZERO, n),
        lambda k, n, p: _by_factorials(k, lambda j: mul(_rising(n, j, -1), power(p, j))),
        lambda t, n, p: (Pow(add(ONE, Neg(p), mul(p, exp(t))), n), ()), is_discrete=True),
    Law("categorical", ("Categorical", "Cat"), 1, _categorical,
        lambda p: (*positive(p), Relation("=", _total(p), ONE)), is_discrete=True),
    Law("Poisson", ("Poisson", "Poiss", "Pois", "Poi", "Po"), 1,
        lambda x, r: Div(mul(Pow(r, x), exp(Neg(r))), call("factorial", x)), positive, _half_line,
        lambda k, r: _by_factorials(k, lambda j: power(r, j)),
        lambda t, r: (exp(mul(r, sub(exp(t), ONE))), ()), is_discrete=True),
    Law("exponential", ("Exponential", "Exp", "Expo"), 1,
        lambda x, r: mul(r, exp(Neg(mul(r, x)))), positive, _half_line,
        lambda k, r: Div(_rising(ONE, k), power(r, k)),
        lambda t, r: (Div(r, sub(r, t)), (Relation("<", t, r),)),
        lambda x, r: sub(ONE, exp(Neg(mul(r, x))))),
    Law("uniform", ("Uniform", "Unif", "U"), 2, _uniform, lambda a, b: (Relation("<", a, b),),
        lambda a, b: (a, b),
        lambda k, a, b: Div(add(*(mul(power(a, j), power(b, k - j)) for j in range(k + 1))),
                            num(k + 1)),
        lambda t, a, b: (Div(sub(exp(mul(t, b)), exp(mul(t, a))), mul(t, sub(b, a))), ()),
        lambda x, a, b: Div(sub(x, a), sub(b, a))),
    Law("Laplace", ("Laplace", "Lap"), 2,
        lambda x, m, b: Div(exp(Neg(Div(call("abs", sub(x, m)), b))), mul(TWO, b)),
        lambda m, b: positive(b), lambda m, b: (Neg(INFINITY), INFINITY),
        lambda k, m, b: add(*(mul(num(perm(k, j)), power(m, k - j), power(b, j))
                              for j in range(0, k + 1, 2)))),
    Law("Beta", ("Beta", "Be", "Bet"), 2,
        lambda x, a, b: Div(mul(Pow(x, sub(a, ONE)), Pow(sub(ONE, x), sub(b, ONE))), beta(a, b)),
        positive, lambda a, b: (ZERO, ONE),
        lambda k, a, b: Div(_rising(a, k), _rising(add(a, b), k))),
    Law("Gamma", ("Gamma", "Gam", "Ga"), 2, _gamma, positive, _half_line,
        lambda k, a, b: Div(_rising(a, k), power(b, k)),
        lambda t, a, b: (Pow(Div(b, sub(b, t)), a), (Relation("<", t, b),))),
    Law("inverse Gamma", ("InvGamma", "InverseGamma"), 2,
        lambda x, a, b: Div(_gamma(Div(ONE, x), a, b), Pow(x, TWO)), positive, _half_line),
    Law("Dirichlet", ("Dirichlet", "Dir"), 1, _dirichlet, positive),
)
# fmt: on

LAWS = {row.name: row for row in _ROWS}
