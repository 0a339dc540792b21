"""Putting raw columns on one scale, whatever their units, tails and gaps."""

from typing import NamedTuple, Self

import numpy as np

from olkcore._base.checks import Array

#: A value counts as at most this many spreads from the median.
FARTHEST = 1e3


def quantiles(X: Array, weights: Array, level: float) -> Array:
    """Return each column's weighted quantile, skipping NaN, or 0 if it has nothing else."""
    order = np.argsort(X, axis=0, kind="stable")
    ordered = np.take_along_axis(X, order, axis=0)
    mass = np.cumsum(weights[order] * ~np.isnan(ordered), axis=0)
    places = (mass >= level * mass[-1]).argmax(axis=0)
    return np.nan_to_num(ordered[places, np.arange(X.shape[1])])


def squash(z: Array) -> Array:
    """Leave small values nearly alone, and take the logarithm of large ones."""
    return 2 * np.arcsinh(z.clip(-FARTHEST, FARTHEST) / 2)


class Columns(NamedTuple):
    """How to encode each column."""

    medians: Array
    spreads: Array  # infinite for a constant column, which therefore becomes zero
    flagged: Array  # the columns that have had gaps, and so get a 0/1 column that marks them

    @classmethod
    def measure(cls, X: Array, weights: Array) -> Self:
        """Take as the spread the upper quartile of the distances from the median that are not 0.

        Skipping the zeros gives a 0/1 column the spread 1, however rare its ones are.
        """
        medians = quantiles(X, weights, 0.5)
        distances = np.abs(X - medians)
        spreads = quantiles(np.where(distances > 0, distances, np.nan), weights, 0.75)
        flagged = np.flatnonzero(np.isnan(X).any(axis=0))
        return cls(medians, np.where(spreads > 0, spreads, np.inf), flagged)

    def squashed(self, X: Array) -> Array:
        """Return the squashed columns, with the median in each gap, and then the gaps' marks."""
        with np.errstate(over="ignore"):
            Z = squash((X - self.medians) / self.spreads)
        missing = np.isnan(Z)
        Z[missing] = 0.0
        return np.hstack([Z, missing[:, self.flagged]]) if self.flagged.size else Z
