"""The search for one small edit of the author's own LaTeX that makes a wrong step provable."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import islice

from derivations.latex import Edit, Macros, slips
from derivations.terms import Claim, DerivationsError, Relation
from derivations.verdicts.decision import is_provable

MAX_EDITS = 600


@dataclass(frozen=True)
class Fix:
    """`text` is what stands from `start` to `end` after the edit; `claim` is what it proves."""

    edit: Edit
    text: str
    claim: Claim


def find_fix(
    text: str,
    start: int,
    end: int,
    reread: Callable[[str], Iterable[Claim]],
    macros: Macros | None = None,
    *,
    max_edits: int = MAX_EDITS,
) -> Fix | None:
    """The likeliest edit of `text[start:end]` that gives a proved step with two different sides.

    `reread` takes the whole edited text and gives the step's readings.
    """
    tried: set[Claim] = set()
    for edit in islice(slips(text, start, end, macros), max_edits):
        edited = edit.apply(text)
        try:
            for claim in reread(edited):
                if claim not in tried and not _is_trivial(claim) and is_provable(claim):
                    return Fix(edit, edited[start : end + len(edited) - len(text)].strip(), claim)
                tried.add(claim)
        except DerivationsError:
            continue
    return None


def _is_trivial(claim: Claim) -> bool:
    statement = claim.statement
    return isinstance(statement, Relation) and statement.left == statement.right
