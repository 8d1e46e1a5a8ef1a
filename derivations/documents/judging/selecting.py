"""Which definitions of a claim a trial puts in: as few as will do."""

from collections.abc import Sequence, Set
from dataclasses import replace

from derivations import terms as t
from derivations.documents.judging.cases import Ground, Way
from derivations.terms.defined import has_defined


def with_definitions(claim: t.Claim, chosen: Sequence[t.Definition]) -> t.Claim:
    return replace(claim, definitions=tuple(d for d in claim.definitions if d in chosen))


def selected(claim: t.Claim, way: Way, values: Set[str], *, everything: bool = False) -> t.Claim:
    """A value, such as n = 1, is put in only where the other side lacks the name."""
    if not claim.definitions:
        return claim
    return with_definitions(
        claim, for_lone_names(claim, way, values, varying(claim), everything=everything)
    )


def for_lone_names(
    claim: t.Claim, way: Way, values: Set[str], chosen: list[t.Definition], *, everything: bool
) -> list[t.Definition]:
    """That goes first which brings up most of the other lone names, and so spares their turn."""
    chosen, statement = list(chosen), claim.statement
    if way.ground in (Ground.PREMISE, Ground.EQUATIONS) and claim.facts:
        trees: list[Sequence[t.Node]] = [[statement], claim.facts]
    else:
        first, *others = next(p for p in t.walk(statement) if not isinstance(p, t.And)).children
        trees = [[first], others]
    while True:
        left, right = (
            {symbol.name for symbol in t.free(*some, *t.used_definitions(some, chosen))}
            for some in trees
        )
        lone = left ^ right
        wanted = lone | (left - values if everything else set())
        options = [d for d in claim.definitions if d.head.name in wanted and d not in chosen]
        if not options:
            return chosen
        best = max(options, key=lambda d: len({symbol.name for symbol in t.free(d)} & lone))
        chosen += [d for d in options if d.head.name == best.head.name]


def varying(claim: t.Claim) -> list[t.Definition]:
    """The definitions that no proof may leave out, as a derivative or a sum sees through them."""
    trees = (claim.statement, *claim.facts, *claim.definitions)
    moving = _moving(claim.statement, trees)
    if moving is None:
        return list(claim.definitions)
    reached = (
        (d, t.free(d, *t.used_definitions([d], claim.definitions)))
        for d in claim.definitions
        if moving
    )
    return [d for d, symbols in reached if not moving.isdisjoint(symbol.name for symbol in symbols)]


def _moving(statement: t.Prop, trees: Sequence[t.Node]) -> set[str] | None:
    """The names that are summed over or varied. Under an expectation, any may be."""
    names: set[str] = set()
    for node in t.walk(statement, *trees):
        if isinstance(node, t.Derivative):
            names.add(t.root(node.wrt).name)
        elif isinstance(node, t.Binder):
            names.add(node.index.name)
        elif isinstance(node, t.At):
            names.update(binding.head.name for binding in node.bindings)
        elif isinstance(node, t.Expect):
            return None
    return None if has_defined(statement) else names
