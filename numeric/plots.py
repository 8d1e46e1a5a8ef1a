"""Pictures of fits and of descents, as PNG, SVG or PDF.

A picture is a list of panels, each a function here with all its arguments but the axes. Labels are
plain text, never TeX, and the same picture gives the same bytes.
"""

import warnings
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import get_font_names
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullFormatter
from numpy.typing import ArrayLike, NDArray
from scipy.interpolate import make_interp_spline

from numeric.errors import NumericError

if TYPE_CHECKING:
    from numeric import Solver

Panel = Callable[[Axes], object]

UNDATED: dict[str, dict[str, Any]] = {
    ".png": {},
    ".svg": {"Date": None},
    ".pdf": {"CreationDate": None},
}
DATA, MODEL, GUIDE = "#0072b2", "#d55e00", "#777777"
FONTS = ("DejaVu Sans", "Noto Sans CJK SC", "Noto Sans CJK JP", "PingFang SC", "Microsoft YaHei")
STYLE: dict[Any, Any] = {
    "text.parse_math": False,
    "text.usetex": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 11,
    "axes.formatter.use_mathtext": False,
    "legend.frameon": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "numeric",
}
FINE, COARSE = 321, 41


def check_suffix(path: Path) -> None:
    if path.suffix.lower() not in UNDATED:
        raise NumericError(f"{path.name}: a plot's name must end in .png, .svg or .pdf")


