r"""The robust loss, its :math:`\Psi`-transform and bounds on the learning rate.

Throughout, ``r`` is a margin :math:`y f(x)`, ``q`` is :math:`P(y = 1 \mid x)` and ``tau`` is
:math:`2q - 1`. The loss has two parameters: ``s <= 0`` is the margin below which an example
counts as an outlier, and ``theta``, from 0 to 1, is the weight that an outlier keeps.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from olkcore._base.checks import Array


def loss(r: ArrayLike, theta: float, s: float) -> Array:
    r"""Return the robust loss V: the hinge, with slope theta below the margin s.

    .. math:: V(r) = \max(0, 1 - r) - (1 - \theta) \max(0, s - r)

    References
    ----------
    Suzumura et al. (2014), equation 2, made continuous at ``s``. The two forms agree when
    ``theta`` or ``s`` is zero.

    Examples
    --------
    >>> loss([-3, -0.25, 2], theta=0.25, s=-0.5).tolist()
    [2.125, 1.25, 0.0]
    """
    r = np.asarray(r, dtype=float)
    return np.maximum(0, 1 - np.maximum(r, s)) + theta * np.maximum(0, s - r)


def conditional_risk(r: ArrayLike, q: ArrayLike, theta: float, s: float) -> Array:
    r"""Return Phi, the expected loss of the score r where P(y = 1) is q.

    .. math:: \Phi_q(r) = q V(r) + (1 - q) V(-r)

    Examples
    --------
    >>> float(conditional_risk(1, q=0.75, theta=0, s=0))
    0.25
    """
    r = np.asarray(r)
    q = np.asarray(q)
    return q * loss(r, theta, s) + (1 - q) * loss(-r, theta, s)


def optimal_risk(q: ArrayLike, theta: float, s: float) -> Array:
    r"""Return H, the least conditional risk of any score.

    .. math:: H(q) = V(-1) \min(q, 1 - q)

    Examples
    --------
    >>> float(optimal_risk(0.75, theta=0.5, s=0))
    0.375
    """
    q = np.asarray(q)
    return loss(-1, theta, s) * np.minimum(q, 1 - q)


def wrong_sign_risk(q: ArrayLike, theta: float, s: float) -> Array:
    r"""Return H⁻, the least conditional risk of a score without the right sign.

    .. math:: H^-(q) = \min\{1, V(-1) \max(q, 1 - q)\}

    Examples
    --------
    >>> float(wrong_sign_risk(0.75, theta=0, s=0))
    0.75
    """
    q = np.asarray(q)
    return np.minimum(1, loss(-1, theta, s) * np.maximum(q, 1 - q))


def psi(tau: ArrayLike, theta: float, s: float) -> Array:
    r"""Return the least excess conditional risk of the wrong sign, where 2q - 1 is tau.

    .. math:: \psi(\tau) = H^-\Big(\frac{1 + \tau}{2}\Big) - H\Big(\frac{1 + \tau}{2}\Big)

    Examples
    --------
    >>> float(psi(0.5, theta=0.5, s=0))
    0.625
    """
    q = (1 + np.asarray(tau)) / 2
    return wrong_sign_risk(q, theta, s) - optimal_risk(q, theta, s)


def psi_transform(tau: ArrayLike) -> Array:
    r"""Return the convex envelope of psi, which is the same for every theta and s.

    .. math:: \Psi(\tau) = |\tau|

    Examples
    --------
    >>> float(psi_transform(-0.4))
    0.4
    """
    return np.abs(np.asarray(tau, dtype=float))


def convex_envelope(x: ArrayLike, values: ArrayLike) -> Array:
    """Return the largest convex function below the points, at the increasing x.

    Examples
    --------
    >>> convex_envelope([0, 1, 2, 3], [0, 5, 1, 3]).tolist()
    [0.0, 0.5, 1.0, 3.0]
    """
    x = np.asarray(x, dtype=float)
    values = np.asarray(values, dtype=float)
    across = x.tolist()  # a loop reads lists faster than arrays
    up = values.tolist()

    def bulges(left: int, middle: int, right: int) -> bool:
        """Say whether the slope fails to rise at the middle point."""
        before = (up[middle] - up[left]) * (across[right] - across[middle])
        after = (up[right] - up[middle]) * (across[middle] - across[left])
        return before >= after

    hull: list[int] = []
    for i in range(len(x)):
        while len(hull) > 1 and bulges(hull[-2], hull[-1], i):
            hull.pop()
        hull.append(i)
    return np.interp(x, x[hull], values[hull])


def _least_risk(q: Array, if_positive: Array, if_negative: Array) -> Array:
    """Return the least risk at each increasing q, given each score's loss under either label.

    A score's risk is a straight line in q. Only a line of larger slope can beat the middle q's
    best line to its left, and only one of smaller slope to its right, which halves the search.
    """
    is_small = len(q) < 3 or len(q) * len(if_positive) <= 10_000
    if is_small or not np.isfinite(if_positive + if_negative).all():
        return (q[:, None] * if_positive + (1 - q[:, None]) * if_negative).min(axis=1)
    middle = len(q) // 2
    best = np.argmin(q[middle] * if_positive + (1 - q[middle]) * if_negative)
    slopes = if_positive - if_negative
    left = np.append(np.flatnonzero(slopes > slopes[best]), best)
    right = np.append(np.flatnonzero(slopes < slopes[best]), best)
    to_the_left = _least_risk(q[:middle], if_positive[left], if_negative[left])
    to_the_right = _least_risk(q[middle:], if_positive[right], if_negative[right])
    return np.concatenate([to_the_left, to_the_right])


def _psi(tau: Array, agreeing: Array, disagreeing: Array) -> Array:
    """Return psi at each increasing tau >= 0, given V(r) and V(-r) for the scores r >= 0."""
    q = (1 + tau) / 2
    right = _least_risk(q, agreeing, disagreeing)
    wrong = _least_risk(q, disagreeing, agreeing)
    return wrong - np.minimum(right, wrong)


def numerical_transform(
    V: Callable[[Array], Array], tau: ArrayLike, reach: float = 20.0
) -> tuple[Array, Array]:
    r"""Return psi and its convex envelope at tau, for any loss V of the margin.

    The best scores are sought among 8,001 from ``-reach`` to ``reach``, and the envelope is
    taken over 501 values of ``tau`` from 0 to 1. Expect three or four correct decimals.
    ``V`` may be written for an array of margins or, at some cost in time, for one.

    References
    ----------
    Bartlett, Jordan and McAuliffe (2006), JASA 101, definition 2.

    Examples
    --------
    The squared loss has :math:`\Psi(\tau) = \tau^2`.

    >>> _, Psi = numerical_transform(lambda r: (1 - r) ** 2, [0.2, 0.5])
    >>> Psi.round(3).tolist()
    [0.04, 0.25]
    """
    r = np.linspace(0, reach, 4001)
    margins = np.concatenate([r, -r])
    try:
        losses = np.full(len(margins), V(margins), dtype=float)
    except (TypeError, ValueError):  # V takes one number at a time
        losses = np.array([V(margin) for margin in margins], dtype=float)
    grid = np.linspace(0, 1, 501)
    excess = _psi(grid, losses[: len(r)], losses[len(r) :])
    envelope = convex_envelope(grid, excess)
    size = np.abs(np.asarray(tau))
    return np.interp(size, grid, excess), np.interp(size, grid, envelope)


def broken_line_transform(knots: ArrayLike, heights: ArrayLike) -> tuple[Array, Array, Array]:
    r"""Return tau, psi and its convex envelope, exactly, for a piecewise-linear loss.

    The loss has the given ``heights`` at the increasing ``knots``, and is level beyond them. The
    best score of either sign is then zero, a knot or a knot's mirror image. Each of these has a
    risk that is a straight line in ``tau``, so psi bends only where two of the lines cross.

    The returned ``tau`` are 0, those crossings and 1. Between them both functions are straight, so
    the loss is calibrated if every psi but the first is positive.

    References
    ----------
    Bartlett, Jordan and McAuliffe (2006), JASA 101, definition 2.

    Examples
    --------
    This loss prefers the score zero, which has no sign, until ``tau`` is one half.

    >>> tau, excess, _ = broken_line_transform([-1, 0, 1], [4, 1, 0])
    >>> tau.tolist(), excess.tolist()
    ([0.0, 0.5, 1.0], [0.0, 0.0, 1.0])
    """
    knots = np.asarray(knots, dtype=float)
    heights = np.asarray(heights, dtype=float)
    if knots.ndim != 1 or knots.shape != heights.shape or not (np.diff(knots) > 0).all():
        raise ValueError("knots must increase, and each must have one height.")
    if not np.isfinite(knots + heights).all():
        raise ValueError("knots and heights must be finite.")
    r = np.append(0, np.abs(knots))
    agreeing = np.interp(r, knots, heights)
    disagreeing = np.interp(-r, knots, heights)

    intercepts = np.tile(agreeing + disagreeing, 2)
    slopes = np.append(agreeing - disagreeing, disagreeing - agreeing)
    with np.errstate(divide="ignore", invalid="ignore"):
        crossings = (intercepts[:, None] - intercepts) / (slopes - slopes[:, None])
    inside = (crossings > 1e-6) & (crossings < 1)  # rounding can move a crossing off zero
    tau = np.array([0, *sorted(set(crossings[inside].tolist())), 1], dtype=float)

    excess = _psi(tau, agreeing, disagreeing)
    excess[excess <= 1e-14 * np.abs(heights).max()] = 0  # and can break a tie
    return tau, excess, convex_envelope(tau, excess)


def best_score(
    positive: ArrayLike, negative: ArrayLike, lam: float, theta: float, s: float
) -> Array:
    r"""Return the global minimiser of the robust objective where the score is one number.

    .. math:: \arg\min_f\ \text{positive} \cdot V(f) + \text{negative} \cdot V(-f) + \lambda f^2

    ``positive`` and ``negative`` are the shares of the examples with each label. The objective is
    made of parabolas, so it is least at a corner or at the vertex of one of them.

    Examples
    --------
    >>> best_score([0.75, 0.5, 0.0], [0.25, 0.25, 1.0], lam=0.25, theta=0, s=-1).tolist()
    [1.0, 0.5, -1.0]
    """
    shares = np.array(np.broadcast_arrays(positive, negative), dtype=float)
    up, down = shares[..., None]
    slopes = np.array([0, theta, 1])
    vertices = (up * np.repeat(slopes, 3) - down * np.tile(slopes, 3)) / (2 * lam)
    corners = np.ones_like(up) * [1, -1]  # the corner at s is concave, so it holds no minimum
    scores = np.concatenate([corners, vertices], axis=-1)
    objective = up * loss(scores, theta, s) + down * loss(-scores, theta, s) + lam * scores**2
    best = objective.argmin(axis=-1, keepdims=True)
    return np.take_along_axis(scores, best, axis=-1)[..., 0]


def fixed_partition_bound(
    approximation: float,
    lam: float,
    n: ArrayLike,
    theta: float,
    outlier_share: float,
    kappa: float = 1.0,
    delta: float = 0.05,
) -> Array:
    r"""Bound the excess risk when a fixed function g decides which examples are outliers.

    .. math:: a + \frac{\kappa^2}{2 \lambda \sqrt n}
              \Big(\sqrt{1 - \pi_O + \theta^2 \pi_O} + \sqrt{2 \ln(1 / \delta)}\Big)

    Here :math:`a`, the ``approximation``, is :math:`\mathcal E(g) - \mathcal E^* + \lambda
    \|g\|^2`, and :math:`\pi_O`, the ``outlier_share``, is :math:`P(y g(x) < s)`. The bound holds
    with probability ``1 - delta``, provided that ``g`` does not depend on the sample.

    References
    ----------
    Our reconstruction along the route of Wang and Sheng (2022). It is no quotation of their
    theorem 3.9.

    Examples
    --------
    >>> fixed_partition_bound(0, lam=0.1, n=10_000, theta=0, outlier_share=0.19).round(4).item()
    0.1674
    """
    spread = np.sqrt(1 - outlier_share + theta**2 * outlier_share)
    confidence = np.sqrt(2 * np.log(1 / delta))
    return approximation + kappa**2 * (spread + confidence) / (2 * lam * np.sqrt(n))


def minimiser_bound(
    approximation: float, lam: float, n: ArrayLike, kappa: float = 1.0, delta: float = 0.05
) -> Array:
    r"""Bound the excess risk of a global minimiser of the robust objective.

    .. math:: \mathcal A(\lambda)
              + \frac{2 \kappa \big(1 + \sqrt{2 \ln(2 / \delta)}\big)}{\sqrt{\lambda n}}

    The ``approximation`` error :math:`\mathcal A(\lambda)` is the infimum of
    :math:`\mathcal E(f) - \mathcal E^* + \lambda \|f\|^2`. The bound, which is ours, holds with
    probability ``1 - delta``.

    Examples
    --------
    >>> minimiser_bound(0, lam=0.1, n=1000).round(4).item()
    0.7432
    """
    confidence = np.sqrt(2 * np.log(2 / delta))
    return approximation + 2 * kappa * (1 + confidence) / np.sqrt(lam * np.asarray(n))


def descent_bound(
    hinge_approximation: float,
    lam: float,
    n: ArrayLike,
    theta: float,
    s: float,
    bayes_risk: float,
    kappa: float = 1.0,
    delta: float = 0.05,
) -> Array:
    r"""Bound the excess risk of any descent or path that starts at the SVM.

    This is :func:`minimiser_bound` with the approximation error of the hinge, plus
    :math:`(2 - V(-1)) \mathcal R^*`. The extra term is zero when ``s <= -1``. The bound is ours.

    Examples
    --------
    >>> descent_bound(0, lam=0.1, n=1000, theta=0, s=0, bayes_risk=0.15).round(4).item()
    0.8932
    """
    extra = (2 - loss(-1, theta, s)) * bayes_risk
    return minimiser_bound(hinge_approximation, lam, n, kappa, delta) + extra
