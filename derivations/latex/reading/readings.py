"""The natural readings of a relation in a scope, the one that the text means first.

Wherever notation is ambiguous the reader asks a `Question`, and takes the likeliest answer.
Further readings answer one question otherwise, then two, until a bound is reached.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial

from derivations import terms as t
from derivations.latex.reading import guesses
from derivations.latex.reading.complexes import in_real_parts
from derivations.latex.reading.context import Context, Question
from derivations.latex.reading.dependences import dependences, differentiated
from derivations.latex.reading.expressions import read_node
from derivations.latex.reading.facts import check_indices, read_facts
from derivations.latex.reading.linear_algebra import common_moments
from derivations.latex.reading.mismatch import explained
from derivations.latex.reading.propositions import all_of, read_condition
from derivations.latex.reading.randomness import randomness, stated_probabilities
from derivations.latex.symbols.scope import Scope
from derivations.latex.symbols.unification import Constraints, Kind, Revised, is_free
from derivations.latex.syntax import Chain, Syntax
from derivations.terms import Claim, DerivationsError, Prop, ShapeError, Unsupported

MAX_READINGS = 12
_TRIES_PER_READING = 3
_MAX_REVISIONS = 60

Read = Callable[[Context], Prop]


@dataclass(frozen=True, eq=False)
class Reading:
    """A claim, and what it took to read it.

    `assumed` completes "holds if", for each less likely meaning that it takes. The reading that
    the text means has none.
    """

    claim: Claim
    assumed: tuple[str, ...]
    context: Context = field(repr=False)
    read: Read = field(repr=False)

    @property
    def guessed(self) -> frozenset[str]:
        """The symbols whose shape was not stated."""
        return frozenset(self.context.used[key].name for key in self.context.keys.values())

    @property
    def opaque(self) -> frozenset[str]:
        """The unknown functions, and the symbols that vary in an unknown way."""
        return frozenset(self.context.opaque)

    @property
    def unknown(self) -> frozenset[str]:
        """The operators that were read as any function. No counterexample counts with one."""
        return frozenset(self.context.unknown)

    @property
    def dropped(self) -> tuple[str, ...]:
        """What bears on the claim but could not be read."""
        return tuple(self.context.dropped)

    @property
    def layout(self) -> int | None:
        """The layout of its derivatives by vectors, if it has any."""
        question = Question("", ("layout",))
        return self.context.answers.get(question, 0) if question in self.context.asked else None

    @cached_property
    def taken(self) -> tuple[str, ...]:
        """What was inferred or guessed, in words that complete "taking"."""
        return guesses.in_words(self.context, self.claim)

    def widened(self, *, has_vectors: bool = False) -> Reading | None:
        """The reading in which the letters that nothing shows to be numbers are arrays."""
        ctx = self.context
        kinds = guesses.possible_arrays(ctx, self.claim, has_vectors)
        if not kinds:
            return None
        try:
            return next(readings_of(self.read, ctx.scope, ctx.statement, kinds, most=1))
        except DerivationsError:
            return None

    @property
    def squared(self) -> str | None:
        """A matrix that the left side shows as a rectangle, and that the right needs square."""
        return guesses.squared(self.context, self.claim)

    def variant(self, chain: Chain) -> Claim:
        """Another relation, with the very symbols and definitions of this one."""
        ctx = self.context.fork((chain,))
        sizes = [size for size in ctx.constraints.variables.values() if ctx.size(size) == size]
        try:
            claim = _claim(ctx, partial(read_condition, node=chain))
        except Revised:
            raise Unsupported("the edit changes what a symbol is") from None
        if len(set(map(ctx.size, sizes))) < len(sizes):
            raise ShapeError("sizes that were independent would have to be equal")
        return claim


def readings(
    chain: Chain | Sequence[Chain],
    scope: Scope,
    premises: Sequence[Chain] = (),
    *,
    arrow: str = "implies",
    head: Syntax | None = None,
    text: str | None = None,
    most: int = MAX_READINGS,
) -> Iterator[Reading]:
    r"""The readings of a chain, or of `premises ⇒ chain`. `text` is the source, for messages.

    If there is none, it raises `ShapeError` where every reading is ill-formed, and otherwise
    `LatexError` or `Unsupported`.

    >>> from derivations.latex import parse
    >>> chain = parse("1/2n = n/2").statements[0].chain
    >>> [reading.assumed for reading in readings(chain, Scope())]
    [(), ('the slash divides by 2 alone',)]
    """
    chains = [chain] if isinstance(chain, Chain) else list(chain)

    def statement(ctx: Context) -> Prop:
        ctx.head = chains[0].sides[0] if head is None else head
        if premises:
            return read_implication(ctx, premises, arrow, chains)
        return all_of([read_condition(ctx, each) for each in chains])

    return readings_of(statement, scope, (*premises, *chains), text=text, most=most)


def read_implication(
    ctx: Context, before: Sequence[Chain], arrow: str, after: Sequence[Chain]
) -> Prop:
    first, second = (all_of([read_condition(ctx, c) for c in side]) for side in (before, after))
    if arrow == "implied":
        return t.Implies(second, first)
    return t.Iff(first, second) if arrow == "iff" else t.Implies(first, second)


def read_expression(node: Syntax, scope: Scope, text: str | None = None) -> Reading:
    """The best reading of an expression, as the claim that it equals itself."""

    def itself(ctx: Context) -> Prop:
        term = ctx.read(node)
        return t.Relation("=", term, term)

    return next(readings_of(itself, scope, (node,), text=text))


def readings_of(
    read: Read,
    scope: Scope,
    nodes: tuple[Syntax, ...],
    kinds: Mapping[str, Kind] | None = None,
    *,
    text: str | None = None,
    most: int = MAX_READINGS,
) -> Iterator[Reading]:
    """An answer that every well-formed reading needs is the meaning, and no assumption."""
    queue: deque[dict[Question, int]] = deque([{}])
    queued: set[frozenset[tuple[Question, int]]] = set()
    seen: set[Claim] = set()
    errors: list[DerivationsError] = []
    meant: dict[Question, int] | None = None
    for _ in range(min(most * _TRIES_PER_READING, 2 * MAX_READINGS)):
        if not queue or len(seen) == most:
            break
        answers, asked = queue.popleft(), dict[Question, int]()
        constraints = Constraints(dict(kinds or {}))
        start = partial(Context, scope, answers, asked, constraints, read_node, nodes)
        try:
            ctx, claim = _resolved(start, read, text)
        except DerivationsError as error:
            errors.append(error)
        else:
            meant = answers if meant is None else meant
            assumed = [q.words for q in answers if q.words and q not in meant]
            assumed += [
                f"it is not so that {q.words}" for q in meant if q.words and q not in answers
            ]
            if claim not in seen:
                seen.add(claim)
                yield Reading(claim, tuple(dict.fromkeys(assumed)), ctx, read)
        for question, options in asked.items():
            is_open = question not in answers and not (question.is_last_resort and seen)
            for answer in range(1, options if is_open else 0):
                others = {**answers, question: answer}
                if (key := frozenset(others.items())) not in queued:
                    queued.add(key)
                    queue.append(others)
    if meant is None:
        raise next((error for error in errors if not isinstance(error, ShapeError)), errors[0])


def _resolved(start: Callable[[], Context], read: Read, text: str | None) -> tuple[Context, Claim]:
    """Only a use that changes the kind of a symbol sends the reader back to the start."""
    for _ in range(_MAX_REVISIONS):
        ctx = start()
        try:
            return ctx, _claim(ctx, read)
        except Revised:
            continue
        except DerivationsError as error:
            raise explained(ctx, error, text) from None
    raise Unsupported("the shapes of the symbols could not be inferred")


def _claim(ctx: Context, read: Read) -> Claim:
    """A statement, with the facts and definitions that go with it."""
    statement = read(ctx)
    if ctx.double_signs:
        ctx.lower_sign = True
        statement = _with_both_signs(ctx.current(statement), read(ctx))
    facts = [*read_facts(ctx, statement), *stated_probabilities(ctx, statement)]
    guesses.fix_sizes(ctx)
    statement, facts = ctx.current(statement), [ctx.current(fact) for fact in facts]
    definitions = [ctx.current(found) for found in ctx.definitions.values() if found is not None]
    facts += common_moments(statement, definitions)
    if ctx.varied or ctx.scope.dependent:
        varying = dependences(ctx, definitions)
        facts += differentiated(facts, varying)
        definitions += varying
    facts += randomness(ctx, [statement, *facts], definitions)
    if any(t.Symbol(name) in t.free(statement) for name in ctx.integrated):
        raise Unsupported("an indefinite integral is not understood")
    check_indices(ctx, statement, facts, definitions)
    claim = in_real_parts(ctx, Claim(statement, tuple(facts), tuple(definitions)))
    has_free_sizes = any(map(is_free, map(ctx.size, ctx.constraints.variables.values())))
    return guesses.with_named_sizes(ctx, claim) if has_free_sizes else claim


def _with_both_signs(upper: Prop, lower: Prop) -> Prop:
    """x = ±1 offers two values, while a ± on both sides states two relations."""
    match upper, lower:
        case t.Relation("=", left, first), t.Relation("=", same, second) if left == same:
            if left.is_scalar:
                return t.Member(left, (first, second))
        case t.Implies(premise, first_end), t.Implies(same_premise, second_end):
            if premise == same_premise:
                return t.Implies(premise, _with_both_signs(first_end, second_end))
        case t.Iff(premise, first_end), t.Iff(same_premise, second_end):
            if premise == same_premise:
                return t.Iff(premise, _with_both_signs(first_end, second_end))
    return all_of([upper, lower])
