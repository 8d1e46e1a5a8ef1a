"""The search for one small edit of the author's own LaTeX that makes a wrong step provable."""

import math
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import takewhile

from derivations import terms as t
from derivations.latex import Edit
from derivations.terms import Claim, DerivationsError
from derivations.terms.chance import Prob, has_any
from derivations.verdicts.decimals import right_digits
from derivations.verdicts.decision import costly_limits, glance, is_provable

Reread = Callable[[str], Iterable[Claim]]

# Of the edits that a glance does not reject, only so many go to the prover.
MAX_LIKELY = 20
MAX_UNSAMPLED = 3
MAX_LIMITS = 3
# An edit that is at least half as likely as the first is its rival.
RIVAL_MARGIN = math.log(2)
_NUMBER = re.compile(r"(?:[-−]\s*)?\d+(?:\.\d+)?")


@dataclass(frozen=True)
class Fix:
    """`text` is what stands from `start` to `end` after the edit; `claim` is what it proves.

    It `has_rival` if a different edit, about as likely, is proved too.
    """

    edit: Edit
    text: str
    claim: Claim
    has_rival: bool = False


def recompute(text: str, start: int, end: int, reread: Reread) -> Fix | None:
    """Where `text[start:end]` prints the result of some arithmetic, the digits that are right.

    Any wrong result has such a fix, so it is no sign that the step was nearly right.
    """
    try:
        statement = t.unfold(next(iter(reread(text)))).statement
        digits = right_digits(statement) if isinstance(statement, t.Relation) else []
    except (DerivationsError, StopIteration):
        return None
    if not digits or len(digits) != len(_NUMBER.findall(text[start:end])):
        return None
    new = _NUMBER.sub(lambda old: digits.pop(0) or old[0], text[start:end])
    return find_fix(text, start, end, reread, [Edit("number", start, end, new)])


def find_fix(text: str, start: int, end: int, reread: Reread, edits: Iterable[Edit]) -> Fix | None:
    """The first of the edits of `text[start:end]` that gives a proved step that says something.

    `reread` takes the whole edited text and gives the step's readings.
    """
    best: Fix | None = None

    def is_contender(edit: Edit) -> bool:
        return best is None or edit.cost <= best.edit.cost + RIVAL_MARGIN

    for fix in _fixes(text, start, end, reread, takewhile(is_contender, edits)):
        if best is None:
            best = fix
        else:
            return replace(best, has_rival=True)
    return best


def _fixes(text: str, start: int, end: int, reread: Reread, edits: Iterable[Edit]) -> Iterator[Fix]:
    tried: set[Claim] = set()
    limits: set[t.Node] = set()
    tries = {True: MAX_LIKELY, None: MAX_UNSAMPLED, False: 0}
    for edit in edits:
        edited = edit.apply(text)
        try:
            for claim in reread(edited):
                more = limits | costly_limits(t.unfold(claim).statement)
                if claim in tried or len(more) > MAX_LIMITS:
                    continue
                tried.add(claim)
                limits, seen = more, glance(claim)
                if tries[seen] and _says_something(claim, seen):
                    if is_provable(claim):
                        fixed = edited[start : end + len(edited) - len(text)]
                        yield Fix(edit, fixed.strip(), claim)
                        break
                    tries[seen] -= bool(t.free(claim.statement))  # Arithmetic costs nothing.
        except DerivationsError:
            continue


def _says_something(claim: Claim, seen: bool | None) -> bool:
    """Not a = a, not a conclusion that needs no premise, and not √(−x²) = x, true only at 0."""
    match claim.statement:
        case t.Relation(_, left, right) if left == right:
            return False
        case t.Implies(_, conclusion) | t.Iff(_, conclusion):
            return not is_provable(replace(claim, statement=conclusion))
    return bool(seen or claim.facts) or has_any(Prob | t.Call, claim.statement)
