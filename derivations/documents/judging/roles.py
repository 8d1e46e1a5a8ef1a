"""Stage 2: what the text does with a relation, from its syntax, the prose and the symbol table."""

from enum import Enum

from derivations import latex
from derivations.documents import forms
from derivations.documents.judging.premises import Premises
from derivations.documents.links import Link
from derivations.documents.prose.cues import Stance, Tone
from derivations.latex import Dependence
from derivations.latex import syntax as s
from derivations.latex.symbols.chance import states_rule


class Role(Enum):
    """The first five claim something. The next three are attempted too, but cannot be wrong."""

    STEP = "a step of a calculation"
    VALUE = "the value of an expression"
    CONSEQUENCE = "a consequence of what precedes it"
    RESTATEMENT = "another formula for a name"
    STATEMENT = "an equation that may be meant as an identity"

    DEMAND = "an assumption, or an equation to solve"
    QUOTATION = "it is not asserted"
    APPROXIMATION = "it is not meant exactly"

    DEFINITION = "a definition"
    ASSUMPTION = "an assumption"
    DECLARATION = "a declaration"
    DISTRIBUTION = "a distribution"
    UPDATE = "an update rule"
    MAP = "a limit or a map"

    @property
    def claims(self) -> bool:
        return self in _CLAIMS

    @property
    def is_attempted(self) -> bool:
        return self.claims or self in (Role.DEMAND, Role.QUOTATION, Role.APPROXIMATION)


_CLAIMS = {Role.STEP, Role.VALUE, Role.CONSEQUENCE, Role.RESTATEMENT, Role.STATEMENT}
_BY_SIGN = {
    "gets": Role.UPDATE,
    **dict.fromkeys(("in", "notin", "subset"), Role.DECLARATION),
    "sim": Role.DISTRIBUTION,
    "perp": Role.ASSUMPTION,
    "to": Role.MAP,
}
# The stances under which a relation that fails is no mistake.
EXCUSES = {
    Stance.DOUBTS: Role.QUOTATION,
    Stance.LOOSENS: Role.APPROXIMATION,
    Stance.RECKONS: Role.APPROXIMATION,
}


def role_by_sign(link: Link) -> Role | None:
    is_choice = link.sign.note == "or"
    return None if is_choice else _BY_SIGN.get(link.sign.kind)


def role_of(premises: Premises) -> Role:
    link, role = premises.link, _plain_role(premises)
    if not role.claims:
        return role
    for stance, excused in EXCUSES.items():
        if stance in link.line.stances:
            return excused
    return Role.APPROXIMATION if _is_converted(link) else role


def _plain_role(premises: Premises) -> Role:
    link, line, symbols = premises.link, premises.link.line, premises.symbols
    left, names = link.left.node, premises.names
    is_range = (
        link.previous is not None
        and not (link.is_equation or link.previous.is_equation)
        and forms.is_symbols(left)
        and not premises.definitions.right
    )
    if (
        link.is_bound
        or is_range
        or (line.tone.is_stipulated and names and not (link.is_equation or link.previous))
    ):
        return Role.ASSUMPTION
    if any(isinstance(said, Dependence) for said in latex.classify(link.chain, symbols.scope)):
        return Role.ASSUMPTION
    if (
        link.is_equation
        and not link.previous
        and not link.sign.defines
        and states_rule(left, link.right.node)
    ):
        return Role.CONSEQUENCE if premises.drawn and line.infers else Role.VALUE
    if _is_update(premises):
        return Role.UPDATE
    if _is_new(premises):
        return Role.DEFINITION if link.is_equation else Role.ASSUMPTION
    if _is_demand(link, premises):
        return Role.DEMAND
    if link.is_inner:
        return Role.STEP
    is_slope = link.differentiates or any(name.endswith("'") for name in premises.definitions.left)
    if is_slope and _is_known(premises) and not line.statement.connective:
        return Role.VALUE
    if premises.drawn:
        return Role.CONSEQUENCE
    if premises.naming:
        is_defined = any(note.naming.name == premises.naming.name for note in premises.chosen)
        if is_defined and link.next is None and (line.tone.is_stipulated or link.sign.defines):
            return Role.DEFINITION
        return Role.RESTATEMENT if is_defined else Role.CONSEQUENCE
    if (
        not names
        or forms.asks_for_value(left)
        or (_is_known(premises) and not premises.definitions.right)
    ):
        return Role.VALUE
    return Role.STATEMENT


