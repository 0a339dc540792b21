"""Each column's scale, chosen from exact sums so that order and batches cannot matter.

The sums round a value to about 1e-120. A column that comes near that is *faint*, and its
deviation is taken from a magnified copy.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from olkcore._base.checks import Array
from olkcore.gibbs import _exact
from olkcore.gibbs._batch import BLOCK, Batch
from olkcore.gibbs._exact import Exact, Terms

#: A faint column's weighted squares sum to less than this, so it is faint in every batch.
FAINT = 2.0**-560
#: Lifts the smallest float above the rounding of the sums.
MAGNIFICATION = 2.0**693


class ScaleWarning(UserWarning):
    """A scale does not match the rows now in the model."""


class Survey(NamedTuple):
    """What a first look at some rows finds."""

    moments: Exact  # of each column
    magnified: Exact  # the moments of each faint column, times MAGNIFICATION
    seen: frozenset[Any] = frozenset()  # what the targets want to review

    @classmethod
    def empty(cls, n_features: int) -> "Survey":
        """Return the survey of no rows."""
        return cls(_exact.zeros(3, n_features), _exact.zeros(3, n_features))

    @classmethod
    def of(cls, batch: Batch, seen: frozenset[Any]) -> "Survey":
        """Return the survey of a batch."""
        moments = column_moments(batch)
        faint = is_faint(moments)
        if faint.any():
            return cls(moments, column_moments(batch, faint * MAGNIFICATION), seen)
        return cls(moments, _exact.zeros(3, len(faint)), seen)

    def joined(self, other: "Survey") -> "Survey":
        """Return the survey of both sets of rows."""
        moments = _exact.join(self.moments, other.moments)
        magnified = _exact.join(self.magnified, other.magnified)
        return Survey(moments, magnified, self.seen | other.seen)

    def has_rows(self) -> bool:
        """Return whether any row had weight."""
        return bool(self.moments[1].any())

    def deviations(self) -> Array:
        """Return each column's standard deviation, rounded to a power of two."""
        units = np.full(self.moments[1].shape[2], 1 / MAGNIFICATION)
        return deviations(self.moments, self.magnified, units)


def column_moments(batch: Batch, factors: Array | None = None) -> Exact:
    """Return the exact weighted sums of 1, x and x² for each column, times any ``factors``."""
    n_features = batch.X.shape[1]
    total = _exact.zeros(3, n_features)
    for _, (X, _, weights) in batch.blocks(min(BLOCK, max(64, 2**17 // n_features))):
        if factors is not None:
            X = X * factors
        total = _exact.add(total, _moment_terms(X, weights))
    return total


def is_faint(moments: Exact) -> Array:
    """Return whether each column is too small for its moments to be trusted."""
    return _exact.to_float(moments)[2] < FAINT


def deviations(moments: Exact, rescaled: Exact, units: Array) -> Array:
    """Return each column's standard deviation, rounded to a power of two; 0 if it is constant.

    Faint columns are read from ``rescaled``, the moments of the columns divided by ``units``.
    """
    sums = zip(*_exact.to_integers(moments), strict=True)
    found = np.array([_nearest_power(*column) for column in sums])
    for j in np.flatnonzero(is_faint(moments)):
        total, first, second = _exact.to_integers(rescaled, np.s_[:, j])
        found[j] = _nearest_power(total, first, second, units[j]) or found[j]
    return found


def choose_scale(deviations: Array) -> Array:
    """Return what ``scale="auto"`` stands for: the deviation, or 1 for a constant column."""
    return np.where(deviations > 0, deviations, 1.0)


def declared_scale(scale: Any, n_features: int) -> Array | None:
    """Return the ``scale`` parameter as a new vector, or None if it is ``"auto"``."""
    if isinstance(scale, str) and scale == "auto":
        return None
    values = np.asarray(scale)
    if values.dtype.kind not in "iuf" or not (np.isfinite(values) & (values > 0)).all():
        raise ValueError(
            f"scale must be 'auto', a positive number or one for each column, not {scale!r}."
        )
    if values.shape not in ((), (n_features,)):
        raise ValueError(f"scale has shape {values.shape}, but X has {n_features} columns.")
    return np.full(n_features, values, dtype=np.float64)


def _moment_terms(X: Array, weights: Array) -> Terms:
    values = _exact.digits(X)
    weighted = _exact.weigh(values, weights)
    sums = (
        [(place, digit.sum()) for place, digit in _exact.digits(weights)],
        [(place, digit.sum(axis=0)) for place, digit in weighted],
        _exact.product(weighted, values, _exact.column_dot),
    )
    by_place: dict[int, Array] = {}
    for power, terms in enumerate(sums):
        for place, integers in terms:
            total = by_place.setdefault(place, np.zeros((3, X.shape[1]), dtype=np.int64))
            total[power] += integers.astype(np.int64)
    return list(by_place.items())


def _nearest_power(total: int, first: int, second: int, unit: float = 1.0) -> float:
    """Return the power of two nearest in ratio to ``unit`` times the deviation, or else 0."""
    above, below = unit.as_integer_ratio()
    spread = (total * second - first * first) * above**2
    square = (total * below) ** 2  # the variance is spread / square
    if total <= 0 or spread <= 0:
        return 0.0
    exponent = spread.bit_length() - square.bit_length()
    exponent -= spread << max(-exponent, 0) < square << max(exponent, 0)  # floor of log2(variance)
    return max(2.0 ** ((exponent + 1) // 2), math.ulp(0.0))
