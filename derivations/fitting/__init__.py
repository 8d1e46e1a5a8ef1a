"""A derivation and data give a fitted model, with its errors and its predictions.

The scikit-learn estimator is in `derivations.fitting.estimator`, as it needs an extra.
"""

from derivations.fitting.fitted import Fit, fit
from derivations.fitting.options import FitError, Options

__all__ = ["Fit", "FitError", "Options", "fit"]
