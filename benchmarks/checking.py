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


def edited(text: str, seed: int) -> str:
    """`text` with a term and a line break typed after one of its equals signs."""
    rng = random.Random(seed)
    displays = [m for m in re.finditer(r"(?s)\$\$.*?\$\$|\\\[.*?\\\]|&=", text) if "=" in m[0]]
    display = rng.choice(displays)
    at = display.start() + rng.choice([m.end() for m in re.finditer("=", display[0])])
    return f"{text[:at]} {seed + 2} +\n{text[at:]}"


def recheck_seconds(path: Path) -> float:
    """The median time of `check` after an edit of the longest file."""
    files = [file for file in (path, *path.rglob("*")) if file.suffix in (".md", ".tex")]
    file = max(files, key=lambda file: file.read_text("utf-8").count("="))
    text, times = file.read_text("utf-8"), []
    command_seconds("check", path, repeat=1)
    for seed in range(7):
        file.write_text(edited(text, seed), "utf-8")
        times.append(command_seconds("check", path, repeat=1))
    return statistics.median(times)


async def keystroke_seconds(path: Path) -> float:
    """The median time from an edit in an editor to the diagnostics of that version."""
    client, published = LanguageClient("benchmark", "1"), asyncio.Queue()
    client.feature(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(
        lambda params: published.put_nowait(params)
    )
    command_seconds("check", path, repeat=1)  # So that the server starts with nothing left to do.
    await client.start_io(sys.executable, "-m", "derivations", "server")
    await client.initialize_async(lsp.InitializeParams(lsp.ClientCapabilities()))
    uri, text, times = path.resolve().as_uri(), path.read_text("utf-8"), []
    client.text_document_did_open(
        lsp.DidOpenTextDocumentParams(lsp.TextDocumentItem(uri, "", 0, text))
    )
    await published.get()
    for version in range(1, 32):
        change = lsp.TextDocumentContentChangeWholeDocument(edited(text, 100 + version))
        name, start = lsp.VersionedTextDocumentIdentifier(version, uri), perf_counter()
        client.text_document_did_change(lsp.DidChangeTextDocumentParams(name, [change]))
        while (await published.get()).version != version:
            pass
        times.append(perf_counter() - start)
    await client.shutdown_async(None)
    client.exit(None)
    await client.stop()
    return statistics.median(times)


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
                time = asyncio.run(keystroke_seconds(path))
                row(f"An edit of `{path.name}` to its diagnostics (median)", steps, time)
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
