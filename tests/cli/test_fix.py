import json
from dataclasses import replace
from pathlib import Path

import pytest
from click.testing import CliRunner

from derivations import documents
from derivations.cli import app
from derivations.documents.fixing import find_fixes

SLIP = "Für\n\n$$f = (a + b)^2 = a^2 - 2ab  + b^2$$\n\n$2 + 2 = 4$"
MENDED = SLIP.replace("-", "+")


@pytest.fixture
def fix(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def fix(name, data):
        Path(name).write_bytes(data)
        result = CliRunner().invoke(app, ["check", name, "--fix"])
        return result, Path(name).read_bytes()

    return fix


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("mark", "encoding"),
    [
        ("", "utf-8"),
        ("\ufeff", "utf-8"),
        ("\ufeff", "utf-16-le"),
        ("\ufeff", "utf-16-be"),
        ("", "cp1252"),
    ],
)
def test_no_other_byte_changes(fix, mark, encoding, newline):
    before, after = (
        (mark + text).replace("\n", newline).encode(encoding) for text in (SLIP, MENDED)
    )
    result, data = fix("a.md", before)
    assert (result.exit_code, data) == (0, after)
    assert result.stderr.startswith("derivations: fixed a.md:3:")


@pytest.mark.parametrize("options", [{"indent": 1}, {"ensure_ascii": False}])
@pytest.mark.parametrize("split", [str, lambda text: text.splitlines(keepends=True)])
def test_a_notebook_keeps_its_layout(fix, options, split):
    def notebook(text):
        cells = [("code", SLIP), ("markdown", '😀 \\ "' + text)]
        cells = [{"cell_type": kind, "source": split(text)} for kind, text in cells]
        return json.dumps({"metadata": {"cells": []}, "cells": cells}, **options).encode()

    assert fix("a.ipynb", notebook(SLIP))[1] == notebook(MENDED)


def test_a_step_that_is_wrong_on_purpose_stays(fix):
    data = ("<!-- derivations: wrong -->\n" + SLIP).encode()
    assert fix("a.md", data)[1] == data


def test_a_read_only_file_stays(fix, tmp_path):
    (path := tmp_path / "a.md").write_text(SLIP, "utf-8")
    path.chmod(0o444)
    result = CliRunner().invoke(app, ["check", "a.md", "--fix"])
    assert (result.exit_code, path.read_text("utf-8")) == (1, SLIP)
    assert "read-only" in result.stderr


@pytest.mark.parametrize(
    ("fields", "edit", "reason"),
    [
        ({"has_rival": True}, "", "another fix"),
        ({"fix": "a^2 + b^2"}, "", "would not be proved"),
        ({}, "New words. ", "has changed"),
    ],
)
def test_a_doubtful_fix_is_not_made(tmp_path, fields, edit, reason):
    (path := tmp_path / "a.md").write_text(SLIP, "utf-8")
    report = documents.check(path)
    report = replace(report, findings=tuple(replace(finding, **fields) for finding in report))
    path.write_text(edit + SLIP, "utf-8")
    fixes = find_fixes(report, lambda texts: documents.check(path, unsaved=texts))
    assert not fixes.files
    assert reason in fixes.problems[0].message
