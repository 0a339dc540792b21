"""Kernel ridge regression on landmarks, kept as running sums."""

from typing import NamedTuple, Self

import numpy as np
from scipy import linalg
from scipy.linalg import blas, lapack

from olkcore._base.checks import Array
from olkcore._base.jit import jit


def features(points: Array, landmarks: Array) -> Array:
    """Return a 1 and then exp(-|point - landmark|² / 2) for each landmark, a row a point."""
    padded = np.vstack([np.zeros(landmarks.shape[1]), landmarks])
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


def gram(phi: Array, weights: Array, start: Array) -> Array:
    """Return ``start`` plus the weighted sum of the rows' outer products, in the upper triangle."""
    if not len(phi):
        return start
    rooted = phi * np.sqrt(weights)[:, None]
    return blas.dsyrk(1.0, rooted.T, beta=1.0, c=start.T, lower=1).T


def held_out_loss(fitted: Array, leverages: Array, targets: Array, weights: Array) -> float:
    """Return the mean squared error of predicting each row from the others, clipped to [0, 1]."""
    held_out = targets - (targets - fitted) / np.maximum(1 - leverages, 1e-9)[:, None]
    errors = held_out.clip(0, 1) - targets
    return float(weights @ np.einsum("ij,ij->i", errors, errors) / weights.sum())


def _factor(normal: Array) -> Array:
    """Return the lower Cholesky factor. The nudge outweighs the rounding in the sums."""
    nudged = normal.copy()
    nudged.flat[:: len(normal) + 1] *= 1 + 1e-11
    factor, failed = lapack.dpotrf(nudged.T, lower=1, overwrite_a=1, clean=0)
    if failed:
        raise linalg.LinAlgError("The sums of the landmarks' features are not positive definite.")
    return factor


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
        landmarks, zeros = landmarks * scales, np.zeros((1 + len(landmarks), n_classes))
        return cls(scales, landmarks, np.array(ridge), ridge * penalty(landmarks), zeros, zeros)

    def features(self, Z: Array) -> Array:
        """Return the features of encoded rows."""
        return features(Z * self.scales, self.landmarks)

    def predict(self, Z: Array) -> Array:
        """Return the estimates for encoded rows, taking few enough at once to stay in the cache."""
        parts = (Z[start : start + 128] for start in range(0, len(Z), 128))
        return np.concatenate([self.features(part) @ self.coef for part in parts])

    def learn(self, phi: Array, targets: Array, weights: Array, decay: float = 1.0) -> Self:
        """Multiply the past by ``decay``, add rows to the sums, and solve."""
        past = self.normal
        if decay < 1:  # the rows fade, but the penalty does not
            past = decay * past + (1 - decay) * self.ridge * penalty(self.landmarks)
        normal = gram(phi, weights, past)
        moments = decay * self.moments + phi.T @ (targets * weights[:, None])
        coef = linalg.cho_solve((_factor(normal), True), moments, check_finite=False)
        return self._replace(normal=normal, moments=moments, coef=np.ascontiguousarray(coef))

    def loss(self, Z: Array, targets: Array, weights: Array, shares: Array) -> float:
        """Return the held-out loss on rows learnt with ``weights``, averaged with ``shares``."""
        phi = self.features(Z)
        white = linalg.solve_triangular(_factor(self.normal), phi.T, lower=True, check_finite=False)
        leverages = weights * np.einsum("ij,ij->j", white, white)
        return held_out_loss(phi @ self.coef, leverages, targets, shares)
