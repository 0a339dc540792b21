r"""Online kernel learners to compare with, as plain functions.

Each makes one pass over dense rows ``X`` with labels ``y`` of ±1, and returns the score that it
gave each row before learning it. ``nu`` is the inverse width :math:`1/\sigma`.

References
----------
Kivinen, Smola and Williamson (2004), Online learning with kernels, IEEE Transactions on Signal
Processing 52.

Lu, Hoi, Wang, Zhao and Liu (2016), Large scale online kernel learning, JMLR 17.
"""

from collections.abc import Callable, Sequence

import numpy as np

from olkcore._base.checks import Array, check_number
from olkcore._base.inputs import check_rows, dense
from olkcore.kernel.theory import adahedge, fourier_features, gaussian_kernel


def kernel_perceptron(X: Array, y: Array, nu: float) -> Array:
    r"""Add :math:`y\,k(x, \cdot)` to the score function after each mistake.

    A score of zero predicts +1, as in Lu et al.

    Examples
    --------
    >>> kernel_perceptron([[0.0], [0.0]], [-1, -1], nu=1.0).tolist()
    [0.0, -1.0]
    """
    X, y = _checked(X, y)
    return _expand(X, y, nu, lambda score, label: (score >= 0) != (label > 0))[0]


def kernel_ogd(X: Array, y: Array, nu: float, eta: float, lam: float = 0.0) -> Array:
    r"""Descend the hinge loss in the kernel's own space. With ``lam`` above 0 this is NORMA.

    Each round shrinks the score function by :math:`1 - \eta\lambda`, and adds
    :math:`\eta\,y\,k(x, \cdot)` if the margin was below 1.

    Examples
    --------
    >>> kernel_ogd([[0.0]] * 4, [1] * 4, nu=1.0, eta=0.5).tolist()
    [0.0, 0.5, 1.0, 1.0]
    """
    X, y = _checked(X, y)
    check_number("eta * lam", eta * lam, 0, 1)
    return _expand(X, y, nu, _active, eta, 1 - eta * lam)[0]


def fogd(X: Array, y: Array, Omega: Array, nu: float, eta: float) -> Array:
    """Descend the hinge loss on the random Fourier features of one fixed width.

    Lu et al. count frequencies and leave the features unnormalised: their step with 400
    frequencies is ``eta / 400``.
    """
    X, y = _checked(X, y)
    w = np.zeros(2 * len(Omega))
    return _descend(X, y, lambda rows: fourier_features(rows, Omega, nu), w, eta)


def nogd(X: Array, y: Array, nu: float, eta: float, budget: int = 100, rank: int = 20) -> Array:
    """Run :func:`kernel_ogd` until its support is full, then descend on Nyström features.

    The features project each point on the ``rank`` leading eigenvectors of the Gram matrix of
    the ``budget`` support vectors. The switch comes at the first active round with no room.
    """
    X, y = _checked(X, y)
    check_number("budget", budget, 1, integer=True)
    check_number("rank", rank, 1, budget, integer=True)
    early, support, alpha = _expand(X, y, nu, _active, eta, budget=budget)
    if len(early) == len(y):
        return early
    values, vectors = np.linalg.eigh(gaussian_kernel(support, support, nu))
    keep = np.flatnonzero(values > 1e-12 * values[-1])[-rank:]  # repeated rows give zeros
    root, vectors = np.sqrt(values[keep]), vectors[:, keep]

    def features(rows: Array) -> Array:
        return gaussian_kernel(rows, support, nu) @ vectors / root

    t = len(early)  # this round was scored by the old function, and is learnt by the new
    score = gaussian_kernel(X[t : t + 1], support, nu) @ alpha
    w = root * (alpha @ vectors) + eta * y[t] * features(X[t : t + 1])[0]
    return np.concatenate([early, score, _descend(X[t + 1 :], y[t + 1 :], features, w, eta)])


def adahedge_widths(X: Array, y: Array, Omega: Array, nus: Sequence[float], eta: float) -> Array:
    """Run :func:`fogd` at each inverse width in ``nus``, and combine the scores by AdaHedge.

    With ``eta`` equal to :math:`T^{-1/2}`, :func:`~olkcore.kernel.theory.selection_bound` holds.
    """
    X, y = _checked(X, y)
    return adahedge(np.column_stack([fogd(X, y, Omega, nu, eta) for nu in nus]), y)


def _checked(X: Array, y: Array) -> tuple[Array, Array]:
    X, y = dense(check_rows(X)), np.asarray(y)
    if y.shape != (len(X),) or not np.isin(y, (-1, 1)).all():
        raise ValueError(f"y must hold -1 or +1 for each of the {len(X)} rows of X.")
    return X, y.astype(np.float64)


def _active(score: float, label: float) -> bool:
    return label * score < 1


def _expand(
    X: Array,
    y: Array,
    nu: float,
    joins: Callable[[float, float], bool],
    eta: float = 1.0,
    shrink: float = 1.0,
    budget: int | None = None,
) -> tuple[Array, Array, Array]:
    """Grow a sum of kernels, stopping short of a row that would exceed the budget.

    Return the scores so far, the support vectors and their coefficients.
    """
    Z = nu * (X - X[0])  # the shift leaves distances alone, and keeps their expansion accurate
    half, one = (Z * Z).sum(axis=1, keepdims=True) / 2, np.ones((len(Z), 1))
    left, right = np.hstack([Z, -half, one]), np.hstack([Z, one, -half])

    def kernel(rows: Array, columns: Array) -> Array:
        return np.exp(np.minimum(left[rows] @ right[columns].T, 0))

    scores, alpha = np.empty(len(Z)), np.zeros(len(Z))
    for rows in _cut(np.arange(len(Z)), 256):  # old support vectors score a whole block at once
        old = _cut(np.flatnonzero(alpha), 512)
        ahead = sum((kernel(rows, part) @ alpha[part] for part in old), np.zeros(len(rows)))
        for t, similarity in zip(rows, kernel(rows, rows), strict=True):
            scores[t] = ahead[t - rows[0]]
            if shrink != 1:
                alpha *= shrink
                ahead *= shrink
            if joins(scores[t], y[t]):
                if budget is not None and np.count_nonzero(alpha) == budget:
                    return scores[:t], X[alpha != 0], alpha[alpha != 0]
                alpha[t] = eta * y[t]
                ahead += alpha[t] * similarity
    return scores, X[alpha != 0], alpha[alpha != 0]


def _cut(indices: Array, size: int) -> list[Array]:
    return [indices[start : start + size] for start in range(0, len(indices), size)]


def _descend(X: Array, y: Array, features: Callable[[Array], Array], w: Array, eta: float) -> Array:
    """Descend the hinge loss from ``w``, in place, mapping a block of rows at a time."""
    scores = np.empty(len(y))
    for start in range(0, len(y), 256):
        for t, phi in enumerate(features(X[start : start + 256]), start):
            scores[t] = w @ phi
            if y[t] * scores[t] < 1:
                w += eta * y[t] * phi
    return scores
