"""Stage 2: what the text does with a relation, from its syntax, the prose and the symbol table."""

from collections.abc import Callable
from enum import Enum
from itertools import pairwise, starmap

from derivations import latex
from derivations.documents import forms
from derivations.documents.judging.premises import Premises
from derivations.documents.judging.resolving import SUPPOSITION
from derivations.documents.links import Link
from derivations.documents.prose.cues import Stance, Tone
from derivations.latex import Dependence
from derivations.latex import syntax as s
from derivations.latex.patterns import factors_of
from derivations.latex.symbols.chance import states_rule
from derivations.latex.symbols.operators import big_operator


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
    Stance.SUMS: Role.APPROXIMATION,
    Stance.RECKONS: Role.APPROXIMATION,
    Stance.BRANCHES: Role.APPROXIMATION,
}


def role_by_sign(link: Link) -> Role | None:
    is_choice = link.sign.note in ("or", "and")
    return None if is_choice else _BY_SIGN.get(link.sign.kind)


def role_of(premises: Premises) -> Role:
    link, role = premises.link, _plain_role(premises)
    if _is_expansion(link):
        return Role.STEP if link.is_inner else Role.VALUE
    if not role.claims:
        return role
    for stance, excused in EXCUSES.items():
        if stance in link.line.stances and (stance is not Stance.SUMS or _has_index(link)):
            return excused
    links = premises.symbols.links[max(0, link.number - 1) : link.number + 2]
    is_loose = role is Role.CONSEQUENCE and any(starmap(_lacks_brackets, pairwise(links)))
    return Role.APPROXIMATION if is_loose or _is_converted(link) else role


def _is_expansion(link: Link) -> bool:
    is_expanded = link.sign.kind == "approx" and Stance.EXPANDS in link.line.stances
    left, right = (set(forms.letters(side)) for side in link.chain.sides)
    return is_expanded and not (link.line.is_doubted or left.isdisjoint(right))


def _has_index(link: Link) -> bool:
    scripts = (part for part in s.walk(link.chain) if isinstance(part, s.Script))
    return any(forms.letters(script.sub) for script in scripts if script.sub)


def _plain_role(premises: Premises) -> Role:
    """The first row that applies gives the role."""
    link, line, naming = premises.link, premises.link.line, premises.naming
    left, right = link.chain.sides
    is_slope = link.differentiates or any(name.endswith("'") for name in premises.definitions.left)
    is_opening = link.sign.kind in ("=", "propto") and not (link.previous or link.sign.defines)
    is_defined = naming and any(note.naming.name == naming.name for note in premises.chosen)
    is_laid_down = line.tone.is_stipulated or link.sign.defines
    numbers = {note.naming.name for note in premises.chosen if not note.names - {note.naming.name}}
    rows: list[tuple[Callable[[], object], Role]] = [
        (lambda: _is_assumption(premises), Role.ASSUMPTION),
        (lambda: _shares_value(premises) or _is_recurrence(premises), Role.DEMAND),
        (lambda: not link.previous and _is_system(premises), Role.DEMAND),
        (lambda: is_slope and premises.chosen and _follows_a_function(premises), Role.DEMAND),
        (
            lambda: is_opening and states_rule(left, right) and premises.drawn and line.infers,
            Role.CONSEQUENCE,
        ),
        (lambda: is_opening and states_rule(left, right), Role.VALUE),
        (lambda: _is_update(premises), Role.UPDATE),
        (lambda: _is_new(premises), Role.DEFINITION if link.is_equation else Role.ASSUMPTION),
        (lambda: _is_revalued(premises), Role.DEFINITION),
        (lambda: _is_demand(premises), Role.DEMAND),
        (lambda: link.is_inner, Role.STEP),
        (lambda: is_slope and _is_known(premises) and not line.statement.connective, Role.VALUE),
        (lambda: is_worked_out(premises), Role.VALUE),
        (lambda: premises.drawn or (naming and not is_defined), Role.CONSEQUENCE),
        (lambda: naming and is_laid_down and link.next is None, Role.DEFINITION),
        (lambda: naming, Role.RESTATEMENT),
        (lambda: not premises.names or forms.asks_for_value(left), Role.VALUE),
        (lambda: _is_known(premises) and premises.definitions.right <= numbers, Role.VALUE),
    ]
    return next((role for applies, role in rows if applies()), Role.STATEMENT)


