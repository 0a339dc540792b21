"""Choosing a kernel's width, its scale for each column and its ridge, on a sample of rows."""

from typing import NamedTuple

import numpy as np
from scipy import linalg

from olkcore._base.checks import Array
from olkcore.kernel._untuned.expert import features, gram, held_out_loss, penalty

#: Inverse widths, for rows of total variance 1. The default of scikit-learn's SVC is √2.
INVERSE_WIDTHS = (1.0, 2.0, 4.0)
#: While the best of those tried is at an end, the search goes on by factors of 2, within these.
WIDEST = 0.5
NARROWEST = 32.0
RIDGES = 10.0 ** np.arange(2, -3.1, -0.5)
#: How many times the scales are re-estimated from the slopes of the latest fit.
N_RESCALINGS = 3


class Trial(NamedTuple):
    """A kernel, its best ridge, and how well it did."""

    loss: float
    inverse_width: float
    scales: Array
    ridge: float
    coef: Array


class Tuner:
    """Try kernels on encoded rows ``Z``, the first ``n_landmarks`` of them being the landmarks."""

    def __init__(self, Z: Array, targets: Array, weights: Array, n_landmarks: int) -> None:
        self.Z = Z
        self.targets = targets
        self.n_landmarks = n_landmarks
        portions = weights / weights.sum()
        self.weights = portions / (portions @ portions)  # they sum to the effective number of rows
        self.unit = float(portions @ weights)  # a typical weight, in which ridges are measured
        self.variances = portions @ (Z - portions @ Z) ** 2

    def attempt(self, shape: Array, inverse_width: float) -> Trial:
        """Fit scales proportional to ``shape``. One eigendecomposition serves every ridge."""
        spread = np.sqrt(shape**2 @ self.variances)
        scales = shape * (inverse_width / spread if spread > 1e-6 else 0.0)
        points = self.Z * scales
        landmarks = points[: self.n_landmarks]
        phi = features(points, landmarks)
        sums = gram(phi, self.weights, np.zeros((phi.shape[1],) * 2))
        values, basis = linalg.eigh(sums.T, penalty(landmarks), check_finite=False)
        phi = phi @ basis
        moments = phi.T @ (self.targets * self.weights[:, None])
        gains = 1 / (np.maximum(values, 0) + RIDGES[:, None])
        leverages = gains @ (phi * phi).T * self.weights
        coefs = gains.T[:, :, None] * moments[:, None]
        fitted = (phi @ coefs.reshape(len(coefs), -1)).reshape(len(phi), len(RIDGES), -1)
        losses = [
            held_out_loss(fitted[:, k], leverages[k], self.targets, self.weights)
            for k in range(len(RIDGES))
        ]
        k = int(np.round(losses, 7).argmin())  # a tie goes to the smoother fit, not to rounding
        loss = round(losses[k], 7)
        ridge = RIDGES[k] * self.unit
        return Trial(loss, inverse_width, scales, ridge, basis @ coefs[:, k])

    def best_width(self, shape: Array) -> Trial:
        """Return the best trial of those whose scales are proportional to ``shape``."""
        best = min((self.attempt(shape, nu) for nu in INVERSE_WIDTHS), key=lambda t: t.loss)
        factor = {INVERSE_WIDTHS[0]: 0.5, INVERSE_WIDTHS[-1]: 2.0}.get(best.inverse_width, 0.0)
        while WIDEST <= factor * best.inverse_width <= NARROWEST:
            further = self.attempt(shape, factor * best.inverse_width)
            if further.loss >= best.loss:
                break
            best = further
        return best

    def slopes(self, trial: Trial) -> Array:
        """Return the root mean square slope of a fit along each column, the largest being 1."""
        points = self.Z[: 2 * self.n_landmarks] * trial.scales
        landmarks = points[: self.n_landmarks]
        bumps = features(points, landmarks)[:, 1:]
        squares = np.zeros(points.shape[1])
        for coef in trial.coef[1:].T:
            gradients = bumps @ (coef[:, None] * landmarks) - (bumps @ coef)[:, None] * points
            squares += self.weights[: len(points)] @ gradients**2
        slopes = np.sqrt(squares) * trial.scales
        return slopes / slopes.max() if slopes.max() > 1e-9 else np.ones_like(slopes)

    def choose(self) -> list[Trial]:
        """Return the best kernel that treats the columns alike, and the best that does not."""
        plain = self.best_width(np.ones(self.Z.shape[1]))
        shape = self.slopes(plain)
        for _ in range(N_RESCALINGS - 1):
            shape = self.slopes(self.attempt(shape, plain.inverse_width))
        return [plain, self.best_width(shape)]
