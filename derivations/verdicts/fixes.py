"""The search for one small edit of the author's own LaTeX that makes a wrong step provable."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import islice

from derivations.latex import Edit, Macros, slips
from derivations.terms import Claim, DerivationsError, Node, Relation
from derivations.verdicts.decision import is_provable, limits_in

MAX_EDITS = 600
MAX_LIMITS = 8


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
    limits: set[Node] = set()
    for edit in islice(slips(text, start, end, macros), max_edits):
        edited = edit.apply(text)
        try:
            for claim in reread(edited):
                more = limits | limits_in(claim.statement)
                if claim in tried or _is_trivial(claim) or len(more) > MAX_LIMITS:
                    continue
                if is_provable(claim):
                    return Fix(edit, edited[start : end + len(edited) - len(text)].strip(), claim)
                tried.add(claim)
                limits = more
        except DerivationsError:
            continue
    return None


def _is_trivial(claim: Claim) -> bool:
    statement = claim.statement
    return isinstance(statement, Relation) and statement.left == statement.right
