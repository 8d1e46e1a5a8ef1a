"""`check`, the server, `prove` and `--help` against the time of importing SymPy.

    python benchmarks/checking.py [PATH...]

Each PATH, a file or a folder, is timed as one run. Without any, documents are generated.
The first run is timed without the cache. Then a copy is edited, and checked again with it.
"""

import asyncio
import os
import random
import re
import shutil
import statistics
import sys
import tempfile
from itertools import count, product
from pathlib import Path
from time import perf_counter

from lsprotocol import types as lsp
from pygls.lsp.client import LanguageClient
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


EDITS = {
    "a word of prose": (r"(?m)^[A-Z][^$\n]{20,}? (?=[a-z])|^[^$\n]{10,}?，", "word{} "),
    "a term that keeps a step right": (r"&\s*=|\$\$[^$=_]*=", " {0} - {0} +"),
    "a term that makes a step wrong": (r"&\s*=|\$\$[^$=_]*=", " {} +"),
}


def edited(text: str, seed: int, kind: str) -> str:
    """`text` with something new typed at a random place."""
    place, typed = EDITS[kind]
    at = random.Random(seed).choice([match.end() for match in re.finditer(place, text)])
    return text[:at] + typed.format(seed + 2) + text[at:]


def recheck_seconds(path: Path) -> float:
    """The median time of `check` after an edit of the longest file."""
    files = [file for file in path.rglob("*") if file.suffix in (".md", ".tex")] or [path]
    file = max(files, key=lambda file: file.read_text("utf-8").count("="))
    text, times = file.read_text("utf-8"), []
    command_seconds("check", path, repeat=1)
    for seed in range(9):
        file.write_text(edited(text, seed, list(EDITS)[seed % 3]), "utf-8")
        times.append(command_seconds("check", path, repeat=1))
    return statistics.median(times)


async def keystroke_seconds(path: Path) -> dict[str, float]:
    """For each kind of edit in an editor, the median time to the first diagnostics after it."""
    client, published = LanguageClient("benchmark", "1"), asyncio.Queue()
    client.feature(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(
        lambda params: published.put_nowait(params)
    )
    command_seconds("check", path, repeat=1)  # So that the server starts with nothing left to do.
    await client.start_io(sys.executable, "-m", "derivations", "server")
    await client.initialize_async(lsp.InitializeParams(lsp.ClientCapabilities()))
    uri, text, times = (
        path.resolve().as_uri(),
        path.read_text("utf-8"),
        {kind: [] for kind in EDITS},
    )
    client.text_document_did_open(
        lsp.DidOpenTextDocumentParams(lsp.TextDocumentItem(uri, "", 0, text))
    )
    await published.get()
    versions = count(1)

    async def typed(text: str) -> float:
        change = lsp.TextDocumentContentChangeWholeDocument(text)
        name, start = lsp.VersionedTextDocumentIdentifier(next(versions), uri), perf_counter()
        client.text_document_did_change(lsp.DidChangeTextDocumentParams(name, [change]))
        while (await published.get()).version != name.version:
            pass
        return perf_counter() - start

    for seed, kind in product(range(100, 115), EDITS):
        times[kind].append(await typed(edited(text, seed, kind)))
        await typed(text)
    await client.shutdown_async(None)
    client.exit(None)
    await client.stop()
    times["any of these"] = [time for some in times.values() for time in some]
    return {kind: statistics.median(some) for kind, some in times.items()}


def main() -> None:
    yardstick = import_sympy_seconds()
    rows = []

    def row(name: str, steps: object, time: float) -> None:
        rows.append((name, steps, f"{time:.3f} s", f"{time / yardstick:.2f}×"))

    row("`import sympy`", "", yardstick)
    row("`--help`", "", command_seconds("--help", repeat=5))
    row("`prove`", 1, command_seconds("prove", "(a + b)^2 = a^2 + 2ab + b^2"))
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        os.environ["XDG_CACHE_HOME"] = str(folder / "cache")
        paths = [Path(name) for name in sys.argv[1:]] or generate(folder)
        for path in paths:
            reports, fresh = [], ("check", path, "--no-cache")
            inside = seconds(lambda: reports.append(check(path, cache=False)), repeat=1)  # noqa: B023
            steps, repeat = len(reports[0]), 1 if path.is_dir() else 3
            row(f"`check {path.name}`", steps, command_seconds(*fresh, repeat=repeat))
            row(f"`check({path.name!r})` in Python", steps, inside)
            option = ("--jobs", 1) if path.is_dir() else ("--format", "html")
            time = command_seconds(*fresh, *option, repeat=1)
            row(f"`check {path.name} {option[0]} {option[1]}`", steps, time)
            copy = folder / "edited" / path.name
            copy.parent.mkdir(exist_ok=True)
            (shutil.copytree if path.is_dir() else shutil.copyfile)(path, copy)
            row(f"`check {path.name}` after one edit", steps, recheck_seconds(copy))
            if not path.is_dir():
                for kind, time in asyncio.run(keystroke_seconds(path)).items():
                    row(f"The server on `{path.name}`, after {kind}", steps, time)
        print_table(["Run", "Steps", "Time", "Against `import sympy`"], rows)

        times = {}
        for sections in (0, 6, 60):
            (path := folder / "long.md").write_text(document(sections), "utf-8")
            times[sections] = command_seconds("check", path, "--no-cache", repeat=2)
        whole, net = ((times[60] - less) / (times[6] - less) for less in (0, times[0]))
        print_table(
            ["Short document", "Ten times as long", "Ratio", "Ratio less start-up"],
            [(f"{times[6]:.2f} s", f"{times[60]:.2f} s", f"{whole:.1f}×", f"{net:.1f}×")],
        )


if __name__ == "__main__":
    main()
