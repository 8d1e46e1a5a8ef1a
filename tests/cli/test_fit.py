import json
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from derivations.cli import main

LINE = "x,y\n1,6\n2,5\n3,7\n4,9\n5,12\n"


@pytest.fixture
def fit(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("new.csv").write_text("x\n7\n")

    def fit(*arguments, table=LINE):
        Path("t.csv").write_text(table, "utf-8")
        monkeypatch.setattr(sys, "argv", ["derivations", "fit", "t.csv", "--target=y", *arguments])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code or 0, *capsys.readouterr()

    return fit


def test_the_report(fit):
    status, out, err = fit("--predict", "new.csv")
    assert (status, err) == (0, "")
    for phrase in "y = 1.6 x + 3", "0.4163", "MSE", "MAE", "R²", "descent agrees", "14.2":
        assert phrase in out


def test_json(fit):
    table = "b,y,a\n" + "".join(f"{k % 4},{k * k + k % 4},{k}\n" for k in range(9))
    data = json.loads(fit("--degree=2", "--no-intercept", "--format=json", table=table)[1])
    assert data["intercept"] is None
    assert list(data["coefficients"].items()) == [("b", 1), ("b^2", 0), ("a", 0), ("a^2", 1)]


def test_what_is_passed_over_is_told(fit):
    status, out, err = fit(table="Title\n\n" + LINE)
    assert (status, out) == fit()[:2]
    assert "the header is row 3" in err


def test_a_column_name_stays_text(fit):
    name = "=cmd|$x^$\x1b[2J<b>"
    table = LINE.replace("x", name) + "\n" * 200  # Any shorter, it would count as binary.
    _, out, _ = fit("--predict=t.csv", "-o", "out.csv", "--plot=fit.svg", table=table)
    assert "\x1b" not in out
    assert Path("out.csv").read_text().startswith("'=cmd")
    texts = set(ElementTree.parse("fit.svg").getroot().itertext())
    assert {name.replace("\x1b", "\ufffd"), "Residuals", "closed form"} <= texts


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--features=z"], "no column is called 'z'"),
        (["--predict=absent.csv"], "absent.csv"),
        (["--predict=new.csv", "-o", "t.csv"], "will not be overwritten"),
        (["-o", "out.csv"], "add --predict"),
        (["--plot=fit.gif"], ".png, .svg or .pdf"),
        (["--loss=(y_i - w"], "^"),
    ],
)
def test_a_wrong_call(fit, arguments, message):
    status, out, err = fit(*arguments)
    assert (status, out) == (2, "")
    assert message in err
