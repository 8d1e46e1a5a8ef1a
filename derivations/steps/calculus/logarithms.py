"""The laws of logarithms."""

from derivations import terms as t
from derivations.steps.calculus.rewriting import exponent_of
from derivations.terms import Term
from derivations.terms.densities import Density


def split_logarithms(part: Term) -> Term:
    """A logarithm of any product, quotient or power, taken apart."""

    def log(inner: Term) -> Term:
        return split_logarithms(t.call("log", inner))

    if not (isinstance(part, t.Apply) and part.name == "log" and part.is_scalar):
        return part
    match part.args[0]:
        case power if exponent := exponent_of(power):
            return exponent
        case Density() as law:
            return log(law.expansion())
        case t.Num(1):
            return t.ZERO
        case t.Div(t.Num(1), bottom):
            return t.Neg(log(bottom))
        case t.Div(top, bottom):
            return t.sub(log(top), log(bottom))
        case t.Mul(factors) if all(factor.is_scalar for factor in factors):
            return t.add(*map(log, factors))
        case t.Pow(base, exponent) if not (isinstance(exponent, t.Num) and exponent.value % 2 == 0):
            return t.mul(exponent, log(base))
        case t.Apply("sqrt", (arg,)):
            return t.Div(log(arg), t.TWO)
        case t.Product(index, lower, upper, body) as whole:
            return t.Sum(index, lower, upper, log(body), bare=whole.bare)
    return part
