"""Whether a relation that fails was a claim. Most `=` signs define, demand or assume instead.

A counterexample alone is no alarm. It takes one of these as well:

- the relation is arithmetic, an inner link of a chain, or the value of a derivative or an
  integral, and nothing in it may stand for something that we were not told;
- it is a near miss: one small edit makes it provable.
"""

from __future__ import annotations

from dataclasses import replace
from itertools import islice

from derivations import terms as t
from derivations.documents import forms
from derivations.documents.context import Attempt, Context
from derivations.documents.cues import Tone
from derivations.documents.links import Link
from derivations.documents.near_misses import is_close
from derivations.documents.trial import WORK, Outcome
from derivations.latex import EscapedIndex
from derivations.latex import syntax as s
from derivations.verdicts import Verdict, decide, is_provable, usual_assumption
from derivations.verdicts.assumptions import KINDS

USUAL = ("symmetric", "positive", "nonzero", "definite", "normalised", "uncorrelated")


def may_hold(context: Context, outcomes: list[Outcome]) -> bool:
    """Whether the samples agree. Equations that were only guessed at can make anything agree."""
    return any(
        outcome.verdict is Verdict.TESTED
        and not (outcome.attempt.equations and context.link.calculates)
        for outcome in outcomes
    )


def excuse(context: Context, suspect: Outcome, outcomes: list[Outcome]) -> str | None:
    """A usual assumption that the text leaves unsaid, and under which the relation is proved."""
    if not context.names:
        return None
    fullest = [
        o for o in outcomes if o.attempt == Attempt(context.definitions.all) and o is not suspect
    ]
    claims = (outcome.result.claim for outcome in (suspect, *fullest))
    found = (usual_assumption(claim, _usual(claim)) for claim in claims if claim)
    return next((assumption.text for assumption in found if assumption), None)


def _usual(claim: t.Claim) -> tuple[str, ...]:
    """Nobody inverts XᵀX and takes it for the identity."""
    parts = t.walk(claim.statement, *claim.definitions)
    inverts = any(isinstance(p, t.Inverse | t.Pow) and not p.is_scalar for p in parts)
    return USUAL if inverts else (*USUAL, "orthonormal")


def is_robust(context: Context, outcomes: list[Outcome]) -> bool:
    """Whether it still fails with every number positive and every square matrix definite."""
    attempts = (outcomes[0].attempt, Attempt(context.definitions.all))
    for claim in (o.unfolded for o in outcomes if o.attempt in attempts and o.unfolded):
        guesses = (list(KINDS[kind](claim))[-1:] for kind in ("positive", "definite"))
        facts = tuple(fact for guess in guesses for _, some in guess for fact in some)
        tame = replace(claim, facts=claim.facts + facts)
        if facts and not decide(tame, work=WORK).verdict.is_alarm:
            return False
    return True


def is_ill_formed(context: Context, outcomes: list[Outcome]) -> bool:
    """Whether no attempt makes the shapes fit, and not for the sake of some old definition."""
    first = outcomes[0]
    if first.verdict is not Verdict.ILL_FORMED:
        return False
    # A misfit is more likely ours than the author's where no shape is stated, or only sketched.
    is_stated = (
        context.scope(first.attempt).shapes or first.attempt.definitions or not context.names
    )
    chain = context.link.chain
    is_sure = is_stated or forms.has_matrix(chain) or isinstance(first.error, EscapedIndex)
    if not is_sure or forms.is_sketchy(chain) or context.supposes_value(first.attempt):
        return False
    if len(context.names) == 1 and not context.link.is_inner and not first.attempt.notes:
        return False  # A = Aᵀ makes A square, whatever it was before.
    is_recent = not context.is_dated(first.attempt)
    if not is_recent and outcomes[-1].attempt.notes:
        return False
    return all(o.verdict is Verdict.ILL_FORMED or (o.is_misshapen and is_recent) for o in outcomes)


def plain_claim(context: Context, outcomes: list[Outcome]) -> Outcome | None:
    """A failure that is an alarm as it stands."""
    undecided = (o for o in outcomes if not o.fails and (o.reading or o.attempt.equations))
    if any(o.attempt.equations or o.attempt == Attempt(context.definitions.all) for o in undecided):
        return None
    # Definitions that only a later attempt puts in can even out any two sides.
    likely = (
        o for o in outcomes if o is outcomes[0] or o.attempt.formulas or not context.link.is_inner
    )
    understood = (outcome for outcome in likely if _is_understood(context, outcome))
    return next((outcome for outcome in understood if _is_claim(context, outcome)), None)


def _is_claim(context: Context, outcome: Outcome) -> bool:
    link, attempt = context.link, outcome.attempt
    left, right = outcome.symbols
    if not left | right:
        return _is_arithmetic(context, outcome)
    if not link.is_equation or link.sign.defines or _only_states(link):
        return False
    if attempt.equations:
        is_demand = link.has_zero_side and link.differentiates
        is_system = forms.has_matrix(link.chain)
        return not (link.is_inner or is_demand or is_system) and _is_next_step(context, attempt)
    if link.has_zero_side or forms.has_dots(link.chain) or context.restates(attempt):
        return False
    written = context.unknowns(attempt)
    if forms.asks_for_value(link.left.node) and right and right <= left:
        return True
    return link.is_inner and left == right and written[0] == written[1]


