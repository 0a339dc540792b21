"""A row's features: Fourier features in integer arithmetic, then its scaled columns.

A floating-point matrix product can round a row differently alone and in a batch. A row must
give the same features when it is forgotten as when it was learnt, so the phases here are
integers, in units of 2**-32 of a turn, and the cosine is read from a table.
"""

import functools
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from olkcore._base.checks import LARGEST, Array
from olkcore._base.inputs import Rows, dense, generator
from olkcore.gibbs._batch import BLOCK

#: The table holds ``AMPLITUDE * cos``, rounded: one digit of the exact sums.
AMPLITUDE = 2.0**20
TURN = 2.0**32


@dataclass(frozen=True, eq=False)
class Features:
    """The map from d columns to D + d features, fixed when a model is started."""

    scale: Array
    gamma: float | None  # None for a linear model, which has D = 0
    frequencies: Array  # d × D integers
    offsets: Array  # D integers

    @classmethod
    def draw(cls, scale: Array, gamma: float | None, n_components: int, random_state: Any) -> Self:
        """Return a map with random frequencies and phase offsets."""
        rng = generator(random_state)
        turns = rng.standard_normal((len(scale), n_components)) / (2 * np.pi)
        frequencies = np.rint(2**16 * turns.clip(-1, 1)).astype(np.int32)
        offsets = np.floor(TURN * rng.random(n_components)).astype(np.int64)
        return cls(scale, gamma, frequencies, offsets)

    def scaled(self, X: Array, rows: Any) -> Array:
        """Return ``X / scale`` for the block at ``rows``, refusing a value too large to square."""
        with np.errstate(over="ignore"):
            Z = X / self.scale
        if np.abs(Z).max() > LARGEST:
            i, j = np.argwhere(np.abs(Z) > LARGEST)[0]
            raise ValueError(
                f"X has {X[i, j]:g} in row {rows[i]}, column {j}, which is over {LARGEST:g} "
                f"times the column's scale, {self.scale[j]:g}. Declare a larger scale."
            )
        return Z

    def cosines(self, Z: Array) -> Array:
        """Return ``AMPLITUDE`` times the cosine features of scaled rows, as whole floats."""
        if self.gamma is None:
            return Z[:, :0]
        steps = np.rint(Z * (2**16 * math.sqrt(2 * self.gamma)))
        steps -= TURN * np.rint(steps / TURN)  # whole turns change no cosine
        width = int(2**37 / max(np.abs(steps).max(), 1))  # so many inputs keep a sum within 2**53
        columns = [slice(start, start + width) for start in range(0, Z.shape[1], width)]
        frequencies = self.frequencies.astype(np.float64)
        features = np.empty((len(Z), len(self.offsets)))
        for start in range(0, len(Z), 128):  # few enough rows to stay in the cache
            rows = slice(start, start + 128)
            phase = np.tile(self.offsets, (len(steps[rows]), 1))
            for part in columns:
                phase += (steps[rows, part] @ frequencies[part]).astype(np.int64)
                phase &= 2**32 - 1
            phase >>= 16
            _table().take(phase, out=features[rows], mode="wrap")
        return features

    def blocks(self, X: Rows) -> Iterator[Array]:
        """Yield the features of checked rows, a block at a time."""
        fourier_gain, input_gain = gains(len(self.offsets), len(self.scale))
        for start in range(0, X.shape[0], BLOCK):
            Z = self.scaled(dense(X[start : start + BLOCK]), range(start, start + BLOCK))
            yield np.hstack([fourier_gain * self.cosines(Z), input_gain * Z])

    def units(self) -> Array:
        """Return the factors that turn the weights of the scaled columns into the raw ones'."""
        _, input_gain = gains(len(self.offsets), len(self.scale))
        return np.append(np.ones(len(self.offsets)), input_gain / self.scale)


def gains(n_components: int, n_features: int) -> tuple[float, float]:
    """Return the factors that turn the table's cosines, and the scaled inputs, into features.

    Beside Fourier features the inputs are divided by √d, so that both groups have a squared
    length near 1 and one prior variance suits them both.
    """
    if not n_components:
        return 0.0, 1.0
    return math.sqrt(2 / n_components) / AMPLITUDE, 1 / math.sqrt(n_features)


@functools.cache
def _table() -> Array:
    """Return the rounded cosine at the middle of each of 65,536 equal arcs."""
    return np.rint(AMPLITUDE * np.cos(2 * np.pi * (np.arange(2**16) + 0.5) / 2**16))
