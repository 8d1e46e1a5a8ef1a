"""One claim in, one verdict out, with its conditions, counterexample and fix."""

from derivations.verdicts.assumptions import Assumption, usual_assumption
from derivations.verdicts.decision import decide, decide_readings, is_provable
from derivations.verdicts.fixes import Fix, find_fix, recompute
from derivations.verdicts.proving import prove
from derivations.verdicts.result import Result, Verdict

__all__ = [
    "Assumption",
    "Fix",
    "Result",
    "Verdict",
    "decide",
    "decide_readings",
    "find_fix",
    "is_provable",
    "prove",
    "recompute",
    "usual_assumption",
]
