from functools import partial
from xml.etree import ElementTree

import pytest
import sympy as sp

from numeric import NumericError, Solver, plots

NAME = r"$\frac{ <b>&"


def panels():
    return [partial(plots.data_and_curve, ([1, 2], [3, 5]), ([1, 2], [3, 5]), (NAME, "y"))]


def texts(path):
    return set(ElementTree.parse(path).getroot().itertext())


@pytest.mark.parametrize(
    ("suffix", "start"), [("png", b"\x89PNG"), ("svg", b"<?xml"), ("PDF", b"%PDF")]
)
def test_the_same_picture_gives_the_same_bytes(tmp_path, suffix, start):
    first, second = (tmp_path / f"{name}.{suffix}" for name in "ab")
    for path in first, second:
        plots.save(panels(), path, "title", 1)
    assert first.read_bytes() == second.read_bytes()
    assert first.read_bytes().startswith(start)


def test_a_label_stays_text(tmp_path):
    plots.save(panels(), tmp_path / "a.svg", "title", 1)
    assert NAME in texts(tmp_path / "a.svg")


def test_another_suffix_is_refused(tmp_path):
    with pytest.raises(NumericError, match="must end in"):
        plots.save(panels(), tmp_path / "a.gif", "title")


def test_learning_rates(tmp_path):
    w = sp.Symbol("w")
    rates = {"right": 0.1, "too large": 1.05}
    plots.plot_learning_rates(Solver(w**2, {w: 2 * w}), {"w": 1}, rates, tmp_path / "a.svg")
    assert {"right: rate 0.1", "too large: rate 1.05"} <= texts(tmp_path / "a.svg")
