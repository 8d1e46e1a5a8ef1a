"""`check`, `prove` and `--help` against the time of importing SymPy.

    python benchmarks/checking.py [PATH...]

Each PATH, a file or a folder, is timed as one run. Without any, documents are generated.
"""

import re
import sys
import tempfile
from pathlib import Path

from timing import command_seconds, import_sympy_seconds, print_table, seconds

from derivations import check

EXAMPLES = Path(__file__).parents[1] / "examples"


def document(sections: int, first: int = 0) -> str:
    """The examples over and over, each time with other letters, so that no cache can help."""
    texts = [path.read_text("utf-8") for path in sorted(EXAMPLES.glob("*.md"))]
    return "\n".join(
        re.sub(r"\b[wb]\b|\\theta\b", rf"\g<0>_{{{k + 1}}}", texts[k % len(texts)])
        for k in range(first, first + sections)
    )


def generate(folder: Path) -> list[Path]:
    (folder / "book").mkdir()
    for number in range(24):
        (folder / "book" / f"{number}.md").write_text(document(2, 2 * number), "utf-8")
    (folder / "chapter.md").write_text(document(12), "utf-8")
    return [EXAMPLES / "slips.md", folder / "chapter.md", folder / "book"]


def main() -> None:
    yardstick = import_sympy_seconds()
    rows = []

    def row(name: str, steps: object, time: float) -> None:
        rows.append((name, steps, f"{time:.2f} s", f"{time / yardstick:.1f}×"))

    row("`import sympy`", "", yardstick)
    row("`--help`", "", command_seconds("--help", repeat=5))
    row("`prove`", 1, command_seconds("prove", "(a + b)^2 = a^2 + 2ab + b^2"))
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        paths = [Path(name) for name in sys.argv[1:]] or generate(folder)
        for path in paths:
            reports = []
            inside = seconds(lambda: reports.append(check(path)), repeat=1)  # noqa: B023
            steps, repeat = len(reports[0]), 1 if path.is_dir() else 3
            row(f"`check {path.name}`", steps, command_seconds("check", path, repeat=repeat))
            row(f"`check({path.name!r})` in Python", steps, inside)
            option = ("--jobs", 1) if path.is_dir() else ("--format", "html")
            time = command_seconds("check", path, *option, repeat=1)
            row(f"`check {path.name} {option[0]} {option[1]}`", steps, time)
        print_table(["Run", "Steps", "Time", "Against `import sympy`"], rows)

        times = {}
        for sections in (0, 6, 60):
            (path := folder / "long.md").write_text(document(sections), "utf-8")
            times[sections] = command_seconds("check", path, repeat=2)
        whole, net = ((times[60] - less) / (times[6] - less) for less in (0, times[0]))
        print_table(
            ["Short document", "Ten times as long", "Ratio", "Ratio less start-up"],
            [(f"{times[6]:.2f} s", f"{times[60]:.2f} s", f"{whole:.1f}×", f"{net:.1f}×")],
        )


if __name__ == "__main__":
    main()
