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


def is_for_some_entries(naming: Naming, line: Line, lines: Sequence[Line]) -> bool:
    """K_ij = 1 if i = j defines no other entry."""
    for after in lines[line.number + 1 : line.number + 2]:
        is_beside = after.tone is Tone.SUPPOSES and after.time == line.time
        indices = forms.letters(naming.left)[1:] if not naming.parameters else []
        sides = after.chain.sides
        return is_beside and len(sides) == 2 and all(side in indices for side in sides)
    return False
