"""What an exported module needs to be right or raise. Each function is copied into its source.

They stand on NumPy and SciPy alone, and on each other.
"""

from collections.abc import Callable, Collection
from typing import Any

import numpy as np
from scipy import optimize

Named = dict[str, Any]


def checked(data: Named, shapes: Named) -> Named:
    """The data as finite floats. A dimension in `shapes` is (the name of a size, a number more)."""
    sizes = dict.fromkeys([None], 0)
    for name, shape in shapes.items():
        data[name] = array = np.asarray(data[name], dtype=float)
        if not (array.size and np.isfinite(array).all()):
            raise ValueError(f"{name} is empty or not finite")
        if array.ndim != len(shape) or any(
            sizes.setdefault(size, length - more) != length - more
            for (size, more), length in zip(shape, array.shape, strict=True)
        ):
            raise ValueError(f"the shape {array.shape} of {name} does not fit the formula")
    return data


def linear_solve(matrix: Any, right: Any) -> Any:
    """The x with matrix @ x = right, unless float64 would leave it fewer than 7 digits."""
    units = np.sqrt(np.abs(np.diagonal(matrix)))
    units[units == 0] = 1
    if not np.linalg.cond(matrix / units / units[:, None]) < 1e9:
        raise np.linalg.LinAlgError("too nearly singular: centre the columns, or drop one")
    return np.linalg.solve(matrix, right.reshape(len(right), -1)).reshape(right.shape)


def steady(formula: Callable[..., Named], data: Named, varied: Collection[str]) -> Named:
    """The formula's results, if they survive a change in the last bits of the data."""
    random = np.random.default_rng(0)

    def shaken(share: float) -> Named:
        noise = {name: share * random.normal(size=np.shape(data[name])) for name in varied}
        return formula(**data | {name: data[name] * (1 + noise[name]) for name in varied})

    with np.errstate(all="ignore"):
        answer, trials, far = formula(**data), [shaken(4e-16), shaken(4e-16)], shaken(1e-4)
    for name, value in answer.items():
        allowed = 1e-8 * abs(value) + 1e-9 * np.nan_to_num(abs(far[name] - value))
        if not all(np.all(abs(trial[name] - value) <= allowed) for trial in trials):
            raise ValueError(f"float64 does not determine {name}: is a column nearly constant?")
    return answer


def broken(givens: list[tuple[Any, Any, str, str]]) -> str | None:
    """The first given that fails. Each is (value, the size of its terms, relation to 0, text)."""
    for value, size, relation, text in givens:
        slack = 1e-9 * size
        if relation.endswith("definite"):
            least = np.linalg.eigvalsh(value)[0] + (relation != "definite") * np.max(slack)
            holds = least > 0 and np.allclose(value, value.T, atol=np.max(slack))
        elif relation in ("=", "integer"):
            holds = abs(value - np.rint(value) * (relation == "integer")) <= slack + 1e-300
        else:
            holds = value != 0 if relation == "!=" else value >= -slack
        if not np.all(holds):
            return text
    return None


def flattened(point: Named) -> tuple[Any, Callable[[Any], Named]]:
    """The unknowns as one vector, and the way back."""
    cuts = np.cumsum([np.size(value) for value in point.values()])[:-1]

    def named(flat: Any) -> Named:
        pieces = zip(point, np.split(flat, cuts), strict=True)
        return {name: piece.reshape(np.shape(point[name]))[()] for name, piece in pieces}

    return np.concatenate([np.ravel(value) for value in point.values()], dtype=float), named


def curves_down(slope: Callable[[Named], Named], point: Named, sign: int) -> bool:
    """Whether the Hessian, by differences, shows a stationary point to be no minimum."""
    flat, named = flattened(point)
    steps = np.diag(1e-6 * np.maximum(abs(flat), 1e-3 * abs(flat).max() or 1))
    ends = [[flattened(slope(named(flat + way * s)))[0] for s in steps] for way in (sign, -sign)]
    hessian = (np.array(ends[0]) - ends[1]) / np.diagonal(steps)[:, None]
    units = np.sqrt(abs(np.diagonal(hessian))) + 1e-150
    return bool(np.linalg.eigvalsh(hessian / units / units[:, None])[0] < -1e-4)


def searched(
    value: Callable[[Named], float],
    slope: Callable[[Named], Named],
    walls: Callable[[Named], list[tuple[Any, Any, str, str]]],
    start: Named,
    sign: int,
    spreads: list[float],
) -> Named:
    """The best end of searches from around `start`, if a second search ends there too."""
    first, named = flattened(start)

    def loss(flat: Any) -> float:
        try:
            return float(np.nan_to_num(sign * value(named(flat)), nan=1e300))
        except np.linalg.LinAlgError:
            return 1e300

    def gaps(flat: Any, kind: str) -> Any:
        kept = ("=",) if kind == "eq" else (">=", ">")
        parts = [np.ravel(gap) for gap, _, relation, _ in walls(named(flat)) if relation in kept]
        return np.concatenate([[], *parts])

    kinds = [kind for kind in ("eq", "ineq") if len(gaps(first, kind))]
    random, ends = np.random.default_rng(0), []
    with np.errstate(all="ignore"):
        for spread in spreads:
            flat = first + spread * (abs(first) + (first == 0)) * random.uniform(0, 1, len(first))
            for _ in range(3):
                unit = abs(loss(flat)) + 1e-6 if kinds else 1.0
                flat = optimize.minimize(
                    lambda flat, unit=unit: loss(flat) / unit,
                    flat,
                    jac=lambda flat, unit=unit: sign * flattened(slope(named(flat)))[0] / unit,
                    method="SLSQP" if kinds else "BFGS",
                    constraints=[{"type": k, "fun": gaps, "args": [k]} for k in kinds],
                    tol=1e-16,
                ).x
            flat[abs(flat) < 1e-12 * max(abs(flat).max(), 1e-3) * bool(kinds)] = 0
            if abs(loss(flat)) < 1e300 and not broken(walls(named(flat))):
                ends.append(flat)
        ends.sort(key=loss)
    for other in ends[1:]:
        if np.allclose(other, ends[0], rtol=1e-6, atol=1e-8 * abs(ends[0]).max()):
            return named(ends[0])
    raise ValueError("no two searches end at one best point: scale the data, or pass a start")
