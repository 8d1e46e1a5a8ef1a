"""A fit as text for the terminal, and as plain data for JSON."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

import numpy as np
import sympy as sp
from rich.cells import cell_len

from derivations.fitting.fitted import Fit
from derivations.fitting.inference import Inference
from derivations.terms import Unsupported, to_text
from derivations.terms.from_sympy import from_sympy
from numeric.expressions import Stack
from numeric.tables import Columns

SCORES = {
    "mse": "MSE",
    "mae": "MAE",
    "r_squared": "R²",
    "residual_sd": "residual s.d.",
    "log_likelihood": "log-likelihood",
    "accuracy": "accuracy",
}
DIGITS = 10
LONG_NUMBER = re.compile(r"(?<![\w.])(0\.0000\d+|\d{12,}(\.\d+)?)(?![\w.])")


def digits_for(fit: Fit, least: int = DIGITS, share: float = 1e-6) -> int:
    """So many that rounding the coefficients moves the fit by only `share` of its residuals."""
    model, data = fit.model, fit.roles.data(fit.sample)
    if model.prediction is None or model.classes:
        return least
    with np.errstate(all="ignore"):
        fitted = model.predict(fit.point, data)
        allowed = share * np.std(data.target - fitted) + 10.0 ** (1 - least) * np.std(fitted)
        for digits in range(least, 17):
            cut = np.vectorize(lambda value, digits=digits: float(f"{value:.{digits}g}"))
            point = {name: cut(value) for name, value in fit.point.items()}
            if np.sqrt(np.mean((model.predict(point, data) - fitted) ** 2)) <= allowed:
                return digits
    return 17


def equation(fit: Fit, digits: int | None = None) -> str | None:
    """The fitted equation, or None if the loss implies no prediction."""
    target, predicted = fit.roles.target, fit.model.prediction
    digits = digits or digits_for(fit)
    if fit.model.classes:
        return f"{target} = the class with the largest sum of coefficients times features"
    if fit.is_linear:
        parts = [f"{value:.{digits}g} {term}" for term, value in fit.coefficients.items()]
        parts += [f"{fit.intercept:.{digits}g}"] if fit.intercept is not None else []
        line = parts[0] + "".join(f" - {p[1:]}" if p[0] == "-" else f" + {p}" for p in parts[1:])
        is_logistic = fit.model.options.method == "logistic"
        return (
            f"P({target} = {fit.classes[1]}) = sigmoid({line})"
            if is_logistic
            else f"{target} = {line}"
        )
    if predicted is None:
        return None
    numbers = {
        sp.Symbol(name): sp.Float(f"{value:.{digits}g}")
        for name, value in fit.point.items()
        if not np.ndim(value)
    }
    columns = {**dict(zip("x", fit.roles.features, strict=False)), **fit.roles.named}
    numbers |= {
        cell: sp.Symbol(columns[cell.base.name])
        for cell in predicted.atoms(sp.Indexed)
        if cell.rank == 1 and cell.base.name in columns and cell.indices[0].is_Symbol
    }
    formula = predicted.args[0] if isinstance(predicted, Stack) else predicted
    with sp.evaluate(False):
        formula = formula.xreplace(numbers)
    try:
        written = to_text(from_sympy(formula))
    except Unsupported:
        written = str(formula)
    return f"{target} = {LONG_NUMBER.sub(lambda long: f'{float(long[0]):.{digits}g}', written)}"


def text(fit: Fit, predictions: Iterable[Columns] | None = None) -> Iterator[str]:
    """The report, piece by piece. Column names stand as they are, so escape it for a terminal."""
    pieces = _predictions(fit, predictions or ())
    first = list(islice(pieces, 1))  # A table that cannot be read should fail before any output.
    yield "\n\n".join([_summary(fit), *first])
    yield from pieces


def _summary(fit: Fit) -> str:
    digits, tests = digits_for(fit), fit.inference
    values = fit.coefficients | ({} if fit.intercept is None else {"(intercept)": fit.intercept})
    table = [["term", "coefficient"], *([term, _number(v, digits)] for term, v in values.items())]
    if tests:
        table[0] += ["standard error", _statistic(fit), "p", "95% from", "to"]
        for row in table[1:]:
            test = tests[row[0]]
            ends = _interval_digits(test)
            row += [_number(test.error, 4), _number(test.statistic, 3), _chance(test.p)]
            row += [_number(test.low, ends), _number(test.high, ends)]
    shown = ("log_likelihood", "accuracy") if fit.model.classifies else fit.scores
    sections = [
        [f"{fit.model.title}, on {fit.rows:,} rows"],
        [equation(fit, digits) or "The loss implies no prediction, so there is no MSE, MAE or R²."],
        _aligned(table),
        _aligned([(SCORES[name], _number(fit.scores[name])) for name in shown]),
        list(_remarks(fit)),
    ]
    return "\n\n".join("\n".join(lines) for lines in sections if lines)


def _statistic(fit: Fit) -> str:
    return "z" if fit.uncertainty.freedom is None else "t"


def _chance(p: float | None) -> str:
    return "<1e-300" if p is not None and p < 1e-300 else _number(p, 2)


def _interval_digits(test: Inference) -> int:
    """Enough to tell its ends apart."""
    return int(np.clip(3 + np.log10(abs(test.statistic or 1)), 4, DIGITS))


def _predictions(fit: Fit, chunks: Iterable[Columns]) -> Iterator[str]:
    for k, chunk in enumerate(chunks):
        *features, target = chunk
        is_chance = fit.model.options.method == "logistic"
        heading = f"P({target} = {fit.classes[1]})" if is_chance else f"predicted {target}"
        rows: list[Sequence[str]] = [[*features, heading]]
        rows += zip(*(map(_number, column.tolist()) for column in chunk.values()), strict=True)
        yield "\n".join(_aligned(rows, left=0)[bool(k) :])


def data(fit: Fit, predictions: Iterable[Columns] | None = None) -> dict[str, Any]:
    offset_error, errors = fit.standard_errors
    check, descent = fit.cross_check, fit.descent
    return {
        "model": fit.model.title,
        "target": fit.roles.target,
        "rows": fit.rows,
        "equation": equation(fit, 17),
        "intercept": fit.intercept,
        "coefficients": fit.coefficients,
        "standard_errors": {
            "intercept": offset_error,
            "coefficients": errors or None,
            "basis": fit.uncertainty.basis,
        },
        "inference": {
            term: {
                "standard_error": test.error,
                _statistic(fit): test.statistic,
                "p": test.p,
                "interval": [test.low, test.high],
            }
            for term, test in fit.inference.items()
        },
        "classes": fit.classes or None,
        **dict.fromkeys(("mse", "mae", "r_squared")),
        **fit.scores,
        "cross_check": {
            "outcome": fit.outcome,
            "difference": check.difference if check and np.isfinite(check.difference) else None,
            "rows": fit.checked_rows,
        },
        "descent": descent and {"outcome": descent.outcome, "steps": descent.steps},
        "notes": list(fit.notes),
        "predictions": predictions
        and [value for chunk in predictions for value in chunk[fit.roles.target].tolist()],
    }


def _remarks(fit: Fit) -> Iterator[str]:
    basis = fit.uncertainty.basis
    yield f"Standard errors: {'none, as ' * (fit.uncertainty.errors is None)}{basis}."
    if fit.model.is_least_squares and not fit.model.options.intercept:
        yield "R²: uncentred, as there is no intercept."
    if fit.descent:
        yield f"Descent: {fit.descent.outcome} after {fit.descent.steps:,} steps."
    where = f" on {fit.checked_rows:,} of the rows" * (fit.checked_rows < fit.rows)
    yield f"Cross-check{where}: {fit.cross_check or 'inconclusive, as they fix no answer'}."


def _number(value: float | str | None, digits: int = DIGITS) -> str:
    if value is None:
        return "undefined"
    return str(value) if isinstance(value, int | str) else f"{value:.{digits}g}"


def _aligned(rows: Sequence[Sequence[str]], left: int = 1) -> list[str]:
    """Columns, of which the first `left` are flush left and the others flush right."""
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]

    def padded(k: int, cell: str) -> str:
        gap = " " * (widths[k] - cell_len(cell))
        return cell + gap if k < left else gap + cell

    return ["  ".join(padded(k, cell) for k, cell in enumerate(row)) for row in rows]
