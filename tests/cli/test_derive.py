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
