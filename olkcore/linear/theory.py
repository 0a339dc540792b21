r"""The updates and bounds of PA and PAm, one equation a function.

Labels are :math:`y = \pm 1`. An intercept is the last entry of :math:`w`, and its feature is
the constant that :func:`with_ones` appends. No function changes its arguments.
"""

import numpy as np

from olkcore._base.checks import Array, check_choice, check_signs

__all__ = [
    "averaged",
    "hinge",
    "pa_mistake_bound",
    "pa_regret_bound",
    "pa_step",
    "pam_mistake_bound",
    "pam_step",
    "perceptron_bound",
    "proximal_model",
    "quadratic_mistake_bound",
    "quadratic_step",
    "step_size",
    "with_ones",
]


def with_ones(X: Array) -> Array:
    """Return the inputs with a constant 1 appended, whose weight is the intercept.

    Examples
    --------
    >>> with_ones(np.array([[2.0, 3.0]])).tolist()
    [[2.0, 3.0, 1.0]]
    """
    return np.column_stack([X, np.ones(len(X))])


def hinge(w: Array, x: Array, y: Array | float) -> Array:
    r"""Return the hinge loss of one example, or of each row of a matrix.

    .. math:: \ell(w) = \max(0, 1 - y\, w \cdot x)

    Examples
    --------
    >>> hinge(np.array([1.0]), np.array([[2.0], [0.25]]), np.array([1, -1])).tolist()
    [0.0, 1.25]
    """
    check_signs(y)
    return np.maximum(0.0, 1.0 - y * (x @ w))


def step_size(loss: Array, norm2: Array, C: Array | float = 1.0, variant: str = "I") -> Array:
    r"""Return PA's step size for an example with this hinge loss and squared norm.

    References
    ----------
    Crammer et al. (2006), JMLR 7, section 3.

    Examples
    --------
    >>> step_size(np.array([1.0, 8.0]), np.array([4.0, 4.0]), C=1.0).tolist()
    [0.25, 1.0]
    """
    if variant == "I":
        return np.minimum(C, loss / norm2)
    if variant == "II":
        return loss / (norm2 + 1 / (2 * C))
    check_choice("variant", variant, ("hard", "I", "II"))
    return loss / norm2


def pa_step(w: Array, x: Array, y: float, C: float = 1.0, variant: str = "I") -> Array:
    r"""Return the weights after one Passive-Aggressive round.

    They minimise :math:`\tfrac12 \|w' - w\|^2` plus a charge for the loss that remains:
    infinite (``"hard"``), :math:`C \ell(w')` (``"I"``) or :math:`C \ell(w')^2` (``"II"``).

    References
    ----------
    Crammer et al. (2006), JMLR 7, section 3.

    Examples
    --------
    >>> pa_step(np.zeros(2), np.array([0.0, 2.0]), 1).tolist()
    [0.0, 0.5]
    """
    check_choice("variant", variant, ("hard", "I", "II"))
    loss = hinge(w, x, y)
    norm2 = x @ x
    if loss == 0 or norm2 == 0:
        return w
    alpha = step_size(loss, norm2, C, variant)
    return w + alpha * y * x


def proximal_model(X: Array, y: Array, kind: str = "mean") -> Array:
    r"""Return the proximal model, intercept last, or zeros if it is undefined.

    ``X`` holds the inputs so far, without the constant. ``"mean"`` is :math:`m_+ - m_-`.
    ``"qlda"`` divides each entry by the sum of the two class variances, plus a floor of 1%
    of the mean of those sums. The floor is ours, and so is the intercept, which puts the
    boundary midway between the means.

    Examples
    --------
    >>> proximal_model(np.array([[1.0, 2.0], [-1.0, 0.0]]), np.array([1, -1])).tolist()
    [2.0, 2.0, -2.0]
    """
    check_choice("kind", kind, ("mean", "qlda"))
    check_signs(y)
    plus = X[y > 0]
    minus = X[y < 0]
    if min(len(plus), len(minus)) < (1 if kind == "mean" else 2):
        return np.zeros(X.shape[1] + 1)
    m_plus = plus.mean(axis=0)
    m_minus = minus.mean(axis=0)
    p = m_plus - m_minus
    if kind == "qlda":
        spread = plus.var(axis=0, ddof=1) + minus.var(axis=0, ddof=1)
        if spread.sum() <= 1e-24 * (p @ p):  # no variance but rounding
            return np.zeros(X.shape[1] + 1)
        p = p / (spread + 0.01 * spread.mean())
    return np.append(p, -p @ (m_plus + m_minus) / 2)


def pam_step(
    w: Array, x: Array, y: float, p: Array, rho: float, C: float = 1.0, variant: str = "I"
) -> Array:
    r"""Return the weights after one PAm round with proximal model p.

    They minimise PA's objective minus :math:`\rho\, w' \cdot p`, so the round is PA's, taken
    from the anchor :math:`z = w + \rho p`. We leave an example without loss passive, although the
    minimiser would move to :math:`z` there too. A loss below :math:`10^{-9}` counts as none,
    or else rounding would decide whether a repeated example pulls again.

    Examples
    --------
    >>> w, x, p = np.zeros(2), np.array([0.0, 2.0]), np.array([1.0, 0.0])
    >>> pam_step(w, x, 1, p, rho=0.25).tolist()
    [0.25, 0.5]
    """
    active = hinge(w, x, y) > 1e-9  # more than rounding error
    z = w + rho * p if active else w
    return pa_step(z, x, y, C, variant)


