"""The outlier path: local minima of the robust objective, from the SVM to a robust loss."""

import functools
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.exceptions import ConvergenceWarning

from olkcore._base.checks import Array, check_choice, check_number
from olkcore._base.inputs import Rows, check_rows, remember_columns
from olkcore._base.labels import choose
from olkcore._base.memory import require_memory
from olkcore.robust._descent import Descent
from olkcore.robust._sample import Sample, check_loss, scores, warn_unconverged
from olkcore.robust._solver import Programme
from olkcore.robust.svc import RobustSVC

#: An exact path stops after this many breakpoints for each row of each binary problem.
EVENTS_PER_ROW = 20


@dataclass(frozen=True, eq=False)
class OutlierPath:
    """The models that :func:`outlier_path` found. The first axis of each array runs along the path.

    Attributes
    ----------
    theta, s : ndarray of shape (n_points,)
        The loss at each point. An exact path repeats a value where it jumps.
    objective : ndarray of shape (n_points,)
        :math:`J` under that loss, summed over the binary problems.
    outliers : ndarray of bool, of shape (n_points, n_samples)
        Whether each training row's margin is below ``s``, in any problem.
    classes : ndarray of shape (n_classes,)
    """

    theta: Array
    s: Array
    objective: Array
    outliers: Array = field(repr=False)
    classes: Array
    _columns: BaseEstimator = field(repr=False)
    _kernel: dict[str, Any] = field(repr=False)
    _expansion: tuple[Array, Rows, Array, Array] = field(repr=False)

    def decision_function(self, X: Any) -> Array:
        """Return scores of shape (n_points, n_rows), with a last axis for more than two classes."""
        flat = scores(self._kernel, check_rows(X, self._columns), *self._expansion)
        result = flat.reshape(len(flat), len(self.s), -1).swapaxes(0, 1)
        return result[:, :, 0] if result.shape[2] == 1 else result

    def predict(self, X: Any) -> Array:
        """Return labels of shape (n_points, n_rows)."""
        return np.array([choose(self.classes, point) for point in self.decision_function(X)])


def outlier_path(
    X: Any,
    y: Any,
    *,
    vary: str = "s",
    grid: Any = None,
    theta: float = 0.0,
    s: float = 0.0,
    sample_weight: Any = None,
    **parameters: Any,
) -> OutlierPath:
    """Follow the robust SVM from the plain SVM to the loss with the given ``theta`` and ``s``.

    Each point is a local minimum, found by descent from the point before. The s-path raises
    ``s`` from the SVM's smallest margin, and the model is constant between its breakpoints. The
    theta-path lowers ``theta`` from 1, and the model is linear between its breakpoints. Both
    jump when a margin meets ``s``.

    Parameters
    ----------
    X : array-like or sparse matrix of shape (n_samples, n_features)
    y : array-like of shape (n_samples,)
    vary : {"s", "theta"}
        The parameter that moves. The other stays at its given value.
    grid : int or sequence of float, optional
        How many evenly spaced points to visit, the first being the SVM, or the values themselves:
        increasing for ``s``, decreasing for ``theta``. By default the path is exact, and visits
        every breakpoint. The exact theta-path has many, so keep it for a few hundred rows.
    theta, s : float
        The loss at the end of the path.
    sample_weight : array-like of shape (n_samples,), optional
    **parameters
        ``C``, ``kernel`` and the other parameters of :class:`RobustSVC`.

    Returns
    -------
    OutlierPath
        The arrays ``theta``, ``s``, ``objective`` and ``outliers``, and the methods
        ``decision_function`` and ``predict``, each with one entry for every point of the path.

    References
    ----------
    Suzumura, Ogawa, Sugiyama and Takeuchi (2014), ICML.

    Examples
    --------
    >>> X = [[-2], [-1.5], [-1], [-0.5], [0.5], [1], [1.5], [2], [3]]
    >>> path = outlier_path(X, [0, 0, 0, 0, 1, 1, 1, 1, 0], kernel="linear")
    >>> path.s.round(2).tolist(), path.objective.round(2).tolist()
    ([-2.2, -2.2, 0.0], [5.14, 4.7, 2.5])
    """
    model = RobustSVC(**parameters)
    check_choice("vary", vary, ("s", "theta"))
    check_number("C", model.C, 0, above=True)
    check_loss(theta, s)
    check_number("s", s)
    grid = _check_grid(grid, vary)
    sample = Sample(model, X, y, sample_weight)
    costs = sample.costs(model.C)
    found = [Descent(sample.K, signs, costs, sample.tol, sample.max_iter) for signs in sample.signs]
    expected = len(costs) if grid is None else grid if np.ndim(grid) == 0 else len(grid)
    size = 24.0 * expected * sample.signs.size
    require_memory(size, f"A path of up to {expected:,} points", "Pass a small grid, such as 21.")
    return record(model, X, sample, found, _points(found, vary, grid, float(theta), float(s)))


def descend_all(found: list[Descent], theta: float, s: float) -> tuple[float, float]:
    """Move every binary problem to a local minimum, and return the point of the path."""
    for one in found:
        one.descend(theta, s)
    return theta, s


