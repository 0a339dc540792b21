"""Checked rows on their way into or out of a model."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from sklearn.utils.validation import column_or_1d

from olkcore._base.checks import LARGEST, Array
from olkcore._base.inputs import Rows, dense
from olkcore.gibbs import _exact
from olkcore.gibbs._exact import Exact
from olkcore.gibbs._scale import moment_terms

WEIGHT_GRID = 2.0**-32
HEAVIEST = 1e30
BLOCK = _exact.MOST_ROWS // 4


class Batch(NamedTuple):
    """Rows, their targets or labels, and their weights on the grid."""

    X: Rows
    y: Array
    weights: Array

    def blocks(self, size: int = BLOCK) -> Iterator[tuple[Array, "Batch"]]:
        """Yield the positions of the rows of non-zero weight, and those rows, dense, in blocks."""
        for start in range(0, len(self.y), size):
            rows = start + np.flatnonzero(self.weights[start : start + size])
            if rows.size:
                yield rows, Batch(dense(self.X[rows]), self.y[rows], self.weights[rows])

    def moments(self) -> Exact:
        """Return the exact weighted sums of 1, x and x² for each column."""
        n_features = self.X.shape[1]
        total = _exact.zeros(3, n_features)
        for _, block in self.blocks(min(BLOCK, max(64, 2**17 // n_features))):
            total = _exact.add(total, moment_terms(block.X, block.weights))
        return total


def round_weights(weights: Array) -> Array:
    """Round weights to multiples of 2**-32."""
    if (heavy := np.flatnonzero(np.abs(weights) > HEAVIEST)).size:
        raise ValueError(
            f"The weight of row {heavy[0]} is {weights[heavy[0]]:g}. "
            f"Rescale weights beyond {HEAVIEST:g}."
        )
    return np.rint(weights / WEIGHT_GRID) * WEIGHT_GRID


def divide(X: Array, scale: Array, rows: Any) -> Array:
    """Return ``X / scale``, refusing a value whose square could not be summed."""
    with np.errstate(over="ignore"):
        Z = X / scale
    if np.abs(Z).max() > LARGEST:
        row, column = np.argwhere(np.abs(Z) > LARGEST)[0]
        raise ValueError(
            f"X has {X[row, column]:g} in row {rows[row]}, column {column}, which is over "
            f"{LARGEST:g} times the column's scale, {scale[column]:g}. Declare a larger scale."
        )
    return Z


def check_targets(y: Any, n_rows: int) -> Array:
    """Return ``y`` as a vector of finite float64 targets."""
    if y is None:
        raise ValueError("A regressor requires y to be passed, but the target y is None.")
    if type(y) is not np.ndarray or y.ndim != 1 or y.dtype != np.float64:
        y = column_or_1d(y, warn=True)
        try:
            y = y.astype(np.float64)
        except (TypeError, ValueError) as error:
            raise ValueError(f"y must hold numbers: {error}.") from None
    if len(y) != n_rows:
        raise ValueError(f"X has {n_rows} rows, but y has {len(y)} targets.")
    if not -LARGEST <= y.min() <= y.max() <= LARGEST:
        row = int(np.argmin(np.abs(y) <= LARGEST))
        value = f"{y[row]:g}".replace("nan", "NaN").replace("inf", "infinity")
        raise ValueError(
            f"y contains {value} in row {row}. A target must be a number within ±{LARGEST:g}."
        )
    return y
