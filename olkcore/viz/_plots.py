"""Plots and tables that several chapters share."""

import re
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from olkcore._base.checks import Array
from olkcore._base.extras import import_extra
from olkcore.viz import colours

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame


def plot_classes(ax: "Axes", X: Array, y: Array, **options: Any) -> None:
    """Scatter the first two columns: blue discs where ``y > 0``, orange triangles elsewhere."""
    X, positive = np.asarray(X), np.asarray(y) > 0
    options = {"s": 16, "linewidths": 0.3, "edgecolors": "white", **options}
    ax.scatter(*X[positive, :2].T, color=colours.POSITIVE, marker="o", **options)
    ax.scatter(*X[~positive, :2].T, color=colours.NEGATIVE, marker="^", **options)
    ax.set(xlabel="$x_1$", ylabel="$x_2$")


def plot_boundary(
    ax: "Axes",
    score: Callable[[Array], Array],
    limits: Sequence[float],
    *,
    color: str = colours.METHOD,
    shade: bool = True,
    linestyle: str = "solid",
    label: str | None = None,
    resolution: int = 70,
) -> None:
    """Draw the curve on which ``score`` is zero, and tint each side with its class's colour.

    ``score`` maps an array of points to their scores. ``limits`` is
    ``(left, right, bottom, top)``, and becomes the limits of the axes.
    """
    left, right, bottom, top = limits
    x1, x2 = np.meshgrid(np.linspace(left, right, resolution), np.linspace(bottom, top, resolution))
    f = np.reshape(score(np.column_stack([x1.ravel(), x2.ravel()])), x1.shape)
    if shade:
        reach = np.abs(f).max() + 1
        sides = [colours.NEGATIVE, colours.POSITIVE]
        ax.contourf(x1, x2, f, [-reach, 0, reach], colors=sides, alpha=0.12, zorder=0)
    if f.min() < 0 < f.max():
        ax.contour(x1, x2, f, [0], colors=color, linestyles=linestyle, linewidths=1.7)
    if label:
        ax.plot([], [], color=color, linestyle=linestyle, label=label)
    ax.set(xlim=(left, right), ylim=(bottom, top))


def plot_spread(ax: "Axes", x: Any, runs: Any, **options: Any) -> None:
    """Draw the mean of ``runs`` (a row for each seed) in a band of one standard deviation."""
    mean, spread = np.mean(runs, axis=0), np.std(runs, axis=0)
    line = ax.plot(x, mean, **options)[0]
    ax.fill_between(x, mean - spread, mean + spread, color=line.get_color(), alpha=0.18, lw=0)


def table(frame: "DataFrame", digits: int | None = None) -> None:
    """Show a table, with ``digits`` decimals if given, and its index unless that only counts."""
    counts = frame.index.dtype.kind in "iu" and frame.index.name is None
    if not counts:  # row names become ordinary columns, under a single header row
        frame = frame.reset_index(names=[name or " " for name in frame.index.names])
    options: dict[str, Any] = {"index": False, "na_rep": "–"}
    if digits is not None:
        options["float_format"] = f"{{:z.{digits}f}}".format
    frame = frame.rename_axis(columns=[None] * frame.columns.nlevels)
    markup = frame.to_html(border=0, classes="olk-table", justify="unset", **options)
    markup = re.sub(r"(?<=<td>)-(?=\d)", "−", markup)
    import_extra("IPython.display", "notebook").display(
        {"text/html": markup, "text/plain": frame.to_string(**options)}, raw=True
    )
