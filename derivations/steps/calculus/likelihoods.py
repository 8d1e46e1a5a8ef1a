"""A log-likelihood as a sum, which is easier to differentiate."""

from derivations import terms as t
from derivations.steps.calculus.rewriting import exponent_of, rewritten
from derivations.steps.calculus.rules import Rules
from derivations.terms import Term
from derivations.terms.densities import Density


def expand_logarithms(loss: Term, rules: Rules) -> Term:
    """The loss with each logarithm of a density taken apart. One such as log 2πv stays whole."""

    def expand(part: Term) -> Term:
        match part:
            case t.Apply("log", (arg,)) if rules.varies(arg) and _comes_apart(arg, rules):
                return _logarithm(arg, rules)
        return part

    expanded = rewritten(loss, expand)
    return loss if expanded == loss else rules.algebra.tidy(expanded)


def _comes_apart(term: Term, rules: Rules) -> bool:
    """The logistic function and a named softmax have shorter rules of their own."""
    if not term.is_scalar or rules.logit(term) or rules.softmax(term):
        return False
    match term:
        case t.Var() | t.Call():
            return (meaning := rules.meaning(term)) != term and _comes_apart(meaning, rules)
        case t.Mul(parts) if all(part.is_scalar for part in parts):
            return any(_comes_apart(part, rules) for part in parts)
        case t.Div(top, bottom):
            return top == t.ONE or _comes_apart(top, rules) or _comes_apart(bottom, rules)
        case t.Pow(_, exponent):
            return not isinstance(exponent, t.Num)
        case t.Apply(name):
            return name in ("exp", "sqrt")
    return isinstance(term, t.Product | Density)


def _logarithm(term: Term, rules: Rules) -> Term:
    def log(part: Term) -> Term:
        return _logarithm(part, rules)

    if exponent := exponent_of(term):
        return exponent
    match term:
        case t.Num(1):
            return t.ZERO
        case t.Div(top, bottom) if not rules.logit(term):
            return t.sub(log(top), log(bottom))
        case _ if not _comes_apart(term, rules):
            pass
        case t.Var() | t.Call():
            return log(rules.meaning(term))
        case Density():
            return log(term.expansion())
        case t.Mul(parts):
            return t.add(*map(log, parts))
        case t.Pow(base, exponent):
            return t.mul(exponent, log(base))
        case t.Apply("sqrt", (arg,)):
            return t.Div(log(arg), t.TWO)
        case t.Product(index, lower, upper, body):
            return t.Sum(index, lower, upper, log(body), bare=term.bare)
    return t.call("log", term)
