"""Fitting a CSV file, beside pandas + scikit-learn, as a whole process and inside Python."""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.linear_model import LinearRegression
from timing import command_seconds, print_table, python_seconds, seconds

from derivations.fitting import fit
from derivations.fitting.estimator import Regressor

SIZES = [(100, 3), (100_000, 10), (1_000_000, 10)]
PEER = """
import sys, pandas
from sklearn.linear_model import LinearRegression
frame = pandas.read_csv(sys.argv[1])
LinearRegression().fit(frame.drop(columns="y"), frame["y"])
"""
PEAK = """
import resource, subprocess, sys
subprocess.run([sys.executable, *sys.argv[1:]], stdout=subprocess.DEVNULL, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024)
"""


def peer(path: Path) -> None:
    frame = pd.read_csv(path)
    LinearRegression().fit(frame.drop(columns="y"), frame["y"])


def peak_mib(*arguments: object) -> int:
    """The most memory that `python ARGUMENTS` holds, on Linux."""
    return int(subprocess.check_output([sys.executable, "-c", PEAK, *map(str, arguments)]))


def compared(ours: float, theirs: float) -> tuple[str, str, str]:
    return f"{ours:.3g}", f"{theirs:.3g}", f"{ours / theirs:.2f}"


def main() -> None:
    rng = np.random.default_rng(0)
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for n, d in SIZES:
            X = rng.normal(size=(n, d))
            y = X @ rng.normal(size=d) + 3 + rng.normal(size=n)
            path, size, repeat = Path(folder, "table.csv"), f"{n:,} × {d}", 1 if n > 10**5 else 3
            header = ",".join([*(f"x{k}" for k in range(d)), "y"])
            np.savetxt(path, np.column_stack([X, y]), "%.6f", ",", header=header, comments="")
            command = ("fit", path, "--target", "y")
            pairs = {
                "command, s": (
                    command_seconds(*command, repeat=repeat),
                    python_seconds("-c", PEER, path, repeat=repeat),
                ),
                "command, peak MiB": (
                    peak_mib("-m", "derivations", *command),
                    peak_mib("-c", PEER, path),
                ),
                "`fit(path)`, s": (
                    seconds(partial(fit, path, "y"), 2),
                    seconds(partial(peer, path), 2),
                ),
                "`Regressor().fit(X, y)`, s": (
                    seconds(partial(Regressor().fit, X, y)),
                    seconds(partial(LinearRegression().fit, X, y)),
                ),
            }
            rows += [(size, what, *compared(*pair)) for what, pair in pairs.items()]
    print_table(("Table", "Measure", "derivations", "pandas + scikit-learn", "Ratio"), rows)
    print("Only `derivations fit` also proves, scores, cross-checks and gives standard errors.")


if __name__ == "__main__":
    main()
