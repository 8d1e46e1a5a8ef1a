"""The values of a variable, as a finite list with weights.

∫ f dx is taken as Σₖ wₖ f(xₖ), for any number of points and any positive weights. What holds for
all of those holds for every measure under which the integrals converge absolutely.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from derivations import terms as t
from derivations.refuter.retelling import OWN
from derivations.terms import Prop, Term, Var


class Run(NamedTuple):
    """An index and its limits."""

    index: Var  # type: ignore[assignment]
    lower: Term
    upper: Term


@dataclass
class Space:
    """Points numbered from 1 to `size`, unless the `values` are written out or a `run` of the
    claim goes through them. The tables of a `smooth` variable are functions of its value; those
    of any other are indexed by the number of the point."""

    name: str
    size: Var
    is_weighted: bool = False
    is_smooth: bool = False
    values: tuple[Term, ...] = ()
    run: tuple[Run, Term] | None = None
    ends: tuple[Term, Term] | None = None
    shape: t.Shape = t.SCALAR
    facts: dict[Prop, None] = field(default_factory=dict)
    _numbers: dict[Term, Var] = field(default_factory=dict)

    def total(self, index: Var, summand: Callable[[Term], Term], shape: t.Shape) -> Term:
        """The weighted sum of a function of the value."""
        if self.values:
            places = enumerate(self.values, 1)
            return t.add(*(self._weighed(t.num(k), summand(value)) for k, value in places))
        if self.run:
            run, value = self.run
            body = summand(t.substitute(value, {run.index: index}))
            return t.Sum(index, run.lower, run.upper, body)
        body = summand(self.point(index, shape))
        return t.Sum(index, t.ONE, self.size, self._weighed(index, body))

    def span(self, index: Var) -> Run:
        return self.run[0]._replace(index=index) if self.run else Run(index, t.ONE, self.size)

    def point(self, number: Term, shape: t.Shape) -> Term:
        if self.ends and self._moving_ends:
            return _between(
                *self.ends, t.Call(self.name + OWN, (number, *self._moving_ends), shape)
            )
        if self.ends and self._is_forward:
            inner = Var(self.name + OWN, shape, (_EACH,))
            bounds = (("<", self.ends[0], inner), ("<", inner, self.ends[1]))
            for sign, low, high in bounds:
                if t.INFINITY not in t.walk(low, high):
                    self.facts[t.ForAll(_EACH, t.Relation(sign, low, high))] = None  # type: ignore[arg-type]
        return Var(self.name + OWN, shape, (number,))

    def key(self, value: Term) -> Term:
        """What a table is looked up by."""
        if self.is_smooth:
            return value
        if isinstance(value, Var) and value.name == self.name + OWN:
            return value.indices[0]
        if self.values:
            return t.num(self.values.index(value) + 1)
        if value not in self._numbers:
            number = self._numbers[value] = Var(f"n{OWN}{self.name}{len(self._numbers)}")
            self.facts[t.Relation("<=", t.ONE, number)] = None
            self.facts[t.Relation("<=", number, self.size)] = None
        return self._numbers[value]

    def weight(self, number: Term) -> Term:
        """Between two finite limits, the weights add up to the distance."""
        if not self.ends or t.INFINITY in t.walk(*self.ends):
            return self._share(number)
        whole = t.Sum(_EACH, t.ONE, self.size, self._share(_EACH))
        return t.Div(t.mul(t.sub(self.ends[1], self.ends[0]), self._share(number)), whole)

    def _share(self, number: Term) -> Term:
        name = f"w{OWN}{self.name}"
        if self._moving_ends:
            return t.call("exp", t.Call(name, (number, *self._moving_ends)))
        self.facts.update(dict.fromkeys(everywhere_positive(name, 1)))
        return Var(name, indices=(number,))

    def _weighed(self, number: Term, term: Term) -> Term:
        return t.Mul((self.weight(number), term)) if self.is_weighted else term

    @property
    def _moving_ends(self) -> tuple[Term, ...]:
        return tuple(end for end in self.ends or () if t.free(end))

    @property
    def _is_forward(self) -> bool:
        """Whether the lower limit is plainly below the upper one."""
        match self.ends:
            case (t.Num(low), t.Num(high)):
                return low < high
            case (t.Num(0) | t.Neg(t.Num() | t.PI), t.Num() | t.PI | t.Mul((t.Num(), t.PI))):
                return True
            case (low, high):
                return low == t.Neg(t.INFINITY) or high == t.INFINITY
        return True


_EACH = Var(f"e{OWN}")


def _between(lower: Term, upper: Term, free: Term) -> Term:
    """Any point between two limits, as `free` takes any value."""
    match [t.INFINITY in t.walk(end) for end in (lower, upper)]:
        case [False, False]:
            return t.add(lower, t.mul(t.sub(upper, lower), t.call("sigmoid", free)))
        case [False, True] if upper == t.INFINITY:
            return t.add(lower, t.call("exp", free))
        case [True, False] if lower == t.Neg(t.INFINITY):
            return t.sub(upper, t.call("exp", free))
    return free


def everywhere_positive(name: str, arity: int) -> tuple[Prop]:
    indices = tuple(Var(f"e{OWN}{k}") for k in range(arity))
    fact: Prop = t.Relation(">", Var(name, indices=indices), t.ZERO)
    for index in indices:
        fact = t.ForAll(index, fact)
    return (fact,)
