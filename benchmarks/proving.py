"""Time `prove` beside SymPy's `parse_latex` + `simplify`, on the claims that SymPy can parse.

    python benchmarks/proving.py [CLAIMS.jsonl]

Each line of the file has `given`, and a `claim` or a `true` and a `false` one. Every claim is timed
once, as both sides have caches. SymPy gets the claim alone, since it cannot use what is given.
"""

import json
import statistics
import sys
import warnings
from functools import partial
from pathlib import Path

import sympy
from sympy.parsing.latex import parse_latex
from timing import command_seconds, import_sympy_seconds, print_table, seconds

from derivations import prove

OWN_CLAIMS = Path(__file__).parents[1] / "tests" / "verdicts" / "claims.jsonl"


def with_sympy(claim: str) -> object:
    parsed = parse_latex(claim)
    is_equation = isinstance(parsed, sympy.Eq)
    return sympy.simplify(parsed.lhs - parsed.rhs if is_equation else parsed)


def with_fix(claim: str, given: list[str]) -> object:
    result = prove(claim, given)
    return result.conditions, str(result.counterexample), result.suggestion, result.assumption


def main(path: Path = OWN_CLAIMS) -> None:
    warnings.simplefilter("ignore")
    rows = [json.loads(line) for line in path.read_text("utf-8").splitlines()]
    claims = [
        (row[k], row["given"]) for row in rows for k in ("claim", "true", "false") if k in row
    ]
    with_sympy("(u + 1)^2 = u"), with_fix("(u + 1)^2 = u", [])
    theirs, ours, parsed = [], [], []
    for claim, given in claims:
        try:
            theirs.append(seconds(partial(with_sympy, claim), repeat=1))
        except Exception:
            continue
        ours.append(seconds(partial(prove, claim, given), repeat=1))
        parsed.append((claim, given))
    full = [seconds(partial(with_fix, *pair), repeat=1) for pair in parsed]

    def row(name: str, times: list[float]) -> list[str]:
        median, total = statistics.median(times), sum(times)
        leads = statistics.median(theirs) / median, sum(theirs) / total
        return [name, f"{1e3 * median:.1f} ms", f"{total:.2f} s", *(f"{x:.1f}×" for x in leads)]

    print_table(
        [
            f"{len(parsed)} of {len(claims)} claims",
            "median",
            "total",
            "lead, median",
            "lead, total",
        ],
        [row("SymPy", theirs), row("`prove`", ours), row("with counterexample and fix", full)],
    )

    yardstick = import_sympy_seconds()
    commands = {
        "prove, a right step": ["prove", r"\frac{d}{dx} x e^x = (1 + x) e^x"],
        "prove, a slip and its fix": ["prove", r"\frac{d}{dx} x e^x = (1 - x) e^x"],
        "catalog ridge": ["catalog", "ridge"],
        "catalog": ["catalog"],
    }
    times = {name: command_seconds(*words, repeat=2) for name, words in commands.items()}
    print_table(
        ["command", "time", "against `import sympy`"],
        [[name, f"{time:.2f} s", f"{time / yardstick:.1f}×"] for name, time in times.items()],
    )


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
