"""A quadratic programme over a box, solved from a warm start.

The programme is to minimise ``x @ K @ x / 2 - target @ x`` with ``low <= x <= high``. It is the
dual of a weighted SVM when ``target`` holds the labels and ``x`` the signed coefficients, and
``K @ x`` then holds the scores. The solver works in rounds: it picks the variables that matter
most, solves for them exactly by the active-set method, and updates every score.
"""

import numpy as np
from scipy.linalg import lapack

from olkcore._base.checks import Array
from olkcore.robust import _loops
from olkcore.robust._smoothing import approach

#: How many variables a round takes, besides those strictly inside the box.
BATCH = 128
#: Up to this many variables inside the box, every round takes them all.
FEW_FREE = 300
#: No round takes more, which bounds its memory and the wait for Ctrl-C.
MOST_FREE = 4000
#: With features and many rows, this many near the margin are solved for first.
NEAR = 4000
#: Rounding may excuse an error in the scores up to this size, and no more.
LOOSEST = 1e-3


class Gram:
    """A kernel matrix held in full."""

    def __init__(self, matrix: Array) -> None:
        self.matrix = matrix
        self.norms = np.sqrt(np.abs(matrix.diagonal()))

    def block(self, rows: Array) -> Array:
        return _loops.submatrix(self.matrix, rows)

    def times(self, x: Array) -> Array:
        rows = np.flatnonzero(x)
        total = np.zeros(self.matrix.shape[1])
        _loops.add_rows(self.matrix, rows, x[rows], total)
        return total


class Features:
    """The kernel matrix ``matrix @ matrix.T``, which is never formed."""

    def __init__(self, matrix: Array) -> None:
        self.matrix = matrix
        self.norms = np.sqrt(np.einsum("ij,ij->i", matrix, matrix))

    def block(self, rows: Array) -> Array:
        part = self.matrix[rows]
        return part @ part.T

    def weights(self, x: Array) -> Array:
        rows = np.flatnonzero(x)
        total = np.zeros(self.matrix.shape[1])
        _loops.add_rows(self.matrix, rows, x[rows], total)
        return total

    def times(self, x: Array) -> Array:
        return self.matrix @ self.weights(x)


