"""What a claim shows of each variable: whether it is discrete, and which values it takes."""

from collections import defaultdict
from collections.abc import Sequence, Set
from dataclasses import replace
from enum import Enum, auto
from typing import Any

from derivations import terms as t
from derivations.refuter.retelling import OWN
from derivations.terms import Node, Prop, Term, Var, to_text
from derivations.terms.chance import (
    TRAJECTORY,
    Compound,
    Independent,
    Members,
    Outcome,
    Over,
    Prob,
    Variable,
    found_in,
    outcome,
    plain_name,
    rewritten,
    variable_of,
)
from derivations.terms.tree import remembered
from derivations.verdicts.chance.spaces import Run, Space

Summation = Over | t.Integral


_LINE = t.Neg(t.INFINITY), t.INFINITY


class Concession(Enum):
    DISCRETE = auto()  # A variable that may be continuous is not.
    WHOLE = auto()  # A region, or the numbers that are written, leave no value out.
    MERGED = auto()  # x_i, x̂ and x are one variable.
    LISTED = auto()  # A sum over i runs through the values x_i of a variable.


class Survey:
    """`offers` words each concession that would change something."""

    def __init__(self, statement: Prop, facts: Sequence[Prop], conceded: Set[Concession]) -> None:
        self.conceded = conceded
        self.offers: dict[Concession, str] = {}
        self.provisos: list[str] = []
        has_means = bool(found_in(t.Expect, statement, *facts))
        self.said = [fact for fact in facts if _is_structural(fact, has_means)]
        nodes = as_scalars([statement, *(fact for fact in facts if fact not in self.said)])
        self.nodes, self.is_equation = nodes, getattr(statement, "sign", "") == "="
        self.probs = found_in(Prob, *nodes)
        self.sums: list[Summation] = [n for n in t.walk(*nodes) if isinstance(n, Summation)]
        self.letters = {o.variable.letter for prob in self.probs for o in prob.outcomes}
        self.spaces: dict[tuple[str, Any], Space] = {}
        self.binders = [n for n in t.walk(*nodes) if isinstance(n, (t.Binder, t.ForAll))]
        self.bound = {binder.index.symbol for binder in self.binders}

    def _concedes(self, concession: Concession, words: str) -> bool:
        self.offers.setdefault(concession, words)
        return concession in self.conceded

    def _letters_said(self, *qualities: str) -> set[str]:
        return {
            fact.variable.letter
            for fact in self.said
            if isinstance(fact, Members) and fact.quality in qualities
        }

    def space(self, letter: str) -> Space:
        """All the values of a variable that some probability speaks of."""
        if (letter, "") not in self.spaces:
            self.spaces[letter, ""] = self._whole_space(letter)
        return self.spaces[letter, ""]

    def _whole_space(self, letter: str) -> Space:
        sums = [node for node in self.sums if variable(node).letter == letter]
        written = [(p, o) for p in self.probs for o in p.outcomes if o.variable.letter == letter]
        values = list(dict.fromkeys(o.value for _, o in written))
        name = to_text(Var(written[0][1].variable.label)) if written else letter
        sets = [node.region for node in sums if isinstance(node, Over) and node.region]
        counts = [
            v
            for v in found_in(Var, *self.nodes)
            if plain_name(v.name.strip("|")) == letter and v.name[0] == "|"
        ]
        space = Space(
            letter, Var(f"|{sets[0]}|") if sets else counts[0] if counts else Var(f"N{OWN}{letter}")
        )
        space.shape = values[0].shape if values else t.SCALAR
        kinds = {node.kind if isinstance(node, Over) else "integral" for node in sums}
        compounds = t.walk(*found_in(Compound, *self.probs))
        is_event = any(isinstance(n, Variable) and n.letter == letter for n in compounds)
        is_mass = is_event or any(p.is_mass and o in p.left for p, o in written)
        if "integral" in kinds:
            space.is_weighted = not (self.is_equation and Concession.DISCRETE in self.conceded)
            self.offers.setdefault(Concession.DISCRETE, "")
        elif "sum" not in kinds and not is_mass:
            space.is_weighted = not self._concedes(Concession.DISCRETE, f"{name} is discrete")
        loose = {value for node in self.nodes for value in loose_values(node, letter)}
        space.is_smooth = (
            any(self._region(node) for node in sums)
            or any(variable(n).last or variable(n).letter == TRAJECTORY for n in self.sums)
            or not self._varied().isdisjoint(t.free(*values))
            or any(n.index.symbol in t.free(*loose_values(n, letter)) for n in self.binders)
            or not all(isinstance(value, (Var, t.Part, t.Num)) for value in loose)
        )
        are_numbers = all(isinstance(value, t.Num) for value in values)
        if members := self._members(letter):
            space.values, space.is_weighted = members, False
            space.is_smooth |= not loose <= set(members)
        elif values and not sums and not space.is_smooth and (are_numbers or not values[1:]):
            if are_numbers or is_event or is_mass:
                listed = " or ".join(map(to_text, values))
                closed = values[1:] and self._concedes(Concession.WHOLE, f"{name} is {listed}")
                space.values = (*values, *[Var(f"other{OWN}")] * (not closed))
        elif (
            values[1:]
            and not sums
            and not space.is_smooth
            and all(_is_numbered(o) for _, o in written)
        ):
            words = f"just one of {' and '.join(map(to_text, values))} occurs"
            if letter in self._letters_said("a partition") or self._concedes(
                Concession.LISTED, words
            ):
                space.values, space.is_weighted = tuple(values), False
        elif any(isinstance(value, t.Num) for value in values):
            space.is_smooth = True
        if not space.values and (run := self._run(letter, [o for _, o in written], name)):
            space.run, space.is_smooth, space.is_weighted = run, True, False
        return space

    def _varied(self) -> set[t.Symbol]:
        """The symbols that a derivative or an equation ties to other values."""
        found = {t.root(node.wrt).symbol for node in found_in(t.Derivative, *self.nodes)}
        found |= {node.head.symbol for node in found_in(t.Definition, *self.nodes)}
        plain = [fact for fact in self.nodes[1:] if not found_in(Prob, fact)]
        return found | t.free(*(r for r in found_in(t.Relation, *plain) if r.sign == "="))

    def _members(self, letter: str) -> tuple[Term, ...]:
        for fact in self.nodes[1:]:
            while isinstance(fact, t.ForAll):
                fact = fact.body
            match fact:
                case t.Member(term, values) if variable_of(term).letter == letter:
                    if len(set(values)) == len(values) and not t.free(*values):
                        return values
        return ()

    def _run(self, letter: str, written: list[Outcome], name: str) -> tuple[Run, Term] | None:
        """A sum that goes through the values: Σₖ P(z = k), or Σᵢ P(B | Aᵢ) P(Aᵢ)."""
        for node in found_in(t.Sum, *self.nodes):
            if t.INFINITY in t.walk(node.upper) or self.bound & t.free(node.lower, node.upper):
                continue
            run = Run(node.index, node.lower, node.upper)
            shapes = {each.index.shape for each in self.sums if variable(each).letter == letter}
            for event in (
                o for o in written if o in t.walk(node.body) and shapes <= {o.value.shape}
            ):
                value, ends = event.value, (to_text(node.lower), to_text(node.upper))
                if value == node.index:
                    words = f"{name} takes the values {ends[0]}, …, {ends[1]}"
                    if t.free(node.upper):
                        self.provisos.append(words)
                    if t.free(node.upper) or self._concedes(Concession.WHOLE, words):
                        return run, value
                elif isinstance(value, (Var, t.Part)) and node.index in value.children:
                    words = f"just one of the {to_text(value)} occurs"
                    stated = letter in self._letters_said("a partition")
                    if stated or self._concedes(Concession.LISTED, words):
                        return run, value
        return None

    def _region(self, node: Summation) -> Any:
        """What tells a part of a variable's values from the whole, which is ""."""
        is_random = variable(node).letter in self.letters
        if isinstance(node, Over):
            region: Any = "" if is_random and _is_universe(node) else node.region
            words = f"{to_text(node.index)} lies in {to_text(Var(node.region))}"
        else:
            region = "" if (node.lower, node.upper) == _LINE else (node.lower, node.upper)
            words = f"{to_text(node.index)} lies between {to_text(node.lower)} and "
            words += to_text(node.upper)
            if t.free(node.lower, node.upper):
                return region
            if is_random and self._lies_between(node.lower, node.index, node.upper):
                return ""
        return "" if region and is_random and self._concedes(Concession.WHOLE, words) else region

    def _lies_between(self, lower: Term, x: Var, upper: Term) -> bool:
        stated = {
            (fact.left, fact.right)[:: 1 if "<" in fact.sign else -1]
            for fact in self.nodes[1:]
            if isinstance(fact, t.Relation) and fact.sign[0] in "<>"
        }
        return all(
            pair in stated or t.INFINITY in t.walk(*pair) for pair in ((lower, x), (x, upper))
        )

    def space_of(self, node: Summation) -> Space:
        letter, region = variable(node).letter, self._region(node)
        if letter in self.letters and not region:
            return self.space(letter)
        is_sum = isinstance(node, Over) and node.kind == "sum"
        is_line = isinstance(node, t.Integral) or (node.kind == "integral" and region)
        key = ("" if is_line else letter) + "∫" * (not is_sum), region
        if key not in self.spaces:
            name = f"{letter}{len(self.spaces)}"
            size = Var(f"|{region}|" if is_sum and region else f"N{OWN}{name}")
            ends = region if isinstance(region, tuple) else None
            self.spaces[key] = Space(name, size, not is_sum, ends=ends)
        return self.spaces[key]