def is_worked_out(premises: Premises) -> bool:
    """Whether it concludes with a number for a name that has a formula, of which all is known."""
    link, naming, chosen = premises.link, premises.naming, premises.chosen
    if not naming or link.line.tone.is_stipulated or premises.definitions.right - {r"\pi"}:
        return False
    constants = premises.symbols.constants
    own = [note for note in chosen if note.naming.name == naming.name and note.names - constants]
    known = constants | premises.definitions.left | {note.naming.name for note in chosen}
    unknowns = premises.reached - known
    is_at_hand = all(note.line.passage == link.line.passage for note in chosen if note.is_value)
    is_concluded = link.line.tone is Tone.CONCLUDES or any(n.age(link) <= SUPPOSITION for n in own)
    return bool(own) and not unknowns and is_at_hand and is_concluded


def _is_assumption(premises: Premises) -> bool:
    """A range such as 0 < p < 1, a condition that is laid down, u = u(x), or 2 ≡ (0, 1)."""
    link, before = premises.link, premises.link.previous
    if link.is_equation:
        said = latex.classify(link.chain, premises.symbols.scope)
        sign = link.line.formula.text[slice(*link.sign.span)]
        is_code = sign in ("≡", r"\equiv") and forms.is_integer(link.left.node)
        return is_code or any(isinstance(each, Dependence) for each in said)
    if before is None:
        return link.is_bound or (link.line.tone.is_stipulated and bool(premises.names))
    is_range = forms.is_symbols(link.left.node) and not premises.definitions.right
    return link.is_bound or (is_range and not before.is_equation)


def _shares_value(premises: Premises) -> bool:
    """Whether it opens p(V = 0) = p(V = 1) = ½, which gives two quantities one value."""
    link, sides = premises.link, premises.link.chain.sides
    if link.previous or link.next is None or premises.symbols.names(link.next.right.node):
        return False
    return all(map(forms.is_quantity, sides)) and forms.is_like(*sides) and not premises.chosen


def _is_recurrence(premises: Premises) -> bool:
    """Whether it makes a member of a family from other members, and nothing else defines them."""
    link, symbols = premises.link, premises.symbols
    left, right = link.chain.sides
    if link.previous or premises.drawn or not link.is_equation or not isinstance(left, s.Script):
        return False
    is_next = isinstance(left.sub, s.Terms) and left.sup is None
    own = symbols.names(left) - symbols.names(left.sub) if left.sub and is_next else frozenset()
    general = (n.naming.name for n in premises.chosen if len(forms.letters(n.naming.left)) > 1)
    earlier = (n.relation.sides[1] for n in premises.equations if n.relation.sides[0] == left)
    is_unrolled = any(_members(left, each).isdisjoint(_members(left, right)) for each in earlier)
    return bool(own & symbols.names(right)) and own.isdisjoint(general) and not is_unrolled


def _members(member: s.Script, node: s.Syntax) -> set[s.Syntax]:
    """Those of the member's family that a node has."""
    return {p for p in s.walk(node) if isinstance(p, s.Script) and p.base == member.base}


def _is_update(premises: Premises) -> bool:
    """Whether it reads k = k + 1, or m = 0.9 m + g."""
    link = premises.link
    if link.previous or not link.is_equation or not forms.is_atom(link.left.node):
        return False
    terms = link.right.node.terms if isinstance(link.right.node, s.Terms) else ()
    is_drawn = link.line.statement.connective or link.line.infers or link.next
    is_scaled = any(link.left.node in factors_of(term) for term in terms[:1]) and not is_drawn
    return is_scaled or (terms[:1] == (link.left.node,) and not premises.drawn)


def _is_revalued(premises: Premises) -> bool:
    """Whether a name that stood for one number now stands for another."""
    naming = premises.naming
    is_number = naming and not premises.definitions.right
    is_opening = not (premises.link.is_inner or premises.drawn)
    chosen = [(note.naming.left, note.is_value) for note in premises.chosen]
    is_alone = naming and (premises.names == {naming.name} or chosen[:1] == [(naming.left, True)])
    return bool(is_number and is_opening and is_alone) and [each[1] for each in chosen] == [True]


def _follows_a_function(premises: Premises) -> bool:
    """Whether its display has just named another function, as in f_c(x) = c + x → df/dx = 1."""
    link, symbols = premises.link, premises.symbols
    recent = symbols.links[max(0, link.number - 2) : link.number]
    ahead = [x for x in recent if x.line.formula is link.line.formula and x.line.is_premise]
    namings = [naming for each in ahead if (naming := symbols.naming(each.chain))]
    in_force = {note.naming.body for note in premises.chosen}
    return any(naming.parameters and naming.body not in in_force for naming in namings)


