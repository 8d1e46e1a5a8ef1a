"""The signs that show in the text itself, before any attempt. `evidence` says what each means."""

from derivations.documents import forms
from derivations.documents.judging.premises import Premises
from derivations.documents.judging.roles import Role
from derivations.documents.prose.cues import Stance, Tone
from derivations.latex import syntax as s

MIN_LIKENESS, MIN_LENGTH = 0.7, 12
MIN_LONG = 20  # letters
MAX_ELEMENTARY, MAX_MENTIONS, MAX_LOOKED_BACK = 3, 2, 30


def signs_of(premises: Premises, role: Role) -> frozenset[str]:
    link, line, drawn = premises.link, premises.link.line, premises.drawn
    left, right = link.chain.sides
    model = drawn[0].relation if drawn and role is Role.CONSEQUENCE else None
    earlier, symbols = link.previous, premises.symbols
    unknowns = premises.reached - symbols.counters - {note.naming.name for note in premises.chosen}
    mentions = _mentions(premises)
    signs = {
        "step": role is Role.STEP,
        "value": role is Role.VALUE,
        "restatement": role is Role.RESTATEMENT
        and line.tone is not Tone.CONCLUDES
        and not link.next,
        "arithmetic": not premises.names,
        "solved": model and forms.is_atom(left) and symbols.names(left) <= drawn[0].names,
        "derivative": forms.asks_for_value(left),
        "display": line.formula.display,
        "general": not line.stances.isdisjoint({Stance.GENERALISES, Stance.SIMPLIFIES}),
        "alike": is_alike(link.chain, model),
        "long": len(forms.letters(link.chain)) >= MIN_LONG,
        "elementary": len(unknowns) <= MAX_ELEMENTARY
        and not any("_" in key or "^" in key for key in symbols.keys(link.chain)),
        "first mention": mentions <= MAX_MENTIONS,
        "no mention": not mentions,
        "stipulated": line.is_laid_down and not link.is_inner,
        "in passing": not (line.formula.display or link.is_inner or line.tone is Tone.CONCLUDES),
        "inequality": link.sign.kind in ("<", "<=", ">", ">=", "!=")
        and premises.names
        and not model,
        "zero side": link.has_zero_side,
        "bare symbols": all(map(forms.is_atom, link.chain.sides)) and premises.names and not model,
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
