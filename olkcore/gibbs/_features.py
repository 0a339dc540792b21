"""Fourier features in integer arithmetic.

A floating-point matrix product can round a row differently alone and in a batch. A row must
give the same features when it is forgotten as when it was learnt, so the phases here are
integers, in units of 2**-32 of a turn, and the cosine is read from a table.
"""

import functools
import math
from typing import Any

import numpy as np

from olkcore._base.checks import Array
from olkcore._base.inputs import generator

#: The table holds ``AMPLITUDE * cos``, rounded: one digit of the exact sums.
AMPLITUDE = 2.0**20
TURN = 2.0**32


def draw(n_features: int, n_components: int, random_state: Any) -> tuple[Array, Array]:
    """Return integer frequencies, a column for each feature, and integer phase offsets."""
    rng = generator(random_state)
    turns = rng.standard_normal((n_features, n_components)) / (2 * np.pi)
    frequencies = np.rint(2**16 * turns.clip(-1, 1)).astype(np.int32)
    return frequencies, np.floor(TURN * rng.random(n_components)).astype(np.int64)


@functools.cache
def cosines() -> Array:
    """Return the rounded cosine at the middle of each of 65,536 equal arcs."""
    return np.rint(AMPLITUDE * np.cos(2 * np.pi * (np.arange(2**16) + 0.5) / 2**16))


def fourier(Z: Array, gamma: float, frequencies: Array, offsets: Array) -> Array:
    """Return ``AMPLITUDE`` times the cosine features of scaled rows, as whole floats."""
    steps = np.rint(Z * (2**16 * math.sqrt(2 * gamma)))
    steps -= TURN * np.rint(steps / TURN)  # whole turns change no cosine
    width = int(2**37 / max(np.abs(steps).max(), 1))  # so many inputs keep a sum within 2**53
    columns = [slice(start, start + width) for start in range(0, Z.shape[1], width)]
    frequencies = frequencies.astype(np.float64)
    features = np.empty((len(Z), len(offsets)))
    for start in range(0, len(Z), 128):  # few enough rows to stay in the cache
        rows = slice(start, start + 128)
        phase = np.tile(offsets, (len(steps[rows]), 1))
        for part in columns:
            phase += (steps[rows, part] @ frequencies[part]).astype(np.int64)
            phase &= 2**32 - 1
        phase >>= 16
        cosines().take(phase, out=features[rows], mode="wrap")
    return features
