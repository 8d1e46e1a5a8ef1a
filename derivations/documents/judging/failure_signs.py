"""The signs that show in how a relation fails. `evidence` says what each means."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from derivations import latex
from derivations import terms as t
from derivations.documents.judging.cases import Case, Ground, Known
from derivations.documents.judging.expansions import has_same_terms
from derivations.documents.judging.near_misses import LEFT, SIGN, NearMiss
from derivations.documents.judging.roles import Role
from derivations.documents.judging.stated_laws import is_modelled, parameters
from derivations.documents.judging.trials import Trial
from derivations.documents.prose.cues import Stance
from derivations.latex import Declaration, EscapedIndex, Fact, Reading
from derivations.latex.symbols.chance import states_rule
from derivations.latex.symbols.priors import Usually
from derivations.terms.chance import Given, Over, Prob, Settled, found_in, has_any
from derivations.terms.optima import Optimum
from derivations.terms.records import cached_property
from derivations.verdicts import is_provable
from derivations.verdicts.chance.doubts import unstated_law

# These speak of whether it claims anything, which does not bear on a misfit.
_OF_ROLE = {
    "zero side",
    "restatement",
    "in passing",
    "bare symbols",
    "inequality",
    "stipulated",
    "reasoned",
}
_OPENING = Role.RESTATEMENT, Role.CONSEQUENCE
MAX_LIKELY_COST = 3.5
MAX_IDLE = 2
_OF_THE_PEN = {"sign", "factor", "number", "inverse", "exponent", "index", "limit"}
_SWAPS = {"symbol", "index", "term"}
# An edit that is proved with no more knowledge shows that these did not stand in the way.
_OF_COPIES = {"unknown function", "expectation", "probability", "optimum"}
_IGNORANCE = {*_OF_COPIES, "entries", "misread"}
_EXCUSING = {"evaluated", "summed", "new model", "after a ratio", "tied", "put in"}
_ANSWERED = {*_IGNORANCE, *_EXCUSING, "plain algebra"}
_UNTIED = {"far apart", "bare symbols", "guessed premise", "new model", "evaluated", "pinned"}
_UNPLAIN = {*_IGNORANCE, "namesakes", "dots", "undecided", "inequality", "summed", "after a ratio"}
_MAY_VANISH = t.Derivative | t.At | t.Limit | t.Integral | t.Expect | Settled
_OPAQUE = t.Call | t.Expect | Settled


class Failure:
    """A trial that fails, among all the `trials` of its case."""

    def __init__(self, case: Case, trial: Trial, trials: Sequence[Trial]) -> None:
        self.case, self.trial, self.trials = case, trial, trials
        self.claim = trial.refuted or t.Claim(t.And(()))
        self.parts = list(t.walk(self.claim.statement))
        self.symbols = t.free(self.claim.statement)
        self._integrates = any(isinstance(part, t.Integral) for part in self.parts)

    @cached_property
    def _halves(self) -> tuple[Sequence[t.Node], Sequence[t.Node]]:
        """The two sides, or the premises and the conclusion."""
        claim, way = self.claim, self.trial.way
        if way.ground in (Ground.PREMISE, Ground.EQUATIONS) and self.case.role is not Role.STEP:
            return claim.facts[-len(way.extra) :], [claim.statement]
        relation = next((p for p in self.parts if not isinstance(p, t.And)), None)
        return (relation.children[:1], relation.children[1:]) if relation else ((), ())

    @cached_property
    def sides(self) -> tuple[frozenset[t.Symbol], frozenset[t.Symbol]]:
        """The unknowns of each half. A variable with a named law stands for its parameters."""
        counters = t.integer_symbols(self.claim.statement, *self.claim.facts)
        laws = parameters(self.claim) if self._is_modelled else {}
        left, right = (
            frozenset[t.Symbol]().union(*(laws.get(symbol, {symbol}) for symbol in t.free(*half)))
            for half in self._halves
        )
        if left - counters and right - counters:
            left, right = left - counters, right - counters
        idle = self._idle(left ^ right)
        return left - idle, right - idle

    def _idle(self, lone: frozenset[t.Symbol]) -> set[t.Symbol]:
        """Those of a step's lone symbols that cancel on their own side."""
        example, statement = self.trial.result.counterexample, self.claim.statement
        is_plain = self.case.role is Role.STEP and len(lone) <= MAX_IDLE
        if not (is_plain and example and isinstance(statement, t.Relation)):
            return set()
        return {x for x in lone if example.can_weed(statement) and example.cancels(x, statement)}

    @cached_property
    def _equations(self) -> list[t.Relation]:
        return [fact for fact in found_in(t.Relation, *self.claim.facts) if fact.sign == "="]

    @cached_property
    def _is_modelled(self) -> bool:
        return has_any(t.Expect | Prob, self.claim.statement) and is_modelled(self.claim)

    @cached_property
    def is_algebra(self) -> bool:
        """Whether all that may have rules of its own is only copied: the f(x) and the E[y]."""
        left, right = ({atom for node in half for atom in _atoms(node)} for half in self._halves)
        return bool(left) and left == right

    @property
    def copied_functions(self) -> set[str]:
        """The functions that have the same arguments in both halves."""
        left, right = ({p for p in t.walk(*half) if isinstance(p, t.Call)} for half in self._halves)
        own, moved = (
            {text for call in calls for text in _spellings(call.name)}
            for calls in (left, left ^ right)
        )
        return own - moved

    @cached_property
    def lonely(self) -> set[str]:
        """The symbols that occur just once, where nothing can cancel them."""
        statement = self.claim.statement
        counts: Counter[str] = Counter()
        pending: list[tuple[t.Node, int]] = [(statement, 1)]
        while pending:
            node, weight = pending.pop()
            if isinstance(node, (t.Var, t.Call)):
                counts[node.name] += weight
            may_vanish = isinstance(node, _MAY_VANISH)
            pending += [(child, 2 if may_vanish else weight) for child in node.children]
        laws = parameters(self.claim).values()
        loose = self.symbols.difference(
            t.free(*self._equations), t.integer_symbols(statement), *laws
        )
        once = frozenset(symbol for symbol in loose if counts[symbol.name] == 1)
        return {symbol.name for symbol in once - self._idle(once)}

    @cached_property
    def is_even(self) -> bool:
        """Whether the sides have the same symbols. A derivative or a premise may lose some."""
        left, right = self.sides
        may_lose = "derivative" in self.case.signs or (
            "zero side" in self.case.signs and bool(self.trial.used)
        )
        if self._has_new_member() or (not right and self._integrates):
            return False
        if any(isinstance(part, Settled) for part in self.parts):  # p(x) and p(x | y) are one p.
            return {symbol.name for symbol in left} == {symbol.name for symbol in right}
        if self.trial.way.ground is Ground.BINDINGS and left and right:
            stated = t.free(*self._equations)  # Var(X) = σ² ties σ to X.
            left, right = left - stated, right - stated
        return left == right or (may_lose and right <= left and not self.lonely)

    def _is_other_example(self) -> bool:
        """Whether it may speak of another example than the definitions that it was tried with."""
        is_defining = not self.case.signs.isdisjoint({"restatement", "spelt out"})
        is_defining &= bool(self.trial.used)
        is_old = any(known.is_weak or known.is_earlier for known in self.trial.used)
        is_stale = self.case.role is Role.RESTATEMENT and any(k.is_weak for k in self.trial.used)
        hints = self.case.signs & {"in passing", "another case"}
        return is_stale or is_defining + is_old + len(hints) > 1

    def _is_new_model(self, *, has_miss: bool) -> bool:
        """Whether it may be a new model or condition, which differs by more than a slip."""
        case, way = self.case, self.trial.way
        if self.trial.refuted is None or case.role not in _OPENING:
            return False
        if not (self.symbols or self.trial.used):  # It is false in any model.
            return False
        left = case.chain.sides[0]
        earlier = (k.said.chain.sides[0] for k in way.extra if isinstance(k.said, Fact))
        is_again = case.role is Role.RESTATEMENT or left in earlier
        is_bound = case.chain.signs[0].kind != "=" and bool(self.trial.used) and has_miss
        is_answer = (
            "solved" in case.signs and not case.is_attached and case.chain.signs[0].kind == "="
        )
        is_drawn = case.is_inferred or Stance.OPERATES in case.stances or "operation" in case.signs
        return is_again or is_bound or not (is_drawn or is_answer)

    def _is_pinned(self) -> bool:
        """Whether it is drawn from as many equations as there are unknowns."""
        case, unknowns = self.case, t.free(self.claim.statement, *self._equations)
        is_solved = case.role is Role.CONSEQUENCE and case.chain.signs[0].kind == "="
        is_drawn = self.trial.way.extra and (case.is_inferred or "operation" in case.signs)
        is_other = Stance.CONTRASTS in case.stances or "parallel" in case.signs
        is_fixed = 0 < len(unknowns) <= len(self._equations) and not any(x.arity for x in unknowns)
        return bool(is_solved and is_drawn and is_fixed) and not is_other

    @property
    def lacks_law(self) -> bool:
        """Whether one side has a formula for a probability, which the prose may have given."""
        refuted = self.trial.refuted
        return bool(refuted and unstated_law(refuted.statement, refuted.facts)) and not states_rule(
            *self.case.chain.sides
        )

    def _is_differential_equation(self) -> bool:
        """Whether it gives the derivative of a function that has no formula, as in f′ = 2f."""
        match self.claim.statement:
            case t.Relation("=", t.Derivative() | t.At() as left, right):
                bare = t.Derivative | t.At | t.Definition | t.Var | t.Call
                is_bare = all(isinstance(part, bare) for part in t.walk(left))
                rates = (part for part in t.walk(right) if isinstance(part, t.Derivative))
                functions = {symbol for symbol in t.free(left) if symbol.is_function}
                is_related = any(functions & t.free(rate) for rate in rates)
                return is_bare and not (is_related or has_any(t.Limit, right))
        return False

    @property
    def is_close(self) -> bool:
        """Whether one edit could be enough: it brings in or takes out at most one symbol."""
        left, right = self.sides
        if self.trial.refuted is None:
            return True
        if not self.case.signs.isdisjoint({"bare symbols", "named part", "extended"}):
            return False
        if {"spelt out", "another case"} <= self.case.signs:
            return False  # Some edit makes the new example the old one.
        if not self.symbols and not any(isinstance(part, Settled) for part in self.parts):
            return False  # Some edit makes any two numbers equal.
        is_drawn = self.trial.way.ground in (Ground.PREMISE, Ground.EQUATIONS)
        if is_drawn and self.case.role is not Role.STEP:
            return len(right - left) <= 1 and len(left - right) <= 2
        return len(self.lonely) <= 1 and (len(right - left) <= 1 or left <= right)

    def signs(self) -> set[str]:
        trial, reading, used = self.trial, self.trial.reading, self.trial.used
        left, right = self.sides
        is_refuted = trial.refuted is not None
        has_chance = any(isinstance(part, Settled) for part in self.parts)
        counts = Counter(symbol.name for symbol in self.symbols)
        functions = {symbol.name for symbol in self.symbols if symbol.is_function}
        is_stated = isinstance(trial.error, EscapedIndex) or not trial.is_misshapen
        others = [other for other in self.trials if other is not trial and other.way.is_likely]
        stated = [k for k in trial.known if isinstance(k.said, Declaration) and not k.is_weak]
        is_inherited = any(known.is_earlier for known in stated)
        signs = {
            "numbers": (is_refuted and not self.symbols and not has_chance) or self._is_singular(),
            "arithmetic": is_refuted and not (self.symbols or has_chance or trial.known),
            "same symbols": is_refuted and (self.symbols or has_chance) and self.is_even,
            "same terms": is_refuted and has_same_terms(self.claim.statement),
            "far apart": not self.is_close and self.symbols,
            "declared": is_refuted and self._is_declared(),
            "misfit": trial.error is not None and is_stated,
            "guessed misfit": trial.is_misshapen,
            "stated shapes": trial.error is not None and stated,
            "shapes at hand": trial.error
            and is_stated
            and not (is_inherited or self._is_reshaped())
            and self._has_shapes(stated),
            "evaluated": self.case.role is not Role.CONSEQUENCE
            and left
            and not right
            and (used or self._integrates),
            "unknown function": is_refuted
            and reading
            and (
                functions
                or {*counts} & (reading.opaque - {*reading.dropped})
                or (used and _guesses_function(reading))
            ),
            "misread": any(name in functions for name, count in counts.items() if count > 1),
            "namesakes": len({t.to_text(t.Var(s.name)) for s in self.symbols}) < len(self.symbols),
            "entries": any(
                isinstance(p, t.Part) and isinstance(p.arg, t.Var) and p.arg.indices
                for p in self.parts
            ),
            "expectation": has_any(t.Expect, self.claim.statement) and not self._is_modelled,
            "probability": self._has_probability() and not self._is_modelled,
            "optimum": has_any(Optimum, self.claim.statement),
            "modelled": self._is_modelled,
            "lone size": is_refuted and self._has_lone_size(),
            "supposed": any(known.is_supposed for known in used),
            "loose": any(known.is_loose for known in used),
            "undecided": trial.is_open
            or (reading and reading.dropped)
            or any(not other.fails for other in others),
            "other example": is_refuted and self._is_other_example(),
            "new model": self._is_new_model(has_miss=False),
            "tied": self._has_tied_arrays(),
            "pinned": self._is_pinned(),
            "rate": self._is_differential_equation(),
            "summed": self._may_be_summed(),
            "guessed premise": trial.way.ground is Ground.EQUATIONS
            or (trial.way.ground is Ground.PREMISE and not self.case.is_drawn),
        }
        wording = self.case.signs - {"sketch"} if is_refuted else self.case.signs - _OF_ROLE
        wording -= {"stray", "defined"}
        wording -= {"spelt out"} if is_refuted and not used else set()
        found = {*wording, *(name for name, applies in signs.items() if applies)}
        if self.is_algebra and (copied := found & _OF_COPIES):
            found = found - copied | {"copied parts"}
        is_plain = (
            self.case.role is Role.STEP
            and found & {"same symbols", "numbers"}
            and not found & _UNPLAIN
        )
        # Other formulas may tie the symbols that a definition brings in.
        may_be_tied = used and self.symbols and "first mention" not in found
        return found | {"plain algebra"} if is_plain and not may_be_tied else found

    def signs_with(self, signs: set[str], miss: NearMiss) -> set[str]:
        kind = miss.fix.edit.kind
        has_counts = any(symbol.name in Usually.COUNT and symbol.arity for symbol in self.symbols)
        more = {
            "new model": kind in ("term", "function") and self._is_new_model(has_miss=True),
            "likely slip": miss.fix.edit.cost <= MAX_LIKELY_COST,
            "sign slip": kind == "sign" and not signs & {"inequality", "zero side"},
            "reversed": miss.side == SIGN,
            "stray": kind == "symbol" and "stray" in self.case.signs,
            "slip of the pen": kind in _OF_THE_PEN,
            "swap": kind in _SWAPS and (not self.is_even or has_counts or kind == "term"),
            "on the left": miss.side == LEFT and "zero side" not in self.case.signs,
            "negated": self._is_negated(),
        }
        return with_near_miss(signs) | {name for name, applies in more.items() if applies}

    def _is_reshaped(self) -> bool:
        """Whether a symbol's new formula has nothing against it but the shape of its old one."""
        fits_alone = any(other.refuted and not other.used for other in self.trials)
        return self.case.role is Role.RESTATEMENT and self.trial.error is not None and fits_alone

    def _has_tied_arrays(self) -> bool:
        """Whether a long step of matrix algebra has symbols that the text gives formulas."""
        has_arrays = any(isinstance(part, t.Transpose | t.Inverse) for part in self.parts)
        return has_arrays and {"long", "defined"} <= self.case.signs and not self.trial.used

    def _has_shapes(self, shapes: Sequence[Known]) -> bool:
        """Whether two shapes are stated, or that of a step's only symbol."""
        names = latex.names_in(self.case.chain, self.case.scope(self.trial.known))
        return len(shapes) >= (1 if self.case.role is Role.STEP and len({*names}) == 1 else 2)

    def _has_probability(self) -> bool:
        return has_any(Prob | Over | Given, self.claim.statement)

    def _is_declared(self) -> bool:
        """Whether this passage says what kind of thing each symbol is, and ties none to another."""
        said = [known.said for known in self.trial.known if not (known.is_earlier or known.is_weak)]
        names = {each.name for each in said if isinstance(each, Declaration)}
        facts = (fact for fact in self.claim.facts if getattr(fact, "sign", "") != "=")
        kinds = (fact for fact in facts if len(t.free(fact)) == 1)
        names |= {symbol.name for symbol in t.free(*kinds)}
        unknowns = {symbol.name for side in self.sides for symbol in side}
        return self.case.role in (Role.STATEMENT, Role.VALUE) and set() < unknowns <= names

    def _has_new_member(self) -> bool:
        """Whether the right side has a w₃ where the left and the facts have only w₁ and w₂."""
        match self.claim.statement:
            case t.Relation(_, left, right):
                old = _members(left, *self.claim.facts)
                new = _members(right) - old
                return not {var.name for var in new}.isdisjoint(var.name for var in old)
        return False

    def _is_singular(self) -> bool:
        """Whether it exists nowhere, and inverts a matrix of numbers."""
        claim = self.trial.result.claim
        parts = t.walk(t.unfold(claim).statement) if claim and not self.trial.refuted else ()
        return any(isinstance(part, t.Inverse) and not t.free(part) for part in parts)

    def _has_lone_size(self) -> bool:
        """Whether a sum runs to a letter on one side and to a number on the other."""
        uppers = {type(part.upper) for part in self.parts if isinstance(part, (t.Sum, t.Product))}
        return {t.Num, t.Var} <= uppers

    def _may_be_summed(self) -> bool:
        """Whether a product may be summed without a sign, as in x_i a_ij x_j."""
        members = (part for part in self.parts if isinstance(part, (t.Var, t.Part)))
        indices = t.free(*(index for member in members for index in member.children))
        indices &= t.integer_symbols(self.claim.statement)
        match next((part for part in self.parts if isinstance(part, t.Relation)), None):
            case t.Relation(_, left, right) if lone := indices & (t.free(left) ^ t.free(right)):
                products = (part.factors for part in self.parts if isinstance(part, t.Mul))
                return any(sum(i in t.free(f) for f in some) > 1 for some in products for i in lone)
        return False

    def _is_negated(self) -> bool:
        """A log-likelihood and its negative often go by one name."""
        match self.claim.statement:
            case t.Relation(_, left, right) if (
                self.case.role is Role.RESTATEMENT or "spelt out" in self.case.signs
            ):
                return is_provable(replace(self.claim, statement=t.equation(left, t.Neg(right))))
        return False


