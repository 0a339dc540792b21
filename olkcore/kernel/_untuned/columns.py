"""Putting raw columns on one scale, whatever their units, tails and gaps."""

from typing import NamedTuple, Self

import numpy as np

from olkcore._base.checks import Array

#: A value counts as at most this many spreads from the median.
FARTHEST = 1e3


def quantiles(X: Array, level: float) -> Array:
    """Return each column's quantile, skipping NaN, or 0 if it has nothing else.

    ``np.nanquantile`` loops over the columns in Python, and warns of an empty one.
    """
    ordered = np.sort(X.T)  # NaN comes last
    counts = np.count_nonzero(~np.isnan(ordered), axis=1)
    places = np.ceil(level * counts).astype(np.int64) - 1
    return np.nan_to_num(ordered[np.arange(len(ordered)), places])


def squash(z: Array) -> Array:
    """Leave small values nearly alone, and take the logarithm of large ones.

    This is 2 arcsinh(z / 2), spelt out because NumPy vectorises only the logarithm.
    """
    half = np.minimum(np.abs(z), FARTHEST) / 2
    return np.copysign(2 * np.log(half + np.sqrt(half * half + 1)), z)


class Columns(NamedTuple):
    """How to encode each column."""

    medians: Array
    spreads: Array  # infinite for a constant column, which therefore becomes zero
    flagged: Array  # the columns that have had gaps, and so get a 0/1 column that marks them

    @classmethod
    def measure(cls, X: Array) -> Self:
        """Take as the spread the upper quartile of the distances from the median that are not 0.

        Skipping the zeros gives a 0/1 column the spread 1, however rare its ones are.
        """
        medians = quantiles(X, 0.5)
        distances = np.abs(X - medians)
        spreads = quantiles(np.where(distances > 0, distances, np.nan), 0.75)
        flagged = np.flatnonzero(np.isnan(X).any(axis=0))
        return cls(medians, np.where(spreads > 0, spreads, np.inf), flagged)

    @property
    def owners(self) -> Array:
        """The raw column behind each encoded one."""
        return np.append(np.arange(len(self.medians)), self.flagged)

    def squashed(self, X: Array) -> Array:
        """Return the squashed columns, with the median in each gap, and then the gaps' marks."""
        with np.errstate(over="ignore"):
            Z = squash((X - self.medians) / self.spreads)
        missing = np.isnan(Z)
        Z[missing] = 0.0
        return np.hstack([Z, missing[:, self.flagged]]) if self.flagged.size else Z

    def carry_over(self, old: Self, scales: Array) -> Array:
        """Return scales for these encoded columns, from ``scales`` for the ``old`` ones."""
        n_columns = len(self.medians)
        of_marks = scales[:n_columns].copy()  # a new mark starts with its column's scale
        of_marks[old.flagged] = scales[n_columns:]
        return np.append(scales[:n_columns], of_marks[self.flagged])
