r"""The SVM, descent on the robust objective and the two outlier paths, in NumPy alone.

Every function takes the kernel matrix ``K`` of the examples and their labels ``y``, which are ±1.
A model is its coefficients ``alpha``, which carry the labels' signs:

.. math:: f(x) = \sum_i \alpha_i k(x_i, x)

So the scores are ``K @ alpha``. Add 1 to the kernel for an offset, as the estimators do. The cost
``C`` is :math:`1 / (2 \lambda n)`.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from olkcore._base.checks import Array, check_number, check_signs
from olkcore.robust.theory import loss

#: The solver stops once every score is this close to its optimality condition.
TOLERANCE = 1e-9
#: Margins that differ by less than this count as equal.
TIE = 1e-6


class Solution(NamedTuple):
    """The SVM in which the masked ``outliers`` weigh ``theta``, and the threshold that chose them.

    An example whose margin equals ``s`` may be on either side.
    """

    #: Each example's coefficient.
    alpha: Array
    #: True for each outlier.
    outliers: Array
    #: An outlier's weight.
    theta: float
    #: The threshold.
    s: float


def box_minimum(K: Array, target: Array, low: Array, high: Array, start: Array) -> Array:
    r"""Minimise a convex quadratic over a box, by the active-set method.

    .. math:: \min_\alpha \tfrac12 \alpha^\top K \alpha - \text{target}^\top \alpha,
              \qquad \text{low} \le \alpha \le \text{high}

    Newton's step moves the free coefficients together, until one meets a bound and is fixed there.
    Once they are at their best, the fixed coefficient that most wants to move is freed. If none
    wants to, the optimality conditions hold and the duality gap is zero.

    Examples
    --------
    >>> box_minimum(np.eye(2), np.array([0.5, 3]), np.zeros(2), np.ones(2), np.zeros(2)).round(6)
    array([0.5, 1. ])
    """
    if not np.isfinite(K).all():
        raise ValueError("K must be finite, but holds NaN or infinity.")
    size = K.diagonal().max() or 1.0
    damped = K + 1e-12 * size * np.eye(len(K))  # lets Newton's step exist where K is singular
    alpha = np.clip(start, low, high)
    free = (low < alpha) & (alpha < high)
    for _ in range(1000 + 100 * len(K)):
        residual = target - K @ alpha
        violation = np.abs(residual) * (alpha != np.where(residual > 0, high, low))
        tolerance = TOLERANCE + 1e-15 * size * np.abs(alpha).sum()  # allows for rounding
        worst = violation.argmax()
        if violation[worst] <= tolerance:
            return alpha
        if np.abs(residual) @ free <= tolerance:
            free[worst] = True
        moving = free.nonzero()[0]
        step = np.linalg.solve(damped[moving][:, moving], residual[moving])
        bound = np.where(step > 0, high[moving], low[moving])
        room = np.abs(bound - alpha[moving]) / (np.abs(step) + 1e-100)
        first = room.argmin()
        alpha[moving] += min(room[first], 1.0) * step
        if room[first] <= 1:
            alpha[moving[first]] = bound[first]
            free[moving[first]] = False
    raise RuntimeError("The solver did not converge. Is K positive semidefinite?")


def svm(K: Array, y: Array, C: float | Array, start: Array | None = None) -> Array:
    r"""Return the coefficients of the SVM. ``C`` is one cost, or a cost for each example.

    They solve the dual problem, in which an example's cost caps its coefficient:

    .. math:: \min_\alpha \tfrac12 \alpha^\top K \alpha - y^\top \alpha,
              \qquad 0 \le y_i \alpha_i \le C_i

    The coefficients of a similar problem, given as ``start``, save most of the work.

    Examples
    --------
    >>> x = np.array([-2.0, -1.0, 1.0])
    >>> alpha = svm(np.outer(x, x) + 1, np.array([-1, -1, 1]), C=10)
    >>> alpha.round(6).tolist()
    [0.0, -0.5, 0.5]
    """
    check_signs(y)
    if start is None:
        start = np.zeros(len(y))
    cap = y * np.asarray(C, dtype=float)
    return box_minimum(K, y, np.minimum(cap, 0), np.maximum(cap, 0), start)


def objective(K: Array, y: Array, alpha: Array, C: float, theta: float, s: float) -> float:
    r"""Return the robust objective of a model.

    .. math:: J(f) = \tfrac12 \|f\|^2 + C \sum_i V(y_i f(x_i))

    Examples
    --------
    >>> objective(np.ones((2, 2)), np.array([1, -1]), np.array([1.0, 0]), C=1, theta=0, s=0)
    1.5
    """
    check_signs(y)
    scores = K @ alpha
    return float(alpha @ scores / 2 + C * loss(y * scores, theta, s).sum())


def plain_start(K: Array, y: Array, C: float) -> Solution:
    """Return the plain SVM, in which no example is an outlier.

    Examples
    --------
    >>> plain_start(np.eye(2), np.array([1, -1]), C=0.5).alpha.tolist()
    [0.5, -0.5]
    """
    check_number("C", C, 0, above=True)
    return Solution(svm(K, y, C), np.zeros(len(y), dtype=bool), theta=1.0, s=-np.inf)


def trimmed_start(K: Array, y: Array, C: float, share: float = 0.15) -> Solution:
    """Return the SVM without the ``share`` of the examples that lie farthest from the centre.

    Distances are those of the kernel's feature space, and the centre is the spatial median. This
    start is ours. :class:`olkcore.RobustSVC` tries it too, unless the kernel is Gaussian.

    Examples
    --------
    >>> x = np.array([-2, -1.5, -1, -0.5, 0.5, 1, 1.5, 30])
    >>> trimmed_start(np.outer(x, x) + 1, np.sign(x), C=1).outliers.nonzero()[0].tolist()
    [7]
    """
    check_number("C", C, 0, above=True)
    squared_norms = K.diagonal()
    weights = np.ones(len(y))
    for _ in range(10):  # Weiszfeld's iteration; a rough centre is enough
        centre = weights / weights.sum()
        products = K @ centre
        distances = np.sqrt(np.maximum(squared_norms - 2 * products + centre @ products, 0))
        weights = 1 / (distances + 1e-6 * np.sqrt(squared_norms.max()))
    limit = np.quantile(distances, 1 - share, method="inverted_cdf")
    far = distances > limit * (1 + 1e-9)
    return Solution(svm(K, y, np.where(far, 0, C)), far, theta=0.0, s=-np.inf)


def descent_rounds(
    K: Array, y: Array, C: float, theta: float, s: float, start: Solution
) -> Iterator[Solution]:
    """Call the examples with margins below ``s`` outliers, solve the weighted SVM, and repeat.

    Yield the solution of each round. An example whose margin equals ``s`` tries the other side.
    Such a tie may never clear, so the rounds end when any set of outliers comes back.

    Examples
    --------
    >>> K, y = np.ones((4, 4)), np.array([1, 1, 1, -1])
    >>> rounds = descent_rounds(K, y, C=0.25, theta=0, s=0, start=plain_start(K, y, C=0.25))
    >>> [solution.alpha.tolist() for solution in rounds]
    [[0.25, 0.25, 0.25, 0.0]]
    """
    check_signs(y)
    alpha = start.alpha
    outliers = start.outliers
    tried = set()
    while True:
        margins = y * (K @ alpha)
        tied = np.abs(margins - s) <= TIE
        outliers = np.where(tied, ~outliers, margins < s)
        if outliers.tobytes() in tried:
            return
        tried.add(outliers.tobytes())
        alpha = svm(K, y, np.where(outliers, theta * C, C), start=alpha)
        yield Solution(alpha, outliers, theta, s)


def descend(
    K: Array, y: Array, C: float, theta: float, s: float, start: Solution | None = None
) -> Solution:
    """Return the local minimum of the robust objective that descent reaches from ``start``.

    The default start is the plain SVM.

    References
    ----------
    Suzumura et al. (2014) solve the same weighted SVMs, with constraints that keep each example on
    its side of ``s``. Without them the objective still never rises.

    Examples
    --------
    The last label is wrong. Descent sets it aside, and finds :math:`f(x) = x`.

    >>> x = np.array([-2, -1.5, -1, -0.5, 0.5, 1, 1.5, 2, 3])
    >>> y = np.array([-1, -1, -1, -1, 1, 1, 1, 1, -1])
    >>> robust = descend(np.outer(x, x) + 1, y, C=1, theta=0, s=-1)
    >>> robust.outliers.nonzero()[0].tolist(), round(float(robust.alpha @ x), 6)
    ([8], 1.0)
    """
    check_number("theta", theta, 0, 1)
    if s != -np.inf:
        check_number("s", s, high=0)
    if start is None:
        start = plain_start(K, y, C)
    return list(descent_rounds(K, y, C, theta, s, start))[-1]


def s_path(K: Array, y: Array, C: float, theta: float = 0.0, s: float = 0.0) -> list[Solution]:
    """Raise the threshold from the SVM's smallest margin to ``s``, and return each breakpoint.

    The first solution is the SVM. Each holds until the threshold meets the lowest inlier's margin.

    References
    ----------
    Suzumura et al. (2014), algorithm 1.

    Examples
    --------
    >>> x = np.array([-2, -1.5, -1, -0.5, 0.5, 1, 1.5, 2, 3])
    >>> y = np.array([-1, -1, -1, -1, 1, 1, 1, 1, -1])
    >>> [round(point.s, 6) for point in s_path(np.outer(x, x) + 1, y, C=1)]
    [-2.2, -2.2, 0.0]
    """
    check_number("theta", theta, 0, 1)
    check_number("s", s, high=0)
    point = plain_start(K, y, C)
    smallest = float(np.min(y * (K @ point.alpha)))
    path = [point._replace(theta=theta, s=min(smallest, s))]
    while path[-1].s < s:
        margins = y * (K @ point.alpha)
        threshold = float(margins[margins > point.s + TIE].min(initial=s))
        point = descend(K, y, C, theta, threshold, start=point)
        path.append(point)
    return path


def theta_path(K: Array, y: Array, C: float, theta: float = 0.0, s: float = 0.0) -> list[Solution]:
    """Lower the outliers' weight from 1 to ``theta``, and return each breakpoint.

    The first solution is the SVM. Between breakpoints the coefficients are linear in the weight.
    When a margin meets ``s`` the path jumps, and holds two solutions with the same weight.

    References
    ----------
    Suzumura et al. (2014), algorithm 1.

    Examples
    --------
    >>> x = np.array([-2, -1.5, -1, -0.5, 0.5, 1, 1.5, 2, 3])
    >>> y = np.array([-1, -1, -1, -1, 1, 1, 1, 1, -1])
    >>> path = theta_path(np.outer(x, x) + 1, y, C=1)
    >>> [round(float(point.alpha @ x), 6) for point in (path[0], path[-1])]
    [0.8, 1.0]
    """
    check_number("theta", theta, 0, 1)
    point = descend(K, y, C, 1.0, s)
    path = [point]
    while point.theta > theta:
        length, rates = straight_stretch(K, y, C, point)
        weight = max(theta, point.theta - max(length, TOLERANCE))
        alpha = point.alpha + (point.theta - weight) * rates
        alpha = svm(K, y, np.where(point.outliers, weight * C, C), alpha)  # removes rounding errors
        path.append(Solution(alpha, point.outliers, weight, s))
        point = descend(K, y, C, weight, s, start=path[-1])
        if np.abs(K @ (point.alpha - alpha)).max() > TIE:
            path.append(point)
    return path


def straight_stretch(K: Array, y: Array, C: float, point: Solution) -> tuple[float, Array]:
    r"""Return how far theta can fall while alpha moves in a straight line, and alpha's rates.

    An outlier's coefficient follows its falling cap. The examples with margin 1 adjust theirs to
    keep that margin, as far as their bounds allow, and the rest stay. The stretch ends when a
    coefficient meets a bound, or a margin meets 1 or ``s``.

    Examples
    --------
    Here :math:`f = 0.4 (3 - \theta)` rises until the three inliers have margin 1.

    >>> K, y = np.ones((4, 4)), np.array([1, 1, 1, -1])
    >>> length, rates = straight_stretch(K, y, 0.4, descend(K, y, 0.4, theta=1, s=0))
    >>> round(length, 6), rates.tolist()
    (0.5, [0.0, 0.0, 0.0, 0.4])
    """
    check_signs(y)
    Q = K * np.outer(y, y)
    sizes = y * point.alpha
    margins = Q @ sizes
    above_zero = sizes > TOLERANCE * C
    below_cap = sizes < C - TOLERANCE * C
    free = above_zero & below_cap & ~point.outliers
    on_margin = free | (np.abs(margins - 1) <= TOLERANCE)
    can_shrink = on_margin & above_zero
    can_grow = on_margin & below_cap

    forced = np.where(point.outliers, -C, 0.0)
    low = np.where(can_shrink, -np.inf, forced)
    high = np.where(can_grow, np.inf, forced)
    size_rates = box_minimum(Q, np.zeros(len(y)), low, high, start=forced)
    margin_rates = Q @ size_rates

    # A margin that is already at s has its event as soon as it has crossed to the wrong side.
    crossed = point.s + np.where(point.outliers, 2 * TIE, -2 * TIE)
    thresholds = np.where(np.abs(margins - point.s) <= TIE, crossed, point.s)
    with np.errstate(divide="ignore", invalid="ignore"):
        to_zero = (-sizes / size_rates)[can_shrink]
        to_cap = ((C - sizes) / size_rates)[can_grow]
        to_margin = ((1 - margins) / margin_rates)[~on_margin]
        to_threshold = (thresholds - margins) / margin_rates
    events = np.concatenate([to_zero, to_cap, to_margin, to_threshold])
    return float(events[events > 0].min(initial=np.inf)), y * size_rates
