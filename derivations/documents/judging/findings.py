"""What the author is told of each relation, once the records are in. One slip gets one report."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from derivations import latex
from derivations import terms as t
from derivations.documents import forms
from derivations.documents.finding import Finding
from derivations.documents.judging import evidence
from derivations.documents.judging.attempts import Record
from derivations.documents.judging.near_misses import LEFT, RIGHT, SIGN
from derivations.documents.judging.notes import Note
from derivations.documents.judging.roles import EXCUSES, Role
from derivations.documents.links import Link
from derivations.documents.prose.cues import Stance, Tone
from derivations.documents.rules import Misfit
from derivations.latex import Declaration, Fact, Naming
from derivations.latex import syntax as s
from derivations.verdicts import Verdict

# Within so many relations, a misfit of the same shapes is the same slip.
NEAR = 4


@dataclass(frozen=True)
class Relation:
    """A link with its role. `notes` are the bindings that its record cites by number.

    `name` is what it would define, and `obstacle` why it cannot be attempted.
    """

    link: Link
    role: Role
    name: str | None = None
    notes: Sequence[Note] = ()
    obstacle: str | None = None


class Reporter:
    """`faults` gives, for a link, the last one with an alarm in its chain up to there."""

    def __init__(self, misfits: Iterable[Misfit]) -> None:
        self.misfits = {misfit.link: misfit for misfit in misfits}
        self.verdicts: dict[Link | None, Verdict] = {}
        self.faults: dict[Link | None, Link] = {}
        self.misshapen: dict[tuple[int, str], Link] = {}
        self.layouts: dict[Link, tuple[int, Link]] = {}

    def finding(self, relation: Relation, record: Record) -> Finding:
        link = relation.link
        finding = self._finding(relation, record)
        is_settled = (
            finding.is_alarm or finding.verdict is Verdict.PROVED or link.previous in self.faults
        )
        if link in self.misfits and not is_settled:
            finding = of_misfit(self.misfits[link], _plain(link, Verdict.ILL_FORMED, ""))
        if fault := link if finding.is_alarm else self.faults.get(link.previous):
            self.faults[link] = fault
        self.verdicts[link] = finding.verdict
        return finding

    def _finding(self, relation: Relation, record: Record) -> Finding:
        link, verdict = relation.link, Verdict(record.get("verdict", Verdict.GIVEN))
        if relation.obstacle or record.get("is_internal_error"):
            found = _plain(link, Verdict.UNCHECKED, relation.obstacle or record["message"])
            return replace(found, is_internal_error=record.get("is_internal_error", False))
        used = [relation.notes[number] for number in record.get("used", ())]
        if verdict in (Verdict.PROVED, Verdict.CONDITIONAL):
            found = self._holding(relation, record, used)
        elif verdict.is_alarm:
            found = self._failing(relation, record, used)
        else:
            found = _unproved(relation, record)
        shapes = (relation.notes[number] for number in record.get("shapes", ()))
        readings = [f"taking {words}" for words in record.get("taken", ())]
        readings += [_reading(note) for note in (*shapes, *used) if not isinstance(note.said, Fact)]
        return replace(found, readings=tuple(readings))

    def _holding(self, relation: Relation, record: Record, used: list[Note]) -> Finding:
        link = relation.link
        repeated = next((note.link for note in used if _repeats(link, note)), None)
        if repeated and (relation.name or self.verdicts.get(repeated) is not Verdict.PROVED):
            return _plain(link, Verdict.GIVEN, f"it repeats {repeated.where}")
        conditions = [_still(relation.notes[number]) for number in record.get("lapsed", ())]
        if Stance.RECKONS in link.line.stances and relation.role is Role.APPROXIMATION:
            return _unproved(relation, record)
        if record["verdict"] == Verdict.CONDITIONAL:
            said = record["message"].replace("holds unless", "holds if it is not so that")
            conditions.append(said.partition("holds if ")[2] or said)
        if (layout := record.get("layout")) is not None:
            first, where = self.layouts.setdefault(link.first, (layout, link))
            conditions += [f"derivatives are laid out otherwise than on {where.where}"] * (
                first + layout == 3
            )
        if conditions:
            if not relation.role.claims or (
                relation.role is Role.RESTATEMENT and record.get("lapsed")
            ):
                return _unproved(relation, Record(verdict=Verdict.UNCHECKED, message=""))
            words = " and ".join(conditions)
            found = _plain(link, Verdict.CONDITIONAL, f"this step holds if {words}")
            return replace(found, conditions=(words,), needed_given=record.get("needed_given"))
        wrong = (n.link for n in used if isinstance(n.said, Fact) and n.link in self.faults)
        if relation.role is Role.STEP and (cause := self.faults.get(next(wrong, None))):
            return _plain(link, Verdict.UNCHECKED, f"it holds only by the slip on {cause.where}")
        verb = "follows from" if record["is_drawn"] else "holds by"
        message = f"this step {verb} {places}" if (places := _places(used)) else record["message"]
        faults = dict.fromkeys(self.faults[note.link] for note in used if note.link in self.faults)
        notes = (f"it rests on {at.where}, which is {self.verdicts[at]}" for at in faults)
        found = _plain(link, Verdict.PROVED, message, is_whole=record["is_drawn"])
        return replace(found, conditions=tuple(record["conditions"]), notes=tuple(notes))

    def _failing(self, relation: Relation, record: Record, used: list[Note]) -> Finding:
        link, margin = relation.link, evidence.margin(record["signs"])
        signs = evidence.in_words(record["signs"])
        if margin < 0 or link.line.is_doubted:
            found = replace(_unproved(relation, record | Record(message="")), signs=signs)
            is_doubt = margin >= -evidence.MAX_SHORTFALL and relation.role.claims
            return replace(_with_evidence(found, link, record), doubt=margin) if is_doubt else found
        if cause := self._cause(relation, record, used):
            return _plain(link, Verdict.UNCHECKED, f"it starts from the slip on {cause.where}")
        found = _plain(
            link, Verdict(record["verdict"]), record["message"], is_whole=record["is_drawn"]
        )
        notes = [f"checked with {places}"] if (places := _places(used)) else []
        notes += [f"taking {', '.join(record['taken'])}"] if record["taken"] else []
        found = _with_evidence(replace(found, notes=tuple(notes), signs=signs), link, record)
        # After a step that fails too, the slip may as well be on the left.
        is_open = link.previous is not None and self.verdicts.get(link.previous) not in (
            Verdict.PROVED,
            Verdict.GIVEN,
        )
        return replace(found, has_rival=found.has_rival or is_open)

    def _cause(self, relation: Relation, record: Record, used: list[Note]) -> Link | None:
        """The slip, already reported, that makes this relation fail too."""
        before = relation.link.previous
        if before and self.verdicts.get(before, Verdict.GIVEN).is_alarm:
            is_ill_formed = self.verdicts[before] is Verdict.ILL_FORMED
            if record.get("follows") or is_ill_formed or record.get("side") == LEFT:
                return before
        faults = (self.faults[note.link] for note in used if note.link in self.faults)
        if "misfit" in record["signs"]:
            # The words before the colon name the two shapes.
            key = relation.link.line.passage, record["message"].partition(":")[0]
            first = self.misshapen.setdefault(key, relation.link)
            is_again = first is not relation.link and relation.link.number - first.number <= NEAR
            return (
                first
                if is_again
                else next((f for f in faults if f in self.misshapen.values()), None)
            )
        is_own = (
            relation.role is Role.STEP and record["verdict"] == Verdict.REFUTED and "fix" in record
        )
        return None if is_own else next(faults, None)


def of_misfit(misfit: Misfit, finding: Finding | None = None) -> Finding:
    place = finding or Finding(misfit.side.formula, *misfit.side.node.span, Verdict.ILL_FORMED, "")
    notes = (f"perhaps: {misfit.suggestion}",) if misfit.suggestion else ()
    if misfit.rule == "unclosed-bracket" and misfit.side.formula is place.formula:
        place = replace(place, start=misfit.span[0])
    return replace(place, message=misfit.message, notes=notes, signs=(f"rule {misfit.rule}",))


def _plain(link: Link, verdict: Verdict, message: str, *, is_whole: bool = False) -> Finding:
    """It spans the sign and the right side, or all of an equation that follows from another."""
    formula = link.line.formula
    braced = latex.to_source(link.left.node) if link.line.is_brace else ""
    is_whole &= not (link.is_inner or braced) and link.left.formula is formula
    start = (link.left.node if is_whole else link.sign).span.start
    end = max(link.sign.span.end, link.right.node.span.end)
    return Finding(formula, start, end, verdict, message, braced=braced)


def _with_evidence(finding: Finding, link: Link, record: Record) -> Finding:
    finding = replace(finding, counterexample=record.get("counterexample"))
    if "fix" not in record:
        return finding
    if record["side"] != RIGHT:
        part = "sign" if record["side"] == SIGN else "left side"
        return replace(
            finding, notes=(*finding.notes, f"it holds if the {part} is {record['fix']}")
        )
    is_typed = (
        latex.parse_side(
            link.line.formula.text[slice(*link.right.node.span)], link.line.formula.macros
        )
        == link.right.node
    )
    span = (*link.right.node.span,) if is_typed else None
    return replace(finding, fix=record["fix"], fix_span=span, has_rival=record["has_rival"])


def _unproved(relation: Relation, record: Record) -> Finding:
    """`given` is only what claims nothing. A claim that was not decided is `unchecked`."""
    link, role = relation.link, relation.role
    if role in EXCUSES.values():
        reasons = (stance.value for stance in EXCUSES if stance in link.line.stances)
        return _plain(
            link,
            Verdict.UNCHECKED,
            next(reasons, "it seems to be written loosely, or in two units"),
        )
    is_asserted = link.line.infers or link.is_inner
    if role is Role.STATEMENT or role is Role.CONSEQUENCE:
        is_asserted |= (
            "same symbols" in record.get("signs", ()) or record.get("verdict") == Verdict.TESTED
        )
        is_asserted |= (
            role is Role.CONSEQUENCE and link.line.tone is Tone.CONCLUDES and not relation.name
        )
        is_asserted &= not link.line.tone.is_stipulated
    if role in (Role.STEP, Role.VALUE) or (
        is_asserted and (role.claims or (role is Role.DEFINITION and not link.is_inner))
    ):
        if record.get("verdict") == Verdict.TESTED:
            return _plain(link, Verdict.TESTED, record["message"])
        found = _plain(link, Verdict.UNCHECKED, record.get("message") or _reason(relation, record))
        return replace(found, needed_given=_needed(link) if record.get("lone") else None)
    if relation.name and role is not Role.UPDATE:
        return _plain(link, Verdict.GIVEN, f"a definition of {t.to_text(t.Var(relation.name))}")
    return _plain(link, Verdict.GIVEN, (Role.DEMAND if role.claims else role).value)


def _reason(relation: Relation, record: Record) -> str:
    if relation.role is Role.DEFINITION:
        return "nothing was found that it may be drawn from"
    if lone := record.get("lone"):
        return f"nothing in the text ties {', '.join(lone)} to the rest of the step"
    return "it is no identity, and no earlier line was found that it follows from"


def _needed(link: Link) -> str | None:
    """The equation between the only parts in which the sides differ, if one is a symbol."""
    old, new = forms.lone_difference(*link.chain.sides)
    old, new = (new, old) if forms.is_atom(new) else (old, new)
    is_symbol = isinstance(old, (s.Letter, s.Script)) and forms.is_atom(old)
    is_part = {old, new}.isdisjoint(link.chain.sides) and link.is_equation
    return f"{latex.to_source(old)} = {latex.to_source(new)}" if is_symbol and is_part else None


def _repeats(link: Link, note: Note) -> bool:
    said = note.said
    sides = (
        (said.left, said.body)
        if isinstance(said, Naming)
        else said.chain.sides
        if isinstance(said, Fact)
        else ()
    )
    is_same_sign = note.link is not None and note.link.sign == link.sign
    return is_same_sign and {*sides} == {*link.chain.sides}


def _still(note: Note) -> str:
    where = _where(note)
    if isinstance(note.said, Naming):
        return f"{t.to_text(t.Var(note.said.name))} is still that of {where}"
    return f"what {where} says still holds"


def _reading(note: Note) -> str:
    said = note.said
    if isinstance(said, Declaration):
        return f"{said.source}, from {_where(note)}"
    assert isinstance(said, Naming)
    source = f"from {_where(note)}" if note.position else "by convention"
    return f"{latex.to_source(said.left)} = {latex.to_source(said.body)}, {source}"


def _where(note: Note) -> str:
    if note.link:
        return note.link.where
    place = note.line.formula.place()
    return f"line {place.line}" + (f" of cell {place.cell}" if place.cell else "")


def _places(notes: Iterable[Note]) -> str:
    links = sorted((note.link for note in notes if note.link), key=lambda link: link.number)
    return ", ".join(dict.fromkeys(link.where for link in links))
