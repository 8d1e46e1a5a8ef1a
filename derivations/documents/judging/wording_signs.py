"""The signs that show in the text itself, before any attempt. `evidence` says what each means."""

from functools import partial

from derivations.documents import forms
from derivations.documents.judging.notes import Note
from derivations.documents.judging.premises import Premises
from derivations.documents.judging.resolving import SUPPOSITION
from derivations.documents.judging.roles import Role, is_worked_out
from derivations.documents.prose.cues import Stance, Tone
from derivations.latex import syntax as s

MIN_LIKENESS, MIN_LENGTH = 0.7, 12
MIN_LONG = 7  # letters on each side
MAX_ELEMENTARY, MAX_MENTIONS, MAX_LOOKED_BACK = 3, 2, 30
_OPERATIONS = Stance.OPERATES, Stance.VANISHES, Stance.OPTIMISES


def signs_of(premises: Premises, role: Role) -> frozenset[str]:
    link, line, drawn = premises.link, premises.link.line, premises.drawn
    left, right = link.chain.sides
    model = drawn[0].relation if drawn and role is Role.CONSEQUENCE else None
    earlier, symbols = link.previous, premises.symbols
    unknowns = premises.reached - symbols.counters - {note.naming.name for note in premises.chosen}
    signs = {
        "value": role is Role.VALUE,
        "restatement": role is Role.RESTATEMENT
        and line.tone is not Tone.CONCLUDES
        and not link.next,
        "arithmetic": not premises.names,
        "solved": model and forms.is_atom(left) and symbols.names(left) <= drawn[0].names,
        "derivative": forms.asks_for_value(left),
        "display": line.formula.display,
        "general": not line.stances.isdisjoint({Stance.GENERALISES, Stance.SIMPLIFIES}),
        "operation": not line.stances.isdisjoint(_OPERATIONS)
        and (line.formula.display or line.infers)
        and (model or premises.chosen),
        "alike": is_alike(link.chain, model),
        "long": min(len(forms.letters(side)) for side in (left, right)) >= MIN_LONG,
        "elementary": len(unknowns) <= MAX_ELEMENTARY
        and not any("_" in key or "^" in key for key in symbols.keys(link.chain)),
        "first mention": _mentions(premises) <= MAX_MENTIONS,
        "another case": (_contrasts(premises) or _is_captioned(premises))
        and premises.chosen
        and not (line.infers or role is Role.STEP),
        "extended": role is Role.RESTATEMENT and _extends(premises),
        "parallel": model and not line.statement.connective and _is_parallel(link.chain, model),
        "arrow": model and line.statement.connective,
        "stray": role is Role.STEP and _has_stray(premises),
        "named part": role is Role.STEP and _names_a_part(premises),
        "put in": role is Role.STEP and _puts_in(premises),
        "defined": role is Role.STEP and any(map(premises.definitions.candidates, premises.names)),
        "reasoned": Stance.EXPLAINS in line.stances
        and premises.names
        and not (line.cites or _has_formula_for_reason(premises)),
        "equation": role is Role.VALUE and _is_equation(premises),
        "stipulated": line.is_laid_down and not link.is_inner,
        "in passing": not (line.formula.display or link.is_inner or line.tone is Tone.CONCLUDES),
        "inequality": link.sign.kind in ("<", "<=", ">", ">=", "!=")
        and premises.names
        and not (model and (line.infers or line.statement.connective)),
        "zero side": link.has_zero_side,
        "bare symbols": all(map(forms.is_atom, link.chain.sides))
        and premises.names
        and not (model or is_worked_out(premises)),
        "dots": forms.has_dots(link.chain),
        **dict.fromkeys(("mirrors", "namesakes"), forms.has_mirrors(link.chain)),
        "sketch": forms.is_sketchy(link.chain) and not forms.has_dots(link.chain),
        "spelt out": not link.is_inner and link.differentiates and forms.differentiates(right),
        "after a ratio": earlier is not None and earlier.sign.kind in ("propto", "approx"),
    }
    return frozenset(name for name, applies in signs.items() if applies)


def is_alike(chain: s.Chain, premise: s.Chain | None) -> bool:
    """Whether much of a relation is copied from its premise, or its right side from its left."""
    if premise:
        return forms.likeness(premise, chain) >= MIN_LIKENESS
    return len(list(s.walk(chain))) >= MIN_LENGTH and forms.likeness(*chain.sides) >= MIN_LIKENESS


