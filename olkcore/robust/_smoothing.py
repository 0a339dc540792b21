"""A head start for the solver when there are many rows and few features.

This is the proximal point method. Each of its steps is an SVM whose hinge has a rounded corner,
which Newton's method solves in the space of the weights. The corner then narrows. The number of
passes hardly grows with the rows, whereas the active-set method needs a step for each that moves.
"""

import numpy as np
from scipy.linalg import lapack
from scipy.optimize import brentq

from olkcore._base.checks import Array
from olkcore.robust import _loops

#: The widths of the corner, in units of margin.
CORNERS = (1.0, 0.1, 0.01, 0.001)
#: A narrow corner needs only the rows within this many widths of it.
BAND = 10
#: Newton's method stops when a full step changes at most this share of the rows in the corner.
CLOSE = 0.01


def approach(
    features: Array, target: Array, low: Array, high: Array, x: Array, scores: Array
) -> Array:
    """Return a point of the box near the minimum, starting from ``x`` and its ``scores``."""
    w = x @ features
    residual = target - scores
    before = x
    x = np.clip(x, low, high)
    pull = w.copy()
    _add(features, x - before, pull)
    for corner in CORNERS[1:] if before.any() else CORNERS:
        settled = np.where(residual > 0, x == high, x == low) & (np.abs(residual) > BAND * corner)
        rows = np.flatnonzero(~settled & (low < high))
        part = rows if 2 * len(rows) < len(x) else slice(None)
        found = _newton(
            features[part], residual[part], low[part], high[part], x[part], w, pull, corner
        )
        if found is None:
            break
        x[part], w, pull, residual[part] = found
        if part is rows and corner != CORNERS[-1]:
            residual = target - features @ w
    return x


def _add(features: Array, x: Array, total: Array) -> None:
    """Add ``x @ features`` to ``total``, reading only the rows that count."""
    rows = np.flatnonzero(x)
    _loops.add_rows(features, rows, x[rows], total)


def _newton(
    features: Array,
    residual: Array,
    low: Array,
    high: Array,
    centre: Array,
    w: Array,
    pull: Array,
    corner: float,
) -> tuple[Array, Array, Array, Array] | None:
    """Take one proximal step from ``centre``, whose weights are ``pull``, starting at ``w``.

    Return the new variables, ``w``, ``pull`` and residuals, or None if rounding has won.
    """
    rate = (high - low) / corner
    x = centre
    pull = pull.copy()
    hessian = np.eye(len(w))
    counted = np.zeros(len(x), dtype=bool)
    full_step = False
    for _ in range(50):
        unclipped = centre + rate * residual
        before = x
        x = unclipped.clip(low, high)
        _add(features, x - before, pull)
        inside = (x > low) & (x < high)
        n_inside = np.count_nonzero(inside)
        n_changed = np.count_nonzero(inside != counted)
        if full_step and n_changed <= CLOSE * n_inside:
            break
        if n_changed > n_inside:  # starting afresh is cheaper than updating
            hessian = np.eye(len(w))
            counted = np.zeros(len(x), dtype=bool)
        for sign, changed in (1, inside & ~counted), (-1, counted & ~inside):
            rows = np.flatnonzero(changed)
            for start in range(0, len(rows), 2048):
                some = rows[start : start + 2048]
                block = features[some]
                block *= np.sqrt(rate[some, None])
                hessian += sign * (block.T @ block)
        counted = inside
        _, step, failed = lapack.dposv(hessian, pull - w)
        if failed or not np.isfinite(step).all():
            return None
        change = features @ step
        length = _line_search(step @ (w - pull), step @ step, unclipped, rate, change, low, high)
        w = w + length * step
        residual = residual - length * change
        full_step = length > 0.9
    return x, w, pull, residual


def _line_search(
    slope: float,
    square: float,
    unclipped: Array,
    rate: Array,
    change: Array,
    low: Array,
    high: Array,
) -> float:
    """Return the length, at most 1, at which the smoothed objective stops falling."""

    def derivative(t: float) -> float:
        return slope + t * square + _loops.clipped_slope(t, unclipped, rate, change, low, high)

    if not slope < 0 < derivative(1.0):
        return 1.0
    return float(brentq(derivative, 0.0, 1.0, xtol=1e-14, rtol=1e-2, disp=False))
