"""The natural readings of a relation in a scope, the one that the text means first.

Wherever notation is ambiguous the reader asks a `Question`, and takes the likeliest answer.
Further readings answer one question otherwise, then two, until a bound is reached.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

from derivations import terms as t
from derivations.latex.reading import guesses
from derivations.latex.reading.complexes import in_real_parts
from derivations.latex.reading.context import Context, Question
from derivations.latex.reading.dependences import with_dependences
from derivations.latex.reading.expressions import read_node
from derivations.latex.reading.facts import check_indices, read_facts
from derivations.latex.reading.linear_algebra import common_moments
from derivations.latex.reading.mismatch import DoubtfulShape, explained
from derivations.latex.reading.parameters import with_parameters
from derivations.latex.reading.propositions import all_of, read_condition
from derivations.latex.reading.randomness import randomness, stated_probabilities
from derivations.latex.symbols.scope import Scope
from derivations.latex.symbols.unification import Constraints, Kind, Revised, is_free, with_sizes
from derivations.latex.syntax import Chain, Syntax
from derivations.terms import Claim, DerivationsError, Prop, ShapeError, Unsupported
from derivations.terms.records import cached_property

MAX_READINGS, MAX_TRIES = 12, 24
_MAX_REVISIONS = 60

Read = Callable[[Context], Prop]


@dataclass(frozen=True, eq=False)
class Reading:
    """A claim, and what it took to read it.

    `assumed` completes "holds if", for each less likely meaning that it takes, and for what the
    relation neglects. An exact relation has none in the reading that the text means.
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
    def is_inexact(self) -> bool:
        """Whether it says less than the relation, as a truncated series does."""
        return bool(self.context.neglected)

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
            return next(readings_of(self.read, ctx.scope, ctx.statement, kinds))
        except DerivationsError:
            return None

    @property
    def narrowed(self) -> str | None:
        """A shape that it needs and the notation speaks against, in words: "X is square"."""
        return guesses.narrowed(self.context, self.claim)

    def variants(self, chain: Chain) -> Callable[[Chain], Prop]:
        """A reader of edits of a chain, with the very symbols of this reading.

        The nodes that an edit leaves alone are not read again.
        """
        base = self.context.fork((chain,))
        base.known = {}
        sizes = [size for size in base.constraints.variables.values() if base.size(size) == size]

        def read(ctx: Context, edited: Chain) -> Prop:
            try:
                statement = ctx.current(read_condition(ctx, edited))
            except Revised:
                raise Unsupported("the edit changes what a symbol is") from None
            if len(set(map(ctx.size, sizes))) < len(sizes):
                raise ShapeError("sizes that were independent would have to be equal")
            return with_sizes(statement, ctx.named) if ctx.named else statement

        read(base, chain)
        return lambda edited: read(base.fork((edited,)), edited)


def readings(
    chain: Chain,
    scope: Scope,
    *,
    head: Syntax | None = None,
    only_meant: bool = False,
    tries: int = MAX_TRIES,
) -> Iterator[Reading]:
    r"""The readings of a chain. `head` is the first side of the chain that it continues.

    If there is none, it raises `ShapeError` where every reading is ill-formed, and otherwise
    `LatexError` or `Unsupported`. Fewer `tries` will do for a guess, but never for an alarm.

    >>> from derivations.latex import parse
    >>> chain = parse("1/2n = n/2").statements[0].chain
    >>> [reading.assumed for reading in readings(chain, Scope())]
    [(), ('the slash divides by 2 alone',)]
    """

    def statement(ctx: Context) -> Prop:
        ctx.head = chain.sides[0] if head is None else head
        return read_condition(ctx, chain)

    return readings_of(statement, scope, (chain,), only_meant=only_meant, tries=tries)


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
    only_meant: bool = False,
    tries: int = MAX_TRIES,
) -> Iterator[Reading]:
    """An answer that every well-formed reading needs is the meaning, and no assumption."""
    queue: deque[dict[Question, int]] = deque([{}])
    queued: set[frozenset[tuple[Question, int]]] = set()
    seen: set[Claim] = set()
    errors: list[DerivationsError] = []
    meant: dict[Question, int] | None = None
    is_understood = True
    for _ in range(tries):
        if only_meant and meant is not None:
            queue = deque(each for each in queue if not _assumed(each, meant))
        if not queue or len(seen) == MAX_READINGS:
            break
        answers, asked = queue.popleft(), dict[Question, int]()
        constraints = Constraints(dict(kinds or {}))
        start = partial(Context, scope, answers, asked, constraints, read_node, nodes)
        try:
            ctx, claim = _resolved(start, read, text)
        except DerivationsError as error:
            errors.append(error.detached())
            if meant is None and not isinstance(error, (ShapeError, DoubtfulShape)):
                meant, is_understood = answers, False
        else:
            meant = answers if meant is None else meant
            ctx.unknown.update([] if is_understood else ["its likeliest reading"])
            if claim not in seen:
                seen.add(claim)
                yield Reading(claim, (*_assumed(answers, meant), *ctx.neglected), ctx, read)
        for question, options in asked.items():
            is_open = question not in answers and not (question.is_last_resort and seen)
            for answer in range(1, options if is_open else 0):
                others = {**answers, question: answer}
                if (key := frozenset(others.items())) not in queued:
                    queued.add(key)
                    queue.append(others)
    if not seen:
        raise next((error for error in errors if not isinstance(error, ShapeError)), errors[0])


def _assumed(answers: Mapping[Question, int], meant: Mapping[Question, int]) -> tuple[str, ...]:
    taken = (q.words for q in answers if q not in meant)
    refused = (f"it is not so that {q.words}" for q in meant if q.words and q not in answers)
    return tuple(dict.fromkeys(filter(None, (*taken, *refused))))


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
        statement, facts, definitions = with_dependences(ctx, statement, facts, definitions)
    statement, facts, definitions = with_parameters(ctx, statement, facts, definitions)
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