def record(
    model: RobustSVC,
    X: Any,
    sample: Sample,
    found: list[Descent],
    moves: Iterator[tuple[float, float]],
) -> OutlierPath:
    """Store the solutions each time that ``moves`` has brought them to a new theta and s."""
    points, variables = [], []
    outliers: list[Array] = []
    for point in moves:
        points.append((*point, sum(one.objective(*point) for one in found)))
        variables += [one.programme.x for one in found]
        outliers.append(np.zeros(sample.all_rows.shape[0], dtype=bool))
        outliers[-1][sample.kept] = np.any([one.below(point[1]) for one in found], axis=0)
    if not all(one.converged for one in found):
        warn_unconverged()
    support, coef, offset = sample.expansion(np.array(variables))
    remember_columns(model, X)
    thetas, thresholds, objective = np.array(points).T
    expansion = support, sample.vectors(support), coef, offset
    masks = np.array(outliers)
    return OutlierPath(
        thetas, thresholds, objective, masks, sample.classes, model, sample.kernel, expansion
    )


def _check_grid(grid: Any, vary: str) -> Any:
    if grid is None:
        return None
    if np.ndim(grid) == 0:
        check_number("grid, unless a list,", grid, 2, integer=True)
        return int(grid)
    for i, value in enumerate(grid):
        check_number(f"grid[{i}]", value, *((-np.inf, 0) if vary == "s" else (0, 1)))
    values = np.array(grid, dtype=float)
    if not values.size or (np.diff(values) * (1 if vary == "s" else -1) < 0).any():
        order = "increasing" if vary == "s" else "decreasing"
        raise ValueError(f"grid must hold {order} values of {vary}, not {values.tolist()}.")
    return values


def _points(
    found: list[Descent], vary: str, grid: Any, theta: float, s: float
) -> Iterator[tuple[float, float]]:
    """Move the solutions along the path, yielding theta and s at each point to be recorded."""
    descend = functools.partial(descend_all, found)
    smallest = min(s, *(one.margins[one.costs > 0].min() for one in found))
    start = (theta, smallest) if vary == "s" else (1.0, s)
    if not isinstance(grid, np.ndarray):
        yield start
    if isinstance(grid, int):
        grid = (np.linspace(smallest, s, grid) if vary == "s" else np.linspace(1, theta, grid))[1:]
    if grid is not None:
        yield from (descend(theta, x) if vary == "s" else descend(x, s) for x in grid)
        return

    now = -np.inf if vary == "s" else 1.0
    for _ in range(EVENTS_PER_ROW * sum(len(one.signs) for one in found)):
        if vary == "s":
            if smallest == s or now == s:
                return
            now = min(s, *(_next_threshold(one, now) for one in found))
            yield descend(theta, now)
            continue
        if now == theta:
            return
        descend(now, s)  # at theta = 1 this only names the outliers
        now = max(theta, now - min(_next_event(one, s) for one in found))
        for one in found:
            one.reweight(now)
        yield now, s
        before = [one.margins for one in found]
        descend(now, s)
        if not np.allclose(before, [one.margins for one in found], rtol=0, atol=1e-9):
            yield now, s
    warnings.warn(
        f"The exact path reached its cap on breakpoints at {vary}={now:g}. Pass a grid.",
        ConvergenceWarning,
        stacklevel=3,
    )


def _next_threshold(one: Descent, s: float) -> float:
    """Return the smallest margin above ``s``, at which the s-path next jumps."""
    ahead = (one.costs > 0) & (one.margins > s + one.programme.tolerance())
    return float(one.margins[ahead].min(initial=np.inf))


def _next_event(one: Descent, s: float) -> float:
    """Return how far theta can fall before the solution stops moving in a straight line.

    The rate at which the coefficients change solves a programme of its own. A row with margin 1
    may move wherever its bounds allow, an outlier follows its falling bound, and the rest stay.
    """
    tol, margins, alpha = one.programme.tolerance(), one.margins, one.signs * one.programme.x
    on_margin, slack = np.abs(margins - 1) <= 10 * tol, 1e-9 * one.costs
    forced = np.where(one.outliers, -one.costs, 0.0)
    wide = 1e9 * one.costs.sum()
    least = np.where(on_margin & (alpha > slack), -wide, forced)
    most = np.where(on_margin & (alpha < one.caps - slack), wide, forced)
    ends = one.signs * least, one.signs * most
    rates = Programme(one.programme.K, np.zeros(len(alpha)), 1e-3 * tol)
    rates.solve(np.minimum(*ends), np.maximum(*ends))
    d_alpha, d_margins = one.signs * rates.x, one.signs * rates.scores

    learnt = one.costs > 0
    gaps = [
        (-alpha, d_alpha, on_margin & (alpha > slack)),
        (one.caps - alpha, d_alpha, on_margin & (alpha < one.caps - slack)),
        (1 - margins, d_margins, learnt & ~on_margin),
        (s - margins, d_margins, learnt & (np.abs(s - margins) > tol)),
    ]
    with np.errstate(divide="ignore"):
        times = np.concatenate([gap[rows] / rate[rows] for gap, rate, rows in gaps])
    return float(times[times > 0].min(initial=np.inf))