def save(panels: Sequence[Panel], path: Path, title: str, columns: int = 2) -> None:
    """Draw `panels` in a grid, in the format that the name of `path` asks for."""
    check_suffix(path)
    rows = -(-len(panels) // columns)
    fonts = [font for font in FONTS if font in get_font_names()]
    with mpl.rc_context(STYLE | {"font.family": fonts}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure(figsize=(4.8 * columns, 3.7 * rows + 0.3), layout="constrained")
        figure.suptitle(title)
        for place, panel in enumerate(panels, start=1):
            panel(figure.add_subplot(rows, columns, place))
        figure.savefig(path, dpi=130, metadata=UNDATED[path.suffix.lower()])


def data_and_curve(
    points: tuple[ArrayLike, ArrayLike],
    curve: tuple[ArrayLike, ArrayLike],
    labels: Sequence[str],
    axes: Axes,
) -> None:
    _scatter(axes, *points)
    axes.plot(*curve, color=MODEL, label="fit")
    axes.set(title="Data and fit", xlabel=labels[0], ylabel=labels[1])
    axes.legend()


def residuals(fitted: ArrayLike, observed: ArrayLike, label: str, axes: Axes) -> None:
    axes.axhline(0, color=MODEL)
    _scatter(axes, fitted, np.subtract(observed, fitted))
    axes.set(title="Residuals", xlabel=f"fitted {label}", ylabel="observed − fitted")


def probabilities(
    points: tuple[NDArray[Any], NDArray[Any]],
    curves: tuple[NDArray[Any], NDArray[Any]],
    names: Sequence[str],
    label: str,
    axes: Axes,
) -> None:
    """The second array of `points` and of `curves` has a column for each class."""
    across, shares = points
    if len(names) == 1:
        _scatter(axes, across, shares[:, 0])
    for k, name in enumerate(names):
        (line,) = axes.plot(curves[0], curves[1][:, k], label=f"P({name})", color=_colour(k, names))
        if len(names) > 1:
            own = across[shares[:, k] > 0]
            axes.plot(own, 0 * own + 1.04 + 0.04 * (k % 4), "|", color=line.get_color(), alpha=0.5)
    axes.set(title="Data and fitted probability", xlabel=label, ylabel="probability")
    _legend(axes, names)


def calibration(
    chances: NDArray[Any], shares: NDArray[Any], names: Sequence[str], axes: Axes
) -> None:
    """Rows of like probability are grouped. Both arrays have a column for each class."""
    axes.plot([0, 1], [0, 1], color=GUIDE, linewidth=0.8)
    for k, name in enumerate(names):
        groups = np.array_split(np.argsort(chances[:, k]), np.clip(len(chances) // 10, 2, 10))
        means = [[table[group, k].mean() for group in groups] for table in (chances, shares)]
        axes.plot(*means, "o-", label=name, color=_colour(k, names))
    axes.set(title="Calibration", xlabel="fitted probability", ylabel="observed share")
    _legend(axes, names)


def _colour(number: int, names: Sequence[str]) -> str:
    return MODEL if len(names) == 1 else f"C{number}"


def _legend(axes: Axes, names: Sequence[str]) -> None:
    if len(names) <= 10:
        axes.legend(fontsize=9)


def loss_per_step(steps: NDArray[Any], losses: NDArray[Any], axes: Axes) -> None:
    axes.plot(steps, losses, color=DATA, marker="." if len(steps) < 60 else "")
    if 0 < 100 * losses.min() < losses.max():
        axes.set_yscale("log")
        axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:.0e}"))
        axes.yaxis.set_minor_formatter(NullFormatter())
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    axes.set(title="Loss per step of gradient descent", xlabel="step", ylabel="loss")


def path_over_contours(
    loss: Callable[[float, float], float],
    path: NDArray[Any],
    answer: NDArray[Any] | None,
    labels: Sequence[str],
    axes: Axes,
) -> None:
    """`path` has a row of two parameters for each step; `answer` is the closed-form point."""
    steps = path[(np.abs(path) < 1e50).all(axis=1)]
    goal = steps[-1] if answer is None else answer
    across, up = (_span(np.append(steps[:, k], goal[k]), goal[k]) for k in (0, 1))
    heights = np.ma.masked_invalid(_heights(loss, across, up))
    levels = np.unique(np.quantile(heights.compressed(), np.linspace(0.12, 0.98, 9) ** 2))
    axes.contour(across, up, heights, levels, colors=GUIDE, linewidths=0.6, linestyles="-")
    axes.plot(*steps.T, ".-", color=DATA, label="descent")
    axes.plot(*steps[0], "o", color=DATA, markerfacecolor="white", label="start")
    if answer is not None:
        axes.plot(*goal, "*", color=MODEL, markersize=13, label="closed form")
    axes.set(title="Descent over the contours of the loss", xlabel=labels[0], ylabel=labels[1])
    axes.legend(frameon=True, fontsize=9)


def plot_learning_rates(
    solver: "Solver",
    start: Mapping[str, float],
    rates: Mapping[str, float],
    path: Path,
    steps: int = 12,
) -> None:
    """Plain descent on a loss of one unknown: a column for each of the labelled `rates`."""
    (name,) = solver.unknowns
    descents = {
        f"{label}: rate {rate:g}": solver.descend({}, start=start, rate=rate, steps=steps)
        for label, rate in rates.items()
    }
    visited = np.concatenate([descent.path[name] for descent in descents.values()])
    grid = _span(visited, visited.mean())
    curve = [solver.loss_at({name: value}) for value in grid]

    def on_the_curve(title: str, axes: Axes) -> None:
        points, losses = descents[title].path[name], descents[title].losses
        axes.plot(grid, curve, color=GUIDE)
        axes.plot(points, losses, ".-", color=MODEL, linewidth=1)
        axes.plot(points[0], losses[0], "o", color=MODEL, markerfacecolor="white")
        axes.set(title=title, xlabel=name, ylabel="loss")

    def from_zero(title: str, axes: Axes) -> None:
        losses = descents[title].losses
        loss_per_step(descents[title].numbers, losses, axes)
        axes.set(yscale="linear", ylim=(min(0, *losses), 1.05 * losses.max()))

    panels = [partial(row, title) for row in (on_the_curve, from_zero) for title in descents]
    save(panels, path, f"{steps} steps of gradient descent from the open circle", len(rates))


def _scatter(axes: Axes, across: ArrayLike, up: ArrayLike) -> None:
    crowded = np.size(across) > 1000
    size, alpha = (4, 0.3) if crowded else (18, 0.8)
    axes.scatter(
        across, up, size, DATA, alpha=alpha, linewidths=0, label="data", rasterized=crowded
    )


def _heights(
    loss: Callable[[float, float], float], across: NDArray[Any], up: NDArray[Any]
) -> NDArray[Any]:
    """The loss on a fine grid, from its values on a coarse one.

    A narrow valley needs cubic splines, which are exact for squared losses; a steep wall makes
    them ring, and gets straight lines.
    """
    coarse = np.linspace(0, 1, COARSE)
    us, vs = (np.linspace(axis[0], axis[-1], COARSE) for axis in (across, up))
    known = np.array([[loss(u, v) for u in us] for v in vs])
    is_gentle = np.isfinite(known).all() and (
        np.abs(np.diff(known, 4, axis=0)).max() + np.abs(np.diff(known, 4, axis=1)).max()
        < 1e-4 * np.ptp(known)
    )
    for axis in (0, 1):
        spline = make_interp_spline(
            coarse, known, 3 if is_gentle else 1, axis=axis, check_finite=False
        )
        known = spline(np.linspace(0, 1, FINE))
    return known


def _span(values: NDArray[Any], centre: float) -> NDArray[Any]:
    """Evenly spaced values that hold `values`, with room on both sides of `centre`."""
    reach = np.abs(values - centre).max() or abs(centre) or 1.0
    low = min(values.min() - 0.1 * reach, centre - 0.6 * reach)
    high = max(values.max() + 0.1 * reach, centre + 0.6 * reach)
    return np.linspace(low, high, FINE)
