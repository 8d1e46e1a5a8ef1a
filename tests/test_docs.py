"""The examples in the docs: `pycon` blocks are doctests, and `$ derivations ...` commands run."""

import doctest
import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest

from derivations.cli import main

ROOT = Path(__file__).parents[1]
PAGES = {
    path.name: path.read_text("utf-8") for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")]
}


def blocks(text, language):
    return re.findall(rf"^```{language}\n(.*?)^```$", text, re.MULTILINE | re.DOTALL)


def commands(text):
    """Each command of the `console` blocks, with the output shown for it."""
    sessions = "".join(blocks(text, "console")).replace("\\\n", " ")
    return re.findall(r"^\$ (derivations .*)\n((?:(?!\$ ).*\n)*)", sessions, re.MULTILINE)


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("page", sorted(page for page in PAGES if blocks(PAGES[page], "pycon")))
def test_python_examples(page):
    text = "\n".join(blocks(PAGES[page], "pycon"))
    test = doctest.DocTestParser().get_doctest(text, {}, page, page, 0)
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    assert not runner.run(test).failed


@pytest.mark.parametrize("page", sorted(page for page in PAGES if commands(PAGES[page])))
def test_commands(page, monkeypatch, capsys):
    """Output that is shown must match, with `...` for whatever is left out."""
    for command, shown in commands(PAGES[page]):
        words = shlex.split(command, comments=True)
        monkeypatch.setattr(sys, "argv", words[: words.index(">")] if ">" in words else words)
        with pytest.raises(SystemExit) as stop:
            main()
        printed = "".join(capsys.readouterr())
        assert "internal error" not in printed, command
        assert (stop.value.code or 0) < 2 or "error" in shown, f"{command}\n{printed}"
        flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
        matches = doctest.OutputChecker().check_output(shown, printed, flags)
        assert matches or not shown.strip(), f"{command}\n{printed}"
