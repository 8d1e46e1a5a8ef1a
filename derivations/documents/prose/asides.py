"""What a "where" or an "if" beside a formula speaks of."""

from collections.abc import Sequence

from derivations.documents import forms
from derivations.documents.prose.cues import Tone
from derivations.documents.prose.narrative import Line
from derivations.latex import Naming
from derivations.latex.symbols.table import MAX_BINDINGS


def explained_by(line: Line, lines: Sequence[Line], reach: float) -> Line | None:
    """The first line that a "where" clause, or an "if" beside a formula, speaks of."""
    first = None
    for earlier in lines[max(0, line.number - 2 * MAX_BINDINGS) : line.number][::-1]:
        is_beside = line.tone is Tone.SUPPOSES and line.time == earlier.time
        is_near = line.time - earlier.time < reach and line.section == earlier.section
        if not (is_near and (line.tone is Tone.EXPLAINS or is_beside)):
            break
        first = earlier
        is_aside = earlier.tone in (Tone.EXPLAINS, Tone.SUPPOSES) or not earlier.chain.signs
        if not is_aside and lines[earlier.number - 1].formula is not earlier.formula:
            break
    return first


def case_of(line: Line, lines: Sequence[Line]) -> tuple[Line, Line] | None:
    """The first and the last line of the case of an "if" or a bound, in a display of several."""
    is_bound = line.is_one_case and forms.is_inequality(line.chain) if line.chain.signs else False
    if not (line.formula.display and (line.tone is Tone.SUPPOSES or is_bound)):
        return None
    near = lines[max(0, line.number - 2 * MAX_BINDINGS) : line.number + 2 * MAX_BINDINGS]
    cases: list[list[Line]] = []
    for each in (each for each in near if each.formula is line.formula and not each.is_brace):
        if each.tone is Tone.SUPPOSES and cases:
            cases[-1].append(each)
        else:
            cases.append([each])
    cases = [case for case in cases if case[1:] and case[0].tone is not Tone.SUPPOSES]
    return next(((case[0], case[-1]) for case in cases if cases[1:] and line in case), None)


def is_for_some_entries(naming: Naming, line: Line, lines: Sequence[Line]) -> bool:
    """K_ij = 1 if i = j defines no other entry."""
    for after in lines[line.number + 1 : line.number + 2]:
        is_beside = after.tone is Tone.SUPPOSES and after.time == line.time
        indices = forms.letters(naming.left)[1:] if not naming.parameters else []
        sides = after.chain.sides
        return is_beside and len(sides) == 2 and all(side in indices for side in sides)
    return False
