"""From the columns of a batch to its features."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.utils import murmurhash3_32

from olkcore._base.checks import LARGEST, Array
from olkcore.io.tables.cells import category, distinct
from olkcore.io.tables.encoding import HASHED, Encoding


def to_features(encoding: Encoding, columns: Sequence[Any]) -> Array:
    """Return dense rows, given each input column as floats (NaN if missing) or as text."""
    rows = np.arange(len(columns[0]))
    X = np.zeros((len(rows), encoding.width))
    at = n_hashed = 0
    for column, values in zip(encoding.inputs, columns, strict=True):
        if column.kind == "number":
            absent = np.isnan(values)
            if encoding.prepare == "scaled":
                with np.errstate(over="ignore"):
                    values = ((values - column.centre) / column.scale).clip(-LARGEST, LARGEST)
            X[:, at] = values if encoding.prepare == "raw" else np.where(absent, 0.0, values)
            at += 1
            if encoding.is_flagged(column):
                X[:, at] = absent
                at += 1
            continue
        codes, texts = distinct(values)
        texts = [category(text, column.by_value) for text in texts]
        if encoding.prepare == "hashed":
            # Two places a category, so that two categories almost never coincide in both.
            for seed in 2 * n_hashed, 2 * n_hashed + 1:
                hashes = np.array([murmurhash3_32(text, seed) for text in texts])[codes]
                X[rows, hashes % HASHED - HASHED] += np.where(hashes < 0, -1.0, 1.0)
            n_hashed += 1
        else:
            index = {value: i for i, value in enumerate(column.categories or ())}
            places = np.array([index.get(text, -1) for text in texts])[codes]
            X[rows[places >= 0], at + places[places >= 0]] = 1.0
            at += len(index)
    return X


class Moments:
    """Means and standard deviations, summed row by row so that batches leave no mark."""

    def __init__(self, width: int) -> None:
        self._origin = np.full(width, np.nan)  # each column's first value, to avoid cancellation
        self._sums = np.zeros((3, width))

    def add(self, X: Array) -> None:
        """Take in a batch of rows, with NaN for a missing value."""
        present = ~np.isnan(X)
        first = X[present.argmax(axis=0), np.arange(X.shape[1])]
        self._origin = np.where(np.isnan(self._origin), first, self._origin)
        shifted = np.where(present, X - self._origin, 0.0)
        for total, terms in zip(self._sums, (present, shifted, shifted**2), strict=True):
            total[:] = np.cumsum(np.vstack([total, terms]), axis=0)[-1]

    def result(self) -> tuple[Array, Array]:
        """Return the means, and the standard deviations with 1 for a constant column."""
        mean, square = self._sums[1:] / self._sums[0]
        spread = np.sqrt(np.maximum(square - mean**2, 0.0))
        return self._origin + mean, np.where(spread > 0, spread, 1.0)
