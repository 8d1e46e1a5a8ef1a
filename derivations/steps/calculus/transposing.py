"""The gradient G, read off a differential ⟨G, dW⟩ by moving all else to the other side."""

from dataclasses import replace

from derivations import terms as t
from derivations.steps.calculus.rewriting import rewritten
from derivations.terms import Term, Var


def inner_product(left: Term, right: Term) -> Term:
    if left.is_scalar:
        return t.mul(left, right)
    product = t.mul(t.Transpose(left), right)
    return product if product.is_scalar else t.Trace(product)


def without_norms(term: Term) -> Term:
    """Each ‖v‖² as vᵀv."""

    def product(part: Term) -> Term:
        match part:
            case t.Pow(t.Norm(arg, "" | "2" | "F"), t.Num(2)):
                return inner_product(arg, arg)
        return part

    return rewritten(term, product)


def pulled(linear: Term, weight: Term, change: Var) -> Term:
    """G with ⟨weight, linear⟩ = ⟨G, change⟩, for a term that is linear in `change`.

    >>> A, dx, g = t.Var("A", ("m", "n")), t.Var("x", ("n", 1)), t.Var("g", ("m", 1))
    >>> t.to_text(pulled(t.mul(A, dx), g, dx))
    'Aᵀ g'
    """

    def moves(part: Term) -> bool:
        return change.symbol in t.free(part)

    def split(factors: tuple[Term, ...]) -> tuple[tuple[Term, ...], Term, tuple[Term, ...]]:
        place = next(k for k, factor in enumerate(factors) if moves(factor))
        return factors[:place], factors[place], factors[place + 1 :]

    if not moves(linear):
        return t.zeros(change.shape)
    match linear:
        case Var():
            return weight
        case t.Add(parts):
            return t.add(*(pulled(part, weight, change) for part in parts if moves(part)))
        case t.Neg(arg):
            return t.Neg(pulled(arg, weight, change))
        case t.Div(top, bottom):
            return pulled(top, t.Div(weight, bottom), change)
        case t.Transpose(arg):
            return pulled(arg, t.Transpose(weight), change)
        case t.Trace(arg):
            scaled = weight if arg.is_scalar else t.mul(weight, t.Identity(arg.shape[0]))
            return pulled(arg, scaled, change)
        case t.Diag(arg) if arg.shape[0] != 1:
            return pulled(arg, t.Diag(weight), change)
        case t.Hadamard(factors):
            before, part, after = split(factors)
            return pulled(part, t.Hadamard((weight, *before, *after)), change)
        case t.Sum(index):
            if index.symbol in t.free(weight):
                linear = t.rename_index(linear, t.fresh(index, linear, weight))
            return replace(linear, body=pulled(linear.body, weight, change))
        case t.Expect(arg):
            return t.Expect(pulled(arg, weight, change))
        case t.Mul(factors):
            before, part, after = split(factors)
            if part.is_scalar:
                return pulled(part, inner_product(t.mul(*before, *after), weight), change)
            scalars = [factor for factor in factors if factor.is_scalar]
            left, right = (
                [t.Transpose(matrix) for matrix in reversed(side) if not matrix.is_scalar]
                for side in (before, after)
            )
            return pulled(part, t.mul(*scalars, *left, weight, *right), change)
    raise t.Unsupported("the derivative cannot be written in whole vectors and matrices")
