"""The compiled loops of the solver, chiefly an active-set method with Cholesky updates."""

import numpy as np

from olkcore._base.checks import Array
from olkcore._base.jit import jit

#: A Cholesky pivot is at least this share of its diagonal entry. A row that depends on the
#: others then gives a very long step along a flat direction, which a bound cuts short.
DAMPING = 1e-13


@jit
def _add(scale: float, x: Array, total: Array) -> None:
    for i in range(len(x)):
        total[i] += scale * x[i]


@jit
def _dot(x: Array, y: Array) -> float:
    total = 0.0
    for i in range(len(x)):
        total += x[i] * y[i]
    return total


@jit
def add_rows(matrix: Array, rows: Array, scales: Array, total: Array) -> None:
    """Add ``scales @ matrix[rows]`` to ``total``, without copying the rows."""
    whole = len(rows) - len(rows) % 4
    for k in range(0, whole, 4):
        a, b, c, d = matrix[rows[k]], matrix[rows[k + 1]], matrix[rows[k + 2]], matrix[rows[k + 3]]
        p, q, r, s = scales[k], scales[k + 1], scales[k + 2], scales[k + 3]
        for i in range(len(total)):
            total[i] += p * a[i] + q * b[i] + r * c[i] + s * d[i]
    for k in range(whole, len(rows)):
        _add(scales[k], matrix[rows[k]], total)


@jit
def submatrix(matrix: Array, rows: Array) -> Array:
    """Return ``matrix[np.ix_(rows, rows)]``."""
    block = np.empty((len(rows), len(rows)))
    for i in range(len(rows)):
        source = matrix[rows[i]]
        for j in range(len(rows)):
            block[i, j] = source[np.uintp(rows[j])]
    return block


@jit
def clipped_slope(
    t: float, unclipped: Array, rate: Array, change: Array, low: Array, high: Array
) -> float:
    """Return ``change @ (clip(unclipped) - clip(unclipped - t * rate * change))``."""
    total = 0.0
    for i in range(len(change)):
        before = min(max(unclipped[i], low[i]), high[i])
        after = min(max(unclipped[i] - t * rate[i] * change[i], low[i]), high[i])
        total += change[i] * (before - after)
    return total


@jit
def _forward(R: Array, z: Array) -> None:
    """Overwrite ``z`` with the solution of ``R.T @ x = z``."""
    size = len(z)
    for k in range(size):
        z[k] /= R[k, k]
        _add(-z[k], R[k, k + 1 : size], z[k + 1 :])


@jit
def _backward(R: Array, z: Array) -> None:
    """Overwrite ``z`` with the solution of ``R @ x = z``."""
    size = len(z)
    for k in range(size - 1, -1, -1):
        z[k] = (z[k] - _dot(R[k, k + 1 : size], z[k + 1 :])) / R[k, k]


@jit
def _append(R: Array, K: Array, free: Array, size: int, new: int) -> None:
    """Extend the factor of the first ``size`` free variables by one more."""
    column = K[new][free[:size]]
    _forward(R, column)
    R[:size, size] = column
    R[size, size] = np.sqrt(max(K[new, new] - _dot(column, column), DAMPING * abs(K[new, new])))
    free[size] = new


@jit
def _remove(R: Array, free: Array, size: int, place: int) -> None:
    """Delete one column of the factor, and restore its triangle by Givens rotations."""
    for k in range(size):
        tail = R[k, max(place, k - 1) : size]
        for i in range(len(tail) - 1):
            tail[i] = tail[i + 1]
    for k in range(place, size - 1):
        free[k] = free[k + 1]
        upper = R[k, k : size - 1]
        lower = R[k + 1, k : size - 1]
        length = np.hypot(upper[0], lower[0])
        cos = upper[0] / length
        sin = lower[0] / length
        for i in range(len(upper)):
            upper[i], lower[i] = cos * upper[i] + sin * lower[i], cos * lower[i] - sin * upper[i]


@jit
def active_set(
    K: Array,
    residual: Array,
    low: Array,
    high: Array,
    x: Array,
    R: Array,
    free: Array,
    size: int,
    tol: float,
    max_steps: int,
) -> int:
    """Minimise ``x @ K @ x / 2 - b @ x`` over a box, in place, and count the steps.

    ``residual`` is ``b - K @ x``. The first ``size`` entries of ``free`` name the variables
    that may move, and ``R`` starts with the upper Cholesky factor of their block of ``K``.
    Each step frees the variable that most wants to move, or takes a Newton step in those
    already free, and fixes the first one that meets a bound.
    """
    is_free = np.zeros(len(x), dtype=np.bool_)
    is_free[free[:size]] = True
    direction = np.empty(len(x))
    change = np.empty(len(x))
    settled = False
    for step in range(max_steps):
        worst = tol
        worst_free = 0.0
        new = -1
        for i in range(len(x)):
            if is_free[i]:
                worst_free = max(worst_free, abs(residual[i]))
            elif (residual[i] > worst and x[i] < high[i]) or (
                -residual[i] > worst and x[i] > low[i]
            ):
                worst = abs(residual[i])
                new = i
        if new < 0 and worst_free <= tol:
            return step
        if new >= 0 and (worst_free <= 1e-3 * tol or (settled and worst_free < worst)):
            _append(R, K, free, size, new)
            is_free[new] = True
            direction[:size] = 0.0
            direction[size] = residual[new] / R[size, size]
            size += 1
        else:
            for k in range(size):
                direction[k] = residual[free[k]]
            _forward(R, direction[:size])
        _backward(R, direction[:size])

        # The factor is damped, so the length of the step comes from K itself.
        change[:] = 0.0
        add_rows(K, free[:size], direction, change)
        slope = 0.0
        curvature = 0.0
        length = np.inf
        blocker = -1
        for k in range(size):
            i = free[k]
            move = direction[k]
            slope += move * residual[i]
            curvature += move * change[i]
            bound = high[i] if move > 0 else low[i]
            room = (bound - x[i]) / move if move != 0 else np.inf
            if room < length:
                length = room
                blocker = k
        if not (np.isfinite(slope) and np.isfinite(curvature) and blocker >= 0):
            return step + 1
        if slope <= 0:  # rounding has spoilt the direction
            if not settled:
                return step + 1
            settled = False
            continue
        settled = slope < length * curvature
        if settled:
            length = slope / curvature
        for k in range(size):
            i = free[k]
            x[i] = min(max(x[i] + length * direction[k], low[i]), high[i])
        _add(-length, change, residual)
        if not settled:
            i = free[blocker]
            x[i] = high[i] if direction[blocker] > 0 else low[i]
            is_free[i] = False
            _remove(R, free, size, blocker)
            size -= 1
    return max_steps
