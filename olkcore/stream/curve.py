"""The progressive error as it develops along a stream, beside two baselines."""

from typing import Any, NamedTuple

import numpy as np

from olkcore._base.checks import Array
from olkcore.stream.forecasts import Forecast

POINTS = 200  # on a curve


class Curve(NamedTuple):
    """An error rate, or for a quantity a root mean squared error, at even steps."""

    rows: Array  # seen so far
    error: Array
    baseline: Array  # the error of the best constant
    last_label: Array  # the error of repeating the last label that has arrived


class RunningErrors:
    """Adds up errors in constant memory. ``majority`` is a class, or None for a quantity."""

    def __init__(self, n_rows: int, majority: Any, first_guess: Any) -> None:
        self._places = np.unique(np.linspace(0, n_rows, POINTS + 1).round().astype(int))[1:]
        self._majority = majority
        self._last_label = first_guess
        self._origin = 0.0  # a quantity's first value, which avoids cancellation in its variance
        self._n_seen = 0
        self._totals = np.zeros(4)
        self._points: list[Array] = []

    def add(self, forecast: Forecast) -> None:
        y = forecast.y
        last = self._last_labels(forecast)
        if self._majority is None:
            if self._n_seen == 0:
                self._origin = y[0]
            offsets = y - self._origin
            terms = [(y - forecast.predicted) ** 2, offsets**2, (y - last) ** 2, offsets]
        else:
            terms = [y != forecast.predicted, y != self._majority, y != last, np.zeros(len(y))]
        sums = self._totals + np.cumsum(np.column_stack(terms), axis=0)
        is_place = np.isin(self._n_seen + 1 + np.arange(len(y)), self._places)
        self._points.extend(sums[is_place])
        self._totals = sums[-1]
        self._n_seen += len(y)

    def curve(self) -> Curve:
        error, constant, last_label, mean = np.array(self._points).T / self._places
        if self._majority is not None:
            return Curve(self._places, error, constant, last_label)
        variance = (constant - mean**2).clip(0)
        return Curve(self._places, np.sqrt(error), np.sqrt(variance), np.sqrt(last_label))

    def _last_labels(self, forecast: Forecast) -> Array:
        """Return the last label that had arrived when each row was predicted."""
        if forecast.told is None:
            return np.full(len(forecast.y), self._last_label)
        labels = np.append(self._last_label, forecast.told)
        self._last_label = labels[-1]
        return labels[:-1]
