"""Kernel ridge regression on landmarks, kept as running sums."""

from typing import NamedTuple, Self

import numpy as np
from scipy import linalg
from scipy.linalg import blas, lapack

from olkcore._base.checks import Array
from olkcore._base.jit import jit


def features(points: Array, landmarks: Array) -> Array:
    """Return a 1 and then exp(-|point - landmark|² / 2) for each landmark, a row a point."""
    padded = np.zeros((1 + len(landmarks), landmarks.shape[1]))
    padded[1:] = landmarks
    out = points @ padded.T
    _exponentiate(out, np.vecdot(points, points) / 2, np.vecdot(padded, padded) / 2)
    out[:, 0] = 1.0
    return out


@jit
def _exponentiate(products: Array, left: Array, right: Array) -> None:
    """Replace each product by exp(product - left - right), in a form that the compiler vectorises.

    The exponent is kept within [-40, 0], because subnormal numbers are slow. A Taylor series at
    1/256 of it, squared eight times, has an error below 1e-12.
    """
    for i in range(len(left)):
        row = products[i]
        half = left[i]
        for j in range(len(right)):
            z = min(max(row[j] - half - right[j], -40.0), 0.0) * (1 / 256)
            value = 1 + z * (1 + z * (1 / 2 + z * (1 / 6 + z * (1 / 24 + z * (1 / 120)))))
            for _ in range(8):
                value *= value
            row[j] = value


def penalty(landmarks: Array) -> Array:
    """Return the matrix of the squared kernel norm, in which the constant is nearly free."""
    matrix = np.zeros((1 + len(landmarks),) * 2)
    matrix[0, 0] = 0.01
    matrix[1:, 1:] = features(landmarks, landmarks)[:, 1:]
    matrix.flat[:: len(matrix) + 1] += 1e-6  # landmarks may coincide
    return matrix


def _factor(normal: Array) -> Array:
    """Return the lower Cholesky factor. The nudge outweighs the rounding in the sums."""
    nudged = normal.copy()
    nudged.flat[:: len(normal) + 1] *= 1 + 1e-11
    factor, failed = lapack.dpotrf(nudged.T, lower=1, overwrite_a=1, clean=0)
    if failed:
        raise linalg.LinAlgError("The sums of the landmarks' features are not positive definite.")
    return factor


def _parts(n_rows: int) -> list[slice]:
    """Cut rows into parts whose features stay in the processor's cache."""
    return [slice(start, start + 256) for start in range(0, n_rows, 256)]


class Expert(NamedTuple):
    """A least-squares estimate of each class's probability, for one choice of kernel."""

    scales: Array  # the kernel is exp(-|scales * (z - z')|² / 2)
    landmarks: Array  # already multiplied by the scales
    ridge: Array
    normal: Array  # ridge * penalty + the sum of weight * phi phi', in the upper triangle
    moments: Array  # the sum of weight * phi, for each class
    coef: Array

    @classmethod
    def blank(cls, scales: Array, landmarks: Array, ridge: float, n_classes: int) -> Self:
        """Return an expert that has seen no rows."""
        landmarks = landmarks * scales
        zeros = np.zeros((1 + len(landmarks), n_classes))
        return cls(scales, landmarks, np.array(ridge), ridge * penalty(landmarks), zeros, zeros)

    def features(self, Z: Array) -> Array:
        """Return the features of encoded rows."""
        return features(Z * self.scales, self.landmarks)

    def predict(self, Z: Array) -> Array:
        """Return the estimates for encoded rows."""
        return np.concatenate([self.features(Z[part]) @ self.coef for part in _parts(len(Z))])

    def learn(self, Z: Array, targets: Array, weights: Array, decay: float = 1.0) -> Self:
        """Multiply the past by ``decay``, add encoded rows to the sums, and solve."""
        normal = decay * self.normal
        moments = decay * self.moments
        if decay < 1:  # the rows fade, but the penalty does not
            normal += (1 - decay) * self.ridge * penalty(self.landmarks)
        for part in _parts(len(Z)):
            roots = np.sqrt(weights[part, None])
            phi = self.features(Z[part])
            phi *= roots
            normal = blas.dsyrk(1.0, phi.T, beta=1.0, c=normal.T, lower=1, overwrite_c=1).T
            moments += phi.T @ (targets[part] * roots)
        coef, _ = lapack.dpotrs(_factor(normal), moments, lower=1)
        return self._replace(normal=normal, moments=moments, coef=np.ascontiguousarray(coef))

    def held_out(self, Z: Array, targets: Array, weights: Array) -> Array:
        """Return what each row, learnt with its weight, would be given had it been left out."""
        factor = _factor(self.normal)
        estimates = np.empty(targets.shape)
        for part in _parts(len(Z)):
            phi = self.features(Z[part])
            white = linalg.solve_triangular(factor, phi.T, lower=True, check_finite=False)
            leverages = weights[part] * np.vecdot(white.T, white.T)
            residuals = targets[part] - phi @ self.coef
            estimates[part] = targets[part] - residuals / np.maximum(1 - leverages, 1e-9)[:, None]
        return estimates