def _is_update(premises: Premises) -> bool:
    """Whether it reads k = k + 1."""
    link = premises.link
    if link.previous or not link.is_equation or not forms.is_atom(link.left.node):
        return False
    first = link.right.node.terms[0] if isinstance(link.right.node, s.Terms) else None
    return first == link.left.node and not premises.drawn


def _is_new(premises: Premises) -> bool:
    """Whether it says something of a name of which nothing is known that could prove it."""
    link, naming = premises.link, premises.naming
    name = premises.symbols.name_of(link.left.node)
    if (
        name is None
        or (link.is_equation and not naming)
        or (link.is_inner and not link.is_equation)
    ):
        return False
    if name.endswith("'") and premises.definitions.candidates(name.rstrip("'")):
        return False
    if naming and naming.parameters and link.is_inner and link.line.tone is Tone.DEFINES:
        return True
    notes = [note for note in premises.definitions.candidates(name) if naming or not note.is_value]
    is_defined = any(not naming or naming.key.startswith(note.naming.key) for note in notes)
    is_drawn = (premises.equations or premises.formulas) and not link.line.tone.is_stipulated
    return not (is_defined or is_drawn)


def _is_demand(link: Link, premises: Premises) -> bool:
    """Whether the text asks for it to hold, rather than says that it does."""
    line, is_first = link.line, link.previous is None and not link.line.statement.connective
    if (
        link.sign.defines
        or link.is_enumerated
        or line.is_alternative
        or (
            line.is_premise and is_first and not link.next and premises.names and not premises.drawn
        )
    ):
        return True
    if link.has_zero_side and (
        link.differentiates or (link.is_inner and not link.line.infers and _asks(link))
    ):
        return True
    if link.is_equation and not link.previous and all(map(forms.is_integer, link.chain.sides)):
        return True  # 0 = 1 ends a proof by contradiction.
    if Stance.DEMANDS in line.stances and link.differentiates and link.next is None:
        return True
    if not (is_first and premises.names):
        return False
    definitions, counters = premises.definitions, premises.symbols.counters
    may_hold = definitions.left - counters == definitions.right - counters or _is_known(premises)
    is_laid_down = line.is_laid_down and not (link.next or premises.naming)
    is_local = line.tone is not Tone.DEFINES and not line.formula.display
    return (Stance.ASKS in line.stances and not _is_worked_out(premises)) or (
        is_laid_down and (is_local or not may_hold)
    )


def _is_worked_out(premises: Premises) -> bool:
    """Whether a question is answered on the spot: "Solve it: x = 6/3 = 2"."""
    return premises.link.next is not None or bool(
        premises.naming and premises.drawn and not premises.naming.parameters
    )


def _asks(link: Link) -> bool:
    return link.line.tone.is_stipulated or not link.line.stances.isdisjoint(
        {Stance.ASKS, Stance.DEMANDS}
    )


def _is_known(premises: Premises) -> bool:
    """Whether the left side is made of what has a definition or a value: f(4), det A, y′."""
    defined = {note.naming.name for note in premises.chosen}
    left = {name.rstrip("'") for name in premises.definitions.left - premises.symbols.counters}
    is_primed = any(name.endswith("'") for name in premises.definitions.left)
    if is_primed or premises.link.differentiates:
        return any(map(premises.definitions.candidates, left))
    return bool(left) and left <= defined


def _is_converted(link: Link) -> bool:
    """Whether its right side is in other units than its left: 64 × 1024 = 64 KiB."""
    is_last = link.next is None or link.next.line is not link.line
    span = link.sign.span
    is_percentage = s.Mark(span, r"\%") in s.walk(link.right.node) and s.Number(
        span, "100"
    ) in s.walk(link.left.node)
    return (
        (link.line.has_unit and is_last)
        or (link.line.is_fragment and not link.previous)
        or is_percentage
    )
