import json
from pathlib import Path

import pytest

from numeric import FormulaError, Solver, expression_from_text

STORED = json.loads(Path(__file__).with_name("ridge-format-1.json").read_text("utf-8"))


def test_a_solver_stored_in_format_1_still_opens():
    found = Solver.from_data(STORED)(X=[[0], [1], [2]], y=[0, 0, 3], lambda_=1)
    assert (*found["w"], found["b"]) == pytest.approx((1, 0))


@pytest.mark.parametrize(
    ("data", "message"), [(STORED | {"format": 3}, "upgrade"), ({"format": 1}, "incomplete")]
)
def test_other_data_is_refused(data, message):
    with pytest.raises(FormulaError, match=message):
        Solver.from_data(data)


@pytest.mark.parametrize("text", ["print(1)", "'x'.name", "Add(1, 2", "Sum()", "x", "exp(**{})"])
def test_only_formulas_are_read(text):
    with pytest.raises(FormulaError, match="cannot be read"):
        expression_from_text(text)


def test_strings_are_only_ever_names():
    assert expression_from_text("exp('1 + 1')").args[0].name == "1 + 1"
