"""Closed forms for integrals, limits and infinite sums, so that the engines can decide the rest.

One counts only if SymPy finds it and numeric values agree with it. SymPy is slow, so it is not even
loaded for a term that is not elementary, or that has no numeric value.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from math import factorial
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from derivations import terms as t
from derivations.terms import Claim, Node, Prop, Symbol, Term, Unsupported, Var, free
from derivations.verdicts.first_forms import first_form
from derivations.verdicts.known_sums import exponential_series
from derivations.verdicts.matrix_series import matrix_series

if TYPE_CHECKING:
    from derivations.refuter.estimates import Estimate

N = TypeVar("N", bound=Node)

TAYLOR_ORDER = 4
_LETTERS = "abcdfghjklmnpqrstuvwxyzABCDFGHJKLMPRTUVWXYZ"
_ELEMENTARY = (t.Add, t.Mul, t.Div, t.Neg, t.Pow, t.Apply, t.Num, t.Const, t.Derivative, t.At)


class ClosedForm(NamedTuple):
    """`conditions` are those under which the term converges."""

    value: Term
    conditions: tuple[Prop, ...] = ()


def closed_forms(statement: Prop, facts: Sequence[Prop]) -> Claim | None:
    """The statement without integrals, limits and infinite sums, with the conditions for their
    convergence as its facts; None if one of them has no closed form.

    >>> x = Var("x")
    >>> claim = closed_forms(t.equation(t.Integral(x, t.ZERO, t.TWO, x), t.TWO), ())
    >>> t.to_text(claim.statement)
    '2 = 2'
    """
    conditions: list[Prop] = []

    def close(node: N, known: tuple[Prop, ...], bound: frozenset[Symbol]) -> N:
        if not any(map(t.is_open, t.walk(node))):
            return node
        held = frozenset(_bound_by(node))
        inside = (*(fact for fact in known if held.isdisjoint(free(fact))), *_range(node))
        inner = node.map(lambda child: close(child, inside, bound | held))
        if not isinstance(inner, t.Binder) or not t.is_open(inner):
            return inner
        form = _closed_form(inner, _relevant(known, inner))
        if form is None or bound & free(*form.conditions):
            raise Unsupported("no closed form")
        conditions.extend(form.conditions)
        return form.value  # type: ignore[return-value]

    try:
        if any(_is_hopeless(node) for node in t.walk(statement) if isinstance(node, t.Binder)):
            return None
        closed = close(statement, tuple(facts), frozenset())
    except (Unsupported, t.OutOfBudget):
        return None
    return None if t.INFINITY in t.walk(closed) else Claim(closed, tuple(dict.fromkeys(conditions)))


def _is_hopeless(binder: t.Binder) -> bool:
    """Whether an unnamed function, a matrix or a family varies under an integral or a series."""
    if not t.is_open(binder) or isinstance(binder, t.Limit):
        return False
    return isinstance(binder, t.Product) or any(
        isinstance(node, t.Call | Var | t.Part | t.Expect)
        and node != binder.index
        and binder.index.symbol in free(node)
        for node in t.walk(binder.body)
    )


def _bound_by(node: Node) -> list[Symbol]:
    if isinstance(node, t.At):
        return [binding.head.symbol for binding in node.bindings]
    return [node.index.symbol] if isinstance(node, t.Binder | t.ForAll) else []


def _range(node: Node) -> Iterator[Prop]:
    """What is known of the index inside a sum, or inside an integral from a number to infinity."""
    match node:
        case t.Sum(index, lower) if t.INFINITY not in t.walk(lower):
            yield from (t.Is(index, "integer"), t.Relation(">=", index, lower))
        case t.Integral(index, t.Num() as lower, t.INFINITY):
            yield t.Relation(">", index, lower)


def _relevant(facts: Sequence[Prop], term: Term) -> tuple[Prop, ...]:
    return tuple(f for f in facts if free(f) & free(term) and not any(map(t.is_open, t.walk(f))))


@lru_cache(maxsize=512)
def _closed_form(term: t.Binder, facts: tuple[Prop, ...]) -> ClosedForm | None:
    from derivations.refuter.estimates import estimates

    if series := matrix_series(term):
        return ClosedForm(*series)
    if not term.is_scalar:
        return None
    if isinstance(term, t.Sum) and (exponential := exponential_series(term)):
        return ClosedForm(exponential)
    alphabet = _Alphabet(term)
    plain = alphabet.binder(term)
    values = estimates(term, facts)
    if len(values) < (2 if free(term) else 1):
        return None
    if (first := first_form(term)) and _agrees(ClosedForm(*first), values):
        return ClosedForm(*first)

    from derivations.verdicts.analysis_sympy import evaluate

    signs = tuple(
        (letter, _assumptions(meant, term, facts)) for letter, meant in alphabet.meanings.items()
    )
    if (found := evaluate(plain, signs)) is None:
        return None
    value, conditions = found
    if free(value) & alphabet.remainders:
        return None
    form = ClosedForm(alphabet.restore(value), tuple(map(alphabet.restore, conditions)))
    return form if _agrees(form, values) else None


def _agrees(form: ClosedForm, values: Sequence["Estimate"]) -> bool:
    """Where the term converges though the conditions fail, they would hide a counterexample."""
    return all(v.equals(form.value) and all(map(v.satisfies, form.conditions)) for v in values)


def _assumptions(meant: Term, term: Term, facts: Sequence[Prop]) -> frozenset[str]:
    """What SymPy may assume of a parameter."""
    found = {"real"}
    if isinstance(meant, Var) and meant.symbol in free(term):
        found |= {"integer"} if meant.symbol in t.integer_symbols(term, *facts) else set()
        found |= {"positive"} if meant.symbol in t.size_symbols(term, *facts) else set()
    for fact in (part for f in facts for part in (f.parts if isinstance(f, t.And) else [f])):
        match fact:
            case t.Relation(">" | ">=" as sign, big, t.Num(least)) | t.Relation(
                "<" | "<=" as sign, t.Num(least), big
            ) if big == meant and least >= 0:
                found.add("positive" if least > 0 or "=" not in sign else "nonnegative")
    return frozenset(found)


class _Alphabet:
    """Rewrites a term over single letters: one for each symbol, and one for each constant part that
    is not elementary. In a limit, an unnamed function becomes its Taylor polynomial."""

    def __init__(self, term: t.Binder) -> None:
        self.term = term
        self.meanings: dict[Var, Term] = {}
        self.remainders: set[Symbol] = set()
        self._letters: dict[Term, Var] = {}

    def letter(self, meant: Term) -> Var:
        if meant not in self._letters:
            if len(self._letters) == len(_LETTERS):
                raise Unsupported("too many parameters")
            letter = self._letters[meant] = Var(_LETTERS[len(self._letters)])
            self.meanings[letter] = meant
        return self._letters[meant]

    def restore(self, node: N) -> N:
        return t.substitute(node, self.meanings)

    def binder(self, term: t.Binder) -> Term:
        varying = frozenset([term.index.symbol])
        plain = term.map(lambda child: self.plain(child, varying))
        del self.meanings[self.letter(term.index)]
        return plain

    def plain(self, node: Node, varying: frozenset[Symbol]) -> Node:
        if isinstance(node, t.Definition):
            return node.map(lambda child: self.plain(child, varying))
        if not isinstance(node, Term) or not node.is_scalar:
            raise Unsupported("not elementary")
        if isinstance(node, Var) and not node.indices:
            return self.letter(node)
        unnamed = isinstance(node, t.Call | t.At | t.Derivative) and any(
            s.is_function for s in free(node)
        )
        if (
            isinstance(node, _ELEMENTARY)
            and not unnamed
            and all(getattr(c, "is_scalar", True) for c in node.children)
        ):
            inner = varying.union(
                _bound_by(node), [t.root(node.wrt).symbol] if isinstance(node, t.Derivative) else []
            )
            return node.map(lambda child: self.plain(child, inner))
        if varying.isdisjoint(free(node)):
            return self.letter(node)
        if isinstance(self.term, t.Limit) and len(varying) == 1:
            return self._taylor(node, self.term)
        raise Unsupported("not elementary")

    def _taylor(self, node: Term, limit: t.Limit) -> Term:
        """f(a + h) = Σ f⁽ᵏ⁾(a) hᵏ/k! + R hⁿ, where R is bounded and must drop out of the limit."""
        x = t.fresh(Var("t"), limit)
        moving = [n for n in _arguments(node) if limit.index.symbol in free(n)]
        if len(moving) != 1 or t.INFINITY in t.walk(limit.target):
            raise Unsupported("not elementary")
        argument = moving[0]
        function = _with_argument(node, argument, x)
        if limit.index.symbol in free(function) or not argument.is_scalar:
            raise Unsupported("not elementary")

        from derivations.verdicts.analysis_sympy import at_target

        moved = self.plain(argument, frozenset([limit.index.symbol]))
        assert isinstance(moved, Term)
        target = self.plain(limit.target, frozenset())
        centre = at_target(moved, self.letter(limit.index), target)  # type: ignore[arg-type]
        step, binding = t.sub(moved, centre), t.Definition(x, self.restore(centre))
        terms: list[Term] = []
        for k in range(TAYLOR_ORDER):
            value = t.At(function, (binding,)) if k else t.substitute(function, {x: binding.body})
            terms.append(
                t.Div(t.mul(self.letter(value), t.Pow(step, t.num(k))), t.num(factorial(k)))
            )
            function = t.Derivative(function, x)
        remainder = self.letter(t.Neg(node))
        self.remainders.add(remainder.symbol)
        return t.add(*terms, t.mul(remainder, t.Pow(step, t.num(TAYLOR_ORDER))))


def _arguments(node: Term) -> list[Term]:
    if isinstance(node, t.At):
        return [binding.body for binding in node.bindings]
    return list(node.args) if isinstance(node, t.Call) else []


def _with_argument(node: Term, old: Term, new: Term) -> Term:
    if isinstance(node, t.At):
        bindings = (replace(b, body=new) if b.body == old else b for b in node.bindings)
        return t.At(node.body, tuple(bindings))
    return node.map(lambda arg: new if arg == old else arg)
