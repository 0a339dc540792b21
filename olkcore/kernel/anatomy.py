"""The trace and the regret terms of :mod:`olkcore.kernel.scratch`, compiled for long streams."""

import numpy as np

from olkcore._base.checks import Array, check_examples, check_number
from olkcore._base.inputs import check_rows, dense
from olkcore.kernel import _loops
from olkcore.kernel.features import _chunks
from olkcore.kernel.oks import _projections
from olkcore.kernel.scratch import Trace as Trace
from olkcore.kernel.scratch import split_regret


def trace_oks(X: Array, y: Array, Omega: Array, nu: float, eta: float, eta_nu: float) -> Trace:
    """Repeat :func:`~olkcore.kernel.theory.oks_step` from zero weights, compiled, and record it.

    This is the loop of :class:`~olkcore.OKSClassifier`, with frequencies of your choice.

    Examples
    --------
    >>> trace = trace_oks([[0.0]] * 3, [1, 1, 1], Omega=[[1.0]], nu=1.0, eta=0.5, eta_nu=0.5)
    >>> trace.scores.tolist()
    [0.0, 0.5, 1.0]
    """
    X, y = check_examples(check_rows(X), y)
    frequencies = _transposed(Omega, X)
    for name, value in {"nu": nu, "eta": eta, "eta_nu": eta_nu}.items():
        check_number(name, value, 0)
    signs = y.astype(np.int8).reshape(-1, 1)
    weights = np.ones(len(y))
    steps = (float(eta), float(eta_nu))
    coef = np.zeros((1, 2 * frequencies.shape[1]))
    nus = np.full(1, float(nu))
    scores = np.empty((len(y), 1))
    record = np.empty((len(y), 3))
    for rows, projections in _projections(X, frequencies):
        _loops.oks_rounds(
            projections, signs[rows], weights[rows], *steps, coef, nus, scores[rows], record[rows]
        )
    return Trace(scores[:, 0], *record.T)


def regret_terms(
    X: Array, y: Array, Omega: Array, trace: Trace, u: Array, nu_star: float, g: Array | None = None
) -> tuple[Array, Array, Array]:
    """Return each round's share of the terms A, B and C of the regret.

    :func:`~olkcore.kernel.scratch.split_regret` defines them. The features are made a block of
    rows at a time, so the stream may be long.

    ``g`` holds the kernel comparator's score for each row. Without it, C is zero.
    """
    X, y = check_examples(check_rows(X), y)
    frequencies = _transposed(Omega, X)
    coef = np.array(u, dtype=np.float64, ndmin=2)
    if coef.shape != (1, 2 * frequencies.shape[1]):
        raise ValueError(f"u must hold {2 * frequencies.shape[1]} weights, two a frequency.")
    moving, fixed = np.empty((2, len(y), 1))
    for rows in _chunks(len(y), frequencies.shape[1], 1 << 15):
        projections = X[rows] @ frequencies
        _loops.oks_scores(projections * trace.nus[rows, None], coef, np.ones(1), moving[rows])
        _loops.oks_scores(projections * nu_star, coef, np.ones(1), fixed[rows])
    return split_regret(y, trace.scores, moving[:, 0], fixed[:, 0], g)


def _transposed(Omega: Array, X: Array) -> Array:
    Omega = dense(check_rows(Omega, name="Omega"))
    if Omega.shape[1] != X.shape[1]:
        raise ValueError(f"Omega has {Omega.shape[1]} columns, but X has {X.shape[1]}.")
    return np.ascontiguousarray(Omega.T)