class Programme:
    """The current point ``x`` of a programme whose box may change, and its ``scores``."""

    def __init__(self, K: Gram | Features, target: Array, tol: float, max_iter: int = -1) -> None:
        self.K = K
        self.target = target
        self.tol = tol
        self.max_iter = max_iter if max_iter > 0 else 100_000 + 500 * len(target)
        self.x = np.zeros(len(target))
        self.scores = np.zeros(len(target))
        self.n_iter = 0

    def tolerance(self) -> float:
        """Return ``tol``, or the rounding error of the scores if that is larger."""
        rounding = 2e-16 * self.K.norms.max() * float(self.K.norms @ np.abs(self.x))
        return max(self.tol, min(rounding, LOOSEST))

    def solve(self, low: Array, high: Array) -> bool:
        """Move to the minimum over a new box, and say whether it was reached.

        ``x`` and ``scores`` are replaced, never written to, so a shallow copy is a snapshot.
        """
        start = np.clip(self.x, low, high)
        if isinstance(self.K, Features) and self.max_iter > len(start) > 4 * BATCH:
            moved = np.count_nonzero(start != self.x) if self.x.any() else len(start)
            if moved > BATCH // 4:
                start = approach(self.K.matrix, self.target, low, high, self.x, self.scores)
        self._move(start)
        if isinstance(self.K, Features) and self.max_iter > len(start) > 8 * NEAR:
            for _ in range(10):
                if not self._solve_near_margin(low, high):
                    break
        return self._rounds(low, high)

    def _solve_near_margin(self, low: Array, high: Array) -> bool:
        """Solve for the rows likeliest to move, without scoring the rest. Say whether any moved."""
        residual = self.target - self.scores
        blocked = np.where(residual > 0, self.x == high, self.x == low)
        violations = np.where(blocked, -1, 1) * np.abs(residual)
        violations[low == high] = -np.inf
        if violations.max() <= self.tolerance():
            return False
        free = (self.x > low) & (self.x < high)
        rows = _largest(np.where(free, np.inf, violations), NEAR)
        part = Programme(Features(self.K.matrix[rows]), self.target[rows], self.tolerance())
        part.x = self.x[rows]
        part.scores = self.scores[rows]
        part._rounds(low[rows], high[rows])
        x = self.x.copy()
        x[rows] = part.x
        self._move(x)
        self.n_iter += part.n_iter
        return part.n_iter > 0

    def _rounds(self, low: Array, high: Array) -> bool:
        steps = 0
        stalls = 0
        credit = 0.0
        recent = np.arange(0)
        while True:
            x = self.x
            residual = self.target - self.scores
            tol = self.tolerance()
            up = np.where(x < high, residual, -np.inf)
            down = np.where(x > low, -residual, -np.inf)
            if max(up.max(), down.max()) <= tol:
                return True
            if steps >= self.max_iter or stalls >= 5:
                return False

            # With many variables inside the box, small rounds are far cheaper and often enough.
            # A full round is taken once the small ones have cost as much as it would: one
            # factorisation, and several steps for each variable that wants to leave a bound.
            is_inside = (x > low) & (x < high)
            inside = np.flatnonzero(is_inside)
            leaving = int(np.count_nonzero((np.maximum(up, down) > tol) & ~is_inside))
            price = len(inside) ** 2 * (len(inside) / 40 + 12 * min(leaving, BATCH))
            if len(inside) <= FEW_FREE or (len(inside) <= MOST_FREE and credit >= price):
                up[inside] = down[inside] = -np.inf
                count = max(BATCH // 2, len(inside) // 8)
                rows = np.concatenate([inside, _largest(up, count), _largest(down, count)])
            else:
                fresh = np.union1d(_largest(up, BATCH // 2), _largest(down, BATCH // 2))
                rows = np.union1d(fresh, recent)  # the overlap stops rounds undoing each other
                recent = fresh[(x[fresh] > low[fresh]) & (x[fresh] < high[fresh])]
                credit += len(rows) * (2 * len(x) + len(rows) ** 2) / 5
            rows.sort()
            allowed = min(self.max_iter - steps, 20 * len(rows), 20 + 5 * 10**9 // len(rows) ** 2)
            new = x.copy()
            new[rows], taken = _solve_block(
                self.K.block(rows), residual[rows], low[rows], high[rows], x[rows], tol / 2, allowed
            )
            self._move(new)
            gain = (new - x)[rows] @ (residual + self.target - self.scores)[rows]
            stalls += not gain > 0
            steps += max(taken, 1)
            self.n_iter += taken

    def _move(self, x: Array) -> None:
        change = x - self.x
        if change.any():
            self.x = x
            self.scores = self.scores + self.K.times(change)


def _largest(violations: Array, count: int) -> Array:
    """Return the variables that most want to move, or are nearest to wanting to."""
    rows = np.flatnonzero(violations > -np.inf)
    if len(rows) <= count:
        return rows
    return rows[np.argpartition(violations[rows], -count)[-count:]]


def _solve_block(
    K: Array, residual: Array, low: Array, high: Array, x: Array, tol: float, max_steps: int
) -> tuple[Array, int]:
    """Run the active-set method, starting with an independent set of the variables inside."""
    inside = np.flatnonzero((x > low) & (x < high))
    R = np.empty_like(K)
    free = np.empty(len(x), dtype=np.intp)
    rank = 0
    if inside.size:
        block = _loops.submatrix(K, inside)
        smallest = 1e-11 * block.diagonal().max()
        factor, order, rank, _ = lapack.dpstrf(block.T, tol=smallest, lower=1, overwrite_a=1)
        R[:rank, :rank] = factor.T[:rank, :rank]
        free[:rank] = inside[order[:rank] - 1]
    return x, _loops.active_set(K, residual, low, high, x, R, free, rank, tol, max_steps)
