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
N_SEEDS = 2**32


@dataclass(frozen=True, eq=False)
class Features:
    """The map from d columns to D + d features, fixed when a model is started."""

    scale: Array
    gamma: float | None  # None for a linear model, which has D = 0
    frequencies: Array  # d × D integers
    offsets: Array  # D integers
    drawn_seed: int | None = None  # if the caller gave no random_state

    @classmethod
    def draw(cls, scale: Array, gamma: float | None, n_components: int, random_state: Any) -> Self:
        """Return a map with random frequencies and phase offsets."""
        seed = None
        if random_state is None and n_components:
            seed = int(generator(None).randint(N_SEEDS, dtype=np.int64))
            random_state = seed
        draws = _draws(len(scale), n_components, random_state)
        return cls(scale, gamma, draws[:-1].astype(np.int32), draws[-1].copy(), seed)

    def random_state(self, parameter: Any) -> int | Array:
        """Return what would draw this map again: a seed if one is known, or else the draws.

        The ``parameter`` may have been changed since the fit, so it is not taken on trust.
        """
        draws = np.vstack([self.frequencies, self.offsets])
        seed = parameter if self.drawn_seed is None else self.drawn_seed
        is_seed = isinstance(seed, int | np.integer) and 0 <= seed < N_SEEDS
        if is_seed and np.array_equal(_draws(len(self.scale), len(self.offsets), seed), draws):
            return int(seed)
        return draws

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


def check_random_state(random_state: Any) -> None:
    """Refuse what is neither a source of random numbers nor an array of draws."""
    if not _is_drawn(random_state):
        generator(random_state)


def _is_drawn(random_state: Any) -> bool:
    return isinstance(random_state, np.ndarray) and random_state.ndim == 2


def _draws(n_features: int, n_components: int, random_state: Any) -> Array:
    """Return a row of integer frequencies for each column, and a last row of phase offsets."""
    if _is_drawn(random_state):
        return _check_draws(random_state, (n_features + 1, n_components))
    rng = generator(random_state)
    turns = rng.standard_normal((n_features, n_components)) / (2 * np.pi)
    frequencies = np.rint(2**16 * turns.clip(-1, 1))
    offsets = np.floor(TURN * rng.random(n_components))
    return np.vstack([frequencies, offsets]).astype(np.int64)


def _check_draws(draws: Array, shape: tuple[int, int]) -> Array:
    """Require what :func:`_draws` could have returned: larger numbers would not add exactly."""
    if not (
        draws.shape == shape
        and draws.dtype.kind == "i"
        and ((draws[:-1] >= -(2**16)) & (draws[:-1] <= 2**16)).all()
        and ((draws[-1] >= 0) & (draws[-1] < TURN)).all()
    ):
        raise ValueError(
            f"random_state is an array of {draws.dtype}, shaped {draws.shape}. An array must be "
            f"the random_state_ of a model with {shape[0] - 1} columns and {shape[1]} components."
        )
    return np.ascontiguousarray(draws, dtype=np.int64)


@functools.cache
def _table() -> Array:
    """Return the rounded cosine at the middle of each of 65,536 equal arcs."""
    return np.rint(AMPLITUDE * np.cos(2 * np.pi * (np.arange(2**16) + 0.5) / 2**16))
