"""Choosing a kernel's width, its scale for each column and its ridge, on a sample of rows."""

from typing import NamedTuple

import numpy as np
from scipy import linalg

from olkcore._base.checks import Array
from olkcore._base.jit import jit
from olkcore.kernel._untuned.expert import features, penalty

#: Inverse widths are for rows of total variance 1. The default of scikit-learn's SVC is √2.
PLAIN_INVERSE_WIDTH = 1.0
WIDEST = 0.5
NARROWEST = 32.0
RIDGES = 10.0 ** np.arange(1.5, -3.1, -0.5)
#: How many times, at most, the scales are re-estimated from the slopes of the best fit.
N_RESCALINGS = 2
#: Fewer rows than this cannot tell one kernel from another.
FEWEST_ROWS = 32


@jit
def _add_held_out_errors(fitted: Array, leverages: Array, targets: Array, errors: Array) -> None:
    """Add each row's squared error when it is left out, with estimates clipped to [0, 1].

    ``fitted`` runs over classes, ridges and rows; ``leverages`` and ``errors`` over ridges and
    rows; ``targets`` over classes and rows.
    """
    n_classes, n_ridges, n_rows = fitted.shape
    for k in range(n_classes):
        for ridge in range(n_ridges):
            for i in range(n_rows):
                target = targets[k, i]
                residual = (target - fitted[k, ridge, i]) / max(1 - leverages[ridge, i], 1e-9)
                error = min(max(target - residual, 0.0), 1.0) - target
                errors[ridge, i] += error * error


class Trial(NamedTuple):
    """A kernel, its best ridge, and its mean leave-one-out error."""

    loss: float
    inverse_width: float
    scales: Array
    ridge: float
    coef: Array


class Tuner:
    """Try kernels on encoded rows ``Z``, the first ``n_landmarks`` of them being the landmarks."""

    def __init__(self, Z: Array, targets: Array, weights: Array, n_landmarks: int) -> None:
        self.Z = Z
        self.targets = np.ascontiguousarray(targets.T)
        self.n_landmarks = n_landmarks
        self.portions = weights / weights.sum()
        self.weights = self.portions / (self.portions @ self.portions)  # sum: the effective size
        self.unit = float(self.portions @ weights)  # a typical weight, in which ridges are measured
        self.variances = self.portions @ (Z - self.portions @ Z) ** 2

    def attempt(self, shape: Array, inverse_width: float) -> Trial:
        """Fit scales proportional to ``shape``. One eigendecomposition serves every ridge."""
        spread = self._spread(shape)
        scales = shape * (inverse_width / spread if spread > 1e-6 else 0.0)
        points = self.Z * scales
        landmarks = points[: self.n_landmarks]
        roots = np.sqrt(self.weights)
        phi = features(points, landmarks)
        phi *= roots[:, None]
        values, basis = linalg.eigh(phi.T @ phi, penalty(landmarks), check_finite=False)
        phi = phi @ basis
        shrinkage = 1 / (np.maximum(values, 0) + RIDGES[:, None])
        coefs = ((self.targets * roots) @ phi)[:, None] * shrinkage
        fitted = coefs.reshape(-1, len(values)) @ phi.T / roots
        leverages = shrinkage @ np.square(phi, out=phi).T
        errors = np.zeros_like(leverages)
        _add_held_out_errors(fitted.reshape(-1, *leverages.shape), leverages, self.targets, errors)
        losses = np.round(errors @ self.portions, 7)  # a tie goes to the first, not to rounding
        k = int(losses.argmin())
        return Trial(losses[k], inverse_width, scales, RIDGES[k] * self.unit, basis @ coefs[:, k].T)

    def choose(self, incumbent: Array, hint: Array) -> tuple[Trial, Trial]:
        """Return a kernel that treats the columns alike, and the best that could be found.

        The search starts from the ``incumbent`` scales, and leaves them only for a lower error.
        ``hint`` says how much each column has mattered to another model.
        """
        plain = self.attempt(np.ones_like(hint), PLAIN_INVERSE_WIDTH)
        if len(self.Z) < FEWEST_ROWS:
            return plain, plain
        inverse_width = self._nearest_inverse_width(incumbent)
        hinted = hint / (hint.max() or 1.0) / np.sqrt(self.variances + 0.01)
        starts = [
            self.attempt(incumbent, inverse_width),
            plain,
            self.attempt(hinted, inverse_width),
        ]
        best = min(starts, key=lambda trial: trial.loss)
        return plain, self.best_width(self.best_scales(best))

    def best_scales(self, best: Trial) -> Trial:
        """Scale each column by the fit's slope along it, for as long as that lowers the error."""
        for _ in range(N_RESCALINGS):
            trial = self.attempt(self.slopes(best), best.inverse_width)
            if trial.loss >= best.loss:
                break
            best = trial
        return best

    def best_width(self, start: Trial) -> Trial:
        """Halve the width, or else double it, for as long as that lowers the error."""
        best = start
        for factor in 2.0, 0.5:
            while WIDEST <= factor * best.inverse_width <= NARROWEST:
                trial = self.attempt(best.scales, factor * best.inverse_width)
                if trial.loss >= best.loss:
                    break
                best = trial
            if best is not start:
                break
        return best

    def slopes(self, trial: Trial) -> Array:
        """Return the root mean square slope of a fit along each column, the largest being 1."""
        points = self.Z[: 4 * self.n_landmarks] * trial.scales
        landmarks = points[: self.n_landmarks]
        bumps = features(points, landmarks)[:, 1:]
        squares = np.zeros(points.shape[1])
        for coef in trial.coef[1:].T:
            gradients = bumps @ (coef[:, None] * landmarks) - (bumps @ coef)[:, None] * points
            squares += self.weights[: len(points)] @ gradients**2
        slopes = np.sqrt(squares) * trial.scales
        return slopes / slopes.max() if slopes.max() > 1e-9 else np.ones_like(slopes)

    def _spread(self, scales: Array) -> float:
        return float(np.sqrt(scales**2 @ self.variances))

    def _nearest_inverse_width(self, scales: Array) -> float:
        inverse_width = np.clip(self._spread(scales) or 2.0, WIDEST, NARROWEST)
        return float(2 ** np.round(np.log2(inverse_width)))