def _contrasts(premises: Premises) -> bool:
    """Whether the text turns to another case, for which it has not yet defined the name anew."""
    line, name = premises.link.line, premises.naming and premises.naming.name
    own = (note for note in premises.chosen if note.naming.name == name)
    is_turned = any(map(partial(_shares, premises, Stance.CONTRASTS), own))
    return Stance.CONTRASTS in line.stances and not is_turned


def _has_formula_for_reason(premises: Premises) -> bool:
    """A reason that is an equation is tried with the step."""
    return any(map(partial(_shares, premises, Stance.EXPLAINS), premises.equations))


def _shares(premises: Premises, stance: Stance, note: Note) -> bool:
    """Whether the words that give the link a stance were said of an earlier formula."""
    return stance in note.line.stances and note.age(premises.link) <= SUPPOSITION


def _extends(premises: Premises) -> bool:
    """Whether it is the name's formula with one more term or factor."""
    name, right = premises.naming and premises.naming.name, premises.link.right.node
    bodies = (note.naming.body for note in premises.chosen if note.naming.name == name)
    return any(
        forms.rewritten(right, body, right) != right and not forms.is_atom(body) for body in bodies
    )


def _is_parallel(chain: s.Chain, premise: s.Chain) -> bool:
    """Whether it differs from the line before in two numbers or more, and in nothing else."""
    own, other = list(s.walk(chain)), list(s.walk(premise))
    leaves = [(a, b) for a, b in zip(own, other, strict=False) if a != b and not s.parts(a)]
    is_same = list(map(type, own)) == list(map(type, other))
    return is_same and len(leaves) > 1 and all(isinstance(a, s.Number) for a, _ in leaves)


def _is_captioned(premises: Premises) -> bool:
    """Whether its row opens with a name, as those of a list of variants do."""
    line = premises.link.line
    before = premises.symbols.lines[line.number - 1] if line.number else line
    is_beside = before.formula is line.formula and before.statement.row == line.statement.row
    return line.statement.lead.endswith(":") or (is_beside and not before.chain.signs)


def _is_equation(premises: Premises) -> bool:
    """Whether it is like x² − 3x = 4, where x had a value that was only mentioned."""
    link, (left, right) = premises.link, premises.link.chain.sides
    values = [note for note in premises.chosen if not note.line.tone.is_stipulated]
    letters = forms.letters(left)
    is_lone = len(values) == len({*letters}) == 1 < len(letters) and link.next is None
    return is_lone and forms.is_integer(right) and not forms.letters(values[0].naming.body)


def _names_a_part(premises: Premises) -> bool:
    """Whether all that changes is that a sum or a formula gives way to a new symbol."""
    left, right = premises.link.chain.sides
    old, new = forms.lone_difference(left, right)
    names, defined = premises.symbols.names, {note.naming.name for note in premises.chosen}
    is_new = forms.is_atom(new) and set() < names(new) - defined
    is_new = is_new and set(forms.letters(new)[:1]).isdisjoint(forms.letters(left))
    return is_new and new is not right and len(names(old)) > 1


def _puts_in(premises: Premises) -> bool:
    """Whether all that changes is that a symbol gives way to a formula in others."""
    left, right = premises.link.chain.sides
    old, new = forms.lone_difference(left, right)
    is_symbol = forms.is_atom(old) and old is not left and premises.symbols.names(old)
    return bool(is_symbol) and len(forms.letters(new)) > 1 and old not in s.walk(right)


def _has_stray(premises: Premises) -> bool:
    """Whether the right side brings in a symbol that no formula before it has."""
    link, symbols = premises.link, premises.symbols
    new = symbols.names(link.right.node) - symbols.names(link.left.node)
    for each in reversed(symbols.links[max(0, link.number - MAX_LOOKED_BACK) : link.number]):
        if not (new := new - symbols.names(each.chain)):
            break
    return bool(new)


def _mentions(premises: Premises) -> int:
    """How many other formulas have spoken of its symbols, so that the prose may have tied them."""
    link, symbols = premises.link, premises.symbols
    used = {note.line for note in (*premises.chosen, *premises.drawn)}
    names = premises.names - symbols.counters
    earlier = symbols.links[max(0, link.number - MAX_LOOKED_BACK) : link.number]
    others = {
        each.line.formula
        for each in earlier
        if each.line not in used and not names.isdisjoint(symbols.names(each.chain))
    }
    return len(others - {link.line.formula})
