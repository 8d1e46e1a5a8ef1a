"""The sums, products and limits of an expression, each with its variable and its reach."""

from collections.abc import Iterator, Set
from dataclasses import dataclass

from derivations.latex import syntax as s
from derivations.latex.parsing.lettering import as_script, base_of

_NOUNS = {r"\sum": "sum", r"\prod": "product", "lim": "limit"}
_GREEK = {r"\Sigma": "sum", r"\Pi": "product"}


@dataclass(frozen=True, eq=False)
class Binder:
    r"""`\sum_{index=low}^{high}`, a product, or `\lim_{index \to low}`.

    `index` is None unless the limit names one symbol. The operator stands between the factors
    `before` and `body`. Authors may mean it to reach over the terms after those, the `tail`.
    """

    noun: str
    operator: s.Script
    index: s.Syntax | None
    low: s.Syntax | None
    before: tuple[s.Syntax, ...]
    body: tuple[s.Syntax, ...]
    tail: tuple[s.Syntax, ...]
    outer: tuple["Binder", ...]

    @property
    def high(self) -> s.Syntax | None:
        return self.operator.sup

    @property
    def letter(self) -> str | None:
        """The index, if it is a mere letter."""
        return self.index.text if isinstance(self.index, s.Letter) else None

    @property
    def has_inner_sum(self) -> bool:
        return any(_noun(node) for factor in self.body for node in s.walk(factor))


def binders_in(node: s.Syntax, marks: Set[str]) -> list[Binder]:
    """`marks` are the node's own, which tell at once that most nodes have no binder."""
    return [] if marks.isdisjoint(_NOUNS) else list(_binders(node, (), ()))


def _binders(
    node: s.Syntax, tail: tuple[s.Syntax, ...], outer: tuple[Binder, ...]
) -> Iterator[Binder]:
    if isinstance(node, s.Product):
        for at, factor in enumerate(node.factors):
            if noun := _noun(factor):
                operator = as_script(factor)
                around = node.factors[:at], node.factors[at + 1 :], tail
                yield (binder := Binder(noun, operator, *_start(operator.sub), *around, outer))
                outer += (binder,)
            else:
                yield from _binders(factor, (), outer)
    elif isinstance(node, s.Terms):
        for at, term in enumerate(node.terms):
            yield from _binders(term, node.terms[at + 1 :], outer)
    else:
        for part in s.parts(node):
            yield from _binders(part, tail if isinstance(node, s.Signed) else (), outer)


def _noun(factor: s.Syntax) -> str | None:
    base = base_of(factor)
    if isinstance(base, (s.Mark, s.Word)):
        return _NOUNS.get(base.text)
    is_ranged = isinstance(base, s.Letter) and isinstance(as_script(factor).sub, s.Chain)
    return _GREEK.get(base.text) if is_ranged and isinstance(base, s.Letter) else None


def _start(limit: s.Syntax | None) -> tuple[s.Syntax | None, s.Syntax | None]:
    match limit:
        case s.Chain(sides=(index, low), signs=(s.Sign(kind=kind),)) if _is_symbol(index):
            if kind in ("=", "to"):
                return index, low
            return (index if kind == "in" else None), None
    return (limit if limit and _is_symbol(limit) else None), None


def _is_symbol(node: s.Syntax) -> bool:
    return isinstance(base_of(node), s.Letter)
