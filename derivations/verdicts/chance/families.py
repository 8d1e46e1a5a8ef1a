"""One family of probabilities as a product of normalised tables.

A marginal is a sum of that product, and p(A | B) is a ratio of two marginals. So the rules of
probability are no rules of ours: they follow by algebra.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence, Set
from typing import NamedTuple

from derivations import terms as t
from derivations.refuter.retelling import OWN
from derivations.terms import Prop, Term, Var
from derivations.terms.chance import Compound, Event, Independent, Outcome, Prob, Variable, found_in
from derivations.terms.tree import remembered
from derivations.verdicts.chance.graphs import Separation, ancestors, factorisation
from derivations.verdicts.chance.spaces import Space, everywhere_positive

MAX_VARIABLES, MAX_ENTRIES = 8, 4_000

Values = dict["Slot", Term]
Ratio = tuple[list[Term], list[Term]]


class Slot(NamedTuple):
    """One variable of a table. Those `on_plate` have a table for each value of their index."""

    letter: str
    name: Hashable = ""
    on_plate: bool = False


class Block(NamedTuple):
    """The table of some variables, given their parents."""

    slots: tuple[Slot, ...]
    parents: tuple[Slot, ...]


class Layout:
    """Which outcomes of a family speak of one variable.

    The x and x′ of p(x) and p(x′) are two values, and those of p(x′ | x) two variables. A letter
    that is only ever a parameter is one variable. So is every letter, if they are `merged`.
    """

    def __init__(
        self, probs: Sequence[Prob], bound: Set[t.Symbol], summed: Set[str], merged: bool
    ) -> None:
        self.probs, self.merged = probs, merged
        self._slots: dict[Variable, Slot] = {}
        self.twins = {
            letter
            for prob in probs
            for letter, n in Counter(v.letter for v in variables_of(prob)).items()
            if n > 1
        }
        outcomes = [outcome for prob in probs for outcome in prob.outcomes]
        self.parameters = {o.variable.letter for o in outcomes} - self.twins - summed
        self.parameters -= {o.variable.letter for prob in probs for o in prob.left}
        self.parameters -= {o.variable.letter for o in outcomes if isinstance(o.value, t.Num)}
        self.has_plate = any(t.free(*v.indices) & bound for p in probs for v in self._members(p))
        places = [{v.indices for v in self._members(prob)} for prob in probs]
        self.is_tabular = not any(
            o.variable.last or (not o.variable.label and o in prob.left)
            for prob in probs
            for o in prob.outcomes
        ) and all(sum(not o.variable.label for o in prob.right) < 2 for prob in probs)
        if self.has_plate:
            arities = {len(indices) for some in places for indices in some}
            self.is_tabular &= len(arities) == 1 and all(len(some) < 2 for some in places)

    def slot(self, variable: Variable) -> Slot:
        if variable not in self._slots:
            self._slots[variable] = self._slot(variable)
        return self._slots[variable]

    def _slot(self, variable: Variable) -> Slot:
        letter = variable.letter
        if self._is_one(letter):
            return Slot(letter)
        name = variable.name + "'" * variable.label.count("'") * (letter in self.twins)
        if letter in self.twins and self._differ_in_font(letter):
            name = variable.label
        if self.has_plate and variable.indices:
            return Slot(letter, name, on_plate=True)
        return Slot(letter, (name, variable.indices))

    def plate(self, prob: Prob) -> tuple[Term, ...]:
        return next((v.indices for v in self._members(prob) if self.has_plate), ())

    def _members(self, prob: Prob) -> list[Variable]:
        return [v for v in variables_of(prob) if v.indices and not self._is_one(v.letter)]

    def _is_one(self, letter: str) -> bool:
        return letter in self.parameters or (self.merged and letter not in self.twins)

    def _differ_in_font(self, letter: str) -> bool:
        """Whether x and X stand in one probability."""
        keys = (
            [(v.name, v.indices, v.label.count("'")) for v in variables_of(p) if v.letter == letter]
            for p in self.probs
        )
        return any(len(set(some)) < len(some) for some in keys)


@remembered
def variables_of(prob: Prob) -> list[Variable]:
    return list(dict.fromkeys(outcome.variable for outcome in prob.outcomes))


class Family:
    """`is_exact` says that every choice of tables obeys the stated independences.

    Events whose probabilities are `stated` get a table each, so that those are its entries.
    """

    def __init__(
        self,
        name: str,
        layout: Layout,
        independences: Sequence[Independent],
        space: Callable[[str], Space],
        stated: Sequence[Prob] = (),
    ) -> None:
        self.name, self.layout, self.space = name, layout, space
        self.facts: dict[Prop, None] = {}
        self.impossible: list[Prob] = []
        self.entries = 0
        self._probabilities: dict[Prob, Term] = {}
        written = [[layout.slot(v) for v in variables_of(prob)] for prob in layout.probs]
        self.variables = {layout.slot(v): v for p in layout.probs[::-1] for v in variables_of(p)}
        slots = list(dict.fromkeys(slot for some in written for slot in some))
        separations = self._separations(independences, slots)
        left = {layout.slot(o.variable) for prob in layout.probs for o in prob.left}
        left |= set(map(layout.slot, found_in(Variable, *found_in(Compound, *layout.probs))))
        fixed = [s for s in slots if s not in left and all(s in some for some in written)]
        fixed = [s for s in fixed if not any(s in fact.left | fact.right for fact in separations)]
        # What is said of no parameter is said for each of its values, but not so of a variable.
        fixed = [s for s in fixed if s.letter[:1] == "\\" or all(s in f.given for f in separations)]
        if len(slots) - len(fixed) > MAX_VARIABLES:
            raise t.Unsupported(f"a joint law of over {MAX_VARIABLES} variables is past the limit")
        layers = [
            [slot for slot in slots if slot not in fixed and slot.on_plate == on_plate]
            for on_plate in (False, True)
        ]
        self.fixed, self.is_exact = fixed, True
        self.blocks = [
            Block(tuple(layer), (*fixed, *before))
            for layer, before in zip(layers, ([], layers[0]), strict=True)
            if layer
        ]
        self.are_coins = (
            bool(stated)
            and not fixed
            and not layout.has_plate
            and all(
                len(space(s.letter).values) == 2
                and not space(s.letter).is_smooth
                and not space(s.letter).is_weighted
                for s in slots
            )
        )
        if self.are_coins:
            given = Counter(layout.slot(o.variable) for prob in stated for o in prob.right)
            layers = [sorted(layer, key=lambda slot: -given[slot]) for layer in layers]
        if separations or self.are_coins:
            facts = [fact._replace(given=fact.given - set(fixed)) for fact in separations]
            parents, self.is_exact = factorisation(layers, facts)
            self.blocks = [
                Block((slot,), (*fixed, *(s for s in slots if s in parents[slot])))
                for slot in slots
                if slot in parents
            ]

    def _separations(self, facts: Sequence[Independent], slots: list[Slot]) -> list[Separation]:
        """A variable that only a fact names joins the `slots`."""
        found = []
        for fact in facts:
            sides = [list(map(self.layout.slot, side)) for side in (fact.left, fact.right)]
            given = list(map(self.layout.slot, fact.given))
            if any(slot in slots for side in sides for slot in side):
                slots += [slot for slot in dict.fromkeys(given) if slot not in slots]
                found.append((sides, frozenset(given)))
        return [
            Separation(left, right, given)
            for sides, given in found
            for left, right in [[frozenset(slots).intersection(side) for side in sides]]
            if left and right and left.isdisjoint(right) and given.isdisjoint(left | right)
        ]

    def probability(self, prob: Prob) -> Term:
        if prob not in self._probabilities:
            plate = self.layout.plate(prob)
            above, below = self._mass(prob.events + prob.conditions, {}, plate)
            more, less = self._mass(prob.conditions, {}, plate)
            self._probabilities[prob] = quotient([*above, *less], [*below, *more])
        return self._probabilities[prob]

    def joint(self, values: Values) -> Term:
        return quotient(*self._marginal(values, ()))

    def _mass(self, events: Sequence[Event], values: Values, plate: tuple[Term, ...]) -> Ratio:
        """By inclusion and exclusion, down to plain outcomes."""

        def mass(*more: Event) -> Term:
            return quotient(*self._mass([*more, *rest], values, plate))

        if not events:
            return self._marginal(values, plate)
        first, *rest = events
        match first:
            case Outcome(variable, value):
                slot = self.layout.slot(variable)
                if (other := values.get(slot, value)) == value:
                    return self._mass(rest, {**values, slot: value}, plate)
                if isinstance(value, t.Num) and isinstance(other, t.Num):
                    return [t.ZERO], []
                raise t.Unsupported(f"{t.to_text(variable)} has two values in one probability")
            case Compound("not", (event,)):
                return [t.sub(mass(), mass(event))], []
            case Compound("or", (event, *others)) if others:
                union = Compound("or", tuple(others))
                return [t.sub(t.add(mass(event), mass(union)), mass(event, union))], []
        return self._mass([*first.events, *rest], values, plate)

    def _marginal(self, values: Values, plate: tuple[Term, ...]) -> Ratio:
        """Tables below all the `values` add up to 1, and are left out."""
        parents: dict[Hashable, frozenset[Hashable]] = {
            slot: frozenset(block.parents) for block in self.blocks for slot in block.slots
        }
        needed = ancestors(parents, values)
        blocks = [block for block in self.blocks if needed.intersection(block.slots)]
        hidden = list(dict.fromkeys(s for b in blocks for s in b.parents if s not in values))
        tied = [b for b in blocks if any(slot in hidden for slot in b.slots + b.parents)]

        def factors(some: Iterable[Block], known: Values) -> Ratio:
            pairs = [self._conditional(block, known, plate) for block in some]
            return [above for above, _ in pairs], [below for _, below in pairs]

        above, below = factors((block for block in blocks if block not in tied), values)
        if hidden:
            above.append(self._summed(hidden, values, lambda v: quotient(*factors(tied, v)), "h"))
        return above, below

    def _conditional(self, block: Block, known: Values, plate: tuple[Term, ...]) -> list[Term]:
        """The table's sum over what is not known, and over everything."""
        if self.are_coins:
            return [self._entry(block, known, plate), t.ONE]
        return [
            self._summed(slots, known, lambda values: self._entry(block, values, plate), "s")
            for slots in ([slot for slot in block.slots if slot not in known], block.slots)
        ]

    def _summed(
        self, slots: Sequence[Slot], known: Values, body: Callable[[Values], Term], tag: str
    ) -> Term:
        if not slots:
            return body(known)
        first, space = slots[0], self.space(slots[0].letter)
        place = [slot for block in self.blocks for slot in block.slots].index(first)
        return space.total(
            Var(f"{tag}{OWN}{place}"),
            lambda value: self._summed(slots[1:], {**known, first: value}, body, tag),
            space.shape,
        )

    def _entry(self, block: Block, values: Mapping[Slot, Term], plate: tuple[Term, ...]) -> Term:
        self.entries += 1
        if self.entries > MAX_ENTRIES:
            raise t.Unsupported("the tables of these probabilities are past the limit")
        slots = block.slots + block.parents
        for prob in self.impossible if len(self.blocks) == 1 else ():
            if all(values.get(self.layout.slot(o.variable)) == o.value for o in prob.left):
                return t.ZERO
        keys = tuple(self.space(slot.letter).key(values[slot]) for slot in slots)
        keys += plate * block.slots[0].on_plate
        name = f"{self.name}{OWN}{self.blocks.index(block)}"
        if self.are_coins:
            heads = Var(name + "".join(map(t.to_text, keys[1:])))
            bounds = t.Relation("<=", t.ZERO, heads), t.Relation("<=", heads, t.ONE)
            self.facts.update(dict.fromkeys(bounds))
            return heads if keys[0] == t.ONE else t.sub(t.ONE, heads)
        if any(self.space(slot.letter).is_smooth for slot in slots):
            return t.call("exp", t.Call(name, keys))
        self.facts.update(dict.fromkeys(everywhere_positive(name, len(keys))))
        return Var(name, indices=keys)


def quotient(above: list[Term], below: list[Term]) -> Term:
    """Of positive factors, so that those on both sides cancel."""
    top, bottom = Counter(above), Counter(below)
    numerator, denominator = (t.mul(*rest.elements()) for rest in (top - bottom, bottom - top))
    return numerator if denominator == t.ONE else t.Div(numerator, denominator)
