"""A whole claim without its probabilities and integrals: only sums, symbols and functions.

With no `Concession` the translation is the most general one, so that a proof of it proves the
claim. A concession is something that the author may have meant, and did not say.
"""

import re
from collections.abc import Iterator, Sequence, Set
from dataclasses import replace
from functools import partial
from itertools import combinations
from typing import Any

from derivations import terms as t
from derivations.refuter.retelling import OWN, Row
from derivations.terms import Node, Prop, Term, Var, to_text
from derivations.terms.chance import (
    Independent,
    Members,
    Outcome,
    Over,
    Prob,
    Quality,
    Variable,
    found_in,
    plain_name,
    rewritten,
    variable_of,
)
from derivations.terms.tree import kinds_in, remembered
from derivations.verdicts.chance.families import Family, Layout, Slot, variables_of
from derivations.verdicts.chance.sequences import by_pattern
from derivations.verdicts.chance.spaces import Run, Space
from derivations.verdicts.chance.survey import (
    Concession,
    Summation,
    Survey,
    as_scalars,
    loose_values,
    variable,
)

MAX_WRITTEN = 24
_NUMBERED = re.compile(r"_\{?(\d+)\}*$")


class Translation(Survey):
    """`rows` are what a counterexample should show."""

    def __init__(self, statement: Prop, facts: Sequence[Prop], conceded: Set[Concession]) -> None:
        super().__init__(statement, facts, conceded)
        self.rows: dict[str, Row] = {}
        self.source = statement
        nodes = self.nodes
        self.families = {
            name: self._family(name) for name in dict.fromkeys(prob.family for prob in self.probs)
        }
        self.statement: Prop = self._lowered(nodes[0], ())
        shown = dict(self.rows)
        rest = [self._lowered(each, ()) for fact in nodes[1:] for each in self._instances(fact)]
        self.rows = shown
        self._show_tables()
        parts: list[Space | Family] = [*self.spaces.values(), *filter(None, self.families.values())]
        self.facts: tuple[Prop, ...] = (*rest, *(fact for part in parts for fact in part.facts))

    @property
    def is_tabular(self) -> bool:
        return all(self.families.values()) and not any(
            variable.last for variable in found_in(Variable, *self.nodes)
        )

    def alike(self, statement: Prop) -> Prop:
        """Another statement, in the tables of this one."""
        for family in filter(None, self.families.values()):
            family.entries = 0
        (plain,) = as_scalars([statement])
        lowered: Prop = self._lowered(plain, ())
        return t.unfold(t.Claim(lowered)).statement

    def _family(self, name: str) -> Family | None:
        probs = [prob for prob in self.probs if prob.family == name]
        summed = {variable(node).letter for node in self.sums}
        layout, merged = (Layout(probs, self.bound, summed, m) for m in (False, True))
        written = list(dict.fromkeys(v for prob in probs for v in variables_of(prob)))
        if len(written) > MAX_WRITTEN:
            raise t.Unsupported(f"a law of over {MAX_WRITTEN} variables is past the limit")
        apart = [(a, b) for a, b in combinations(written, 2) if layout.slot(a) != layout.slot(b)]
        alike = [
            f"{to_text(a)} and {to_text(b)}" for a, b in apart if merged.slot(a) == merged.slot(b)
        ]
        if layout.has_plate and not merged.has_plate:
            alike += [f"all the {to_text(v)}" for v in written if layout.slot(v).on_plate]
        if alike:
            differing = {
                v.letter for v in written if layout.slot(v) != merged.slot(v) and v.indices
            }
            stated = differing and differing <= self._letters_said(
                "identically distributed", "a partition"
            )
            if stated or self._concedes(Concession.MERGED, f"{alike[0]} have one distribution"):
                layout = merged
        if not layout.is_tabular:
            return None
        facts = [f for f in self.said if isinstance(f, Independent) and f.family == name]
        facts += self._among_members(written, name)
        known = [prob for prob in found_in(Prob, *self.nodes[1:]) if prob in probs]
        known *= not any(t.equation(prob, t.ZERO) in self.nodes[1:] for prob in known)
        family = Family(name, layout, facts, self.space, known)
        family.impossible = [
            prob
            for prob in probs
            if t.equation(prob, t.ZERO) in self.nodes[1:] and prob.events == prob.outcomes
            if all(self.space(o.variable.letter).values for o in prob.left)
        ]
        return family

    def _among_members(self, written: list[Variable], family: str) -> Iterator[Independent]:
        """What independence, or a Markov chain, says of the numbered members that occur."""
        places = {v: found[1] for v in written if (found := _NUMBERED.search(t.to_latex(v)))}
        numbered = sorted(places, key=lambda v: int(places[v]))
        facts = [*self.nodes, *self.said]
        apart = said_of_members(facts, "independent") if family == "p" else {}
        for letter, known in sorted((said_of_members(facts, "a Markov chain") | apart).items()):
            plain = [v for v in written if not v.indices and v not in places]
            given = [v for v in plain if v.letter[:1] == "\\" or v.letter in known]
            if not known <= {v.letter for v in given}:
                continue
            members = [v for v in numbered if v.letter == letter]
            lag = letter not in apart
            for k in range(1 + lag, len(members)):
                past, last = members[: k - lag], members[k - lag : k]
                yield Independent((members[k],), tuple(past), (*last, *given), family)

    def _instances(self, fact: Prop) -> list[Prop]:
        """A fact about p(x) holds at the claim's own x, and at every point that is summed over."""
        general = fact
        for letter in sorted(self.letters):
            value, *others = loose_values(fact, letter) or [None]
            # The a of P(X = a), a θ̂ and an x′ are particular values.
            if others or not isinstance(value, Var) or plain_name(value.name) != letter:
                continue
            space, index = self.space(letter), Var(f"a{OWN}{letter}")
            if not (space.values or space.run or value.indices or "'" in value.name):
                point = space.point(index, value.shape)
                general = t.ForAll(index, t.substitute(general, {value: point}))
        return list(dict.fromkeys([general, fact]))

    def _lowered(self, node: Any, runs: tuple[Run, ...]) -> Any:
        if kinds_in(node).isdisjoint((Over, t.Integral, Prob)):
            return node
        match node:
            case Over() | t.Integral():
                return self._sum(node, runs)
            case t.Sum() | t.Product():
                runs = (*runs, Run(node.index, node.lower, node.upper))
            case Prob():
                prob = node.map(partial(self._lowered, runs=runs))
                family = self.families[node.family]
                term = family.probability(prob) if family else by_pattern(prob)
                self._show(to_text(_as_written(node)), term, runs)
                return term
        return node.map(partial(self._lowered, runs=runs))

    def _sum(self, node: Summation, runs: tuple[Run, ...]) -> Term:
        space, index = self.space_of(node), Var(f"k{OWN}{len(runs)}")
        if space.ends and any(isinstance(n, (Prob, Summation)) for n in t.walk(*space.ends)):
            raise t.Unsupported("a limit of an integral is itself an integral")
        runs = (*runs, space.span(index))

        def summand(value: Term) -> Term:
            if value.shape != node.index.shape:
                raise t.Unsupported(f"the values of {to_text(node.index)} are not numbers")
            term: Term = self._lowered(bound_to(node, value), runs)
            if value in t.walk(term) and not space.values:
                self._show(f"values of {to_text(node.index)}", value, runs)
            return term

        if space.is_weighted and not space.values:
            self._show(f"d{to_text(node.index)}", space.weight(index), runs)
        return space.total(index, summand, node.index.shape)

    def _show(self, name: str, term: Term, runs: Sequence[Run]) -> None:
        self.rows.setdefault(
            name, Row(term, tuple(r for r in runs if r.index.symbol in t.free(term)))
        )

    def _show_tables(self) -> None:
        """Each joint law of two or three variables whose values are only numbered."""
        tables = {}
        for family in filter(None, self.families.values()):
            slots = [slot for block in family.blocks for slot in block.slots]
            spaces = [self.space(slot.letter) for slot in slots]
            if (
                family.fixed
                or family.are_coins
                or len(slots) not in (2, 3)
                or family.layout.has_plate
            ):
                continue
            if any(space.is_smooth for space in spaces) or set(slots) - family.variables.keys():
                continue
            runs = [
                Run(
                    Var(f"k{OWN}{k}"),
                    t.ONE,
                    t.num(len(space.values)) if space.values else space.size,
                )
                for k, space in enumerate(spaces)
            ]
            values: dict[Slot, Term] = {
                slot: Var(space.name + OWN, indices=(run.index,))
                for slot, space, run in zip(slots, spaces, runs, strict=True)
            }
            names = ", ".join(to_text(family.variables[slot]) for slot in slots)
            name = f"the table of {to_text(Var(family.name))}({names})"
            tables[name] = Row(family.joint(values), tuple(runs))
        self.rows = tables | self.rows


def said_of_members(facts: Sequence[Prop], quality: Quality) -> dict[str, set[str]]:
    """The letters whose members have a quality, each with the letters that they have it given."""
    plainly = (fact.term for fact in found_in(t.Is, *facts) if fact.property == quality)
    said = (fact for fact in found_in(Members, *facts) if fact.quality == quality)
    found: dict[str, set[str]] = {variable_of(term).letter: set() for term in plainly}
    return found | {fact.variable.letter: {v.letter for v in fact.given} for fact in said}


def bound_to(node: Summation, value: Term) -> Term:
    return (
        node.at(value) if isinstance(node, Over) else t.substitute(node.body, {node.index: value})
    )


@remembered
def _as_written(prob: Prob) -> Prob:
    def named(part: Node) -> Node:
        if isinstance(part, Outcome) and any(OWN in s.name for s in t.free(part.value)):
            return replace(part, value=Var(part.variable.label, indices=part.variable.indices))
        return part

    return rewritten(prob, named)