def _is_next_step(context: Context, attempt: Attempt) -> bool:
    """Whether an equation is drawn from the one just before it, over the very same symbols."""
    link, before = context.link, attempt.equations[0]
    is_attached = link.line.statement.connective or before.line.formula is link.line.formula
    is_drawn = is_attached and context.premises.is_drawn_from(before)
    if not is_drawn or forms.has_dots(before.line.chain):
        return False
    told = context.unknowns_in(attempt, before.chain)
    return len(told) > 2 and told == context.unknowns_in(attempt, link.chain)


def _is_understood(context: Context, outcome: Outcome) -> bool:
    """Whether the counterexample owes nothing to our ignorance."""
    link, attempt, reading = context.link, outcome.attempt, outcome.reading
    if reading is None or outcome.unfolded is None:
        return False
    kinds = {type(node) for node in t.walk(outcome.unfolded.statement)}
    doubts = [
        # Something that the text says was left out.
        reading.opaque or reading.unknown or reading.dropped,
        attempt.shallow or not attempt.conditions,
        link.sign.references and set(context.memory.cited(link)).isdisjoint(attempt.notes),
        # Something was put in that it may not mean.
        context.is_loose(attempt) or context.is_dated(attempt) or outcome.takes_entries,
        # It may take for granted how two symbols are related.
        outcome.namesakes or forms.has_mirrors(link.chain),
        # An expectation may rest on independence, and det(aA) = aⁿ det A on an unstated size.
        t.Expect in kinds or (t.Det in kinds and reading.guessed),
    ]
    return not any(doubts)


def _is_arithmetic(context: Context, outcome: Outcome) -> bool:
    """Whether a relation between numbers is a calculation, and not a new value for a name."""
    link = context.link
    if not context.names:
        return True
    if _only_states(link) or (context.definitions.all and not outcome.attempt.notes):
        return False
    is_worked_out = link.sign.kind in ("=", "approx") and not link.line.tone.is_stipulated
    return link.is_inner or (is_worked_out and not context.naming)


def _only_states(link: Link) -> bool:
    """Whether it reads p_2 = 1 or x_1 = x_2 = ⋯, which no calculation leads to."""
    return link.is_enumerated or all(map(forms.is_atom, link.chain.sides))


def suspects(context: Context, outcomes: list[Outcome]) -> list[Outcome]:
    """The failures in which a near miss would show a slip: one for each way to draw on the text."""
    ways: dict[tuple[bool, bool], Outcome] = {}
    for outcome in outcomes:
        if outcome.fails and _may_claim(context, outcome.attempt) and is_close(context, outcome):
            ways.setdefault(
                (bool(outcome.attempt.equations), bool(outcome.attempt.formulas)), outcome
            )
    return [ways[way] for way in sorted(ways, reverse=not context.link.is_inner)][:2]


def _may_claim(context: Context, attempt: Attempt) -> bool:
    """Whether the relation may be meant to follow from what the attempt draws on."""
    link, tone = context.link, context.link.line.tone
    is_display, is_solving = link.line.formula.display, bool(attempt.equations)
    is_calculation = link.is_inner or forms.asks_for_value(link.left.node)
    is_solved = any(map(context.definitions.is_solution, attempt.definitions))
    is_drawn = link.next or tone is Tone.CONCLUDES or is_solved or is_solving
    # The first row that applies gives the answer.
    rows = [
        (not link.is_equation or link.sign.defines, False),
        (attempt.shallow or context.is_loose(attempt), False),
        (_only_states(link) and not (is_solving and is_display), False),
        # In running text, a relation that is no identity is mostly about one case.
        (attempt.notes and not (is_calculation or is_display), False),
        # A closing "= 0" is a demand.
        (link.has_zero_side and link.differentiates, False),
        (link.has_zero_side and not is_solving, attempt.notes and not link.is_inner),
        (is_calculation, True),
        (tone.is_stipulated and not link.next and (context.naming or is_solving), False),
        # A second formula for a name is mostly that of another example.
        (context.naming, is_drawn and attempt.notes and context.right),
        (True, attempt.notes or (context.left and context.right)),
    ]
    return bool(next(answer for applies, answer in rows if applies))


def is_bridged(context: Context, first: Link) -> bool:
    """Whether the sides before and after the one that two links share are provably equal."""
    second = context.link
    if not (first.is_equation and second.is_equation):
        return False
    chain = s.relate(first.left.node, first.sign, second.right.node)
    bridge = context.about(chain)
    for attempt in islice(bridge.attempts(), 3):
        try:
            if any(is_provable(reading.claim) for reading in islice(bridge.readings(attempt), 3)):
                return True
        except t.DerivationsError:
            continue
    return False
