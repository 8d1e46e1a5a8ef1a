"""Identities that keep exponentials from overflowing, applied to the index form.

However a sigmoid, a softmax or a log-likelihood was written, its sums of exponentials become
`Sigmoid`, `Softplus` and `LogSumExp`, which are safe for every argument.
"""

from functools import reduce

from sympy import Add, Expr, Mul, Pow, S, cosh, exp, factorial, gamma, log, loggamma, sinh, tanh

from numeric.compiling.indices import Det, Node, Prod, Total, bind, mapped, opened


class Sigmoid(Node):
    """(t): 1 / (1 + exp(-t))."""


class Softplus(Node):
    """(t): log(1 + exp(t))."""


class LogSumExp(Node):
    """(vector): the logarithm of the sum of its exponentials."""


class LogDet(Node):
    """(matrix): the logarithm of its determinant."""


def stabilized(expression: Expr) -> Expr:
    if not expression.has(exp, log, cosh):
        return expression
    return _plain_sums(_rewritten(expression))


def _rewritten(expression: Expr) -> Expr:
    expression = mapped(_rewritten, expression)
    match expression:
        case Add():
            return _addition(expression)
        case Mul() | Pow():
            return _product(expression)
        case log():
            return _logarithm(expression.args[0])
        case Total():
            axis, body = opened(expression.args[0])
            if isinstance(body, exp):
                return exp(LogSumExp(bind([axis], body.exp)))
            if all(term.could_extract_minus_sign() for term in Add.make_args(body)):
                return -Total(bind([axis], -body))
    return expression


def _plain_sums(expression: Expr) -> Expr:
    """exp(LogSumExp(t)) = sum(exp(t)), where nothing came of the detour."""
    if isinstance(expression, exp) and isinstance(expression.exp, LogSumExp):
        axis, body = opened(expression.exp.args[0])
        return Total(bind([axis], exp(_plain_sums(body))))
    return mapped(_plain_sums, expression)


def _exponent(term: Expr) -> Expr | None:
    """t, if the term is exp(t) or a positive multiple of it."""
    coefficient, rest = term.as_coeff_Mul()
    if coefficient > 0 and (rest == 1 or isinstance(rest, exp)):
        return log(coefficient) + (0 if rest == 1 else rest.exp)
    return None


def _addition(expression: Expr) -> Expr:
    """1 - σ(t) = σ(-t), and exp(a) + exp(b) = exp(a) / σ(a - b)."""
    constant, rest = expression.as_coeff_Add()
    if constant and isinstance(complement := rest / -constant, Sigmoid):
        return constant * Sigmoid(-complement.args[0])
    exponents = [t for t in map(_exponent, expression.args) if t is not None]
    if len(exponents) < len(expression.args):
        return expression
    if len(exponents) == 2:
        return _product(exp(exponents[0]) / Sigmoid(exponents[0] - exponents[1]))
    return exp(reduce(lambda a, b: a + Softplus(b - a), exponents))


def _is_exponential(factor: Expr) -> bool:
    return isinstance(factor, exp) or isinstance(factor.as_base_exp()[0], Sigmoid)


def _can_overflow(term: Expr) -> bool:
    return any(
        isinstance(factor, exp) or (_is_exponential(factor) and factor.is_Pow and factor.exp == -1)
        for factor in Mul.make_args(term)
    )


def _product(expression: Expr) -> Expr:
    """exp(a) exp(b) = exp(a + b), exp(t) σ(-t) = σ(t), and a quotient of σ is one exponential."""
    factors = Mul.make_args(expression)
    if (exponential := Mul(*filter(_is_exponential, factors))) != 1:
        for factor in factors:
            if factor.is_Add and any(map(_can_overflow, factor.args)):
                merged = Add(*(_product(term * exponential) for term in factor.args))
                return expression / factor / exponential * merged
    power = Add(*(factor.exp for factor in factors if isinstance(factor, exp)))
    rest = Mul(*(factor for factor in factors if not isinstance(factor, exp)))
    for base, times in (factor.as_base_exp() for factor in factors):
        if isinstance(base, Sigmoid) and times.is_Integer:
            (t,) = base.args
            if (share := (-power / t).cancel()).is_Integer and 0 < share <= times:
                power, rest = S.Zero, rest * (Sigmoid(-t) / base) ** share
        if isinstance(base, cosh) and times == -1 and sinh(base.args[0]) in factors:
            rest *= tanh(base.args[0]) * base / sinh(base.args[0])
    sigmoids = [f.as_base_exp() for f in Mul.make_args(rest) if _is_exponential(f)]
    if len(sigmoids) + (power != 0) > 1 and any(times.is_negative for _, times in sigmoids):
        for base, times in sigmoids:
            power, rest = power - times * Softplus(-base.args[0]), rest / base**times
    return rest * (Sigmoid(-(-power).args[0]) if isinstance(-power, Softplus) else exp(power))


def _logarithm(argument: Expr) -> Expr:
    """log(a b) = log(a) + log(b), for the factors a whose logarithm has a safe form."""
    terms, rest = [], S.One
    for factor in Mul.make_args(argument):
        base, times = factor.as_base_exp()
        if (safe := _safe_logarithm(base)) is None:
            rest *= factor
        else:
            terms.append(times * safe)
    return Add(*terms) + log(rest)


def _safe_logarithm(base: Expr) -> Expr | None:
    match base:
        case S.Exp1:
            return S.One
        case Sigmoid():
            return -Softplus(-base.args[0])
        case cosh():
            return Softplus(2 * base.args[0]) - base.args[0] - log(2)
        case gamma():
            return loggamma(base.args[0])
        case factorial():
            return loggamma(base.args[0] + 1)
        case Det():
            return LogDet(*base.args)
        case Prod():
            axis, body = opened(base.args[0])
            return Total(bind([axis], _logarithm(body)))
    return None
