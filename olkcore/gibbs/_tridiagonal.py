r"""One rotation of a least-squares problem, after which trying a ridge costs next to nothing.

Write :math:`G = Q T Q^\top`, with :math:`Q` orthogonal and :math:`T` tridiagonal. Then
:math:`G + aI = Q (T + aI) Q^\top` for every ridge :math:`a`, and :math:`T + aI` is factorised in
linear time. Finding :math:`T` takes about as long as six Cholesky factorisations.

The rotation spreads the rounding of the largest entries over all the others. So it serves only
ridges that are large beside that rounding.
"""

import numpy as np
from scipy.linalg import lapack

from olkcore._base.checks import Array


class Tridiagonal:
    """The system ``(gram + ridge * I) @ weights = cross``, from the lower triangle of ``gram``."""

    def __init__(self, gram: Array, cross: Array) -> None:
        room, _ = lapack.dsytrd_lwork(len(gram), lower=1)
        packed, self.diagonal, self.below, self.lengths, _ = lapack.dsytrd(gram, 1, int(room))
        self.reflectors = np.asfortranarray(packed[1:, :-1])
        self.cross = self._rotate(cross, transpose=True)
        #: No eigenvalue is larger.
        self.norm = float(np.abs(self.diagonal).max() + 2 * np.abs(self.below).max())

    def is_definite(self, ridge: float) -> bool:
        """Say whether the system is positive definite. The other methods require it."""
        *_, failed = lapack.dpttrf(self.diagonal + ridge, self.below)
        return not failed

    def fit(self, ridge: float) -> tuple[Array, float]:
        """Return the logarithms of the pivots, and the sum of squares that is explained."""
        pivots, weights = self._solve(ridge)
        return np.log(pivots), float((weights * self.cross).sum())

    def weights(self, ridge: float) -> Array:
        """Return the solution, with a column for each target."""
        _, weights = self._solve(ridge)
        return self._rotate(weights, transpose=False)

    def _solve(self, ridge: float) -> tuple[Array, Array]:
        pivots, _, weights, _ = lapack.dptsv(self.diagonal + ridge, self.below, self.cross)
        return pivots, weights

    def _rotate(self, columns: Array, *, transpose: bool) -> Array:
        """Multiply by Q or by its transpose. Neither moves the first entry."""
        mode = "T" if transpose else "N"
        room = 64 * columns.shape[1]
        rest, *_ = lapack.dormqr("L", mode, self.reflectors, self.lengths, columns[1:], room)
        return np.vstack([columns[:1], rest])
