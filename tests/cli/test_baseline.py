import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from derivations.cli import app


@pytest.fixture
def check(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *words: CliRunner().invoke(app, ["check", "--baseline", "known.json", *words])


def test_only_new_findings_fail_the_book(check):
    page = Path("a.md")
    page.write_text("$1 + 1 = 3$")
    assert check(".", "--update-baseline").exit_code == 0
    page.write_text("New words.\n\nAnd $1 + 1  = 3$")
    moved = check(".")
    assert (moved.exit_code, moved.stdout.split("; ")[-1]) == (0, "1 in the baseline\n")
    for text in ("$1 + 1 = 3$ $1 + 1 = 3$", "$1 + 4 = 3$", "$1 + 1 = 4$"):
        page.write_text(text)
        assert check(".").exit_code == 1
    page.write_text("$1 + 1 = 2$")
    assert "1 of its findings are gone" in check(".").stderr


def test_an_update_keeps_what_was_not_checked(check):
    for name in ("a.md", "b.md"):
        Path(name).write_text("$1 + 1 = 3$")
        check(name, "--update-baseline")
    rows = json.loads(Path("known.json").read_text())["findings"]
    assert [(row["path"], row["step"]) for row in rows] == [
        ("a.md", "1 + 1 = 3"),
        ("b.md", "1 + 1 = 3"),
    ]


@pytest.mark.parametrize("content", ["", "{}", '{"format": 1, "findings": [1]}'])
def test_another_file_is_neither_used_nor_replaced(check, content):
    Path("a.md").write_text("$1 + 1 = 3$")
    Path("known.json").write_text(content)
    assert "known.json: " in str(check("a.md", "--update-baseline").exception)
    assert Path("known.json").read_text() == content
