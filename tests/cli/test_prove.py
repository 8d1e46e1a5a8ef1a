import json

import pytest
from click.testing import CliRunner

from derivations.cli import app

SQUARE = ["--given", r"A \in \mathbb{R}^{n \times n}", "--given", r"x \in \mathbb{R}^n"]


def prove(*arguments):
    return CliRunner().invoke(app, ["prove", *arguments])


@pytest.mark.parametrize(
    ("arguments", "status", "phrases"),
    [
        (["-(a - b) = b - a"], 0, ["proved"]),
        (["-h + 2h = h"], 0, ["proved"]),
        (["A^{-1} A x = x", *SQUARE], 0, ["proved", "A is invertible"]),
        (["(a + b)^2 = a^2 + 2ab + b^2", "--explain"], 0, ["read as", "both sides come to"]),
        (["(a - b)^2 = a^2 - 2ab - b^2"], 1, ["refuted", "counterexample: a =", "fix (proved)"]),
        ([r"\nabla_x x^T A x = 2 A x", *SQUARE], 1, ["refuted", "holds if A is symmetric"]),
        (["x A = x", *SQUARE], 1, ["ill-formed"]),
        (["x = (a + b"], 2, ["x = (a + b\n", "^"]),
        (["x = x", "--givn", "y"], 2, ["--givn"]),
    ],
)
def test_what_is_shown(arguments, status, phrases):
    result = prove(*arguments)
    assert result.exit_code == status
    assert [phrase for phrase in phrases if phrase not in result.output] == []


def test_json():
    result = json.loads(prove("a - b = b - a", "--format", "json").stdout)
    assert result["verdict"] == "refuted"
    assert "on the left" in result["counterexample"]