def with_near_miss(signs: set[str]) -> set[str]:
    """The signs that remain once an edit has made the relation provable."""
    is_hazy = not signs.isdisjoint({*_IGNORANCE, "copied parts"})
    return signs - _ANSWERED - {"copied parts"} | {"near miss", *["partly known"] * is_hazy}


def with_other_value(signs: set[str]) -> set[str]:
    """The signs that remain once the text is known to rule the number out."""
    return signs - _IGNORANCE - _UNTIED - {"same symbols"} | {"ruled out", "numbers", "value"}


def _atoms(node: t.Node) -> Iterator[t.Node]:
    """The largest parts whose rules may be stated in words alone."""
    is_limit = isinstance(node, (t.Derivative, t.At, t.Integral, t.Limit))
    if isinstance(node, _OPAQUE) or (is_limit and has_any(_OPAQUE, node)):
        yield node
    else:
        for child in node.children:
            yield from _atoms(child)


def _spellings(name: str) -> set[str]:
    """A name, as it is shown, and without its scripts."""
    return {name, t.to_text(t.Var(name)), t.to_text(t.Var(re.split(r"[_^]", name)[0]))}


def _members(*nodes: t.Node) -> set[t.Var]:
    found = (part for part in t.walk(*nodes) if isinstance(part, t.Var))
    return {var for var in found if var.indices and not t.free(*var.indices)}


def _guesses_function(reading: Reading) -> bool:
    """The earlier lines may mean another function by σ."""
    return any(words.endswith(" function") for words in reading.taken)
