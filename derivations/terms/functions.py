"""The table of named functions. The reader, both engines and the SymPy bridge all read it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal

from derivations.terms.build import ONE, PI, TWO, ZERO, add, mul, sub
from derivations.terms.nodes import Apply, Cases, Div, Neg, Pow, Var
from derivations.terms.records import cached_property
from derivations.terms.statements import And, Relation
from derivations.terms.tree import Node, Prop, Term, walk


@dataclass(frozen=True)
class Function:
    """A function of scalars. It is either primitive or has an `expansion` into other rows.

    `spellings` are its names in LaTeX, the printed one first; a bare word stands in an
    `\\operatorname`. `ball` names its method on flint's `arb`, and `sympy` its twin there.
    `compared` tells how its values compare with 0, wherever it exists. An `odd` function has the
    sign of its argument too. A primitive with corners or jumps is `kinked`.
    """

    name: str
    spellings: tuple[str, ...]
    sympy: str | None = None
    ball: str | None = None
    derivative: Callable[[Term], Term] | None = None
    expansion: Callable[..., Term] | None = None
    domain: Callable[..., Prop] | None = None
    arity: int = 1
    compared: Literal["", ">", ">="] = ""
    odd: bool = False
    kinked: bool = False

    @cached_property
    def has_kinks(self) -> bool:
        """Whether it is `kinked`, or is made of a function that is."""
        calls = (node for node in self._nodes(self.expansion) if isinstance(node, Apply))
        return self.kinked or any(FUNCTIONS[node.name].has_kinks for node in calls)

    @cached_property
    def is_analytic(self) -> bool:
        """Whether it is analytic wherever it exists, so that its domain is open."""
        signs = {node.sign for node in self._nodes(self.domain) if isinstance(node, Relation)}
        return not self.has_kinks and signs <= {"<", ">", "!="}

    def _nodes(self, formula: Callable[..., Node] | None) -> Iterable[Node]:
        return walk(formula(*[Var("x")] * self.arity)) if formula else ()


def call(name: str, *args: Term) -> Apply:
    return Apply(name, args)


def _square(x: Term) -> Term:
    return Pow(x, TWO)


def _over(x: Term) -> Term:
    return Div(ONE, x)


def _positive(*terms: Term) -> Prop:
    parts = tuple(Relation(">", term, ZERO) for term in terms)
    return And(parts) if len(parts) > 1 else parts[0]


def _between(lower: Term, x: Term, upper: Term, *, ends: bool) -> Prop:
    return And(tuple(Relation("<=" if ends else "<", *pair) for pair in ((lower, x), (x, upper))))


def _nonzero(name: str) -> Callable[[Term], Prop]:
    return lambda x: Relation("!=", call(name, x), ZERO)


def _hyperbolic(combine: Callable[[Term, Term], Term]) -> Callable[[Term], Term]:
    return lambda x: Div(combine(call("exp", x), call("exp", Neg(x))), TWO)


# fmt: off
_ROWS = (
    Function("exp", (r"\exp",), "exp", "exp", lambda x: call("exp", x), compared=">"),
    Function("log", (r"\log", r"\ln"), "log", "log", _over, domain=_positive),
    Function("log_base", (), expansion=lambda x, base: Div(call("log", x), call("log", base)),
             domain=_positive, arity=2),
    Function("sqrt", (), "sqrt", "sqrt", lambda x: _over(mul(TWO, call("sqrt", x))),
             domain=lambda x: Relation(">=", x, ZERO), compared=">="),
    # A kink has no derivative: these quotients do not exist there.
    Function("abs", ("abs",), "Abs", "__abs__", lambda x: Div(x, call("abs", x)),
             compared=">=", kinked=True),
    Function("sign", ("sign", "sgn"), "sign", "sgn", lambda x: Div(ZERO, x), kinked=True),
    Function("floor", (), "floor", "floor", lambda x: Div(ZERO, sub(x, call("floor", x))),
             kinked=True),
    Function("step", (), compared=">=", kinked=True,
             expansion=lambda x: Cases(((ONE, _positive(x)),), ZERO)),
    Function("quotient", (), expansion=Div, arity=2, domain=lambda _, y: Relation("!=", y, ZERO)),
    Function("ceil", (), "ceiling", expansion=lambda x: Neg(call("floor", Neg(x)))),
    Function("max", (r"\max",), "Max", arity=2,
             expansion=lambda x, y: Div(add(x, y, call("abs", sub(x, y))), TWO)),
    Function("min", (r"\min",), "Min", arity=2,
             expansion=lambda x, y: Div(sub(add(x, y), call("abs", sub(x, y))), TWO)),

    Function("sin", (r"\sin",), "sin", "sin", lambda x: call("cos", x)),
    Function("cos", (r"\cos",), "cos", "cos", lambda x: Neg(call("sin", x))),
    Function("tan", (r"\tan",), "tan", derivative=lambda x: _over(_square(call("cos", x))),
             expansion=lambda x: Div(call("sin", x), call("cos", x)), domain=_nonzero("cos")),
    Function("cot", (r"\cot",), "cot", domain=_nonzero("sin"),
             expansion=lambda x: Div(call("cos", x), call("sin", x))),
    Function("sec", (r"\sec",), "sec", domain=_nonzero("cos"),
             expansion=lambda x: _over(call("cos", x))),
    Function("csc", (r"\csc",), "csc", domain=_nonzero("sin"),
             expansion=lambda x: _over(call("sin", x))),
    Function("arcsin", (r"\arcsin", "asin"), "asin", "asin",
             lambda x: _over(call("sqrt", sub(ONE, _square(x)))), odd=True,
             domain=lambda x: _between(Neg(ONE), x, ONE, ends=True)),
    Function("arccos", (r"\arccos", "acos"), "acos",
             expansion=lambda x: sub(Div(PI, TWO), call("arcsin", x)),
             domain=lambda x: _between(Neg(ONE), x, ONE, ends=True)),
    Function("arctan", (r"\arctan", "atan"), "atan", "atan", lambda x: _over(add(ONE, _square(x))),
             odd=True),

    Function("sinh", (r"\sinh",), "sinh", "sinh", lambda x: call("cosh", x), _hyperbolic(sub)),
    Function("cosh", (r"\cosh",), "cosh", "cosh", lambda x: call("sinh", x), _hyperbolic(add),
             compared=">"),
    Function("tanh", (r"\tanh",), "tanh", "tanh", lambda x: sub(ONE, _square(call("tanh", x))),
             lambda x: Div(call("sinh", x), call("cosh", x))),
    Function("coth", (r"\coth",), "coth", domain=_nonzero("sinh"),
             expansion=lambda x: Div(call("cosh", x), call("sinh", x))),
    Function("sech", ("sech",), "sech", expansion=lambda x: _over(call("cosh", x)), compared=">"),
    Function("arsinh", ("arsinh", "arcsinh", "asinh"), "asinh",
             expansion=lambda x: call("log", add(x, call("sqrt", add(_square(x), ONE))))),
    Function("artanh", ("artanh", "arctanh", "atanh"), "atanh",
             expansion=lambda x: Div(call("log", Div(add(ONE, x), sub(ONE, x))), TWO),
             domain=lambda x: _between(Neg(ONE), x, ONE, ends=False)),

    Function("sigmoid", ("sigmoid", "sigm", "expit"), compared=">",
             derivative=lambda x: mul(call("sigmoid", x), sub(ONE, call("sigmoid", x))),
             expansion=lambda x: _over(add(ONE, call("exp", Neg(x))))),
    Function("softplus", ("softplus",), derivative=lambda x: call("sigmoid", x), compared=">",
             expansion=lambda x: call("log", add(ONE, call("exp", x)))),
    Function("logit", ("logit",), expansion=lambda x: call("log", Div(x, sub(ONE, x))),
             domain=lambda x: _between(ZERO, x, ONE, ends=False)),
    Function("relu", ("ReLU", "relu"), expansion=lambda x: call("max", x, ZERO), compared=">="),

    Function("erf", ("erf",), "erf", "erf",
             lambda x: mul(Div(TWO, call("sqrt", PI)), call("exp", Neg(_square(x)))), odd=True),
    Function("normal_cdf", ("normcdf",), compared=">",
             expansion=lambda x: Div(add(ONE, call("erf", Div(x, call("sqrt", TWO)))), TWO)),
    Function("gamma", (r"\Gamma",), "gamma", "gamma",
             lambda x: mul(call("gamma", x), call("digamma", x)), domain=_positive, compared=">"),
    Function("digamma", ("digamma",), "digamma", "digamma", domain=_positive),
    Function("factorial", (), "factorial", expansion=lambda x: call("gamma", add(x, ONE)),
             domain=lambda x: Relation(">=", x, ZERO), compared=">"),
    # 1/Γ exists everywhere. Its zeros make a binomial coefficient 0 outside 0 ≤ k ≤ n.
    Function("rgamma", ("rgamma",), ball="rgamma",
             derivative=lambda x: Neg(mul(call("rgamma", x), call("digamma", x)))),
    Function("binomial", (), "binomial", arity=2, domain=lambda n, _: Relation(">=", n, ZERO),
             expansion=lambda n, k: mul(call("factorial", n), call("rgamma", add(k, ONE)),
                                        call("rgamma", add(sub(n, k), ONE)))),
)
# fmt: on

FUNCTIONS = {row.name: row for row in _ROWS}
