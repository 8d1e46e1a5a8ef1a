"""The program as a process: its errors, its streams, and what it leaves behind."""

import os
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest

from derivations import documents
from derivations.cli import app, main
from derivations.cli.output import emit, replacing

PROGRAM = [sys.executable, "-m", "derivations"]
SLIPS = Path(__file__).parents[2] / "examples/slips.md"


@pytest.fixture
def run(monkeypatch, capsys):
    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["derivations", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    return run


def test_a_formula_that_begins_with_a_minus_is_no_option(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    status, out, _ = run("derive", r"-\log p + p", "--wrt", "p")
    assert (status, bool(out), list(tmp_path.iterdir())) == (0, True, [])


def test_version(run):
    assert run("--version") == (0, f"derivations {version('derivations')}\n", "")


@pytest.mark.parametrize("name", list(app.commands))
def test_help_has_examples(run, name):
    assert f"  derivations {name}" in run(name, "--help")[1]
    assert f"  derivations {name}" in run("--help")[1]


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [(["--help"], {"derivations.terms", "rich", "flint"}), (["check", SLIPS], set())],
)
def test_heavy_libraries_stay_unloaded(arguments, unwanted):
    command = [sys.executable, "-X", "importtime", *PROGRAM[1:], *arguments]
    log = subprocess.run(command, capture_output=True, text=True).stderr
    loaded = {line.split("|")[-1].strip() for line in log.splitlines()}
    assert "click" in loaded
    assert not loaded & {"sympy", "numpy", "pandas", *unwanted}


@pytest.mark.parametrize(
    "arguments",
    [
        ["check", "missing.md"],
        ["check", SLIPS, "--output", "missing/report.txt"],
        ["fit", "missing.csv", "--target", "y"],
    ],
)
def test_an_error_is_one_line(run, arguments):
    status, out, err = run(*arguments)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert err.startswith("derivations: error: ")
    assert "missing" in err


@pytest.mark.parametrize(
    ("error", "status", "lines"), [(KeyboardInterrupt, 130, 0), (KeyError, 2, 1)]
)
def test_neither_ctrl_c_nor_a_fault_shows_a_traceback(run, monkeypatch, error, status, lines):
    def check(*paths, **options):
        raise error

    monkeypatch.setattr(documents, "check", check)
    code, out, err = run("check", SLIPS)
    assert (code, out, len(err.strip().splitlines())) == (status, "", lines)


def test_a_closed_pipe_is_quiet():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*PROGRAM, "check", SLIPS], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (1, b"")


@pytest.mark.parametrize(
    ("is_terminal", "no_color", "coloured"),
    [(True, "", True), (True, "1", False), (False, "", False)],
)
def test_colour(monkeypatch, capsys, is_terminal, no_color, coloured):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: is_terminal)
    monkeypatch.setenv("NO_COLOR", no_color)
    monkeypatch.setenv("TERM", "xterm")
    emit("\x1b[31mred\x1b[0m")
    assert ("\x1b" in capsys.readouterr().out) == coloured


def test_a_failed_write_leaves_the_old_file(tmp_path):
    (path := tmp_path / "report").write_text("old")
    with pytest.raises(KeyboardInterrupt), replacing(path) as scratch:
        scratch.write_text("half")
        raise KeyboardInterrupt
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")
