import json

import pytest
from click.testing import CliRunner

from derivations.cli import app


def check(*arguments, stdin=None):
    return CliRunner().invoke(app, ["check", *map(str, arguments)], input=stdin)


@pytest.mark.parametrize("form", ["text", "json", "github", "sarif", "html"])
@pytest.mark.parametrize(("text", "status"), [("$1 + 1 = 2$", 0), ("$1 + 1 = 3$", 1)])
def test_each_format_to_the_screen_and_to_a_file(tmp_path, form, text, status):
    printed = check("-", "--format", form, stdin=text)
    written = check("-", "--format", form, "--output", tmp_path / "report", stdin=text)
    assert (printed.exit_code, written.exit_code, written.stdout) == (status, status, "")
    assert (tmp_path / "report").read_text("utf-8") == printed.stdout
    assert "\x1b" not in printed.stdout


@pytest.mark.parametrize(
    ("text", "options", "path"),
    [
        ("$1 + 1 = 3$", [], "<stdin>"),
        ("\\documentclass{book}\n$1 + 1 = 3$ % $2 + 2 = 4$", [], "<stdin>"),
        ("$1 + 1 = 3$ % $2 + 2 = 4$", ["--stdin-name", "a.tex"], "a.tex"),
    ],
)
def test_standard_input(text, options, path):
    findings = json.loads(check("-", "--format", "json", *options, stdin=text).stdout)["findings"]
    assert [(finding["path"], finding["verdict"]) for finding in findings] == [(path, "refuted")]


def test_a_missing_include_is_a_warning_and_a_missing_file_an_error(tmp_path):
    (main := tmp_path / "a.tex").write_text(r"\input{b} $1 + 1 = 2$")
    warned, failed = check(main), check(main, tmp_path / "c.md")
    assert (warned.exit_code, warned.stdout) == (0, "1 proved in 1 file; 1 of 1 claim proved\n")
    assert warned.stderr == f"derivations: warning: {main}:1: cannot include b: no such file\n"
    assert (failed.exit_code, failed.stdout[:8]) == (2, "1 proved")


@pytest.mark.parametrize("output", ["a.tex", "b.tex", "link"])
def test_no_input_is_overwritten(tmp_path, output):
    (tmp_path / "a.tex").write_text(r"\input{b}")
    (tmp_path / "b.tex").write_text("$1 + 1 = 2$")
    (tmp_path / "link").symlink_to("b.tex")
    before = (tmp_path / output).read_text()
    assert "is an input" in str(check(tmp_path / "a.tex", "-o", tmp_path / output).exception)
    assert (tmp_path / output).read_text() == before
