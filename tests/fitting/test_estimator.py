import json
import pickle
from copy import deepcopy
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from derivations.fitting import FitError
from derivations.fitting.estimator import Regressor
from numeric import RankWarning

rng = np.random.default_rng(0)
X = rng.normal(size=(50, 2))
Y = 1 + X[:, 0] ** 2 - 2 * X[:, 1] + 0.01 * rng.normal(size=50)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "estimator", [Regressor(), Regressor(ridge=0.5, fit_intercept=False)], ids=repr
)
def test_scikit_learns_own_checks(estimator):
    results = check_estimator(estimator, on_fail=None)
    assert len(results) > 40
    assert [(r["check_name"], r["exception"]) for r in results if r["status"] == "failed"] == []


def test_a_grid_search_over_a_pipeline_finds_the_degree():
    grid = {"regressor__degree": [1, 2], "regressor__ridge": [0, 100]}
    search = GridSearchCV(make_pipeline(StandardScaler(), Regressor()), grid, cv=3).fit(X, Y)
    assert search.best_params_ == {"regressor__degree": 2, "regressor__ridge": 0}


def test_a_loss_of_ones_own():
    x = np.linspace(0, 1, 9)[:, None]
    curve = Regressor(loss=r"\sum_i (y_i - b e^{w x_i})^2").fit(x, 2 * np.exp(x[:, 0] / 2))
    assert curve.predict([[2]]) == pytest.approx([2 * np.e])


def test_a_warning_is_of_its_own_kind():
    with pytest.warns(RankWarning, match="rank 1 of 2"):
        Regressor().fit([[1, 2], [2, 4], [3, 6]], [1, 2, 4])
    separating = Regressor(loss=r"\sum_i (\log(1 + e^{w x_i}) - y_i w x_i)")
    with pytest.warns(ConvergenceWarning, match="no single best point"):
        separating.fit([[-2], [-1], [1], [2]], [0, 0, 1, 1])


def test_it_is_stored_as_plain_data(tmp_path):
    frame = pd.DataFrame(X, columns=["p", "q"])
    fitted = Regressor(degree=2, ridge=0.1).fit(frame, Y)
    joblib.dump(fitted, tmp_path / "model")
    for copy in pickle.loads(pickle.dumps(fitted)), joblib.load(tmp_path / "model"):
        assert copy.predict(frame).tolist() == fitted.predict(frame).tolist()
    assert json.loads(json.dumps(fitted.__getstate__()))["format"] == 1


def test_format_one_still_opens():
    stored = pickle.loads(Path(__file__).with_name("regressor-format-1.pickle").read_bytes())
    assert stored.predict([[7]]) == pytest.approx([14.2])
    assert stored.fit([[0], [1]], [1, 3]).coef_ == pytest.approx([2])


def test_a_later_format_is_refused():
    with pytest.raises(FitError, match="format 2"):
        Regressor().__setstate__({"format": 2})


def test_a_copy_keeps_its_metadata_requests():
    with sklearn.config_context(enable_metadata_routing=True):
        asking = Regressor().set_fit_request(sample_weight="counts")
        for copy in (pickle.loads(pickle.dumps(asking)), deepcopy(asking.fit(X, Y))):
            assert copy.get_metadata_routing().fit.requests == {"sample_weight": "counts"}
        plain = deepcopy(Regressor()).get_metadata_routing()
        assert plain.fit.requests == {"sample_weight": None}
