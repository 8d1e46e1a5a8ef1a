"""The natural readings of a relation in a scope, best first.

Wherever notation is ambiguous the reader asks `Context.choose`, and takes the likeliest answer.
Further readings answer one question otherwise, then two, until a bound is reached.
"""

from collections import deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, TypeVar

from derivations.latex.reading.context import Choices, Context, Inferred
from derivations.latex.reading.expressions import read_node
from derivations.latex.reading.facts import free_indices, read_facts
from derivations.latex.reading.mismatch import EscapedIndex, explained
from derivations.latex.reading.propositions import all_of, read_condition
from derivations.latex.reading.unstated import dependences, randomness
from derivations.latex.symbols.scope import Scope
from derivations.latex.syntax import Chain, Letter, Syntax
from derivations.terms import (
    Claim,
    Definition,
    DerivationsError,
    Iff,
    Implies,
    Product,
    Prop,
    Relation,
    ShapeError,
    Sum,
    Symbol,
    Term,
    Unsupported,
    free,
    unfold_all,
)
from derivations.terms import walk as walk_terms

FEW_READINGS, MAX_READINGS = 3, 12
_MAX_ATTEMPTS = 24
_ATTEMPTS_PER_READING = 3
_MAX_PASSES = 40

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Reading:
    """A claim, and what had to be assumed to read it.

    `guessed` are the symbols whose shape was inferred. `opaque` are the unknown functions, and the
    symbols taken to depend on the variable of a derivative. `dropped` is what bears on the claim
    but could not be read.
    """

    claim: Claim
    guessed: frozenset[str] = frozenset()
    opaque: frozenset[str] = frozenset()
    dropped: tuple[str, ...] = ()


def readings(
    chain: Chain | Sequence[Chain],
    scope: Scope,
    premises: Sequence[Chain] = (),
    *,
    connective: Literal["implies", "iff"] = "implies",
    text: str | None = None,
    most: int = MAX_READINGS,
) -> Iterator[Reading]:
    r"""The readings of a chain, or of `premises ⇒ chain`. `text` is the source, for messages.

    If there is none, it raises `ShapeError` where every reading is ill-formed, and otherwise
    `LatexError` or `Unsupported`. Asked for a few readings at `most`, it gives up
    sooner, which will do for a guess but never for an alarm.

    >>> from derivations.latex import parse
    >>> chain = parse("1/2n = n/2").statements[0].chain
    >>> len(list(readings(chain, Scope())))
    2
    """
    chains = [chain] if isinstance(chain, Chain) else list(chain)

    def statement(ctx: Context) -> Prop:
        conclusion = all_of([read_condition(ctx, each) for each in chains])
        if not premises:
            return conclusion
        premise = all_of([read_condition(ctx, each) for each in premises])
        return Implies(premise, conclusion) if connective == "implies" else Iff(premise, conclusion)

    nodes = (*premises, *chains)
    seen = set()
    limit = most * _ATTEMPTS_PER_READING if most <= FEW_READINGS else _MAX_ATTEMPTS
    for reading in attempts(lambda ctx: read_in(ctx, statement), scope, nodes, text, limit):
        if reading.claim not in seen:
            seen.add(reading.claim)
            yield reading
            if len(seen) == most:
                return


def best_term(node: Syntax, scope: Scope, text: str | None = None) -> tuple[Term, Claim]:
    """The best reading of an expression, and a claim that holds its facts and definitions."""

    def itself(ctx: Context) -> Prop:
        term = ctx.read(node)
        return Relation("=", term, term)

    claim = next(attempts(lambda ctx: read_in(ctx, itself), scope, (node,), text)).claim
    assert isinstance(claim.statement, Relation)
    return claim.statement.left, claim