def variable(node: Summation) -> Variable:
    return node.variable if isinstance(node, Over) else variable_of(node.index)


def _stands_for(node: Node, letter: str) -> set[Term | None]:
    """The values that a sum over a variable with this letter binds."""
    if isinstance(node, Summation) and variable(node).letter == letter:
        return {node.index, getattr(node, "member", None)}
    return set()


@remembered
def loose_values(node: Node, letter: str) -> frozenset[Term]:
    """The values of a variable that no sum over that very variable binds."""
    own = {node.value} if isinstance(node, Outcome) and node.variable.letter == letter else ()
    found = frozenset(own).union(*(loose_values(child, letter) for child in node.children))
    return found - _stands_for(node, letter)


def _is_numbered(written: Outcome) -> bool:
    """The H₀ and H₁ that may be all the cases."""
    variable = written.variable
    has_number = variable.label.rstrip("}")[-1:].isdigit() or (
        variable.indices and not t.free(variable)
    )
    return bool(has_number) and isinstance(written.value, Var) and written == outcome(written.value)


def _is_structural(fact: Prop, has_means: bool) -> bool:
    is_said = isinstance(fact, t.Is) and fact.property in ("random", "independent")
    return isinstance(fact, (Independent, Members)) or (is_said and not has_means)


def _is_universe(node: Over) -> bool:
    """𝒳 and Ω hold every value, and so does the X of x ∈ X."""
    named = Variable(node.region)
    return named.letter in (node.variable.letter, r"\Omega", "r") or "mathcal" in node.region


def as_scalars(nodes: list[Prop]) -> list[Prop]:
    """A vector that only ever names an outcome is as good as a number, and is cheaper."""
    used: defaultdict[str, bool] = defaultdict(bool)
    for parent in t.walk(*nodes):
        for child in parent.children:
            if isinstance(child, Var):
                used[child.name] |= not (
                    isinstance(parent, Outcome)
                    or (isinstance(parent, Over) and child != parent.body)
                )
    for over in found_in(Over, *nodes):
        symbols = t.free(over.member or over.index) - t.free(over.variable)
        names = [over.index.name, *(symbol.name for symbol in symbols)]
        used.update(dict.fromkeys(names, any(used[name] for name in names)))

    def scalar(part: Node) -> Node:
        is_idle = isinstance(part, Var) and not used[part.name]
        return replace(part, shape=t.SCALAR) if is_idle else part  # type: ignore[type-var]

    return [rewritten(node, scalar) for node in nodes]
