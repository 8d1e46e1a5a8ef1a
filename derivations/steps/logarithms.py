"""The laws of logarithms, which turn a log-likelihood into a sum before it is differentiated."""

from dataclasses import replace

from derivations import terms as t
from derivations.steps.gradients import rewritten
from derivations.steps.rules import Rules, exponent_of
from derivations.terms import Term


def expand_logarithms(loss: Term, rules: Rules) -> Term:
    """The loss with each logarithm of a density taken apart. One such as log 2πv stays whole."""

    def expand(part: Term) -> Term:
        match part:
            case t.Apply("log", (arg,)) if arg.is_scalar and rules.varies(arg):
                if rules.logit(arg):
                    return part
                if _is_worth_it(arg):
                    return _logarithm(arg, rules)
                if isinstance(arg, t.Call) and _is_worth_it(meaning := rules.meaning(arg)):
                    return _logarithm(meaning, rules)
        return part

    expanded = rewritten(loss, expand)
    return loss if expanded == loss else rules.algebra.tidy(expanded)


def _is_worth_it(term: Term) -> bool:
    match term:
        case t.Mul(parts) if all(part.is_scalar for part in parts):
            return any(map(_is_worth_it, parts))
        case t.Div(top, bottom):
            return top == t.ONE or _is_worth_it(top) or _is_worth_it(bottom)
        case t.Pow(_, exponent):
            return not isinstance(exponent, t.Num)
    return isinstance(term, t.Product) or (
        isinstance(term, t.Apply) and term.name in ("exp", "sqrt")
    )


def _logarithm(term: Term, rules: Rules) -> Term:
    def log(part: Term) -> Term:
        return _logarithm(part, rules)

    if exponent := exponent_of(term):
        return exponent
    match term:
        case t.Num(1):
            return t.ZERO
        case _ if rules.logit(term):
            pass
        case t.Mul(parts) if all(part.is_scalar for part in parts) and _is_worth_it(term):
            return t.add(*map(log, parts))
        case t.Div(top, bottom):
            return t.sub(log(top), log(bottom))
        case t.Pow(base, exponent) if not isinstance(exponent, t.Num):
            return t.mul(exponent, log(base))
        case t.Apply("sqrt", (arg,)):
            return t.Div(log(arg), t.TWO)
        case t.Product(index, lower, upper, body):
            return replace(t.Sum(index, lower, upper, log(body)), bare=term.bare)
        case t.Call() if _is_worth_it(meaning := rules.meaning(term)):
            return log(meaning)
    return t.call("log", term)
