"""What `numeric` tells its callers when it cannot answer, or can only answer with a caveat."""


class NumericError(ValueError):
    """The base of the errors meant for users."""


class DataError(NumericError):
    """The data does not fit the formula. The message names the variable, and the row if any."""


class FormulaError(NumericError):
    """An expression is outside the vocabulary of `numeric.expressions`, or is stored wrongly."""


class RankWarning(UserWarning):
    """A matrix to invert was singular, so the answer is the one of minimum norm."""


class ConvergenceWarning(UserWarning):
    """An iteration ended without finding a minimum."""