def _is_new(premises: Premises) -> bool:
    """Whether it says something of a name of which nothing is known that could prove it."""
    link, naming = premises.link, premises.naming
    name = premises.symbols.name_of(link.left.node)
    if name is None or (not naming if link.is_equation else link.is_inner):
        return False
    if not link.is_equation and name in premises.definitions.right and link.line.infers:
        return False  # Jensen's inequality is no condition on f.
    if link.line.tone is Tone.CONCLUDES and any(name in note.names for note in premises.chosen):
        return False  # It solves a definition for the name.
    if name.endswith("'") and premises.definitions.candidates(name.rstrip("'")):
        return False
    if naming and naming.parameters and link.is_inner and link.line.tone is Tone.DEFINES:
        return True
    notes = [note for note in premises.definitions.candidates(name) if naming or not note.is_value]
    is_defined = any(not naming or naming.key.startswith(note.naming.key) for note in notes)
    is_drawn = (premises.equations or premises.formulas) and not link.line.tone.is_stipulated
    return not (is_defined or is_drawn)


def _is_demand(premises: Premises) -> bool:
    """Whether the text asks for it to hold, rather than says that it does."""
    link, line = premises.link, premises.link.line
    is_sought = line.tone.is_stipulated or not line.stances.isdisjoint(
        {Stance.ASKS, Stance.DEMANDS}
    )
    ends_in_zero = link.has_zero_side and (link.differentiates or (link.is_inner and is_sought))
    is_optimal = Stance.DEMANDS in line.stances and link.differentiates and link.next is None
    if link.sign.defines or link.is_enumerated or line.is_alternative or ends_in_zero or is_optimal:
        return True
    if link.previous is not None:
        return False
    if not premises.names:  # 0 = 1 ends a proof by contradiction.
        return link.is_equation and all(map(forms.is_integer, link.chain.sides))
    if link.next or line.statement.connective:
        return False
    return _is_posed(premises) or _is_to_be_solved(premises)


def _is_to_be_solved(premises: Premises) -> bool:
    """Whether it is the next row of a system, or a linear equation with nothing to work out."""
    link, chain = premises.link, premises.link.chain
    if premises.naming or premises.chosen:
        return False
    if not premises.drawn:
        is_plain = not any(isinstance(p, (s.Bracket, s.Command, s.Script)) for p in s.walk(chain))
        return is_plain and len(premises.names) == 1
    is_alike = all(map(forms.is_like, premises.drawn[0].relation.sides, chain.sides))
    return (is_alike or forms.has_matrix(chain)) and link.line.tone is not Tone.CONCLUDES


def _is_posed(premises: Premises) -> bool:
    """Whether a lone relation is a question, the start of an implication, or laid down."""
    line, naming, definitions = premises.link.line, premises.naming, premises.definitions
    is_answer = naming and premises.drawn and not naming.parameters
    if (line.is_premise and not premises.drawn) or (Stance.ASKS in line.stances and not is_answer):
        return True
    counters = premises.symbols.counters
    may_hold = definitions.left - counters == definitions.right - counters or _is_known(premises)
    is_sum = all(map(forms.has_matrix, premises.link.chain.sides))
    return line.is_laid_down and not (naming or is_sum or (may_hold and line.formula.display))


def _is_known(premises: Premises) -> bool:
    """Whether the left side is made of what has a definition or a value: f(4), det A, y′."""
    defined = {note.naming.name for note in premises.chosen}
    left = {name.rstrip("'") for name in premises.definitions.left - premises.symbols.counters}
    is_primed = any(name.endswith("'") for name in premises.definitions.left)
    if is_primed or premises.link.differentiates:
        return any(map(premises.definitions.candidates, left))
    return bool(left) and left <= defined


def _is_system(premises: Premises) -> bool:
    """Whether it reads Ax = b in numbers, where x only lists its unknowns."""
    bodies = (n.naming.body for n in premises.chosen if n.naming.name in premises.definitions.left)
    lists = (body for body in bodies if len(forms.letters(body)) > 1)
    is_list = any(
        not any(isinstance(part, s.Terms | s.Command) for part in s.walk(x)) for x in lists
    )
    has_matrices = all(map(forms.has_matrix, premises.link.chain.sides))
    return is_list and has_matrices and not premises.definitions.right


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


def _lacks_brackets(link: Link, after: Link) -> bool:
    """Whether Σᵢ₌₁ⁿ xᵢ − m = 0 is followed by Σᵢ₌₁ⁿ xᵢ = nm, so that the sum was to cover m."""
    match link.left.node:
        case s.Terms(terms=(s.Product(factors=(s.Script(sup=s.Letter() as n) as sign, *_)), *rest)):
            is_open = big_operator(sign) and not any(
                big_operator(p) for r in rest for p in s.walk(r)
            )
            counts = [forms.letters(each.chain).count(n) for each in (link, after)]
            return bool(is_open and link.has_zero_side and counts == [1, 2])
    return False
