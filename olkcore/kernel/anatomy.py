"""A run of Han and Liao's learner recorded round by round, and its regret cut into three terms."""

from typing import NamedTuple

import numpy as np

from olkcore._base.checks import Array, check_number
from olkcore._base.inputs import check_rows, dense
from olkcore.kernel import _loops
from olkcore.kernel.baselines import _checked
from olkcore.kernel.features import _chunks
from olkcore.kernel.oks import _projections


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


def trace_oks(X: Array, y: Array, Omega: Array, nu: float, eta: float, eta_nu: float) -> Trace:
    """Repeat :func:`~olkcore.kernel.theory.oks_step` from zero weights, compiled, and record it.

    This is the loop of :class:`~olkcore.OKSClassifier`, with frequencies of your choice.

    Examples
    --------
    >>> trace = trace_oks([[0.0]] * 3, [1, 1, 1], Omega=[[1.0]], nu=1.0, eta=0.5, eta_nu=0.5)
    >>> trace.scores.tolist()
    [0.0, 0.5, 1.0]
    """
    X, y = _checked(X, y)
    frequencies = _transposed(Omega, X)
    for name, value in {"nu": nu, "eta": eta, "eta_nu": eta_nu}.items():
        check_number(name, value, 0)
    signs, weights = y.astype(np.int8).reshape(-1, 1), np.ones(len(y))
    coef, nus = np.zeros((1, 2 * frequencies.shape[1])), np.full(1, float(nu))
    scores, record = np.empty((len(y), 1)), np.empty((len(y), 3))
    for rows, projections in _projections(X, frequencies):
        _loops.oks_rounds(
            projections, signs[rows], weights[rows], float(eta), float(eta_nu),
            coef, nus, scores[rows], record[rows],
        )  # fmt: skip
    return Trace(scores[:, 0], *record.T)


def regret_terms(
    X: Array, y: Array, Omega: Array, trace: Trace, u: Array, nu_star: float, g: Array | None = None
) -> tuple[Array, Array, Array]:
    r"""Return each round's share of the terms A, B and C of the regret.

    With :math:`\ell_t(w, \nu)` the hinge loss in round t, the shares are

    .. math::

        \mathsf A_t &= \ell_t(w_t, \nu_t) - \ell_t(u, \nu_t), \\
        \mathsf B_t &= \ell_t(u, \nu_t) - \ell_t(u, \nu^*), \\
        \mathsf C_t &= \ell_t(u, \nu^*) - \ell(y_t\, g(x_t)).

    ``g`` holds the kernel comparator's score for each row. Without it, C is zero.
    """
    X, y = _checked(X, y)
    frequencies = _transposed(Omega, X)
    coef = np.array(u, dtype=np.float64, ndmin=2)
    if coef.shape != (1, 2 * frequencies.shape[1]):
        raise ValueError(f"u must hold {2 * frequencies.shape[1]} weights, two a frequency.")
    moving, fixed = np.empty((2, len(y), 1))
    for rows in _chunks(len(y), frequencies.shape[1], 1 << 15):
        projections = X[rows] @ frequencies
        _loops.oks_scores(projections * trace.nus[rows, None], coef, np.ones(1), moving[rows])
        _loops.oks_scores(projections * nu_star, coef, np.ones(1), fixed[rows])
    scores = np.array([trace.scores, moving[:, 0], fixed[:, 0], fixed[:, 0] if g is None else g])
    A, B, C = -np.diff(np.maximum(0, 1 - y * scores), axis=0)
    return A, B, C


def _transposed(Omega: Array, X: Array) -> Array:
    Omega = dense(check_rows(Omega, name="Omega"))
    if Omega.shape[1] != X.shape[1]:
        raise ValueError(f"Omega has {Omega.shape[1]} columns, but X has {X.shape[1]}.")
    return np.ascontiguousarray(Omega.T)