def quadratic_step(
    w: Array, x: Array, y: float, p: Array, rho: float, C: float = 1.0, variant: str = "I"
) -> Array:
    r"""Return the weights after a round that is tied to p by a spring.

    This variation is ours. It adds :math:`\tfrac\rho2 \|w' - p\|^2` to PA's objective. Unlike
    PAm it keeps :math:`w` near :math:`p` in length too, and so fails when :math:`p` is too
    short to give a margin of 1. A ``p`` of zeros is undefined, and gives PA's round.

    Examples
    --------
    >>> w, x, p = np.zeros(2), np.array([0.0, 2.0]), np.array([1.0, 0.0])
    >>> quadratic_step(w, x, 1, p, rho=1.0).tolist()
    [0.5, 0.5]
    """
    if hinge(w, x, y) <= 1e-9 or not p.any():
        return pa_step(w, x, y, C, variant)
    z = (w + rho * p) / (1 + rho)
    return pa_step(z, x, y, C / (1 + rho), variant)


def averaged(W: Array) -> Array:
    r"""Return the average of the weights W after rounds 1, 2, ..., later ones counting more.

    .. math:: \bar w = \sum_t t\, w_{t+1} \Big/ \sum_t t

    Examples
    --------
    >>> averaged(np.array([[0.0], [3.0]])).tolist()
    [2.0]
    """
    return np.average(W, axis=0, weights=np.arange(1, len(W) + 1))


def perceptron_bound(u: Array, X: Array, y: Array) -> float:
    r"""Return the most mistakes that the perceptron or hard PA can make, in any order.

    The bound is :math:`R^2 \|u\|^2` once :math:`u` is scaled to a smallest margin of 1, and
    infinite if :math:`u` does not separate the examples.

    Examples
    --------
    >>> perceptron_bound(np.array([1.0]), np.array([[2.0], [-0.5]]), np.array([1, -1]))
    16.0
    """
    check_signs(y)
    margin = np.min(y * (X @ u))
    R2 = np.max(np.sum(X**2, axis=1))
    return float(R2 * (u @ u) / margin**2) if margin > 0 else np.inf


def pa_mistake_bound(u: Array, X: Array, y: Array, C: float) -> float:
    r"""Return the most mistakes that PA-I can make, given any comparator u.

    .. math:: M \le \max(R^2, 1/C) \Big( \|u\|^2 + 2C \sum_t \ell_t(u) \Big)

    References
    ----------
    Crammer et al. (2006), JMLR 7, theorem 4.

    Examples
    --------
    >>> pa_mistake_bound(np.array([1.0]), np.array([[2.0], [-0.5]]), np.array([1, -1]), C=1.0)
    8.0
    """
    R2 = np.max(np.sum(X**2, axis=1))
    return float(max(R2, 1 / C) * (u @ u + 2 * C * hinge(u, X, y).sum()))


def pa_regret_bound(u: Array, X: Array, C: float) -> float:
    r"""Return the most by which PA-I's total hinge loss can exceed that of u.

    .. math:: \frac{\|u\|^2}{2C} + \frac{C}{2} \sum_t \|x_t\|^2

    Examples
    --------
    >>> pa_regret_bound(np.array([1.0]), np.array([[2.0], [-0.5]]), C=1.0)
    2.625
    """
    return float(u @ u / (2 * C) + C / 2 * np.sum(X**2))


def pam_mistake_bound(
    u: Array, X: Array, y: Array, P: Array, W: Array, rho: float, C: float
) -> float:
    r"""Return our bound on the mistakes in a run of PAm-I, given any comparator u.

    The arrays have a row for each *active* round: its input, its label, its proximal model,
    and the weights after it. The bound is PA-I's with one more term in the bracket:

    .. math:: 2 \rho \sum_t p_t \cdot (w_{t+1} - u)

    Examples
    --------
    >>> one = np.ones((1, 1))
    >>> pam_mistake_bound(one[0], one, one[0], one, 2 * one, rho=2.0, C=1.0)
    5.0
    """
    R2 = np.max(np.sum(X**2, axis=1))
    extra = 2 * rho * np.sum(P * (W - u))
    return pa_mistake_bound(u, X, y, C) + float(max(R2, 1 / C) * extra)


def quadratic_mistake_bound(u: Array, X: Array, y: Array, P: Array, rho: float, C: float) -> float:
    r"""Return our bound on the mistakes in a run of :func:`quadratic_step`, variant I.

    The arrays have a row for each active round. The bound is PA-I's with one more term in
    the bracket, summed over the rounds whose proximal model is defined:

    .. math:: \frac\rho2 \sum_t \|u - p_t\|^2

    Examples
    --------
    >>> one = np.ones((1, 1))
    >>> quadratic_mistake_bound(one[0], one, one[0], 3 * one, rho=1.0, C=1.0)
    3.0
    """
    R2 = np.max(np.sum(X**2, axis=1))
    extra = rho / 2 * np.sum((u - P[P.any(axis=1)]) ** 2)
    return pa_mistake_bound(u, X, y, C) + float(max(R2, 1 / C) * extra)
