"""Integrals over a vector: against a density with known moments, or of a Gaussian kernel."""

from derivations import terms as t
from derivations.terms import PI, TWO, Node, Term, Var, call
from derivations.terms.chance import rewritten
from derivations.terms.densities import Density, exp
from derivations.verdicts.chance.kernels import Closed, NoKernel

_LINEAR = t.Add, t.Neg, t.Transpose, t.Trace, t.Diag, t.Block, t.Part, t.Sum, t.Stack


def degree(term: Node, symbols: frozenset[t.Symbol]) -> int:
    """At least the term's degree in the symbols. It raises `NoKernel` if it is no polynomial."""
    if symbols.isdisjoint(t.free(term)):
        return 0
    match term:
        case Var() if term.symbol in symbols:
            return 1
        case t.Expect():
            return 0
        case t.Mul(parts) | t.Hadamard(parts):
            return sum(degree(part, symbols) for part in parts)
        case t.Div(top, bottom) if not degree(bottom, symbols):
            return degree(top, symbols)
        case t.Pow(t.Norm(arg, "" | "2" | "F"), t.Num(2)):
            return 2 * degree(arg, symbols)
        case t.Pow(base, t.Num(k)) if k.denominator == 1 and k >= 0:
            return int(k) * degree(base, symbols)
        case _ if isinstance(term, _LINEAR):
            return max(degree(child, symbols) for child in term.children)
    raise NoKernel("it is no polynomial")


def factors(term: Term) -> list[Term]:
    """The scalar factors of a product or a quotient, and what is left of it."""
    match term:
        case t.Mul(parts):
            matrices = [part for part in parts if not part.is_scalar]
            scalars = [factor for part in parts if part.is_scalar for factor in factors(part)]
            return scalars + [t.mul(*matrices)] * bool(matrices)
        case t.Div(top, bottom) if top != t.ONE:
            return [t.Div(t.ONE, bottom), *factors(top)]
        case t.Neg(arg):
            return [t.num(-1), *factors(arg)]
    return [term]


def _logarithm(term: Term) -> Term:
    """The logarithm, with those of Gaussian densities and of exponentials worked out."""
    match term:
        case Density("normal", x, (mean, spread)) if x.is_scalar:
            scaled = t.Div(t.Pow(t.sub(x, mean), TWO), spread)
            return t.Neg(t.Div(t.add(scaled, call("log", t.mul(TWO, PI, spread))), TWO))
        case Density("normal", x, (mean, spread)):
            gap, size = t.sub(x, mean), t.size_term(x.shape[0])
            square = t.mul(t.Transpose(gap), t.Inverse(spread), gap)
            scale = t.mul(size, call("log", t.mul(TWO, PI))), call("log", t.Det(spread))
            return t.Neg(t.Div(t.add(square, *scale), TWO))
        case t.Apply("exp", (arg,)) | t.Pow(t.Const("e"), arg):
            return arg
        case t.Product(index, lower, upper, Density() as body):
            return t.Sum(index, lower, upper, _logarithm(body))
        case t.Div(top, Density() as bottom):
            return t.sub(_logarithm(top), _logarithm(bottom))
        case t.Mul(parts) if all(isinstance(part, Density) for part in parts):
            return t.add(*map(_logarithm, parts))
    return call("log", term)


def without_logarithms(term: Term) -> Term:
    def change(node: Node) -> Node:
        is_log = isinstance(node, t.Apply) and node.name == "log" and node.is_scalar
        return _logarithm(node.args[0]) if is_log else node  # type: ignore[attr-defined]

    return rewritten(term, change)


def _at(term: Term, x: Var, value: Term) -> Term:
    return t.substitute(term, {x: value})


def first_moments(density: Density) -> tuple[Term, Term] | None:
    """The mean and the covariance of a Gaussian, a Dirichlet or a one-hot vector."""
    first, last = density.parameters[0], density.parameters[-1]
    if density.law == "normal":
        return first, last
    if density.law not in ("Dirichlet", "categorical") or density.point.is_scalar:
        return None
    total = t.mul(t.Transpose(t.Filled(1, first.shape)), first)
    mean = t.Div(first, total)
    spread = t.sub(t.Diag(mean), t.mul(mean, t.Transpose(mean)))
    if density.law == "Dirichlet":
        return mean, t.Div(spread, t.add(total, t.ONE))
    return first, t.sub(t.Diag(first), t.mul(first, t.Transpose(first)))


def vector_mean(body: Term, density: Density) -> Closed:
    """E g(x) = g(μ) + tr(∇²g Σ)/2 for a quadratic g, and E N(y | Ax + b, S) is Gaussian again."""
    x = density.point
    assert isinstance(x, Var)
    symbols = frozenset([x.symbol])
    if x.symbol not in t.free(body):
        return Closed(body)
    if (moments := first_moments(density)) is None:
        raise NoKernel("the law has no known moments")
    mean, spread = moments
    match body:
        case Density("normal", y, (centre, noise)) if x.symbol not in t.free(y, noise):
            if density.law == "normal" and degree(centre, symbols) == 1:
                slope = _at(t.Derivative(centre, x), x, mean)
                slope = t.Transpose(slope) if y.is_scalar else slope
                wider = t.add(noise, t.mul(slope, spread, t.Transpose(slope)))
                return Closed(Density("normal", y, (_at(centre, x, mean), wider)), body.domain())
    body = without_logarithms(body)
    if (order := degree(body, symbols)) == 1:
        return Closed(_at(body, x, mean))
    if order > 2 or not body.is_scalar:
        raise NoKernel("the function of a Gaussian vector is not quadratic")
    curvature = _at(t.Derivative(t.Derivative(body, x), x), x, mean)
    return Closed(t.add(_at(body, x, mean), t.Div(t.Trace(t.mul(curvature, spread)), TWO)))


def vector_integral(body: Term, x: Var) -> Closed:
    """∫ exp(c + bᵀx − xᵀAx/2) dx = √det(2πA⁻¹) exp(c + bᵀA⁻¹b/2), for a definite A."""
    parts = factors(body)
    fixed = [part for part in parts if x.symbol not in t.free(part)]
    if not all(part.is_scalar or part in fixed for part in parts):
        raise NoKernel("the integrand is no number")
    exponent = t.add(*(_logarithm(part) for part in parts if part not in fixed))
    if x.shape[1] != 1 or degree(exponent, frozenset([x.symbol])) != 2:
        raise NoKernel("the kernel is not Gaussian")
    origin, slope = t.zeros(x.shape), t.Derivative(exponent, x)
    a, b = t.Neg(_at(t.Derivative(slope, x), x, origin)), _at(slope, x, origin)
    peak = t.add(_at(exponent, x, origin), t.Div(t.mul(t.Transpose(b), t.Inverse(a), b), TWO))
    width = call("sqrt", t.Det(t.mul(TWO, PI, t.Inverse(a))))
    return Closed(t.mul(*fixed, width, exp(peak)), (t.Is(a, "positive definite"),))
