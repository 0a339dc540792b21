"""Checked rows on their way into or out of a model."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from olkcore._base.checks import Array
from olkcore._base.inputs import Rows, dense
from olkcore.gibbs import _exact

WEIGHT_GRID = 2.0**-32
HEAVIEST = 1e30
BLOCK = _exact.MOST_ROWS // 4


class Batch(NamedTuple):
    """Rows, their targets or labels, and their weights on the grid."""

    X: Rows
    y: Array
    weights: Array

    def positions(self, size: int = BLOCK) -> Iterator[Array]:
        """Yield the positions of the rows of non-zero weight, a block at a time."""
        for start in range(0, len(self.y), size):
            rows = start + np.flatnonzero(self.weights[start : start + size])
            if rows.size:
                yield rows

    def blocks(self, size: int = BLOCK) -> Iterator[tuple[Array, "Batch"]]:
        """Yield each block of positions with the rows at them, dense."""
        for rows in self.positions(size):
            yield rows, Batch(dense(self.X[rows]), self.y[rows], self.weights[rows])


def round_weights(weights: Array) -> Array:
    """Round weights to multiples of 2**-32."""
    if (heavy := np.flatnonzero(np.abs(weights) > HEAVIEST)).size:
        raise ValueError(
            f"The weight of row {heavy[0]} is {weights[heavy[0]]:g}. "
            f"Rescale weights beyond {HEAVIEST:g}."
        )
    return np.rint(weights / WEIGHT_GRID) * WEIGHT_GRID