def attempts(
    build: Callable[[Context], T],
    scope: Scope,
    nodes: tuple[Syntax, ...],
    text: str | None = None,
    limit: int = _MAX_ATTEMPTS,
) -> Iterator[T]:
    """What `build` makes of each way to answer the reader's questions, the likeliest first."""
    queue: deque[dict[Hashable, int]] = deque([{}])
    queued: set[frozenset[tuple[Hashable, int]]] = set()
    errors: list[DerivationsError] = []
    tried = 0
    while queue and tried < limit:
        tried += 1
        choices = Choices(queue.popleft())
        try:
            result = _settled(build, scope, choices, nodes, text)
        except DerivationsError as error:
            errors.append(error)
        else:
            yield result
        for question, options in choices.asked.items():
            for answer in range(1, options if question not in choices.answers else 0):
                answers = {**choices.answers, question: answer}
                if (key := frozenset(answers.items())) not in queued:
                    queued.add(key)
                    queue.append(answers)
    if len(errors) == tried:
        raise next((error for error in errors if not isinstance(error, ShapeError)), errors[0])


def _settled(
    build: Callable[[Context], T], scope: Scope, choices: Choices, nodes: tuple[Syntax, ...],
    text: str | None,
) -> T:  # fmt: skip
    """Read again and again, until a pass infers nothing new."""
    inferred = Inferred()
    for _ in range(_MAX_PASSES):
        ctx = Context(scope, choices, inferred, read_node, nodes)
        try:
            result = build(ctx)
        except DerivationsError as error:
            if not ctx.stale:
                raise explained(ctx, error, text) from None
        else:
            if not ctx.stale:
                _fix_sizes(ctx)
            if not ctx.stale:
                return result
    raise Unsupported("the shapes of the symbols could not be inferred")


def _fix_sizes(ctx: Context) -> None:
    """Sizes that nothing fixed: x has just the entries that are named, and 1ᵀ1 = n needs an n."""
    for size, last in ctx.entries.items():
        if last > 1 and ctx.is_free(ctx.size(size)):
            ctx.unify(size, last)
    loose = sorted(size for size in ctx.fitting if ctx.size(size) == size)
    if loose:
        declared = (s for d in ctx.scope.shapes.values() for s in d.sizes if isinstance(s, Letter))
        counts = [use.name for use in ctx.used.values() if use.name in set("nNmdpk")]
        options = list(dict.fromkeys([*counts, *(size.text for size in declared)]))
        if options and (counts or not ctx.open):
            ctx.unify(loose[0], options[ctx.choose("the size of I or 1", min(len(options), 3))])


def read_in(ctx: Context, read: Callable[[Context], Prop]) -> Reading:
    """A statement, with the facts and definitions that go with it."""
    statement = read(ctx)
    if ctx.double_signs:
        ctx.lower_sign = True
        statement = all_of([statement, read(ctx)])
    facts = read_facts(ctx, statement)
    if ctx.stale:
        return Reading(Claim(statement))
    definitions = [found for found in ctx.definitions.values() if found is not None]
    if ctx.varied or ctx.scope.dependent:
        definitions += dependences(ctx, definitions)
    facts += randomness(ctx, [statement, *facts], definitions)
    if any(Symbol(name) in free(statement) for name in ctx.integrated):
        raise Unsupported("an indefinite integral is not understood")
    _check_indices(ctx, statement, facts, definitions)
    guessed = frozenset(ctx.used[key].name for key in ctx.keys.values())
    claim = Claim(statement, tuple(facts), tuple(definitions))
    return Reading(claim, guessed, frozenset(ctx.opaque), tuple(ctx.dropped))


def _check_indices(
    ctx: Context, statement: Prop, facts: list[Prop], definitions: list[Definition]
) -> None:
    """An index has escaped if a sum binds it, and it is free on just one side of an equation."""
    if not any(index.symbol in free(statement) for index in ctx.summed):
        return
    nodes = list(walk_terms(statement))
    bound = {node.index for node in nodes if isinstance(node, Sum | Product)}
    for relation in nodes:
        if not isinstance(relation, Relation) or relation.sign != "=":
            continue
        sides = unfold_all([relation.left, relation.right], definitions)
        for side, other in (sides, sides[::-1]):
            for index in free_indices(side):
                if index not in bound or index.symbol in free(other, *facts) or not free(other):
                    continue
                summed = any(
                    isinstance(n, Sum | Product) and n.index == index for n in walk_terms(side)
                )
                if summed or not ctx.open:
                    raise EscapedIndex(f"the index {index.name} is used outside its sum")
