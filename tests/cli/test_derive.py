import json

import pytest
from click.testing import CliRunner

from derivations.cli import app

LOSS = ["derive", r"-\sum_i \log(\theta e^{-\theta x_i})", "--wrt", r"\theta"]


@pytest.mark.parametrize(
    ("name", "start"),
    [("a.tex", r"\documentclass"), ("a.md", "# The minimum"), ("a.py", '"""'), ("a.txt", "The ")],
)
def test_the_suffix_picks_the_format(name, start, tmp_path):
    assert CliRunner().invoke(app, [*LOSS, "-o", str(tmp_path / name)]).exit_code == 0
    assert (tmp_path / name).read_text("utf-8").startswith(start)


def test_json():
    result = CliRunner().invoke(app, [*LOSS, "--format", "json"])
    assert json.loads(result.stdout)["solution"] == {"theta": r"\frac{1}{\bar{x}}"}


def test_an_identity_needs_no_unknowns():
    result = CliRunner().invoke(app, ["derive", "(a + b)^2 = a^2 + 2ab + b^2"])
    assert result.exit_code == 0 and "(multiply out)" in result.stdout


def test_differentiate_writes_the_backward_pass():
    words = ["differentiate", "L = h^3", "--wrt", "x", "--given", "h = 2x", "--order", "2"]
    exec(CliRunner().invoke(app, [*words, "--format", "python"]).stdout, module := {})
    assert module["backward"](x=1.0) == {"L": 8, "d_x": 24, "dd_x_x": 48}


@pytest.mark.parametrize(("name", "start"), [("a.tex", r"\documentclass"), ("a.py", '"""')])
def test_the_catalog_takes_the_same_formats(name, start, tmp_path):
    assert CliRunner().invoke(app, ["catalog", "ridge", "-o", str(tmp_path / name)]).exit_code == 0
    assert (tmp_path / name).read_text("utf-8").startswith(start)
