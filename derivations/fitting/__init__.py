"""A derivation and data give a fitted model, with its errors and its predictions.

The scikit-learn estimator is in `derivations.fitting.estimator`, as it needs an extra.
"""

from derivations.fitting.fitted import Fit
from derivations.fitting.options import FitError, Options
from derivations.fitting.pipeline import fit

__all__ = ["Fit", "FitError", "Options", "fit"]
