"""The outlier path: local minima of the robust objective, from the SVM to a robust loss."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.exceptions import ConvergenceWarning

from olkcore._base.checks import Array, check_choice, check_number
from olkcore._base.inputs import Rows, check_rows, remember_columns
from olkcore._base.labels import choose, squeeze
from olkcore._base.memory import require_memory
from olkcore.robust._descent import Descent
from olkcore.robust._solver import Programme
from olkcore.robust._training_set import TrainingSet, check_loss, scores, warn_unconverged
from olkcore.robust.svc import RobustSVC

#: An exact path stops after this many breakpoints for each row of each binary problem.
EVENTS_PER_ROW = 20

#: A value of theta and one of s.
Point = tuple[float, float]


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
        return squeeze(result)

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
    data = TrainingSet(model, X, y, sample_weight)
    costs = data.costs(model.C)
    found = [Descent(data.K, signs, costs, data.tol, data.max_iter) for signs in data.signs]
    expected = len(costs)  # an exact path has about a breakpoint a row
    if grid is not None:
        expected = grid if isinstance(grid, int) else len(grid)
    size = 24.0 * expected * data.signs.size
    require_memory(size, f"A path of up to {expected:,} points", "Pass a small grid, such as 21.")
    follow = _s_points if vary == "s" else _theta_points
    return record(model, X, data, found, follow(found, grid, float(theta), float(s)))


def descend_all(found: list[Descent], theta: float, s: float) -> Point:
    """Move every binary problem to a local minimum, and return the point of the path."""
    for one in found:
        one.descend(theta, s)
    return theta, s


def record(
    model: RobustSVC,
    X: Any,
    data: TrainingSet,
    found: list[Descent],
    moves: Iterator[Point],
) -> OutlierPath:
    """Store the solutions each time that ``moves`` has brought them to a new theta and s."""
    points = []
    variables = []
    outliers = []
    for theta, s in moves:
        points.append((theta, s, sum(one.objective(theta, s) for one in found)))
        variables += [one.programme.x for one in found]
        is_outlier = np.zeros(data.all_rows.shape[0], dtype=bool)
        is_outlier[data.kept] = np.any([one.below(s) for one in found], axis=0)
        outliers.append(is_outlier)
    if not all(one.converged for one in found):
        warn_unconverged()
    support, coef, offset = data.expansion(np.array(variables))
    remember_columns(model, X)
    thetas, thresholds, objective = np.array(points).T
    expansion = support, data.vectors(support), coef, offset
    masks = np.array(outliers)
    return OutlierPath(
        thetas, thresholds, objective, masks, data.classes, model, data.kernel, expansion
    )


def _check_grid(grid: Any, vary: str) -> Any:
    if grid is None:
        return None
    if np.ndim(grid) == 0:
        check_number("grid, unless a list,", grid, 2, integer=True)
        return int(grid)
    low, high = (-np.inf, 0) if vary == "s" else (0, 1)
    for i, value in enumerate(grid):
        check_number(f"grid[{i}]", value, low, high)
    values = np.array(grid, dtype=float)
    progress = np.diff(values) if vary == "s" else -np.diff(values)
    if not values.size or (progress < 0).any():
        order = "increasing" if vary == "s" else "decreasing"
        raise ValueError(f"grid must hold {order} values of {vary}, not {values.tolist()}.")
    return values


def _s_points(found: list[Descent], grid: Any, theta: float, s: float) -> Iterator[Point]:
    """Move the solutions along the s-path, yielding at each point to be recorded."""
    smallest = min(s, *(one.margins[one.costs > 0].min() for one in found))
    if not isinstance(grid, np.ndarray):
        yield theta, smallest
    if isinstance(grid, int):
        grid = np.linspace(smallest, s, grid)[1:]
    if grid is not None:
        for threshold in grid:
            yield descend_all(found, theta, threshold)
        return

    now = -np.inf
    for _ in range(_most_events(found)):
        if s in (smallest, now):
            return
        now = min(s, *(_next_threshold(one, now) for one in found))
        yield descend_all(found, theta, now)
    _warn_capped("s", now)


def _theta_points(found: list[Descent], grid: Any, theta: float, s: float) -> Iterator[Point]:
    """Move the solutions along the theta-path, yielding at each point to be recorded."""
    if not isinstance(grid, np.ndarray):
        yield 1.0, s
    if isinstance(grid, int):
        grid = np.linspace(1, theta, grid)[1:]
    if grid is not None:
        for weight in grid:
            yield descend_all(found, weight, s)
        return

    now = 1.0
    for _ in range(_most_events(found)):
        if now == theta:
            return
        descend_all(found, now, s)  # at theta = 1 this only names the outliers
        now = max(theta, now - min(_next_event(one, s) for one in found))
        for one in found:
            one.reweight(now)
        yield now, s
        before = [one.margins for one in found]
        descend_all(found, now, s)
        if not np.allclose(before, [one.margins for one in found], rtol=0, atol=1e-9):
            yield now, s
    _warn_capped("theta", now)


def _most_events(found: list[Descent]) -> int:
    return EVENTS_PER_ROW * sum(len(one.signs) for one in found)


def _warn_capped(name: str, value: float) -> None:
    warnings.warn(
        f"The exact path reached its cap on breakpoints at {name}={value:g}. Pass a grid.",
        ConvergenceWarning,
        stacklevel=4,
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
    tol = one.programme.tolerance()
    margins = one.margins
    alpha = one.signs * one.programme.x
    on_margin = np.abs(margins - 1) <= 10 * tol
    slack = 1e-9 * one.costs
    can_shrink = on_margin & (alpha > slack)
    can_grow = on_margin & (alpha < one.caps - slack)
    forced = np.where(one.outliers, -one.costs, 0.0)
    wide = 1e9 * one.costs.sum()
    least = np.where(can_shrink, -wide, forced)
    most = np.where(can_grow, wide, forced)
    ends = one.signs * least, one.signs * most
    rates = Programme(one.programme.K, np.zeros(len(alpha)), 1e-3 * tol)
    rates.solve(np.minimum(*ends), np.maximum(*ends))
    d_alpha = one.signs * rates.x
    d_margins = one.signs * rates.scores

    learnt = one.costs > 0
    gaps = [
        (-alpha, d_alpha, can_shrink),
        (one.caps - alpha, d_alpha, can_grow),
        (1 - margins, d_margins, learnt & ~on_margin),
        (s - margins, d_margins, learnt & (np.abs(s - margins) > tol)),
    ]
    with np.errstate(divide="ignore"):
        times = np.concatenate([gap[rows] / rate[rows] for gap, rate, rows in gaps])
    return float(times[times > 0].min(initial=np.inf))
