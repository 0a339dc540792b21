r"""Han and Liao's whole learner in plain NumPy, and its regret cut into three terms.

The symbols are those of :mod:`olkcore.kernel.theory`: ``nu`` is the inverse width, ``Omega``
has a frequency in each row, and labels are ±1. :class:`~olkcore.OKSClassifier` runs the same
rounds compiled, and :mod:`olkcore.kernel.anatomy` records them on long streams.

References
----------
Han and Liao (2017), Stochastic online kernel selection with instantaneous loss in random
feature space, ICONIP, LNCS 10634. The algorithm is reconstructed from the paper's appendix.
"""

import math
from typing import NamedTuple

import numpy as np

from olkcore._base.checks import Array, check_examples, check_signs
from olkcore.kernel.theory import fourier_features


class Trace(NamedTuple):
    """One entry a round, each taken before that round's step."""

    #: The learner's scores.
    scores: Array
    #: Its inverse widths.
    nus: Array
    #: The derivatives of its loss with respect to the inverse width.
    gradients: Array
    #: The lengths of its weight vectors.
    norms: Array


def learn_width(
    X: Array, y: Array, Omega: Array, nu: float, eta: float, eta_nu: float
) -> tuple[Array, float, Trace]:
    """Make one pass from zero weights. Return the weights, the inverse width and the trace.

    Each round is :func:`~olkcore.kernel.theory.oks_step`. The learnt score of new
    points is ``fourier_features(points, Omega, nu) @ w``.

    Examples
    --------
    >>> w, nu, trace = learn_width([[0.0]] * 3, [1, 1, 1], [[1.0]], 1.0, 0.5, 0.5)
    >>> w.tolist(), nu, trace.scores.tolist()
    ([1.0, 0.0], 1.0, [0.0, 0.5, 1.0])
    """
    X, y = check_examples(X, y)
    projections = X @ np.transpose(Omega)
    scale = 1 / math.sqrt(len(Omega))  # √(2/D)
    w_cos = np.zeros(len(Omega))
    w_sin = np.zeros(len(Omega))
    norm = 0.0
    rounds = []
    for a, label in zip(projections, y.tolist(), strict=True):
        phase = nu * a
        cos = np.cos(phase)
        sin = np.sin(phase)
        score = scale * float(w_cos.dot(cos) + w_sin.dot(sin))
        if label * score >= 1:  # no loss, so nothing moves
            rounds.append((score, nu, 0.0, norm))
            continue
        slope = scale * float(a.dot(w_sin * cos - w_cos * sin))  # ∂f/∂ν
        rounds.append((score, nu, -label * slope, norm))
        w_cos += eta * label * scale * cos
        w_sin += eta * label * scale * sin
        nu = nu + eta_nu * label * slope
        norm = math.sqrt(w_cos.dot(w_cos) + w_sin.dot(w_sin))
    return np.concatenate([w_cos, w_sin]), nu, Trace(*np.transpose(rounds))


def grid_scores(points: Array, w: Array, Omega: Array, nu: float) -> Array:
    """Return ``fourier_features(points, Omega, nu) @ w`` for the points of a grid in the plane.

    By the formulas for cos(a + b) and sin(a + b), each line of the grid needs its own waves, and
    no point does. That is many times faster for a grid, and slower for scattered points.

    Examples
    --------
    >>> corners = np.array([[0, 0], [0, np.pi], [np.pi, 0], [np.pi, np.pi]])
    >>> grid_scores(corners, np.array([1.0, 0.0]), np.ones((1, 2)), nu=1.0).tolist()
    [1.0, -1.0, -1.0, 1.0]
    """
    x1, at1 = np.unique(points[:, 0], return_inverse=True)
    x2, at2 = np.unique(points[:, 1], return_inverse=True)
    omega1, omega2 = Omega.T
    w_cos, w_sin = w.reshape(2, -1)
    a = nu * np.outer(x1, omega1)
    b = nu * np.outer(omega2, x2)
    cos = np.cos(a)
    sin = np.sin(a)
    table = (w_cos * cos + w_sin * sin) @ np.cos(b) + (w_sin * cos - w_cos * sin) @ np.sin(b)
    return table[at1, at2] / math.sqrt(len(Omega))


def split_regret(
    y: Array, own: Array, moving: Array, fixed: Array, g: Array | None = None
) -> tuple[Array, Array, Array]:
    r"""Return each round's share of the terms A, B and C, given four scores a round.

    They are the learner's ``own``, those of weights u at the learner's ``moving`` width and
    at the ``fixed`` width :math:`\nu^*`, and those of a kernel function ``g``. With
    :math:`\ell_t(w, \nu)` the hinge loss in round t, the shares are

    .. math::

        \mathsf A_t &= \ell_t(w_t, \nu_t) - \ell_t(u, \nu_t), \\
        \mathsf B_t &= \ell_t(u, \nu_t) - \ell_t(u, \nu^*), \\
        \mathsf C_t &= \ell_t(u, \nu^*) - \ell(y_t\, g(x_t)).

    Without ``g``, C is zero.

    Examples
    --------
    >>> A, B, C = split_regret([1], own=[-1.0], moving=[0.0], fixed=[0.75], g=[3.0])
    >>> A.tolist(), B.tolist(), C.tolist()
    ([1.0], [0.75], [0.25])
    """
    check_signs(y)
    if g is None:
        g = fixed
    losses = np.maximum(0, 1 - y * np.array([own, moving, fixed, g]))
    A, B, C = losses[:-1] - losses[1:]
    return A, B, C


def regret_terms(
    X: Array, y: Array, Omega: Array, trace: Trace, u: Array, nu_star: float, g: Array | None = None
) -> tuple[Array, Array, Array]:
    """Return :func:`split_regret` for a run, against weights u at the inverse width ``nu_star``.

    ``g`` holds the kernel comparator's score for each example.

    Examples
    --------
    >>> X, y, Omega = np.zeros((3, 1)), np.ones(3), np.ones((1, 1))
    >>> _, _, trace = learn_width(X, y, Omega, nu=1.0, eta=0.5, eta_nu=0.5)
    >>> A, B, C = regret_terms(X, y, Omega, trace, u=[1.0, 0.0], nu_star=1.0)
    >>> A.tolist()
    [1.0, 0.5, 0.0]
    """
    X, y = check_examples(X, y)
    Omega = np.asarray(Omega)
    zoomed = trace.nus[:, None] * X  # the features see only the product νx
    moving = fourier_features(zoomed, Omega, 1.0) @ u
    fixed = fourier_features(X, Omega, nu_star) @ u
    return split_regret(y, trace.scores, moving, fixed, g)
