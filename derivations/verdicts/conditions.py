"""The side conditions of a proof, read off the claim: "wherever both sides are defined"."""

from collections.abc import Iterable, Iterator, Set

from derivations import terms as t
from derivations.terms import FUNCTIONS, ZERO, Claim, Prop, Relation, Term


def side_conditions(claim: Claim, assumed: Iterable[Prop] = ()) -> tuple[Prop, ...]:
    """What the terms need to exist, and `assumed`, less what the facts or the forms make plain.

    They are worded in the author's own symbols, so definitions stay folded.
    """
    unfolded = t.unfold(claim)
    used = t.used_definitions([claim.statement], claim.definitions)
    trees = [claim.statement, *(definition.body for definition in used)]
    integers = t.integer_symbols(*trees, *claim.facts)
    needs = [need for node in t.walk(*trees) for need in _needs(node, integers)]
    signs = _Signs(unfolded)
    return tuple(
        need
        for need in dict.fromkeys(conjuncts([*needs, *assumed]))
        if need not in claim.facts and not signs.settle(*t.unfold_all([need], used))
    )


def _needs(node: t.Node, integers: Set[t.Symbol]) -> Iterator[Prop]:
    match node:
        case t.Defined():
            yield from node.domain()
        case t.Div(_, divisor) | t.Inverse(divisor):
            yield _invertible(divisor)
        case t.Derivative(_, t.Pow(base)):
            yield _invertible(base)
        case t.Pow(base, exponent) if not t.is_integer(exponent, integers):
            yield Relation(">", base, ZERO)
        case t.Pow(base, t.Neg()):
            yield _invertible(base)
        case t.Pow(base, t.Num(value)) if value < 0:
            yield _invertible(base)
        case t.Apply(name, args) if domain := FUNCTIONS[name].domain:
            i, j = t.Var("i"), t.Var("j")
            entries = (
                arg if arg.is_scalar else t.Part(arg, i, t.ONE if arg.shape[1] == 1 else j)
                for arg in args
            )
            yield domain(*entries)


def _invertible(term: Term) -> Prop:
    match term:
        case t.Pow(base, t.Num()) | t.Neg(base) | t.Mul((t.Num(), base)):
            return _invertible(base)
    return Relation("!=", term, ZERO) if term.is_scalar else t.Is(term, "invertible")


def conjuncts(facts: Iterable[Prop]) -> list[Prop]:
    """The facts without their "and" and "for all"."""
    found = []
    for fact in facts:
        match fact:
            case t.And(parts):
                found += conjuncts(parts)
            case t.ForAll(_, body):
                found += conjuncts([body])
            case _:
                found.append(fact)
    return found


class _Signs:
    """Signs that show in a term's form. They only keep a list short, and decide no verdict."""

    def __init__(self, claim: Claim) -> None:
        self.facts = conjuncts(claim.facts)
        self.sizes = t.size_symbols(claim.statement, *claim.facts)

    def settle(self, need: Prop) -> bool:
        match need:
            case _ if need in self.facts or not t.free(need):
                return True
            case Relation(">" | "!=", term, t.Num(0)) | Relation("<", t.Num(0), term):
                return self.positive(term)
            case Relation(">=", term, t.Num(0)):
                return self.positive(term, or_zero=True)
            case t.Is(term, "invertible"):
                return t.Is(term, "positive definite") in self.facts
        return False

    def positive(self, term: Term, or_zero: bool = False) -> bool:
        match term:
            case t.Num(value):
                return value > 0 or (or_zero and value == 0)
            case t.Const():
                return True
            case t.Apply(name) if FUNCTIONS[name].compared in (">", ">=" if or_zero else ">"):
                return True
            case t.Pow(_, t.Num(value)) if or_zero and value % 2 == 0:
                return True
            case t.Norm() if or_zero:
                return True
            case t.Pow(arg) | t.Apply("sqrt", (arg,)) | t.Sum(_, t.Num(0 | 1), t.Var(), arg):
                return self.positive(arg, or_zero)
            case t.Mul(parts):
                return all(part.is_scalar and self.positive(part, or_zero) for part in parts)
            case t.Div(top, bottom):
                return self.positive(top, or_zero) and self.positive(bottom)
            case t.Add(parts) if all(self.positive(part, or_zero=True) for part in parts):
                return or_zero or any(map(self.positive, parts))
            case t.Det(matrix):
                return t.Is(matrix, "positive definite") in self.facts
            case t.Add((larger, t.Neg(smaller))):
                return any(self._bounds(smaller, larger, fact) for fact in self.facts)
            case t.Var() if term.symbol in self.sizes:
                return True
        return any(self._bounds(ZERO, term, fact) for fact in self.facts)

    @staticmethod
    def _bounds(smaller: Term, larger: Term, fact: Prop) -> bool:
        """Whether the fact says that `smaller` < `larger`, if need be for another index."""
        if not isinstance(fact, Relation) or fact.sign not in ("<", ">"):
            return False
        sides = (fact.left, fact.right) if fact.sign == "<" else (fact.right, fact.left)
        return all(
            getattr(side, "symbol", side) == getattr(term, "symbol", term)
            for side, term in zip(sides, (smaller, larger), strict=True)
        )
