import json

import numpy as np
import pytest
from click.testing import CliRunner

from derivations import DerivationsError
from derivations.catalog import ENTRIES, entry, learning_rates, line, workers
from derivations.cli import app


@pytest.mark.parametrize("name", ENTRIES)
def test_every_step_is_as_it_should_be_and_descent_agrees(name):
    run = entry(name).run()
    assert run.proved == run.steps > 0
    assert run.shown_wrong == run.mistakes
    assert run.as_expected


def test_the_command_reports_its_entries_in_order(monkeypatch):
    names = ["house-prices", "determinants"]
    monkeypatch.setattr(workers, "ENTRIES", {name: ENTRIES[name] for name in names})
    result = CliRunner().invoke(app, ["catalog", "--format", "json"])
    runs = json.loads(result.stdout)["derivations"]
    found = [(run["name"], run["proved"], run["shown_wrong"]) for run in runs]
    assert (result.exit_code, found) == (0, [("house-prices", 3, 1), ("determinants", 3, 0)])
    assert runs[0]["cross_check"]["outcome"] == "agrees"


def test_an_unknown_name_gets_the_nearest():
    with pytest.raises(DerivationsError, match="did you mean ridge"):
        entry("rigde")


@pytest.mark.parametrize("name", ["closed-form-1", "closed-form-2", "closed-form-3"])
def test_the_line_through_five_points(name):
    fit = entry(name).derivation().solver()(**line.sample())
    assert (fit["w"], fit["b"], fit["w"] * 7 + fit["b"]) == pytest.approx((1.6, 3, 14.2), 1e-14)


def test_the_normal_equation_on_five_points_and_on_grades():
    solver, points = entry("normal-equation").derivation().solver(), line.sample()
    fit = solver(X=[[x, 1] for x in points["x"]], y=points["y"])
    assert fit["w"] == pytest.approx([1.6, 3], 1e-13)
    weights = solver(**entry("normal-equation").sample())["w"]
    assert [*weights, weights @ [100, 80]] == pytest.approx([0.3, 0.7, 86])


def test_plain_descent_on_the_mean_loss():
    solver = entry("squared-loss").derivation().solver()
    point = solver.descend(line.sample(), start={"w": 1, "b": 1}, rate=0.1, steps=1000).point
    assert (f"{point['w']:.8f}", f"{point['b']:.8f}") == ("1.60000002", "2.99999993")


@pytest.mark.parametrize(("rate", "points"), [(0.1, 38), (0.001, 2824), (0.9, 38)])
def test_the_points_that_each_rate_visits(rate, points):
    solver = learning_rates.derivation().solver()
    descent = solver.descend({}, start=learning_rates.START, rate=rate, loss_change=1e-6)
    assert len(descent.path["w"]) == points


def test_four_houses_get_their_rank_and_the_shortest_weights():
    houses = entry("house-prices")
    with pytest.warns(match="rank 4 of 5"):
        fit = houses.derivation().solver()(**houses.sample())
    assert (fit.rank, fit.full_rank) == (4, 5)
    np.testing.assert_allclose(fit["w"], [188.40, 0.38663, -56.138, -92.967, -3.7378], rtol=2e-5)


def test_the_overdetermined_system():
    assert entry("overdetermined-system").derivation().solver()()["x"] == pytest.approx(
        [1 / 2, 11 / 6]
    )


@pytest.mark.parametrize(
    "name", ["squared-loss", "closed-form-1", "closed-form-2", "closed-form-3"]
)
def test_the_lines_pages_work_the_example(name):
    steps = entry(name).derivation().steps
    assert [step.right.text for step in steps if step.rule == "arithmetic"] == ["1.6", "3"]


def test_the_normal_equation_states_what_it_needs_and_what_it_finds():
    text = " ".join(entry("normal-equation").derivation().text().split())
    assert "Xᵀ X to be invertible" in text and "global minimum" in text
