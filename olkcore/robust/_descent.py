"""Descent on the robust objective of one binary problem."""

import copy
from typing import Any, Self

import numpy as np

from olkcore._base.checks import Array
from olkcore.robust._solver import Features, Gram, Programme
from olkcore.robust.theory import loss

#: The most convex problems that one descent solves.
MAX_RELABELLINGS = 1000
#: The share of the weight that the trimmed start leaves out.
TRIM = 0.15


class Descent:
    """A score function, which starts as the plain SVM and moves to local minima on request.

    ``costs`` holds C times each row's weight. A row of cost zero is scored but not learnt, which
    is how cross-validation holds rows out. A descent ends early once a step gains less than
    the share ``enough`` of the objective.
    """

    def __init__(
        self,
        K: Gram | Features,
        signs: Array,
        costs: Array,
        tol: float,
        max_iter: int = -1,
        enough: float = 0.0,
    ) -> None:
        self.signs = signs
        self.costs = costs
        self.enough = enough
        self.programme = Programme(K, signs, tol, max_iter)
        self.outliers = np.zeros(len(signs), dtype=bool)
        self.caps = np.zeros(len(signs))
        self.converged = True
        self._solve(costs)

    @property
    def margins(self) -> Array:
        return self.signs * self.programme.scores

    def below(self, s: float) -> Array:
        """Mask the rows whose margin is below ``s`` by more than the solver's tolerance."""
        return (self.margins < s - self.programme.tolerance()) & (self.costs > 0)

    def objective(self, theta: float, s: float) -> float:
        """Return J at the current score function."""
        norm = self.programme.x @ self.programme.scores
        return float(norm / 2 + self.costs @ loss(self.margins, theta, s))

    def without(self, rows: Array) -> Self:
        """Return a second start: the SVM that ignores the masked ``rows``."""
        other = copy.copy(self)
        other.programme = copy.copy(self.programme)
        other._solve(np.where(rows, 0.0, self.costs))
        return other

    def reweight(self, theta: float) -> None:
        """Solve for a new theta with the outliers as they are."""
        self._solve(self._caps(self.outliers, theta))

    def descend(self, theta: float, s: float) -> None:
        """Call the rows with margins below ``s`` outliers, solve, and repeat until they settle.

        A row whose margin equals ``s`` keeps its side until nothing else moves, and then tries
        the other. Partitions are remembered, because such a tie may never clear.
        """
        tried: set[bytes] = set()
        last = np.inf
        for _ in range(MAX_RELABELLINGS):
            excess = np.where(self.costs > 0, self.margins - s, np.inf)
            tied = np.abs(excess) <= self.programme.tolerance()
            outliers = np.where(tied, self.outliers, excess < 0)
            if np.array_equal(self._caps(outliers, theta), self.caps):
                self.outliers = outliers
                tried.add(np.packbits(outliers).tobytes())
                outliers = outliers ^ tied
            key = np.packbits(outliers).tobytes()
            if key in tried:
                return
            tried.add(key)
            self.outliers = outliers
            if not self._solve(self._caps(outliers, theta)):
                return
            if self.enough:
                now = self.objective(theta, s)
                if last - now < self.enough * now:
                    return
                last = now
        self.converged = False

    def certificate(self, theta: float, s: float) -> dict[str, Any]:
        """Test the conditions for a local minimum, on margins computed afresh."""
        tol = self.programme.tolerance()
        alpha = self.signs * self.programme.x
        margins = self.signs * self.programme.K.times(self.programme.x)
        tied = np.abs(margins - s) <= tol
        caps = self._caps(np.where(tied, self.outliers, margins < s), theta)
        residual = np.abs(np.clip(1 - margins, -alpha, caps - alpha)).max()
        clearance = np.abs(margins - s)[self.costs > 0].min() if theta < 1 else np.inf
        status = "uncertified"
        if self.converged and residual <= tol:
            status = "certified" if clearance > 10 * tol else "tie"
        return {
            "status": status,
            "residual": float(residual),
            "gap": float(alpha @ (margins - 1) + caps @ np.maximum(0, 1 - margins)),
            "clearance": float(clearance),
            "tolerance": float(tol),
        }

    def _caps(self, outliers: Array, theta: float) -> Array:
        return np.where(outliers, theta * self.costs, self.costs)

    def _floors(self, caps: Array) -> Array:
        return np.zeros(len(caps))

    def _solve(self, caps: Array) -> bool:
        self.caps = caps
        ends = (self.signs * self._floors(caps), self.signs * caps)
        solved = self.programme.solve(np.minimum(*ends), np.maximum(*ends))
        self.converged &= solved
        return solved


def far_rows(K: Gram | Features, weights: Array) -> Array:
    """Mask the rows farthest from the spatial median in the kernel's feature space."""
    pull = weights
    for _ in range(10):  # Weiszfeld's iteration; a rough centre is enough
        share = pull / pull.sum()
        products = K.times(share)
        distances = np.sqrt(np.maximum(K.norms**2 - 2 * products + share @ products, 0))
        pull = weights / (distances + 1e-6 * K.norms.max())
    limit = np.quantile(distances, 1 - TRIM, weights=weights, method="inverted_cdf")
    return distances > limit * (1 + 1e-9)


def lowest(starts: list[Descent], theta: float, s: float) -> Descent:
    """Descend from each start and return the best. The first wins unless clearly beaten."""
    for start in starts:
        start.descend(theta, s)
    values = np.array([start.objective(theta, s) for start in starts])
    return starts[int(np.argmax(values <= values.min() + 1e-7 * abs(values.min())))]
